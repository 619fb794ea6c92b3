"""The dialogs of a mission: its brief, and its result.

A mission is a challenge in a lab, an attempt is one go at it, and the brief states its goals. Its controls
are the commands and parameters that the player may use. A win has a cost, such as the steps taken, and in
some missions a `second` one. The pars are the highest costs that earn three stars, and two; `mission.price`
puts costs into words. An `Outcome` has the costs and the stars, of which a loss has none.
"""

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import BAR, BORDER, BRIGHT, DIM, GOLD, ORANGE, TEAL, TRACK
from tuisniff.studies.missions.assignment import Assignment
from tuisniff.studies.missions.attempt import Attempt, Outcome
from tuisniff.studies.missions.format import Mission
from tuisniff.ui.dialogs.basic import Dialog, plain
from tuisniff.ui.judging import display_of
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.pixels import Pixels

STAR_ROWS = (
    "...#...",
    "..###..",
    "#######",
    ".#####.",
    ".##.##.",
    ".#...#.",
)
STAR = np.array([list(row) for row in STAR_ROWS]) == "#"
STAR_POSITIONS = ((0, 1), (8, 0), (16, 1))
PAR_COLOUR = 0x875F00  # of the costs that earn three stars


def _describe_pars(mission: Mission) -> str:
    """Return the costs that earn three stars and two, in words."""
    three, two = (mission.price(*costs) for costs in mission.pars)
    return f"★★★ for {three} or less, ★★ for {two}"


class KeyDialog(Dialog[str]):
    """Closes on any of the keys on its bottom edge, and answers with that key.

    `keys` is text such as "enter plays · r restart", in which the first word of each part is a key.
    """

    def __init__(self, title: str, keys: str) -> None:
        super().__init__(title, keys)
        self._keys = {part.split()[0] for part in keys.split(" · ")}
        self._keys.discard("h")  # it shows a hint, and the dialog stays open

    def on_key(self, event: events.Key) -> None:
        if event.key in self._keys:
            event.stop()
            self.dismiss(event.key)


class Briefing(KeyDialog):
    """Shows a mission's brief, goals and rules, and the hints that have been asked for."""

    def __init__(self, attempt: Attempt, keymap: Keymap, keys: str) -> None:
        super().__init__(attempt.mission.title, keys)
        self._attempt = attempt
        self._keymap = keymap
        self._hints = Static(id="message")

    def contents(self) -> ComposeResult:
        mission = self._attempt.mission
        spell = self._keymap.spell
        yield Static(plain(spell(mission.brief) + "\n"))
        for index, goal in enumerate(mission.goal):
            mark = "✓" if index < self._attempt.goals.met else "○"
            yield Static(plain(f"{mark} {spell(goal.text)}").stylize("$accent"))
        yield Static(plain("\n" + "\n".join(self._rules())))
        yield self._hints
        self._show_hints()

    def _rules(self) -> list[str]:
        """Return lines on how the mission is played, which controls it allows, and what earns stars."""
        mission = self._attempt.mission
        display = display_of(self._attempt, self._keymap)  # it has the texts for this kind of mission
        lines = []
        if display.INSTRUCTIONS:
            lines.append(self._keymap.spell(display.INSTRUCTIONS.format(seeds=mission.seeds)))
        if mission.controls:
            controls = [f"{name.replace('_', ' ')} ({self._keys_of(name)})" for name in mission.controls]
            lines.append(f"You may use: {', '.join(controls)}.")
        budget = f" You have {mission.budget:,} steps." if display.SHOWS_BUDGET else ""
        lines.append(f"{_describe_pars(mission)}.{budget}")
        return lines

    def _keys_of(self, control: str) -> str:
        """Return the keys that work a control. A parameter with no key of its own has the key for tuning."""
        if control == "paint":  # a painting is added by the key that shows a drawing
            control = "show"
        in_lab = self._keymap.in_lab(self._attempt.session.entry)
        actions = [action for action in in_lab if action.control == control]
        if not actions:
            return self._keymap["tune"].shown_key
        actions.sort(key=lambda action: action.name != control)  # the one named after it comes first
        distinct_keys = dict.fromkeys(action.shown_key for action in actions)
        return " ".join(distinct_keys)

    def key_h(self) -> None:
        """Show one more hint."""
        self._attempt.next_hint()
        self._show_hints()
        self.box.scroll_end(animate=False)

    def _show_hints(self) -> None:
        """Show as many of the mission's hints as the player has asked for."""
        hints = self._attempt.mission.hints
        text = ""
        for number, hint in enumerate(hints[: self._attempt.hinted], 1):
            text += f"\nHint {number} of {len(hints)}: {hint}"
        self._hints.update(plain(self._keymap.spell(text)))


class Won(KeyDialog):
    """Announces a win before its question, so that keys still being typed stay out of the answer."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.mission.title, "enter shows it")

    def contents(self) -> ComposeResult:
        yield Static(plain("You have won, and there is one question to answer in writing."))


class Result(KeyDialog):
    """Shows how an attempt ended. It sits at the foot of the screen, so that the lab stays in view."""

    def __init__(self, attempt: Attempt, runs: list[Outcome], remarks: list[str], keymap: Keymap) -> None:
        """`runs` are the mission's latest outcomes, for the chart. `remarks` are shown at the end."""
        assert attempt.outcome
        self._attempt = attempt
        self._outcome = attempt.outcome
        self._runs = runs
        # The result's opening sentence, such as how it was lost. It may be empty.
        self._ending = display_of(attempt, keymap).ending(attempt.outcome)
        super().__init__(attempt.mission.title, " · ".join(self._offered_keys()))
        self._remarks = remarks
        self._spell = keymap.spell
        self._hint = ""  # the one that has been asked for here
        self._text = Static(self._words())

    def _offered_keys(self) -> list[str]:
        """Return each key with what it does, the most useful first."""
        attempt = self._attempt
        stars = self._outcome.stars
        keys = ["enter goes on"] if stars else []
        if isinstance(attempt, Assignment) and attempt.can_show_failure:
            keys.append("w watch it fail")
        if attempt.NEEDS_SUBMITTING:
            keys += ["esc work on it", "r restart"]
        else:
            keys += ["r try again", "esc stay"]
        if stars < 3:
            keys.append("h hint")
        return keys if stars else [*keys, "enter map"]

    def key_g(self) -> None:
        self.dismiss("enter")

    def key_h(self) -> None:
        """Show the next hint, in place of the lesson."""
        attempt = self._attempt
        if self._outcome.stars < 3:
            attempt.next_hint()
            hints = attempt.mission.hints
            self._hint = f"Hint {attempt.hinted} of {len(hints)}: {hints[attempt.hinted - 1]}"
            self._text.update(self._words())

    def contents(self) -> ComposeResult:
        has_two_costs = self._attempt.mission.second_par
        picture = Pixels(self._paint_chart if has_two_costs else self._paint_stars, "medal")
        yield Horizontal(picture, self._text, id="result")

    def _words(self) -> Content:
        """Return a headline, then the lesson of a win or a hint that was asked for, and then any remarks."""
        attempt = self._attempt
        mission = attempt.mission
        outcome = self._outcome
        remarks = list(self._remarks)
        if outcome.stars:
            headline = f"{'★' * outcome.stars} {self._ending}{mission.price(outcome.cost, outcome.second)}."
            style = "$accent"
            body = mission.lesson
            if outcome.stars < 3:
                remarks.append(f"{_describe_pars(mission)}.")
            else:
                body += f" {mission.secret}"
        else:
            headline = f"{self._ending}Still short of the goal."
            style = "$error"
            body = "\n".join(f"○ {words}" for words in attempt.shortcomings())
        words = plain(f"{headline}\n").stylize(style) + plain(self._spell(self._hint or body))
        if remarks:
            words += plain("\n" + " ".join(remarks)).stylize("$secondary")
        return words

    def _paint_stars(self, canvas: Canvas) -> None:
        """Paint three large stars, with those that were earned in gold."""
        canvas.fill(BAR)
        for index, (x, y) in enumerate(STAR_POSITIONS):
            colour = GOLD if index < self._outcome.stars else TRACK
            canvas.pixels(x, y, np.where(STAR, colour, BAR))

    def _paint_chart(self, canvas: Canvas) -> None:
        """Plot every run that passed, and the pars, by their two costs. Nearer the corner is better."""
        mission = self._attempt.mission
        passed = [run for run in self._runs if run.stars]
        canvas.fill(BAR)
        area = canvas.window(1, 1, height=canvas.height - 2)
        three_stars, two_stars, *run_cells = _chart_cells(mission, passed, area)
        for (x, y), glyph, ink in (two_stars, "░", TRACK), (three_stars, "▒", PAR_COLOUR):
            area.window(0, y, x + 1).fill(BAR, glyph, ink)
        for (x, y), run in zip(run_cells, passed, strict=True):
            if run is passed[-1] and self._outcome.stars:  # this attempt
                area.text(x, y, "●", BRIGHT)
            else:
                area.text(x, y, "•", TEAL)

        canvas.window(0, 1, 1, area.height).fill(BAR, "│", BORDER)
        canvas.text(0, 0, [(f"↑ {mission.second_unit}  ", DIM), ("▒", PAR_COLOUR), (" par", DIM)])
        canvas.text(0, canvas.height - 1, [("╰", BORDER), (f" {mission.unit} →", DIM)])
        if not passed:
            area.centre(0, "no pass yet", ORANGE)


def _chart_cells(mission: Mission, runs: list[Outcome], area: Canvas) -> list[tuple[int, int]]:
    """Return the x and y in `area` of the par for three stars, of that for two, and of each run."""
    three_stars, two_stars = mission.pars
    points = np.array([three_stars, two_stars, *((run.cost, run.second) for run in runs)])
    low = 0.6 * points.min(axis=0)
    high = np.minimum(points.max(axis=0), 2 * np.array(two_stars)) + 1e-9  # a poor run stays at the edge
    shares = np.clip((points - low) / (high - low), 0, 1)
    cells = np.rint(shares * (area.width - 2, area.height - 1)).astype(int)
    return [(x, area.height - 1 - up) for x, up in cells.tolist()]
