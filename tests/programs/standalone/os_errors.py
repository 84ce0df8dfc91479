"""OSError and its subclasses, chains of exceptions, and their attributes by name."""


class Storage(OSError):
    pass


class Missing(FileNotFoundError):
    def __init__(self, path):
        super().__init__(2, "not here", path)
        self.tries = 1


class Silent(IOError):
    def __init__(self, path):
        self.filename = path


class Bypassing(OSError):
    def __init__(self):
        Exception.__init__(self, 5, "kept as given")


class Problem(Exception):
    def __init__(self, *parts):
        super().__init__(*parts)
        self.errno = 77


class Slow(Problem, TimeoutError):
    pass


def show(error):
    print(type(error).__name__, repr(error), error, error.args, sep=" | ")
    print(" ", [getattr(error, "errno", "-"), getattr(error, "strerror", "-"), getattr(error, "filename", "-")])
    print(" ", hasattr(error, "tries"), hasattr(error, "message"), getattr(error, "code", None))


def chain_of(error):
    links = []
    while error is not None:
        links.append((repr(error), error.__cause__ is not None, error.__suppress_context__))
        error = error.__cause__ or error.__context__
    return links


def stopping():
    yield next(iter(()))


def fail(how):
    try:
        {}["key"]
    except KeyError as first:
        if how == 0:
            raise ValueError("caused") from first
        if how == 1:
            raise ValueError("alone") from None
        if how == 2:
            raise SyntaxError("by class") from TimeoutError
        if how == 3:
            print([][how])
        if how == 4:
            try:
                raise TypeError
            except TypeError:
                raise first
        if how == 5:
            raise
    try:
        list(stopping())
    finally:
        if how == 6:
            int("x")


for each in [
    OSError(),
    IOError("only text"),
    OSError(13, "denied"),
    OSError(110, "late", "a", None, "b"),
    OSError(2, "no file", None),
    OSError(11, "again", 3),
    OSError("a", "b", "c", 4, 5, 6),
    ConnectionResetError(2, "keeps its class"),
    Storage(2, "so does this", b"p"),
    Missing("é"),
    Silent("quiet"),
    Bypassing(),
    Problem(1, "x"),
    Slow(1, "x"),
    ValueError(1, "x"),
    SystemExit(3),
]:
    show(each)

try:
    open("/no/such/file")
except OSError as error:
    show(error)
    print(error.errno == 2, error.strerror.upper(), error.filename2, error.args[0] == 2, "x" != error.args[1])

for convert in (lambda: "aéé".encode("ascii"), lambda: b"a\xe2\x82".decode()):
    try:
        convert()
    except ValueError as error:
        show(error)

for how in range(8):
    try:
        fail(how)
    except Exception as error:
        print(chain_of(error), repr(error.__context__))

long = None
for count in range(300_000):
    try:
        raise KeyError(count) from long
    except KeyError as error:
        long = error
print(repr(long.__cause__))
long = None
