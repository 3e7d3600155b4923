# Usage: glasso.R DATA.csv
# Times glasso on graphsel's 30 penalties, at the loosest of its tolerances that meets the
# optimality conditions to 1e-4 at every penalty. Prints the CPU seconds and that tolerance.
y <- as.matrix(read.csv(commandArgs(TRUE)[1])[-1])
invisible(loadNamespace("glasso"))

run_path <- function(tolerance) {
  s <- cor(y)
  lambdas <- max(abs(s[upper.tri(s)])) * 0.05^seq(0, 1, length.out = 30)
  glasso::glassopath(s, lambdas, thr = tolerance, penalize.diagonal = FALSE, trace = 0)
}
violation <- function(path, s) max(sapply(seq_along(path$rholist), function(k) {
  precision <- (path$wi[, , k] + t(path$wi[, , k])) / 2
  gradient <- s - solve(precision)
  penalty <- path$rholist[k] * (1 - diag(nrow(s)))
  max(ifelse(precision == 0, abs(gradient) - penalty, abs(gradient + penalty * sign(precision))))
}))

for (tolerance in 10^-(4:8)) {
  seconds <- sum(system.time(path <- run_path(tolerance))[1:2])
  if (violation(path, cor(y)) <= 1e-4) break
}
if (seconds < 0.05) seconds <- sum(system.time(for (i in 1:20) run_path(tolerance))[1:2]) / 20
write.csv(data.frame(seconds, tolerance), row.names = FALSE)
