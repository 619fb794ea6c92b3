"""The bank on points: bundled clouds, drift, painting, and tables of measurements."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from tests.internals import do, paint, start
from tuisniff.core.errors import UserError
from tuisniff.core.files import home
from tuisniff.core.state import frozen, nest
from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.pictures import Viewport
from tuisniff.labkit.plane.scatter import Scatter
from tuisniff.labkit.sources.cloud import DRAWN, LAP, PAD
from tuisniff.labkit.view import Look
from tuisniff.labs.bank.lab import BankLab
from tuisniff.labs.bank.territories import SLICE_SECONDS, Surveyor, survey
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import Moment


def cloud(name, **settings):
    return start("bank", next(path for path in BankLab.SOURCE.library() if path.stem == name), **settings)


def top_left_corner():
    drawing = np.full((PAD, PAD), -1, np.float32)
    drawing[4:6, 4:6] = 1  # from -0.5 to -0.25 across, and from 0.25 to 0.5 up
    return frozen(drawing)


def in_that_corner(points):
    return (np.abs(np.reshape(points, (-1, 2)) - [-0.375, 0.375]) < 0.126).all()


@pytest.fixture
def iris(tmp_path):
    data = load_iris()
    rows = [
        ",".join([*map(str, row), data.target_names[kind]])
        for row, kind in zip(data.data, data.target, strict=True)
    ]
    (tmp_path / "iris.csv").write_text("\n".join([",".join([*data.feature_names, "species"]), *rows]))
    return tmp_path / "iris.csv"


@pytest.mark.parametrize("name", ["blobs", "rings", "moons", "drift"])
def test_a_bundled_cloud_opens_whole_and_is_learned(name):
    session = cloud(name)
    lab, naive = session.lab, session.lab.measures()
    assert lab.settings["use_first"] == len(lab.source.patterns) >= 300
    session.advance(1000)
    assert lab.measures()["mismatch"] < 0.75 * naive["mismatch"]
    assert lab.measures()["accuracy"] > 0.85


def test_the_drift_turns_with_the_step_whatever_the_batches():
    whole, pieces = cloud("drift"), cloud("drift")
    x, y = whole.lab.source.places(slice(None)).T
    whole.sides.advance(LAP // 4)
    for count in 1, 7, LAP // 4 - 8:
        pieces.sides.advance(count)
    source = whole.lab.source
    assert whole.sides.digest() == pieces.sides.digest()
    assert source.places(slice(None)) == pytest.approx(np.c_[-y, x], abs=1e-5)
    assert source.seen.ravel() == pytest.approx([-y[source.current], x[source.current]], abs=1e-5)


@pytest.mark.parametrize("name", ["moons", "drift"])
def test_a_painted_cloud_is_shown_and_kept_where_it_was_painted(name):
    session = cloud(name)
    source, before, shown = session.lab.source, len(session.lab.source.patterns), []
    session.advance(700)
    for _ in range(5):
        do(session, "show", picture=top_left_corner())
        shown.append(tuple(source.seen.ravel()))
    assert in_that_corner(shown)
    assert len(set(shown)) > 1
    do(session, "keep", picture=top_left_corner(), name="mine")
    assert session.lab.settings["use_first"] == len(source.patterns) == before + 24
    assert in_that_corner(source.places(slice(before, None)))
    assert source.cloud.class_names[-1] == "mine"


def test_an_empty_pad_is_refused():
    session = cloud("moons")
    for verb, more in ("show", {}), ("keep", {"name": "mine"}):
        with pytest.raises(UserError, match="paint some points"):
            do(session, verb, picture=np.full((PAD, PAD), -1, np.float32), **more)
    assert (session.lab.step, len(session.lab.source.patterns)) == (0, 500)


def test_a_painted_cloud_is_filed_and_opens_alone_in_its_place():
    for name in '=my, "own"', "other":
        assert cloud("moons").lab.source.save_drawing(top_left_corner(), name) == home() / "patterns" / DRAWN
    patterns = cloud("drawings-cloud").lab.source.patterns
    assert in_that_corner(patterns.values)
    assert patterns.names == ['my, "own"'] * 24 + ["other"] * 24


def test_clouds_rewind_save_and_replay_exactly(tmp_path, iris):
    session, digests = cloud("drift"), {}
    loads = [BankLab.read(path, None) for path in (iris, None)]
    for verb, arguments in [
        ("tune", {"noise": 10}),
        ("keep", {"picture": top_left_corner(), "name": "mine"}),
        ("compare", {"rule": "lasting"}),
        ("show", {"picture": top_left_corner()}),
        ("load", nest("data", loads[0][0]) | nest("settings", loads[0][1])),
        ("keep", {"picture": top_left_corner(), "name": "hybrid"}),
        ("load", nest("data", loads[1][0]) | nest("settings", loads[1][1])),
    ]:
        do(session, verb, **arguments)
        session.advance(20)
        digests[Moment(*session.now)] = session.sides.digest()
        session.as_saved()
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert not opened.drifts
    for moment, digest in reversed(digests.items()):
        opened.seek(moment)
        assert opened.sides.digest() == digest


def test_iris_is_learned_and_shown_on_named_axes(iris):
    session = start("bank", iris)
    session.advance(1000)
    assert session.lab.measures()["accuracy"] > 0.9
    screen = "\n".join(paint(session, (160, 43)).lines())
    assert "84% of the variance: petal width (cm) + petal length (cm)" in screen
    assert "12% of the variance: sepal width (cm)" in screen
    with pytest.raises(UserError, match="width must be"):
        do(session, "tune", width=5)


def test_any_patterns_of_two_inputs_are_a_cloud_and_take_a_drawing_of_one_point():
    session = Session(Setup.of("bank", size=(2, 1)))
    do(session, "show", picture=np.float32([[0.5, -1]]))
    assert session.lab.source.seen.tolist() == [[0.5, -1]]
    assert "Plane" in paint(session).lines()[0]


@pytest.mark.parametrize("size", [(50, 10), (80, 20), (97, 27), (200, 60)])
def test_every_view_of_points_paints_at_any_size_and_changes_nothing(size, iris):
    for session in start("bank", iris, rule="lasting"), cloud("drift", neurons=1):
        for steps in 0, 20:
            session.advance(steps)
            board, before = session.sides.board, session.sides.digest()
            for look in Look(), Look(1), Look(2), Look(drawing=top_left_corner(), plain=True, running=True):
                board.paint(Canvas(*size), look)
            view = board.view(Look(selected=0), *size)
            board.paint(Canvas(*size), view.look, view.inspector(0))
            assert all(0 < len(words) < 80 for words in (view.sentence(True), view.sentence(False)))
            assert view.preview(Canvas(26, 12), session.lab.source.data)
            assert session.sides.digest() == before


@pytest.mark.parametrize(("cost", "most", "right"), [(1e-7, 6401, 1), (1e-5, 2500, 0.99), (1e-3, 101, 0.75)])
def test_territories_are_surveyed_as_finely_as_a_rules_speed_allows(monkeypatch, cost, most, right):
    centres, asked = np.random.default_rng(0).uniform(-1, 1, (10, 2)), []

    def respond(inputs):
        asked.append(inputs.size // 2)
        return ((inputs[..., None, :] - centres) ** 2).sum(-1).argmin(-1)

    monkeypatch.setattr("tuisniff.labs.bank.territories.thread_time", lambda: cost * sum(asked))
    inputs = np.stack(np.meshgrid(*[np.linspace(-1, 1, 80)] * 2), axis=-1)
    *_, owners = survey(respond, inputs, 0.025)
    assert sum(asked) <= most
    assert (owners == respond(inputs)).mean() >= right


def test_a_running_lab_spreads_a_survey_of_one_moment_over_its_frames(monkeypatch):
    clock = {"cpu": 0, "wall": 0}
    monkeypatch.setattr("tuisniff.labs.bank.territories.thread_time", lambda: clock["cpu"])
    monkeypatch.setattr("tuisniff.labs.bank.territories.perf_counter", lambda: clock["wall"])

    class Slow:
        answer = 0

        def respond(self, inputs):
            clock["cpu"] += 1e-5 * len(inputs)
            return self.answer

    def frame(markers=0):
        bank.answer, clock["cpu"] = bank.answer + 1, 0
        (shown,) = np.unique(surveyor.while_running("plane", bank, np.zeros((32, 32, 2)), np.array(markers)))
        return shown

    bank, surveyor = Slow(), Surveyor()
    assert frame() == 1
    for expected in 1, 1, 1, 2, 2:
        assert frame() == expected
        assert clock["cpu"] < 1.01 * SLICE_SECONDS
    assert frame(markers=1) == bank.answer  # the neurons have moved far, so it does not wait
    clock["wall"] += 1
    assert frame(markers=1) == bank.answer  # nor does it when frames are few


def test_a_zoomed_plane_numbers_only_the_markers_in_view():
    """Panning takes a marker to each cell, and to the one just beyond each side."""
    marker, seen = np.array([[0.0, 0.75]]), set()
    for left in range(61):
        scatter = Scatter(Canvas(20, 10), Viewport(2, left, 0))
        scatter.mark(marker, "●", 0xFFFFFF)
        scatter.number(marker, {0: 0xFFFFFF})
        text = "".join(scatter.canvas.lines())
        seen.add(("●" in text, "0" in text))
    assert seen == {(True, True), (False, False)}
