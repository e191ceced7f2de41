# yaml-language-server: $schema=protocol.schema.json
# A draft. Say under `seen` what your model was fitted on, and freeze it before the season.
title: Is our NFL model as good as the market in 2027?
seen: The model was fitted on earlier seasons. No game of 2027 has been played.

sample:
  league: nfl
  from: 2027-09-01
  to: 2028-02-29
  markets: [moneyline]

forecasters:
  model: {kind: submitted}
  market: {kind: market, at: 1h, devig: proportional}
  favourite: {kind: favourite, of: market, rate: 0.67}

hypotheses:
  no-worse:
    claim: The model's Brier score is within 0.01 of the market's, or better.
    forecaster: model
    against: market
    expect: no_worse
    margin: 0.01

# The regular season and the play-offs.
stop: {planned: 285}
report: {every: 7d}
