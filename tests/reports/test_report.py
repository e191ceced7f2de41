import posixpath
from hashlib import sha256

import pytest

from harness.ledger.entries import post_line
from harness.reports.report import report_page
from tests.reports.made import (
    HYPOTHESIS,
    NO_COMPARISON,
    NO_MEAN,
    PROTOCOL,
    MadeLab,
    Read,
    description,
    finding,
    grading,
    service,
)

RUNNING = {"verdict": "pending", "stopped": False}


def one(**changes):
    return {"beats-market": finding(**changes)}


def test_a_final_report_leads_with_its_verdict_and_ends_with_the_disclaimer(lab):
    files = lab.grade()
    page = Read(files)
    assert page.text.index("Contradicted: “model” scored worse") < 120
    assert "runs from 0.0008 to 0.0174 in favour of “market”" in page.text
    assert ["p-value", "0.031"] in page.rows
    assert ["market", "0.2140", "0.6372", "–"] in page.rows
    assert ["Late: sealed after the cutoff", "2"] in page.rows
    assert ["All", "203"] in page.rows
    assert "not betting advice" in page.text[-80:]
    assert f"--head forecast-harness:2:{'ab' * 32}\n".encode() in files["reports/nfl/2027-12-14.md"]
    assert "exploratory" not in page.text.lower()
    assert "simulated" not in page.text.lower()


def test_the_same_grading_gives_the_same_bytes(lab):
    assert report_page(lab.workspace, grading()) == report_page(lab.workspace, grading())


def test_an_interim_report_has_no_verdict_and_no_p_value(lab):
    page = Read(lab.grade(state="interim", finished=False, hypotheses=one(**RUNNING)))
    assert "No verdict yet" in page.text
    assert "turns luck into findings" in page.text
    assert "0.031" not in page.text
    assert "contradicted" not in page.text.lower()
    assert "Overdue" not in page.text


def test_an_interim_report_long_after_the_sample_is_overdue(lab):
    files = lab.grade(
        state="interim", finished=False, hypotheses=one(**RUNNING), graded_at="2028-03-01T00:00Z"
    )
    assert "Overdue" in Read(files).text


def test_a_correction_shows_old_beside_new(lab):
    lab.grade()
    now = one(difference=0.0071, verdict="inconclusive", because="chance")
    corrects = {"report": "reports/nfl/2027-12-14.md", "causes": ["data"]}
    page = Read(
        lab.grade(state="correction", report="reports/nfl/2027-12-14-2.md", hypotheses=now, corrects=corrects)
    )
    assert ["Verdict", "contradicted", "inconclusive"] in page.rows
    assert ["Difference", "+0.0091", "+0.0071"] in page.rows
    assert "2027-12-14.md" in page.links


def test_a_late_amendment_stands_after_the_registered_verdict(lab):
    lab.freeze(reason="Log suits us", hypotheses={"beats-market": HYPOTHESIS | {"score": "log"}})
    amendment = {"version": 2, "entry": 3, "at": "2027-10-01T00:00Z", "reason": "Log suits us"}
    amendment |= {"changes": ["score: brier → log"], "games_started": 48, "registered": False}
    amended = grading(hypotheses=one(verdict="supported", difference=-0.02))
    page = Read(lab.grade(amendments=[amendment], amended=amended))
    assert page.text.index("Contradicted:") < page.text.index("Supported (exploratory):")
    assert "by 0.0200 in log loss" in page.text
    assert "when 48 games of the sample had started" in page.text
    assert "score: brier → log" in page.text
    assert ["Verdict", "contradicted", "supported"] in page.rows


def test_a_withdrawal_keeps_the_figures_and_gives_the_reason(lab):
    withdrawal = {"at": "2027-10-01T00:00Z", "reason": "Out of time", "games_started": 48}
    found = one(verdict="inconclusive", because="withdrawn")
    text = Read(lab.grade(state="withdrawn", withdrawal=withdrawal, hypotheses=found)).text
    assert "Withdrawn" in text
    assert "Out of time" in text
    assert "by 0.0091" in text


def test_missing_results_show_the_settled_verdict_and_both_bounds(lab):
    missing = {"questions": 9, "settled": "supported", "best": "supported", "worst": "inconclusive"}
    found = one(verdict="inconclusive", because="missing_results", missing_results=missing)
    text = Read(lab.grade(hypotheses=found)).text
    assert "overdue for 9 questions. On the settled games the verdict is supported" in text
    assert "inconclusive at their worst" in text


def test_an_inconclusive_report_says_what_is_ruled_out(lab):
    text = Read(lab.grade(hypotheses=one(verdict="inconclusive", because="chance", low=-0.003))).text
    assert "from 0.0030 in favour of “model” to 0.0174 in favour of “market”. That rules out" in text


@pytest.mark.parametrize(
    ("changes", "why"),
    [({"guarded_se": 0.007}, "long shots"), ({"effective_games": 6}, "only 6 games")],
)
def test_a_wide_interval_is_explained(lab, changes, why):
    assert "wider than two" not in Read(report_page(lab.workspace, grading())).text
    text = Read(lab.grade(hypotheses=one(low=-0.005, high=0.023, **changes))).text
    assert why in text.partition("wider than two standard errors")[2][:150]


def test_sequential_tests_share_alpha_and_hold_at_every_look(lab):
    lab.freeze("live", stop={"sequential": True}, hypotheses={"a": HYPOTHESIS, "b": HYPOTHESIS})
    found = {"a": finding(), "b": finding(**RUNNING)}
    page = Read(lab.grade("live", state="interim", finished=False, hypotheses=found))
    assert "hold at every look" in page.text
    assert [row[0] for row in page.rows].count("97.5% interval") == 2
    assert [row[0] for row in page.rows].count("p-value") == 1


def test_many_questions_a_game_put_the_plain_standard_error_beside_the_clustered(lab):
    rows = Read(lab.grade(hypotheses=one(questions=2400, plain_se=0.0019))).rows
    assert ["Standard error, clustered by game", "0.0042"] in rows
    assert ["Plain standard error", "0.0019"] in rows


def test_everything_done_after_a_start_or_set_aside_is_listed(lab):
    moved = [{"game": f"g{n}", "effect": "taken out", "cause": "off", "questions": ["q"]} for n in range(300)]
    retraction = {"entry": 7, "source": "odds.csv", "at": "2027-10-01T00:00Z", "reason": "Wrong week"}
    text = Read(
        lab.grade(
            after_start=moved,
            retractions=[retraction],
            skipped_rows=3,
            credits=["nflverse, CC BY 4.0"],
            evidence="witnessed",
            authorities=["Sigstore"],
            withheld=True,
        )
    ).text
    assert text.count("taken out") == 300
    for expected in ("Wrong week", "3 invalid rows", "nflverse, CC BY 4.0", "Sigstore stamped"):
        assert expected in text
    assert "harness rows" not in text


def test_tries_are_counted_and_only_overlapping_protocols_are_linked(lab):
    lab.freeze("again", hypotheses={"a": HYPOTHESIS, "b": HYPOTHESIS}, alpha=0.1)
    lab.freeze("hoops", sample=PROTOCOL["sample"] | {"league": "nba"})
    lab.freeze("later", sample={"league": "nfl", "from": "2028-09-01", "to": "2029-01-01"})
    page = Read(lab.grade())
    assert "5 hypotheses in 4 protocols" in page.text
    assert "0.35" in page.text
    assert [link for link in page.links if link.count("/") == 2] == ["../again/registration.md"]


def test_a_service_with_no_probabilities_shows_dashes_and_keeps_its_record(lab):
    lab.freeze("tips", hypotheses={}, describe={"leaderboard": True})
    silent = {"rank": None, "questions": 0, "brier": None, "log": None, "calibration": []}
    silent |= {"against_market": NO_COMPARISON, "closing_line_value": NO_MEAN, "labels": {"5 stars": 201}}
    files = lab.grade("tips", hypotheses={}, leaderboard=[service("Sharp"), service("Stars", **silent)])
    rows = Read(files).rows
    assert ["Stars (not ranked)", "–", "–"] in rows
    assert ["1. Sharp", "+0.0091 (+0.0008 to +0.0174)", "200"] in rows
    assert any(row[0] == "Stars" and "120–80–1" in row for row in rows)
    assert ["All", "406"] in rows
    profile = Read(next(page for path, page in files.items() if "/stars-" in path))
    assert ["Brier score", "–"] in profile.rows
    assert ["5 stars", "201"] in profile.rows
    assert "None" not in profile.text


def test_every_page_and_chart_is_labelled_and_every_link_resolves(tmp_path):
    lab = MadeLab(tmp_path, simulated=True)
    files = lab.freeze(mode="retrospective", describe={"leaderboard": True})
    grid = {"forecasters": ["model", "market"], "questions": 9, "best": [[0, 1], [None, 1]]}
    files |= lab.grade(exploratory=True, leaderboard=[service("Sharp")], describe=description(beta_grid=grid))
    linked = set()
    for path, content in files.items():
        assert b"exploratory" in content.lower(), path
        assert b"simulated" in content.lower(), path
        if path.endswith(".md"):
            page = Read(content)
            assert all(len(alt) > 40 for alt in page.alts)
            linked |= {posixpath.normpath(f"{path}/../{link}") for link in page.links}
    assert linked == {*files, "reports/README.md"}


def test_a_registration_gives_the_protocols_hash_and_the_head_before_it(lab):
    before = post_line(lab.ledger.head)
    text = Read(lab.freeze("second")).text
    stored = (lab.workspace.root / "results/protocols/second/1.json").read_bytes()
    assert sha256(stored).hexdigest() in text
    assert before in text
    assert "little chance of a verdict" in text


def test_an_amendment_has_its_own_page(lab):
    files = lab.freeze(reason="More games", stop={"games": 300})
    text = Read(files["reports/nfl/amendment-2.md"]).text
    assert "More games" in text
    assert "stop.games: 200 → 300" in text
    assert "No game of the sample had started, so this replaces the registered test." in text
    assert "Now: There is one verdict for each test, after 300 scored games" in text
