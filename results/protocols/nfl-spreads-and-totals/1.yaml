# yaml-language-server: $schema=protocol.schema.json
title: Do prices on NFL spreads and totals say more than a coin?
mode: retrospective
seen: Every game had been played, and the market's scores had been worked out before the freeze.

sample:
  league: nfl
  from: 2021-09-09
  to: 2025-01-05
  markets: [spread, total]
  where: {game_type: [REG]}

forecasters:
  market: {kind: market, at: close, devig: proportional}
  coin: {kind: constant, prob: 0.5}

hypotheses:
  spreads:
    claim: At the closing spread, the prices have a lower Brier score than 50%.
    forecaster: market
    against: coin
    markets: [spread]
  totals:
    claim: At the closing total, the prices have a lower Brier score than 50%.
    forecaster: market
    against: coin
    markets: [total]

describe: {calibration: {bands: [0, 0.48, 0.495, 0.505, 0.52, 1]}}
