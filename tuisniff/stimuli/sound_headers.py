"""Finding sound beyond the end that a file's header gives. Decoders stop at that end, and say nothing."""

import hashlib
import re
from pathlib import Path

import numpy as np

SLACK = 1024  # bytes after the end that are too few to matter
CHUNK_NAME = re.compile(rb"[\w ]{4}")
# An MP3's first frame, if it gives the number of frames and then of bytes.
XING = re.compile(rb"\xff[\xe0-\xff].{2,4}\0{7,32}(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)
OGG_LATER_PAGE = re.compile(rb"OggS\0[\x00\x01\x04\x05]")
OGG_FIRST_PAGE = b"OggS\0\x02"
FLAC_HEADER = re.compile(rb"fLaC[\0\x80]\0\0\x22(.{34})", re.DOTALL)


def understates_length(path: Path, kind: str, samples: np.ndarray) -> bool:
    """`kind` is libsndfile's name for the format, and `samples` are what was decoded."""
    data = path.read_bytes()
    match kind:
        case "WAV" | "WAVEX" | "AIFF":
            return _sound_follows_chunks(data)
        case "MP3":
            return _sound_follows_xing(data)
        case "OGG":
            return _is_chained(data)
        case "FLAC":
            return len(FLAC_HEADER.findall(data)) > 1 or _fails_checksum(data, samples)
    return False


def _could_be_sound(rest: bytes, tags: tuple[bytes, ...]) -> bool:
    """Recorders pad with zeros, and taggers append tags."""
    return len(rest.strip(b"\0")) > SLACK and not rest.lstrip(b"\0").startswith(tags)


def _sound_follows_chunks(data: bytes) -> bool:
    """Each chunk of a WAV or AIFF file is a name, a size and so many bytes. What is left is in none."""
    start = 12
    heard = False
    while CHUNK_NAME.match(data, start):
        size = int.from_bytes(data[start + 4 : start + 8], "little" if data.startswith(b"RIFF") else "big")
        if heard and start + 8 + size > len(data):  # it is samples that happen to spell a name
            break
        heard |= data[start : start + 4] in (b"data", b"SSND")
        start += 8 + size
        if size % 2 and data[start : start + 1] == b"\0":  # some writers leave out this padding
            start += 1
    return heard and _could_be_sound(data[start:], (b"ID3", b"APETAGEX"))


def _sound_follows_xing(data: bytes) -> bool:
    if not (header := XING.search(data)):
        return False
    end = header.start() + int.from_bytes(header[1])
    return _could_be_sound(data[end:], (b"APETAGEX", b"LYRICSBEGIN"))


def _is_chained(data: bytes) -> bool:
    """Whether a second Ogg stream begins after the first is under way."""
    page = OGG_LATER_PAGE.search(data)
    return page is not None and data.find(OGG_FIRST_PAGE, page.end()) >= 0


def _fails_checksum(data: bytes, samples: np.ndarray) -> bool:
    """A FLAC header has the MD5 of all the samples, as little-endian integers, or else zeros."""
    header = FLAC_HEADER.search(data)
    if not header or not any(expected := header[1][18:]):
        return False
    bits = (int.from_bytes(header[1][12:14]) >> 4 & 31) + 1
    checksum = hashlib.md5(usedforsecurity=False)
    for start in range(0, len(samples), 2**16):
        integers = (samples[start : start + 2**16] * 2 ** (bits - 1)).astype("<i4")
        checksum.update(integers.view(np.uint8).reshape(-1, 4)[:, : (bits + 7) // 8].tobytes())
    return checksum.digest() != expected
