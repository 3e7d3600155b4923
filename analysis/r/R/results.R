format_version <- 1

# These stay text even if they look like numbers or like NA.
text_columns <- c("group", "group_a", "group_b", "from", "to", "name", "predictor", "response",
                  "method", "method_a", "method_b", "metric", "status", "reason", "verdict",
                  "factor", "type", "other", "moderator", "test", "measure")
# These fill the long tables, which are read far sooner if they never become strings.
real_columns <- c("probability", "estimate", "difference", "weight", "lower", "upper", "mcse",
                  "bayes_factor", paste0("conditional_", c("difference", "lower", "upper")))

with_file <- function(path, reader) {
  # Some file systems refuse HDF5's lock, and a results file is never changed in place.
  if (!nzchar(Sys.getenv("HDF5_USE_FILE_LOCKING"))) {
    Sys.setenv(HDF5_USE_FILE_LOCKING = "FALSE")
    on.exit(Sys.unsetenv("HDF5_USE_FILE_LOCKING"))
  }
  loadNamespace("hdf5r") # its absence is no damage
  damaged <- function(problem) {
    stop(path, ": damaged, or not a graphsel results file", call. = FALSE)
  }
  file <- tryCatch(hdf5r::H5File$new(path, "r"), error = damaged)
  on.exit(file$close_all(), add = TRUE)
  tryCatch(reader(file), error = damaged)
}

graphsel_load <- function(path) {
  path <- normalizePath(path, mustWork = TRUE)
  info <- with_file(path, hdf5r::h5attributes)
  if (is.null(info[["format_version"]]) || is.null(info[["program"]])) {
    stop(path, ": an HDF5 file, but not a graphsel results file", call. = FALSE)
  }
  if (info$format_version > format_version) {
    stop(path, ": format version ", info$format_version,
         " is newer than this package reads; use a newer graphsel", call. = FALSE)
  }
  notes <- unlist(strsplit(as.character(c(info[["reading"]], info[["notes"]])), "\n"))
  structure(list(path = path, info = info, notes = notes[nzchar(notes)]), class = "graphsel")
}

read_table <- function(path) {
  read <- function(...) {
    utils::read.csv(path, na.strings = "", check.names = FALSE, encoding = "UTF-8", ...)
  }
  columns <- names(read(nrows = 1, colClasses = "character"))
  frame <- read(colClasses = ifelse(columns %in% real_columns, "numeric", "character"))
  text <- columns %in% text_columns
  frame[text] <- lapply(frame[text], function(names) {
    # Removes the apostrophe that keeps a spreadsheet from running a name as a formula.
    marked <- which(startsWith(names, "'"))
    names[marked] <- sub("^'(?='*[-=+@\t\r])(?!'*-[0-9.]+\\z)", "", names[marked], perl = TRUE)
    names
  })
  other <- !text & !columns %in% real_columns
  frame[other] <- lapply(frame[other], utils::type.convert, as.is = TRUE)
  empty <- !text & vapply(frame, function(column) all(is.na(column)), NA)
  frame[empty] <- lapply(frame[empty], as.logical)
  frame
}

graphsel_table <- function(results, name = NULL) {
  read_output(c("report", results$path, "--format=csv", option("table", name)), read_table)
}

has_array <- function(results, path) with_file(results$path, function(file) file$path_valid(path))

read_array <- function(file, path) {
  if (!all(file[[path]]$dims > 0)) return(vector())
  values <- file[[path]]$read(drop = FALSE)
  if (is.character(values)) Encoding(values) <- "UTF-8"
  # hdf5r reverses the axes.
  if (length(dim(values)) > 1) aperm(values) else as.vector(values)
}

read_arrays <- function(results, paths) {
  with_file(results$path, function(file) lapply(paths, read_array, file = file))
}

graphsel_array <- function(results, path) {
  if (!has_array(results, path)) {
    stop(results$path, ": there is no array '", path, "'", call. = FALSE)
  }
  read_arrays(results, path)[[1]]
}

graphsel_igraph <- function(results, group = NULL, where = list()) {
  read_output(c("export", results$path, "--format=graphml", option("group", group),
                assignments("where", where)), igraph::read_graph, format = "graphml")
}
