squiggle-games:
  credit: &credit Squiggle (squiggle.com.au) and the modellers it lists
  timezone: Australia/Melbourne
  headers: [roundname]
  fixed: {league: afl}
  columns: {game: game_id, start: date, home: home_team, away: away_team}
  keep: [year, round, roundname, venue, is_final, is_grand_final]
  rows:
    # A game that has not started stands at 0-0.
    - table: results
      columns: {home_score: home_score, away_score: away_score}
      unless: &not-started {home_score: "0", away_score: "0"}
    - {table: results, when: *not-started, fixed: {status: scheduled}}

squiggle-tips:
  credit: *credit
  prob_scale: percent
  fixed: {league: afl}
  columns: {game: [game_id, gameid], forecaster: source}
  rows:
    - {table: forecasts, fixed: {market: moneyline, outcome: home}, columns: {prob: hconfidence}}
    - {table: forecasts, columns: {predicted: "{market}"}, each: {market: {margin: hmargin}}}
