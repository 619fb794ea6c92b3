"""A scorecard's table: the rules that are entered, and their scores at each task so far.

A rule is the code by which a learner learns, and its kind says which lab (experiment) it is for. It is either
built in or a `Script`, the text of a Python file; the textbook rules are the bundled scripts. A suite is the
tasks for one kind of rule, with its controls, which are baselines such as an untrained learner. A card is a
`ScoreTable`. A trial is one entrant at one task with one seed, and scores from 0 to 1.

On the screen, the rule in use is scored with the user's tuning of it and of its learner. The tasks decide the
input, the number of neurons and the size of the sheet.
"""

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
    """Return the suite of tasks for this kind of rule."""
    return suite_for(BUILT_IN[rule] if isinstance(rule, str) else rule.kind)


@dataclass(eq=False)
class Entrant:
    """A row of the scorecard: a rule or a control, with any settings that are not its defaults."""

    name: str
    rule: Contender
    settings: Settings = field(default_factory=dict)
    chosen: bool = False  # the user named it, or has it in use
    scores: dict[str, dict[int, float]] = field(init=False)  # by task, and then by seed
    mistakes: dict[str, str] = field(default_factory=dict)  # why it failed, by task

    def __post_init__(self) -> None:
        self.suite = suite_of(self.rule)
        self.scores = {task: {} for task in self.suite.tasks}

    @property
    def is_control(self) -> bool:
        return isinstance(self.rule, Control)

    @property
    def label(self) -> str:
        """Its name as the card shows it: a control's is in brackets."""
        return f"({self.name})" if self.is_control else self.name

    def score(self, task: str) -> float | None:
        """Return the mean over the seeds that are done, or None if none is or the task failed."""
        if not self.scores[task] or task in self.mistakes:
            return None
        return fmean(self.scores[task].values())

    @property
    def mean(self) -> float | None:
        """The mean over the tasks, or None unless every task has a score."""
        scores = []
        for task in self.scores:
            score = self.score(task)
            if score is None:
                return None
            scores.append(score)
        return fmean(scores)


def entrant_for(choice: str) -> Entrant:
    """Return the entrant for a rule's name or file, as the user typed it. Naming it is consent to run it."""
    scripts = Scripts()
    name = scripts.admit(choice)  # adds its script, if it is a file, and trusts it
    if name not in scripts and name not in BUILT_IN:
        labs = ", ".join(dict.fromkeys(kind.lab for kind in SUITES))
        rules = ", ".join(rule for kind in SUITES for rule in scripts.names(kind))
        raise UserError(f"there is no rule {choice!r}; give a FILE.py, a lab ({labs}) or one of {rules}")
    kind = BUILT_IN.get(name) or scripts[name].kind
    if kind not in SUITES:
        raise no_tasks(f"{choice} is a {kind.noun}, which")
    return Entrant(name, scripts.get(name, name), chosen=True)


def standard_entrants(suite: Suite, own: bool) -> list[Entrant]:
    """Return the entrants that a card has without their being named.

    These are the built-in and textbook rules, with `own` those in the user's rules folder, and the controls.
    """
    controls = {control.name: Entrant(control.name, control) for control in suite.controls}
    entrants = [Entrant(name, name) for name in suite.kind.built_in if name not in controls]
    for name, script in on_disk().items():
        if script.kind == suite.kind and (own or name in textbook()):
            entrants.append(Entrant(name, replace(script, trusted=True)))
    return [*entrants, *controls.values()]


class ScoreTable:
    """The scores of rules of one kind at their suite's tasks.

    The `chosen` entrants come first, and replace any of the `others` that have the same label.
    """

    def __init__(self, chosen: Sequence[Entrant], others: Sequence[Entrant], seeds: int = SEEDS) -> None:
        taken = {entrant.label for entrant in chosen}
        self.entrants = [*chosen, *(entrant for entrant in others if entrant.label not in taken)]
        self.suite = self.entrants[0].suite
        self.tasks = self.suite.tasks
        self.seeds = seeds

    def pending(self) -> Iterator[tuple[Entrant, str, int]]:
        """Yield each entrant, task and seed that is still to run. A task ends at its first mistake.

        They come a seed at a time, so that the whole card soon has figures.
        """
        for seed in range(self.seeds):
            for entrant in self.entrants:
                for task in self.tasks:
                    if seed not in entrant.scores[task] and task not in entrant.mistakes:
                        yield entrant, task, seed

    @property
    def progress(self) -> float:
        """The share of the trials that are no longer pending."""
        total = self.seeds * len(self.entrants) * len(self.tasks)
        return 1 - len(list(self.pending())) / total

    def bests(self) -> dict[str | None, int | None]:
        """Return the best whole percentage at each task and, under the key None, of the means."""
        bests: dict[str | None, int | None] = {}
        for task in self.tasks:
            bests[task] = _best_percentage([entrant.score(task) for entrant in self.entrants])
        bests[None] = _best_percentage([entrant.mean for entrant in self.entrants])
        return bests

    def legend(self) -> list[tuple[str, str]]:
        """Return the name and the description of each task, and then of each control."""
        lines = [(name, task.asks) for name, task in self.tasks.items()]
        for entrant in self.entrants:
            if isinstance(entrant.rule, Control):
                lines.append((entrant.label, f"Control: {entrant.rule.about}"))
        return lines

    def complaints(self) -> list[str]:
        """Return a line for each distinct mistake of each entrant, which names the tasks that it spoiled."""
        spoiled: dict[tuple[str, str], list[str]] = {}
        for entrant in self.entrants:
            for task in self.tasks:
                if task in entrant.mistakes:
                    spoiled.setdefault((entrant.label, entrant.mistakes[task]), []).append(task)
        lines = []
        for (label, mistake), tasks in spoiled.items():
            where = "every task" if len(tasks) == len(self.tasks) else ", ".join(tasks)
            lines.append(f"{label}, in {where}: {mistake}")
        return lines


def _best_percentage(scores: list[float | None]) -> int | None:
    """Return the highest score as a whole percentage, or None if no score is above 0%."""
    best = max((round(100 * score) for score in scores if score is not None), default=0)
    return best if best > 0 else None


def cards_for(choices: Sequence[str], seeds: int = SEEDS) -> list[ScoreTable]:
    """Return a card for each kind of rule among the rules and labs that the user named.

    A lab's card also has the rules in the user's own folder. With no choices, there is a card for the bank
    lab, and one for each other lab that a bundled script or one of the user's is for.
    """
    scripts = on_disk()
    labs = [choice for choice in choices if choice.lower() in LABS and choice.lower() not in scripts]
    if choices:
        lab_suites = [suite_for_lab(LABS[lab.lower()]) for lab in labs]
    else:
        kinds = {BANK} | {script.kind for script in scripts.values()}
        lab_suites = [suite_for(kind) for kind in SUITES if kind in kinds]
    chosen = _chosen_entrants([choice for choice in choices if choice not in labs])

    suites = lab_suites + [entrant.suite for entrant in chosen]
    cards = []
    for suite in dict.fromkeys(suites):  # each once, in order
        entrants = [entrant for entrant in chosen if entrant.suite is suite]
        cards.append(ScoreTable(entrants, standard_entrants(suite, own=suite in lab_suites), seeds))
    return cards


def _chosen_entrants(choices: Sequence[str]) -> list[Entrant]:
    """Return an entrant for each distinct choice. Any that share a name are named as they were typed."""
    entrants = {choice: entrant_for(choice) for choice in choices}
    uses = Counter(entrant.name for entrant in entrants.values())
    for choice, entrant in entrants.items():
        if uses[entrant.name] > 1:  # as for old/mine.py and new/mine.py
            entrant.name = printable(choice)
    return list(entrants.values())
