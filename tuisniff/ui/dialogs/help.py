"""The help screen and the command palette.

An action is something that a key does, and its `group` is its heading here. Its `tool`, if set, is the only
tool (such as the drawing pad) or mode in which it works. A `LabEntry` describes a lab, whose `view_class` has
a `GUIDE` to the lab and, in `PANES`, a help text for each pane.
"""

from collections.abc import Callable
from typing import ClassVar

from rich.columns import Columns
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.fuzzy import Matcher
from textual.widgets import Input, Static

from tuisniff.drawing.colours import BLUE, GOLD
from tuisniff.labkit.registry import LabEntry
from tuisniff.ui.action import Action
from tuisniff.ui.dialogs.basic import Dialog, ListDialog, text_field

ORDER = (  # of the headings
    "While drawing",
    "While tuning",
    "In the list of actions",
    "In a mission",
    "Play",
    "Time",
    "Look",
    "Experiment",
    "Files",
    "Labs and help",
    "Terminal",
    "This lab",
)


class Help(Dialog[None]):
    """Shows the help of the pane in focus, the lab's guide, and the keys."""

    BINDINGS: ClassVar[list[BindingType]] = [("question_mark,enter", "dismiss", "Close")]

    def __init__(
        self,
        entry: LabEntry,
        actions: list[Action],
        tool: str | None,
        pane_name: str,
        pane_help: str,
        spell: Callable[[str], str],
    ) -> None:
        """`pane_help` is empty if no pane with help is in focus. `spell` puts the user's keys into a text."""
        super().__init__(f"{entry.name.title()} lab", "↑↓ scroll · esc closes")
        self.box.can_focus = True
        self._guide = spell(entry.view_class.GUIDE)
        self._actions = actions
        self._tool = tool
        self._pane_name = pane_name
        self._pane_help = spell(pane_help)
        self._explains_panes = bool(entry.view_class.PANES)

    def contents(self) -> ComposeResult:
        """Yield any pane's help, and then the guide and the keys. The keys come first if a tool is open."""
        if self._pane_help:
            yield Static(Content.assemble((f"{self._pane_name}\n", f"#{GOLD:06x}"), self._pane_help, "\n"))
        guide = Static(Content(f"{self._guide}\n{self._tip()}"))
        keys = Static(Columns(self._key_lists(), equal=True))
        if self._tool:
            yield keys
            yield guide
        else:
            yield guide
            yield keys

    def _key_lists(self) -> list[Text]:
        """Return each heading with its keys under it."""
        lists: dict[str, Text] = {}
        for action in sorted(self._actions, key=self._rank):
            if action.group not in lists:
                lists[action.group] = Text.assemble((f"{action.group}\n", f"#{GOLD:06x}"))
            lists[action.group].append(f"{action.shown_key:>5} ", f"#{BLUE:06x}")
            lists[action.group].append(f"{action.label}\n")
        return list(lists.values())

    def _rank(self, action: Action) -> tuple[int, int]:
        """Return a sort key that puts the open tool's actions first, and those of the other tools last."""
        if action.tool == self._tool:
            tier = 0
        elif action.tool is None:
            tier = 1
        else:
            tier = 2
        return tier, ORDER.index(action.group)

    def _tip(self) -> str:
        """Return how to get a pane explained, unless one is being explained or the lab has no such help."""
        keys = {action.name: action.shown_key for action in self._actions}
        if self._pane_help or not self._explains_panes:
            return ""
        return (
            f"\nTo have one pane explained, click it or reach it with {keys['next_pane']}, and press "
            f"{keys['help']}.\n"
        )


class CommandSearch(ListDialog[Action]):
    """The command palette: it lists the actions that match what is typed, the best match first."""

    def __init__(self, actions: list[Action]) -> None:
        super().__init__("Commands", "type to search · enter runs · esc cancels")
        self._actions = sorted(actions, key=lambda action: ORDER.index(action.group))
        self.list.can_focus = False

    def contents(self) -> ComposeResult:
        self._search("")
        yield text_field(placeholder="Search")
        yield self.list

    def _search(self, query: str) -> None:
        """List the actions whose labels match `query` fuzzily, or all of them if it is empty."""
        found = self._actions
        if query:
            score = Matcher(query).match
            found = [action for action in found if score(action.label)]
            found.sort(key=lambda action: score(action.label), reverse=True)
        self.offer([(Content(f"{action.shown_key:>5}  {action.label}"), action) for action in found])

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value.strip())

    def on_input_submitted(self) -> None:
        """Close with the highlighted action."""
        self.choose(self.chosen)

    def on_key(self, event: events.Key) -> None:
        """Move the list's highlight with the arrows, while the focus stays in the search field."""
        if event.key == "down":
            self.list.action_cursor_down()
        elif event.key == "up":
            self.list.action_cursor_up()
