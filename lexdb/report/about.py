"""A snapshot's provenance and rules, in words."""

import json
from dataclasses import asdict

from lexdb.model.snapshot import Snapshot
from lexdb.settings import setting_names


def about(snapshot: Snapshot) -> dict[str, str]:
    """The facts that the snapshot has, by name."""
    provenance, language, values = snapshot.provenance, snapshot.language, snapshot.entries["value"]
    parameters = dict(provenance.parameters)
    seeds = [seed["lexicon"] for seed in parameters.pop("seeds", None) or ()]
    corpora = (f"{it['name']} ({it['tweets']:,} tweets, {it['labelled']:,} labelled)" for it in provenance.corpora)
    year = f" ({provenance.created_at[:4]})" if provenance.created_at else ""
    cues = {
        "negators": language.negators,
        "contrast words": language.contrasts,
        "intensifiers": [*language.intensifiers, *language.trailing_intensifiers],
        "stop words": language.stopwords,
    }
    facts = {
        "lexicon": provenance.reference,
        "language": language.code,
        "entries": f"{len(values):,} ({(values > 0).sum():,} positive, {(values < 0).sum():,} negative)",
        "method": provenance.method,
        "parent": provenance.parent,
        "seeds": ", ".join(seeds),
        "corpora": "; ".join(corpora),
        "parameters": _assignments(parameters),
        "rules": _assignments(asdict(snapshot.rules) | {it: getattr(language, it) for it in setting_names(language)}),
        "cue words": ", ".join(f"{len(words):,} {name}" for name, words in cues.items()),
        "note": provenance.note,
        "credit": provenance.credit,
        "made": provenance.created_at and provenance.created_at.replace("T", " ") + " UTC",
        "hash": snapshot.content_hash,
        "cite": f"{provenance.reference}{year}. Sentiment lexicon, {len(values):,} entries. "
        f"lexdb {provenance.lexdb_version}. SHA-256 {snapshot.content_hash}",
    }
    return {name: fact for name, fact in facts.items() if fact}


def _assignments(values: dict[str, object]) -> str:
    return ", ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in values.items()
        if value is not None
    )
