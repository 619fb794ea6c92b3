"""A log that is followed through its rotations."""

import io
import os
from types import SimpleNamespace

import pytest

from tuisniff.core.errors import UserError
from tuisniff.stimuli.series import following, load_series
from tuisniff.stimuli.series.stream import SeriesStream
from tuisniff.stimuli.series.tail import tail


class Finished(Exception):
    """Ends the following of a file, which otherwise goes on for ever."""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.csv"


@pytest.fixture
def follow(path, monkeypatch):
    monkeypatch.delattr(os, "pread", raising=False)  # as on Windows

    def follow(text, *changes, column="a"):
        """Follow a file, call each of `changes` when the reader has caught up, and return what it read."""
        path.write_text(text)
        left = list(changes)

        def sleep(seconds):
            if not left:
                raise Finished
            left.pop(0)()

        monkeypatch.setattr(following, "time", SimpleNamespace(sleep=sleep))
        found = SimpleNamespace(values=[], numbers=[], problems=[], notes=[])
        try:
            for rows in tail(io.FileIO(path), [column], path):
                found.values += [value for values in rows.values.values() for value in values]
                found.numbers += rows.numbers.tolist()
                found.problems += rows.problems
                found.notes += filter(None, [rows.note])
        except Finished:
            return found

    return follow


@pytest.fixture(params=["in place", "renamed"])
def rewrite(request, path):
    """Provide a function that makes a change which gives the file a new text, in either of two ways."""
    spare = path if request.param == "in place" else path.with_suffix(".tmp")

    def rewrite(text):
        spare.write_text(text)
        spare.replace(path)

    return lambda text: lambda: rewrite(text)


def write_at(path, place, text):
    """Return a change that writes at an offset, as a writer that does not append would."""

    def write():
        with path.open("r+") as file:
            file.seek(place)
            file.write(text)

    return write


def log(values, row="2024-03-01 {h:02}:00,{v},7\n", header="time,a,b\n", late=0):
    """Return a log with a row for each value v. Its hour h is the same number, unless the clock is `late`."""
    return header + "".join(row.format(h=value - late, v=value) for value in values)


def test_a_half_written_line_waits_and_is_dropped_with_its_file(follow, path, rewrite):
    found = follow("a\n1\n2\n3", write_at(path, 7, "4\n9"), rewrite("5\n"), rewrite("a\n6\n7\n"))
    assert found.values == [1, 2, 34, 5, 6, 7]


RECORD = '{{"time": "2024-03-01T{h:02}:00", "a": {v}}}\n'
ROTATIONS = {
    "columns move": (log(range(4)), log(range(4, 9), "7,{v},2024-03-01 {h:02}:00\n", "b,a,time\n")),
    "no header": (log(range(4)), log(range(4, 9), header="")),
    "overlap": (log(range(4)), log(range(2, 9))),
    "overlap of one": (log(range(4)), log(range(3, 9))),
    "longer copy": (log(range(4)), log(range(9))),
    "longer copy, no times": (log(range(4), "{v}\n", "a\n"), log(range(9), "{v}\n", "a\n")),
    "last time wrong": (log(range(3)) + "2042-03-01 03:00,3,7\n", log(range(4, 9))),
    "clocks go back": (log(range(4)), log(range(4, 9), late=2)),
    "clock reset": (log(range(4)), log(range(4, 9), "1970-01-01 {h:02}:00,{v},7\n")),
    "records": (log(range(4), RECORD, ""), log(range(2, 9), RECORD, "")),
}


@pytest.mark.parametrize(("old", "new"), ROTATIONS.values(), ids=ROTATIONS)
def test_a_rotation_gives_each_row_once(follow, rewrite, old, new):
    found = follow(old, rewrite(new))
    assert found.values == list(range(9))
    assert found.numbers == list(range(1, 10))
    assert found.problems == []
    assert len(found.notes) == (0 if new.startswith(old) else 1)


def test_a_wrong_time_within_a_log_is_named_and_hides_no_row(follow):
    found = follow(log(range(3)) + "2042-03-01 03:00,3,7\n" + log(range(4, 9), header=""))
    assert found.values == list(range(9))
    assert found.problems == ["line 6: its time is out of order; sort the rows by time"]


def test_one_step_back_at_the_start_is_not_a_log_with_its_newest_row_first(follow, path):
    old = log([5, 0])
    assert follow(old, write_at(path, len(old), log([1, 2], header=""))).values == [5, 0, 1, 2]
    with pytest.raises(UserError, match="cannot be followed"):
        follow(log([5, 4, 3]))


@pytest.mark.parametrize("seen_empty", [False, True])
def test_a_writer_that_keeps_its_place_in_an_emptied_file_is_followed(follow, path, seen_empty):
    old = "a\n101\n102\n1"

    def empty():
        os.truncate(path, 0)

    write = write_at(path, len(old), "03\n104\n")

    def empty_and_write():
        empty()
        write()

    found = follow(old, empty, write) if seen_empty else follow(old, empty_and_write)
    assert found.values == [101, 102, 103, 104]
    assert found.problems == []


@pytest.mark.parametrize("hole", [200, 2_500_000])
def test_nuls_of_any_length_are_passed_over(follow, path, rewrite, hole):
    new = "\0" * hole + log(range(4, 9), header="")
    found = follow(log(range(4)), rewrite(new))
    assert found.values == list(range(9))
    assert found.problems == []
    assert load_series(path, 2).values.tolist() == list(range(4, 9))
    stream = SeriesStream([2])
    stream.feed(new[: hole + 5])
    assert stream.feed(new[hole + 5 :]).values["column 2"].tolist() == list(range(4, 9))


def test_an_emptied_file_may_be_given_the_same_values_again(follow, path):
    found = follow("a\n1\n1\n", lambda: path.write_text(""), lambda: path.write_text("a\n1\n1\n"))
    assert found.values == [1, 1, 1, 1]


def test_a_label_that_no_row_has_is_pointed_out(follow):
    assert follow(log(range(12)), column="a where b=8").notes == ["so far there is no row of a where b=8"]
