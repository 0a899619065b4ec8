"""`report`."""

from lexdb.api.base import Names, as_names
from lexdb.api.measuring import Measuring
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError, listed, quoted
from lexdb.formats.output.paths import PathLike, check_output
from lexdb.formats.output.writers import destination, write_all
from lexdb.progress import log


class Reporting(Measuring):
    def report(
        self,
        lexicon: str | Lexicon,
        corpus: Names = (),
        *,
        by: str | None = None,
        compare: Names = (),
        no_tweets: bool = False,
        output: PathLike | None = None,
    ) -> str:
        """One self-contained HTML page, which is also written to `output`. `compare` names two groups of `by`."""
        from lexdb.report.corpus import CorpusSections
        from lexdb.report.page import render
        from lexdb.store.runner import workspace

        names, compared = as_names(corpus), as_names(compare)
        if by is not None and not names:
            raise LexdbError("--by groups a corpus's tweets; name one with --corpus")
        if compared and (by is None or len(compared) != 2):
            raise LexdbError("--compare takes two groups of the column that --by names: --compare A --compare B")
        path = None if output in (None, "-") else check_output(output, self.path)
        shown, sections = self.lexicon(lexicon), {}
        if names:
            with workspace(self.limits) as (sql, folder):
                self._keep_matches(sql, folder, names, {"": shown}, by=by)
                seen = CorpusSections(sql, shown, self.limits.threads)
                if by is not None and not seen.overview["grouped"]:
                    raise LexdbError(f"--by: no tweet has a column {quoted(by)}. Choose from {self._columns(names)}")
                sections = seen.all(compared, not no_tweets)
            sections |= {"corpora": names, "by": by, "coverage": self._coverage(shown, names)}
            sections["caution"] = self._overlap([shown.snapshot], names).caution()
        page = render(shown, sections)
        if output is not None:
            with destination(path) as file:
                write_all(file, page.encode())
        if path:
            log.info("Wrote %s", path)
        return page

    def _columns(self, corpora: list[str]) -> str:
        with self.store.reading() as session:
            return listed([*session.sql.frame("report/columns", corpora=corpora)["name"], "corpus"], most=30)
