import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from unittest.mock import Mock

import pytest

from tuisniff.cli import main
from tuisniff.sessions import savefile
from tuisniff.sessions.autosave import autosaves
from tuisniff.sessions.session import Session


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line and status == 0 else (status, out, err)

    return run


def test_run_reports_what_was_learned(run):
    result = run("run bank --steps 300 --set noise=15 --json")
    assert list(result) == ["lab", "step", "digest", "measures"]
    assert (result["lab"], result["step"], result["measures"]["held"]) == ("bank", 300, 6)
    assert result == run("run bank --steps 300 --set noise=15% --seed 0 --json")
    assert result["digest"] != run("run bank --steps 300 --set noise=15 --seed 1 --json")["digest"]
    assert result["digest"] in run("run bank --steps 300 --set noise=15")[1]


def test_resuming_gives_the_same_digest_and_passes_the_check(run):
    run("run bank --steps 101 --set noise=30 --save a.sniff")
    resumed = run("run --resume a.sniff --steps 236 --save a.sniff --json")
    assert resumed == run("run bank --steps 337 --set noise=30 --json")
    checked = run("replay a.sniff --check --json")
    assert checked == resumed | {"compared": checked["compared"], "drifted": []}
    assert checked["compared"] >= 2


@pytest.mark.parametrize("name", ["data.csv", "notes.sniff"])
def test_saving_never_overwrites_another_kind_of_file(run, tmp_path, name):
    (tmp_path / name).write_text("0,1,1,0")
    assert "not a tuisniff session" in run(f"run bank --steps 1 --save {name}")[2]
    assert (tmp_path / name).read_text() == "0,1,1,0"


def test_a_session_that_a_save_replaces_is_kept_and_the_mode_stays(run, tmp_path, home):
    run("run bank --steps 1 --save a.sniff")
    (tmp_path / "a.sniff").chmod(0o600)
    first = (tmp_path / "a.sniff").read_bytes()
    said = run("run bank --steps 2 --save a.sniff")[1]
    (kept,) = (home / "trash").iterdir()
    assert (kept.read_bytes(), kept.name in said) == (first, True)
    assert (tmp_path / "a.sniff").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("line", ["run bank --steps 1 --save pipe.csv", "export bank pipe.csv"])
def test_a_pipe_is_not_replaced(run, tmp_path, line):
    os.mkfifo(tmp_path / "pipe.csv")
    assert "not an ordinary file" in run(line)[2]
    assert (tmp_path / "pipe.csv").is_fifo()


def test_a_file_named_like_a_slot_is_a_file(run, tmp_path):
    run("run bank --steps 4 --save ./3")
    assert run("run --resume ./3 --steps 0 --json")["step"] == 4
    assert "slot 3 is empty" in run("open 3")[2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_run_that_is_stopped_still_saves_and_prints(run, monkeypatch, number):
    def advance_once(session, steps, seconds):
        signal.raise_signal(number)
        return advance(session, 7)

    advance = Session.advance
    monkeypatch.setattr(Session, "advance", advance_once)
    status, out, _ = run("run bank --steps 1000 --save a.sniff")
    assert (status, "bank at step 7," in out) == (128 + number, True)
    assert savefile.describe(Path("a.sniff"))[0].step == 7


def test_a_run_whose_save_fails_prints_its_measures_and_is_kept_as_an_autosave(run, monkeypatch):
    def advance_and_remove(session, steps, seconds):
        Path("gone").rmdir()
        return advance(session, steps)

    advance = Session.advance
    monkeypatch.setattr(Session, "advance", advance_and_remove)
    Path("gone").mkdir()
    status, out, err = run("run bank --steps 9 --save gone/a.sniff")
    assert (status, "accuracy" in out, autosaves()[0].name in err) == (1, True, True)
    assert savefile.load(autosaves()[0]).now.step == 9


@pytest.mark.parametrize(
    ("error", "words"), [(MemoryError(), "not enough memory"), (EOFError("ran out"), "crash.log")]
)
def test_no_failure_is_silent_or_raw(run, monkeypatch, error, words):
    monkeypatch.setattr(Session, "advance", Mock(side_effect=error))
    status, _, err = run("run bank --steps 1")
    assert (status, words in err, err.strip().count("\n")) == (1, True, 0)


def test_it_tells_its_version(run):
    assert run("--version") == (0, f"tuisniff {version('tuisniff')}\n", "")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("s", {"sweep", "sheet", "stack"}),
        ("sheet --se", {"--seed", "--set"}),
        ("run sheet --set su", {"suppression="}),
    ],
)
def test_the_shell_completes_commands_labs_options_and_parameters(capsys, monkeypatch, typed, offered):
    monkeypatch.setenv("_TUISNIFF_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"tuisniff {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    with pytest.raises(SystemExit):
        main([])
    words = set(capsys.readouterr().out.split())
    assert offered <= words
    assert all(word.startswith(typed.split()[-1]) for word in words)


def test_a_slot_is_exported_by_its_number(run, tmp_path):
    run("run bank --steps 5 --save 2")
    assert run("export 2 out.csv") == (0, "", "")
    assert (tmp_path / "out.csv").read_text().startswith("step,held,accuracy")


def test_a_file_that_an_export_replaces_is_kept(run, tmp_path, home):
    (tmp_path / "mine.csv").write_text("precious")
    assert "trash" in run("export bank mine.csv")[1]
    assert [path.read_text() for path in (home / "trash").iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("bnak", "choose from bank"),
        ("run bnak --steps 1", "choose from bank"),
        ("--bogus", "--bogus"),
        ("run bank", "--steps"),
        ("run bank --steps -1", "--steps"),
        ("run bank --steps 1 --set nose=1", "choose from noise, use_first"),
        ("run bank --steps 1 --set noise=150", "from 0 to 100"),
        ("run bank --steps 1 --set use_first=26", "from 1 to 25"),
        ("run bank --steps 1 --set noise", "NAME=VALUE"),
        ("run bank --steps 1 --size 5y5", "such as 8x8"),
        ("run bank --steps 1 --seed -1", "from 0"),
        ("run bank --steps 1 --data missing.txt", "missing.txt"),
        ("run bank --steps 1 --save nowhere/a.sniff", "cannot write"),
        ("open 4", "slot 4 is empty"),
        ("replay missing.sniff --check", "give a slot"),
        ("bank", "needs a terminal"),
    ],
)
def test_a_mistake_gets_one_line_with_the_cure(run, line, cure):
    status, out, err = run(line)
    assert (bool(status), out, err.count("\n")) == (True, "", 1)
    assert cure in err


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import tuisniff; tuisniff.NeuronBank().ponder([0] * 25)", "textual"),
        ("from tuisniff.cli import main; main(['--help'])", "numpy numba textual"),
        ("import tuisniff.ui.app, tuisniff.labs.bank.lab", "numba scipy PIL"),
    ],
)
def test_nothing_heavy_is_imported_early(code, absent):
    check = f"{code}\nimport sys\nassert not set({absent.split()}) & sys.modules.keys()"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("command", ["play bank", "open bank", "replay bank"])
def test_the_terminal_options_reach_the_screen(command, monkeypatch):
    launch = Mock(return_value=0)
    monkeypatch.setattr("tuisniff.ui.launch.launch", launch)
    options = "--memory 3 --bandwidth 30k --colours 16 --glyphs ascii --theme light"
    assert main(f"{command} {options}".split()) == 0
    expected = {"budget": 3 * 2**20, "bandwidth": "30k", "colours": "16", "glyphs": "ascii", "theme": "light"}
    assert {name: launch.call_args.kwargs[name] for name in expected} == expected
