#include "check/contracts/library_effects.h"

#include "check/contracts/outline.h"

namespace hasten::check::contracts {
namespace {

using Does = LibraryEffect::Kind;

constexpr LibraryEffect kHarmless{Does::None};
constexpr LibraryEffect kChanges{Does::Changes};
constexpr LibraryEffect kInserts{Does::Inserts};
constexpr LibraryEffect kWrites{Does::Outside, "writes output"};
constexpr LibraryEffect kReadsInput{Does::Outside, "reads input"};
constexpr LibraryEffect kFiles{Does::Outside, "uses files"};
constexpr LibraryEffect kClock{Does::Outside, "uses the clock"};
constexpr LibraryEffect kRandom{Does::Outside, "draws random numbers"};
constexpr LibraryEffect kSystem{Does::Outside, "uses the operating system"};
constexpr LibraryEffect kNetwork{Does::Outside, "uses the network"};
constexpr LibraryEffect kThreads{Does::Outside, "works with threads or tasks"};
constexpr LibraryEffect kInterpreter{Does::Outside, "uses the interpreter's state"};
constexpr LibraryEffect kRunsCode{Does::Outside, "runs arbitrary code"};

struct EffectRule {
  /// Modules or classes, with spaces between.
  std::string_view owners;
  /// Empty for all that is under them, at any depth.
  std::string_view members;
  LibraryEffect effect;
};

/// The first that matches decides. A function that calls its argument is harmless: the argument is judged
/// where it is passed.
constexpr EffectRule kFunctionRules[] = {
    {"builtins", "print help breakpoint", kWrites},
    {"builtins", "input", kReadsInput},
    {"builtins io codecs", "open FileIO", kFiles},
    {"builtins", "eval exec __import__", kRunsCode},
    {"builtins", "globals exit quit", kInterpreter},
    {"builtins", "next anext delattr", kChanges},
    {"builtins", "setattr", kInserts},
    {"builtins.object", "__setattr__", kInserts},
    {"heapq _heapq", "heappush heappushpop heapreplace", kInserts},
    {"heapq _heapq", "heapify heappop", kChanges},
    {"bisect _bisect", "insort insort_left insort_right", kChanges},
    {"operator _operator", "setitem", kInserts},
    {"operator _operator", "delitem iconcat", kChanges},
    {"struct _struct", "pack_into", {Does::ChangesSecond}},
    {"json pickle marshal", "dump", {Does::ChangesSecond}},
    {"json pickle marshal tomllib", "load", kChanges},
    {"decimal", "getcontext setcontext", kInterpreter},
    {"pprint", "pprint pp", kWrites},
    {"datetime.datetime datetime.date", "now today utcnow", kClock},
    {"time", "struct_time strptime", kHarmless},
    {"time timeit", "", kClock},
    {"random", "Random", kHarmless},
    {"uuid", "UUID uuid3 uuid5", kHarmless},
    {"numpy.random", "default_rng RandomState Generator PCG64", kHarmless},
    {"random secrets uuid numpy.random", "", kRandom},
    {"os.path posixpath", "join split splitext basename dirname normpath isabs commonpath commonprefix",
     kHarmless},
    {"os", "fspath fsencode fsdecode strerror", kHarmless},
    {"os.path posixpath shutil tempfile glob fileinput sqlite3 shelve", "", kFiles},
    {"pathlib.Path", "cwd home", kSystem},
    {"sys.stdout sys.stderr logging warnings", "", kWrites},
    {"sys.stdin getpass", "", kReadsInput},
    {"sys", "intern getsizeof getdefaultencoding", kHarmless},
    {"sys gc atexit importlib", "", kInterpreter},
    {"os subprocess signal platform resource", "", kSystem},
    {"socket ssl select http.client urllib.request smtplib hasten.aio", "", kNetwork},
    {"threading multiprocessing concurrent asyncio hasten.concurrent", "", kThreads},
    {"numpy", "load loadtxt genfromtxt fromfile save savez savez_compressed savetxt memmap", kFiles},
    {"numpy", "seterr set_printoptions", kInterpreter},
    {"numpy", "copyto put putmask place put_along_axis fill_diagonal", kChanges},
    {"numpy.add numpy.subtract numpy.multiply numpy.maximum numpy.minimum", "at", kChanges},
    {"hasten", "input scan read_ints read_token", kReadsInput},
    {"hasten.atomic", "load fence", kHarmless},
    {"hasten.atomic", "", kChanges},
    {"hasten.native", "store", kChanges},
    {"hasten.simd", "store", {Does::ChangesSecond}},
    {"hasten.cuda hasten.hip hasten.tile hasten.ffi hasten.kernel", "", {Does::Unknown}},
    {"builtins abc array base64 binascii bisect _bisect cmath codecs collections colorsys contextlib copy "
     "dataclasses datetime decimal difflib enum fnmatch fractions functools graphlib hashlib heapq _heapq "
     "hmac "
     "html io ipaddress itertools json keyword marshal math numbers operator _operator pathlib pickle pprint "
     "queue re shlex statistics string struct _struct textwrap tomllib types typing typing_extensions "
     "unicodedata urllib.parse zlib numpy hasten postyp postpyc",
     "", kHarmless},
};

constexpr std::string_view kInserters =
    "append appendleft add insert setdefault put push push_front push_back "
    "insert_after insert_before pushpop __setitem__";
constexpr std::string_view kExtenders = "extend extendleft update";
constexpr std::string_view kChangers = "pop popitem popleft pop_front pop_back pop_min pop_max remove "
                                       "discard clear sort reverse rotate move_to_end "
                                       "subtract difference_update intersection_update "
                                       "symmetric_difference_update frombytes fromlist byteswap fill "
                                       "resize send __next__ __delitem__";
/// Of the builtin types, for a receiver whose type is not known.
constexpr std::string_view kReaders =
    "get items keys values copy count index join split rsplit splitlines strip lstrip rstrip lower upper "
    "title "
    "replace find rfind startswith endswith format encode decode isdigit isalpha isalnum isspace partition "
    "zfill "
    "ljust rjust union intersection difference issubset issuperset isdisjoint bit_length bit_count "
    "is_integer "
    "conjugate most_common sum mean min max dot reshape astype tolist any all";

constexpr EffectRule kMethodRules[] = {
    {"builtins.str builtins.bytes builtins.tuple builtins.frozenset decimal fractions re", "", kHarmless},
    {"datetime", "now today utcnow", kClock},
    {"datetime", "", kHarmless},
    {"_io.StringIO _io.BytesIO io.StringIO io.BytesIO", "getvalue tell", kHarmless},
    {"_io.StringIO _io.BytesIO io.StringIO io.BytesIO", "", kChanges},
    {"_io io typing.IO typing.TextIO typing.BinaryIO", "", {Does::Outside, "does input or output"}},
    {"random.SystemRandom", "", kRandom},
    {"random _random numpy.random", "", kChanges},
    {"pathlib",
     "joinpath with_name with_stem with_suffix relative_to is_relative_to is_absolute as_posix as_uri match",
     kHarmless},
    {"pathlib", "", kFiles},
    {"logging", "", kWrites},
    {"socket", "", kNetwork},
    {"os subprocess", "", kSystem},
    {"threading _thread asyncio", "", kThreads},
    {"queue", "get get_nowait put_nowait", kChanges},
    {"numpy", "tofile dump", kFiles},
    {"numpy", "partition setflags", kChanges},
    {"hasten", "replace set", kInserts},
};

/// A method of one of these does only what its name says.
constexpr std::string_view kPlainOwners = "builtins typing collections _collections_abc array enum numbers "
                                          "itertools struct _struct hashlib _hashlib "
                                          "string types queue ipaddress uuid urllib.parse numpy hasten";

bool isUnder(std::string_view name, std::string_view owners) {
  for (size_t end = name.size(); end != std::string_view::npos && end > 0; end = name.rfind('.', end - 1))
    if (isAmong(name.substr(0, end), owners)) return true;
  return false;
}

std::vector<std::string>& pureByPlugins() {
  static auto& patterns = *new std::vector<std::string>;
  return patterns;
}

bool isPureByPlugin(std::string_view name) {
  bool isPure = false;
  for (std::string_view pattern : pureByPlugins()) {
    const bool excludes = pattern.starts_with('!');
    pattern.remove_prefix(excludes ? 1 : 0);
    if (pattern.ends_with(".*") ? !name.starts_with(pattern.substr(0, pattern.size() - 1)) : name != pattern)
      continue;
    if (excludes) return false;
    isPure = true;
  }
  return isPure;
}

} // namespace

void declarePure(std::vector<std::string> patterns) { pureByPlugins() = std::move(patterns); }

LibraryEffect effectOfFunction(std::string_view name) {
  const size_t dot = name.rfind('.');
  for (const EffectRule& rule : kFunctionRules)
    if (rule.members.empty()
            ? isUnder(name, rule.owners)
            : isAmong(name.substr(0, dot), rule.owners) && isAmong(name.substr(dot + 1), rule.members))
      return rule.effect;
  return isPureByPlugin(name) ? kHarmless : LibraryEffect();
}

LibraryEffect effectOfMethod(std::string_view owner, std::string_view method) {
  for (const EffectRule& rule : kMethodRules)
    if (isUnder(owner, rule.owners) && (rule.members.empty() || isAmong(method, rule.members)))
      return rule.effect;
  if (!owner.empty() && !isUnder(owner, kPlainOwners)) return {};
  // Many classes that change nothing have a method with one of these names.
  if (owner.empty() && isAmong(method, "add subtract put send fill resize rotate")) return {};
  if (isAmong(method, kInserters)) return kInserts;
  if (isAmong(method, kExtenders)) return {Does::Extends};
  if (isAmong(method, kChangers)) return kChanges;
  return !owner.empty() || isAmong(method, kReaders) ? kHarmless : LibraryEffect{};
}

} // namespace hasten::check::contracts
