#include "fixture.h"
#include "lower/constants.h"

namespace hasten {
namespace {

using syntax::Object;
using NameSet = std::set<std::string>;

const std::string kImports = R"(
import abc, collections, dataclasses, enum, functools, math, typing
from abc import ABC, ABCMeta, abstractmethod
from collections import namedtuple
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property, total_ordering
from typing import ClassVar, Generic, NamedTuple, Optional, Protocol, TypeVar, final, overload
T = TypeVar("T")
)";

/// Describes a real class in the words of `Shapes::describe`.
constexpr const char* kOracle = R"py(
import dataclasses, enum, functools, inspect, types
LIBRARY = {"__module__", "__doc__", "__dict__", "__weakref__", "__slots__", "__annotations__", "__firstlineno__",
           "__static_attributes__", "__abstractmethods__", "__parameters__", "__orig_bases__", "__type_params__",
           "__dataclass_fields__", "__dataclass_params__", "__replace__", "__setattr__", "__delattr__",
           "__getstate__", "__setstate__", "__final__", "__subclasshook__", "__protocol_attrs__", "_abc_impl",
           "_is_protocol", "__non_callable_proto_members__", "__callable_proto_members_only__",
           "__annotate_func__", "__annotations_cache__"}
KINDS = {staticmethod: "static", classmethod: "class", property: "property", functools.cached_property: "cached"}

def member(value):
    if isinstance(value, types.FunctionType):
        if value.__module__ == "typing":
            return None
        if value.__code__.co_filename == "main":
            return "method"
        return "derived" if value.__module__ == "functools" else "generated"
    if isinstance(value, types.MemberDescriptorType):
        return None
    return KINDS.get(type(value)) or (repr(value) if isinstance(value, (int, float, str, tuple, type(None))) else "variable")

def field(f):
    text = f.name
    if f.default is not dataclasses.MISSING:
        text += "=" + member(f.default)
    if f.default_factory is not dataclasses.MISSING:
        text += "=" + f.default_factory.__name__ + "()"
    hashed = f.compare if f.hash is None else f.hash
    flags = {"-init": not f.init, "-compare": not f.compare, "-repr": not f.repr, "-hash": not hashed, "+kw": f.kw_only}
    return text + "".join(flag for flag, on in flags.items() if on)

def describe(source, name):
    space = {}
    exec(compile(source, "main", "exec", dont_inherit=True), space)
    cls = space[name]
    parts = ["<".join(c.__name__ for c in cls.__mro__ if space.get(c.__name__) is c and c.__module__ == "builtins" and c is not object)]
    if dataclasses.is_dataclass(cls):
        parts.append("(" + ", ".join(map(field, dataclasses.fields(cls))) + ")")
    parts += [f"{key}:{member(value)}" for key, value in sorted(vars(cls).items()) if key not in LIBRARY and member(value)]
    if "__slots__" in vars(cls):
        parts.append("slots[" + ",".join(sorted(cls.__slots__)) + "]")
    if inspect.isabstract(cls) or vars(cls).get("_is_protocol"):
        parts.append("abstract")
    return " ".join(parts)
)py";

class Shapes : public ProjectTest {
protected:
  const std::optional<ClassShape>& shapeIn(const std::string& source, const std::string& name = "C") {
    EXPECT_TRUE(load(kImports + source)) << source;
    return program_->functions[idOf(name)].shape;
  }

  std::string describe(const std::string& source, const std::string& name = "C") {
    const std::optional<ClassShape>& shape = shapeIn(source, name);
    if (!shape) return "refused";
    std::string text =
        joined(shape->mro, "<", [&](SourceFunctionId id) { return program_->functions[id].name; });
    if (shape->sort == ClassShape::Sort::Dataclass || shape->sort == ClassShape::Sort::NamedTuple)
      text += " (" + joined(shape->fields, ", ", [&](const ClassField& field) { return spell(field); }) + ")";
    for (const Enumerator& item : shape->enumerators)
      text += " " + item.name + "=" + spell(item.value) + "@" + std::to_string(item.canonical);
    for (const auto& [key, member] : shape->members) text += " " + key + ":" + spell(member);
    if (shape->slots) text += " slots[" + joined(*shape->slots, ",", std::identity()) + "]";
    return text + (shape->abstract ? " abstract" : "");
  }

  void expectAsInCPython(const std::string& source) {
    const Object space = Object::take(PyDict_New());
    Object::take(PyRun_String(kOracle, Py_file_input, space.get(), space.get()));
    const Object oracle = Object::borrow(PyDict_GetItemString(space.get(), "describe"));
    EXPECT_EQ(describe(source), oracle.call({Object::string(kImports + source), Object::string("C")}).text())
        << source;
  }

  void expectRefused(std::initializer_list<const char*> sources) {
    for (const char* source : sources) EXPECT_EQ(describe(source), "refused") << source;
  }

private:
  static std::string joined(const auto& items, const std::string& separator, const auto& spell) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : separator) + spell(item);
    return text;
  }

  Object valueOf(ir::ConstantId id) const {
    const ir::Constant& constant = program_->constants[id];
    if (constant.kind != ir::Constant::Kind::Tuple) return lower::scalarValue(constant);
    std::vector<Object> items;
    for (const ir::ConstantId item : constant.items) items.push_back(valueOf(item));
    return Object::tuple(items);
  }

  std::string spell(ir::ConstantId id) const { return Object::take(PyObject_Repr(valueOf(id).get())).text(); }

  std::string spell(const ClassMember& member) const {
    constexpr const char* kKinds[] = {"unknown", "method", "static",   "class",     "property",
                                      "cached",  "",       "variable", "generated", "derived"};
    if (member.kind == ClassMember::Kind::Constant) return spell(member.constant);
    return kKinds[static_cast<size_t>(member.kind)] + std::string(member.mayBeAbsent ? "?" : "");
  }

  std::string spell(const ClassField& field) const {
    std::string text = field.name;
    if (field.constant) text += "=" + spell(field.constant);
    if (field.defaultKind == ClassField::Default::ClassAttribute) text += "=variable";
    if (field.function) text += "=" + program_->functions[field.function].name + "()";
    if (!field.factory.empty()) text += "=" + field.factory.substr(field.factory.find('.') + 1) + "()";
    return text + (field.init ? "" : "-init") + (field.compare ? "" : "-compare") +
           (field.repr ? "" : "-repr") + (field.hash ? "" : "-hash") + (field.keywordOnly ? "+kw" : "");
  }
};

TEST_F(Shapes, HierarchiesAreCPythons) {
  for (const char* source : {
           "class A: pass\nclass B(A): pass\nclass D(A): pass\nclass E(object): pass\nclass C(B, E, D): pass",
           "class A(Generic[T]): pass\nclass B(ABC): pass\nclass C(Generic[T], A[T], B): pass",
           "class A(metaclass=ABCMeta): pass\nX = A\nclass B(X, abc.ABC): pass\n@final\nclass C(B): pass",
           "class A(ABC):\n @abstractmethod\n def f(self): pass\nclass C(A): pass",
           "class A(ABC):\n @property\n @abstractmethod\n def f(self): pass\nclass C(A): f = 1",
           "class A(ABC):\n @classmethod\n @abstractmethod\n def f(c): 0\nclass M: f = 1\nclass C(A, M): 0",
           "class A(ABC):\n @abstractmethod\n def f(c): pass\nclass M:\n def f(s): pass\nclass C(M, A): pass",
           "class M:\n @abstractmethod\n def f(s): pass\nclass C(M, ABC): pass",
           "class C(Protocol[T]):\n def f(self): ...",
           "class P(Protocol):\n def f(self): ...\nclass C(P):\n def __init__(self): pass",
       })
    expectAsInCPython(source);
  if (syntax::kPythonVersion >= 312)
    expectAsInCPython("class A[T]: pass\nclass C[U](A[U]):\n @typing.override\n def f[V](self, x: V): pass");
}

TEST_F(Shapes, BasesAreFoundThroughImports) {
  write("pkg/__init__.py", "from .base import Base as Root\n");
  write("pkg/base.py", "class Base: pass\nclass Other: pass\n");
  write("stars.py", "class Star: pass\n");
  EXPECT_EQ(describe("import pkg.base\nfrom pkg import Root\nfrom stars import *\nclass C(Root, "
                     "pkg.base.Other, Star): pass"),
            "C<Base<Other<Star");
  expectRefused({"import pkg.base\npkg.base.Base = int\nclass C(pkg.base.Base): pass",
                 "import pkg.base, stars\npkg.base = stars\nclass C(pkg.base.Base): pass"});
}

TEST_F(Shapes, AnUnsureBaseOrDecoratorIsRefused) {
  expectRefused({"class A: pass\nA = int\nclass C(A): pass",
                 "class A: pass\ndef f():\n global A\n A = int\nclass C(A): pass", "class C(dict): pass",
                 "class C(metaclass=type): pass", "ABC = object\nclass C(ABC): pass",
                 "abc.ABC = int\nclass C(abc.ABC): pass", "def wrap(c): return c\n@wrap\nclass C: pass",
                 "class A:\n def __getattr__(s, n): pass\nclass C(A): pass",
                 "class A:\n def __class_getitem__(c, x): return int\nclass C(A[int]): pass",
                 "class P(Protocol): pass\nclass A:\n def __init__(s): pass\nclass C(P, A): pass",
                 "class C(ABC):\n f = make()", "class C:\n locals()['x'] = 1"});
  write("dataclasses.py", "def dataclass(c): return c\n");
  write("enum.py", "class Enum(int): pass\n");
  expectRefused({"@dataclass\nclass C: pass", "class C(Enum): A = 1"});
}

TEST_F(Shapes, IsinstanceIsSettledUnlessClassesCanBeRegistered) {
  EXPECT_FALSE(
      shapeIn("class C(ABC): pass\nimport atexit\natexit.register(print)").value().virtualSubclasses);
  for (const char* source :
       {"class C(ABC): pass\nC.register(int)", "@typing.runtime_checkable\nclass C(Protocol): pass",
        "class C(ABC): pass\nclass D(C):\n @classmethod\n def __subclasshook__(c, o): return True"})
    EXPECT_TRUE(shapeIn(source).value().virtualSubclasses) << source;
}

TEST_F(Shapes, MembersAreCPythons) {
  expectAsInCPython(R"(
LIMIT = 4
class C:
    __slots__ = ("a",)
    __match_args__ = ("a",)
    size = LIMIT * 2
    pair = (size, "x")
    table = {}
    rows = [0] * LIMIT
    def __add__(self, other): pass
    __radd__ = __add__
    def __eq__(self, other): pass
    @overload
    def get(self, i: int): ...
    @final
    def get(self, i): pass
    @staticmethod
    def make(): pass
    @cached_property
    def area(self): pass
    @property
    def x(self): pass
    @x.setter
    def x(self, value): pass
)");
  const ClassShape& shape = program_->functions[idOf("C")].shape.value();
  EXPECT_EQ(shape.members.at("__radd__").function, idOf("C.__add__"));
  EXPECT_EQ(program_->functions[shape.members.at("x").function].parameters.size(), 1);
  EXPECT_EQ(program_->functions[shape.members.at("x").setter].parameters.size(), 2);
  EXPECT_FALSE(shape.methodsLeak);
  expectAsInCPython(
      "class A:\n def __gt__(s, o): pass\n@total_ordering\nclass C(A):\n def __le__(s, o): pass");
  EXPECT_EQ(program_->functions[idOf("C")].shape.value().orderingRoot, "__le__");
}

TEST_F(Shapes, OtherStatementsCostOnlyTheNamesThatTheyBind) {
  EXPECT_EQ(describe("class C:\n a = b = 1\n class Inner: pass\n if x:\n  a = 2\n c, d = e = 1, 2\n f = a\n "
                     "print(g := 1)"),
            "C Inner:unknown a:unknown b:1 c:unknown d:unknown e:unknown f:unknown g:unknown");
}

TEST_F(Shapes, TheBodyCanLeakItsMethods) {
  for (const char* rest :
       {" table = {1: f}", " f(0)", " g = f\n h = [g]", " p = property(f)", " g = lambda s: 0",
        " @functools.cache\n def g(s): pass", " if x:\n  def g(s): pass", " def g(s, h=f): pass"})
    EXPECT_TRUE(shapeIn(std::string("class C:\n def f(s): pass\n") + rest).value().methodsLeak) << rest;
}

TEST_F(Shapes, AStoreReachesOnlyTheClassesThatItCan) {
  const std::string classes = "class A:\n total = 0\n @classmethod\n def f(cls): cls.seen = []\n"
                              "class B(A):\n def g(self): type(self).made = 1; self.total = 2\n"
                              "class C:\n total = 0\nA.total += 1\nA.hook = print\nnode.total = 3\n";
  EXPECT_EQ(describe(classes, "A"), "A f:class hook:unknown seen:variable? total:variable");
  EXPECT_EQ(describe(classes, "B"), "B<A g:method made:variable? seen:variable?");
  EXPECT_EQ(describe(classes, "C"), "C total:0");
  EXPECT_EQ(describe("class A:\n def f(s): pass\nclass C(A): pass\nC.f = 1"), "C<A f:unknown");
  write("other.py", "class C:\n x = 1\n");
  EXPECT_EQ(describe("from other import C as D\ndel D.x"), "C x:variable?");
}

TEST_F(Shapes, AClassThatIsPassedAroundKeepsWhatNothingAssigns) {
  const std::string cls = "class C:\n x = 1\n def f(self): self.x = 2\n";
  EXPECT_EQ(describe(cls + "kinds = [C]\ndef g():\n c = C()\n c.x = 3\n setattr(c, input(), 1)"),
            "C f:method x:1");
  for (const char* leak : {"kinds = [C]", "d = {}\nd[C] = 1", "g(type(c))", "g(c.__class__)", "g(C[int])",
                           "def g(c: C): pass\ng.__annotations__", "class D(C): pass\nD.mro()",
                           "map(type, cs)", "collections.defaultdict(C).default_factory"})
    EXPECT_EQ(describe(cls + leak + "\nk.x = 2"), "C f:method x:variable") << leak;
  for (const char* use :
       {"collections.defaultdict(C)", "field(default_factory=C)", "typing.cast(C, c)", "print(C)"})
    EXPECT_EQ(describe(cls + use + "\nk.x = 2"), "C f:method x:1") << use;
  EXPECT_EQ(describe(cls + "C.f(C)"), "C f:method x:variable");
  for (const char* change : {"setattr(k, input(), 1)", "dataclass(k)", "functools.total_ordering(k)",
                             "k.__eq__ = g", "type.__setattr__(k, 'x', 1)", "k.__name__ = 'D'",
                             "from collections.abc import Sequence\nSequence.register(k)"}) {
    EXPECT_EQ(describe(cls + change), "C f:method x:1") << change;
    EXPECT_EQ(describe(cls + "k = C\n" + change), "refused") << change;
  }
}

TEST_F(Shapes, DataclassesAreCPythons) {
  const std::string body = R"(
class Color(Enum): RED = 1
def make(): return 1
@dataclass
class A:
    a: int
    b: float = 1.5
    count: ClassVar[int] = 0
@dataclasses.dataclass(order=True)
class C(A):
    b: float
    c: list = field(default_factory=list, repr=False)
    d: "int" = field(default=3, compare=False, metadata={})
    e: Color = Color.RED
    f: int = field(default_factory=make, init=False, hash=False)
    _: KW_ONLY
    g: dict = field(default_factory=lambda: {1: 2})
    h: int = field(default=0, kw_only=False)
    def __post_init__(self): pass
)";
  expectAsInCPython(body);
  const ClassShape& shape = program_->functions[idOf("C")].shape.value();
  EXPECT_TRUE(shape.callsPostInit);
  EXPECT_FALSE(shape.methodsLeak);
  EXPECT_EQ(shape.fields[0].owner, idOf("A"));
  expectAsInCPython("@dataclass\nclass A:\n a: int = 1\nclass C(A):\n b: int = 2");
  expectAsInCPython("class A(ABC):\n @abstractmethod\n def __repr__(s): pass\n@dataclass\nclass C(A): pass");
  expectAsInCPython("@dataclass(slots=True)\nclass A:\n a: int = 1\n@dataclass(slots=True)\nclass C(A):\n a: "
                    "int\n b: int = 2");
}

TEST_F(Shapes, EveryOptionOfADataclassGeneratesWhatCPythonDoes) {
  for (const std::string options :
       {"", "eq=False", "frozen=True", "unsafe_hash=True", "init=False, repr=False", "kw_only=True",
        "match_args=False", "slots=True, frozen=True", "eq=False, frozen=True"})
    for (const std::string member : {"pass", "def __eq__(s, o): pass", "def __hash__(s): pass",
                                     "__hash__ = None", "def __init__(s): pass"})
      if (!options.starts_with("unsafe") || member.find("hash") == std::string::npos)
        expectAsInCPython("@dataclass(" + options + ")\nclass C:\n x: int = 0\n " + member);
}

TEST_F(Shapes, AnUnsureDataclassIsRefused) {
  expectRefused({"@dataclass(frozen=flag)\nclass C: pass",
                 "@dataclass\nclass C:\n x: dataclasses.InitVar[int]",
                 "@dataclass\nclass C:\n x: int = make()",
                 "Shared = ClassVar[int]\n@dataclass\nclass C:\n x: Shared = 1",
                 "@dataclass\nclass C:\n if flag:\n  x: int", "@dataclass\nclass C:\n x: 'ClassVar[int]' = 1",
                 "@dataclass\nclass C:\n x: float = math.inf\nC.x = 1",
                 "@dataclass(frozen=True)\nclass A: pass\nclass C(A): pass",
                 "@dataclass(slots=True)\nclass C:\n def f(self): super().f()",
                 "f = list\nf = dict\n@dataclass\nclass C:\n x: list = field(default_factory=f)"});
}

TEST_F(Shapes, NamedTuples) {
  EXPECT_EQ(describe("class C(NamedTuple):\n x: int\n y: int = 2\n def __eq__(self, other): pass"),
            "C (x, y=2) __eq__:method __match_args__:('x', 'y') slots[]");
  EXPECT_EQ(describe("C = NamedTuple('C', [('x', int)])"), "C (x) __match_args__:('x',) slots[]");
  EXPECT_EQ(describe("P = namedtuple('C', 'x, y z', defaults=[1, 'a'])"),
            "P (x, y=1, z='a') __match_args__:('x', 'y', 'z') slots[]");
  EXPECT_EQ(moduleNamed("__main__").namedTuples.at("P"), idOf("C"));
  EXPECT_EQ(opsOf("C"), "not-lowered");
  expectRefused({"class C(NamedTuple):\n x: list = []", "class A(NamedTuple):\n x: int\nclass C(A): pass"});
  for (const char* source : {"P = namedtuple('P', names)", "P = namedtuple('P', 'x x', rename=True)",
                             "P = namedtuple('P', 'x')\nP = 1", "P = namedtuple('P', 'x')\nP.x = 1",
                             "P = namedtuple('P', 'x')\nP.__new__.__defaults__ = (1,)"}) {
    ASSERT_TRUE(load(kImports + source));
    EXPECT_TRUE(moduleNamed("__main__").namedTuples.empty()) << source;
  }
}

TEST_F(Shapes, Enums) {
  EXPECT_EQ(describe("@enum.unique\nclass C(IntEnum):\n A = auto()\n B = 5\n D = auto()\n def f(self): pass"),
            "C A=1@0 B=5@1 D=6@2 f:method");
  EXPECT_EQ(program_->functions[idOf("C")].shape.value().sort, ClassShape::Sort::IntEnum);
  EXPECT_EQ(describe("class C(Enum):\n A = 1\n B = (0, 'x')\n D = A\n E = 1.0"),
            "C A=1@0 B=(0, 'x')@1 D=1@0 E=1@0");
  // Earlier versions disagree on what follows values that are out of order.
  EXPECT_EQ(describe("class C(Enum):\n A = 5\n B = 1\n D = auto()"),
            syntax::kPythonVersion >= 313 ? "C A=5@0 B=1@1 D=6@2" : "refused");
  expectRefused({"class C(Enum):\n A = []", "class C(Enum):\n A = 1\n def __init__(s, v): pass",
                 "class C(str, Enum):\n A = 'a'", "class C(enum.Flag):\n A = 1",
                 "class C(Enum):\n A = 1\n @classmethod\n def _missing_(c, v): pass",
                 "class C(IntEnum):\n A = '1'", "class C(Enum):\n A = 1\n class B: pass",
                 "class C(Enum):\n A = 1\nC.A._value_ = 2",
                 "class C(Enum):\n A = 1\n def __hash__(s): pass"});
}

using Annotations = Shapes;

TEST_F(Annotations, NamesThatOnlyTypesMentionAreListed) {
  shapeIn(R"(
class A: pass
class B: pass
class C(Generic[T]):
    x: "list[A]"
    y: Optional[B] = None
class D: pass
class E: pass
class F: pass
Pair = tuple[A, B]
Either = A | B
Made = C[int]
U = TypeVar("U", bound=D)
def f(a: A, d: D | None = None) -> list[B]: pass
def g(e: check(E), f: F): F()
)");
  const NameSet& names = program_->functions[idOf("<module>")].globalsInAnnotations;
  for (const char* name : {"A", "B", "D"}) EXPECT_TRUE(names.contains(name)) << name;
  EXPECT_EQ(names.contains("F"), !syntax::kDefersAnnotations);
  for (const char* name : {"C", "E"}) EXPECT_FALSE(names.contains(name)) << name;
  EXPECT_EQ(program_->functions[idOf("C")].globalsInAnnotations, (NameSet{"B", "Optional"}));
  EXPECT_EQ(program_->functions[idOf("g")].globalsInAnnotations, NameSet());
  EXPECT_FALSE(program_->readsAnnotations);
}

TEST_F(Annotations, TheirInstructionsAreMarked) {
  if (syntax::kDefersAnnotations) GTEST_SKIP() << "CPython evaluates them, when they are read";
  ASSERT_TRUE(load("def outer():\n def f(a: list[A] = B): pass\n"));
  const ir::Function& function = *program_->lowered(idOf("outer"));
  std::vector<ir::Op> marked;
  for (const ir::Inst& inst : function.blocks[ir::Function::kEntry].insts)
    if (function.locations[inst.location].inAnnotation && inst.op != ir::Op::Constant)
      marked.push_back(inst.op);
  // The last one gathers the annotations.
  using enum ir::Op;
  ASSERT_EQ(marked.size(), 4);
  marked.pop_back();
  EXPECT_EQ(marked, (std::vector{LoadGlobal, LoadGlobal, GetItem}));
}

TEST_F(Annotations, ReadingThemIsNoticed) {
  for (const char* source : {"f.__annotations__", "__annotations__", "typing.get_args(x)", "import inspect",
                             "dataclasses.fields(x)", "from dataclasses import fields as f",
                             "functools.singledispatch", "getattr(x, '__args__')"}) {
    ASSERT_TRUE(load(kImports + source));
    EXPECT_TRUE(program_->readsAnnotations) << source;
  }
}

} // namespace
} // namespace hasten
