\name{plot.graphsel}
\alias{plot.graphsel}
\alias{graphsel_figure}
\title{Draw a Fit or a Study}
\description{
\code{plot} draws on R's own device. For a fit it draws each group's graph on one layout, with
\pkg{igraph}: width is the size of a weight, blue is positive and red is negative. For a study it
draws the means of a metric.

\code{graphsel_figure} saves any figure of the command \command{graphsel-plot}, which needs Python.
}
\usage{
\method{plot}{graphsel}(x, group = NULL, layout = NULL, metric = "mcc", ...)
graphsel_figure(results, file, kind = NULL, where = list(), options = character())
}
\arguments{
\item{x}{A fit or a study.}
\item{results}{A fit, a study, or the name of a results file or a graph file. The figures that
compare methods also take a list of fits and graph files.}
\item{group}{The groups to draw; by default all.}
\item{layout}{A matrix with a row of two coordinates for each variable, as \code{plot} returns it.}
\item{metric}{A study's metric.}
\item{...}{Passed to \code{plot.igraph}, or for a study to \code{\link{dotchart}}.}
\item{file}{A name that ends in \file{.png}, \file{.svg} or \file{.pdf}.}
\item{kind}{The kind of figure, such as \code{"differences"}, \code{"chain"} or \code{"methods"}.}
\item{where}{A study's method and swept values, such as \code{list(method = "bal")}.}
\item{options}{Further arguments to \command{graphsel-plot}.}
}
\value{Invisibly, a fit's layout, the rows of a study's summary that were drawn, or the file's name.}
