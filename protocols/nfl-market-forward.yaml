# yaml-language-server: $schema=protocol.schema.json
# A draft that repeats nfl-market on games yet to come. It needs prices and results, and no model.
title: Does the NFL market keep its lead over knowing only who is favoured?
seen: >
  From 2021 to 2024 the closing market led by about 0.01 in Brier score, and favourites won 67% of
  games. No game of this sample has been played.

sample:
  league: nfl
  from: 2027-09-01
  to: 2031-02-28
  markets: [moneyline]

forecasters:
  market: {kind: market, at: 1h, devig: proportional}
  favourite: {kind: favourite, of: market, rate: 0.67}

hypotheses:
  beats-favourite:
    claim: The market's Brier score is lower than that of knowing only who is favoured.
    forecaster: market
    against: favourite

stop: {sequential: true}
report: {every: 7d}
