"""What the specializer itself provides. Kinds are named as in src/specialize/type.h, several to a string."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def primitive(function: F) -> F:
    """Marks a function that one of src/specialize/*primitives.cpp implements."""
    return function


def model(*keys: str) -> Callable[[F], F]:
    """Marks the function that stands for a builtin ("math.sqrt") or a kind's method ("list.append").

    "*.method" serves every kind that has no model of its own for the method.
    A parameter whose default is `...` is of kind "nothing" when it is not given.
    """
    return primitive


def outline(function: F) -> F:
    """Compiles the function once for each tuple of argument types, rather than at each call.

    It may then recurse over a recursive type. It cannot use `fallback`, `fail`, `advance` or `stop`, and of
    its constant arguments only bools and functions stay constants.
    """
    return function


def runtime(symbol: str, *flags: str) -> Callable[[F], F]:
    """Declares a C function. The flags are "pure", "native", "warns", "fails", "thread" and "consumes"."""
    return primitive


# ---- Types


@primitive
def is_a(value: Any, kinds: str) -> bool:
    """Tests a union's tag, and narrows the value in each branch."""


@primitive
def may_be(value: Any, kinds: str) -> bool:
    """Asks the value's type, so the answer is a constant."""


@primitive
def may_hold_objects(value: Any) -> bool:
    """True if the value, or anything inside it, may be an arbitrary object. The answer is a constant."""


@primitive
def may_hold(value: Any, kinds: str) -> bool:
    """The same, for these kinds."""


@primitive
def may_hold_itself(items: Any) -> bool:
    """True if the list may be reachable from its elements. The answer is a constant."""


@primitive
def is_record(value: Any, name: str) -> bool:
    """True for a record of this name."""


@primitive
def is_named(value: Any, name: str) -> bool:
    """True for a dict, set or handle that `new_native` gave this name."""


@primitive
def has_field(value: Any, name: str) -> bool:
    """True if any member of its flow class is ever given the field. The answer is a constant."""


@primitive
def is_constant_set(value: Any) -> bool:
    """True for a frozenset that the compiler knows."""


@primitive
def constant_member(source: Any, member: Any) -> Any:
    """An object from a set, unboxed as far as is safe for each of its members if the set is a constant."""


@primitive
def is_constant(value: Any) -> bool:
    """True if the compiler knows the value."""


@primitive
def mentions(text: Any, word: str) -> bool:
    """True for a constant string that contains the word, in either case."""


@primitive
def constant_groups(text: Any, pattern: str) -> Any:
    """The groups of a POSIX pattern's match in the UTF-8 of a constant str, packed. Otherwise none."""


@primitive
def left_is_display() -> bool:
    """True if the user's operation is an operator on a list display, which nothing else can refer to."""


@primitive
def is_function_value(value: Any) -> bool:
    """True if it is sure to be a function or lambda of the project. The answer is a constant."""


@primitive
def is_never_assigned(attribute: str) -> bool:
    """True if the program is closed, and assigns this attribute on nothing. The answer is a constant."""


@primitive
def has_model(value: Any, method: str) -> bool:
    """True if the value's name or kind has a model of the method. It does not narrow a union."""


@primitive
def has_copy_hook(instance: Any) -> bool:
    """True if a class that the struct may have defines `__copy__`, `__reduce__` or the like."""


@primitive
def is_plain_data(value: Any) -> bool:
    """True if `copy.deepcopy` would clone each native value in it, and run none of the program's code."""


@primitive
def is_builtin(value: Any, name: str) -> bool:
    """True if it is sure to be the builtin with this name, as in "operator.add". The answer is a constant."""


@primitive
def library_member(name: str) -> Any:
    """The builtin with this name. Only for the models of the same module, which know that it is stable."""


@primitive
def nothing() -> Any:
    """A value of kind "nothing"."""


@primitive
def boxed(value: Any) -> Any:
    """The value as an object. A container escapes."""


@primitive
def trust(value: Any, kinds: str) -> Any:
    """Unboxes an object that is sure to have exactly one of these types."""


@primitive
def probe(value: Any, kinds: str) -> Any:
    """Unboxes an object if it has exactly one of these types, and otherwise leaves it."""


@primitive
def expect(value: Any, kinds: str) -> Any:
    """The same, where a miss is rare. It does nothing in code that runs only once."""


@primitive
def as_data(value: Any) -> Any:
    """Promises that an object is plain data, as src/specialize/plain_data.cpp defines it."""


@primitive
def is_data(value: Any) -> bool:
    """True if the value's object, where it is one, is plain data. The answer is a constant."""


@primitive
def buffer_code(value: Any) -> str:
    """The type code of an object that is known to be a buffer of numbers, or else "". It is a constant."""


@primitive
def in_place() -> None:
    """Says that the user's operation, though on an object, is likely to be faster than in bytecode."""


@primitive
def is_standalone() -> bool:
    """A constant: the program will run without CPython."""


@primitive
def python_version() -> int:
    """As in 313."""


@primitive
def in_loop() -> bool:
    """True if the user's operation is inside a loop of its function."""


# ---- Control


@primitive
def fallback() -> Any:
    """Has CPython do what the innermost model stands for. Containers among the operands escape."""


@primitive
def fallback_on_shallow_copies() -> Any:
    """The same, for an operation that keeps at most the elements of its operands."""


@primitive
def fallback_on_deep_copies() -> Any:
    """The same, for an operation that only reads its operands."""


@primitive
def unreachable() -> NoReturn:
    """Promises that control never gets here."""


@primitive
def require(condition: bool, error: str, message: str) -> None:
    """Raises the builtin exception unless the condition is true."""


@primitive
def rarely(condition: bool) -> bool:
    """Makes the branch on this condition a cold one."""


@primitive
def sanitizes(kind: str) -> bool:
    """A constant, for "pointer" or "alignment"."""


@primitive
def sanitize(kind: str, is_wrong: bool, problem: str) -> None:
    """Raises SanitizerFailure if `is_wrong`."""


@primitive
def poll() -> None:
    """Lets signals and other threads in, as CPython does whenever a builtin's loop calls Python code."""


@primitive
def then_always(work: Any, cleanup: Any, *arguments: Any) -> Any:
    """`try` and `finally`. Both get the arguments. An exception may be pending during the second."""


def fail() -> NoReturn:
    """For operands that CPython is sure to reject: lets it word the error."""
    fallback_on_deep_copies()
    unreachable()


# ---- Numbers. `+`, `-`, `*` and comparisons of two ints or two floats, and `&`, `|`, `^`, need no model.


@primitive
def floor_divide(a: int, b: int) -> int:
    """`b` is not zero."""


@primitive
def modulo(a: int, b: int) -> int:
    """`b` is not zero."""


@primitive
def shift_left(a: int, count: int) -> int:
    """`count` is not negative."""


@primitive
def shift_right(a: int, count: int) -> int:
    """`count` is not negative."""


@primitive
def float_divide(a: float, b: float) -> float:
    """`b` is not zero."""


@primitive
def float_negate(x: float) -> float:
    """Flips the sign."""


@primitive
def float_abs(x: float) -> float:
    """Clears the sign."""


@primitive
def float_sqrt(x: float) -> float:
    """`x` is not below zero."""


@primitive
def float_floor(x: float) -> float:
    """Rounds down, to a float."""


@primitive
def not_negative(x: float) -> float:
    """Promises that `x` is not below zero."""


@primitive
def is_whole(x: float) -> bool:
    """True for a constant with no fraction."""


@primitive
def int_to_float(n: int) -> float:
    """Raises as `float(n)` does."""


@primitive
def float_to_int(x: float) -> int:
    """Raises as `int(x)` does."""


@primitive
def bool_to_int(flag: bool) -> int:
    """0 or 1."""


@primitive
def char_to_int(char: str) -> int:
    """The code point of a value of kind "char"."""


@primitive
def int_to_char(code_point: int) -> str:
    """The code point is a valid one."""


@primitive
def rising(n: int, start: int, limit: int) -> int:
    """Gives `n` the range of a counter that goes from `start` up to `limit`, which spares a loop's passes."""


@primitive
def falling(n: int, start: int, limit: int) -> int:
    """The same, going down."""


@primitive
def confine(n: int, low: int, high: int) -> int:
    """Promises that `n` is between the two, inclusive."""


@primitive
def position(index: int, size: int, message: str) -> int:
    """Where a subscript that fits 64 bits points. Raises IndexError with the message."""


# ---- Tuples, records and iteration


@primitive
def pack(*items: Any) -> Any:
    """A tuple that never reaches the user, and so is always in registers."""


@primitive
def keyword_names() -> Any:
    """The names of the keyword arguments of the innermost model's call, packed."""


@primitive
def tuple_join(*tuples: Any) -> Any:
    """The items of them all, packed."""


@primitive
def new_tuple(packed: Any) -> Any:
    """The same items, as a tuple that the user may get."""


@primitive
def tuple_length(items: Any) -> int:
    """A constant."""


@primitive
def tuple_at(items: Any, index: int) -> Any:
    """The index is in bounds, and not negative."""


@primitive
def record(name: str, *items: Any) -> Any:
    """An immutable value with models of its own. If it escapes, the model that made it is not used."""


@primitive
def record_or_object(name: str, items: Any) -> Any:
    """A record of one list. If it escapes, the model still runs, and gets what `__copy__` makes of it."""


@primitive
def value_record(name: str, *items: Any) -> Any:
    """A record with no identity. It never escapes: its `__copy__` model makes an object where needed."""


@primitive
def iterator(name: str, *items: Any) -> Any:
    """A record that stands for a one-shot iterator. It moves into a "kept" handle when it is stored."""


@primitive
def updated(old: Any, *items: Any) -> Any:
    """The same kind of record, with other items."""


@primitive
def fields(value: Any) -> Any:
    """A record's items, packed."""


@primitive
def cursor(iterable: Any) -> Any:
    """The state at the start of a loop: what the `__cursor__` model gives, or else a real iterator."""


@primitive
def advance(state: Any) -> Any:
    """Within a `__step__` model: (item, next state), packed. With no item left, it is `stop()`."""


@primitive
def try_advance(state: Any) -> Any:
    """Anywhere: what `advance` gives, or `nothing()` when no item is left."""


@primitive
def stop() -> NoReturn:
    """Within a `__step__` model: ends the loop."""


@primitive
def is_iterator(value: Any) -> bool:
    """True if `advance` can be given the value itself. False for an object."""


@primitive
def resume(generator: Any, sent: Any, thrown: Any) -> Any:
    """The next item, or `nothing()`. `thrown` is None or an exception. Sending `nothing()` closes it."""


@primitive
def resume_is_over(generator: Any) -> bool:
    """True once the generator has finished."""


@primitive
def generator_result(generator: Any) -> Any:
    """What a generator that has just finished returned. After that, None."""


@primitive
def reraise(error: Any) -> NoReturn:
    """Raises an exception as it is, with no new context."""


@primitive
def apply_or_stop(function: Any, arguments: Any) -> Any:
    """Within a `__step__` model: `apply`, which ends the loop if the function raises StopIteration."""


@primitive
def apply(function: Any, arguments: Any) -> Any:
    """Calls the function with the items of a tuple."""


@primitive
def with_members(function: Any, operands: Any, *arguments: Any) -> Any:
    """Calls the function for each way that the packed operands can be: none a union, or perhaps Python's."""


@primitive
def named_attribute(owner: Any, name: str) -> Any:
    """`getattr` with a constant name."""


# ---- What a library's objects are known to give


@primitive
def renamed(old: Any, name: str, *items: Any) -> Any:
    """A record with other models, which escapes together with the old one."""


@primitive
def note_attribute(owner: Any, name: str, sample: Any) -> None:
    """Notes, for all records of this flow class, that the attribute can be of the sample's kinds.

    A hyphen in the name counts as an underscore.
    """


@primitive
def attribute_kinds(owner: Any, name: str) -> str:
    """The kinds noted for it, as a constant. "object" if there are none, or any is not a scalar or text."""


@primitive
def result_is_unused() -> bool:
    """True if the program drops what its operation gives."""


@primitive
def group_count(pattern: Any) -> int:
    """How many groups a constant regular expression captures. -1 if that is not known."""


# ---- The vocabulary. A form is a constant str such as "tuple[int,float]": see src/lower/type_forms.h.


@primitive
def head_of(form: str) -> str:
    """What comes before its brackets."""


@primitive
def arguments_of(form: str) -> Any:
    """What is in them, packed: forms, names, numbers and classes."""


@primitive
def composed_form(head: str, forms: Any) -> str:
    """The inverse of those two."""


@primitive
def handle_name(handle: Any) -> str:
    """The name that `new_native` gave it. Its models are those of that name's head."""


@primitive
def vocabulary_member(form: str) -> Any:
    """The "known" that a form such as "Vec[int]" names."""


@primitive
def vocabulary_form(value: Any) -> str:
    """The inverse of that. Empty for any other value."""


# ---- Native memory. Indexes are in bounds.


@primitive
def new_native(kind: str, name: str) -> Any:
    """A "dict", "set" or "handle", whose models are those of the name, and failing that of the kind.

    In the prelude its attributes are fields, each of which has to be written before it is read. Two with
    different names escape if they meet.
    """


@primitive
def new_list(capacity: int) -> Any:
    """An empty list."""


@primitive
def new_bytearray(capacity: int) -> Any:
    """An empty bytearray. Whatever is stored in it has to be an int from 0 to 255."""


@primitive
def length(sequence: Any) -> int:
    """How many elements it has."""


@primitive
def reserve(sequence: Any, capacity: int) -> None:
    """Makes room for that many elements in all."""


@primitive
def set_length(sequence: Any, count: int) -> None:
    """Neither initializes nor releases elements."""


@primitive
def move(sequence: Any, to: int, start: int, count: int) -> None:
    """Moves elements as memmove does."""


@primitive
def load(sequence: Any, index: int) -> Any:
    """Reads an element."""


@primitive
def take(sequence: Any, index: int) -> Any:
    """Moves an element out, leaving its slot uninitialized."""


@primitive
def init(sequence: Any, index: int, value: Any) -> None:
    """Fills an uninitialized slot."""


@primitive
def store(sequence: Any, index: int, value: Any) -> None:
    """Replaces an element."""


@primitive
def load_item(sequence: Any, index: int, item: int) -> Any:
    """Reads one item, given by a constant, of an element that is a tuple."""


@primitive
def store_item(sequence: Any, index: int, item: int, value: Any) -> None:
    """Replaces one item of an element that is a packed tuple."""


@primitive
def blank(sequence: Any, index: int) -> None:
    """Fills an uninitialized slot with zeros, which hold no reference and must not be read as an element."""


@primitive
def is_never_filled(sequence: Any) -> bool:
    """True if no element is ever stored in it. The answer is a constant."""


@primitive
def kept(value: Any) -> Any:
    """The value as a container would store it. For one that is about to be packed and stored."""


# ---- Handing values to CPython


@primitive
def deep_copy(value: Any) -> Any:
    """An object that looks like the value. Nothing escapes."""


@primitive
def exported(value: Any, memo: Any) -> Any:
    """A deep copy in which a list that is reached twice is still one list."""


@primitive
def joined(pieces: Any) -> str:
    """Concatenates a packed tuple of strs and chars."""


@primitive
def object_list() -> Any:
    """An empty Python list."""


@primitive
def object_dict() -> Any:
    """An empty Python dict."""


@primitive
def object_append(items: Any, value: Any) -> None:
    """Appends to such a list."""


# ---- The program's classes. An instance is a value of kind "struct".


@primitive
def is_class(value: Any) -> bool:
    """True for one class of the project, whose bases settle `isinstance`."""


@primitive
def class_of(value: Any) -> Any:
    """The class of an instance, a named tuple or one member of an Enum."""


@primitive
def has_class(value: Any, cls: Any) -> bool:
    """`isinstance` of a value that is no object, and a class that `is_class` accepts."""


@primitive
def same_class(a: Any, b: Any) -> bool:
    """True if two instances have the very same class."""


@primitive
def for_class(instance: Any, function: Any, *arguments: Any) -> Any:
    """Calls the function with the instance and the arguments, separately for each class that it may have."""


@primitive
def has_method(instance: Any, name: str) -> bool:
    """True if the instance's class defines it as an ordinary method."""


@primitive
def class_has(instance: Any, name: str) -> bool:
    """True if the instance's class defines it as anything."""


@primitive
def has_real_instances(instance: Any) -> bool:
    """True if an object may have one of the instance's classes. The answer is a constant."""


@primitive
def field_values(instance: Any, method: str) -> Any:
    """The values that a generated method of a dataclass uses, packed. The instance has one class."""


@primitive
def field_names(instance: Any, method: str) -> Any:
    """Their names."""


@primitive
def for_each_field(instance: Any, function: Any, *arguments: Any) -> None:
    """Calls the function with the name and value of each attribute that is set, and the arguments."""


@primitive
def is_named_tuple(value: Any) -> bool:
    """True for a value of kind "tuple" whose class is one of the project's."""


@primitive
def is_enum(value: Any) -> bool:
    """True if it is sure to be a member of an Enum that is no IntEnum. The answer is a constant."""


@primitive
def enum_members(cls: Any) -> Any:
    """The members of an enum, packed. None for anything else."""


@primitive
def goes_by_identity(value: Any) -> bool:
    """True for the functions, generators, classes and Enum members that equal only themselves, and None."""


@primitive
def address_of(value: Any) -> Any:
    """The object of a "known", for a use that calls nothing of it."""


@primitive
def not_implemented() -> Any:
    """NotImplemented, as a "known"."""


@primitive
def in_annotation() -> bool:
    """True if the user's operation is part of an annotation or a type alias."""


@primitive
def on_type_error(function: Any, value: Any, handler: Any) -> Any:
    """`function(value)`, or `handler(value, error)` if that raises a TypeError and no subclass of it."""


@primitive
def optional_attribute(instance: Any, name: str) -> Any:
    """The attribute, or `nothing()` where reading it raises AttributeError."""


@primitive
def has_identity(instance: Any) -> bool:
    """False while it is held as its fields. Taking its address would move it to the heap."""
