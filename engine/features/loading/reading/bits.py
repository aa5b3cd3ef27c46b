"""Bitmaps of positions in a block of bytes, one bit for each, so that each operation handles 64 of them at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Bitmap:
    words: NDArray[Any]

    @classmethod
    def where(cls, flags: NDArray[Any]) -> Self:
        """There is room for one place past the end."""
        import numpy as np

        packed = np.packbits(flags, bitorder="little")
        return cls(np.concatenate([packed, np.zeros(8 - len(packed) % 8, np.uint8)]).view("<u8"))

    def __or__(self, other: Self) -> Self:
        return type(self)(self.words | other.words)

    def __and__(self, other: Self) -> Self:
        return type(self)(self.words & other.words)

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.words & ~other.words)

    def following(self, *, with_first: bool = False) -> Self:
        """The place after each of these."""
        words = self.words << 1
        words[1:] |= self.words[:-1] >> 63
        words[0] |= with_first
        return type(self)(words)

    def between_pairs(self) -> Self:
        """From the first of these to just before the second, from the third to just before the fourth, and so on."""
        import numpy as np

        words = self.words.copy()
        for shift in (1, 2, 4, 8, 16, 32):
            words ^= words << shift
        words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> 63)
        return type(self)(words)

    def has(self, places: NDArray[Any]) -> NDArray[Any]:
        found: NDArray[Any] = self.words[places >> 6] & _bit(places) != 0
        return found

    def count_before(self, places: NDArray[Any]) -> NDArray[Any]:
        import numpy as np

        totals, indexes = np.bitwise_count(self.words).cumsum(dtype=np.int64), places >> 6
        counts: NDArray[Any] = totals[indexes] - np.bitwise_count(self.words[indexes] & -_bit(places))
        return counts

    def any_before(self, place: int) -> bool:
        index, bit = divmod(place, 64)
        return bool(self.words[:index].any() or int(self.words[index]) % 2**bit)


def _bit(places: NDArray[Any]) -> NDArray[Any]:
    return 1 << (places & 63).astype("u8")
