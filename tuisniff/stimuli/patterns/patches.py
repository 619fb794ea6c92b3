"""Cuts small patches from photographs: as they are, whitened, or blurred so that only an edge is left.

Photographs and patches run from -1 (white) to 1 (black).
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import fingerprint, frozen
from tuisniff.stimuli.randomness import uniforms

EDGE = "edge"
WHITENED = "whitened"
RAW = "raw"
KINDS = (EDGE, WHITENED, RAW)
CLIPPED = "clipped"  # the only kind before 0.5.0, which saves from then still get

SAMPLE_PATCHES = 48
BLUR = 3 / 16  # of an edge patch's side
SOFTNESS = 0.4  # of an edge patch's spread; fainter edges would recruit few neurons of a bank
FAINT = 0.01  # less spread than this is mostly grain, and stays near mid grey
CUTOFF = 0.4  # cycles a pixel, above which whitening would mostly raise the grain
WHITENED_SPREAD = 0.25  # the standard deviation of a whitened photograph


class Photographs:
    """Photographs of any shapes, kept end to end in one flat array, so that they are saved as one."""

    def __init__(self, pixels: np.ndarray, shapes: np.ndarray) -> None:
        """`shapes` has a row for each photograph: its height and width."""
        is_table = shapes.dtype.kind == "i" and shapes.ndim == 2 and shapes.shape[1] == 2 and len(shapes)
        if not is_table or shapes.min() < 1 or shapes.prod(axis=1, dtype=float).sum() != pixels.size:
            raise UserError("the photographs and their shapes do not fit together")
        self.pixels = pixels
        self.shapes = shapes
        self._starts = np.append(0, shapes.prod(axis=1).cumsum())

    @classmethod
    def of(cls, pictures: Sequence[np.ndarray]) -> "Photographs":
        """Join some grey pictures. Half precision keeps 12 bits of each grey."""
        pixels = np.concatenate([picture.ravel() for picture in pictures], dtype=np.float16)
        return cls(frozen(pixels), frozen(np.array([picture.shape for picture in pictures], np.int64)))

    @classmethod
    def single(cls, picture: np.ndarray) -> "Photographs":
        """Wrap one picture, at its own precision."""
        return cls(picture, np.array([picture.shape]))

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, index: int) -> np.ndarray:
        shape = self.shapes[index]
        start = self._starts[index]
        return self.pixels.reshape(-1)[start : start + shape.prod()].reshape(shape).astype(np.float32)

    def whole(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return each photograph scaled to one (height, width)."""
        from tuisniff.stimuli.images import resize  # Pillow is slow to import

        height, width = shape
        return np.stack([resize(self[index], (height, width)) for index in range(len(self))]).clip(-1, 1)

    # Labs that are built from the same data share one whitened copy, which is looked up by these.

    def __hash__(self) -> int:
        return hash(fingerprint(self.pixels))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Photographs):
            return NotImplemented
        same_pixels = fingerprint(self.pixels) == fingerprint(other.pixels)
        return same_pixels and np.array_equal(self.shapes, other.shapes)

    def windows(self, shape: tuple[int, ...], draws: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Return a window of `shape` for each pair of `draws`, from the photographs of indices `among`.

        Each photograph gets an equal share. A pair's first number chooses one, and what is left of that
        number says how far down the window lies. The second says how far across.
        """
        height, width = shape
        place, down = np.divmod(draws[:, 0] * len(among), 1)
        chosen = among[place.astype(np.intp)]
        heights, widths = self.shapes[chosen].T
        tops = (down * (heights - height + 1)).astype(np.intp)
        lefts = (draws[:, 1] * (widths - width + 1)).astype(np.intp)
        corners = self._starts[chosen] + tops * widths + lefts
        row_starts = corners[:, None] + widths[:, None] * np.arange(height)
        return self.pixels.take(row_starts[:, :, None] + np.arange(width)).astype(np.float32, copy=False)


class PatchCutter:
    """Cuts patches of one shape and kind from the first `in_use` photographs, or from all."""

    def __init__(
        self, photographs: Photographs, shape: tuple[int, ...], kind: str = EDGE, in_use: int | None = None
    ) -> None:
        self.shape = shape
        self.kind = kind
        large_enough = np.flatnonzero((photographs.shapes >= shape).all(axis=1))
        if not len(large_enough):
            height, width = shape
            raise UserError(f"no photograph is large enough for {width}x{height} patches")
        count = np.searchsorted(large_enough, in_use or len(photographs))
        self._among = large_enough[: max(count, 1)]  # if those in use are all too small, the next stands in
        self._photographs = _whitened(photographs) if kind == WHITENED else photographs

    def cut(self, draws: np.ndarray) -> np.ndarray:
        """Return a patch for each row of `draws`, whose two numbers in [0, 1) place it."""
        patches = self._photographs.windows(self.shape, draws, self._among)
        if self.kind == RAW:
            return patches
        if self.kind == WHITENED:
            patches -= patches.mean(axis=(1, 2), keepdims=True)
            peaks = np.abs(patches).max(axis=(1, 2), keepdims=True)
            return patches / np.maximum(peaks, 1)  # a bold patch is turned down, and not clipped
        # From patches that were not blurred, competing neurons would learn scraps of texture.
        patches = _blur(self.shape[0]) @ patches @ _blur(self.shape[1]).T
        patches -= patches.mean(axis=(1, 2), keepdims=True)
        spread = np.abs(patches).mean(axis=(1, 2), keepdims=True) + FAINT
        if self.kind == CLIPPED:
            return np.clip(patches * (2 / spread), -1, 1)
        return patches / np.sqrt(patches**2 + (SOFTNESS * spread) ** 2)  # it nears black and white smoothly

    def sample(self) -> tuple[np.ndarray, list[str]]:
        """Return some patches, which are always the same, and a name for each."""
        patches = self.cut(uniforms(0, step=0, count=SAMPLE_PATCHES, width=2))
        return patches, [f"patch {number + 1}" for number in range(SAMPLE_PATCHES)]


def cut_patches(
    photograph: np.ndarray, shape: tuple[int, ...], uniforms: np.ndarray, kind: str = EDGE
) -> np.ndarray:
    """Cut a patch of (height, width) for each row of `uniforms`, whose two numbers place it down and across.

    Those numbers are in [0, 1), and the result is (patches, height, width). `kind` is one of `KINDS`.
    """
    if kind not in KINDS:
        raise UserError(f"kind must be {' or '.join(KINDS)}, not {kind!r}")
    return PatchCutter(Photographs.single(photograph), shape, kind).cut(uniforms)


def whiten(photograph: np.ndarray) -> np.ndarray:
    """Flatten a photograph's spectrum, with the filter of Olshausen and Field (1997).

    A wave of f cycles a pixel is multiplied by f exp(-(f / CUTOFF)^4). The cosine transform mirrors the
    photograph at its sides, where Fourier's would join each to the opposite one and make a false edge.
    """
    from scipy.fft import dctn, idctn

    down, across = (np.arange(side, dtype=np.float32) / (2 * side) for side in photograph.shape)
    frequency = np.hypot(down[:, None], across)
    whitened = idctn(dctn(photograph) * frequency * np.exp(-((frequency / CUTOFF) ** 4)))
    return whitened * (WHITENED_SPREAD / max(float(whitened.std()), FAINT / 10))


@lru_cache(maxsize=1)
def _whitened(photographs: Photographs) -> Photographs:
    return Photographs.of([whiten(photographs[index]) for index in range(len(photographs))])


@cache
def _blur(side: int) -> np.ndarray:
    """Return the matrix of a Gaussian blur along one side."""
    pixels = np.arange(side)
    weights = np.exp(-0.5 * ((pixels[:, None] - pixels) / (BLUR * side)) ** 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
