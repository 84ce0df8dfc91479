# shellcheck shell=bash
# Linting and testing, for ./dev.

cpp_files() {
  find src runtime tests/unit tests/readers tests/gpu bench -path bench/workloads -prune -o \( -name '*.cpp' -o -name '*.h' \) -print | sort
}

# The batches that the build compiles, which share the time for their headers, and the files in no batch.
translation_units() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$(build_dir_of .venv)/compile_commands.json" | sort -u
  find bench -maxdepth 1 -name '*.cpp'
}

format() {
  cpp_files | xargs clang-format-22 -i
  .venv/bin/ruff check --quiet --fix-only
  .venv/bin/ruff format --quiet
}

# Runs every linter before failing, so that one run shows all there is to mend.
lint() {
  local failed=()
  say "clang-format"
  cpp_files | xargs clang-format-22 --dry-run --Werror || failed+=(clang-format)
  say "ruff"
  .venv/bin/ruff check --quiet || failed+=("ruff-check")
  .venv/bin/ruff format --quiet --diff || failed+=("ruff-format")
  say "mypy"
  .venv/bin/mypy || failed+=(mypy)
  say "clang-tidy"
  translation_units | xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p "$(build_dir_of .venv)" ||
    failed+=(clang-tidy)
  ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]} (./dev format mends layout)"
}

# run_pytest VENV ARGUMENT...
run_pytest() { "$1/bin/python" -m pytest -n 2 "${@:2}"; }

# run_unit_tests VENV
run_unit_tests() {
  local program status=0
  for program in "$(build_dir_of "$1")"/tests/unit/*_test; do
    say "$program"
    "$program" --gtest_brief=1 || status=1
  done
  return $status
}

PYTHON_VERSIONS=(3.11 3.12 3.13 3.14 3.15 3.14t)

# ensure_venv VERSION: sets $venv. Fails if there is no such interpreter.
ensure_venv() {
  venv=.venv
  [[ $(version_of .venv) != "$1" ]] || return 0
  venv=build/venv$1
  [[ ! -x $venv/bin/python || ! -x $venv/bin/pip ]] || return 0
  # shellcheck disable=SC2154 # find_python sets it.
  find_python "$1" && "$python" -m venv --clear "$venv"
}

# test_in VENV PYTEST_ARGUMENT...: goes on after a failure, so that one run shows them all.
test_in() {
  local status=0
  [[ $1 == .venv ]] || install_requirements "$1" test
  build "$1"
  run_unit_tests "$1" || status=1
  say "pytest on Python $(version_of "$1")"
  run_pytest "$@" && return $status
}

# Most of what differs between interpreters shows against the oldest one supported.
test_oldest_python() {
  local version=${PYTHON_VERSIONS[0]} venv
  if ! ensure_venv "$version"; then
    say "Not testing on Python $version: neither micromamba nor a python$version with headers is on PATH"
  elif [[ $venv != .venv ]]; then
    test_in "$venv" -k "conformance or differential"
  fi
}

check_versions() {
  local version
  for version; do
    [[ " ${PYTHON_VERSIONS[*]} " == *" $version "* ]] || die "$version is not one of ${PYTHON_VERSIONS[*]}"
  done
}

# test_matrix [VERSION...]: goes on after a failure, so that one run shows them all.
test_matrix() {
  local version venv status summary=() failed=0
  (($#)) || set -- "${PYTHON_VERSIONS[@]}"
  for version; do
    if ensure_venv "$version"; then
      # In a condition, the subshell would not stop at its first error.
      set +e
      (set -e && test_in "$venv")
      status=$?
      set -e
      if ((status == 0)); then summary+=("$version: passed"); else summary+=("$version: FAILED") failed=1; fi
    else
      summary+=("$version: NOT FOUND; put micromamba, or a python$version with headers, on PATH") failed=1
    fi
  done
  for status in "${summary[@]}"; do say "Python $status"; done
  return $failed
}

test_install() {
  local wheels=build/wheel
  rm -rf $wheels
  say "Installing from a wheel"
  pip_in_tree .venv wheel -q --wheel-dir $wheels
  .venv/bin/python tools/check_install.py $wheels/hasten-*.whl
  say "Installing the last commit from a git URL (several minutes, less what ccache has)"
  .venv/bin/python tools/check_install.py . --no-cache-dir --config-settings "build-dir=$(build_dir_of .venv)"
}

test_everything() {
  lint
  test_in .venv
  test_oldest_python
}
