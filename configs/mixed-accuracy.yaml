# Twenty five-level items in two equal groups, under each truth. Read `mcc`, `coverage` and `converged`.
seed: 2021
replicates: 20
weights: true
data:
  model: mixed
  redraw_graph: true
methods: [mixed]
sweep:
  data.truth: [field, latent]
  data.samples: [100, 400, 2000]
