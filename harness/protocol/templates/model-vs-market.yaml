# Is your model more accurate than the betting market?
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does our model beat the market?

# forward counts only games that start after the freeze.
# retrospective scores games already played, and every page then says "exploratory".
mode: forward

# Say what you already know: what the model was fitted on, and any results that you have seen.
seen: The model was fitted on earlier seasons. No game of this sample has been played.

sample:
  league: nfl                    # one league, or a list
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]           # or 1x2, spread, total
  # where: {game_type: [REG]}    # keep some values of any column of your games table

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  market:
    kind: market
    at: 1h                       # prices an hour before the start, so your forecasts are due by then too
    devig: proportional          # how the books' fee is removed
  coin:
    kind: constant               # knows nothing, to give the scores a scale

hypotheses:
  beats-market:
    claim: The model's Brier score is lower than the market's.
    forecaster: model
    against: market
    score: brier                 # or log
    expect: better               # or no_worse with, say, `margin: 0.005`

# The verdict comes after the last day. `harness power` says whether that gives enough games.
# stop: {planned: 272}           # the games you expect, if no schedule is sealed yet: it adds power
# stop: {games: 200}             # or end after this many
# stop: {sequential: true}       # or as soon as the evidence allows
