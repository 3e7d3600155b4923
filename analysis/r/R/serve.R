# A generator's settings that graphsel reads itself, so that the function need not take them.
column_keys <- c("covariates", "ordinal", "nominal", "continuous")

# A setting arrives as text: true or false, a number, numbers joined by commas, or anything else.
setting_value <- function(text) {
  if (tolower(text) %in% c("true", "false")) return(tolower(text) == "true")
  numbers <- suppressWarnings(as.numeric(strsplit(text, ",", fixed = TRUE)[[1]]))
  if (length(numbers) == 0 || anyNA(numbers)) text else numbers
}

cpu_seconds <- function() sum(proc.time()[-3], na.rm = TRUE)

# Loads the packages that the script calls as package::name, so that no task is timed with that.
load_packages_of <- function(functions) {
  words <- unlist(lapply(functions, function(own) all.names(body(own))))
  for (package in unique(words[which(words %in% c("::", ":::")) + 1])) {
    requireNamespace(package, quietly = TRUE)
  }
}

# Calls `fun` with `first`, the settings, and those of `offers` that it names.
call_with <- function(fun, first, settings, offers) {
  offers <- offers[names(offers) %in% names(formals(fun))]
  # Through `...`, so that an error's message does not spell out the data.
  do.call(function(...) fun(...), c(first, settings, offers))
}

fit_task <- function(fun, task, settings) {
  n <- sum(task$rows)
  data <- matrix(task$values, n, dimnames = list(NULL, task$names))
  covariates <- matrix(task$covariates, n, dimnames = list(NULL, task$covariate_names))
  data[is.nan(data)] <- NA
  group <- rep(seq_along(task$groups), task$rows)
  together <- "group" %in% names(formals(fun))
  seconds <- 0
  answers <- lapply(if (together) list(seq_len(n)) else split(seq_len(n), group), function(rows) {
    first <- list(data[rows, , drop = FALSE])
    offers <- list(seed = as.integer(task$seed), covariates = covariates[rows, , drop = FALSE],
                   types = strsplit(task$types, ",", fixed = TRUE)[[1]],
                   group = if (together) factor(group, labels = task$groups))
    started <- cpu_seconds()
    answer <- call_with(fun, first, settings, offers)
    seconds <<- seconds + cpu_seconds() - started
    as_graphs(answer, task$names, if (together) task$groups)
  })
  c(joined(answers), seconds = round(seconds, 3))
}

draw_task <- function(fun, task, settings) {
  offers <- lapply(task[c("seed", "truth_seed", "replicate")], as.integer)
  for_graphsel <- names(settings) %in% column_keys
  answer <- call_with(fun, list(), settings[!for_graphsel], c(offers, settings[for_graphsel]))
  data_set <- as_data_set(answer)
  variables <- seq_len(length(data_set$names) - sum(settings[["covariates"]]))
  c(data_set, as_graphs(answer[["truth"]], data_set$names[variables], data_set$groups))
}

# A fault would strike every task, so it stops the study. A failure is this task's alone.
serve_task <- function(fun, task) {
  settings <- stats::setNames(lapply(task$setting_values, setting_value), task$setting_names)
  unknown <- setdiff(task$setting_names, c(names(formals(fun)), if (task$task == "draw") column_keys))
  if (length(unknown) > 0 && !"..." %in% names(formals(fun))) {
    return(list(fault = sprintf("the served function has no argument '%s'", unknown[1])))
  }
  set.seed(as.integer(task$seed))
  tryCatch(
    if (task$task == "fit") fit_task(fun, task, settings) else draw_task(fun, task, settings),
    error = function(problem) {
      try(stop(problem))
      list(failure = "the function failed")
    }
  )
}

graphsel_serve <- function(fun) {
  fun <- compiler::cmpfun(match.fun(fun))
  channel <- Sys.getenv("GRAPHSEL_CHANNEL")
  if (!nzchar(channel)) {
    message("graphsel_serve() has nothing to do here. Name this script in a study file, without ",
            "{data}: command: [Rscript, SCRIPT.R]")
    return(invisible())
  }
  Sys.unsetenv("GRAPHSEL_CHANNEL")
  load_packages_of(c(fun, Filter(is.function, as.list(globalenv()))))
  requests <- file(file.path(channel, "requests"), "rb", raw = TRUE)
  replies <- file(file.path(channel, "replies"), "wb", raw = TRUE)
  on.exit({
    close(requests)
    close(replies)
  })
  send(replies, list())
  while (!is.null(task <- receive(requests))) send(replies, serve_task(fun, task))
}
