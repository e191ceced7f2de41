"""Every game that a lab and a trusted file both have: as each protocol counts it, and then the rest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import polars as pl

from harness.errors import OutOfReach
from harness.grading.graded import GradedProtocol
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.parts import WrongKeyError
from harness.ledger.protocols import frozen_protocols, standing_batches
from harness.matching.aliases import EVERY_LEAGUE
from harness.matching.sample import Played, Sample
from harness.matching.sealed import Sealed
from harness.matching.terms import Terms
from harness.model.instants import Start, ticks
from harness.model.tables import Tables
from harness.protocol.schema import Protocol
from harness.verify.against.games import differing_result, differing_start
from harness.verify.against.questions import differing_questions
from harness.verify.against.trusted import Trusted


@dataclass
class Agreement:
    """Games are known by their ids in the lab."""

    titles: dict[str, str] = field(default_factory=dict)
    compared: set[str] = field(default_factory=set)
    started: set[str] = field(default_factory=set)
    differences: dict[str, list[str]] = field(default_factory=dict)
    # Games that the file has a final for, and the lab no result.
    no_result: set[str] = field(default_factory=set)
    # The file's games, by their place in it, and those of them that the lab has.
    listed: int = 0
    found: set[int] = field(default_factory=set)
    # Whether withheld batches kept any games from being compared.
    withheld: bool = False

    def differ(self, played: Played, how: str) -> None:
        if how not in (known := self.differences.setdefault(played.game.id, [])):
            known.append(how)


def compare(ledger: Ledger, file: Tables) -> Agreement:
    """A forward protocol may count rows that later ones replaced, so the lab's last word is not enough."""
    agreement, cache = Agreement(), Cache()
    for name in [*frozen_protocols(ledger.entries), None]:
        try:
            for sample in _samples(ledger, name, cache):
                _compare(sample, Trusted(sample.sealed, file), agreement)
        except (OutOfReach, WrongKeyError):
            agreement.withheld = True
    return agreement


def _samples(ledger: Ledger, name: str | None, cache: Cache) -> Iterator[Sample]:
    """A protocol's games or, with no name, all of the lab's."""
    now = max(ledger.clock(), ledger.head.time)
    if name:
        yield from (
            study.sample for study in GradedProtocol(ledger, ledger.entries, name, now, cache).studies
        )
        return
    leagues = {one for batch in standing_batches(ledger.entries) for one in batch.data["touches"]["leagues"]}
    sample = {
        "league": sorted(leagues - {EVERY_LEAGUE}) or ["none"],
        "from": "1801-01-01",
        "to": "2199-01-01",
    }
    protocol = Protocol.model_validate(
        {
            "title": "Every game",
            "mode": "retrospective",
            "seen": "All of it.",
            # Any prop will do, to have the stats read.
            "sample": sample | {"markets": ["points"]},
            "forecasters": {"market": {"kind": "market"}},
        }
    )
    terms = Terms(protocol, ZoneInfo("UTC"), ticks(now), ticks(now))
    yield Sample(Sealed(ledger, ledger.entries, terms, cache))


def _compare(lab: Sample, trusted: Trusted, agreement: Agreement) -> None:
    file, starts = Sample(trusted), _starts(lab, trusted, agreement)
    in_file = {played.game.id: played for played in file.candidates}
    alike: list[Played] = []
    for played in lab.candidates:
        game, given = played.game, in_file.get(played.game.id)
        agreement.titles[game.id] = game.title
        if played.start <= lab.terms.now:
            agreement.started.add(game.id)
        if game.index not in starts or not given:
            continue
        agreement.compared.add(game.id)
        other_result = list(differing_result(played, given.result))
        for how in [*differing_start(played, starts[game.index]), *other_result]:
            agreement.differ(played, how)
        if not played.result and given.result and given.result.status == "final":
            agreement.no_result.add(game.id)
        if not (other_result or played.void or given.void):
            alike.append(played)
    for played, how in differing_questions(lab, alike, file, [in_file[p.game.id] for p in alike]):
        agreement.differ(played, how)


def _starts(lab: Sample, trusted: Trusted, agreement: Agreement) -> dict[int, list[Start]]:
    """The starts that the file gives for each of the lab's games that it names."""
    listed = trusted.listed().with_row_index("place")
    rows = lab.link("games", listed).drop_nulls("index")
    # A row that is a day out is another game, if the file also has this one exactly.
    rows = rows.filter(pl.col("closeness") == pl.col("closeness").min().over("index"))
    agreement.listed = listed.height
    agreement.found.update(rows["place"])
    starts: dict[int, list[Start]] = defaultdict(list)
    for index, start in rows.select("index", "start").iter_rows():
        league = lab.schedule.games[index].fixture.league
        starts[index] += [lab.sealed.start(league, start)] if start else []
    return starts
