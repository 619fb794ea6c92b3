"""Parsing, nudging and showing parameters."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Parameter, Parameters, parse_size

NOISE = Parameter("noise", 0.0, "", 0, 100, 5, unit="%")
COUNT = Parameter("use_first", 6, "", 1, 25)
SWITCH = Parameter("care", False, "")
RULE = Parameter("rule", "a", "", choices=("a", "b"))
ALL = Parameters(NOISE, COUNT, SWITCH, RULE)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("noise", "15", 15.0),
        ("NOISE", " 15 % ", 15.0),
        ("use-first", "7.0", 7),
        ("use first", np.int64(3), 3),
        ("care", "On", True),
        ("care", np.False_, False),
        ("rule", "B", "b"),
    ],
)
def test_values_are_read_as_people_type_them(name, typed, value):
    (parsed,) = ALL.parse({name: typed}).values()
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "typed", "allowed"),
    [
        ("noise", "101", "from 0 to 100"),
        ("noise", "nan", "from 0 to 100"),
        ("use_first", "2.5", "a whole number from 1 to 25"),
        ("care", "maybe", "on or off"),
        ("rule", "c", "a or b"),
        ("nose", "1", "noise, use_first, care, rule"),
    ],
)
def test_a_refusal_says_what_is_allowed(name, typed, allowed):
    with pytest.raises(UserError, match=allowed):
        ALL.parse({name: typed})


@given(st.sampled_from(list(ALL)), st.lists(st.sampled_from([-1, 1]), max_size=40))
def test_nudging_stays_in_range_and_what_is_shown_reads_back(parameter, presses):
    value = parameter.default
    for by in presses:
        value = parameter.nudge(value, by)
    assert parameter.parse(parameter.show(value)) == value


def test_sizes():
    assert [parse_size(text) for text in ("8x6", " 8 X 6", "8×6", "8")] == [(8, 6)] * 3 + [(8, 8)]
    with pytest.raises(UserError, match="such as 8x8"):
        parse_size("big")
