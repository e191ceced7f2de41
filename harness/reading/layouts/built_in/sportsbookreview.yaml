# Two rows a game, the visitor's first. Dates have no year, and no file names its league.

# Basketball and American football.
sportsbookreview:
  credit: &credit Sportsbook Reviews Online
  withheld: true
  timezone: America/New_York
  date_order: mdy
  odds: american
  headers: [Rot, ML]
  two_rows: {home: {VH: H}, away: {VH: V}, lines: [Open, Close]}
  columns: {start: Date, home: home Team, away: away Team}
  rows:
    - table: results
      columns:
        home_score: home Final
        away_score: away Final
        # College basketball has halves, and the others have quarters.
        home_score_h1: [home 1st + home 2nd, ""]
        away_score_h1: [away 1st + away 2nd, ""]
      unless: &halves {home 3rd: ""}
    - table: results
      when: *halves
      columns:
        home_score: home Final
        away_score: away Final
        home_score_h1: [home 1st, ""]
        away_score_h1: [away 1st, ""]
    - table: prices
      fixed: {market: moneyline, book: sbr, quoted_at: close}
      columns: {price: "{outcome} ML"}
      each: {outcome: &sides {home: home, away: away}}
    # The file has lines but not their prices.
    - table: prices
      fixed: {market: spread, book: sbr}
      columns: {home_line: "{quoted_at} spread"}
      each: {quoted_at: &times {open: Open, close: Close}, outcome: *sides}
    - table: prices
      fixed: {market: total, book: sbr}
      columns: {line: "{quoted_at} total"}
      each: {quoted_at: *times, outcome: {over: over, under: under}}

# In hockey and baseball, Open and Close are moneylines.
sportsbookreview-nhl:
  credit: *credit
  withheld: true
  league: nhl
  timezone: America/New_York
  date_order: mdy
  odds: american
  headers: [Rot, PuckLine]
  two_rows: {home: {VH: H}, away: {VH: V}}
  columns: {start: Date, home: home Team, away: away Team}
  rows:
    - table: results
      columns:
        home_score: home Final
        away_score: away Final
        home_score_regulation: home 1st + home 2nd + home 3rd
        away_score_regulation: away 1st + away 2nd + away 3rd
    - &moneylines
      table: prices
      fixed: {market: moneyline, book: sbr}
      columns: {price: "{outcome} {quoted_at}"}
      each: {quoted_at: *times, outcome: *sides}

sportsbookreview-mlb:
  like: sportsbookreview-nhl
  league: mlb
  headers: [Rot, Pitcher]
  rows:
    - {table: results, unless: &short {away 9th: x}, columns: &final {home_score: home Final, away_score: away Final}}
    - {table: results, when: *short, fixed: {ending: shortened}, columns: *final}
    - *moneylines
