edge_colours <- c(positive = "#0072B2", negative = "#D55E00")

plot.graphsel <- function(x, group = NULL, layout = NULL, metric = "mcc", ...) {
  if (x$info$kind == "fit") plot_graphs(x, group, layout, ...) else plot_metric(x, metric, ...)
}

# Starts from a circle and uses no random numbers, so the same fit is always drawn alike.
common_layout <- function(matrices) {
  joined <- Reduce(`|`, lapply(matrices, `!=`, 0))
  steps <- igraph::distances(igraph::graph_from_adjacency_matrix(joined + 0, "undirected"))
  # Left to itself, a lone variable would drift far off and squeeze the rest.
  steps[is.infinite(steps)] <- 2.5
  graph <- igraph::graph_from_adjacency_matrix(steps, "undirected", weighted = TRUE)
  layout <- igraph::layout_with_kk(graph, coords = igraph::layout_in_circle(graph))
  rownames(layout) <- rownames(joined)
  layout
}

plot_graphs <- function(results, group, layout, ...) {
  has_weights <- has_array(results, "edges/estimate")
  matrices <- edge_matrices(results, group, if (has_weights) "weight" else "selected")
  if (is.null(layout)) layout <- common_layout(matrices)
  largest <- max(abs(unlist(matrices)), na.rm = TRUE)
  old <- graphics::par(mfrow = rev(grDevices::n2mfrow(length(matrices))), mar = c(1, 2, 2, 2))
  on.exit(graphics::par(old))
  for (label in names(matrices)) {
    graph <- igraph::graph_from_adjacency_matrix(matrices[[label]], "undirected", weighted = TRUE)
    weights <- as.numeric(igraph::E(graph)$weight)
    style <- list(
      main = if (label != "all") label, edge.width = 0.5 + 5 * abs(weights) / largest,
      edge.color = if (has_weights) edge_colours[1 + (weights < 0)] else "grey40",
      vertex.color = "grey92", vertex.frame.color = "grey60", vertex.label.color = "black",
      vertex.label.family = "sans", vertex.size = min(24, 100 / sqrt(nrow(layout)))
    )
    style <- utils::modifyList(style, list(...))
    do.call(igraph::plot.igraph, c(list(graph, layout = layout), style))
  }
  invisible(layout)
}

plot_metric <- function(results, metric, ...) {
  summary <- graphsel_table(results, "summary")
  rows <- summary[summary$metric == metric & !is.na(summary$mean), ]
  if (nrow(rows) == 0) {
    stop("there is no metric '", metric, "'; the metrics are ", toString(unique(summary$metric)),
         call. = FALSE)
  }
  labels <- rows$method
  for (key in names(rows)[seq_len(match("method", names(rows)) - 1)]) {
    labels <- paste0(labels, ifelse(is.na(rows[[key]]), "", paste0(", ", key, " = ", rows[[key]])))
  }
  margin <- stats::qnorm(0.975) * rows$mcse
  lower <- rev(rows$mean - margin)
  upper <- rev(rows$mean + margin)
  style <- list(pch = 19, xlab = paste(metric, "with its 95% Monte Carlo interval"),
                xlim = range(rows$mean, lower, upper, na.rm = TRUE))
  style <- utils::modifyList(style, list(...))
  do.call(graphics::dotchart, c(list(rev(rows$mean), rev(labels)), style))
  graphics::segments(lower, seq_along(lower), upper)
  invisible(rows)
}

graphsel_figure <- function(results, file, kind = NULL, where = list(), options = character()) {
  sources <- if (inherits(results, "graphsel")) list(results) else as.list(results)
  paths <- vapply(sources, function(source) {
    if (is.character(source)) normalizePath(source, mustWork = TRUE) else source$path
  }, "")
  unlink(run_graphsel(c(paths, option("output", path.expand(file)), option("kind", kind),
                        assignments("where", where), options), program = find_plotter()))
  invisible(file)
}
