"""Holds every use of Textual's private names. They are why its version is pinned.

tuisniff writes each frame to the terminal itself, so that it can send only the cells that changed. The
classes here stop Textual from drawing, and give access to its driver and to what it has rendered.
"""

from functools import wraps
from typing import Any, TypeVar, cast

from rich.console import RenderableType
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.renderables.blank import Blank
from textual.screen import Screen
from textual.strip import Strip
from textual.worker import WorkerFailed

__all__ = ["Port", "SelfDrawnApp", "UndrawnScreen", "XTermParser", "strips_of"]
Answer = TypeVar("Answer")


class SelfDrawnApp(App[None]):
    """An app for which Textual lays out and renders, but writes no frame."""

    def rendered(self) -> None:
        """Called when Textual has something new to show."""
        raise NotImplementedError

    @wraps(App._display)  # so that a renamed method is an error, and not an override that is never called
    def _display(self, screen: Screen, renderable: RenderableType | None) -> None:
        """Call `rendered`, where Textual would write to the terminal."""
        if renderable is not None:
            self.rendered()

    @property
    def crash(self) -> BaseException | None:
        """What stopped the app, if anything did."""
        return self._exception.error if isinstance(self._exception, WorkerFailed) else self._exception

    @wraps(App._print_error_renderables)
    def _print_error_renderables(self) -> None:
        """Print no traceback: the caller reports a `crash` in one line."""


class UndrawnScreen(Screen[Answer]):
    """A screen that tells the app when it has changed, and renders only when `strips_of` asks."""

    @wraps(Screen._compositor_refresh)
    def _compositor_refresh(self) -> None:
        """Drop Textual's record of what needs redrawing, and tell the app instead."""
        self._dirty_widgets.clear()
        self._compositor._dirty_regions.clear()
        cast(SelfDrawnApp, self.app).rendered()

    def render(self) -> Any:
        """Return a blank background for the screen."""
        return Blank()


class Port:
    """A running app's connection to its terminal, through Textual's driver."""

    def __init__(self, app: App[None]) -> None:
        self._textual = app

    @property
    def driver(self) -> Driver:
        assert self._textual._driver is not None
        return self._textual._driver

    @property
    def connected(self) -> bool:
        """Whether there is a real terminal, which a headless app lacks."""
        return not self.driver.is_headless

    @property
    def typed(self) -> bool:
        """Whether a key is on its way to the app. Only our own driver can tell."""
        return getattr(self._textual._driver, "typed", False)

    def forget_typing(self) -> None:
        """Clear `typed`, until the driver reads another key or click."""
        if self.typed:
            self.driver.typed = False  # type: ignore[attr-defined]

    @property
    def backlog(self) -> int:
        """How many writes are waiting. At 30, the next one blocks the whole program."""
        return self.driver._writer_thread._queue.qsize() if self.connected else 0  # type: ignore[attr-defined]

    def write(self, frame: str) -> None:
        """Send a frame as a synchronised update, which terminals that can do so show all at once."""
        self._textual._begin_update()
        self.driver.write(frame)
        self._textual._end_update()


def strips_of(screen: Screen) -> list[Strip]:
    """Render a screen, as a strip for each row."""
    return screen._compositor.render_strips()
