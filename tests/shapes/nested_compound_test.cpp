// Compounds within compounds, against a plain list of the shapes at their leaves.

#include <graze/graze.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

template <int N, Scalar T>
struct Nest {
    using Any = AnyShape<N, T>;

    struct Leaf {
        Any shape;
        std::uint32_t part;
        std::uint32_t material;
    };

    Any whole;
    std::vector<Leaf> leaves;

    void wrap(const auto& wrapped) {
        whole = wrapped(whole);
        for (Leaf& leaf : leaves) leaf.shape = wrapped(leaf.shape);
    }

    /// Becomes a child of a new compound, among so many balls and boxes.
    void bury(test::Random& random, std::uint32_t others) {
        const Pose<N, T> pose{random.vector<N, T>(-1, 1), small_turn(random)};
        const auto place = static_cast<std::uint32_t>(random.below(others + 1));
        std::vector<CompoundChild<N, T>> children;
        for (Leaf& leaf : leaves) leaf = {placed(leaf.shape, pose), place, leaf.material != 0 ? leaf.material : place};
        for (std::uint32_t child = 0; child <= others; ++child) {
            if (child == place && !leaves.empty()) {
                children.push_back({whole, pose, place});
                continue;
            }
            const Vec<N, T> center = random.vector<N, T>(-20, 20);
            const T size = random.uniform<T>(0.1, 0.4);
            const Any shape =
                child % 2 == 0 ? Any(Sphere<N, T>{center, size}) : Any(Aabb<N, T>::around(center, Vec<N, T>(size)));
            children.push_back({shape, {}, child % 3});
            leaves.push_back({shape, child, child % 3});
        }
        whole = *Compound<N, T>::from_children(children);
    }

    static Rotation<N, T> small_turn(test::Random& random) {
        if constexpr (N == 2) return Rotation<2, T>(random.uniform<T>(-0.3, 0.3));
        else return Rotation<3, T>::from_angular(random.vector<3, T>(-0.2, 0.2));
    }
};

}  // namespace

TEMPLATE_TEST_CASE("compounds within compounds answer as their leaves do", "[compound]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using Any = AnyShape<n, T>;
    const std::uint32_t others = GENERATE(3U, 70U);
    test::Random random(others);
    Nest<n, T> nest;
    for (int level = 0; level < Compound<n, T>::max_nesting; ++level) {
        nest.bury(random, others);
        if (level == 2 || level == 11) nest.wrap([](const Any& shape) { return Any(rounded(shape, T(0.125))); });
        if (level == 5) nest.wrap([](const Any& shape) { return Any(scaled(shape, T(-0.75))); });
        if (level == 8) nest.wrap([](const Any& shape) { return Any(scaled(shape, TestType::vec(1.25, -1, 1))); });
    }

    constexpr double tolerance = 0.005;  // A stretched ball is known only by its support function.
    for (int round = 0; round < 24; ++round) {
        const auto& aim = nest.leaves[random.below(nest.leaves.size())];
        const Vec<n, T> inside = bounds(aim.shape).center();
        const Vec<n, T> direction = random.direction<n, T>();
        const Ray<n, T> shot{inside - direction * T(70), direction};
        const Vec<n, T> point = random.vector<n, T>(-25, 25);
        const Sphere<n, T> ball{point, T(1)};

        const typename Nest<n, T>::Leaf* first = nullptr;
        T first_t = unbounded<T>;
        T gap = unbounded<T>;
        for (const auto& leaf : nest.leaves) {
            gap = math::min(gap, distance(Sphere<n, T>{point, T(0)}, leaf.shape).value);
            if (const auto hit = raycast(shot, leaf.shape); hit && hit->t < first_t) {
                first_t = hit->t;
                first = &leaf;
            }
        }
        CAPTURE(others, round);
        REQUIRE(first != nullptr);
        const Hit<n, T> hit = raycast(shot, nest.whole).value();
        CHECK(std::abs(double(hit.t - first_t)) < tolerance);
        CHECK(hit.part == first->part);
        CHECK(hit.material == first->material);
        CHECK(std::abs(double(distance(Sphere<n, T>{point, T(0)}, nest.whole).value - gap)) < tolerance);
        CHECK(overlaps(ball, nest.whole) == (gap <= T(1)));
        CHECK(contains(nest.whole, inside));
    }
}

TEST_CASE("a closed mesh deep in compounds holds the points within it", "[compound]") {
    AnyShape3f shape =
        *Mesh3f::from_triangles({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3});
    Vec3f inside(0.2F);
    Vec3f outside(0.4F);
    const Pose3f pose{{1, 2, 3}, Rotation3f(0.1F, {0, 1, 0})};
    for (int level = 1; level < Compound3f::max_nesting; ++level) {
        shape = *Compound3f::from_children({{Sphere3f{Vec3f(-9), 1}}, {shape, pose}});
        inside = pose.to_world(inside);
        outside = pose.to_world(outside);
        CHECK(contains(shape, inside));
        CHECK_FALSE(contains(shape, outside));
    }
}

TEMPLATE_TEST_CASE("a round child that is sunk to its middle has the exact depth", "[compound]", ALL_SCALARS) {
    using T = TestType;
    test::Random random(3);
    std::vector<Vec<3, T>> points(90);
    for (Vec<3, T>& point : points) point = random.direction<3, T>();
    const auto rock = *ConvexHull<3, T>::from_points(points);
    for (int round = 0; round < 8; ++round) {
        const Pose<3, T> pose = random.pose<3, T>(0.03 * round);
        // The depth is the distance from the origin to the nearest face of the Minkowski difference.
        std::vector<Vec3d> differences;
        for (const Vec<3, T>& a : points) {
            for (const Vec<3, T>& b : points) differences.push_back(Vec3d(a) - Vec3d(pose.to_world(b)));
        }
        const ConvexHull3d difference = *ConvexHull3d::from_points(differences);
        double depth = HUGE_VAL;
        for (std::size_t face = 0; face < difference.face_count(); ++face)
            depth = std::min(depth, math::dot(difference.face_normal(face),
                                              difference.vertices()[difference.face_corners(face)[0]]));

        const auto built = *Compound<3, T>::from_children({{rock, pose}});
        auto edited = *Compound<3, T>::from_children({{rock}});
        REQUIRE(edited.set_child_pose(0, pose));
        CAPTURE(round);
        CHECK(std::abs(double(contact(rock, built).value().depth) - depth) < 1e-5);
        CHECK(contact(rock, edited).value().normal == contact(rock, built).value().normal);
    }
}
