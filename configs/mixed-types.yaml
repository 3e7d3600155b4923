# Four columns of each type in two equally dependent groups, with a confounder and gaps. Read `mcc`,
# `false_edges` and `false_difference`.
seed: 2021
replicates: 20
weights: true
data:
  model: mixed
  nominal: 4
  binary: 4
  counts: 4
  continuous: 4
  skew: 0.7
  floor: [0.5, 0.3]
  redraw_graph: true
methods:
  - {name: mixed, tolerance: 0.03}
sweep:
  data.truth: [field, latent]
  data.confounders: [0, 1]
  data.missing: [0, 0.15]
