# A first study, done in seconds: how well does each method recover four groups' graphs when they
# are all equal (A), all different (B), two equal pairs (C), or three equal and one apart (D)?
seed: 2021
replicates: 5
data:
  model: ising
  nodes: 10
  groups: 4
  samples: 100        # rows in each group
  graph: path
methods:
  - {name: adaptive, tolerance: 0.04}
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - sl
  - dssl
sweep:
  data.scenario: [A, B, C, D]
