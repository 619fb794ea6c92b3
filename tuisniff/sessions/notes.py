"""The notes that the user wrote about moments of a session. They never affect learning.

A `Moment` is a point in the session's history. Moments compare in order of time.
"""

from typing import NamedTuple

from tuisniff.sessions.timeline import Moment

LONGEST = 220  # characters in a note, and in its answer


class Note(NamedTuple):
    text: str
    answer: str = ""  # if the text is a question


class Notes(dict[Moment, Note]):
    """A session's notes, by the moment that each is about."""

    def after(self, moment: Moment) -> Moment | None:
        """Return the next moment that has a note."""
        return min((noted for noted in self if noted > moment), default=None)

    def before(self, moment: Moment) -> Moment | None:
        """Return the last earlier moment that has a note."""
        return max((noted for noted in self if noted < moment), default=None)

    def exchange(self, fork: Moment, future: dict[Moment, Note]) -> dict[Moment, Note]:
        """Replace the notes later than `fork` with those in `future`, and return the ones that were removed.

        It is called when the history after `fork` is cut off, or is brought back by undo.
        """
        replaced = {moment: self.pop(moment) for moment in list(self) if moment > fork}
        self.update(future)
        return replaced
