# Does the market move your model's way? This is the test that can finish in one season.
# Seal prices together with the model's forecasts, a day or more before each game.
# Seal prices again in the last three hours before it, for the close.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does our model anticipate the market?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, and any results that you have seen.
seen: The model was fitted on earlier seasons. No game of this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model". The first on each game stands
  market:
    kind: market
    at: forecast                 # the prices when each forecast was sealed
    devig: power                 # with `proportional`, a fee that shrinks looks like a move to the favourite

hypotheses:
  anticipates:
    claim: Between the forecast and the close, the market moves towards the model.
    forecaster: model
    against: market
    score: move                  # anticipating the market is not beating it
    expect: better

# stop: {sequential: true}       # to end as soon as the evidence allows
