"""Reads a protocol, with the checks that span its keys."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from harness.errors import suggest
from harness.model.figures.findings import MARGIN_SIDES
from harness.model.markets import SCORELINES, market_named
from harness.protocol import fit
from harness.protocol.documents import Mistake, Place, load
from harness.protocol.forecasters import (
    EVERY_SERVICE,
    Blend,
    Favourite,
    Forecaster,
    Quoted,
    Submitted,
    Summed,
    made_from,
    with_sources,
)
from harness.protocol.schema import Between, Describe, Hypothesis, Protocol, SampleKeys, StopKeys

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
        self.by_column = str(top.get("cluster", "game")).strip().lower() not in ("game", "day")
        self.sample = _valid(TypeAdapter(SampleKeys), {"league": "any"} | _mapping(top.get("sample")))
        self.stop = _valid(TypeAdapter(StopKeys), top.get("stop")) or StopKeys()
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
        if self.sample:
            yield from fit.misspelt_markets(self.sample)
        if self.stop.sequential and self.by_column:
            cause = "A sequential test must know when each cluster is complete, and a column does not say."
            yield ("cluster",), cause, "Cluster by game or day, or use a fixed design."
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
        if isinstance(spec, Quoted) and spec.sums and spec.sums[0] >= spec.sums[1]:
            yield (*place, "sums"), "The least of `sums` is not below the most.", "Write it like [0.9, 1.3]."
        if isinstance(spec, Quoted) and spec.archive and not spec.books:
            yield (*place, "archive"), "`archive: true` needs named `books`.", "List the archive's books."
        if isinstance(spec, Quoted) and spec.at == "forecast" and not self._any_submitted(*self.keys):
            yield (*place, "at"), "`at: forecast` needs a submitted forecaster.", "Add one, or give a lead."

    def _any_submitted(self, *keys: str) -> bool:
        return any(isinstance(spec, Submitted) for spec in self._sources(*keys).values())

    def _sides(self, place: Place, hypothesis: Hypothesis) -> Iterator[Mistake]:
        yield from self._reference((*place, "forecaster"), hypothesis.forecaster)
        yield from self._reference((*place, "against"), hypothesis.against)
        if hypothesis.forecaster == hypothesis.against != "?":
            yield (*place, "against"), "A forecaster cannot be compared with itself.", "Name another."
        sources = self._sources(hypothesis.forecaster, hypothesis.against)
        moments = {spec.at for spec in sources.values() if isinstance(spec, Quoted)}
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
            fits = isinstance(wanted, Between) and (wanted.low <= 1 or hypothesis.form == "numbers")
            if key in self.keys and not fits:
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
        yield from fit.unsuited_claim(place, hypothesis, self.stop.sequential)
        yield from fit.unsuited_forecasters(place, hypothesis, self.forecasters)
        if self.sample:
            yield from fit.unsuited_markets(place, hypothesis, self.sample)

    def _leaderboard(self) -> Iterator[Mistake]:
        wanted = self.describe.leaderboard
        if wanted and len(self.services) != 1:
            cause = 'A leaderboard needs exactly one submitted forecaster with `name: "*"`.'
            yield ("describe", "leaderboard"), cause, 'Add `services: {kind: submitted, name: "*"}`.'
        if self.services and not wanted:
            cause = '`name: "*"` is for a leaderboard.'
            yield ("forecasters", self.services[0]), cause, "Add `describe: {leaderboard: true}`."
        for name in self.sample.markets if wanted and self.sample else ():
            if not (market_named(name).fixed or name == SCORELINES):
                fix = "Give each service a hypothesis of its own, or remove the market."
                yield ("sample", "markets"), f"A leaderboard cannot rank services on `{name}`.", fix
        if wanted and wanted.against:
            yield from self._reference(("describe", "leaderboard", "against"), wanted.against)
