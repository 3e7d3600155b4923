# Groups of very unequal size, in which the small ones have most to gain from the others.
seed: 2021
replicates: 20
data:
  model: ising
  nodes: 20
  groups: 4
  samples: [40, 100, 300, 700]
  redraw_graph: true
methods:
  - {name: adaptive, tolerance: 0.04}
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - sl
  - dssl
sweep:
  data.overlap: [0, 0.7, 1]
