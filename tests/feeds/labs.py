"""A lab with feeds and one frozen protocol, under a test clock."""

from dataclasses import dataclass

import yaml

from harness.commands.collect import collect
from harness.commands.freeze import freeze
from harness.commands.init import init
from harness.feeds.web import Web
from harness.ledger import batches
from harness.workspace.folder import Workspace
from tests.feeds.publishers import Clock

PROMPT = Web(sleep=lambda _: None)


@dataclass
class FedLab:
    root: object
    clock: Clock

    @property
    def workspace(self):
        """Opened afresh, as each run of a scheduler is."""
        return Workspace(self.root, self.clock)

    def set_feeds(self, *feeds, **settings):
        settings = {"timezone": "America/New_York", "feeds": list(feeds)} | settings
        (self.root / "lab.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")

    def freeze(self, name="test", market=None, sample=None, **more):
        self.draft(name, market, sample, **more)
        freeze(self.workspace, name)

    def draft(self, name="test", market=None, sample=None, **more):
        protocol = {
            "title": "Does the model beat the market?",
            "seen": "Nothing.",
            "sample": {"league": "nfl", "from": "2027-09-09", "to": "2028-01-09"} | (sample or {}),
            "forecasters": {
                "model": {"kind": "submitted"},
                "market": {"kind": "market", "at": "1h"} | (market or {}),
            },
            "hypotheses": {"beats": {"claim": "It does.", "forecaster": "model", "against": "market"}},
        }
        (self.root / f"protocols/{name}.yaml").write_text(yaml.safe_dump(protocol | more), encoding="utf-8")

    def collect(self, at=None, **options):
        """The outcome of the first feed."""
        self.clock.now = at or self.clock.now
        return collect(self.workspace, PROMPT, **options)["feeds"][0]

    @property
    def batches(self):
        return [
            entry for entry in self.workspace.ledger.entries if entry.kind == "batch" and entry.data["feed"]
        ]

    def rows(self, table, *columns):
        return (
            batches.load(self.workspace.ledger, self.batches, table, self.workspace.cache)
            .select(columns)
            .rows()
        )

    def files_holding(self, secret):
        return [
            file for file in self.root.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()
        ]


def make_lab(root):
    lab = FedLab(root, Clock())
    init(root, lab.clock)
    return lab
