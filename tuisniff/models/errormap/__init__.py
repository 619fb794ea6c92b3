"""The error map: the first simulation in Michael Reiss's "Intra-Learning Networks".

It finds faults in images, after learning from good (faultless) ones. Each pixel has a linear neuron, its
node, whose inputs are its annulus: a ring of pixels round it. A rule is the numpy class, perhaps a user's,
that learns and scores. The base class's `runner` holds it as `instance`, and `runner.mistake(cause, text)`
makes an error that points at the rule's line with that text.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters
from tuisniff.core.state import Ranges, State
from tuisniff.models.custom import kinds
from tuisniff.models.custom.hosted import HostedLearner, built_in_parameters
from tuisniff.models.learner import VAST, as_batch
from tuisniff.models.primitives.arguments import REAL_KINDS
from tuisniff.models.primitives.images.annulus import AnnulusSynapses
from tuisniff.models.primitives.rings import ring_mask

MAX_WEIGHTS = 2**27  # half a gigabyte
INPUT_SCALE = 0.25  # the rule sees images scaled by this, so that no difference of two pixels overflows
# Each has a name, a default, help, the least value and the greatest. Changing one builds a new map.
RING = Parameters(
    Parameter("inner_radius", 4, "The annulus starts this far from its pixel", 1, 12, rebuilds=True),
    Parameter("outer_radius", 6, "The annulus ends this far from its pixel", 1, 12, rebuilds=True),
)


class ErrorMap(HostedLearner):
    """A node for each pixel learns to predict it from the annulus around it. Faults are where nodes fail.

    An image is any finite numbers of `shape`, (height, width). Its map of scores is near 1 where the errors
    are those usual in good images. `rule` is a name, a file or an `ErrorMapRule`. Other parameters are
    keyword arguments.

    For example:

        good = np.random.default_rng(0).normal(size=(21, 32, 48))
        errors = ErrorMap(shape=(32, 48), seed=0)
        errors.ponder(good[:20])
        assert errors.respond(good[20]).shape == (32, 48)
        errors.predict(good[20]), errors.annulus(row=10, column=20)
    """

    KIND = kinds.ERROR_MAP
    SHARED = RING  # the parameters that are the map's, and not a rule's
    PARAMETERS = built_in_parameters(KIND, SHARED)
    STATE = ("weights", "showings")  # the attributes that are saved, besides the rule's

    def __init__(
        self, shape: tuple[int, int] = (64, 96), seed: int = 0, *, rule: Any = KIND.default, **settings: Any
    ) -> None:
        if np.shape(shape) != (2,) or not all(isinstance(n, int | np.integer) and n > 0 for n in shape):
            raise UserError(f"the shape must be a height and a width of at least 1, not {shape!r}")
        super().__init__(rule, seed, **settings)
        height, width = map(int, shape)
        self.shape = height, width
        inner = self.settings["inner_radius"]
        outer = self.settings["outer_radius"]
        if inner > outer:
            raise UserError("inner_radius must not be above outer_radius")
        self._radii = inner, outer
        pixels = height * width
        inputs = int(ring_mask(inner, outer).sum())
        if pixels * inputs > MAX_WEIGHTS:
            raise UserError(f"pixels x annulus may be at most {MAX_WEIGHTS:,}; use smaller images")
        # A float32 for each weight, and for each pixel of some working images.
        self._require_memory(4 * pixels * (inputs + 16), "use smaller images")
        self.brainwash()

    def ponder(self, x: ArrayLike) -> np.ndarray:
        """Learn from a good image, and return its scores."""
        batch, single = self._images(x)
        scores = np.empty(batch.shape, np.float32)
        with self.runner.steps(len(batch)) as rngs:  # a random generator for each step
            for index, rng in enumerate(rngs):
                self.showings += 1
                scores[index] = self._learn(batch[index], rng)
        self._check_maps(scores, "learn", self.runner.nan_line)
        self._check_weights(self.runner.nan_line)
        return scores[0] if single else scores

    def respond(self, x: ArrayLike) -> np.ndarray:
        """Return each pixel's anomaly score, which is 0 until a good image was seen. Nothing is learned."""
        if self.showings:
            return self.rule_scores(x)
        batch, single = self._images(x)
        return np.zeros(self.shape if single else batch.shape, np.float32)

    def rule_scores(self, x: ArrayLike) -> np.ndarray:
        """Return the scores that the rule gives, even if it has learned nothing."""
        return self._query("respond", x, np.float32)

    def predict(self, x: ArrayLike) -> np.ndarray:
        """Return what each node expects of its pixel, in the image's own units. Nothing is learned."""
        return self._query("predict", x, np.float64) / INPUT_SCALE

    def annulus(self, row: int, column: int) -> np.ndarray:
        """Return one node's weights in a square around its pixel, with NaN where it has no input."""
        return self._synapses.square(row, column)

    def departure(self) -> np.ndarray:
        """Return how far each node's weights are from the plain average they start as, relative to it."""
        return self._synapses.moved()

    @property
    def weights(self) -> np.ndarray:
        """The live weights, as (row, input, column)."""
        return self._synapses.weights

    @weights.setter
    def weights(self, weights: np.ndarray) -> None:
        self._synapses.weights = weights

    @property
    def mean_image(self) -> np.ndarray | None:
        """The mean of the images learned lately, in their own units, if the rule keeps one."""
        mean = self._rule_image("mean")
        return None if mean is None else mean / INPUT_SCALE

    @property
    def usual(self) -> np.ndarray | None:
        """The usual error at each pixel, if the rule keeps it."""
        return self._rule_image("usual")

    def brainwash(self) -> None:
        """Forget everything that was learned: make new weights, and a new instance of the rule."""
        self.showings = 0  # how many images it has learned from
        self._synapses = AnnulusSynapses(self.shape, *self._radii)
        self.runner.reset(*self.shape, synapses=self._synapses)
        self._check_weights()

    def _checked_state(self) -> State:
        """Return the part of a loaded state whose ranges are checked.

        The weights of a user's rule are left out, since it may give them any values and must still load.
        """
        state = super()._checked_state()
        if not self.runner.is_built_in:
            del state["weights"]
        return state

    def _ranges(self) -> Ranges:
        """Return the least and the most that each saved value may hold. The last three are the rule's."""
        return {"weights": (-VAST, VAST), "mean": (-1e31, 1e31), "spread": (0, np.inf), "usual": (0, np.inf)}

    def _portrait(self) -> np.ndarray:
        """Return a notebook's picture: the mean image or, failing that, how far the weights have moved."""
        mean = self.mean_image
        image = self.departure() if mean is None else mean
        return image[np.newaxis]

    def _rule_image(self, name: str) -> np.ndarray | None:
        """Return the rule's attribute called `name`, if it has a real number for each pixel."""
        value = self.runner.attributes().get(name)
        if isinstance(value, np.ndarray) and value.shape == self.shape and value.dtype.kind in REAL_KINDS:
            return value.astype(np.result_type(value, np.float32), copy=False)
        return None

    def _images(self, x: ArrayLike) -> tuple[np.ndarray, bool]:
        """Return `x` as a batch of finite float64 images, and whether it was a single image."""
        batch, single = as_batch(x, self.shape, np.float64)
        if not np.isfinite(batch).all():
            raise UserError("every pixel must be a finite number")
        return batch, single

    def _learn(self, image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Teach the rule one image. Return the scores that its `learn` gave, or else ask its `respond`."""
        scores = self.runner.instance.learn(image * INPUT_SCALE, self.showings, rng)
        if scores is None:
            return self._as_map(self.runner.read_only_copy().respond(image * INPUT_SCALE), "respond")
        return self._as_map(scores, "learn")

    def _query(self, method: str, x: ArrayLike, dtype: type) -> np.ndarray:
        """Call a method of a read-only copy of the rule on an image, or on each of a batch."""
        batch, single = self._images(x)
        maps: np.ndarray = np.empty(batch.shape, dtype)
        with self.runner.guard() as guard:
            for index, image in enumerate(batch):
                guard.progress += 1  # shows that the rule is not stuck
                answer = getattr(self.runner.read_only_copy(), method)(image * INPUT_SCALE)
                maps[index] = self._as_map(answer, method)
        self._check_maps(maps, method, guard.nan_line)
        return maps[0] if single else maps

    def _as_map(self, answer: Any, method: str) -> np.ndarray:
        """Return what the rule's `method` answered, or raise if it is not a number for each pixel."""
        if answer is None:
            found = "nothing"
        elif not isinstance(answer, np.ndarray):
            found = f"a {type(answer).__name__}"
        elif answer.dtype.kind not in REAL_KINDS:
            found = f"{answer.dtype} values"
        elif answer.shape != self.shape:
            found = f"one of shape {answer.shape}"
        else:
            return answer
        cause = f"{method} must return an array of numbers of shape {self.shape}, not {found}"
        raise self.runner.mistake(cause, line=self.runner.code.returning_line(method))

    def _check_maps(self, maps: np.ndarray, method: str, nan_line: int) -> None:
        """Refuse results of the rule's `method` that are not finite, and scores below 0.

        `nan_line` is the first line of the rule at which numpy met a NaN or an overflow, or 0.
        """
        noun = "prediction" if method == "predict" else "score"
        if not np.isfinite(maps).all():
            raise self.runner.mistake(f"a {noun} is NaN or infinite", f"def {method}(", line=nan_line)
        if noun == "score" and maps.min(initial=0) < 0:
            raise self.runner.mistake("a score is below 0; take its square or its abs", f"def {method}(")

    def _check_weights(self, nan_line: int = 0) -> None:
        """Refuse weights of the wrong shape, or that are not finite.

        Reading every weight is slow, so that is done only if numpy met a NaN or overflow, at `nan_line`.
        """
        try:
            weights = self._synapses.checked_weights()
        except ValueError as error:
            raise self.runner.mistake(str(error), "synapses.weights =") from None
        if nan_line and not np.isfinite(weights).all():
            raise self.runner.mistake("a weight has become NaN or infinite", line=nan_line)
