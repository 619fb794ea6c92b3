import pytest

from tests.custom.conftest import write as write


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """A function that turns the test into another user, who has run no code."""
    return lambda: monkeypatch.setenv("TUISNIFF_HOME", str(tmp_path / "another home"))
