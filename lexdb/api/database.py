"""The object that `lexdb.connect` returns."""

from lexdb.api.auditing import Auditing
from lexdb.api.catalogue import Catalogue
from lexdb.api.editing import Editing
from lexdb.api.ingesting import Ingesting
from lexdb.api.querying import Querying
from lexdb.api.reporting import Reporting
from lexdb.api.scoring import Scoring


class Database(Ingesting, Scoring, Querying, Catalogue, Editing, Auditing, Reporting):
    """One method for each command, with the same names and options; `import` is `import_`."""
