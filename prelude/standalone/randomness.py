"""`random`: seeds and states, and the arguments that its models leave to CPython."""

from typing import Any

from ..arithmetic import integer, is_finite
from ..bisection import insertion_point
from ..constants import INFINITY, LONGEST, SEQUENCES, TEXT
from ..iterator_tools import size_argument
from ..list_changes import append
from ..long_tuples import frozen, is_any_tuple, is_long_tuple
from ..primitives import (
    boxed,
    confine,
    fallback,
    is_a,
    is_named,
    is_record,
    length,
    model,
    new_list,
    python_version,
)
from ..random_choices import sampled
from ..random_numbers import draw_below, draw_float, draw_many_bits, real_generator
from ..ranges import as_index, range_size
from .byte_strings import bytes_of_int, int_of_bytes
from .digests import sha512_digest
from .rejection import cpython_accepts, raise_as, require_as
from .runtime import (
    random_new,
    random_seed,
    random_state_at,
    set_random_state_at,
    swap_spare_gauss,
)
from .text import is_view
from .text_methods import frozen_bytes

TWISTER_WORDS = 624


def seed_number(seed: Any) -> Any:
    """None or an int, as an object."""
    if is_a(seed, "char str bytes bytearray"):
        data = seed.encode() if is_a(seed, TEXT) else frozen_bytes(seed)
        return boxed(int_of_bytes(data + sha512_digest(data), False, False))
    if is_a(seed, "object"):
        return fallback()
    if not is_a(seed, "none bool int float"):
        raise_as("import random; random.Random(())")
    return boxed(hash(seed) % 2**64 if is_a(seed, "float") else integer(seed))


@model("standalone.random.Random")
def seeded_generator(x: Any = None) -> Any:
    return random_new(seed_number(x))


@model("standalone.Random.seed")
def seed_generator(rng: Any, /, a: Any = None) -> Any:
    return random_seed(real_generator(rng), seed_number(a))


@model("standalone.Random.getstate")
def state_of_generator(rng: Any, /) -> Any:
    generator = real_generator(rng)
    spare = swap_spare_gauss(generator, 0.0)
    swap_spare_gauss(generator, spare)
    words = [random_state_at(generator, index) for index in range(TWISTER_WORDS + 1)]
    return 3, frozen(words), None if spare != spare else spare


@model("standalone.Random.setstate")
def restore_generator(rng: Any, /, state: Any) -> None:
    version, words, spare = state
    if not (is_a(version, "int") and is_any_tuple(words) and is_a(spare, "none float")):
        fallback()
        return
    if version != 3 and version != 2:
        raise ValueError(f"state with version {version} passed to Random.setstate() of version 3")
    generator = real_generator(rng)
    swap_spare_gauss(generator, INFINITY - INFINITY if spare is None else spare)
    require_as(len(words) == TWISTER_WORDS + 1, "import random; random.Random().setstate((3, (), None))")
    numbers = [as_index(word) if version == 3 else as_index(word) % 2**32 for word in words]
    require_as(min(numbers) >= 0, "import random; random.Random().setstate((3, (-1,) * 625, None))")
    require_as(max(numbers) < 2**64, "import random; random.Random().setstate((3, (2**64,) * 625, None))")
    require_as(
        numbers[-1] <= TWISTER_WORDS, "import random; random.Random().setstate((3, (625,) * 625, None))"
    )
    for index, number in enumerate(numbers):
        set_random_state_at(generator, index, number & (2**32 - 1))


@model("standalone.Random.randbytes")
def random_bytes(rng: Any, /, n: Any) -> Any:
    return bytes_of_int(any_count_of_bits(rng, n * 8), n, True, False) if is_a(n, "int") else fallback()


@model("standalone.Random.getrandbits")
def any_count_of_bits(rng: Any, count: Any, /) -> Any:
    bits = as_index(count)
    require_as(bits >= 0, "import random; random.Random().getrandbits(-1)")
    require_as(bits < 2**31 or python_version() >= 314, "import random; random.Random().getrandbits(2**64)")
    return draw_many_bits(rng, bits)


def range_argument(value: Any) -> Any:
    """Before 3.12, a whole float is taken, with a warning."""
    return fallback() if python_version() < 312 and is_a(value, "float") else as_index(value)


@model("standalone.Random.randrange")
def draw_from_any_range(rng: Any, /, start: Any, stop: Any = None, step: Any = 1) -> Any:
    first = range_argument(start)
    if stop is None:
        require_as(is_a(step, "int") and step == 1, "import random; random.randrange(1, step=2)")
        require_as(first > 0, "import random; random.randrange(0)")
        return draw_below(rng, first)
    end, stride = range_argument(stop), range_argument(step)
    require_as(stride != 0, "import random; random.randrange(0, 1, 0)")
    count = range_size(first, end, stride)
    if count > 0:
        return first + stride * draw_below(rng, count)
    if python_version() >= 312:
        raise ValueError(f"empty range in randrange({start}, {stop}{'' if stride == 1 else f', {step}'})")
    raise ValueError(
        "empty range for randrange()" + (f" ({first}, {end}, {end - first})" if stride == 1 else "")
    )


@model("standalone.Random.randint")
def draw_any_int(rng: Any, /, a: Any, b: Any) -> Any:
    if python_version() >= 314 and as_index(a) > as_index(b):
        raise ValueError(f"empty range in randint({integer(a)}, {integer(b)})")
    return draw_from_any_range(rng, a, b + 1)


def is_random_sequence(items: Any) -> bool:
    return (
        is_a(items, SEQUENCES)
        or is_long_tuple(items)
        or is_record(items, "range")
        or is_named(items, "deque")
        or is_named(items, "array")
    )


@model("standalone.Random.choice")
def draw_any_choice(rng: Any, /, seq: Any) -> Any:
    size = len(seq)
    require_as(size != 0, "import random; random.choice([])")
    return seq[draw_below(rng, size)]


@model("standalone.Random.shuffle")
def draw_any_order(rng: Any, /, x: Any) -> None:
    for i in range(len(x) - 1, 0, -1):
        other = draw_below(rng, i + 1)
        x[i], x[other] = x[other], x[i]


@model("standalone.Random.sample")
def draw_any_sample(rng: Any, /, population: Any, k: Any, *, counts: Any = None) -> Any:
    if is_a(population, "dict set") or is_view(population):
        raise_as("import random; random.sample({}, 0)")
    if not (is_random_sequence(population) and is_a(k, "bool int")):
        return fallback()
    size = len(population)
    if counts is None:
        return [population[at] for at in draw_positions(rng, size, integer(k))]
    totals = running_sums(counts)
    require_as(length(totals) == size, "import random; random.sample([], 0, counts=[0])")
    total = totals.pop() if totals else 0
    if not is_a(total, "bool int"):
        raise_as("import random; random.sample([0], 0, counts=[0.5])")
    if total < 0 or (total == 0 and not cpython_accepts("import random; random.sample([0], 0, counts=[0])")):
        raise_as("import random; random.sample([0], 0, counts=[-1])")
    chosen = draw_positions(rng, integer(total), integer(k))
    return [population[insertion_point(totals, at, 0, None, None, True)] for at in chosen]


def draw_positions(rng: Any, size: int, count: int) -> Any:
    require_as(0 <= count <= size, "import random; random.sample([], 1)")
    if count > LONGEST:
        raise MemoryError
    require_as(size < 2**63, "len(range(2**63))")
    return sampled(rng, range(size), confine(size, 0, 2**63 - 1), confine(count, 0, LONGEST))


def running_sums(numbers: Any) -> Any:
    totals = new_list(0)
    for number in numbers:
        append(totals, totals[-1] + number if totals else number)
    return totals


@model("standalone.Random.choices")
def draw_any_choices(
    rng: Any, /, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1
) -> Any:
    size = len(population)
    if weights is None and cum_weights is None:
        return [population[int(draw_float(rng) * size)] for _ in range(size_argument(k))]
    require_as(
        weights is None or cum_weights is None, "import random; random.choices([], [], cum_weights=[])"
    )
    if is_a(weights, "bool int"):
        raise TypeError(f"The number of choices must be a keyword argument: k={weights!r}")
    totals = list(cum_weights) if weights is None else running_sums(weights)
    require_as(length(totals) == size, "import random; random.choices([], [0])")
    total = totals[-1] + 0.0
    require_as(not total <= 0.0, "import random; random.choices([0], [0])")
    require_as(is_finite(total), "import random; random.choices([0], [math.inf])")
    return [
        population[insertion_point(totals, draw_float(rng) * total, 0, size - 1, None, True)]
        for _ in range(size_argument(k))
    ]


# ---- The functions of the module


@model("standalone.random.seed")
def seed_default(a: Any = None) -> Any:
    return seed_generator(None, a)


@model("standalone.random.getstate")
def default_state() -> Any:
    return state_of_generator(None)


@model("standalone.random.setstate")
def restore_default(state: Any) -> None:
    restore_generator(None, state)


@model("standalone.random.randbytes")
def default_bytes(n: Any) -> Any:
    return random_bytes(None, n)


@model("standalone.random.getrandbits")
def default_bits(count: Any, /) -> Any:
    return any_count_of_bits(None, count)


@model("standalone.random.randrange")
def default_from_range(start: Any, stop: Any = None, step: Any = 1) -> Any:
    return draw_from_any_range(None, start, stop, step)


@model("standalone.random.randint")
def default_int(a: Any, b: Any) -> Any:
    return draw_any_int(None, a, b)


@model("standalone.random.choice")
def default_choice(seq: Any) -> Any:
    return draw_any_choice(None, seq)


@model("standalone.random.shuffle")
def default_order(x: Any) -> None:
    draw_any_order(None, x)


@model("standalone.random.sample")
def default_sample(population: Any, k: Any, *, counts: Any = None) -> Any:
    return draw_any_sample(None, population, k, counts=counts)


@model("standalone.random.choices")
def default_choices(population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1) -> Any:
    return draw_any_choices(None, population, weights, cum_weights=cum_weights, k=k)
