# Two equal groups whose latent rows are multivariate t. Read `false_difference` and `false_edges`.
seed: 2021
replicates: 40
weights: true
data:
  model: mixed
  truth: latent
  tail_df: 3
  redraw_graph: true
methods:
  - {name: mixed, tolerance: 0.03}
sweep:
  data.continuous: [0, 10]
  data.samples: [400, 2000]
