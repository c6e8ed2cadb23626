"""Loaded by debugpy inside the program. It shows objects without running any of their code."""

import collections
import functools
import itertools
import json
import socket
import types

from _pydevd_bundle.pydevd_constants import get_global_debugger
from _pydevd_bundle.pydevd_extension_api import StrPresentationProvider, TypeResolveProvider

LITERALS = (type(None), bool, int, float, complex, str, bytes, range)
SEQUENCES = (list, tuple, set, frozenset, collections.deque)
CALLABLES = (
    type,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodType,
    types.MethodDescriptorType,
    types.MethodWrapperType,
    types.WrapperDescriptorType,
)
MOST_CHILDREN = 10_001
# The classes whose behaviour wavestep knows, so that their members need not be listed.
KNOWN = (object, dict, collections.OrderedDict, collections.defaultdict, collections.Counter, *LITERALS, *SEQUENCES)


def format_value(value: object) -> str:
    """The text of a literal, or else the name of the value's type."""
    if type(value) is tuple:
        return "(" + ", ".join(map(format_value, value[:20])) + (", ...)" if len(value) > 20 else ")")
    text = literal_text(value)
    if text is None:
        return f"<{type(value).__name__}>"
    # A subclass may hash and compare in its own way.
    return text if is_plain(value) else f"{type(value).__name__}({text})"


def literal_text(value: object):
    """The `repr` of the number or the string that it is, if it is one."""
    return next((literal.__repr__(value) for literal in LITERALS if issubclass(type(value), literal)), None)


def describe(value: object) -> str:
    """What wavestep reads in place of a `repr`: the value's identity, and what its class inherits and defines."""
    kind = type(value)
    if issubclass(kind, CALLABLES):
        return f"<function {element(value).name}>"
    literal = literal_text(value)
    if literal is not None and is_plain(value):
        return literal
    return "wavestep:" + json.dumps({"id": id(value), "literal": literal, **describe_class(kind)})


def describe_class(kind: type) -> dict:
    base = next((base for base in (dict, *SEQUENCES, *LITERALS) if issubclass(kind, base)), object)
    owners = [vars(owner) for owner in kind.__mro__ if not any(owner is known for known in KNOWN)]
    # An ordinary method matters only where it may override one of a built-in type.
    names = {name for owner in owners for name in owner if type(name) is str}
    members = sorted(name for name in names if base is not object or name.startswith("__"))
    for owner in owners:
        if base is tuple and type(owner.get("_fields")) is tuple:
            members += [f"{name}={index}" for index, name in enumerate(owner["_fields"]) if type(name) is str]
        if type(owner.get("_member_names_")) is list:
            members += [f"{kind.__name__}.{name}" for name in owner["_member_names_"] if type(name) is str]
    compared = compared_fields(next((owner for owner in owners if "__eq__" in owner), {}))
    if compared is not None and base is object:
        members[members.index("__eq__")] = "==" + ",".join(compared)
    supertypes = [owner.__name__ for owner in kind.__mro__[1:]] or ["object"]
    return {"base": base.__name__, "supertypes": supertypes, "members": members}


def compared_fields(namespace: dict):
    """The fields that a class's `__eq__` compares, if `dataclass` wrote that method."""
    method = namespace.get("__eq__")
    is_generated = type(method) is types.FunctionType and method.__code__.co_filename == "<string>"
    if not is_generated or "__dataclass_fields__" not in namespace:
        return None
    fields = namespace["__dataclass_fields__"].values()
    return [field.name for field in fields if field.compare and field._field_type.name == "_FIELD"]


class Inert:
    """Reads what is stored, where debugpy would call `repr` and every property."""

    def can_provide(self, kind: type, _name: str) -> bool:
        hurry()
        return kind not in LITERALS and not kind.__module__.startswith("_pydev")

    def get_str(self, value: object) -> str:
        return describe(value)

    def get_str_in_context(self, value: object, _context: str) -> str:
        return describe(value)

    def get_contents_debug_adapter_protocol(self, value: object, fmt: object = None) -> list:
        return [(name, child, None) for name, child in itertools.islice(children(value), MOST_CHILDREN)]

    def get_dictionary(self, value: object) -> dict:
        return dict(itertools.islice(children(value), MOST_CHILDREN))

    def resolve(self, value: object, name: str) -> object:
        return self.get_dictionary(value).get(name)


class Callable:
    """Stands for a function or a class in a collection, which debugpy would leave out."""

    def __init__(self, name: str) -> None:
        self.name = name


def element(value: object) -> object:
    return Callable(getattr(value, "__name__", "")) if issubclass(type(value), CALLABLES) else value


def is_plain(key: object) -> bool:
    """Whether hashing it runs none of the program's code."""
    return type(key) in LITERALS or (type(key) is tuple and all(map(is_plain, key)))


def children(value: object):
    """Yields each name and child."""
    kind = type(value)
    if issubclass(kind, dict):
        # An OrderedDict keeps an order of its own, and hashes each key to follow it.
        is_ordered = issubclass(kind, collections.OrderedDict) and all(map(is_plain, dict.keys(value)))
        entries = (collections.OrderedDict if is_ordered else dict).items(value)
        yield from ((format_value(key), element(child)) for key, child in entries)
        return
    for sequence in SEQUENCES:
        if issubclass(kind, sequence):
            yield from ((str(index), element(child)) for index, child in enumerate(sequence.__iter__(value)))
            return
    for owner in reversed(kind.__mro__):
        for name, slot in vars(owner).items():
            if type(slot).__name__ == "member_descriptor" or (name, type(slot).__name__) == ("__dict__", "getset_descriptor"):
                try:
                    stored = slot.__get__(value)
                except AttributeError:
                    continue
                yield from stored.items() if name == "__dict__" else [(name, stored)]


@functools.lru_cache(maxsize=None)
def hurry() -> None:
    """Without TCP_NODELAY on debugpy's own socket, each of its answers waits 40 ms."""
    get_global_debugger().writer.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


StrPresentationProvider.register(Inert)
TypeResolveProvider.register(Inert)
