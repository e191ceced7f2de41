"""Labs and gradings made by hand, to reach every wording without playing a season."""

import json
from datetime import UTC, datetime
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from harness.ledger.chain import Ledger
from harness.ledger.protocols import frozen_protocols, grading_path, protocol_path
from harness.model.figures.findings import STATES
from harness.protocol.schema import Protocol
from harness.reports.registration import registration_page
from harness.reports.report import report_page
from harness.workspace.folder import Workspace

PERIOD = {"first": "2027-09-09", "last": "2027-12-13"}
HYPOTHESIS = {"claim": "The model beats the market.", "forecaster": "model", "against": "market"}
PROTOCOL = {
    "title": "Does our NFL model beat the market?",
    "seen": "No 2027 game has been played.",
    "sample": {"league": "nfl", "from": "2027-09-09", "to": "2028-01-09"},
    "forecasters": {"model": {"kind": "submitted"}, "market": {"kind": "market", "at": "1h"}},
    "hypotheses": {"beats-market": HYPOTHESIS},
    "stop": {"games": 200},
}
POWER = {
    "basis": "lab",
    "basis_games": 272,
    "difference": 0.0025,
    "games_needed": 2900,
    "games_needed_if_partly_right": 11600,
    "planned_games": 200,
    "detectable_difference": 0.0095,
    "power": 0.11,
    "curve": [(500, 0.21), (1500, 0.52), (2900, 0.8), (5800, 0.98)],
}
BAND = {"edges": [0.6, 0.7], "questions": 80, "games": 80, "forecast": 0.65, "rate": 0.6, "gap": -0.05}
BAND |= {"low": 0.49, "high": 0.7}
COMPARISON = {"questions": 200, "games": 200, "forecaster_score": 0.2231, "against_score": 0.214}
COMPARISON |= {"difference": 0.0091, "se": 0.0042, "low": 0.0008, "high": 0.0174, "p": 0.031}
NO_COMPARISON = dict.fromkeys(COMPARISON) | {"questions": 0, "games": 0}
ACCOUNTING = dict.fromkeys(STATES, 0) | {"scored": 200, "push": 1, "late": 2}
NO_MEAN = {"picks": 0, "mean": None, "low": None, "high": None}


def finding(**changes):
    return {
        **COMPARISON,
        "p_adjusted": 0.031,
        "verdict": "contradicted",
        "because": None,
        "stopped": True,
        "period": PERIOD,
        "plain_se": 0.0042,
        "guarded_se": 0.0042,
        "effective_games": 200,
        "coefficient": None,
        "coefficient_se": None,
        "accounting": ACCOUNTING,
        "reasons": [{"state": "late", "reason": "sealed after the cutoff", "questions": 2}],
        "missing_results": None,
        "overrides": None,
        "doubts": None,
        "running": [
            {"games": 1, "difference": -0.2, "low": None, "high": None},
            {"games": 100, "difference": 0.004, "low": -0.008, "high": 0.016},
            {"games": 200, "difference": 0.0091, "low": 0.0008, "high": 0.0174},
        ],
        **changes,
    }


def service(name, **changes):
    return {
        "service": name,
        "market": "moneyline",
        "rank": 1,
        "picks": 201,
        "won": 120,
        "lost": 80,
        "pushed": 1,
        "questions": 200,
        "brier": 0.2231,
        "log": 0.6372,
        "period": PERIOD,
        "against_market": COMPARISON,
        "beats_market": False,
        "doubts": None,
        "capped": 0,
        "unquoted": 0,
        "closing_line_value": {"picks": 200, "mean": -0.025, "low": -0.03, "high": -0.02},
        "flat_return": {"picks": 201, "mean": 0.012, "low": -0.1, "high": 0.124},
        "calibration": [BAND],
        "labels": {},
        "accounting": ACCOUNTING,
        **changes,
    }


def description(**changes):
    return {
        "by": {},
        "calibration": {},
        "markets": {},
        "decomposition": {},
        "beta_grid": None,
        "numbers": {},
        **changes,
    }


def grading(name="nfl", **changes):
    scores = {"questions": 200, "games": 200, "brier": 0.2231, "log": 0.6372, "lead": 7200.0}
    return {
        "finished": True,
        "progress": {"started": 203, "scored": 200},
        "period": PERIOD,
        "scores": {"model": scores, "market": scores | {"brier": 0.214, "lead": None}},
        "hypotheses": {"beats-market": finding()},
        "accounting": None,
        "reasons": [],
        "describe": description(calibration={"model": [BAND]}),
        "leaderboard": [],
        "after_start": [],
        "lost": [],
        "redated": [],
        "impossible_quotes": {},
        "corrects": None,
        "evidence": "recorded",
        "version": 1,
        "amendments": [],
        "amended": None,
        "withdrawal": None,
        "authorities": [],
        "credits": [],
        "withheld": False,
        "retractions": [],
        "skipped_rows": 0,
        "other_markets": {},
        "events": "home and away",
        "empty_because": None,
        "protocol": name,
        "title": PROTOCOL["title"],
        "mode": "forward",
        "exploratory": False,
        "state": "final",
        "graded_at": "2027-12-14T09:00:00Z",
        "upto": 2,
        "head": "ab" * 32,
        "report": f"reports/{name}/2027-12-14.md",
        **changes,
    }


class MadeLab:
    def __init__(self, root, simulated=False, **settings):
        self.now = datetime(2027, 9, 1, 12, tzinfo=UTC)
        (root / "lab.yaml").write_text(json.dumps({"name": "Gridiron lab", **settings}), encoding="utf-8")
        Ledger.create(root, lambda: self.now, simulated)
        self.workspace = Workspace(root, lambda: self.now)
        self.ledger = self.workspace.ledger

    def freeze(self, name="nfl", reason=None, games_started=0, **keys):
        protocol = Protocol.model_validate(PROTOCOL | keys)
        content = protocol.model_dump_json().encode()
        earlier = frozen_protocols(self.ledger.entries).get(name)
        version = len(earlier.versions) + 1 if earlier else 1
        power = dict.fromkeys(protocol.hypotheses, POWER)
        files = registration_page(
            self.workspace, name, protocol, content, version, self.now, "UTC", power, reason, games_started
        )
        data = {
            "protocol": name,
            "version": version,
            "title": protocol.title,
            "timezone": "UTC",
            "alpha": protocol.alpha,
            "hypotheses": list(protocol.hypotheses),
            "forecasters": [key for key, spec in protocol.forecasters.items() if spec.kind == "submitted"],
            "sample": json.loads(content)["sample"],
        }
        stored = {protocol_path(name, version, "json"): content}
        self.ledger.append("amend" if earlier else "freeze", data, files | stored)
        return files

    def grade(self, name="nfl", **changes):
        figures = grading(name, **changes)
        files = report_page(self.workspace, figures)
        data = {"protocol": name, "state": figures["state"], "report": figures["report"]}
        stored = {grading_path(figures["report"]): json.dumps(figures).encode()}
        self.ledger.append("grading", data, files | stored)
        return files


class Read(HTMLParser):
    """A Markdown page as a reader gets it. Raw HTML is on, as it is on GitHub."""

    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.alts, self.rows, self.text, self._in_cell = [], [], [], [], "", False
        if isinstance(page, dict):
            page = next(iter(page.values()))
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(page.decode()))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if key in ("href", "src")]
        self.alts += [value for key, value in attrs if key == "alt"]
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data
