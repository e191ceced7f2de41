"""Reads a protocol, with the checks that span its keys."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from harness.errors import suggest
from harness.model.figures.findings import MARGIN_SIDES
from harness.model.markets import YES_NO, market_named
from harness.protocol.documents import Mistake, Place, load
from harness.protocol.forecasters import (
    EVERY_SERVICE,
    Blend,
    Favourite,
    Forecaster,
    Market,
    Submitted,
    Summed,
    made_from,
    with_sources,
)
from harness.protocol.schema import Between, Describe, Hypothesis, Protocol, Sample, Stop

Part = TypeVar("Part")


def read_protocol(content: bytes, file: str) -> Protocol:
    return load(content, file, Protocol, lambda data: _Draft(data).mistakes())


def _mapping(given: Any) -> dict[str, Any]:
    return given if isinstance(given, dict) else {}


def _valid(adapter: TypeAdapter[Part], given: Any) -> Part | None:
    """As much of a section as is valid, so that one mistake does not hide the others."""
    given = dict(_mapping(given))
    with suppress(ValidationError):
        try:
            return adapter.validate_python(given)
        except ValidationError as invalid:
            for error in invalid.errors():
                given = {key: value for key, value in given.items() if key not in error["loc"][:2]}
            return adapter.validate_python(given)
    return None


class _Draft:
    def __init__(self, data: Any) -> None:
        top = {key.lower(): value for key, value in _mapping(data).items()}
        self.forward = str(top.get("mode")).lower() != "retrospective"
        self.sample = _valid(TypeAdapter(Sample), {"league": "any"} | _mapping(top.get("sample")))
        self.stop = _valid(TypeAdapter(Stop), top.get("stop")) or Stop()
        self.describe = _valid(TypeAdapter(Describe), top.get("describe")) or Describe()
        self.keys = list(_mapping(top.get("forecasters")))
        kinds: TypeAdapter[Forecaster] = TypeAdapter(Forecaster)
        specs = {key: _valid(kinds, top["forecasters"][key]) for key in self.keys}
        self.forecasters = {key: spec for key, spec in specs.items() if spec}
        self.services = [
            k for k, s in self.forecasters.items() if isinstance(s, Submitted) and s.name == EVERY_SERVICE
        ]
        # A missing key is reported elsewhere; a stand-in lets the rest be checked.
        stand_ins = dict.fromkeys(["claim", "forecaster", "against"], "?")
        claims = TypeAdapter(Hypothesis)
        self.hypotheses = {
            name: _valid(claims, stand_ins | {key.lower(): v for key, v in _mapping(given).items()})
            for name, given in _mapping(top.get("hypotheses")).items()
        }

    def mistakes(self) -> Iterator[Mistake]:
        if self.sample and self.sample.first > self.sample.last:
            cause = f"`from` ({self.sample.first}) is after `to` ({self.sample.last})."
            yield ("sample", "from"), cause, "Put the earlier date in `from`."
        if self.sample and len(set(self.sample.cells)) < len(self.sample.cells):
            yield ("sample", "cells"), "A scoreline is repeated in `cells`.", "Keep one."
        for key, spec in self.forecasters.items():
            yield from self._forecaster(key, spec)
        for name, hypothesis in self.hypotheses.items():
            if hypothesis:
                yield from self._sides(("hypotheses", name), hypothesis)
                yield from self._test(("hypotheses", name), hypothesis)
        if self.stop.sequential and not self.hypotheses:
            yield (
                ("stop", "sequential"),
                "A sequential stop needs a hypothesis.",
                "Add one, or remove the stop.",
            )
        yield from self._leaderboard()

    def _reference(self, place: Place, key: str) -> Iterator[Mistake]:
        if key in self.services:
            yield (
                place,
                f"`{key}` stands for every service, so it cannot be used here.",
                "Name one forecaster.",
            )
        elif key not in self.keys and key != "?":
            yield place, f"`{key}` is not defined under `forecasters`.", suggest(key, self.keys)

    def _sources(self, *keys: str) -> dict[str, Forecaster]:
        return with_sources(self.forecasters, keys)

    def _forecaster(self, key: str, spec: Forecaster) -> Iterator[Mistake]:
        place = ("forecasters", key)
        for part in made_from(spec):
            yield from self._reference((*place, "of", "weights", part), part)
        if key in self._sources(*made_from(spec)):
            yield place, f"`{key}` is derived from itself.", "Derive it from other forecasters."
        if isinstance(spec, Blend) and abs((total := sum(spec.weights.values())) - 1) > 0.005:
            yield (*place, "weights"), f"The weights sum to {total:g}.", "Make them sum to 1."
        if isinstance(spec, Summed) and not isinstance(self.forecasters.get(spec.of), Submitted | None):
            yield (*place, "of"), "Only submitted scorelines can be summed.", "Name a submitted forecaster."
        if isinstance(spec, Market) and spec.archive and not spec.books:
            yield (*place, "archive"), "`archive: true` needs named `books`.", "List the archive's books."
        if isinstance(spec, Market) and spec.at == "forecast" and not self._any_submitted(*self.keys):
            yield (*place, "at"), "`at: forecast` needs a submitted forecaster.", "Add one, or give a lead."

    def _any_submitted(self, *keys: str) -> bool:
        return any(isinstance(spec, Submitted) for spec in self._sources(*keys).values())

    def _sides(self, place: Place, hypothesis: Hypothesis) -> Iterator[Mistake]:
        yield from self._reference((*place, "forecaster"), hypothesis.forecaster)
        yield from self._reference((*place, "against"), hypothesis.against)
        if hypothesis.forecaster == hypothesis.against != "?":
            yield (*place, "against"), "A forecaster cannot be compared with itself.", "Name another."
        sources = self._sources(hypothesis.forecaster, hypothesis.against)
        moments = {spec.at for spec in sources.values() if isinstance(spec, Market)}
        if "forecast" in moments and not self._any_submitted(*sources):
            yield (
                place,
                "`at: forecast` is paired with no submitted forecaster here.",
                "Give the market a lead.",
            )
        for key, spec in sources.items():
            if isinstance(spec, Favourite) and spec.rate is None and (self.forward or self.stop.sequential):
                cause = f"`{key}` is fitted on these same games, so no forward or sequential test may use it."
                yield place, cause, f"Give `{key}` a `rate`."
            if (
                isinstance(spec, Submitted)
                and not spec.before
                and self.forward
                and moments in ({"open"}, {"pre"})
            ):
                cause = f"`{key}` could copy later prices, since `at: {min(moments)}` has no lead."
                yield place, cause, f"Give `{key}` a `before`, such as 72h."
        for key, wanted in hypothesis.where.items():
            if key in self.keys and not (isinstance(wanted, Between) and wanted.low <= 1):
                yield (
                    (*place, "where", key),
                    f"`{key}` is a forecaster.",
                    "Give a range like {min: 0.4, max: 0.6}.",
                )

    def _test(self, place: Place, hypothesis: Hypothesis) -> Iterator[Mistake]:
        expect = hypothesis.expect
        if (expect in MARGIN_SIDES) != (hypothesis.margin is not None):
            cause = "A `margin` goes with `no_worse` or `equivalent`, and each of them needs one."
            yield (*place, "margin", "expect"), cause, "Change `expect` or `margin`."
        if expect == "adds_information" and self.stop.sequential:
            yield (*place, "expect"), "`adds_information` has only one look.", "Test it in a fixed design."
        if not self.sample:
            return
        markets = hypothesis.markets or self.sample.markets
        for market in markets:
            if market not in self.sample.markets:
                yield (
                    (*place, "markets"),
                    f"`{market}` is not in the sample.",
                    suggest(market, self.sample.markets),
                )
        outcomes = [o for m in markets for o in market_named(m).outcomes or self.sample.cells]
        if hypothesis.outcome and hypothesis.outcome not in [*outcomes, *YES_NO]:
            cause = f"`{hypothesis.outcome}` is not an outcome of these markets."
            yield (*place, "outcome"), cause, suggest(hypothesis.outcome, dict.fromkeys(outcomes))
        wide = not hypothesis.outcome and {"1x2", "score"} & set(markets)
        if wide and (expect == "adds_information" or not isinstance(hypothesis.score, str)):
            cause = "Beta scores and `adds_information` need two-way questions."
            yield place, cause, "Name one `outcome`, or other `markets`."
        if wide and hypothesis.score == "rps" and "score" in markets:
            yield (*place, "score"), "Scorelines have no order for `rps`.", "Use brier or log."

    def _leaderboard(self) -> Iterator[Mistake]:
        wanted = self.describe.leaderboard
        if wanted and len(self.services) != 1:
            cause = 'A leaderboard needs exactly one submitted forecaster with `name: "*"`.'
            yield ("describe", "leaderboard"), cause, 'Add `services: {kind: submitted, name: "*"}`.'
        if self.services and not wanted:
            cause = '`name: "*"` is for a leaderboard.'
            yield ("forecasters", self.services[0]), cause, "Add `describe: {leaderboard: true}`."
        if wanted and wanted.against:
            yield from self._reference(("describe", "leaderboard", "against"), wanted.against)
