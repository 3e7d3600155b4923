# Turns what a served function returns into named arrays of p by p matrices.
answer_parts <- c("selected", "probability", "score", "estimate", "lower", "upper")

square <- function(value, names) {
  value <- as.matrix(value)
  p <- length(names)
  if (!(is.numeric(value) || is.logical(value)) || any(dim(value) != p)) {
    stop(sprintf("the answer has a %d by %d matrix of %s values, and needs one of %d by %d numbers",
                 nrow(value), ncol(value), mode(value), p, p), call. = FALSE)
  }
  order <- match(names, colnames(value))
  if (anyNA(order)) value else value[order, order]
}

positions <- function(values, names, what) {
  found <- if (is.numeric(values)) match(values, seq_along(names)) else match(values, names)
  if (anyNA(found)) {
    stop("the answer names the ", what, " '", values[is.na(found)][1], "', which the data lack",
         call. = FALSE)
  }
  found
}

from_edges <- function(edges, names, groups) {
  if (!is.null(edges[["group"]]) && length(groups) > 1) {
    rows <- factor(positions(edges[["group"]], groups, "group"), seq_along(groups))
    return(joined(lapply(split(edges, rows), from_edges, names, NULL)))
  }
  names(edges)[names(edges) == "weight"] <- "estimate"
  pairs <- cbind(positions(edges[["from"]], names, "variable"),
                 positions(edges[["to"]], names, "variable"))
  parts <- as.list(edges)[intersect(answer_parts, names(edges))]
  if (all(names(parts) %in% c("lower", "upper"))) parts$selected <- rep(1, nrow(edges))
  Map(function(part, values) {
    filled <- matrix(if (part == "score") -Inf else 0, length(names), length(names))
    filled[pairs[, 2:1, drop = FALSE]] <- values
    filled[pairs] <- values
    square(filled, names)
  }, names(parts), parts)
}

# One answer for each group, as one answer.
joined <- function(answers) {
  parts <- names(answers[[1]])
  if (!all(vapply(answers, function(answer) setequal(names(answer), parts), TRUE))) {
    stop("the groups' answers have different parts", call. = FALSE)
  }
  sapply(parts, function(part) unlist(lapply(answers, `[[`, part), use.names = FALSE),
         simplify = FALSE)
}

# One matrix, or a list or an array with one for each group.
matrices <- function(value, names, groups) {
  if (length(dim(value)) == 3) value <- asplit(value, 3)
  if (!is.list(value) || is.data.frame(value)) return(square(value, names))
  if (setequal(names(value), groups)) value <- value[groups]
  unlist(lapply(value, square, names), use.names = FALSE)
}

as_graphs <- function(answer, names, groups) {
  is_list <- is.list(answer) && length(answer) > 0
  if (is.data.frame(answer) && all(c("from", "to") %in% names(answer))) {
    from_edges(answer, names, groups)
  } else if (is.data.frame(answer) && nrow(answer) == 0) {
    list(selected = diag(length(names)))
  } else if (is_list && !is.null(names(answer)) && all(names(answer) %in% answer_parts)) {
    lapply(answer, matrices, names, groups)
  } else if (length(dim(answer)) >= 2 ||
             (is_list && (is.null(names(answer)) || setequal(names(answer), groups)))) {
    list(matrix = matrices(answer, names, groups))
  } else {
    unknown <- if (is_list) setdiff(names(answer), answer_parts)[1]
    stop("the answer is of class '", class(answer)[1], "'", sprintf(", with a part '%s'", unknown),
         "; return a matrix, a data frame with the columns from and to, or a list of matrices ",
         "named among ", toString(answer_parts), call. = FALSE)
  }
}

as_data_set <- function(answer) {
  if (!is.list(answer) || is.null(answer[["data"]]) || is.null(answer[["truth"]])) {
    stop("a generator must return list(data = , truth = )", call. = FALSE)
  }
  tables <- answer[["data"]]
  if (is.data.frame(tables) && "group" %in% names(tables)) {
    tables <- split(tables[names(tables) != "group"], tables[["group"]], drop = TRUE)
  }
  if (!is.list(tables) || is.data.frame(tables)) tables <- list(tables)
  values <- do.call(rbind, lapply(tables, as.matrix))
  if (!is.numeric(values) && !is.logical(values)) stop("the data must be numbers", call. = FALSE)
  list(names = colnames(values, do.NULL = FALSE, prefix = "v"),
       groups = if (is.null(names(tables))) paste0("g", seq_along(tables) - 1) else names(tables),
       rows = vapply(tables, NROW, 0), values = values)
}
