"""The tests that are left out, each with the difference in docs/correctness.md that excuses it."""

IDENTITY = "`id`, and `is` of numbers and strings"
FRAMES = "Native frames"
CODE = "`sys.getsizeof`, reference counts, `gc`, and a compiled function's `__code__`"

EXCLUDED = {
    "test_str.StrTest.test_repeat_id_preserving": IDENTITY,
    "test_unicode.UnicodeTest.test_repeat_id_preserving": IDENTITY,
    "test_exceptions.ExceptionTests.testSettingException": FRAMES,
    "test_exceptions.PEP626Tests.test_lineno_after_other_except": FRAMES,
    "test_exceptions.PEP626Tests.test_lineno_in_try": FRAMES,
    "test_exceptions.PEP626Tests.test_missing_lineno_shows_as_none": CODE,
    # It passes, but by walking frames it keeps every function that calls a `gen` in Python.
    "test_generators.GeneratorStackTraceTest": FRAMES,
}
