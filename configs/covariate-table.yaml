# The comparison of Consonni, La Rocca and Peluso (2017), with their training sample and edge prior.
# Their figures count the diagonal: compare mcc_with_diagonal and sensitivity_with_diagonal.
# Under those priors the chains can stay apart for long, so their length is fixed.
seed: 2017
replicates: 20
data:
  model: covariate
  design: published
methods:
  - {name: obfbf, training: literal, edge_b: 1, max_predictors: 12, chains: 2, sweeps: 400}
  - {name: obfbf, label: obfbf-default, tolerance: 0.03}
  - {name: hypert, predictors: shared, edge_b: 1, chains: 2, sweeps: 400}
  - antac
  - glasso
  - condit
  - lowrank
sweep:
  data.nodes: [30, 60, 120, 150]
