"""Judge suspect files against a folder of good ones, without a screen."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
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
from tuisniff.stimuli.depth import Scale, as_floats
from tuisniff.stimuli.folders import MAP_ENDING, files_under, is_readable
from tuisniff.stimuli.images import has_more_pages
from tuisniff.stimuli.recordings import MAX_STRETCH, Recordings, read_to_match

MAP_SIDE = 768  # pixels that a written map's longer side comes close to
LONGEST_STEM = 200  # bytes, which leaves room in a file's name for what is added


def suspects_in(paths: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """Each file, or a folder with why it gives none. A folder stands for the files in it."""
    for path in paths:
        try:
            found = list(files_under(path, every=True)) if path.is_dir() else [path]
            path.stat()
            if not found:
                raise UserError(f"{path}: the folder holds no images or recordings")
            for file in found:
                unread = printable(f"{file}: this kind of file cannot be read; save it as PNG or WAV")
                yield file, "" if file == path or is_readable(file) else unread
        except (UserError, OSError) as error:
            yield path, explain(error)


@dataclass(frozen=True, eq=False)
class Inspector:
    """A detector taught all the good files, and as much about them as it takes to judge another."""

    detector: Detector
    shape: tuple[int, ...]
    top_pitch: float
    scale: Scale
    lengths: Sequence[float]
    fingerprints: list[str]

    @classmethod
    def learn(cls, good: Recordings, progress: Callable[[float], object], settings: Settings) -> "Inspector":
        detector = Detector.learn(good.images, progress, **settings)
        fingerprints = [fingerprint(as_floats(image)) for image in good.images]
        return cls(detector, good.images.shape[1:], good.top_pitch, good.scale, good.lengths, fingerprints)

    def state(self) -> State:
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
        return cls(
            Detector.from_state(state, **settings),
            tuple(state["shape"].tolist()),
            state["top_pitch"],
            Scale.from_state(state, state["brightest"]),
            state["lengths"].tolist(),
            unpack_names(state["fingerprints"]),
        )

    def report(self, path: Path, out: Path | None) -> dict[str, Any]:
        """The facts about one file. With `out`, its error map is written there."""
        try:
            image, length = read_to_match(path, self.shape, self.top_pitch, self.scale)
        except UserError as error:
            return {"file": str(path), "error": explain(error)}
        finding = self.detector.judge(image)
        top_pitch = self.top_pitch
        worst = {"row": finding.spot[0], "column": finding.spot[1]}
        doubt = f"cannot tell: {finding.doubt}" if finding.doubt else None
        return {
            "file": str(path),
            "score": finding.score,
            "threshold": finding.threshold,
            "verdict": finding.verdict,
            "trouble": finding.trouble(top_pitch) if finding.suspect else doubt,
            "worst": worst | {"hertz": finding.pitch(top_pitch) if top_pitch else None},
            "layer": finding.layer,
            "caught": self.detector.texture and self.detector.texture[1].caught,
            "caution": self._caution(path, image, length),
            "map": out and str(_save(self._picture(grey(image), finding), out, path.stem)),
        }

    def _caution(self, path: Path, image: np.ndarray, length: float) -> str | None:
        """Why the verdict may mislead."""
        if not self.top_pitch and has_more_pages(path):
            return "only its first page or frame was judged; save the others as files of their own"
        if fingerprint(image) in self.fingerprints:
            return "it is one of the good files, so its score is flattered"
        least, most = self.lengths
        if least / MAX_STRETCH <= length <= most * MAX_STRETCH:
            return None
        if self.top_pitch:
            return f"it lasts {length:.1f} s and the good ones {least:.1f} to {most:.1f} s"
        return f"it is {'wider' if length > most else 'taller'} than any good one, and was stretched to fit"

    def _picture(self, image: np.ndarray, finding: Finding) -> Image.Image:
        times = max(MAP_SIDE // max(image.shape), 1)
        picture = Image.fromarray(channels(enlarge(overlay(finding.alarm, image), times)))
        y, x = ((at + 0.5) * times for at in finding.spot)
        reach = MAP_SIDE / 24
        ImageDraw.Draw(picture).ellipse(
            (x - reach, y - reach, x + reach, y + reach), outline=f"#{BLUE:06x}", width=3
        )
        return picture


def _save(picture: Image.Image, folder: Path, stem: str) -> Path:
    """Write under a name that nothing has: any file that is there may be someone's input, or another map."""
    stem = os.fsencode(stem)[:LONGEST_STEM].decode(errors="ignore")
    for number in count(1):
        path = folder / (f"{stem}-{number}{MAP_ENDING}" if number > 1 else f"{stem}{MAP_ENDING}")
        try:
            path.open("xb").close()
            break
        except FileExistsError:
            continue
    try:
        with atomic_write(path) as file:
            picture.save(file, "PNG")
    except BaseException:
        path.unlink()
        raise
    return path
