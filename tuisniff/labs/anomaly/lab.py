"""An error map, and for pictures a texture layer, that learn good images and are probed with others."""

from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.state import Ranges, State, frozen
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import Job, cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labs.anomaly import exam
from tuisniff.labs.anomaly.album import Album
from tuisniff.labs.anomaly.detector import Detector, grey
from tuisniff.labs.anomaly.measures import EXAM_MEASURES, MEASURES, VERDICT_MEASURES
from tuisniff.labs.anomaly.paper import Paper
from tuisniff.labs.anomaly.source import ExampleSource
from tuisniff.labs.anomaly.verdict import Finding, Limits
from tuisniff.models.custom import kinds
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.tracing import is_recording
from tuisniff.models.errormap import ErrorMap
from tuisniff.stimuli.depth import Scale, as_floats


def _read_suspect(lab: "AnomalyLab", path: Path) -> State:
    from tuisniff.stimuli.recordings import load_suspect

    good = lab.good
    scale = Scale.from_state(lab.source.data, float(as_floats(good.originals.max())))
    image = load_suspect(path, good.originals.shape[1:], good.top_pitch, scale)
    return {"image": frozen(image), "name": path.name}


class AnomalyLab(ScriptedLab[ExampleSource]):
    KIND = kinds.ERROR_MAP
    SOURCE = ExampleSource
    PARAMETERS = ErrorMap.PARAMETERS
    MEASURES = MEASURES
    EXTRAS = (
        Extra("Probe with an extra line", Command("inject", {"fault": "extra line"}), key="h", hint="line"),
        Extra("Probe with a missing line", Command("inject", {"fault": "missing line"}), key="j", hint="gap"),
        Extra("Probe with a blob", Command("inject", {"fault": "blob"}), key="k", hint="blob"),
        Extra("Probe with no fault", Command("inject"), key="H", hint="healthy"),
        Extra(
            "Open a suspect file",
            Command("suspect"),
            "file",
            key="O",
            hint="suspect",
            read=_read_suspect,
            needs="a folder of good files",
        ),
    )

    learner: ErrorMap
    sample_every = 2

    def build(self) -> None:
        self.good = self.source.good
        self.learner = ErrorMap(self.good.shape, self.seed, **self.learner_settings)
        self.paper = Paper(self.good, self.settings["noise"])
        self.album = Album(self.good, self.paper) if self.good.textured else None

    def display_objects(self) -> dict[str, Any]:
        return {"notes": self.marks} | ({"album": self.album} if self.album else {})

    def prepare(self) -> None:
        if self.paper.noise != self.settings["noise"]:
            self.paper = Paper(self.good, self.settings["noise"])
        if self.album:
            self.album.paper = self.paper
        self._marks = None if self.learner.showings else self._examine()
        self._naive_marks: exam.Marks | None = None

    @property
    def editing_caveat(self) -> str:
        return "The texture layer, which gives Faults found, is not in it" if self.album else ""

    @property
    def marks(self) -> exam.Marks:
        """After a change of settings the exam waits until it is asked for, so that the key need not."""
        self._marks = self._marks or self._examine()
        return self._marks

    def background_job(self, stepping: bool) -> Job | None:
        if not self.album:
            return None
        if (job := self.album.background_job()) or not stepping:
            return job
        since = self.step - self.curves.last_command_step
        coming = self.source.choices(self.step, exam.next_exam(since) - since)
        return self.album.background_job(coming, self.settings["use_first"])

    def learn(self, images: np.ndarray) -> None:
        """Exams fall on step numbers that the command log decides, so batching cannot move them."""
        if is_recording() and not len(images):  # a probe teaches nothing, but its scoring can be watched
            self.learner.respond(grey(self.source.noisy(self.source.clean[None], self.step + 1)[0]))
        since = self.step - self.curves.last_command_step
        before = max(exam.last_exam(since + len(images)) - since, 0)
        if before:
            self._teach(images, slice(before))
            if self.album:
                self.album.study(self.settings["use_first"])
            self._marks = self._examine()
        if before < len(images):
            self._teach(images, slice(before, None))

    def _teach(self, images: np.ndarray, part: slice) -> None:
        self.learner.ponder(images[part])
        if self.album:
            self.album.add(self.source.latest[part])

    def _examine(self) -> exam.Marks:
        if not self.learner.showings:
            return exam.Marks(np.zeros(len(self.good.held_out)))
        return self._sit(self.learner, self.album)

    def _sit(self, learner: ErrorMap, album: Album | None) -> exam.Marks:
        with muted():
            return exam.sit(learner, album, self.paper, self.good.test_faults[1])

    def untrained(self) -> dict[str, float]:
        """The exam, sat by an error map that has seen nothing. A texture layer cannot exist until it has."""
        self._naive_marks = self._naive_marks or self._examine_naive()
        return EXAM_MEASURES.take(self._naive_marks)

    def _examine_naive(self) -> exam.Marks:
        try:
            with muted():
                return self._sit(ErrorMap(self.good.shape, self.seed, **self.learner_settings), None)
        except Mistake:  # a rule may be unable to score until it has learned; it then finds nothing
            return exam.Marks(np.zeros(0))

    @verb
    def brainwash(self) -> str:
        label = super().brainwash()
        if self.album:
            self.album.brainwash()
        self._marks = self._examine()
        return label

    # Probing. None of this reaches `ponder`.

    @verb
    def inject(self, fault: str = "") -> str:
        """Show the next good image that is never learned, with one of `FAULTS` or with none."""
        number = self.source.probe_number + 1
        image = self.good.faulty(fault, number)[0] if fault else self.good.probe(number)
        self.step_on(self.source.probe, image, f"{fault or 'no fault'} on {self.good.probe_name(number)}")
        self.source.probe_number = number
        return f"Probe: {fault or 'no fault'}"

    @verb
    def suspect(self, image: np.ndarray, name: str) -> str:
        shape = self.good.originals.shape[1:]
        if np.shape(image) != shape or not (np.abs(image) < 1e30).all():
            raise UserError(f"a suspect must be finite numbers of shape {shape}")
        name = printable(name) or "a suspect"
        if self.album:
            self.album.suspect = name
        self.step_on(self.source.probe, image, name)
        return f"Probe: {self.source.probe_name}"

    # Looking.

    def seen(self, drawing: np.ndarray | None = None) -> np.ndarray:
        """The image in view, or the probe that a drawing would make, noise and all."""
        clean = (
            self.source.clean if drawing is None else self.good.drawn_on(self.source.probe_number, drawing)
        )
        return self.source.noisy(clean[None], self.step)[0]

    def judge(self, image: np.ndarray, is_suspect: bool = False) -> Finding | None:
        """A learner that has been shown nothing has no verdict."""
        if not self.learner.showings:
            return None
        texture = (self.album.layer(is_suspect), self.album.results()[0]) if self.album else None
        return Detector(self.learner, Limits(self.marks.threshold, self.marks.ceiling), texture).judge(image)

    def expected(self, image: np.ndarray, finding: Finding, is_suspect: bool) -> np.ndarray:
        """What the layer that made a finding would have had in place of the image."""
        if self.album and finding.layer == "texture":
            return self.album.recalled(image, is_suspect)
        return self.learner.predict(grey(image))

    @property
    def shows_suspect(self) -> bool:
        """Whether the picture in view is a file from outside the good folder."""
        return self.album is not None and self.source.probe_name == self.album.suspect != ""

    @cached_for_step
    def finding(self) -> Finding | None:
        return self.judge(self.seen(), self.shows_suspect)

    def measures(self) -> dict[str, float]:
        finding = self.finding()
        examined = self.untrained() if finding is None else EXAM_MEASURES.take(self.marks)
        return examined | VERDICT_MEASURES.take(finding)

    def warm_up(self) -> None:
        super().warm_up()
        self.seen(self.source.pad)

    def ranges(self) -> Ranges:
        least = np.finfo(np.float32).tiny if self.learner.showings else 0
        if self.album and self.album.studied.any() != bool(self.learner.showings):
            raise UserError("the saved pictures studied do not fit the count of showings")
        return dict.fromkeys(("notes.threshold", "notes.ceiling"), (float(least), np.inf))

    def arrays(self) -> State:
        image = grey(self.seen())
        finding = self.finding()
        shown = {"input": image, "prediction": self.learner.predict(image)}
        if self.album and finding:
            shown |= {"picture": self.seen(), "alarm": finding.alarm}
        return shown | {"scores": self.learner.respond(image)} | super().arrays()
