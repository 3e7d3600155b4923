\name{graphsel_fit}
\alias{graphsel_fit}
\alias{graphsel_load}
\alias{graphsel_table}
\alias{graphsel_array}
\alias{graphsel_igraph}
\title{Fit Graphical Models and Read Their Results}
\description{
These functions call the \command{graphsel} command, which must be on the path or named by the
environment variable \env{GRAPHSEL}. Printing a result shows its summary.
}
\usage{
graphsel_fit(data, group = NULL, covariates = NULL, method = NULL, settings = list(),
             seed = NULL, output = tempfile(fileext = ".h5"), options = character(),
             row_weights = NULL)
graphsel_load(path)
graphsel_table(results, name = NULL)
graphsel_array(results, path)
graphsel_igraph(results, group = NULL, where = list())
}
\arguments{
\item{data}{A data frame with one row per observation. Row names are ignored. An ordered factor is
ordinal, and another is nominal. Factors keep the order of their levels, for groups and for the 0
and 1 of binary items.}
\item{group}{For a fit, the column that holds the groups, or several to cross.
For a graph, the one group to keep.}
\item{covariates}{Names of candidate predictors; wildcards are allowed.}
\item{row_weights}{The column of survey weights.}
\item{method, settings, seed}{As \command{graphsel methods} lists them; by default the data decide.}
\item{output}{Where to keep the results file.}
\item{options}{Further arguments to \command{graphsel fit}, such as \code{"--exclude=id"}.}
\item{path}{A results file; for \code{graphsel_array}, an array in it, such as \code{"trace/edges"}.}
\item{results}{What \code{graphsel_fit} or \code{graphsel_load} returned.}
\item{name}{A table of \command{graphsel report}: by default a fit's edges or a study's summary.}
\item{where}{A study's method and swept values, such as \code{list(method = "bal")}.}
}
\value{
\code{graphsel_fit} and \code{graphsel_load} return a list of the file's \code{path} and its
attributes, \code{info}. The others return a data frame, an array and an \pkg{igraph} graph.
}
