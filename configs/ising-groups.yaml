# From one group to twenty. `bal` is left out because it takes at most twelve.
seed: 2021
replicates: 20
data:
  model: ising
  nodes: 20
  samples: 100
  overlap: 0.7
  redraw_graph: true
methods:
  - {name: adaptive, tolerance: 0.04}
  - {name: ba, tolerance: 0.04}
  - sl
  - dssl
sweep:
  data.groups: [1, 2, 20]
