#include <array>
#include <graze/authoring/fit.hpp>
#include <graze/graze.hpp>
#include <list>
#include <vector>

#include "support/catch.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

struct Lower {
    float x, y, z;
};

// NOLINTBEGIN(readability-identifier-naming): as the hosts have them
struct Upper {
    double X, Y, Z;
};

struct Getters {
    std::array<float, 3> values;

    [[nodiscard]] float GetX() const { return values[0]; }
    [[nodiscard]] float GetY() const { return values[1]; }
    [[nodiscard]] float GetZ() const { return values[2]; }
};
// NOLINTEND(readability-identifier-naming)

struct Accessors {
    int across, up;

    [[nodiscard]] const int& x() const { return across; }
    [[nodiscard]] const int& y() const { return up; }
};

static_assert(!PointRange<std::vector<Lower>, 2> && !PointRange<std::vector<Accessors>, 3>);
static_assert(!PointRange<std::vector<int>, 3> && !VectorRange<std::vector<float>>);

}  // namespace

TEMPLATE_TEST_CASE("builders read a host's vectors and plain numbers as they do GLM's", "[shapes]", ALL_SCALARS) {
    using T = TestType;
    using V = Vec<3, T>;
    const auto is_read = [](const auto& points) {
        const auto [a, b, c] = Mesh<3, T>::from_triangles(points, {0, 1, 2})->triangle(0);
        return a == V(1, 2, 3) && b == V(4, 5, 7) && c == V(0, 8, 9) &&
               ConvexHull<3, T>::from_points(points)->vertices().size() == 3;
    };
    const std::vector<Lower> lower{{1, 2, 3}, {4, 5, 7}, {0, 8, 9}};
    const float rows[3][3]{{1, 2, 3}, {4, 5, 7}, {0, 8, 9}};  // NOLINT(modernize-avoid-c-arrays)
    CHECK(is_read(lower));
    CHECK(is_read(rows));
    CHECK(is_read(StridedSpan(lower.data(), 3, sizeof(Lower))));
    CHECK(is_read(std::list<Upper>{{1, 2, 3}, {4, 5, 7}, {0, 8, 9}}));
    CHECK(is_read(std::vector<Getters>{{{1, 2, 3}}, {{4, 5, 7}}, {{0, 8, 9}}}));
    CHECK(is_read(std::vector<std::array<double, 3>>{{1, 2, 3}, {4, 5, 7}, {0, 8, 9}}));
    CHECK(is_read(std::vector<float>{1, 2, 3, 4, 5, 7, 0, 8, 9}));
}

TEST_CASE("outlines and fits read a host's vectors, and numbers that end within a point are refused", "[shapes]") {
    const std::vector<Accessors> outline{{0, 0}, {9, 0}, {0, 9}};
    const std::vector<std::vector<double>> holes{{1, 1, 2, 1, 1, 2}};
    CHECK(bounds(*Polygon2f::from_outline(outline, holes)).max == Vec2f(9));
    CHECK(fit_sphere(std::vector<Lower>{{0, 0, 0}, {0, 0, 4}})->center == Vec3f(0, 0, 2));
    CHECK(Chain2f::from_points(std::vector<float>{0, 0, 1, 0, 2}).error().message() ==
          "point 2 is unfinished: the count of numbers is no multiple of 2");
}
