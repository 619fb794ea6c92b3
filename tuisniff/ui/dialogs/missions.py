"""A mission's brief, and its result."""

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from tuisniff.drawing.canvas import Canvas
from tuisniff.drawing.colours import BAR, BORDER, BRIGHT, DIM, GOLD, ORANGE, TEAL, TRACK
from tuisniff.studies.missions.attempt import Attempt, Outcome
from tuisniff.studies.missions.format import Mission
from tuisniff.ui.dialogs.basic import Dialog, plain
from tuisniff.ui.judging import display_of
from tuisniff.ui.keymap import Keymap
from tuisniff.ui.pixels import Pixels

STAR = (
    np.array([list(row) for row in ("...#...", "..###..", "#######", ".#####.", ".##.##.", ".#...#.")]) == "#"
)


def _par(mission: Mission) -> str:
    three, two = (mission.price(*costs) for costs in mission.pars)
    return f"★★★ for {three} or less, ★★ for {two}"


class Card(Dialog[str]):
    """Answers with whichever of the keys on its bottom edge is pressed."""

    def __init__(self, title: str, keys: str) -> None:
        super().__init__(title, keys)
        self._keys = {part.split()[0] for part in keys.split(" · ")} - {"h"}

    def on_key(self, event: events.Key) -> None:
        if event.key in self._keys:
            event.stop()
            self.dismiss(event.key)


class Briefing(Card):
    def __init__(self, attempt: Attempt, keymap: Keymap, keys: str) -> None:
        super().__init__(attempt.mission.title, keys)
        self._attempt = attempt
        self._keymap = keymap
        self._hints = Static(id="message")

    def contents(self) -> ComposeResult:
        attempt = self._attempt
        mission = self._attempt.mission
        spell = self._keymap.spell
        yield Static(plain(spell(mission.brief) + "\n"))
        for index, goal in enumerate(mission.goal):
            yield Static(
                plain(f"{'✓' if index < attempt.goals.met else '○'} {spell(goal.text)}").stylize("$accent")
            )
        controls = ", ".join(f"{name.replace('_', ' ')} ({self._keys_of(name)})" for name in mission.controls)
        display = display_of(attempt, self._keymap)
        lines = [
            spell(display.INSTRUCTIONS.format(seeds=mission.seeds)),
            controls and f"You may use: {controls}.",
        ]
        budget = f" You have {mission.budget:,} steps." if display.SHOWS_BUDGET else ""
        yield Static(plain("\n" + "\n".join([*filter(None, lines), f"{_par(mission)}.{budget}"])))
        yield self._hints
        self._show_hints()

    def _keys_of(self, control: str) -> str:
        """A parameter with no key of its own is tuned."""
        actions = [
            action for action in self._keymap.of(self._attempt.session.entry) if action.control == control
        ]
        actions.sort(key=lambda action: action.name != control)
        return " ".join(dict.fromkeys(action.shown_key for action in actions or [self._keymap["tune"]]))

    def key_h(self) -> None:
        self._attempt.hinted = min(self._attempt.hinted + 1, len(self._attempt.mission.hints))
        self._show_hints()
        self.box.scroll_end(animate=False)

    def _show_hints(self) -> None:
        hints = self._attempt.mission.hints
        given = [
            f"\nHint {n} of {len(hints)}: {hint}" for n, hint in enumerate(hints[: self._attempt.hinted], 1)
        ]
        self._hints.update(plain(self._keymap.spell("".join(given))))


class Won(Card):
    """It comes before a written answer, so that keys typed on past the win do not become part of that."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.mission.title, "enter shows it")

    def contents(self) -> ComposeResult:
        yield Static(plain("You have won, and there is one question to answer in writing."))


class Result(Card):
    """It sits at the foot of the screen, so that what was achieved stays in view."""

    def __init__(self, attempt: Attempt, runs: list[Outcome], remarks: list[str], keymap: Keymap) -> None:
        assert attempt.outcome
        self._attempt = attempt
        self._outcome = attempt.outcome
        self._runs = runs
        self._ending = display_of(attempt, keymap).ending(attempt.outcome)
        stay = "esc works on it" if attempt.NEEDS_SUBMITTING else "esc stays here"
        keys = (
            f"enter goes on · r again · {stay}"
            if self._outcome.stars
            else f"r tries again · enter missions · {stay}"
        )
        super().__init__(attempt.mission.title, keys)
        self._remarks = remarks
        self._spell = keymap.spell

    def contents(self) -> ComposeResult:
        attempt = self._attempt
        mission = self._attempt.mission
        outcome = self._outcome
        if outcome.stars:
            headline = f"{'★' * outcome.stars} {self._ending}{mission.price(outcome.cost, outcome.second)}."
            body = self._spell(mission.lesson)
            remarks = [*self._remarks, f"{_par(mission)}."] if outcome.stars < 3 else self._remarks
        else:
            headline = f"{self._ending}Still short: {'; '.join(attempt.shortcomings())}."
            remarks = self._remarks
            body = self._spell(mission.hints[min(attempt.hinted, len(mission.hints) - 1)])
        words = plain(f"{headline}\n").stylize("$accent" if outcome.stars else "$error") + plain(body)
        words += plain("\n" + " ".join(remarks) if remarks else "").stylize("$secondary")
        yield Horizontal(
            Pixels(self._chart if mission.second_par else self._stars, "medal"), Static(words), id="result"
        )

    def _stars(self, canvas: Canvas) -> None:
        canvas.fill(BAR)
        for place, (x, y) in enumerate([(0, 1), (8, 0), (16, 1)]):
            canvas.pixels(x, y, np.where(STAR, GOLD if place < self._outcome.stars else TRACK, BAR))

    def _chart(self, canvas: Canvas) -> None:
        """Every run that passed, on the two costs. Nearer the corner is better."""
        mission = self._attempt.mission
        passed = [run for run in self._runs if run.stars]
        canvas.fill(BAR)
        area = canvas.window(1, 1, height=canvas.height - 2)
        pars = mission.pars
        points = np.array([*pars, *((run.cost, run.second) for run in passed)])
        low = 0.6 * points.min(axis=0)
        high = np.minimum(points.max(axis=0), 2 * points[1]) + 1e-9
        cells = np.rint(
            np.clip((points - low) / (high - low), 0, 1) * (area.width - 2, area.height - 1)
        ).astype(int)
        for (x, y), glyph, ink in (cells[1], "░", TRACK), (cells[0], "▒", 0x875F00):
            area.window(0, area.height - 1 - y, x + 1).fill(BAR, glyph, ink)
        for (x, y), run in zip(cells[2:].tolist(), passed, strict=True):
            latest = run is passed[-1] and self._outcome.stars
            area.text(x, area.height - 1 - y, "●" if latest else "•", BRIGHT if latest else TEAL)
        canvas.window(0, 1, 1, area.height).fill(BAR, "│", BORDER)
        canvas.text(0, 0, [(f"↑ {mission.second_unit}  ", DIM), ("▒", 0x875F00), (" par", DIM)])
        canvas.text(0, canvas.height - 1, [("╰", BORDER), (f" {mission.unit} →", DIM)])
        if not passed:
            area.centre(0, "no pass yet", ORANGE)
