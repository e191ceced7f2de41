# yaml-language-server: $schema=protocol.schema.json
title: Which AFL models beat the market in 2024?
mode: retrospective
seen: >
  The season had been played, and the Brier scores had been worked out before the freeze. Squiggle's
  source Punters stands for the market.

sample:
  league: afl
  from: 2024-01-01
  to: 2024-12-31
  markets: [moneyline]

forecasters:
  models: {kind: submitted, name: "*"}
  Punters: {kind: submitted}

describe:
  leaderboard: {against: Punters}
  calibration: {bands: 5}
