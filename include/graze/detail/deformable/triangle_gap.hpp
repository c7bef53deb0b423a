#pragma once

// The closest points of eight pairs of triangles at once.
//
// The closest points of two disjoint triangles are on two edges, or are a vertex and its projection onto the other face
// (Ericson, "Real-Time Collision Detection", section 5.1.11). If the triangles intersect, an edge of one passes through
// the other. SIMD lanes cannot branch apart, so all of these cases are computed, and the best is selected.

#include <array>
#include <graze/detail/builders/working_scale.hpp>
#include <graze/detail/geometry/ray_triangle.hpp>
#include <graze/detail/simd/vec_lanes.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Eight pairs in memory: the corners of one triangle, and then of the other.
template <Scalar T>
struct TrianglePairs {
    std::array<VecBlock<3, T>, 6> corners{};
    std::array<T, lane_count> max_distances{};  ///< The longest gap that is of interest.

    GRAZE_INLINE void set(std::size_t lane, const TriangleCorners<T>& a, const TriangleCorners<T>& b, T max_distance) {
        GRAZE_UNROLL
        for (std::size_t i = 0; i < 3; ++i) {
            corners[i].set(lane, a[i]);
            corners[3 + i].set(lane, b[i]);
        }
        max_distances[lane] = max_distance;
        if constexpr (std::same_as<T, Fixed>) rescale(lane);
    }

private:
    /// To a size whose squares fit. The answers are ratios, which that leaves alone.
    void rescale(std::size_t lane) {
        const Vec<3, T> origin = corners[0].get(lane);
        const T max_distance = max_distances[lane] + tolerance::resolution<T>;
        T size = max_distance;
        for (const VecBlock<3, T>& corner : corners) size = math::max(size, math::max_abs(corner.get(lane) - origin));
        // The largest products, in `may_be_within`, are about a hundred times the square of this size, and fit 31 bits.
        constexpr int size_bits = 11;
        const int exponent = size_bits - exponent_above(size);
        for (VecBlock<3, T>& corner : corners)
            corner.set(lane, times_power_of_two(corner.get(lane) - origin, exponent));
        max_distances[lane] = times_power_of_two(max_distance, exponent);
    }
};

/// Points of two triangles, as their weights on the corners.
template <Scalar T>
struct TriangleGaps {
    VecBlock<3, T> weights_a{};
    VecBlock<3, T> weights_b{};
    unsigned in_reach = 0;  ///< A bit for each pair that may be within its maximum distance.
    unsigned crossing = 0;  ///< A bit for each pair in which an edge passes through a face.
};

inline namespace GRAZE_ISA {

/// Tries each edge with each edge, each corner with the other face, and each edge for passing through it. Every try
/// names a true point of each triangle, so rounding or a sliver can make one useless, but never too good.
template <Scalar T>
class TriangleGapFinder {
public:
    GRAZE_KERNEL static void find(const TrianglePairs<T>& pairs, TriangleGaps<T>& gaps) {
        const auto corner = [&](std::size_t i) { return V(pairs.corners[i]) - V(pairs.corners[0]); };
        const Corners a{corner(0), corner(1), corner(2)};
        const Corners b{corner(3), corner(4), corner(5)};
        L size = T(0);
        for (const V& v : {a[1], a[2], b[0], b[1], b[2]}) size = max(max(size, abs(v.x)), max(abs(v.y), abs(v.z)));
        // Generous, since the caller measures each pair that passes again.
        constexpr T relative_error = T(64) * tolerance::epsilon<T>;
        const L max_distance = L::load(pairs.max_distances.data()) + size * relative_error + tolerance::resolution<T>;
        gaps.in_reach = may_be_within(a, b, max_distance);
        if (gaps.in_reach == 0) return;

        TriangleGapFinder best;
        best.try_edges(a, b);
        best.try_face(a, b);
        // `try_face` gives the weights in the order of its arguments, so the best so far changes sides too.
        std::swap(best.first_, best.second_);
        best.try_face(b, a);
        best.second_.store(gaps.weights_a);
        best.first_.store(gaps.weights_b);
        gaps.in_reach = (best.square_ <= max_distance * max_distance).bits();
        gaps.crossing = (best.square_ < T(0)).bits();
    }

private:
    using L = Lanes<T>;
    using V = VecLanes<3, T>;
    using Corners = std::array<V, 3>;

    static L ratio(const L& part, const L& whole) { return part / max(whole, std::numeric_limits<T>::min()); }

    /// `ratio`, held to between 0 and 1 before the division can overflow.
    static L clamped_fraction(const L& part, const L& whole) { return ratio(min(max(part, T(0)), whole), whole); }

    static V rejected(const V& v, const V& axis, const L& square) { return v - axis * ratio(dot(v, axis), square); }

    /// The axis through their centroids separates most triangles that lie side by side.
    static unsigned may_be_within(const Corners& a, const Corners& b, const L& max_distance) {
        const V axis = (b[0] + b[1] + b[2]) - (a[0] + a[1] + a[2]);
        const L front = max(max(dot(a[0], axis), dot(a[1], axis)), dot(a[2], axis));
        const L back = min(min(dot(b[0], axis), dot(b[1], axis)), dot(b[2], axis));
        return (back - front <= max_distance * sqrt(dot(axis, axis))).bits();
    }

    /// The weights of the point at `t` on the edge from corner `i` to the next.
    static V on_edge(std::size_t i, const L& t) {
        const L rest = L(T(1)) - t;
        if (i == 0) return {rest, t, T(0)};
        return i == 1 ? V(T(0), rest, t) : V(t, T(0), rest);
    }

    void keep_if_closer(const L& square, const V& first, const V& second) {
        const auto better = square < square_;
        const auto choose = [&](const V& a, const V& b) {
            return V(select(better, a.x, b.x), select(better, a.y, b.y), select(better, a.z, b.z));
        };
        square_ = min(square, square_);
        first_ = choose(first, first_);
        second_ = choose(second, second_);
    }

    /// From where the lines come nearest, a step to each edge in turn reaches the nearest pair. Each stage is done for
    /// all nine before the next, so that they do not wait on their own divisions.
    void try_edges(const Corners& a, const Corners& b) {
        const Corners u{a[1] - a[0], a[2] - a[1], a[0] - a[2]};
        const Corners v{b[1] - b[0], b[2] - b[1], b[0] - b[2]};
        std::array<std::array<L, 3>, 3> along_b;
        for (std::size_t j = 0; j < 3; ++j) along_b[j] = nearest_to_edges(a, b[j], v[j]);
        std::array<std::array<L, 3>, 3> along_a;
        for (std::size_t i = 0; i < 3; ++i) {
            const L square = dot(u[i], u[i]);
            GRAZE_UNROLL
            for (std::size_t j = 0; j < 3; ++j)
                along_a[j][i] = clamped_fraction(dot(b[j] - a[i] + v[j] * along_b[j][i], u[i]), square);
        }
        GRAZE_UNROLL
        for (std::size_t i = 0; i < 3; ++i) {
            GRAZE_UNROLL
            for (std::size_t j = 0; j < 3; ++j) {
                const V gap = b[j] - a[i] + v[j] * along_b[j][i] - u[i] * along_a[j][i];
                keep_if_closer(dot(gap, gap), on_edge(i, along_a[j][i]), on_edge(j, along_b[j][i]));
            }
        }
    }

    /// For each edge of a triangle, the parameter on `edge` that is closest to where it comes closest to that line.
    static std::array<L, 3> nearest_to_edges(const Corners& corners, const V& start, const V& edge) {
        const L square = dot(edge, edge);
        const auto projection = [&](std::size_t i) { return ratio(dot(corners[i] - start, edge), square); };
        const std::array<L, 3> projections{projection(0), projection(1), projection(2)};
        const auto aside = [&](std::size_t i) { return corners[i] - start - edge * projections[i]; };
        const Corners offsets{aside(0), aside(1), aside(2)};
        const auto nearest = [&](std::size_t i, std::size_t next) {
            const V slant = offsets[i] - offsets[next];
            const L guess = clamped_fraction(dot(offsets[i], slant), dot(slant, slant));
            return min(max(projections[i] + (projections[next] - projections[i]) * guess, T(0)), T(1));
        };
        return {nearest(0, 1), nearest(1, 2), nearest(2, 0)};
    }

    /// The corners and edges of `first` against the face of `second`.
    void try_face(const Corners& first, const Corners& second) {
        const V u = second[1] - second[0];
        const V v = second[2] - second[0];
        const L uu = dot(u, u);
        // The triangle's height over `u`. Rejecting twice removes what rounding left along `u` in a sliver.
        const V rise = rejected(rejected(v, u, uu), u, uu);
        const L height = dot(rise, rise);
        const auto nearest = [&](const V& offset) {
            const L along_v = clamped_fraction(dot(offset, rise), height);
            const L along_u = min(clamped_fraction(dot(offset - v * along_v, u), uu), L(T(1)) - along_v);
            return V(L(T(1)) - along_v - along_u, along_u, along_v);
        };
        const auto unit = [](const V& w, const L& square) {
            return w * ratio(T(1), max(sqrt(square), tolerance::resolution<T>));
        };
        const V normal = cross(unit(u, uu), unit(rise, height));

        const Corners projections{nearest(first[0] - second[0]), nearest(first[1] - second[0]),
                                  nearest(first[2] - second[0])};
        GRAZE_UNROLL
        for (std::size_t i = 0; i < 3; ++i) {
            const V gap = first[i] - second[0] - u * projections[i].y - v * projections[i].z;
            keep_if_closer(dot(gap, gap), on_edge(i, T(0)), projections[i]);
        }
        for (std::size_t i = 0; i < 3; ++i) {
            const V from = first[i] - second[0];
            const V to = first[(i + 1) % 3] - second[0];
            const L above = dot(from, normal);
            const L beyond = dot(to, normal);
            const auto passes = (min(above, beyond) < T(0)) & (max(above, beyond) > T(0));
            if (passes.bits() == 0) continue;
            const L t = clamped_fraction(abs(above), abs(above - beyond));
            const V point = from + (to - from) * t;
            const V there = nearest(point);
            const auto pierces = passes & (min(min(there.x, there.y), there.z) > T(0));
            // A negative squared distance marks a crossing, and beats every true distance.
            keep_if_closer(select(pierces, L(T(-1)), L(unbounded<T>)), on_edge(i, t), there);
        }
    }

    L square_ = unbounded<T>;
    V first_{T(1), T(0), T(0)};
    V second_{T(1), T(0), T(0)};
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
