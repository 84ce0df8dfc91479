"""The names that `import hasten` offers to programs. Each works on plain CPython.

These modules import each other relatively and nothing else of Hasten, so a copy of the package stands alone.
"""

# Compiled code and these modules share the private fields of collections, and the names that `bound` takes.
# Changing either takes a new version, here and in runtime/vocabulary.h.
VERSION = 5
# The versions since have only added names.
OLDEST_VERSION = 2

# The module that defines each name. `hasten` imports it when the name is first used.
HOMES = {
    name: module
    for module, names in {
        "directives": "Directive directives_of dynamic fastmath inline jax jit native noinline opt parallel "
        "pure reflective specialize",
        "markers": "i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 Array Borrowed Buffer Contiguous DType "
        "Dynamic FloatFormat IntWidth Length Mut NoAlias Owned Range Shape Tensor Vector",
        "typed_functions": "assume buffer check input scan",
        "portable.scanning": "read_ints read_token",
        "portable.sequences": "Deque Vec",
        "portable.heaps": "Heap MaxHeap",
        "portable.linked_lists": "LinkedList",
        "portable.hash_tables": "HashMap HashSet",
        "portable.trees": "TreeMap TreeSet",
        "ufuncs": "guvectorize vectorize",
        "modules.autodiff": "grad value_and_grad",
        "modules": "aio atomic concurrent cpu cuda ffi hip simd tile xla",
    }.items()
    for name in names.split()
}

# These can be imported as modules too, as in `from hasten.native import ptr`.
DIRECTIVES_WITH_MEMBERS = ("native", "parallel")


def find(name: str) -> object:
    """The name is a key of `HOMES`."""
    return getattr(__import__(HOMES[name], globals(), None, [name], 1), name)


def bound(name: str, version: int) -> object:
    """What compiled code means by a name such as "hasten.Vec[int]". None if it cannot have that here."""
    import sys

    package = __import__(__name__.partition(".")[0])
    module, _, member = name.partition(".")
    if not OLDEST_VERSION <= version <= VERSION or sys.modules.get(module, package) is not package:
        return None
    if not member:
        return package
    if member in HOMES:
        return getattr(package, member)
    from .spellings import spelled

    return spelled(member)
