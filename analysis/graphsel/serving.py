"""Lets a Python function be a method or a generator of a study."""
from __future__ import annotations

import contextlib
import inspect
import os
import random
import sys
import time
import traceback
from pathlib import Path
from typing import Any, Callable, Mapping

import numpy

from . import answers, channel
from .errors import GraphselError

# A generator's settings that graphsel reads itself, so that the function need not take them.
_COLUMN_KEYS = ("covariates", "ordinal", "nominal", "continuous")


def _setting_value(text: str) -> Any:
    """True or false, a number, numbers joined by commas, or else the text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            numbers = [kind(part) for part in text.split(",")]
            return numbers if len(numbers) > 1 else numbers[0]
    return text


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


class _Server:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.parameters = inspect.signature(function).parameters
        self.takes_anything = any(own.kind is own.VAR_KEYWORD for own in self.parameters.values())

    def wanted(self, **offers: Any) -> dict[str, Any]:
        return {name: value for name, value in offers.items() if name in self.parameters}

    def fit(self, task: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
        group = numpy.repeat(numpy.arange(len(task["groups"])), task["rows"].astype(int))
        data = task["values"].reshape(len(task["names"]), len(group)).T
        covariates = task["covariates"].reshape(len(task["covariate_names"]), len(group)).T
        together = "group" in self.parameters
        seconds, graphs = 0.0, []
        for rows in [group >= 0] if together else [group == x for x in numpy.unique(group)]:
            own = data[rows]
            offers = self.wanted(seed=int(*task["seed"]), names=task["names"], group=group,
                                 covariates=covariates[rows], types=task["types"][0].split(","))
            started = _cpu_seconds()
            answer = self.function(own, **{**offers, **settings})
            seconds += _cpu_seconds() - started
            graphs.append(answers.as_graphs(answer, task["names"],
                                            task["groups"] if together else []))
        return {**answers.joined(graphs), "seconds": seconds}

    def draw(self, task: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
        offers = {name: int(*task[name]) for name in ("seed", "truth_seed", "replicate")}
        own = {name: value for name, value in settings.items() if name not in _COLUMN_KEYS}
        answer = self.function(**{**self.wanted(**offers, **settings), **own})
        data_set = answers.as_data_set(answer)
        variables = data_set["names"][:len(data_set["names"]) - settings.get("covariates", 0)]
        return {**data_set, **answers.as_graphs(answer["truth"], variables, data_set["groups"])}

    def reply_to(self, task: Mapping[str, Any]) -> dict[str, Any]:
        """A fault would strike every task, so it stops the study. A failure is this task's."""
        settings = dict(zip(task["setting_names"], map(_setting_value, task["setting_values"])))
        optional = _COLUMN_KEYS if task["task"] == ["draw"] else ()
        for name in settings:
            if name not in (*self.parameters, *optional) and not self.takes_anything:
                return {"fault": [f"the served function has no argument '{name}'"]}
        random.seed(int(*task["seed"]))
        numpy.random.seed(int(*task["seed"]))
        try:
            return (self.fit if task["task"] == ["fit"] else self.draw)(task, settings)
        except GraphselError as problem:
            return {"failure": [str(problem)]}
        except Exception as problem:
            frames = traceback.extract_tb(problem.__traceback__)
            theirs = [frame for frame in frames if frame.filename != __file__]
            for frame in theirs:
                print(f"{Path(frame.filename).name}, line {frame.lineno}", file=sys.stderr)
            sys.stderr.writelines(traceback.format_exception_only(type(problem), problem))
            return {"failure": ["the function failed"]}
        finally:
            sys.stdout.flush()
            sys.stderr.flush()


def serve(function: Callable[..., Any]) -> None:
    """Calls the function for each task that `graphsel run` sends, until the study ends.

    A method takes an array of data, and the study's settings by name. It is called for each group
    in turn, unless it has an argument `group`; it may also have `covariates`, `names`, `types` and
    `seed`. It returns a matrix whose nonzero entries are edges; or a dict of matrices named among
    selected, probability, score, estimate, lower and upper; or a data frame with the columns from,
    to and any of those.

    A generator takes the settings, and returns {"data": .., "truth": ..}.
    """
    folder = os.environ.pop("GRAPHSEL_CHANNEL", "")
    if not folder:
        print("graphsel.serve() has nothing to do here. Name this script in a study file, without "
              "{data}: command: [python3, SCRIPT.py]", file=sys.stderr)
        return
    server = _Server(function)
    with open(f"{folder}/requests", "rb") as requests, open(f"{folder}/replies", "wb") as replies:
        channel.send(replies, {})
        while task := channel.receive(requests):
            channel.send(replies, server.reply_to(task))
