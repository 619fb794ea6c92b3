"""Programs that follow an earlier manual keep working, though today's no longer leads to their modules."""

from pathlib import Path

import pytest

from tests.test_docs import blocks
from tests.test_docs import readers_files as readers_files

PROGRAMS = blocks(Path(__file__).with_name("programs-0.4.0.txt"), "python")


@pytest.mark.parametrize("number", range(len(PROGRAMS)))
def test_each_runs(number, readers_files):
    exec(PROGRAMS[number], {})


def test_the_error_that_it_names_is_where_it_was(readers_files):
    from tuisniff import load_series
    from tuisniff.stimuli.reading import SeveralColumns

    with pytest.raises(SeveralColumns) as raised:
        load_series("metrics.csv")
    assert raised.value.columns == ["load", "errors"]
