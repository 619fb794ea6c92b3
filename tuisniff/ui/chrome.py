"""Paints the lines around the board: the tabs, the caption, the status, the timeline and the key hints.

The board is the area that holds a lab's panes, and a tab is one open lab. Two variants of a learner can be
compared, as sides A and B. The caption is the line under the board. `tab.attempt` is the mission (a
challenge) being played, and `tab.script` is the learning rule's file, unless the rule is built in. Keys are
written as ‹x›, which `keymap.spell` replaces with the user's own key.
"""

import textwrap
from math import inf

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import brief, meter
from tuisniff.drawing.colours import BAR, BLUE, BORDER, BRIGHT, DIM, GOLD, ORANGE, PANEL, PINK, TEAL, TEXT
from tuisniff.labkit.charts import SIDE_COLOURS, SIDES
from tuisniff.labkit.scripted import ScriptedLab
from tuisniff.labs import LABS
from tuisniff.studies.tours import tour_path
from tuisniff.ui import notes
from tuisniff.ui.action import Action
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.notices import Notices
from tuisniff.ui.player import Player
from tuisniff.ui.tab import Tab
from tuisniff.ui.terminal.display import Display
from tuisniff.ui.terminal.link import describe
from tuisniff.ui.workspace import Workspace

# The actions to offer on the bottom line, the most useful first, by the tool that is open.
HINTS = {
    None: "go linger random noise draw use_first brainwash next inspect tune back journal undo "
    "faster view compare save open pick",
    "draw": "toggle show keep pen ink clear pad_undo leave invert flip rotate",
    "journal": "journal_delete journal_earlier journal_more journal_change journal_leave "
    "journal_next journal_run",
    "inspect": "move go linger random back leave view",
    "tune": "choose_next change_up tune_type tune_reset go leave",
}
HINTS_BEFORE_OWN = 3  # how many of those come before a lab's own actions
HELP_WIDTH = len("  ? help")  # kept free for the last hint
LONGEST_LAB_NAME = 20

Coloured = tuple[str, int]  # text and its colour


def paint_tabs(canvas: Canvas, tab: Tab, keymap: Keymap) -> None:
    """Paint a button for each lab, with the logo before and the lab's subject after if they fit.

    While two sides are compared, how they differ takes the other labs' place, since the panes' titles may be
    too short to say it.
    """
    differences = tab.session.sides.differences()  # a few words for each side, or an empty list
    names = [tab.name] if differences else list(LABS)
    labels = _fitting_labels(names, tab.name, keymap, canvas.width)
    logo: list[Span] = [(" tui", BRIGHT), ("sniff", BLUE), "  "]
    x = 0
    if length(logo) + _total_width(labels) <= canvas.width:
        x = canvas.text(0, 0, logo)
    for name, label in labels.items():
        button = canvas.window(x, 0, length(label))
        button.fill(PANEL if name == tab.name else BAR)
        button.text(0, 0, label)
        button.make_button(keymap[f"lab_{name}"])
        x += button.width
    for side, difference in enumerate(differences):
        focus = "▸" if side == tab.side else " "
        x = canvas.text(x + 2, 0, f"{focus}{SIDES[side]}: {difference}", SIDE_COLOURS[side])
    subject = tab.view_class.SUBJECT
    if x + len(subject) + 4 <= canvas.width:
        canvas.text(canvas.width - len(subject) - 1, 0, subject, DIM)


def _fitting_labels(names: list[str], current: str, keymap: Keymap, room: int) -> dict[str, list[Span]]:
    """Return each lab's label. To fit `room`, all but the `current` one lose spaces, and then letters."""

    def label(name: str, spaced: bool, letters: int) -> list[Span]:
        key = keymap[f"lab_{name}"].shown_key
        if name == current:
            return [(f" {key} ", BLUE), (f"{name.title()} ", BRIGHT)]
        shortened = name.title()[:letters]
        if spaced:
            return [(f" {key} ", BORDER), (f"{shortened} ", DIM)]
        return [(f" {key}", BLUE), (shortened, DIM)]

    labels = {name: label(name, spaced=True, letters=LONGEST_LAB_NAME) for name in names}
    for letters in range(LONGEST_LAB_NAME, -1, -1):
        if _total_width(labels) <= room:
            break
        labels = {name: label(name, spaced=False, letters=letters) for name in names}
    return labels


def _total_width(labels: dict[str, list[Span]]) -> int:
    return sum(map(length, labels.values()))


def paint_caption(above: Canvas, tab: Tab, notices: Notices, keymap: Keymap) -> None:
    """Paint a seek's progress, a notice, a note or the lab's sentence, at the bottom of `above`.

    A seek is a move to another step of the history. A notice is a passing message from the app, and a note is
    a remark that a user attached to this step.
    """
    last_row = above.window(1, above.height - 1)
    goal = tab.session.goal  # where a seek is heading, or None
    if goal is not None and tab.warm.is_set():
        progress = meter(tab.session.now.step / max(goal.step, 1), 20, GOLD)
        last_row.text(0, 0, [f"Seeking step {goal.step:,} ", *progress, ("  esc cancels", DIM)])
    elif notices.text:
        lines = textwrap.wrap(keymap.spell(notices.text, tab), above.width - 1, max_lines=above.height)
        covered = above.window(0, above.height - len(lines))  # a long one borrows rows from the board
        covered.fill(BAR)
        for y, line in enumerate(lines):
            covered.text(1, y, line, notices.colour)
        notes.paint_note(above.window(height=above.height - len(lines)), tab)
    elif tab.note:
        notes.paint_note(above, tab)
    else:
        last_row.text(0, 0, [(keymap.spell(words, tab), colour) for words, colour in _sentence(tab)])


def _sentence(tab: Tab) -> list[Coloured]:
    """Return the most pressing thing to say of the lab, or else a description of the last step."""
    session = tab.session
    if not tab.warm.is_set():  # its numba kernels are still loading
        return [("Warming up…", DIM)]
    if tab.measuring:
        return [("Measuring…", DIM)]
    if tab.editing.painting_fails:
        return [("The lab cannot be shown until that is mended. Nothing is lost", ORANGE)]
    if tab.toolbox.open == "draw":
        return [(tab.view.answer(tab.sketch.values), TEAL)]  # how the learner would answer the drawing
    if tab.toolbox.open == "tune":
        parameter = tab.toolbox.tuned
        warning = " · starts afresh" if tab.lab.starts_afresh(parameter.name) else ""
        return [(parameter.help, TEXT), (warning, GOLD)]
    if tab.journal.is_open:
        return [_journal_sentence(tab)]
    if tab.attempt and session.now == tab.attempt.began:
        return [("The goal is at the top, and the keys are below. ‹g› shows the brief and a hint", GOLD)]
    if tab.script and tab.script.outdated and not tab.pace.running:
        return [(f"{tab.script.code.filename} has changed since. ‹E›, or saving it, takes that up", GOLD)]
    if tab.lab.last_message:  # what the last command did, until a step follows it
        return [(tab.lab.last_message, TEXT)]
    if session.now.step == 0:
        return [(_invitation(tab), GOLD)]
    side = f"{SIDES[tab.side]} " if len(session.sides.labs) > 1 else ""
    return [(side, SIDE_COLOURS[tab.side]), (tab.view.sentence(tab.pace.fast), TEXT)]


def _journal_sentence(tab: Tab) -> Coloured:
    """Return what the last edit of the past came to, or else how to insert an action."""
    journal = tab.journal
    if not journal.shows_result:
        return "Whatever you do is inserted after the chosen action, and the rest is replayed", TEXT
    changes = tab.view.changes(journal.earlier_measures, tab.lab.shown_measures(running=False))
    outcome = f": {changes[0]}" if changes else ""
    return f"Replayed to step {tab.session.now.step:,}{outcome}. ‹z› goes back", TEAL


def _invitation(tab: Tab) -> str:
    """Return what to press at step 0."""
    if tab.session.in_past:
        return "This is the start of the session. Press ‹space› to play it, or ‹}› for its end"
    if tab.script and tab.script.path:
        return f"Press ‹space› to watch {tab.script.code.filename} learn, and ‹E› to edit it"
    if tab.touring.newcomer and tour_path(tab.session.entry.title).exists():
        return "New to this lab? Press ‹enter› for a one-minute tour, or ‹space› just to watch"
    return tab.view.HINT


def paint_status(canvas: Canvas, workspace: Workspace, player: Player, output: Display) -> None:
    """Paint whether the lab is running, its step and its noise, and as much of the rest as fits."""
    tab = workspace.tab
    separator = (" · ", BORDER)
    symbol = ("▶ ", TEAL) if tab.pace.running else ("‖ ", GOLD)
    step = (f"step {tab.session.now.step:,}", BRIGHT)
    x = canvas.text(0, 0, [symbol, step, separator, f"noise {tab.settings['noise']:g}%"])
    for text, colour in _status_details(workspace, player, output, canvas.width):
        if x + len(" · ") + len(text) <= canvas.width:
            x = canvas.text(x, 0, [separator, (text, colour)])


def _status_details(workspace: Workspace, player: Player, output: Display, width: int) -> list[Coloured]:
    """Return the parts of the status line that may be left out, the most important first."""
    tab = workspace.tab
    settings = tab.settings
    details = []
    if player.keeps_key_waiting:
        details.append(("one moment…", GOLD))
    if workspace.autosave_failure:
        details.append(("NOT AUTOSAVED", ORANGE))
    details.append((_speed(player, width), TEXT))
    bandwidth = output.link.rate  # the fixed limit in bytes a second, or None if the link is measured
    if bandwidth and bandwidth < inf and output.throttled and tab.pace.running:
        details.append((f"w {describe(bandwidth)}", GOLD))
    if len(tab.slots) > 1:  # that which the keys act on is the brighter
        details += [(settings[slot], BRIGHT if slot == tab.slot else DIM) for slot in reversed(tab.slots)]
    elif tab.script:
        details.append((tab.script.name, TEXT))
    if settings["use_first"] < tab.lab.source.stimulus_count:  # only some of the patterns are in use
        details.append((f"use first {settings['use_first']:,}", TEXT))
    if len(tab.slots) == 1 and not tab.script and (rule := settings.get(tab.slot)):
        details.append((rule, TEXT))
    if tab.pace.replaying:
        details.append(("replay: any action takes over", PINK))
    return details


def _speed(player: Player, width: int) -> str:
    """Return the speed that was asked for, or the measured one if the lab cannot keep up with that."""
    pace = player.tab.pace
    behind = pace.fast and not pace.replaying and 0 < player.rate < 0.8 * pace.speed
    rate = player.rate if behind else pace.speed
    if rate == inf:
        return "flat out"
    return brief(rate) + (" steps/s" if width > 80 else "/s")


def paint_timeline(canvas: Canvas, player: Player) -> None:
    """Paint the whole session as a line to drag on, with a mark for each thing that the user did."""
    session = player.session
    end = session.timeline.end.step
    last_x = canvas.width - 1
    now_x = round(session.now.step / end * last_x) if end else 0
    played = ("━" * now_x, PINK if session.in_past else BLUE)
    canvas.text(0, 0, [played, ("─" * (canvas.width - now_x), BORDER)])
    for x, is_change in session.timeline.marks(canvas.width):  # a change is a command that took no step
        canvas.text(x, 0, [("◆", TEAL) if is_change else ("•", TEXT)])
    canvas.text(now_x, 0, "●", GOLD)
    canvas.on("drag", lambda x, y: player.seek(round(x / max(last_x, 1) * end)))
    notes.mark_timeline(canvas, player)


def paint_hints(canvas: Canvas, tab: Tab, keymap: Keymap) -> None:
    """Paint as many of the most useful keys as fit, each as a button, and the key for help last."""
    if tab.asking:
        notes.invite_guess(canvas, tab)
        return
    x = 0
    for action in [*_hinted_actions(tab, keymap), keymap["help"]]:
        if not (keymap.offers(action, tab) and action.applies(tab)):
            continue
        words: list[Span] = [(action.shown_key, BLUE), (f" {action.hint}", DIM)]
        room = canvas.width if action.name == "help" else canvas.width - HELP_WIDTH
        if x + length(words) <= room:
            button = canvas.window(x, 0, length(words))
            button.text(0, 0, words)
            button.make_button(action)
            x += button.width + 2


def _hinted_actions(tab: Tab, keymap: Keymap) -> list[Action]:
    """Return the actions for the bottom line, the most useful first."""
    tool = tab.tool
    usual = [keymap[name] for name in HINTS[tool].split()]
    early = usual[:HINTS_BEFORE_OWN]
    late = usual[HINTS_BEFORE_OWN:]
    # These are the actions that only this lab has.
    own = [action for action in keymap.own(tab.session.entry) if action.has_key and action.tool == tool]
    if tool:
        return early + own + late

    actions = [early[0], *(keymap[name] for name in _ways_in(tab)), *early[1:], keymap["extras"], *own, *late]
    if tab.attempt:  # actions that need a mission's permission come first
        actions.sort(key=lambda action: not action.control)
        if tab.attempt.NEEDS_SUBMITTING and not tab.attempt.EDITS_RULE:
            actions = [keymap["submit"], keymap["journal"], *actions]
    return list({action.name: action for action in actions}.values())


def _ways_in(tab: Tab) -> list[str]:
    """Return the actions that lead further in. They come second, so that any width shows them."""
    has_begun = tab.session.now.step > 0
    names = ["journal"] if tab.session.in_past else []
    if tab.script:
        names += ["edit", "submit"]
    names += ["missions", "why" if has_begun else "tour"]
    if tab.look.calm:
        names.append("all_panes")
    if has_begun and isinstance(tab.lab, ScriptedLab):
        names += ["edit", "slot"]
    return names
