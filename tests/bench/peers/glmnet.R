# Usage: glmnet.R DATA.csv sl|dssl SECONDS
# Times glmnet's default path, whose tolerance is looser than graphsel's, on nodes in random order
# until SECONDS have passed. Prints the CPU seconds scaled to all nodes, and how many were run.
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1], check.names = FALSE)
suppressMessages(library(glmnet))
groups <- lapply(split(data[-1], data$group), function(frame) as.matrix(frame) + 0)
p <- ncol(data) - 1

# glmnet refuses a response with fewer than two of either value.
path_seconds <- function(x, y) {
  if (min(sum(y), sum(1 - y)) < 2) return(0)
  force(x)
  sum(system.time(suppressWarnings(glmnet(x, y, family = "binomial")), gcFirst = FALSE)[1:2])
}
separate <- function(r) sum(sapply(groups, function(z) path_seconds(z[, -r], z[, r])))
stacked <- function(r) {
  blocks <- lapply(groups, function(z) { z <- scale(z[, -r]); z[is.nan(z)] <- 0; z })
  design <- cbind(Matrix(do.call(rbind, blocks), sparse = TRUE), bdiag(blocks))
  path_seconds(design, unlist(lapply(groups, function(z) z[, r])))
}
node_seconds <- if (arguments[2] == "dssl") stacked else separate

set.seed(1)
warm_up <- path_seconds(matrix(rnorm(200), 50), rep(0:1, 25))
seconds <- c()
for (r in sample(p)) {
  seconds <- c(seconds, node_seconds(r))
  if (sum(seconds) > as.numeric(arguments[3])) break
}
write.csv(data.frame(seconds = p * mean(seconds), nodes = length(seconds)), row.names = FALSE)
