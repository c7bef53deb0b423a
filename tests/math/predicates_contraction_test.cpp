#include <array>
#include <cmath>
#include <graze/detail/math/predicates.hpp>

#include "math/big_integer.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;
using test::BigInteger;

/// A coordinate in steps of 2^-100, or of `Fixed`.
BigInteger whole(Fixed value) { return value.raw(); }

BigInteger whole(double value) {
    int exponent = 0;
    const auto significand = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
    REQUIRE(exponent >= -47);
    return BigInteger::power_of_two(static_cast<unsigned>(exponent + 47)) * significand;
}

template <graze::detail::Vector2 V>
int exact_orientation(const std::array<V, 3>& p) {
    const auto edge = [&](std::size_t i, int axis) { return whole(p[i][axis]) - whole(p[0][axis]); };
    return (edge(1, 0) * edge(2, 1) - edge(1, 1) * edge(2, 0)).sign();
}

template <graze::detail::Vector3 V>
int exact_orientation(const std::array<V, 4>& p) {
    const auto edge = [&](std::size_t i, int axis) { return whole(p[i][axis % 3]) - whole(p[0][axis % 3]); };
    BigInteger volume;
    for (int i = 0; i < 3; ++i)
        volume = volume + edge(3, i) * (edge(1, i + 1) * edge(2, i + 2) - edge(1, i + 2) * edge(2, i + 1));
    return volume.sign();
}

template <Vector V, std::size_t Count>
int orientation_of(const std::array<V, Count>& points) {
    return std::apply([](const auto&... p) { return detail::orientation(p...); }, points);
}

/// Points whose last one is in line or in plane with the others, exactly or up to rounding.
template <int N, Scalar T>
std::array<Vec<N, T>, std::size_t{N} + 1> nearly_flat(test::Random& random, double size) {
    std::array<Vec<N, T>, std::size_t{N} + 1> points{};
    const bool gridded = random.chance(0.3);
    for (Vec<N, T>& point : points) {
        const Vec<N, double> rough = random.vector<N, double>(-1, 1);
        point = Vec<N, T>((gridded ? glm::round(rough * 2.0) : rough * std::pow(10.0, random.uniform(-3, 0))) * size);
    }
    points[N] = points[0];
    for (std::size_t i = 1; i < N; ++i) {
        points[N] += (points[i] - points[0]) * (gridded ? T(random.below(2)) : random.uniform<T>(-0.5, 1));
    }
    return points;
}

}  // namespace

TEMPLATE_TEST_CASE("orientation is positive counterclockwise", "[predicates]", ALL_SCALARS) {
    using Plane = test::Space<2, TestType>;
    using Solid = test::Space<3, TestType>;
    CHECK(detail::orientation(Plane::vec(0, 0), Plane::vec(1, 0), Plane::vec(0, 1)) == 1);
    CHECK(detail::orientation(Solid::vec(0, 0), Solid::vec(1, 0), Solid::vec(0, 1), Solid::vec(0, 0, 1)) == 1);
}

TEMPLATE_TEST_CASE("orientation agrees with exact arithmetic on nearly flat input", "[predicates]", ALL_SPACES) {
    std::array<int, 3> seen{};
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const double size = std::pow(10.0, random.uniform(-1, 7.4));
        auto points = nearly_flat<TestType::dimension, typename TestType::Scalar>(random, size);
        const int expected = exact_orientation(points);
        REQUIRE(orientation_of(points) == expected);
        std::swap(points.front(), points.back());
        REQUIRE(orientation_of(points) == -expected);
        ++seen[expected < 0 ? 2 : static_cast<std::size_t>(expected)];
    }
    for (const int count : seen) CHECK(count > 100);
}

TEMPLATE_TEST_CASE("orientation survives overflow and underflow", "[predicates]", test::Space2d, test::Space3d) {
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        auto points = nearly_flat<TestType::dimension, double>(random, 1);
        const int expected = exact_orientation(points);
        // Scaling an axis by a power of two is exact, and keeps the sign.
        for (int axis = 0; axis < TestType::dimension; ++axis) {
            const int exponent = static_cast<int>(random.below(1980)) - 970;
            for (auto& point : points) point[axis] = std::ldexp(point[axis], exponent);
        }
        REQUIRE(orientation_of(points) == expected);
    }
}

TEST_CASE("orientation sees the least step at the ends of the range", "[predicates]") {
    const double least = std::numeric_limits<double>::denorm_min();
    const double most = unbounded<double>;
    CHECK(detail::orientation(Vec2d(-most), Vec2d(most), Vec2d(0, least)) == 1);
    CHECK(detail::orientation(Vec2d(-most), Vec2d(most), Vec2d(least)) == 0);
    CHECK(detail::orientation(Vec3d(-most), Vec3d(most), Vec3d(-most, most, 0), Vec3d(0, 0, -least)) == -1);

    const Fixed step = Fixed::from_raw(1);
    const Fixed edge = Fixed(1 << 30) - step;
    CHECK(detail::orientation(Vec2x(-edge), Vec2x(edge), Vec2x(edge, edge - step)) == -1);
    CHECK(detail::orientation(Vec3x(-edge), Vec3x(edge), Vec3x(-edge, edge, 0), Vec3x(0, 0, step)) == 1);
}
