# shellcheck shell=bash
# The runtime and generated code under AddressSanitizer and UndefinedBehaviorSanitizer, for ./dev.

# asan_library TREE: the shared runtime that belongs with that tree's compiler. It has UBSan's too.
asan_library() {
  local compiler name path
  compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' "$1/CMakeCache.txt")
  for name in libclang_rt.asan.so "libclang_rt.asan-$(uname -m).so"; do
    path=$("$compiler" -print-file-name="$name")
    [[ ! -f $path ]] || { echo "$path" && return; }
  done
  die "$compiler has no shared AddressSanitizer runtime (on Debian, libclang-rt-22-dev)"
}

# sanitize VENV [PYTEST_ARGUMENT...]
sanitize() {
  local python tree library
  python=$(realpath -s "$1/bin/python")
  tree=build/sanitize$(version_of "$1")
  shift
  say "Building in $tree"
  export CCACHE_BASEDIR=$PWD
  [[ -f $tree/build.ninja ]] || cmake -S . -B "$tree" -G Ninja -DPython_EXECUTABLE="$python" -DHASTEN_SANITIZE=ON
  ninja -C "$tree"
  library=$(asan_library "$tree")
  (($#)) || set -- -k "sanitizers or conformance or workloads or differential"
  # The vocabulary's tests import hasten into pytest's own process, which has no sanitizer runtime.
  HASTEN_TEST_ASAN_LIBRARY=$library PYTHONPATH=$PWD/$tree/package \
    "$python" -m pytest -n 2 --ignore-glob='*/test_vocabulary_*' "$@"
}
