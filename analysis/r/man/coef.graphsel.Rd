\name{coef.graphsel}
\alias{coef.graphsel}
\title{Weight Matrices of a Fit}
\description{
Gives symmetric matrices with the variables' names on both axes and zeros on the diagonal, as
\pkg{qgraph} and \pkg{igraph} take them. The summary says what a weight is for the method.
}
\usage{
\method{coef}{graphsel}(object, group = NULL, value = "weight", ...)
}
\arguments{
\item{object}{A fit, from \code{\link{graphsel_fit}} or \code{\link{graphsel_load}}.}
\item{group}{The groups to keep; by default all.}
\item{value}{\code{"weight"} is the estimate of a selected edge, and 0 elsewhere. Any numeric column
of the table of edges, such as \code{"probability"} or \code{"estimate"}, is given for every pair.}
\item{...}{Ignored.}
}
\value{A matrix for one group, or a named list of matrices for several.}
