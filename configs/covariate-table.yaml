# The comparison of Consonni, La Rocca and Peluso (2017), with their training sample and edge prior.
# Their figures count the diagonal: compare mcc_with_diagonal and sensitivity_with_diagonal.
seed: 2017
replicates: 20
data:
  model: covariate
  design: published
methods:
  - {name: obfbf, training: literal, edge_b: 1, tolerance: 0.03}
  - {name: obfbf, label: obfbf-default, tolerance: 0.03}
  - {name: hypert, edge_b: 1, tolerance: 0.03}
  - antac
  - glasso
  - condit
  - lowrank
sweep:
  data.nodes: [30, 60, 120, 150]
