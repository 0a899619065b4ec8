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
    rules = asdict(snapshot.rules) | {it: getattr(language, it) for it in setting_names(language)}
    idle, categories = snapshot.idle_settings, snapshot.categories
    if categories and not categories.polarity:
        idle |= {"classifier"} if categories.fitted else {"classifier", "negation"}
    sides = f" ({(values > 0).sum():,} positive, {(values < 0).sum():,} negative)" if snapshot.has_polarity else ""
    kind = "Sentiment lexicon" if snapshot.has_polarity else "Lexicon of categories"
    facts = {
        "lexicon": provenance.reference,
        "language": language.code,
        "entries": f"{len(values):,}{sides}",
        "categories": categories and f"{len(categories.names):,}, {'fitted' if categories.fitted else 'counted'}",
        "method": provenance.method,
        "parent": provenance.parent,
        "seeds": ", ".join(seeds),
        "corpora": "; ".join(corpora),
        "parameters": _assignments(parameters),
        "rules": _assignments({name: it for name, it in rules.items() if name not in idle}),
        "cue words": ", ".join(f"{len(words):,} {name}" for name, words in cues.items()),
        "note": provenance.note,
        "credit": provenance.credit,
        "made": provenance.created_at and provenance.created_at.replace("T", " ") + " UTC",
        "hash": snapshot.content_hash,
        "cite": f"{provenance.reference}{year}. {kind}, {len(values):,} entries. "
        f"lexdb {provenance.lexdb_version}. SHA-256 {snapshot.content_hash}",
    }
    return {name: fact for name, fact in facts.items() if fact}


def _assignments(values: dict[str, object]) -> str:
    return ", ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in values.items()
        if value is not None
    )
