# What `harness board` wrote, once a model has filled in `prob` or `predicted`.
board:
  headers: [market_prob]
  games: false
  columns:
    game: [game, ""]
    league: [league, ""]
    start: [start, ""]
    home: [home, ""]
    away: [away, ""]
    market: market
    subject: [subject, ""]
    line: [line, ""]
    outcome: [outcome, ""]
    forecaster: [forecaster, ""]
    prob: prob
    predicted: [predicted, ""]
    quantile: [quantile, ""]
    sample: [sample, ""]
    stake: [stake, ""]
    made_at: [made_at, ""]
    price: [price, ""]
    confidence: [confidence, ""]
  rows:
    - table: forecasts
