import logging
import subprocess
import sys

import pytest

from harness import Lab
from harness.commands import collect as collecting
from harness.commands.collect import collect
from harness.commands.retract import retract
from harness.errors import InputError
from harness.feeds.web import Web
from tests.feeds.labs import PROMPT
from tests.feeds.publishers import FAULTS

SECRET = "2PACX-1vSecretSheet"


def table(**probs):
    return "game,market,outcome,prob\n" + "".join(
        f"{game},moneyline,home,{prob}\n" for game, prob in probs.items()
    )


@pytest.fixture
def sheet(lab, publisher, monkeypatch):
    monkeypatch.setenv("SHEET_URL", f"{publisher.url}/{SECRET}/pub?output=csv")
    lab.set_feeds({"kind": "url", "url_env": "SHEET_URL", "forecaster": "model"})

    def publish(content):
        publisher.routes[f"/{SECRET}/pub"] = content
        return lab.collect()

    return publish


@pytest.fixture
def inbox(lab):
    lab.set_feeds({"kind": "folder", "forecaster": "model"})
    (lab.root / "inbox").mkdir()

    def drop(name, content):
        (lab.root / "inbox" / name).write_text(content, encoding="utf-8")
        return lab.collect()

    return drop


def test_a_sheet_gives_only_its_new_and_changed_rows(lab, sheet):
    for content in table(a=0.6), table(a=0.6, b=0.5), table(b=0.5, a=0.6), table(a=0.7), table(a=0.6):
        assert sheet(content)["ok"]
    assert lab.rows("forecasts", "game", "prob") == [("a", 0.6), ("b", 0.5), ("a", 0.7), ("a", 0.6)]
    assert not any(entry.data["withheld"] for entry in lab.batches)


def test_a_bad_row_is_recorded_once_and_warned_of_until_it_is_mended(lab, sheet):
    outcomes = [sheet(table(a=0.6, b="soon")) for _ in range(2)]
    assert [(len(one["entries"]), len(one["warnings"])) for one in outcomes] == [(1, 1), (0, 1)]
    assert [row["line"] for row in lab.batches[0].data["skipped"]] == [3]
    assert not sheet(table(b="soon"))["ok"]


def test_a_bad_row_in_a_folder_is_warned_of_on_every_run(lab):
    lab.set_feeds({"kind": "folder", "forecaster": "model"})
    (lab.root / "inbox").mkdir()
    (lab.root / "inbox/a.csv").write_text("game,market,outcome,prob\na,ml,home,0.6\nb,ml,home,soon", "utf-8")
    assert all("line 3: The prob `soon`" in lab.collect()["warnings"][0] for _ in range(2))


def test_a_secret_address_is_in_no_file_log_or_message(lab, sheet, caplog):
    caplog.set_level(logging.DEBUG)
    outcomes = [sheet(content) for content in (table(a=0.6), FAULTS["page"], "what,ever\n1,2\n")]
    assert [outcome["ok"] for outcome in outcomes] == [True, False, False]
    assert "publish it to the web as CSV" in outcomes[1]["errors"][0]
    assert SECRET not in f"{outcomes} {caplog.text}"
    assert lab.files_holding(SECRET) == []


def test_files_that_disagree_do_not_take_turns(lab, inbox):
    inbox("1.csv", table(a=0.6))
    inbox("2.csv", table(a=0.7))
    inbox("copy of 1.csv", table(a=0.6))
    inbox("~$open in Excel.xlsx", "lock")
    assert "notes.md is not a table" in inbox("notes.md", "hello")["notes"][0]
    assert lab.rows("forecasts", "prob") == [(0.6,), (0.7,)]


def test_a_rewritten_file_is_sealed_again_and_a_retracted_one_is_not(lab, inbox):
    for prob in (0.6, 0.7, 0.6):
        inbox("today.csv", table(a=prob, b=0.5))
    retract(lab.workspace, [lab.batches[-1].n], "The wrong model.")
    assert lab.collect()["entries"] == []
    assert lab.rows("forecasts", "game", "prob") == [("a", 0.6), ("b", 0.5), ("a", 0.7), ("a", 0.6)]


def test_a_mended_row_with_no_id_is_held_out_until_the_author_says(lab, inbox):
    text = "league,start,home,away,home_score,away_score\ntest,2025-08-01,A,B,3,1\ntest,2025-08-{},C,D,2,0\n"
    assert not inbox("games.csv", text.format(20))["warnings"]
    slip = lab.batches[-1].n
    [warning] = inbox("games.csv", text.format("02"))["warnings"]
    assert "D at C on 2025-08-20" in warning
    assert f"--replaces {slip}" in warning
    assert lab.rows("results", "start", "home")[-1][0].startswith("2025-08-20")


def test_a_file_that_cannot_be_read_stops_no_other(inbox):
    inbox("1.csv", "what,ever\n1,2\n")
    outcome = inbox("2.csv", table(a=0.6))
    assert (outcome["ok"], outcome["sealed"]) == (False, {"forecasts": 1})
    assert outcome["errors"][0].startswith("1.csv")


def test_a_file_that_is_still_growing_waits_for_the_next_run(lab, inbox):
    file = lab.root / "inbox/today.csv"
    file.write_text(table(a=0.6).strip(), encoding="utf-8")
    finish = Web(sleep=lambda _: file.write_text(table(a=0.65), encoding="utf-8"))
    assert "still being written" in collect(lab.workspace, finish)["feeds"][0]["errors"][0]
    lab.collect()
    assert lab.rows("forecasts", "prob") == [(0.65,)]


def test_even_a_bug_in_one_feed_stops_no_other_and_repeats_no_text(lab, publisher, monkeypatch):
    monkeypatch.setitem(collecting.FETCHERS, "espn", lambda *_: int(SECRET))
    publisher.routes["/mine.csv"] = table(a=0.6)
    own = {
        "kind": "url",
        "base_url": publisher.url,
        "url": "mine.csv",
        "forecaster": "model",
        "withhold": True,
    }
    lab.set_feeds({"kind": "espn"}, own)
    result = collect(lab.workspace, PROMPT)
    assert [result["ok"], *(feed["ok"] for feed in result["feeds"])] == [False, False, True]
    assert SECRET not in str(result)
    assert lab.batches[0].data["withheld"]


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        ({"kind": "oddsapi"}, "Did you mean `odds-api`"),
        ({"kind": "odds-api", "region": "us"}, "Did you mean `regions`"),
        ({"kind": "odds-api", "api_key": SECRET}, "ODDS_API_KEY"),
        ({"kind": "espn", "code": "football/cfl"}, "exactly one `league`"),
        ({"kind": "squiggle"}, "`contact` is missing"),
        ({"kind": "url"}, "either `url` or `url_env`"),
        ({"kind": "url", "url_env": f"https://example.org/{SECRET}"}, "name of an environment variable"),
    ],
)
def test_a_mistake_in_a_feed_is_named_with_its_line(lab, feed, message):
    lab.set_feeds(feed)
    with pytest.raises(InputError, match=message) as raised:
        lab.collect()
    assert raised.value.problems[0].line
    assert SECRET not in str(raised.value)


def test_two_feeds_may_not_share_a_name(lab):
    lab.set_feeds({"kind": "espn", "league": "nfl"}, {"kind": "espn", "league": "NFL"})
    with pytest.raises(InputError, match="More than one feed is called `espn:nfl`"):
        lab.collect()


@pytest.mark.parametrize("path", [".", "results/batches"])
def test_a_lab_does_not_feed_on_itself(lab, path):
    lab.set_feeds({"kind": "folder", "path": path})
    assert "the lab's own results" in lab.collect()["errors"][0]


def test_an_idle_folder_needs_no_numerical_library(tmp_path):
    own = Lab(tmp_path)
    own.init()
    (tmp_path / "lab.yaml").write_text("feeds: [{kind: folder}]", encoding="utf-8")
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/a.csv").write_text(
        "game,forecaster,market,outcome,prob\na,m,ml,home,0.6", encoding="utf-8"
    )
    assert collect(own.open(), Web(sleep=lambda _: None))["feeds"][0]["sealed"] == {"forecasts": 1}
    script = "import sys, harness; harness.Lab(sys.argv[1]).collect(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True
    )
    assert {"polars", "numpy", "httpx"} & set(loaded.stdout.split()) == set()
