\name{graphsel_serve}
\alias{graphsel_serve}
\title{Use an R Function in a Simulation Study}
\description{
Ends a script that a study file names as \code{command: [Rscript, SCRIPT.R]}. It then calls the
function for each task that \command{graphsel run} sends, with the random numbers seeded.
}
\usage{
graphsel_serve(fun)
}
\arguments{
\item{fun}{A method takes a numeric matrix of data, and the study's settings by name. It is called
for each group in turn, unless it has an argument \code{group}. It may also have the arguments
\code{covariates}, \code{types} and \code{seed}.
It returns a matrix whose nonzero entries are edges; or a list of
matrices named among \code{selected}, \code{probability}, \code{score}, \code{estimate},
\code{lower} and \code{upper}; or a data frame with the columns \code{from}, \code{to} and any of
those.

A generator takes the settings, and may have the arguments \code{seed}, \code{truth_seed} and
\code{replicate}. It returns \code{list(data = , truth = )}.}
}
\value{
Nothing, when the study has ended.
}
