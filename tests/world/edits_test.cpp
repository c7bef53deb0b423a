#include <graze/graze.hpp>
#include <map>
#include <set>
#include <vector>

#include "core/failing_resource.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

/// Tiles, a compound and in 3D a height field, each at a pose, among loose shapes. Random edits change all of it.
template <class Phase, int N = Phase::dimension, Scalar T = typename Phase::scalar_type>
class Quarry {
    using V = Vec<N, T>;

    test::Random random_{7};
    std::vector<ColliderId> ids_;
    std::map<std::pair<ColliderId, ColliderId>, bool> open_;  // Whether each began as a sensor's.

public:
    World<N, T, Phase> world;
    int sensor_events = 0;

    Quarry() {
        std::vector<CompoundChild<N, T>> children;
        children.reserve(12);
        for (int i = 0; i < 12; ++i) children.push_back({Aabb<N, T>{V(T(0)), V(T(1))}, random_.pose<N, T>(3)});
        const auto level = [&] {
            return ColliderOptions<N, T>{.pose = random_.pose<N, T>(1), .motion = Motion::Static};
        };
        ids_.push_back(*world.add(*TileGrid<N, T>::from_size(Vec<N, int>(8), {.origin = V(T(-4))}), level()));
        ids_.push_back(*world.add(*Compound<N, T>::from_children(children), level()));
        if constexpr (N == 3)
            ids_.push_back(*world.add(*HeightField<N, T>::from_heights(std::vector(36, 0), 6, 6), level()));
        while (ids_.size() < 28) {
            const AnyShape<N, T> shape =
                random_.chance(0.5) ? AnyShape<N, T>(Sphere<N, T>{{}, T(0.8)}) : Aabb<N, T>{V(T(-0.6)), V(T(0.6))};
            ids_.push_back(*world.add(shape, {.pose = random_.pose<N, T>(N == 2 ? 5 : 3.5)}));
        }
    }

    void edit() {
        const Vec<N, int> cell(random_.vector<N, double>(0, 8));
        REQUIRE(world.set_tile(ids_[0], cell, static_cast<std::uint16_t>(random_.chance(0.2))));
        if (random_.chance(0.3))
            REQUIRE(world.set_child_pose(ids_[1], random_.below(12), random_.pose<N, T>(random_.chance(0.8) ? 3 : 9)));
        if constexpr (N == 3) {
            const glm::ivec2 spot{random_.below(5), random_.below(5)};
            if (random_.chance(0.5))
                REQUIRE(world.set_heights(ids_[2], spot, 2, {random_.uniform<T>(-3, 3), random_.uniform<T>(-3, 3)}));
            else REQUIRE(world.set_hole(ids_[2], spot, random_.chance(0.3)));
        }
        for (std::uint32_t i = random_.below(4); i > 0; --i) edit_options(random_.below(ids_.size()));
    }

    void update() {
        world.update();
        for (const ContactEvent& event : world.events()) {
            sensor_events += event.sensor;
            if (event.kind == EventKind::Begin) {
                REQUIRE(open_.emplace(std::pair(event.a, event.b), event.sensor).second);
            } else {
                const auto begun = open_.extract({event.a, event.b});
                REQUIRE((begun && begun.mapped() == event.sensor));
            }
        }
    }

    /// Against all pairs, one by one. Returns the number of contacts.
    std::size_t compare() const {
        std::map<std::pair<ColliderId, ColliderId>, bool> expected;
        std::size_t solid = 0;
        for (const ColliderId a : ids_) {
            for (const ColliderId b : ids_) {
                if (a.index >= b.index || !touch(a, b)) continue;
                const bool senses = expected[{a, b}] = world.options(a).sensor || world.options(b).sensor;
                solid += senses ? 0 : 1;
            }
        }
        REQUIRE(open_ == expected);
        REQUIRE(world.contacts().size() == solid);
        for (const WorldContact<N, T>& contact : world.contacts()) {
            REQUIRE((contact.user_a == world.user(contact.a) && contact.user_b == world.user(contact.b)));
            for (const Manifold<N, T>& manifold : contact.manifolds)
                REQUIRE((contact.b.index < 3 || manifold.material_b == world.options(contact.b).material));
        }
        return solid;
    }

private:
    void edit_options(std::uint32_t index) {
        ColliderOptions<N, T> options = world.options(ids_[index]);
        switch (random_.below(index < 3 ? 2 : 10)) {
            case 0: options.user = random_.next(); break;
            case 1: options.sensor = random_.chance(0.3); break;
            case 2: options.motion = random_.chance(0.3) ? Motion::Static : Motion::Moving; break;
            case 3: options.layers = 1 + random_.below(3); break;
            case 4: options.mask = 1 + random_.below(3); break;
            case 5: options.body = random_.below(3); break;
            case 6: options.margin = random_.uniform<T>(0, 0.5); break;
            case 7: options.material = random_.below(9); break;
            case 8: options.enabled = random_.chance(0.8); break;
            default: options.pose = random_.pose<N, T>(4);
        }
        REQUIRE(world.set_options(ids_[index], options));
    }

    [[nodiscard]] bool touch(ColliderId first, ColliderId second) const {
        const ColliderOptions<N, T> a = world.options(first);
        const ColliderOptions<N, T> b = world.options(second);
        return a.enabled && b.enabled && (a.layers & b.mask) != 0 && (b.layers & a.mask) != 0 &&
               (a.body == 0 || a.body != b.body) &&
               (a.motion == Motion::Moving || b.motion == Motion::Moving || a.sensor || b.sensor) &&
               overlaps(placed(world.shape(first), a.pose), placed(world.shape(second), b.pose),
                        {math::max(a.margin, b.margin)});
    }
};

/// A wall of bricks that counts the searches of its parts.
struct CountedBricks {
    int* searches = nullptr;
    std::uint32_t material = 0;

    [[nodiscard]] static Aabb3f bounds() { return {Vec3f(-0.5F), Vec3f(0.5F)}; }

    void for_each_part(const Aabb3f& /*region*/, auto&& visit) const {
        if (searches != nullptr) ++*searches;
        visit(bounds(), 0, material);
    }
};

struct HashedBricks : CountedBricks {
    [[nodiscard]] std::uint64_t checksum() const { return material; }
};

struct Egg {
    float length;
    [[nodiscard]] Vec3f support(const Vec3f& direction) const {
        return direction * (direction.x * direction.y > 0 ? length : 1);
    }
};

template <Shape S>
std::uint64_t checksum_with(const S& shape) {
    World<dimension_of<S>, ScalarOf<S>> world;
    *world.add(shape);
    return world.checksum();
}

}  // namespace

TEMPLATE_TEST_CASE("contacts and events follow every edit in place", "[edits]", ALL_BROADPHASE_SPACES) {
    Quarry<TestType> quarry;
    std::size_t contacts = 0;
    for (int frame = 0; frame < 150; ++frame) {
        CAPTURE(frame);
        const auto snapshot = quarry.world;
        const std::uint64_t before = snapshot.checksum();
        quarry.edit();
        quarry.update();
        REQUIRE(snapshot.checksum() == before);
        if (frame % 5 == 0) contacts += quarry.compare();
    }
    CHECK((contacts > 200 && quarry.sensor_events > 20));
}

TEST_CASE("edits in place give the same bits with any broadphase", "[edits]") {
    Quarry<DynamicBvh3f> tree;
    Quarry<UniformGrid3f> grid;
    Quarry<Octree3f> octree;
    const auto frame = [](auto& quarry) {
        quarry.edit();
        quarry.edit();
        quarry.update();
        return quarry.world.checksum();
    };
    for (int i = 0; i < 100; ++i) {
        const std::uint64_t expected = frame(tree);
        REQUIRE((frame(grid) == expected && frame(octree) == expected));
    }
}

TEST_CASE("an update after an edit looks only at what is near it", "[edits]") {
    World3f world;
    std::vector<Aabb3f> slabs;
    slabs.reserve(40);
    for (int i = 0; i < 40; ++i) slabs.push_back({{i, -1, 0}, {i + 1, 0, 2}});
    const AnyShape3f ground =
        GENERATE_REF(AnyShape3f(*TileGrid3f::from_cells(std::vector(80, 1), {40, 1, 2}, {.origin = {0, -1, 0}})),
                     AnyShape3f(*HeightField3f::from_heights(std::vector(41 * 3, 0), 41, 3)),
                     AnyShape3f(*Compound3f::from_children(slabs)));
    const ColliderId level = *world.add(ground);
    int searches = 0;
    const ColliderId close = *world.add(Sphere3f{{2.5F, 0.09F, 0.5F}, 0.1F});
    const ColliderId distant = *world.add(CountedBricks{&searches}, {.pose = {{9, 0.49F, 1}}});
    for (int i = 0; i < 40; ++i) world.update();
    REQUIRE((world.contacts().size() == 2 && world.is_sleeping(close)));

    searches = 0;
    const int accepted = int{world.set_tile(level, {2, 0, 0}, 0)} +
                         int{world.set_heights(level, {2, 0}, 2, {-1, -1, -1, -1})} +
                         int{world.set_child_pose(level, 2, {.position = {-2, 0, 0}})};
    world.update();
    CHECK(accepted == 1);
    REQUIRE(world.events().size() == 1);
    CHECK((world.events()[0].kind == EventKind::End && world.events()[0].b == close));
    CHECK((searches == 0 && world.is_sleeping(distant) && !world.is_sleeping(close)));
}

TEST_CASE("queries see a shape grow before and after the next update", "[edits]") {
    World3f world;
    const ColliderId field = *world.add(*HeightField3f::from_heights(std::vector(17 * 17, 0), 17, 17));
    const ColliderId crane =
        *world.add(*Compound3f::from_children(std::array{Sphere3f{{}, 1}}), {.pose = {{0, 0, 50}}});
    world.update();
    for (float height = 0.5F; height < 5000; height *= 1.5F) {
        REQUIRE((world.set_heights(field, {8, 8}, 1, {height}) && world.set_child_pose(crane, 0, {{0, height, 0}})));
        for (int pass = 0; pass < 2; ++pass, world.update()) {
            CHECK(world.raycast({{0, height * 0.9F, 8}, {1, 0, 0}}).value().collider == field);
            CHECK(world.raycast({{-9, height + 0.9F, 50}, {1, 0, 0}}).value().collider == crane);
        }
    }
}

TEST_CASE("a collider can become continuous, and cease to be", "[edits]") {
    World3f world;
    *world.add(Aabb3f{{0, -1, -1}, {0.1F, 1, 1}}, {.motion = Motion::Static});
    const ColliderId bullet = *world.add(Sphere3f{{}, 0.1F});
    for (const bool continuous : {true, false, true}) {
        world.teleport(bullet, {{-5, 0, 0}});
        world.update();
        REQUIRE(world.set_options(bullet, {.pose = {{5, 0, 0}}, .continuous = continuous}));
        world.update();
        CHECK(world.contacts().size() == (continuous ? 1 : 0));
    }
}

TEST_CASE("an edit in place refuses bad input, and takes input from the world", "[edits]") {
    World3f world;
    const TileGrid3f tiles = *TileGrid3f::from_size({2, 2, 2});
    const ColliderId stale = *world.add(tiles);
    world.remove(stale);
    world.update();
    const ColliderId grid = *world.add(tiles);
    const ColliderId field = *world.add(*HeightField3f::from_heights({0, 0, 0, 0}, 2, 2), {.pose = {{1000, 0, 0}}});
    const ColliderId pair = *world.add(*Compound3f::from_children({{Sphere3f{}, {}}, {Sphere3f{}, {{0, 7, 0}}}}));
    const ColliderId ball = *world.add(Sphere3f{{}, 0.5F}, {.pose = {{1000.5F, 0.4F, 0.5F}}});
    for (int i = 0; i < 40; ++i) world.update();
    const std::uint64_t before = world.checksum();
    const float nan = std::nanf("");
    CHECK_FALSE((world.set_tile(stale, {}, 1) || world.set_tile(field, {}, 1) || world.set_tile(grid, {0, 2, 0}, 1)));
    CHECK_FALSE((world.set_heights(grid, {}, 1, {1}) || world.set_heights(field, {}, 2, {1.0F, nan})));
    CHECK_FALSE((world.set_hole({}, {}, true) || world.set_hole(field, {1, 0}, true)));
    CHECK_FALSE((world.set_child_pose(ball, 0, {}) || world.set_child_pose(pair, 2, {}) ||
                 world.set_child_pose(pair, 0, {Vec3f(nan)})));
    CHECK_FALSE((world.set_options(stale, {}) || world.set_options(ball, {.margin = -1}) ||
                 world.set_options(ball, {.margin = nan}) || world.set_options(ball, {.pose = {Vec3f(nan)}})));
    CHECK((world.set_heights(field, {}, 1, {0}) && world.set_options(ball, world.options(ball))));
    CHECK((world.checksum() == before && world.is_sleeping(ball)));

    const auto children = [&] { return world.shape(pair).get_if<Compound3f>()->children(); };
    CHECK((world.set_child_pose(pair, 0, children()[1].pose) && children()[0].pose.position.y == 7));
    CHECK(world.shift_origin(world.pose(ball).position));
    CHECK_NEAR(world.contacts().front().manifolds[0].points[0].point, Vec3f(0, -0.45F, 0), 0.06);
}

TEST_CASE("an edit in place is whole or absent when memory runs out", "[edits][throws]") {
    test::FailingResource memory;
    World3f original(&memory);
    const ColliderId grid = *original.add(*TileGrid3f::from_size({600, 8, 8}, {.memory = &memory}));
    const ColliderId field =
        *original.add(*HeightField3f::from_heights(std::vector(300 * 4, 0), 300, 4, {.memory = &memory}));
    const ColliderId chain = *original.add(*Compound3f::from_children(std::vector(64, Sphere3f{{}, 1}), &memory));
    const ColliderId ball = *original.add(Sphere3f{{128, 1, 1}, 1.1F});
    original.update();
    const int kind = GENERATE(0, 1, 2, 3, 4);
    const auto edit = [&](World3f& world) {
        if (kind == 0) return world.set_tile(grid, {128, 1, 1}, 1);
        if (kind == 1) return world.set_heights(field, {127, 1}, 3, {-50, -60, -70});
        if (kind == 2) return world.set_hole(field, {128, 1}, true);
        if (kind == 3) return world.set_child_pose(chain, 5, {{128, 0, 0}});
        return world.set_options(ball, {.pose = {{0, 0.1F, 0}}, .sensor = true, .user = 1, .continuous = true});
    };
    World3f expected = original;
    REQUIRE(edit(expected));
    World3f world = original;
    // Starting afresh each time reaches every allocation.
    const std::size_t failures = test::persist(
        memory, [&] { edit(world); },
        [&] {
            REQUIRE(world.checksum() == original.checksum());
            World3f retried = world;
            edit(retried);
            REQUIRE(retried.checksum() == expected.checksum());
            world = World3f(original);
        });
    CHECK(failures > 0);
    world.update();
    expected.update();
    CHECK(world.checksum() == expected.checksum());
}

TEST_CASE("a checksum tells apart shapes that have the same bounds", "[edits]") {
    std::set<std::uint64_t> seen;
    const auto differs = [&](const auto& make) {
        CHECK(checksum_with(make(1)) == checksum_with(make(1)));
        return seen.insert(checksum_with(make(1))).second && seen.insert(checksum_with(make(2))).second;
    };
    const auto points = [](int k) { return std::vector<Vec2f>{{0, 0}, {4, 0}, {k, 4}}; };
    const auto mesh = [](int k) { return *Mesh3f::from_triangles({{0, 0, 0}, {4, 0, 0}, {k, 4, 0}}, {0, 1, 2}); };
    CHECK(differs([](int k) { return Triangle2f{{0, 0}, {4, 0}, {k, 4}}; }));
    CHECK(differs([&](int k) { return *ConvexHull2f::from_points(points(k)); }));
    CHECK(differs([&](int k) { return *Polygon2f::from_outline(points(k)); }));
    CHECK(differs([&](int k) { return *Chain2f::from_points(points(k)); }));
    CHECK(differs([&](int k) { return *Chain2f::from_points(points(3), {.one_sided = k == 1}); }));
    CHECK(differs([](int k) { return *TileGrid2x::from_cells({k, 3 - k}, {2, 1}); }));
    CHECK(differs(mesh));
    CHECK(differs([&](int k) { return scaled(rounded(mesh(k), 1), {1, 2, 3}); }));
    CHECK(differs([&](int k) { return *Compound3f::from_children(std::array{mesh(k)}); }));
    CHECK(differs([](int k) { return *HeightField3f::from_heights(std::array{0, k, 3 - k, 4}, 2, 2); }));
    CHECK(differs([](int k) {
        return *HeightField3f::from_heights({0, 0, 0, 0}, 2, 2, {.materials = std::array{unsigned(k)}});
    }));
    CHECK(differs([](int k) { return Cone3f{{0, k == 1 ? 0 : 1, 0}, {0, k == 1 ? 1 : 0, 0}, 1}; }));
    CHECK(differs([](int k) { return Egg{1 + 0.1F * float(k)}; }));
    CHECK(differs([](int k) { return CountedBricks{nullptr, unsigned(k)}; }));
    int searches = 0;
    CHECK(differs([&](int k) { return HashedBricks{{&searches, unsigned(k)}}; }));
    CHECK(searches == 0);
}
