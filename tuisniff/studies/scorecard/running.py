"""Runs a card's tasks in other processes, so that no rule can block a key or end the program.

A card is a table of scores, with a column for each task and a row, an entrant, for each learning rule. A rule
is a built-in one's name, a baseline, or a `Script`, which is the text of a Python file. A trial is one
entrant at one task with one seed. `entrant.mistakes` maps each task that failed to the reason.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from tuisniff.core.errors import FAILURES, explain
from tuisniff.core.parameters import Settings
from tuisniff.core.workers.child import Failure
from tuisniff.models.custom.files import Script, muted
from tuisniff.studies.scorecard.card import Contender, Entrant, ScoreTable, suite_of

MOST_WORKERS = 4  # each takes a second or two to start
NICENESS = 5  # they give way to the screen

_loaded: dict[tuple[str, str], Any] = {}  # in a worker, each rule's class by its name and text


class Unloadable(NamedTuple):
    """A mistake in a rule's file, which spoils every task."""

    cause: str


async def fill(card: ScoreTable, changed: Callable[[], object]) -> None:
    """Score whatever is pending, and call `changed` after each result. Cancelling it stops the workers."""
    from tuisniff.core.workers import pool  # a worker imports this module too, and has no need of that

    def record(trial: tuple[Entrant, str, int], outcome: float | Unloadable | Failure) -> None:
        """Store a trial's score, or why it failed, in its entrant."""
        entrant, task, seed = trial
        if isinstance(outcome, Unloadable):
            entrant.mistakes = dict.fromkeys(card.tasks, outcome.cause) | entrant.mistakes
        elif isinstance(outcome, Failure):
            entrant.mistakes.setdefault(task, outcome.cause)
        else:
            entrant.scores[task][seed] = outcome
        changed()

    # Each job is keyed by its trial, which `record` gets back. They are made lazily, so that a task which
    # has failed is not tried with more seeds.
    jobs = (
        ((entrant, task, seed), partial(_score, entrant.rule, entrant.settings, task, seed))
        for entrant, task, seed in card.pending()
    )
    await pool.Pool(MOST_WORKERS, patience=pool.PATIENCE, niceness=NICENESS).deliver(jobs, record)


def _score(rule: Contender, settings: Settings, task: str, seed: int) -> float | Unloadable:
    """In a worker, run one task with one seed, and return its score from 0 to 1.

    A user's file is loaded only the first time. If it cannot be, return why.
    """
    suite = suite_of(rule)
    if not isinstance(rule, Script):
        return suite.score(rule, task, seed, settings)
    key = rule.name, rule.text
    if key not in _loaded:
        try:
            with muted():  # drops what the file prints
                _loaded[key] = rule.load()
        except FAILURES as error:
            return Unloadable(explain(error))
    return suite.score(_loaded[key], task, seed, settings)
