# Runs the command and returns the name of a temporary file that holds its output. Its remarks,
# such as that a study is unfinished, become a warning.
run_graphsel <- function(arguments, quiet = FALSE) {
  program <- Sys.which(Sys.getenv("GRAPHSEL", "graphsel"))
  if (!nzchar(program)) {
    stop("cannot find the graphsel command; put it on PATH or set GRAPHSEL", call. = FALSE)
  }
  output <- tempfile()
  messages <- tempfile()
  on.exit(unlink(messages))
  status <- system2(program, shQuote(arguments), stdout = output, stderr = messages)
  remarks <- paste(readLines(messages, encoding = "UTF-8"), collapse = "\n")
  if (status != 0) {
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
