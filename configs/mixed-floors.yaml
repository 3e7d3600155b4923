# One group sits on the floor of the scale. With no differences, read `false_difference`; with six,
# read `differences_found`.
seed: 2021
replicates: 40
weights: true
data:
  model: mixed
  levels: 4
  floor: [0.75, 0.4]
  redraw_graph: true
methods:
  - {name: mixed, tolerance: 0.03}
sweep:
  data.truth: [field, latent]
  data.samples: [100, 400, 2000]
  data.differences: [0, 6]
