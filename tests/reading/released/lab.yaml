# It names no time zone, which the release took for UTC.
formats:
  mine:
    forecaster: mine
    columns: {game: Id, home_prob: Model}
    keep: [Tier]
