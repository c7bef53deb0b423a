#pragma once

// Small shapes and a small game that use every part of the stored format, and the ways in which the tests use them.
// The golden files were made from these shapes, so a new one goes at the end, and none may change.

#include <graze/detail/math/checksum.hpp>
#include <graze/io/io.hpp>
#include <vector>

#include "support/random.hpp"
#include "support/spaces.hpp"

namespace test::samples {

using namespace graze;

using Buffer = std::vector<std::byte>;

/// Gives altered bytes the right checksum, so that a loader must find the fault by itself.
inline void reseal(Buffer& bytes) {
    const std::uint64_t checksum = detail::ByteHash::of(bytes.data() + 16, bytes.size() - 16);
    std::memcpy(bytes.data() + 8, &checksum, sizeof(checksum));
}

template <class S, class T = typename S::Scalar>
TileGrid<S::dimension, T> tiles() {
    constexpr int n = S::dimension;
    const std::array shapes{TileShape<n, T>::slope(2), TileShape<n, T>::half(3).one_way()};
    auto grid =
        *TileGrid<n, T>::from_size(Vec<n, int>(glm::ivec3(40, 3, 2)), {.origin = S::vec(-2, -1, -1), .shapes = shapes});
    for (int i = 0; i < 8; ++i)
        grid.set(Vec<n, int>(glm::ivec3(i / 2, 0, i % 2)), static_cast<std::uint16_t>(1 + i / 2 % 3));
    return grid;
}

/// A closed, bumpy ring of `4 * sides` squares.
template <Scalar T>
Mesh<3, T> ring(std::uint32_t sides, const MeshOptions& options = {}) {
    std::vector<Vec<3, T>> vertices;
    std::vector<std::uint32_t> indices;
    for (std::uint32_t i = 0; i < 4 * sides; ++i) {
        const glm::uvec3 place((i + 1) % 4 / 2, i % 4 / 2, i / 4);
        const Rotation<3, T> turn(math::pi<T> * T(2) * T(place.z) / T(sides), Vec<3, T>(glm::ivec3(0, 1, 0)));
        vertices.push_back(turn * Vec<3, T>(T(1 + place.x), T(place.y) + T(i % 3) / T(8), T(0)));
        const std::uint32_t next = i - i % 4 + (i + 1) % 4;
        for (const std::uint32_t corner : {i, i + 4, next, next, i + 4, next + 4})
            indices.push_back(corner % (4 * sides));
    }
    return *Mesh<3, T>::from_triangles(vertices, indices, options);
}

template <class S, class T = typename S::Scalar>
void add_own_shapes(std::vector<AnyShape<S::dimension, T>>& all) {
    const std::vector<std::uint32_t> materials{3, 3, 7, 900, 3, 3, 7, 1, 0, 0, 0, 5,
                                               3, 3, 7, 9,   3, 3, 7, 1, 0, 0, 0, 5};
    if constexpr (S::dimension == 2) {
        std::vector<Vec<2, T>> wave;
        wave.reserve(15);
        for (int i = 0; i < 13; ++i) wave.push_back(S::vec(0.25 * i - 1.5, i % 3 * 0.125));
        all.push_back(
            *Chain<2, T>::from_points(wave, {.materials = std::span(materials).first(12), .one_sided = true}));
        wave.insert(wave.end(), {S::vec(2, -2), S::vec(-2, -2)});
        all.push_back(*Polygon<2, T>::from_outline(wave, {{S::vec(0, -1), S::vec(1, -1), S::vec(1, -0.5)}}));
    } else {
        all.push_back(Cylinder<3, T>{S::vec(0, -1), S::vec(0.5, 1), T(0.5)});
        all.push_back(Cone<3, T>{S::vec(0, -1), S::vec(0, 1, 0.5), T(1)});
        all.push_back(ring<T>(3, {.materials = materials}));
        all.push_back(ring<T>(5, {.one_sided = true, .compact = true}));
        std::vector<T> heights;
        heights.reserve(30);
        for (int i = 0; i < 10 * 3; ++i) heights.push_back(T(i % 7) / T(8));
        const std::array<std::uint32_t, 1> holes{1};
        all.push_back(*HeightField<3, T>::from_heights(heights, 10, 3,
                                                       {.holes = holes, .materials = std::span(materials).first(18)}));
        all.push_back(*HeightField<3, T>::from_heights(heights, 6, 5, {.height_step = T(0.125)}));
    }
}

/// One of each type, and of each way of wrapping and sharing.
template <class S, class T = typename S::Scalar>
std::vector<AnyShape<S::dimension, T>> shapes() {
    constexpr int n = S::dimension;
    using Any = AnyShape<n, T>;
    Random random(1);
    std::vector<Vec<n, T>> points;
    points.reserve(11);
    for (int i = 0; i < 11; ++i) points.push_back(random.direction<n, T>());
    const auto hull = *ConvexHull<n, T>::from_points(points);
    const Pose<n, T> pose = random.pose<n, T>(0.5);
    std::vector<Any> all{Aabb<n, T>{S::vec(-1, -2, -1), S::vec(1, 0.5, 1)},
                         Obb<n, T>{S::vec(0, 0.5), S::vec(1, 0.5, 0.25), pose.rotation},
                         Sphere<n, T>{S::vec(0.5, 0), T(1)},
                         Capsule<n, T>{S::vec(-1, 0), S::vec(1, 0.5), T(0.5)},
                         Segment<n, T>{S::vec(-1, 0), S::vec(1, 1)},
                         Triangle<n, T>{S::vec(-1, 0, -1), S::vec(1, 0, -1), S::vec(0, 1, 1)},
                         HalfSpace<n, T>{S::vec(0, 2), T(1)},
                         hull,
                         *ConvexHull<n, T>::from_points(std::span(points).first(1)),
                         *ConvexHull<n, T>::from_points(std::span(points).first(2)),
                         *ConvexHull<n, T>::from_points(std::span(points).first(3)),
                         tiles<S>(),
                         placed(hull, pose),
                         rounded(scaled(hull, S::vec(1, -2, 1)), T(0.25))};
    add_own_shapes<S>(all);
    all.push_back(scaled(all.back(), T(2)));
    std::vector<CompoundChild<n, T>> children;
    children.reserve(10);
    for (std::uint32_t i = 0; i < 10; ++i) children.push_back({all[i % 2 == 0 ? 7 : i % 6], random.pose<n, T>(2), i});
    auto compound = *Compound<n, T>::from_children(children);
    for (std::size_t i = 0; i < 6; ++i) compound.set_child_pose(i, random.pose<n, T>(2));
    all.push_back(compound);
    all.push_back(*Compound<n, T>::from_children({{compound, pose}, {compound}, {all[all.size() - 2]}}));
    return all;
}

/// A hash of the answers to many kinds of query, and to the same after an edit.
template <int N, Scalar T>
std::uint64_t answers(const AnyShape<N, T>& shape, int rounds = 20) {
    Random random(2);
    detail::Checksum sum;
    sum.add(bounds(shape), mass_properties(shape).volume);
    const auto box = Aabb<N, T>{Vec<N, T>(T(-0.4)), Vec<N, T>(T(0.4))};
    const auto hull = *ConvexHull<N, T>::from_points(
        {box.min, box.max, math::unit_axis<Vec<N, T>>(0), math::unit_axis<Vec<N, T>>(1)});
    for (int round = 0; round < rounds; ++round) {
        const Pose<N, T> pose = random.pose<N, T>(1.5);
        const Vec<N, T> way = random.direction<N, T>() * T(3);
        if (const auto hit = raycast(Ray<N, T>{pose.position - way, way}, shape))
            sum.add(hit->t, hit->normal, hit->part, hit->material);
        if (const auto hit = sweep(Sphere<N, T>{pose.position - way, T(0.25)}, way, shape)) sum.add(hit->t, hit->part);
        sum.add(contains(shape, pose.position), closest_point(shape, pose.position));
        for (const AnyShape<N, T>& other : {AnyShape<N, T>(box), AnyShape<N, T>(hull)}) {
            for_each_manifold(placed(other, pose), shape, [&](const Manifold<N, T>& found) {
                sum.add(found.normal, found.deepest().depth, found.part, found.points.size());
            });
        }
    }
    if constexpr (N == 3) {
        if (const auto* mesh = shape.template get_if<Mesh<3, T>>()) {
            for (std::size_t i = 0; i < std::min(mesh->triangle_count(), std::size_t{50}); ++i)
                sum.add(mesh->triangle(i).b);
        }
    }
    return sum.value();
}

/// The shape after an edit in place, if it has any.
template <int N, Scalar T>
AnyShape<N, T> edited(const AnyShape<N, T>& shape) {
    if (const auto* grid = shape.template get_if<TileGrid<N, T>>()) {
        TileGrid<N, T> copy = *grid;
        copy.set(Vec<N, int>(1), 2);
        return copy;
    }
    if (const auto* compound = shape.template get_if<Compound<N, T>>()) {
        Compound<N, T> copy = *compound;
        Random random(3);
        for (std::size_t i = 0; i < 12; ++i) copy.set_child_pose(i % copy.children().size(), random.pose<N, T>(2));
        return copy;
    }
    if constexpr (N == 3) {
        if (const auto* field = shape.template get_if<HeightField<3, T>>()) {
            HeightField<3, T> copy = *field;
            copy.set_heights({0, 0}, 2, {T(1), T(0.5)});
            copy.set_hole({0, 1}, true);
            return copy;
        }
    }
    return shape;
}

/// Bodies that fall, sleep, come and go, among tiles, a lift, a sensor and a bullet.
template <class S, class Phase = DynamicBvh<S::dimension, typename S::Scalar>>
struct Game {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;

    World<n, T, Phase> world;
    Solver<n, T> solver;

    static Game start(int body_count, double rest_tolerance = 0) {
        Game game{World<n, T, Phase>({.updates_to_sleep = 9, .rest_tolerance = T(rest_tolerance)}),
                  Solver<n, T>({.gravity = S::vec(0, -10),
                                .material = {T(0.1), T(0.6), T(0.5)},
                                .slop = T(0.004),
                                .time_to_sleep = T(0.2)})};
        game.solver.set_material(2, {T(0), T(0.1), T(0.1)});
        for (const double x : {-20.0, 0.0})
            *game.world.add(Aabb<n, T>{S::vec(x, -2, -20), S::vec(x + 20, -1, 20)}, {.motion = Motion::Static});
        *game.world.add(tiles<S>(), {.motion = Motion::Static, .user = 77});
        *game.world.add(Aabb<n, T>{S::vec(3, -1, -1), S::vec(5, -0.8, 1)});
        *game.world.add(Sphere<n, T>{S::vec(0, 0), T(1.5)}, {.sensor = true});
        Random random(4);
        for (int i = 0; i < body_count; ++i) game.drop(random, 0.5 * i / body_count);
        return game;
    }

    void drop(Random& random, double height) {
        const Aabb<n, T> box{S::vec(-0.3, -0.2, -0.3), S::vec(0.3, 0.2, 0.3)};
        const Pose<n, T> pose{S::vec(random.uniform(-7, 6), 0.5 + height, random.uniform(-1, 1)),
                              random.rotation<n, T>()};
        const std::uint32_t kind = random.below(5);
        const AnyShape<n, T> shape = kind == 0   ? AnyShape<n, T>(Sphere<n, T>{.radius = T(0.2)})
                                     : kind == 1 ? AnyShape<n, T>(rounded(scaled(box, T(0.5)), T(0.1)))
                                                 : box;
        const ColliderOptions<n, T> options{
            .pose = pose, .user = kind, .body = kind == 2 ? 1 + random.below(9999) : 0, .continuous = kind == 0};
        std::vector<ColliderId> ids;
        for (int i = 0; i < (kind == 2 ? 2 : 1); ++i) {
            const auto id = world.add(placed(box, {S::vec(0.5, 0)}), options);
            if (id && (i == 1 || world.set_shape(*id, shape))) ids.push_back(*id);
        }
        static_cast<void>(solver.add(world, ids, {.velocity = S::vec(0, kind == 0 ? -60 : 0)}));
    }

    /// A frame has three phases: edits, the update and the step. It may be saved between any two.
    void advance(int phase) {
        if (phase % 3 == 1) return world.update();
        if (phase % 3 == 2) return static_cast<void>(solver.step(world, T(1.0 / 60)));
        Random random(static_cast<std::uint64_t>(phase));
        std::vector<ColliderId> ids;
        world.for_each_collider([&](ColliderId id) { ids.push_back(id); });
        if (ids.size() < 6) return;
        world.set_pose(ids[3], {world.pose(ids[3]).position + S::vec(0, phase / 90 % 2 == 0 ? 0.02 : -0.02)});
        const ColliderId id = ids[5 + random.below(ids.size() - 5)];
        switch (random.below(40)) {
            case 0: world.remove(id); break;
            case 1: drop(random, 1); break;
            case 2: solver.apply_impulse(id, S::vec(1, 3), world.pose(id).position + S::vec(0.1, 0)); break;
            case 3:
                world.set_tile(ids[2], Vec<n, int>(glm::ivec3(random.below(4), 1, 0)),
                               static_cast<std::uint16_t>(random.below(2)));
                break;
            case 4: world.teleport(id, {world.pose(id).position + S::vec(0, 1)}); break;
            case 5: world.set_enabled(id, !world.options(id).enabled); break;
            case 6: world.shift_origin(S::vec(phase % 2 == 0 ? 0.25 : -0.25, 0)); break;
            default: break;
        }
    }

    /// Of all that a game can see.
    [[nodiscard]] std::uint64_t checksum() const {
        detail::Checksum sum;
        sum.add(world.checksum(), solver.checksum());
        world.for_each_collider([&](ColliderId id) { sum.add(world.is_sleeping(id)); });
        for (const WorldImpact<n, T>& impact : solver.impacts())
            sum.add(impact.a, impact.b, impact.impulse, impact.material);
        for (int i = -6; i < 6; ++i) {
            if (const auto hit = world.raycast({S::vec(i, 3, 0.1), S::vec(0.1, -1)})) sum.add(hit->collider, hit->t);
        }
        return sum.value();
    }
};

}  // namespace test::samples
