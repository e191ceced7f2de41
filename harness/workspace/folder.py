"""A lab's folder, opened: its ledger, settings, cache and clock."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from harness.errors import InputError, Problem
from harness.ledger.cache import Cache
from harness.ledger.chain import Ledger
from harness.ledger.kinds import Authorship
from harness.ledger.software import this_software
from harness.model.times import Clock, system_clock

if TYPE_CHECKING:
    from filelock import FileLock

    from harness.workspace.settings import Settings

SETTINGS_FILE = "lab.yaml"


@dataclass(frozen=True)
class About:
    """The few settings that even an idle command needs."""

    name: str
    disclaimer: str
    timezone: str
    has_feeds: bool
    has_witnesses: bool
    shows_upcoming: bool = False

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


@dataclass
class Workspace:
    root: Path
    clock: Clock = system_clock

    @property
    def scratch(self) -> Path:
        """A folder that git ignores, and that may be deleted between commands."""
        return self.root / ".harness"

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.scratch / "cache")

    def alone(self, job: str) -> "FileLock":
        """A lock for one kind of job. It is not the ledger's, so a slow job makes no forecast late."""
        from filelock import FileLock

        self.scratch.mkdir(exist_ok=True)
        return FileLock(self.scratch / f"{job}.lock")

    def today(self) -> date:
        return self.ledger.now().astimezone(self.about.zone).date()

    def authorship(self) -> Authorship:
        return {
            "software": this_software(),
            "lab": {"name": self.about.name, "disclaimer": self.about.disclaimer},
        }

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.root, self.clock, ask_time=self._witnessed_time)

    def _witnessed_time(self) -> datetime | None:
        if not self.about.has_witnesses:
            return None
        from harness.ledger.stamps.stamping import witnessed_time

        return witnessed_time(self.ledger, self.settings.witnesses)

    @cached_property
    def settings(self) -> "Settings":
        from harness.protocol.documents import load
        from harness.workspace.settings import Settings

        return load((self.root / SETTINGS_FILE).read_bytes(), SETTINGS_FILE, Settings)

    @cached_property
    def about(self) -> About:
        # Kept, because importing the validator would double the time of an idle command.
        key = sha256((self.root / SETTINGS_FILE).read_bytes()).hexdigest()
        if (values := self.cache.get_json("about", key)) is None:
            settings = self.settings
            values = [
                settings.name,
                settings.disclaimer,
                settings.timezone or "UTC",
                bool(settings.feeds),
                bool(settings.witnesses),
                settings.upcoming,
            ]
            self.cache.put_json("about", key, values)
        return About(*values)

    def drafts(self) -> dict[str, Path]:
        """The working YAML of each protocol, by name."""
        files = sorted((self.root / "protocols").glob("*"))
        return {file.stem: file for file in files if file.suffix.lower() in (".yaml", ".yml")}


def find_root(folder: Path | str | None) -> Path:
    """The lab in `folder`, or with none given, the nearest one upward."""
    start = Path(folder or ".").expanduser().resolve()
    for candidate in [start] if folder else [start, *start.parents]:
        if (candidate / SETTINGS_FILE).is_file():
            return candidate
    cause = f"There is no {SETTINGS_FILE} in {start}{'' if folder else ' or above it'}."
    raise InputError(Problem(cause, "Make a lab with `harness init`, or name one with --lab."))
