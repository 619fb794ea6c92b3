"""The inner names that tests of pictures, the player and the workspace use, so that a rename is one edit."""

from types import SimpleNamespace

import numpy as np
from textual.geometry import Region

from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Inspect, Look
from tuisniff.labs import LABS as LABS
from tuisniff.sessions.recent import RecentSteps
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup
from tuisniff.studies.export import export as export
from tuisniff.ui import player
from tuisniff.ui.workspace import Workspace

# Sessions.


def start(name, path=None, **settings):
    return Session(Setup.of(name, path=path, settings=settings))


def do(session, verb, **arguments):
    session.do(Command(verb, arguments))


def lab(session, side=0):
    return session.sides.labs[side]


def learner(session, side=0):
    return lab(session, side).learner


def history(session, measure, side=0):
    """A measure at each step that was sampled, and now."""
    return np.append(lab(session, side).curves[measure], lab(session, side).measures()[measure])


def patterns(session):
    return lab(session).source.patterns.values


def clean_input(session):
    return lab(session).source.clean


def seen_input(session):
    """The last input, noise and all."""
    return lab(session).seen() if session.entry.name == "anomaly" else lab(session).source.seen


def winner(session):
    return lab(session).watch.winner


def orientation_map(session):
    return lab(session).map()


def recent_columns(session):
    """(steps, layers, columns): why each column was active, the latest step last."""
    return lab(session).activity


def word_similarity(session):
    return lab(session).similarity


def snapshots(session):
    return [snapshot.state for snapshot in session.timeline.snapshots]


# Painting.


def views(session):
    return session.entry.view_class.VIEWS


def paint(session, size=(120, 36), view=None, inspect=None, maximise=""):
    """The lab's board as a canvas."""
    look = Look(views(session).index(view) if view else 0, inspect, focus=maximise, maximised=bool(maximise))
    canvas = Canvas(*size)
    tool = None if inspect is None else session.sides.board.view(look, *size).inspector(inspect)
    RecentSteps(session).supply(look, *size)
    session.sides.board.paint(canvas, look, tool)
    return canvas


def unit_under(canvas, x, y):
    """The unit that a click on a cell would inspect."""
    spot = canvas.spot_at(x, y, "click")
    answer = spot.act(x - spot.x, y - spot.y)
    return answer.unit if isinstance(answer, Inspect) else None


# The app.


def screen(app):
    app.main.catch_up()
    return app.main.canvas


def frame(app):
    """The screen with any dialog on top, as the terminal is sent it."""
    return app._frame()[0]


def drawing(app):
    return app.tab.sketch.values


def set_clock(monkeypatch, clock):
    monkeypatch.setattr(player, "perf_counter", clock)


async def take_turn(app):
    """Let the player compute what is due. Return the seconds that it would then sleep."""
    return await app.player._compute()


def choose(app, changed, focus, cells):
    """Which changed cells go into a frame that has room for so many. `focus` is x, y, width and height."""
    pixels = np.full(changed.shape, ord("▀"))
    return np.any(app.output._chooser.choose(changed, pixels, pixels, Region(*focus), cells), axis=0)


def frames(app, allowance, afresh=True):
    """What the terminal is sent to bring it up to date, a frame at a time, with so many bytes to a frame."""
    written = []
    display = app.output
    if afresh:
        display.forget()
    app.main.catch_up()
    real = app._driver
    driver = SimpleNamespace(is_headless=False, is_inline=False, write=written.append, flush=lambda: None)
    while True:
        app._driver = driver
        try:
            display._send(allowance)
        finally:
            app._driver = real
        if not written:
            return
        yield "".join(written)
        written.clear()


def workspace(session, budget):
    return Workspace(session, budget)


def switch(workspace, name):
    """Bring a lab into view, and return its session."""
    workspace.switch(name)
    return workspace.tab.session
