# The first team is the home side. Dates are American ones, with no time.

# nfl_games.csv and its like, and the World Cup.
fivethirtyeight:
  credit: &credit FiveThirtyEight, CC BY 4.0
  forecaster: "538"
  timezone: America/New_York
  prob_scale: fraction
  headers: [prob1, prob2, prob1_outcome]
  columns: {league: [league, ""], start: date, home: team1, away: team2, game_number: [dh, ""]}
  values:
    winner: {"1": home, "0": away, "0.5": draw}
  keep: [season]
  rows:
    # A knockout match has no chance of a draw: the forecast is of who goes through.
    - &two-way
      table: forecasts
      when: &no-draw {probtie: ["", "0"]}
      fixed: {market: moneyline}
      columns: {prob: "prob{outcome}"}
      each: {outcome: {home: "1", away: "2"}}
    - &three-way
      table: forecasts
      unless: *no-draw
      fixed: {market: 1x2}
      columns: {prob: "prob{outcome}"}
      each: {outcome: {home: "1", draw: tie, away: "2"}}
    - {table: results, unless: {probtie_outcome: "1"}, columns: {winner: prob1_outcome}}
    - {table: results, when: {probtie_outcome: "1"}, fixed: {winner: draw}}

fivethirtyeight-spi:
  credit: *credit
  forecaster: "538"
  timezone: America/New_York
  prob_scale: fraction
  headers: [spi1, prob1, prob2, probtie]
  columns: {league: league, start: date, home: team1, away: team2}
  keep: [season]
  rows:
    - *two-way
    - *three-way
    - &scores {table: results, columns: {home_score: score1, away_score: score2}}

fivethirtyeight-elo:
  credit: *credit
  timezone: America/New_York
  prob_scale: fraction
  headers: [elo_prob1, qbelo_prob1]
  fixed: {league: nfl}
  columns: {start: date, home: team1, away: team2}
  keep: [season, neutral, playoff]
  rows:
    - table: forecasts
      fixed: {market: moneyline}
      columns: {prob: "{forecaster}_prob{outcome}"}
      each:
        forecaster: {elo: elo, qbelo: qbelo}
        outcome: {home: "1", away: "2"}
    - *scores
