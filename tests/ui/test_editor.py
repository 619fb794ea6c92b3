"""`E`, with editors that stop, hang, fail or leave a mess."""

import os
import shlex
import shutil
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.terminal import Terminal
from tuisniff.core.files import bundled
from tuisniff.sessions import savefile
from tuisniff.sessions.autosave import autosaves

PROGRAM = shlex.join([sys.executable, "-m", "tuisniff", "mine.py"])
# It has no #!. Each line that is typed at it is a command, so a test can make it do anything.
EDITOR = 'echo $$ >pid; echo editing; while read -r line; do eval "$line"; done'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(bundled("rules") / "kmeans.py", "mine.py")
    Path("edit").write_text(EDITOR)
    Path("edit").chmod(0o755)


def started(*arguments, **options):
    return Terminal(*arguments, EDITOR="~/edit", HOME=str(Path.cwd()), PS1="ready> ", HISTFILE="", **options)


def edit(terminal):
    """Press `E`, and return the editor's process."""
    start = len(terminal.output)
    terminal.send("E")
    terminal.until(lambda: b"editing" in terminal.output[start:], 20)
    editor = psutil.Process(int(Path("pid").read_text()))
    terminal.send("echo ready $((6 * 7))\r")  # it can read only once it has been given the terminal
    terminal.until(lambda: b"ready 42" in terminal.output[start:], 20)
    return editor


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_under_a_shell_the_editor_is_suspended_interrupted_and_hung_up_on():
    with started(command=("bash", "--norc", "--noprofile", "-i")) as shell:
        shell.send(f"{PROGRAM}\r")
        shell.shows("Neurons")
        (program,) = psutil.Process(shell.process.pid).children()
        try:
            editor = edit(shell)
            assert "Ctrl+C returns to the lab" in shell.text
            for number, stop in enumerate(["\x1a", "kill -STOP $$\r"]):
                shell.send(stop)
                shell.until(lambda: shell.text.rstrip().endswith("ready>"), 20)
                shell.send("fg\r")
                shell.until(lambda: editor.status() != psutil.STATUS_STOPPED)
                shell.send(f"echo back $((40 + {number}))\r")
                shell.shows(f"back 4{number}")
            shell.send("\x03")
            shell.shows("Whenever you save")
            assert has_ended(editor)

            shell.send("ll")
            editor = edit(shell)
            shell.send("trap '' HUP; echo deaf $((6 * 7)); exec sleep 60\r")
            shell.shows("deaf 42")
            shell.hang_up()
            wait_until(lambda: has_ended(program) and has_ended(editor))
            assert savefile.load(autosaves()[0]).now.step == 2
        finally:
            if not has_ended(program):
                program.kill()


def test_with_no_shell_a_stopped_editor_goes_on_and_sigterm_ends_both():
    with started("mine.py") as terminal:
        terminal.shows("Neurons")
        edit(terminal)
        terminal.send("kill -STOP 0; echo back $((6 * 7))\r")
        terminal.until(lambda: "back 42" in terminal.text, 20)
        terminal.send("stty raw -echo; exit 3\r")
        terminal.shows("ended with status 3")

        terminal.send("l")
        editor = edit(terminal)
        assert terminal.cooked
        terminal.send("stty raw -echo\r")
        terminal.until(lambda: not terminal.cooked)
        os.kill(terminal.process.pid, signal.SIGTERM)
        assert terminal.finish() == 0
        assert has_ended(editor)
        assert terminal.cooked
        assert not terminal.modes
        assert savefile.load(autosaves()[0]).now.step == 1


async def test_the_shell_reads_the_editor_and_any_failure_is_named(playing, monkeypatch):
    monkeypatch.setenv("FOLDER", str(Path.cwd()))
    outcomes = {
        "Bob's editor": "check its quotes",
        "no-such-editor --wait": "was not found",
        "./mine.py": "could not be run",
        'COPY=1 cp /dev/null "$FOLDER/ran"; true': "Whenever you save",
    }
    async with playing(rule="kmeans", size=(160, 48)) as user:
        for editor, words in outcomes.items():
            monkeypatch.setenv("VISUAL", editor)
            await user.press("E")
            await user.app.perform(user.app.keymap["reload"])  # as when the watcher first sees the file
            await user.settle()
            assert words in user.screen
    assert Path("ran").exists()
