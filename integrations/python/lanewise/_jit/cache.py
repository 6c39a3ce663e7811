"""Compiled code on disk.

An entry is named by a hash of all that went into it, and ends in a hash of that name and its own bytes. It is
renamed into place when it is whole, so processes need no lock, and at worst compile the same thing at once.
"""

import contextlib
import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import platformdirs

from .compilers import HEADERS, Compiler

Loaded = TypeVar("Loaded")
_SEAL_BYTES = 32


@functools.cache
def _hash_of_headers() -> str:
    files = sorted(file for file in HEADERS.rglob("*") if file.is_file())
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _seal(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


def load(source: str, compiler: Compiler, open_file: Callable[[Path], Loaded]) -> Loaded:
    """Opens what the source compiles to."""
    folder = Path(os.environ.get("LANEWISE_CACHE_DIR") or platformdirs.user_cache_dir("lanewise")).absolute()
    name = hashlib.sha256("\n".join([_hash_of_headers(), compiler.target, source]).encode()).hexdigest()
    entry = folder / f"{name}.bin"

    # One that is whole can still fail to open, if it was built on a machine with newer libraries.
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        contents = entry.read_bytes()
        if contents[-_SEAL_BYTES:] == _seal(name, contents[:-_SEAL_BYTES]):
            return open_file(entry)

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        workplace = tempfile.TemporaryDirectory(dir=folder)
    except OSError as error:
        raise RuntimeError(
            f"Lanewise cannot keep compiled models in {folder} ({error.strerror}). Name a folder that you can "
            "write to in the variable LANEWISE_CACHE_DIR"
        ) from error
    with workplace:
        output = Path(workplace.name) / entry.name
        compiler.compile(source, output)
        code = output.read_bytes()
        output.write_bytes(code + _seal(name, code))
        output.replace(entry)
    return open_file(entry)
