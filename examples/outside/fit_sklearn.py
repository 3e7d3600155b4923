"""scikit-learn's graphical lasso, with its penalty chosen by cross-validation."""
from typing import Any

import numpy
from sklearn.covariance import GraphicalLassoCV
from sklearn.preprocessing import scale

import graphsel


def fit(data: Any, folds: int) -> dict[str, Any]:
    precision = GraphicalLassoCV(cv=folds).fit(scale(data)).precision_
    spread = numpy.sqrt(precision.diagonal())
    partial_correlation = -precision / numpy.outer(spread, spread)
    return {"estimate": partial_correlation, "score": abs(partial_correlation)}


graphsel.serve(fit)
