find_program <- function() {
  program <- Sys.which(Sys.getenv("GRAPHSEL", "graphsel"))
  if (!nzchar(program)) {
    stop("cannot find the graphsel command; put it on PATH or set GRAPHSEL", call. = FALSE)
  }
  program
}

find_plotter <- function() {
  found <- Sys.which(c(file.path(dirname(find_program()), "graphsel-plot"), "graphsel-plot"))
  if (!any(nzchar(found))) stop("cannot find graphsel-plot; put it on PATH", call. = FALSE)
  found[nzchar(found)][1]
}

# Runs the command and returns the name of a temporary file that holds its output. Its remarks,
# such as that a study is unfinished, become a warning.
run_graphsel <- function(arguments, quiet = FALSE, tasks_may_fail = FALSE,
                         program = find_program()) {
  output <- tempfile()
  messages <- tempfile()
  on.exit(unlink(messages))
  status <- system2(program, shQuote(arguments), stdout = output, stderr = messages)
  remarks <- paste(readLines(messages, encoding = "UTF-8"), collapse = "\n")
  failures <- regmatches(remarks, regexpr("[0-9]+ of [0-9]+ tasks failed", remarks))
  if (tasks_may_fail && status == 1 && length(failures) > 0) {
    warning(failures, "; see the table of failures", call. = FALSE)
  } else if (status != 0) {
    unlink(output)
    stop(remarks, call. = FALSE)
  }
  if (nzchar(remarks) && !quiet) warning(remarks, call. = FALSE)
  output
}

read_output <- function(arguments, reader, ...) {
  output <- run_graphsel(arguments)
  on.exit(unlink(output))
  reader(output, ...)
}

# "--name=value" for each value, and so nothing for NULL.
option <- function(name, values) sprintf("--%s=%s", name, spell(values))

spell <- function(values) {
  if (is.logical(values)) {
    tolower(values)
  } else if (is.numeric(values)) {
    format(values, digits = 15, scientific = FALSE, trim = TRUE)
  } else {
    as.character(values)
  }
}

assignments <- function(name, values) {
  joined <- vapply(values, function(value) paste(spell(value), collapse = ","), "")
  option(name, sprintf("%s=%s", names(values), joined))
}
