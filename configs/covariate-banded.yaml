# A design with enough signal to rank the methods, each at its defaults.
seed: 2017
replicates: 40
data:
  model: covariate
  design: banded
methods:
  - {name: profile-bayes, tolerance: 0.03}
  - {name: obfbf, tolerance: 0.03}
  - {name: hypert, tolerance: 0.03}
  - antac
  - glasso
  - condit
  - lowrank
