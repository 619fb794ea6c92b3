"""Filling in a card. Other processes do the work, so that no rule can block a key or end the program."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from tuisniff.core.errors import FAILURES, explain
from tuisniff.core.parameters import Settings
from tuisniff.core.workers.child import Failure
from tuisniff.models.custom.files import Script, muted
from tuisniff.studies.scorecard.card import Card, Contender, Entrant, suite_of

MOST_WORKERS = 4  # each takes a second or two to start
NICENESS = 5  # they give way to the screen

_loaded: dict[tuple[str, str], Any] = {}  # in a worker, each rule's class by its name and text


class Unloadable(NamedTuple):
    """A mistake in a rule's file, which spoils every task."""

    cause: str


async def fill(card: Card, changed: Callable[[], object]) -> None:
    """Score whatever is pending, and call `changed` after each result. Cancelling it stops the workers."""
    from tuisniff.core.workers import pool  # a worker imports this module too, and has no need of that

    def record(trial: tuple[Entrant, str, int], outcome: float | Unloadable | Failure) -> None:
        entrant, task, seed = trial
        if isinstance(outcome, Unloadable):
            entrant.mistakes = dict.fromkeys(card.tasks, outcome.cause) | entrant.mistakes
        elif isinstance(outcome, Failure):
            entrant.mistakes.setdefault(task, outcome.cause)
        else:
            entrant.scores[task][seed] = outcome
        changed()

    jobs = (
        ((entrant, task, seed), partial(_score, entrant.rule, entrant.settings, task, seed))
        for entrant, task, seed in card.pending()
    )
    await pool.Pool(MOST_WORKERS, patience=pool.PATIENCE, niceness=NICENESS).deliver(jobs, record)


def _score(rule: Contender, settings: Settings, task: str, seed: int) -> float | Unloadable:
    suite = suite_of(rule)
    if not isinstance(rule, Script):
        return suite.score(rule, task, seed, settings)
    if (rule.name, rule.text) not in _loaded:
        try:
            with muted():
                _loaded[rule.name, rule.text] = rule.load()
        except FAILURES as error:
            return Unloadable(explain(error))
    return suite.score(_loaded[rule.name, rule.text], task, seed, settings)
