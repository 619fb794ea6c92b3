"""Who is scored, and what they have scored so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.models.custom.files import Script, Scripts, on_disk, textbook
from tuisniff.models.custom.kinds import BANK
from tuisniff.studies.scorecard.tasks import TASKS

SEEDS = 5


@dataclass(eq=False)
class Entrant:
    """A rule, with any settings that are not its defaults. `scores` and `mistakes` are by task."""

    name: str
    rule: str | Script
    settings: Settings = field(default_factory=dict)
    chosen: bool = False  # the user named it, or has it in use
    scores: dict[str, dict[int, float]] = field(default_factory=lambda: {task: {} for task in TASKS})
    mistakes: dict[str, str] = field(default_factory=dict)

    def score(self, task: str) -> float | None:
        """The mean over the seeds that are done."""
        return fmean(self.scores[task].values()) if self.scores[task] and task not in self.mistakes else None

    @property
    def mean(self) -> float | None:
        scores = [score for task in TASKS if (score := self.score(task)) is not None]
        return fmean(scores) if len(scores) == len(TASKS) else None


def named(choice: str) -> Entrant:
    """A rule's name or file, as the user typed it. Naming it is consent to run it."""
    scripts = Scripts()
    if (name := scripts.admit(choice)) in BANK.built_in:
        return Entrant(name, name, chosen=True)
    if name not in scripts:
        names = ", ".join(scripts.names(BANK))
        raise UserError(f"there is no rule {choice!r}; give a FILE.py, or choose from {names}")
    if scripts[name].kind != BANK:
        raise UserError(f"{choice} is a {scripts[name].kind.noun}, and only a rule of the bank can be scored")
    return Entrant(name, scripts[name], chosen=True)


def shelved(own: bool) -> list[Entrant]:
    """The built-in and textbook rules, and with `own` those that the user keeps in their rules folder."""
    scripts = [s for name, s in on_disk().items() if s.kind == BANK and (own or name in textbook())]
    built_in = [Entrant(name, name) for name in BANK.built_in]
    return built_in + [Entrant(script.name, replace(script, trusted=True)) for script in scripts]


class Card:
    def __init__(self, chosen: Sequence[Entrant], others: Sequence[Entrant], seeds: int = SEEDS) -> None:
        taken = {entrant.name for entrant in chosen}
        self.entrants = [*chosen, *(entrant for entrant in others if entrant.name not in taken)]
        self.seeds = seeds

    def pending(self) -> Iterator[tuple[Entrant, str, int]]:
        """A seed at a time, so that the whole card soon has figures. A task ends at its first mistake."""
        for seed in range(self.seeds):
            for entrant in self.entrants:
                for task in TASKS:
                    if seed not in entrant.scores[task] and task not in entrant.mistakes:
                        yield entrant, task, seed

    @property
    def progress(self) -> float:
        return 1 - sum(1 for _ in self.pending()) / (self.seeds * len(self.entrants) * len(TASKS))

    def bests(self) -> dict[str | None, int]:
        """The best whole percentage at each task and, under None, of the means. Several may tie."""
        return {
            task: max(round(100 * ((one.score(task) if task else one.mean) or 0)) for one in self.entrants)
            for task in (*TASKS, None)
        }

    def complaints(self) -> list[str]:
        """Each mistake once, after the tasks that it spoiled."""
        spoiled: dict[tuple[str, str], list[str]] = {}
        for entrant in self.entrants:
            for task in filter(entrant.mistakes.__contains__, TASKS):
                spoiled.setdefault((entrant.name, entrant.mistakes[task]), []).append(task)
        return [
            f"{name}, in {'every task' if len(tasks) == len(TASKS) else ', '.join(tasks)}: {mistake}"
            for (name, mistake), tasks in spoiled.items()
        ]
