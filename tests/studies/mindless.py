"""Ways to play a mission without thinking. `python -m tests.studies.mindless FILE...` tries them."""

import sys
from contextlib import suppress
from copy import deepcopy
from functools import partial
from inspect import signature
from itertools import chain, combinations, cycle, islice, repeat
from pathlib import Path
from random import Random

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.state import freeze
from tuisniff.labkit.commands import Command
from tuisniff.sessions.sides import Sides
from tuisniff.studies.missions.assignment import UNSEEN, Assignment, Lesson
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.format import read_mission
from tuisniff.studies.missions.starting import begin

PRESSES = 400
HELD = 20  # presses of a key that takes no step, before space
SPELLS = 10  # of keeping going, in all the steps that three stars allow


def most_steps(mission):
    """Those of par or, where steps cost nothing, half as many again as the solution keeps going for."""
    pars = dict(zip(map(str, mission.costs), (mission.par, mission.second_par), strict=False))
    gone = sum(line.get("steps", 0) * line.get("times", 1) for line in mission.solution)
    return int(min(mission.budget, pars["steps"][0] if "steps" in pars else max(1.5 * gone, 120)))


def command(verb, **arguments):
    return lambda attempt: attempt.session.do(Command(verb, arguments))


def nudge(name, by):
    def press(attempt):
        lab = attempt.session.lab
        attempt.session.do(Command("tune", {name: lab.parameters[name].nudge(lab.settings[name], by)}))

    return press


def go(attempt):
    most = most_steps(attempt.mission)
    attempt.session.advance(min(max(most // SPELLS, 1), most - attempt.steps))


def tunable(attempt):
    return [name for name in attempt.mission.controls if name in attempt.session.lab.parameters]


def keys(attempt):
    """What one press can do, by name."""
    lab, found = attempt.session.lab, {}
    for control in attempt.mission.controls:
        if control == "go":
            found["go"] = go
        elif control == "pick":
            found |= {"]": command("pick", by=1), "[": command("pick", by=-1)}
        elif control == "noise":
            found |= {"n": nudge("noise", 1), "N": nudge("noise", -1)}
        elif control == lab.RULE:
            found["m"] = nudge(control, 1)
        elif control == "show":
            found["blank"] = command("show", picture=np.full(lab.source.pad_shape, -1, np.float32))
        elif control in lab.verbs() and len(signature(lab.verbs()[control]).parameters) == 1:
            found[control] = command(control)
    return found


def ways(attempt):
    """The presses of each way to play, by name."""
    single, names, chance = keys(attempt), tunable(attempt), Random(0)
    then = [go] * (SPELLS + 1) if "go" in single else []
    yield "nothing", []
    for name, key in single.items():
        yield f"{name} held", repeat(key, HELD if name == "blank" else PRESSES)
        if then and name in ("n", "N"):
            yield f"{name} held, then go", chain(repeat(key, HELD), then)
    for pair in combinations(single, 2):
        yield " and ".join(pair), islice(cycle(map(single.get, pair)), PRESSES)
    defaults = {name: attempt.session.lab.parameters[name].default for name in names}
    if changes := {
        name: value for name, value in defaults.items() if value != attempt.session.lab.settings[name]
    }:
        for name, key in single.items():
            yield f"the defaults, then {name}", chain([command("tune", **changes)], repeat(key, PRESSES))
    every = [*single.values(), *(nudge(name, by) for name in names for by in (1, -1))]
    if len(every) > 1:
        for number in range(3 if most_steps(attempt.mission) < 500 else 1):
            yield f"random keys {number}", chance.choices(every, k=100 if then else PRESSES) + then


def within_par(attempt):
    """Whether another press could still earn three stars. Steps and actions only ever add up."""
    mission = attempt.mission
    pars = zip(mission.costs, (mission.par, mission.second_par), strict=False)
    spent = any(cost == "actions" and attempt.value(cost) > par[0] for cost, par in pars)
    return attempt.outcome is None and not spent and attempt.steps < most_steps(mission)


def stars_for(attempt, presses):
    for count, press in enumerate(presses):
        if not within_par(attempt) or (count > 2 * HELD and not attempt.steps):
            break
        with suppress(UserError):
            press(attempt)
    if (
        isinstance(attempt, Lesson)
        and not attempt.mission.passes
        and not all(met for _, met in attempt.readings(live=True))
    ):
        return 0  # it was rehearsed on one of the seeds that it must pass
    outcome = attempt.evaluate() if isinstance(attempt, Assignment) else attempt.outcome
    return outcome.stars if outcome else 0


def duel_stars(duel, moves):
    for move in islice(moves, PRESSES):
        if duel.outcome or duel.value(duel.mission.cost) > duel.mission.par[0]:
            break
        with suppress(UserError):
            duel.move(move)
    return duel.outcome.stars if duel.outcome else 0


def fork(attempt):
    """A copy, which spares playing the mission's start again."""
    sides = Sides(attempt.session.sides.setup)
    sides.restore(freeze(attempt.session.sides.state(), {}))
    return deepcopy(attempt, {id(attempt.session.sides): sides})


def mindless_wins(path):
    """The ways that earn three stars."""
    mission = read_mission(path)
    seeded = {"duel": partial(Duel, seed=0), "lesson": partial(Lesson, seed=mission.seed + UNSEEN)}
    start = seeded.get(mission.kind, begin)(path)
    if isinstance(start, Duel):
        chance, moves = Random(0), range(len(start.choices) + 1)
        plays = {f"{a} and {b}": cycle((a, b)) for a in (0, 1) for b in moves if b >= a}
        plays |= {f"{move} held": repeat(move) for move in moves[2:]}
        plays["random keys"] = chance.choices(moves, k=PRESSES)
        return [name for name, play in plays.items() if duel_stars(fork(start), play) == 3]
    if start.mission.kind == "rule":  # no key but the editor's changes what is judged
        return ["nothing"] if start.evaluate().stars else []
    return [name for name, presses in ways(start) if stars_for(fork(start), presses) == 3]


if __name__ == "__main__":
    for file in sys.argv[1:]:
        print(file, mindless_wins(Path(file)))
