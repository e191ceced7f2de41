"""Sealing, withholding, and the board that a model fills in."""

import io
import json
import os
import select
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from harness import CheckError, InputError, Lab
from tests.kit import DAY, FIRST, HOUR, Game, frame, harness, season

GAMES = season(3)


def test_three_bad_rows_come_at_once_and_nothing_is_sealed(world, tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / "bad.csv"
    good.write_text("game,league,start,home,away\ng,test,2025-09-07,A,B\n")
    bad.write_text(
        "game,forecaster,market,outcome,prob,book,price,quoted_at,home_score,away_score\n"
        "g,m,moneyline,home,1.4,b,1.9,close,1,0\n"
        "h,m,moneyline,home,0.4,b,0.5,close,1,0\n"
        "g,n,moneyline,home,0.4,c,1.9,close,0,1\n"
    )
    before = world.files()
    ran = harness("add", good, bad, "--lab", world.root, "--json")
    assert (ran.status, world.files()) == (2, before)
    assert {error["line"] for error in ran.json["errors"]} == {2, 3, 4}
    assert all(word in ran.err for word in ("1.4", "0.5", "bad.csv, line 4"))


def test_skipped_rows_are_recorded_and_reported(world):
    world.freeze()
    world.add([g.listing() for g in GAMES])
    world.add([GAMES[0].forecast(), GAMES[1].forecast(prob=1.4)], skip_invalid=True)
    assert "1.4" in world.lab.open().ledger.head.data["skipped"][0]["cause"]
    assert world.end().grade()["skipped_rows"] == 1


def test_adding_again_or_dry_running_changes_nothing(world, tmp_path):
    world.prepare(GAMES)
    before = world.files()
    world.prepare(GAMES)
    [batch] = world.add(GAMES[0].forecast(prob="61%"), dry_run=True)["batches"]
    assert (batch["first_rows"]["forecasts"][0]["prob"], world.files()) == (0.61, before)
    assert world.add([g.forecast() for g in GAMES], again=True)["batches"][0]["new"]


def test_the_ledger_keeps_a_files_name_and_not_its_path(world, tmp_path):
    (tmp_path / "games.csv").write_text("game,league,start,home,away\ng,test,2025-09-07,A,B\n")
    world.lab.add(tmp_path / "games.csv")
    assert not any(str(tmp_path).encode() in content for content in world.files().values())
    with pytest.raises(InputError, match="`99` names no batch"):
        world.lab.retract(["games.csv", 99], "Neither goes.")
    assert world.lab.retract(["games.csv", 3], "A mistake.")["retracted"] == [
        {"entry": 3, "source": "games.csv"}
    ]
    with pytest.raises(InputError, match="no batch"):
        world.lab.retract("games.csv", "Again.")


def test_a_clone_grades_what_it_can_and_the_source_restores_the_rest(world, tmp_path):
    world.freeze()
    world.freeze("no-prices", forecasters={"model": {"kind": "submitted"}, "market": {"kind": "constant"}})
    world.freeze("later", sample={"from": "2025-12-01"})
    prices = [row for g in GAMES for row in g.prices()]
    world.add([g.listing() for g in GAMES], [g.forecast() for g in GAMES])
    world.add(prices, withhold=True)
    world.finish(GAMES)
    shutil.rmtree(world.root / "results/withheld")
    result = world.lab.grade()
    assert (result["ok"], [g["protocol"] for g in result["gradings"]]) == (False, ["no-prices", "later"])
    with pytest.raises(CheckError, match="withheld"):
        world.lab.explain("test", "g000")
    assert not world.add(prices)["batches"][0]["new"]
    assert (world.states(), world.grade()["withheld"]) == ({"scored": 3}, True)


def test_the_board_goes_out_and_comes_back_as_forecasts(world):
    game = Game("g", FIRST, "=1+1", "Jets", market=0.6)
    world.freeze(sample={"markets": ["moneyline", "spread"]})
    world.add([game.listing(), game.listing(game="past", start=FIRST - 5 * DAY)], game.prices())
    home, away = game.prices(market="spread")
    world.add([home | {"line": -3.5}, away | {"line": 3.5}])
    board = world.at(FIRST - 2 * HOUR).lab.board()
    assert board[["market", "outcome", "market_prob"]].values.tolist() == [
        ["moneyline", "home", 0.6],
        ["moneyline", "away", 0.4],
        ["spread", "home", 0.6],
        ["spread", "away", 0.4],
    ]
    assert list(board["line"][2:]) == [-3.5, 3.5]
    world.lab.add(board.assign(prob=[0.7, None, None, 0.2]))
    world.finish([game])
    world.grade()
    printed = harness("rows", "test", "--lab", world.root).out
    assert list(pd.read_csv(io.StringIO(printed))["forecaster_prob"]) == [0.7, 0.8]
    assert "'=1+1" in printed
    assert set(world.lab.rows("test")["home"]) == {"=1+1"}
    assert not any(b",=1+1" in content for path, content in world.files().items() if path.endswith(".csv"))


def test_status_warns_while_there_is_still_time(world):
    world.freeze()
    world.add([g.listing() for g in GAMES], GAMES[0].prices())
    assert world.lab.status()["warnings"] == []
    assert world.at(FIRST - 20 * HOUR).lab.status()["warnings"] == [
        "test: no forecast from model is sealed for 1 game. "
        "That for Away 0 at Home 0 (g000) is due in 19 hours."
    ]


def test_a_folder_that_is_no_lab_says_what_to_do(tmp_path):
    with pytest.raises(InputError, match="harness init"):
        Lab(tmp_path).status()


@pytest.mark.parametrize(("named", "ok"), [("new", True), ("old", False)])
def test_an_unknown_id_needs_a_withheld_schedule_only_if_that_could_list_it(world, named, ok):
    world.add(GAMES[0].listing(game="old", start=FIRST - 400 * DAY), withhold=True)
    world.freeze()
    world.add(GAMES[0].listing(), [GAMES[0].forecast(), GAMES[0].forecast(game=named)])
    shutil.rmtree(world.root / "results/withheld")
    assert world.lab.grade()["ok"] == ok


def test_rows_for_a_game_that_is_not_listed_are_pointed_out(world):
    assert "unmatched until" in world.add(GAMES[0].forecast())["batches"][0]["notes"][0]
    assert world.add(GAMES[1].forecast(), GAMES[1].listing())["batches"][0]["notes"] == []


def test_another_leagues_withheld_rows_are_not_needed_even_with_unknown_ids(world):
    world.add(GAMES[1].listing(league="other"), GAMES[2].forecast(league="other"), withhold=True)
    world.freeze()
    world.prepare(GAMES[:1])
    shutil.rmtree(world.root / "results/withheld")
    assert (world.lab.grade()["ok"], world.grade()["withheld"]) == (True, False)


def test_progress_rises_through_the_files_and_then_through_their_rows(world):
    told, games = [], season(4)
    world.add(
        [g.listing() for g in games[:1]],
        [g.listing() for g in games[1:]],
        progress=lambda doing, share: told.append((doing.split()[0], share)),
    )
    assert told == [("Reading", 0), ("Reading", 0.5), ("Sealing", 0.25), ("Sealing", 1)]


def test_a_terminal_is_shown_a_progress_bar(world, tmp_path):
    pty = pytest.importorskip("pty", reason="needs a Unix terminal")
    frame([g.listing() for g in season(2)]).write_csv(tmp_path / "[games].csv")
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "harness",
        "add",
        tmp_path / "[games].csv",
        "--lab",
        world.root,
        "--json",
    ]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    shown = b""
    while select.select([ours], [], [], 0.1)[0]:
        shown += os.read(ours, 100_000)
    os.close(ours)
    os.close(theirs)
    assert b"Sealing [games].csv" in shown
    assert json.loads(done.stdout)["batches"][0]["rows"] == {"games": 2}


def test_a_file_that_is_changed_back_counts_and_other_repeats_change_nothing(world, tmp_path):
    def add(name, game, prob):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        frame([game.forecast(prob=prob)]).write_csv(tmp_path / name)
        return world.lab.add(tmp_path / name)["batches"][0]["new"]

    one, other = games = season(2, gap=3 * DAY)
    world.freeze()
    world.add([game.listing() for game in games], [row for game in games for row in game.prices()])
    assert [add("f.csv", one, prob) for prob in (0.6, 0.7, 0.6, 0.6)] == [True, True, True, False]
    assert add("f.csv", other, 0.3)
    assert not add("f.csv", one, 0.6)
    assert add("tuesday/f.csv", other, 0.4)
    assert not add("f.csv", other, 0.3)
    world.finish(games)
    world.grade()
    assert list(world.lab.rows("test")["forecaster_prob"]) == [0.6, 0.4]


def test_a_frame_that_is_changed_back_counts_unless_its_revision_comes_with_it(world):
    first, second = (GAMES[0].listing(entry=n, start=FIRST + n * HOUR) for n in range(2))
    assert [world.add(row)["batches"][0]["new"] for row in (first, second, first, first)] == [True] * 3 + [
        False
    ]
    assert [batch["new"] for batch in world.add(second, first)["batches"]] == [False, False]
