"""What shows before a lab does: the splash while its numba kernels load, and the very first screen.

On that first screen, a small bank learns the letters of the program's name from noisy pictures of them. A
bank is a group of neurons that compete for each input. Its `expectations` are (neurons, pixels), and hold the
picture that each neuron has learned, from -1 to 1.
"""

from math import ceil
from time import perf_counter

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BLUE, BRIGHT, DIM, GOLD, PANEL, TEXT, ramp, shade
from tuisniff.drawing.pictures import enlarge
from tuisniff.models.bank import NeuronBank
from tuisniff.stimuli.randomness import degrade, uniforms
from tuisniff.ui.keymap import Keymap

NAME = (
    ".#.. .... .#.. .... .... .#.. ..## ..##",
    "###. #..# .... .### ###. .... .#.. .#..",
    ".#.. #..# ##.. ##.. #..# ##.. #### ####",
    ".#.. #..# .#.. ..## #..# .#.. .#.. .#..",
    "..## .### ###. ###. #..# ###. .#.. .#..",
)
_INKED = np.array([[list(letter) for letter in row.split()] for row in NAME]) == "#"
LETTERS = _INKED.swapaxes(0, 1)  # (letters, rows, columns)
LETTER_COUNT, LETTER_HEIGHT, LETTER_WIDTH = LETTERS.shape
PATTERNS = np.where(LETTERS, 1, -1).reshape(LETTER_COUNT, -1).astype(np.float32)  # what the bank is shown
WHITE_LETTERS = len("tui")  # the rest are blue
WHITES = ramp(PANEL, PANEL, 0x8A8A8A, BRIGHT, BRIGHT, levels=9)
BLUES = ramp(PANEL, PANEL, 0x005F87, BLUE, BLUE, levels=9)

NEURONS = 12
STEPS = 400
SECONDS = 2.5  # that those steps take
NOISE = 0.45
# What a newcomer is invited to do, by the name of the action.
OFFERS = {
    "tour": "take the one-minute tour",
    "go": "watch a bank of neurons learn",
    "draw": "draw something for it",
    "missions": "play the missions",
}


def paint_splash(canvas: Canvas, subject: str) -> None:
    """Paint the program's name, and under it the `subject` of the lab that is warming up."""
    letters = np.hstack([np.pad(letter, ((0, 0), (0, 1))) for letter in LETTERS])
    width = letters.shape[1]
    inks = np.where(np.arange(width) < WHITE_LETTERS * (LETTER_WIDTH + 1), BRIGHT, BLUE)
    scale = max(min(canvas.width // 80 + 1, canvas.width // width), 1)
    image = enlarge(np.where(letters, inks, PANEL), scale)
    rows = len(image) // 2  # a cell holds two pixels
    y = max((canvas.height - rows - 6) // 2, 0)
    canvas.pixels((canvas.width - image.shape[1]) // 2, y, image)
    y = canvas.paragraph(y + rows + 2, subject)
    canvas.paragraph(y + 1, "The lab is warming up, which is slowest the first time. Keys are kept.", DIM)


class Welcome:
    """The first screen: the letters as they are learned, and the keys to start with."""

    def __init__(self) -> None:
        self.bank = NeuronBank(PATTERNS.shape[1], NEURONS, "lasting")  # the inputs, the neurons and the rule
        self.step = 0
        self.tiles = self.bank.expectations[:LETTER_COUNT]  # of the neuron that answers to each letter
        self._began: float | None = None

    def learn(self) -> bool:
        """Take the steps that are due, slowly at first. Return whether there are more to come."""
        if self._began is None:
            self._began = perf_counter()
        share_of_time = min((perf_counter() - self._began) / SECONDS, 1)
        due = round(STEPS * share_of_time**3)
        if due > self.step:
            clean = PATTERNS[np.arange(self.step, due) % LETTER_COUNT]
            # These are (steps, pixels) random numbers in [0, 1), from seed 0.
            draws = uniforms(0, self.step, due - self.step, width=PATTERNS.shape[1])
            self.bank.ponder(degrade(clean, NOISE, draws))  # learn from the letters with noise added
            self.step = due
            # `respond` returns the winning neuron for each clean letter, and learns nothing.
            self.tiles = self.bank.expectations[self.bank.respond(PATTERNS)]
        return self.step < STEPS

    def paint(self, canvas: Canvas, keymap: Keymap) -> None:
        """Paint the letters as learned so far, two lines of explanation, and the keys to start with."""
        y = self._paint_letters(canvas) + 1
        if self.step:
            seen = counted(self.step, "noisy picture")
            canvas.centre(y, f"Each letter is a neuron, which found it in {seen} with no teacher.", DIM)
        else:
            canvas.centre(y, "These neurons know nothing yet…", DIM)
        canvas.centre(y + 2, "Watch neural networks learn. Poke them, rewind them, play against them.", TEXT)
        _paint_offers(canvas, y + 4, keymap)

    def _paint_letters(self, canvas: Canvas) -> int:
        """Paint what the neurons expect, as large as fits. Return the first row under them."""
        even_scale = canvas.width // 76 * 2  # the name is about 38 pixels wide
        scale = max(min(even_scale, canvas.height // 9), 1)
        pitch = LETTER_WIDTH * scale + ceil(scale / 2)
        rows = ceil(LETTER_HEIGHT * scale / 2)
        x = (canvas.width - LETTER_COUNT * pitch) // 2
        y = max((canvas.height - rows - 9) // 2, 0)
        for index, tile in enumerate(self.tiles):
            inks = WHITES if index < WHITE_LETTERS else BLUES
            image = shade(tile.reshape(LETTER_HEIGHT, LETTER_WIDTH), inks)
            canvas.pixels(x + index * pitch, y, enlarge(image, scale))
        return y + rows


def _paint_offers(canvas: Canvas, top: int, keymap: Keymap) -> None:
    """Paint each of `OFFERS` with its key, as a button."""
    lines: dict[str, list[Span]] = {
        name: [(f"{keymap[name].shown_key:>5}  ", GOLD), (words, BRIGHT)] for name, words in OFFERS.items()
    }
    x = (canvas.width - max(map(length, lines.values()))) // 2
    spacing = 2 if canvas.height > 30 else 1
    for index, (name, line) in enumerate(lines.items()):
        button = canvas.window(x, top + index * spacing, height=1)
        button.text(0, 0, line)
        button.make_button(keymap[name])
