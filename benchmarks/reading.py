"""Guessing and finding the words of each text in a folder: `python -m benchmarks.reading FOLDER [METHOD...]`.

Each method makes one pass over the first 150,000 symbols, once with the spaces and once without, and is
scored on the last 20,000, with seed 0. The counts set their threshold afterwards. ELeVE (Magistry and Sagot,
2012) is left out unless it is installed. It looks both ways, where ours decides at a word's first letter.

The settings were chosen on Lewis Carroll's Alice's Adventures in Wonderland, H. G. Wells's The Time Machine,
the German sayings of Debian's fortunes-de, and the People's Daily of January 1998, as Peking University cut
it into words. The Russian of fortunes-ru was only watched.
"""

import argparse
from collections import Counter, defaultdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import process_time

import numpy as np

from tuisniff.labs.pooling.reading.measures import f1
from tuisniff.labs.pooling.reading.record import WINDOW
from tuisniff.sessions.session import Session
from tuisniff.sessions.setup import Setup

PAGES = 150
SENTENCE = 1000  # symbols that ELeVE cuts at once
ELEVE_LENGTH = 8
CAUTION = 4  # of the counts' smoothing


def opened(path, spaces, **settings):
    setup = Setup.of("pooling", path=path, settings={"reading": "text"})
    pages = min(setup.settings["use_first"], PAGES)
    settings |= {"reading": "text", "spaces": spaces, "use_first": pages}
    return Session(Setup.of("pooling", path=path, settings=settings))


def stream(path, spaces):
    """The symbols that the lab would show, and whether each begins a word."""
    source = opened(path, spaces).lab.source
    return source.symbols[: source.length], source.starts[: source.length]


def lab(path, spaces, **settings):
    opened(path, spaces, **settings).advance(10)  # loads the kernels
    session = opened(path, spaces, **settings)
    steps = session.lab.source.length
    began = process_time()
    session.advance(steps)
    return session.lab.measures() | {"speed": steps / (process_time() - began)}


def untrained(path, spaces):
    return opened(path, spaces).lab.untrained()


def trivial(path, spaces):
    symbols, starts = (each[-WINDOW:] for each in stream(path, spaces))
    return {"next": np.bincount(symbols).max() / len(symbols), "boundaries": f1(np.ones_like(starts), starts)}


def counts(path, spaces, longest):
    """Exact counts of what follows each context, smoothed. It cuts where the doubt is in its top quarter."""
    symbols, starts = stream(path, spaces)
    text = "".join(map(chr, symbols))
    followers = defaultdict(Counter)
    singles = np.full(symbols.max() + 1, 0.01)
    guessed = np.zeros(len(text), bool)
    doubt = np.zeros(len(text))
    surprise = np.zeros(len(text))
    for step, symbol in enumerate(symbols.tolist()):
        contexts = [followers[text[step - length : step]] for length in range(1, min(step, longest) + 1)]
        chances = singles / singles.sum()
        for seen in filter(None, contexts):
            total = seen.total() + CAUTION * len(seen)
            chances *= CAUTION * len(seen) / total
            chances[list(seen)] += np.array(list(seen.values())) / total
        guessed[step] = chances.argmax() == symbol
        doubt[step] = -chances @ np.log2(chances)
        surprise[step] = -np.log2(chances[symbol])
        singles[symbol] += 1
        for seen in contexts:
            seen[symbol] += 1
    cue = (doubt + 0.7 * np.diff(doubt, prepend=0) + 0.3 * surprise)[-WINDOW:]
    return {
        "next": guessed[-WINDOW:].mean(),
        "boundaries": f1(cue > np.quantile(cue, 0.75), starts[-WINDOW:]),
    }


def eleve(path, spaces):
    """It learns the whole text first, and then cuts the end of it, looking both ways."""
    from eleve import MemoryStorage, Segmenter

    if spaces:
        return {}
    symbols, starts = stream(path, spaces)
    text = [chr(ord("a") + symbol) for symbol in symbols.tolist()]
    storage = MemoryStorage(ELEVE_LENGTH)
    for first in range(0, len(text), SENTENCE):
        storage.add_sentence(text[first : first + SENTENCE])
    cuts = []
    for first in range(max(len(text) - WINDOW, 0), len(text), SENTENCE):
        for word in Segmenter(storage).segment(text[first : first + SENTENCE]):
            cuts += [True] + [False] * (len(word) - 1)
    return {"boundaries": f1(np.array(cuts), starts[-WINDOW:])}


METHODS = {
    "contexts": lab,
    "feedback": partial(lab, feedback=True),
    "ngram": partial(lab, memory="ngram"),
    "echo": partial(lab, memory="echo"),
    "htm": partial(lab, memory="htm"),
    "htm+union": partial(lab, memory="htm", rule="union"),
    "counts3": partial(counts, longest=2),
    "counts6": partial(counts, longest=5),
    "eleve": eleve,
    "untrained": untrained,
    "trivial": trivial,
}
FORMS = {"next": "{:.1%}", "boundaries": "{:.3f}", "speed": "{:,.0f}"}


def cell(measures, name):
    return FORMS[name].format(measures[name]) if name in measures else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("methods", nargs="*", metavar="METHOD", help=", ".join(METHODS))
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.txt"))
    names = arguments.methods or [name for name in METHODS if name != "eleve" or find_spec("eleve")]
    if not paths or not set(names) <= set(METHODS):
        parser.error(f"give a folder of .txt files, and any of {', '.join(METHODS)}")

    print("| Text | Method | `next` | With no spaces | `boundaries` | Symbols a second |")
    print("|---|---|---|---|---|---|")
    for path in paths:
        for name in names:
            spaced = METHODS[name](path, spaces=True)
            joined = METHODS[name](path, spaces=False)
            cells = [cell(spaced, "next"), *(cell(joined, measure) for measure in FORMS)]
            print(f"| {path.stem} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
