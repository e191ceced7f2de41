"""How many hypotheses a lab has tried, so that one success is read among them all."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from harness.ledger.chain import Ledger
from harness.ledger.entries import VersionEntry
from harness.ledger.kinds import Outline
from harness.ledger.protocols import Frozen, protocol_json


@dataclass(frozen=True)
class Tries:
    protocols: int
    hypotheses: int
    # The sum of their alphas: the most false verdicts to expect if no claim were true.
    by_luck: float


def count_tries(ledger: Ledger, protocols: Iterable[Frozen]) -> Tries:
    """A hypothesis counts once it is in any version, and again if an amendment makes it another test."""
    protocols = list(protocols)
    alphas = {
        (frozen.name, name, _test(ledger, version, name) if frozen.versions[1:] else ""): version.data[
            "alpha"
        ]
        for frozen in protocols
        for version in frozen.versions
        for name in version.data["hypotheses"]
    }
    return Tries(len(protocols), len(alphas), sum(alphas.values()))


def _test(ledger: Ledger, version: VersionEntry, name: str) -> str:
    stored = protocol_json(ledger, version)
    keys = stored["hypotheses"][name] | {"claim": None}
    sides = [stored["forecasters"][keys[side]] for side in ("forecaster", "against")]
    return json.dumps([keys, sides], sort_keys=True)


def related(own: Frozen, protocols: Iterable[Frozen]) -> list[Frozen]:
    """The other protocols that test one of the same forecasters, in a league and on days that overlap."""
    return [
        other
        for other in protocols
        if other.name != own.name
        and any(_overlap(ours.data, theirs.data) for ours in own.versions for theirs in other.versions)
    ]


def _overlap(ours: Outline, theirs: Outline) -> bool:
    names = [{name.lower() for name in side["forecasters"]} for side in (ours, theirs)]
    # The name "*" stands for every service.
    shared = names[0] & names[1] or (all(names) and "*" in names[0] | names[1])
    one, other = ours["sample"], theirs["sample"]
    meet = one["from"] <= other["to"] and other["from"] <= one["to"]
    return bool(shared and meet and set(one["league"]) & set(other["league"]))
