# Are your simulations better than another model's, and than the books at whatever line they offer?
# Seal a row for each draw, with `predicted` and `sample`, or for each level, with `quantile`.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Are our distributions of player stats any good?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, and any results that you have seen.
seen: The model was fitted on earlier seasons. Nothing in this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [player_receptions]   # or margin, total, or any market that your stats table settles

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  rival:
    kind: submitted              # another distribution, such as last season's
  book:
    kind: market
    at: 1h

hypotheses:
  beats-rival:
    claim: The model's distributions are sharper than its rival's, and as well placed.
    forecaster: model
    against: rival
    score: crps                  # wis for quantiles
  beats-book:
    claim: At the offered lines, the model's Brier score is lower than the books'.
    forecaster: model
    against: book
    score: brier                 # the distribution answers each line, with pushes taken out
