"""Publishers to serve on loopback, and the ways in which they fail."""

import json
import random
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo

from harness.matching.aliases import spellings
from harness.model.times import iso
from tests.feeds.replies import book, event, market, scored

KEY = "5ec2e7c0ffee5ec2e7c0ffee5ec2e7aa"
HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)


@dataclass
class Answer:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang: bool = False


def refusal(status, code):
    return Answer({"message": f"Refused: ?apiKey={KEY}", "error_code": code}, status)


PAGE = f"<!DOCTYPE html><html><body>Sorry, /v4/sports?apiKey={KEY} is down</body></html>"
FAULTS = {
    "time-out": Answer(hang=True),
    "429": Answer({"error_code": "EXCEEDED_FREQ_LIMIT"}, 429),
    "spent": refusal(401, "OUT_OF_USAGE_CREDITS"),
    "bad key": refusal(401, "INVALID_KEY"),
    "502": Answer(PAGE, 502),
    "page": Answer(PAGE),
    "empty": Answer(b""),
    "cut short": Answer(b'[{"id": "a', headers={"Content-Length": 500}),
    "not json": Answer(b'[{"id": "a'),
}


@dataclass
class Publisher:
    url: str
    # By path: a body, an Answer, or a function of the path and the query. `*` takes any other path.
    routes: dict = field(default_factory=dict)
    # Answers to give first, whatever is asked. None lets a call through.
    faults: list = field(default_factory=list)
    asked: list = field(default_factory=list)
    agent: str = ""

    def answer(self, target, headers):
        self.asked.append(target)
        self.agent = headers["User-Agent"]
        if self.faults and (fault := self.faults.pop(0)):
            return fault
        parts = urlsplit(target)
        found = self.routes.get(target, self.routes.get(parts.path, self.routes.get("*", Answer(status=404))))
        return found(parts.path, dict(parse_qsl(parts.query))) if callable(found) else found


@dataclass
class Clock:
    now: datetime = datetime(2027, 9, 1, tzinfo=UTC)

    def __call__(self):
        return self.now


@dataclass
class Game:
    id: str
    start: datetime
    home: str = "Buffalo Bills"
    away: str = "New York Jets"
    chance: float = 0.6
    score: tuple = (24, 17)


# Days after Thursday, and Eastern time: a week with every slot that the league uses.
SLOTS = [
    (0, 20, 15),
    (3, 9, 30),
    *[(3, 13, 0)] * 8,
    (3, 16, 5),
    (3, 16, 25),
    (3, 16, 25),
    (3, 20, 20),
    (4, 19, 0),
    (4, 20, 15),
]


def nfl_season(weeks, seed=1):
    chance = random.Random(seed)
    teams = sorted(set(spellings("nfl").values()))
    games = []
    for week in range(weeks):
        chance.shuffle(teams)
        for slot, (day, hour, minute) in enumerate(SLOTS):
            start = datetime(2027, 9, 9, hour, minute, tzinfo=ZoneInfo("America/New_York")) + timedelta(
                7 * week + day
            )
            home_chance = chance.uniform(0.25, 0.8)
            score = (27, 20) if chance.random() < home_chance else (13, 23)
            games.append(
                Game(
                    f"w{week}g{slot}",
                    start.astimezone(UTC),
                    *teams[2 * slot : 2 * slot + 2],
                    home_chance,
                    score,
                )
            )
    return games


@dataclass
class OddsApi:
    """The Odds API as documented: what it lists, what it charges, and prices that move by the minute."""

    clock: Clock
    games: list
    books: tuple = ("draftkings", "fanduel", "betmgm")
    sport: str = "americanfootball_nfl"
    plan: int = 500
    ahead: timedelta = timedelta(days=12)
    spent: Counter = field(default_factory=Counter)
    # Each paid call: when, what, and its query.
    calls: list = field(default_factory=list)

    def prices(self, game, name, at):
        chance = game.chance + random.Random(f"{game.id} {name} {at:%F %R}").uniform(-0.04, 0.04)
        if at >= game.start:
            chance = 0.9 if game.score[0] > game.score[1] else 0.1
        return round(1 / (chance * 1.045), 2), round(1 / ((1 - chance) * 1.045), 2)

    def __call__(self, path, query):
        if query.get("apiKey") != KEY:
            return FAULTS["bad key"]
        past, what = "/historical/" in path, path.partition(f"/{self.sport}/")[2].split("/")
        at = datetime.fromisoformat(query["date"]) if past else self.clock()
        listed = [game for game in self.games if -3.25 * HOUR < game.start - at < self.ahead]
        markets, cost = query.get("markets", "h2h").split(","), 0
        if what == ["events"]:
            body = [self._event(game, at) for game in listed]
        elif what == ["scores"]:
            over = [game for game in self.games if 3.25 * HOUR <= at - game.start <= 72 * HOUR]
            body, cost = [scored(self._event(game, at), *game.score) for game in over], 2
            body += [
                scored(self._event(game, at), 0, 0, completed=False) for game in listed if game.start <= at
            ]
        else:
            body = [
                self._quoted(game, at, markets) for game in listed if what == ["odds"] or game.id == what[1]
            ]
            cost = (
                len(markets) * len(query.get("regions", "us").split(",")) * (10 if past else 1) * bool(body)
            )
            body = body if what == ["odds"] else body[0]
        month = self.clock().month
        if self.spent[month] + cost > self.plan:
            return FAULTS["spent"]
        if cost:
            self.spent[month] += cost
            self.calls.append((self.clock(), "/".join(what), query))
        counts = {"last": cost, "used": self.spent[month], "remaining": self.plan - self.spent[month]}
        body = {"timestamp": iso(at - 2 * MINUTE), "data": body} if past else body
        return Answer(body, headers={f"x-requests-{name}": count for name, count in counts.items()})

    def _event(self, game, at):
        # A game that has begun shows the time of its first whistle.
        start = game.start + timedelta(seconds=163 if at > game.start + 3 * MINUTE else 0)
        return event(game.id, iso(start), game.home, game.away, sport_key=self.sport)

    def _quoted(self, game, at, markets):
        def offer(key, name):
            home, away = self.prices(game, name, at)
            if key == "h2h":
                return market(key, (game.away, away), (game.home, home))
            return market(key, ("Over", home, 44.5, "A. Passer"), ("Under", away, 44.5, "A. Passer"))

        books = [
            book(name, *(offer(key, name) for key in markets), at=iso(at - MINUTE)) for name in self.books
        ]
        return self._event(game, at) | {"bookmakers": books}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.publisher.answer(self.path, self.headers)
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        if answer.hang:
            # Until the client gives up and closes the connection.
            self.rfile.read(1)
            return
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(body)} | answer.headers).items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """A server on loopback. Its `routes` give the answer for each path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.publisher = Publisher(f"http://127.0.0.1:{server.server_port}")
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        try:
            yield server.publisher
        finally:
            server.shutdown()
            thread.join()
