"""The rules of a test of return, closing line value or line move, as its registration states them."""

from collections.abc import Iterator

from harness.protocol.schema import Protocol


def rules_of_gains(protocol: Protocol) -> Iterator[str]:
    claims = [claim for claim in protocol.hypotheses.values() if claim.form in ("picks", "moves")]
    if any(claim.form == "picks" for claim in claims):
        yield (
            "A pick is paid at its own price only up to the best sealed quote at its moment and line, and at "
            "the median price if it states none. With no quote it is unpriced."
        )
    if any(claim.score != "return" for claim in claims):
        yield "A close must be later than the forecast and its price, and within 3 hours of the start."
        if protocol.forward:
            yield "Where there is none, a verdict must hold if that line had moved 20 points the wrong way."
    if claims and protocol.forward:
        yield (
            "For a return, closing line value or line move, a forecast that has its price cannot be replaced "
            "or retracted."
        )
