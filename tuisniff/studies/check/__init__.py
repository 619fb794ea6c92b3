"""Judge suspect files against a folder of good ones, without a screen.

A recording is treated as an image: its spectrogram. The `Detector` has an error map, which predicts each
pixel from those around it and so finds unusual ones. For pictures it also has a second detector, the texture
layer. Its `Finding` on an image has a score, a verdict, and the worst `spot` as (row, column).
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from tuisniff.core.errors import UserError, explain, printable
from tuisniff.core.files import atomic_write
from tuisniff.core.parameters import Settings
from tuisniff.core.state import State, fingerprint, pack_names, unpack_names
from tuisniff.drawing.colours import BLUE, channels
from tuisniff.drawing.pictures import enlarge
from tuisniff.labs.anomaly.detector import Detector, grey
from tuisniff.labs.anomaly.heatmaps import overlay
from tuisniff.labs.anomaly.verdict import Finding
from tuisniff.stimuli.depth import BrightnessScale, as_floats
from tuisniff.stimuli.folders import MAP_ENDING, files_under, is_readable
from tuisniff.stimuli.images import has_more_pages
from tuisniff.stimuli.recordings import MAX_STRETCH, Recordings, read_to_match

MAP_SIDE = 768  # pixels that a written map's longer side comes close to
RING_RADIUS = MAP_SIDE / 24
LONGEST_STEM = 200  # bytes, which leaves room in a file's name for what is added


def suspects_in(paths: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """Yield each file to judge, with why it cannot be judged or else "".

    A folder stands for the files in it. If it has none, the folder itself is yielded, with the reason.
    """
    for path in paths:
        try:
            if path.is_dir():
                yield from _suspects_in_folder(path)
            else:
                path.stat()  # it fails if the file is missing
                yield path, ""
        except (UserError, OSError) as error:
            yield path, explain(error)


def _suspects_in_folder(folder: Path) -> Iterator[tuple[Path, str]]:
    files = list(files_under(folder, every=True))
    if not files:
        raise UserError(f"{folder}: the folder holds no images or recordings")
    for file in files:
        if is_readable(file):
            yield file, ""
        else:
            yield file, printable(f"{file}: this kind of file cannot be read; save it as PNG or WAV")


@dataclass(frozen=True, eq=False)
class Inspector:
    """A detector trained on all the good files, with the facts about them that it needs to judge another."""

    detector: Detector
    shape: tuple[int, ...]  # of each good image, to which a suspect is resized
    top_pitch: float  # of the spectrograms, in hertz; 0 if the files are pictures
    scale: BrightnessScale  # how the good files' brightness was scaled
    lengths: Sequence[float]  # the least and the most: seconds for recordings, and aspect ratio for pictures
    fingerprints: list[str]  # a hash of each good image

    @classmethod
    def learn(cls, good: Recordings, progress: Callable[[float], object], settings: Settings) -> "Inspector":
        """Train an inspector on the good files. `progress` is told the share of the work that is done."""
        detector = Detector.learn(good.images, progress, **settings)
        fingerprints = [fingerprint(as_floats(image)) for image in good.images]
        return cls(detector, good.images.shape[1:], good.top_pitch, good.scale, good.lengths, fingerprints)

    def state(self) -> State:
        """Return the inspector as a flat dictionary of arrays and numbers, for the cache."""
        return {
            **self.detector.state(),
            **self.scale.state(),
            "shape": np.array(self.shape),
            "top_pitch": self.top_pitch,
            "brightest": self.scale.brightest,
            "lengths": np.array(self.lengths),
            "fingerprints": pack_names(self.fingerprints),
        }

    @classmethod
    def from_state(cls, state: State, settings: Settings) -> "Inspector":
        """Rebuild an inspector from what `state` returned."""
        return cls(
            Detector.from_state(state, **settings),
            tuple(state["shape"].tolist()),
            state["top_pitch"],
            BrightnessScale.from_state(state, state["brightest"]),
            state["lengths"].tolist(),
            unpack_names(state["fingerprints"]),
        )

    def report(self, path: Path, out: Path | None) -> dict[str, Any]:
        """Judge one file, and return its object for `check --json`. With `out`, write its error map there."""
        try:
            image, length = read_to_match(path, self.shape, self.top_pitch, self.scale)
        except UserError as error:
            return {"file": str(path), "error": explain(error)}
        finding = self.detector.judge(image)
        row, column = finding.spot
        hertz = finding.pitch(self.top_pitch) if self.top_pitch else None
        caution = self._caution(path, image, length)
        map_path = None
        if out:
            map_path = str(_save_map(_draw_map(grey(image), finding), out, path.stem))
        return {
            "file": str(path),
            "score": finding.score,
            "threshold": finding.threshold,
            "verdict": finding.verdict,
            "trouble": self._trouble(finding),
            "worst": {"row": row, "column": column, "hertz": hertz},
            "layer": finding.layer,  # which of the two detectors the finding is from
            "caught": self._share_caught(),
            "caution": caution,
            "map": map_path,
        }

    def _trouble(self, finding: Finding) -> str | None:
        """Say what is wrong with a suspect file, or why the verdict is unsure. A good file gives None."""
        if finding.suspect:
            return finding.trouble(self.top_pitch)
        if finding.doubt:
            return f"cannot tell: {finding.doubt}"
        return None

    def _share_caught(self) -> float | None:
        """Return the share of artificial faults that the texture layer caught, or None without that layer."""
        if not self.detector.texture:
            return None
        _, calibration = self.detector.texture
        return calibration.caught

    def _caution(self, path: Path, image: np.ndarray, length: float) -> str | None:
        """Return a reason why the verdict may mislead, or None. `length` is in the unit of `lengths`."""
        if not self.top_pitch and has_more_pages(path):
            return "only its first page or frame was judged; save the others as files of their own"
        if fingerprint(image) in self.fingerprints:
            return "it is one of the good files, so its score is flattered"
        least, most = self.lengths
        if least / MAX_STRETCH <= length <= most * MAX_STRETCH:
            return None
        if self.top_pitch:
            return f"it lasts {length:.1f} s and the good ones {least:.1f} to {most:.1f} s"
        difference = "wider" if length > most else "taller"
        return f"it is {difference} than any good one, and was stretched to fit"


def _draw_map(image: np.ndarray, finding: Finding) -> Image.Image:
    """Return the image, enlarged, with its errors in colour and a ring around the worst spot.

    `finding.alarm` has the error at each pixel, scaled so that 1 would make the image suspect.
    """
    zoom = max(MAP_SIDE // max(image.shape), 1)
    picture = Image.fromarray(channels(enlarge(overlay(finding.alarm, image), zoom)))
    row, column = finding.spot
    x = (column + 0.5) * zoom
    y = (row + 0.5) * zoom
    box = (x - RING_RADIUS, y - RING_RADIUS, x + RING_RADIUS, y + RING_RADIUS)
    ImageDraw.Draw(picture).ellipse(box, outline=f"#{BLUE:06x}", width=3)
    return picture


def _save_map(picture: Image.Image, folder: Path, stem: str) -> Path:
    """Write a PNG file, and return its path.

    Nothing is overwritten, since a file that is there may be someone's input, or another map.
    """
    path = _create_unused_file(folder, stem)
    try:
        with atomic_write(path) as file:
            picture.save(file, "PNG")
    except BaseException:
        path.unlink()
        raise
    return path


def _create_unused_file(folder: Path, stem: str) -> Path:
    """Create an empty file for a map, adding -2, -3 and so on to `stem` until the name is free."""
    stem = os.fsencode(stem)[:LONGEST_STEM].decode(errors="ignore")
    path = folder / f"{stem}{MAP_ENDING}"
    number = 1
    while True:
        try:
            path.open("xb").close()
            return path
        except FileExistsError:
            number += 1
            path = folder / f"{stem}-{number}{MAP_ENDING}"
