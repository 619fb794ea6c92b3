import numpy as np
import pytest
from PIL import Image

from tests.registry import entry_of, view_of
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, freeze, nest
from tuisniff.drawing.canvas import INK, Canvas, length
from tuisniff.drawing.colours import pack
from tuisniff.drawing.layout import leaves
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Inspect, Look
from tuisniff.labs.anomaly import evaluation, facts
from tuisniff.labs.anomaly.detector import Detector
from tuisniff.labs.anomaly.good_images import ENGINES
from tuisniff.labs.anomaly.source import PROBE_STAYS
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.stimuli.engines import FAULTS, fault
from tuisniff.stimuli.recordings import load_suspect


def taught(steps=100, path=None, **settings):
    sides = Sides(Setup.of("anomaly", 1, path, settings=settings))
    sides.advance(steps)
    return sides, sides.labs[0]


def screen(sides, look=None, size=(80, 20)):
    canvas = Canvas(*size)
    sides.board.paint(canvas, look or Look())
    return "\n".join(canvas.lines())


def inject(kind):
    return Command("inject", {"fault": kind})


def stroke(lab):
    picture = np.full(lab.source.pad.shape, -1, np.float32)
    picture[2:4, 4] = 1
    return picture


def photographs(folder, count=12, shape=(40, 60)):
    folder.mkdir()
    for number in range(count):
        grain = np.random.default_rng(number).normal(0, 4, shape)
        Image.fromarray(np.uint8(np.linspace(60, 200, shape[1]) + grain)).save(folder / f"{number}.png")
    return folder


@pytest.mark.parametrize("kind", FAULTS)
def test_an_injected_fault_is_flagged_and_its_worst_spot_is_on_it(kind):
    _, lab = taught()
    flagged = placed = 0
    for _ in range(10):
        lab.apply(inject(kind))
        _, mask = fault(kind, lab.seed, ENGINES + lab.source.probe_number)
        flagged, placed = flagged + lab.finding().suspect, placed + mask[lab.finding().spot]
    assert flagged >= 8
    assert placed >= 8


def test_healthy_probes_pass_and_are_not_among_the_good_images():
    _, lab = taught()
    flagged = 0
    for _ in range(40):
        lab.apply(inject(""))
        flagged += lab.finding().suspect
        assert not (lab.good.images == lab.source.clean).all((1, 2)).any()
    assert flagged <= 2


def test_no_probe_is_learned_even_by_lingering():
    _, lab = taught(20, noise=10)
    before = digest(lab.learner.state())
    for probe in (
        *map(inject, FAULTS),
        Command("show", {"picture": stroke(lab)}),
        Command("suspect", {"image": lab.source.clean[::-1], "name": "a.wav"}),
    ):
        for command in probe, Command("linger"), Command("tune", {"noise": 5}), Command("linger"):
            lab.apply(command)
        assert digest(lab.learner.state()) == before
    lab.apply(Command("pick", {"by": 1}))
    lab.apply(Command("linger"))
    assert lab.learner.showings == 21


def test_a_probe_stays_a_while_and_what_is_learned_behind_it_does_not_depend_on_it():
    labs = [taught(10)[1] for _ in range(2)]
    for lab, kind in zip(labs, ("blob", ""), strict=True):
        lab.apply(inject(kind))
        probe = lab.source.clean.copy()
        lab.advance(PROBE_STAYS)
        assert np.array_equal(lab.source.clean, probe)
        lab.advance(1)
        assert not lab.source.probe_name
    assert digest(labs[0].learner.state()) == digest(labs[1].learner.state())


def test_only_the_images_in_use_are_learned_and_never_those_held_out(monkeypatch):
    _, lab = taught(0, use_first=7)
    learned, ponder = set(), lab.learner.ponder
    monkeypatch.setattr(lab.learner, "ponder", lambda x: (learned.update(map(bytes, x)), ponder(x)))
    lab.advance(100)
    assert learned == set(map(bytes, lab.good.images[lab.good.learnable[:7]]))
    assert not learned & set(map(bytes, lab.good.images[lab.good.held_out]))


def test_there_is_no_verdict_before_learning_or_after_a_brainwash():
    sides, lab = taught(0)
    sides.apply(inject("missing line"))
    assert "SUSPECT" not in screen(sides)
    assert "GOOD" not in screen(sides)
    sides.advance(60)
    assert all(words in screen(sides) for words in ("Input", "Prediction", "Error map", "SUSPECT", "◀"))
    sides.apply(Command("brainwash"))
    assert "SUSPECT" not in screen(sides)
    assert "No verdict" in view_of(lab).sentence(False)


def test_noise_hides_faults_without_raising_false_alarms():
    clear, noisy = (taught(150, noise=noise)[1] for noise in (0, 40))
    assert clear.evaluation.caught >= 0.9 > 0.4 >= noisy.evaluation.caught
    assert clear.evaluation.auroc > 0.95 > noisy.evaluation.auroc
    assert max(clear.evaluation.false_alarms, noisy.evaluation.false_alarms) <= 0.1


def test_a_drawing_is_judged_where_it_is_drawn_and_can_be_traced():
    _, lab = taught()
    drawing = stroke(lab)
    assert view_of(lab).answer(drawing).startswith("Suspect: your drawing")
    lab.apply(Command("show", {"picture": drawing}))
    assert drawing[*(np.array(lab.finding().spot) * drawing.shape // lab.good.shape)] == 1
    assert np.array_equal(lab.source.pad, drawing)


def test_a_click_on_the_worst_spot_inspects_a_node_there():
    sides, lab = taught()
    sides.apply(inject("blob"))
    canvas = Canvas(160, 43)
    sides.board.paint(canvas, Look())
    y, line = next((y, line) for y, line in enumerate(canvas.lines()) if "◀" in line)
    x = (line.rindex("▶") + line.rindex("◀")) // 2
    spot = canvas.spot_at(x, y, "click")
    clicked = spot.act(x - spot.x, y - spot.y)
    assert isinstance(clicked, Inspect)
    assert np.abs(np.subtract(divmod(clicked.unit, 96), lab.finding().spot)).max() <= 2


def test_a_suspect_is_judged_against_a_folder_and_travels_with_a_save(tmp_path):
    folder = photographs(tmp_path / "good")
    scratched = np.array(Image.open(folder / "3.png").resize((120, 80)))
    scratched[20:24, 80:100] = 0
    Image.fromarray(scratched).save(path := tmp_path / f"{'long name ' * 9}.png")
    session = Session(Setup.of("anomaly"))
    extra = next(extra for extra in session.lab.EXTRAS if extra.asks == "file")
    data, settings = session.lab.read(folder, None)
    session.do(Command("load", nest("data", data) | nest("settings", settings)))
    assert session.lab.settings["use_first"] == session.lab.source.stimulus_count == 9
    session.advance(100)
    session.do(Command(extra.command.verb, extra.read(session.lab, path)))
    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    opened = Session.resume(savefile.load(tmp_path / "a.sniff"))
    opened.recompute()
    assert not opened.drifts
    finding = opened.lab.finding()
    assert finding.suspect
    assert finding.spot[0] in range(9, 13)
    assert finding.spot[1] in range(39, 51)
    assert length(view_of(opened.lab).sentence(False)) <= 78


@pytest.mark.parametrize("shape", [(1, 2), (2, 128), (128, 3), (90, 128)])
def test_three_pictures_of_any_shape_can_be_played_with(tmp_path, shape):
    sides, lab = taught(5, photographs(tmp_path / "good", 3, shape))
    before = sides.digest()
    with pytest.raises(UserError, match="built-in"):
        sides.apply(inject("missing line"))
    assert sides.digest() == before
    for command in inject("blob"), inject("extra line"), Command("show", {"picture": -lab.source.pad}):
        sides.apply(command)
    for view in range(len(entry_of(lab).view_class.VIEWS)):
        look = Look(view, selected=0)
        look.viewports["Error map"].zoom = view
        assert "Verdict" in screen(sides, look)
    assert np.isfinite(list(lab.measures().values())).all()


def test_a_size_is_refused():
    with pytest.raises(UserError, match="size"):
        Setup.of("anomaly", size=(8, 8))


def test_the_evaluations_measures_on_known_cases():
    assert evaluation.auroc(np.array([1, 2, 2, 3]), np.array([False, False, True, True])) == 0.875
    assert evaluation.false_alarms(np.array([[10, 1]] * 9 + [[40, 1]], float)) == 0.1


def test_zoomed_pictures_of_different_sizes_all_keep_the_worst_spot_in_view(tmp_path):
    sides, lab = taught(60, photographs(tmp_path / "good"))
    look = Look()
    look.viewports["Error map"].zoom = 2
    for _ in range(5):
        sides.apply(inject("blob"))
        assert lab.finding().suspect
        look.selected = view_of(lab, look).default_unit()
        assert screen(sides, look, (160, 43)).count("◆") == 3


def papers(folder, count):
    folder.mkdir()
    for number in range(count):
        paper = np.random.default_rng([count, number]).normal(0, 4, (32, 40, 1)) + np.array([150, 140, 90])
        Image.fromarray(np.uint8(paper)).save(folder / f"{number}.png")
    return folder


def test_on_pictures_it_comes_to_the_threshold_and_verdicts_of_check(tmp_path):
    sides, lab = taught(100, papers(tmp_path / "good", 16))
    detector = Detector.learn(lab.good.originals)
    plain = load_suspect(papers(tmp_path / "new", 1) / "0.png", (32, 40, 3), 0)
    painted = plain.copy()
    painted[8:14, 26:32] += np.array([80, -45, 20]) / 255  # as bright as the paper
    for image, verdict in (plain, "good"), (painted, "suspect"):
        sides.apply(Command("suspect", {"image": image, "name": "a.png"}))
        ours, checks = lab.finding(), detector.judge(image)
        assert (ours.verdict, ours.threshold, ours.layer) == (verdict, checks.threshold, "texture")
        assert (checks.verdict, checks.score) == (verdict, ours.score)
    assert ours.spot == pytest.approx((11, 29), abs=2)

    canvas = Canvas(40, 16)
    leaves(view_of(lab, Look(running=True)).stimuli())[0].paint(canvas)
    assert (canvas.cells[INK:] == pack(np.rint(255 * painted[10, 28]))).any()
    assert "Texture map" in screen(sides)
    sides.apply(Command("inject"))
    assert not lab.shows_suspect  # a held-out picture is never judged by the layer that has it
    assert lab.expected(painted, ours, True)[5, 14] == pytest.approx(plain.mean((0, 1)), abs=0.05)


def test_only_a_probe_made_on_a_good_picture_has_a_fault_to_trace(tmp_path):
    sides, lab = taught(20, papers(tmp_path / "good", 16))
    sides.apply(inject("blob"))
    assert lab.source.pad.max() == 1
    assert facts.darkest(lab) > 0

    sides.apply(Command("suspect", {"image": np.zeros((32, 40, 3), np.float32), "name": "dark.png"}))
    assert lab.source.pad.max() == -1
    assert (facts.ink(lab), facts.darkest(lab), facts.contrast(lab)) == (0, 0, 0)


def test_it_says_that_it_cannot_tell_where_good_pictures_have_nothing_in_common(tmp_path):
    for number in range(12):
        blocks = np.kron(np.random.default_rng(number).integers(0, 2, (6, 6)), np.ones((7, 7)))
        Image.fromarray(np.uint8(255 * blocks)).save(tmp_path / f"{number}.png")
    sides, lab = taught(80, tmp_path)
    sides.apply(Command("inject"))
    assert "UNSURE" in screen(sides)
    assert "GOOD" not in screen(sides)
    assert (
        view_of(lab, Look()).sentence(False).startswith(f"Cannot tell: it finds {lab.evaluation.caught:.0%}")
    )


def test_the_texture_layer_rewinds_forgets_and_does_not_depend_on_batches(tmp_path):
    sides, lab = taught(5, papers(tmp_path / "good", 12))
    early, measures = freeze(sides.state(), {}), sides.measures()
    sides.advance(60)
    late = sides.digest(), sides.measures()
    assert len(lab.textures.layer().memory) == 9
    sides.restore(early)
    assert sides.measures() == measures
    assert len(lab.textures.layer().memory) <= 5
    for _ in range(60):
        sides.advance(1)
    assert (sides.digest(), sides.measures()) == late
    sides.apply(Command("brainwash"))
    sides.apply(Command("linger"))
    assert len(lab.textures.layer().memory) == 1
