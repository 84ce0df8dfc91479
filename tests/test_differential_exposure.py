"""Methods and imported functions that Python code can reach see their globals."""

from cases import check_cases


def test_methods_that_python_calls_see_their_globals(sandbox):
    sandbox.write(
        "counting.py",
        """
        total = 0

        class Step:
            def __str__(self):
                global total
                total = "text"
                return "step"

        def doubled():
            return total + total
        """,
    )
    check_cases(
        sandbox,
        """
        import abc, dataclasses, enum, string
        from typing import Annotated, Literal
        import counting

        NEEDED = ["quack"]
        class Duck(abc.ABC):
            @classmethod
            def __subclasshook__(cls, other):
                return hasattr(other, NEEDED[0])

        BASE = [4]
        class Bound:
            def __init__(self, n):
                self.n = n + BASE[0]

        NAMES = {1: "one"}
        class Color(enum.Enum):
            RED = 1
            def __repr__(self):
                return NAMES[self.value]

        @dataclasses.dataclass
        class Annotations:
            size: Annotated[int, Bound(1)]
            color: Literal[Color.RED]

        def case_subclass_hook():
            return isinstance(object(), Duck)

        def case_global_of_another_module():
            before = counting.doubled()
            return before, string.Formatter().format("{}", counting.Step()), counting.doubled()
        """,
        may_box=True,
    )


def test_subclasses_that_are_only_listed(sandbox):
    check_cases(
        sandbox,
        """
        SIZES = [1, 2]
        state = 0

        class Plugin:
            pass

        class First(Plugin):
            def run(self):
                global state
                state = "text"
                return SIZES[0]

        def case_registry():
            return [plugin().run() for plugin in Plugin.__subclasses__()], state
        """,
        may_box=True,
    )
