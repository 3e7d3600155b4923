"""Writes files of SPSS, Stata and SAS with ReadStat's writer."""
import ctypes
import re
import subprocess
from ctypes import c_char, c_double, c_float, c_int32, c_long, c_size_t, c_ssize_t, c_void_p
from dataclasses import dataclass, field

from conftest import GRAPHSEL

# The command's own copy, which may be in no folder that the system searches.
LINKED = subprocess.run(["ldd", GRAPHSEL], text=True, capture_output=True).stdout
LIBRARY = ctypes.CDLL(re.search(r"libreadstat\S* => (.+) \(", LINKED)[1])
STRING, INT32, FLOAT, DOUBLE = 0, 3, 4, 5
ORDINAL_MEASURE = 2
WRITER = ctypes.CFUNCTYPE(c_ssize_t, c_void_p, c_size_t, c_void_p)
# For each kind of file: ReadStat's name for it, a version, and a compression.
KINDS = {"sav": ("sav", 2, 1), "zsav": ("sav", 3, 2), "por": ("por", 0, 0),
         "dta": ("dta", 118, 0), "old.dta": ("dta", 114, 0), "sas7bdat": ("sas7bdat", 9, 0),
         "xpt": ("xport", 8, 0), "sas7bcat": ("sas7bcat", 9, 0)}


@dataclass
class Column:
    """A value is None if it is missing. `missing` holds the ranges of codes that SPSS declares
    missing, which Stata and SAS store as .a instead."""
    values: list
    labels: dict = field(default_factory=dict)
    missing: tuple = ()
    type: int = DOUBLE
    is_ordinal: bool = False

    def is_missing(self, value):
        return value is None or any(low <= value <= high for low, high in self.missing)


def new(name, *arguments):
    function = getattr(LIBRARY, f"readstat_{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def call(name, *arguments):
    return getattr(LIBRARY, f"readstat_{name}")(*arguments)


def add_labels(writer, name, column, kind):
    label_type = INT32 if kind == "dta" else STRING if column.type == STRING else DOUBLE
    labels = new("add_label_set", writer, label_type, name.upper().encode())
    for code, label in column.labels.items():
        key = {STRING: str.encode, INT32: c_int32, DOUBLE: c_double}[label_type](code)
        call({STRING: "label_string_value", INT32: "label_int32_value",
              DOUBLE: "label_double_value"}[label_type], labels, key, label.encode())
    return labels


def add_variable(writer, name, column, kind):
    variable = new("add_variable", writer, name.encode(), column.type, c_size_t(8))
    if column.labels and kind == "sas7bdat":
        call("variable_set_format", variable, f"{name.upper()}8.".encode())
    elif column.labels:
        call("variable_set_label_set", variable, add_labels(writer, name, column, kind))
    if column.is_ordinal:
        call("variable_set_measure", variable, ORDINAL_MEASURE)
    for low, high in column.missing if kind in ("sav", "por") else ():
        call("variable_add_missing_double_range", variable, c_double(low), c_double(high))
    return variable


def insert(writer, variable, column, value, kind):
    if value is None:
        return call("insert_missing_value", writer, variable)
    if column.is_missing(value) and kind not in ("sav", "por"):
        return call("insert_tagged_missing_value", writer, variable,
                    c_char(b"a" if kind == "dta" else b"A"))
    name, convert = {STRING: ("string", str.encode), FLOAT: ("float", c_float),
                     DOUBLE: ("double", c_double)}[column.type]
    return call(f"insert_{name}_value", writer, variable, convert(value))


def write(path, columns, weight=None):
    """The end of the name chooses the format. A catalog takes only the columns' labels."""
    kind, version, compression = KINDS[path.name.split(".", 1)[1]]
    parts = []
    keep = WRITER(lambda data, size, _: parts.append(ctypes.string_at(data, size)) or size)
    writer = new("writer_init")
    call("set_data_writer", writer, keep)
    call("writer_set_file_format_version", writer, version)
    call("writer_set_compression", writer, compression)
    if kind == "sas7bcat":
        for name, column in columns.items():
            if column.labels:
                add_labels(writer, name, column, kind)
        columns = {}
    variables = {name: add_variable(writer, name, column, kind) for name, column in columns.items()}
    if weight:
        call("writer_set_fweight_variable", writer, variables[weight])
    rows = list(zip(*(column.values for column in columns.values())))
    assert call(f"begin_writing_{kind}", writer, None, c_long(len(rows))) == 0
    for row in rows:
        assert call("begin_row", writer) == 0
        for (name, column), value in zip(columns.items(), row):
            assert insert(writer, variables[name], column, value, kind) == 0
        assert call("end_row", writer) == 0
    assert call("end_writing", writer) == 0
    call("writer_free", writer)
    path.write_bytes(b"".join(parts))
    return path
