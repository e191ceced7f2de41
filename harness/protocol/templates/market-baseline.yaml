# How much does the market know? It is set beside a coin, and beside knowing only who is favoured.
# This needs games, prices and results, and no forecasts of your own.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: How much does the market know beyond who is favoured?

# This study looks back, so every page says "exploratory". To run it forward, change the mode
# and give the favourite a `rate`.
mode: retrospective

# Say what you already know about these games.
seen: The games have been played, and their results are public.

sample:
  league: [nfl]                  # list several, and the report gives each a row
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]
  # where: {game_type: [REG]}    # keep some values of any column of your games table

forecasters:
  market:
    kind: market
    at: close                    # or open, or a lead such as 1h
    devig: proportional          # how the books' fee is removed
  favourite:
    kind: favourite              # gives every favourite the same probability
    of: market
    # rate: 0.67                 # without this, the rate at which favourites won in the sample
  coin:
    kind: constant
    prob: 0.5

hypotheses:
  beats-favourite:
    claim: The market's Brier score is lower than that of knowing only who is favoured.
    forecaster: market
    against: favourite
    expect: better

describe:
  by: [league]
  decomposition: true            # splits each Brier score into reliability and resolution
