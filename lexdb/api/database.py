"""The object that `lexdb.connect` returns."""

from lexdb.api.catalogue import Catalogue
from lexdb.api.ingesting import Ingesting
from lexdb.api.measuring import Measuring
from lexdb.api.querying import Querying
from lexdb.api.scoring import Scoring


class Database(Ingesting, Scoring, Querying, Catalogue, Measuring):
    """One method for each command, with the same names and options; `import` is `import_`."""
