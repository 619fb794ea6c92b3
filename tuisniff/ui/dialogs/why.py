"""The dialog that explains the last step, a stage at a time. The stage of the code goes line by line.

It is called "Why?". A stage is one part of a learner's step, shown as a picture with a sentence or two. A
`CodeStage` instead shows the lines of the learning rule that ran, beside their values, and follows one unit
(such as a neuron) at a time. The base class, `Poster`, is a dialog that is one painted `picture`.
"""

from collections.abc import Sequence

from textual import events

from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.stepper.stage import CodeStage
from tuisniff.labkit.why import AnyStage, paint_stage
from tuisniff.ui.action import key_of
from tuisniff.ui.dialogs.basic import Poster, plain

SCROLLS = {"up": -2, "down": 2, "pageup": -12, "pagedown": 12}
# In the stage of the code, how far each key moves: by lines without entering calls, by lines, and by units.
OVER_CALLS = {"up": -1, "down": 1}
LINES = {"pageup": -10, "pagedown": 10, "home": -(10**6), "end": 10**6}
UNITS = {"[": -1, "]": 1}


class Why(Poster):
    """Steps through `stages`, from `index`. Going on from the last one closes it.

    The `keys` that opened it also go on. Any of `export_keys` closes it, with `wants_export` set.
    """

    def __init__(
        self,
        title: str,
        stages: Sequence[AnyStage],
        index: int,
        keys: Sequence[str],
        export_keys: Sequence[str],
    ) -> None:
        super().__init__(title, "", self._paint)
        self.stages = stages
        self.index = index
        self.wants_export = False
        self._onward = {"space", "enter", *keys}
        self._export_keys = export_keys
        self._show_keys()

    def on_key(self, event: events.Key) -> None:
        """Export, go on or back, or turn to a stage by Tab or its digit. Other keys act within the stage."""
        key = key_of(event)
        if key in self._export_keys:
            self.wants_export = True
            self.dismiss()
        elif key in self._onward:
            if not self._go(1):
                self.dismiss()
        elif key == "right":
            self._go(1)
        elif key in ("left", "backspace"):
            self._go(-1)
        elif key == "tab":
            self._turn_to(self.index + 1)
        elif key == "shift+tab":
            self._turn_to(self.index - 1)
        elif key in map(str, range(1, len(self.stages) + 1)):
            self._turn_to(int(key) - 1)
        else:
            self._move_within_stage(key)
        self.picture.redraw()

    def _move_within_stage(self, key: str) -> None:
        """Scroll an ordinary stage. In the code's stage, move through the lines or to another unit."""
        stage = self.stages[self.index]
        if not isinstance(stage, CodeStage):
            stage.viewport.scroll(0, SCROLLS.get(key, 0))
        elif key in OVER_CALLS:
            stage.move_over(OVER_CALLS[key])
        elif key in UNITS:
            stage.next_unit(UNITS[key])
        else:
            stage.move(LINES.get(key, 0))

    def on_click(self, event: events.Click) -> None:
        """Act on what was clicked. Elsewhere, the left third of the screen goes back, and the rest on."""
        x, y = event.screen_offset - self.picture.region.offset
        if spot := self.picture.canvas.spot_at(x, y, "click"):
            spot.act(x - spot.x, y - spot.y)
        elif not isinstance(self.stages[self.index], CodeStage):  # there, a near miss must not move on
            self._go(1 if event.screen_x > self.size.width // 3 else -1)
        self.picture.redraw()

    def _paint(self, canvas: Canvas) -> None:
        """Paint the stages' titles, which can be clicked, and the present stage under them."""
        paint_stage(canvas, self.stages, self.index, self._turn_to)

    def _go(self, by: int) -> bool:
        """Move by a line of code or, past its ends, by a stage. Return whether there was one."""
        stage = self.stages[self.index]
        if isinstance(stage, CodeStage) and stage.move(by):
            return True
        return self._turn_to(self.index + by)

    def _turn_to(self, index: int) -> bool:
        """Show the stage at `index`. Return whether there is one."""
        if index not in range(len(self.stages)):
            return False
        self.index = index
        self._show_keys()
        return True

    def _show_keys(self) -> None:
        """List the keys of the present stage on the dialog's bottom edge."""
        stage = self.stages[self.index]
        keys = ["→ next", "← back"]
        if isinstance(stage, CodeStage):
            keys = ["→ ← line", "↓ skip calls", "tab stage"]
            if stage.panes(stage.line).forms.units:  # whether this line has units to choose among
                keys.append("[ ] unit")
        if self._export_keys:
            keys.append(f"{self._export_keys[0]} export")
        self.box.border_subtitle = plain(" · ".join([*keys, "esc closes"]))
