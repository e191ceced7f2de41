# Do your picks get better prices than the market closes at?
# Add each pick as a forecast with its `price`, together with the books' prices at that moment.
# Seal prices again in the last three hours before each game, for the close.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Do our picks beat the closing line?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the picks are based on, and any results that you have seen.
seen: The way of picking was chosen on earlier seasons. No game of this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]

forecasters:
  picks:
    kind: submitted              # your rows whose `forecaster` is "picks"
  market:
    kind: market
    at: forecast                 # a pick is paid at no more than the best quote when it was sealed
    devig: power                 # `proportional` makes long shots look better than they are

hypotheses:
  beats-close:
    claim: The picks are made at prices above the fair closing price.
    forecaster: picks
    against: market
    score: clv                   # price × fair closing probability − 1
    expect: better
