#pragma once

// The volume, center of mass and covariance of a polygon or polyhedron.
//
// Each edge or triangle of the boundary is joined to one apex. The moments of these simplices have closed formulas, and
// their signed sum is that of the solid, convex or not, because the parts outside it cancel. With the apex at the
// origin and other corners p_i, a simplex of volume V has
//
//     first moment    V * sum(p_i) / (N + 1)
//     second moment   V * (sum(p_i p_i^T) + sum(p_i) sum(p_i)^T) / ((N + 1) (N + 2))

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <graze/detail/geometry/moments.hpp>
#include <graze/detail/math/int_vec.hpp>
#include <graze/math/aabb.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A sum of products in a type wider than `T`.
template <Scalar T>
struct ProductSum {
    using Factor = double;
    double sum = 0;

    GRAZE_INLINE void add(double a, double b) { sum += a * b; }
    [[nodiscard]] double over(double divisor) const { return sum / divisor; }
};

template <>
struct ProductSum<Fixed> {
    using Factor = Fixed;
    Uint128 sum = 0;

    GRAZE_INLINE void add(Fixed a, Fixed b) { sum = sum + signed_product(a.raw(), b.raw()); }

    /// `divisor` must be positive.
    [[nodiscard]] Fixed over(Fixed divisor) const {
        const Uint128 quotient = magnitude_of(sum) / static_cast<std::uint64_t>(divisor.raw());
        const Fixed size = fixed_from_wide(quotient << Fixed::fraction_bits);
        return is_negative(sum) ? -size : size;
    }
};

/// Adds up the moments of a solid from its boundary, as signed simplices that share one apex.
/// `Fixed` is scaled to a size whose powers fit; a result that is then too large saturates.
template <int N, Scalar T>
class MomentSum {
public:
    /// `apex` may be any point in `bounds`. One on the solid keeps thin solids accurate. If the solid `is_convex`, a
    /// negative simplex can only be rounding and counts as zero, which keeps a needle's center inside it.
    MomentSum(const Aabb<N, T>& bounds, const Vec<N, T>& apex, bool is_convex = false)
        : bounds_(bounds), apex_(apex), is_convex_(is_convex) {
        if constexpr (std::same_as<T, Fixed>) {
            // Extents under 2^13 in 2D, or 2^9 in 3D, keep an area or a volume within the 31 integer bits.
            constexpr int working_bits = Fixed::fraction_bits + (N == 2 ? 13 : 9);
            const auto extent = static_cast<std::uint64_t>(math::max_component(bounds.max - bounds.min).raw());
            exponent_ = static_cast<int>(std::bit_width(extent)) - working_bits;
        }
    }

    /// An edge with the solid on its left.
    void add(const Vec<N, T>& a, const Vec<N, T>& b)
        requires(N == 2)
    {
        const Point p = local(a);
        const Point q = local(b);
        add_simplex(math::cross(p, q), p + q, math::outer_product(p, p) + math::outer_product(q, q));
    }

    /// A triangle that runs counterclockwise seen from outside.
    void add(const Vec<N, T>& a, const Vec<N, T>& b, const Vec<N, T>& c)
        requires(N == 3)
    {
        const Point p = local(a);
        const Point q = local(b);
        const Point r = local(c);
        add_simplex(math::dot(p, math::cross(q, r)), p + q + r,
                    math::outer_product(p, p) + math::outer_product(q, q) + math::outer_product(r, r));
    }

    /// Without volume, the center is the apex.
    [[nodiscard]] Moments<N, T> moments() const {
        const Work weight = weight_.over(Work(1));
        if (!(weight > Work(0))) return {.center = apex_};
        const auto mean = [&](const Sums& sums, int divisor) {
            return generate<Point>(
                [&](int i) { return sums[static_cast<std::size_t>(i)].over(weight) / Work(divisor); });
        };
        const Point center = mean(first_, N + 1);
        const auto covariance = [&](int i) {
            const Point about_apex = mean(second_[static_cast<std::size_t>(i)], (N + 1) * (N + 2));
            // The parallel axis theorem moves the covariance from the apex to the center.
            return Vec<N, T>(scaled(about_apex - center * at(center, i), 2 * exponent_));
        };
        const Vec<N, T> position(Point(apex_) + scaled(center, exponent_));
        return {.volume = static_cast<T>(scaled(weight / Work(N == 2 ? 2 : 6), N * exponent_)),
                .center = math::clamp(position, bounds_.min, bounds_.max),
                .covariance = generate<Mat<N, T>>(covariance)};
    }

private:
    using Work = typename ProductSum<T>::Factor;
    using Point = Vec<N, Work>;
    using Sums = std::array<ProductSum<T>, std::size_t{N}>;

    /// `value * 2^exponent`. Floats are never scaled.
    static Work scaled(Work value, [[maybe_unused]] int exponent) {
        if constexpr (std::same_as<T, Fixed>) {
            // The largest power of two that `Fixed` holds.
            constexpr int largest_step = 30;
            for (; exponent > largest_step; exponent -= largest_step) value *= Fixed(1 << largest_step);
            for (; exponent < -largest_step; exponent += largest_step) value /= Fixed(1 << largest_step);
            value *= Fixed::from_raw(std::int64_t{1} << (int{Fixed::fraction_bits} + exponent));
        }
        return value;
    }

    static Point scaled(const Point& v, int exponent) {
        return generate<Point>([&](int axis) { return scaled(at(v, axis), exponent); });
    }

    [[nodiscard]] GRAZE_INLINE Point local(const Vec<N, T>& point) const {
        return scaled(Point(point) - Point(apex_), -exponent_);
    }

    GRAZE_INLINE void add_simplex(Work weight, const Point& sum, const Mat<N, Work>& squares) {
        if (is_convex_) weight = math::max(weight, Work(0));
        const Mat<N, Work> second_moment = squares + math::outer_product(sum, sum);
        weight_.add(weight, Work(1));
        for (std::size_t i = 0; i < N; ++i) {
            first_[i].add(weight, at(sum, i));
            for (std::size_t j = 0; j < N; ++j) second_[i][j].add(weight, at(at(second_moment, i), j));
        }
    }

    Aabb<N, T> bounds_;
    Vec<N, T> apex_;
    bool is_convex_;
    int exponent_ = 0;      ///< The working unit of length is 2 to this power.
    ProductSum<T> weight_;  ///< N! times the volume.
    Sums first_{};
    std::array<Sums, std::size_t{N}> second_{};
};

}  // namespace GRAZE_NAMESPACE::detail
