"""An open-addressed table from 64-bit keys to non-zero integers, which kernels read while Python adds to it."""

import numpy as np

from lexdb.text.jit import Array, kernel, step
from lexdb.text.tokens import KEY_MULTIPLIER

SLOTS_PER_ITEM = 4


@step
def find_slot(table: Array, key: np.uint64) -> int:
    mask = len(table) - 1
    slot = np.int64((key * KEY_MULTIPLIER) >> np.uint64(32)) & mask
    while table[slot, 1] != 0 and table[slot, 0] != np.int64(key):
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@step
def find(table: Array, key: np.uint64) -> int:
    """The key's value, or 0. A slot that another thread is filling reads as 0, never as another key's value."""
    slot = find_slot(table, key)
    return table[slot, 1] if table[slot, 0] == np.int64(key) else 0


@kernel
def insert(table: Array, keys: Array, values: Array) -> None:
    for item in range(len(keys)):
        slot = find_slot(table, keys[item])
        table[slot, 0] = np.int64(keys[item])
        table[slot, 1] = values[item]


def new_table(keys: Array, values: Array, room: int = 0) -> Array:
    table = np.zeros((1 << (SLOTS_PER_ITEM * (len(keys) + room) + 1).bit_length(), 2), np.int64)
    insert(table, np.array(keys, np.uint64), np.array(values, np.int64))
    return table


def regrown(table: Array, room: int) -> Array:
    filled = table[table[:, 1] != 0]
    return new_table(filled[:, 0].astype(np.uint64), filled[:, 1], room)
