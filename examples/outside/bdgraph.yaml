# The R package BDgraph beside our default, on three groups. BDgraph fits each group apart.
replicates: 10
data: {model: profile, nodes: 10, groups: 3, graph: random}
methods:
  - profile-bayes
  - {label: BDgraph, command: [Rscript, fit_bdgraph.R], timeout: 600, settings: {iter: 5000}}
sweep:
  data.samples: [100, 400]
