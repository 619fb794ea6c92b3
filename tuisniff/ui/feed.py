"""Rows that arrive while the screen is open."""

import asyncio
from collections.abc import Iterator
from queue import Queue
from threading import Thread
from typing import TYPE_CHECKING

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.core.parameters import Settings
from tuisniff.labkit.sources.series import pack
from tuisniff.sessions.live import LiveSession
from tuisniff.sessions.setup import Setup
from tuisniff.stimuli.series.stream import Rows
from tuisniff.ui.action import Action

if TYPE_CHECKING:
    from tuisniff.ui.notices import Notices
    from tuisniff.ui.player import Player

EVERY = 0.1  # seconds between looks at what has arrived
AHEAD = 64  # batches that may be read before they are taken


def open_live(
    batches: Iterator[Rows], title: str, seed: int, settings: Settings
) -> tuple[LiveSession, Action]:
    """Wait for the first row. Return a session on it, and the action that plays it and feeds it the rest."""
    problems: list[str] = []
    for rows in batches:
        problems += rows.problems
        if len(rows):
            break
    else:
        raise UserError(problems[0] if problems else "there was no row that could be read")
    data = pack(_table(rows), rows.times, list(rows.values), title) | {"live": True}
    session = LiveSession(Setup("series", seed, settings, data).settled())
    feed = Feed(session, batches, problems, rows.note)
    return session, Action("watch", ("",), "", lambda app: app.run_worker(feed.run(app.player, app.notices)))


class Feed:
    def __init__(self, session: LiveSession, batches: Iterator[Rows], problems: list[str], note: str) -> None:
        self._note = note
        self._session = session
        self._problems = problems
        self._skipped = 0
        self._arrived: Queue[Rows | Exception | None] = Queue(AHEAD)  # None is the end
        Thread(target=self._read, args=[batches], daemon=True).start()

    def _read(self, batches: Iterator[Rows]) -> None:
        try:
            for rows in batches:
                self._arrived.put(rows)
        except Exception as error:
            self._arrived.put(error)
        self._arrived.put(None)

    async def run(self, player: "Player", notices: "Notices") -> None:
        if player.session is self._session:
            player.play()
        more = True
        while more:
            player.wake()
            await asyncio.sleep(EVERY)
            if self._session.goal is not None:
                continue
            revision = self._session.revision
            try:
                more = self._take()
            except UserError as error:
                more = False
                notices.complain(error, "No longer watching: ")
            if self._note:
                notices.say(self._note[0].upper() + self._note[1:])
                self._note = ""
            if self._problems:
                self._skipped += len(self._problems)
                notices.complain(UserError(self._problems[-1]), f"Bad rows, {self._skipped:,} so far: ")
                self._problems.clear()
            if self._session.revision != revision:
                player.touch()
        player.touch()

    def _take(self) -> bool:
        """Hand the session what has arrived. Return whether more may come."""
        arrived = [self._arrived.get() for _ in range(self._arrived.qsize())]
        self._problems += [problem for rows in arrived if isinstance(rows, Rows) for problem in rows.problems]
        self._note = next((r.note for r in arrived if isinstance(r, Rows) and r.note), self._note)
        if batches := [rows for rows in arrived if isinstance(rows, Rows) and len(rows)]:
            times = [rows.times for rows in batches if rows.times is not None]
            self._session.extend(
                np.concatenate([*map(_table, batches)]), np.concatenate(times) if times else None
            )
        for failure in arrived:
            if isinstance(failure, Exception):
                raise failure
        return None not in arrived


def _table(rows: Rows) -> np.ndarray:
    return np.column_stack(list(rows.values.values()))
