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
  edges <- graphsel_table(results, "edges")
  cells <- edges[[if (value == "weight") "estimate" else value]]
  if (!is.numeric(cells)) {
    stop(results$info$method, " gives no ", value, " for an edge; try value = \"selected\"",
         call. = FALSE)
  }
  if (value == "weight") cells[edges$selected == 0] <- 0
  groups <- unique(edges$group)
  unknown <- setdiff(group, groups)
  if (length(unknown) > 0) {
    stop("there is no group '", unknown[1], "'; the groups are ", toString(groups), call. = FALSE)
  }
  names <- unique(c(edges$from[1], edges$to))
  sapply(if (is.null(group)) groups else as.character(group), simplify = FALSE, function(label) {
    rows <- edges$group == label
    upper <- matrix(0, length(names), length(names), dimnames = list(names, names))
    upper[cbind(edges$from[rows], edges$to[rows])] <- cells[rows]
    upper + t(upper)
  })
}

coef.graphsel <- function(object, group = NULL, value = "weight", ...) {
  matrices <- edge_matrices(object, group, value)
  if (length(matrices) == 1) matrices[[1]] else matrices
}
