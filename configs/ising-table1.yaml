# Simulation study I of Lazzerini (2021), chapter 3, Table 1, with `adaptive` added.
# docs/ising-published.md sets the results beside the published ones.
seed: 2021
replicates: 10
data:
  model: ising
  nodes: 10
  groups: 4
  samples: 100
  graph: path
  sampler: sequential   # as the published data were drawn
# A Monte Carlo error of 0.04, in the least certain edge, is enough for averages of MCC.
methods:
  - sl
  - dssl
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - {name: be, chains: 2, tolerance: 0.04}
  - {name: bel, chains: 2, tolerance: 0.04}
  - {name: be, label: be-0.02, prior_count: 0.02, tolerance: 0.04}     # the published prior
  - {name: bel, label: bel-0.02, prior_count: 0.02, tolerance: 0.04}
  - {name: adaptive, tolerance: 0.04}
sweep:
  data.scenario: [A, B, C, D]
