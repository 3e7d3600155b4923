# Usage: bootstrap.R DATA.csv SECONDS
# Times what bootnet does for an interval of strength: EBICglasso on resampled rows, in each group.
# Runs for about SECONDS, and scales the time to 1,000 resamples.
arguments <- commandArgs(TRUE)
frame <- read.csv(arguments[1])
groups <- lapply(split(frame[-1], frame$group), as.matrix)
invisible(loadNamespace("qgraph"))
cpu <- function() sum(proc.time()[1:2])
strength <- function(y) {
  rows <- y[sample(nrow(y), replace = TRUE), ]
  rowSums(abs(suppressWarnings(qgraph::EBICglasso(cor(rows), nrow(rows), verbose = FALSE))))
}
set.seed(1)
invisible(strength(groups[[1]]))
start <- cpu()
resamples <- 0
while (resamples < 1000 && cpu() - start < as.numeric(arguments[2])) {
  lapply(groups, strength)
  resamples <- resamples + 1
}
write.csv(data.frame(seconds = (cpu() - start) * 1000 / resamples, resamples), row.names = FALSE)
