"""The first store."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "corpora",
        sa.Column("name", sa.String, comment="The corpus's name"),
        sa.Column("lang", sa.String, comment="en or ar"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each named corpus",
    )
    op.create_table(
        "sources",
        sa.Column("source_id", sa.Integer, comment="The file's number in this store"),
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("path", sa.String, comment="Where the file was"),
        sa.Column("sha256", sa.String, comment="SHA-256 of its bytes"),
        sa.Column("format", sa.String, comment="How it was read"),
        sa.Column("options", sa.String, comment="The read options that were given, as JSON"),
        sa.Column("rows_read", sa.BigInteger, comment="Records read: stored + skipped + rejected"),
        sa.Column("rows_stored", sa.BigInteger, comment="Rows added to tweets"),
        sa.Column("rows_skipped", sa.BigInteger, comment="Records that were no posts, or were in the corpus already"),
        sa.Column("rows_rejected", sa.BigInteger, comment="Broken records, kept in rejected_rows"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each file ingested into a corpus",
    )
    op.create_table(
        "tweets",
        sa.Column("tweet_id", sa.BigInteger, comment="The row's number in this store, in reading order"),
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("source_id", sa.Integer, comment="The file that it came from"),
        sa.Column("line", sa.BigInteger, comment="Its line in that file"),
        sa.Column("id", sa.String, comment="The source's own id, as text"),
        sa.Column("created_at", sa.DateTime, comment="When it was posted, in UTC"),
        sa.Column("lang", sa.String, comment="The language that its source marks it as"),
        sa.Column("text", sa.String, comment="The text as given"),
        sa.Column("label", sa.String, comment="positive, neutral, negative or NULL"),
        sa.Column("extra", sa.String, comment="The file's other columns, as JSON"),
        sa.Column(
            "noise",
            sa.String,
            comment="Why it is left out when learning without labels: "
            "empty, retweet, link, degree, number, repeat; or NULL",
        ),
        sa.Column("text_key", sa.BigInteger, comment="A hash of the text"),
        sa.Column("wording_key", sa.BigInteger, comment="A hash that near copies of the text tend to share"),
        comment="One row for each row read",
    )
    op.create_table(
        "rejected_rows",
        sa.Column("source_id", sa.Integer, comment="The file that it came from"),
        sa.Column("line", sa.BigInteger, comment="Its line in that file"),
        sa.Column("reason", sa.String, comment="What is wrong with it"),
        sa.Column("record", sa.String, comment="The record as it was read"),
        comment="One row for each broken record that --skip-bad passed over",
    )
    op.create_table(
        "lexicon_names",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("last_version", sa.Integer, comment="The highest version made"),
        comment="One row for each name ever used, so that a dropped version's number is never given again",
    )
    op.create_table(
        "lexicon_versions",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("parent", sa.String, comment="The snapshot that it was derived from, as name@version"),
        sa.Column("method", sa.String, comment="A build method, or import, tune or edit"),
        sa.Column("lang", sa.String, comment="en or ar"),
        sa.Column("parameters", sa.String, comment="The method's parameters, as JSON"),
        sa.Column("rules", sa.String, comment="The classifier's constants and thresholds, as JSON"),
        sa.Column("language", sa.String, comment="Cue words, emoticons, spelling data and stemmer, as JSON"),
        sa.Column("corpora", sa.String, comment="The corpora that it learned from, with their files' hashes, as JSON"),
        sa.Column("credit", sa.String, comment="Whose data it rests on, with licences"),
        sa.Column("note", sa.String, comment="Its maker's note"),
        sa.Column("entries", sa.BigInteger, comment="How many entries it has"),
        sa.Column("build_id", sa.Integer, comment="The build whose evidence it rests on"),
        sa.Column("lexdb_version", sa.String, comment="The release that made it"),
        sa.Column("content_hash", sa.String, comment="SHA-256 of the entries, rules and language data"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each snapshot",
    )
    op.create_table(
        "lexicon_entries",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("term", sa.String, comment="A word, phrase, emoji or emoticon"),
        sa.Column("value", sa.Double, comment="Its sentiment: above zero is positive"),
        sa.Column("subjectivity", sa.Double, comment="How far it narrows the neutral band"),
        sa.Column("origin", sa.String, comment="The step that made the entry"),
        sa.Column("positive_membership", sa.Double, comment="Fuzzy methods: its membership of the positive class"),
        sa.Column("negative_membership", sa.Double, comment="Fuzzy methods: its membership of the negative class"),
        comment="One row for each snapshot and term",
    )
    op.create_table(
        "ngram_counts",
        sa.Column("build_id", sa.Integer, comment="The build; joins to lexicon_versions"),
        sa.Column("ngram", sa.String, comment="The words"),
        sa.Column("n", sa.Integer, comment="How many words"),
        sa.Column("count", sa.BigInteger, comment="Its occurrences"),
        sa.Column("pmi", sa.Double, comment="Collocation PMI of its last word with those before it; NULL for one word"),
        comment="One row for each build and n-gram above the frequency floor",
    )
    op.create_table(
        "pmi_scores",
        sa.Column("build_id", sa.Integer, comment="The build; joins to lexicon_versions"),
        sa.Column("term", sa.String, comment="The candidate"),
        sa.Column("positive", sa.BigInteger, comment="Positive tweets that hold it"),
        sa.Column("negative", sa.BigInteger, comment="Negative tweets that hold it"),
        sa.Column("pmi", sa.Double, comment="Sentiment PMI, in bits"),
        comment="One row for each build and candidate term",
    )
    op.create_table(
        "graph_edges",
        sa.Column("build_id", sa.Integer, comment="The build; joins to lexicon_versions"),
        sa.Column("term", sa.String, comment="The term"),
        sa.Column("neighbour", sa.String, comment="A term with similar contexts"),
        sa.Column("similarity", sa.Double, comment="Cosine of their context vectors"),
        comment="One row for each build, term and neighbour in the similarity graph",
    )
    op.create_table(
        "search_trials",
        sa.Column("build_id", sa.Integer, comment="The build; joins to lexicon_versions"),
        sa.Column("trial", sa.Integer, comment="The trial's number"),
        sa.Column("parameters", sa.String, comment="What was tried, as JSON"),
        sa.Column("entries", sa.BigInteger, comment="The size of the lexicon that it gave"),
        sa.Column("f1_weighted", sa.Double, comment="Its F1 on the tuning corpus"),
        sa.Column("seconds", sa.Double, comment="How long it took"),
        comment="One row for each build and trial of the parameter search",
    )
    op.create_table(
        "word_entropy",
        sa.Column("build_id", sa.Integer, comment="The build; joins to lexicon_versions"),
        sa.Column("word", sa.String, comment="The word"),
        sa.Column("entropy", sa.Double, comment="Its entropy over the tweets"),
        sa.Column("stopword", sa.Boolean, comment="Whether it became a stop word"),
        comment="One row for each build and word, where stop words were found by entropy",
    )
    op.create_table(
        "scores",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("tweet_id", sa.BigInteger, comment="The tweet"),
        sa.Column("score", sa.Double, comment="The sum of its matches' contributions"),
        sa.Column("label", sa.String, comment="The verdict"),
        sa.Column("subjectivity", sa.Double, comment="The sum of its matches' subjectivities"),
        sa.Column("matches", sa.Integer, comment="How many entries matched"),
        comment="One row for each snapshot and scored tweet",
    )
    op.create_table(
        "evaluations",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("tweets", sa.BigInteger, comment="Labelled tweets"),
        sa.Column("f1_weighted", sa.Double, comment="F1, weighted by each class's support"),
        sa.Column("f1_macro", sa.Double, comment="Mean F1 of the classes"),
        sa.Column("f1_pn", sa.Double, comment="Mean F1 of positive and negative"),
        sa.Column("recall_macro", sa.Double, comment="Mean recall of the classes"),
        sa.Column("precision_weighted", sa.Double, comment="Precision, weighted by support"),
        sa.Column("accuracy", sa.Double, comment="Share labelled rightly"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each snapshot and labelled corpus",
    )
    op.create_table(
        "coverage_metrics",
        sa.Column("name", sa.String, comment="The lexicon's name"),
        sa.Column("version", sa.Integer, comment="The lexicon's version"),
        sa.Column("corpus", sa.String, comment="The corpus's name"),
        sa.Column("tweets", sa.BigInteger, comment="Tweets measured"),
        sa.Column("nzs", sa.Double, comment="Share of tweets with a score other than zero"),
        sa.Column("twm", sa.Double, comment="Share of tweets that match an entry of three words or more"),
        sa.Column("wil", sa.Double, comment="Share of words that are part of a match"),
        sa.Column("fwil", sa.Double, comment="Share of the 1,000 commonest words, stop words aside, that are entries"),
        sa.Column("created_at", sa.DateTime, comment="When this row was made, in UTC"),
        comment="One row for each snapshot and corpus",
    )
    op.execute("CREATE VIEW lexica AS SELECT name, version, term, value, subjectivity FROM lexicon_entries")
    op.execute("COMMENT ON VIEW lexica IS 'One row for each snapshot and term'")
    op.execute("COMMENT ON COLUMN lexica.name IS 'As in lexicon_entries'")
    op.execute("COMMENT ON COLUMN lexica.version IS 'As in lexicon_entries'")
    op.execute("COMMENT ON COLUMN lexica.term IS 'As in lexicon_entries'")
    op.execute("COMMENT ON COLUMN lexica.value IS 'As in lexicon_entries'")
    op.execute("COMMENT ON COLUMN lexica.subjectivity IS 'As in lexicon_entries'")
