title: A test
seen: Nothing.
sample:
  league: test
  from: '2025-09-01'
  to: '2025-09-14'
forecasters:
  services:
    kind: submitted
    name: '*'
  market:
    kind: market
    at: 1h
hypotheses: {}
describe:
  leaderboard: true
