# Writes lasso_glmnet.txt and the other lasso_*.txt: data sets, a column to a line, followed by the
# edge weights that glmnet and glasso give at a fixed penalty, with pairs in graphsel's order.
suppressMessages({ library(glmnet); library(glasso) })
set.seed(1)
pairs <- function(m) t(m)[lower.tri(m)]
save_lines <- function(path, data, ...) {
  lines <- c(split(data, col(data)), list(...))
  writeLines(sapply(lines, function(line) paste(signif(line, 8), collapse = " ")), path)
}

p <- 8; sizes <- c(60, 90, 70); lambda <- 0.02; sharing <- 0.55
groups <- lapply(seq_along(sizes), function(x) {
  z <- matrix(rbinom(sizes[x] * p, 1, 0.6), ncol = p)
  for (j in 3:p) z[, j] <- rbinom(sizes[x], 1, plogis(-0.5 + 2 * z[, j - 1] - (x - 1) * z[, j - 2]))
  z
})
spread <- function(z) sqrt(colMeans(z) * (1 - colMeans(z)))
separate <- lapply(groups, function(z) {
  slopes <- matrix(0, p, p)
  for (r in 1:p)
    slopes[r, -r] <- glmnet(z[, -r], z[, r], "binomial", lambda = lambda, thresh = 1e-14)$beta[, 1]
  slopes
})
stacked <- lapply(groups, function(z) matrix(0, p, p))
for (r in 1:p) {
  blocks <- lapply(groups, function(z) scale(z, scale = spread(z))[, -r])
  dummies <- diag(3)[rep(1:3, sizes), -1]
  design <- cbind(do.call(rbind, blocks), as.matrix(Matrix::bdiag(blocks)), dummies)
  factors <- rep(c(1, sharing, 0), c(p - 1, 3 * (p - 1), 2))
  # glmnet rescales the factors to average 1.
  fit <- glmnet(design, do.call(rbind, groups)[, r], "binomial", standardize = FALSE,
                penalty.factor = factors, lambda = lambda * mean(factors), thresh = 1e-14)
  beta <- matrix(fit$beta[1:(4 * (p - 1)), 1], p - 1)
  for (x in 1:3) stacked[[x]][r, -r] <- (beta[, 1] + beta[, x + 1]) / spread(groups[[x]])[-r]
}
weights <- function(slopes) sapply(slopes, function(m) pairs(m + t(m)) / 2)
save_lines("lasso_glmnet.txt", do.call(rbind, groups), weights(separate), weights(stacked))

y <- matrix(rnorm(12 * 15), 12)
for (j in 2:15) y[, j] <- y[, j] + 0.6 * y[, j - 1]
y <- round(y, 3)
precision <- glasso(cor(y), 0.15, penalize.diagonal = FALSE, thr = 1e-10)$wi
save_lines("lasso_glasso.txt", y, pairs(-cov2cor(precision)))

p <- 7; sizes <- c(30, 80, 50); lambda <- 0.05
groups <- lapply(seq_along(sizes), function(x) {
  z <- matrix(rnorm(sizes[x] * p), ncol = p)
  for (j in 3:p) z[, j] <- z[, j] + 0.6 * z[, j - 1] - 0.4 * (x - 2) * z[, j - 2]
  round(x * z + x, 3)
})
standard <- lapply(groups, function(z) scale(z) * sqrt(nrow(z) / (nrow(z) - 1)))
stacked <- lapply(groups, function(z) matrix(0, p, p))
for (r in 1:p) {
  blocks <- lapply(standard, function(z) z[, -r])
  design <- cbind(do.call(rbind, blocks), as.matrix(Matrix::bdiag(blocks)))
  factors <- rep(c(1, sqrt(sizes / sum(sizes))), each = p - 1)
  fit <- glmnet(design, do.call(rbind, standard)[, r], standardize = FALSE,
                penalty.factor = factors, lambda = lambda * mean(factors), thresh = 1e-18)
  beta <- matrix(fit$beta[, 1], p - 1)
  for (x in 1:3) stacked[[x]][r, -r] <- beta[, 1] + beta[, x + 1]
}
joined <- function(m) pairs(ifelse(m * t(m) > 0, sign(m) * sqrt(abs(m * t(m))), (m + t(m)) / 2))
save_lines("lasso_shared.txt", do.call(rbind, groups), sapply(stacked, joined))
