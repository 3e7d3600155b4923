# Study II on a new random graph in each replicate, with entries of mixed size and sign.
seed: 2021
replicates: 20
data:
  model: profile
  reading: undirected
  graph: random
  shifted: 10
  eligible: both
  redraw_graph: true
methods:
  - profile-lasso
  - {name: profile-bayes, chains: 2, tolerance: 0.07}
sweep:
  data.samples: [10, 100, 1000]
