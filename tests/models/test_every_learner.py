"""What holds for every learner that the package exports."""

import copy
import pickle
import subprocess
import sys
import threading
import tracemalloc
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import tuisniff
from tuisniff.core import memory
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, freeze
from tuisniff.models.learner import Learner
from tuisniff.stimuli.sequences import encode

EXPORTED = {name: getattr(tuisniff, name) for name in tuisniff.__all__}
CHANCE = np.random.default_rng(0)
PATTERNS = CHANCE.choice([-1, 1], (6, 25))[CHANCE.integers(6, size=60)]
WORDS = encode("abcdefg hijk " * 6, 0)
# A call that makes a learner, and something for it to learn.
INPUTS = {
    "NeuronBank(gain=0.5)": PATTERNS,
    "NeuronBank(rule='lasting', care=True)": PATTERNS,
    "NeuronStack(seed=3, reward=True, any_member=True)": PATTERNS,
    "OrientationSheet(32, ring_inner=4)": CHANCE.random((30, 32, 32)) < 0.1,
    "FeatureHierarchy(24)": CHANCE.random((12, 24, 24)) < 0.1,
    "ErrorMap((16, 20))": CHANCE.random((30, 16, 20)),
    "IntraLearningNetwork(16)": CHANCE.random((30, 16, 16)) < 0.1,
    "IntraLearningNetwork(16, rule='emulation')": np.random.default_rng(0).random((30, 16, 16)) < 0.1,
    "TemporalPooler(columns=200)": WORDS,
    "TemporalPooler(columns=200, rule='forks')": WORDS,
    "SeriesDetector()": CHANCE.random(300),
}
every_learner = pytest.mark.parametrize("call", INPUTS)


def made(call):
    return eval(call, dict(EXPORTED))


def taught(call):
    learner = made(call)
    learner.ponder(INPUTS[call])
    return learner


def test_no_exported_learner_is_left_out():
    learners = {kind for kind in EXPORTED.values() if isinstance(kind, type) and issubclass(kind, Learner)}
    assert {type(made(call)) for call in INPUTS} == learners


@every_learner
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda learner: pickle.loads(pickle.dumps(learner))])
def test_a_copy_goes_on_identically_and_on_its_own(call, duplicate):
    learner = taught(call)
    twin = duplicate(learner)
    before = digest(learner.state())
    twin.ponder(INPUTS[call])
    assert digest(learner.state()) == before != digest(twin.state())
    learner.ponder(INPUTS[call])
    assert digest(learner.state()) == digest(twin.state())


@every_learner
def test_the_repr_makes_a_naive_twin(call):
    twin = made(repr(taught(call)))
    assert (twin.settings, digest(twin.state())) == (made(call).settings, digest(made(call).state()))


def test_the_repr_shows_what_was_tuned():
    bank = tuisniff.NeuronBank(neurons=9)
    bank.tune(gain=2)
    assert repr(bank) == "NeuronBank(inputs=25, neurons=9, rule='classic', seed=0, gain=2.0)"


@every_learner
def test_calls_from_three_threads_take_turns(call):
    shared = taught(call)
    alone = taught(call)
    copies = []
    batch = INPUTS[call]

    def work():
        for _ in range(2):
            shared.ponder(batch)
            copies.append(copy.deepcopy(shared))

    threads = [threading.Thread(target=work, daemon=True) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    between_calls = set()
    for _ in range(6):
        alone.ponder(batch)
        between_calls.add(digest(alone.state()))
    assert len(copies) == 6
    assert {digest(twin.state()) for twin in copies} <= between_calls
    assert digest(shared.state()) == digest(alone.state())


def opened(call, state):
    learner = made(call)
    learner.restore(state)
    learner.check()
    return learner


@every_learner
def test_a_damaged_state_is_refused_or_does_no_harm(call):
    good = freeze(taught(call).state(), {})
    chance = np.random.default_rng(0)
    opened(call, good)
    for name, value in good.items():
        if isinstance(value, np.ndarray):
            damaged = [np.frombuffer(chance.bytes(value.nbytes), value.dtype).reshape(value.shape)]
            damaged.append(chance.permutation(value.ravel()).reshape(value.shape))
        else:
            damaged = [type(value)(number) for number in (-1, 2**70)]
        for wrong in damaged:
            try:
                learner = opened(call, good | {name: wrong})
            except UserError:
                continue
            with np.errstate(all="ignore"):
                learner.ponder(INPUTS[call][:8])


@every_learner
@pytest.mark.parametrize("number", [np.nan, np.inf])
def test_a_state_with_a_number_that_is_not_finite_is_refused(call, number):
    good = freeze(taught(call).state(), {})
    for name, value in good.items():
        if np.asarray(value).dtype.kind == "f":
            with pytest.raises(UserError, match="the saved"):
                opened(call, good | {name: value + number})


@pytest.mark.parametrize(
    ("learner", "name", "number"),
    [
        ("NeuronBank(gain", "confidence", 1.5),
        ("NeuronBank(gain", "moment", -1),
        ("NeuronBank(rule", "records", -3),
        ("NeuronStack", "feeders", 10),
        ("NeuronStack", "upper.dendrites", 2),
        ("OrientationSheet", "wipes", -2),
        ("IntraLearningNetwork", "signals", 1e30),
        ("TemporalPooler", "layer0.distal.sources", 1600),
        ("TemporalPooler", "layer1.now.winners", 5),
        ("TemporalPooler", "layer1.now.pooling", -1),
    ],
)
def test_a_value_out_of_range_is_refused(learner, name, number):
    call = next(call for call in INPUTS if call.startswith(learner))
    state = made(call).state()
    state[name] = np.full_like(state[name], number) if np.ndim(state[name]) else number
    with pytest.raises(UserError, match="the saved"):
        opened(call, state)


@pytest.mark.parametrize(
    "call",
    [
        "NeuronBank(1000, 3000)",
        "NeuronBank(1000, 3000, 'lasting')",
        "OrientationSheet(144)",
        "IntraLearningNetwork(28, seed=91, rule='emulation')",
        "TemporalPooler(columns=1500, layers=3)",
        "TemporalPooler(columns=4000, rule='forks')",
    ],
)
def test_a_learner_is_refused_unbuilt_only_where_it_would_hardly_fit(call, monkeypatch):
    tracemalloc.start()
    try:
        monkeypatch.setattr(memory, "available", lambda: 0)
        with pytest.raises(
            UserError, match=r"needs about \d+ MB of memory, and 0 MB is free; (lower|use fewer)"
        ):
            made(call)
        assert tracemalloc.get_traced_memory()[1] < 2**20
        monkeypatch.undo()
        made(call).state()  # some of it may wait until it is needed
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(memory, "available", lambda: 1.6 * peak)
    made(call)
    monkeypatch.setattr(memory, "available", lambda: 0.85 * peak)
    with pytest.raises(UserError):
        made(call)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to a limit on the address space")
def test_a_limit_on_the_address_space_counts():
    script = """
import resource, tuisniff
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
tuisniff.NeuronBank(1000, 100_000)
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False).stderr
    assert "UserError: NeuronBank(inputs=1000, neurons=100000" in said
    assert "needs about 763 MB" in said


@every_learner
def test_in_a_notebook_it_shows_what_it_has_learned(call):
    naive, learned = (np.asarray(Image.open(BytesIO(one._repr_png_()))) for one in (made(call), taught(call)))
    assert 100 < max(learned.shape) <= 640
    assert not np.array_equal(naive, learned)


def test_a_banks_picture_in_a_notebook_is_its_expectations():
    bank = tuisniff.NeuronBank(inputs=6, neurons=1)
    bank.ponder([[1, 1, -1, -1, -1, 1]] * 20)
    red = np.asarray(Image.open(BytesIO(bank._repr_png_())))[80::160, 80::160, 0]
    assert (red[:2, :3] < 128).tolist() == [[True, True, False], [False, False, True]]
