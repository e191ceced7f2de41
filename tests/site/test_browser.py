"""The built site in real Chromium, served on loopback under a sub-path."""

from pathlib import Path
from urllib.parse import quote, unquote, urldefrag

import pytest

from harness.reports.addresses import profile_path
from harness.site.addresses import picks_address
from tests.site.labs import HOSTILE, TITLE

pytestmark = pytest.mark.slow

AXE = Path(__file__).with_name("node_modules") / "axe-core" / "axe.min.js"
BOARD = "reports/picks/leaderboard.html"
KINDS = [
    "index.html",
    "methods.html",
    "reports/dropped one/index.html",
    "reports/dropped one/amendment-2.html",
    "reports/model/index.html",
    "reports/model/2026-09-22.html",
    BOARD,
    picks_address("picks", "leaderboard", HOSTILE[0]),
    picks_address("model", "test", "beats-market"),
    profile_path("reports/picks/2026-09-15.md", HOSTILE[0]).replace(".md", ".html"),
]


def test_every_link_resolves_every_page_is_reached_and_none_overflows(page, base, full):
    site, waiting, ids, links = full.path / "site", {f"{base}index.html"}, {}, set()
    while waiting:
        page.goto(url := waiting.pop())
        ids[url] = page.evaluate("[...document.querySelectorAll('[id]')].map(one => one.id)")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)"), url
        for width in (320, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, url
        links |= set(map(urldefrag, page.evaluate("[...document.links].map(link => link.href)")))
        assert all(link.startswith(base) for link, _ in links), url
        waiting = {url for url, _ in links if url.endswith(".html")} - ids.keys()
    assert all((site / unquote(url.removeprefix(base))).is_file() for url, _ in links)
    assert all(fragment in ids[url] for url, fragment in links if fragment)
    assert len(ids) == len(list(site.rglob("*.html")))


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1280, "light")])
def test_axe_finds_no_serious_violation(page, base, width, scheme):
    if not AXE.is_file():
        pytest.skip("needs axe-core: run `npm ci --prefix tests/site`")
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.add_init_script(path=AXE)
    for address in KINDS:
        page.goto(base + quote(address))
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == [], address


def services(page):
    return page.locator(".board tbody th").all_text_contents()


def in_order(board, value, sign):
    known = [row for row in board if value(row) is not None]
    rows = sorted(known, key=lambda row: (not row["rank"], sign * value(row)))
    return [row["service"] for row in rows + [row for row in board if value(row) is None]]


def test_columns_sort_by_keyboard_with_unranked_services_and_dashes_last(page, base, full):
    board = full.grade("picks")["gradings"][0]["leaderboard"]
    page.goto(base + BOARD)
    for heading, value, orders in [
        ("Brier", lambda row: row["brier"], [1, -1]),
        ("Against market", lambda row: row["against_market"]["difference"], [1, -1]),
        ("Return", lambda row: row["flat_return"]["mean"], [-1, 1]),
        ("n", lambda row: row["questions"], [-1, 1]),
    ]:
        for sign in orders:
            page.get_by_role("button", name=heading, exact=True).press("Enter")
            assert services(page) == in_order(board, value, sign), heading
            order = page.locator("[aria-sort]").get_attribute("aria-sort")
            assert order == ("ascending" if sign > 0 else "descending")


def test_the_leaderboard_works_from_a_folder_and_is_in_order_without_javascript(browser, full):
    for scripts in (False, True):
        page = browser.new_page(java_script_enabled=scripts)
        page.goto((full.path / "site" / BOARD).as_uri())
        gaps = page.locator(".board tbody td:nth-child(3)").all()[:-2]
        values = [float(cell.get_attribute("data-value")) for cell in gaps]
        assert values == sorted(values)
        assert services(page)[-2:] == ["Newcomer", "Five Stars"]
        assert bool(page.locator("th button").count()) == scripts
        page.close()


def test_hostile_names_stay_text(page, base):
    for address in ("index.html", "registration.html", "2026-09-15.html"):
        page.goto(f"{base}reports/dropped%20one/{address}")
        assert page.locator("h1").text_content() == TITLE
        assert page.title().startswith(TITLE)
        assert page.locator("script").count() == 0
    for name in HOSTILE:
        page.goto(base + BOARD)
        page.get_by_role("link", name=name, exact=True).click()
        assert page.locator("h1").text_content() == name
