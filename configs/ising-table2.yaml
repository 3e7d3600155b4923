# Simulation study II of Lazzerini (2021), chapter 3, Table 2, with `adaptive` added.
# docs/ising-published.md sets the results beside the published ones.
seed: 2021
replicates: 10
data:
  model: ising
  nodes: 50
  groups: 4
  samples: 200
  graph: path
  sampler: sequential   # as the published data were drawn
# One chain to a Monte Carlo error of 0.04, in the least certain edge, is enough for averages of MCC.
methods:
  - sl
  - dssl
  - {name: ba, slab_variance: 10, edge_prior: 0.1, chains: 1, tolerance: 0.04}
  - {name: bal, slab_variance: 10, chains: 1, tolerance: 0.04}
  - {name: adaptive, chains: 1, tolerance: 0.04}
sweep:
  data.scenario: [A, B, C, D]
