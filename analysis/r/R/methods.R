summary_text <- function(results) {
  read_output(c("report", results$path, "--table=summary"), readLines, encoding = "UTF-8")
}

print.graphsel <- function(x, ...) {
  writeLines(summary_text(x))
  invisible(x)
}

summary.graphsel <- function(object, ...) {
  names <- if (object$info$kind == "fit") {
    c("edges", "comparisons", "differences", "centrality", "columns", "diagnostics")
  } else {
    c("summary", "paired", "failures")
  }
  text <- summary_text(object)
  # The text has already said whatever the tables would warn of.
  tables <- suppressWarnings(sapply(names, graphsel_table, results = object, simplify = FALSE))
  structure(c(list(text = text), tables), class = "summary.graphsel")
}

print.summary.graphsel <- function(x, ...) {
  writeLines(x$text)
  invisible(x)
}

as.data.frame.graphsel <- function(x, ..., table = NULL) graphsel_table(x, table)

# One matrix for each group, in a named list.
edge_matrices <- function(results, group, value) {
  if (results$info$kind != "fit") {
    stop("a study has no one matrix of weights; see its table of edges", call. = FALSE)
  }
  path <- paste0("edges/", if (value == "weight") "estimate" else value)
  if (!has_array(results, path)) {
    stop(results$info$method, " gives no ", value, " for an edge; try value = \"selected\"",
         call. = FALSE)
  }
  arrays <- read_arrays(results, c(cells = path, selected = "edges/selected",
                                   groups = "names/groups", names = "names/variables"))
  if (value == "weight") arrays$cells[arrays$selected == 0] <- 0
  unknown <- setdiff(group, arrays$groups)
  if (length(unknown) > 0) {
    stop("there is no group '", unknown[1], "'; the groups are ", toString(arrays$groups),
         call. = FALSE)
  }
  size <- length(arrays$names)
  labels <- if (is.null(group)) arrays$groups else as.character(group)
  sapply(labels, simplify = FALSE, function(label) {
    # Down the columns of the lower triangle, the pairs come in the order of the file.
    lower <- matrix(0, size, size, dimnames = list(arrays$names, arrays$names))
    lower[lower.tri(lower)] <- arrays$cells[match(label, arrays$groups), ]
    lower + t(lower)
  })
}

coef.graphsel <- function(object, group = NULL, value = "weight", ...) {
  matrices <- edge_matrices(object, group, value)
  if (length(matrices) == 1) matrices[[1]] else matrices
}
