# How much the published Bayesian methods depend on their priors, on the data of study I with two
# equal pairs of groups. `adaptive` has nothing to set. Each label sweeps one setting.
seed: 2021
replicates: 10
data:
  model: ising
  nodes: 10
  groups: 4
  samples: 100
  scenario: C
  sampler: sequential
methods:
  - {name: ba, tolerance: 0.04}
  - {name: bal, tolerance: 0.04}
  - {name: be, tolerance: 0.04}
  - {name: adaptive, tolerance: 0.04}
sweep:
  ba.edge_prior: [0.05, 0.2, 0.5]
  bal.slab_variance: [0.5, 2, 10]
  be.prior_count: [0.02, 1, 4]
