"""What missions can ask about the anomaly lab, beyond its measures."""

import numpy as np

from tuisniff.labs.anomaly.good_images import BRIGHTNESS_PER_DECIBEL, INK_DECIBELS
from tuisniff.labs.anomaly.lab import AnomalyLab


def _fault_ink(lab: AnomalyLab) -> np.ndarray:
    """Return how far each pixel of the probe in view differs from the good image under it. Full ink is 1."""
    if not lab.source.probe_name:
        return np.zeros(lab.good.shape)
    full_ink = INK_DECIBELS if lab.good.is_sound else INK_DECIBELS * BRIGHTNESS_PER_DECIBEL
    return np.abs(lab.source.clean - lab.good.probe(lab.source.probe_number)) / full_ink


def _to_nearest_quarter(value: float) -> float:
    return round(4 * value) / 4


def alarm(lab: AnomalyLab) -> int:
    """The score of the image in view, as a percentage of the threshold. Above 100 it is suspect."""
    finding = lab.finding()
    if finding is None:
        return 0
    return int(np.ceil(100 * finding.score / finding.threshold))


def ink(lab: AnomalyLab) -> float:
    """The size of the fault on the probe in view, in pad pixels of full ink, to the nearest quarter."""
    return _to_nearest_quarter(float(_fault_ink(lab).mean()) * lab.source.pad.size)


def contrast(lab: AnomalyLab) -> float:
    """How much more ink the probe's most inked fifth has than its least inked, from 0 to 1."""
    least, most = np.percentile(_fault_ink(lab), (20, 80))
    return float(most - least)


def darkest(lab: AnomalyLab) -> float:
    """The darkest ink on the probe in view, to the nearest quarter. Light grey is 0.25, and black 1."""
    return _to_nearest_quarter(float(_fault_ink(lab).max()))


FACTS = (alarm, ink, contrast, darkest)
