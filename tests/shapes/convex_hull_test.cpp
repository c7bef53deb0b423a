#include <algorithm>
#include <cmath>
#include <graze/detail/builders/hull_builder.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <list>
#include <map>
#include <numeric>
#include <ranges>
#include <vector>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;

// The oracle is wider than every scalar under test, and is compiled once for all of them.
using Real = long double;
using Point = glm::vec<3, Real>;
using Cloud = std::vector<glm::dvec3>;

struct HullCopy {
    int dimension = 0;
    int rank = 0;
    Real tolerance = 0;
    Real rounding = 0;  ///< Of a computed position. It exceeds the tolerance if the cloud is only a few steps wide.
    Real volume = 0;
    Point center{};
    glm::mat<3, 3, Real> covariance{0};
    std::vector<Point> input, vertices, normals;
    std::vector<Real> offsets;
    std::vector<std::vector<std::uint32_t>> faces;
    std::vector<detail::PolytopeEdge> edges;
};

template <Vector V>
Point widened(const V& v) {
    Point result(0);
    for (int axis = 0; axis < V::length(); ++axis) result[axis] = static_cast<Real>(v[axis]);
    return result;
}

template <int N, Scalar T>
void check_lanes(const detail::Polytope<N, T>& data) {
    REQUIRE(data.vertex_blocks.size() * detail::lane_count == detail::padded_to_lanes(data.vertices.size()));
    REQUIRE(data.normal_blocks.size() * detail::lane_count == detail::padded_to_lanes(data.face_count));
    REQUIRE(data.offsets.size() == detail::padded_to_lanes(data.face_count));
    bool filled = true;
    for (std::size_t i = 0; i < detail::padded_to_lanes(data.vertices.size()); ++i) {
        const auto vertex = data.vertex_blocks[i / detail::lane_count].get(i % detail::lane_count);
        filled &= vertex == data.vertices[i < data.vertices.size() ? i : 0];
    }
    for (std::size_t i = data.face_count; i < data.offsets.size(); ++i) {
        filled &= data.normal(i) == data.normal(0) && data.offsets[i] == data.offsets[0];
    }
    REQUIRE(filled);
}

template <class Space>
HullCopy hull_of(const Cloud& cloud) {
    constexpr int n = Space::dimension;
    using T = typename Space::Scalar;
    const std::vector<typename Space::Vec> points(cloud.begin(), cloud.end());
    const auto hull = *ConvexHull<n, T>::from_points(points);
    const auto& data = detail::Internals::of(hull);
    check_lanes(data);

    HullCopy copy;
    copy.dimension = n;
    copy.rank = data.rank;
    copy.tolerance = static_cast<Real>(detail::hull_tolerance(detail::bounds_of_points<n, T>(points)));
    const T reach = math::max(math::max_abs(data.bounds.min), math::max_abs(data.bounds.max));
    copy.rounding = std::max(copy.tolerance, static_cast<Real>(detail::tolerance::placement(T(0), reach)));
    copy.volume = static_cast<Real>(data.moments.volume);
    copy.center = widened(data.moments.center);
    for (int axis = 0; axis < n; ++axis) copy.covariance[axis] = widened(data.moments.covariance[axis]);
    for (const auto& point : points) copy.input.push_back(widened(point));
    for (const auto& vertex : hull.vertices()) copy.vertices.push_back(widened(vertex));
    for (std::uint32_t face = 0; face < hull.face_count(); ++face) {
        copy.normals.push_back(widened(hull.face_normal(face)));
        copy.offsets.push_back(static_cast<Real>(data.offsets[face]));
        if constexpr (n == 2) copy.faces.push_back({face, (face + 1) % data.face_count});
        else copy.faces.emplace_back(hull.face_corners(face).begin(), hull.face_corners(face).end());
    }
    copy.edges.assign(data.edges.begin(), data.edges.end());
    return copy;
}

Real distance_to_segment(const Point& p, const Point& a, const Point& b) {
    if (a == b) return glm::distance(p, a);
    return glm::distance(p, a + (b - a) * std::clamp<Real>(glm::dot(p - a, b - a) / glm::dot(b - a, b - a), 0, 1));
}

Real distance_to_triangle(const Point& p, const Point& a, const Point& b, const Point& c) {
    // Crossing two edges that are nearly parallel would tilt the plane.
    const Point along = glm::normalize(b - a);
    const Point normal = glm::cross(along, (c - a) - along * glm::dot(c - a, along));
    const auto inward = [&](const Point& u, const Point& v) { return glm::dot(glm::cross(v - u, p - u), normal) > 0; };
    if (inward(a, b) && inward(b, c) && inward(c, a)) return std::abs(glm::dot(p - a, glm::normalize(normal)));
    return std::min({distance_to_segment(p, a, b), distance_to_segment(p, b, c), distance_to_segment(p, c, a)});
}

/// Whether `p` is well behind every face, or near a simplex of vertices. Planes alone would miss a cut-off tip.
bool holds(const HullCopy& hull, const Point& p, Real slack) {
    const std::vector<Point>& v = hull.vertices;
    bool behind_all = hull.rank == hull.dimension;
    for (std::size_t face = 0; behind_all && face < hull.faces.size(); ++face) {
        behind_all = glm::dot(hull.normals[face], p - v[hull.faces[face][0]]) < -hull.tolerance / 8;
    }
    if (behind_all || distance_to_segment(p, v.front(), v.back()) <= slack) return true;
    for (const auto& corners : hull.faces) {
        if (distance_to_segment(p, v[corners[0]], v[corners[1]]) <= slack) return true;
        for (std::size_t i = 2; i < corners.size(); ++i) {
            if (distance_to_triangle(p, v[corners[0]], v[corners[i - 1]], v[corners[i]]) <= slack) return true;
        }
    }
    return false;
}

void check_face(const HullCopy& hull, std::size_t face) {
    CAPTURE(face);
    const Point& normal = hull.normals[face];
    const std::vector<std::uint32_t>& corners = hull.faces[face];
    Real highest = -unbounded<double>;
    for (const Point& vertex : hull.vertices) highest = std::max(highest, glm::dot(normal, vertex));
    Real lowest = highest;
    bool convex = true;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const auto corner = [&](std::size_t step) { return hull.vertices[corners[(i + step) % corners.size()]]; };
        lowest = std::min(lowest, glm::dot(normal, corner(0)));
        if (hull.dimension == 3)
            convex &= glm::dot(glm::cross(corner(1) - corner(0), corner(2) - corner(1)), normal) > 0;
    }
    REQUIRE(convex);
    REQUIRE(std::abs(glm::length(normal) - 1) < 1e-6);
    REQUIRE(std::abs(highest - hull.offsets[face]) <= hull.rounding);
    REQUIRE(highest - lowest <= hull.tolerance + hull.rounding);
}

void check_edges(const HullCopy& hull) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> from_faces, from_edges;
    for (std::size_t face = 0; face < hull.faces.size(); ++face) {
        const auto& corners = hull.faces[face];
        for (std::size_t i = 0; i < corners.size(); ++i)
            from_faces[{corners[i], corners[(i + 1) % corners.size()]}] = face;
    }
    for (const detail::PolytopeEdge& edge : hull.edges) {
        from_edges[{edge.from, edge.to}] = edge.left;
        from_edges[{edge.to, edge.from}] = edge.right;
    }
    REQUIRE((from_faces == from_edges));
    REQUIRE(from_edges.size() == 2 * hull.edges.size());
    if (hull.rank >= 2) REQUIRE(hull.vertices.size() + hull.faces.size() == hull.edges.size() + 2);
}

/// Checks all that a `Polytope` promises.
HullCopy checked(HullCopy hull) {
    const auto is_input = [&](const Point& vertex) {
        return std::ranges::find(hull.input, vertex) != hull.input.end();
    };
    REQUIRE(std::ranges::all_of(hull.vertices, is_input));
    REQUIRE(std::ranges::count_if(hull.input, [&](const Point& p) { return !holds(hull, p, hull.tolerance); }) == 0);
    REQUIRE(holds(hull, hull.center, hull.rounding));
    for (std::size_t face = 0; face < hull.faces.size(); ++face) check_face(hull, face);
    if (hull.dimension == 3) check_edges(hull);
    if (hull.rank < hull.dimension) REQUIRE(hull.volume == 0);
    return hull;
}

Cloud lattice(int steps, const glm::dvec3& half_extents = {1, 1, 1}) {
    Cloud cloud;
    for (int i = 0; i < steps * steps * steps; ++i) {
        const glm::dvec3 cell(i % steps, i / steps % steps, i / (steps * steps));
        cloud.push_back((cell * (2.0 / (steps - 1)) - 1.0) * half_extents);
    }
    return cloud;
}

Cloud posed(Cloud cloud, int dimension, test::Random& random, double reach) {
    const glm::dmat3 rotation =
        dimension == 3 ? random.rotation<3, double>().matrix() : glm::dmat3(random.rotation<2, double>().matrix());
    const glm::dvec3 shift = random.vector<3, double>(-reach, reach);
    for (glm::dvec3& point : cloud) point = rotation * point + shift;
    return cloud;
}

Cloud prism(int sides, double top_radius) {
    Cloud cloud;
    for (int i = 0; i < sides; ++i) {
        const glm::dvec2 spoke(std::cos(2 * math::pi<double> * i / sides), std::sin(2 * math::pi<double> * i / sides));
        cloud.insert(cloud.end(), {{spoke, -1}, {spoke * top_radius, 1}});
    }
    return cloud;
}

/// Round, boxy or gridded, squashed along some axes, and blurred, each by anything down to below rounding.
Cloud awkward_cloud(test::Random& random) {
    const auto tiny = [&] { return std::pow(10.0, random.uniform(-16, 0)); };
    const glm::dvec3 squash(1, random.chance(0.3) ? tiny() : 1, random.chance(0.5) ? tiny() : 1);
    const double blur = random.chance(0.7) ? tiny() : 0;
    const std::uint32_t kind = random.below(4);
    Cloud cloud(1 + random.below(80));
    for (glm::dvec3& point : cloud) {
        point = kind == 0 ? random.direction<3, double>() : random.vector<3, double>(-1, 1);
        if (kind >= 2) point = glm::round(point * (kind == 2 ? 1.0 : 2.0));
        point = point * squash + random.vector<3, double>(-blur, blur);
    }
    return cloud;
}

}  // namespace

TEMPLATE_TEST_CASE("a hull holds its points within convex faces, however awkward they are", "[hull]", ALL_SPACES) {
    for (std::uint64_t seed = 0; seed < 600; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        Cloud cloud = awkward_cloud(random);
        if (random.chance(0.7)) cloud = posed(cloud, TestType::dimension, random, random.chance(0.2) ? 100 : 0);
        const double scale = std::pow(10.0, random.uniform(-2, 3));
        for (glm::dvec3& point : cloud) point *= scale;
        checked(hull_of<TestType>(cloud));
    }
}

TEMPLATE_TEST_CASE("the hull of a lattice is a box in any pose", "[hull]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const Cloud once = lattice(seed % 2 == 0 ? 3 : 6, {1, 2, 0.5});
        Cloud cloud = once;
        cloud.insert(cloud.end(), once.begin(), once.end());
        const HullCopy hull = checked(hull_of<TestType>(seed < 2 ? cloud : posed(cloud, n, random, 1)));
        CHECK(hull.vertices.size() == (n == 2 ? 4 : 8));
        CHECK(hull.faces.size() == 2 * n);
        CHECK(std::abs(hull.volume - 8) < 32 * hull.tolerance);
    }
}

TEMPLATE_TEST_CASE("the hull of a lattice does not depend on the unit", "[hull]", test::Space3f, test::Space3d) {
    for (const double scale : {1e-30, 1e-23, 1e-6, 1e9}) {
        const HullCopy hull = checked(hull_of<TestType>(lattice(3, glm::dvec3(scale))));
        CHECK(hull.vertices.size() == 8);
        CHECK(hull.faces.size() == 6);
    }
}

TEMPLATE_TEST_CASE("boxes, prisms and cones have whole faces, also away from the origin", "[hull]", SOLID_SPACES) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const auto sides = static_cast<int>(3 + seed);
        CHECK(checked(hull_of<TestType>(posed(lattice(2), 3, random, 1000))).faces.size() == 6);
        CHECK(checked(hull_of<TestType>(posed(prism(sides, 1), 3, random, 3))).faces.size() == seed + 5);
        CHECK(checked(hull_of<TestType>(posed(prism(sides, 0), 3, random, 3))).faces.size() == seed + 4);
    }
}

TEMPLATE_TEST_CASE("a cloud that is flat up to rounding has a lower rank", "[hull]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    for (std::uint64_t seed = 0; seed < 90; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const int rank = static_cast<int>(seed % n);
        const Cloud cloud = lattice(4, {rank > 0 ? 1 : 0, rank > 1 ? 1 : 0, 0});
        const HullCopy hull = checked(hull_of<TestType>(posed(cloud, n, random, 1)));
        CHECK(hull.rank == rank);
        CHECK(hull.vertices.size() == 1U << rank);
        CHECK(hull.faces.size() == (rank == n - 1 ? 2 : 0));
    }
}

TEMPLATE_TEST_CASE("a hull has the moments of the closed form", "[hull]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    for (const double size : {0.25, 3.0, 500.0}) {
        // The corner that the plane x + y + z = size cuts off an octant, moved by `size` along each axis.
        Cloud cloud(n + 1, glm::dvec3(size));
        for (int axis = 0; axis < n; ++axis) cloud[static_cast<std::size_t>(axis)][axis] += size;
        const HullCopy hull = checked(hull_of<TestType>(cloud));
        const double unit = size * size / ((n + 1) * (n + 1) * (n + 2));
        CHECK(hull.volume == Approx(std::pow(size, n) / (n == 2 ? 2 : 6)).epsilon(1e-6));
        for (int i = 0; i < n; ++i) {
            CHECK(hull.center[i] == Approx(size + size / (n + 1)).epsilon(1e-6));
            for (int j = 0; j < n; ++j) CHECK(hull.covariance[i][j] == Approx(i == j ? n * unit : -unit).epsilon(1e-6));
        }
    }
}

TEST_CASE("a finely curved hull stays within the tolerance", "[hull]") {
    test::Random random(1);
    // A cap so shallow that most neighboring triangles are coplanar up to rounding.
    Cloud cap{{0, 0, -1}};
    for (int i = 0; i < 600; ++i) {
        const glm::dvec2 p = random.vector<2, double>(-1, 1);
        cap.emplace_back(p, -1e-4 * glm::dot(p, p));
    }
    CHECK(checked(hull_of<test::Space3f>(posed(cap, 3, random, 0))).rank == 3);
    CHECK(checked(hull_of<test::Space2f>(posed(prism(1500, 0), 2, random, 300))).vertices.size() < 1500);
    // A deeper one, which loses only a few vertices.
    for (std::size_t i = 1; i < cap.size(); ++i) cap[i].z *= 3;
    const std::size_t kept = checked(hull_of<test::Space3f>(cap)).vertices.size();
    CHECK((kept > cap.size() * 16 / 17 && kept < cap.size()));
}

TEST_CASE("every point of a large round cloud is a vertex of its hull", "[hull]") {
    test::Random random(2);
    Cloud cloud(20000);
    for (glm::dvec3& point : cloud) point = random.direction<3, double>();
    const HullCopy hull = hull_of<test::Space3d>(cloud);
    CHECK(hull.vertices.size() == cloud.size());
    check_edges(hull);
    for (std::size_t face = 0; face < hull.faces.size(); face += 400) check_face(hull, face);
}

TEST_CASE("removing vertices leaves the hull of the rest", "[hull]") {
    using namespace detail;
    test::Random random(8);
    for (int round = 0; round < 60; ++round) {
        CAPTURE(round);
        std::vector<Vec3d> points(6 + random.below(100));
        for (Vec3d& point : points) point = random.direction<3, double>() * Vec3d(1, round % 2 == 0 ? 1 : 0.01, 1);
        const GridCloud cloud = snap_to_grid<3, double>(points, {Vec3d(-1), Vec3d(1)}, default_memory());
        std::vector<std::uint32_t> kept(points.size());
        std::iota(kept.begin(), kept.end(), 0U);
        auto triangles = Quickhull::build(cloud.points, kept, find_hull_seed(cloud, kept), 0, default_memory());
        kept.resize(4 + random.below(points.size() - 4));
        REQUIRE(VertexRemoval::keep_only(cloud.points, kept, triangles));

        REQUIRE(triangles.size() == 2 * kept.size() - 4);
        bool is_closed = true;
        bool is_convex = true;
        for (std::uint32_t index = 0; index < triangles.size(); ++index) {
            const HullTriangle& triangle = triangles[index];
            for (std::size_t side = 0; side < 3; ++side) {
                const HullTriangle& neighbor = triangles[triangle.neighbors[side]];
                const std::size_t back = neighbor.side_from(triangle.to(side));
                is_closed &= neighbor.neighbors[back] == index && neighbor.from(back) == triangle.to(side) &&
                             neighbor.to(back) == triangle.from(side) && triangle.from(side) < kept.size();
            }
            const Vec3d& a = points[triangle.corners[0]];
            const Vec3d normal = glm::cross(points[triangle.corners[1]] - a, points[triangle.corners[2]] - a);
            for (const std::uint32_t vertex : kept) is_convex &= glm::dot(points[vertex] - a, normal) < 1e-14;
        }
        CHECK(is_closed);
        CHECK(is_convex);
    }
}

TEMPLATE_TEST_CASE("bad points are refused with their cause and index", "[hull]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    using Hull = ConvexHull<TestType::dimension, T>;
    std::vector<typename TestType::Vec> points;
    CHECK(Hull::from_points(points).error().code() == ErrorCode::EmptyInput);

    points.assign(5, TestType::vec(1, 2, 3));
    points[3].y = -max_coordinate<T> * T(2);
    CHECK(Hull::from_points(points).error().message() == "point 3 has a coordinate beyond max_coordinate");

    points[2] = TestType::vec(std::nan(""), 0);
    const Error error = Hull::from_points(points).error();
    CHECK(error.code() == (std::same_as<T, Fixed> ? ErrorCode::OutOfRange : ErrorCode::NotFinite));
    CHECK(error.index() == 2);
}

TEST_CASE("a hull is built from any range, in the given memory", "[hull]") {
    CHECK(ConvexHull2f::from_points({{0, 0}, {1, 0}, {0, 1}})->face_count() == 3);
    CHECK(ConvexHull3x::from_points(std::list<glm::dvec3>{{0, 0, 0}, {1, 0, 0}})->vertices().size() == 2);
    const auto parabola = std::views::transform([](std::size_t i) { return glm::vec2(i, i * i); });
    CHECK(ConvexHull2f::from_points(std::views::iota(0U, 9U) | parabola)->face_count() == 9);
    const auto too_many = std::views::iota(std::size_t{0}, ConvexHull2f::max_points + 1) | parabola;
    CHECK(ConvexHull2f::from_points(too_many).error().code() == ErrorCode::TooLarge);

    std::pmr::monotonic_buffer_resource arena(std::pmr::new_delete_resource());
    std::pmr::memory_resource* usual = std::pmr::set_default_resource(std::pmr::null_memory_resource());
    CHECK_NOTHROW(static_cast<void>(ConvexHull3f::from_points(lattice(4), &arena)));
    CHECK_NOTHROW(static_cast<void>(ConvexHull3f::from_points(lattice(4, {1, 1, 0}), &arena)));
    std::pmr::set_default_resource(usual);
}

TEMPLATE_TEST_CASE("the hulls of a shipped game hold their points and match Qhull", "[hull][data]", SOLID_SPACES) {
    auto file = test::open_data("hulls/clouds.txt");
    if (!file) return;
    std::size_t cloud_count = 0;
    *file >> cloud_count;
    REQUIRE(cloud_count > 0);
    for (std::size_t i = 0; i < cloud_count; ++i) {
        std::size_t id = 0, point_count = 0;
        double volume = 0, area = 0;
        REQUIRE(*file >> id >> point_count >> volume >> area);
        CAPTURE(id);
        Cloud cloud;
        for (glm::vec3 p; cloud.size() < point_count && *file >> p.x >> p.y >> p.z;) cloud.emplace_back(p);
        const HullCopy hull = checked(hull_of<TestType>(cloud));
        // The file gives 12 digits, and `Fixed` has steps of 2^-32.
        const double resolution = std::same_as<typename TestType::Scalar, Fixed> ? 0x1p-32 : 1e-11 * volume;
        REQUIRE(std::abs(hull.volume - volume) <= hull.tolerance * area + resolution);
    }
}
