"""A lab that a release wrote opens, recomputes and carries on, and none of its pages changes."""

import json
import shutil
from pathlib import Path

import pytest

from harness.ledger import software
from harness.ledger.entries import entry_path
from harness.ledger.protocols import grading_path
from harness.model.figures.grading import Analysis
from harness.model.gaps import WORDING, Gap
from tests.kit import DAY, FIRST, MODEL, World, season
from tests.ledger.labs import rebuild
from tests.ledger.season import edit_json
from tests.released import season as released

RELEASES = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def old(request, tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_KEY", released.KEY)
    world = World(tmp_path / "lab")
    shutil.copytree(request.param, world.root, dirs_exist_ok=True)
    return world.at(FIRST + 10 * DAY)


def verified(world):
    return world.lab.verify(recompute=True, trust=list(world.root.glob("*.pem")))


def written(world):
    return {grading["protocol"]: grading for grading in world.lab.grade()["gradings"] if grading["new"]}


@pytest.mark.slow
def test_only_the_result_that_a_fix_moved_is_corrected(old):
    assert old.lab.verify(trust=[old.root / "authority.pem"])["ok"]
    [problem] = verified(old)["problems"]
    assert problem["file"] == "reports/board/2025-09-16.md"
    assert (
        "a rule has been fixed since the release that it names, forecast-harness 0.1.0, or"
        in problem["cause"]
    )

    # The withdrawn protocol was not graded after its last rows, which change nothing for it.
    [(name, grading)] = written(old).items()
    assert (name, grading["state"], grading["corrects"]["causes"]) == ("board", "correction", ["release"])
    assert "a fix to the rules in release" in (old.root / grading["report"]).read_text("utf-8")
    result = verified(old)
    assert result["ok"]
    superseded = [line for line in result["not_proven"] if "a later report supersedes" in line]
    assert len(superseded) == 2
    assert all("It says: Result" in line and "Today's rules give: Result" in line for line in superseded)
    assert any("that forecast-harness 0.1.0 wrote" in line for line in result["not_proven"])
    assert written(old) == {}


@pytest.mark.slow
def test_the_season_carries_on_and_no_page_changes(old):
    before = old.files()
    for week in range(released.WEEKS_PLAYED, 4):
        released.play(old, week, price_lead=6 * DAY / 24)
        old.lab.run()
    grading = old.at(old.now + DAY).grade("running")
    finding = grading["hypotheses"]["claim"]
    assert (grading["state"], finding["verdict"], finding["games"]) == ("final", "supported", 120)
    assert verified(old)["ok"]
    del before["reports/README.md"]
    assert before.items() <= old.files().items()
    assert len(old.lab.rows("fixed")) == 60


@pytest.mark.slow
def test_a_key_that_was_added_since_is_no_amendment(old):
    draft = old.root / "protocols/running.yaml"
    draft.write_text(draft.read_text("utf-8").replace("A test", "A better title"), "utf-8")
    old.lab.amend("running", "A typo.")
    assert old.grade("running")["amendments"][0]["changes"] == ["title: A test → A better title"]
    old.lab.grade()
    assert verified(old)["ok"]


@pytest.fixture
def final(world):
    games = season(40)
    world.freeze(sample={"to": "2025-09-20"})
    world.prepare(games)
    world.add(games[0].status("cancelled"))
    world.finish(games[1:])
    world.report = world.end().grade()["report"]
    return world


@pytest.fixture
def upgraded(monkeypatch):
    return lambda: monkeypatch.setattr(software, "code_hash", lambda: "f" * 64)


def forge(world, change):
    edit_json(world.root / grading_path(world.report), change)
    rebuild(world.root)


def test_rewording_a_message_makes_no_correction_and_fails_no_lab(final, upgraded, monkeypatch):
    monkeypatch.setitem(WORDING, Gap.CANCELLED, ("void", "it was called off"))
    upgraded()
    shutil.rmtree(final.root / ".harness")
    assert (written(final), verified(final)["ok"]) == ({}, True)


@pytest.mark.parametrize(("share", "passes"), [(1e-6, True), (1e-2, False)])
def test_figures_agree_to_a_share_of_their_standard_error(final, upgraded, share, passes):
    def nudge(grading):
        finding = grading["hypotheses"]["claim"]
        finding["low"] += share * finding["se"]
        finding["running"] = []

    forge(final, nudge)
    upgraded()
    assert verified(final)["ok"] == passes


@pytest.mark.parametrize(
    "change",
    [lambda g: g["hypotheses"]["claim"].update(verdict="contradicted"), lambda g: g["hypotheses"].clear()],
    ids=["a verdict", "a hypothesis left out"],
)
def test_claiming_another_release_hides_no_forgery(final, upgraded, change):
    forge(final, change)
    upgraded()
    assert "or the figures were forged" in verified(final)["problems"][0]["cause"]


def test_a_key_may_be_missing_only_from_other_softwares_grading(final, upgraded):
    forge(final, lambda grading: grading["hypotheses"]["claim"].pop("plain_se"))
    assert not verified(final)["ok"]
    upgraded()
    assert verified(final)["ok"]


def test_a_release_corrects_an_interim_result_whatever_report_every_says(world, upgraded):
    games = season(4)
    world.freeze(report={"every": "30d"})
    world.prepare(games)
    world.finish(games)
    world.report = world.grade()["report"]
    forge(world, lambda grading: grading["scores"]["model"].update(brier=0.01))
    upgraded()
    grading = written(world)["test"]
    assert (grading["state"], grading["corrects"]["causes"]) == ("interim", ["release"])
    assert verified(world)["ok"]


def test_a_stricter_check_refuses_no_frozen_protocol(world, monkeypatch):
    with monkeypatch.context() as lenient:
        lenient.setattr("harness.protocol.checks._Draft.mistakes", lambda _: [])
        world.freeze(forecasters={"model": MODEL, "market": {"kind": "market", "at": "open"}})
    assert (verified(world)["ok"], world.grade()["state"]) == (True, "waiting")


def test_a_new_name_or_disclaimer_fails_no_page(final):
    (final.root / "lab.yaml").write_text(json.dumps({"name": "Renamed", "disclaimer": "None."}), "utf-8")
    assert any(line.startswith("Each page and chart") for line in verified(final)["proven"])


def test_an_old_result_that_later_rows_bear_out_needs_no_correction(world, upgraded):
    """As when a release gave a verdict sooner than today's rules do."""
    games = season(4)
    world.freeze()
    world.prepare(games)
    world.finish(games[:3])
    world.at(games[3].start + DAY).report = world.grade()["report"]
    world.add(games[3].result())
    [later] = world.lab.grade()["gradings"]
    for path in (*world.lab.open().ledger.head.files, entry_path(later["upto"] + 1)):
        (world.root / path).unlink()
    forge(world, lambda grading: grading.update({key: later[key] for key in Analysis.__annotations__}))
    upgraded()
    assert written(world) == {}
    assert any("too early for today's rules" in line for line in verified(world)["not_proven"])
