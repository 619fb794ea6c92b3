"""Missions in which you play against the network: name each case before it does.

A mission is a puzzle in a TOML file, and the base class, `Attempt`, is one go at it in a lab (a learner and
its input). A case is something to recognise. It has a `name`, a script that sets the lab up (`deal`), a
script of `looks` that each show an input, and the conditions under which the network has `found` it. A `Move`
is a command or a number of steps from such a script. The player's own moves are LOOK or a choice's number.
"""

import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.labkit.commands import Command
from tuisniff.sessions.saved import SavedSession
from tuisniff.studies.missions.attempt import Attempt, Outcome
from tuisniff.studies.missions.format import Quantity, all_met
from tuisniff.studies.missions.moves import Move, make_move, moves

LOOK = 0  # the player's move that asks for another look; any other is the number of a choice, from 1
DEALING_STREAM = 17  # keeps the choice of cases apart from the lab's own random numbers


class Duel(Attempt):
    """A game of rounds. It goes by turns, so that a slow link costs nothing.

    Each round deals a case, and each look shows both players the same input. Only the duel works the lab.
    """

    RANDOM_SEED = True

    def __init__(self, path: Path, seed: int | None = None) -> None:
        self.wins: list[bool] = []  # whether the player won, for each round that is over
        self.verdict = ""  # how this round ended, once it has
        self.looks = 0  # taken in this round, after the free one
        self.unseen: list[Move] = []  # the looks that are left in it
        self._player_moves: list[int] = []
        self._working_lab = False
        super().__init__(path, secrets.randbelow(10**9) if seed is None else seed)
        self.choices = list(dict.fromkeys(case.name for case in self.mission.case))
        self._rng = np.random.default_rng([self.session.lab.seed, DEALING_STREAM])
        self._deal()
        self.session.edited = False

    @property
    def goal_is_met(self) -> bool:
        """Whether the goal's conditions, such as a number of rounds won, held when they were last judged."""
        return all_met(self.conditions, self.values)

    def allows(self, control: str) -> bool:
        """Return whether the lab's controls work. During the game they do only for the duel's own moves."""
        return not self.in_play or self._working_lab

    def check_command(self, command: Command) -> None:
        """Refuse a command that switches to the player's own learning rule, unless the duel gave it."""
        if not self._working_lab:
            super().check_command(command)

    def value(self, quantity: Quantity | str) -> float:
        """Measure a fact, which is a named number about the lab. Here `won` and `lost` count the rounds."""
        if isinstance(quantity, Quantity) and quantity.fact == "won":
            return self.wins.count(True)
        if isinstance(quantity, Quantity) and quantity.fact == "lost":
            return self.wins.count(False)
        return super().value(quantity)

    def annotate(self, saved: SavedSession) -> SavedSession:
        """Return the save with the player's moves added to it, as a string of digits."""
        saved = super().annotate(saved)
        return replace(saved, play=saved.play | {"moves": "".join(map(str, self._player_moves))})

    def follow(self, saved: SavedSession) -> None:
        """Replay the player's moves that `annotate` put in a save."""
        for move in saved.play.get("moves", ""):
            if not self.outcome:  # earlier releases played every round
                self.move(int(move))
        self.session.edited = False

    def play_solution(self) -> None:
        """Name each case rightly at the first look."""
        super().play_solution()
        while not self.outcome:
            self.move(self.choices.index(self.case.name) + 1)

    def move(self, move: int) -> None:
        """Take another look, or name the case. Once a round is over, any move deals the next."""
        if self.outcome or move not in range(len(self.choices) + 1):
            raise UserError("that is not a move in this game")
        if self.verdict:
            self._deal()
        elif move == LOOK:
            self._look()
        else:
            self._name(self.choices[move - 1])
        self._player_moves.append(move)
        self.session.mark_edited()

    def _deal(self) -> None:
        """Begin a round, on a case that is drawn at random."""
        self.case = self.mission.case[self._rng.integers(len(self.mission.case))]
        self.verdict = ""
        self._work_lab(*moves(self.case.deal, self.session.lab))
        self.unseen = list(moves(self.case.looks, self.session.lab))
        self.looks = 0
        self._work_lab(self.unseen.pop(0))  # the first look is free, and the network may not answer on it

    def _look(self) -> None:
        """Show the next input. The network wins the round if it has now found the case."""
        if not self.unseen:
            raise UserError("there is no more to see; name it")
        self._work_lab(self.unseen.pop(0))
        self.looks += 1
        if all_met(self.case.found, map(self.value, self.case.found)):
            self._end_round(False, f"The network got there first: it was {self.case.name}")

    def _name(self, name: str) -> None:
        """End the round with the player's guess, which wins it if it is right."""
        if name == self.case.name:
            self._end_round(True, f"Yours: it was {name}, and the network had not said so yet")
        else:
            self._end_round(False, f"It was {self.case.name}, not {name}. That round is the network's")

    def _work_lab(self, *lab_moves: Move) -> None:
        """Make moves from the mission's file, with the controls unlocked meanwhile."""
        self._working_lab = True
        try:
            for move in lab_moves:
                make_move(self.session, move)
        finally:
            self._working_lab = False

    def _end_round(self, won: bool, verdict: str) -> None:
        """Record who won the round. Once that decides the duel, set the outcome: its stars and its cost."""
        self.wins.append(won)
        self.verdict = verdict
        self._judge()  # measures the goal's conditions into `values`
        if self._is_decided():
            cost = self.value(self.mission.cost)
            self.outcome = Outcome(self.mission.stars(cost) if self.goal_is_met else 0, cost)

    def _is_decided(self) -> bool:
        """Return whether the rounds that are left cannot change whether the goal is met."""
        left = self.mission.rounds - len(self.wins)
        if not left:
            return True
        if any(condition.fact not in ("won", "lost") for condition in self.conditions):
            return False
        verdicts = {self.goal_is_met}
        for won in range(self.wins.count(True), self.wins.count(True) + left + 1):
            tally = {"won": won, "lost": self.mission.rounds - won}
            verdicts.add(all_met(self.conditions, [tally[condition.fact] for condition in self.conditions]))
        return len(verdicts) == 1
