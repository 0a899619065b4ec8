"""`import`, `export`, `list`, `drop` and `check`."""

from importlib import resources
from typing import Any

import polars as pl

from lexdb.api.base import check_name, parse_reference, read_options
from lexdb.api.building import Building
from lexdb.builtin import BUILTIN_NAMES, load_builtin
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError
from lexdb.formats.lexica.exporting import OTHER_TOOLS, entry_table, export_snapshot, sidecar_path
from lexdb.formats.lexica.importing import import_snapshot
from lexdb.formats.output.paths import PathLike, check_output
from lexdb.formats.output.writers import output_format
from lexdb.formats.sources import Paths, find_sources
from lexdb.progress import log
from lexdb.settings import Settings


class Catalogue(Building):
    def import_(
        self,
        files: Paths,
        name: str,
        *,
        lang: str | None = None,
        set: Settings | None = None,
        term_column: str | int | None = None,
        value_column: str | int | None = None,
        credit: str | None = None,
        note: str | None = None,
        **options: Any,
    ) -> Lexicon:
        """The next version of `name`, from lexicon files. Terms left out or merged are logged with their lines."""
        check_name(name)
        sources = find_sources(files)
        snapshot, notes = import_snapshot(sources, read_options(options), lang, set, (term_column, value_column))
        for line in notes:
            log.warning("%s", line)
        exported = snapshot.provenance
        parameters: dict[str, Any] = {
            "files": [{"name": it.path and it.path.name, "sha256": it.sha256()} for it in sources]
        }
        if exported.version:
            parameters["exported"] = {"lexicon": exported.reference, "method": exported.method, **exported.parameters}
        imported = snapshot.derived("import", parameters, note or exported.note)
        return self._save(imported.described(parent=None, credit=credit or exported.credit), name)

    def export(
        self,
        lexicon: str | Lexicon,
        output: PathLike | None = None,
        *,
        format: str | None = None,
        verbatim: bool = False,
    ) -> pl.DataFrame:
        """The entries. With `output` ("-" is standard output) they are written, and the rules beside them."""
        snapshot = self.lexicon(lexicon).snapshot
        if output is not None:
            path = None if output == "-" else check_output(output, self.path)
            if path:
                check_output(sidecar_path(path), self.path)
            export_snapshot(snapshot, path, output_format(path, format, OTHER_TOOLS), verbatim)
        return entry_table(snapshot)

    def drop(self, lexicon: str | None = None, *, corpus: str | None = None) -> None:
        """Remove one version (`name@3`), every version of a name, or a corpus. Other snapshots stay whole."""
        from lexdb.store.corpora import describe_corpora, drop_corpus
        from lexdb.store.snapshots import drop_snapshot, resolve_version, versions_of

        if (lexicon is None) == (corpus is None):
            raise LexdbError("name one thing to drop: a lexicon, or a corpus with --corpus")
        name, version = parse_reference(lexicon or "none")
        if name in BUILTIN_NAMES:
            raise LexdbError(f"{name} is built in, and cannot be dropped")
        self.store.require()
        with self.store.writing() as session:
            if corpus is not None:
                describe_corpora(session, [corpus])
                drop_corpus(session, corpus)
            else:
                resolve_version(session, name, version)
                for each in versions_of(session, name) if version is None else [version]:
                    drop_snapshot(session, name, each)
        log.info("Dropped %s", lexicon or f"corpus {corpus}")

    def check(self) -> pl.DataFrame:
        """One row for each audit and each snapshot's hash: `check`, `ok` and `faults`."""
        from lexdb.store.snapshots import has_snapshot, read_snapshot

        files = (file.name for file in (resources.files("lexdb.sql") / "audits").iterdir())
        audits = sorted(name.removesuffix(".sql") for name in files if name.endswith(".sql"))
        with self.store.reading() as session:
            found = {audit: session.sql.frame(f"audits/{audit}")["fault"] for audit in audits}
            faults = {audit: rows.head(10).fill_null("a row with no name").to_list() for audit, rows in found.items()}
            snapshots = session.sql.frame("catalogue/list").filter(kind="lexicon")
            for name, version in snapshots.select("name", "version").rows():
                try:
                    whole = has_snapshot(session, read_snapshot(session, name, version))
                    fault = None if whole else "its content has been changed"
                except (
                    LexdbError,
                    ValueError,
                    TypeError,
                    KeyError,
                    AttributeError,
                    pl.exceptions.PolarsError,
                ) as error:
                    fault = str(error) if isinstance(error, LexdbError) else "it cannot be read"
                faults[f"hash of {name}@{version}"] = [fault] if fault else []
        return pl.DataFrame([{"check": name, "ok": not its, "faults": ", ".join(its)} for name, its in faults.items()])

    def list(self) -> pl.DataFrame:
        """The store's corpora and snapshots, and the built-in lexica."""
        builtins = [load_builtin(name) for name in BUILTIN_NAMES]
        rows = pl.DataFrame(
            {"kind": "built-in", "name": it.name, "version": it.version, "lang": it.languages[0], "rows": len(it)}
            | {"method": it.snapshot.provenance.method, "content_hash": it.content_hash}
            for it in builtins
        )
        if not self.store.exists():
            return rows
        with self.store.reading() as session:
            stored = session.sql.frame("catalogue/list")
        shipped = pl.format("{}@{}", "name", "version").is_in([it.reference for it in builtins])
        copies = (pl.col("kind") == "lexicon") & shipped
        return pl.concat([stored.filter(~copies), rows], how="diagonal_relaxed")
