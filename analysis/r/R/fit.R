# write.csv would round numbers to 15 digits.
write_frame <- function(data, path) {
  quoted <- function(text) paste0('"', gsub('"', '""', enc2utf8(text), fixed = TRUE), '"')
  fields <- lapply(data, function(column) {
    values <- unique(column) # formatting is slow, and most columns have few values
    text <- if (is.numeric(values)) sprintf("%.15g", values) else quoted(as.character(values))
    if (is.numeric(values)) {
      rounded <- which(suppressWarnings(as.numeric(text)) != values)
      text[rounded] <- sprintf("%.17g", values[rounded])
    }
    text[is.na(values)] <- "NA"
    text[match(column, values)]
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

holds_values <- function(data, columns) {
  if (!is.null(dim(columns)) || is.factor(columns) || anyDuplicated(columns)) return(TRUE)
  length(columns) == nrow(data) && !all(columns %in% names(data))
}

# The values that were given for a role, as further columns of the data.
role_frame <- function(values, role, data) {
  added <- if (is.null(dim(values))) stats::setNames(data.frame(values), role) else values
  if (is.null(colnames(added))) colnames(added) <- paste0(role, seq_len(ncol(added)))
  added <- as.data.frame(added)
  if (nrow(added) != nrow(data)) {
    stop(role, " has ", nrow(added), " values, but the data have ", nrow(data), " rows",
         call. = FALSE)
  }
  for (name in intersect(names(added), names(data))) {
    if (!identical(added[[name]], data[[name]])) {
      stop("the data already have another column called '", name, "'", call. = FALSE)
    }
  }
  added
}

graphsel_fit <- function(data, group = NULL, covariates = NULL, method = NULL, settings = list(),
                         seed = NULL, output = tempfile(fileext = ".h5"), options = character(),
                         row_weights = NULL, subject = NULL, quiet = FALSE) {
  roles <- list(group = group, covariate = covariates, weight = row_weights, subject = subject)
  if (is.character(data) && is.null(dim(data)) && length(data) == 1) {
    path <- normalizePath(data, mustWork = TRUE)
  } else {
    data <- as.data.frame(if (inherits(data, "Matrix")) as.matrix(data) else data)
    for (role in names(Filter(function(columns) holds_values(data, columns), roles))) {
      added <- role_frame(roles[[role]], role, data)
      data[names(added)] <- added
      roles[[role]] <- names(added)
    }
    folder <- tempfile()
    dir.create(folder)
    on.exit(unlink(folder, recursive = TRUE))
    path <- file.path(folder, "frame.csv")
    write_frame(data, path)
    options <- c(factor_options(data, roles$group), options)
  }
  unlink(run_graphsel(c(
    "fit", path, option("output", path.expand(output)),
    option("group", if (length(roles$group) > 0) listed(roles$group)),
    option("row-weights", roles$weight), option("covariates", vapply(roles$covariate, listed, "")),
    option("subject", roles$subject), option("method", method), option("seed", seed),
    assignments("set", settings), options
  ), quiet = TRUE))
  results <- graphsel_load(output)
  if (length(results$notes) > 0 && !quiet) message(paste(results$notes, collapse = "\n"))
  diagnostics <- graphsel_table(results, "diagnostics")
  if (any(diagnostics$name == "converged" & diagnostics$value == 0)) {
    warning("the fit did not converge; print it for the details", call. = FALSE)
  }
  results
}
