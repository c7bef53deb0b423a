// Colliders as EnTT components. The host's job system is a oneTBB arena, and its allocator serves both the registry and
// graze. Asteroids drift about, and each is destroyed by its third bump.

#include <cstdio>
#include <entt/entity/registry.hpp>
#include <graze/graze.hpp>
#include <graze/threads/tbb_executor.hpp>
#include <memory_resource>
#include <random>

namespace {

using namespace graze;

/// The host's allocator.
struct TrackedMemory : std::pmr::memory_resource {
    std::size_t in_use = 0;

    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        in_use += bytes;
        return std::pmr::new_delete_resource()->allocate(bytes, alignment);
    }

    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        in_use -= bytes;
        std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    }

    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

/// The same for EnTT, whose pools cannot be built by a `std::pmr::polymorphic_allocator`.
template <class T>
struct Allocator {
    using value_type = T;

    Allocator(TrackedMemory* source = nullptr) : memory(source) {}
    template <class U>
    Allocator(const Allocator<U>& other) : memory(other.memory) {}

    T* allocate(std::size_t count) { return std::pmr::polymorphic_allocator<T>(memory).allocate(count); }
    void deallocate(T* block, std::size_t count) {
        std::pmr::polymorphic_allocator<T>(memory).deallocate(block, count);
    }
    friend bool operator==(const Allocator&, const Allocator&) = default;

    TrackedMemory* memory;
};

using Registry = entt::basic_registry<entt::entity, Allocator<entt::entity>>;

struct Collider {
    AnyShape3f shape;
    ColliderId id{};
};

struct Asteroid {
    Vec3f velocity{};
    int bumps_left = 3;
};

/// Keeps a world in step with the entities that have a `Pose3f` and a `Collider`. A collider's user value is its
/// entity.
class CollisionSystem {
public:
    CollisionSystem(Registry& registry, std::pmr::memory_resource* memory)
        : world_(memory),
          on_add_(registry.on_construct<Collider>().connect<&CollisionSystem::add>(*this)),
          on_remove_(registry.on_destroy<Collider>().connect<&CollisionSystem::remove>(*this)) {}

    void update(Registry& registry, tbb::task_arena& jobs) {
        for (auto [entity, pose, collider] : registry.view<Pose3f, Collider>().each())
            world_.set_pose(collider.id, pose);
        jobs.execute([&] { world_.update(TbbExecutor{}); });
    }

    [[nodiscard]] const World3f& world() const { return world_; }

private:
    void add(Registry& registry, entt::entity entity) {
        auto [pose, collider] = registry.get<Pose3f, Collider>(entity);
        collider.id = *world_.add(collider.shape, {.pose = pose, .user = entt::to_integral(entity)});
    }

    void remove(Registry& registry, entt::entity entity) { world_.remove(registry.get<Collider>(entity).id); }

    World3f world_;
    entt::scoped_connection on_add_;
    entt::scoped_connection on_remove_;
};

void spawn_asteroids(Registry& registry, int count) {
    std::mt19937 random(1);
    const auto draw = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
    for (int i = 0; i < count; ++i) {
        const entt::entity entity = registry.create();
        registry.emplace<Pose3f>(entity, Vec3f{draw(), draw(), draw()} * 10.0F);
        registry.emplace<Asteroid>(entity, Vec3f{draw(), draw(), draw()} * 0.1F);
        registry.emplace<Collider>(entity, Sphere3f{.radius = 0.6F + 0.3F * draw()});
    }
}

/// Entities may be destroyed while their events are read. Each of their contacts then ends in the next update.
void apply_bumps(Registry& registry, const World3f& world) {
    for (const ContactEvent& event : world.events()) {
        if (event.kind != EventKind::Begin) continue;
        for (const std::uint64_t user : {event.user_a, event.user_b}) {
            const auto entity = static_cast<entt::entity>(user);
            if (registry.valid(entity) && --registry.get<Asteroid>(entity).bumps_left == 0) registry.destroy(entity);
        }
    }
}

/// Whether the world has as many contacts as trying every two asteroids finds, give or take those within rounding.
bool agrees_with_brute_force(const Registry& registry, const World3f& world) {
    std::size_t surely = 0;
    std::size_t maybe = 0;
    const auto asteroids = registry.view<const Pose3f, const Collider>();
    for (auto [a, pose_a, collider_a] : asteroids.each()) {
        for (auto [b, pose_b, collider_b] : asteroids.each()) {
            if (a == b) break;
            const float gap = glm::distance(pose_a.position, pose_b.position) -
                              collider_a.shape.get_if<Sphere3f>()->radius - collider_b.shape.get_if<Sphere3f>()->radius;
            surely += gap < -1e-5F ? 1 : 0;
            maybe += gap < 1e-5F ? 1 : 0;
        }
    }
    return world.size() == registry.view<const Collider>().size() && surely <= world.contacts().size() &&
           world.contacts().size() <= maybe;
}

bool play(TrackedMemory& memory) {
    constexpr int count = 600;
    tbb::task_arena jobs;
    Registry registry(&memory);
    CollisionSystem collisions(registry, &memory);
    spawn_asteroids(registry, count);

    for (int frame = 0; frame < 100; ++frame) {
        for (auto [entity, pose, asteroid] : registry.view<Pose3f, Asteroid>().each())
            pose.position += asteroid.velocity;
        collisions.update(registry, jobs);
        if (frame % 25 == 0 && !agrees_with_brute_force(registry, collisions.world())) {
            std::printf("In frame %d the world and the registry disagree.\n", frame);
            return false;
        }
        apply_bumps(registry, collisions.world());
    }
    std::printf("%zu of %d asteroids are left. Registry and world hold %zu kB of the host's memory.\n",
                collisions.world().size(), count, memory.in_use / 1000);
    return collisions.world().size() < count;
}

}  // namespace

int main() {
    // Whatever went round the host's allocator to the default one would now stop the program.
    std::pmr::set_default_resource(std::pmr::null_memory_resource());
    TrackedMemory memory;
    return play(memory) && memory.in_use == 0 ? 0 : 1;
}
