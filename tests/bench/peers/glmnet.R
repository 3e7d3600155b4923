# Usage: glmnet.R DATA.csv sl|dssl|shared-lasso|profile-lasso SECONDS
# Times glmnet's default path on nodes in random order until SECONDS have passed. Prints the CPU
# seconds scaled to all nodes, how many were run, and how far the logistic fits are from optimal.
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1], check.names = FALSE)
suppressMessages(library(glmnet))
groups <- lapply(split(data[-1], data$group), function(frame) as.matrix(frame) + 0)
p <- ncol(data) - 1
cpu_seconds <- function(call) sum(system.time(suppressWarnings(call), gcFirst = FALSE)[1:2])

# Of the optimality conditions, on standardised columns, at five penalties along the path.
violation <- function(fit, x, y) {
  steps <- round(seq(1, length(fit$lambda), length.out = 5))
  beta <- as.matrix(fit$beta[, steps])
  residuals <- y - plogis(sweep(as.matrix(x %*% beta), 2, fit$a0[steps], "+"))
  residuals <- sweep(residuals, 2, colMeans(residuals))
  spread <- sqrt(colMeans(x * x) - colMeans(x)^2)
  gradient <- as.matrix(crossprod(x, residuals)) / length(y) / spread
  lambda <- rep(fit$lambda[steps], each = ncol(x))
  max(ifelse(beta == 0, abs(gradient) - lambda, abs(gradient - lambda * sign(beta)))[spread > 0, ])
}

# Each returns seconds and a violation. glmnet refuses a response with fewer than two of a value.
logistic <- function(x, y) {
  if (min(sum(y), sum(1 - y)) < 2) return(c(0, 0))
  force(x)
  c(cpu_seconds(fit <- glmnet(x, y, family = "binomial")), violation(fit, x, y))
}
separate <- function(r) {
  each <- sapply(groups, function(z) logistic(z[, -r], z[, r]))
  c(sum(each[1, ]), max(each[2, ]))
}
stacked <- function(r) {
  blocks <- lapply(groups, function(z) { z <- scale(z[, -r]); z[is.nan(z)] <- 0; z })
  design <- cbind(Matrix(do.call(rbind, blocks), sparse = TRUE), bdiag(blocks))
  logistic(design, unlist(lapply(groups, function(z) z[, r])))
}
shared <- function(r) {
  blocks <- lapply(groups, function(z) scale(z)[, -r])
  design <- cbind(Matrix(do.call(rbind, blocks), sparse = TRUE), bdiag(blocks))
  factors <- rep(c(1, sqrt(sapply(groups, nrow) / nrow(data))), each = p - 1)
  y <- unlist(lapply(groups, function(z) scale(z[, r])))
  c(cpu_seconds(glmnet(design, y, standardize = FALSE, penalty.factor = factors)), NA)
}
# profile-lasso's two regressions; the second at its smallest, with no variable split by group.
validated <- function(r) {
  z <- as.matrix(data[-1])
  first <- cbind(z[, -r], model.matrix(~ factor(data$group))[, -1])
  centred <- do.call(rbind, lapply(groups, scale, scale = FALSE))
  c(cpu_seconds(cv.glmnet(first, z[, r])) + cpu_seconds(cv.glmnet(centred[, -r], centred[, r])), NA)
}
node <- switch(arguments[2], sl = separate, dssl = stacked, "shared-lasso" = shared,
               "profile-lasso" = validated)

set.seed(1)
warm_up <- logistic(matrix(rnorm(200), 50), rep(0:1, 25))
runs <- NULL
for (r in sample(p)) {
  runs <- rbind(runs, node(r))
  if (sum(runs[, 1]) > as.numeric(arguments[3])) break
}
write.csv(data.frame(seconds = p * mean(runs[, 1]), nodes = nrow(runs), violation = max(runs[, 2])),
          row.names = FALSE)
