"""A traceback is made only when Python can see it, and has to be the same however it comes to be seen."""

import pytest

PROGRAM = """
    import gc
    import sys
    import traceback

    def show(error):
        while error is not None:
            frames = traceback.extract_tb(error.__traceback__)
            print(repr(error), [(frame.name, frame.lineno) for frame in frames])
            error = error.__context__

    def show_handled():
        show(sys.exc_info()[1])

    class Noisy:
        def __del__(self):
            show_handled()

    class Curious(Exception):
        @property
        def depth(self):
            return len(traceback.extract_tb(self.__traceback__))

        def __del__(self):
            show(self)

    def fail(items, depth):
        return items[3] if depth == 0 else fail(items, depth - 1) + 1

    def unseen(n):
        caught = 0
        for depth in range(n):
            try:
                caught += fail([1], depth)
            except IndexError:
                caught += 1
        return caught

    def seen_by_callee(n):
        try:
            fail([1], n)
        except IndexError:
            unseen(2)
            show_handled()

    def seen_by_finalizer(n):
        holder = Noisy()
        try:
            fail([1], n)
        except IndexError:
            holder = None
        return holder

    def kept(n):
        errors = []
        for depth in range(n):
            try:
                fail([1], depth)
            except IndexError as error:
                errors.append(error)
            unseen(1)
        for error in errors:
            show(error)

    def passed_on(n):
        total = 0
        try:
            try:
                fail([1], n)
            finally:
                total += 1
        except KeyError:
            total += 1
        return total

    def replaced(n):
        try:
            passed_on(n)
        except IndexError:
            return n // (n - n)

    def raised_again(n):
        try:
            fail([1], n)
        except IndexError:
            raise

    def raised_twice(n):
        error = ValueError(n)
        for _ in range(n):
            try:
                raise error
            except ValueError:
                pass
        show(error)

    def throw(n):
        if n > 0:
            throw(n - 1)
        raise Curious(n)

    def own_code(n):
        try:
            throw(n)
        except Curious as error:
            n = error.depth
        try:
            throw(1)
        except Curious:
            pass
        return n

    def changed_then_reused(n):
        for i in range(n):
            try:
                int("x" * i + "y")
            except ValueError as error:
                if i % 3 == 1:
                    error.add_note("note")
                if i % 3 == 2:
                    print(error.args, vars(error), error.__cause__)
            gc.collect()

    for n in 0, 4, 150:
        print(unseen(n))
        seen_by_callee(n)
        seen_by_finalizer(n)
        kept(n % 7)
        raised_twice(n)
        print(own_code(n))
        changed_then_reused(n % 7)
        for k in range(3):
            try:
                passed_on(n) if k == 0 else replaced(n) if k == 1 else raised_again(n)
            except Exception as error:
                show(error)
    replaced(2)
    """


@pytest.mark.parametrize("flags", [["-O2"], ["-O0", "--stress-exits", "2"]], ids=" ".join)
def test_tracebacks_are_whole_wherever_they_are_seen(sandbox, flags):
    result = sandbox.compare(PROGRAM, "--compile-all", *flags, env={"PYTHONMALLOC": "debug"})
    assert result.status == 1
    assert result.function("fail")["status"] == "native"
    for name in "unseen seen_by_callee seen_by_finalizer kept passed_on replaced own_code".split():
        assert result.function(name)["status"] != "python"
