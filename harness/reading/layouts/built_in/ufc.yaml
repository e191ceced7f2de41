# The Ultimate UFC Dataset, under its newer headers and its older ones. Red is not a home side.
ufc:
  credit: The Ultimate UFC Dataset, CC BY 4.0
  league: ufc
  timezone: America/New_York
  odds: american
  sides: none
  columns: {start: Date, home: [RedFighter, R_fighter], away: [BlueFighter, B_fighter]}
  values:
    winner: {Red: home, Blue: away}
  keep: [Location, Country, TitleBout, title_bout, WeightClass, weight_class, Gender]
  rows:
    - {table: results, unless: &void {Winner: [No Contest, NC]}, columns: {winner: Winner}}
    - {table: results, when: *void, fixed: {status: no contest}}
    - table: prices
      fixed: {market: moneyline, book: ufc-dataset, quoted_at: close}
      columns: {price: "{outcome}Odds"}
      each: {outcome: {home: [Red, R_], away: [Blue, B_]}}
