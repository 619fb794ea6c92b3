"""Keys act in the order that they were typed: across dialogs, and however long a lab takes to warm up.

Textual hands a key to whichever widget has the focus when the key arrives, so in a burst such as `s3` the
digit would miss the dialog. Here input waits in one queue, and each event is finished before the next begins.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.screen import Screen

from tuisniff.ui.action import Action
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.workspace import Workspace

Answer = TypeVar("Answer")


class Keyboard:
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
        self.idle = asyncio.Event()
        self._stirred = asyncio.Event()

    def post(self, item: events.Event | Action, first: bool = False) -> None:
        self.waiting.insert(0 if first else len(self.waiting), item)
        self.idle.clear()
        self._stirred.set()

    async def run(self) -> None:
        while True:
            await self._wait()
            item = self.waiting.popleft()
            if isinstance(item, events.Key):
                if action := self._keymap.find(item, self._workspace.tab):
                    await self._perform(action)
            elif isinstance(item, Action):
                await self._perform(item)
            else:
                await self._workspace.tab.warm.wait()
                await self._deliver(item)

    async def ask(self, dialog: Screen[Answer]) -> Answer | None:
        """Show a dialog, and pass it the input until it answers."""
        answers: list[Any] = []

        def answered(answer: Answer | None) -> None:
            answers.append(answer)
            self._stirred.set()

        await self.app.push_screen(dialog, answered)
        await self._settle()
        while not answers:
            await self._wait(answers)
            if not answers:
                await self._pass_to_dialog(self.waiting.popleft())
        await self._settle()
        return answers[0]

    async def _pass_to_dialog(self, item: events.Event | Action) -> None:
        meant = (
            self._keymap.find(item, self._workspace.tab)
            if isinstance(item, events.Key) and not item.is_printable
            else item
        )
        if isinstance(meant, Action) and meant.in_dialogs:
            await self._perform(meant)
        elif isinstance(item, events.Event):
            await self._deliver(item)

    async def _wait(self, unless: list[Any] | None = None) -> None:
        while not (self.waiting or unless):
            self.idle.set()
            self._stirred.clear()
            await self._stirred.wait()
        self.idle.clear()

    async def _deliver(self, event: events.Event) -> None:
        await App.on_event(self.app, event)
        await self._settle()

    async def _settle(self) -> None:
        """Let the messages that an event set off reach every widget that they are bound for."""
        quiet = 0
        for _ in range(1000):
            await asyncio.sleep(0)
            nodes = [
                self.app,
                *(node for screen in self.app.screen_stack for node in screen.walk_children(with_self=True)),
            ]
            quiet = 0 if any(node.message_queue_size for node in nodes) else quiet + 1
            if quiet > 8:
                return
