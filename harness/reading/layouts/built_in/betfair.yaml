# Betfair Australia's racing model: a row a runner, with its rated price and its starting price.
betfair-racing:
  credit: Betfair Australia's Automation Hub
  withheld: true
  league: racing
  forecaster: kash
  timezone: Australia/Melbourne
  date_order: dmy
  odds: decimal
  headers: [RP, WIN_RESULT, WIN_BSP]
  fixed: {market: outright}
  columns: {game: Market, start: Date, outcome: Horse}
  keep: [Track, Race]
  tally:
    winners: &won {WIN_RESULT: "1"}
    non_runners: &scratched {WIN_RESULT: "", WIN_BSP: ""}
    repeats: Horse
  rows:
    - {table: forecasts, columns: {fair_price: RP}}
    - {table: prices, fixed: {book: betfair-sp, quoted_at: close}, columns: {price: WIN_BSP}}
    - {table: results, when: *won, columns: {winner: Horse}}
    - {table: settlements, when: *scratched, fixed: {result: void}}
