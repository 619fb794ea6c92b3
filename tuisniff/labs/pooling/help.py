"""What `?` says of the pane in focus."""

_ABOVE = (
    "Every column of this layer. Gold ones are held on by pooling: a charge that a column gets when the "
    "layer below predicts its input, and that fades over a few steps. The layer is engaged, or in a word, "
    "while most of what comes from below was predicted."
)

PANES = {
    "Input": (
        "The symbol in view, as the bits that the lower layer gets. Under it are the symbols that it "
        "expects next, and its surprise: the share of its columns that had not predicted this one, also "
        "called the anomaly score."
    ),
    "Words": (
        "The words that pass on the tape. Each bar is how much the upper layer now looks as it does "
        "during that word, and ◀ is the nearest. The layers are never told the words."
    ),
    "Tape": (
        "The latest symbols, with time running to the right. Under them, each row of dots is one column, "
        "a small group of cells that answer the same input. Lower columns flicker with each symbol; upper "
        "ones draw bars as long as a word. Blue was predicted, red was a surprise (a burst), and gold is "
        "held on by pooling."
    ),
    "Lower": (
        "Every column of the lower layer. A symbol always turns on the same few. They are blue if the "
        "layer predicted them, and red if they came as a surprise (a burst). Dark blue ones are expected "
        "next."
    ),
    "Middle": _ABOVE,
    "Upper": _ABOVE,
    "Similarity": (
        "How alike the upper layer looks for each pair of words. A bright diagonal on a dark ground means "
        "that every word has a steady code of its own."
    ),
    "Midway": (
        "How often the upper layer names a word whose opening it missed, in a rehearsal with learning off. "
        "That takes learning: the rest of the word must call up the code of the whole. ‹M› tries it."
    ),
    "Identified": (
        "How often the upper layer names a word that it has seen from its first symbol, in a rehearsal with "
        "learning off. Merely gathering the symbols does much of that, so see where the untrained level is."
    ),
    "Surprise": (
        "The share of the lower layer's columns that had not predicted their symbol, lately: the anomaly "
        "score. After a gap, nothing foretells the first symbol of a word."
    ),
    "Steadiness": (
        "Stability: how alike the upper layer looks at different symbols of one word. Higher is better."
    ),
    "Words alike": ("Overlap: how alike the upper layer looks in different words. Lower is better."),
    "Inspector": (
        "One column: what the input and pooling bring to it, and its cells. A segment is a set of links "
        "to other cells, and predicts its cell when enough of those are on."
    ),
}
