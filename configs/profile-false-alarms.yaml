# Groups that share one model. Read the metrics `false_difference`, `coverage` and `false_edges`.
seed: 2021
replicates: 40
weights: true
data:
  model: profile
  shifted: 0
  redraw_graph: true
methods:
  - {name: profile-bayes, chains: 2, tolerance: 0.04}
sweep:
  data.graph: [empty, random]
  data.samples: [[100, 100, 100], [20, 500]]
  data.missing: [0, 0.1]
  data.skew: [0, 1]
