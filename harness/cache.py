"""Work kept for next time, in the lab's `.harness/` folder. Losing any of it costs only time."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from harness import __version__

_CHECK_BYTES = 32


@dataclass(frozen=True)
class Cache:
    """Named items, each valid for one key. With no folder it keeps nothing."""

    folder: Path | None

    def get(self, name: str, key: str) -> bytes | None:
        if self.folder is None:
            return None
        try:
            with (self.folder / name).open("rb") as file:
                check, content = file.read(_CHECK_BYTES), file.read()
        except OSError:
            return None
        return content if check == _check(key, content) else None

    def put(self, name: str, key: str, content: bytes) -> None:
        # A torn or failed write is harmless, since it fails its check.
        if self.folder is not None:
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                (self.folder / name).write_bytes(_check(key, content) + content)

    def get_json(self, name: str, key: str) -> Any:
        return json.loads(self.get(name, key) or "null")

    def put_json(self, name: str, key: str, value: Any) -> None:
        self.put(name, key, json.dumps(value).encode())


def _check(key: str, content: bytes) -> bytes:
    digest = sha256(f"{__version__} {key} ".encode())
    digest.update(content)
    return digest.digest()
