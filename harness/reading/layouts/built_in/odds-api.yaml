# The layouts of The Odds API's spreadsheet scripts. None names the league.

odds-api-odds:
  credit: &credit The Odds API (the-odds-api.com)
  withheld: true
  timezone: UTC
  headers: [label_1, odd_1, label_2, odd_2]
  columns: &quotes
    game: [id, game_id]
    league: [sport_key, ""]
    start: commence_time
    home: home_team
    away: away_team
    book: bookmaker
    quoted_at: last_update
    market: market
  values: &markets
    market: {h2h_3_way: 1x2, alternate_spreads: spread, alternate_totals: total,
      alternate_spreads_h1: spread_h1, alternate_totals_h1: total_h1}
  leave_out: &other-markets
    lay prices: {market: "*_lay"}
    markets that no table settles:
      market: [outrights, draw_no_bet, double_chance, "*team_totals*", "*_q1", "*_q2", "*_q3", "*_q4", "*_h2",
        "*_p1", "*_p2", "*_p3", "*_innings"]
  rows:
    - {table: prices, columns: {outcome: label_1, price: odd_1, line: [point_1, ""]}}
    - {table: prices, columns: {outcome: label_2, price: odd_2, line: [point_2, ""]}}
    - {table: prices, columns: {price: odd_draw}, fixed: {outcome: draw}, unless: {odd_draw: ""}}

odds-api-loop:
  credit: *credit
  withheld: true
  timezone: UTC
  headers: [home_odd, away_odd]
  columns: *quotes
  values: *markets
  leave_out: *other-markets
  rows:
    - table: prices
      unless: &totals {market: ["*totals", "*totals_h1"]}
      columns: &side {price: "{outcome}_odd", line: ["{outcome}_point", ""]}
      each: {outcome: {home: home, away: away}}
    - {table: prices, when: *totals, columns: *side, each: {outcome: {over: home, under: away}}}
    - {table: prices, columns: {price: draw_odd}, fixed: {outcome: draw}, unless: {draw_odd: ""}}

# The props script, and the exports that have a row an outcome.
odds-api-props:
  credit: *credit
  withheld: true
  timezone: UTC
  headers: [label, price]
  columns: *quotes
  values: *markets
  leave_out: *other-markets
  rows:
    - table: prices
      columns: {outcome: label, price: price, subject: [description, ""], line: [point, ""]}

odds-api-scores:
  credit: *credit
  withheld: true
  timezone: UTC
  columns:
    game: [id, game_id]
    league: [sport_key, ""]
    start: commence_time
    home: home_team
    away: away_team
    home_score: home_score
    away_score: away_score
    status: completed
  values:
    status: {"true": final, "false": live}
  rows:
    - table: results
