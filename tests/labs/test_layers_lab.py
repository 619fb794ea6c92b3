import numpy as np
import pytest

from tests.registry import view_of
from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.core.state import digest
from tuisniff.labkit.commands import Command
from tuisniff.labkit.snapshots import state_of
from tuisniff.labs.layers import measures, tally
from tuisniff.labs.layers.exam import Exam
from tuisniff.models.layers import IntraLearningNetwork
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.sides import Sides
from tuisniff.stimuli.movies import CLIP, MOVING, movie


def small(path=None, **settings):
    return Setup.of("layers", 0, path, (16, 16), settings).build()


@pytest.fixture(scope="module")
def trained():
    """The lab as it is ten seconds after space is pressed."""
    sides = Sides(Setup.of("layers"))
    sides.advance(10 * sides.labs[0].SPEED)
    return sides


def test_ten_seconds_of_play_pass_both_targets_and_every_control(trained):
    now, untrained = trained.labs[0].measures(), trained.labs[0].untrained()
    assert now["guessed"] >= 0.85
    assert now["filled_in"] >= 0.75
    assert now["guessed"] > now["last_frame"] + 0.2 > untrained["guessed"] + 0.5
    assert now["filled_in"] > now["blur"] + 0.2 > untrained["filled_in"] + 0.5
    assert now["firing"] <= 0.01


def test_the_default_movie_has_no_blank_frame_and_each_shape_goes_behind_the_patch():
    source = Setup.of("layers").build().source
    frames, _ = source.frames(0, 60 * CLIP)
    assert frames.any(axis=(1, 2)).all()
    assert (frames & source.hidden).reshape(60, -1).any(axis=1).all()


def test_bars_are_the_movie_of_the_findings():
    lab = small(bars=True)
    frames, _ = lab.source.frames(CLIP, 200)
    assert np.array_equal(frames, movie(0, CLIP, 200, 16))


@pytest.mark.parametrize("rule", ["completion", "emulation"])
def test_what_the_patch_hides_in_a_lab_changes_nothing_that_is_learned(rule):
    labs = [small(rule=rule), small(rule=rule), small(rule=rule)]
    for lab, dot in zip(labs, [(8, 8), (9, 7), (1, 8)], strict=True):
        drawing = np.full((16, 16), -1.0)
        drawing[4, 3:12] = drawing[dot] = 1
        lab.apply(Command("show", {"picture": drawing}))
        lab.apply(Command("linger"))
    hidden, hidden_elsewhere, in_view = (digest(lab.learner.state()) for lab in labs)
    assert hidden == hidden_elsewhere != in_view


def test_the_patch_is_moved_sized_saved_and_rewound(tmp_path):
    session = Session(Setup.of("layers", size=(16, 16)))
    session.advance(5)
    earlier, usual = session.now, session.lab.source.hidden
    session.do(Command("move_patch", {"row": -1, "column": 3}))
    assert np.array_equal(session.lab.source.hidden, np.roll(usual, (7, -5), (0, 1)))
    session.do(Command("widen_patch"))
    session.advance(5)
    moved = session.lab.source.hidden
    assert moved[15].sum() == usual[8].sum() + 2 == 9

    savefile.save(session.as_saved(), tmp_path / "a.sniff")
    assert np.array_equal(Session.resume(savefile.load(tmp_path / "a.sniff")).lab.source.hidden, moved)
    session.seek(earlier)
    assert np.array_equal(session.lab.source.hidden, usual)
    session.do(Command("toggle_patch"))
    assert not session.lab.source.hidden.any()


def test_the_users_patch_has_no_part_in_the_measures_and_the_screens_are_the_last_samples():
    lab = small()
    lab.advance(400)
    sampled = lab.measures()["guessed"]
    lab.apply(Command("widen_patch"))
    assert lab.measures()["guessed"] == sampled
    lab.advance(50)
    assert lab.shown_measures(running=True)["guessed"] == sampled
    assert lab.shown_measures(running=False)["guessed"] == lab.measures()["guessed"] != sampled
    lab.apply(Command("brainwash"))
    assert lab.shown_measures(running=True)["guessed"] < 0.1


def test_the_exam_counts_only_what_is_behind_a_patch_of_radius_3():
    frames = movie(3, 0, 10 * CLIP, 32)
    exam = Exam(frames)
    assert (exam.hidden.sum(axis=(1, 2)) == 29).all()
    assert (frames & exam.hidden).reshape(10, -1).any(axis=1).all()
    assert exam.mark(frames & ~exam.hidden, behind_patch=True) == 0
    assert exam.mark(frames | ~exam.hidden, behind_patch=True) == 1
    assert Exam(frames[:1].repeat(CLIP, axis=0)).repeating == (1, 1)


def test_a_skilled_neurons_average_stimulus_covers_its_target(trained):
    lab = trained.labs[0]
    neuron = view_of(lab).default_unit() + 32**2
    average = lab.tally.average_frame(lab.tally.ages(neuron))
    assert average.flat[lab.learner.targets[neuron]] > 0.5 > 10 * average.mean()


def test_the_tally_agrees_with_the_whole_record():
    network, neuron = IntraLearningNetwork(16, rule="emulation"), 300
    counted = tally.Tally(network)
    record = network.ponder(movie(0, 0, 400, 16))
    record[::7, neuron] = True
    for part in np.split(record, [1, 90]):
        counted.add(part, np.zeros(len(part), int))
    for live, whole in zip(counted.scores(), measures.scores(network, record), strict=True):
        assert live[:3] == pytest.approx(whole[:3])
    own, wanted = record[:, 256:], record[:, network.targets[256:]]
    flukes = (own[tally.SHIFT :] & wanted[: -tally.SHIFT]).sum()
    assert counted.scores()[0].control == pytest.approx(2 * flukes / (own.sum() + wanted.sum()))
    steps = np.flatnonzero(record[:, neuron])
    assert (399 - counted.ages(neuron)).tolist() == steps.tolist()
    earlier = record[steps[steps >= 3] - 3, :256].mean(axis=0)
    assert counted.average_frame(399 - steps[steps >= 3] + 3).ravel() == pytest.approx(earlier)


def test_halving_the_counts_does_not_depend_on_batches():
    whole, pieces = small(layers=1, per_target=2), small(layers=1, per_target=2)
    whole.advance(tally.HALF_LIFE + 50)
    for count in tally.HALF_LIFE - 7, 13, 44:
        pieces.advance(count)
    assert digest(state_of(whole)) == digest(state_of(pieces))


def test_linger_holds_the_frame_and_random_starts_a_clip():
    lab = small()
    lab.advance(5)
    before = lab.source.seen
    lab.apply(Command("linger"))
    assert np.array_equal(lab.source.seen, before)
    lab.apply(Command("random"))
    assert lab.source.position == CLIP
    assert lab.source.seen.any()
    assert not np.array_equal(lab.source.seen, before)


def test_a_drawing_sets_off_from_where_it_was_drawn_until_it_is_put_away():
    lab, drawing = small(), np.full((16, 16), -1.0)
    drawing[3:6, 4] = drawing[5, 4:8] = 1
    lab.apply(Command("pick", {"number": 2}))
    lab.apply(Command("show", {"picture": drawing}))
    assert np.array_equal(lab.source.seen, drawing > 0)
    lab.advance(3)
    assert np.array_equal(lab.source.seen, np.roll(drawing > 0, -3, axis=1))
    lab.advance(CLIP)
    assert lab.source.seen.sum() == 6
    lab.apply(Command("put_away"))
    lab.advance(1)
    assert lab.source.seen.sum() > 20


def test_use_first_limits_the_directions_and_one_is_easier_than_eight():
    one, eight = small(use_first=1), small()
    for lab in one, eight:
        lab.advance(800)
    assert one.tally.fired.any(axis=1).tolist() == [True] + [False] * 7
    assert eight.tally.fired.any(axis=1).all()
    assert one.measures()["guessed"] > eight.measures()["guessed"] + 0.05


def test_a_pattern_sets_shapes_move_in_turn():
    lab = small(bundled("patterns") / "letters.txt")
    for shape in lab.source.data["shapes"][1:4]:
        lab.apply(Command("random"))
        lab.advance(MOVING - 1)
        assert lab.source.seen.sum() == shape.sum() > 0


def test_what_it_cannot_take_is_refused(tmp_path):
    np.save(tmp_path / "blank.npy", np.full((2, 5, 5), -1.0))
    with pytest.raises(UserError, match="no shape"):
        small(tmp_path / "blank.npy")
    with pytest.raises(UserError, match="square"):
        Setup.of("layers", size=(32, 16))
    with pytest.raises(UserError, match="multiple of 4"):
        Setup.of("layers", size=(18, 18))
    with pytest.raises(UserError, match="need rule emulation"):
        small(targets="free")


def test_a_run_on_the_screen_leaves_its_exams_to_a_thread_and_gets_the_same_curves(monkeypatch):
    def play(lab, before_batch):
        for batch in range(45):
            if batch == 25:
                lab.apply(Command("tune", {"noise": 5}))
            before_batch(lab)
            lab.advance(20)
        return digest(state_of(lab))

    def as_the_screen_does(lab):
        if job := lab.background_job(stepping=True):
            job()
            assert lab.background_job(stepping=True) is None
        sittings.clear()
        shown.append(lab.shown_measures(running=True)["guessed"])
        lab.untrained()
        assert not sittings

    expected = play(small(), lambda lab: None)
    lab = small()
    sittings = []
    shown = []
    sit = Exam.sit

    def noted(exam, network):
        assert network is not lab.learner
        sittings.append(network)
        return sit(exam, network)

    monkeypatch.setattr(Exam, "sit", noted)
    assert play(lab, as_the_screen_does) == expected
    assert shown[19] != shown[20] == shown[24] != shown[25]  # at the sample, and at once on the new noise
