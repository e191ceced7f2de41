"""Writes hashes.json. Run it with release 0.1.0 (commit 8ddfb2e) as the `harness` that Python finds."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Lab

HERE = Path(__file__).parent


def sealed(source):
    with TemporaryDirectory() as folder:
        Lab(folder).init()
        shutil.copy(HERE / "lab.yaml", folder)
        Lab(folder).add(source)
        data = json.loads(max(Path(folder).glob("results/ledger/*/*.json")).read_bytes())["data"]
    return {"format": data["format"], "parts": {part["table"]: part["sha256"] for part in data["parts"]}}


if __name__ == "__main__":
    sources = sorted({*HERE.glob("*.csv"), *HERE.glob("*.json")} - {HERE / "hashes.json"})
    hashes = {source.name: sealed(source) for source in sources}
    (HERE / "hashes.json").write_text(json.dumps(hashes, indent=2) + "\n", "utf-8")
