"""The text format of patterns."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuisniff.core.errors import UserError
from tuisniff.core.files import bundled
from tuisniff.stimuli.patterns import Patterns, load_patterns, read_text, save_patterns, write_text

CLASSIC = bundled("patterns") / "classic.txt"
names = st.one_of(st.text('#.+-"7a '), st.text(st.characters().filter(str.isprintable)))
sides = st.sampled_from([1, 2, 3, 5, 64])


@settings(deadline=None, derandomize=True)
@given(st.lists(names, min_size=1, max_size=3), sides, sides)
def test_any_name_and_grey_survives(names, height, width):
    values = np.random.default_rng(0).uniform(-1, 1, (len(names), height, width))
    again = read_text(write_text(Patterns(values, names)).splitlines())
    assert again.names == names
    np.testing.assert_allclose(again.values, values, atol=1 / 16)


def test_halves_are_exact(tmp_path):
    values = np.array([[[-1, -0.5, 0, 0.5, 1]]], np.float32)
    save_patterns(Patterns(values, ["..."]), tmp_path / "greys.txt")
    assert (tmp_path / "greys.txt").read_text() == '"..."\n.-+*#\n'
    assert np.array_equal(load_patterns(tmp_path / "greys.txt").values, values)


def test_notepad(tmp_path):
    (tmp_path / "a.TXT").write_bytes("\ufeff\r\ncafé \r\n#. \r\n \r\n\r\n.#".encode())
    patterns = load_patterns(tmp_path / "a.TXT")
    assert patterns.names == ["café", "pattern 2"]
    assert patterns.values.tolist() == [[[1, -1]], [[-1, 1]]]


def test_rows_may_be_indented_together():
    assert read_text(["a", "  #.", "  .#"]).values.tolist() == [[[1, -1], [-1, 1]]]


def test_a_symbol_names_a_wider_pattern():
    assert read_text(["+", ".#.", "###", ".#."]).names == ["+"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no patterns"),
        (b"a\n###\n##\n", "line 3: this row has 2 pixels"),
        (b"a\n##\n##\n\nb\n##\n", "line 5: this pattern is 2x1"),
        (b"a\n##\n\nb\n", "line 4: 'b' has no rows"),
        (b"##x##\n#####\n", "line 1: 'x' is not a pixel"),
        (b"diag\n#  \n # \n  #\n", "line 3: a space is not a pixel"),
        (b"#\n" * 65, "at most 64x64"),
        (b"#" * 1_000_001, "line 1: a line may have"),
        ("a\n#".encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_name_file_line_and_cause(tmp_path, content, cause):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(UserError, match=f"bad.txt: .*{cause}"):
        load_patterns(tmp_path / "bad.txt")


@pytest.mark.parametrize("size", [(0, 5), (5, 65), (5,), "5x5", (2.5, 5), (4, 4)])
def test_a_wrong_size_is_refused(size):
    with pytest.raises(UserError, match="size"):
        load_patterns(CLASSIC, size)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"No such file.*gone\.png"):
        load_patterns(tmp_path / "gone.png")


def test_text_needs_nothing_heavy():
    script = (
        "import sys; from tuisniff.stimuli.patterns import load_patterns;"
        "print(len(load_patterns(sys.argv[1])), *{'PIL', 'scipy', 'numba', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, CLASSIC], text=True).strip() == "25"
