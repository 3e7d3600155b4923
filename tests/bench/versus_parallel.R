# Usage: Rscript tests/bench/versus_parallel.R
# Times a study of an R method under graphsel, and the same study with all work in R under the
# package parallel. Both have two workers, 10 variables and 100 rows. graphsel and its R package
# must be installed. The script runs itself again for each side, so that both pay for R's start.
p <- 10
n <- 100

methods <- list(
  nothing = function(data) list(selected = diag(p), score = diag(p)),
  tests = function(data) {
    partial <- abs(cov2cor(solve(cov(data))))
    list(selected = partial > tanh(qnorm(0.995) / sqrt(n - p - 1)), score = partial)
  },
  glasso = function(data) {
    s <- cor(data)
    penalties <- exp(seq(log(0.6), log(0.01), length = 100))
    path <- lapply(penalties, function(rho) glasso::glasso(s, rho)$wi)
    bic <- sapply(path, function(k) n * (sum(s * k) - log(det(k))) + log(n) * sum(k != 0) / 2)
    list(selected = path[[which.min(bic)]] != 0, score = Reduce(`+`, lapply(path, `!=`, 0)))
  }
)
replicates <- c(nothing = 20000, tests = 20000, glasso = 2000)

all_in_r <- function(method, count) {
  precision <- toeplitz(c(1, 0.5, 0.4, rep(0, p - 3)))
  root <- chol(solve(precision))
  upper <- upper.tri(precision)
  truth <- precision[upper] != 0
  RNGkind("L'Ecuyer-CMRG")
  scores <- parallel::mclapply(seq_len(count), mc.cores = 2, function(replicate) {
    fit <- method(matrix(rnorm(n * p), n) %*% root)
    found <- fit$selected[upper] != 0
    ranks <- rank(fit$score[upper])
    c(mcc = if (sd(found) > 0) cor(found, truth) else 0, sensitivity = mean(found[truth]),
      specificity = mean(!found[!truth]), f1 = 2 * sum(found & truth) / sum(found, truth),
      auc = (mean(ranks[truth]) - (sum(truth) + 1) / 2) / sum(!truth))
  })
  print(colMeans(do.call(rbind, scores)))
}

cpu_seconds <- function(program, arguments) {
  time <- system.time(stopifnot(system2(program, shQuote(arguments), FALSE, FALSE) == 0))
  time[["user.child"]] + time[["sys.child"]]
}

compare <- function(name, script) {
  study <- tempfile(fileext = ".yaml")
  output <- tempfile(fileext = ".h5")
  writeLines(c(sprintf("replicates: %d", replicates[[name]]),
               sprintf("data: {model: profile, nodes: %d, groups: 1, samples: %d}", p, n),
               sprintf("methods: [{label: r, command: [Rscript, '%s', serve, %s]}]", script, name)),
             study)
  ours <- cpu_seconds("graphsel", c("run", study, "-o", output, "--threads=2"))
  own <- sum(graphsel::graphsel_array(graphsel::graphsel_load(output), "metrics/seconds"))
  data.frame(method = name, tasks = replicates[[name]], graphsel = ours,
             parallel = cpu_seconds("Rscript", c(script, "parallel", name)), method_share = own / ours,
             other_ms_per_task = 1000 * (ours - own) / replicates[[name]])
}

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) {
  script <- normalizePath(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
  print(do.call(rbind, lapply(names(methods), compare, script)), digits = 3)
} else if (arguments[1] == "serve") {
  graphsel::graphsel_serve(methods[[arguments[2]]])
} else {
  all_in_r(methods[[arguments[2]]], replicates[[arguments[2]]])
  Sys.sleep(0.1) # lets R collect its workers, and with them their processor time
}
