# Would betting on your model's edges make money?
# Seal prices together with the model's forecasts. The bets are worked out from the two.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does betting on our model pay?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, how you chose the edge, and any results that you have seen.
seen: The model and its edge were chosen on earlier seasons. No game of this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  bets:
    kind: bets                   # to test picks of your own, use `kind: submitted` and give them a `price`
    of: model
    edge: 3%                     # bet 1 wherever probability × price − 1 is above this
  market:
    kind: market
    at: 1h                       # the books' median price an hour before the start

hypotheses:
  pays:
    claim: The model's bets return more than they stake.
    forecaster: bets
    against: market
    score: return                # this takes thousands of bets: see `harness power`
    expect: better
