"""`show` and `diff`. Each gives several tables, by name."""

import polars as pl

from lexdb.api.arguments import Names, as_names, check_top
from lexdb.api.context import Context
from lexdb.api.corpora import coverage_of, match_corpora
from lexdb.classify.lexicon import Lexicon
from lexdb.evaluate.differences import changes, effects, respellings
from lexdb.evaluate.evidence import corpus_evidence, same_terms, stored_evidence
from lexdb.evaluate.matched import corpus_tweets
from lexdb.progress import log
from lexdb.report.about import about
from lexdb.store.corpora import corpus_languages, describe_corpora
from lexdb.store.runner import workspace
from lexdb.store.snapshots import has_snapshot
from lexdb.text.scanner import without_surrogates

Parts = dict[str, pl.DataFrame]
_SHOWN = ("term", "value", "subjectivity", "origin")


def show(db: Context, lexicon: str | Lexicon, term: str | None = None, *, corpus: Names = (), top: int = 10) -> Parts:
    """`about`, `strongest` and `versions`; or of one term, `versions`, `counts`, `neighbours` and `examples`.

    A term is looked for in `corpus`, else in the corpora that the lexicon learned from. Empty parts are left out.
    """
    check_top(top)
    shown = db.lexicon(lexicon)
    if term is None:
        parts = _show_lexicon(db, shown, top)
    else:
        parts = _show_term(db, shown, without_surrogates(term), as_names(corpus), top)
    return {name: rows for name, rows in parts.items() if len(rows)}


def diff(db: Context, old: str | Lexicon, new: str | Lexicon, *, corpus: Names = ()) -> Parts:
    """`changes` to entries and rules; with a corpus, also `figures`, `terms` and the relabelled `tweets`."""
    before, after, names = db.lexicon(old), db.lexicon(new), as_names(corpus)
    respelled = respellings(before.snapshot, after.snapshot)
    with workspace(db.limits) as (sql, folder):
        parts = {"changes": changes(sql, before.snapshot, after.snapshot, respelled)}
        if names:
            match_corpora(db, sql, folder, names, {"old_": before, "": after})
            parts |= effects(sql, respelled, [coverage_of(db, it, names) for it in (before, after)])
    tally = parts["changes"]["change"].value_counts().sort("change").rows()
    summary = ", ".join(f"{count:,} {change}" for change, count in tally) or "no difference"
    relabelled = f"; labels changed: {len(parts['tweets']):,}" if names else ""
    log.info("%s to %s: %s%s", before.reference, after.reference, summary, relabelled)
    return parts


def _show_lexicon(db: Context, lexicon: Lexicon, top: int) -> Parts:
    facts = about(lexicon.snapshot)
    entries = lexicon.snapshot.strongest_first().select(_SHOWN)
    sides = [entries.filter(side).head(top) for side in (pl.col("value") > 0, pl.col("value") < 0)]
    parts = {"about": pl.DataFrame({"fact": list(facts), "value": facts.values()}), "strongest": pl.concat(sides)}
    if _is_stored(db, lexicon):
        with db.store.reading() as session:
            parts["versions"] = session.sql.frame("show/lineage", name=lexicon.name).drop("name", "version")
    return parts


def _show_term(db: Context, lexicon: Lexicon, term: str, corpora: list[str], top: int) -> Parts:
    snapshot = lexicon.snapshot
    entry = snapshot.entries.filter(pl.col("term").is_in(same_terms(snapshot.language, term, snapshot.entries["term"])))
    if entry.is_empty():
        log.info("%s has no entry for this term", lexicon.reference)
    own = pl.DataFrame({"lexicon": [lexicon.reference], "method": [snapshot.provenance.method]})
    parts = {"versions": own.join(entry.select(_SHOWN), how="cross") if len(entry) else own}
    if _is_stored(db, lexicon):
        with db.store.reading() as session:
            parts = stored_evidence(session.sql, snapshot, term, top)
            present = corpus_languages(session)
        corpora = corpora or [it["name"] for it in snapshot.provenance.corpora if it["name"] in present]
    if corpora:
        with workspace(db.limits) as (sql, _), db.store.reading() as session:
            describe_corpora(session, corpora)
            tweets = corpus_tweets(session, corpora)
            counts, parts["examples"] = corpus_evidence(sql, lexicon, term, tweets, top, db.limits.threads)
        counts = counts.select(pl.lit("+".join(corpora)).alias("counted_by"), pl.all())
        parts["counts"] = pl.concat([counts, parts.get("counts", counts.clear())], how="diagonal_relaxed")
    return parts


def _is_stored(db: Context, lexicon: Lexicon) -> bool:
    if not db.store.exists():
        return False
    with db.store.reading() as session:
        return has_snapshot(session, lexicon.snapshot)
