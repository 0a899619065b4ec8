"""A snapshot as files: its entries as a table, and the rest of it as JSON beside them."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import msgspec
import polars as pl

from lexdb.errors import LexdbError, quoted
from lexdb.formats.lexica.weights import read_exported_table
from lexdb.formats.output.cells import unguarded
from lexdb.formats.output.paths import whole_file
from lexdb.formats.output.writers import destination, write_all, write_frames
from lexdb.formats.reading import ReadOptions
from lexdb.formats.sources import Source
from lexdb.model.categories import COLUMN_PREFIX, Categories
from lexdb.model.forms import LATEST_FORMAT, revived
from lexdb.model.snapshot import MEMBERSHIPS, Provenance, Snapshot
from lexdb.progress import log

SIDECAR_SUFFIX = ".json"
OTHER_TOOLS = ("afinn", "vader")


def sidecar_path(path: Path) -> Path:
    return path.with_name(path.name + SIDECAR_SUFFIX)


def entry_table(snapshot: Snapshot) -> pl.DataFrame:
    entries = snapshot.entries.sort("value", "term", descending=[True, False])
    entries = entries.drop(MEMBERSHIPS) if entries[MEMBERSHIPS[0]].null_count() == len(entries) else entries
    if not (categories := snapshot.categories):
        return entries
    weights = categories.weights.with_columns(category=COLUMN_PREFIX + pl.col("category"))
    wide = weights.pivot("category", on_columns=categories.columns, index="term", values="weight")
    entries = entries if categories.polarity else entries.drop("value", "subjectivity")
    return entries.join(wide, on="term", how="left", maintain_order="left")


def _weights(table: pl.DataFrame) -> pl.DataFrame:
    """`entry_table`'s column for each category, as a row for each weight."""
    columns = [name for name in table.columns if name.startswith(COLUMN_PREFIX)]
    long = table.select("term", pl.selectors.by_name(columns)).unpivot(index="term", value_name="weight")
    return long.drop_nulls("weight").with_columns(category=pl.col("variable").str.strip_prefix(COLUMN_PREFIX))


def export_snapshot(snapshot: Snapshot, path: Path | None, kind: str, verbatim: bool = False) -> None:
    if kind in OTHER_TOOLS:
        snapshot = snapshot.require_polarity(f"--format {kind}").polarity_alone()
        with destination(path) as file:
            write_all(file, (_afinn(snapshot) if kind == "afinn" else _vader(snapshot)).encode())
    elif path is None or kind == "table" or (path.exists() and not path.is_file()):
        write_frames([entry_table(snapshot)], path, kind, verbatim)
    else:
        _refuse_foreign(sidecar_path(path))
        with whole_file(sidecar_path(path)) as sidecar:
            sidecar.write(_sidecar(snapshot).encode())
            sidecar.flush()
            write_frames([entry_table(snapshot)], path, kind, verbatim)


def _refuse_foreign(path: Path) -> None:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        if not path.exists() or (path.is_file() and json.loads(path.read_bytes())["lexdb_snapshot_format"]):
            return
    raise LexdbError(f"{path}: the rules would overwrite this file, which is not lexdb's; choose another output")


def read_sidecar(source: Source, entries: pl.DataFrame) -> tuple[Snapshot, str] | None:
    """The snapshot that `entries` make with the JSON beside their file, and the hash that it was exported with."""
    if source.path is None or not (path := sidecar_path(source.path)).is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["lexdb_snapshot_format"] > LATEST_FORMAT:
            raise LexdbError(f"{path}: a newer lexdb exported this; upgrade lexdb to import it")
        language, rules = revived(stored["rules"], stored["language"])
        provenance = msgspec.convert(stored["provenance"], Provenance)
        categories = Categories.revived(stored["categories"], _weights(entries)) if "categories" in stored else None
        return Snapshot(entries, language, rules, provenance, categories), stored["content_hash"]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise LexdbError(
            f"{path}: not the rules that lexdb exported ({quoted(error, 120)}); mend it or move it away"
        ) from None


def read_with_categories(source: Source, options: ReadOptions) -> tuple[Snapshot, str] | None:
    """As `read_sidecar`, if `source` is the export of a lexicon with categories."""
    names = None
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        names = source.path and json.loads(sidecar_path(source.path).read_bytes())["categories"]["names"]
    if not isinstance(names, list):
        return None
    return read_sidecar(source, read_exported_table(source, options, [COLUMN_PREFIX + str(it) for it in names]))


def _sidecar(snapshot: Snapshot) -> str:
    content = {
        "lexdb_snapshot_format": snapshot.form.format,
        "content_hash": snapshot.content_hash,
        "provenance": asdict(snapshot.provenance) | {"build_id": None},
        "rules": snapshot.form.rules,
        "language": snapshot.form.language,
        **({"categories": snapshot.categories.stated} if snapshot.categories else {}),
    }
    fields = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in content.items())
    return "{\n" + ",\n".join(fields) + "\n}\n"


def _scaled(snapshot: Snapshot, most: float) -> pl.DataFrame:
    """Entries on another tool's scale. Values that are on it already, and not crowded near zero, stay."""
    entries = snapshot.entries.select(pl.col("term").str.replace_all(r"\s+", " "), "value")
    largest = float(entries["value"].abs().max() or 1)  # type: ignore[arg-type]
    whole = (entries["value"] == entries["value"].round()).all()
    stays = largest <= most and (whole or largest > most / 2)
    return entries if stays else entries.with_columns(pl.col("value") * (most / largest))


def _afinn(snapshot: Snapshot) -> str:
    entries = _scaled(snapshot, 5).with_columns(pl.col("value").round(mode="half_away_from_zero").cast(pl.Int8))
    kept = entries.filter(pl.col("value") != 0)
    if len(kept) < len(entries):
        log.info(
            "%s entries round to 0 on AFINN's whole-number scale, and are left out", f"{len(entries) - len(kept):,}"
        )
    return "".join(f"{term}\t{value}\n" for term, value in kept.iter_rows())


def _vader(snapshot: Snapshot) -> str:
    # Its last two columns describe human ratings, of which there are none.
    return "".join(f"{term}\t{round(value, 6)}\t0\t[]\n" for term, value in _scaled(snapshot, 4).iter_rows())


def read_export(path: Path) -> Snapshot:
    """A CSV export that is known to be untouched, such as a built-in, without the checks that `import` makes."""
    exported = read_sidecar(Source(path), unguarded(pl.read_csv(path.read_bytes(), infer_schema=False))[0])
    assert exported
    return exported[0]
