"""A reader's jobs on a busy lab's site, in real Chromium at a phone's width and a desktop's."""

import re

import pytest

from harness.model.scoring import SCORES
from tests.site import labs

pytestmark = pytest.mark.slow

FIRST_REPORT = "reports/flipped/2025-09-11.html"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        return labs.busy_lab(tmp_path_factory.mktemp("busy") / "lab")


@pytest.fixture(params=[390, 1280], ids=["phone", "desktop"])
def visit(request, page, base):
    page.set_viewport_size({"width": request.param, "height": 800})

    def visit(address):
        page.goto(base + address)
        assert page.evaluate("document.documentElement.scrollWidth") <= request.param
        return page

    return visit


def shown(locator):
    return [" ".join(one.inner_text().split()) for one in locator.all() if one.is_visible()]


def card(page, title):
    [text] = shown(page.locator(".card", has_text=title))
    return text


def test_an_overturned_verdict_says_so_after_an_amendment_and_links_to_the_turn(visit):
    page = visit(FIRST_REPORT)
    [notice] = shown(page.locator("aside"))
    assert notice.startswith("These figures have been corrected. The verdict below no longer stands.")
    assert "The correction of 12 September 2025 changed the verdict. Inconclusive" in notice
    assert page.get_by_role("link", name="Every pick so far").is_visible()
    page.get_by_role("link", name="its figures beside today's").click()
    assert page.locator(":target").inner_text() == "Final report of 11 September 2025"
    assert shown(page.locator(":target ~ .scroll tbody tr"))[0] == "Verdict supported inconclusive"
    assert card(visit("index.html"), "Is the model better?").startswith("Is the model better? Corrected")


def test_a_withdrawn_tests_correction_is_flagged_whatever_report_every_says(visit):
    assert "These figures have been corrected." in visit("reports/dropped/2025-09-11.html").inner_text(
        "aside"
    )
    assert "Withdrawn Corrected" in card(visit("index.html"), "Was it better before?")


def test_a_witnessed_report_names_its_authority(visit):
    assert re.search(
        r"is witnessed, .* Loopback \(root \w+\) stamped", visit(FIRST_REPORT).inner_text("article")
    )


def test_a_service_leads_to_its_picks_as_it_made_them(visit):
    page = visit("reports/tips/leaderboard.html")
    page.get_by_role("link", name="Awful", exact=True).click()
    assert "luck alone often gives a service a good record" in page.inner_text("article")
    page.get_by_role("link", name="Every pick").click()
    headings = ["Game", "Pick", "Said", "Result", "Price", "Rival", "Score", "Rival's score"]
    assert (shown(page.locator("thead th")), page.locator("tbody tr").count()) == (headings, 60)
    game = next(g for g in labs.season(60) if g.home_wins and len(g.home) == 7)
    page.get_by_role("searchbox").fill(f"{game.away} at")
    [row] = [text for text in shown(page.locator("tbody tr")) if text.startswith(f"{game.away} at")]
    assert row.endswith(f"{game.away} moneyline 90.0% lost 1.90 50.0% 0.8100 0.2500")


def test_a_test_leads_to_its_picks(visit):
    page = visit("reports/flipped/index.html")
    page.get_by_role("link", name="Every pick in this test").click()
    assert shown(page.locator("tbody tr"))[0].endswith("80.0% won 1.92 50.0% 50.0% 0.0400 0.2500")


def test_what_is_sealed_for_games_to_come_is_shown_with_the_head(visit, served):
    page = visit("index.html")
    page.get_by_role("link", name="To come").click()
    assert page.inner_text("pre") == served.status()["head"]
    [row] = shown(page.locator("tbody tr"))
    assert row.startswith("Away 12 at Home 12 2026-01-15 Home 12 moneyline")


def test_names_and_headings_stay_on_top_when_the_leaderboard_scrolls(visit):
    page = visit("reports/tips/leaderboard.html")
    page.locator(".tall").evaluate("box => { box.scrollIntoView(); box.scrollTo(170, 400) }")
    on_top = """cell => {
        const { left, right, top, bottom } = cell.getBoundingClientRect();
        const seen = x => cell.contains(document.elementFromPoint(x, (top + bottom) / 2));
        return [left + 3, (left + right) / 2, right - 3].every(seen);
    }"""
    assert page.locator("tbody .name").nth(12).evaluate(on_top)
    page.locator(".tall").evaluate("box => box.scrollTo(9999, 400)")
    assert page.locator("tbody .name").nth(12).evaluate(on_top)
    assert page.locator("thead th", has_text="Return").evaluate(on_top)


def test_back_keeps_the_sort_and_the_search(visit):
    page = visit("reports/tips/leaderboard.html")
    page.get_by_role("button", name="Return").click()
    page.get_by_role("searchbox").fill("tipster 2")
    before = shown(page.locator("tbody th"))
    assert 10 < len(before) < 20
    page.get_by_role("link", name=before[0], exact=True).click()
    page.go_back()
    page.reload()
    assert shown(page.locator("tbody th")) == before
    assert page.locator("[aria-sort]").inner_text() == "Return"


def test_better_and_worse_than_the_market_have_their_own_marks(visit):
    page = visit("reports/tips/leaderboard.html")
    marks = [
        page.locator(f'tr[data-item="{name}"] :is(circle, rect)') for name in ("model", "Awful", "Tipster 1")
    ]
    assert [mark.get_attribute("class") for mark in marks] == ["dot", "square", "ring"]


def test_running_tests_come_first_and_any_protocol_is_found_by_typing(visit):
    page = visit("index.html")
    assert shown(page.locator(".group"))[:2] == ["UNDER WAY", "WAITING FOR GAMES"]
    assert page.evaluate("document.documentElement.scrollHeight") < 250 * page.locator(".card").count() + 500
    running = card(page, "Does it last all year?")
    assert "Weekly, 1 September 2025 to 31 December 2030" in running
    assert "as of 5 January 2026" in running
    assert "Luck alone" in running
    page.get_by_role("searchbox").fill("other-2")
    assert shown(page.locator(".card h3")) == ["Does it work in league 2?"]


def test_reports_are_found_by_month(visit):
    page = visit("reports/weekly/index.html")
    assert shown(page.locator(".rail summary"))[:3] == [
        "January 2026 (1)",
        "December 2025 (3)",
        "November 2025 (3)",
    ]
    assert len(shown(page.locator(".timeline li"))) == 1
    page.get_by_role("searchbox").fill("7 october")
    assert [text[:30] for text in shown(page.locator(".timeline li"))][-1] == "Interim report 7 October 2025 "


def test_a_verdict_that_is_due_says_what_it_waits_for(visit):
    said = "The verdict waits for the results of 1 question, until 21 January 2026 at the latest."
    assert said in card(visit("index.html"), "Are the results in?")
    assert said in visit("reports/late/index.html").inner_text(".hero")


@pytest.mark.parametrize("address", ["reports/flipped/index.html", FIRST_REPORT, "methods.html"])
def test_checking_it_links_to_the_lab_and_the_tool(visit, address):
    links = (
        visit(address).locator("main a[href^='https']").evaluate_all("links => links.map(one => one.href)")
    )
    assert links == ["https://example.org/lab.git", "https://example.org/forecast-harness"]


def test_an_amendment_says_that_games_had_started_and_what_changed(visit):
    text = " ".join(visit("reports/flipped/amendment-2.html").inner_text("article").split())
    assert "60 games of the sample had started, so this cannot change the registered verdict." in text
    assert "Was: The title is: Is the model better? Now: The title is: Is the model really better?" in text


def test_long_names_stay_apart_on_a_chart(page, base):
    page.goto(f"{base}reports/tips/2025-09-11-services-1.svg")
    labels = page.locator("text").all_text_contents()
    assert sorted(label for label in labels if "…" in label) == ["The Ve…e, number 1", "The Ve…e, number 2"]


def test_the_methods_explain_the_leaderboard_the_scores_and_the_rows(visit):
    page = visit("methods.html#rows")
    page.get_by_text("The key to its columns").click()
    text = page.inner_text("main")
    terms = ["beats the market", "could be best", "close_prob", *(score.title for score in SCORES.values())]
    assert [term for term in terms if term.lower() not in text.lower()] == []


@pytest.mark.parametrize(
    ("address", "title", "description"),
    [
        (
            "reports/flipped/index.html",
            "Inconclusive, 14 September 2025",
            "As of 14 September 2025. Inconclusive",
        ),
        (
            FIRST_REPORT,
            "(since corrected) · Supported, 11 September 2025",
            "These figures have been corrected.",
        ),
    ],
)
def test_a_shared_link_carries_the_verdict_and_its_date(visit, address, title, description):
    page = visit(address)
    tags = {
        key: page.get_attribute(f"meta[property='og:{key}']", "content")
        for key in ("title", "description", "url")
    }
    assert (title in tags["title"], tags["description"].startswith(description)) == (True, True)
    assert tags["url"] == f"https://example.org/lab/{address}"
