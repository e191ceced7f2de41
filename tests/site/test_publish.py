import csv
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import feedparser
import pytest

from harness import Lab
from harness.errors import CheckError, InputError
from harness.site import ledger
from harness.site.markdown import article
from tests.kit import follow
from tests.site import labs

pytestmark = pytest.mark.slow

ATOM = {"": "http://www.w3.org/2005/Atom"}


def files(lab):
    site = lab.path / "site"
    return {
        path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }


def text(lab, address):
    return (lab.path / "site" / address).read_text(encoding="utf-8")


def set_keys(lab, settings):
    (lab.path / "lab.yaml").write_text(settings, encoding="utf-8")


def test_a_repeat_changes_nothing_until_a_file_is_lost_or_the_day_turns(lab):
    assert not lab.publish()["changed"]
    (lab.path / "site/methods.html").unlink()
    assert lab.publish()["changed"]
    assert "How the tests work" in text(lab, "methods.html")
    lab.clock.now += timedelta(days=1)
    lab.publish()
    assert ">26 September 2026<" in text(lab, "index.html")


def test_a_clone_without_a_cache_gives_the_same_site_even_twice_at_once(lab, full):
    for folder in ("site", ".harness"):
        shutil.rmtree(lab.path / folder)
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: lab.publish()["changed"], range(2))) == [False, True]
    assert files(lab) == files(full)


def test_an_old_report_keeps_its_content_in_a_frame_that_points_onward(lab):
    old = text(lab, address := "reports/long/2026-09-25.html")
    set_keys(lab, "name: Renamed\ndisclaimer: Something else.")
    labs.play(lab, 3)
    lab.grade("long")
    lab.publish()
    new = text(lab, address)
    assert re.findall("<article.*</article>", new, re.S) == [re.search("<article.*</article>", old, re.S)[0]]
    assert ("later report" in old, "later report" in new) == (False, True)
    assert "long/2026-09-29.html" in new
    assert "Something else." in text(lab, "index.html")


def test_a_corrected_report_says_so_and_its_figures_stand_beside_todays(full):
    assert "have been corrected" in text(full, "reports/model/2026-09-22.html")
    assert "have been corrected" not in text(full, "reports/model/2026-09-25.html")
    row = re.search("Difference</th>.*", text(full, "reports/model/index.html"))[0]
    published, today = re.findall(r"[+−]0\.\d+", row)
    assert published != today
    assert f">{published}<" in text(full, "reports/model/2026-09-22.html")
    assert float(today) == round(
        full.grade("model")["gradings"][0]["hypotheses"]["beats-market"]["difference"], 4
    )


def test_rows_hold_no_formula_and_a_clone_that_lacks_withheld_ones_publishes_the_rest(lab):
    rows = list(csv.DictReader(text(lab, "reports/picks/rows.csv").splitlines()))
    assert {"'=1+1", "a|b"} <= {row["forecaster"] for row in rows}
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    for folder in ("site", ".harness", "results/withheld"):
        shutil.rmtree(lab.path / folder)
    lab.publish()
    assert [f"reports/{name}/rows.csv" in files(lab) for name in ("past", "picks")] == [False, True]


def test_pages_say_exploratory_and_simulated(full, tmp_path):
    past = [page for path, page in files(full).items() if re.fullmatch(r"reports/past/.*html", path)]
    assert [b"<strong>Exploratory." in page for page in past] == [True] * 3
    (demo := Lab(tmp_path)).demo()
    demo.publish()
    pages = [page for path, page in files(demo).items() if path.endswith(".html")]
    assert {b"<strong>Simulated." in page for page in pages} == {True}
    assert "(simulated)" in text(demo, "feed.xml")


def test_the_feed_has_what_rfc_4287_requires_and_keeps_its_ids_when_the_site_moves(lab):
    before = ElementTree.parse(lab.path / "site/feed.xml").getroot()
    set_keys(lab, "url: https://example.org/my lab")
    lab.publish()
    feed = ElementTree.parse(lab.path / "site/feed.xml").getroot()
    entries = feed.findall("entry", ATOM)
    parsed = feedparser.parse(files(lab)["feed.xml"])
    assert (parsed.bozo, parsed.version, len(parsed.entries)) == (False, "atom10", len(entries))
    assert feed.findtext("author/name", namespaces=ATOM)
    for element in [feed, *entries]:
        assert [len(element.findall(name, ATOM)) for name in ("id", "title", "updated")] == [1, 1, 1]
        assert datetime.fromisoformat(element.findtext("updated", namespaces=ATOM)).tzinfo
        [link] = element.findall("link[@rel='alternate']", ATOM)
        address = link.get("href").removeprefix("https://example.org/my%20lab/")
        assert address != link.get("href")
        assert (lab.path / "site" / address.replace("%20", " ")).is_file()
    ids = [one.text for one in feed.findall(".//id", ATOM)]
    assert ids == [one.text for one in before.findall(".//id", ATOM)]
    assert len(set(ids)) == len(ids)
    assert f"Withdrawal: {labs.TITLE}" in [entry.findtext("title", namespaces=ATOM) for entry in entries]


@pytest.mark.parametrize(
    ("path", "content", "error", "message"),
    [
        ("reports/model/2026-09-22.md", "# Supported", CheckError, "changed since it was sealed"),
        ("site/style.css", "/* mine */", InputError, "site/style.css: .* would overwrite"),
        ("site/.harness-site.json", "[]", InputError, "did not make this folder"),
        ("lab.yaml", "url: example.org/lab", InputError, "not the address of a site"),
    ],
)
def test_a_refusal_leaves_the_site_as_it_was(lab, path, content, error, message):
    (lab.path / path).write_text(content, encoding="utf-8")
    lab.clock.now += timedelta(days=1)
    before = files(lab)
    with pytest.raises(error, match=message):
        lab.publish()
    assert files(lab) == before


def test_a_folder_of_the_users_is_refused_and_a_file_added_later_is_kept(tmp_path):
    lab = labs.new_lab(tmp_path)
    (tmp_path / "site").mkdir()
    (own := tmp_path / "site/CNAME").write_bytes(b"example.org")
    with pytest.raises(InputError, match="did not make this folder"):
        lab.publish()
    own.unlink()
    lab.publish()
    own.write_bytes(b"example.org")
    set_keys(lab, "name: Renamed")
    assert lab.publish()["changed"]
    assert own.read_bytes() == b"example.org"


def test_an_interrupted_publish_is_finished_by_the_next(lab, full, monkeypatch):
    settings, replace, moves = (
        (lab.path / "lab.yaml").read_text(encoding="utf-8"),
        Path.replace,
        iter(range(9)),
    )
    set_keys(lab, "name: Renamed")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *paths: (next(moves), replace(*paths)))
        with pytest.raises(StopIteration):
            lab.publish()
    assert any(b"Renamed" in content for content in files(lab).values())
    set_keys(lab, settings)
    lab.publish()
    assert files(lab) == files(full)


def test_only_links_to_published_files_stay_links():
    page = (
        rb"[a](../../results/protocols/p/1.yaml) [b](https://example.org) ![c](gone.png) ![d\|e](x.svg) <i>"
    )
    html = article("reports/p/r.md", page, {"results/protocols/p/1.yaml", "reports/p/x.svg"}).html
    assert html == (
        '<p><a href="../../results/protocols/p/1.yaml">a</a> b c '
        '<img src="../../reports/p/x.svg" alt="d|e" /> &lt;i&gt;</p>\n'
    )


def test_the_tutorial_publishes_a_renamed_lab(tmp_path, monkeypatch):
    manual = Path(__file__).parents[2] / "docs" / "publishing.md"
    monkeypatch.chdir(tmp_path)
    follow(manual.read_text(encoding="utf-8"), monkeypatch)
    lab = Lab(tmp_path / "my-lab")
    assert "Sunday Numbers" in text(lab, "index.html")
    assert 'href="https://example.org/sunday-numbers/feed.xml"' in text(lab, "feed.xml")


def test_a_site_that_is_built_week_by_week_is_the_site_built_at_once(tmp_path, monkeypatch):
    lab = labs.full_lab(tmp_path / "lab", each_week=lambda lab: lab.publish())
    lab.publish()
    labs.play(lab, 3)
    lab.grade()
    made, article = [], ledger.article
    monkeypatch.setattr(ledger, "article", lambda path, *rest: made.append(path) or article(path, *rest))
    lab.publish()
    assert "reports/picks/2026-09-29.md" in made
    assert not [path for path in made if path.startswith("reports/picks/2026-09-08")]

    def pages():
        return {path: path.read_bytes() for path in (lab.path / "site").rglob("*.html")}

    weekly = pages()
    for folder in ("site", ".harness"):
        shutil.rmtree(lab.path / folder)
    lab.publish()
    assert pages() == weekly
