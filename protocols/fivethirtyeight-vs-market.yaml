# yaml-language-server: $schema=protocol.schema.json
title: Did FiveThirtyEight's NFL forecasts beat the market?
mode: retrospective
seen: Every game had been played, and these figures had been worked out before the freeze.

sample:
  league: nfl
  from: 2015-09-01
  to: 2022-02-28
  markets: [moneyline]

forecasters:
  FiveThirtyEight: {kind: submitted, name: "538"}
  market: {kind: market, at: close, devig: proportional}
  coin: {kind: constant, prob: 0.5}

hypotheses:
  beats-market:
    claim: FiveThirtyEight's Brier score is lower than the closing market's.
    forecaster: FiveThirtyEight
    against: market

describe: {by: [season]}
