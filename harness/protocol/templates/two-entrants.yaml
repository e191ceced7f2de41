# Is your model more accurate than the market in tennis, fights or another sport with no home side?
# Head the two names `player_1` and `player_2`. Which comes first in your files changes nothing.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does our model beat the market on who wins?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, and any results that you have seen.
seen: The model was fitted on earlier seasons. Nothing in this sample has been played.

sample:
  league: atp
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  market:
    kind: market
    at: 1h                       # prices an hour before the start, so your forecasts are due by then too

hypotheses:
  beats-market:
    claim: The model's log loss is lower than the market's.
    forecaster: model
    against: market
    score: log

settle:
  retired: void                  # or winner, to score whoever goes through. A walkover is always void
  tie: push                      # a drawn fight is left out

# cluster: tournament            # any column, if its matches go right or wrong together
