# shellcheck shell=bash
# `cmake/run packages`: builds tests/packages/game by each way of taking graze in, with the snippets of
# docs/installing.md. All of it happens in a temporary copy of the tree. It needs tools.sh, and Debian's GLM.

all_ways=(copy fetch subdirectory later-glm install archive pkg-config vcpkg vcpkg-manifest vcpkg-index conan conan-index)

# snippet HEADING LANGUAGE prints the first such block under that heading of the manual.
snippet() {
    awk -v heading="## $1" -v fence="\`\`\`$2" '
        /^## / { under = $0 == heading }
        inside && /^```/ { exit }
        inside { print; found = 1 }
        under && $0 == fence { inside = 1 }
        END { exit !found }' "$root/docs/installing.md" || fail "docs/installing.md has no $2 block under '$1'"
}

# Fails unless the command prints what the game should. With `build` set to " compiled", what the compiled game should.
expect_contact() {
    local output
    output=$("$@")
    echo "$output"
    grep -qxF "graze $(version)${build:-}: a contact 0.2500 deep" <<<"$output" || fail "the game found no such contact"
}

# Builds and runs the game with the snippet under a heading. Further arguments go to CMake.
build_game() {
    snippet "$1" cmake >snippet.cmake
    cmake -S game -B build -DSNIPPET="$PWD/snippet.cmake" "${@:2}"
    cmake --build build
    expect_contact build/game
    [[ -f build/compiled_game ]] || [[ -z $(find build -name 'libgraze_engine*') ]] || fail "the engine was built unasked"
}

# Likewise, and once more as a Debug game on graze::compiled.
build_both_games() {
    build_game "$@" -DGRAZE_COMPILED_SPACES=2f -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=
    build=" compiled" expect_contact build/compiled_game
    grep -q '"command".* -O2 .*graze_2f.cpp' build/compile_commands.json || fail "a Debug game's engine is not optimised"
    ! grep -q graze_3f build/compile_commands.json || fail "the engine has a space that was not asked for"
}

# Compiles the game without CMake, with the given flags, and checks that the headers came from this folder.
compile_game() {
    "${CXX:-c++}" -std=c++20 "$@" -MD game/main.cpp -o main
    expect_contact ./main
    grep -q "$PWD/.*graze/graze.hpp" main.d || fail "the game took graze from elsewhere"
}

# Configures graze with GLM as the only package that may be found.
configure_graze() {
    cmake -S "$tree" -B graze-build -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,benchmark,tinyobjloader,TinyGLTF}=ON \
        -DFETCHCONTENT_FULLY_DISCONNECTED=ON --no-warn-unused-cli
}

install_and_move() {
    configure_graze
    cmake --install graze-build --prefix "$PWD/first"
    mv first moved
    rm -r graze-build
    ! grep -rlF "$work" moved || fail "those installed files hold an absolute path"
}

way_copy() {
    cp -r "$tree/include" headers
    cp -r /usr/include/glm headers
    compile_game -isystem "$PWD/headers"
    ! grep -q /usr/include/glm main.d || fail "the game took GLM from elsewhere"

    local compile=("${CXX:-c++}" -std=c++20 -isystem "$PWD/headers" -DGRAZE_COMPILED)
    snippet "Compiling the engine once" c++ | sed s/3F/2F/ >graze.cpp
    "${compile[@]}" -c graze.cpp
    "${compile[@]}" game/main.cpp graze.o -o compiled
    build=" compiled" expect_contact ./compiled
    ! "${compile[@]}" -DGLM_FORCE_{INTRINSICS,DEFAULT_ALIGNED_GENTYPES} game/main.cpp graze.o -o mixed 2>mixed.log &&
        grep -q 'undefined.*aligned_glm' mixed.log || fail "a game with another layout than its engine's must not link"
}

# The game has no GLM here, so graze fetches one; a folder stands in for the download.
way_fetch() {
    mkdir glm-source
    cp -r /usr/include/glm glm-source
    build_both_games FetchContent -Dgraze_url="file://$tree" -Dgraze_commit="$(git -C "$tree" rev-parse HEAD)" \
        -DCMAKE_DISABLE_FIND_PACKAGE_glm=ON -DFETCHCONTENT_SOURCE_DIR_GLM="$PWD/glm-source"
    grep -rqF "$PWD/glm-source" build/compile_commands.json || fail "the fetched GLM was not used"
}

way_subdirectory() {
    local target
    mkdir -p game/vendor own-glm
    cp -r "$tree" game/vendor/graze
    cp -r /usr/include/glm own-glm
    for target in glm::glm-header-only glm::glm glm; do
        build_game "A subdirectory" -DOWN_GLM_TARGET=$target -DOWN_GLM_HEADERS="$PWD/own-glm" \
            -DFETCHCONTENT_FULLY_DISCONNECTED=ON --no-warn-unused-cli
        ! grep -qi '^glm_DIR\|^FETCHCONTENT_SOURCE_DIR_GLM' build/CMakeCache.txt || fail "graze looked for another GLM"
    done
}

# The game fetches its own GLM after graze, and both use that one.
way_later-glm() {
    mkdir -p game/vendor own-glm
    cp -r "$tree" game/vendor/graze
    cp -r /usr/include/glm own-glm
    printf '%s\n' 'add_library(glm INTERFACE)' 'add_library(glm::glm ALIAS glm)' 'target_include_directories(glm INTERFACE .)' \
        'target_compile_definitions(glm INTERFACE GLM_OF_THE_GAME)' >own-glm/CMakeLists.txt
    build_game "A subdirectory" -DCMAKE_DISABLE_FIND_PACKAGE_glm=ON -DFETCHES_GLM_LATER="$PWD/own-glm"
}

way_install() {
    install_and_move
    build_both_games "An installed package" -DCMAKE_PREFIX_PATH="$PWD/moved"
}

way_archive() {
    configure_graze
    cpack --config graze-build/CPackConfig.cmake -B archives
    tar -xf "archives/graze-$(version).tar.gz"
    (cd archives && cmake -E tar xf "graze-$(version).zip")
    diff -r "archives/graze-$(version)" "graze-$(version)" || fail "the two archives differ"
    rm -r graze-build archives
    build_game "An installed package" -DCMAKE_PREFIX_PATH="$PWD/graze-$(version)"
}

way_pkg-config() {
    local flags
    install_and_move
    export PKG_CONFIG_PATH=$PWD/moved/share/pkgconfig
    pkg-config --exact-version="$(version)" graze || fail "graze.pc has another version"
    read -ra flags < <(pkg-config --cflags graze)
    compile_game "${flags[@]}"
}

# Sets `vcpkg_options`. vcpkg would otherwise send metrics and download its own tools.
use_vcpkg() {
    export VCPKG_ROOT=$root/.tools/vcpkg/share/vcpkg VCPKG_DOWNLOADS=$PWD/downloads
    export VCPKG_DISABLE_METRICS=1 VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_BINARY_SOURCES=clear
    export X_VCPKG_ASSET_SOURCES='clear;x-block-origin'
    mkdir downloads
    touch "$VCPKG_ROOT/vcpkg.disable-metrics"
    ln -sf ../../bin/vcpkg "$VCPKG_ROOT/vcpkg"
    vcpkg_options=(--disable-metrics --no-downloads --enforce-port-checks --overlay-ports="$tree/tests/packages/glm_port"
        --x-buildtrees-root="$PWD/buildtrees" --x-packages-root="$PWD/packages")
}

way_vcpkg() {
    use_vcpkg
    "$VCPKG_ROOT/vcpkg" install graze --overlay-ports="$tree/cmake/vcpkg" --x-install-root=installed "${vcpkg_options[@]}"
    build_both_games "An installed package" --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
        -DVCPKG_INSTALLED_DIR="$PWD/installed"
}

way_vcpkg-manifest() {
    use_vcpkg
    snippet vcpkg json >game/vcpkg.json
    build_game "An installed package" --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
        -DVCPKG_OVERLAY_PORTS="$tree/cmake/vcpkg" -DVCPKG_INSTALL_OPTIONS="$(IFS=';' && echo "${vcpkg_options[*]}")"
}

# Makes the archive, the port and the recipe in ./release, with the archive at the address that they name.
make_release() { "$tree/cmake/run" release "file://$tree" "file://$PWD/release/graze-$(version)-source.tar.gz" "$PWD/release"; }

way_vcpkg-index() {
    use_vcpkg
    make_release
    cp release/*.tar.gz downloads
    grep -qF "\"version\": \"$(version)\"" release/ports/graze/vcpkg.json || fail "the vcpkg port has another version"
    "$VCPKG_ROOT/vcpkg" install graze --overlay-ports=release/ports --x-install-root=installed "${vcpkg_options[@]}"
    build_game "An installed package" --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" \
        -DVCPKG_INSTALLED_DIR="$PWD/installed"
}

way_conan() { create_with_conan "$tree/cmake/conan"; }

way_conan-index() {
    make_release
    create_with_conan release/recipes/graze/all --version "$(version)"
}

create_with_conan() {
    local conan=$root/.tools/conan/bin/conan
    export CONAN_HOME=$PWD/home
    mkdir home
    echo '{"remotes": []}' >home/remotes.json
    "$conan" profile detect
    "$conan" create "$tree/tests/packages/glm_recipe" --no-remote
    "$conan" create "$@" --no-remote -s compiler.cppstd=20 -s build_type=Debug >create.log 2>&1 || cat create.log
    expect_contact cat create.log
    build=" compiled" expect_contact grep compiled: create.log
    "$conan" list "graze/$(version)" | grep -qF "graze/$(version)" || fail "the Conan package has another version"
}

# Tries one way in a folder of its own, and shows its output only if it fails.
try_way() {
    local work=$1 way=$2 tree=$1/graze status
    mkdir "$work/$way"
    cp -r "$tree/tests/packages/game" "$work/$way"
    export CMAKE_EXPORT_COMPILE_COMMANDS=ON
    set +e # Within a condition, the subshell would carry on after a command that fails.
    (set -e && cd "$work/$way" && "way_$way") >"$work/$way.log" 2>&1
    status=$?
    set -e
    ((status == 0)) || { cat "$work/$way.log" >&2 && fail "$way does not work"; }
    printf '%-15s %s\n' "$way" "$(grep 'a contact' "$work/$way.log" | tail -n 1)"
}

packages() {
    if [[ ${1:-} == try ]]; then
        try_way "${@:2}"
        return
    fi
    local way ways=("$@")
    (($# > 0)) || ways=("${all_ways[@]}")
    for way in "${ways[@]}"; do
        [[ " ${all_ways[*]} " == *" $way "* ]] || fail "there is no way '$way'; there are: ${all_ways[*]}"
    done
    prepare git pkg-config
    if [[ ${ways[*]} == *vcpkg* ]]; then require_from_conda vcpkg vcpkg; fi
    if [[ ${ways[*]} == *conan* ]]; then require_from_conda conan conan=2; fi

    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    mkdir "$work/graze"
    tar -C "$root" -c --exclude=./{build,.tools,.git} . | tar -C "$work/graze" -x
    git -C "$work/graze" init -q
    git -C "$work/graze" add -A
    git -C "$work/graze" -c user.name=graze -c user.email= -c commit.gpgsign=false commit -qm "The tree under test"

    printf '%s\n' "${ways[@]}" | xargs -P "$cores" -L 1 "$root/cmake/run" packages try "$work" || fail "not every way works"
}
