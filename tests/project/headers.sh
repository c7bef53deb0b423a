#!/usr/bin/env bash
# Checks that each header compiles alone. Clang builds them all as the submodules of one module, in which a header sees
# only what it includes; that takes seconds, where a compiler for each header takes minutes.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
work=$PWD/build/headers
mkdir -p "$work"

! grep -rn '^namespace graze' include || { echo "Open GRAZE_NAMESPACE there instead." >&2 && exit 1; }

# GLM is no module, and nearly every header includes these, so they come first. The adapters need their own libraries.
printf '#include <%s>\n' glm/glm.hpp glm/gtc/quaternion.hpp memory_resource >"$work/system.hpp"
find "$PWD/include" -name '*.hpp' ! -name '*_executor.hpp' ! -name implementation.hpp | sort |
    awk 'BEGIN { print "module graze {" } { print "module m" NR " { header \"" $0 "\" export * }" } END { print "}" }' \
        >"$work/module.modulemap"

clang++-19 -std=c++20 -Wall -Wextra -Wconversion -Wshadow -Werror -Iinclude -include "$work/system.hpp" \
    -fmodules -fno-implicit-modules -fno-implicit-module-maps -fmodule-name=graze \
    -Xclang -fmodules-local-submodule-visibility -Xclang -emit-module -x c++ -c "$work/module.modulemap" -o "$work/graze.pcm"

# These are the ones that bring those three in, so they get nothing first.
for header in include/graze/{fwd,threads/thread_pool,{,detail/}{core,math}/*}.hpp; do
    echo "#include <${header#include/}>" | c++ -std=c++20 -Iinclude -fsyntax-only -x c++ -
done
echo "Each header compiles alone."
