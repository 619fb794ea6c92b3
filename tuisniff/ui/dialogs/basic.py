"""The frame that all dialogs share, and the plain ones: a prompt, a menu and a browser.

They are Textual screens, and each closes with its answer, or with None if it is cancelled. `Pixels` is a
widget that shows whatever a function paints on a `Canvas`, which is a grid of coloured cells.
"""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from tuisniff.core.errors import FAILURES, explain, printable
from tuisniff.drawing.canvas import Canvas
from tuisniff.ui.pixels import Pixels
from tuisniff.ui.terminal.internals import UndrawnScreen

Answer = TypeVar("Answer")


def plain(text: str) -> Content:
    """Return text as content that is never read as markup or as an escape sequence."""
    return Content("\n".join(map(printable, text.split("\n"))))


class Dialog(UndrawnScreen[Answer], ModalScreen[Answer]):
    """A box over the main screen, with a title on its top edge and its keys on the bottom one."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,q", "dismiss", "Close")]

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self.box = VerticalScroll(id="box", can_focus=False)
        self.box.border_title = plain(title)
        self.box.border_subtitle = plain(keys)

    def compose(self) -> ComposeResult:
        with self.box:
            yield from self.contents()

    def contents(self) -> ComposeResult:
        """Yield the widgets that go in the box."""
        raise NotImplementedError


class Poster(Dialog[None]):
    """A dialog that is one painted picture, over all but the status line."""

    def __init__(self, title: str, keys: str, paint: Callable[[Canvas], object]) -> None:
        super().__init__(title, keys)
        self.picture = Pixels(paint, "poster")

    def contents(self) -> ComposeResult:
        yield self.picture


class TextField(Input):
    """A line of input in which Alt works on words, as it does in a shell."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("alt+b,alt+left", "cursor_left_word"),
        ("alt+f,alt+right", "cursor_right_word"),
        ("alt+backspace,ctrl+backspace", "delete_left_word"),
        ("alt+d,alt+delete", "delete_right_word"),
    ]

    def on_paste(self, event: events.Paste) -> None:
        """Make the text one line. Textual would keep only the first, and drop a text with a tab in it."""
        event.text = " ".join(printable(line) for line in event.text.splitlines() if line.strip())


def text_field(value: str = "", placeholder: str = "") -> Input:
    """Return a field with no limit of length, since Textual silently drops a paste that is over one."""
    field = TextField(printable(value), placeholder, restrict=r"[^\x00-\x1f\x7f-\x9f]*")
    field.cursor_blink = False  # a paused screen sends nothing
    return field


def too_long(text: str, longest: int) -> Content:
    """Return the message that asks for `text` to be shortened."""
    return plain(f"That is {len(text):,} characters; shorten it to {longest:,}").stylize("$error")


class Prompt(Dialog[str]):
    """Asks for a line of text. Typing replaces the suggestion."""

    def __init__(self, title: str, note: str = "", suggestion: str = "", longest: int = 100_000) -> None:
        super().__init__(title, "enter accepts · esc cancels")
        self._field = text_field(suggestion)
        self._longest = longest
        self._message = Static(plain(note), id="message")
        self._message.display = bool(note)

    def contents(self) -> ComposeResult:
        yield self._field
        yield self._message

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Close with the text, or with None if it is empty. If it is too long, say so and stay open."""
        typed = event.value.strip()
        if len(typed) > self._longest:
            self._message.update(too_long(typed, self._longest))
            self._message.display = True
        else:
            self.dismiss(typed or None)


class SafeOptionList(OptionList):
    """A list that a tiny window cannot crash."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Refuse to page through a list that has no room, on which Textual would crash."""
        return bool(self.scrollable_content_region) or not action.startswith("page_")


class ListDialog(Dialog[Answer], Generic[Answer]):
    """A dialog around a list of rows, each standing for a value."""

    def __init__(self, title: str, keys: str) -> None:
        super().__init__(title, keys)
        self.list = SafeOptionList()
        self._values: list[Any] = []

    def offer(self, rows: Sequence[tuple[Content, Any]], at: int = 0) -> None:
        """List rows of text and value, and highlight the nearest to row `at`. A heading's value is None."""
        self._values = [value for _, value in rows]
        self.list.set_options([Option(text, disabled=value is None) for text, value in rows])
        choices = [index for index, value in enumerate(self._values) if value is not None]
        self.list.highlighted = min(choices, key=lambda index: abs(index - at), default=None)

    @property
    def chosen(self) -> Any:
        """The value of the highlighted row, if there is one."""
        return None if self.list.highlighted is None else self._values[self.list.highlighted]

    def choose(self, value: Any) -> None:
        """Act on the row that was picked. By default, close with its value."""
        self.dismiss(value)

    def on_option_list_option_selected(self) -> None:
        self.choose(self.chosen)


class Menu(ListDialog[Answer]):
    """Offers rows of text and value, of which a digit picks the first nine."""

    def __init__(self, title: str, rows: Sequence[tuple[str, Answer]], note: str = "") -> None:
        super().__init__(title, "a digit or enter picks · esc cancels")
        self._rows = rows
        self._note = note

    def contents(self) -> ComposeResult:
        numbered = []
        for number, (text, value) in enumerate(self._rows, 1):
            digit = str(number) if number < 10 else " "
            numbered.append((plain(f"{digit} {text}"), value))
        self.offer(numbered)
        yield self.list
        if self._note:
            yield Static(plain(self._note), id="message")

    def on_key(self, event: events.Key) -> None:
        """Choose the row whose digit was pressed."""
        for number, (_, value) in enumerate(self._rows, 1):
            if event.key == str(number):
                self.choose(value)


class Browser(ListDialog[Answer]):
    """A list with a preview beside it, and a line below for messages and for typing."""

    def __init__(self, title: str, keys: str) -> None:
        super().__init__(title, keys)
        self.preview = Pixels(self.paint_preview, "preview")
        self._message = Static(id="message")
        self._field = text_field()
        self._field.display = False
        self._on_typed: Callable[[str], None] | None = None  # set while the user is typing

    def contents(self) -> ComposeResult:
        yield Horizontal(self.list, self.preview, id="columns")
        yield self._message
        yield self._field

    def paint_preview(self, canvas: Canvas) -> None:
        """Paint the highlighted row's preview."""
        raise NotImplementedError

    def press(self, key: str) -> None:
        """Act on a key that was pressed while the list has the focus."""
        raise NotImplementedError

    def tell(self, message: str) -> None:
        """Show a message under the list."""
        self._message.update(plain(message))

    def type_in(
        self, question: str, then: Callable[[str], None], suggestion: str = "", begun: str = ""
    ) -> None:
        """Ask for a line of text, and give it to `then`.

        Typing replaces a `suggestion`, but goes on from what is `begun`.
        """
        self.tell(question)
        self._field.select_on_focus = not begun
        self._on_typed = then
        self._field.value = printable(begun or suggestion)
        self._field.display = True
        self._field.cursor_position = len(self._field.value)
        self.set_focus(self._field)

    def show_any_error(self, act: Callable[..., None], *arguments: Any) -> None:
        """Call `act`, and if it fails show why under the list."""
        try:
            act(*arguments)
        except FAILURES as error:
            self.tell(explain(error))

    def on_key(self, event: events.Key) -> None:
        """Pass a key to `press`. While the user is typing, act only on Escape, which ends that."""
        if self._on_typed is None:
            self.show_any_error(self.press, event.character if event.is_printable else event.key)
        elif event.key == "escape":
            event.stop()
            self._stop_typing()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """End the typing, and give any text to the function that `type_in` was given."""
        then = self._on_typed
        self._stop_typing()
        if then and event.value.strip():
            self.show_any_error(then, event.value.strip())

    def _stop_typing(self) -> None:
        self._on_typed = None
        self._field.display = False
        self.tell("")
        self.set_focus(self.list)
