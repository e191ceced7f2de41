# Is your model more accurate than one book on player props?
# A game's props go right or wrong together, so the test counts games and not props.
# The report shows the plain standard error beside the honest one.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does our model beat the book on player props?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, and any results that you have seen.
seen: The model was fitted on earlier seasons. No game of this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  # Any market that your stats table settles. These are The Odds API's names.
  markets: [player_pass_yds, player_rush_yds, player_reception_yds]

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  book:
    kind: market
    books: [draftkings]          # as your prices table spells it
    at: 1h                       # forecast the line on offer then; `harness board` lists the lines
    devig: proportional          # how the book's fee is removed

hypotheses:
  beats-book:
    claim: The model's Brier score on props is lower than the book's.
    forecaster: model
    against: book
    score: brier
    expect: better

# The verdict comes after the last day, and needs at least 30 games however many props they hold.
# stop: {sequential: true}       # or as soon as the evidence allows

describe:
  by: [market]
