\name{graphsel_table}
\alias{graphsel_table}
\alias{graphsel_load}
\alias{graphsel_array}
\alias{graphsel_igraph}
\alias{as.data.frame.graphsel}
\alias{summary.graphsel}
\alias{print.graphsel}
\title{Read the Results of a Fit or a Study}
\description{Opens a results file, and gives its summary, tables, arrays and graphs.}
\usage{
graphsel_load(path)
\method{summary}{graphsel}(object, ...)
\method{print}{graphsel}(x, ...)
graphsel_table(results, name = NULL)
\method{as.data.frame}{graphsel}(x, ..., table = NULL)
graphsel_array(results, path)
graphsel_igraph(results, group = NULL, where = list())
}
\arguments{
\item{path}{A results file; for \code{graphsel_array}, an array in it, such as \code{"trace/edges"}.}
\item{results, object, x}{What \code{\link{graphsel_fit}}, \code{\link{graphsel_run}} or
\code{graphsel_load} returned.}
\item{name, table}{A table of \command{graphsel report}: by default a fit's edges or a study's
summary.}
\item{group}{The one group to keep.}
\item{where}{A study's method and swept values, such as \code{list(method = "bal")}.}
\item{...}{Ignored.}
}
\value{
\code{graphsel_load} returns an object of class \code{graphsel}. \code{summary} returns a list of the
printed \code{text} and the main tables, such as \code{edges}, \code{comparisons} and
\code{centrality}. The others return a data frame, an array and an \pkg{igraph} graph.
}
