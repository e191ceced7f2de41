"""Work kept for next time, in the lab's `.harness/` folder. Losing any of it costs only time."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.ledger.software import code_hash

if TYPE_CHECKING:
    import polars as pl

_CHECK_BYTES = 32


@dataclass(frozen=True)
class Cache:
    """Named items, each valid for one key and one copy of the code. With no folder, they stay in memory."""

    folder: Path | None = None
    _held: dict[str, bytes] = field(default_factory=dict)
    # What is too small to be worth a file, by name, with the hashes of the parts that it was made from.
    at_hand: "dict[str, tuple[list[str], pl.DataFrame]]" = field(default_factory=dict)

    def get(self, name: str, key: str) -> bytes | None:
        try:
            with (self.folder / name).open("rb") if self.folder else BytesIO(self._held[name]) as file:
                check, content = file.read(_CHECK_BYTES), file.read()
        except (OSError, KeyError):
            return None
        return content if check == _check(key, content) else None

    def put(self, name: str, key: str, content: bytes) -> None:
        stored = _check(key, content) + content
        if self.folder is None:
            self._held[name] = stored
            return
        # A torn or failed write is harmless, since it fails its check.
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(stored)

    def forget(self, prefix: str) -> None:
        """Drop the items in memory whose names start so."""
        for name in [name for name in self._held if name.startswith(prefix)]:
            del self._held[name]

    def get_json(self, name: str, key: str) -> Any:
        return json.loads(self.get(name, key) or "null")

    def put_json(self, name: str, key: str, value: Any) -> None:
        self.put(name, key, json.dumps(value).encode())

    def get_frame(self, name: str, key: str) -> "pl.DataFrame | None":
        import polars as pl

        return pl.read_parquet(content) if (content := self.get(name, key)) else None

    def put_frame(self, name: str, key: str, rows: "pl.DataFrame") -> None:
        content = BytesIO()
        rows.write_parquet(content, compression="lz4", statistics=False)
        self.put(name, key, content.getvalue())


def _check(key: str, content: bytes) -> bytes:
    digest = sha256(f"{code_hash()} {key} ".encode())
    digest.update(content)
    return digest.digest()
