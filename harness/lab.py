"""The Python API. Each method is a command, and returns what that command's `--json` prints.

Each imports its command when called, so that the command line loads only what it uses.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.model.times import Clock, system_clock
from harness.workspace.drafts import stem
from harness.workspace.folder import Workspace, find_root
from harness.workspace.memory import check_room

if TYPE_CHECKING:
    from datetime import date

    import pandas as pd

    from harness.commands.add import AddResult
    from harness.commands.check import CheckResult
    from harness.commands.collect import CollectResult
    from harness.commands.demo import DemoResult
    from harness.commands.explain import ExplainResult
    from harness.commands.freeze import FreezeResult, WithdrawResult
    from harness.commands.grade import GradeResult
    from harness.commands.init import InitResult
    from harness.commands.new import NewResult
    from harness.commands.power import PowerResult
    from harness.commands.publish import PublishResult
    from harness.commands.redate import RedateResult
    from harness.commands.rejoin import RejoinResult
    from harness.commands.rekey import RekeyResult
    from harness.commands.retract import RetractResult
    from harness.commands.run import RunResult
    from harness.commands.stamp import StampResult
    from harness.commands.status import StatusResult
    from harness.commands.suggest_aliases import SuggestResult
    from harness.commands.verify import VerifyResult


def _several(given: int | str | list[int | str] | None) -> list[int | str]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


class Lab:
    """The lab in `path`, or with none, the nearest one upward. `clock` is for tests and simulations."""

    def __init__(self, path: str | PathLike[str] | None = None, clock: Clock = system_clock) -> None:
        self.path = Path(path).expanduser() if path is not None else None
        self.clock = clock

    def open(self) -> Workspace:
        """The lab's ledger and settings, read afresh."""
        return Workspace(find_root(self.path), self.clock)

    def init(
        self,
        *,
        name: str | None = None,
        timezone: str | None = None,
        witness: bool = False,
        github: bool = False,
    ) -> InitResult:
        """Make the lab. In one that exists, add witnesses or a GitHub workflow."""
        from harness.commands.init import init

        root = (self.path or Path()).resolve()
        return init(root, self.clock, name=name, timezone=timezone, witness=witness, github=github)

    def demo(self) -> DemoResult:
        """Play a simulated season in a new lab."""
        from harness.commands.demo import demo

        result = demo(self.path)
        self.path = Path(result["lab"])
        return result

    def new(self, name: str, template: str = "model-vs-market") -> NewResult:
        """Write a commented protocol to edit."""
        from harness.commands.new import new

        return new(self.open(), stem(name), template)

    def check(self, name: str | None = None) -> CheckResult:
        """Validate one protocol or all, restate them, and dry-run them without any score."""
        from harness.commands.check import check

        return check(self.open(), name and stem(name))

    def power(
        self,
        name: str | None = None,
        *,
        difference: float | None = None,
        se: float | None = None,
        games: int | None = None,
        like: str | None = None,
        planned: int | None = None,
    ) -> PowerResult:
        """The games that a test needs, going by the lab, the finished protocol `like`, or an estimate."""
        from harness.commands.power import power, stated_estimate, stated_power

        estimate = stated_estimate(difference, se, games)
        return (
            power(self.open(), stem(name), estimate, like, planned)
            if name
            else stated_power(estimate, planned)
        )

    def freeze(self, name: str) -> FreezeResult:
        """Seal a protocol and write its registration page."""
        from harness.commands.freeze import freeze

        return freeze(self.open(), stem(name))

    def amend(self, name: str, reason: str) -> FreezeResult:
        """Seal a frozen protocol's edited file as its next version."""
        from harness.commands.freeze import amend

        return amend(self.open(), stem(name), reason)

    def withdraw(self, name: str, reason: str) -> WithdrawResult:
        """End a protocol. The games that have started are still graded."""
        from harness.commands.freeze import withdraw

        return withdraw(self.open(), stem(name), reason)

    def add(
        self,
        *sources: Any,
        format: str | None = None,
        forecaster: str | None = None,
        league: str | None = None,
        sheet: str | None = None,
        date_order: str | None = None,
        odds: str | None = None,
        prob_scale: str | None = None,
        skip_invalid: bool = False,
        dry_run: bool = False,
        withhold: bool | None = None,
        again: bool = False,
        replaces: int | str | list[int | str] | None = None,
        dates_from: date | str | None = None,
        progress: Callable[[str, float], None] = lambda doing, share: None,
    ) -> AddResult:
        """Read, validate and seal paths, DataFrames or the bytes of a file."""
        from harness.commands.add import add, reading_options

        workspace = self.open()
        options = reading_options(
            workspace,
            format=format,
            forecaster=forecaster and str(forecaster),
            league=league,
            sheet=sheet,
            date_order=date_order,
            odds=odds,
            prob_scale=prob_scale,
            skip_invalid=skip_invalid,
            dates_from=dates_from,
        )
        each = [
            one for source in sources for one in (source if isinstance(source, list | tuple) else [source])
        ]
        check_room(Path(one).expanduser() for one in each if isinstance(one, str | PathLike))
        return add(
            workspace,
            each,
            options,
            dry_run=dry_run,
            withhold=withhold,
            again=again,
            replaces=_several(replaces),
            progress=progress,
        )

    def alias(self, league: str, alias: str, name: str) -> AddResult:
        """Seal that `alias` means the team or player `name`."""
        from harness.commands.add import alias as add_alias

        return add_alias(self.open(), league, alias, name)

    def suggest_aliases(self, *, accept: bool = False) -> SuggestResult:
        """The likely aliases for names that match nothing. With `accept`, seal them all."""
        from harness.commands.suggest_aliases import suggest_aliases

        return suggest_aliases(self.open(), accept)

    def retract(self, batch: int | str | list[int | str], reason: str) -> RetractResult:
        """Take back a batch, or a list of them, each named by its entry or its file."""
        from harness.commands.retract import retract

        return retract(self.open(), _several(batch), reason)

    def board(self, name: str | None = None) -> pd.DataFrame:
        """Upcoming questions with their lines and prices. Fill in `prob` and pass it to `add`."""
        from harness.commands.board import board
        from harness.commands.frames import to_pandas

        return to_pandas(board(self.open(), name and stem(name)))

    def collect(self, *, refresh: bool = False) -> CollectResult:
        """Pull the feeds and seal what is new. With `refresh`, ask free publishers even if nothing is due."""
        from harness.commands.collect import collect

        return collect(self.open(), refresh=refresh)

    def grade(self, *names: str) -> GradeResult:
        """Grade these frozen protocols, or all, and write a report for each whose figures changed."""
        from harness.commands.grade import grade

        return grade(self.open(), [stem(name) for name in names])

    def run(self) -> RunResult:
        """Collect, stamp, grade and publish."""
        from harness.commands.run import run

        return run(self.open())

    def status(self) -> StatusResult:
        """Each protocol's state and progress, what is unmatched, and what to do next."""
        from harness.commands.status import status

        return status(self.open())

    def explain(self, name: str, game: str) -> ExplainResult:
        """For one game, each row used or left out and why."""
        from harness.commands.explain import explain

        return explain(self.open(), stem(name), str(game))

    def rows(self, name: str, *, all: bool = False) -> pd.DataFrame:
        """The scored questions of the latest grading or, with `all`, every pick behind its figures."""
        from harness.commands.frames import to_pandas
        from harness.commands.rows import rows

        return to_pandas(rows(self.open(), stem(name), all))

    def stamp(self) -> StampResult:
        """Have the witnesses time-stamp the ledger's head."""
        from harness.commands.stamp import stamp

        return stamp(self.open())

    def verify(
        self,
        *,
        recompute: bool = False,
        head: str | None = None,
        trust: Iterable[str | PathLike[str]] = (),
        against: Any = None,
        format: str | None = None,
        league: str | None = None,
        sheet: str | None = None,
        date_order: str | None = None,
        timezone: str | None = None,
        skip_invalid: bool = False,
        progress: Callable[[str, float], None] = lambda doing, share: None,
    ) -> VerifyResult:
        """Check the chain, hashes, reports and stamps. `ok` says whether all hold.

        `against` is a file or DataFrame of facts to compare with. The options after it say how to read it.
        """
        from harness.commands.verify import trusted_file, verify

        workspace, file = self.open(), None
        if against is not None:
            file = trusted_file(
                workspace,
                against,
                format=format,
                league=league,
                sheet=sheet,
                date_order=date_order,
                timezone=timezone,
                skip_invalid=skip_invalid,
            )
        return verify(workspace, recompute, head, [Path(root) for root in trust], file, progress)

    def rejoin(self) -> RejoinResult:
        """Append this copy's unpushed entries after the published ones."""
        from harness.commands.rejoin import rejoin

        return rejoin(self.open())

    def redate(self, reason: str) -> RedateResult:
        """Count the entries that a wrong clock dated in the future as sealed now."""
        from harness.commands.redate import redate

        return redate(self.open(), reason)

    def rekey(self) -> RekeyResult:
        """Make HARNESS_KEY the lab's key, in place of a lost one."""
        from harness.commands.rekey import rekey

        return rekey(self.open())

    def publish(self) -> PublishResult:
        """Build the static site in `site/`."""
        from harness.commands.publish import publish

        return publish(self.open())
