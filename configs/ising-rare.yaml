# Rare items: about 19%, 7% and 2% of the values are 1.
seed: 2021
replicates: 20
data:
  model: ising
  nodes: 20
  groups: 4
  samples: 400
  overlap: 0.7
  redraw_graph: true
methods:
  - {name: adaptive, tolerance: 0.04}
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - sl
  - dssl
sweep:
  data.main_effect: [-2.2, -3, -4]
