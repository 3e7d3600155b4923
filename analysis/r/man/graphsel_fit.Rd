\name{graphsel_fit}
\alias{graphsel_fit}
\alias{graphsel}
\title{Fit Graphical Models Across Groups}
\description{
Selects a graph for each group with the \command{graphsel} command, which must be on the path or
named by the environment variable \env{GRAPHSEL}. A message says how the data were coded.
}
\usage{
graphsel_fit(data, group = NULL, covariates = NULL, method = NULL, settings = list(),
             seed = NULL, output = tempfile(fileext = ".h5"), options = character(),
             row_weights = NULL, subject = NULL, quiet = FALSE)
}
\arguments{
\item{data}{A data frame or matrix with one row for each observation, or the name of a CSV, SPSS,
Stata or SAS file. Row names are ignored. An ordered factor is ordinal, and another is nominal.
Factors keep the order of their levels, for groups and for the 0 and 1 of binary items.}
\item{group}{The name of the column that holds the groups, several names to cross, or a vector
with the group of each row.}
\item{covariates}{Names of columns to adjust for, which may have wildcards, or a matrix of them.}
\item{row_weights}{The name of the column of survey weights, or a vector of them.}
\item{subject}{The name of the column that says which rows are one person's, or a vector of such
identifiers.}
\item{method, settings, seed}{As \command{graphsel methods} lists them; by default the data decide.}
\item{output}{Where to keep the results file.}
\item{options}{Further arguments to \command{graphsel fit}, such as \code{"--exclude=id"}.}
\item{quiet}{Whether to leave out the message.}
}
\value{
An object of class \code{graphsel}: a list of the results file's \code{path}, its attributes in
\code{info}, and the \code{notes} on coding.
}
\seealso{\code{\link{coef.graphsel}}, \code{\link{plot.graphsel}}, \code{\link{graphsel_table}}}
\examples{
if (nzchar(Sys.which(Sys.getenv("GRAPHSEL", "graphsel"))) && requireNamespace("hdf5r")) {
  fit <- graphsel_fit(as.matrix(iris[1:4]), group = iris$Species)
  summary(fit)
  round(coef(fit, group = "setosa"), 2)
  if (requireNamespace("igraph")) plot(fit)
}
}
