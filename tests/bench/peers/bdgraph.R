# Usage: bdgraph.R DATA.csv METHOD JUMP SECONDS LIMIT      (JUMP 0 is BDgraph's default)
# Runs bdgraph.mpl, or for gcgm bdgraph with every column taken as ordered, with two seeds on as many
# groups as fit in about SECONDS for each seed, and at least one. Prints each pair's two
# probabilities, and the CPU seconds of one run on its group.
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1], check.names = FALSE)
method <- arguments[2]
budget <- as.numeric(arguments[4])
p <- ncol(data) - 1
jump <- if (arguments[3] == "0") max(1, p %/% 10) else as.integer(arguments[3])
jump <- min(jump, floor(sqrt(11 * p)))  # the most that BDgraph advises
invisible(loadNamespace("BDgraph"))

sampler <- if (method == "gcgm") {
  function(...) BDgraph::bdgraph(..., not.cont = rep(1, p))
} else {
  BDgraph::bdgraph.mpl
}

run <- function(x, iterations, seed) {
  set.seed(seed)
  time <- system.time(capture.output(
    fit <- sampler(x, method = method, iter = iterations, jump = jump, cores = 1,
                   g.prior = if (p > 20) 0.1 else 0.2, verbose = FALSE)))
  list(seconds = sum(time[1:2]), probability = fit$p_links[upper.tri(fit$p_links)])
}

groups <- lapply(split(data[-1], data$group), as.matrix)
if (method == "ggm") groups <- lapply(groups, scale)

# The chain starts empty and half of it is burn-in, so a shorter one than this says little.
fewest <- max(500, 20 * p %/% jump)
pilot <- 20
repeat {
  per_iteration <- run(groups[[1]], pilot, 1)$seconds / pilot
  if (per_iteration * pilot > 0.3 || pilot >= fewest) break
  pilot <- pilot * 4
}
if (2 * per_iteration * fewest > as.numeric(arguments[5])) {
  cat(sprintf("failure\nneeds about %.0f s a group\n", per_iteration * fewest))
  quit()
}
iterations <- max(fewest, min(5000, floor(budget / per_iteration)))

pairs <- which(upper.tri(diag(p)), arr.ind = TRUE)
rows <- NULL
spent <- 0
for (group in names(groups)) {
  runs <- lapply(1:2, function(seed) run(groups[[group]], iterations, seed))
  seconds <- (runs[[1]]$seconds + runs[[2]]$seconds) / 2
  rows <- rbind(rows, data.frame(
    group, from = names(data)[pairs[, 1] + 1], to = names(data)[pairs[, 2] + 1], seconds,
    seed_1 = runs[[1]]$probability, seed_2 = runs[[2]]$probability, check.names = FALSE))
  spent <- spent + seconds
  if (spent + seconds > budget) break
}
write.csv(rows, stdout(), row.names = FALSE)
