"""Makes spectrograms that can be compared across formats, sample rates, depths and channel counts."""

from math import ceil

import numpy as np

FRAME = 0.064  # seconds of sound in each FFT
SILENCE = 1e-12  # power per Hz: above the rounding noise of 16 bits, which must not look like a sound


def band_edges(bands: int, top: float) -> np.ndarray:
    """Return edges in Hz from 0 to `top`, evenly spaced in mels, so low tones get the narrowest bands."""
    return 700 * np.expm1(np.linspace(0, np.log1p(top / 700), bands + 1))


def spectrogram(rate: int, samples: np.ndarray, shape: tuple[int, int], top: float) -> np.ndarray:
    """Return power per Hz in dB, with pitch upwards to `top` Hz and the whole recording across.

    `samples` is (time, channels), and `shape` is the result's (bands of pitch, columns of time).
    Channels are averaged as power, since as waves they could cancel.
    """
    bands, columns = shape
    length = round(FRAME * rate)
    frames = np.lib.stride_tricks.sliding_window_view(samples, length, axis=0)
    per_column = ceil(2 * len(samples) / (length * columns))  # so that frames overlap by half or more
    starts = np.linspace(0, len(frames) - 1, columns * per_column).astype(int).reshape(columns, -1)
    window = np.hanning(length)
    window *= np.sqrt(2 / (rate * window @ window))  # which makes the result power per Hz
    shares = _band_shares(rate, length, band_edges(bands, top))
    power = np.empty(shape)
    for column, frame_starts in enumerate(starts):
        waves = frames[frame_starts].astype(float)  # (frames, channels, samples)
        waves -= waves.mean(axis=-1, keepdims=True)
        spectra = np.abs(np.fft.rfft(waves * window)) ** 2
        power[:, column] = shares @ spectra.mean(axis=(0, 1))
    return (10 * np.log10(power[::-1] + SILENCE)).astype(np.float32)


def _band_shares(rate: int, length: int, edges: np.ndarray) -> np.ndarray:
    """Return how much of each band is covered by each bin of an FFT of `length` samples, (bands, bins)."""
    bin_edges = (np.arange(length // 2 + 2) - 0.5) * rate / length
    overlap = np.minimum(edges[1:, None], bin_edges[1:]) - np.maximum(edges[:-1, None], bin_edges[:-1])
    return overlap.clip(0) / np.diff(edges)[:, None]
