"""The directives on plain CPython."""

import pytest

import hasten


def test_directives_return_their_target_and_list_innermost_first():
    def function():
        pass

    for directive in hasten.pure, hasten.opt(1), hasten.native(require=True), hasten.native.export(name="f"):
        assert directive(function) is function
    assert [(found.name, found.options) for found in hasten.directives_of(function)] == [
        ("pure", {}),
        ("opt", {"level": 1}),
        ("native", {"require": True}),
        ("native.export", {"name": "f"}),
    ]


def test_directives_reach_through_descriptors_and_are_not_inherited():
    @hasten.reflective
    class Base:
        @hasten.inline
        @staticmethod
        def static():
            return 1

        @hasten.noinline
        @property
        def size(self):
            return 2

    class Derived(Base):
        pass

    assert (Base.static(), Base().size) == (1, 2)
    found = [hasten.directives_of(target) for target in (Base, Base.static, Base.size, Derived, len)]
    assert repr(found) == "[(hasten.reflective,), (hasten.inline,), (hasten.noinline,), (), ()]"


def test_dynamic_is_a_decorator_and_a_block_with_or_without_parentheses():
    for dynamic in hasten.dynamic, hasten.dynamic():
        assert hasten.directives_of(dynamic(lambda: 0))[0].name == "dynamic"
        with pytest.raises(KeyError), dynamic:
            raise KeyError


@pytest.mark.parametrize("level", [-1, 4, 2.0, True, "2", len])
def test_opt_refuses_other_levels(level):
    with pytest.raises(ValueError, match="must be 0, 1, 2 or 3"):
        hasten.opt(level)


def test_a_wrong_option_or_target_is_named():
    with pytest.raises(TypeError, match="hasten.native has no option 'required'"):
        hasten.native(required=True)
    with pytest.raises(TypeError, match="'require' of hasten.native must be bool, not str"):
        hasten.native(require="yes")
    with pytest.raises(TypeError, match="hasten.native decorates a function or a class, not bool"):
        hasten.native(True)


def test_importing_hasten_loads_no_vocabulary(sandbox):
    result = sandbox.python("-c", "import hasten, sys; print('hasten.vocabulary' in sys.modules)")
    assert result.stdout == "False\n"
