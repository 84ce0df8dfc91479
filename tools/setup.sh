# shellcheck shell=bash
# Installing and building, for ./dev. Each step does nothing when its result is already there.

HASTEN_ENVS=$(realpath -m "${HASTEN_ENVS:-.envs}")
export HASTEN_ENVS

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2 && exit 1; }
have() { command -v "$1" >/dev/null; }

# packages COLUMN: the names in one column of the package list (2 is Debian, 3 is conda-forge).
packages() { awk -v column="$1" '!/^#/ && $column != "-" { print $column }' cmake/packages.txt; }

# apt_install PACKAGE...: installs those that are missing. Fails if that cannot be done here.
apt_install() {
  have apt-get || return
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || return
    as_root=(sudo)
  fi
  say "Installing with ${as_root:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get -qq update &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

# conda_install NAME PACKAGE...: makes the environment $HASTEN_ENVS/NAME, with exactly this request.
conda_install() {
  local prefix=$HASTEN_ENVS/$1
  shift
  [[ $(cat "$prefix/request" 2>/dev/null) == "$*" ]] && return
  have micromamba || return
  say "Installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$@" && echo "$*" >"$prefix/request"
}

ensure_toolchain() {
  local debian conda
  mapfile -t debian < <(packages 2)
  mapfile -t conda < <(packages 3)
  if [[ ! -f $HASTEN_ENVS/toolchain/request ]] && apt_install "${debian[@]}"; then
    return
  elif conda_install toolchain "${conda[@]}"; then
    export PATH=$HASTEN_ENVS/toolchain/bin:$PATH
  elif ! have clang-22 || ! have cmake || ! have ninja; then
    # Where these three were installed by other means, CMake reports whatever else is missing.
    die "cannot install the toolchain. Put micromamba on PATH and run this again, or install these Debian
packages, or your system's equivalents:
  ${debian[*]}"
  fi
}

# can_host PYTHON: whether it is a CPython that Hasten can be built for and installed in.
can_host() {
  "$1" - 2>/dev/null <<'END'
import ensurepip, os, sys, sysconfig
assert sys.implementation.name == "cpython" and sys.version_info >= (3, 11)
assert os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h"))
END
}

# find_python VERSION: sets $python. conda-forge's is preferred: built with PGO, it is the fair one to time.
find_python() {
  local request=python=$1
  case $1 in
    3.11 | 3.12 | 3.13) ;;
    *) request="python=${1%t}.*=*_cp${1/./}" ;; # Only the build string tells a free-threaded one apart.
  esac
  python=python$1
  if conda_install "$python" "$request"; then python=$HASTEN_ENVS/$python/bin/python; fi
  can_host "$python"
}

# version_of VENV: as in 3.13, or 3.14t if it is free-threaded.
version_of() { "$1/bin/python" -c 'import sys; print("%d.%d" % sys.version_info[:2] + sys.abiflags)'; }
# The interpreter of `./dev test-cpython` may share its version with another.
build_dir_of() { echo "build/python$(version_of "$1")$([[ $1 != *-tested ]] || echo -tested)"; }

# install_requirements VENV GROUP...: what the build needs, and these dependency groups of pyproject.toml.
install_requirements() {
  local venv=$1 wanted
  shift
  wanted=$("$venv/bin/python" - "$@" <<'END'
import sys, tomllib
with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)
groups = [project["build-system"]["requires"]] + [project["dependency-groups"][name] for name in sys.argv[1:]]
print(*sum(groups, []), sep="\n")
END
  )
  [[ $(cat "$venv/requirements.txt" 2>/dev/null) == "$wanted" ]] && return
  say "Installing with pip into $venv: ${wanted//$'\n'/ }"
  "$venv/bin/python" -m pip install -q -r /dev/stdin <<<"$wanted"
  echo "$wanted" >"$venv/requirements.txt"
}

ensure_main_venv() {
  if [[ ! -x .venv/bin/python || ! -x .venv/bin/pip ]]; then
    if ! find_python 3.13; then
      python=python3
      can_host $python || { apt_install python3-dev python3-venv && python=/usr/bin/python3 && can_host $python; } ||
        die "no CPython 3.11 or later with its headers. Install one (on Debian, python3-dev and python3-venv),
or put micromamba on PATH, and run this again."
    fi
    say "Creating .venv with $python"
    "$python" -m venv --clear .venv
  fi
  install_requirements .venv test ecosystem lint
}

# pip_in_tree VENV ARGUMENT...: pip on this checkout, with that environment's build tree.
pip_in_tree() {
  # With a base directory, ccache shares objects between checkouts.
  CCACHE_BASEDIR=$PWD "$1/bin/python" -m pip "${@:2}" --no-build-isolation --no-deps . \
    --config-settings "build-dir=$(build_dir_of "$1")" --config-settings cmake.define.HASTEN_TESTS=ON \
    --config-settings cmake.define.CMAKE_INSTALL_MESSAGE=NEVER
}

# build VENV: builds for that environment's interpreter and installs the wheel there, as a user would get it.
build() {
  local stamp=$1/hasten.stamp directory inputs=(pyproject.toml CMakeLists.txt cmake src runtime python prelude tests/unit)
  directory=$(build_dir_of "$1")
  if [[ -f $stamp && -f $directory/build.ninja ]]; then
    [[ -n $(find "${inputs[@]}" -name __pycache__ -prune -o -newer "$stamp" -print -quit 2>&1) ]] || return 0
  fi
  say "Building in $directory (several minutes the first time)"
  # The stamp dates from before the build, so that an edit made during it is not missed.
  touch "$stamp.new"
  pip_in_tree "$1" install -v
  mv "$stamp.new" "$stamp"
}
