# No edges at all. Read the metric `false_edges`: MCC is 0 by convention when nothing is true.
seed: 2021
replicates: 100
data:
  model: ising
  graph: empty
  groups: 4
  samples: 200
  redraw_graph: true
methods:
  - {name: adaptive, tolerance: 0.04}
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - sl
  - dssl
sweep:
  data.nodes: [10, 50]
