#include <algorithm>
#include <graze/debug/debug.hpp>
#include <graze/graze.hpp>
#include <vector>

#include "recorder.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

using namespace graze;

namespace {

/// Boxes in a broadphase, of which some have rested, some have moved and some are gone.
template <class Phase>
struct Crowd {
    static constexpr int n = Phase::dimension;
    using T = typename Phase::scalar_type;
    using Box = Aabb<n, T>;

    Phase phase;
    std::vector<Box> boxes;
    std::vector<std::pair<Box, int>> cells;

    explicit Crowd(Phase empty, std::size_t count, double reach) : phase(std::move(empty)) {
        test::Random random(count);
        const auto box = [&] {
            return Box::around(random.vector<n, T>(-reach, reach), random.vector<n, T>(0.1, 0.45));
        };
        std::vector<ProxyId> ids;
        while (ids.size() < count + 2) ids.push_back(phase.insert(boxes.emplace_back(box()), ids.size()));
        phase.update();
        for (std::size_t i = 0; i < count; i += 9) phase.move(ids[i], boxes[i] = box());
        for (std::size_t i = count; i < ids.size(); ++i) phase.remove(ids[i]);
        boxes.resize(count);
        phase.update();
        phase.for_each_cell([&](const Box& cell, int depth) { cells.emplace_back(cell, depth); });
    }

    /// The depth of the deepest cell round `box`, up to rounding; -1 if there is none.
    [[nodiscard]] int depth_of(const Box& box) const {
        int deepest = -1;
        for (const auto& [cell, depth] : cells) {
            if (cell.padded(T(1e-4)).encloses(box)) deepest = std::max(deepest, depth);
        }
        return deepest;
    }

    void check_nesting() const {
        for (const auto& [cell, depth] : cells) {
            const auto is_parent = [inner = cell, above = depth - 1](const auto& other) {
                return other.second == above && other.first.padded(T(1e-4)).encloses(inner);
            };
            if (depth > 0) REQUIRE(std::ranges::any_of(cells, is_parent));
        }
    }
};

}  // namespace

TEST_CASE("a BVH's cells nest, and a leaf holds each box", "[debug]") {
    const Crowd crowd(DynamicBvh3f(), 300, 20);
    crowd.check_nesting();
    for (const Aabb3f& box : crowd.boxes) REQUIRE(crowd.depth_of(box) >= 1);
    CHECK(crowd.cells.size() > 300 / 8);

    const Crowd few(DynamicBvh3f(), 3, 20);
    for (const Aabb3f& box : few.boxes) CHECK(few.depth_of(box) == 0);
}

TEST_CASE("a quadtree's cells are nested squares, and one holds each box's center", "[debug]") {
    const Crowd crowd(Quadtree2x(), 400, 20);
    crowd.check_nesting();
    for (const Aabb2x& box : crowd.boxes) REQUIRE(crowd.depth_of({box.center(), box.center()}) >= 1);
    for (const auto& [cell, depth] : crowd.cells)
        CHECK(math::abs(cell.half_extents().x - cell.half_extents().y) < 1e-6_fx);
}

TEST_CASE("a grid shows the cell of each box's lower corner, once", "[debug]") {
    test::Random random(1);
    for (const double reach : {6.0, 500.0}) {  // Far apart, cells share their keys.
        UniformGrid2f grid(2.0F);
        std::vector<std::pair<float, float>> expected;
        for (std::uint32_t i = 0; i < 300; ++i) {
            const Vec2f corner = glm::floor(random.vector<2, float>(-reach, reach)) + 0.25F;
            for (int twice = 0; twice < 2; ++twice) grid.insert({corner, corner + 1.0F}, i);
            expected.emplace_back(2 * std::floor(corner.x / 2), 2 * std::floor(corner.y / 2));
        }
        const Aabb2f oversized{{-9, -9}, {9, 9}};
        grid.insert(oversized, 0);
        grid.update();

        std::vector<std::pair<float, float>> found;
        std::vector<Aabb2f> beside;
        grid.for_each_cell([&](const Aabb2f& cell, int depth) {
            if (depth > 0) return beside.push_back(cell);
            REQUIRE(cell.max - cell.min == Vec2f(2));
            found.emplace_back(cell.min.x, cell.min.y);
        });
        std::ranges::sort(found);
        std::ranges::sort(expected);
        expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
        CHECK(found == expected);
        CHECK(beside == std::vector{oversized});
    }
}

TEMPLATE_TEST_CASE("cells are drawn by their edges, and their visitor can stop", "[debug]", DynamicBvh3f, Quadtree2x,
                   UniformGrid2f) {
    const Crowd crowd(TestType(), 200, 20);
    constexpr int n = TestType::dimension;
    double length = 0;
    for (const auto& [cell, depth] : crowd.cells)
        length += (n == 2 ? 2 : 4) * glm::dot(test::Recorder::widened(cell.max - cell.min), glm::dvec3(1));
    test::Recorder recorder;
    REQUIRE_FALSE(draw_cells(recorder, crowd.phase));
    CHECK(recorder.length() == Approx(length));

    int visits = 0;
    crowd.phase.for_each_cell([&](const auto& /*cell*/, int /*depth*/) { return ++visits < 3; });
    CHECK(visits == 3);
}

TEST_CASE("an unbounded cell is cut to the region, or left out", "[debug]") {
    DynamicBvh3f phase;
    phase.insert(Aabb3f::everything(), 0);
    phase.update();
    test::Recorder recorder;
    draw_cells(recorder, phase);
    CHECK(recorder.lines.empty());
    draw_cells(recorder, phase, {.region = {{0, 0, 0}, {1, 2, 3}}});
    CHECK(recorder.length() == 24);
}
