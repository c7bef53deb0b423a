# shellcheck shell=bash
# What cmake/run and .ci/run share. Sourcing it sets `root`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cores=$(getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$cores}

fail() {
    echo "graze: $*" >&2
    exit 1
}

version() {
    sed -n 's/^#define GRAZE_VERSION_[A-Z]* //p' "$root/include/graze/core/config.hpp" | paste -sd .
}

# Installs those of the named Debian packages that are missing, and never removes one. Other systems are left to
# CMake, which finds the libraries or fetches them.
install_packages() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "graze: installing ${missing[*]}" >&2
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "that needs root. As root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    "${apt[@]}" update >&2 || echo "graze: could not update the package lists; trying with the old ones" >&2
    "${apt[@]}" install -y --no-remove --no-install-recommends "${missing[@]}" >&2 || fail "could not install ${missing[*]}"
}

# Installs what every build needs, and the named packages.
prepare() {
    local packages=(libglm-dev "$@")
    command -v "${CXX:-c++}" >/dev/null || packages+=(g++)
    command -v cmake >/dev/null || packages+=(cmake)
    command -v ninja >/dev/null || packages+=(ninja-build)
    install_packages "${packages[@]}"

    command -v cmake >/dev/null || fail "CMake 3.25 or later is needed, and none was found"
    cmake -S "$root" --list-presets >/dev/null || fail "CMake 3.25 or later is needed; this is $(cmake --version | head -n 1)"
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
}

# Installs conda-forge packages that Debian lacks into .tools/NAME, if micromamba is there to do it.
install_from_conda() {
    local folder=$root/.tools/$1
    shift
    command -v micromamba >/dev/null && [[ ! -d $folder/conda-meta ]] || return 0
    echo "graze: installing ${*//--no-deps/} into $folder" >&2
    micromamba create -y -q -p "$folder" -c conda-forge "$@" >&2 || fail "could not install into $folder"
}

# Likewise, for what a job cannot do without.
require_from_conda() {
    install_from_conda "$@"
    [[ -d $root/.tools/$1/conda-meta ]] || fail "$1 is missing; micromamba is needed to install it"
}

# Installs the libraries that the integration examples are built against.
prepare_hosts() {
    prepare libtinyobjloader-dev libtinygltf-dev libbullet-dev libtbb-dev
    require_from_conda entt --no-deps entt=3
}

# Debian's libc++ would replace the system's own version of that.
prepare_libcxx() { require_from_conda libcxx libcxx-devel=18; }

prepare_testbed() {
    prepare libtinyobjloader-dev libtinygltf-dev libglfw3-dev libimgui-dev libgl-dev libgl1-mesa-dri pkg-config fonts-dejavu-core
}

# Installs what the benchmarks need, and the libraries that they compare graze with.
prepare_peers() {
    prepare libbenchmark-dev libtinyobjloader-dev libtinygltf-dev libbox2d-dev libbullet-dev libfcl-dev
    install_from_conda peers jolt-physics=5.5 embree=4
}

# Configures and builds a preset. Further arguments go to the configure step.
build() {
    (cd "$root" && cmake --preset "$@" && cmake --build --preset "$1") >&2
}
