# The figures of Consonni, La Rocca and Peluso (2017): ROC curves at 200 rows, the recovery of the
# predictors (predictor_mcc, predictors_exact), and seconds against the number of candidates.
seed: 2017
replicates: 20
data:
  model: covariate
  design: sparse
  nodes: 30
methods:
  - {name: obfbf, tolerance: 0.03}
  - {name: hypert, tolerance: 0.03}
  - antac
  - {name: glasso, path: full}
  - {name: condit, path: full}
  - {name: lowrank, path: full}
sweep:
  data.samples: [50, 200]
  data.covariates: [25, 50, 100, 200]
