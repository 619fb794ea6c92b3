import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from scripts import reference
from tuisniff.cli import main
from tuisniff.studies.missions.attempt import Attempt
from tuisniff.ui.actions import keymap
from tuisniff.ui.preferences import read_preferences

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("digits.csv", np.eye(4), delimiter=",")
    Path("long.txt").write_text("abcdefghijklmnopqrstuvwxyz012345 543210zyxwvutsrqponmlkjihgfedcba")
    main(["run", "bank", "--steps", "9", "--save", "run.sniff"])
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)


def test_the_readmes_headless_commands_run(capsys):
    lines = [line for block in blocks(PAGES[0], "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("tuisniff run")]
    assert [main(command) for command in commands] == [0]


def test_the_example_mission_and_config_work(home, tmp_path):
    (tmp_path / "mine.toml").write_text(blocks(ROOT / "docs/reference/missions.md", "toml")[0])
    attempt = Attempt(tmp_path / "mine.toml")
    attempt.play(attempt.mission.solution)
    assert attempt.outcome.stars == 3
    home.mkdir()
    (home / "config.toml").write_text(blocks(ROOT / "docs/reference/terminals.md", "toml")[0])
    assert keymap(read_preferences().keys)["brainwash"].keys == ("B",)


@each_page
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_generated_pages_are_current():
    for path, text in reference.pages().items():
        assert path.read_text() == text, "run python -m scripts.reference"
