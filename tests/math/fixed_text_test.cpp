#include <graze/math/fixed_text.hpp>
#include <iomanip>
#include <sstream>
#include <string>

#include "math/big_integer.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;
using test::BigInteger;

constexpr std::int64_t one = std::int64_t{1} << 32U;

}  // namespace

TEST_CASE("a Fixed literal is the step nearest to its digits", "[fixed]") {
    STATIC_REQUIRE((1.5_fx).raw() == one + one / 2);
    STATIC_REQUIRE((0.1_fx).raw() == 429496730);
    STATIC_REQUIRE(25e-3_fx == 0.025_fx);
    STATIC_REQUIRE(1'250.5e+1_fx == Fixed(12505));
    STATIC_REQUIRE(.5_fx + 2._fx == 2.5_fx);
    STATIC_REQUIRE((2000000000.0000000002_fx).raw() == 2000000000 * one + 1);  // More digits than a double has.
    STATIC_REQUIRE((0.000000000116415321826934814453125_fx).raw() == 1);       // Half a step, exactly.
    STATIC_REQUIRE((0.000000000116415321826934814453124_fx).raw() == 0);
    STATIC_REQUIRE(2147483648_fx == unbounded<Fixed>);
    STATIC_REQUIRE(1e999_fx == unbounded<Fixed>);
    STATIC_REQUIRE(1e-999_fx == Fixed(0));
    STATIC_REQUIRE(!detail::parse_fixed("0x1p3"));

    test::Random random(1);
    for (int i = 0; i < 2000; ++i) {
        const auto digits = static_cast<std::int64_t>(random.next() >> (1 + random.below(60)));
        const std::uint32_t decimals = 10 + random.below(15);
        const std::string text = std::to_string(digits) + "e-" + std::to_string(decimals);
        CAPTURE(text);
        BigInteger power = 1;
        for (std::uint32_t times = 0; times < decimals; ++times) power = power * 10;
        const BigInteger excess =
            BigInteger(detail::parse_fixed(text).value().raw()) * power - BigInteger(digits) * one;
        REQUIRE(excess.magnitude() * 2 <= power);
    }
}

TEST_CASE("a Fixed prints the fewest digits that give it back", "[fixed]") {
    CHECK(to_string(0_fx) == "0");
    CHECK(to_string(-12.1_fx) == "-12.1");
    CHECK(to_string(Fixed::from_raw(1)) == "0.0000000002");
    CHECK(to_string(Fixed::from_raw(one - 1)) == "0.9999999998");
    CHECK(to_string(Fixed::from_raw(-1), 32) == "-0.00000000023283064365386962890625");
    CHECK(to_string(9.996_fx, 2) == "10.00");

    test::Random random(2);
    for (int i = 0; i < 2000; ++i) {
        const Fixed value = Fixed::from_raw(static_cast<std::int64_t>(random.next() >> (1 + random.below(63))));
        REQUIRE(detail::parse_fixed(to_string(value)) == value);
    }
}

TEST_CASE("a Fixed goes to a stream as a number does", "[fixed]") {
    std::ostringstream out;
    out << 0.3_fx << std::setw(6) << -2.5_fx << ' ' << std::fixed << std::setprecision(3) << math::pi<Fixed>;
    CHECK(out.str() == "0.3  -2.5 3.142");
}
