"""Lists, tuples and dictionaries in a class's state, and the shape of its input."""

from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tuisniff
from tests.internals import lab
from tuisniff import Model, NeuronBank, Rule, UserError
from tuisniff.core.state import digest, freeze
from tuisniff.models.custom import containers
from tuisniff.models.custom.files import Scripts, built_in
from tuisniff.models.custom.model import CustomModel
from tuisniff.models.custom.watching import Watcher
from tuisniff.sessions import savefile
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.sessions.timeline import START

KEYS = st.one_of(st.integers(), st.text(max_size=4), st.binary(max_size=3), st.tuples(st.integers(0, 3)))
LEAVES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**62), 2**62),
    st.floats(allow_nan=False),
    st.text(max_size=4),
    st.integers(0, 9).map(np.int8),
    st.floats(0, 1).map(np.float64),
    st.integers(0, 3).map(np.arange),
)
NESTED = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


class Layered(Model):
    def reset(self, inputs, rng):
        self.first = np.zeros(inputs)
        self.layers = [{"weights": self.first}]

    def learn(self, x, rng):
        self.layers[0]["weights"] += x
        self.layers.append({"weights": x, "age": len(self.layers)})


@given(NESTED)
def test_any_nesting_comes_back_with_its_types_and_order(value):
    state = freeze(containers.flatten({"kept": [value]}), {})
    assert repr(containers.rebuild(state, {})) == repr({"kept": [value]})


@given(LEAVES, LEAVES)
def test_a_long_list_comes_back_too_whether_or_not_its_items_are_alike(item, last):
    value = [deepcopy(item) for _ in range(containers.LONG + 1)] + [last]
    state = freeze(containers.flatten({"kept": value}), {})
    assert repr(containers.rebuild(state, {})) == repr({"kept": value})


def test_a_long_list_of_like_arrays_is_one_entry_and_its_rows_may_be_shared():
    rows = [np.full(2, index) for index in range(100)]
    state = freeze(containers.flatten({"rows": rows, "best": [rows[7]]}), {})
    rebuilt = containers.rebuild(state, {})
    assert len(state) == 2
    assert rebuilt["best"][0] is rebuilt["rows"][7]


def test_a_growing_record_is_checked_only_where_it_is_new():
    record = list(range(1000))
    lengths = {}
    assert len(list(containers.newest_contents("record", record, lengths))) == 1000
    record += [set(), *range(200)]
    newest = dict(containers.newest_contents("record", record, lengths))
    assert (len(newest), newest["record[1000]"]) == (201, set())


def test_an_array_in_two_places_is_still_one_after_a_restore():
    model = CustomModel(Layered, 2)
    model.restore(freeze(model.state(), {}))
    model.ponder([1, 0.5])
    assert model.first.tolist() == [1, 0.5]


def test_looking_cannot_change_what_is_inside_a_list():
    class Meddling(Layered):
        def pictures(self, x):
            self.layers[0]["weights"] += 1

    with pytest.raises(tuisniff.Mistake, match="only reset and learn may change"):
        CustomModel(Meddling, 2).respond([0, 0])


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        ({"a": [np.array([np.nan])]}, r"self.kept\['a'\]\[0\] has become NaN"),
        ([{1}], r"self.kept\[0\] is a set"),
        ({frozenset(): 1}, "key is a frozenset"),
        ([0] * (containers.MAX_ITEMS + 1), "keep only the latest"),
    ],
    ids=["nan", "set", "key", "long"],
)
def test_what_could_not_be_saved_is_refused_by_name(inside, cause):
    class Keeping(Layered):
        def reset(self, inputs, rng):
            self.kept = inside

    with pytest.raises(tuisniff.Mistake, match=cause):
        CustomModel(Keeping, 2)


def test_a_list_that_holds_itself_is_refused():
    class Circular(Layered):
        def reset(self, inputs, rng):
            self.kept = []
            self.kept += [self.kept, self.kept]

    with pytest.raises(tuisniff.Mistake, match="holds itself"):
        CustomModel(Circular, 2)


@pytest.mark.parametrize(
    "layout", [b"{", b"[]", b'{"a": {"item": "gone"}}', b'{"a": {"scalar": ["O", "00"]}}']
)
def test_a_damaged_layout_is_refused(layout):
    model = CustomModel(Layered, 2)
    with pytest.raises(UserError, match="damaged"):
        model.restore(model.state() | {containers.LAYOUT: np.frombuffer(layout, np.uint8)})


KEEPS_A_LIST = """
import numpy as np

class Keeping({parent}):
    def reset(self, *arguments):
        super().reset(*arguments)
        self.tallies = [{{"steps.so.far": np.zeros(1)}}, []]

    def learn(self, *arguments):
        self.tallies[0]["steps.so.far"] += 1
        self.tallies[1].append(np.ones(2))
        return super().learn(*arguments)
"""


@pytest.mark.parametrize("name", ["sheet", "pooling", "anomaly", "layers", "features"])
def test_a_rule_in_any_lab_is_saved_and_rewound_with_its_lists(name, rule_file, tmp_path):
    original = built_in(Setup.of(name).settings["rule"])
    scripts = Scripts()
    rule = scripts.admit(str(rule_file(original.text + KEEPS_A_LIST.format(parent=original.load().__name__))))
    session = Session(Setup.of(name, settings={"rule": rule}, scripts=scripts))
    session.advance(12)
    assert any("steps.so.far" in key and value > 0 for key, value in lab(session).learner.state().items())
    reached = session.sides.digest()
    savefile.save(session.as_saved(), tmp_path / "kept.sniff")
    opened = Session.resume(savefile.load(tmp_path / "kept.sniff"))
    assert opened.sides.digest() == reached
    end = opened.now
    opened.seek(START)
    opened.seek(end)
    opened.recompute()
    assert (opened.drifts, opened.sides.digest()) == ([], reached)


def test_stepping_through_shows_the_arrays_in_a_networks_layers():
    seen = Watcher().look({"self": CustomModel(Layered, 2).runner.instance})
    assert seen["self.layers[0]['weights']"].shape == (2,)


class Shaped(Rule):
    def reset(self, neurons, inputs, rng):
        self.expectations = np.zeros((neurons, inputs))

    def shout(self, x):
        return np.zeros(len(self.expectations))

    def learn(self, x, winner, rng):
        pass

    def measures(self):
        height, width = self.input_shape
        return {"height": height, "width": width}


@pytest.mark.parametrize("name", ["bank", "stack"])
def test_a_rule_can_read_the_shape_of_its_input(name):
    measures = tuisniff.run(name, steps=3, rule=Shaped, size=(7, 4)).measures
    assert (measures["height"], measures["width"]) == (4, 7)


def test_the_shape_is_no_part_of_the_state_and_outlasts_a_restore():
    bank = NeuronBank((2, 3), 1, Shaped)
    assert digest(bank.state()) == digest(NeuronBank(6, 1, Shaped).state())
    bank.restore(bank.state())
    assert bank.runner.instance.input_shape == (2, 3)
    assert tuisniff.run("hopfield", steps=1, size=(7, 4)).learner.input_shape == (4, 7)
