"""Why a question is not scored. The lowest that applies wins, so arrays of them combine by minimum."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

Gaps = NDArray[np.int8]


class Gap(IntEnum):
    CANCELLED = auto()
    POSTPONED = auto()
    NOT_CONTESTED = auto()
    RETIRED = auto()
    SHORTENED = auto()
    DID_NOT_PLAY = auto()
    SETTLED_VOID = auto()
    QUARTER_LINE = auto()
    TIE = auto()
    ON_THE_LINE = auto()
    OUTSIDER = auto()
    # Ahead of the forecasters' gaps: until the start, those can still be filled.
    NOT_STARTED = auto()
    LOST = auto()
    LATE = auto()
    NO_BET = auto()
    NO_FORECAST = auto()
    NO_NUMBER = auto()
    OTHER_FORM = auto()
    INCOMPLETE = auto()
    NO_PRICE = auto()
    OTHER_LINE = auto()
    UNUSABLE_PRICE = auto()
    FEW_BOOKS = auto()
    STALE_PRICE = auto()
    NO_CLOSE = auto()
    NO_RESULT = auto()
    NO_PERIOD = auto()
    UNKNOWN_WINNER = auto()
    NO_STAT = auto()
    NONE = auto()


WORDING = {
    Gap.CANCELLED: ("void", "the game was cancelled"),
    Gap.POSTPONED: ("void", "the game was postponed past the window"),
    Gap.NOT_CONTESTED: ("void", "it was a walkover or no contest"),
    Gap.RETIRED: ("void", "one side retired"),
    Gap.SHORTENED: ("void", "the game was called early"),
    Gap.DID_NOT_PLAY: ("void", "the player did not play"),
    Gap.SETTLED_VOID: ("void", "it was settled as void"),
    Gap.QUARTER_LINE: ("void", "quarter lines are not scored"),
    Gap.TIE: ("push", "the game was tied"),
    Gap.ON_THE_LINE: ("push", "the result fell on the line"),
    Gap.OUTSIDER: ("push", "it was won by an outsider that not every forecaster listed"),
    Gap.NOT_STARTED: ("pending", "the game has not started"),
    Gap.LOST: ("pending", "its forecast or price may have been in a batch that is lost"),
    Gap.LATE: ("late", "the forecast came after its cutoff"),
    Gap.NO_BET: ("unforecast", "no bet was made"),
    Gap.NO_FORECAST: ("unforecast", "no probability was given"),
    Gap.NO_NUMBER: ("unforecast", "no number was predicted"),
    Gap.OTHER_FORM: ("unforecast", "the forecast is not in a form that this score can judge"),
    Gap.INCOMPLETE: ("unforecast", "the forecast does not cover the outcomes"),
    Gap.NO_PRICE: ("unpriced", "no price that counts was on offer at that moment"),
    Gap.OTHER_LINE: ("unpriced", "the books offered only other lines"),
    Gap.UNUSABLE_PRICE: (
        "unpriced",
        "no book priced every outcome, with a sum that is possible and can be de-vigged",
    ),
    Gap.FEW_BOOKS: ("unpriced", "too few books priced it"),
    Gap.STALE_PRICE: ("unpriced", "the forecast was newer than the price by more than max_lag"),
    Gap.NO_CLOSE: ("unpriced", "no close near the start is later than the pick and its price"),
    Gap.NO_RESULT: ("pending", "no result that settles it is sealed"),
    Gap.NO_PERIOD: ("pending", "its result does not give the score for the part of the game that counts"),
    Gap.UNKNOWN_WINNER: ("unmatched", "its result names a winner that is none of its entrants"),
    Gap.NO_STAT: ("pending", "no stat is sealed for the player"),
    Gap.NONE: ("scored", "scored"),
}
# A question with one of these would be settled if the right row were sealed.
UNSETTLED = (Gap.NO_RESULT, Gap.NO_PERIOD, Gap.UNKNOWN_WINNER, Gap.NO_STAT)


def in_state(gaps: Gaps, *states: str) -> NDArray[np.bool_]:
    return np.isin(gaps, [gap for gap, (state, _) in WORDING.items() if state in states])
