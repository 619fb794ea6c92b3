"""Recordings as spectrograms that compare across formats, sample rates, depths and channel counts."""

import numpy as np

FRAME = 0.064  # seconds
SILENCE = 1e-12  # power per Hz: above the rounding noise of 16 bits, which must not look like a sound


def band_edges(bands: int, top: float) -> np.ndarray:
    """In Hz from 0 to `top`, even on the mel scale: a machine's low tones get the narrowest bands."""
    return 700 * np.expm1(np.linspace(0, np.log1p(top / 700), bands + 1))


def spectrogram(rate: int, samples: np.ndarray, shape: tuple[int, int], top: float) -> np.ndarray:
    """Power per Hz in dB, with pitch upwards to `top` Hz and the whole recording across.

    Channels are averaged as power, since as waves they could cancel.
    """
    bands, columns = shape
    length = round(FRAME * rate)
    frames = np.lib.stride_tricks.sliding_window_view(samples, length, axis=0)
    per_column = -(-2 * len(samples) // (length * columns))  # so that frames overlap by half or more
    starts = np.linspace(0, len(frames) - 1, columns * per_column).astype(int).reshape(columns, -1)
    window = np.hanning(length)
    window *= np.sqrt(2 / (rate * window @ window))
    bins = (np.arange(length // 2 + 2) - 0.5) * rate / length
    edges = band_edges(bands, top)
    overlap = np.minimum(edges[1:, None], bins[1:]) - np.maximum(edges[:-1, None], bins[:-1])
    shares = overlap.clip(0) / np.diff(edges)[:, None]
    power = np.empty(shape)
    for column, chosen in enumerate(starts):
        waves = frames[chosen].astype(float)
        waves -= waves.mean(-1, keepdims=True)
        power[:, column] = shares @ (np.abs(np.fft.rfft(waves * window)) ** 2).mean((0, 1))
    return (10 * np.log10(power[::-1] + SILENCE)).astype(np.float32)
