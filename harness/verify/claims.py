"""What each entry says is well formed, in order, and agrees with the files that it seals."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from harness.ledger.chain import Ledger
from harness.ledger.entries import (
    BatchEntry,
    EncryptEntry,
    Entry,
    GradingEntry,
    RetractEntry,
    StampEntry,
    VersionEntry,
    WithdrawEntry,
    entry_path,
    marker_path,
    token_path,
)
from harness.ledger.parts import copy_path, part_path
from harness.ledger.protocols import (
    Frozen,
    grading_path,
    load_grading,
    load_protocol,
    outline,
    protocol_json,
    version_path,
)
from harness.ledger.software import software_of
from harness.model.figures.grading import Grading
from harness.reports.addresses import registration_path
from harness.verify.proof import Proof
from harness.verify.shapes import misshapen


@dataclass
class _Past:
    """What the entries before one have established."""

    ledger: Ledger
    frozen: dict[str, Frozen] = field(default_factory=dict)
    authorities: set[str] = field(default_factory=set)


def check_claims(ledger: Ledger, proof: Proof) -> None:
    past = _Past(ledger)
    for entry in ledger.entries:
        with proof.checking(entry):
            for cause in list(misshapen(entry)) or _CHECKS.get(entry.kind, _plain)(past, entry):
                proof.fail(entry_path(entry.n), f"This entry {cause}.")


def _seals(entry: Entry, required: Iterable[str] = (), page: str | None = None) -> Iterator[str]:
    """No entry may smuggle in a page or a part that is not its own."""
    own = {*required, *filter(None, [page])}
    beside = page and re.escape(page.removesuffix(".md")) + r"(-[^/]+\.svg|-services/[^/]+)"
    for path in sorted(own - entry.files.keys()):
        yield f"does not seal {path}"
    for path in sorted(entry.files.keys() - own - {marker_path(entry.n)}):
        if not (beside and re.fullmatch(beside, path)):
            yield f"seals {path}, which is not one of its own files"


def _disagreements(said: Mapping[str, Any], found: Mapping[str, Any], where: str) -> Iterator[str]:
    for key, value in found.items():
        if said.get(key) != value:
            yield f"has `{key}` as {said.get(key)!r:.80}, but {where} gives {value!r:.80}"


def _plain(_: _Past, entry: Entry) -> Iterator[str]:
    return _seals(entry)


def _batch(_: _Past, entry: BatchEntry) -> Iterator[str]:
    parts = {part_path(p["sha256"], entry.data["withheld"]): p["sha256"] for p in entry.data["parts"]}
    yield from _seals(entry, parts)
    if any(entry.files.get(path, sha256) != sha256 for path, sha256 in parts.items()):
        yield "seals a part under a name that is not its hash"


def _encrypt(_: _Past, entry: EncryptEntry) -> Iterator[str]:
    return _seals(entry, (copy_path(part, entry.data.get("key_number", 1)) for part in entry.data["parts"]))


def _retract(past: _Past, entry: RetractEntry) -> Iterator[str]:
    yield from _seals(entry)
    if not 0 < (n := entry.data["entry"]) < entry.n or not isinstance(
        batch := past.ledger.entries[n - 1], BatchEntry
    ):
        yield "retracts something that is not an earlier batch"
    elif entry.data.get("lost") and not batch.data["withheld"]:
        yield "calls a batch lost that is not withheld"


def _stamp(past: _Past, entry: StampEntry) -> Iterator[str]:
    past.authorities.add(entry.data["authority"])
    yield from _seals(entry, [token_path(entry.n)])
    if not 0 < entry.data["upto"] < entry.n:
        yield "stamps something that is not an earlier entry"


def _withdraw(past: _Past, entry: WithdrawEntry) -> Iterator[str]:
    yield from _seals(entry)
    if (frozen := past.frozen.get(entry.data["protocol"])) and not frozen.withdrawal:
        frozen.withdrawal = entry
    else:
        yield "withdraws a protocol that is not frozen, or is already withdrawn"


def _version(past: _Past, entry: VersionEntry) -> Iterator[str]:
    name, version = entry.data["protocol"], entry.data["version"]
    frozen = past.frozen.setdefault(name, Frozen(name))
    frozen.versions.append(entry)
    if (entry.kind == "freeze") != (len(frozen.versions) == 1) or version != len(frozen.versions):
        yield f"is out of order: {name} must be frozen once, and its amendments numbered in turn"
    if frozen.withdrawal:
        yield f"amends {name} after its withdrawal"
    from harness.protocol.documents import load
    from harness.protocol.schema import Protocol

    written, filled = version_path(entry, "yaml"), version_path(entry, "json")
    yield from _seals(entry, [written, filled], registration_path(name, version))
    yield from _disagreements(entry.data, outline(load_protocol(past.ledger, entry)), filled)
    # Only what the YAML states is compared, since a later release may have other defaults and checks.
    stated = load(past.ledger.read(entry, written), written, Protocol).model_dump(
        mode="json", exclude_unset=True
    )
    if not _includes(protocol_json(past.ledger, entry), stated):
        yield f"seals {filled}, which is not the protocol written in {written}"


def _includes(whole: Any, part: Any) -> bool:
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(key in whole and _includes(whole[key], value) for key, value in part.items())
    return bool(whole == part)


def _grading(past: _Past, entry: GradingEntry) -> Iterator[str]:
    name, report = entry.data["protocol"], entry.data["report"]
    if name not in past.frozen:
        yield f"grades {name}, which is not frozen"
        return
    if not re.fullmatch(rf"reports/{re.escape(name)}/\d{{4}}-\d\d-\d\d(-\d+)?\.md", report):
        yield f"puts its report somewhere other than a dated page of {name}"
    yield from _seals(entry, [path := grading_path(report)], report)
    grading, before = load_grading(past.ledger, entry), past.ledger.entries[entry.n - 2]
    said: dict[str, Any] = dict(grading)
    yield from _disagreements(
        entry.data, {key: said[key] for key in ("protocol", "state", "upto", "report")}, path
    )

    frozen = past.frozen[name]
    version = frozen.version_of(grading).data
    facts = {"upto": before.n, "head": before.hash, "title": version["title"], "mode": version["mode"]}
    facts["exploratory"] = version["mode"] == "retrospective"
    for cause in _disagreements(said, facts, "the ledger"):
        yield f"seals a grading that {cause}"
    if datetime.fromisoformat(grading["graded_at"]) != (entry.misdated or entry.time):
        yield "seals a grading that was made at another time"
    if entry.misdated:
        return
    if grading["state"] not in _states(grading, frozen):
        yield f"calls its grading `{grading['state']}`, which the figures and the ledger do not bear out"
    witnessed = grading["evidence"] == "witnessed"
    if witnessed != bool(grading["authorities"]) or not past.authorities.issuperset(grading["authorities"]):
        yield "seals a grading whose evidence does not match the stamps before it"
    if corrects := grading["corrects"]:
        earlier = frozen.gradings[-1].data
        same = software_of(earlier) == software_of(entry.data)
        if corrects["report"] != earlier["report"] or (same and "release" in corrects["causes"]):
            yield "seals a correction whose report or cause the ledger does not bear out"
    frozen.gradings.append(entry)


def _states(grading: Grading, frozen: Frozen) -> set[str]:
    if frozen.withdrawal:
        return {"withdrawn"}
    if any(earlier.data["state"] == "final" for earlier in frozen.gradings):
        return {"final", "correction"}
    return {"final" if grading["finished"] else "interim"}


_CHECKS: dict[str, Callable[[_Past, Any], Iterator[str]]] = {
    "freeze": _version,
    "amend": _version,
    "withdraw": _withdraw,
    "batch": _batch,
    "retract": _retract,
    "encrypt": _encrypt,
    "grading": _grading,
    "stamp": _stamp,
}
