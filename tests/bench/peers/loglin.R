# Usage: loglin.R DATA.csv CLIQUE..
# Tabulates each group and fits it with loglin. A clique is column numbers, such as 1,2. Prints the
# CPU seconds and the likelihood ratio, both summed over the groups.
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1], check.names = FALSE)
cliques <- lapply(strsplit(arguments[-1], ","), as.integer)
variables <- as.data.frame(lapply(data[-1], factor))
fit <- function(rows) loglin(table(rows), cliques, eps = 1e-6, iter = 1000, print = FALSE)$lrt
runs <- 0
start <- sum(proc.time()[1:2])
repeat {
  lrt <- sum(sapply(split(variables, data$group), fit))
  runs <- runs + 1
  seconds <- sum(proc.time()[1:2]) - start
  if (seconds > 0.2) break
}
write.csv(data.frame(seconds = seconds / runs, lrt = lrt), row.names = FALSE)
