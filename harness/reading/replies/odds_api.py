"""The Odds API's events, odds, props and scores, live or historical."""

import re
from collections.abc import Iterator
from typing import Any

from harness.model.markets import MARKETS, OVER_UNDER, SIDES, THREE_WAY, YES_NO, Market, market_like
from harness.model.names import fold
from harness.model.sides import DRAW, NO_SIDES
from harness.reading.replies.rows import EXHIBITIONS, Flattened, Row, dig, items, moment, text

CREDIT = "The Odds API (the-odds-api.com)"
WITHHELD = True

# A period follows a key, as in `totals_h1`. Any other key is a prop, and keeps its name.
KEYS = {
    "h2h": Market("winner", SIDES),
    "h2h_3_way": Market("winner", THREE_WAY),
    "spreads": Market("margin", SIDES),
    "totals": Market("total", OVER_UNDER),
    "outrights": Market("entrant"),
}
# In these sports, `home_team` is only the first of two names.
NO_HOME_SIDE = ("tennis_", "mma_", "boxing_")

_PROP_OUTCOMES = {*OVER_UNDER, *YES_NO}
# Preseason games have sport keys of their own, but an all-star game can be listed under its league's.
_ALL_STARS = {
    "americanfootball_nfl": "[AN]FC",
    "baseball_mlb": "(American|National) League",
    **dict.fromkeys(
        ["basketball_nba", "basketball_wnba", "icehockey_nhl"], r"Team \w{3,}|(East|West)ern Conference"
    ),
}


def events_of(document: Any) -> list[Any]:
    """A reply is a list of events or one event, and a historical one wraps either in `data`."""
    if isinstance(document, dict) and "data" in document:
        document = document["data"]
    return document if isinstance(document, list) else [document]


def recognises(document: Any) -> bool:
    events = events_of(document)
    if not events:
        return isinstance(document, dict) and "timestamp" in document
    # Flat exports of the same fields, with a price in each row, are tables and not replies.
    return any(
        isinstance(event, dict)
        and {"id", "sport_key", "commence_time"} <= event.keys()
        and not {"price", "bookmaker", "home_score"} & event.keys()
        for event in events
    )


def fill(flat: Flattened, document: Any) -> None:
    american = _is_american(document)
    for event in events_of(document):
        sport, teams = text(event, "sport_key") or "", [text(event, f"{side}_team") for side in SIDES]
        game = {"game": text(event, "id"), "league": sport, "start": moment(event, "commence_time")}
        details = {}
        if sport.startswith(NO_HOME_SIDE):
            teams.sort(key=lambda name: fold(name or ""))
            details = {"sides": NO_SIDES, "tournament": text(event, "sport_title")}
        if is_field(sport) and not any(teams):
            details = {"tournament": text(event, "sport_title")}
        elif not flat.has_teams(game := game | dict(zip(SIDES, teams, strict=True))):
            continue
        if sport in _ALL_STARS and all(re.fullmatch(_ALL_STARS[sport], f"{team}") for team in teams):
            flat.left_out[EXHIBITIONS] += 1
            continue
        flat.add("games", game | details)
        # Live games carry scores too.
        if dig(event, "completed") is True and any(teams):
            _add_result(flat, game, event)
        for book in items(event, "bookmakers"):
            for row in _prices(flat, book, moment(document, "timestamp"), american):
                flat.add("prices", game | row)


def is_field(sport: str) -> bool:
    """Whether a sport key is for one winner among many, as `golf_us_open_winner` is."""
    return sport.endswith("_winner") or sport.startswith("golf_")


def _add_result(flat: Flattened, game: Row, event: Any) -> None:
    scores = {text(side, "name"): text(side, "score") for side in items(event, "scores")}
    if scores:
        final = {"home_score": scores.get(game["home"]), "away_score": scores.get(game["away"])}
        flat.add("results", game | final | {"status": "final"})
    else:
        flat.left_out["finished games with no score"] += 1


def _market(key: str, outcomes: set[str]) -> str | None:
    """Our name for a market that a game's score or winner settles. Soccer's `h2h` has a draw."""
    for period in {market.period for market in MARKETS.values()}:
        if (base := key.removesuffix(f"_{period}")) in KEYS and (base != key) == bool(period):
            return market_like(KEYS["h2h_3_way" if base == "h2h" and DRAW in outcomes else base], period)
    return None


def _prices(flat: Flattened, book: Any, snapshot: str | None, american: bool) -> Iterator[Row]:
    """One book's prices, dated by the snapshot or else by the publisher's last look at the market."""
    read = set()
    # Where a book has both, `h2h_3_way` is read and an `h2h` with a draw is not.
    for market in sorted(items(book, "markets"), key=lambda one: "3_way" not in (text(one, "key") or "")):
        key, outcomes = text(market, "key") or "", items(market, "outcomes")
        names = {(text(outcome, "name") or "").lower() for outcome in outcomes}
        name = _market(key, names)
        if key.endswith("_lay"):
            flat.left_out["lay prices"] += len(outcomes)
        elif not name and not (names <= _PROP_OUTCOMES and _has_subjects(outcomes)):
            flat.left_out[f"prices in the market {key[:40]}, which cannot be graded"] += len(outcomes)
        elif not name or name not in read:
            read.add(name)
            for outcome in outcomes:
                yield {
                    "book": text(book, "key"),
                    "market": name or key,
                    "subject": None if name else text(outcome, "description"),
                    "line": text(outcome, "point"),
                    "outcome": text(outcome, "name"),
                    "price": _price(dig(outcome, "price"), american) or text(outcome, "price"),
                    "quoted_at": snapshot or moment(market, "last_update") or moment(book, "last_update"),
                }


def _has_subjects(outcomes: list[Any]) -> bool:
    return all(text(outcome, "description") for outcome in outcomes)


def _is_american(document: Any) -> bool:
    """A reply does not name its odds format, but American prices are whole and at least 100 in size."""
    books = (book for event in events_of(document) for book in items(event, "bookmakers"))
    markets = (market for book in books for market in items(book, "markets"))
    prices = [dig(outcome, "price") for market in markets for outcome in items(market, "outcomes")]
    votes = [abs(price) >= 100 and price % 1 == 0 for price in prices if _is_number(price)]
    # Most of a golf field is at decimal prices such as 501, but its favourites never are.
    decimal = any(1 < price < 100 for price in prices if _is_number(price))
    signed = any(price <= -100 for price in prices if _is_number(price))
    return sum(votes) > len(votes) / 2 and (signed or not decimal)


def _price(price: Any, american: bool) -> str | None:
    """A sign marks an American price, and a point a decimal one."""
    if not _is_number(price):
        return None
    return f"{price:+.10g}" if american else repr(float(price))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9
