"""What the pooling lab is on any data: a memory below, and a rule above that pools over its cells.

Each of the two is a file, in a *slot* of its own. One subclass deals out a list of words, and the other reads
a running text. They differ in their measures and their panes, so a session keeps to one of them. A `@verb` is
a command that the user can give.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuisniff.core.parameters import Parameter, Settings
from tuisniff.core.state import State, unnest
from tuisniff.labkit.commands import Command, Extra, verb
from tuisniff.labkit.lab import Afresh, NeedsNewSession, SourceType
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labkit.sources import sequence_data
from tuisniff.labs.pooling.prompting import Written
from tuisniff.models.custom.kinds import MEMORY, POOLING
from tuisniff.models.custom.runner import Runner
from tuisniff.models.pooler import TemporalPooler
from tuisniff.models.pooler.parameters import OF_MEMORIES, SHARED
from tuisniff.stimuli.sequences import GAP

PROMPT = Extra("Prompt it, and let it go on", Command("prompt"), "prompt", "P", "prompt")
SPACES = Extra(
    "Hide the spaces from it, or show them", Command("switch", {"name": "spaces"}), key="O", hint="spaces"
)


class PoolerLab(ScriptedLab[SourceType]):
    """Shows symbols to a temporal pooler, and records which columns of its layers were on."""

    KIND = POOLING
    OTHER_KINDS = (MEMORY,)

    learner: TemporalPooler
    activity: np.ndarray  # (steps, layers, columns): off, or why on. The latest step comes last

    @classmethod
    def slot_of(cls, parameter: Parameter) -> str | None:
        """Return the slot that a parameter goes with. Some of the layers' own serve only some files."""
        if parameter.name in cls.slots() or parameter.name in SHARED:
            return None
        return MEMORY.parameter if parameter.name in OF_MEMORIES else cls.RULE

    @classmethod
    def reread(cls, data: State, settings: Settings) -> tuple[State, Settings]:
        return sequence_data.reread(data, settings)

    def runners(self) -> list[Runner]:
        """Return the runners of the rule, in the first layer that pools, and of the memory."""
        return [layer.runner for layer in reversed(self.learner.layers[:2])]

    @property
    def age(self) -> int:
        """The steps that this learner has taken, since it was built or made to forget everything."""
        return self.learner.lowest.age

    @abstractmethod
    def recent_symbols(self, steps: int) -> list[str]:
        """Return the symbols of the latest steps, with a space for a gap."""

    @abstractmethod
    def expected(self) -> Sequence[str]:
        """Return the symbols that the lowest layer expects next, the likeliest first."""

    @abstractmethod
    def candidates(self) -> tuple[Sequence[str], np.ndarray]:
        """Return the symbols that may come next, and the input for each."""

    def symbol_names(self) -> Sequence[str]:
        """Return what each of the memory's symbols stands for, as far as is known."""
        alphabet = self.learner.lowest.alphabet
        names = [GAP] + [""] * (len(alphabet) - 1)
        for name, bits in zip(*self.candidates(), strict=True):
            if symbol := alphabet.nearest(bits):
                names[symbol] = name
        return names

    @abstractmethod
    def go_on_from(self, prompt: str, count: int) -> list[Written]:
        """Return a prompt's symbols, and up to `count` more that the learner writes. Nothing changes."""

    def warm_up_the_rest(self) -> None:
        """Run the kernels of every other rule and memory, which are one key away."""
        symbols = np.repeat(np.eye(3, dtype=bool), 20, axis=1)
        symbols[-1] = False  # a gap
        # Between them, these call every primitive.
        for rule, memory in ("lexicon", "contexts"), ("segments", "htm"), ("forks", "htm"):
            pooler = TemporalPooler(symbols.shape[1], rule, columns=64, memory=memory)
            pooler.ponder(np.tile(symbols, (6, 1)))
        _ = pooler.lowest.at_end  # the explanation of a step (the `/` key) needs its kernel

    def warm_up_from_the_end(self) -> None:
        """Run the kernels of the layer that pools, without waiting for those of the lowest."""
        self.learner.warm_up_pooling()

    @verb
    def tune(self, **changes: Any) -> str | Afresh:
        """Change settings, and add the layers that a new rule or a third layer needs."""
        reading = sequence_data.READING.parse(changes.get("reading", self.settings["reading"]))
        if reading != self.settings["reading"]:
            raise self._new_session(self.source.data, changes)
        rule = str(changes.get("rule", "none")).strip().lower()
        third_layer = str(changes.get("third_layer")).strip().lower()
        if self.settings["layers"] == 1 and rule != "none":
            changes.setdefault("layers", 2)  # a rule needs a layer to act in
        if third_layer == "spatial":
            changes.setdefault("layers", 3)  # or there would be no third layer to change
        return super().tune(**changes)

    @verb
    def load(self, **arguments: Any) -> Afresh:
        """Start afresh on what `read` returned, nested under `data` and `settings`."""
        data = unnest("data", arguments)
        if ("symbols" in data) != ("symbols" in self.source.data):
            raise self._new_session(data, unnest("settings", arguments))
        return super().load(**arguments)

    def _new_session(self, data: State, changes: Settings) -> NeedsNewSession:
        """Ask for a session on other data or in another reading, with the user's own learner settings."""
        kept = {each.name: self.settings[each.name] for each in self.PARAMETERS}
        chosen = {name: value for name, value in kept.items() if value != self.PARAMETERS[name].default}
        return NeedsNewSession(
            "another reading needs a run of its own; use --set reading=", chosen | changes, data
        )
