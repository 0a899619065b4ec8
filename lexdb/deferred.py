"""Imports that wait for their first use. Together they take a second, and most commands need few of them.

if TYPE_CHECKING:
    from lexdb.store import snapshots
else:
    snapshots = deferred("lexdb.store.snapshots")
"""

import importlib
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _Function:
    module: str
    name: str

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._imported()(*arguments, **keywords)

    def __get__(self, instance: object, owner: type) -> Any:
        """In a class it is the real function, as a method: with its own name, signature and docstring."""
        return self._imported().__get__(instance, owner)

    def _imported(self) -> Any:
        return getattr(importlib.import_module(self.module), self.name)


@dataclass(frozen=True)
class _Module:
    _name: str

    def __getattr__(self, name: str) -> _Function:
        if name.startswith("_"):  # Python's own tools probe for these
            raise AttributeError(name)
        return _Function(self._name, name)


def deferred(module: str) -> Any:
    """A stand-in for a module's functions and classes. The first call of one imports it."""
    return _Module(module)
