"""Watch neural networks learn in the terminal, or run them from Python with `run` and `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tuisniff.api.runs import Run as Run
    from tuisniff.api.runs import load as load
    from tuisniff.api.runs import run as run
    from tuisniff.core.errors import UserError as UserError
    from tuisniff.models.bank import NeuronBank as NeuronBank
    from tuisniff.models.custom.mistakes import Mistake as Mistake
    from tuisniff.models.custom.parameters import param as param
    from tuisniff.models.custom.pictures import angles as angles
    from tuisniff.models.custom.pictures import rgb as rgb
    from tuisniff.models.custom.pictures import tiles as tiles
    from tuisniff.models.errormap import ErrorMap as ErrorMap
    from tuisniff.models.features import FeatureHierarchy as FeatureHierarchy
    from tuisniff.models.interfaces.bank import Rule as Rule
    from tuisniff.models.interfaces.classifier import Classifier as Classifier
    from tuisniff.models.interfaces.errormap import ErrorMapRule as ErrorMapRule
    from tuisniff.models.interfaces.features import FeatureRule as FeatureRule
    from tuisniff.models.interfaces.layers import LayersRule as LayersRule
    from tuisniff.models.interfaces.layers import RingRule as RingRule
    from tuisniff.models.interfaces.layers import Signals as Signals
    from tuisniff.models.interfaces.memory import Memory as Memory
    from tuisniff.models.interfaces.model import Model as Model
    from tuisniff.models.interfaces.pooling import PoolingRule as PoolingRule
    from tuisniff.models.interfaces.sheet import SheetRule as SheetRule
    from tuisniff.models.layers import IntraLearningNetwork as IntraLearningNetwork
    from tuisniff.models.pooler import TemporalPooler as TemporalPooler
    from tuisniff.models.primitives.features.contests import loudest as loudest
    from tuisniff.models.primitives.features.contests import take_turns as take_turns
    from tuisniff.models.primitives.images.filters import rms as rms
    from tuisniff.models.primitives.images.filters import scaled as scaled
    from tuisniff.models.primitives.images.filters import shrink as shrink
    from tuisniff.models.primitives.images.filters import smooth as smooth
    from tuisniff.models.primitives.luck import Luck as Luck
    from tuisniff.models.primitives.pooling.symbols import hindsight as hindsight
    from tuisniff.models.primitives.pooling.symbols import lengthen as lengthen
    from tuisniff.models.primitives.rings import around as around
    from tuisniff.models.series import SeriesDetector as SeriesDetector
    from tuisniff.models.sheet import OrientationSheet as OrientationSheet
    from tuisniff.models.stack import NeuronStack as NeuronStack
    from tuisniff.stimuli.patterns import load_patterns as load_patterns
    from tuisniff.stimuli.patterns import save_patterns as save_patterns
    from tuisniff.stimuli.series import load_series as load_series

# Each public name is imported from its module on first use, so that `tuisniff --help` waits for none of them.
_MODULE_OF = {
    "run": "api.runs",
    "load": "api.runs",
    "Run": "api.runs",
    "UserError": "core.errors",
    "Mistake": "models.custom.mistakes",
    "NeuronBank": "models.bank",
    "NeuronStack": "models.stack",
    "OrientationSheet": "models.sheet",
    "ErrorMap": "models.errormap",
    "IntraLearningNetwork": "models.layers",
    "LayersRule": "models.interfaces.layers",
    "RingRule": "models.interfaces.layers",
    "Signals": "models.interfaces.layers",
    "FeatureHierarchy": "models.features",
    "FeatureRule": "models.interfaces.features",
    "loudest": "models.primitives.features.contests",
    "take_turns": "models.primitives.features.contests",
    "TemporalPooler": "models.pooler",
    "PoolingRule": "models.interfaces.pooling",
    "Memory": "models.interfaces.memory",
    "lengthen": "models.primitives.pooling.symbols",
    "hindsight": "models.primitives.pooling.symbols",
    "Rule": "models.interfaces.bank",
    "Luck": "models.primitives.luck",
    "Model": "models.interfaces.model",
    "Classifier": "models.interfaces.classifier",
    "param": "models.custom.parameters",
    "tiles": "models.custom.pictures",
    "angles": "models.custom.pictures",
    "rgb": "models.custom.pictures",
    "ErrorMapRule": "models.interfaces.errormap",
    "rms": "models.primitives.images.filters",
    "scaled": "models.primitives.images.filters",
    "shrink": "models.primitives.images.filters",
    "smooth": "models.primitives.images.filters",
    "SheetRule": "models.interfaces.sheet",
    "around": "models.primitives.rings",
    "SeriesDetector": "models.series",
    "load_patterns": "stimuli.patterns",
    "save_patterns": "stimuli.patterns",
    "load_series": "stimuli.series",
}
__all__ = list(_MODULE_OF)


def __dir__() -> list[str]:
    """List the public names, for completion in a shell or a notebook."""
    return __all__


def __getattr__(name: str) -> Any:
    """Import a public name when it is first asked for."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'tuisniff' has no attribute {name!r}")
    return getattr(import_module(f"tuisniff.{_MODULE_OF[name]}"), name)
