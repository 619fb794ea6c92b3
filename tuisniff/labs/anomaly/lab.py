"""The anomaly lab, which learns from good images and then judges whether others are faulty.

Its learner is an error map, which predicts each pixel from those around it and scores the errors. Pictures,
unlike spectrograms, also get a second detector, the texture layer. An evaluation sets the threshold from
held-out good images, which are never learned, and tests it on added faults. A probe is an image that is shown
and judged but not learned, and a `Finding` is the verdict on one image. A `@verb` is a method that a user's
command calls; it returns a message for the screen.
"""

from pathlib import Path
from typing import Any

import numpy as np

from tuisniff.core.errors import UserError, printable
from tuisniff.core.state import Ranges, State, frozen
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import Job, cached_for_step
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labs.anomaly.detector import Detector, grey
from tuisniff.labs.anomaly.evaluation import ErrorMapEvaluation, evaluate, last_evaluation, next_evaluation
from tuisniff.labs.anomaly.good_images import EvaluationSet
from tuisniff.labs.anomaly.measures import EVALUATION_MEASURES, MEASURES, VERDICT_MEASURES
from tuisniff.labs.anomaly.source import LARGEST_VALUE, ExampleSource
from tuisniff.labs.anomaly.texture_cache import TextureCache
from tuisniff.labs.anomaly.verdict import Finding, Limits
from tuisniff.models.custom import kinds
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.models.custom.tracing import is_recording
from tuisniff.models.errormap import INPUT_SCALE, ErrorMap
from tuisniff.models.primitives.images.annulus import AnnulusSynapses
from tuisniff.models.primitives.images.filters import smooth
from tuisniff.stimuli.depth import BrightnessScale, as_floats


def _read_suspect(lab: "AnomalyLab", path: Path) -> State:
    """Read a file at the size and scale of the good ones, and return the arguments of the verb `suspect`."""
    from tuisniff.stimuli.recordings import load_suspect

    good = lab.good
    scale = BrightnessScale.from_state(lab.source.data, float(as_floats(good.originals.max())))
    image = load_suspect(path, good.originals.shape[1:], good.top_pitch, scale)
    return {"image": frozen(image), "name": path.name}


class AnomalyLab(ScriptedLab[ExampleSource]):
    """Learns from good images, and from time to time sets its threshold by evaluating on held-out ones."""

    KIND = kinds.ERROR_MAP  # the kind of rule file that the user can put in the learner
    SOURCE = ExampleSource
    PARAMETERS = ErrorMap.PARAMETERS
    MEASURES = MEASURES
    # The lab's own actions, each with its label, its command and its key.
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
    sample_every = 2  # the fewest steps between points on the charts

    def build(self) -> None:
        """Make an untrained learner, the images to evaluate it on and, for pictures, the texture layer."""
        self.good = self.source.good
        self.learner = ErrorMap(self.good.shape, self.seed, **self.learner_settings)
        self.evaluation_set = EvaluationSet(self.good, self.settings["noise"])
        self.textures = TextureCache(self.good, self.evaluation_set) if self.good.textured else None

    def display_objects(self) -> dict[str, Any]:
        """Return the objects that are saved along with the learner, by their names in the save."""
        objects: dict[str, Any] = {"notes": self.evaluation}
        if self.textures:
            objects["album"] = self.textures  # its name in saves
        return objects

    def prepare(self) -> None:
        """Bring the evaluation's images up to date, and drop its results. It runs when a setting changes."""
        if self.evaluation_set.noise != self.settings["noise"]:
            self.evaluation_set = EvaluationSet(self.good, self.settings["noise"])
        if self.textures:
            self.textures.evaluation_set = self.evaluation_set
        # `showings` counts the images that the learner has learned from.
        self._evaluation = None if self.learner.showings else self._evaluate()
        self._naive_evaluation: ErrorMapEvaluation | None = None

    @property
    def editing_caveat(self) -> str:
        """A warning, for a user who edits the rule's file, that the texture layer is not in that file."""
        return "The texture layer, which gives Faults found, is not in it" if self.textures else ""

    @property
    def evaluation(self) -> ErrorMapEvaluation:
        """The latest evaluation. After a change of settings it is put off until it is asked for."""
        if self._evaluation is None:
            self._evaluation = self._evaluate()
        return self._evaluation

    def background_job(self, stepping: bool) -> Job | None:
        """Return a function that does the texture layer's slow work ahead of time, or None if none is due.

        The work is for the present evaluation or, once that is done and if the lab is `stepping`, for the
        next.
        """
        if not self.textures:
            return None
        job = self.textures.background_job()
        if job or not stepping:
            return job
        since_command = self.step - self.curves.last_command_step
        coming = self.source.choices(self.step, next_evaluation(since_command) - since_command)
        return self.textures.background_job(coming, self.settings["use_first"])

    def learn(self, images: np.ndarray) -> None:
        """Learn a batch, pausing for the last evaluation that falls within it.

        Evaluations fall at fixed numbers of steps after the user's last command, so batching cannot move
        them.
        """
        # A probe's batch is empty. If the rule's lines are being recorded for the user to step through, score
        # the probe, so that there are some to show.
        if is_recording() and not len(images):
            probe = self.source.noisy(self.source.clean[None], self.step + 1)[0]
            self.learner.respond(grey(probe))
        since_command = self.step - self.curves.last_command_step
        before_evaluation = max(last_evaluation(since_command + len(images)) - since_command, 0)
        if before_evaluation:
            self._teach(images, slice(before_evaluation))
            if self.textures:
                self.textures.retrain_if_due(self.settings["use_first"])
            self._evaluation = self._evaluate()
        if before_evaluation < len(images):
            self._teach(images, slice(before_evaluation, None))

    def _teach(self, images: np.ndarray, part: slice) -> None:
        """Teach a part of the batch to the error map, and tell the texture layer which images those were."""
        self.learner.ponder(images[part])
        if self.textures:
            self.textures.add(self.source.latest[part])

    def _evaluate(self) -> ErrorMapEvaluation:
        """Return a new evaluation, or a blank one if nothing is learned. The rule's printing is muted."""
        if not self.learner.showings:
            return ErrorMapEvaluation(np.zeros(len(self.good.held_out)))
        with muted():
            return evaluate(self.learner, self.textures, self.evaluation_set)

    def untrained(self) -> dict[str, float]:
        """Return the measures of an error map that has learned nothing, for the charts to mark.

        The texture layer is left out, since it cannot exist until it has seen a picture.
        """
        if self._naive_evaluation is None:
            self._naive_evaluation = self._evaluate_naive()
        return EVALUATION_MEASURES.take(self._naive_evaluation)

    def _evaluate_naive(self) -> ErrorMapEvaluation:
        """Evaluate a new error map that has learned nothing."""
        try:
            with muted():
                naive = ErrorMap(self.good.shape, self.seed, **self.learner_settings)
                return evaluate(naive, None, self.evaluation_set)
        except Mistake:  # a rule may be unable to score until it has learned; it then finds nothing
            return ErrorMapEvaluation(np.zeros(0))

    @verb
    def brainwash(self) -> str:
        """Make both detectors forget all that they have learned."""
        label = super().brainwash()
        if self.textures:
            self.textures.brainwash()
        self._evaluation = self._evaluate()
        return label

    # Probing. None of this is learned.

    @verb
    def inject(self, fault: str = "") -> str:
        """Show the next good image that is never learned, with the named kind of fault or with none."""
        number = self.source.probe_number + 1
        if fault:
            image, _ = self.good.faulty(fault, number)
        else:
            image = self.good.probe(number)
        fault_name = fault or "no fault"
        # This takes one step, in which `source.probe` brings the image into view under that name.
        self.step_on(self.source.probe, image, self.source.name_probe(fault_name, number))
        self.source.probe_number = number
        return f"Probe: {fault_name}"

    @verb
    def suspect(self, image: np.ndarray, name: str) -> str:
        """Show an image from outside the good folder as a probe."""
        shape = self.good.originals.shape[1:]
        if np.shape(image) != shape or not (np.abs(image) < LARGEST_VALUE).all():
            raise UserError(f"a suspect must be finite numbers of shape {shape}")
        name = printable(name) or "a suspect"
        if self.textures:
            self.textures.suspect = name
        self.step_on(self.source.probe, image, name)
        return f"Probe: {self.source.probe_name}"

    # Looking.

    def seen(self, drawing: np.ndarray | None = None) -> np.ndarray:
        """Return the image in view, or the probe that a drawing would make, with its noise."""
        if drawing is None:
            clean = self.source.clean
        else:
            clean = self.good.drawn_on(self.source.probe_number, drawing)
        return self.source.noisy(clean[None], self.step)[0]

    def pictured_input(self) -> np.ndarray:
        """Return the image in view, on the scale that the rule gets it."""
        return INPUT_SCALE * np.array(grey(self.seen()), float)

    def judge(self, image: np.ndarray, is_suspect: bool = False) -> Finding | None:
        """Return the verdict on an image, or None if the learner has been shown nothing.

        `is_suspect` says that it is a file from outside the good folder.
        """
        if not self.learner.showings:
            return None
        texture = None
        if self.textures:
            texture = (self.textures.layer(is_suspect), self.textures.results().calibration)
        limits = Limits(self.evaluation.threshold, self.evaluation.ceiling)
        return Detector(self.learner, limits, texture).judge(image)

    def expected(self, image: np.ndarray, finding: Finding, is_suspect: bool) -> np.ndarray:
        """Return what the layer that made a finding expected in place of the image."""
        if self.textures and finding.layer == "texture":
            return self.textures.recalled(image, is_suspect)
        return self.learner.predict(grey(image))

    @property
    def shows_suspect(self) -> bool:
        """Whether the picture in view is a file from outside the good folder."""
        if self.textures is None or not self.source.probe_name:
            return False
        return self.source.probe_name == self.textures.suspect

    @cached_for_step
    def finding(self) -> Finding | None:
        """Return the verdict on the image in view."""
        return self.judge(self.seen(), self.shows_suspect)

    def measures(self) -> dict[str, float]:
        """Return the charted numbers by name: the evaluation's, and the present score and threshold."""
        finding = self.finding()
        evaluated = self.untrained() if finding is None else EVALUATION_MEASURES.take(self.evaluation)
        return evaluated | VERDICT_MEASURES.take(finding)

    def warm_up(self) -> None:
        """Run the code that is slow on first use, including that which puts a drawing on a probe."""
        super().warm_up()
        self.seen(self.source.pad)

    def warm_up_from_the_end(self) -> None:
        """Run the kernels that the error map learns by."""
        dark = np.zeros((8, 8))
        synapses = AnnulusSynapses((8, 8), 1, 2)
        synapses.learn(dark, dark)
        synapses.power(dark)
        smooth(dark, 1)

    def ranges(self) -> Ranges:
        """Return the ranges that a save's values must lie in. Refuse a save whose detectors disagree."""
        has_learned = bool(self.learner.showings)
        if self.textures and self.textures.studied.any() != has_learned:
            raise UserError("the saved pictures studied do not fit the count of showings")
        least = float(np.finfo(np.float32).tiny) if has_learned else 0.0  # a verdict divides by them
        return {"notes.threshold": (least, np.inf), "notes.ceiling": (least, np.inf)}

    def arrays(self) -> State:
        """Return the arrays to export: the image in view, its prediction and scores, and the saved state."""
        image = grey(self.seen())
        finding = self.finding()
        arrays = {"input": image, "prediction": self.learner.predict(image)}
        if self.textures and finding:
            arrays |= {"picture": self.seen(), "alarm": finding.alarm}
        arrays["scores"] = self.learner.respond(image)
        return arrays | super().arrays()
