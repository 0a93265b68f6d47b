"""Change what a function does for all its callers, however they imported it."""

import copy
import dataclasses
import inspect
from contextlib import contextmanager
from types import FunctionType

import numpy as np


@contextmanager
def running(function, code):
    """Give the function another body."""
    before, function.__code__ = function.__code__, code
    try:
        yield
    finally:
        function.__code__ = before


@contextmanager
def intercepted(function, around):
    """Send each call of the function to `around(original, *args, **kwargs)`."""
    function = inspect.unwrap(function)
    code, keywords = function.__code__, function.__kwdefaults__
    original = FunctionType(
        code, function.__globals__, None, function.__defaults__, function.__closure__
    )
    original.__kwdefaults__ = keywords

    def relay(*args, _around, _original, **kwargs):
        return _around(_original, *args, **kwargs)

    function.__kwdefaults__ = {"_around": around, "_original": original}
    try:
        with running(function, relay.__code__.replace(co_freevars=code.co_freevars)):
            yield
    finally:
        function.__kwdefaults__ = keywords


def with_numbers(change, value):
    """The value, with `change` applied to each float and array of floats in it."""
    if isinstance(value, float | np.floating | np.ndarray):
        return change(value) if np.asarray(value).dtype.kind == "f" else value
    if isinstance(value, list | tuple):
        items = [with_numbers(change, item) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    if isinstance(value, dict):
        return {key: with_numbers(change, item) for key, item in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(value, field.name, with_numbers(change, getattr(value, field.name)))
    elif inspect.isfunction(value):
        return lambda *args, **kwargs: with_numbers(change, value(*args, **kwargs))
    return value


def nudged(numbers, size):
    """Each number scaled by its own amount, so that normalising does not undo the change."""
    shares = (np.arange(1, np.size(numbers) + 1) * np.sqrt(2) % 1).reshape(np.shape(numbers))
    return numbers * (1 + size * shares)
