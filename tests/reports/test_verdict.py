from typing import get_args

import pytest

from harness.model.figures.findings import Finding
from harness.reports.power import power_sentences
from harness.reports.verdict import headline, verdict_sentence
from tests.reports.made import HYPOTHESIS, NO_COMPARISON, POWER, finding, grading, service

STORED = HYPOTHESIS | {"score": "brier", "expect": "better", "margin": None}
BECAUSE = get_args(get_args(Finding.__annotations__["because"])[0])


def test_the_verdict_gives_the_difference_its_standard_error_and_the_games():
    assert verdict_sentence(finding(), STORED) == (
        "Contradicted: “model” scored worse than “market” by 0.0091 in Brier score "
        "(standard error 0.0042) over 200 games."
    )


def test_a_negative_difference_favours_the_forecaster():
    sentence = verdict_sentence(finding(difference=-0.0091, verdict="supported"), STORED, exploratory=True)
    assert sentence.startswith("Supported (exploratory): “model” scored better than “market” by 0.0091")


def test_every_reason_for_no_verdict_has_its_own_words():
    both = {"verdict_with": "supported", "verdict_without": "inconclusive"}
    sentences = {
        verdict_sentence(finding(verdict="inconclusive", because=why, overrides=both), STORED)
        for why in BECAUSE
    }
    assert len(sentences) == len(BECAUSE) >= 8
    assert not any("no difference" in sentence for sentence in sentences)


@pytest.mark.parametrize(
    ("expect", "verdict", "words"),
    [
        ("no_worse", "supported", "is no worse than “market”, within the margin of 0.02"),
        ("no_worse", "contradicted", "trails “market” by more than the margin of 0.02"),
        ("equivalent", "supported", "are within the margin of 0.02"),
        ("equivalent", "contradicted", "differ by more than the margin of 0.02"),
    ],
)
def test_a_margin_is_named(expect, verdict, words):
    assert words in verdict_sentence(finding(verdict=verdict), STORED | {"expect": expect, "margin": 0.02})


def test_adding_information_is_told_by_the_weight_and_not_by_the_score():
    found = finding(verdict="supported", coefficient=0.2532, coefficient_se=0.1214)
    assert verdict_sentence(found, STORED | {"expect": "adds_information"}) == (
        "Supported: “model” adds information to “market”, with a weight of +0.25 (standard error 0.12) "
        "over 200 games."
    )


def test_tiny_beta_scores_do_not_print_as_zero():
    sentence = verdict_sentence(
        finding(difference=2.8e-19, se=1.03e-19), STORED | {"score": {"beta": [30, 30]}}
    )
    assert "by 2.80 × 10⁻¹⁹ in beta (30, 30) score (standard error 1.03 × 10⁻¹⁹)" in sentence


def test_a_hypothesis_with_no_questions_prints_no_figure():
    sentence = verdict_sentence(finding(**NO_COMPARISON, verdict="pending"), STORED)
    assert sentence == "No verdict yet: no question has been scored for both “model” and “market”."


def test_several_hypotheses_are_tallied():
    found = {"a": finding(), "b": finding(verdict="supported"), "c": finding()}
    assert "of 3 hypotheses, 1 is supported and 2 are contradicted" in headline(grading(hypotheses=found), {})


def test_a_leaderboard_names_who_beat_the_market_and_not_who_has_the_best_score():
    rows = [service("Chalk"), service("Sharp", rank=2, beats_market=True)]
    assert headline(grading(hypotheses={}, leaderboard=rows), {}) == (
        "Result: of 2 services, “Sharp” beat the market by more than chance could explain."
    )


def test_doubts_are_in_the_headline_of_one_hypothesis_of_several_and_of_a_leaderboard():
    doubts = {"voided": 30, "settled": 1, "let_in": 0, "verdict": "inconclusive"}
    said = "30 questions voided after the start and 1 question settled after the start with no result"
    assert said in verdict_sentence(finding(doubts=doubts), STORED)
    assert said in headline(grading(hypotheses={"a": finding(), "b": finding(doubts=doubts)}), {})
    rows = [service("Sharp", beats_market=True, doubts=doubts)]
    assert said in headline(grading(hypotheses={}, leaderboard=rows), {})


def test_a_weak_test_is_called_weak_first():
    assert power_sentences(POWER)[0].startswith("This test has little chance of a verdict: 11% with the 200")
    assert "little chance" in power_sentences(POWER | {"games_needed": None})[0]
    assert "little chance" not in " ".join(power_sentences(POWER | {"power": 0.85}))


def test_the_power_of_a_margin_assumes_no_difference():
    text = " ".join(power_sentences(POWER | {"difference": 0.0, "games_needed_if_partly_right": None}))
    assert "smallest margin" in text
    assert "equally good" in text
    assert "true difference" not in text
