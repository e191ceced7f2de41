title: A test
seen: Nothing.
sample:
  league: test
  from: '2025-09-01'
  to: '2025-09-14'
forecasters:
  model:
    kind: submitted
  market:
    kind: market
    at: 1h
hypotheses:
  claim:
    claim: The model is better.
    forecaster: model
    against: market
    score: log
