"""Take the manual's pictures from the running program: `python -m scripts.pictures`."""

import asyncio
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.raster import rasterise
from tuisniff.labkit.commands import Command
from tuisniff.labkit.why import paint_stage
from tuisniff.labs import LABS
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.last_step import LastStep
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.ui.launch import make_app

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
STILL = (140, 40)  # cells
FILM = (124, 38)  # cells
FRAME = 130  # milliseconds
LAST_FRAME = 1100  # milliseconds; each scene lingers on its end


def example(lab):
    """The end of the lab's bundled session. That of `layers` is a brainwash, so it runs afresh."""
    if lab == "layers":
        session = Session(Setup.of(lab))
        session.advance(30_024)
    else:
        session = Session.resume(savefile.load(slots.find(lab)))
        session.seek(session.timeline.end)
    return session


def growing(first, last, count):
    """A scene that only runs, slowly at first."""

    def scene(session):
        for step in np.geomspace(first, last, count).astype(int).tolist():
            session.advance(max(step - session.timeline.end.step, 1))
            yield

    return scene


def probing(session):
    session.advance(100)
    for fault in ("", "blob", "extra line", "missing line"):
        session.do(Command("inject", {"fault": fault}))
        yield from range(5)


def scenes():
    return [
        (Setup.of("sheet"), growing(300, 20_000, 26)),
        (Setup.of("features"), growing(60, 3000, 24)),
        (Setup.of("bank", path=Path("rings"), settings={"rule": "gas"}), growing(3, 2000, 24)),
        (Setup.of("anomaly"), probing),
    ]


async def frames(session, size, scene):
    """The screen whenever the scene yields, or else as it stands."""
    app = make_app(session)
    taken = []
    async with app.run_test(size=size):
        await app.tab.warm.wait()
        app.tab.look.running = scene is not None
        for _ in scene(session) if scene else [None]:
            app.main.repaint()
            taken.append(rasterise(app.main.canvas))
        app.tab.look.running = False
    return taken


def shoot(session, size, scene=None):
    """Each in a home of its own, or the screen would offer to resume the one before."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, TUISNIFF_HOME=home):
        return asyncio.run(frames(session, size, scene))


def write_film(path):
    film = []
    durations = []
    for setup, scene in scenes():
        taken = shoot(Session(setup), FILM, scene)
        # One palette for a scene, so that what stays still is stored once.
        sheet = Image.fromarray(np.concatenate(taken[::4] + taken[-1:]))
        palette = sheet.quantize(255)
        film += [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in taken]
        durations += [FRAME] * (len(taken) - 1) + [LAST_FRAME]
    film[0].save(path, save_all=True, append_images=film[1:], duration=durations, loop=0, optimize=True)


def write_code(path):
    """`/` in the sheet, at the line that turns rivals into plasticity."""
    session = Session(Setup.of("sheet"))
    session.advance(3001)
    stages = session.entry.all_stages(LastStep(session).take())
    code = stages[0]
    code.index = next(index for index, line in enumerate(code.lines) if "plasticity" in line.made)
    canvas = Canvas(*STILL)
    paint_stage(canvas, stages, 0)
    rasterise(canvas).save(path, optimize=True)


def write_classifier(path):
    session = Session(Setup.of("model", path=Path("spirals"), settings={"model": "backprop"}))
    session.advance(100_000)
    (still,) = shoot(session, STILL)
    still.save(path, optimize=True)


def main():
    os.environ |= {"TUISNIFF_HOME": os.devnull, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
    for lab in *LABS, "reading":
        (still,) = shoot(example(lab), STILL)
        still.save(PICTURES / f"{lab}.png", optimize=True)
    write_classifier(PICTURES / "classifier.png")
    write_code(PICTURES / "code.png")
    write_film(PICTURES / "tour.gif")


if __name__ == "__main__":
    main()
