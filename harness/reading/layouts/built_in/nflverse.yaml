nflverse:
  credit: &credit nflverse (Lee Sharpe and contributors), CC BY 4.0
  timezone: America/New_York
  odds: american
  headers: [game_type]
  fixed: {league: nfl, book: nflverse}
  columns:
    game: game_id
    start: [gameday + gametime, gameday]
    home: home_team
    away: away_team
  keep: [season, game_type, week, weekday, location, div_game, roof, surface, stadium, home_rest, away_rest]
  rows:
    - table: results
      columns: {home_score: home_score, away_score: away_score}
    # The file's lines are closing lines only once the game has been played.
    - table: prices
      unless: &unplayed {home_score: ""}
      fixed: {market: moneyline, quoted_at: close}
      columns: &moneyline {price: "{outcome}_moneyline"}
      each: &sides {outcome: {home: home, away: away}}
    - table: prices
      unless: *unplayed
      fixed: {market: spread, quoted_at: close}
      # spread_line is positive when the home side is favoured, the reverse of its handicap.
      columns: &spread {price: "{outcome}_spread_odds", home_line: -spread_line}
      each: *sides
    - table: prices
      unless: *unplayed
      fixed: {market: total, quoted_at: close}
      columns: &total {price: "{outcome}_odds", line: total_line}
      each: &totals {outcome: {over: over, under: under}}
    - {table: prices, when: *unplayed, fixed: {market: moneyline, quoted_at: pre}, columns: *moneyline, each: *sides}
    - {table: prices, when: *unplayed, fixed: {market: spread, quoted_at: pre}, columns: *spread, each: *sides}
    - {table: prices, when: *unplayed, fixed: {market: total, quoted_at: pre}, columns: *total, each: *totals}

nflverse-stats:
  credit: *credit
  headers: [passing_yards]
  fixed: {league: nfl}
  columns: {game: game_id, subject: player_display_name, subject_id: player_id}
  leave_out:
    rows for no player: {player_display_name: ""}
  rows:
    - table: stats
      columns: {value: "{market}"}
      each:
        market:
          player_pass_attempts: attempts
          player_pass_completions: completions
          player_pass_yds: passing_yards
          player_pass_tds: passing_tds
          player_pass_interceptions: [passing_interceptions, interceptions]
          player_rush_attempts: carries
          player_rush_yds: rushing_yards
          player_rush_tds: rushing_tds
          player_receptions: receptions
          player_reception_yds: receiving_yards
          player_reception_tds: receiving_tds
          player_pass_rush_yds: passing_yards + rushing_yards
          player_rush_reception_yds: rushing_yards + receiving_yards
          player_rush_reception_tds: rushing_tds + receiving_tds
          player_pass_rush_reception_yds: passing_yards + rushing_yards + receiving_yards
          player_pass_rush_reception_tds: passing_tds + rushing_tds + receiving_tds
          player_anytime_td:
            - rushing_tds + receiving_tds + special_teams_tds + def_tds + fumble_recovery_tds
            - rushing_tds + receiving_tds + special_teams_tds
            - rushing_tds + receiving_tds
          player_field_goals: fg_made
          player_pats: pat_made
          player_kicking_points: fg_made + fg_made + fg_made + pat_made
          player_sacks: def_sacks
          player_defensive_interceptions: def_interceptions

nflverse-snaps:
  credit: nflverse, from Pro Football Reference, CC BY 4.0
  fixed: {league: nfl, market: "*"}
  columns:
    game: game_id
    subject: player
    subject_id: [pfr_player_id, ""]
    played: offense_snaps + defense_snaps + st_snaps
  rows:
    - table: stats
