"""Single columns through a long word, and on a held symbol: `python -m benchmarks.pooling_columns`."""

import numpy as np

from tuisniff import TemporalPooler
from tuisniff.stimuli.sequences import encode

WORDS = (
    "y0cq5m3z8jplsg6e1udix2b9nkfh47rw",
    "n42qdz3racxmwvu1tpkh7l9b5jos0gei",
    "f9u65djr3w42kygt0s1oc7mv8qzepbna",
)
KNOWN = 12  # the input from which a column has learned a symbol: all of a new segment's synapses


def watch(pooler, text):
    """Each (steps, columns): whether on, excitation from input, and from pooling."""
    steps = []
    for bits in encode(text, pooler.seed):
        on = pooler.ponder(bits)
        top = pooler.layers[-1].now
        steps.append((on, top.from_input, top.from_pooling))
    return np.array(steps).swapaxes(0, 1)


def main():
    word = WORDS[0]
    for seed in range(3):
        pooler = TemporalPooler(rule="union", seed=seed)
        watch(pooler, "  ".join(WORDS * 40) + "  ")
        on, fed, pooled = watch(pooler, word + "  ")[:, : len(word)]
        if seed == 0:
            for column in np.flatnonzero(on[1])[:2]:
                print("on     ", *(" #" if x else " ." for x in on[:, column]))
                print("input  ", *(f"{x:2.0f}" for x in fed[:, column]))
                print("pooling", *(f"{x:2.0f}" for x in pooled[:, column]), end="\n\n")
        known = (fed[1:] >= KNOWN).sum(axis=0)[on[1:].any(axis=0)].mean()
        spent = ((on[1:] * on[:-1] > 0) & (pooled[1:] == 0))[1:].sum() / on[2:].sum()
        on, fed, pooled = watch(pooler, word[:8] + word[8] * 1000)[:, 8:]
        last = np.flatnonzero((on[1:] != on[:-1]).any(axis=1))[-1] + 1
        print(
            f"seed {seed}: knows {known:.1f} symbols; stays on unpooled {spent:.1%}; held:",
            f"last change at step {last}, {on[-1].sum():.0f} on, pooling {pooled[-1].max():.0f}",
        )


if __name__ == "__main__":
    main()
