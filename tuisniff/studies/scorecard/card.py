"""Who is scored, and what they have scored so far."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from tuisniff.core.errors import UserError, printable
from tuisniff.core.parameters import Settings
from tuisniff.labs import LABS
from tuisniff.models.custom.files import Script, Scripts, on_disk, textbook
from tuisniff.models.custom.kinds import BANK, BUILT_IN
from tuisniff.studies.scorecard.suite import Control, Suite
from tuisniff.studies.scorecard.tasks import SUITES, no_tasks, suite_for, suite_for_lab

SEEDS = 5

Contender = str | Script | Control  # a string is the name of a built-in rule


def suite_of(rule: Contender) -> Suite:
    return suite_for(BUILT_IN[rule] if isinstance(rule, str) else rule.kind)


@dataclass(eq=False)
class Entrant:
    """A rule, with any settings that are not its defaults. `scores` and `mistakes` are by task."""

    name: str
    rule: Contender
    settings: Settings = field(default_factory=dict)
    chosen: bool = False  # the user named it, or has it in use
    scores: dict[str, dict[int, float]] = field(init=False)
    mistakes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.suite = suite_of(self.rule)
        self.scores = {task: {} for task in self.suite.tasks}

    @property
    def is_control(self) -> bool:
        return isinstance(self.rule, Control)

    @property
    def label(self) -> str:
        return f"({self.name})" if self.is_control else self.name

    def score(self, task: str) -> float | None:
        """The mean over the seeds that are done."""
        return fmean(self.scores[task].values()) if self.scores[task] and task not in self.mistakes else None

    @property
    def mean(self) -> float | None:
        scores = [score for task in self.scores if (score := self.score(task)) is not None]
        return fmean(scores) if len(scores) == len(self.scores) else None


def named(choice: str) -> Entrant:
    """A rule's name or file, as the user typed it. Naming it is consent to run it."""
    scripts = Scripts()
    name = scripts.admit(choice)
    if name not in scripts and name not in BUILT_IN:
        labs = ", ".join(kind.lab for kind in SUITES)
        rules = ", ".join(rule for kind in SUITES for rule in scripts.names(kind))
        raise UserError(f"there is no rule {choice!r}; give a FILE.py, a lab ({labs}) or one of {rules}")
    kind = BUILT_IN.get(name) or scripts[name].kind
    if kind not in SUITES:
        raise no_tasks(f"{choice} is a {kind.noun}, which")
    return Entrant(name, scripts.get(name, name), chosen=True)


def shelved(suite: Suite, own: bool) -> list[Entrant]:
    """The built-in and textbook rules, with `own` those in the user's rules folder, and then the controls."""
    controls = {control.name: Entrant(control.name, control) for control in suite.controls}
    entrants = [Entrant(name, name) for name in suite.kind.built_in if name not in controls]
    for name, script in on_disk().items():
        if script.kind == suite.kind and (own or name in textbook()):
            entrants.append(Entrant(name, replace(script, trusted=True)))
    return [*entrants, *controls.values()]


class Card:
    """Its entrants are all of one kind."""

    def __init__(self, chosen: Sequence[Entrant], others: Sequence[Entrant], seeds: int = SEEDS) -> None:
        taken = {entrant.label for entrant in chosen}
        self.entrants = [*chosen, *(entrant for entrant in others if entrant.label not in taken)]
        self.suite = self.entrants[0].suite
        self.tasks = self.suite.tasks
        self.seeds = seeds

    def pending(self) -> Iterator[tuple[Entrant, str, int]]:
        """A seed at a time, so that the whole card soon has figures. A task ends at its first mistake."""
        for seed in range(self.seeds):
            for entrant in self.entrants:
                for task in self.tasks:
                    if seed not in entrant.scores[task] and task not in entrant.mistakes:
                        yield entrant, task, seed

    @property
    def progress(self) -> float:
        return 1 - sum(1 for _ in self.pending()) / (self.seeds * len(self.entrants) * len(self.tasks))

    def bests(self) -> dict[str | None, int | None]:
        """The best whole percentage at each task and, under None, of the means. 0 is never the best."""
        bests = {}
        for task in (*self.tasks, None):
            scores = [one.score(task) if task else one.mean for one in self.entrants]
            bests[task] = max(round(100 * (score or 0)) for score in scores) or None
        return bests

    def legend(self) -> list[tuple[str, str]]:
        """Each task and then each control, with what it is."""
        lines = [(name, task.asks) for name, task in self.tasks.items()]
        for entrant in self.entrants:
            if isinstance(entrant.rule, Control):
                lines.append((entrant.label, f"Control: {entrant.rule.about}"))
        return lines

    def complaints(self) -> list[str]:
        """Each mistake once, after the tasks that it spoiled."""
        spoiled: dict[tuple[str, str], list[str]] = {}
        for entrant in self.entrants:
            for task in filter(entrant.mistakes.__contains__, self.tasks):
                spoiled.setdefault((entrant.label, entrant.mistakes[task]), []).append(task)
        return [
            f"{name}, in {'every task' if len(tasks) == len(self.tasks) else ', '.join(tasks)}: {mistake}"
            for (name, mistake), tasks in spoiled.items()
        ]


def cards_for(choices: Sequence[str], seeds: int = SEEDS) -> list[Card]:
    """A card for each kind of rule among the rules and labs that the user named.

    A lab's card has the user's own rules too. No choice means the bank, and each lab that those are for.
    """
    kept = on_disk()
    labs = [choice for choice in choices if choice.lower() in LABS and choice.lower() not in kept]
    whole = [suite_for_lab(LABS[lab.lower()]) for lab in labs]
    if not choices:
        written = {script.kind for script in kept.values()}
        whole = [suite_for(kind) for kind in SUITES if kind == BANK or kind in written]

    chosen = {typed: named(typed) for typed in choices if typed not in labs}
    names = Counter(entrant.name for entrant in chosen.values())
    for typed, entrant in chosen.items():
        if names[entrant.name] > 1:  # as old/mine.py and new/mine.py are
            entrant.name = printable(typed)

    cards = []
    for suite in dict.fromkeys([*whole, *(entrant.suite for entrant in chosen.values())]):
        entrants = [entrant for entrant in chosen.values() if entrant.suite is suite]
        cards.append(Card(entrants, shelved(suite, own=suite in whole), seeds))
    return cards
