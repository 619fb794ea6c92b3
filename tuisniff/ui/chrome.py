"""The lines around the board, and what fills it while a lab warms up."""

import textwrap
from math import inf

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import brief, meter
from tuisniff.drawing.colours import BAR, BLUE, BORDER, BRIGHT, DIM, GOLD, ORANGE, PANEL, PINK, TEAL, TEXT
from tuisniff.drawing.pictures import enlarge
from tuisniff.labkit.board import SIDE_COLOURS, SIDES
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labs import LABS
from tuisniff.studies.tours import tour_path
from tuisniff.ui import notes
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.notices import Notices
from tuisniff.ui.player import Player
from tuisniff.ui.tab import Tab
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.terminal.link import describe
from tuisniff.ui.welcome import LETTERS
from tuisniff.ui.workspace import Workspace

# The actions to offer on the bottom line, the most useful first, by the tool that is open.
HINTS = {
    None: "go linger random noise draw use_first brainwash next inspect tune back undo "
    "faster view compare save open pick",
    "draw": "toggle show keep pen ink clear pad_undo leave invert flip rotate",
    "inspect": "move go linger random back leave view",
    "tune": "choose_next change_up tune_type tune_reset go leave",
}


def tabs(canvas: Canvas, tab: Tab, keymap: Keymap) -> None:
    differences = tab.session.sides.differences()
    names = (
        [tab.name] if differences else list(LABS)
    )  # the panes' titles may be too short to say what differs
    logo: list[Span] = [(" tui", BRIGHT), ("sniff", BLUE), "  "]
    labels = _labels(names, tab.name, keymap, canvas.width)
    x = canvas.text(0, 0, logo) if length(logo) + sum(map(length, labels.values())) <= canvas.width else 0
    for name, label in labels.items():
        button = canvas.window(x, 0, length(label))
        button.fill(PANEL if name == tab.name else BAR)
        button.text(0, 0, label)
        button.answers(keymap[f"lab_{name}"])
        x += button.width
    for side, difference in enumerate(differences):
        focus = "▸" if side == tab.side else " "
        x = canvas.text(x + 2, 0, f"{focus}{SIDES[side]}: {difference}", SIDE_COLOURS[side])
    subject = tab.view_class.SUBJECT
    if x + len(subject) + 4 <= canvas.width:
        canvas.text(canvas.width - len(subject) - 1, 0, subject, DIM)


def _labels(names: list[str], here: str, keymap: Keymap, room: int) -> dict[str, list[Span]]:
    """The roomiest that fit: first the spaces go, and then the other labs' names lose their ends."""

    def label(name: str, space: str, letters: int) -> list[Span]:
        key = keymap[f"lab_{name}"].shown_key
        if name == here:
            return [(f" {key} ", BLUE), (f"{name.title()} ", BRIGHT)]
        return [(f" {key}{space}", BORDER if space else BLUE), (name.title()[:letters] + space, DIM)]

    for space, letters in (" ", 20), *(("", letters) for letters in range(20, -1, -1)):
        labels = {name: label(name, space, letters) for name in names}
        if sum(map(length, labels.values())) <= room:
            break
    return labels


def caption(above: Canvas, tab: Tab, notice: Notices, keymap: Keymap) -> None:
    """One sentence, on the last row of `above`."""
    canvas = above.window(1, above.height - 1)
    session = tab.session
    if session.goal is not None and tab.warm.is_set():
        share = session.now.step / max(session.goal.step, 1)
        canvas.text(
            0, 0, [f"Seeking step {session.goal.step:,} ", *meter(share, 20, GOLD), ("  esc cancels", DIM)]
        )
    elif notice.text:
        lines = textwrap.wrap(keymap.spell(notice.text, tab), above.width - 1, max_lines=above.height)
        covered = above.window(0, above.height - len(lines))  # a long one borrows rows from the board
        covered.fill(BAR)
        for y, line in enumerate(lines):
            covered.text(1, y, line, notice.colour)
        notes.paint(above.window(height=above.height - len(lines)), tab)
    elif tab.note:
        notes.paint(above, tab)
    else:
        canvas.text(0, 0, [(keymap.spell(words, tab), colour) for words, colour in _sentence(tab)])


def _sentence(tab: Tab) -> list[tuple[str, int]]:
    session = tab.session
    if not tab.warm.is_set():
        return [("Warming up…", DIM)]
    if tab.measuring:
        return [("Measuring…", DIM)]
    if tab.blind:
        return [("The lab cannot be shown until that is mended. Nothing is lost", ORANGE)]
    if tab.tool == "draw":
        return [(tab.view.answer(tab.sketch.values), TEAL)]
    if tab.tool == "tune":
        afresh = tab.lab.starts_afresh(tab.tuned.name)
        return [(tab.tuned.help, TEXT), (" · starts afresh" if afresh else "", GOLD)]
    if tab.attempt and session.now == tab.attempt.began:
        return [("The goal is at the top, and the keys are below. ‹g› shows the brief and a hint", GOLD)]
    if tab.script and tab.script.outdated and not tab.look.running:
        return [
            (
                f"{tab.script.code.filename} has changed since. ‹E›, or saving it, takes that up",
                GOLD,
            )
        ]
    if tab.lab.last_message:
        return [(tab.lab.last_message, TEXT)]
    if session.now.step == 0:
        return [(_invitation(tab), GOLD)]
    side = f"{SIDES[tab.side]} " if len(session.sides.labs) > 1 else ""
    return [(side, SIDE_COLOURS[tab.side]), (tab.view.sentence(tab.fast), TEXT)]


def _invitation(tab: Tab) -> str:
    if tab.session.in_past:
        return "This is the start of the session. Press ‹space› to play it, or ‹}› for its end"
    if tab.script and tab.script.path:
        return f"Press ‹space› to watch {tab.script.code.filename} learn, and ‹E› to edit it"
    if tab.newcomer and tour_path(tab.name).exists():
        return "New to this lab? Press ‹enter› for a one-minute tour, or ‹space› just to watch"
    return tab.view.HINT


def status(canvas: Canvas, workspace: Workspace, player: Player, output: Display) -> None:
    tab = workspace.tab
    settings = tab.lab.settings
    running = tab.look.running
    # The speed that was asked for is shown only while the lab keeps up with it.
    behind = running and 0 < player.rate < 0.8 * tab.speed and tab.fast and not tab.film_speed
    rate = player.rate if behind else tab.speed
    limit = output.link.rate
    unit = " steps/s" if canvas.width > 80 else "/s"
    items: list[tuple[str, int]] = [
        (f"step {tab.session.now.step:,}", BRIGHT),
        (f"noise {settings['noise']:g}%", TEXT),
        ("NOT AUTOSAVED" if workspace.autosave_failure else "", ORANGE),
        ("flat out" if rate == inf else brief(rate) + unit, TEXT),
        (f"w {describe(limit)}" if limit and limit < inf and output.throttled and running else "", GOLD),
        (tab.script.name if tab.script else "", TEXT),
        (f"use first {settings['use_first']:,}", TEXT),
        ("" if tab.script else settings.get(tab.lab.RULE, ""), TEXT),
        ("" if tab.film_speed is None else "replay: any action takes over", PINK),
    ]
    x = canvas.text(0, 0, "▶ " if running else "‖ ", TEAL if running else GOLD)
    for index, item in enumerate(item for item in items if item[0]):
        if x + len(item[0]) + 3 <= canvas.width or index < 2:
            x = canvas.text(x, 0, [(" · " if index else "", BORDER), item])


def timeline(canvas: Canvas, player: Player) -> None:
    """The whole session, with a mark for each thing that the user did."""
    session = player.session
    end = session.timeline.end.step
    last = canvas.width - 1
    here = round(session.now.step / end * last) if end else 0
    canvas.text(
        0, 0, [("━" * here, PINK if session.in_past else BLUE), ("─" * (canvas.width - here), BORDER)]
    )
    for x, changed in session.timeline.marks(canvas.width):
        canvas.text(x, 0, "◆" if changed else "•", TEAL if changed else TEXT)
    canvas.text(here, 0, "●", GOLD)
    canvas.on("drag", lambda x, y: player.travel(round(x / max(last, 1) * end)))
    notes.mark(canvas, player)


def hints(canvas: Canvas, tab: Tab, keymap: Keymap) -> None:
    if tab.asking:
        return notes.invite_guess(canvas, tab)
    tool = tab.tool
    x = 0
    actions = [keymap[name] for name in [*HINTS[tool].split(), "help"]]
    actions[3:3] = [
        action for action in keymap.own(tab.session.entry) if action.keys[0] and action.tool == tool
    ]
    actions[3:3] = [keymap["extras"]] if tool is None else []
    if tool is None:  # the ways in stay in sight, at any width
        actions[1:1] = [keymap["missions"], keymap["why"] if tab.session.now.step else keymap["tour"]]
    if tool is None and tab.script:
        actions[1:1] = [keymap["edit"], keymap["submit"]]
    elif tool is None and isinstance(tab.lab, ScriptedLab) and tab.session.now.step:
        actions[3:3] = [keymap["edit"]]
    if tab.attempt and tool is None:  # its own controls come first
        actions[:-1] = sorted(actions[:-1], key=lambda action: not action.control)
    for action in (action for action in actions if keymap.offers(action, tab)):
        words: list[Span] = [(action.shown_key, BLUE), (f" {action.hint}", DIM)]
        if (
            action.applies(tab)
            and x + length(words) + (0 if action.name == "help" else len("  ? help")) <= canvas.width
        ):
            hint = canvas.window(x, 0, length(words))
            hint.text(0, 0, words)
            hint.answers(action)
            x += hint.width + 2


def splash(canvas: Canvas, tab: Tab) -> None:
    letters = np.hstack(list(np.pad(LETTERS > 0, ((0, 0), (0, 0), (0, 1)))))
    image = np.where(letters, np.where(np.arange(letters.shape[1]) < 15, BRIGHT, BLUE), PANEL)
    image = enlarge(image, max(min(canvas.width // 80 + 1, canvas.width // image.shape[1]), 1))
    y = max((canvas.height - len(image) // 2 - 6) // 2, 0)
    canvas.pixels((canvas.width - image.shape[1]) // 2, y, image)
    y = canvas.paragraph(y + len(image) // 2 + 2, tab.view_class.SUBJECT)
    canvas.paragraph(y + 1, "The lab is warming up, which is slowest the first time. Keys are kept.", DIM)
