# When a price moves from open to close, does it move far enough?
# The signal carries each move on past the close. If it wins, the market under-reacts.
# This needs opening and closing prices, and no forecasts of your own.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does following the line's move beat the closing price?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know, and how you chose the weights below.
seen: The weights were chosen without looking at any result. No game of this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]

forecasters:
  open:
    kind: market
    at: open                     # rows labelled open, or else the first quote
  close:
    kind: market
    at: close                    # rows labelled close, or else the last quote before the start
  signal:
    kind: blend
    # The close, plus half of the move again. To fade the move, try {close: 0.5, open: 0.5}.
    weights: {close: 1.5, open: -0.5}

hypotheses:
  beats-close:
    claim: Carrying the move on gives a lower Brier score than the closing price.
    forecaster: signal
    against: close
    score: brier
    expect: better
