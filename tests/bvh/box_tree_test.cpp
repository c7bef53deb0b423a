#include <graze/detail/bvh/box_tree.hpp>
#include <graze/detail/bvh/search_key.hpp>
#include <map>
#include <set>

#include "core/failing_resource.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;

/// A tree, and what it should hold.
template <int N, class T>
struct MirroredTree {
    detail::BoxTree<N, T> tree;
    std::map<std::uint32_t, Aabb<N, T>> boxes{};

    /// Returns how many boxes it should have found.
    std::size_t check_around(const Aabb<N, T>& region, const Vec<N, T>& travel) const {
        const detail::Search<N, T> path{detail::SearchKind::Along, region, travel, T(1)};
        std::multiset<std::uint32_t> touched;
        std::multiset<std::uint32_t> passed;
        tree.overlap(region, [&](std::uint32_t item) { return touched.insert(item) != touched.end(); });
        tree.rank(detail::SearchProbe<N, T>(path), T(1), [&](std::uint32_t item) {
            passed.insert(item);
            return T(1);
        });
        std::multiset<std::uint32_t> expected;
        std::size_t missed = 0;
        for (const auto& [item, box] : boxes) {
            if (box.intersects(region)) expected.insert(item);
            missed += detail::search_key(path, box) && passed.count(item) != 1 ? 1U : 0U;
        }
        REQUIRE(tree.size() == boxes.size());
        REQUIRE(touched == expected);
        REQUIRE(missed == 0);
        return expected.size();
    }
};

struct TreeShape {
    double area = 0;  ///< Of all nodes, seen from above. A query enters nodes in proportion to it.
    std::size_t nodes = 0;
    int depth = 0;
};

TreeShape shape_of(const detail::BoxTree<2, float>& tree) {
    TreeShape shape;
    tree.for_each_node([&](const Aabb2f& box, int depth) {
        shape.area += static_cast<double>((box.max.x - box.min.x) * (box.max.y - box.min.y));
        ++shape.nodes;
        shape.depth = std::max(shape.depth, depth);
        return true;
    });
    return shape;
}

}  // namespace

TEMPLATE_TEST_CASE("a box tree and its copies find what brute force does, though allocations fail", "[bvh][throws]",
                   ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Random random(3);
    test::FailingResource memory;
    MirroredTree<n, T> live{detail::BoxTree<n, T>(&memory)};
    MirroredTree<n, T> saved = live;
    const auto any_box = [&](double size) {
        const Vec<n, T> center = random.vector<n, T>(-12, 12);
        return Aabb<n, T>::around(center, random.vector<n, T>(0, size));
    };
    std::size_t failures = 0;
    std::size_t found = 0;
    Aabb<n, T> box = any_box(1);
    for (std::uint32_t round = 0; round < 4000; ++round) {
        // The tree fills and drains by turns. Runs of boxes that lie together alternate with scattered ones.
        const bool erases = random.chance(round / 1000 % 2 == 0 ? 0.1 : 0.85);
        const std::uint32_t item = random.below(600);
        box = round / 40 % 2 == 0 ? any_box(1) : Aabb<n, T>{box.min + T(0.25), box.max + T(0.25)};
        const Aabb<n, T> chosen = random.chance(0.005) ? Aabb<n, T>::everything() : box;
        const auto edit = [&] {
            if (erases) live.tree.erase(item);
            else live.tree.put(item, chosen);
            if (round % 50 == 0) live.tree.tidy(3);
            if (round % 1500 == 700) live.tree.rebuild();
        };
        failures += test::persist(memory, edit, [] {});
        if (erases) live.boxes.erase(item);
        else live.boxes[item] = chosen;
        if (round % 40 == 0) {
            const Aabb<n, T> region = any_box(8);
            const Vec<n, T> travel = random.vector<n, T>(-9, 9);
            found += live.check_around(region, travel) + saved.check_around(region, travel);
        }
        // A new copy brings no spare pages, so the next edits must allocate.
        if (round % 30 == 0) saved = MirroredTree<n, T>{detail::BoxTree<n, T>(&memory)};
        if (round % 30 == 0) saved = live;
        if (round % 330 == 29) live = saved;
    }
    CHECK(found > 1000);
    CHECK(failures > 200);
}

TEST_CASE("a box tree stays near the quality of a fresh one however long boxes come and go", "[bvh]") {
    constexpr std::uint32_t count = 3000;
    const bool is_scattered = GENERATE(false, true);
    test::Random random(4);
    const auto box_for = [&](std::uint32_t serial) {
        const Vec2f center = is_scattered ? random.vector<2, float>(-80, 80) : Vec2f(serial % 50, serial / 50) * 1.5F;
        return Aabb2f::around(center, Vec2f(0.5F));
    };
    detail::BoxTree<2, float> tree(std::pmr::get_default_resource());
    for (std::uint32_t serial = 0; serial < 6 * count; ++serial) {
        const std::uint32_t item = is_scattered && serial >= count ? random.below(count) : serial % count;
        tree.erase(item);
        tree.put(item, box_for(serial));
        if (serial % 64 == 0) tree.tidy(1);
    }
    const TreeShape worn = shape_of(tree);
    tree.rebuild();
    const TreeShape fresh = shape_of(tree);
    CHECK(worn.area < 2 * fresh.area);
    CHECK(worn.nodes < 2 * fresh.nodes);
    CHECK(worn.depth <= fresh.depth + 2);
}

TEST_CASE("equal boxes keep a box tree shallow", "[bvh]") {
    detail::BoxTree<2, float> tree(std::pmr::get_default_resource());
    for (std::uint32_t item = 0; item < 5000; ++item) tree.put(item, {{0, 0}, {1, 1}});
    CHECK(shape_of(tree).depth <= 6);
}
