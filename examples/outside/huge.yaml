# The R package huge beside two methods of ours, on one Gaussian graph.
replicates: 10
data: {model: profile, nodes: 10, groups: 1, shifted: 0, graph: random}
methods:
  - profile-bayes
  - glasso
  - {label: huge, command: [Rscript, fit_huge.R], settings: {nlambda: 20}}
sweep:
  data.samples: [100, 400]
  huge.method: [mb, glasso]
