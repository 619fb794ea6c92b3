"""The actions of one run, with the keys that the config file gives them."""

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
from tuisniff.ui.preferences import config_path
from tuisniff.ui.tab import Tab

NAMED_KEYS = {key.value for key in Keys} - {"ctrl+c"}
KEY = re.compile(r"‹(\S{1,6})›")
# A config file may be older than these actions, so they give up a key that it uses, and stay in the palette.
GIVES_WAY = re.compile(r"suspend|edit|why|tour$|scorecard|.*note|(lab_)?(features|series|model)")


class Keymap:
    def __init__(
        self,
        actions: list[Action],
        extra_action: Callable[[str, Extra], Action],
        remapped: dict[str, str | list[str]],
    ) -> None:
        self._defaults = actions
        self._extra_action = extra_action
        self._keys = {
            name: tuple(keys.split() if isinstance(keys, str) else keys) for name, keys in remapped.items()
        }
        self.shared = {action.name: self._rebound(action) for action in actions}
        try:
            self._check()
        except UserError as error:
            raise UserError(f"{shorten(config_path())}: {error}") from None

    def __getitem__(self, name: str) -> Action:
        return self.shared[name]

    def own(self, entry: LabEntry) -> list[Action]:
        """The actions that a lab declares for itself."""
        return [self._rebound(action) for action in self._unbound(entry)]

    def _unbound(self, entry: LabEntry) -> list[Action]:
        return [self._extra_action(entry.name, extra) for extra in entry.lab_class.EXTRAS]

    def in_lab(self, entry: LabEntry) -> list[Action]:
        return [*self.shared.values(), *self.own(entry)]

    def everything(self, tab: Tab) -> list[Action]:
        """The actions that a tab has."""
        return [action for action in self.in_lab(tab.session.entry) if action.applies(tab)]

    def available(self, tab: Tab) -> list[Action]:
        """Those of them that work just now."""
        actions = self.everything(tab)
        if tab.mode not in ("tour", "duel") or (tab.tour and tab.tour.finished):
            return [action for action in actions if action.tool in (None, tab.tool, tab.mode)]
        free = "help", "quit", (None if tab.look.running else tab.tour.awaited) if tab.tour else "missions"
        return [a for a in actions if a.name in free or a.tool == tab.mode or a.group == "Terminal"]

    def offers(self, action: Action, tab: Tab) -> bool:
        """Whether a mission, if there is one, leaves the action anything to do."""
        allows = tab.session.allows
        lab = tab.lab
        if action.tool in ("exam", "duel", "tour"):
            return action.tool == tab.mode
        if action.name == "tune" or action.tool == "tune":
            return any(allows(parameter.name) for parameter in lab.parameters)
        if action.name == "extras":
            return any(allows(extra.command.verb) for extra in lab.EXTRAS)
        if action.name == "draw" or (action.tool == "draw" and not action.control):
            return any(
                allows(one.control) for one in self.everything(tab) if one.tool == "draw" and one.control
            )
        return not action.control or allows(action.control)

    def spell(self, text: str, tab: Tab | None = None) -> str:
        """Sentences name a key by its default, as ‹z›. Put in the user's, or drop advice that is barred."""
        tool, own = (tab.tool, self._unbound(tab.session.entry)) if tab else (None, [])

        def meant(key: str) -> Action | None:
            named = [
                action for action in (*self._defaults, *own) if key in (action.keys[0], action.shown_key)
            ]
            return min(named, key=lambda a: (a.tool != tool, a.tool is not None), default=None)

        def key(match: re.Match[str]) -> str:
            action = meant(match[1])
            return (
                self._rebound(action).shown_key
                if action and self._rebound(action) is not action
                else match[1]
            )

        def barred(clause: str) -> bool:
            actions = [meant(key) for key in KEY.findall(clause) if key != "enter"]
            return any(tab and action and not self.offers(action, tab) for action in actions)

        if tab and tab.attempt:
            kept = "".join(c for c in re.split(r"(?=[:;.] )", text) if not barred(c))
            text = text if kept == text else kept.lstrip(":;. ")
        return KEY.sub(key, text)

    def find(self, event: events.Key, tab: Tab) -> Action | None:
        fitting = [action for action in self.available(tab) if key_of(event) in action.keys]
        return min(fitting, key=lambda action: (action.tool is None, action.tool != tab.tool), default=None)

    def _rebound(self, action: Action) -> Action:
        if action.name in self._keys:
            return replace(action, keys=self._keys[action.name], shown="")
        taken = any(set(action.keys) & set(keys) for keys in self._keys.values())
        return replace(action, keys=("",), shown=":") if taken and GIVES_WAY.match(action.name) else action

    def _check(self) -> None:
        """Without a remapped key there is nothing to check, and no other lab is imported."""
        sets = [self.in_lab(entry) for entry in LABS.values() if self._keys]
        for name, keys in self._keys.items():
            if not any(action.name == name for actions in sets for action in actions):
                raise UserError(f"there is no action {name!r}; docs/reference/keys.md lists their names")
            if not keys or not all(
                (len(key) == 1 and key.isprintable() and key != " ") or key in NAMED_KEYS for key in keys
            ):
                raise UserError(f'give {name} a key, such as "x", "space", "f2" or "ctrl+e"')
        for actions in sets:
            for one, other in combinations(actions, 2):
                if one.tool == other.tool and (both := set(one.keys) & set(other.keys) - {""}):
                    raise UserError(
                        f"{min(both)!r} is the key of both {one.name} and {other.name}; remap the other too"
                    )
