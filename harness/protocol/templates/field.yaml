# Is your model more accurate than the market on races, tournaments or titles?
# An event has an id, a league and a start. Seal a row for each entrant, with its name as the `outcome`.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does our model beat the market on who wins the race?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, and any results that you have seen.
seen: The model was fitted on earlier seasons. Nothing in this sample has been played.

sample:
  league: racing
  from: FIRST_DAY
  to: LAST_DAY
  markets: [outright]

forecasters:
  model:
    kind: submitted              # `prob`, or `fair_price`. Each race is rescaled to add up to 1
  market:
    kind: market
    at: 1h                       # prices an hour before the start, so your forecasts are due by then too
    devig: power                 # takes more of the fee from outsiders than `proportional` does

hypotheses:
  beats-market:
    claim: The model's log loss is lower than the market's.
    forecaster: model
    against: market
    score: log                   # or brier_sum

describe:
  calibration: {bands: [0, 0.02, 0.05, 0.1, 0.2, 0.4, 1]}

# cluster: meeting               # any column, if its races go right or wrong together
