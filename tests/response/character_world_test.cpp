#include <graze/graze.hpp>

#include "support/catch.hpp"
#include "world/counting_new.hpp"

using namespace graze;

namespace {

/// A world that offers no more than the concept asks for.
struct BareWorld {
    World3f inner;

    void for_each_overlap(const Aabb3f& box, const auto& visit) const { inner.for_each_overlap(box, visit); }
    [[nodiscard]] const AnyShape3f& shape(ColliderId id) const { return inner.shape(id); }
    [[nodiscard]] bool contains(ColliderId id) const { return inner.contains(id); }
    [[nodiscard]] ColliderOptions3f options(ColliderId id) const { return inner.options(id); }
};

}  // namespace

TEST_CASE("the mover needs four calls of a world, and allocates nothing", "[character]") {
    BareWorld world;
    REQUIRE(world.inner.add(Aabb3f{{-9, -1, -9}, {9, 0, 9}}, {.layers = 2}));
    REQUIRE(world.inner.add(Aabb3f{{1, 0, -9}, {9, 0.2F, 9}}));
    const std::size_t before = test::global_allocations();
    const CharacterStep3f step = move_character(world, Capsule3f{{0, 0.3F, 0}, {0, 1.5F, 0}, 0.3F}, {0, 0, 0},
                                                {2, -1, 0}, {.step_height = 0.3F, .one_way_layers = 2});
    CHECK(test::global_allocations() == before);
    CHECK(step.grounded);
    CHECK(step.position.x > 1.9F);
}
