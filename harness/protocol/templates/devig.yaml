# A book's prices add up to more than 100%. Which way of removing that fee gives the best probabilities?
# This needs games, prices and results, and no forecasts of your own.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Which way of removing the fee is the most accurate?

# This study looks back, so every page says "exploratory". Use forward for games yet to be played.
mode: retrospective

# Say what you already know, and which games the offset below was fitted on.
seen: The games have been played. The offset was not fitted on them.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]           # two-way markets only, for the offset

# The same closing prices, three ways. The other methods are power, shin and odds_ratio.
forecasters:
  proportional:                  # overround-equalising: scales both sides down
    kind: market
    at: close
    devig: proportional
  additive:                      # risk-equalising: takes the same amount from each side
    kind: market
    at: close
    devig: additive
  offset:                        # LPSO: takes a fixed amount from the home side
    kind: market
    at: close
    devig: {offset: 0.02}        # fit it on earlier games with harness.odds.fit_offset

hypotheses:
  additive-differs:
    claim: Additive and proportional probabilities differ in Brier score.
    forecaster: additive
    against: proportional
    expect: different
  offset-differs:
    claim: Offset and proportional probabilities differ in Brier score.
    forecaster: offset
    against: proportional
    expect: different

describe:
  beta_grid: {max: 30}           # the best method under each beta score, with α and β from 0 to this
  calibration:
    bands: [0, 0.2, 0.35, 0.5, 0.65, 0.8, 1]   # your own edges, or a number of equal bands
