# Usage: gwishart.R GRAPH P N DENSITY DATA.csv TRUTH.csv
# Writes one data set from BDgraph's simulator, whose precision matrix is G-Wishart, and its graph.
arguments <- commandArgs(TRUE)
p <- as.integer(arguments[2])
set.seed(1)
drawn <- BDgraph::bdgraph.sim(p = p, n = as.integer(arguments[3]), graph = arguments[1],
                              prob = as.numeric(arguments[4]))
names <- paste0("v", 1:p)
write.csv(setNames(data.frame(drawn$data), names), arguments[5], row.names = FALSE)
edges <- which(unclass(drawn$G) == 1 & upper.tri(diag(p)), arr.ind = TRUE)
write.csv(data.frame(group = "all", from = names[edges[, 1]], to = names[edges[, 2]]),
          arguments[6], row.names = FALSE)
