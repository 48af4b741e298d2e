"""Keeps a dataclass's options within reach when a subclass writes its own `__init__`."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter
from typing import Any


def with_inherited_options(cls: Any) -> Callable[..., None]:
    """The class's `__init__`, extended by a keyword for each inherited field that it leaves out.

    Those that are given are set after the class's own `__init__` has run, and then checked.
    """
    own_init: Callable[..., None] = cls.__init__
    signature = inspect.signature(own_init)
    named = [p for p in signature.parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
    catch_all = [p for p in signature.parameters.values() if p.kind is Parameter.VAR_KEYWORD]
    inherited = [
        Parameter(field.name, Parameter.KEYWORD_ONLY, default=getattr(cls, field.name))
        for field in fields(cls)
        if field.init and hasattr(cls, field.name) and field.name not in signature.parameters
    ]

    @wraps(own_init)
    def init(self: Any, *args: Any, **options: Any) -> None:
        given = {p.name: options[p.name] for p in inherited if p.name in options}
        if not catch_all:
            options = {name: value for name, value in options.items() if name not in given}
        vars(self).update(given)  # for the class's own `__init__` to read
        own_init(self, *args, **options)
        if given:
            vars(self).update(given)  # a bare `super().__init__()` has put the defaults back
            self.__post_init__()

    vars(init)["__signature__"] = signature.replace(parameters=[*named, *inherited, *catch_all])
    return init
