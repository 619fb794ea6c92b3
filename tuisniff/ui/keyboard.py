"""Makes keys act in the order that they were typed: across dialogs, and however long a lab warms up.

Textual hands a key to whichever widget has the focus when the key arrives, so in a burst such as `s3` the
digit would miss the dialog. Here input waits in one queue, and each event is finished before the next begins.

An action is what a key does. The keymap finds it for the lab in view (`workspace.tab`), and the app's
`perform` runs it.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.screen import Screen

from tuisniff.ui.action import Action
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.workspace import Workspace

Answer = TypeVar("Answer")
QUIET_TURNS = 9  # of the event loop with no message waiting, after which an event counts as finished
MOST_TURNS = 1000


class Keyboard:
    """The queue of input events and actions, and the loop that works through it."""

    def __init__(
        self,
        app: App[None],
        keymap: Keymap,
        workspace: Workspace,
        perform: Callable[[Action], Awaitable[None]],
    ) -> None:
        self.app = app
        self._keymap = keymap
        self._workspace = workspace
        self._perform = perform
        self.waiting: deque[events.Event | Action] = deque()
        self.idle = asyncio.Event()  # set while there is nothing to do
        self._woken = asyncio.Event()

    def post(self, item: events.Event | Action, first: bool = False) -> None:
        """Queue an event or an action: at the back, or ahead of all others if `first`."""
        if first:
            self.waiting.appendleft(item)
        else:
            self.waiting.append(item)
        self.idle.clear()
        self._woken.set()

    async def run(self) -> None:
        """Perform each key's action in turn, and pass mouse and paste events to the main screen."""
        while True:
            await self._wait_for_input()
            item = self.waiting.popleft()
            if isinstance(item, events.Key):
                if action := self._keymap.find(item, self._workspace.tab):
                    await self._perform(action)
            elif isinstance(item, Action):
                await self._perform(item)
            else:
                await self._workspace.tab.warm.wait()  # until the lab's numba kernels have loaded
                await self._workspace.tab.labour.rest()
                await self._deliver(item)

    async def ask(self, dialog: Screen[Answer]) -> Answer | None:
        """Show a dialog, and pass it the input until it answers."""
        answers: list[Any] = []

        def answered(answer: Answer | None) -> None:
            answers.append(answer)
            self._woken.set()

        await self.app.push_screen(dialog, answered)
        await self._settle()
        while not answers:
            await self._wait_for_input(answers)
            if not answers:
                await self._pass_to_dialog(self.waiting.popleft())
        await self._settle()
        await self._workspace.tab.labour.rest()  # a job may have begun as the dialog closed
        return answers[0]

    async def _pass_to_dialog(self, item: events.Event | Action) -> None:
        """Perform an action that works in dialogs, drop any other, and give the dialog the other events."""
        action = None
        if isinstance(item, Action):
            action = item
        elif isinstance(item, events.Key) and not item.is_printable:
            action = self._keymap.find(item, self._workspace.tab)
        if action and action.in_dialogs:
            await self._perform(action)
        elif isinstance(item, events.Event):
            await self._deliver(item)

    async def _wait_for_input(self, answers: Sequence[object] = ()) -> None:
        """Wait until something is queued, or until a dialog has added to `answers`."""
        while not self.waiting and not answers:
            self.idle.set()
            self._woken.clear()
            await self._woken.wait()
        self.idle.clear()

    async def _deliver(self, event: events.Event) -> None:
        """Have Textual handle an event in its usual way, and wait until it has."""
        await App.on_event(self.app, event)
        await self._settle()

    async def _settle(self) -> None:
        """Let the messages that an event set off reach every widget that they are bound for."""
        quiet_turns = 0
        for _ in range(MOST_TURNS):
            await asyncio.sleep(0)
            quiet_turns = 0 if self._has_messages() else quiet_turns + 1
            if quiet_turns >= QUIET_TURNS:
                return

    def _has_messages(self) -> bool:
        """Return whether the app or any of its widgets has a Textual message waiting."""
        if self.app.message_queue_size:
            return True
        widgets = (node for screen in self.app.screen_stack for node in screen.walk_children(with_self=True))
        return any(widget.message_queue_size for widget in widgets)
