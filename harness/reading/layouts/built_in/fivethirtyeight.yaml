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

fivethirtyeight-governors:
  credit: *credit
  league: governors
  forecaster: "538"
  timezone: America/New_York
  prob_scale: fraction
  headers: [probwin, probwin_outcome]
  fixed: {market: outright}
  columns:
    game: [year + state + office + district + special, year + state + office + special]
    start: election_date
    made_at: forecast_date
    forecaster: forecast_type
    prob: probwin
  values:
    # The last forecast was published before election day's first polls closed.
    made_at: {2010-11-02: 2010-11-02 12:00, 2018-11-06: 2018-11-06 12:00, 2022-11-08: 2022-11-08 12:00}
    start: {2010-11-02: 2010-11-02 18:00, 2018-11-06: 2018-11-06 18:00, 2022-11-08: 2022-11-08 18:00}
    outcome: &parties {D: Democrat, R: Republican, I: Independent}
    winner: *parties
  keep: [year, state, office, party]
  rows:
    - {table: forecasts, unless: &unnamed {candidate: ""}, columns: {outcome: candidate}}
    - {table: results, when: {probwin_outcome: "1"}, unless: *unnamed, columns: {winner: candidate}}
    # The oldest races give only each candidate's party.
    - {table: forecasts, when: *unnamed, columns: {outcome: party}}
    - {table: results, when: {probwin_outcome: "1", candidate: ""}, columns: {winner: party}}

fivethirtyeight-midterms:
  credit: *credit
  league: midterms
  timezone: America/New_York
  date_order: mdy
  prob_scale: fraction
  fixed: {market: democrat_wins, outcome: "yes"}
  columns:
    game: cycle + race
    start: forecastdate
    forecaster: version
    prob: Democrat_WinProbability
    value: Democrat_Won
  split: {race: state-seat}
  keep: [state, seat, branch, category, uncalled]
  rows: [{table: forecasts}, {table: stats}]
