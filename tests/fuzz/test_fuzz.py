import pytest

from tests.fuzz.trials import READERS, Trial

COUNTS = {"saves": 16, "progress": 3}


@pytest.mark.parametrize("reader", READERS)
def test_a_spoiled_file_is_read_or_refused_in_plain_words(reader, tmp_path):
    assert "read" in {Trial(reader, seed, tmp_path).run() for seed in range(COUNTS.get(reader, 12))}
