"""The commands, in the order that help shows them. Each calls the `Database` method of its name."""

from lexdb.cli import flags, running
from lexdb.cli.completion import corpora, lexica
from lexdb.cli.flags import REQUIRED, argument, column, option, pairs, repeated, switch
from lexdb.cli.running import Command

_FILES = "Files, folders or globs; - is standard input."

COMMANDS = {
    "ingest": Command(
        "Add files of tweets to a corpus.",
        argument("files", _FILES, list[str]),
        option("corpus", "The corpus to add them to.", default=REQUIRED, complete=corpora),
        (flags.LANG, *flags.LABELS),
        switch("replace", "Replace a file's earlier rows and labels."),
        switch("append", "Keep both versions of a row that has changed."),
        (*flags.COLUMNS, flags.DATE_ORDER, *flags.READING, flags.SKIP_BAD, flags.VERBATIM, *flags.STORE),
    ),
    "score": Command(
        "Score files, standard input, a text or a corpus.",
        argument("files", _FILES, list[str], None),
        repeated("text", "A text to score. May be repeated."),
        repeated("corpus", "A corpus to score; its scores are stored too.", complete=corpora),
        (flags.SCORER, *flags.ENGINE, *flags.COLUMNS, *flags.READING, flags.SKIP_BAD, *flags.WRITING, *flags.STORE),
        run=running.stream,
    ),
    "explain": Command(
        "Show the matches behind a text's score.",
        argument("text", "The text."),
        (flags.SCORER, *flags.WRITING, flags.DB),
        run=running.explain,
    ),
    "build": Command(
        "Build a lexicon from corpora, or with Spark from files.",
        argument("name", "The lexicon's name. Each build makes its next version."),
        flags.ANY_CORPORA,
        option(
            "method", "pmi, graph, hybrid, fit, adapt, sigmoid or jaccard. By default the built-in lexicon is adapted."
        ),
        flags.SEEDS,
        repeated("tune_on", "A labelled corpus to tune the rules on.", complete=corpora),
        switch("search", "Search the builder's parameters too."),
        flags.SET,
        option("lang", "en or ar. By default, the corpus's."),
        (flags.CREDIT, flags.NOTE, *flags.ENGINE),
        repeated("input", "For Spark: a file, folder or glob. May be repeated."),
        (flags.INPUT_FORMAT, *flags.COLUMNS, flags.DATE_ORDER, *flags.LABELS, flags.ENCODING, flags.SKIP_BAD),
        flags.STORE,
    ),
    "tune": Command(
        "Tune a lexicon's rules and thresholds on labelled tweets.",
        (flags.LEXICON, flags.CORPORA, flags.NEW_NAME, flags.SET, flags.NOTE, flags.DB),
    ),
    "evaluate": Command(
        "Measure lexica, or a build method, against labelled tweets.",
        flags.CORPORA,
        repeated("lexicon", "A lexicon. Later ones are compared with the first.", complete=lexica),
        option("method", "Cross-validate this build method instead."),
        option("folds", "Folds of the cross-validation.", int, 10),
        (flags.SEEDS, flags.SET),
        switch("errors", "List the terms behind the most mistakes instead."),
        option("top", "How many terms --errors lists.", int, 20),
        (*flags.WRITING, *flags.STORE),
        run=running.evaluate,
    ),
    "coverage": Command(
        "Measure how much of a corpus lexica reach.",
        argument("lexicon", "Lexica.", list[str], complete=lexica),
        flags.CORPORA,
        switch("unknown", "List the commonest words that it lacks instead."),
        option("top", "How many words --unknown lists.", int, 50),
        (*flags.WRITING, *flags.STORE),
        run=running.print_rows,
    ),
    "show": Command(
        "Describe a lexicon, or give the evidence for one term.",
        flags.LEXICON,
        argument("term", "A word, phrase or emoji to give the evidence for.", default=None),
        repeated("corpus", "Where to look for the term; by default, the lexicon's corpora.", complete=corpora),
        option("top", "How many entries, neighbours or tweets to list.", int, 10),
        (flags.PART, *flags.WRITING, *flags.STORE),
        run=running.print_parts,
    ),
    "edit": Command(
        "Make the next version, with entries, cue words or rules changed. Each change's flag may be repeated.",
        flags.LEXICON,
        pairs("term", "Add or change an entry.", "TERM=VALUE"),
        repeated("remove", "Remove an entry.", "TERM"),
        repeated("from_", "Add or change a file's entries.", "FILE"),
        repeated("negator", "Add a negator.", "WORD"),
        repeated("contrast", 'Add a word that acts like "but".', "WORD"),
        pairs("intensifier", "Add or change one.", "WORD=FACTOR"),
        pairs("trailing_intensifier", "The same, for one that follows its entry.", "WORD=FACTOR"),
        repeated("stopword", "Add a stop word.", "WORD"),
        repeated("remove_cue", "Take a word off those five lists.", "WORD"),
        (flags.SET, flags.NEW_NAME, flags.NOTE, flags.ENCODING, flags.SEPARATOR, flags.SHEET, flags.DB),
    ),
    "diff": Command(
        "Compare two lexica; with --corpus, by the tweets whose label changes too.",
        argument("old", "name or name@3.", complete=lexica),
        argument("new", "name or name@3.", complete=lexica),
        (flags.ANY_CORPORA, flags.PART, *flags.WRITING, *flags.STORE),
        run=running.diff,
    ),
    "report": Command(
        "Write a report with charts, as one HTML page that works offline.",
        flags.LEXICON,
        option("output", "The HTML file to write.", default=REQUIRED, short="-o"),
        flags.ANY_CORPORA,
        option("by", "Group the tweets by this column.", metavar="COLUMN"),
        repeated("compare", "Give twice, to explain their gap. By default, the two largest.", "GROUP"),
        switch("no_tweets", "Quote no tweet."),
        flags.STORE,
    ),
    "import": Command(
        "Import a lexicon from files of terms and values.",
        argument("files", "Lexicon files.", list[str]),
        option("name", "The lexicon's name. Each import makes its next version.", default=REQUIRED),
        (flags.LANG, flags.SET, flags.CREDIT, flags.NOTE, column("term_column"), column("value_column")),
        (*flags.READING, flags.VERBATIM, flags.DB),
    ),
    "export": Command(
        "Write a lexicon's entries; with -o, its rules go in a JSON file beside them.",
        flags.LEXICON,
        option("format", "csv, tsv, json, jsonl, parquet, table, afinn or vader."),
        (flags.OUTPUT, flags.VERBATIM, flags.DB),
        run=running.stream,
    ),
    "list": Command("List corpora and lexica.", flags.WRITING, flags.DB, run=running.list_),
    "sql": Command(
        "Run a read-only query on the store.",
        argument("query", "One SELECT. It may call sentiment(text, 'lexicon')."),
        (*flags.WRITING, *flags.STORE),
        run=running.stream,
    ),
    "drop": Command(
        "Remove a lexicon or a corpus.",
        argument("lexicon", "name for every version, or name@3 for one.", default=None, complete=lexica),
        option("corpus", "Drop this corpus instead.", complete=corpora),
        switch("yes", "Do not ask.", short="-y"),
        flags.DB,
        run=running.drop,
    ),
    "check": Command(
        "Audit the store, and verify each snapshot's hash.", flags.FORMAT, flags.OUTPUT, flags.DB, run=running.check
    ),
}
