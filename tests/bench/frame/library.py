"""Times a fit through libgraphsel, for methods that take less time than starting a process."""
import ctypes
import time
from ctypes import byref, c_int, c_size_t, c_void_p
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from frame.bench import Failed
from frame.table import Result


class Observations(ctypes.Structure):
    _fields_ = [("rows", c_size_t), ("variables", c_int), ("values", c_void_p),
                ("groups", c_void_p), ("covariates", c_int), ("covariate_values", c_void_p)]


class Annotations(ctypes.Structure):
    _fields_ = [("variables", c_void_p), ("covariates", c_void_p), ("row_weights", c_void_p),
                ("factors", c_int), ("group_levels", c_void_p), ("subjects", c_void_p)]


AS_FOUND, AS_NOMINAL = 0, 2


class Error(ctypes.Structure):
    _fields_ = [("code", c_int), ("message", ctypes.c_char * 8192)]


def call(function, *arguments):
    error = Error()
    if function(*arguments, byref(error)):
        raise Failed(error.message.decode())


def time_fit(bench, frame, method, table_edges=None, **settings):
    """The mean CPU seconds of a fit to `frame`, which is laid out as Dataset.responses().
    With `table_edges`, the variables are nominal and those pairs are every group's structure."""
    library = ctypes.CDLL(Path(bench.command).with_name("libgraphsel.so"))
    values = np.ascontiguousarray(frame.drop(columns="group"), float)
    groups = pd.factorize(frame.group)[0].astype(c_int)
    observations = Observations(*values.shape, values.ctypes.data, groups.ctypes.data)
    treatments = np.full(values.shape[1], AS_NOMINAL if table_edges else AS_FOUND, c_int)
    data, fit = c_void_p(), c_void_p()
    try:
        call(library.gsel_data_create_annotated, byref(observations),
             byref(Annotations(treatments.ctypes.data)), byref(data))
        call(library.gsel_fit_create, data, method.encode(), byref(fit))
        for name, value in settings.items():
            call(library.gsel_fit_set, fit, name.encode(), str(value).encode())
        if table_edges:
            present = [pair in table_edges for pair in combinations(range(values.shape[1]), 2)]
            call(library.gsel_fit_set_structure, fit, bytes(present * (groups.max() + 1)))
        start, runs = time.process_time(), 0
        while time.process_time() < start + 0.1:
            call(library.gsel_fit_run, fit)
            runs += 1
        return Result((time.process_time() - start) / runs)
    finally:
        library.gsel_fit_destroy(fit)
        library.gsel_data_destroy(data)
