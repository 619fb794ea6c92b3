"""Reads the whole of a sound file, or says why that cannot be done."""

import re
from pathlib import Path

import numpy as np

from tuisniff.core.errors import UserError
from tuisniff.stimuli.sound_headers import understates_length
from tuisniff.stimuli.spectrograms import FRAME

SOUND_SUFFIXES = {".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff"}
MAX_SAMPLES = 2**28  # over all channels: 46 minutes of stereo at 48 kHz
RATES = range(1_000, 768_001)  # Hz
UNKNOWN_LENGTH = 2**63 - 1  # frames, as libsndfile gives it
# How libsndfile logs a file that ends early. A recorder that writes to a pipe claims gigabytes: no damage.
CUT_SHORT = re.compile(r"^ *(data|SSND) : \d{1,9} \(should be", re.MULTILINE)
UNREADABLE = "it is damaged, or is not WAV, FLAC, Ogg, MP3 or AIFF sound"


def read_sound(path: Path) -> tuple[int, np.ndarray]:
    """Return the sample rate, and the samples as (time, channels) float32, where full scale is 1."""
    import soundfile

    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            rate = sound.samplerate
            kind = sound.format
            if rate not in RATES:
                raise UserError(f"its sample rate is {rate:,} Hz; use {RATES[0]:,} to {RATES[-1]:,}")
            if CUT_SHORT.search(sound.extra_info):
                raise UserError("it is truncated: it holds less sound than its header says")
            if sound.frames in (0, UNKNOWN_LENGTH):
                raise UserError(
                    "its header gives it no length, as when a recorder is stopped before it closes the file; "
                    "open it in a sound editor and save it again"
                )
            if sound.subtype.startswith("MPEG"):
                samples = _read_mp3(path.read_bytes())
            else:
                _check_length(sound.frames, sound.channels, rate)
                samples = sound.read(sound.frames, "float32", always_2d=True)
    except soundfile.SoundFileError:
        raise UserError(UNREADABLE) from None
    if understates_length(path, kind, samples):
        raise UserError(
            "it holds more sound than its header says, as when a recorder is cut off or files are joined; "
            "convert it to a new file, or check its parts one by one"
        )
    # `FRAME` is the length in seconds of one window of a spectrogram.
    if len(samples) < 2 * FRAME * rate:
        raise UserError(f"it lasts {len(samples) / rate:.3f} s; a recording needs at least {2 * FRAME} s")
    if not -1e30 < samples.min() <= samples.max() < 1e30:
        raise UserError("some of its samples are not finite numbers")
    return rate, samples


def _read_mp3(data: bytes) -> np.ndarray:
    """Decode an MP3 with miniaudio.

    With no Xing header, libsndfile guesses the length from the first frame, and reads no further.
    """
    import miniaudio

    try:
        info = miniaudio.mp3_get_info(data)
        _check_length(info.num_frames, info.nchannels, info.sample_rate)
        sound = miniaudio.mp3_read_f32(data)
    except miniaudio.DecodeError:
        raise UserError(UNREADABLE) from None
    return np.frombuffer(sound.samples, np.float32).reshape(-1, sound.nchannels)


def _check_length(frames: int, channels: int, rate: int) -> None:
    """Refuse a recording of more than `MAX_SAMPLES`. A frame is one sample of each channel."""
    if frames * channels > MAX_SAMPLES:
        minutes = MAX_SAMPLES / channels / rate / 60
        raise UserError(f"a recording like this may last at most {minutes:.0f} minutes; trim it")
