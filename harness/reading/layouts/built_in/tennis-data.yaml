# A price's header is the book's prefix, then W for the winner or L for the loser.
# No score is read: totals and handicaps count games, and the side with more games can lose.

tennis-data:
  credit: tennis-data.co.uk, free for private use only
  withheld: true
  league: atp
  timezone: UTC
  date_order: dmy
  odds: decimal
  headers: [ATP, Tournament]
  columns: {start: Date, home: Winner, away: Loser, winner: Winner, status: Comment}
  values:
    status: {Awarded: retired, Disqualified: retired, Rrtired: retired, Sched: scheduled}
  keep: [Location, Tournament, Series, Tier, Court, Surface, Round, Best of]
  rows:
    - table: results
    - table: prices
      fixed: {market: moneyline, quoted_at: close}
      columns: {price: "{book}{outcome}"}
      each:
        book:
          avg: Avg
          bet365: B365
          betfair-exchange: BFE
          bwin: B&W
          centrebet: CB
          expekt: EX
          gamebookers: GB
          interwetten: IW
          ladbrokes: LB
          max: Max
          pinnacle: PS
          sportingbet: SB
          stan-james: SJ
          unibet: UB
        outcome: {home: W, away: L}

tennis-data-wta:
  like: tennis-data
  league: wta
  headers: [WTA, Tournament]
