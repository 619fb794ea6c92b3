"""The very first screen: a small bank of its own learns the program's name, out of noise."""

from time import perf_counter

import numpy as np

from tuisniff.drawing.canvas import Canvas, Span, length
from tuisniff.drawing.charts import counted
from tuisniff.drawing.colours import BLUE, BRIGHT, DIM, GOLD, PANEL, TEXT, ramp, shade
from tuisniff.drawing.pictures import enlarge
from tuisniff.models.bank import NeuronBank
from tuisniff.stimuli.chance import uniforms
from tuisniff.stimuli.noise import degrade
from tuisniff.ui.keymap import Keymap

NAME = (
    ".#.. .... .#.. .... .... .#.. ..## ..##",
    "###. #..# .... .### ###. .... .#.. .#..",
    ".#.. #..# ##.. ##.. #..# ##.. #### ####",
    ".#.. #..# .#.. ..## #..# .#.. .#.. .#..",
    "..## .### ###. ###. #..# ###. .#.. .#..",
)
LETTERS = np.where(
    np.array([[list(letter) for letter in row.split()] for row in NAME]) == "#", 1, -1
).swapaxes(0, 1)
SHAPE = LETTERS.shape[1:]
FLAT = LETTERS.reshape(len(LETTERS), -1).astype(np.float32)
STEPS = 400
SECONDS = 2.5
NOISE = 0.45
INKS = (
    ramp(PANEL, PANEL, 0x8A8A8A, BRIGHT, BRIGHT, levels=9),
    ramp(PANEL, PANEL, 0x005F87, BLUE, BLUE, levels=9),
)
OFFERS = {
    "tour": "take the one-minute tour",
    "go": "watch a bank of neurons learn",
    "draw": "draw something for it",
    "missions": "play the missions",
}


class Welcome:
    def __init__(self) -> None:
        self.bank = NeuronBank(FLAT.shape[1], 12, "lasting")
        self.step = 0
        self.tiles = self.bank.expectations[: len(FLAT)]  # the neuron that answers to each letter
        self._began: float | None = None

    def learn(self) -> bool:
        """Take the steps that are due, slowly at first. Return whether there are more to come."""
        self._began = self._began or perf_counter()
        due = round(STEPS * min((perf_counter() - self._began) / SECONDS, 1) ** 3)
        if due > self.step:
            chance = uniforms(0, self.step, due - self.step, FLAT.shape[1])
            self.bank.ponder(degrade(FLAT[np.arange(self.step, due) % len(FLAT)], NOISE, chance))
            self.step = due
            self.tiles = self.bank.expectations[self.bank.respond(FLAT)]
        return self.step < STEPS

    def paint(self, canvas: Canvas, keymap: Keymap) -> None:
        scale = max(min(canvas.width // 38 // 2 * 2, canvas.height // 9), 1)
        pitch = SHAPE[1] * scale + -(-scale // 2)
        rows = -(-SHAPE[0] * scale // 2)
        x = (canvas.width - len(FLAT) * pitch) // 2
        y = max((canvas.height - rows - 9) // 2, 0)
        for index, tile in enumerate(self.tiles):
            canvas.pixels(x + index * pitch, y, enlarge(shade(tile.reshape(SHAPE), INKS[index > 2]), scale))
        y += rows + 1
        seen = counted(self.step, "noisy picture")
        learned = f"Each letter is a neuron, which found it in {seen} with no teacher."
        canvas.centre(y, learned if self.step else "These neurons know nothing yet…", DIM)
        canvas.centre(y + 2, "Watch neural networks learn. Poke them, rewind them, play against them.", TEXT)
        lines: list[list[Span]] = [
            [(f"{keymap[name].shown_key:>5}  ", GOLD), (words, BRIGHT)] for name, words in OFFERS.items()
        ]
        spacing = 2 if canvas.height > 30 else 1
        for index, (name, line) in enumerate(zip(OFFERS, lines, strict=True)):
            offer = canvas.window(
                (canvas.width - max(map(length, lines))) // 2, y + 4 + index * spacing, height=1
            )
            offer.text(0, 0, line)
            offer.answers(keymap[name])
