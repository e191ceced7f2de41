"""Which software wrote an entry: its version, and a hash of its code."""

import os
from functools import cache
from hashlib import sha256
from pathlib import Path

from harness import __version__
from harness.ledger.kinds import Authorship, Software

# The one release that did not record itself.
_FIRST = Software(version="0.1.0", code=None)


@cache
def code_hash() -> str:
    """A hash of the package's files. Two installs from git can differ under one version number."""
    digest = sha256()
    for folder, folders, files in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(files):
            digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()


def this_software() -> Software:
    return Software(version=__version__, code=code_hash())


def software_of(data: Authorship) -> Software:
    return data.get("software", _FIRST)


def is_ours(data: Authorship) -> bool:
    return software_of(data) == this_software()


def named(software: Software) -> str:
    """
    >>> named({"version": "0.2.0", "code": "0123456789abcdef"})
    'forecast-harness 0.2.0 (code 0123456789ab)'
    """
    code = f" (code {software['code']:.12})" if software["code"] else ""
    return f"forecast-harness {software['version']:.20}{code}"
