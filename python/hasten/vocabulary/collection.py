"""What all collections share on CPython. The class of the same name in the prelude does so when compiled."""

from __future__ import annotations

from collections.abc import Callable
from types import GenericAlias
from typing import Any, ClassVar, Generic, Self, TypeVar

from .forms import ANYTHING, Form, converter_for, form_of, is_own_class

T = TypeVar("T")


class CollectionAlias(GenericAlias):
    """`Vec[int]`: an annotation, and what makes such a collection."""

    def __call__(self, source: Any = ..., /) -> Any:
        cls: Any = self.__origin__
        made = cls.__new__(cls)
        made._form, made._convert = _storage(self)
        made.__init__(*(() if source is ... else (source,)))
        return made

    def __instancecheck__(self, value: object) -> bool:
        cls: Any = self.__origin__
        return isinstance(value, cls)


_Storage = tuple[Form, Callable[[Any], Any]]
_storages: dict[object, _Storage] = {}


def _storage(alias: CollectionAlias) -> _Storage:
    """A map's last argument is that of its values. Keys are never converted."""
    item = alias.__args__[-1]
    try:
        return _storages[item]
    except (KeyError, TypeError) as miss:
        can_keep = isinstance(miss, KeyError)
    form = form_of(item)
    if can_keep:
        _storages[item] = form, converter_for(form)
    return form, converter_for(form)


class Collection(Generic[T]):
    __slots__ = ("_convert", "_form")

    _form: Form
    _convert: Callable[[Any], T]
    # The name of the vocabulary's class, for its subclasses too.
    _kind: ClassVar[str]
    _default_storage: ClassVar[_Storage] = ANYTHING, converter_for(ANYTHING)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if is_own_class(cls):
            cls._kind = cls.__name__
            return
        for base in vars(cls).get("__orig_bases__", ()):
            if isinstance(base, CollectionAlias):
                cls._default_storage = _storage(base)

    def __class_getitem__(cls, arguments: Any) -> Any:
        return CollectionAlias(cls, arguments)

    def __new__(cls, *_arguments: Any, **_keywords: Any) -> Self:
        made = super().__new__(cls)
        made._form, made._convert = cls._default_storage
        return made

    def __init__(self, source: Any = ..., /) -> None:
        self._begin(self._form, source)

    def _begin(self, form: Form, source: Any) -> None:
        """Sets every field. `source` is `...` when there is none."""
        raise NotImplementedError

    def _fields(self) -> Any:
        """The names and values of the fields in turn, from which compiled code makes a real collection."""
        raise NotImplementedError

    def copy(self) -> Self:
        raise NotImplementedError

    def __copy__(self) -> Self:
        return self.copy()

    def __ne__(self, other: object) -> Any:
        same = self.__eq__(other)
        return same if same is NotImplemented else not same


class MapView:
    """What `keys`, `values` or `items` gives."""

    __slots__ = ("_map",)

    def __init__(self, viewed: Any) -> None:
        self._map = viewed

    def _viewed(self) -> Any:
        return self._map

    def _of(self, other: Any) -> Any:
        """The same view of another map."""
        raise NotImplementedError

    def __ne__(self, other: object) -> Any:
        same = self.__eq__(other)
        return same if same is NotImplemented else not same
