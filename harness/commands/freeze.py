"""`harness freeze`, `amend` and `withdraw`: the life of a protocol in the ledger."""

from collections.abc import Sequence
from contextlib import suppress

from harness.commands.check import advice_on
from harness.commands.closing import Closed, close, given_reason
from harness.commands.power import planned_power
from harness.commands.studies import as_if_frozen, study_named, zone_for
from harness.errors import InputError, OutOfReach, Problem
from harness.grading.accounting import events_of
from harness.grading.coverage import just_missed, lacking, why_empty
from harness.ledger.entries import VersionEntry, as_kind
from harness.ledger.kinds import Amended, Movable, Origin, VersionData
from harness.ledger.protocols import (
    Frozen,
    frozen_named,
    frozen_protocols,
    load_protocol,
    outline,
    protocol_path,
    version_path,
)
from harness.model.figures.grading import EventKind
from harness.model.figures.power import Power
from harness.model.prose import worded
from harness.protocol.checks import read_protocol
from harness.protocol.documents import load
from harness.protocol.schema import Protocol
from harness.reports.power import pacing, power_sentences
from harness.reports.registration import registration_page
from harness.sealing.seal import seal_shipped
from harness.workspace.drafts import check_name, is_edited, read_draft
from harness.workspace.folder import Workspace

UNWITNESSED = (
    "This lab has no witnesses, so the time of this freeze rests on your own clock and readers must take "
    "your word for it. To have an outside authority stamp it, run `harness init --witness` and then "
    "`harness stamp`."
)


class FreezeResult(Closed):
    protocol: str
    version: int
    entry: int
    new: bool
    page: str
    power: dict[str, Power]
    outlook: dict[str, list[str]]
    feed_costs: list[str]


class WithdrawResult(Closed):
    protocol: str
    entry: int


def freeze(workspace: Workspace, name: str) -> FreezeResult:
    protocol, content = read_draft(workspace, name)
    check_name(name)
    ledger, warnings = workspace.ledger, []
    with ledger.locked():
        if frozen := frozen_protocols(ledger.entries).get(name):
            if is_edited(workspace.drafts()[name], frozen):
                fix = f"Change it in the open with `harness amend {name} --reason ...`, or use a new name."
                raise InputError(Problem(f"`{name}` is already frozen, and its file has changed since.", fix))
            return _frozen(workspace, frozen.versions[-1], False, [])
        today = workspace.today()
        if protocol.forward and protocol.sample.last < today:
            cause = f"The sample ended on {protocol.sample.last}, and only games yet to start would count."
            raise InputError(
                Problem(cause, "Change the dates, or set `mode: retrospective`.", f"protocols/{name}.yaml")
            )
        if protocol.forward and protocol.sample.first < today:
            warnings.append(
                f"The sample opened on {protocol.sample.first}. Only games that start from now on count."
            )
        entry = refreeze(workspace, name, content, None)
        costs: list[str] = []
        with suppress(OutOfReach):
            study = as_if_frozen(workspace, protocol)
            costs, cautions = advice_on(workspace, name, study)
            warnings += filter(None, [just_missed(study.sample), *cautions])
            # A forward protocol's rows are yet to come.
            if not protocol.forward:
                warnings += filter(None, [why_empty(study.sample), *lacking(study.blocks)])
    if protocol.forward and not workspace.about.has_witnesses:
        warnings.append(UNWITNESSED)
    return _frozen(workspace, entry, True, warnings, costs)


def amend(workspace: Workspace, name: str, reason: str) -> FreezeResult:
    with workspace.ledger.locked():
        frozen = _standing(workspace, name)
        _, content = read_draft(workspace, name)
        if not is_edited(workspace.drafts()[name], frozen):
            raise InputError(
                Problem("This is still what was frozen.", "Edit it first.", f"protocols/{name}.yaml")
            )
        entry = refreeze(workspace, name, content, given_reason(reason))
    return _frozen(workspace, entry, True, [])


def withdraw(workspace: Workspace, name: str, reason: str) -> WithdrawResult:
    with workspace.ledger.locked():
        _standing(workspace, name)
        entry = workspace.ledger.append("withdraw", {"protocol": name, "reason": given_reason(reason)})
    return {"protocol": name, "entry": entry.n, **close(workspace)}


def refreeze(
    workspace: Workspace,
    name: str,
    content: bytes,
    reason: str | None,
    rejoined: Origin | None = None,
) -> VersionEntry:
    """Append a protocol's first version or, with a reason, its next, together with its page."""
    ledger, protocol = workspace.ledger, read_protocol(content, f"protocols/{name}.yaml")
    with ledger.locked():
        earlier = frozen_named(ledger.entries, name)[0].versions if reason else []
        version, timezone = len(earlier) + 1, zone_for(workspace, protocol, earlier)
        protocol = _carried_over(workspace, earlier[-1], protocol) if earlier else protocol
        seal_shipped(workspace, protocol.sample.league)
        power, at = (
            planned_power(workspace, protocol, earlier[0].time if earlier else ledger.now()),
            ledger.now(),
        )
        started = _games_started(workspace, name, protocol, earlier[0]) if earlier else None
        events = _events(workspace, protocol)
        files = {
            protocol_path(name, version, "yaml"): content,
            protocol_path(name, version, "json"): protocol.model_dump_json(indent=2).encode() + b"\n",
            **registration_page(
                workspace, name, protocol, content, version, at, timezone, power, reason, started, events
            ),
        }
        amended: Amended = {"reason": reason, "games_started": started} if reason else {}
        moved: Movable = {"rejoined": rejoined} if rejoined else {}
        data: VersionData = {
            "protocol": name,
            "version": version,
            "timezone": timezone,
            **outline(protocol),
            "power": power,
            "events": events,
            **workspace.authorship(),
            **amended,
            **moved,
        }
        return as_kind(VersionEntry, ledger.append("amend" if reason else "freeze", data, files, at))


def _events(workspace: Workspace, protocol: Protocol) -> EventKind | None:
    with suppress(OutOfReach):
        return events_of(as_if_frozen(workspace, protocol).sample.games, protocol)
    return None


def _games_started(workspace: Workspace, name: str, protocol: Protocol, freeze: VersionEntry) -> int | None:
    """Of the registered sample or the amended one, whichever has more."""
    with suppress(OutOfReach):
        studies = study_named(workspace, name), as_if_frozen(workspace, protocol, freeze.time)
        return max(study.started_by(study.terms.now) for study in studies)
    return None


def _carried_over(workspace: Workspace, earlier: VersionEntry, protocol: Protocol) -> Protocol:
    """A market's key that neither file states keeps its frozen value, whatever today's default is."""
    path = version_path(earlier, "yaml")
    stated = load(workspace.ledger.read(earlier, path), path, Protocol).priced
    forecasters = dict(protocol.forecasters)
    for key, frozen in load_protocol(workspace.ledger, earlier).priced.items():
        if spec := protocol.priced.get(key):
            written = spec.model_fields_set | stated[key].model_fields_set
            forecasters[key] = spec.model_copy(update={k: v for k, v in frozen if k not in written})
    return protocol.model_copy(update={"forecasters": forecasters})


def _standing(workspace: Workspace, name: str) -> Frozen:
    [frozen] = frozen_named(workspace.ledger.entries, name)
    if frozen.withdrawal:
        raise InputError(Problem(f"`{name}` has been withdrawn.", "Start again under a new name."))
    return frozen


def _frozen(
    workspace: Workspace, entry: VersionEntry, new: bool, warnings: list[str], costs: Sequence[str] = ()
) -> FreezeResult:
    protocol = load_protocol(workspace.ledger, entry)
    events = entry.data.get("events")
    paced = protocol.forward and not protocol.stop.sequential
    return {
        "protocol": entry.data["protocol"],
        "version": entry.data["version"],
        "entry": entry.n,
        "new": new,
        "page": next(path for path in entry.files if path.endswith(".md")),
        "power": entry.data["power"],
        "outlook": {
            name: [worded(said, events) for said in power_sentences(power) + [pacing(power)] * paced]
            for name, power in entry.data["power"].items()
        },
        "feed_costs": list(costs),
        **close(workspace, warnings),
    }
