# Usage: ebic_permutations.R DATA.csv SECONDS
# The time of 1,000 permutations of two groups' rows, with EBICglasso fitted to both groups in each,
# as in NetworkComparisonTest: 100 penalties down to 1% of the largest, and gamma = 0.5. It runs
# permutations for about SECONDS, and scales the time.
arguments <- commandArgs(TRUE)
frame <- read.csv(arguments[1])
y <- as.matrix(frame[-1])
first <- frame$group == frame$group[1]
invisible(loadNamespace("glasso"))

ebic_glasso <- function(rows) {
  s <- cor(rows)
  n <- nrow(rows)
  lambdas <- max(abs(s[upper.tri(s)])) * 0.01^seq(1, 0, length.out = 100)
  path <- asplit(glasso::glassopath(s, lambdas, penalize.diagonal = FALSE, trace = 0)$wi, 3)
  ebic <- vapply(path, function(precision) {
    edges <- sum(precision[upper.tri(precision)] != 0)
    n * (sum(s * precision) - determinant(precision)$modulus[1]) +
      edges * (log(n) + 2 * log(ncol(s)))
  }, 0)
  path[[which.min(ebic)]]
}

set.seed(1)
cpu_seconds <- function() sum(proc.time()[1:2])
start <- cpu_seconds()
permutations <- 0
while (cpu_seconds() < start + as.numeric(arguments[2])) {
  chosen <- sample(first)
  ebic_glasso(y[chosen, ])
  ebic_glasso(y[!chosen, ])
  permutations <- permutations + 1
}
write.csv(data.frame(seconds = (cpu_seconds() - start) * 1000 / permutations, permutations),
          row.names = FALSE)
