"""`harness alias` with no names: the aliases that would match unmatched rows, and accepting them all."""

from typing import NotRequired, TypedDict

import polars as pl

from harness.commands.add import add, reading_options
from harness.commands.studies import study_named
from harness.diagnosis.unmatched import likely_aliases
from harness.errors import InputError, Problem
from harness.ledger.protocols import frozen_protocols
from harness.workspace.folder import Workspace


class Alias(TypedDict):
    league: str
    alias: str
    name: str


class SuggestResult(TypedDict):
    aliases: list[Alias]
    accepted: bool
    head: NotRequired[str]
    warnings: NotRequired[list[str]]


def suggest_aliases(workspace: Workspace, accept: bool) -> SuggestResult:
    names = sorted({*workspace.drafts(), *frozen_protocols(workspace.ledger.entries)})
    if not names:
        cause = "Names are suggested for the games of a protocol, and this lab has none."
        raise InputError(Problem(cause, "Write one with `harness new NAME`. It need not be frozen."))
    found = likely_aliases([study_named(workspace, name) for name in names])
    aliases = [Alias(league=one.league, alias=one.alias, name=one.name) for one in found]
    if not (accept and aliases):
        return {"aliases": aliases, "accepted": False}
    sealed = add(workspace, [pl.DataFrame(aliases)], reading_options(workspace))
    return {"aliases": aliases, "accepted": True, "head": sealed["head"], "warnings": sealed["warnings"]}
