# Can `adaptive` be trusted on weights? With flip_share 0 all groups share one model: read
# `false_difference` and `coverage`. With 0.1 some edges change sign: read `differences_found`.
seed: 2021
replicates: 100
weights: true
data:
  model: ising
  nodes: 12
  groups: 3
  graph: random
  weight: [0.6, 1.6]
  negative_share: 0.3
  main_effect: [-1, 0]
  centred: true
  redraw_graph: true
methods:
  - {name: adaptive, tolerance: 0.03}
sweep:
  data.samples: [600, [40, 150, 700]]
  data.missing: [0, 0.1]
  data.flip_share: [0, 0.1]
