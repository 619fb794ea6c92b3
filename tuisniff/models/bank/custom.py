"""A user's `Rule`, in the form that the bank asks for."""

from typing import Any

import numpy as np

from tuisniff.core.parameters import Settings
from tuisniff.core.state import State
from tuisniff.models.bank.rule import Rule, in_range
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Guard
from tuisniff.models.custom.runner import Runner


class CustomRule(Rule):
    """A neuron is naive until its expectations move. Unless the rule keeps a confidence, it is then sure."""

    def __init__(self, kind: Any, inputs: int, neurons: int, seed: int) -> None:
        super().__init__(inputs, neurons, seed)
        self.runner = Runner(kind, seed)

    @property
    def dendrites(self) -> np.ndarray:  # type: ignore[override]
        return self.runner.own.expectations.T

    @property
    def columns(self) -> int | None:  # type: ignore[override]
        return self.runner.own.columns and int(self.runner.own.columns)

    def tune(self, settings: Settings) -> None:
        self.runner.tune(settings)

    def brainwash(self) -> None:
        self.runner.reset(self.neurons, self.inputs)
        self._vet(self.runner.guard(), "reset")
        self._newborn = self.runner.own.expectations.copy()

    def run(self, batch: np.ndarray, learning: bool, winners: np.ndarray) -> bool:
        if not in_range(batch):
            return False
        if learning:
            self._learn(batch, winners)
        else:
            self._answer(batch, winners)
        return True

    def _learn(self, batch: np.ndarray, winners: np.ndarray) -> None:
        runner, won = self.runner, []
        with runner.guard() as guard:
            shout, learn = runner.own.shout, runner.own.learn
            for x, rng in runner.lessons(batch.astype(float), guard):
                won.append(winner := self._loudest(shout(x), guard))
                learn(x, winner, rng)
        winners[:] = won
        if won:
            runner.vet(guard, "learn")
            self._vet(guard, "learn")

    def _answer(self, batch: np.ndarray, winners: np.ndarray) -> None:
        known: dict[bytes, int] = {}  # probes without noise are the same few, over and over
        with muted(), self.runner.guard() as guard:
            shout = self.runner.onlooker().shout
            for guard.beats, x in enumerate(batch.astype(float)):
                if (key := x.tobytes()) not in known:
                    known[key] = self._loudest(shout(x), guard)
                winners[guard.beats] = known[key]

    def shouts(self, x: np.ndarray) -> np.ndarray:
        with muted(), self.runner.guard() as guard:
            self._loudest(scores := self.runner.onlooker().shout(x.astype(float)), guard)
        return np.asarray(scores, float)

    def _loudest(self, scores: Any, guard: Guard) -> int:
        scores = np.asarray(scores)
        if scores.shape != (self.neurons,):
            given = "nothing" if scores.dtype == object else f"shape {scores.shape}"
            cause = f"shout must return a score for each neuron, shape ({self.neurons},), not {given}"
            raise self.runner.mistake(cause, line=self._returning_line())
        winner = scores.argmax()
        if scores[winner] != scores[winner]:  # a NaN always counts as the loudest
            self.runner.vet(guard, "learn")
            raise self.runner.mistake("a shout is NaN", line=guard.suspect or self._returning_line())
        return int(winner)

    def _returning_line(self) -> int:
        code = self.runner.code
        start = code.line_of("def shout(")
        for number, line in enumerate(code.text.split("\n")[start:], start + 1):
            if (word := line.split()[:1]) in (["return"], ["def"]):
                return number if word == ["return"] else start
        return start

    def _vet(self, guard: Guard, method: str) -> None:
        runner, own = self.runner, self.runner.own
        for name, shape in ("expectations", (self.neurons, self.inputs)), ("confidence", (self.neurons,)):
            value, line = getattr(own, name, None), 0
            if value is None:
                cause = "is not set; make it in reset" if name == "expectations" else ""
            elif np.shape(value) != shape or value.dtype.kind != "f":
                given = f"{np.asarray(value).dtype} of shape {np.shape(value)}"
                cause = f"must be floats of shape {shape}, not {given}"
            else:
                cause, line = "" if in_range(value, 1e15) else "has grown without bound", guard.suspect
            if cause:
                raise runner.mistake(f"self.{name} {cause}", line=line or runner.line_setting(name, method))
        if own.columns is not None and (
            np.ndim(own.columns) or own.columns not in range(1, self.neurons + 1)
        ):
            raise runner.mistake(
                f"self.columns must be a whole number from 1 to {self.neurons}", "self.columns"
            )

    def naive(self) -> np.ndarray:
        expectations = self.runner.own.expectations
        naive = expectations[:, 0] == self._newborn[:, 0]  # which settles it for most that have learned
        if naive.any():
            naive &= (expectations == self._newborn).all(axis=1)
        return naive

    def sureness(self) -> np.ndarray:
        confidence = self.runner.own.confidence
        return np.clip(~self.naive() if confidence is None else confidence, 0, 1).astype(np.float32)

    def state(self) -> State:
        return self.runner.state()

    def restore(self, state: State) -> None:
        self.runner.restore(state)

    def check(self) -> None:
        self.runner.check()
        self._vet(self.runner.guard(), "reset")
