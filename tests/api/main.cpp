// A program that uses the whole public API, as a user of version 0.1 would. Every later release must compile and pass
// it unchanged: add lines for new names, and never edit or remove one. `cmake/run reference` fails on a name that is
// missing here. The adapters for oneTBB and Taskflow need those libraries, so tests/threads/adapters_test.cpp has them.

#include <cstdio>

#include "api.hpp"

namespace api {

int failures = 0;

void expect(bool holds, const char* file, int line) {
    if (holds) return;
    std::printf("%s:%d does not hold\n", file, line);
    ++failures;
}

}  // namespace api

int main() {  // NOLINT(bugprone-exception-escape): no alternative of a curved shape's variant throws
    static_assert(GRAZE_VERSION_MAJOR * 1000 + GRAZE_VERSION_MINOR >= 1 && GRAZE_VERSION_PATCH >= 0);
    GRAZE_ASSERT(api::failures == 0, "nothing has run yet");
    api::use_core();
    api::use_math();
    api::use_shapes();
    api::use_queries();
    api::use_broadphases();
    api::use_world();
    api::use_response();
    api::use_authoring();
    api::use_polygon_clipping();
    api::use_deformable();
    api::use_cloth_in_worlds();
    api::use_spaces();
    api::use_seams_and_portals();
    api::use_haptics();
    api::use_moving_modules();
    api::use_debug();
    api::use_io();
    return api::failures == 0 ? 0 : 1;
}
