"""A rule's edges, and neurons that are not yet born, in the bank and on its screen."""

from pathlib import Path

import numpy as np
import pytest

from tests import internals
from tests.pictures.reading import look_at
from tests.pictures.test_plane_pictures import cell, plane_of
from tests.why.asking import Answer
from tuisniff import NeuronBank
from tuisniff.labs.bank.plane import LINK
from tuisniff.models.custom.files import Script, Scripts, on_disk
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.export import export

PLACES = [[-0.81, 0.81], [0.81, 0.81], [-0.81, -0.81], [0.81, -0.81], [1e6, 1e6]]
RULE = f"""import numpy as np
from tuisniff import Rule

class Joined(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = np.array({PLACES})
        ATTRIBUTE

    def shout(self, x):
        return np.where(np.arange(5) < 4, -((self.expectations - x) ** 2).sum(axis=1), -np.inf)

    def learn(self, x, winner, rng):
        pass
"""
PROPERTY = "\n    @property\n    def edges(self):\n        return {}\n"
MATRIX = "np.bincount([1, 10], minlength=25).reshape(5, 5)"  # 0 to 1, and 2 to 0


def script(edges, as_property=False):
    attribute = "" if as_property or edges is None else f"self.edges = {edges}"
    text = RULE.replace("ATTRIBUTE", attribute) + (PROPERTY.format(edges) if as_property else "")
    return Script("joined", text, trusted=True)


def session_of(script):
    settings = {"rule": "joined", "neurons": 5}
    return Session(Setup.of("bank", 0, Path("moons"), None, settings, Scripts({"joined": script})))


def marked(plane):
    return {(y, x) for y, line in enumerate(plane.lines) for x, glyph in enumerate(line) if glyph in "○●◆↗"}


@pytest.mark.parametrize("as_property", [False, True])
@pytest.mark.parametrize(
    "edges",
    [
        "[(1, 0), (0, 2), (0, 1)]",
        "np.array([[0, 1], [2, 0], [-1, -1], [3, 3]], float)",
        "{(0, 1): 0, (2, 0): 7}",
        MATRIX,
        f"{MATRIX} > 0",
        f"{MATRIX} - 1",
        f"np.where({MATRIX}, 0, np.inf)",
    ],
)
def test_every_form_of_edges_gives_the_same_pairs(edges, as_property):
    assert NeuronBank(2, 5, script(edges, as_property).load()).edges.tolist() == [[0, 1], [0, 2]]


def test_no_edges_yet_differ_from_a_rule_that_has_none():
    assert NeuronBank(2, 5, script("[]").load()).edges.shape == (0, 2)
    assert NeuronBank(2, 5, script(None).load()).edges is None
    assert NeuronBank().edges is None


def test_edges_are_drawn_and_only_their_naive_neurons():
    plane = plane_of(session_of(script("[(0, 1), (0, 2)]")))
    linked = (plane.inks == LINK) & (plane.glyphs >> 8 == 0x28)
    assert all(linked[cell(middle)] for middle in [(0, 0.81), (-0.81, 0.3)])
    assert not linked[6:, 10:].any()
    assert marked(plane) == set(map(cell, PLACES[:3]))


def test_without_edges_only_a_silent_naive_neuron_is_left_out():
    assert marked(plane_of(session_of(script(None)))) == set(map(cell, PLACES[:4]))


@pytest.mark.parametrize(
    ("edges", "as_property", "cause"),
    [
        ("[(0, 5)]", False, "line 7.*from 0 to 4, not 5"),
        ("np.zeros(3)", False, "line 7.*not shape"),
        ("[(0, 1), (2,)]", True, "line 17.*must be pairs"),
        ("1 / 0", True, "line 17.*ZeroDivisionError"),
    ],
)
def test_bad_edges_are_told_and_stop_nothing(tmp_path, edges, as_property, cause):
    session = session_of(script(edges, as_property))
    session.advance(20)
    with pytest.raises(Mistake, match=cause):
        _ = internals.learner(session).edges
    assert look_at(session).where("joined.py, line")
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert savefile.describe(tmp_path / "a.sniff")[0].length == 20


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("data", ["moons", "classic"])
def test_silent_neurons_that_are_parked_far_away_upset_nothing(tmp_path, data):
    text = on_disk()["growing"].text
    born = "self.born = np.arange(neurons) < 2\n"
    parked = Script(
        "parked", text.replace(born, f"{born}        self.expectations[2:] = 1e9\n"), trusted=True
    )
    settings = {"rule": "parked", "interval": 3}
    session = Session(Setup.of("bank", 0, Path(data), None, settings, Scripts({"parked": parked})))
    session.advance(9)  # the last step gave birth
    assert internals.learner(session).expectations.max() == 1e9
    assert session.lab.measures()["mismatch"] < 0.5

    screens = [look_at(session, view=view, inspect=20) for view in internals.views(session)]
    answer = Answer(session)
    screens += [answer.seen(title, (100, 30)) for title in answer.titles]
    words = " ".join(line for screen in screens for line in screen.lines).split()
    assert not {"nan", "nan%", "inf%"} & set(words)
    assert "↗" not in "".join(words)
    assert "e+0" not in answer.words("The rest")
    export(session, tmp_path / "a.png")
    export(session, tmp_path / "a.npz")
    assert np.isfinite(np.load(tmp_path / "a.npz")["expectations"]).all()
    assert session.sides.board.view(internals.Look()).thumbnail().size
