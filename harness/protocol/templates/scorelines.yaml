# Two forecasters of exact scores, with no odds at all.
# Each gives a row for every scoreline, such as `score, 2-1, 0.09`, with the home side first.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Is our scoreline model better than its rival?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know: what each model was fitted on, and any results that you have seen.
seen: Both models were fitted on earlier seasons. No game of this sample has been played.

sample:
  league: epl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [score, 1x2]
  # The scorelines that are judged. A forecast that lacks one of them does not count.
  cells: [0-0, 0-1, 0-2, 0-3, 1-0, 1-1, 1-2, 1-3, 2-0, 2-1, 2-2, 2-3, 3-0, 3-1, 3-2, 3-3]

forecasters:
  model:
    kind: submitted              # your rows whose `forecaster` is "model"
  rival:
    kind: submitted
  # Home, draw and away, added up from scorelines. That needs rows that hold 99% of the probability,
  # so submit more of them than the cells above: up to 8-8 is usually enough.
  model-1x2: {kind: summed, of: model}
  rival-1x2: {kind: summed, of: rival}

hypotheses:
  better-scorelines:
    claim: The model's Brier score on scorelines is lower than the rival's.
    forecaster: model
    against: rival
    markets: [score]
  better-results:
    claim: The model's Brier score on home, draw and away is lower than the rival's.
    forecaster: model-1x2
    against: rival-1x2
    markets: [1x2]
    # score: rps                 # counts a draw as a near miss of either win

describe:
  calibration:
    # Narrow at the low end, where the scorelines are.
    bands: [0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1]
