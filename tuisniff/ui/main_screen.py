"""The main screen: tabs, the lab's board, a sentence, the status line and the keys.

A tab is one open lab, and the board is the area that holds its panes. `tab.look` holds how they are viewed,
such as the focus and the selected neuron. A tool is the drawing pad, the inspector or the tuning pane. A
mission is a challenge, and a tour is a guided introduction. A spot is a part of the canvas that answers the
mouse, and a `Mistake` is an error in the user's own learning rule.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from textual import events
from textual.geometry import Region

from tuisniff.core.errors import FAILURES
from tuisniff.drawing.canvas import Canvas, Spot
from tuisniff.drawing.colours import BAR, DIM
from tuisniff.drawing.layout import Pane, frame
from tuisniff.labkit.commands import Command
from tuisniff.labkit.view import Inspect
from tuisniff.models.custom.mistakes import Mistake
from tuisniff.ui import chrome, console, guide, journal_pane, judging, tools
from tuisniff.ui.action import Action
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.notices import Notices
from tuisniff.ui.pixels import Pixels
from tuisniff.ui.player import Player
from tuisniff.ui.tab import Tab
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.welcome import Welcome, paint_splash
from tuisniff.ui.workspace import Workspace

LEAST_WIDTH = 50
LEAST_HEIGHT = 14
WORDS_HEIGHT = 4  # the most rows that a notice or a note may take
WHEEL_ROWS = 2  # that a notch of the wheel scrolls; sideways it is twice as many columns
TALL = 30  # rows, from which the timeline has one to itself


class PaintedBoard(NamedTuple):
    """A board's cells, and whose they are."""

    tab: Tab
    cells: np.ndarray  # (3, rows, columns): the glyph, the foreground and the background


class MainScreen(Pixels):
    """Paints the tab in view on one canvas, and acts on the mouse."""

    def __init__(
        self,
        workspace: Workspace,
        keymap: Keymap,
        player: Player,
        output: Display,
        notices: Notices,
        choose: Callable[[Command | Action], None],
    ) -> None:
        """`choose` is given the command or action of whatever is clicked."""
        super().__init__(self._paint_all)
        self._workspace = workspace
        self._keymap = keymap
        self._player = player
        self._output = output
        self._notices = notices
        self._choose = choose
        self.panes: list[Pane] = []  # those on the board when it was last painted
        self.tool_region = Region()  # where the drawing pad or the tuning pane is
        self._status_region = Region()
        self._caption_region = Region()  # it is empty while a tour or a duel has that place
        self._dragging: Spot | None = None
        self._welcome: Welcome | None = None
        self._greeted: Tab | None = None  # the tab that the welcome is for
        self._last_board: PaintedBoard | None = None  # it stays on the screen while the lab is measured

    def greet(self) -> None:
        """Open on the welcome, if this is the user's first sight of the lab."""
        self._greeted = self._workspace.tab
        if self._greeted.touring.newcomer:
            self._welcome = Welcome()

    @property
    def welcome(self) -> Welcome | None:
        """The welcome, while it is showing, which is until the first key."""
        return self._welcome if self._greeted and self._greeted.touring.newcomer else None

    @property
    def _mission(self) -> judging.MissionDisplay | None:
        """The screen parts of the mission that is being played."""
        attempt = self._workspace.tab.attempt
        return judging.display_of(attempt, self._keymap) if attempt else None

    def _paint_all(self, canvas: Canvas) -> None:
        """Paint the screen. If the user's code fails, paint it again with the error in place of the board."""
        try:
            self._paint_parts(canvas)
        except Mistake as mistake:
            self._workspace.tab.editing.record_failure(mistake, while_painting=True)
            self._paint_parts(canvas)

    def _paint_parts(self, canvas: Canvas) -> None:
        """Paint, from the top: the tabs or a mission's goal, the board, the words, the status, the keys."""
        tab = self._workspace.tab
        self._output.stale = False
        canvas.fill(BAR)
        if canvas.width < LEAST_WIDTH or canvas.height < LEAST_HEIGHT:
            middle = max(canvas.height // 2 - 2, 0)
            canvas.paragraph(middle, "Too small: tuisniff is at home in 80x24. q quits", DIM)
            return

        # The board keeps its height: a tour gives up the tabs for a second row of words, and on a low screen
        # a mission, whose header has two rows, puts the status beside the keys.
        tall = canvas.height >= TALL
        mission = None if tab.editing.painting_fails else self._mission
        status_beside_keys = mission is not None and mission.SHARES_STATUS_ROW and not tall
        status_y = canvas.height - 1 if status_beside_keys else canvas.height - 2
        board_top = 2 if mission else 1
        board_bottom = status_y - 1
        if tab.touring.tour:
            board_top = 0
            board_bottom -= 1
        if tall:
            board_bottom -= 1  # for the timeline

        self._paint_board(canvas.window(0, board_top, height=board_bottom - board_top))
        header = canvas.window(height=board_top)
        if mission and tab.warm.is_set():
            mission.paint_header(header, tab.look.drawing)
        else:
            chrome.paint_tabs(header, tab, self._keymap)

        status = canvas.window(1, status_y, height=1)
        keys = canvas.window(1, canvas.height - 1)
        if status_beside_keys:  # with no timeline
            status_width = len(f"‖ step {tab.session.now.step:,} · noise 100%  ")
            status = status.window(width=status_width)
            keys = keys.window(status_width)
        elif tall:
            chrome.paint_timeline(canvas.window(1, board_bottom, canvas.width - 2, 1), self._player)
        else:
            timeline_width = max(canvas.width - 64, canvas.width // 5)
            timeline_x = status.width - timeline_width - 1
            chrome.paint_timeline(status.window(timeline_x, 0, timeline_width), self._player)
            status = status.window(width=timeline_x - 1)
        chrome.paint_status(status, self._workspace, self._player, self._output)
        self._status_region = Region(*status.origin, status.width, status.height)
        self._paint_words(canvas.window(0, status_y - WORDS_HEIGHT, height=WORDS_HEIGHT), keys)

    def _paint_board(self, board: Canvas) -> None:
        """Paint the lab's panes, or what stands in for them."""
        tab = self._workspace.tab
        board.fill()
        board = journal_pane.paint(console.paint(board, tab, self._keymap), tab)
        if self.welcome:
            self.welcome.paint(board, self._keymap)
        elif tab.editing.painting_fails:
            self.panes = []
        elif not tab.warm.is_set():  # its numba kernels are still loading
            paint_splash(board, tab.view_class.SUBJECT)
        elif tab.measuring:  # painting would have to wait for a background job
            self._paint_last_board(board)
        else:
            self._paint_panes(board)

    def _paint_panes(self, board: Canvas) -> None:
        """Paint the lab's panes and the open tool, and note their places. A tour or mission may hide some."""
        tab = self._workspace.tab
        look = tab.current_look()
        look.plain = self._output.colours in ("16", "none")
        mission = self._mission
        look.only = mission.visible_panes if mission else None
        tab.recent.supply(look, board.width, board.height)
        # The result pairs each pane with the part of the canvas that it was given.
        placed = tab.session.sides.board.paint(board, look, tools.open_pane(tab, board, self._keymap))
        if tab.touring.tour:
            guide.hide_unreached_panes(placed, tab.touring.tour)

        self.panes = [pane for pane, _ in placed]
        self._last_board = PaintedBoard(tab, board.cells)
        tool = next((window for pane, window in placed if pane.is_tool), None)
        if tool is None or tab.toolbox.open == "inspect":
            self.tool_region = Region()
        else:
            self.tool_region = Region(*tool.origin, tool.width, tool.height)

    def _paint_last_board(self, board: Canvas) -> None:
        """Show the board as it last was, with a fresh tuning pane so that a new value shows at once."""
        tab = self._workspace.tab
        last = self._last_board
        if last is None or last.tab is not tab or last.cells.shape != board.cells.shape:
            return
        board.cells[:] = last.cells
        was_tuning = any(pane.tool == "tune" for pane in self.panes)
        if tab.toolbox.open == "tune" and was_tuning:
            pane = tools.tuning_pane(tab)
            x, y, width, height = self.tool_region
            board_x, board_y = board.origin
            window = board.window(x - board_x, y - board_y, width, height)
            window.fill()
            frame(pane, window, tab.look.focus == pane.name)

    def _paint_words(self, above: Canvas, keys: Canvas) -> None:
        """Paint what is being said on the last rows of `above`, and what to press on `keys`."""
        tab = self._workspace.tab
        keymap = self._keymap
        notices = self._notices
        tour = tab.touring.tour
        self._caption_region = Region()
        if tour and tab.warm.is_set():
            guide.paint_narration(above.window(1, WORDS_HEIGHT - 2), tab, tour, keymap)
            guide.paint_prompt(keys, tab, tour, keymap)
            return

        mission = self._mission
        last_row = above.window(1, WORDS_HEIGHT - 1)
        # Some missions show the player's choices here. Their painter returns True if it did.
        if mission and not notices.text and mission.paint_turn(last_row, keys):
            return
        welcome_says_it_all = self.welcome and tab.warm.is_set() and not notices.text
        if not welcome_says_it_all:
            chrome.paint_caption(above, tab, notices, keymap)
            self._caption_region = Region(*above.origin, above.width, above.height)
        chrome.paint_hints(keys, tab, keymap)

    def catch_up(self) -> None:
        """Paint now if the canvas is behind, before sending it or asking where things are on it."""
        labour = self._workspace.tab.labour
        if labour.busy:
            return
        if self._output.stale:
            labour.painting.run(self.repaint)
        self.fit()

    async def paint_in_thread(self) -> None:
        """Paint a new canvas in the lab's thread. The old one stays on the screen until it is whole."""
        canvas = Canvas(*self.size)
        await self._player.work(self._workspace.tab.labour.painting, partial(self._paint_all, canvas))
        self.canvas.spots.clear()
        self.canvas = canvas

    def retouch(self) -> None:
        """Paint only the status line and any notice again, which ask nothing of the learner."""
        if (self.canvas.width, self.canvas.height) != self.size:
            self._output.stale = True
        status = self.canvas.window(*self._status_region)
        status.fill(BAR)
        chrome.paint_status(status, self._workspace, self._player, self._output)
        tab = self._workspace.tab
        caption = self.canvas.window(*self._caption_region)
        has_room = caption.width >= LEAST_WIDTH and caption.height > 0  # the screen may have shrunk since
        if has_room and self._notices.text and tab.session.goal is None:
            chrome.paint_caption(caption, tab, self._notices, self._keymap)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Act on the spot under the mouse, and begin a drag if the spot takes one."""
        self.catch_up()
        spot = self.canvas.spot_at(event.x, event.y, "click", "drag")
        self._dragging = spot if spot and spot.gesture == "drag" else None
        self.capture_mouse(self._dragging is not None)  # a drag may end beyond the screen's edge
        self._workspace.tab.toolbox.stroking = False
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
        self._wheel(event, WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._wheel(event, -WHEEL_ROWS)

    def _wheel(self, event: events.MouseEvent, rows: int) -> None:
        """Scroll the pane under the mouse: sideways, if Shift is held."""
        spot = self.canvas.spot_at(event.x, event.y, "wheel")
        if not spot:
            return
        if event.shift:
            self._act(spot, 2 * rows, 0)
        else:
            self._act(spot, 0, rows)

    def _act(self, spot: Spot, x: int, y: int) -> None:
        """Give a spot the mouse's position or movement, and carry out whatever it returns."""
        try:
            match spot.act(x, y):
                case Command() | Action() as chosen:
                    self._choose(chosen)
                case Inspect(unit) if unit is not None:
                    self._workspace.tab.toolbox.open = "inspect"
                    self._workspace.tab.look.selected = unit
        except FAILURES as error:
            self._notices.complain(error)
        self._player.draw_soon()
