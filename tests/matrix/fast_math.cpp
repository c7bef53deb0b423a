// Built with -ffast-math: bad numbers are still refused, and no query crashes or hangs on them or on degenerate shapes.

#include <array>
#include <bit>
#include <cstdio>
#include <graze/graze.hpp>
#include <span>
#include <vector>

#include "matrix/digest.hpp"
#include "matrix/props.hpp"

namespace {

using namespace graze;

/// A float that the compiler cannot reason about.
float from_bits(std::uint32_t bits) {
    const volatile std::uint32_t hidden = bits;
    return std::bit_cast<float>(+hidden);
}

template <int N>
class Trial {
public:
    int run() {
        for (const std::uint32_t bits : {0x7FC00000U, 0xFFC00000U, 0x7F800000U, 0xFF800000U}) {
            check_builders(from_bits(bits));
            check_world(from_bits(bits));
            check_broadphase<DynamicBvh<N, float>>(from_bits(bits));
            check_broadphase<UniformGrid<N, float>>(from_bits(bits));
            check_broadphase<OrthantTree<N, float>>(from_bits(bits));
            query_all_pairs(spoiled(from_bits(bits)));
        }
        query_all_pairs(V(0));
        for (int round = 0; round < 20; ++round) query_all_pairs(props_.vector(-900, 900));
        for (int round = 0; round < 20000; ++round) build_from_lattice();
        check_crowd();
        std::printf("%dD: %d faults (answers %x)\n", N, faults_, static_cast<unsigned>(answers_.value()));
        return faults_;
    }

private:
    using V = Vec<N, float>;
    using Props = test::Props<N, float>;

    static V spoiled(float bad) {
        V v(1);
        v.y = bad;
        return v;
    }

    void refuses(const char* what, const auto& accepted) {
        if (!accepted) return;
        std::printf("%dD: %s took a NaN or an infinity\n", N, what);
        ++faults_;
    }

    void check_builders(float bad) {
        const std::vector points{V(0), math::unit_axis<V>(0), spoiled(bad)};
        refuses("a hull", ConvexHull<N, float>::from_points(points));
        refuses("a tile grid", TileGrid<N, float>::from_size(Vec<N, int>(2), {.cell_size = spoiled(bad)}));
        refuses("a compound", Compound<N, float>::from_children({{Sphere<N, float>{.radius = bad}}}));
        if constexpr (N == 2) {
            refuses("a polygon", Polygon2f::from_outline(points));
            refuses("a chain", Chain2f::from_points(points));
        } else {
            refuses("a mesh", Mesh3f::from_triangles(points, std::array{0, 1, 2}));
            refuses("a height field", HeightField3f::from_heights(std::array{0.0F, 1.0F, bad, 0.0F}, 2, 2));
        }
    }

    void check_world(float bad) {
        World<N, float> world;
        const Sphere<N, float> ball{.radius = 1};
        const ColliderId id = *world.add(ball);
        const auto turn = Rotation<N, float>::from_angular(Angular<N, float>(bad));
        refuses("a radius", world.add(Sphere<N, float>{.radius = bad}));
        refuses("a capsule", world.add(Capsule<N, float>{.b = spoiled(bad)}));
        refuses("a box", world.add(Aabb<N, float>{.max = spoiled(bad)}));
        refuses("a half-space", world.add(HalfSpace<N, float>{.normal = spoiled(bad)}));
        refuses("a scale", world.add(scaled(Obb<N, float>{.half_extents = V(1)}, spoiled(bad))));
        refuses("a margin", world.add(ball, {.margin = bad}));
        refuses("a position", world.set_pose(id, {.position = spoiled(bad)}));
        refuses("a rotation", world.set_pose(id, {.rotation = turn}));
        refuses("a new origin", world.shift_origin(spoiled(bad)));
        world.update();
        refuses("a ray", world.raycast({.origin = spoiled(bad), .direction = V(1)}));
        refuses("a ray's direction", world.raycast({.direction = spoiled(bad)}));
        refuses("a sweep", world.sweep(ball, spoiled(bad)));
        world.for_each_overlap(Sphere<N, float>{spoiled(bad)}, [&](ColliderId) { refuses("an overlap query", true); });
    }

    template <Broadphase<N, float> Phase>
    void check_broadphase(float bad) {
        Phase phase;
        const ProxyId id = phase.insert({V(0), V(1)}, 0);
        refuses("a broadphase", phase.insert({V(0), spoiled(bad)}, 1));
        refuses("a broadphase's move", phase.move(id, {spoiled(bad), V(2)}));
        phase.update();
        phase.query({V(0), spoiled(bad)}, [&](std::uint64_t user) { answers_.add(user); });
    }

    void query_all_pairs(const V& offset) {
        const Pose<N, float> pose{.position = offset};
        for (std::size_t kinds = 0; kinds < Props::kinds * Props::kinds; ++kinds) {
            const AnyShape<N, float> a = props_.make(kinds % Props::kinds);
            const AnyShape<N, float> other =
                kinds % Props::kinds == kinds / Props::kinds ? a : props_.make(kinds / Props::kinds);
            const auto b = placed(other, pose);
            if (!math::is_finite(offset))
                refuses("a query", overlaps(a, b) || contact(a, b) || sweep(a, V(1), b) || contains(a, offset));
            answers_.add(overlaps(a, b), signed_distance(a, b), contact(a, b), manifold(a, b), sweep(a, offset, b),
                         sweep(a, V(1), b), raycast({offset, -offset}, a), raycast({V(-2), V(1)}, b),
                         contains(a, offset), closest_point(a, offset),
                         time_of_impact(a, {}, props_.pose(500), other, pose, {}));
        }
    }

    /// A few points of a turned lattice, so that many are in line to within rounding.
    void build_from_lattice() {
        const Pose<N, float> pose = props_.pose(3000);
        std::vector<V> points(3 + props_.random.below(20));
        for (V& point : points) point = pose.to_world(glm::floor(props_.vector(0, 4000)));
        answers_.add(ConvexHull<N, float>::from_points(points)->vertices().size());
        if constexpr (N == 2) {
            const auto polygon = Polygon2f::from_outline(std::span(points).first(3 + points.size() / 6));
            answers_.add(polygon && contains(*polygon, points.back()));
        }
    }

    void check_crowd() {
        World<N, float> world;
        std::vector<ColliderId> ids(100);
        for (std::size_t i = 0; i < ids.size(); ++i)
            ids[i] = *world.add(props_.make(i % Props::kinds), {.continuous = i % 20 == 0});
        for (int frame = 0; frame < 20; ++frame) {
            world.update();
            answers_.add(world.checksum());
            for (const ColliderId id : ids) world.set_pose(id, props_.pose(4000));
        }
    }

    Props props_;
    test::Digest answers_;
    int faults_ = 0;
};

}  // namespace

int main() { return Trial<2>().run() + Trial<3>().run() == 0 ? 0 : 1; }
