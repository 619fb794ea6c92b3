"""The contract that rewind, saves, comparison and the screen rely on, checked for each registered lab."""

import re
import subprocess
import sys

import numpy as np
import pytest

from tests.registry import entry_of, view_of
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, freeze, frozen, unnest
from tuisniff.drawing.canvas import Canvas, length
from tuisniff.labkit.commands import Command
from tuisniff.labkit.snapshots import state_of
from tuisniff.labkit.view import Look
from tuisniff.labs import LABS
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.studies.export import export

pytestmark = pytest.mark.parametrize("name", LABS)


def drawing(lab):
    picture = np.full(lab.source.pad.shape, -1, np.float32)
    picture[: len(picture) // 2, :2] = 1
    return frozen(picture)


def script(lab):
    return [
        Command("linger"),
        Command("tune", {"noise": 20}),
        Command("random"),
        Command("pick", {"by": 1}),
        Command("linger"),
        Command("show", {"picture": drawing(lab)}),
        Command("linger"),
        Command("tune", {"use_first": 2}),
        *[extra.command for extra in lab.EXTRAS if extra.asks is None],
    ]


def look_at_everything(sides, size):
    lab = sides.labs[0]
    for view in range(len(entry_of(lab).view_class.VIEWS)):
        for look in Look(view), Look(view, drawing=drawing(lab)), Look(view, running=True):
            sides.board.paint(Canvas(*size), look)
    shown = view_of(lab, Look(), *size)
    for unit in 0, shown.default_unit(), shown.units - 1:
        sides.board.paint(Canvas(*size), Look(selected=unit), shown.inspector(unit))
    assert all([shown.sentence(False), shown.sentence(True), shown.answer(drawing(lab))])


def a_comparison(lab):
    parameter = next(p for p in lab.PARAMETERS if not p.rebuilds and isinstance(p.default, float))
    value = lab.settings[parameter.name]
    return Command("compare", {parameter.name: parameter.nudge(value, 1 if value < parameter.high else -1)})


def test_it_opens_without_noise_and_without_numba(name):
    code = f"""
import sys
from tuisniff.sessions.setup import Setup
from tuisniff.labs import LABS
lab = Setup.of({name!r}).build()
hint = LABS[{name!r}].view_class.HINT
assert lab.settings["noise"] == 0 and lab.SPEED >= 10 and len(hint) - 2 * hint.count("‹") <= 78
print(*{{"numba", "scipy", "textual", "PIL"}} & sys.modules.keys(), end="")
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""


def test_linger_random_and_show_take_one_step_each(name):
    lab = Setup.of(name).build()
    for step, command in enumerate([Command("linger"), Command("random"), script(lab)[5]], 1):
        lab.apply(command)
        assert lab.step == step
    lab.apply(Command("brainwash"))
    assert lab.step == 3
    assert list(lab.measures()) == list(lab.MEASURES)
    assert np.isfinite(list(lab.measures().values())).all()


def test_batching_and_looking_change_nothing(name):
    whole, pieces = Sides(Setup.of(name, 3)), Sides(Setup.of(name, 3))
    for sides, batches in (whole, [40]), (pieces, [1, 6, 33]):
        for command in script(sides.labs[0]):
            sides.apply(command)
            for count in batches:
                sides.advance(count)
            if sides is pieces and command.verb in ("show", "tune"):
                look_at_everything(sides, (80, 20))
    assert digest(whole.state()) == digest(pieces.state())


def test_seeds_differ(name):
    all_sides = [Sides(Setup.of(name, seed)) for seed in (1, 2)]
    for sides in all_sides:
        sides.advance(20)
    assert all_sides[0].digest() != all_sides[1].digest()


def test_a_snapshot_is_whole_and_does_not_change(name):
    sides, other = Sides(Setup.of(name)), Sides(Setup.of(name))
    for command in script(sides.labs[0]):
        sides.apply(command)
        sides.advance(5)
    snapshot = freeze(sides.state(), {})
    before = digest({key: np.copy(value) for key, value in snapshot.items()})
    other.advance(9)
    other.restore(snapshot)
    for one in sides, other:
        one.advance(30)
        one.apply(Command("linger"))
        one.apply(Command("brainwash"))
        one.advance(5)
    assert digest(sides.state()) == digest(other.state())
    assert digest({key: np.copy(value) for key, value in snapshot.items()}) == before


def test_101_steps_then_a_save_then_236_equal_337(name, tmp_path):
    straight, first = Session(Setup.of(name, 5)), Session(Setup.of(name, 5))
    straight.advance(337)
    first.advance(101)
    savefile.save(first.as_saved(), tmp_path / "a.sniff")
    resumed = Session.resume(savefile.load(tmp_path / "a.sniff"))
    resumed.advance(236)
    assert digest(resumed.sides.state()) == digest(straight.sides.state())


def test_a_saved_script_replays_exactly(name, tmp_path):
    session = Session(Setup.of(name))
    for command in [*script(session.lab), a_comparison(session.lab), Command("brainwash")]:
        session.do(command)
        session.advance(4)
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert not opened.drifts
    assert opened.sides.digest() == session.sides.digest()


def test_compared_sides_see_the_same_inputs(name):
    sides = Sides(Setup.of(name))
    sides.advance(15)
    sides.apply(a_comparison(sides.labs[0]))
    for command in script(sides.labs[0]):
        sides.apply(command)
        sides.advance(7)
    first, second = (state_of(lab) for lab in sides.labs)
    assert digest(unnest("stimuli", first)) == digest(unnest("stimuli", second))
    look_at_everything(sides, (80, 20))


def test_a_refused_command_changes_nothing(name):
    sides = Sides(Setup.of(name))
    sides.advance(3)
    before = digest(sides.state())
    for command in [
        Command("tune", {"noise": 101}),
        Command("tune", {"use_first": sides.labs[0].source.stimulus_count + 1}),
        Command("pick", {"number": 10**8}),
        Command("show", {"picture": np.zeros((1, 999))}),
        Command("advance", {"count": 1}),
    ]:
        with pytest.raises(UserError):
            sides.apply(command)
        assert digest(sides.state()) == before


@pytest.mark.parametrize("size", [(50, 10), (80, 20), (97, 27), (160, 43), (300, 90)])
def test_every_view_paints_at_any_size(name, size):
    sides = Sides(Setup.of(name))
    look_at_everything(sides, size)
    sides.advance(25)
    look_at_everything(sides, size)
    lab = sides.labs[0]
    view = view_of(lab)
    assert max(view.thumbnail().shape) <= 64
    assert length(re.sub("[‹›]", "", view.sentence(True))) <= 79
    assert entry_of(lab).view_class.preview(Canvas(26, 12), lab.source.data)


def test_it_exports(name, tmp_path):
    session = Session(Setup.of(name))
    session.advance(12)
    for ending in ".png", ".csv", ".npz":
        export(session, tmp_path / f"out{ending}")
    assert (tmp_path / "out.csv").read_text().count("\n") > 2
    assert len(np.load(tmp_path / "out.npz"))
