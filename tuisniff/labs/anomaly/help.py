"""What `?` says of the pane in focus."""

PANES = {
    "Input": (
        "The image in view. A sound is a spectrogram: time or revs to the right, pitch upwards. A probe "
        "is judged, and never learned."
    ),
    "Prediction": (
        "What a good image would look like here. Each pixel is guessed from the mean good image and a "
        "ring of pixels around it or, where the texture layer judges, recalled from the good pictures."
    ),
    "Error map": (
        "Where the input differs from the prediction by more than is usual at that place. The arrows "
        "point at the worst spot."
    ),
    "Good": "The good examples that are learned from. A few more are held out, and set the threshold.",
    "Verdict": (
        "This image's score against the threshold. The marks are the scores of good images that were "
        "never learned."
    ),
    "Faults found": "The share of some planted test faults that are flagged.",
    "False alarms": "The share of good images, never learned, that are flagged by mistake.",
    "Pixel AUROC": (
        "How often a faulty pixel scores above a sound one, in the test faults. 1 is always, and 0.5 is "
        "chance."
    ),
    "Inspector": "One pixel's node: its weights on the ring around it, what it predicted, and its error.",
}
