"""Tells a file that we wrote from one that may hold a person's work.

A text file or a picture carries a seal: a comment with a digest of all the rest. office.py seals the zip formats.
"""

import re
import struct
import zlib
from hashlib import sha256
from pathlib import Path

_SEAL = re.compile(rb"boost-tracer seal [0-9a-f]{64}")
_WHOLE_DOCUMENT = re.compile(rb"^(\\documentclass|<!doctype|<html|# |---\s*$)", re.IGNORECASE | re.MULTILINE)
_OUR_CSV_HEADINGS = re.compile(
    rb"(\xef\xbb\xbf)?((\w+,)?round,|feature,importance(\r?\n|,splits,mean_gain)"
    rb"|(feature,value,contribution|value,average)(,class)?\r?\n)"
)


def with_seal(content: bytes, kind: str, owner: str = "") -> bytes:
    """Adds a seal. One that was made for an `owner` holds for no other."""
    digest = sha256(owner.encode() + _as_compared(content, kind)).hexdigest()
    comment = _comment(f"boost-tracer seal {digest}".encode(), kind)
    # Before a PNG's closing chunk of 12 bytes, or a PDF's closing lines, where it moves nothing that is indexed.
    place = {"png": -12, "pdf": content.rfind(b"startxref")}.get(kind, len(content))
    return content[:place] + comment + content[place:]


def has_unbroken_seal(content: bytes, kind: str, owner: str = "") -> bool:
    content = _as_compared(content, kind)
    seal = _SEAL.search(content)
    return seal is not None and content == with_seal(content.replace(_comment(seal[0], kind), b""), kind, owner)


def _as_compared(content: bytes, kind: str) -> bytes:
    """git may change a text file's line ends, which is no edit."""
    return content if kind in ("png", "pdf") else content.replace(b"\r\n", b"\n")


def _comment(text: bytes, kind: str) -> bytes:
    if kind == "png":  # a text chunk: its length, its type, its data and a checksum
        data = b"Comment\0" + text
        return struct.pack(">I", len(data)) + b"tEXt" + data + struct.pack(">I", zlib.crc32(b"tEXt" + data))
    if kind in ("toml", "yml", "txt"):
        return b"\n# " + text + b"\n"
    return b"% " + text + b"\n" if kind in ("pdf", "tex", "sty") else b"\n<!-- " + text + b" -->\n"


def may_replace(path: Path, kind: str, by_fragment: bool) -> bool:
    """Whether a new output may take this file's place.

    A CSV table has no room for a seal, and a fragment is made to be pasted. Each replaces whatever looks like its kind.
    """
    if kind == "csv":
        with path.open("rb") as file:
            return _OUR_CSV_HEADINGS.match(file.readline()) is not None
    content = path.read_bytes()
    return has_unbroken_seal(content, kind) or (by_fragment and not _WHOLE_DOCUMENT.search(content))
