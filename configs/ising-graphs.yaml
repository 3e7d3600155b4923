# Hubs, grids and random graphs, with weights of mixed size, and of one sign or both.
seed: 2021
replicates: 10
data:
  model: ising
  nodes: 30
  groups: 4
  samples: 200
  overlap: 0.7
  weight: [0.7, 1.7]
  main_effect: [-1, 0]
  centred: true       # or a node with many neighbours would hardly ever be 0
  redraw_graph: true
methods:
  - {name: adaptive, tolerance: 0.04}
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - sl
  - dssl
sweep:
  data.graph: [hub, grid, random, scale-free]
  data.negative_share: [0, 0.5]
