#include "stage.hpp"

using namespace graze;

TEST_CASE("a filter may be a mutable lambda", "[world]") {
    World3f world;
    const ColliderId first = *world.add(Sphere3f{{2, 0, 0}, 0.5F});
    const ColliderId second = *world.add(Sphere3f{{4, 0, 0}, 0.5F});
    auto not_first = [first, asked = 0](ColliderId id) mutable { return ++asked > 0 && id != first; };
    CHECK(world.raycast({.direction = {1, 0, 0}}, not_first).value().collider == second);
    CHECK(world.line_of_sight({}, {3, 0, 0}, [asked = 0](ColliderId /*any*/) mutable { return ++asked < 0; }));
    const QueryFilter not_second{.ignore = second};
    CHECK_FALSE(world.sweep(Sphere3f{{6, 0, 0}}, {-3, 0, 0}, {}, not_second));
}
