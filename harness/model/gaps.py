"""Why a question is not scored. The lowest that applies wins, so arrays of them combine by minimum."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

Gaps = NDArray[np.int8]


class Gap(IntEnum):
    CANCELLED = auto()
    POSTPONED = auto()
    DID_NOT_PLAY = auto()
    SETTLED_VOID = auto()
    QUARTER_LINE = auto()
    TIE = auto()
    ON_THE_LINE = auto()
    # Ahead of the forecasters' gaps: until the start, those can still be filled.
    NOT_STARTED = auto()
    LOST = auto()
    LATE = auto()
    NO_FORECAST = auto()
    INCOMPLETE = auto()
    NO_PRICE = auto()
    OTHER_LINE = auto()
    UNUSABLE_PRICE = auto()
    FEW_BOOKS = auto()
    STALE_PRICE = auto()
    NO_RESULT = auto()
    NO_STAT = auto()
    NONE = auto()


WORDING = {
    Gap.CANCELLED: ("void", "the game was cancelled"),
    Gap.POSTPONED: ("void", "the game was postponed past the window"),
    Gap.DID_NOT_PLAY: ("void", "the player did not play"),
    Gap.SETTLED_VOID: ("void", "it was settled as void"),
    Gap.QUARTER_LINE: ("void", "quarter lines are not scored"),
    Gap.TIE: ("push", "the game was tied"),
    Gap.ON_THE_LINE: ("push", "the result fell on the line"),
    Gap.NOT_STARTED: ("pending", "the game has not started"),
    Gap.LOST: ("pending", "its forecast or price may have been in a batch that is lost"),
    Gap.LATE: ("late", "the forecast came after its cutoff"),
    Gap.NO_FORECAST: ("unforecast", "no probability was given"),
    Gap.INCOMPLETE: ("unforecast", "the forecast does not cover the outcomes"),
    Gap.NO_PRICE: ("unpriced", "no price that counts was on offer at that moment"),
    Gap.OTHER_LINE: ("unpriced", "the books offered only other lines"),
    Gap.UNUSABLE_PRICE: (
        "unpriced",
        "no book priced every outcome, with a sum that is possible and can be de-vigged",
    ),
    Gap.FEW_BOOKS: ("unpriced", "too few books priced it"),
    Gap.STALE_PRICE: ("unpriced", "the forecast was newer than the price by more than max_lag"),
    Gap.NO_RESULT: ("pending", "no result that settles it is sealed"),
    Gap.NO_STAT: ("pending", "no stat is sealed for the player"),
    Gap.NONE: ("scored", "scored"),
}


def in_state(gaps: Gaps, *states: str) -> NDArray[np.bool_]:
    return np.isin(gaps, [gap for gap, (state, _) in WORDING.items() if state in states])
