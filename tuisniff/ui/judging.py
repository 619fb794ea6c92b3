"""A mission on the screen: its goal, each thing that is judged, and what it has cost so far."""

import numpy as np

from tuisniff.drawing.canvas import GLYPH, INK, UPPER_HALF, Canvas, Span, length
from tuisniff.drawing.charts import brief, meter
from tuisniff.drawing.colours import BAR, BORDER, BRIGHT, CATEGORIES, DIM, GOLD, ORANGE, TEAL, TEXT
from tuisniff.drawing.layout import Pane
from tuisniff.studies.missions.attempt import Attempt
from tuisniff.studies.missions.duel import Duel
from tuisniff.studies.missions.exam import Exam, Lesson, RuleExam
from tuisniff.ui.keymap import Keymap


def paint(canvas: Canvas, attempt: Attempt, drawing: np.ndarray | None, keymap: Keymap) -> None:
    """On two rows."""
    mission = attempt.mission
    goals = len(attempt.mission.goal)
    costs = attempt.costs(drawing)
    # The stars are hollow: they are what this cost would earn, if the goal were met.
    score: list[Span] = [" ", ("☆" * mission.stars(*costs), GOLD), f" {mission.price(*costs)} "]
    if not isinstance(attempt, Exam):
        share = attempt.progress if isinstance(attempt, Duel) else (attempt.stage + attempt.progress) / goals
        score[:0] = [" ", *meter(share, canvas.width // 13, TEAL)]
    if not isinstance(attempt, Duel | RuleExam):
        unit = "steps " if mission.unit != "steps" and canvas.width >= 100 else ""
        score.append((f"· {brief(max(mission.budget - attempt.steps, 0))} {unit}left ", DIM))
    stage = f"{attempt.stage + 1}/{goals} " if goals > 1 else ""
    title = f"{mission.title}: {stage}" if canvas.width >= 120 else stage
    canvas.window(width=canvas.width - length(score)).text(
        1, 0, [(title, DIM), (keymap.spell(attempt.next_goal.text), BRIGHT)]
    )
    canvas.text(canvas.width - length(score), 0, score)
    canvas.text(1, 1, _conditions(attempt, canvas.width - 1))
    canvas.answers(keymap["missions"])


def _conditions(attempt: Attempt, room: int) -> list[Span]:
    if isinstance(attempt, Duel):
        marks = [("● ", TEAL if won else ORANGE) for won in attempt.wins]
        tally = f" you {sum(attempt.wins)}, the network {attempt.wins.count(False)}"
        return [*marks, ("○ " * (attempt.mission.rounds - len(marks)), BORDER), tally]
    readings = attempt.readings(live=isinstance(attempt, Lesson))
    if not readings:  # a rule is judged on the mission's own script, so there are no figures before a try
        readings = [(condition.words(np.nan), False) for condition in attempt.conditions]
    if length(" · ".join(words for words, _ in readings)) + 2 * len(readings) > room:
        readings.sort(key=lambda reading: reading[1])  # what is unmet matters most
    spans: list[Span] = []
    for words, met in readings:
        spans += [(" · ", BORDER), (f"✓ {words}", TEAL) if met else (f"○ {words}", TEXT)]
    tried: list[Span] = [("Last try: ", DIM)] if isinstance(attempt, RuleExam) and attempt.values else []
    return tried + spans[1:]


def plan(canvas: Canvas, lesson: Lesson, keymap: Keymap) -> None:
    """Its latest parts, if not all fit."""
    submit: list[Span] = [" ", (keymap["submit"].shown_key, GOLD), (" submits ", DIM)]
    words = ", ".join(lesson.plan()) or "empty: whatever you do is added to it"
    room = canvas.width - length(submit) - 6
    canvas.text(0, 0, [("Plan: ", DIM), words if len(words) <= room else f"…{words[1 - room :]}"])
    canvas.text(canvas.width - length(submit), 0, submit)


def veil(placed: list[tuple[Pane, Canvas]], duel: Duel) -> None:
    """The network's panes would give the answer away, and so would words in the colour of their class."""
    if duel.verdict:
        return
    for pane, canvas in placed:
        if pane.name in duel.mission.show:
            inside = canvas.window(1, 1, canvas.width - 2, canvas.height - 2).cells
            inside[INK:][np.isin(inside[INK:], CATEGORIES) & (inside[GLYPH] != UPPER_HALF)] = TEXT
        else:
            canvas.fill(BAR)


def turn(words: Canvas, choices: Canvas, duel: Duel, keymap: Keymap) -> None:
    look = keymap["duel_look"].shown_key
    if duel.verdict:
        words.text(0, 0, duel.verdict, TEAL if duel.wins[-1] else ORANGE)
        ahead = ". The goal is met so far; the rest decide the stars" if duel.met else ""
        choices.text(0, 0, [(look, GOLD), " deals the next", (ahead, TEAL)])
        return
    more: list[Span] = (
        [", or press ", (look, GOLD), " for another look, which the network gets too"] if duel.unseen else []
    )
    words.text(0, 0, ["Name it", *more])
    choices.text(
        0, 0, [span for n, name in enumerate(duel.choices, 1) for span in ((f"{n} ", GOLD), f"{name}  ")]
    )
