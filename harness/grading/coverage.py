"""Why a sample holds no game, or may hold less than its author meant."""

from harness.grading.blocks import Blocks
from harness.matching.sample import Played, Sample
from harness.model.instants import HOUR, NEVER
from harness.model.prose import counted, some

# The last evening game of an American day starts within this long of midnight in UTC.
_EVENING = 8 * HOUR


def why_empty(sample: Sample) -> str | None:
    if sample.games:
        return None
    if sample.terms.ends < sample.terms.planned_end:
        return "None had started when it was withdrawn."
    wanted, games = sample.terms.protocol.sample, sample.schedule.games
    leagues = " or ".join(wanted.league)
    if not games:
        others = ", ".join(sorted(sample.sealed.games.filter(retracted=NEVER)["league"].unique()))
        return f"No game of {leagues} is sealed. " + (
            f"The lab has: {others}." if others else "Add a schedule."
        )
    if timely := [played for played in sample.candidates if sample.in_period(played)]:
        return _against_where(sample, timely)
    days = sorted(game.fixture.start.date_in(sample.terms.zone) for game in games)
    if sample.terms.forward and any(wanted.first <= day <= wanted.last for day in days):
        return (
            "No game in those dates starts after the freeze. To score past games, use `mode: retrospective`."
        )
    sealed = f"They run from {days[0]} to {days[-1]}."
    return f"No game of {leagues} is sealed for {wanted.first} to {wanted.last}. {sealed}"


def _against_where(sample: Sample, timely: list[Played]) -> str:
    none = f"None of the {counted(len(timely), 'game')} in those dates meets"
    for column, wanted in sample.terms.protocol.sample.where.items():
        if not any(sample.passes(played, {column: wanted}) for played in timely):
            seen = sorted({text for played in timely if (text := sample.value(played, column)[0])})
            have = f"Its values are: {', '.join(seen[:12])}." if seen else "They have no such column."
            return f"{none} `where` on `{column}`. {have}"
    return f"{none} every condition of `where`."


def lacking(blocks: Blocks) -> list[str]:
    """The forecasters and markets that the protocol names and the sample's games have no rows for."""
    block = blocks.outcomes
    protocol, sample = block.protocol, block.sample
    absent = [
        name
        for key, name in protocol.submitted.items()
        if block.rows_of(key).is_empty() and block.numbers_of(key).is_empty()
    ]
    asked = set(block.forecasts["market"].unique()).union(*(each.questions.markets for each in blocks.used))
    idle = [market for market in protocol.sample.markets if market not in asked]
    if not (block.games and (absent or idle)):
        return []
    forecasts = sample.submitted

    def others(column: str) -> str:
        names = sorted(forecasts[column].unique())
        return f" The lab's forecasts have: {some(names, 12)}." if names else ""

    return [
        *(
            f"No forecast by `{name}` is sealed for the sample's games.{others('forecaster')}"
            for name in absent
        ),
        *(f"The sample has no question in the market `{name}`.{others('market')}" for name in idle),
    ]


def just_missed(sample: Sample) -> str | None:
    """A warning for a lab left in UTC, whose last day ends before an American evening does."""
    terms = sample.terms
    missed = [
        g.id
        for g in sample.schedule.games
        if 0 <= g.fixture.start.at - terms.planned_end < _EVENING and not g.fixture.start.day
    ]
    if terms.zone.key != "UTC" or not missed:
        return None
    return (
        f"The sample's days are in UTC, which leaves out {counted(len(missed), 'game')} in the hours after "
        f"{terms.protocol.sample.last}, such as {missed[0]}. To count local days, set `timezone` in "
        "lab.yaml before freezing."
    )
