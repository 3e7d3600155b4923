# Usage: glasso.R DATA.csv
# Times graphsel's 30 penalties by glassopath and by separate calls of glasso, each at the loosest
# tolerance that meets the optimality conditions to 1e-4 at every penalty. Prints the faster.
# Above 200 variables that takes minutes, so only every fifth penalty is timed, by separate calls
# at the loosest tolerance of all, and the time is scaled.
y <- as.matrix(read.csv(commandArgs(TRUE)[1], colClasses = "numeric")[-1])
invisible(loadNamespace("glasso"))
s <- cor(y)
lambdas <- max(abs(s[upper.tri(s)])) * 0.05^seq(1, 0, length.out = 30)
large <- nrow(s) > 200
if (large) lambdas <- lambdas[seq(3, 30, by = 5)]

calls <- list(
  glassopath = function(s, tolerance) asplit(
    glasso::glassopath(s, lambdas, thr = tolerance, penalize.diagonal = FALSE, trace = 0)$wi, 3),
  glasso = function(s, tolerance) lapply(lambdas, function(lambda)
    glasso::glasso(s, lambda, thr = tolerance, penalize.diagonal = FALSE)$wi))

violation <- function(precision, lambda) {
  precision <- (precision + t(precision)) / 2
  gradient <- s - solve(precision)
  penalty <- lambda * (1 - diag(nrow(s)))
  max(ifelse(precision == 0, abs(gradient) - penalty, abs(gradient + penalty * sign(precision))))
}
measure <- function(call) {
  run <- function(tolerance) calls[[call]](cor(y), tolerance)
  for (tolerance in 10^-(2:8)) {
    seconds <- sum(system.time(path <- run(tolerance))[1:2])
    worst <- max(mapply(violation, path, lambdas))
    if (worst <= 1e-4 || large) break
  }
  if (seconds < 0.05) seconds <- sum(system.time(for (i in 1:20) run(tolerance))[1:2]) / 20
  data.frame(seconds = seconds * 30 / length(lambdas), penalties = length(lambdas), call,
             violation = worst)
}
results <- do.call(rbind, lapply(if (large) "glasso" else names(calls), measure))
write.csv(results[which.min(results$seconds), ], row.names = FALSE)
