# Is your predicted margin closer to the result than the spread is?
# Seal a number for each game: market `margin`, with home less away under `predicted`.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Does our model predict the margin better than the spread?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what the model was fitted on, and any results that you have seen.
seen: The model was fitted on earlier seasons. Nothing in this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [margin]              # or total, or a prop

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  spread:
    kind: line                   # the median of the books' main lines, as a predicted margin
    at: 1h                       # an hour before the start, so your forecasts are due by then too

hypotheses:
  closer:
    claim: The model's absolute error is lower than the spread's.
    forecaster: model
    against: spread
    score: absolute              # or squared
    expect: better               # or no_worse with, say, `margin: 0.5`

# stop: {planned: 272}           # the games you expect, if no schedule is sealed yet: it adds power
