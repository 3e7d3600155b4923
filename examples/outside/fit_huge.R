# The package huge: a path of graphs, of which its rotation criterion chooses one.
library(graphsel)
library(huge)

graphsel_serve(function(data, method, nlambda) {
  path <- huge(data, method = method, nlambda = nlambda, verbose = FALSE)
  chosen <- huge.select(path, criterion = "ric", verbose = FALSE)
  # A pair that stays for more of the path ranks higher.
  list(selected = chosen$refit != 0, score = Reduce(`+`, path$path))
})
