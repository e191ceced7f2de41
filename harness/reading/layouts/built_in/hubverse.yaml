# A place and week is a new question at each horizon, which closes on that round's reference date.

hubverse:
  league: hubverse
  timezone: America/New_York
  headers: [output_type, output_type_id]
  columns:
    game: &question location + target_end_date + horizon
    start: [reference_date, origin_date]
    end: target_end_date
    market: target
    forecaster: [model_id, ""]
    predicted: value
  keep: [location, horizon, reference_date, target_end_date]
  leave_out:
    rows with no target date: {target_end_date: ""}
    weeks that had already ended: {horizon: "-*"}
    categories and means: {output_type: [pmf, cdf, mean]}
  rows:
    - {table: forecasts, when: {output_type: quantile}, columns: {quantile: output_type_id}}
    - {table: forecasts, when: {output_type: sample}, columns: {sample: output_type_id}}
    - {table: forecasts, unless: {output_type: [quantile, sample]}}

# What was observed settles that week's question at every horizon.
hubverse-target:
  repeat: &horizons {horizon: ["0", "1", "2", "3", "4"]}
  columns:
    game: [*question, location + date + horizon]
    market: target
    value: observation
  rows: [{table: stats}]

hubverse-flusight:
  headers: [weekly_rate]
  repeat: *horizons
  fixed: {market: wk inc flu hosp}
  columns: {game: location + date + horizon, value: value}
  rows: [{table: stats}]
