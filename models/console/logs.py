"""Runs' logs, bounded for each run and in total.

A log is a folder of segments, each named after the offset of its first byte in the whole output.
The first and the last few are kept. Segments only grow or vanish, so reading needs no lock.
"""

import codecs
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from models import installation
from models.console import locks, proof_files

FOLDER = "console-logs"
SEGMENT = 128 * 1024
TAIL_SEGMENTS = 3
MOST_LOGS = 200
PIECE = 32 * 1024
LARGEST_WRITE = SEGMENT // 4  # A byte that is not UTF-8 becomes three, and must still fit.

_PROOF = re.compile(rf"{proof_files.PREFIX}([A-Za-z0-9_-]+)")
# Colours, cursor movements and window titles, and the start of one whose end is yet to come.
_ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])")
_UNFINISHED_ESCAPE = re.compile(r"\x1b(\[[0-?]{0,40})?\Z")
_PROOF_LENGTH = len(proof_files.new_proof())


class Piece(NamedTuple):
    text: str
    offset: int  # Of its first byte, in the whole output.
    next_offset: int
    size: int  # Of the whole output so far.
    omitted: int  # How many bytes of the whole output are not kept.
    removed: bool = False  # The whole log has made way for newer ones.


def folder_of(run_id: str) -> Path:
    return installation.current().folder / FOLDER / run_id


def create(run_id: str) -> int:
    """Make a run's log, and return the lock that shows that a live server is writing it."""
    folder = folder_of(run_id)
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700)
    return locks.take(folder / "lock")


def is_being_written(run_id: str) -> bool:
    return locks.is_held(folder_of(run_id) / "lock")


def remove_oldest() -> None:
    with suppress(OSError):  # Another run is doing the same.
        every = (installation.current().folder / FOLDER).iterdir()
        for folder in sorted(every, key=lambda each: each.stat().st_mtime_ns)[:-MOST_LOGS]:
            if not is_being_written(folder.name):
                shutil.rmtree(folder, ignore_errors=True)


class Writer:
    """Stores output as valid UTF-8, with any proof of presence in it masked."""

    def __init__(self, run_id: str) -> None:
        self._folder = folder_of(run_id)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._recent = ""
        self._starts = [0]
        self._size = 0

    def write(self, output: bytes, *, final: bool = False) -> None:
        if not (data := self._masked(self._decoder.decode(output, final)).encode()):
            return
        if self._size + len(data) - self._starts[-1] > SEGMENT:
            self._starts.append(self._size)
        self._size += len(data)
        try:
            while len(self._starts) > 1 + TAIL_SEGMENTS:
                (self._folder / str(self._starts.pop(1))).unlink(missing_ok=True)
            with open(self._folder / str(self._starts[-1]), "ab", opener=_private) as segment:
                segment.write(data)
        except OSError:
            # A full disk must not stop a buyer in mid-order. Readers are told of the gap.
            self._starts.append(self._size)

    def _masked(self, text: str) -> str:
        """With the end of the last write in front, a proof is found even if it comes in parts."""
        joined, known = self._recent + text, len(self._recent)
        self._recent = joined[-_PROOF_LENGTH:]
        return _PROOF.sub(lambda found: proof_files.PREFIX + "*" * len(found[1]), joined)[known:]


def read(run_id: str, offset: int | None) -> Piece:
    """Whole characters from `offset`, or from the next byte that is kept. None means the end."""
    try:
        stretches = _stretches(folder_of(run_id)) or [(0, b"")]
    except FileNotFoundError:
        return Piece("", 0, 0, 0, 0, removed=True)
    start, data = stretches[-1]
    size = start + len(data)
    if offset is None:
        offset = max(size - PIECE, start)
    start, data = next((s for s in stretches if s[0] + len(s[1]) > offset), stretches[-1])
    first = _boundary(data, min(max(offset - start, 0), len(data)))
    last = _boundary(data, min(first + PIECE, len(data)), step=-1)
    omitted = size - sum(len(kept) for _, kept in stretches)
    text = data[first:last].decode(errors="replace")
    return Piece(text, start + first, start + last, size, omitted)


def plain(piece: Piece) -> Piece:
    """Without the codes that are meant for a terminal. Half of one is left to the next piece."""
    whole = _UNFINISHED_ESCAPE.sub("", piece.text)
    held_back = len(piece.text) - len(whole)
    return piece._replace(text=_ESCAPE.sub("", whole), next_offset=piece.next_offset - held_back)


def _stretches(folder: Path) -> list[tuple[int, bytes]]:
    """What is kept, as (offset, bytes), with segments that adjoin joined."""
    found: list[tuple[int, bytes]] = []
    for start in sorted(int(each.name) for each in folder.iterdir() if each.name.isdecimal()):
        try:
            data = (folder / str(start)).read_bytes()
        except FileNotFoundError:
            continue
        # A write that is under way may end in half a character.
        data = data[: codecs.utf_8_decode(data, "replace", False)[1]]
        if found and found[-1][0] + len(found[-1][1]) == start:
            start, earlier = found.pop()
            data = earlier + data
        found.append((start, data))
    return found


def _boundary(data: bytes, at: int, step: int = 1) -> int:
    while 0 < at < len(data) and data[at] & 0xC0 == 0x80:
        at += step
    return at


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
