"""Threads take turns at a store, as processes do: many read, or one writes. To DuckDB's lock they are all one."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lexdb.errors import LexdbError


@dataclass(eq=False)
class _Turn:
    path: Path
    thread: int
    writes: bool


class _Queue:
    """First come, first served, so that neither readers nor writers starve."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.turns: list[_Turn] = []

    def join(self, turn: _Turn) -> None:
        held = [it for it in self.turns if (it.path, it.thread) == (turn.path, turn.thread)]
        if held and (turn.writes or held[0].writes):
            raise LexdbError(f"{turn.path}: the store is locked by an unfinished command of this thread")
        # A reader that reads again must not queue behind a writer who waits for it.
        self.turns.insert(self.turns.index(held[0]) if held else len(self.turns), turn)

    def is_due(self, turn: _Turn) -> bool:
        ahead = self.turns[: self.turns.index(turn)]
        return not any(it.path == turn.path and (it.writes or turn.writes) for it in ahead)


_queue = _Queue()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Queue.__init__(_queue))  # the threads that were in it are gone


@contextmanager
def turn_at(path: Path, writes: bool) -> Iterator[None]:
    turn = _Turn(path.resolve(), threading.get_ident(), writes)
    try:
        with _queue.changed:
            _queue.join(turn)
            _queue.changed.wait_for(lambda: _queue.is_due(turn))
        yield
    finally:
        with _queue.changed:
            if turn in _queue.turns:
                _queue.turns.remove(turn)
            _queue.changed.notify_all()
