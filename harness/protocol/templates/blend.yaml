# A model can lose to the market and still know something that the market does not.
# This asks it two ways: with a mix fixed in advance, and with a regression that finds the best mix.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does our model add anything to the market?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, and how you chose the weights below.
seen: The model and its weight come from earlier seasons. No game of this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]           # two-way markets only, for adds_information

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  market:
    kind: market
    at: 1h                       # prices an hour before the start, so your forecasts are due by then too
  mix:
    kind: blend
    weights: {market: 0.75, model: 0.25}   # they add up to 1
    scale: logit                 # or prob, to mix the probabilities themselves

# With two hypotheses, each must clear a higher bar. Delete one if you care only about the other.
hypotheses:
  mix-beats-market:
    claim: The mix has a lower Brier score than the market alone.
    forecaster: mix
    against: market
    expect: better
  adds-information:
    claim: The model knows something that the market does not.
    forecaster: model
    against: market
    expect: adds_information
