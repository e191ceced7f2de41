import subprocess
import sys
from datetime import UTC, datetime

from harness.reports.index import index_page, summaries
from tests.reports.made import MadeLab, Read, finding


def test_an_empty_lab_says_so(tmp_path):
    text = Read(index_page(MadeLab(tmp_path, simulated=True).workspace)).text
    assert "No protocol has been frozen" in text
    assert "Simulated" in text


def test_every_protocol_is_listed_however_it_ended(lab):
    lab.grade()
    for name in ("running", "dropped", "forgotten"):
        lab.freeze(name, title=f"The {name} one")
    progress = {"started": 60, "scored": 48}
    found = {"beats-market": finding(verdict="pending", stopped=False)}
    lab.grade("running", state="interim", finished=False, progress=progress, hypotheses=found)
    lab.ledger.append("withdraw", {"protocol": "dropped", "reason": "Lost interest"})

    states = [(summary.state, summary.overdue) for summary in summaries(lab.workspace)]
    assert states == [("final", False), ("interim", False), ("withdrawn", False), ("waiting", False)]
    page = Read(index_page(lab.workspace))
    for expected in ("4 hypotheses in 4 protocols", "48 of 200 games", "Lost interest", "Contradicted:"):
        assert expected in page.text
    assert all((lab.workspace.root / "reports" / link).is_file() for link in page.links)

    lab.now = datetime(2028, 2, 1, tzinfo=UTC)
    assert [summary.name for summary in summaries(lab.workspace) if summary.overdue] == [
        "running",
        "forgotten",
    ]
    assert Read(index_page(lab.workspace)).text.count("Overdue") == 2


def test_a_study_of_old_games_is_not_overdue_when_just_frozen(lab):
    lab.freeze(
        "old", mode="retrospective", sample={"league": "nfl", "from": "2020-01-01", "to": "2021-01-01"}
    )
    assert not summaries(lab.workspace)[-1].overdue


def test_progress_never_reads_as_more_than_complete(lab):
    lab.grade(state="interim", finished=False, progress={"started": 210, "scored": 206})
    assert summaries(lab.workspace)[0].progress.startswith("206 games scored, but not yet the first 200")


def test_today_is_the_labs_own_day(tmp_path):
    lab = MadeLab(tmp_path, timezone="Pacific/Auckland")
    assert "as of 2 September 2027" in Read(index_page(lab.workspace)).text


def test_the_index_imports_nothing_heavy():
    code = "import sys, harness.reports.index; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "jinja2" in loaded.split()
    assert not {"numpy", "polars", "pydantic", "scipy", "pandas"} & set(loaded.split())
