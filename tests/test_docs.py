"""The manual is run: its Python, its commands, and the files that it tells readers to save."""

import json
import re
import shlex
import textwrap
from importlib.util import find_spec
from inspect import getdoc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.main import get_command

import tuisniff
from scripts import reference
from tuisniff.cli import app, main
from tuisniff.labs import LABS
from tuisniff.studies.missions.attempt import LiveAttempt
from tuisniff.studies.missions.handing_in import hand_in
from tuisniff.studies.missions.starting import solve
from tuisniff.ui.actions import keymap
from tuisniff.ui.preferences import read_preferences

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
RULE_TUTORIAL = DOCS / "tutorials" / "your-own-rule.md"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("tuisniff ")]


def links(page):
    """Each as a path, and an anchor that may be empty."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """What the tutorials have a reader save, and stand-ins for the files that they bring."""
    monkeypatch.chdir(tmp_path)
    for page in (DOCS / "tutorials").iterdir():
        for name, text in re.findall(r"Save this as `(.*?)`:\n\n```\w+\n(.*?)```", read(page), re.DOTALL):
            Path(name).write_text(text)
    chance = np.random.default_rng(0)
    pictures = {"photo.jpg": 200, "new/part.png": 32} | {f"good/{number}.png": 32 for number in range(4)}
    for name, side in pictures.items():
        Path(name).parent.mkdir(exist_ok=True)
        Image.fromarray(chance.integers(256, size=(8, 8), dtype=np.uint8)).resize((side, side)).save(name)
    np.savetxt("metrics.csv", chance.random((50, 2)), delimiter=",", header="load,errors")


EXAMPLES = {f"{page.stem}-{n}": code for page in PAGES for n, code in enumerate(blocks(page, "python"), 1)}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_python_example_runs_on_its_own(name, readers_files):
    if "run.sniff" in EXAMPLES[name]:
        main(["run", "bank", "--steps", "9", "--save", "run.sniff"])
    exec(EXAMPLES[name], {})


@pytest.mark.parametrize(
    "name",
    [
        "NeuronStack",
        "OrientationSheet",
        "TemporalPooler",
        "ErrorMap",
        "IntraLearningNetwork",
        "FeatureHierarchy",
        "SeriesDetector",
    ],
)
def test_the_example_in_a_learners_docstring_runs(name):
    learner = getattr(tuisniff, name)
    example = textwrap.dedent(getdoc(learner).split("\n\n")[-1])
    assert f"{name}(" in example
    exec(example, {"np": np, name: learner})


def test_the_figure_of_three_rules_over_five_seeds_takes_ten_lines():
    figure = EXAMPLES["python-1"]
    assert "savefig" in figure
    assert len(figure.splitlines()) <= 10


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_the_commands_run(page, readers_files, monkeypatch):
    def play(session, course=None, **_):
        """In place of the screen. A student wins each mission of a course, and hands it in."""
        for mission in course.glob("*.toml") if course else ():
            attempt = solve(Path("course", mission.name), trust=True)
            Path("handed-in").mkdir(exist_ok=True)
            hand_in(attempt).rename(Path("handed-in", f"{mission.stem}.sniff"))
        return 0

    monkeypatch.setattr("tuisniff.ui.launch.launch", play)
    for command in commands(page):
        assert main(command) == 0, command


@pytest.fixture
def measures(capsys):
    def measures(*arguments):
        assert main(["run", *arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["measures"]

    return measures


def test_the_tutorials_edits_of_the_sheet_give_what_it_says(readers_files, measures):
    def selectivity(rule):
        Path("edited.py").write_text(rule)
        return f"{measures('edited.py', '--steps', '10000')['selectivity']:.2f}"

    rule = read(ROOT / "rules" / "rivalry.py")
    versions = [rule]
    for line in blocks(RULE_TUTORIAL, "py"):
        name = line.split()[0]
        versions.append(re.sub(rf"(?<= {{8}}){name} = .*\n", line, rule))
    assert list(map(selectivity, versions)) == re.findall(r"\b0\.\d\d\b", read(RULE_TUTORIAL))


def test_the_tutorials_pooling_rule_gives_its_table(readers_files, measures):
    rows = re.findall(r"^\| ([\d.]+) \|.*\| (\d+%) \|$", read(RULE_TUTORIAL), re.MULTILINE)
    assert len(rows) == 3
    for loyalty, share in rows:
        named = measures("loyal.py", "--steps", "1500", "--set", f"loyalty={loyalty}")["mid_entry"]
        assert f"{named:.0%}" == share


def test_the_example_mission_and_config_work(home, tmp_path):
    (tmp_path / "mine.toml").write_text(blocks(DOCS / "reference" / "missions.md", "toml")[0])
    attempt = LiveAttempt(tmp_path / "mine.toml")
    attempt.play(attempt.mission.solution)
    assert attempt.outcome.stars == 3
    mission, script = blocks(DOCS / "reference" / "missions.md", "toml")
    (tmp_path / "started.toml").write_text(script + mission)
    assert LiveAttempt(tmp_path / "started.toml").session.now.step == 101
    home.mkdir()
    (home / "config.toml").write_text(blocks(DOCS / "reference" / "terminals.md", "toml")[0])
    assert keymap(read_preferences().keys)["brainwash"].keys == ("B",)


def test_every_link_anchor_and_picture_leads_somewhere():
    broken = [
        f"{page.name}: {path}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_every_page_and_picture_is_linked_to():
    linked = {path for page in PAGES for path, _ in links(page) if path != page}
    assert {path.resolve() for path in DOCS.rglob("*.*")} <= linked


def test_the_pages_that_the_source_cites_exist():
    folders = "benchmarks", "missions", "rules", "scripts", "tests", "tours", "tuisniff"
    sources = [path for name in folders for kind in ("*.py", "*.toml") for path in (ROOT / name).rglob(kind)]
    cited = {page for path in sources for page in re.findall(r"docs/[\w/-]+\.md", read(path))}
    assert cited
    assert {page for page in cited if not (ROOT / page).exists()} == set()


def test_the_modules_that_the_manual_runs_exist():
    cited = {name for page in PAGES for name in re.findall(r"python -m ([a-z_.]+[a-z])\b(?!\.)", read(page))}
    assert {name for name in cited if not find_spec(name)} == set()


def test_every_command_and_option_is_in_the_manual():
    words = set(re.findall(r"[\w-]+", " ".join(map(read, (DOCS / "reference").glob("*.md")))))
    for name, command in get_command(app).commands.items():
        options = [option.opts[0] for option in command.params if option.opts[0].startswith("--")]
        assert {name, *options} <= words


def test_every_public_name_is_in_the_manual():
    words = set(re.findall(r"\w+", " ".join(map(read, (DOCS / "reference").glob("*.md")))))
    assert set(tuisniff.__all__) - words == set()


def test_every_action_and_parameter_is_named_on_its_page():
    def names_on(page):
        return set(re.findall(r"`(\w+)`", read(DOCS / "reference" / page)))

    for entry in LABS.values():
        assert {action.name for action in keymap({}).in_lab(entry) if any(action.keys)} <= names_on("keys.md")
        assert {parameter.name for parameter in entry.lab_class.PARAMETERS} <= names_on("parameters.md")


def test_each_measure_is_defined_once():
    _, *sections = re.split(r"^## (\w+)\n", read(DOCS / "reference" / "measures.md"), flags=re.MULTILINE)
    defined = {
        lab: re.findall(r"^\| `(\w+)`", text, re.MULTILINE)
        for lab, text in zip(sections[::2], sections[1::2], strict=True)
    }
    defined["stack"] += defined["bank"]
    defined["model"].remove("recalled")  # the default model's own
    assert defined.pop("reading") == list(LABS["pooling"].variant.lab_class.MEASURES)
    assert {lab: sorted(names) for lab, names in defined.items()} == {
        lab: sorted(entry.lab_class.MEASURES) for lab, entry in LABS.items()
    }


def test_the_generated_pages_are_current():
    for path, text in reference.pages().items():
        assert read(path) == text, "run python -m scripts.reference"
