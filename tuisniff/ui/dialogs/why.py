"""The stages of the last step, one at a time."""

from collections.abc import Sequence

from textual import events

from tuisniff.labkit.why import Stage, paint_stage
from tuisniff.ui.action import key_of
from tuisniff.ui.dialogs.basic import Poster

SCROLLS = {"up": -2, "down": 2, "pageup": -12, "pagedown": 12}


class Why(Poster):
    """`keys` opened it, and go on through it. Going on from the last stage closes it."""

    def __init__(self, title: str, stages: Sequence[Stage], keys: Sequence[str]) -> None:
        super().__init__(
            title, "→ next · ← back · esc closes", lambda canvas: paint_stage(canvas, stages, self.index)
        )
        self.stages, self.index, self._onward = stages, 0, {"space", "enter", *keys}

    def on_key(self, event: events.Key) -> None:
        key = key_of(event)
        if key in self._onward and self.index == len(self.stages) - 1:
            self.dismiss()
        elif key in self._onward or key in ("right", "tab"):
            self._turn_to(self.index + 1)
        elif key in ("left", "backspace", "shift+tab"):
            self._turn_to(self.index - 1)
        elif key in map(str, range(1, len(self.stages) + 1)):
            self._turn_to(int(key) - 1)
        elif key in SCROLLS:
            self.stages[self.index].viewport.scroll(0, SCROLLS[key])
            self.picture.redraw()

    def on_click(self, event: events.Click) -> None:
        self._turn_to(self.index + (1 if event.screen_x > self.size.width // 3 else -1))

    def _turn_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.stages) - 1)
        self.picture.redraw()
