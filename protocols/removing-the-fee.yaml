# yaml-language-server: $schema=protocol.schema.json
title: Does it matter how the fee is removed from NFL prices?
mode: retrospective
seen: Every game had been played, and the Brier scores had been worked out before the freeze.

sample:
  league: nfl
  from: 2006-09-01
  to: 2014-02-28
  markets: [moneyline]

forecasters:
  additive: {kind: market, at: close, devig: additive}
  proportional: {kind: market, at: close, devig: proportional}

hypotheses:
  methods-differ:
    claim: Additive and proportional probabilities differ in Brier score.
    forecaster: additive
    against: proportional
    expect: different

describe:
  beta_grid: true
  calibration: {bands: [0, 0.2, 0.35, 0.5, 0.65, 0.8, 1]}
