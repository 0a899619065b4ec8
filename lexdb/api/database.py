"""The object that `lexdb.connect` returns."""

from typing import Any

from lexdb.api.auditing import Auditing
from lexdb.api.catalogue import Catalogue
from lexdb.api.editing import Editing
from lexdb.api.ingesting import Ingesting
from lexdb.api.querying import Querying
from lexdb.api.reporting import Reporting
from lexdb.api.scoring import Scoring
from lexdb.forks import require_polars


class Database(Ingesting, Scoring, Querying, Catalogue, Editing, Auditing, Reporting):
    """One method for each command, with the same names and options; `import` is `import_`."""

    def __getattribute__(self, name: str) -> Any:
        if name not in ("load", "lexicon", "__class__"):  # a built-in that the parent loaded still works
            require_polars()
        return super().__getattribute__(name)
