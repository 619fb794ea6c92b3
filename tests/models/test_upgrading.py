"""A pickle is for one release. A learner's `state()` carries it to the next."""

import copyreg
import pickle
from pathlib import Path

import numpy as np
import pytest

import tuisniff
from tuisniff.core.errors import UserError
from tuisniff.core.state import digest, unnest
from tuisniff.models import learner as learner_module
from tuisniff.models.learner import Learner
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session

FROZEN = Path(__file__).parent.parent / "sessions" / "frozen"
EXPORTED = {name: getattr(tuisniff, name) for name in tuisniff.__all__}
SAVES = {
    "NeuronBank": ("bank", "bank-lasting"),
    "NeuronStack": ("stack",),
    "OrientationSheet": ("sheet",),
    "ErrorMap": ("anomaly",),
    "IntraLearningNetwork": ("layers",),
    "FeatureHierarchy": ("features",),
    "TemporalPooler": ("pooling-none", "pooling-hold", "pooling-segments", "pooling-union", "pooling-forks"),
    "SeriesDetector": ("series",),
}


def test_no_exported_learner_is_left_out():
    learners = {
        name for name, kind in EXPORTED.items() if isinstance(kind, type) and issubclass(kind, Learner)
    }
    assert SAVES.keys() == learners


@pytest.mark.parametrize(("name", "save"), [(name, save) for name in SAVES for save in SAVES[name]])
def test_a_released_state_restores_into_a_new_learner(name, save):
    saved = savefile.load(FROZEN / f"2-{save}.sniff")
    old = Session.resume(saved).lab.learner
    state = unnest("A.learner", saved.snapshots[-1].state)
    if name == "SeriesDetector":  # its lab has one for each column
        old = old[0]
        state = unnest("0", state)

    learner = eval(repr(old), dict(EXPORTED))
    assert type(learner) is EXPORTED[name]
    assert digest({key: learner.state()[key] for key in state}) != digest(state)
    learner.restore(state)
    learner.check()
    assert digest({key: learner.state()[key] for key in state}) == digest(state)


def test_a_pickle_from_another_release_is_refused_with_the_way_forward(monkeypatch):
    bank = tuisniff.NeuronBank()
    with monkeypatch.context() as patch:
        patch.setattr(learner_module, "_release", lambda: "9.9")
        pickled = pickle.dumps(bank)
    with pytest.raises(UserError, match=r"pickled by tuisniff 9\.9.*restore that state"):
        pickle.loads(pickled)


def test_so_is_one_that_names_no_release(monkeypatch):
    def as_before(learner):
        return copyreg.__newobj__, (type(learner),), learner.__getstate__()

    monkeypatch.setattr(Learner, "__reduce__", as_before)
    with pytest.raises(UserError, match=r"0\.3\.0 or earlier"):
        pickle.loads(pickle.dumps(tuisniff.NeuronStack()))


@pytest.mark.parametrize("rule", ["classic", "lasting"])
def test_an_unpickled_bank_shows_what_it_goes_on_to_learn(rule):
    bank = tuisniff.NeuronBank(rule=rule)
    assert bank.naive.all()
    twin = pickle.loads(pickle.dumps(bank))
    winner = twin.ponder(np.ones((8, 25)))[-1]
    assert not twin.naive[winner]
    assert bank.naive.all()
