# shellcheck shell=bash
# Linting and testing, for ./dev.

cpp_files() {
  find src runtime tests/unit bench -path bench/workloads -prune -o \( -name '*.cpp' -o -name '*.h' \) -print | sort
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
  cpp_files | grep '\.cpp$' | xargs -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p "$(build_dir_of .venv)" ||
    failed+=(clang-tidy)
  ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]} (./dev format mends layout)"
}

# run_pytest VENV ARGUMENT...
run_pytest() { "$1/bin/python" -m pytest -n 2 "${@:2}"; }

# run_unit_tests VENV
run_unit_tests() {
  local program
  for program in "$(build_dir_of "$1")"/tests/unit/*_test; do
    say "$program"
    "$program" --gtest_brief=1
  done
}

# Most of what differs between interpreters shows against the oldest one supported.
test_oldest_python() {
  local version=3.11
  local venv=build/venv$version
  [[ $(version_of .venv) != "$version" ]] || return 0
  if [[ ! -x $venv/bin/python || ! -x $venv/bin/pip ]]; then
    if ! find_python $version; then
      say "Not testing on Python $version: neither micromamba nor a python$version with headers is on PATH"
      return
    fi
    # shellcheck disable=SC2154 # find_python sets it.
    "$python" -m venv --clear $venv
  fi
  install_requirements $venv test
  build $venv
  run_unit_tests $venv
  say "pytest on Python $version"
  run_pytest $venv -k "conformance or differential"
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
  run_unit_tests .venv
  say "pytest on Python $(version_of .venv)"
  run_pytest .venv
  test_oldest_python
}
