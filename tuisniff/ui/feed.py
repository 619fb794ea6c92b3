"""Feeds the time-series lab with rows as they arrive from a file or pipe, for `tuisniff watch`.

`Rows` is one batch from the reader. It has `values` (an array for each column, by name), `times` (or None),
`problems` (why each bad row was skipped) and a `note` for the user. A `LiveSession` is a lab with its
history, whose data can grow. The player is the loop that takes the lab's steps and draws them.
"""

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

POLL_SECONDS = 0.1  # between looks at what has arrived
QUEUE_SIZE = 64  # batches that may be read before they are taken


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
    # Put the values, their times, the columns' names and the title into the lab's form of data.
    data = pack(_table(rows), rows.times, list(rows.values), title) | {"live": True}
    session = LiveSession(Setup("series", seed, settings, data).settled())
    feed = RowFeed(session, batches, problems, rows.note)
    # The action has no key and no label. The app performs it once, on opening.
    return session, Action("watch", ("",), "", lambda app: app.run_worker(feed.run(app.player, app.notices)))


class RowFeed:
    """Reads batches of rows in a thread, and adds them to a live session from the event loop."""

    def __init__(self, session: LiveSession, batches: Iterator[Rows], problems: list[str], note: str) -> None:
        self._session = session
        self._note = note  # the reader's remark on the data, until it has been shown
        self._problems = problems  # why each row was skipped, until that has been shown
        self._skipped = 0
        self._arrived: Queue[Rows | Exception | None] = Queue(QUEUE_SIZE)  # None is the end
        Thread(target=self._read, args=[batches], daemon=True).start()

    def _read(self, batches: Iterator[Rows]) -> None:
        """Queue each batch, then any error, and then None. This runs in the thread."""
        try:
            for rows in batches:
                self._arrived.put(rows)
        except Exception as error:
            self._arrived.put(error)
        self._arrived.put(None)

    async def run(self, player: "Player", notices: "Notices") -> None:
        """Start the lab, and give it rows until the input ends or fails."""
        if player.session is self._session:
            player.play()
        more = True
        while more:
            player.wake()
            await asyncio.sleep(POLL_SECONDS)
            await player.tab.labour.rest()
            if self._session.goal is not None:  # it is moving to another step, so no rows may be added
                continue
            revision = self._session.revision  # a counter that rises when the session changes
            try:
                more = self._take()
            except UserError as error:
                more = False
                notices.complain(error, "No longer watching: ")
            self._report(notices)
            if self._session.revision != revision:
                player.draw_soon()
        player.draw_soon()

    def _report(self, notices: "Notices") -> None:
        """Show any new note, and the latest bad row."""
        if self._note:
            notices.say(self._note[0].upper() + self._note[1:])
            self._note = ""
        if self._problems:
            self._skipped += len(self._problems)
            notices.complain(UserError(self._problems[-1]), f"Bad rows, {self._skipped:,} so far: ")
            self._problems.clear()

    def _take(self) -> bool:
        """Give the session what has arrived, and raise any error in it. Return whether more may come."""
        arrived = [self._arrived.get() for _ in range(self._arrived.qsize())]
        batches = [item for item in arrived if isinstance(item, Rows)]
        for rows in batches:
            self._problems += rows.problems
        self._note = next((rows.note for rows in batches if rows.note), self._note)
        if filled := [rows for rows in batches if len(rows)]:
            values = np.concatenate([_table(rows) for rows in filled])
            times = [rows.times for rows in filled if rows.times is not None]
            self._session.extend(values, np.concatenate(times) if times else None)
        for item in arrived:
            if isinstance(item, Exception):
                raise item
        return None not in arrived


def _table(rows: Rows) -> np.ndarray:
    """Return the values as one array of rows by columns."""
    return np.column_stack(list(rows.values.values()))
