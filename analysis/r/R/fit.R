# write.csv would round numbers to 15 digits.
write_frame <- function(data, path) {
  quoted <- function(text) paste0('"', gsub('"', '""', enc2utf8(text), fixed = TRUE), '"')
  fields <- lapply(data, function(column) {
    text <- if (is.numeric(column)) sprintf("%.15g", column) else quoted(as.character(column))
    if (is.numeric(column)) {
      rounded <- which(suppressWarnings(as.numeric(text)) != column)
      text[rounded] <- sprintf("%.17g", column[rounded])
    }
    ifelse(is.na(column), "NA", text)
  })
  header <- paste(quoted(names(data)), collapse = ",")
  writeLines(c(header, do.call(paste, c(unname(fields), sep = ","))), path, useBytes = TRUE)
}

listed <- function(items) paste(gsub(",", "\\,", items, fixed = TRUE), collapse = ",")

# Passes on the order of a factor's levels, unless it is just the alphabet's, which R chose.
# More than two levels that are not ordered are nominal.
factor_options <- function(data, group) {
  most_labels <- 1000
  factors <- Filter(is.factor, data)
  unlist(Map(function(name, column) {
    levels <- utils::head(levels(droplevels(column)), most_labels)
    unordered <- !is.ordered(column) && !(name %in% group)
    c(
      if (unordered && length(levels) > 2) option("nominal", listed(name)),
      if (unordered && !is.unsorted(levels)) {
        option("alphabetical", listed(name))
      } else {
        option("categories", listed(c(name, levels)))
      }
    )
  }, names(factors), factors), use.names = FALSE)
}

graphsel_fit <- function(data, group = NULL, covariates = NULL, method = NULL, settings = list(),
                         seed = NULL, output = tempfile(fileext = ".h5"), options = character(),
                         row_weights = NULL) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  path <- file.path(folder, "frame.csv")
  data <- as.data.frame(data)
  write_frame(data, path)
  unlink(run_graphsel(c(
    "fit", path, option("output", path.expand(output)),
    option("group", if (length(group) > 0) listed(group)), option("row-weights", row_weights),
    option("covariates", vapply(covariates, listed, "")), factor_options(data, group),
    option("method", method), option("seed", seed), assignments("set", settings), options
  ), quiet = TRUE))
  results <- graphsel_load(output)
  diagnostics <- graphsel_table(results, "diagnostics")
  if (any(diagnostics$name == "converged" & diagnostics$value == 0)) {
    warning("the fit did not converge; print it for the details", call. = FALSE)
  }
  results
}
