"""The registry of labs. A lab joins a source of inputs to a learner, and all labs take the same commands."""

from tuisniff.core.errors import UserError
from tuisniff.labkit.registry import LabEntry

LABS: dict[str, LabEntry] = {}


def register(
    name: str,
    key: str,
    lab: str,
    view: str,
    facts: str = "",
    claims: str = "",
    why: str = "",
    forms: str = "",
    variant: LabEntry | None = None,
) -> None:
    """Add a lab, bundled or third-party, to `LABS`. `key` is the key on the keyboard that opens it.

    The other arguments are import paths, "module:Name", which are imported only when needed. `lab` is the
    lab's class, and `view` is the class that draws it. `facts` are functions whose values missions (puzzles
    for the user) can test. `claims` are the results that `tuisniff reproduce` checks. `why` is a function
    that explains a step, page by page, when the user presses `/`. `forms` is one that says how the arrays of
    the learning rule are drawn there. `variant` is an entry that takes its place for one kind of data.
    """
    LABS[name] = LabEntry(name, key, lab, view, facts, claims, why, forms, variant)


def find_lab(name: str) -> LabEntry:
    """Return the entry for a lab's name, in any case, or raise `UserError` if there is none."""
    if (name := name.strip().lower()) not in LABS:
        raise UserError(f"there is no lab {name!r}; choose from {', '.join(LABS)}")
    return LABS[name]


register(
    "bank",
    "1",
    "tuisniff.labs.bank.lab:BankLab",
    "tuisniff.labs.bank.view:BankView",
    "tuisniff.labs.bank.facts:FACTS",
    "tuisniff.studies.claims.bank:CLAIMS",
    why="tuisniff.labs.bank.why:stages",
    forms="tuisniff.labs.bank.why:forms",
)
register(
    "sheet",
    "2",
    "tuisniff.labs.sheet.lab:SheetLab",
    "tuisniff.labs.sheet.view:SheetView",
    "tuisniff.labs.sheet.facts:FACTS",
    "tuisniff.studies.claims.sheet:CLAIMS",
    why="tuisniff.labs.sheet.why:stages",
    forms="tuisniff.labs.sheet.forms:forms",
)
register(
    "pooling",
    "3",
    "tuisniff.labs.pooling.lab:PoolingLab",
    "tuisniff.labs.pooling.view:PoolingView",
    "tuisniff.labs.pooling.facts:FACTS",
    "tuisniff.studies.claims.pooling:CLAIMS",
    why="tuisniff.labs.pooling.why:stages",
    forms="tuisniff.labs.pooling.forms:forms",
    variant=LabEntry(
        "pooling",
        "3",
        "tuisniff.labs.pooling.reading.lab:ReadingLab",
        "tuisniff.labs.pooling.reading.view:ReadingView",
        "tuisniff.labs.pooling.reading.facts:FACTS",
        why="tuisniff.labs.pooling.why:stages",
        forms="tuisniff.labs.pooling.forms:forms",
        data_key="symbols",
        topic="reading",
    ),
)
register(
    "anomaly",
    "4",
    "tuisniff.labs.anomaly.lab:AnomalyLab",
    "tuisniff.labs.anomaly.view:AnomalyView",
    "tuisniff.labs.anomaly.facts:FACTS",
    "tuisniff.studies.claims.anomaly:CLAIMS",
    why="tuisniff.labs.anomaly.why:stages",
    forms="tuisniff.labs.anomaly.why:forms",
)
register(
    "layers",
    "5",
    "tuisniff.labs.layers.lab:LayersLab",
    "tuisniff.labs.layers.view:LayersView",
    "tuisniff.labs.layers.facts:FACTS",
    "tuisniff.studies.claims.layers:CLAIMS",
    why="tuisniff.labs.layers.why:stages",
    forms="tuisniff.labs.layers.forms:forms",
)
register(
    "stack",
    "6",
    "tuisniff.labs.stack.lab:StackLab",
    "tuisniff.labs.stack.view:StackView",
    claims="tuisniff.studies.claims.stack:CLAIMS",
    why="tuisniff.labs.stack.why:stages",
    forms="tuisniff.labs.stack.why:forms",
)
register(
    "features",
    "7",
    "tuisniff.labs.features.lab:FeaturesLab",
    "tuisniff.labs.features.view:FeaturesView",
    "tuisniff.labs.features.facts:FACTS",
    "tuisniff.studies.claims.features:CLAIMS",
    why="tuisniff.labs.features.why:stages",
    forms="tuisniff.labs.features.forms:forms",
)
register(
    "series",
    "8",
    "tuisniff.labs.series.lab:SeriesLab",
    "tuisniff.labs.series.view:SeriesView",
    "tuisniff.labs.series.facts:FACTS",
    why="tuisniff.labs.series.why:stages",
)
register(
    "model",
    "9",
    "tuisniff.labs.model.lab:ModelLab",
    "tuisniff.labs.model.view:ModelView",
    "tuisniff.labs.model.facts:FACTS",
)
