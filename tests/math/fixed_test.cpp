#include <cmath>
#include <graze/detail/geometry/triangle_normal.hpp>
#include <graze/math/mat.hpp>
#include <limits>
#include <vector>

#include "math/big_integer.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;
using test::BigInteger;

constexpr std::int64_t one = std::int64_t{1} << 32U;
constexpr Fixed largest = unbounded<Fixed>;

/// The edges of the range and of the rounding, and values of every size.
std::vector<Fixed> samples() {
    std::vector<Fixed> values;
    test::Random random(1);
    for (const std::int64_t raw :
         std::array<std::int64_t, 10>{0, 1, 3, one / 2, one - 1, one, 2 * one, one << 15U, INT64_MAX - 1, INT64_MAX}) {
        values.insert(values.end(), {Fixed::from_raw(raw), Fixed::from_raw(-raw)});
    }
    for (unsigned i = 0; i < 128; ++i) {
        values.push_back(Fixed::from_raw(static_cast<std::int64_t>(random.next()) >> (i / 2)));
    }
    return values;
}

/// Whether `result` is `numerator / denominator` steps, rounded to nearest with ties away from zero, or saturated.
bool is_rounded(Fixed result, const BigInteger& numerator, const BigInteger& denominator) {
    if (BigInteger(result.raw()).sign() * numerator.sign() * denominator.sign() < 0) return false;
    const BigInteger step = denominator.magnitude();
    const BigInteger twice_excess = (BigInteger(result.raw()).magnitude() * step - numerator.magnitude()) * 2;
    return twice_excess <= step && (twice_excess + step > 0 || math::abs(result) == largest);
}

bool is_rounded_root(Fixed root, const BigInteger& square) {
    const BigInteger below = BigInteger(root.raw()) * 2 - 1;
    const BigInteger above = below + 2;
    return (root.raw() == 0 || below * below <= square * 4) && (root == largest || square * 4 <= above * above);
}

}  // namespace

TEST_CASE("Fixed arithmetic is the exact result, rounded or saturated", "[fixed]") {
    const std::vector<Fixed> values = samples();
    for (const Fixed a : values) {
        for (const Fixed b : values) {
            CAPTURE(a.raw(), b.raw());
            const BigInteger x = a.raw();
            const BigInteger y = b.raw();
            REQUIRE(is_rounded(a + b, x + y, 1));
            REQUIRE(is_rounded(a - b, x - y, 1));
            REQUIRE(is_rounded(a * b, x * y, one));
            if (b != Fixed(0)) REQUIRE(is_rounded(a / b, x * one, y));
        }
    }
}

TEST_CASE("a quotient that rounds up past the limit saturates", "[fixed]") {
    const Fixed almost_one = Fixed::from_raw((std::int64_t{1} << 32U) - 1);
    for (std::int64_t below = 0; below < 8; ++below) {
        const Fixed dividend = Fixed::from_raw(largest.raw() - (std::int64_t{1} << 31U) + 4 - below);
        CHECK(dividend / almost_one > Fixed(0));
        CHECK(-dividend / almost_one == -(dividend / almost_one));
    }
}

TEST_CASE("dividing a Fixed by zero saturates", "[fixed]") {
    STATIC_REQUIRE(Fixed::from_raw(1) / 0_fx == largest);
    STATIC_REQUIRE(-3_fx / 0_fx == -largest);
    STATIC_REQUIRE(0_fx / 0_fx == 0_fx);
}

TEST_CASE("roots and lengths in Fixed are correctly rounded", "[fixed]") {
    CHECK(math::sqrt(-4_fx) == 0_fx);
    const std::vector<Fixed> values = samples();
    for (const Fixed a : values) {
        CAPTURE(a.raw());
        REQUIRE(is_rounded_root(math::sqrt(math::abs(a)), BigInteger(a.raw()).magnitude() * one));
        for (const Fixed b : values) {
            CAPTURE(b.raw());
            REQUIRE(is_rounded_root(math::length(Vec2x(a, b)),
                                    BigInteger(a.raw()) * a.raw() + BigInteger(b.raw()) * b.raw()));
        }
    }
}

TEST_CASE("a root in Fixed is right at both ends of each entry of its table, and at half steps", "[fixed]") {
    for (std::int64_t entry = 128; entry <= 512; ++entry) {
        for (unsigned shift = 0; shift < 54; ++shift) {
            for (const std::int64_t raw : {(entry << shift) - 1, entry << shift}) {
                CAPTURE(raw);
                REQUIRE(is_rounded_root(math::sqrt(Fixed::from_raw(raw)), BigInteger(raw) * one));
            }
        }
    }
    // The root of r * r + r is the last that rounds down to r.
    test::Random random(2);
    for (unsigned round = 0; round < 6200; ++round) {
        const std::uint64_t root = (random.next() >> (2 + round % 62)) + 1;
        const detail::Uint128 square = detail::Uint128(root) * root + root;
        REQUIRE(detail::root_of_wide(square).raw() == static_cast<std::int64_t>(root));
        REQUIRE(detail::root_of_wide(square + 1).raw() == static_cast<std::int64_t>(root) + 1);
    }
}

TEST_CASE("a unit vector in Fixed is within a step, at any length", "[fixed]") {
    const std::vector<Fixed> values = samples();
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Fixed x = values[i];
        CHECK(math::normalize(Vec2x(x, 0_fx)) == Vec2x(Fixed(BigInteger(x.raw()).sign()), 0_fx));
        for (const Fixed y : values) {
            const Vec3x v(x, y, values[i * 7 % values.size()]);
            if (v == Vec3x(0_fx)) continue;
            CAPTURE(v.x.raw(), v.y.raw(), v.z.raw());
            const Vec3x unit = math::normalize(v);
            REQUIRE(glm::all(
                glm::lessThan(glm::abs(glm::dvec3(unit) - glm::normalize(glm::dvec3(v))), glm::dvec3(0x1p-32))));
            REQUIRE(math::normalize(-v) == -unit);
        }
    }
}

TEST_CASE("dot, cross and matrix products in Fixed round once", "[fixed]") {
    test::Random random(2);
    for (int i = 0; i < 2000; ++i) {
        const double size = std::pow(10.0, random.uniform(-6, 9));
        const Vec2x a = random.vector<2, Fixed>(-size, size);
        const Vec2x b = random.vector<2, Fixed>(-size, size);
        CAPTURE(a, b);
        const auto product = [](Fixed x, Fixed y) { return BigInteger(x.raw()) * y.raw(); };
        REQUIRE(is_rounded(math::dot(a, b), product(a.x, b.x) + product(a.y, b.y), one));
        REQUIRE(is_rounded(math::cross(a, b), product(a.x, b.y) - product(a.y, b.x), one));
        REQUIRE(is_rounded(math::multiply(Mat<2, Fixed>(a, b), b).y, product(a.y, b.x) + product(b.y, b.y), one));
    }
}

TEST_CASE("a triangle's normal in Fixed is exact, however small or thin the triangle is", "[fixed]") {
    test::Random random(3);
    for (int i = 0; i < 2000; ++i) {
        // A whole multiple of `u` drops out of the cross product, which leaves a sliver with a known normal.
        const double size = std::pow(10.0, random.uniform(-7, 5));
        const Vec3x u = random.vector<3, Fixed>(-size, size);
        const Vec3x aside = random.vector<3, Fixed>(-1e-7, 1e-7);
        const Vec3x v = u * Fixed(i % 4) + aside;
        const Vec3x normal = detail::triangle_normal(u, v);
        CAPTURE(u, v);
        REQUIRE((math::max_abs(normal) >= 1_fx && math::max_abs(normal) < 2_fx));
        REQUIRE(normal == -detail::triangle_normal(v, u));
        const Vec3d expected = glm::normalize(glm::cross(Vec3d(u), Vec3d(aside)));
        REQUIRE(glm::length(glm::normalize(Vec3d(normal)) - expected) < 1e-9);
        REQUIRE(detail::triangle_normal(u, u * 3_fx) == Vec3x{});
    }
}

TEST_CASE("conversion to Fixed rounds to nearest and saturates", "[fixed]") {
    test::Random random(3);
    for (int i = 0; i < 2000; ++i) {
        const double value = std::ldexp(random.uniform(-1, 1), static_cast<int>(random.below(70)) - 39);
        CAPTURE(value);
        REQUIRE(Fixed(value).raw() == std::llround(std::ldexp(value, 32)));
    }
    STATIC_REQUIRE(Fixed(0x1p-33).raw() == 1);
    STATIC_REQUIRE(Fixed(-0x1p-33).raw() == -1);
    STATIC_REQUIRE(Fixed(-1e10) == -largest);
    STATIC_REQUIRE(Fixed(std::numeric_limits<float>::infinity()) == largest);
    STATIC_REQUIRE(Fixed(std::numeric_limits<double>::quiet_NaN()) == largest);
    STATIC_REQUIRE(Fixed(UINT64_MAX) == largest);
    STATIC_REQUIRE(Fixed(INT64_MIN) == -largest);
    STATIC_REQUIRE(Fixed(INT32_MAX).raw() == INT32_MAX * one);
}

TEST_CASE("conversion from Fixed truncates and clamps", "[fixed]") {
    STATIC_REQUIRE(static_cast<int>(-2.75_fx) == -2);
    STATIC_REQUIRE(static_cast<unsigned>(-2.75_fx) == 0);
    STATIC_REQUIRE(static_cast<std::uint64_t>(2.75_fx) == 2);
    STATIC_REQUIRE(static_cast<std::int8_t>(1000_fx) == 127);
    STATIC_REQUIRE(static_cast<double>(-2.75_fx) == -2.75);
    STATIC_REQUIRE(math::floor(-2.75_fx) == -3_fx);
}
