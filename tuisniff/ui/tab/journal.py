"""The list of a session's actions, while the user edits it.

A session is a lab with its history, and a moment is a point in that history. A `Row` is one action. A seek is
a move to another moment, and `session.aim` starts one. An edit replaces some rows, and then seeks the new end
of the history, which plays all that follows them again.
"""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace

from tuisniff.core.errors import UserError
from tuisniff.labkit.commands import Command
from tuisniff.labkit.lab import Lab
from tuisniff.labkit.view import Look
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.sessions.journal import Row, boundaries, future_of, grouped, rows_of
from tuisniff.sessions.session import Session
from tuisniff.sessions.sides import Sides
from tuisniff.sessions.timeline import START, Moment
from tuisniff.sessions.undo import Change

QUICK_SECONDS = 0.02  # of a replay that are done at once, so that a short one shows no frames on its way


class Journal:
    """The rows and the cursor. Place 0 is the start, and place N is the Nth row and the moment it ends."""

    def __init__(self, session: Session, look: Look) -> None:
        self._session = session
        self._look = look
        self.is_open = False
        self.rows: list[Row] = []
        self.moments = [START]  # of each place
        self.cursor = 0
        self.replacing = False  # whether the next command takes the chosen row's place
        self.last_edit: Change | None = None  # its entry on the undo stack
        self.earlier_measures: dict[str, float] = {}  # at the end of the history, before that edit
        self._ends_at_end = False  # whether closing goes to the end of the history
        self._known: tuple[Change | None, Moment] = (None, START)  # the latest change and the end, as listed
        self._target = START  # the moment that it last sent the session to

    # Keeping up with the session.

    def open(self) -> None:
        """List the history, with the cursor at the present moment."""
        self.is_open = True
        self._ends_at_end = not self._session.in_past
        self._list(self._heading_for)

    def close(self) -> None:
        """Stop editing, and go to the end of the history unless the user came from the past to look."""
        self.is_open = False
        if self._ends_at_end:
            self._session.aim(self._session.timeline.end)

    @property
    def _heading_for(self) -> Moment:
        return self._session.goal or self._session.now

    def catch_up(self) -> None:
        """List the history again if something else, such as undo or a rewind, has acted on it."""
        session = self._session
        latest, end = self._known
        if latest is not session.changes.latest:
            cursor = self.cursor
            self._list(self._heading_for)
            if not session.in_past or session.goal:
                self.cursor = min(cursor, len(self.rows))
        elif self._target != self._heading_for or end != session.timeline.end:
            self._list(self._heading_for)
        else:
            self._refresh_labels()

    def _list(self, moment: Moment) -> None:
        """Read the rows from the session, and put the cursor on one that ends at `moment`."""
        session = self._session
        start = session.referee.earliest
        self.rows = rows_of(session, start, session.timeline.end, cut=moment)
        self.moments = boundaries(self.rows, start)
        self.cursor = self.moments.index(max(moment, start))
        self.replacing = False
        self._known = (session.changes.latest, session.timeline.end)
        self._target = moment

    def _refresh_labels(self) -> None:
        """Take the entries from the log, since a replay brings their labels up to date."""
        log = self._session.timeline.log
        for index, row in enumerate(self.rows):
            entries = tuple(log[self.moments[index].done : self.moments[index + 1].done])
            if entries != row.entries:
                self.rows[index] = replace(row, entries=entries)

    def go_to(self, place: int) -> None:
        """Start a seek to the moment of a place. The cursor stays where it is."""
        self._target = self.moments[place]
        self._session.aim(self._target)

    def choose(self, place: int) -> None:
        """Put the cursor on a place, or the nearest that there is, and show the lab as it was there."""
        self.cursor = min(max(place, 0), len(self.rows))
        self.replacing = False
        self.go_to(self.cursor)

    @property
    def chosen(self) -> Row:
        """The row under the cursor. At the start there is none, which is a `UserError`."""
        if not self.cursor:
            raise UserError(
                "this is the start; ‹down› chooses an action" if self.rows else "nothing is done yet"
            )
        return self.rows[self.cursor - 1]

    @property
    def shows_result(self) -> bool:
        """Whether the lab is at the end of a history that has just been edited."""
        session = self._session
        return self.last_edit is not None and self.last_edit is session.changes.latest and not session.in_past

    # Editing. The session must be at the moment that the edit starts from.

    def insert(self, commands: Sequence[Command]) -> None:
        """Put commands after the chosen row or, while `replacing`, in its place."""
        session = self._session
        if self.replacing and commands[0].verb == self.chosen.commands[0].verb:
            session.seek(self.moments[self.cursor - 1])
            row = replace(self.chosen, entries=session.rehearse([*commands] * self.chosen.times))
            self.rewrite(f"Change “{row.words}”", self.cursor - 1, self.cursor, [row], self.cursor)
            return

        session.seek(self.moments[self.cursor])
        added = grouped(session.rehearse(commands))
        label = f"Insert “{added[-1].words}”"
        if self.cursor and len(added) == 1 and self.chosen.takes(commands[0]):
            joined = Row(self.chosen.entries + added[0].entries)
            session.seek(self.moments[self.cursor - 1])
            self.rewrite(label, self.cursor - 1, self.cursor, [joined], self.cursor)
        else:
            self.insert_rows(label, added, changes_stimulus=commands[0].verb in ("pick", "random", "show"))

    def insert_rows(self, label: str, added: list[Row], changes_stimulus: bool) -> None:
        """Put rows after the chosen one, and choose the last of them."""
        following = self.rows[self.cursor : self.cursor + 1]
        if changes_stimulus:
            following = [self.pinned(row) for row in following]
        end = self.cursor + len(following)
        self.rewrite(label, self.cursor, end, added + following, self.cursor + len(added))

    def pinned(self, row: Row) -> Row:
        """Return a row that lingers on the present stimulus, made to show that one wherever it is put."""
        number = self._session.lab.source.chosen_number
        only_lingers = row.entries and row.commands[0].verb == "linger"
        if not only_lingers or number is None or not self._session.allows("pick"):
            return row
        pick = self._session.rehearse([Command("pick", {"number": number})])
        return replace(row, entries=pick + row.entries)

    def rewrite(self, label: str, first: int, last: int, rows: list[Row], cursor: int) -> None:
        """Replace the rows between two places, and set out for the new end. Undo knows it by `label`."""
        session = self._session
        edited = self.rows[:first] + rows + self.rows[last:]
        future, notes = future_of(edited[first:], self.moments[first])
        ending = self._lab_at_end()
        curves = copy(ending.curves) if ending else self._look.earlier_curves
        if ending:
            with suppress(Mistake):
                self.earlier_measures = ending.all_measures()
        session.rewrite(label, future, notes)

        self._look.earlier_curves = curves
        self.rows = edited
        self.moments = boundaries(edited, self.moments[0])
        self.cursor = cursor
        self.replacing = False
        self.last_edit = session.changes.latest
        self._known = (self.last_edit, future.end)
        self._ends_at_end = True
        self.go_to(len(edited))
        session.pursue(QUICK_SECONDS)

    def _lab_at_end(self) -> Lab | None:
        """Return the lab as it is at the end of the history, or None if it has never got that far."""
        session = self._session
        sides = session.sides
        if session.in_past:
            snapshot = session.timeline.snapshot_before(session.timeline.end)
            if not snapshot or snapshot.moment != session.timeline.end:
                return None
            sides = Sides(sides.setup)
            sides.restore(snapshot.state)
        return sides.labs[min(self._look.side, len(sides.labs) - 1)]
