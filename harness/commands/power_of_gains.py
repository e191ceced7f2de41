"""What `power` and `freeze` add about gains."""

from harness.model.figures.power import Power
from harness.protocol.schema import Hypothesis, Protocol
from harness.reports.power import LITTLE_CHANCE
from harness.stats.power import Design, typical

# With no plan, a sample is taken to fall short of this: few leagues play so many games in a season.
_MANY_GAMES = 1000


def with_gains(power: Power, protocol: Protocol, claim: Hypothesis, design: Design) -> Power:
    """Marks a gain as one, and suggests the line's move where a test against a market has little chance."""
    if claim.form in ("picks", "moves"):
        return power | {"gain": str(claim.score)}
    hope, needed = power["power"], power["games_needed"]
    unlikely = (needed is None or needed > _MANY_GAMES) if hope is None else hope < LITTLE_CHANCE
    forecasts = protocol.sources(claim.forecaster).keys() & protocol.submitted
    if unlikely and forecasts and claim.against in protocol.priced:
        move = typical("move", **design | {"expect": "better", "margin": None})
        return power | {"games_for_a_move": move["games_needed"]}
    return power
