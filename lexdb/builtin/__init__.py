"""The lexica that need no store. A released version number is never given to other content."""

import functools
import importlib.util
from pathlib import Path

from lexdb.classify.lexicon import Lexicon
from lexdb.forks import require_polars
from lexdb.formats.exporting import read_export
from lexdb.formats.importing import import_snapshot
from lexdb.formats.rows import ReadOptions
from lexdb.formats.sources import Source

VERSIONS = {"afinn": 1, "ar": 1, "en": 1, "vader": 1}
BUILTIN_NAMES = tuple(VERSIONS)

# Read as data from their makers' packages, whose code is never imported.
_PUBLISHED = {
    "afinn": (
        "afinn",
        ("data/AFINN-en-165.txt", "data/AFINN-emoticon-8.txt"),
        "AFINN-165 and its emoticons, by Finn Årup Nielsen (2011); Open Database License 1.0",
    ),
    "vader": (
        "vaderSentiment",
        ("vader_lexicon.txt",),
        "The VADER lexicon, by C. J. Hutto and Eric Gilbert (2014); MIT",
    ),
}


@functools.cache
def load_builtin(name: str) -> Lexicon:
    require_polars()
    if name not in _PUBLISHED:
        return Lexicon(
            read_export(Path(__file__).with_name(f"{name}.csv")).described(name=name, version=VERSIONS[name])
        )
    package, files, credit = _PUBLISHED[name]
    found = importlib.util.find_spec(package)
    assert found and found.origin
    snapshot, _ = import_snapshot([Source(Path(found.origin).parent / file) for file in files], ReadOptions(), "en")
    return Lexicon(snapshot.described(name=name, version=VERSIONS[name], credit=credit))
