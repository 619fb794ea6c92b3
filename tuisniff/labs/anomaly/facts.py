"""What missions can ask about the anomaly lab, beyond its measures.

A mission is a puzzle for the user, and its goals test these facts. A probe is a good image that is never
learned, shown with a fault on it. The user can draw that fault in ink, on a coarse grid called the pad. Full
ink is the strongest mark that can be drawn. The first line of each fact's docstring is in the manual.
"""

import numpy as np

from tuisniff.labs.anomaly.good_images import BRIGHTNESS_PER_DECIBEL, INK_DECIBELS
from tuisniff.labs.anomaly.lab import AnomalyLab


def _fault_ink(lab: AnomalyLab) -> np.ndarray:
    """Return how far each pixel of the probe in view differs from the good image under it. Full ink is 1."""
    if not lab.source.shows_own_probe:  # a good image or a suspect file is in view
        return np.zeros(lab.good.shape)
    full_ink = INK_DECIBELS if lab.good.is_sound else INK_DECIBELS * BRIGHTNESS_PER_DECIBEL
    # `source.clean` is the image in view before noise, and `good.probe` gives the same one without the fault.
    return np.abs(lab.source.clean - lab.good.probe(lab.source.probe_number)) / full_ink


def _to_nearest_quarter(value: float) -> float:
    return round(4 * value) / 4


def alarm(lab: AnomalyLab) -> int:
    """The score of the image in view, as a percentage of the threshold. Above 100 it is suspect."""
    finding = lab.finding()  # the verdict on that image, or None until something has been learned
    if finding is None:
        return 0
    return int(np.ceil(100 * finding.score / finding.threshold))


def ink(lab: AnomalyLab) -> float:
    """The size of the fault on the probe in view, in pad pixels of full ink, to the nearest quarter."""
    return _to_nearest_quarter(float(_fault_ink(lab).mean()) * lab.source.pad.size)


def contrast(lab: AnomalyLab) -> float:
    """How much more ink the probe's most inked fifth has than its least inked, from 0 to 1."""
    # That is, the 80th percentile of the pixels' ink less the 20th.
    least, most = np.percentile(_fault_ink(lab), (20, 80))
    return float(most - least)


def darkest(lab: AnomalyLab) -> float:
    """The darkest ink on the probe in view, to the nearest quarter. Light grey is 0.25, and black 1."""
    return _to_nearest_quarter(float(_fault_ink(lab).max()))


FACTS = (alarm, ink, contrast, darkest)
