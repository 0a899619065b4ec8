"""The classifier's constants and thresholds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lexdb.errors import LexdbError, quoted
from lexdb.settings import Settings, choice, configure, integer, number, switch

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE, UNSCORED = range(4)
OPERATORS = ("einstein", "algebraic", "minmax", "hamacher")

PRESETS: dict[str, dict[str, float]] = {
    "default": {
        **{"negation_scale": -0.5, "negation_shift": 0.0, "negation_scope": 3},
        **{"exclamation": 1.5, "question": 0.7, "contrast_before": 0.5, "contrast_after": 1.5},
    },
    "paper": {
        **{"negation_scale": 1.0, "negation_shift": 1.5, "negation_scope": 3},
        **{"exclamation": 2.75, "question": 0.7, "contrast_before": 1.0, "contrast_after": 1.0},
    },
}
_DEFAULT = PRESETS["default"]


def given_rules(settings: Settings) -> frozenset[str]:
    """The settings that a user has fixed, by name or through a preset."""
    return frozenset({*settings, *PRESETS.get(str(settings.get("rules")), ())})


@dataclass(frozen=True)
class Rules:
    negation_scale: float = number(_DEFAULT["negation_scale"], -10, 10)
    negation_shift: float = number(_DEFAULT["negation_shift"], 0, 100)
    negation_scope: int = integer(int(_DEFAULT["negation_scope"]), 0, 100)
    exclamation: float = number(_DEFAULT["exclamation"], 0, 10)
    question: float = number(_DEFAULT["question"], 0, 10)
    contrast_before: float = number(_DEFAULT["contrast_before"], 0, 10)
    contrast_after: float = number(_DEFAULT["contrast_after"], 0, 10)
    lower: float = number(0.0)
    upper: float = number(0.0)
    negation: bool = switch(True)
    intensification: bool = switch(True)
    ngrams: bool = switch(True)
    operator: str = choice(*OPERATORS)
    classifier: str = "sum"  # or "sigmoid" or "jaccard", which only those build methods set

    def configured(self, settings: Settings) -> "Rules":
        """`rules=paper` and `rules=default` stand for several settings, and yield to any given beside them."""
        preset = settings.get("rules")
        if preset is not None and preset not in PRESETS:
            raise LexdbError(f"--set: rules must be one of {', '.join(PRESETS)}, not {quoted(preset)}")
        rules = configure(self, {**PRESETS.get(str(preset), {}), **settings})
        if rules.lower > rules.upper:
            raise LexdbError(f"--set: lower ({rules.lower:g}) must not be above upper ({rules.upper:g})")
        return rules

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Rules":
        if stored["classifier"] not in ("sum", "sigmoid", "jaccard"):
            raise ValueError("unknown classifier")
        return cls(**stored).configured(stored)

    def packed(self) -> "np.ndarray[tuple[int], np.dtype[np.void]]":
        """The numbers as one record, which is cheap to hand to a kernel."""
        rules = self if self.intensification else replace(self, exclamation=1.0, question=1.0)
        values = {**vars(rules), "operator": OPERATORS.index(self.operator)}
        return np.array([tuple(values[name] for name in _RECORD.names or ())], _RECORD)


_RECORD = np.dtype(
    [(name, np.float64) for name in (*_DEFAULT, "lower", "upper") if name != "negation_scope"]
    + [("negation_scope", np.int64), ("operator", np.int64)]
)
