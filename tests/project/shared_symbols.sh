#!/usr/bin/env bash
# shared_symbols.sh ENGINE OBJECT...: fails if the library ENGINE and an unoptimised object both define a function of
# graze or GLM. A linker may then give the engine the unoptimised copy; see include/graze/detail/core/entry_points.hpp.
# It also fails if the engine's twin has AVX instructions in a function that a linker could give to anyone else.
set -euo pipefail
export LC_ALL=C

weak_functions() { nm "$@" | awk '$2 == "W" { print $3 }' | sort -u; }

engine=$(weak_functions "$1")
user=$(weak_functions "${@:2}")
[[ -n $engine && -n $user ]] || { echo "There are no symbols to compare." >&2 && exit 1; }

# What a compiler writes by itself cannot be marked. Those are destructors and copies, which no update calls.
shared=$(comm -12 <(echo "$engine") <(echo "$user") | { grep -E '^_ZZ?NK?(5graze|3glm)' || true; } |
    { grep -vE '(D[012]Ev|(C[12]|aS)E(RK|O)S[0-9A-Z]*_)$' || true; } | c++filt)
if [[ -n $shared ]]; then
    printf '%s\n' "$shared" "The engine shares the functions above with a user's file. Mark each GRAZE_OWN_COPY." >&2
    exit 1
fi
echo "The engine shares no function with an unoptimised file."

leaked=$(objdump -d --no-show-raw-insn "$1" | awk '
    /file format/ { is_twin = /_avx2/ }
    /^Disassembly of section/ { is_shared = /\.text\..*_Z/ && !/avx2_twin_engine/; name = $4 }
    is_twin && is_shared && $2 ~ /^(v[a-z]|s[ah][lr]x|rorx|mulx|andn$|bls[ir]|bzhi|popcnt)/ { print name }' | sort -u | c++filt)
if [[ -n $leaked ]]; then
    printf '%s\n' "$leaked" "The twin has those functions outside its namespace, with instructions that not all can run." >&2
    exit 1
fi
