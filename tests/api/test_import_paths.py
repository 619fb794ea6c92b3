"""Programs that follow the manual of 0.4.0 keep working, though it no longer leads to these modules."""

from importlib import import_module

import pytest

SHOWN = {
    "tuisniff": "NeuronBank OrientationSheet TemporalPooler IntraLearningNetwork FeatureHierarchy "
    "SeriesDetector",
    "tuisniff.labs.anomaly.detector": "Detector",
    "tuisniff.labs.anomaly.verdict": "Finding calibrate",
    "tuisniff.labs.layers.measures": "scores",
    "tuisniff.labs.sheet.measures": "probe",
    "tuisniff.models.stack": "NeuronStack",
    "tuisniff.sklearn": "BankClusterer",
    "tuisniff.stimuli.engines": "fault run_ups",
    "tuisniff.stimuli.lines": "random_lines",
    "tuisniff.stimuli.movies": "movie",
    "tuisniff.stimuli.patterns": "cut_patches load_patterns save_patterns",
    "tuisniff.stimuli.reading": "SeveralColumns",
    "tuisniff.stimuli.recordings": "load_recordings load_suspect",
    "tuisniff.stimuli.sequences": "encode",
    "tuisniff.stimuli.series": "load_series",
    "tuisniff.stimuli.series.stream": "SeriesStream",
    "tuisniff.studies.scorecard.tasks": "score",
}


@pytest.mark.parametrize("module", SHOWN)
def test_each_name_can_be_imported(module):
    for name in SHOWN[module].split():
        assert callable(getattr(import_module(module), name))
