"""Invented replies in each publisher's shape."""


def event(id="a1", start="2027-09-12T17:00:00Z", home="Buffalo Bills", away="New York Jets", **more):
    names = {"sport_key": "americanfootball_nfl", "sport_title": "NFL", "home_team": home, "away_team": away}
    return {"id": id, "commence_time": start, **names, **more}


def book(key, *markets, at="2027-09-12T15:00:00Z"):
    return {"key": key, "title": key.title(), "markets": [{"last_update": at, **one} for one in markets]}


def market(key, *outcomes):
    fields = ("name", "price", "point", "description")
    return {"key": key, "outcomes": [dict(zip(fields, outcome, strict=False)) for outcome in outcomes]}


def scored(game, home, away, completed=True):
    sides = [(game["away_team"], away), (game["home_team"], home)]
    return game | {"completed": completed, "scores": [{"name": n, "score": str(s)} for n, s in sides]}


def espn_event(id="401", start="2027-09-12T17:00Z", status="STATUS_FINAL", scores=(24, 17), **more):
    """`lines` has each side's score in each period, and `detail` is such as `Final/OT`."""
    names = more.pop("teams", ("Buffalo Bills", "New York Jets"))
    lines, season = more.pop("lines", ((), ())), more.pop("season", {"slug": "regular-season"})
    sides = [
        {
            "homeAway": side,
            "score": str(score),
            "team": {"id": side, "displayName": name},
            "linescores": [{"value": float(points)} for points in line],
        }
        for side, score, name, line in zip(("home", "away"), scores, names, lines, strict=True)
    ]
    state = {"name": status, "completed": status.startswith(("STATUS_FINAL", "STATUS_FULL"))}
    state |= {"detail": more.pop("detail")} if "detail" in more else {}
    contest = {"competitors": sides[::-1], "status": {"type": state, "period": len(lines[0])}, **more}
    return {"id": id, "date": start, "season": {"year": 2027} | season, "competitions": [contest]}


def goal(side, clock, shootout=False):
    return {"team": {"id": side}, "clock": {"displayValue": clock}, "scoringPlay": True, "shootout": shootout}


BASKETBALL = (
    "minutes points fieldGoalsMade-fieldGoalsAttempted "
    "threePointFieldGoalsMade-threePointFieldGoalsAttempted "
    "freeThrowsMade-freeThrowsAttempted rebounds assists turnovers steals blocks plusMinus"
)


def basketball_line(points, rebounds=4, assists=2):
    return f"30 {points} 5-9 2-6 1-2 {rebounds} {assists} 1 0 1 -3"


def table(keys, lines):
    """One table of a box score. `lines` has each player's cells, or None for one who did not play."""
    athletes = [
        {"athlete": {"id": name, "displayName": name}, "didNotPlay": not line, "stats": (line or "").split()}
        for name, line in lines.items()
    ]
    return {"keys": keys.split(), "athletes": athletes}


def summary(event, home, away, league="nba", **more):
    """A game's summary, with each team's tables."""
    [contest] = event["competitions"]
    header = {
        "id": event["id"],
        "league": {"slug": league},
        "competitions": [contest | {"date": event["date"]}],
    }
    return {"header": header, "boxscore": {"players": [{"statistics": away}, {"statistics": home}]}} | more


def afl_game(id=1, unixtime=1_806_741_000, complete=100, **more):
    teams = {
        "hteam": "Carlton",
        "ateam": "Geelong",
        "hscore": 88 * complete // 100,
        "ascore": 70 * complete // 100,
    }
    return (
        {"id": id, "unixtime": unixtime, "complete": complete, "year": 2027, "round": 3, "is_final": 0}
        | teams
        | more
    )


def afl_tip(source="Oracle", hconfidence="61.50", **more):
    game = {"gameid": 1, "hteam": "Carlton", "ateam": "Geelong", "date": "2027-04-03 19:30:00"}
    return game | {"source": source, "hconfidence": hconfidence, "updated": "2027-04-04 09:00:00"} | more
