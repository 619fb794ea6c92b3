"""What is recorded of a rule's lines is what they did."""

import sys
import textwrap

import numpy as np
import pytest

from tuisniff.labkit.stepper.worked import worked
from tuisniff.models.custom import tracing, watching
from tuisniff.models.custom.files import muted
from tuisniff.models.custom.mistakes import Code
from tuisniff.models.custom.tracing import Recording, record


def recorded(text, *arguments):
    text = textwrap.dedent(text).lstrip()
    names = {"np": np, "muted": muted}
    exec(compile(text, "rule.py", "exec"), names)
    recording = Recording(Code("rule.py", text))
    with record(recording):
        names["f"](*arguments)
    return recording


def story(recording):
    return [(line.statement.first, line.outcome) for line in recording.lines]


def test_each_statement_is_recorded_once_with_what_it_read_and_made():
    text = """
    def f(x):
        # Twice.
        y = np.add(
            x,
            x,
        )
        y[0] = x.sum()
        return [value + 1 for value in y]
    """
    start, double, change, end = recorded(text, np.array([1.0, 2.0])).lines
    assert start.made == ["x"]
    assert (double.statement.top, double.statement.first, double.statement.last) == (2, 3, 6)
    assert (double.read, double.made) == (["x"], ["y"])
    assert double.after["y"].tolist() == [2, 4]
    assert change.after["y"].tolist() == [3, 4]
    assert end.after["return"].tolist() == [4, 5]


def test_state_that_is_changed_through_another_name_or_by_a_call_is_seen():
    class Rule:
        def __init__(self):
            self.weights = np.zeros((2, 2))

    text = """
    def f(self):
        row = self.weights[1]
        row += 3
        np.fill_diagonal(self.weights, 1)
    """
    _, _, through_a_view, by_a_call = recorded(text, Rule()).lines
    assert through_a_view.changes["self.weights"].tolist() == [[0, 0], [3, 3]]
    assert by_a_call.changes["self.weights"].tolist() == [[1, 0], [0, -2]]


def test_conditions_and_loops_say_how_they_went_and_a_long_loop_is_summed_up():
    text = """
    def f():
        total = 0
        for n in range(50):
            if n == 1:
                total += 100
            total += 1
        while total < 0:
            total = 0
    """
    recording = recorded(text)
    turns = [(3, "turn 1"), (4, "false"), (6, ""), (3, "turn 2"), (4, "true"), (5, ""), (6, "")]
    turns += [(3, "turn 3"), (4, "false"), (6, ""), (3, "turns 4 to 50")]
    assert story(recording) == [(1, ""), (2, ""), *turns, (7, "no turns")]
    rest = recording.lines[-2]
    assert (rest.before["total"], rest.after["total"]) == (103, 150)


def test_calls_are_followed_once_and_not_if_they_are_muted():
    text = """
    def g(n):
        return n + 1

    def f():
        with muted():
            g(-1)
        many = [g(n) for n in range(100)]
    """
    given = [int(line.after["n"]) for line in recorded(text).lines if line.statement.first == 1]
    assert given == [0]


def test_a_step_of_too_many_lines_or_bytes_still_ends_and_says_so(monkeypatch):
    monkeypatch.setattr(tracing, "MOST_EVENTS", 100)
    monkeypatch.setattr(watching, "LARGEST", 80)
    text = """
    def f(done):
        large = np.zeros(11)
        for n in range(1000):
            pass
        done.append(n)
    """
    done = []
    tracer = sys.gettrace()
    recording = recorded(text, done)
    assert done == [999]
    assert not recording.is_whole
    assert recording.lines[1].after["large"] == watching.TooLarge((11,))
    assert sys.gettrace() is tracer


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("y = rate * (x - 1)", "0.5 * (-3 - 1) = -2"),
        ("y = x**2", "(-3) ** 2 = 9"),
        ("y = np.maximum(x, rate)", "np.maximum(-3, 0.5) = 0.5"),
        ("y = (x * rate).clip(0, 1)", "(-3 * 0.5).clip(0, 1) = 0"),
        ("y = x / x.sum()", "-3 / x.sum() = 3"),
        ("y = np.cumsum(x * rate)", "np.cumsum(x * 0.5) = -0.5"),  # each number depends on the others
        ("y = x[::-1] + rate", "x[::-1] + 0.5 = 2.5"),
        ("x *= rate", "-3 * 0.5 = -1.5"),
        ("y = x[0] + rate", "2 + 0.5 = 2.5"),
        ("x[0] = rate * 4", "0.5 * 4 = 2"),
        ("x[:1] = rate", ""),
    ],
)
def test_a_line_is_worked_out_in_one_units_numbers_only_where_that_is_true(statement, expected):
    line = recorded(f"def f(x, rate):\n    {statement}", np.array([2.0, -3.0]), 0.5).lines[-1]
    assert worked(line, lambda name, array: array[1]) == expected
