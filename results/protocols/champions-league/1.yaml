# yaml-language-server: $schema=protocol.schema.json
title: How good were FiveThirtyEight's Champions League forecasts?
mode: retrospective
seen: The 2018/19 group stage had been played, and these figures had been worked out before the freeze.

sample:
  league: UEFA Champions League
  from: 2018-09-18
  to: 2018-12-12
  markets: [1x2]

forecasters:
  spi: {kind: submitted}
  thirds: {kind: constant}

describe: {calibration: {bands: 5}}
