# A price's header is the book's prefix, then C if it is a closing price, then the outcome.

# The main leagues of every era, and fixtures.csv.
football-data:
  credit: &credit football-data.co.uk, free for private use only
  withheld: true
  timezone: Europe/London
  clock_change: earlier
  date_order: dmy
  odds: decimal
  columns:
    league: Div
    start: &start [Date + Time, Date]
    home: [HomeTeam, HT]
    away: [AwayTeam, AT]
  leave_out:
    rows with no match: {Date: ""}
  rows:
    - &results
      table: results
      columns: {home_score: [FTHG, HG], away_score: [FTAG, AG], home_score_h1: [HTHG, ""], away_score_h1: [HTAG, ""]}
    - &early
      table: prices
      fixed: {market: 1x2, quoted_at: pre}
      columns: {price: "{book}{outcome}"}
      each: &three-way
        book: &books
          1xbet: 1XB
          avg: [Avg, BbAv]
          bet365: B365
          betfair: BF
          betfair-exchange: BFE
          betfred: BFD
          betmgm: BMGM
          betvictor: [BV, VC]
          blue-square: BS
          bwin: BW
          coral: CL
          gamebookers: GB
          interwetten: IW
          ladbrokes: LB
          max: [Max, BbMx]
          paddy-power: PP
          pinnacle: [PS, P]
          sky-bet: SKB
          sporting-odds: SO
          sportingbet: SB
          stan-james: SJ
          stanleybet: SY
          william-hill: WH
        outcome: {home: H, draw: D, away: A}
    - table: prices
      fixed: {market: 1x2, quoted_at: close}
      columns: {price: "{book}C{outcome}"}
      each: *three-way
    - table: prices
      fixed: {market: total, line: "2.5", quoted_at: pre}
      columns: {price: "{book}{outcome}2.5"}
      each: &totals {book: *books, outcome: {over: ">", under: "<"}}
    - table: prices
      fixed: {market: total, line: "2.5", quoted_at: close}
      columns: {price: "{book}C{outcome}2.5"}
      each: *totals
    - table: prices
      fixed: {market: spread, quoted_at: pre}
      columns: {price: "{book}AH{outcome}", home_line: ["{book}AH", AHh, BbAHh]}
      each: &handicaps {book: *books, outcome: {home: H, away: A}}
    - table: prices
      fixed: {market: spread, quoted_at: close}
      columns: {price: "{book}CAH{outcome}", home_line: AHCh}
      each: *handicaps

# The extra leagues have closing prices only, which older copies head without the C.
football-data-extra:
  credit: *credit
  withheld: true
  timezone: Europe/London
  clock_change: earlier
  date_order: dmy
  odds: decimal
  headers: [HG, AG]
  # Brazil's league is called Serie A too.
  columns: &extra {league: Country + League, start: *start, home: Home, away: Away}
  keep: [Season]
  rows:
    - *results
    - table: prices
      fixed: {market: 1x2, quoted_at: close}
      columns: {price: ["{book}C{outcome}", "{book}{outcome}"]}
      each: *three-way

football-data-extra-fixtures:
  credit: *credit
  withheld: true
  timezone: Europe/London
  clock_change: earlier
  date_order: dmy
  odds: decimal
  headers: [AvgH]
  columns: *extra
  rows:
    - *early
