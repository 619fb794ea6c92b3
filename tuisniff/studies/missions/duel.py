"""Missions in which you play against the network: name each case before it does."""

import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labkit.commands import Command
from tuisniff.sessions.saved import SavedSession
from tuisniff.sessions.session import Session
from tuisniff.studies.missions.attempt import Attempt, Outcome
from tuisniff.studies.missions.format import Quantity, all_met, moves

LOOK = 0  # a move; the others are the numbers of the choices


class Duel(Attempt):
    """It goes by turns, so that a slow link costs nothing. Each look shows both players the same input."""

    _dealing = False

    def __init__(self, path: Path, seed: int | None = None) -> None:
        super().__init__(path, secrets.randbelow(10**9) if seed is None else seed)
        self.choices = list(dict.fromkeys(case.name for case in self.mission.case))
        self.moves: list[int] = []
        self.wins: list[bool] = []
        self._chance = np.random.default_rng([self.lab.seed, 17])
        self._deal()
        self.edited = False

    def allows(self, control: str) -> bool:
        return not self.in_play or self._dealing

    def move(self, move: int) -> None:
        """Once a round is over, any move deals the next."""
        if self.outcome or move not in range(len(self.choices) + 1):
            raise UserError("that is not a move in this game")
        if self.verdict:
            self._deal()
        elif move == LOOK:
            self._look()
        elif (named := self.choices[move - 1]) == self.case.name:
            self._end_round(True, f"Yours: it was {named}, and the network had not said so yet")
        else:
            self._end_round(False, f"It was {self.case.name}, not {named}. That round is the network's")
        self.moves.append(move)
        self.revision = self.revision + 1
        self.edited = True

    def _deal(self) -> None:
        self.case = self.mission.case[self._chance.integers(len(self.mission.case))]
        self.verdict = ""
        self._act(*moves(self.case.deal, self.lab))
        self.unseen = list(moves(self.case.looks, self.lab))
        self.looks = 0
        self._act(self.unseen.pop(0))  # the first look is free, and the network may not answer on it

    def _look(self) -> None:
        if not self.unseen:
            raise UserError("there is no more to see; name it")
        self._act(self.unseen.pop(0))
        self.looks += 1
        if all_met(self.case.found, map(self.value, self.case.found)):
            self._end_round(False, f"The network got there first: it was {self.case.name}")

    def _act(self, *acts: Command | int) -> None:
        self._dealing = True
        try:
            for act in acts:
                Session.advance(self, act) if isinstance(act, int) else Session.do(self, act)
        finally:
            self._dealing = False

    def _end_round(self, won: bool, verdict: str) -> None:
        self.wins.append(won)
        self.verdict = verdict
        self.progress = len(self.wins) / self.mission.rounds
        self._judge()
        if len(self.wins) == self.mission.rounds:
            self.outcome = Outcome(self.mission.stars(self.cost) if self.met else 0, self.cost)

    @property
    def met(self) -> bool:
        return all_met(self.conditions, self.values)

    def value(self, quantity: Quantity | str) -> float:
        if isinstance(quantity, Quantity) and quantity.fact in ("won", "lost"):
            return getattr(self, "wins", []).count(quantity.fact == "won")
        return super().value(quantity)

    def _judge(self) -> None:
        self.values = [self.value(condition) for condition in self.conditions]

    def as_saved(self) -> SavedSession:
        saved = super().as_saved()
        return replace(saved, play=saved.play | {"moves": "".join(map(str, self.moves))})

    def follow(self, saved: SavedSession) -> None:
        for move in saved.play.get("moves", ""):
            self.move(int(move))
        self.edited = False
