# A named list is a mapping. Another list, or a vector of several values, is a sequence.
as_yaml <- function(value) {
  if (!is.null(names(value))) {
    value <- Filter(Negate(is.null), as.list(value))
    pairs <- sprintf("%s: %s", vapply(names(value), as_yaml, ""), vapply(value, as_yaml, ""))
    paste0("{", paste(pairs, collapse = ",\n "), "}")
  } else if (is.list(value) || length(value) != 1) {
    paste0("[", paste(vapply(as.list(value), as_yaml, ""), collapse = ", "), "]")
  } else if (is.numeric(value) || is.logical(value)) {
    spell(value)
  } else {
    escaped <- gsub("([\"\\\\])", "\\\\\\1", enc2utf8(as.character(value)))
    paste0('"', gsub("\n", "\\n", escaped, fixed = TRUE), '"')
  }
}

graphsel_run <- function(study, replicates = NULL, seed = NULL,
                         output = tempfile(fileext = ".h5"), options = character()) {
  if (is.list(study)) {
    # R cannot tell one value from a vector of one, and these keys take lists.
    for (key in intersect(c("methods", "metrics"), names(study))) {
      study[[key]] <- as.list(study[[key]])
    }
    if (length(study[["sweep"]]) > 0) study$sweep <- lapply(study$sweep, as.list)
    # The command takes paths from the folder of the study file.
    path <- tempfile(".study-", if (file.access(".", 2) == 0) getwd() else tempdir(), ".yaml")
    on.exit(unlink(path))
    writeLines(as_yaml(study), path, useBytes = TRUE)
  } else {
    path <- normalizePath(study, mustWork = TRUE)
  }
  unlink(run_graphsel(c("run", path, option("output", path.expand(output)),
                        option("replicates", replicates), option("seed", seed), options),
                      quiet = TRUE, tasks_may_fail = TRUE))
  graphsel_load(output)
}
