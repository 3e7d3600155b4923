# The messages that pass between graphsel and a serving script: a size, and then named items, each
# a vector of numbers or of texts.
numbers_kind <- 0L
texts_kind <- 1L

# NULL when no more will come.
receive <- function(requests) {
  size <- readBin(requests, "integer")
  if (length(size) == 0) return(NULL)
  body <- rawConnection(readBin(requests, "raw", size))
  on.exit(close(body))
  items <- list()
  while (length(name <- readBin(body, "character")) > 0) {
    header <- readBin(body, "integer", 2)
    item <- readBin(body, if (header[1] == numbers_kind) "double" else "character", header[2])
    if (is.character(item)) Encoding(item) <- "UTF-8"
    items[[name]] <- item
  }
  items
}

send <- function(replies, items) {
  body <- lapply(names(items), function(name) {
    item <- items[[name]]
    kind <- if (is.character(item)) texts_kind else numbers_kind
    item <- if (is.character(item)) enc2utf8(as.vector(item)) else as.double(item)
    c(writeBin(name, raw()), writeBin(c(kind, length(item)), raw()),
      writeBin(item, raw(), useBytes = TRUE))
  })
  writeBin(c(writeBin(sum(lengths(body)), raw()), unlist(body)), replies)
  flush(replies)
}
