"""The Odds API's events, odds, props and scores, live or historical."""

from collections.abc import Iterator
from typing import Any

from harness.reading.replies.rows import Flattened, Row, dig, items, moment, text

CREDIT = "The Odds API (the-odds-api.com)"
WITHHELD = True

# Any other key is a prop, and keeps its name.
MARKETS = {"h2h": "moneyline", "h2h_3_way": "1x2", "spreads": "spread", "totals": "total"}
_PROP_OUTCOMES = {"over", "under", "yes", "no"}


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
        game = {
            "game": text(event, "id"),
            "league": text(event, "sport_key"),
            "start": moment(event, "commence_time"),
            "home": text(event, "home_team"),
            "away": text(event, "away_team"),
        }
        if not flat.has_teams(game):
            continue
        flat.add("games", game)
        # Live games carry scores too.
        if dig(event, "completed") is True:
            _add_result(flat, game, event)
        for book in items(event, "bookmakers"):
            for row in _prices(flat, book, moment(document, "timestamp"), american):
                flat.add("prices", game | row)


def _add_result(flat: Flattened, game: Row, event: Any) -> None:
    scores = {text(side, "name"): text(side, "score") for side in items(event, "scores")}
    if scores:
        final = {"home_score": scores.get(game["home"]), "away_score": scores.get(game["away"])}
        flat.add("results", game | final | {"status": "final"})
    else:
        flat.left_out["finished games with no score"] += 1


def _prices(flat: Flattened, book: Any, snapshot: str | None, american: bool) -> Iterator[Row]:
    """One book's prices, dated by the snapshot or else by the publisher's last look at the market."""
    markets = items(book, "markets")
    three_way = any(text(market, "key") == "h2h_3_way" for market in markets)
    for market in markets:
        key, outcomes = text(market, "key") or "", items(market, "outcomes")
        names = {(text(outcome, "name") or "").lower() for outcome in outcomes}
        name = "1x2" if key == "h2h" and "draw" in names else MARKETS.get(key, key)
        if key.endswith("_lay"):
            flat.left_out["lay prices"] += len(outcomes)
        elif key not in MARKETS and not (names <= _PROP_OUTCOMES and _has_subjects(outcomes)):
            flat.left_out[f"prices in the market {key[:40]}, which cannot be graded"] += len(outcomes)
        elif not (three_way and key == "h2h" and name == "1x2"):
            for outcome in outcomes:
                yield {
                    "book": text(book, "key"),
                    "market": name,
                    "subject": None if key in MARKETS else text(outcome, "description"),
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
    return sum(votes) > len(votes) / 2


def _price(price: Any, american: bool) -> str | None:
    """A sign marks an American price, and a point a decimal one."""
    if not _is_number(price):
        return None
    return f"{price:+.10g}" if american else repr(float(price))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9
