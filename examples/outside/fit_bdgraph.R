# The package BDgraph: birth-death MCMC, which gives each pair a posterior probability.
library(graphsel)
library(BDgraph)

graphsel_serve(function(data, iter) {
  fit <- bdgraph(scale(data), method = "ggm", iter = iter, cores = 1, verbose = FALSE)
  list(probability = plinks(fit, round = 10))
})
