\name{graphsel_run}
\alias{graphsel_run}
\title{Run a Simulation Study}
\description{
Simulates data, fits each method and scores it, with \command{graphsel run}. Failed tasks give a
warning, and stay in the table \code{"failures"}.
}
\usage{
graphsel_run(study, replicates = NULL, seed = NULL, output = tempfile(fileext = ".h5"),
             options = character())
}
\arguments{
\item{study}{The name of a study file, or a list with the same keys. Paths in a list start from the
working directory.}
\item{replicates, seed}{These overrule the study's own.}
\item{output}{Where to keep the results file. The same call again resumes or extends it.}
\item{options}{Further arguments to \command{graphsel run}, such as \code{"--threads=2"}.}
}
\value{An object of class \code{graphsel}, as from \code{\link{graphsel_fit}}.}
\seealso{\code{\link{graphsel_serve}} makes an R function one of the methods.}
\examples{
if (nzchar(Sys.which(Sys.getenv("GRAPHSEL", "graphsel"))) && requireNamespace("hdf5r")) {
  study <- graphsel_run(list(replicates = 3, data = list(model = "ising", nodes = 5),
                             methods = "sl", sweep = list(data.samples = c(50, 200))))
  summary(study)
  plot(study, metric = "f1")
}
}
