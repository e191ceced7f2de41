"""A month of one league, as three publishers serve it, and the job that runs a lab on them.

The names and the shapes of replies are the publishers' own. Schedules, prices and scores are simulated.
"""

import random
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from harness import Lab
from harness.commands.collect import collect
from harness.commands.run import run
from harness.matching.aliases import spellings
from harness.model.times import iso
from tests.feeds.labs import PROMPT
from tests.feeds.publishers import HOUR, MINUTE, Answer, Game, OddsApi
from tests.feeds.replies import BASKETBALL, basketball_line, book, espn_event, goal, market, summary, table

FIRST = datetime(2027, 11, 1, tzinfo=UTC)
# As The Odds API, ESPN and football-data.co.uk spell them. The last club is in no shipped table.
BUNDESLIGA = [
    ("1. FC Köln", "FC Cologne", "FC Koln"),
    ("Borussia Monchengladbach", "Borussia Mönchengladbach", "M'gladbach"),
    ("FSV Mainz 05", "Mainz", "Mainz"),
    ("Eintracht Frankfurt", "Eintracht Frankfurt", "Ein Frankfurt"),
    ("Hamburger SV", "Hamburg SV", "Hamburg"),
    ("Union Berlin", "1. FC Union Berlin", "Union Berlin"),
    ("1. FC Heidenheim", "1. FC Heidenheim 1846", "Heidenheim"),
    ("Augsburg", "FC Augsburg", "Augsburg"),
    ("FC St. Pauli", "St. Pauli", "St Pauli"),
    ("Bayer Leverkusen", "Bayer Leverkusen", "Leverkusen"),
    ("Borussia Dortmund", "Borussia Dortmund", "Dortmund"),
    ("Bayern Munich", "Bayern Munich", "Bayern Munich"),
    ("SC Freiburg", "SC Freiburg", "Freiburg"),
    ("TSG Hoffenheim", "TSG Hoffenheim", "Hoffenheim"),
    ("VfB Stuttgart", "VfB Stuttgart", "Stuttgart"),
    ("RB Leipzig", "RB Leipzig", "RB Leipzig"),
    ("Werder Bremen", "Werder Bremen", "Werder Bremen"),
    ("1. FC Saarbrücken", "Saarbrücken", "Saarbrucken"),
]
# As The Odds API spells each, where ESPN's spelling differs.
ON_ESPN = {
    "Los Angeles Clippers": "LA Clippers",
    "Nicolas Claxton": "Nic Claxton",
    "Luka Doncic": "Luka Dončić",
}
ON_ESPN |= {odds: espn for odds, espn, _ in BUNDESLIGA}
PLAYERS = {
    "Boston Celtics": ["Jaylen Brown", "Derrick White"],
    "Brooklyn Nets": ["Nicolas Claxton", "Michael Porter Jr"],
    "Los Angeles Clippers": ["Kawhi Leonard", "Kris Dunn"],
    "Los Angeles Lakers": ["Luka Doncic", "Austin Reaves"],
}
LINES = {"player_points": 19.5, "player_points_rebounds_assists": 29.5}


@dataclass
class Match(Game):
    # For each priced player: points, rebounds and assists, None if on the bench, and no entry if inactive.
    box: dict = field(default_factory=dict)
    # The score that ESPN shows for its first three days, if that is wrong.
    misreported: tuple | None = None

    @property
    def players(self):
        return [*PLAYERS.get(self.home, []), *PLAYERS.get(self.away, [])]


def nba_month(teams=None, days=30, seed=1):
    """Games each evening, on the half hour."""
    chance, games = random.Random(seed), []
    teams = list(teams or sorted(set(spellings("nba").values())))
    for day in range(days):
        chance.shuffle(teams)
        for slot in range(min(len(teams) // 2, 8)):
            start, home_chance = (
                FIRST + timedelta(day + 1, minutes=30 * (slot % 5)),
                chance.uniform(0.25, 0.8),
            )
            score = (112, 104) if chance.random() < home_chance else (99, 107)
            game = Match(f"d{day}g{slot}", start, *teams[2 * slot : 2 * slot + 2], home_chance, score)
            for player in game.players:
                if (luck := chance.random()) > 0.1:
                    game.box[player] = [chance.randint(*r) for r in ((8, 32), (2, 9), (1, 8))] * (
                        luck > 0.2
                    ) or None
            games.append(game)
    return games


def bundesliga_month(seed=1):
    """Four rounds, each from Friday night to Sunday."""
    chance, teams, games = random.Random(seed), [names[0] for names in BUNDESLIGA], []
    for week in range(4):
        chance.shuffle(teams)
        for slot, hours in enumerate([19.5, *[38.5] * 5, 41.5, 62.5, 64.5]):
            start, score = (
                FIRST + timedelta(4 + 7 * week, hours=hours),
                (chance.randint(0, 3), chance.randint(0, 2)),
            )
            games.append(
                Match(
                    f"w{week}g{slot}", start, *teams[2 * slot : 2 * slot + 2], chance.uniform(0.3, 0.7), score
                )
            )
    return games


class Books(OddsApi):
    """The Odds API with three-way prices in soccer, and props on real players."""

    def offer(self, game, name, at, player=None):
        """One book's prices on each outcome."""
        shift = random.Random(f"{game.id} {name} {player} {at:%F %R}").uniform(-0.04, 0.04)
        chance = (0.5 if player else game.chance) + shift
        chances = (
            [0.75 * chance, 0.25, 0.75 * (1 - chance)] if "soccer" in self.sport else [chance, 1 - chance]
        )
        return [round(1 / (one * 1.05), 2) for one in chances]

    def _quoted(self, game, at, markets):
        def outcomes(key, name):
            if key == "h2h":
                sides = [game.home, *["Draw"] * ("soccer" in self.sport), game.away]
                return zip(sides, self.offer(game, name, at), strict=True)
            return [
                (side, price, LINES[key], player)
                for player in game.players
                for side, price in zip(
                    ("Over", "Under"), self.offer(game, name, at, player + key), strict=True
                )
            ]

        books = [
            book(name, *(market(key, *outcomes(key, name)) for key in markets), at=iso(at - MINUTE))
            for name in self.books
        ]
        return self._event(game, at) | {"bookmakers": books}


@dataclass
class Espn:
    clock: object
    games: list
    exhibitions: list = field(default_factory=list)

    def __call__(self, path, query):
        soccer = "/soccer/" in path
        if path.endswith("/summary"):
            [game] = (game for game in self.games if f"40{game.id}" == query["event"])
            return summary(
                self._event(game, soccer), *([self._table(game, team)] for team in (game.home, game.away))
            )
        day = [
            g
            for g in self.games
            if f"{g.start.astimezone(ZoneInfo('America/New_York')):%Y%m%d}" == query["dates"]
        ]
        return {"events": [*(self._event(game, soccer) for game in day), *self.exhibitions]}

    def _event(self, game, soccer):
        age = self.clock() - game.start
        score = game.misreported if game.misreported and age < 72 * HOUR else game.score
        given = f"40{game.id}", f"{game.start:%Y-%m-%dT%H:%MZ}"
        teams = tuple(ON_ESPN.get(team, team) for team in (game.home, game.away))
        if age < 3 * HOUR:
            return espn_event(*given, "STATUS_SCHEDULED", (0, 0), teams=teams)
        if soccer:
            goals = [
                goal(side, "50'")
                for side, count in zip(("home", "away"), score, strict=True)
                for _ in range(count)
            ]
            return espn_event(*given, "STATUS_FULL_TIME", score, teams=teams, details=goals)
        lines = [(25, 25, 25, total - 75) for total in score]
        return espn_event(*given, "STATUS_FINAL", score, teams=teams, lines=lines, detail="Final")

    def _table(self, game, team):
        own = {ON_ESPN.get(name, name): line for name, line in game.box.items() if name in PLAYERS[team]}
        lines = {name: line and basketball_line(*line) for name, line in own.items()}
        return table(BASKETBALL, lines | {f"Reserve {team.split()[-1]}": basketball_line(2)})


@dataclass
class FootballData:
    clock: object
    games: list

    def __call__(self, path, _):
        now, names = self.clock(), {odds: own for odds, _, own in BUNDESLIGA}
        fixtures = path == "/fixtures.csv"
        rows = ["Div,Date,Time,HomeTeam,AwayTeam,B365H,B365D,B365A" + ",FTHG,FTAG" * (not fixtures)]
        for game in self.games:
            if (now < game.start < now + 72 * HOUR) if fixtures else game.start < now - 48 * HOUR:
                when = f"{game.start.astimezone(ZoneInfo('Europe/London')):%d/%m/%Y,%H:%M}"
                score = "" if fixtures else ",{},{}".format(*game.score)
                rows.append(f"D1,{when},{names[game.home]},{names[game.away]},2.1,3.4,3.6{score}")
        return "\n".join(rows) if fixtures or "2728" in path else Answer(status=404)


def serve(publisher, api, **others):
    """Gives each publisher its addresses."""
    routes = {"/v4/": api, "/apis/": others.get("espn"), "/": others.get("football_data")}
    publisher.routes["*"] = lambda path, query: next(
        one for at, one in routes.items() if path.startswith(at)
    )(path, query)


def job(lab, model, at):
    """The workflow's steps, under the test's clock, in a checkout that has only git's files and the cache."""
    lab.clock.now = at
    shutil.rmtree(lab.root / "results/withheld", ignore_errors=True)
    collected = collect(lab.workspace, PROMPT)
    own = Lab(lab.root, lab.clock)
    board = own.board()
    if len(board):
        own.add(board.assign(prob=[model(row) for row in board.itertuples()]))
    return collected, run(lab.workspace, PROMPT)
