// A scripted scene in 2D and 3D that uses every builder, query and broadphase, the solver and the character mover.
// `scene FRAMES THREADS` prints a hash for each topic, and last the instruction set and one hash of them all.
// SCENE_SCALAR names the scalar.

#ifdef _WIN32
#include <windows.h>  // First, as a host would have it.
#endif

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <graze/graze.hpp>
#include <graze/threads/thread_pool.hpp>
#include <vector>

#include "matrix/digest.hpp"
#include "matrix/props.hpp"

namespace {

using namespace graze;
using T = SCENE_SCALAR;

template <int N>
class Scene {
public:
    Scene() {
        static_cast<void>(
            world_.add(HalfSpace<N, T>{math::unit_axis<V>(1), T(-reach) / T(1000)}, {.motion = Motion::Static}));
        for (std::size_t i = 0; i < 160; ++i) bodies_.push_back(spawn(i));
        for (std::size_t kind = 0; kind < Props::kinds; ++kind) shapes_.push_back(props_.make(kind));
    }

    void play(int frames, ThreadPool& pool, test::Digest& total) {
        for (int frame = 0; frame < frames; ++frame) {
            move_bodies(frame);
            world_.update(pool);
            if (frame % 50 == 25) world_ = World<N, T>(world_);
            note_contacts();
            query_world();
            query_pair(shapes_[props_.random.below(shapes_.size())]);
            if (frame % 10 == 0) query_batches();
        }
        drop_bodies(frames, pool);
        drop_heap(pool);
        run_broadphase<DynamicBvh<N, T>>();
        run_broadphase<UniformGrid<N, T>>();
        run_broadphase<OrthantTree<N, T>>();
        for (const auto& [topic, digest] : {std::pair{"contacts", contacts_},
                                            {"scene queries", scene_queries_},
                                            {"queries", queries_},
                                            {"batches", batches_},
                                            {"response", response_},
                                            {"broadphases", pairs_}}) {
            std::printf("%dD %s %016" PRIx64 "\n", N, topic, digest.value());
            total.add(digest.value());
        }
    }

private:
    using V = Vec<N, T>;
    using Props = test::Props<N, T>;

    static constexpr int reach = N == 2 ? 14000 : 6000;

    struct Body {
        ColliderId id;
        Pose<N, T> step;
    };

    Body spawn(std::size_t i) {
        const AnyShape<N, T> shape = props_.make(i % (i < Props::kinds ? Props::kinds : Props::plain_kinds));
        const ColliderOptions<N, T> options{.pose = props_.pose(reach),
                                            .motion = i % 11 == 10 ? Motion::Static : Motion::Moving,
                                            .sensor = i % 37 == 36,
                                            .margin = T(i % 3) / T(50),
                                            .continuous = i % 60 == 59};
        return {*world_.add(shape, options), props_.pose(60, 30)};
    }

    /// Bodies drift and spin, turn back at the walls, take turns to rest, and now and then are replaced.
    void move_bodies(int frame) {
        for (std::size_t i = 0; i < bodies_.size(); ++i) {
            if ((static_cast<std::size_t>(frame) / 40 + i) % 8 == 0) continue;
            auto& [id, step] = bodies_[i];
            const Pose<N, T> pose = world_.pose(id);
            if (math::max_abs(pose.position + step.position) > T(reach) / T(1000)) step.position = -step.position;
            world_.set_pose(id, {pose.position + step.position, step.rotation * pose.rotation});
        }
        if (frame % 4 != 0) return;
        const std::size_t leaving = props_.random.below(bodies_.size());
        world_.remove(bodies_[leaving].id);
        bodies_[leaving] = spawn(leaving);
    }

    void note_contacts() {
        contacts_.add(world_.checksum());
        for (const auto& contact : world_.contacts()) {
            for (const auto& manifold : contact.manifolds) contacts_.add(manifold);
        }
    }

    void query_world() {
        const Ray<N, T> ray{props_.vector(-reach, reach), props_.vector(-4000, 4000)};
        const Capsule<N, T> probe{ray.origin, ray.origin + props_.vector(-500, 500), T(1) / T(4)};
        scene_queries_.add(world_.raycast(ray), world_.sweep(probe, ray.direction));
        world_.raycast_all(ray, [&](const auto& hit) { scene_queries_.add(hit, hit.collider); });
        world_.for_each_overlap(probe, [&](ColliderId id) { scene_queries_.add(id); });
        world_.for_each_containing(ray.origin, [&](ColliderId id) { scene_queries_.add(id); });
        std::array<Neighbor<N, T>, 3> room;
        for (const auto& found : world_.nearest(ray.origin, room)) scene_queries_.add(found.collider, found.point);
    }

    void query_pair(const AnyShape<N, T>& a) {
        const AnyShape<N, T>& shape = shapes_[props_.random.below(shapes_.size())];
        const Pose<N, T> from = props_.pose(1200);
        const Pose<N, T> to = props_.pose(600) * from;
        const auto b = placed(std::cref(shape), from);
        const Ray<N, T> ray{to.position * T(2), from.position - to.position * T(2)};
        queries_.add(overlaps(a, b), signed_distance(a, b), contact(a, b), sweep(a, ray.direction, b), raycast(ray, b),
                     contains(b, to.position), closest_point(b, to.position), bounds(b).max);
        for_each_manifold(a, b, [&](const auto& manifold) { queries_.add(manifold); });
        if (props_.random.below(4) != 0) return;
        const auto mass = mass_properties(b);
        queries_.add(time_of_impact(a, {}, {}, shape, from, to), mass.volume, mass.center, mass.inertia,
                     to.rotation.angular());
    }

    void query_batches() {
        std::vector<Obb<N, T>> boxes;
        std::vector<Capsule<N, T>> capsules;
        std::vector<V> points;
        std::vector<Ray<N, T>> rays;
        for (int i = 0; i < 19; ++i) {
            boxes.push_back({props_.vector(-900, 900), props_.vector(100, 600), props_.pose(1).rotation});
            capsules.push_back({props_.vector(-900, 900), props_.vector(-900, 900), props_.number(0, 300)});
            points.push_back(props_.vector(-700, 700));
            rays.push_back({points.back() * T(3), props_.vector(-700, 700) - points.back()});
        }
        const auto note = [&](const auto&... answers) { batches_.add(answers...); };
        for_each_contact(boxes, capsules, note);
        for_each_contained(shapes_[3], points, note);
        for_each_hit(rays, shapes_[3], note);
        batches_.add(contact(boxes[0], boxes[1]), manifold(boxes[2], capsules[2]), sat::contact(boxes[3], boxes[4]));
    }

    /// Bodies tumble on a floor and are kicked now and then, while a character walks among them.
    void drop_bodies(int frames, ThreadPool& pool) {
        const V up = math::unit_axis<V>(1);
        World<N, T> world;
        Solver<N, T> solver({.gravity = up * T(-10)});
        static_cast<void>(world.add(HalfSpace<N, T>{up, T(-3)}, {.motion = Motion::Static}));
        std::array<ColliderId, 4> ids;
        for (std::size_t kind = 0; kind < ids.size(); ++kind)
            ids[kind] = *solver.add(world, *world.add(shapes_[kind], {.pose = props_.pose(1000)}));
        CharacterStep<N, T> walk{.position = up * T(3)};
        for (int frame = 0; frame < frames; ++frame) {
            const ColliderId kicked = ids[props_.random.below(ids.size())];
            if (frame % 20 == 0) solver.set_velocity(kicked, props_.vector(-2000, 2000) - world.pose(kicked).position);
            world.update(pool);
            solver.step(world, T(1) / T(60));
            walk =
                move_character(world, Capsule<N, T>{V(T(0)), up, T(1) / T(4)}, walk.position,
                               props_.vector(-60, 60) - up / T(8), {.step_height = T(1) / T(3), .state = walk.state});
            response_.add(world.checksum(), solver.body(kicked).velocity, walk.position, walk.grounded);
        }
    }

    /// So many balls that the solver cuts them into regions.
    void drop_heap(ThreadPool& pool) {
        constexpr int count = (N == 2 ? 2048 : 512) / (std::same_as<T, Fixed> ? 8 : 1);
        World<N, T> world;
        Solver<N, T> solver;
        for (int i = 0; i < count; ++i) {
            const glm::ivec3 cell(i / 16, i % (N == 2 ? 16 : 4), i / 4 % 4);
            const V place = V(Vec<3, T>(T(cell.x), T(cell.y), T(cell.z)));
            const ColliderId id = *world.add(Sphere<N, T>{.radius = T(65) / T(128)}, {.pose = {place}});
            static_cast<void>(solver.add(world, id, {.velocity = props_.vector(-500, 500)}));
        }
        for (int frame = 0; frame < 2; ++frame) {
            world.update(pool);
            solver.step(world, T(1) / T(60), pool);
        }
        response_.add(solver.checksum());
    }

    template <Broadphase<N, T> Phase>
    void run_broadphase() {
        const auto box = [&] { return Aabb<N, T>::around(props_.vector(-reach, reach), V(T(1) / T(2))); };
        Phase phase;
        std::vector<ProxyId> ids(400);
        for (std::uint32_t user = 0; user < ids.size(); ++user) ids[user] = phase.insert(box(), user);
        for (int round = 0; round < 10; ++round) {
            for (int edit = 0; edit < 40; ++edit) {
                const ProxyId id = ids[props_.random.below(ids.size())];
                phase.move(id, box());
            }
            phase.update();
            phase.for_each_pair([&](std::uint64_t a, std::uint64_t b) { pairs_.add(a, b); });
            phase.query(box(), [&](std::uint64_t user) { pairs_.add(user); });
        }
    }

    Props props_;
    World<N, T> world_;
    std::vector<Body> bodies_;
    std::vector<AnyShape<N, T>> shapes_;
    test::Digest contacts_;
    test::Digest scene_queries_;
    test::Digest queries_;
    test::Digest batches_;
    test::Digest response_;
    test::Digest pairs_;
};

}  // namespace

int main(int count, char** arguments) {
    if (count != 3) {
        std::puts("usage: scene FRAMES THREADS");
        return 2;
    }
    const auto frames = static_cast<int>(std::strtol(arguments[1], nullptr, 10));
    ThreadPool pool(std::strtoul(arguments[2], nullptr, 10));
    test::Digest total;
    Scene<2>().play(frames, pool, total);
    Scene<3>().play(frames, pool, total);
    std::printf("%016" PRIx64 " %s\n", total.value(), engine_instruction_set<3, SCENE_SCALAR>());
}
