"""Textual's private names are used in one module, and each of them exists."""

import ast
import inspect
import re
from functools import cache
from importlib import import_module
from pathlib import Path

from textual._compositor import Compositor
from textual.app import App
from textual.drivers._writer_thread import WriterThread
from textual.drivers.linux_driver import LinuxDriver
from textual.screen import Screen

import tuisniff.ui
from tuisniff.ui.terminal import internals

OWNERS = {
    App: {"_display", "_driver", "_begin_update", "_exception", "_print_error_renderables", "_end_update"},
    Screen: {"_compositor", "_compositor_refresh", "_dirty_widgets"},
    Compositor: {"_dirty_regions"},
    LinuxDriver: {"_writer_thread"},
    WriterThread: {"_queue"},
}
UI = Path(tuisniff.ui.__file__).parent  # no other floor may import Textual


def is_private(name):
    return re.match(r"_[a-z]", name)


@cache
def private_names(kind):
    """The private methods and attributes that `kind` has from Textual."""
    bases = [base for base in kind.__mro__ if base.__module__.startswith("textual.")]
    source = "".join(Path(inspect.getfile(base)).read_text() for base in bases)
    assigned = re.findall(r"self\.(_[a-z]\w*)(?::.*)? = ", source)
    return {*assigned, *(name for base in bases for name in vars(base) if is_private(name))}


def leanings(path):
    """What a module imports from private modules, reaches for in other objects, overrides or inherits."""
    name = ".".join(path.relative_to(UI.parents[1]).with_suffix("").parts).removesuffix(".__init__")
    for node in ast.walk(ast.parse(path.read_text())):
        match node:
            case ast.ImportFrom(module=str(module)) if module.startswith("textual"):
                yield from filter(is_private, [*module.split("."), *(alias.name for alias in node.names)])
            case ast.Import():
                yield from filter(
                    is_private, (part for alias in node.names for part in alias.name.split("."))
                )
            case ast.Attribute() if is_private(node.attr):
                if ast.unparse(node.value) not in ("self", "os") and node.attr not in ("_replace", "_asdict"):
                    yield node.attr
            case ast.Call(func=ast.Name("getattr" | "hasattr" | "setattr"), args=[_, ast.Constant(text), *_]):
                yield from filter(is_private, [text])
            case ast.ClassDef():
                used = re.findall(r"(?:self\.|def )(_\w+)", ast.unparse(node))
                yield from private_names(getattr(import_module(name), node.name)).intersection(used)


def test_each_private_name_exists():
    assert set(leanings(Path(internals.__file__))) == {"_xterm_parser"}.union(*OWNERS.values())
    for owner, names in OWNERS.items():
        assert names <= private_names(owner)


def test_no_other_module_uses_one():
    others = set(UI.rglob("*.py")) - {Path(internals.__file__)}
    assert not {(path.name, name) for path in others for name in leanings(path)}


def test_the_terminal_knows_nothing_of_the_app():
    assert not [
        path
        for path in (UI / "terminal").glob("*.py")
        if re.search(r"ui\.(app|main_screen)\b", path.read_text())
    ]
