# yaml-language-server: $schema=protocol.schema.json
title: Does quarterback-adjusted Elo know anything that the NFL market does not?
mode: retrospective
seen: >
  Every game had been played, and these figures had been worked out before the freeze. The file does
  not say when each rating was made, so some may have been fitted on these games.

sample:
  league: nfl
  from: 2012-09-01
  to: 2022-02-28
  markets: [moneyline]

forecasters:
  qbelo: {kind: submitted}
  market: {kind: market, at: close, devig: proportional}

hypotheses:
  adds-information:
    claim: Beside the closing market, FiveThirtyEight's quarterback-adjusted Elo earns a positive weight.
    forecaster: qbelo
    against: market
    expect: adds_information
