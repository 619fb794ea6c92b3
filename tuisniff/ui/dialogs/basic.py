"""The frame that all dialogs share, a question, and a list to choose from."""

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
    """Text that is never read as markup or as an escape sequence."""
    return Content("\n".join(map(printable, text.split("\n"))))


class Dialog(UndrawnScreen[Answer], ModalScreen[Answer]):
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
        raise NotImplementedError


class Poster(Dialog[None]):
    """One painted picture, over all but the status line."""

    def __init__(self, title: str, keys: str, paint: Callable[[Canvas], object]) -> None:
        super().__init__(title, keys)
        self.picture = Pixels(paint, "poster")

    def contents(self) -> ComposeResult:
        yield self.picture


class TextField(Input):
    """Alt works on words, as it does in a shell."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("alt+b,alt+left", "cursor_left_word"),
        ("alt+f,alt+right", "cursor_right_word"),
        ("alt+backspace,ctrl+backspace", "delete_left_word"),
        ("alt+d,alt+delete", "delete_right_word"),
    ]

    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep only the first line, and drop all of a text that has a tab in it."""
        event.text = " ".join(printable(line) for line in event.text.splitlines() if line.strip())


def text_field(value: str = "", placeholder: str = "") -> Input:
    """It takes any length, since Textual drops a paste that is over its limit without a word."""
    field = TextField(printable(value), placeholder, restrict=r"[^\x00-\x1f\x7f-\x9f]*")
    field.cursor_blink = False  # a paused screen sends nothing
    return field


def too_long(text: str, longest: int) -> Content:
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
        typed = event.value.strip()
        if len(typed) > self._longest:
            self._message.update(too_long(typed, self._longest))
            self._message.display = True
        else:
            self.dismiss(typed or None)


class Choices(OptionList):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Textual crashes on paging through a list that a tiny window has left no room for."""
        return bool(self.scrollable_content_region) or not action.startswith("page_")


class Listing(Dialog[Answer], Generic[Answer]):
    """A dialog around a list of rows, each standing for a value."""

    def __init__(self, title: str, keys: str) -> None:
        super().__init__(title, keys)
        self.list = Choices()
        self._values: list[Any] = []

    def offer(self, rows: Sequence[tuple[Content, Any]], at: int = 0) -> None:
        """A row whose value is None is a heading."""
        self._values = [value for _, value in rows]
        self.list.set_options([Option(text, disabled=value is None) for text, value in rows])
        choices = [index for index, value in enumerate(self._values) if value is not None]
        self.list.highlighted = min(choices, key=lambda index: abs(index - at), default=None)

    @property
    def chosen(self) -> Any:
        return None if self.list.highlighted is None else self._values[self.list.highlighted]

    def choose(self, value: Any) -> None:
        self.dismiss(value)

    def on_option_list_option_selected(self) -> None:
        self.choose(self.chosen)


class Menu(Listing[Answer]):
    def __init__(self, title: str, rows: Sequence[tuple[str, Answer]], note: str = "") -> None:
        super().__init__(title, "a digit or enter picks · esc cancels")
        self._rows = rows
        self._note = note

    def contents(self) -> ComposeResult:
        digits = [f"{number} " if number < 10 else "  " for number in range(1, len(self._rows) + 1)]
        self.offer(
            [(plain(digit + text), value) for digit, (text, value) in zip(digits, self._rows, strict=True)]
        )
        yield self.list
        if self._note:
            yield Static(plain(self._note), id="message")

    def on_key(self, event: events.Key) -> None:
        if event.key in map(str, range(1, len(self._rows) + 1)):
            self.choose(self._rows[int(event.key) - 1][1])


class Browser(Listing[Answer]):
    """A list with a preview beside it, and a line below for messages and for typing."""

    def __init__(self, title: str, keys: str) -> None:
        super().__init__(title, keys)
        self.preview = Pixels(self.paint_preview, "preview")
        self._message = Static(id="message")
        self._field = text_field()
        self._field.display = False
        self._typed: Callable[[str], None] | None = None

    def contents(self) -> ComposeResult:
        yield Horizontal(self.list, self.preview, id="columns")
        yield self._message
        yield self._field

    def paint_preview(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def press(self, key: str) -> None:
        raise NotImplementedError

    def tell(self, message: str) -> None:
        self._message.update(plain(message))

    def type_in(
        self, question: str, then: Callable[[str], None], suggestion: str = "", begun: str = ""
    ) -> None:
        """Typing replaces a `suggestion`, but goes on from what is `begun`."""
        self.tell(question)
        self._field.select_on_focus = not begun
        self._typed = then
        self._field.value = printable(begun or suggestion)
        self._field.display = True
        self._field.cursor_position = len(self._field.value)
        self.set_focus(self._field)

    def attempt(self, act: Callable[..., None], *arguments: Any) -> None:
        try:
            act(*arguments)
        except FAILURES as error:
            self.tell(explain(error))

    def on_key(self, event: events.Key) -> None:
        if self._typed is None:
            self.attempt(self.press, event.character if event.is_printable else event.key)
        elif event.key == "escape":
            event.stop()
            self._stop_typing()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        then = self._typed
        self._stop_typing()
        if then and event.value.strip():
            self.attempt(then, event.value.strip())

    def _stop_typing(self) -> None:
        self._typed = None
        self._field.display = False
        self.tell("")
        self.set_focus(self.list)
