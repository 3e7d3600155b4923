format_version <- 1

# These stay text even if they look like numbers or like NA.
text_columns <- c("group", "group_a", "group_b", "from", "to", "name", "predictor", "response",
                  "method", "method_a", "method_b", "metric", "status", "reason", "verdict",
                  "factor", "type", "other", "moderator", "test", "measure")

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

graphsel_table <- function(results, name = NULL) {
  frame <- read_output(c("report", results$path, "--format=csv", option("table", name)),
                       utils::read.csv, colClasses = "character", na.strings = "",
                       check.names = FALSE, encoding = "UTF-8")
  text <- names(frame) %in% text_columns
  # Removes the apostrophe that keeps a spreadsheet from running a name as a formula.
  frame[text] <- lapply(frame[text], sub, replacement = "", perl = TRUE,
                        pattern = "^'(?='*[-=+@\t\r])(?!'*-[0-9.]+\\z)")
  frame[!text] <- lapply(frame[!text], utils::type.convert, as.is = TRUE)
  frame
}

graphsel_array <- function(results, path) {
  values <- with_file(results$path, function(file) {
    if (file$path_valid(path)) {
      if (all(file[[path]]$dims > 0)) file[[path]]$read(drop = FALSE) else vector()
    }
  })
  if (is.null(values)) stop(results$path, ": there is no array '", path, "'", call. = FALSE)
  # hdf5r reverses the axes.
  if (length(dim(values)) > 1) aperm(values) else as.vector(values)
}

graphsel_igraph <- function(results, group = NULL, where = list()) {
  read_output(c("export", results$path, "--format=graphml", option("group", group),
                assignments("where", where)), igraph::read_graph, format = "graphml")
}
