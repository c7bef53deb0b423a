# shellcheck shell=bash
# `cmake/run matrix`: the same answers from every toolchain. It needs tools.sh, and an x86-64 Debian with AVX2.

matrix_dir=$root/build/matrix
matrix_headers=$matrix_dir/headers
matrix_scalars=(float double Fixed)
quick_toolchains=(compiled compiled-core2 clang-avx2 clang-O0-plain)
all_toolchains=(gcc-O3-avx2 clang-O3-libc++ aarch64 windows wasm gcc-O0-sse2 "${quick_toolchains[@]}")

# Sets `compile`, `link`, `runner` and `threads` for a toolchain. Between them they also try what a host may set: GLM's
# options and versions, no exceptions or RTTI, no 128-bit integers, and the allocation of an old macOS. The slow builds
# share out the thread counts.
describe_toolchain() {
    link=(-pthread) runner=() threads=(1 2 8)
    case $1 in
        compiled) ;; # graze::compiled, as the tests link it.
        compiled-core2) runner=(qemu-x86_64 -cpu core2duo) threads=(2) ;; # The same program, where AVX2 would trap.
        gcc-O0-sse2) compile=(g++ -O0) threads=(1) ;;
        gcc-O3-avx2) compile=(g++ -O3 -DNDEBUG -march=x86-64-v3) ;;
        clang-O0-plain)
            compile=(clang++-19 -O0 -DGRAZE_NO_SIMD -DGRAZE_NO_INT128 -fno-exceptions -fno-rtti
                -DGLM_FORCE_{SIZE_T_LENGTH,CTOR_INIT,QUAT_DATA_WXYZ} -D__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__=110000)
            threads=(2)
            ;;
        clang-avx2) # Optimised in float alone, to keep it quick.
            compile=(clang++-19 "-O$([[ ${scalar:-} == float ]] && echo 2 || echo 0)" -march=x86-64-v3 -DGLM_FORCE_{INTRINSICS,DEFAULT_ALIGNED_GENTYPES})
            threads=(8)
            ;;
        clang-O3-libc++)
            compile=(clang++-19 -O3 -DNDEBUG -nostdinc++ -isystem "$root/.tools/libcxx/include/c++/v1"
                -isystem "$root/.tools/glm/include" -DGLM_FORCE_QUAT_DATA_XYZW)
            link+=(-nostdlib++ "$root"/.tools/libcxx/lib/libc++{,abi}.so.1 "-Wl,-rpath,$root/.tools/libcxx/lib")
            ;;
        aarch64) compile=(aarch64-linux-gnu-g++ -O1 -DGRAZE_NO_FORCED_INLINE) link+=(-static) runner=(qemu-aarch64) ;;
        windows)
            compile=(x86_64-w64-mingw32-g++-posix -O1 -DGRAZE_NO_FORCED_INLINE "-Wa,-mbig-obj")
            link+=(-static) runner=(wine)
            ;;
        wasm) compile=(em++ -O1 -msimd128 -DGRAZE_NO_FORCED_INLINE) link=(-O0 -sSTACK_SIZE=512KB) runner=(node) threads=(1) ;;
        *) fail "there is no toolchain '$1'; there are: ${all_toolchains[*]}" ;;
    esac
    if [[ $1 == wasm ]]; then PATH=$root/.tools/emscripten/bin:$PATH; fi
}

install_toolchains() {
    prepare clang-19 binutils
    # The system's folder of headers would give a cross compiler the wrong C library, so it gets only these.
    mkdir -p "$matrix_headers"
    ln -sfn /usr/include/glm /usr/include/catch2 "$matrix_headers"
    for toolchain in "$@"; do
        case $toolchain in
            compiled*)
                prepare catch2 libtinyobjloader-dev libtinygltf-dev
                (cd "$root" && cmake --preset test && cmake --build --preset test --target "${matrix_scalars[@]/#/scene_}") >&2
                ;;&
            clang-O3-libc++)
                prepare_libcxx
                require_from_conda glm --no-deps glm=1.0
                ;;
            compiled-core2) install_packages qemu-user ;;
            aarch64) install_packages g++-aarch64-linux-gnu qemu-user ;;
            windows)
                install_packages g++-mingw-w64-x86-64-posix wine wine64
                export WINEPREFIX=$root/.tools/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='
                mkdir -p "$WINEPREFIX"
                # Otherwise each program would start Wine's services, and they would hold its output open.
                wineserver --persistent >/dev/null 2>&1 || true
                trap 'wineserver --kill || true' EXIT
                wineboot >/dev/null 2>&1 || fail "Wine does not start"
                ;;
            wasm) require_from_conda emscripten emscripten=4 ;;
        esac
    done
}

# Builds the scene for a toolchain and scalar unless it is up to date, and plays it with each number of threads.
play_scene() {
    local frames=$1 toolchain=$2 scalar=$3 compile link runner threads count
    local stem=$matrix_dir/$toolchain-$scalar program=$matrix_dir/$toolchain-$scalar.exe
    describe_toolchain "$toolchain"
    [[ $toolchain == wasm ]] && program=$stem.js
    if [[ $toolchain == compiled* ]]; then
        program=$root/build/test/tests/project/scene_$scalar
    elif [[ ! -f $program || -n $(find "$root"/{include,tests/matrix,tests/support,cmake/matrix.sh} -newer "$stem.o") ]]; then
        echo "graze: building the scene in $scalar with $toolchain" >&2
        rm -f "$program"
        "${compile[@]}" -std=c++20 -ffp-contract=off -Wall -Wextra -Wconversion -Wshadow -Werror -I"$root/include" \
            -I"$root/tests" -isystem "$matrix_headers" -DSCENE_SCALAR="$scalar" -c "$root/tests/matrix/scene.cpp" -o "$stem.o"
        "${compile[@]}" "$stem.o" "${link[@]}" -o "$program"
    fi
    for count in "${threads[@]}"; do
        timeout 1200 "${runner[@]}" "$program" "$frames" "$count" | tr -d '\r' >"$stem-$count.txt"
    done
}

# Unoptimised code holds every function that the scene instantiates.
check_fixed_has_no_floating_point() {
    local found
    found=$(objdump -d --no-show-raw-insn "$matrix_dir/clang-O0-plain-Fixed.exe" | awk '
        />:$/ { name = $2 }
        $2 ~ /^((add|sub|mul|div|sqrt|min|max|round|u?comi|cmp[a-z]*)[sp][sd]|cvt.*|f[a-z]+)$/ { print name }
        $NF ~ /^<(a?(sin|cos|tan)2?|sqrt|cbrt|floor|ceil|fmod|pow|exp|log|ldexp|frexp)f?@plt>$/ { print name }' |
        uniq | c++filt)
    [[ -z $found ]] || fail "the scene in Fixed does floating-point arithmetic in:"$'\n'"$found"
    echo "The scene in Fixed holds no floating-point arithmetic."
}

# compare_scenes FRAMES TOOLCHAIN...
compare_scenes() {
    local frames=$1 toolchain scalar count hash instructions differing=() compile link runner threads
    shift
    install_toolchains "$@"
    for toolchain in "$@"; do printf "$toolchain %s\n" "${matrix_scalars[@]}"; done |
        xargs -P "$cores" -L 1 "$root/cmake/run" matrix play "$frames" || fail "a scene did not build or run"

    printf '\n%-16s %-8s %-17s %-17s %-17s %s\n' "$frames frames" threads "${matrix_scalars[@]}" instructions
    local reference=
    for toolchain in "$@"; do
        describe_toolchain "$toolchain"
        for count in "${threads[@]}"; do
            printf '%-16s %-8s' "$toolchain" "$count"
            : "${reference:=$toolchain-SCALAR-$count}"
            for scalar in "${matrix_scalars[@]}"; do
                local expected=$matrix_dir/${reference/SCALAR/$scalar}.txt actual=$matrix_dir/$toolchain-$scalar-$count.txt
                read -r hash _ < <(tail -n 1 "$actual")
                printf ' %-17s' "$hash"
                [[ $(tail -n 1 "$expected") == "$hash "* ]] || differing+=("diff $expected $actual")
            done
            read -r _ instructions < <(tail -n 1 "$matrix_dir/$toolchain-float-$count.txt")
            echo " $instructions"
        done
    done
    ((${#differing[@]} == 0)) || fail "the answers differ. To see in which topics:$(printf '\n  %s' "${differing[@]}")"
    echo "Each scalar has one hash."
    if [[ " $* " == *" compiled "* ]]; then
        grep -q ' AVX2$' "$matrix_dir/compiled-float-1.txt" || fail "graze::compiled has not chosen its twin for AVX2"
    fi
    if [[ " $* " == *" clang-O0-plain "* ]]; then check_fixed_has_no_floating_point; fi
}

run_under_fast_math() {
    local compiler
    prepare clang-19
    mkdir -p "$matrix_dir"
    for compiler in g++ clang++-19; do
        echo "graze: trying -ffast-math with $compiler" >&2
        "$compiler" -std=c++20 -O2 -ffast-math -march=x86-64-v3 -DGRAZE_NO_FORCED_INLINE -w -I"$root/include" -I"$root/tests" \
            "$root/tests/matrix/fast_math.cpp" -o "$matrix_dir/fast_math"
        timeout 120 "$matrix_dir/fast_math" || fail "under -ffast-math with $compiler, it failed or hung"
    done
}

# The program on the whole API, header-only and with warnings as errors.
run_with_newest_compilers() {
    local compiler
    install_toolchains
    require_from_conda newest gxx clangxx
    printf '#include "%s"\n' "$root"/tests/api/*.cpp >"$matrix_dir/api.cpp"
    for compiler in "$root"/.tools/newest/bin/{g++,clang++}; do
        "$compiler" --version | head -n 1
        "$compiler" -std=c++20 -Wall -Wextra -Wconversion -Wshadow -Werror -I"$root/include" -isystem "$matrix_headers" \
            "$matrix_dir/api.cpp" -pthread "-Wl,-rpath,$root/.tools/newest/lib" -o "$matrix_dir/api"
        "$matrix_dir/api" || fail "the program on the whole API fails with $compiler"
    done
}

# The test suite under an emulator. Further arguments go to ctest.
test_on() {
    local toolchain=$1 system=Linux compile link runner threads
    shift
    prepare catch2
    install_toolchains "$toolchain"
    describe_toolchain "$toolchain"
    [[ $toolchain == windows ]] && system=Windows
    cmake -S "$root" --preset test -B "$matrix_dir/tests-$toolchain" -DCMAKE_SYSTEM_NAME=$system \
        -DCMAKE_CXX_COMPILER="${compile[0]}" -DCMAKE_EXE_LINKER_FLAGS=-static -DCMAKE_CROSSCOMPILING_EMULATOR="${runner[0]}" \
        -DGRAZE_CROSS_HEADERS="$matrix_headers" -DGRAZE_BUILD_EXAMPLES=OFF >&2
    cmake --build "$matrix_dir/tests-$toolchain" >&2
    ctest --test-dir "$matrix_dir/tests-$toolchain" --output-on-failure --no-tests=error --timeout 1500 "$@"
}

matrix() {
    local part=${1:-all}
    shift || true
    case $part in
        all) for part in scene fast-math newest aarch64 windows; do matrix "$part"; done ;;
        scene) if (($# > 0)); then compare_scenes 1000 "$@"; else compare_scenes 1000 "${all_toolchains[@]}"; fi ;;
        quick) compare_scenes 60 "${quick_toolchains[@]}" ;;
        fast-math) run_under_fast_math ;;
        newest) run_with_newest_compilers ;;
        aarch64 | windows) test_on "$part" "$@" ;;
        play) play_scene "$@" ;;
        *) fail "matrix takes scene, quick, fast-math, newest, aarch64 or windows, not '$part'" ;;
    esac
}
