// Long runs of every kind of edit, with queries between the edits, snapshots, and allocations that fail.

#include <functional>
#include <graze/detail/world/world_access.hpp>

#include "core/counting_resource.hpp"
#include "core/failing_resource.hpp"
#include "stage.hpp"

namespace {

using namespace graze;

/// The parts of a world, which has no calls of its own for the halves of an update.
template <int N, class T, class Phase>
struct Engine {
    explicit Engine(const WorldOptions<T>& options)
        : colliders(options), pass(options.memory), tracker(options.memory) {}

    void first_half() { detail::update_broadphase_pass(pass, colliders, tracker.candidates(), {}); }
    void second_half() { detail::update_contacts(tracker, colliders, {}, {}, {}); }
    void shrink() { detail::shrink_broadphase_pass(pass, colliders, tracker.candidates()); }

    [[nodiscard]] detail::SceneQueries<N, T> scene() const {
        return {colliders, &pass.broadphase(), detail::search_broadphase<N, T, Phase>, {.sensors = true}};
    }

    [[nodiscard]] std::uint64_t checksum() const {
        return detail::world_checksum(colliders, tracker.contacts(), tracker.events());
    }

    detail::ColliderTable<N, T> colliders;
    detail::BroadphasePass<N, T, Phase> pass;
    detail::ContactTracker<N, T> tracker;
};

template <class World>
struct EngineOf;

template <int N, class T, class Phase>
struct EngineOf<World<N, T, Phase>> {
    using Type = Engine<N, T, Phase>;
};

/// Chooses edits of balls, which brute force judges easily. An edit can be applied to several worlds.
template <int N, class T>
class Script {
public:
    using Table = detail::ColliderTable<N, T>;
    using Edit = std::function<void(Table&)>;

    static constexpr double reach = N == 2 ? 14 : 5;

    test::Random random{7};

    Edit next(const Table& table) {
        const std::uint32_t action = random.below(100);
        if (table.size() < 120 || (action < 3 && table.size() < 200)) return addition();
        std::uint32_t index = 0;
        do index = random.below(table.slot_count());
        while (!table[index].alive);
        if (action < 15) return [=](Table& own) { own.remove(index); };
        if (action < 30) return change(index);
        const bool is_small = action < 85;
        const Vec<N, T> step = random.vector<N, T>(-0.1, 0.1);
        const Pose<N, T> pose{is_small ? table[index].pose.position + step
                                       : origin_ + random.vector<N, T>(-reach, reach)};
        if (action < 40) return [=](Table& own) { own.move_body(index, pose, T(index % 3) / T(8)); };
        if (action < 92) return [=](Table& own) { own.move(index, pose); };
        if (action < 99) return [=](Table& own) { detail::teleport_collider(own, own.id_of(index), pose); };
        const Vec<N, T> shift = random.vector<N, T>(-3, 3) - origin_;
        origin_ += shift;
        return [=](Table& own) { own.translate(shift); };
    }

    /// Returns how many colliders the queries should have found.
    std::size_t check_queries(const detail::SceneQueries<N, T>& scene) {
        const Sphere<N, T> probe{origin_ + random.vector<N, T>(-reach, reach), T(2)};
        const Ray<N, T> ray{probe.center, random.direction<N, T>(), T(10)};
        std::vector<std::uint32_t> overlapping;
        std::vector<std::uint32_t> hit;
        std::size_t near_count = 0;
        const detail::ShapeProxy<N, T> center = detail::ConvexProxy<N, T>::point(probe.center);
        for (std::uint32_t index = 0; index < scene.colliders.slot_count(); ++index) {
            if (!scene.colliders[index].is_present()) continue;
            const detail::ShapeProxy<N, T> proxy = scene.colliders[index].proxy();
            if (detail::proxies_overlap<N, T>(detail::proxy_of(probe), proxy, {})) overlapping.push_back(index);
            if (scene.cast_at(ray, ray.max_t, index)) hit.push_back(index);
            near_count += detail::proxy_distance<N, T>(proxy, center, nullptr, false).value <= T(1) ? 1U : 0U;
        }
        std::vector<std::uint32_t> found;
        const auto note = [&](ColliderId id) { return found.emplace_back(id.index) == id.index; };
        detail::scene_overlap<N, T>(scene, detail::proxy_of(probe), note);
        REQUIRE(std::exchange(found, {}) == overlapping);
        detail::scene_raycast_all(scene, ray, [&](const WorldHit<N, T>& one) { return note(one.collider); });
        std::ranges::sort(found);
        REQUIRE(found == hit);
        std::array<Neighbor<N, T>, 64> neighbors;
        REQUIRE(detail::scene_nearest<N, T>(scene, probe.center, neighbors, T(1)) == near_count);
        return overlapping.size() + hit.size();
    }

private:
    /// A row of scenery, or scattered colliders of any kind.
    Edit addition() {
        const bool is_row = random.chance(0.5);
        std::vector<ColliderDefinition<N, T>> batch(1 + random.below(20));
        Vec<N, T> position{};
        for (ColliderDefinition<N, T>& one : batch) {
            if (is_row && &one != batch.data()) position.x += T(0.5);
            else position = origin_ + random.vector<N, T>(-reach, reach);
            one = {Sphere<N, T>{.radius = random.uniform<T>(0.3, 0.7)},
                   {.pose = {position},
                    .motion = is_row || random.chance(0.1) ? Motion::Static : Motion::Moving,
                    .sensor = random.chance(0.05),
                    .body = random.chance(0.1) ? 1U : 0U}};
        }
        return [batch](Table& own) { static_cast<void>(detail::add_colliders<N, T>(own, batch, {})); };
    }

    Edit change(std::uint32_t index) {
        const std::uint32_t action = random.below(4);
        const Sphere<N, T> shape{.radius = random.uniform<T>(0.2, 1.2)};
        if (action == 0) return [=](Table& own) { own.reshape(index, shape); };
        return [=](Table& own) {
            detail::Collider<N, T>& collider = own.edit(index);
            if (action == 1) collider.is_static = !collider.is_static;
            else if (action == 2) collider.enabled = !collider.enabled;
            else collider.mask ^= 1U;
        };
    }

    Vec<N, T> origin_{};
};

/// Returns how many pairs overlap clearly. Each of those must touch, and none that is clearly apart.
template <int N, class T, class Phase>
std::size_t check_pairs(const Engine<N, T, Phase>& engine) {
    std::size_t count = 0;
    std::size_t wrong = 0;
    const auto radius = [](const auto& collider) { return collider.shape.template get_if<Sphere<N, T>>()->radius; };
    for (std::uint32_t b = 0; b < engine.colliders.slot_count(); ++b) {
        for (std::uint32_t a = 0; a < b; ++a) {
            const auto& first = engine.colliders[a];
            const auto& second = engine.colliders[b];
            const std::uint32_t slot = engine.tracker.graph().find(a, b);
            const bool touches = slot != detail::no_index && engine.tracker.graph()[slot].touches;
            T gap(1);
            if (first.is_present() && second.is_present() && first.may_pair_with(second))
                gap = math::distance(first.pose.position, second.pose.position) - radius(first) - radius(second);
            count += gap < -T(0.125) ? 1U : 0U;
            wrong += (touches ? gap > T(0.25) : gap < -T(0.125)) ? 1U : 0U;
        }
    }
    REQUIRE(wrong == 0);
    return count;
}

}  // namespace

TEMPLATE_TEST_CASE("queries between edits are those of brute force, across snapshots", "[world]", ALL_STAGES) {
    using T = typename TestType::Scalar;
    typename EngineOf<typename TestType::World>::Type engine({.rest_tolerance = T(GENERATE(0, 1)) / T(32)});
    auto saved = engine;
    Script<TestType::dimension, T> script;
    std::size_t found = 0;
    std::size_t pairs = 0;
    for (int frame = 0; frame < 60; ++frame) {
        for (int edit = 0; edit < 20; ++edit) {
            script.next(engine.colliders)(engine.colliders);
            if (edit % 5 == frame % 5) found += script.check_queries(engine.scene());
        }
        if (frame % 7 == 0) saved = engine;
        if (frame % 17 == 16) engine = saved;
        engine.first_half();
        engine.second_half();
        if (frame % 10 == 0) pairs += check_pairs(engine);
        found += script.check_queries(saved.scene());
    }
    CHECK(found > 500);
    CHECK(pairs > 30);
}

TEMPLATE_TEST_CASE("edits and the broadphase survive failed allocations and shrinking", "[world][memory][throws]",
                   ALL_STAGES) {
    using T = typename TestType::Scalar;
    using Parts = typename EngineOf<typename TestType::World>::Type;
    test::FailingResource memory;
    Parts engine({.memory = &memory});
    Engine<TestType::dimension, T, DynamicBvh<TestType::dimension, T>> undisturbed({});
    engine.colliders.journal().turn_page();
    Script<TestType::dimension, T> script;
    std::size_t failures = 0;
    for (int frame = 0; frame < 15; ++frame) {
        const auto persist = [&](const auto& job) {
            // While it lasts, every page that is written must be allocated.
            const Parts snapshot = engine;  // NOLINT(performance-unnecessary-copy-initialization)
            const std::uint64_t before = engine.checksum();
            failures += test::persist(memory, job, [&] {
                REQUIRE(engine.checksum() == before);
                script.check_queries(engine.scene());
            });
            REQUIRE(snapshot.checksum() == before);
        };
        for (int i = 0; i < 8; ++i) {
            const auto edit = script.next(engine.colliders);
            persist([&] { edit(engine.colliders); });
            edit(undisturbed.colliders);
        }
        if (frame % 5 == 4) persist([&] { engine.shrink(); });
        persist([&] { engine.first_half(); });
        engine.second_half();
        undisturbed.first_half();
        undisturbed.second_half();
        REQUIRE(engine.checksum() == undisturbed.checksum());
    }
    CHECK(failures > 200);
    CHECK(check_pairs(engine) > 5);
}

TEMPLATE_TEST_CASE("shrinking gives back what the broadphase and the scenery no longer need", "[memory]", test::Bvh3f,
                   test::Grid3f, test::Tree3f) {
    test::CountingResource memory;
    typename EngineOf<typename TestType::World>::Type engine({.memory = &memory});
    std::vector<ColliderDefinition3f> batch(4000, {Sphere3f{.radius = 0.4F}});
    for (std::size_t i = 0; i < batch.size(); ++i)
        batch[i].options = {.pose = {Vec3f(i % 64, i / 64, 0)}, .motion = i % 2 == 0 ? Motion::Static : Motion::Moving};
    REQUIRE(detail::add_colliders<3, float>(engine.colliders, batch, {}));
    for (int frame = 0; frame < 2; ++frame) {
        for (std::uint32_t index = 10; frame == 1 && index < batch.size(); ++index) engine.colliders.remove(index);
        engine.first_half();
        engine.second_half();
    }
    const std::size_t before = memory.bytes_in_use;
    engine.shrink();
    CHECK(memory.bytes_in_use + batch.size() * 90 < before);
    // What remains is the slots, with their generations.
    CHECK(memory.bytes_in_use < batch.size() * 220);
}
