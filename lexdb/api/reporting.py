"""`report`."""

from lexdb.api.arguments import Names, as_names, output_path
from lexdb.api.context import Context
from lexdb.api.corpora import coverage_of, match_corpora, overlap_of
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError
from lexdb.formats.output.paths import PathLike
from lexdb.formats.output.writers import destination, write_all
from lexdb.progress import log
from lexdb.report.corpus import CorpusSections
from lexdb.report.page import render
from lexdb.store.runner import workspace


def report(
    db: Context,
    lexicon: str | Lexicon,
    corpus: Names = (),
    *,
    by: str | None = None,
    compare: Names = (),
    no_tweets: bool = False,
    output: PathLike | None = None,
) -> str:
    """One self-contained HTML page, which is also written to `output`. `compare` names two groups of `by`."""
    names, compared = as_names(corpus), as_names(compare)
    if by is not None and not names:
        raise LexdbError("--by groups a corpus's tweets; name one with --corpus")
    if compared and (by is None or len(compared) != 2):
        raise LexdbError("--compare takes two groups of the column that --by names: --compare A --compare B")
    path = output_path(output, db.path)
    shown, sections = db.lexicon(lexicon), {}
    if names:
        with workspace(db.limits) as (sql, folder):
            match_corpora(db, sql, folder, names, {"": shown}, by=by)
            seen = CorpusSections(sql, shown, db.limits.threads)
            sections = seen.all(compared, not no_tweets)
        sections |= {"corpora": names, "by": by, "coverage": coverage_of(db, shown, names)}
        sections["caution"] = overlap_of(db, [shown.snapshot], names).caution()
    page = render(shown, sections)
    if output is not None:
        with destination(path) as file:
            write_all(file, page.encode())
    if path:
        log.info("Wrote %s", path)
    return page
