"""`--set KEY=VALUE`: frozen dataclasses whose fields say what they accept."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from lexdb.errors import LexdbError, quoted

Settings = Mapping[str, Any]
Configurable = TypeVar("Configurable")

_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def number(default: float | None, low: float = -1e6, high: float = 1e6) -> Any:
    return dataclasses.field(default=default, metadata={"kind": float, "range": (low, high)})


def integer(default: int | None, low: int = 0, high: int = 10**9) -> Any:
    return dataclasses.field(default=default, metadata={"kind": int, "range": (low, high)})


def switch(default: bool) -> Any:
    return dataclasses.field(default=default, metadata={"kind": bool})


def choice(default: str, *others: str) -> Any:
    return dataclasses.field(default=default, metadata={"kind": str, "choices": (default, *others)})


def text(default: str) -> Any:
    return dataclasses.field(default=default, metadata={"kind": str})


def setting_names(target: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(target) if field.metadata]


def configure(target: Configurable, settings: Settings) -> Configurable:
    """A copy of the dataclass `target` with those of `settings` that are its own."""
    fields: Any = dataclasses.fields(target)  # type: ignore[arg-type]
    changes, faults = {}, []
    for field in fields:
        if field.metadata and field.name in settings:
            try:
                changes[field.name] = _parse(str(settings[field.name]).strip().lower(), field.metadata)
            except ValueError as expected:
                faults.append(f"{field.name} must be {expected}, not {quoted(settings[field.name])}")
    if faults:
        raise LexdbError("--set: " + "; ".join(faults))
    return dataclasses.replace(target, **changes)  # type: ignore[type-var]


def reject_unknown(settings: Settings, known: Iterable[str]) -> None:
    names = sorted(set(known))
    if unknown := [key for key in settings if key not in names]:
        raise LexdbError(f"--set: no setting {', '.join(map(quoted, unknown))} here. Choose from: {', '.join(names)}")


def _parse(given: str, accepts: Mapping[str, Any]) -> Any:
    kind = accepts["kind"]
    if kind is bool:
        if given not in _SWITCHES:
            raise ValueError("true or false")
        return _SWITCHES[given]
    if kind is str:
        if given not in accepts.get("choices", (given,)):
            raise ValueError("one of " + ", ".join(accepts["choices"]))
        return given
    low, high = accepts["range"]
    try:
        value = float(given)
    except ValueError:
        value = math.nan
    if not low <= value <= high or (kind is int and value != int(value)):
        raise ValueError(f"a {'whole ' if kind is int else ''}number from {low:,g} to {high:,g}")
    return kind(value) + 0  # turns -0.0, which would hash differently, into 0.0
