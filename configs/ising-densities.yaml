# Groups whose graphs differ in density: unrelated (0), or around a common core (1).
seed: 2021
replicates: 20
data:
  model: ising
  nodes: 20
  groups: 4
  samples: 300
  graph: random
  density: [0.02, 0.05, 0.1, 0.2]
  weight: [0.7, 1.7]
  negative_share: 0.4
  main_effect: [-1, 0]
  centred: true
  redraw_graph: true
methods:
  - {name: adaptive, tolerance: 0.04}
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - sl
  - dssl
sweep:
  data.overlap: [0, 1]
