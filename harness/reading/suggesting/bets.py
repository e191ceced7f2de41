"""A file's forecasts and prices, in whichever shape it has them."""

from dataclasses import replace

import numpy as np

from harness.model.markets import markets_where
from harness.reading.layouts.columns import OUR_COLUMNS, SUFFIXES
from harness.reading.options import Options
from harness.reading.suggesting import authors, markets, projections, terms, wide
from harness.reading.suggesting.columns import Profile
from harness.reading.suggesting.draft import FORECASTS, WIDE_PRICES, Draft
from harness.reading.suggesting.evidence import typical
from harness.reading.suggesting.lines import suggest_bare_lines
from harness.reading.suggesting.picks import PickColumn, find_picks, pick_columns, suggest_outcome
from harness.reading.suggesting.results import suggest_scores
from harness.reading.suggesting.sets import RESTATED, price_sets
from harness.reading.suggesting.survey import Survey

(_FIELD,) = markets_where(lambda market: market.quantity == "entrant")


def _is_a_log_of_prices(survey: Survey, draft: Draft, picks: PickColumn) -> bool:
    """A bettor takes one side, and keeps a stake, a result or an edge. A book quotes both."""
    if authors.find_forecaster(survey):
        return False
    if terms.both_sides_given(survey, draft, picks):
        return True
    chosen = survey.columns.find("stake|result|confidence|model|other", "pick", named=True)
    picked = "pick" in survey.title.meanings or picks.column in survey.columns.headed("pick|bet|tip")
    # A table with a row a team lists them all, and chooses none.
    listed = picks.column == survey.teams.own and not picks.column.says("pick")
    return bool(listed or authors.find_book(survey)) and not chosen and not picked


def _suggest_field(survey: Survey, draft: Draft, entrant: Profile) -> bool:
    draft.read("outcome", entrant)
    draft.put("fixed.market", _FIELD, check="that one of each event's entrants wins")
    price = terms.find_price(survey.columns)
    if prob := terms.find_probability(survey.columns):
        draft.read("prob", prob)
    elif fair := survey.columns.first("model|fair price", "win notation", Profile.is_price):
        draft.read("fair_price", fair)
    elif not price:
        draft.ask(
            "columns.prob", "the header of each entrant's chance; for a model's price, write fair_price"
        )
    if price:
        draft.read("price", price)
    return not draft.has("prob|fair_price")


def _suggest_no_pick(survey: Survey, draft: Draft, prob: Profile) -> None:
    if unread := [each for each in pick_columns(survey) if each.is_name() and each.says("pick")]:
        question = f"the header of what {prob.header} is the chance of; {unread[0].header} is not understood"
        draft.ask("columns.outcome", question)
        draft.read("prob", prob)
    elif survey.subject:
        draft.ask("columns.over_prob", f"`{prob.header}` if it is the chance of going over the line")
    else:
        wide.suggest_lone_probability(survey, draft, prob)


def _suggest_rows(survey: Survey, draft: Draft) -> bool:
    """A row a bet, or an entrant. Whether those rows are a book's prices, and nobody's forecasts."""
    columns = survey.columns
    if entrant := not survey.teams.names() and columns.first("entrant", "name", Profile.is_name):
        return _suggest_field(survey, draft, entrant)
    price, prob = terms.find_price(columns), terms.find_probability(columns)
    prices = columns.find("price", "pick notation", Profile.is_price, named=True)
    one_price = len(prices) == 1 and survey.teams.names() and not draft.has(WIDE_PRICES)
    if picks := find_picks(survey, draft, bool(price or prob or one_price)):
        # Beside a pick, a word that we do not know is likely to be the name of a book or a model.
        price, prob = price or terms.find_price(columns, True), prob or terms.find_probability(columns, True)
    if picks and not (price or prob) and survey.league.draws and draft.has("predicted_home_score"):
        # In a cup, the winner beside a predicted 1-1 is who goes through, and no three-way pick.
        picks = None
    if price and prob and typical(np.abs(prob.probabilities - price.implied)) < RESTATED:
        prob = None
    # Leaving out the rows with no pick would lose the numbers that are forecast on them.
    if not picks or (prob and draft.has("predicted_.*") and np.any(picks.sides == "")):
        if prob and not picks:
            _suggest_no_pick(survey, draft, prob)
        return False
    draft.read("outcome", picks.column)
    picks = markets.suggest_market(survey, draft, picks, price)
    suggest_outcome(survey, draft, picks, prob or price)
    terms.suggest_line(survey, draft, picks)
    price, prob = terms.is_for(price, picks), terms.is_for(prob, picks)
    if price and terms.is_at_another_line(columns, picks, price):
        price = None
    if price:
        draft.read("price", price, "that a pick was taken at this price" * (price.moment != "pre"))
    if prob:
        terms.suggest_probability(survey, draft, picks, prob, price)
    elif price and _is_a_log_of_prices(survey, draft, picks):
        return True
    terms.suggest_record(survey, draft, picks)
    return False


def _suggest_first_half(survey: Survey, draft: Draft) -> None:
    """Columns on the first half are found as those on the whole game are."""
    half, found = replace(survey, columns=survey.columns.about("firsthalf")), Draft()
    sources = {column.source for column in draft.columns(WIDE_PRICES)}
    wide.suggest_prices(half, found, [each for each in price_sets(half) if sources <= {each.first.source}])
    wide.suggest_probabilities(half, found)
    if draft.has("home_score"):
        suggest_scores(half, found)
    for place, line in found.lines.items():
        if (name := place + SUFFIXES["h1"]).split(".")[1] in OUR_COLUMNS:
            draft.lines[name] = line


def suggest_bets(survey: Survey, draft: Draft, options: Options) -> None:
    wide.suggest_prices(survey, draft, price_sets(survey))
    wide.suggest_probabilities(survey, draft)
    projections.suggest_projections(survey, draft)
    quoted = not draft.has(".*_prob|.*_fair_odds") and _suggest_rows(survey, draft)
    _suggest_first_half(survey, draft)
    if survey.subject and not draft.has("home_(prob|odds)"):
        projections.suggest_stat(survey, draft)
        if draft.has("(over|under)_.*|predicted|value|prob") and not draft.has("subject"):
            markets.suggest_prop(survey, draft, survey.subject)
    elif not draft.has("outcome") and (market := markets.find_market(survey)):
        markets.suggest_one_market(survey, draft, market)
    if not draft.has(f"outcome|{FORECASTS}"):
        projections.suggest_scoreline(survey, draft)
    picked = draft.has("outcome") and not quoted
    by_game = not (survey.subject or draft.has("outcome|line") or "visiting" in draft.lines)
    lines = suggest_bare_lines(survey, draft) if by_game else []
    if prices := draft.columns("price" if quoted else WIDE_PRICES) or lines:
        authors.suggest_book(survey, draft, prices[0])
    if draft.has(FORECASTS) or picked:
        authors.suggest_forecaster(survey, draft, options)
    unread = [each for each in survey.columns.all if each.says("prob percent price model pick handicap")]
    if not survey.title.meanings.isdisjoint({"model", "pick", "price"}):
        unread += [each for each in survey.columns.all if each.header not in draft.headers()]
    if unread and not draft.has(f"outcome|value|book|home_line|{WIDE_PRICES}|{FORECASTS}"):
        question = f"no forecast or price was found. Map one, such as {unread[0].header}, or delete this line"
        draft.ask("columns.home_prob", question)
