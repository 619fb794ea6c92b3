"""The actions of one run, the keys that the config file gives them, and which of them work at any moment.

A tab is one open lab. Its tool is the drawing pad, the inspector or the tuning pane, if one is open. Its mode
is "tour" in a guided introduction, "exam" in a mission (a challenge) that is judged on submission, and "duel"
in a game against the network. An action's `tool` limits it to one tool or mode, and its `control` is what a
mission must allow. A lab's extras are the commands that only that lab has.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from textual import events
from textual.keys import Keys

from tuisniff.core.errors import UserError
from tuisniff.core.files import shorten
from tuisniff.labkit.commands import Extra
from tuisniff.labkit.registry import LabEntry
from tuisniff.labs import LABS
from tuisniff.ui.action import Action, key_of
from tuisniff.ui.judging import DISPLAYS
from tuisniff.ui.preferences import config_path
from tuisniff.ui.tab import Tab

NAMED_KEYS = {key.value for key in Keys} - {"ctrl+c"}
KEY_IN_TEXT = re.compile(r"‹(\S{1,6})›")
CLAUSE_START = re.compile(r"(?=[:;.] )")
# A config file may be older than these actions, so they give up a key that it uses, and stay in the palette.
NEWER_ACTIONS = re.compile(
    r"suspend|edit|why|tour$|scorecard|all_panes|journal|.*note|(lab_)?(features|series|model)"
)
MODES = ("exam", "duel", "tour")
EXCLUSIVE_MODES = ("duel", "tour")  # in these, few of the usual actions work


def mode_of(tab: Tab) -> str | None:
    """Return which of `MODES` a tab is in. A mode, like a tool, has keys of its own."""
    if tab.touring.tour:
        return "tour"
    if attempt := tab.attempt:  # the mission that is being played
        return DISPLAYS[attempt.mission.kind].MODE
    return None


def _layers(tab: Tab) -> list[str | None]:
    """Return the tools and modes whose keys work, the one that wins a key first. None is the usual keys."""
    open_ones = [tab.toolbox.open, "journal" if tab.journal.is_open else None, mode_of(tab)]
    return [*filter(None, open_ones), None]


class Keymap:
    """Every action by its name, with the user's keys in place of the defaults."""

    def __init__(
        self,
        actions: list[Action],
        extra_action: Callable[[str, Extra], Action],
        remapped: dict[str, str | list[str]],
    ) -> None:
        """`extra_action` makes the action for one of a lab's extras. `remapped` is from the config file."""
        self._defaults = actions
        self._extra_action = extra_action
        self._users_keys = {
            name: tuple(keys.split() if isinstance(keys, str) else keys) for name, keys in remapped.items()
        }
        self.shared = {action.name: self._remapped(action) for action in actions}  # those of every lab
        if remapped:  # otherwise there is nothing to check, and no other lab is imported
            try:
                self._check()
            except UserError as error:
                raise UserError(f"{shorten(config_path())}: {error}") from None

    def __getitem__(self, name: str) -> Action:
        return self.shared[name]

    # Which actions there are.

    def own(self, entry: LabEntry) -> list[Action]:
        """Return the actions that a lab declares for itself."""
        return [self._remapped(action) for action in self._own_defaults(entry)]

    def _own_defaults(self, entry: LabEntry) -> list[Action]:
        """Return an action for each of a lab's extras, with its default key."""
        return [self._extra_action(entry.name, extra) for extra in entry.lab_class.EXTRAS]

    def in_lab(self, entry: LabEntry) -> list[Action]:
        """Return the shared actions and a lab's own."""
        return [*self.shared.values(), *self.own(entry)]

    def everything(self, tab: Tab) -> list[Action]:
        """Return the actions that apply to a tab, under any tool or mode."""
        return [action for action in self.in_lab(tab.session.entry) if action.applies(tab)]

    def available(self, tab: Tab) -> list[Action]:
        """Return the actions that work with the tab's present tool and mode."""
        actions = self.everything(tab)
        mode = mode_of(tab)
        tour = tab.touring.tour
        if mode not in EXCLUSIVE_MODES or (tour and tour.finished):
            layers = _layers(tab)
            return [action for action in actions if action.tool in layers]
        let_through = ["help", "quit"]
        if not tour:
            let_through.append("missions")
        elif tour.awaited and not tab.pace.running:
            let_through.append(tour.awaited)  # the action that the tour asks for next
        return [
            action
            for action in actions
            if action.name in let_through or action.tool == mode or action.group == "Terminal"
        ]

    def offers(self, action: Action, tab: Tab) -> bool:
        """Return whether an action is of any use, given the tab's mode and what any mission allows."""
        allows = tab.session.allows
        if action.tool in MODES:
            return action.tool == mode_of(tab)
        if action.tool == "journal" and not allows("rewind"):
            return False
        if action.name == "tune" or action.tool == "tune":
            return any(allows(parameter.name) for parameter in tab.lab.parameters)
        if action.name == "extras":
            return any(allows(extra.command.verb) for extra in tab.lab.EXTRAS)
        if action.name == "draw" or (action.tool == "draw" and not action.control):
            # The pad is of use only if something may be done with the drawing.
            uses = [other.control for other in self.everything(tab) if other.tool == "draw" and other.control]
            return any(map(allows, uses))
        return not action.control or allows(action.control)

    def find(self, event: events.Key, tab: Tab) -> Action | None:
        """Return the action for a key. If several have it, `_layers` says which wins."""
        key = key_of(event)
        fitting = [action for action in self.available(tab) if key in action.keys]
        return min(fitting, key=lambda action: _layers(tab).index(action.tool), default=None)

    # Keys in sentences.

    def spell(self, text: str, tab: Tab | None = None) -> str:
        """Put the user's keys into a text that names keys by their defaults, as in ‹z›.

        In a mission, leave out any clause that names a key which the mission bars.
        """
        if tab and tab.attempt:
            clauses = CLAUSE_START.split(text)
            kept = "".join(clause for clause in clauses if not self._names_barred_key(clause, tab))
            if kept != text:
                text = kept.lstrip(":;. ")
        return KEY_IN_TEXT.sub(lambda match: self._users_key(match[1], tab), text)

    def _names_barred_key(self, clause: str, tab: Tab) -> bool:
        """Return whether a clause names the key of an action that is not offered, other than Enter."""
        actions = [self._meant_by(key, tab) for key in KEY_IN_TEXT.findall(clause) if key != "enter"]
        return any(not self.offers(action, tab) for action in actions if action)

    def _users_key(self, default_key: str, tab: Tab | None) -> str:
        """Return the key that the user has in place of `default_key`, as the screen names it."""
        action = self._meant_by(default_key, tab)
        if action is None:
            return default_key
        remapped = self._remapped(action)
        return default_key if remapped is action else remapped.shown_key

    def _meant_by(self, default_key: str, tab: Tab | None) -> Action | None:
        """Return the action that has a key by default: the open tool's first, and then the usual one."""
        tool = tab.tool if tab else None
        own = self._own_defaults(tab.session.entry) if tab else []
        named = [
            action for action in self._defaults + own if default_key in (action.keys[0], action.shown_key)
        ]
        named.sort(key=lambda action: (action.tool != tool, action.tool is not None))
        return named[0] if named else None

    # The config file's keys.

    def _remapped(self, action: Action) -> Action:
        """Return the action with the user's keys, or the same object if they change nothing about it."""
        if action.name in self._users_keys:
            return replace(action, keys=self._users_keys[action.name], shown="")
        key_is_taken = any(set(action.keys) & set(keys) for keys in self._users_keys.values())
        if key_is_taken and NEWER_ACTIONS.match(action.name):
            return replace(action, keys=("",), shown=":")  # no key; `:` opens the command palette
        return action

    def _check(self) -> None:
        """Raise a `UserError` for an unknown action or key, or for a key that two actions would share."""
        by_lab = [self.in_lab(entry) for entry in LABS.values()]
        names = {action.name for actions in by_lab for action in actions}
        for name, keys in self._users_keys.items():
            if name not in names:
                raise UserError(f"there is no action {name!r}; docs/reference/keys.md lists their names")
            if not keys or not all(map(_is_key, keys)):
                raise UserError(f'give {name} a key, such as "x", "space", "f2" or "ctrl+e"')
        for actions in by_lab:
            _refuse_shared_keys(actions)


def _is_key(name: str) -> bool:
    """Return whether `name` is one printable character or one of Textual's names for a key."""
    is_character = len(name) == 1 and name.isprintable() and name != " "
    return is_character or name in NAMED_KEYS


def _refuse_shared_keys(actions: list[Action]) -> None:
    """Raise a `UserError` if two actions of the same tool or mode, or of none, share a key."""
    for one, other in combinations(actions, 2):
        if one.tool != other.tool:
            continue
        if shared := (set(one.keys) & set(other.keys)) - {""}:
            raise UserError(
                f"{min(shared)!r} is the key of both {one.name} and {other.name}; remap the other too"
            )
