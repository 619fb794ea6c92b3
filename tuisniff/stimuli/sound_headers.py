"""Detects sound beyond the end that a file's header gives. Decoders stop at that end, and say nothing."""

import hashlib
import re
from math import ceil
from pathlib import Path
from typing import Literal

import numpy as np

SLACK = 1024  # bytes after the end that are too few to matter
FRAMES_HASHED_AT_ONCE = 2**16
CHUNK_NAME = re.compile(rb"[\w ]{4}")
RIFF_HEADER_SIZE = 12  # bytes, in AIFF too
CHUNK_HEADER_SIZE = 8  # bytes: four of name and four of size
# An MP3's first frame, if it gives the file's length.
XING = re.compile(
    rb"""
    \xff[\xe0-\xff] .{2,4}     # a frame's header, perhaps with a checksum
    \0{7,32} (?:Xing|Info)     # empty side information, and the tag
    \0\0\0[\x03\x07\x0b\x0f]   # flags which say that both counts follow
    .{4} (?P<byte_count>.{4})  # the number of frames, and of bytes
    """,
    re.DOTALL | re.VERBOSE,
)
OGG_LATER_PAGE = re.compile(rb"OggS\0[\x00\x01\x04\x05]")
OGG_FIRST_PAGE = b"OggS\0\x02"
FLAC_HEADER = re.compile(rb"fLaC[\0\x80]\0\0\x22(?P<stream_info>.{34})", re.DOTALL)


def understates_length(path: Path, kind: str, samples: np.ndarray) -> bool:
    """Whether a file holds more sound than the `samples` that were decoded from it.

    `kind` is libsndfile's name for its format. `samples` is (time, channels), where full scale is 1.
    """
    data = path.read_bytes()
    match kind:
        case "WAV" | "WAVEX" | "AIFF":
            return _sound_follows_chunks(data)
        case "MP3":
            return _sound_follows_xing(data)
        case "OGG":
            return _is_chained(data)
        case "FLAC":
            is_several_files = len(FLAC_HEADER.findall(data)) > 1
            return is_several_files or _fails_checksum(data, samples)
    return False


def _could_be_sound(rest: bytes, tags: tuple[bytes, ...]) -> bool:
    """Whether the bytes after the end could be sound.

    They are not if they are few, are a recorder's padding of zeros, or start with one of the metadata `tags`.
    """
    return len(rest.strip(b"\0")) > SLACK and not rest.lstrip(b"\0").startswith(tags)


def _sound_follows_chunks(data: bytes) -> bool:
    """Whether sound is left over after the chunks of a WAV or AIFF file, each of which gives its size."""
    byte_order: Literal["little", "big"] = "little" if data.startswith(b"RIFF") else "big"
    start = RIFF_HEADER_SIZE
    past_samples = False
    while name := CHUNK_NAME.match(data, start):
        size = int.from_bytes(data[name.end() : start + CHUNK_HEADER_SIZE], byte_order)
        end = start + CHUNK_HEADER_SIZE + size
        if past_samples and end > len(data):  # it is samples that happen to spell a name
            break
        if name[0] in (b"data", b"SSND"):
            past_samples = True
        start = end
        if size % 2 and data[start : start + 1] == b"\0":  # some writers leave out this padding
            start += 1
    return past_samples and _could_be_sound(data[start:], (b"ID3", b"APETAGEX"))


def _sound_follows_xing(data: bytes) -> bool:
    """Whether sound follows the end that an MP3's Xing header gives."""
    header = XING.search(data)
    if not header:
        return False
    end = header.start() + int.from_bytes(header["byte_count"])
    return _could_be_sound(data[end:], (b"APETAGEX", b"LYRICSBEGIN"))


def _is_chained(data: bytes) -> bool:
    """Whether a second Ogg stream begins after the first is under way."""
    page = OGG_LATER_PAGE.search(data)
    return page is not None and data.find(OGG_FIRST_PAGE, page.end()) >= 0


def _fails_checksum(data: bytes, samples: np.ndarray) -> bool:
    """Whether the MD5 in a FLAC header differs from that of the samples, as little-endian integers."""
    header = FLAC_HEADER.search(data)
    if not header:
        return False
    stream_info = header["stream_info"]
    expected = stream_info[18:]
    if not any(expected):  # the encoder gave none
        return False
    bits_per_sample = ((int.from_bytes(stream_info[12:14]) >> 4) & 0b11111) + 1
    bytes_per_sample = ceil(bits_per_sample / 8)
    checksum = hashlib.md5(usedforsecurity=False)
    for start in range(0, len(samples), FRAMES_HASHED_AT_ONCE):
        part = samples[start : start + FRAMES_HASHED_AT_ONCE]
        integers = (part * 2 ** (bits_per_sample - 1)).astype("<i4")
        checksum.update(integers.view(np.uint8).reshape(-1, 4)[:, :bytes_per_sample].tobytes())
    return checksum.digest() != expected
