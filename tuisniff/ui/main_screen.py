"""The main screen: tabs, the lab's board, a sentence, the status line and the keys."""

from collections.abc import Callable

import numpy as np
from textual import events
from textual.geometry import Region

from tuisniff.core.errors import FAILURES
from tuisniff.drawing.canvas import Canvas, Spot
from tuisniff.drawing.colours import BAR, DIM, ORANGE
from tuisniff.drawing.layout import Pane, frame
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Inspect
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.ui import chrome, console, guide, judging, tools
from tuisniff.ui.action import Action
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.notices import Notices
from tuisniff.ui.pixels import Pixels
from tuisniff.ui.player import Player
from tuisniff.ui.tab import Tab
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.welcome import Welcome
from tuisniff.ui.workspace import Workspace

SMALLEST = (50, 14)
TALL = 30  # rows, from which the timeline has one to itself


class MainScreen(Pixels):
    def __init__(
        self,
        workspace: Workspace,
        keymap: Keymap,
        player: Player,
        output: Display,
        notices: Notices,
        choose: Callable[[Command | Action], None],
    ) -> None:
        super().__init__(self._paint_all)
        self._workspace = workspace
        self._keymap = keymap
        self._player = player
        self._output = output
        self._notices = notices
        self._choose = choose
        self.panes: list[Pane] = []
        self.tool_region = Region()  # where the drawing pad or the tuning pane is
        self._dragging: Spot | None = None
        self._welcome: Welcome | None = None
        self._board: tuple[Tab, np.ndarray] | None = None  # the last one painted, which stays while measuring

    def greet(self) -> None:
        """Open on the welcome, if this is the user's first sight of the plain bank lab."""
        self._greeted = self._workspace.tab
        self._welcome = Welcome() if self._greeted.newcomer else None

    @property
    def welcome(self) -> Welcome | None:
        return self._welcome if self._welcome and self._greeted.newcomer else None

    @property
    def _mission(self) -> judging.MissionDisplay | None:
        """The screen parts of the mission that is being played."""
        attempt = self._workspace.tab.attempt
        return judging.display_of(attempt, self._keymap) if attempt else None

    def _paint_all(self, canvas: Canvas) -> None:
        try:
            self._paint_parts(canvas)
        except Mistake as mistake:
            self._workspace.tab.meet(mistake, painting=True)
            self._paint_parts(canvas)

    def _paint_parts(self, canvas: Canvas) -> None:
        tab = self._workspace.tab
        keymap = self._keymap
        self._output.stale = False
        canvas.fill(BAR)
        if canvas.width < SMALLEST[0] or canvas.height < SMALLEST[1]:
            canvas.paragraph(
                max(canvas.height // 2 - 2, 0), "Too small: tuisniff is at home in 80x24. q quits", DIM
            )
            return
        # The board keeps its height: a tour's words take the tabs' row, and a mission's shares the last.
        tall = canvas.height >= TALL
        mission = None if tab.blind else self._mission
        top = 0 if tab.tour else 2 if mission else 1
        shared = mission is not None and mission.SHARES_STATUS_ROW and not tall
        end = canvas.height - 3 - tall - (tab.tour is not None) + shared
        self._paint_board(canvas.window(0, top, height=end - top))
        if mission and tab.warm.is_set():
            mission.paint_header(canvas.window(height=top), tab.look.drawing)
        else:
            chrome.tabs(canvas.window(height=top), tab, keymap)
        status = canvas.window(1, canvas.height - 2 + shared, height=1)
        keys = canvas.window(1, canvas.height - 1)
        if shared:
            used = len(f"‖ step {tab.session.now.step:,} · noise 100%  ")
            status = status.window(width=used)
            keys = keys.window(used)
        elif tall:
            chrome.timeline(canvas.window(1, end, canvas.width - 2, 1), self._player)
        else:
            length = max(canvas.width - 64, canvas.width // 5)
            chrome.timeline(status.window(status.width - length - 1, 0, length), self._player)
            status = status.window(width=status.width - length - 2)
        chrome.status(status, self._workspace, self._player, self._output)
        self._paint_words(canvas.window(0, canvas.height - 6 + shared, height=4), keys)

    def _paint_board(self, board: Canvas) -> None:
        tab = self._workspace.tab
        keymap = self._keymap
        board.fill()
        board = console.paint(board, tab, keymap)
        if self.welcome:
            self.welcome.paint(board, keymap)
        elif tab.blind:
            self.panes = []
        elif not tab.warm.is_set():
            chrome.splash(board, tab)
        elif tab.measuring:
            if self._board and self._board[0] is tab and self._board[1].shape == board.cells.shape:
                board.cells[:] = self._board[1]
                self._paint_tuning(board)
        else:
            look = tab.current_look()
            look.plain = self._output.colours in ("16", "none")
            placed = tab.session.sides.board.paint(board, look, tools.pane(tab, board, keymap))
            self.panes = [pane for pane, _ in placed]
            if tab.tour:
                guide.veil(placed, tab.tour)
            elif mission := self._mission:
                mission.veil(placed)
            tool = [Region(*c.origin, c.width, c.height) for pane, c in placed if pane.is_tool]
            self.tool_region = tool[0] if tool and tab.tool != "inspect" else Region()
            self._board = tab, board.cells

    def _paint_tuning(self, board: Canvas) -> None:
        """Over the last board, so that a new value shows at once, though the lab is being measured for it."""
        tab = self._workspace.tab
        was_open = any(pane.name == "Tuning" for pane in self.panes)
        if tab.tool == "tune" and was_open and (pane := tools.pane(tab, board, self._keymap)):
            x, y, width, height = self.tool_region
            part = board.window(x - board.origin[0], y - board.origin[1], width, height)
            part.fill()
            frame(pane, part, tab.look.focus == pane.name)

    def _paint_words(self, above: Canvas, keys: Canvas) -> None:
        """What is being said, on the last rows of `above`, and what to press."""
        tab = self._workspace.tab
        keymap = self._keymap
        notice = self._notices
        if tab.tour and tab.warm.is_set():
            guide.narrate(above.window(1, 2), tab, tab.tour, keymap)
            return guide.prompt(keys, tab, tab.tour, keymap)
        mission = self._mission
        last_row = above.window(1, 3)
        if mission and not notice.text and mission.paint_turn(last_row, keys):
            return None
        caption_comes_first = tab.tool or (notice.text and notice.colour == ORANGE)
        shows_plan = mission and not caption_comes_first and mission.paint_plan(last_row)
        if not shows_plan and (not self.welcome or notice.text or not tab.warm.is_set()):
            chrome.caption(above, tab, notice, keymap)
        return chrome.hints(keys, tab, keymap)

    def catch_up(self) -> None:
        """Paint now if the canvas is behind, before sending it or asking where things are on it."""
        if self._output.stale:
            self.repaint()
        self.fit()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.catch_up()
        spot = self.canvas.spot_at(event.x, event.y, "click", "drag")
        self._dragging = spot if spot and spot.gesture == "drag" else None
        self.capture_mouse(self._dragging is not None)  # a drag may end beyond the screen's edge
        self._workspace.tab.stroking = False
        if spot:
            self._notices.say("")
            self._act(spot, event.x - spot.x, event.y - spot.y)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging and event.button:
            self._act(self._dragging, event.x - self._dragging.x, event.y - self._dragging.y)

    def on_mouse_up(self) -> None:
        self._dragging = None
        self.release_mouse()

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._wheel(event, 2)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._wheel(event, -2)

    def _wheel(self, event: events.MouseEvent, by: int) -> None:
        if spot := self.canvas.spot_at(event.x, event.y, "wheel"):
            self._act(spot, *((2 * by, 0) if event.shift else (0, by)))

    def _act(self, spot: Spot, x: int, y: int) -> None:
        try:
            match spot.act(x, y):
                case Command() | Action() as chosen:
                    self._choose(chosen)
                case Inspect(unit) if unit is not None:
                    self._workspace.tab.tool = "inspect"
                    self._workspace.tab.look.selected = unit
        except FAILURES as error:
            self._notices.complain(error)
        self._player.touch()
