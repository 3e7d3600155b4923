# Lazzerini (2021), chapter 2, Table 1: study I, undirected.
# The table gives the lasso's rates for edges (sensitivity, specificity) and circles.
seed: 2021
replicates: 100
data:
  model: profile
  reading: undirected
  nodes: 20
  groups: 5
  shifted: 4
  eligible: either
methods:
  - profile-lasso
  - {name: profile-bayes, chains: 2, tolerance: 0.07}
sweep:
  data.samples: [10, 100, 1000]
  profile-lasso.variant: [text, scripts, hybrid]
