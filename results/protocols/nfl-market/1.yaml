# yaml-language-server: $schema=protocol.schema.json
title: How much does the NFL market know beyond who is favoured?
mode: retrospective
seen: Every game had been played, and these figures had been worked out before the freeze.

sample:
  league: nfl
  from: 2021-09-09
  to: 2025-01-05
  markets: [moneyline]
  where: {game_type: [REG]}

forecasters:
  market: {kind: market, at: close, devig: proportional}
  favourite: {kind: favourite, of: market}
  coin: {kind: constant, prob: 0.5}

hypotheses:
  beats-favourite:
    claim: The closing market's Brier score is lower than that of knowing only who is favoured.
    forecaster: market
    against: favourite

describe: {by: [season], decomposition: true}
