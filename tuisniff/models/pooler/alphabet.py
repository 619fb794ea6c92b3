"""Tells which symbol an input of bits stands for, since a memory takes symbols and a pooler takes bits."""

import numpy as np

from tuisniff.core.state import frozen

GAP = 0  # the symbol of an empty input, and of a space in running text
OPEN_SYMBOLS = 256  # in an alphabet that grows. Once it is full, the last stands for every new input


class Alphabet:
    """The bits of each symbol, as `codes`, (symbols, inputs). A symbol that has none is still unused."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes = codes  # never changed, but replaced, so that copies and snapshots can share it

    @classmethod
    def blank(cls, inputs: int, symbols: int = OPEN_SYMBOLS) -> "Alphabet":
        return cls(frozen(np.zeros((symbols, inputs), bool)))

    def __len__(self) -> int:
        return len(self.codes)

    def nearest(self, bits: np.ndarray) -> int | None:
        """Return the symbol that has the most of these bits, or None if none has half of them."""
        on = np.flatnonzero(bits)
        if not len(on):
            return GAP
        shared = self.codes[:, on].sum(axis=1)
        symbol = int(shared.argmax())
        return symbol if 2 * shared[symbol] >= len(on) else None

    def name(self, bits: np.ndarray) -> int:
        """Return the symbol that an input stands for. One that is like no other becomes a new symbol."""
        symbol = self.nearest(bits)
        if symbol is not None:
            return symbol
        used = np.flatnonzero(self.codes.any(axis=1))
        symbol = min(int(used.max(initial=GAP)) + 1, len(self) - 1)
        if symbol < len(self) - 1:
            codes = self.codes.copy()
            codes[symbol] = bits
            self.codes = frozen(codes)
        return symbol
