"""Single columns through a long word, and on a held symbol: `python -m benchmarks.pooling_columns`.

For two columns under `union`, it prints when each is on, and its excitation from input and from pooling. For
three seeds, it then prints how many of the word's symbols a column knows, how often one stays on by its input
alone, and when the columns stop taking turns on a held symbol.

The article's other open questions are answered by sweeps. Save WORDS as long.txt, since the lab's own words
of 8 symbols cut a column's stints short. Then add a line of options to this command, with a new --out each
time. With --steps 0 it scores an untrained network. `identified` is refreshed every 2,048 steps, so runs last
a multiple of that.

    tuisniff sweep pooling --steps 4096 --seeds 3 --chart span,identified --out results.csv

How long a sequence does a column stand for?

    --vary rule=none,hold,segments,union,forks
    --data long.txt --vary rule=none,hold,segments,union,forks

Does the limit on proximal segments matter? It limits distal ones too, so the second line is a control, in
which the proximal ones are too small to excite a column.

    --data long.txt --vary rule=segments,union --vary segments=1,2,5,16
    --data long.txt --set rule=segments --set proximal_synapses=1 --vary segments=5,16

Does the rate of decay?

    --data long.txt --vary union_limit=0.1,0.3 --vary union_fall=0,2,5,10,25,50
    --data long.txt --set rule=segments --vary segments_fall=0,5,10,25,50
    --data long.txt --set rule=hold --vary hold_decay=0.5,0.8,0.9,1

Does the speed of the sequence? Slower words are shown less often, which the second line makes up for.

    --vary rule=union,forks --vary dwell=1,2,3,4,8
    --set dwell=4 --vary union_fall=1.25,5 --steps 16384
"""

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
