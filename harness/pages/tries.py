"""How many hypotheses a lab has tried, so that one success is read among them all."""

from collections.abc import Iterable
from dataclasses import dataclass

from harness.ledger.chain import Ledger
from harness.record import Frozen, protocol_json


@dataclass(frozen=True)
class Tries:
    protocols: int
    hypotheses: int
    # The sum of their alphas: the most false verdicts to expect if no claim were true.
    by_luck: float


def count_tries(ledger: Ledger, protocols: Iterable[Frozen]) -> Tries:
    """A hypothesis counts once it is in any version, whether or not it was later dropped or withdrawn."""
    protocols = list(protocols)
    alphas = {
        (frozen.name, hypothesis): protocol_json(ledger, version)["alpha"]
        for frozen in protocols
        for version in frozen.versions
        for hypothesis in version.data["hypotheses"]
    }
    return Tries(len(protocols), len(alphas), sum(alphas.values()))


def related(own: Frozen, protocols: Iterable[Frozen]) -> list[Frozen]:
    """The other protocols that test one of the same forecasters, in a league and on days that overlap."""
    return [
        other
        for other in protocols
        if other.name != own.name
        and any(
            set(ours.data["forecasters"]) & set(theirs.data["forecasters"])
            and set(ours.data["sample"]["league"]) & set(theirs.data["sample"]["league"])
            and ours.data["sample"]["from"] <= theirs.data["sample"]["to"]
            and theirs.data["sample"]["from"] <= ours.data["sample"]["to"]
            for ours in own.versions
            for theirs in other.versions
        )
    ]
