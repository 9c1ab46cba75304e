#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""find_kernel_addresses.py PATH...: prints the addresses of kernel code in files and folders.

It looks for them in hexadecimal, in decimal, as varints and as words of either byte order, inside
whatever is compressed or in base64. Stored ELF files are left out: they are copies of programs.
"""

import base64
import gzip
import io
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

KERNEL_CODE = range(0xFFFFFFFF80000000, 0xFFFFFFFFFF000000)
CHUNK_HEADER_SIZE = 16


def varint(data: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data))


SPELLINGS: dict[bytes, Callable[[bytes], int]] = {
    rb"(?i)f{8}[0-9a-f]{8}": lambda found: int(found, 16),
    rb"1844674407\d{10}": int,
    rb"(?s)[\x80-\xff]{5}\xff{4}\x01": varint,
    rb"(?s)...[\x80-\xfe]\xff{4}": lambda found: int.from_bytes(found, "little"),
    rb"(?s)\xff{4}[\x80-\xfe]...": lambda found: int.from_bytes(found, "big"),
}


def unzstd(data: bytes) -> bytes:
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=True).stdout


def frames_of_segment(data: bytes) -> Iterator[bytes]:
    while data:
        end = CHUNK_HEADER_SIZE + int.from_bytes(data[4:8], "little")
        yield data[CHUNK_HEADER_SIZE:end]
        data = data[end:]


def unpack(data: bytes) -> Iterator[bytes]:
    if data.startswith(b"RSAC"):
        yield unzstd(b"".join(frames_of_segment(data)))
    elif data.startswith(b"\x28\xb5\x2f\xfd"):
        yield unzstd(data)
    elif data.startswith(b"\x1f\x8b\x08"):
        yield gzip.decompress(data)
    elif data.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        yield from map(archive.read, archive.namelist())
    elif not data.startswith(b"\x7fELF"):
        yield data
        for packed in re.findall(rb'<script id="columns"[^>]*>([^<]+)', data):
            yield zlib.decompress(base64.b64decode(packed))


def main(*names: str) -> None:
    for top in map(Path, names):
        files = [path for path in top.rglob("*") if path.is_file()] if top.is_dir() else [top]
        for path in files:
            found = {
                decode(match)
                for data in unpack(path.read_bytes())
                for pattern, decode in SPELLINGS.items()
                for match in re.findall(pattern, data)
            }
            for address in sorted(address for address in found if address in KERNEL_CODE)[:3]:
                print(f"{path}: {address:x}")


if __name__ == "__main__":
    main(*sys.argv[1:])
