"""The cost of a frame, beside Textual's other pixel widgets: `python -m benchmarks.pixels`.

Each widget shows the same 156x90 pictures, in true colour, in a real pty. In "all", every pixel changes on
each frame; in "few", 3% do, in scattered 5x5 tiles. The floor is a program that only writes the bytes that
tuisniff wrote. CPU is the whole process's, and the median over frames and interleaved rounds.

A second table has the cost of each lab's own frames.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
import tty
from pathlib import Path

import numpy as np

from tests.terminal import Terminal
from tuisniff.drawing.colours import HEAT, channels

WIDTH = 156
HEIGHT = 90
PEERS = ("rich-pixels", "textual-canvas", "textual-image")
FLOOR = "only writing tuisniff's bytes"
KINDS = "all", "few"
ROUNDS = 5
FRAMES = 11
PAUSE = 0.03  # seconds
MARK = b"\x1b_frame\x1b\\"  # between frames; terminals ignore it


def pictures(kind):
    """The first only fills the screen."""
    chance = np.random.default_rng(0)
    levels = chance.integers(0, len(HEAT), (HEIGHT, WIDTH))
    for _ in range(FRAMES + 1):
        spots = chance.integers(0, (HEIGHT - 5, WIDTH - 5), (round(0.03 * WIDTH * HEIGHT / 25), 2))
        for part in [np.s_[:, :]] if kind == "all" else [np.s_[y : y + 5, x : x + 5] for y, x in spots]:
            levels[part] = (levels[part] + chance.integers(1, len(HEAT), levels[part].shape)) % len(HEAT)
        yield HEAT[levels]


def ours():
    from tuisniff.sessions.session import Session
    from tuisniff.sessions.setup import Setup
    from tuisniff.ui.launch import make_app
    from tuisniff.ui.preferences import Preferences

    app = make_app(Session(Setup.of("bank")), preferences=Preferences(bandwidth="unlimited"))
    app.warm_up = lambda: None

    async def show(picture):
        app.main._paint = lambda canvas: canvas.pixels(0, 0, picture)
        app.output.hurry()
        app.output.turn()
        app.output.stale = False

    return app, show


def peer(name):
    from PIL import Image
    from textual.app import App
    from textual.color import Color
    from textual.widgets import Static

    if name == "rich-pixels":
        from rich_pixels import Pixels

        widget = Static()

        def update(picture):
            widget.update(Pixels.from_image(Image.fromarray(channels(picture))), layout=False)

    elif name == "textual-canvas":
        from textual_canvas import Canvas

        widget = Canvas(WIDTH, HEIGHT)
        shown = np.ones((HEIGHT, WIDTH), np.uint32)

        def update(picture):
            with widget.batch_refresh():
                for colour in HEAT.tolist():
                    changed = np.argwhere((picture == colour) & (picture != shown))[:, ::-1].tolist()
                    widget.set_pixels(changed, Color(*colour.to_bytes(3)))
            shown[:] = picture

    else:
        from textual_image.widget import HalfcellImage

        widget = HalfcellImage()

        def update(picture):
            widget.image = Image.fromarray(channels(picture))

    class Peer(App):
        def compose(self):
            widget.styles.width = WIDTH
            widget.styles.height = HEIGHT // 2
            yield widget

    async def show(picture):
        update(picture)
        drawn = asyncio.Event()
        widget.call_after_refresh(drawn.set)
        await drawn.wait()

    return Peer(), show


async def time_frames(show, films, folder):
    seconds = []
    for frame in [frame for film in films for frame in film]:
        began = time.process_time()
        await show(frame)
        await asyncio.sleep(PAUSE)
        seconds.append(time.process_time() - began)
        os.write(2, MARK)
    (folder / "seconds").write_text(json.dumps(seconds))


def play(name, folder):
    if name == FLOOR:
        tty.setraw(2)

        async def write(frame):
            os.write(2, frame)

        return asyncio.run(time_frames(write, [(folder / "sent").read_bytes().split(MARK)[:-1]], folder))
    app, show = ours() if name == "tuisniff" else peer(name)

    async def pilot(_):
        await asyncio.sleep(0.3)
        await time_frames(show, map(pictures, KINDS), folder)
        app.exit()

    app.run(auto_pilot=pilot)


def measure(name, folder):
    """Milliseconds and kilobytes, for each kind of change."""
    command = (sys.executable, "-m", "benchmarks.pixels", name, str(folder))
    with Terminal(command=command, size=(160, 48), COLORTERM="truecolor") as terminal:
        assert terminal.finish() == 0, terminal.text
    (folder / "sent").write_bytes(terminal.output)
    sizes = [len(frame) / 1e3 for frame in terminal.output.split(MARK)[:-1]]
    times = 1e3 * np.array(json.loads((folder / "seconds").read_text()))
    return np.median(np.reshape([times, sizes], (2, len(KINDS), -1))[..., 1:], axis=-1).T.ravel()


def lab_frame(lab, steps, settings):
    """A frame of a lab that is learning, at 160x48 in 256 colours, with no terminal."""
    from tuisniff.drawing import ansi
    from tuisniff.drawing.canvas import Canvas
    from tuisniff.labkit.view import Look
    from tuisniff.sessions.session import Session
    from tuisniff.sessions.setup import Setup
    from tuisniff.ui.terminal.appearance import adapt

    session = Session(Setup.of(lab, settings=settings))
    look = Look(running=True, fast=True)
    session.advance(steps)
    shown = Canvas(160, 48).cells
    seconds = []
    for _ in range(2 * FRAMES):
        session.advance(13)
        began = time.process_time()
        session.lab.shown_measures(look.running)
        measured = time.process_time()
        canvas = Canvas(160, 48)
        session.sides.board.paint(canvas.window(0, 1, height=43), look)
        canvas.text(1, 45, session.sides.board.view(look).sentence(look.fast))
        cells = adapt(canvas.cells, "256")
        ansi.encode(cells, ansi.differences(shown, cells)).encode()
        shown = cells
        seconds.append((time.process_time() - began, measured - began))
    return 1e3 * np.median(seconds, axis=0)


def labs():
    from benchmarks.watching import print_table
    from tuisniff.labs import LABS

    cases = {lab: (lab, 3000 if lab == "sheet" else 600, {}) for lab in LABS}
    cases["sheet at 256"] = "sheet", 10_000, {"size": 256}
    rounds = np.median([[lab_frame(*case) for case in cases.values()] for _ in range(ROUNDS)], axis=0)
    print_table(
        {
            title: {"From view to bytes, ms": f"{ms:.1f}", "Of which measuring": f"{measuring:.1f}"}
            for title, (ms, measuring) in zip(cases, rounds, strict=True)
        }
    )


def widgets():
    with tempfile.TemporaryDirectory() as folder:
        names = *PEERS, "tuisniff", FLOOR
        rounds = [[measure(name, Path(folder)) for name in names] for _ in range(ROUNDS)]
    rows = dict(zip(names, np.median(rounds, axis=0), strict=True))
    rows["best peer / tuisniff"] = np.min([rows[name] for name in PEERS], axis=0) / rows["tuisniff"]
    rows["tuisniff / only writing"] = rows["tuisniff"] / rows[FLOOR]
    print("| A frame | all: CPU ms | all: kB | few: CPU ms | few: kB |\n|---|---|---|---|---|")
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(f"{figure:.1f}" for figure in row), "|")


def main():
    widgets()
    print()
    labs()


if __name__ == "__main__":
    play(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else main()
