"""Take the manual's pictures and its film from the running program: `python -m scripts.pictures`."""

import asyncio
import difflib
import os
import tempfile
from contextlib import asynccontextmanager
from math import inf
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from tests import internals
from tests.user import User
from tuisniff.drawing.canvas import INK, Canvas
from tuisniff.drawing.colours import BAR, BRIGHT, GOLD
from tuisniff.drawing.layout import Pane, frame
from tuisniff.drawing.raster import rasterise
from tuisniff.labkit.stepper.syntax import colour_lines
from tuisniff.labkit.why import paint_stage
from tuisniff.labs import LABS
from tuisniff.sessions import savefile, slots
from tuisniff.sessions.last_step import LastStep
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.ui.launch import make_app
from tuisniff.ui.tab import labour

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
STILL = (140, 40)  # cells
FILM = (112, 40)  # cells
CAPTION_CELL = 12  # pixels across, where the screen's cells have 8
CAPTION_HEIGHT = 44  # pixels
FRAME = 130  # milliseconds
GROWN = 9803  # steps of the sheet; the last shows a line clear of the edges
EDIT = ("self.ring_inner, self.ring_outer)", "14, 26)")
DIFF_PAPERS = {"-": 0x4B1818, "+": 0x14401E, " ": BAR}


def example(lab):
    """The end of the lab's bundled session. That of `layers` is a brainwash, so it runs afresh."""
    if lab == "layers":
        session = Session(Setup.of(lab))
        session.advance(30_024)
    else:
        session = Session.resume(savefile.load(slots.find(lab)))
        session.seek(session.timeline.end)
    return session


@asynccontextmanager
async def playing(session, size):
    """Each in a home of its own, or the screen would offer to resume the one before."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, TUISNIFF_HOME=home):
        app = make_app(session)
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            await user.settle()
            yield user


def screen(user):
    user.app.main.repaint()
    return internals.frame(user.app).copy()


def growing(user, first, last, count):
    """Screens of a run, slowly at first."""
    user.app.say("")
    user.app.tab.look.running = True
    for step in np.geomspace(first, last, count).round().astype(int).tolist():
        user.session.advance(step - user.lab.step)
        yield screen(user)
    user.app.tab.look.running = False


async def stepping(user):
    """Screens of `/`, on the lines of the sheet's rule that lead from a success to its lesson."""
    await user.press("/")
    code = user.app.screen.stages[0]
    screens = []
    for name in "success", "rivals", "plasticity":
        while name not in code.line.made:
            await user.press("right")
        screens.append(screen(user))
    await user.press("escape")
    return screens


def with_diff(canvas, name, old, new):
    """Lay the difference between two texts of a file over a screen, since the editor is another program."""
    rows = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=3))[3:]

    def paint(inside):
        inside.fill(BAR)
        for y, row in enumerate(rows, 1):
            (code,) = colour_lines(row[1:])
            inside.window(0, y, height=1).fill(DIFF_PAPERS[row[0]])
            inside.text(1, y, [(row[0], BRIGHT), *code.spans()])

    height = len(rows) + 4
    canvas = canvas.copy()
    canvas.cells[INK:] = (canvas.cells[INK:] >> 2) & 0x3F3F3F  # a quarter as bright
    box = canvas.window(10, (canvas.height - height) // 2, canvas.width - 20, height)
    box.fill(BAR)
    frame(Pane(name, paint, "the change, as a diff"), box)
    return canvas


async def replaying(user, count):
    """Screens of the replay that follows a save, at about `count` steps."""
    before = user.session
    await user.until(lambda: user.session is not before)
    screens = {}
    while user.session.goal is not None:
        if user.app.tab.warm.is_set():
            screens[user.lab.step] = screen(user)
        await asyncio.sleep(0.002)
    await user.until(lambda: "Replayed" in user.screen)
    await user.settle()
    steps = np.array(list(screens))
    nearest = [steps[abs(steps - step).argmin()] for step in np.geomspace(600, GROWN, count)]
    return [*(screens[step] for step in nearest[:-1]), screen(user)]


def scene(key, words, screens, each=FRAME, last=FRAME):
    """Images under a caption, each with its milliseconds."""
    line = Canvas(FILM[0] * 8 // CAPTION_CELL, 1, BAR)
    line.centre(0, [(f" {key} ", BAR, GOLD), " ", words] if key else words, BRIGHT)
    caption = rasterise(line, CAPTION_CELL)
    images = []
    for picture in map(rasterise, screens):
        image = Image.new("RGB", (picture.width, picture.height + CAPTION_HEIGHT), f"#{BAR:06x}")
        image.paste(caption, (0, (CAPTION_HEIGHT - caption.height) // 2))
        image.paste(picture, (0, CAPTION_HEIGHT))
        images.append(image)
    # One palette for a scene, so that what stays still is stored once.
    palette = Image.fromarray(np.concatenate(images[::4] + images[-1:])).quantize(255)
    images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    return list(zip(images, [each] * (len(images) - 1) + [last], strict=True))


async def editing_a_rule():
    async with playing(Session(Setup.of("sheet")), FILM) as user:
        grown = list(growing(user, 800, GROWN, 12))
        film = scene("", "A map like the visual cortex's grows out of noise", grown, last=700)
        film += scene("/", "Step through its rule, a line at a time", await stepping(user), 1400, 1400)

        await user.press("E")
        await user.settle()
        path = user.app.tab.script.path
        old = path.read_text()
        new = old.replace(*EDIT)
        diff = with_diff(grown[-1], path.name, old, new)
        film += scene("E", "Change one line, so that rivals lie twice as far away", [diff], last=2600)

        path.write_text(new)
        replay = await replaying(user, 16)
        return film + scene(
            "", "Save, and the same history replays. The old curve is grey", replay, last=2000
        )


async def reading_a_story():
    session = Session(Setup.of("pooling", path=Path("story"), settings={"spaces": False}))
    async with playing(session, FILM) as user:
        first, *rest = growing(user, 400, 12_000, 14)
        film = scene("", "Another lab reads a simple story with its spaces taken out", [first], last=1500)
        return film + scene("", "It finds the words, and puts the spaces back", rest, 220, 2400)


async def write_film(path):
    images, durations = zip(*await editing_a_rule(), *await reading_a_story(), strict=True)
    images[0].save(path, save_all=True, append_images=images[1:], duration=durations, loop=0, optimize=True)


async def write_still(path, session):
    async with playing(session, STILL) as user:
        user.app.say("")
        rasterise(screen(user)).save(path, optimize=True)


def write_code(path):
    """`/` in the sheet, at the line that turns rivals into plasticity."""
    session = Session(Setup.of("sheet"))
    session.advance(GROWN)
    stages = session.entry.all_stages(LastStep(session).take())
    code = stages[0]
    code.index = next(index for index, line in enumerate(code.lines) if "plasticity" in line.made)
    canvas = Canvas(*STILL)
    paint_stage(canvas, stages, 0)
    rasterise(canvas).save(path, optimize=True)


def classifier():
    session = Session(Setup.of("model", path=Path("spirals"), settings={"model": "backprop"}))
    session.advance(100_000)
    return session


def main():
    os.environ |= {
        "TUISNIFF_HOME": os.devnull,
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "VISUAL": "true",  # an editor that returns at once
    }
    labour.SLOW_SECONDS = inf  # keep the lab out of its thread, so that a replay can be painted at any time
    for lab in *LABS, "reading":
        session = classifier() if lab == "model" else example(lab)
        asyncio.run(write_still(PICTURES / f"{lab}.png", session))
    write_code(PICTURES / "code.png")
    asyncio.run(write_film(PICTURES / "film.gif"))


if __name__ == "__main__":
    main()
