#pragma once

// The minimum bounding sphere of points, by pivoting: Gaertner, "Fast and Robust Smallest Enclosing Balls" (1999).
//
// The sphere is determined by a support set of at most N + 1 points. Each iteration adds the point furthest from the
// center to that set, solves the small set exactly, and drops the points that the new sphere does not touch. The radius
// grows each time, so in exact arithmetic this ends.

#include <array>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/authoring/work_frame.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The points are in a work frame.
template <int N, Scalar W>
class MinSphere {
public:
    using V = Vec<N, W>;

    [[nodiscard]] static V center_of(std::span<const V> points) {
        // Rounding could make the pivots cycle. The best center so far is then the answer.
        constexpr int max_pivots = 128;
        Support support;
        support.push_back(points[0]);
        Candidate sphere{.center = points[0]};
        Candidate best{.center = points[0], .radius = unbounded<W>};
        for (int pivot = 0; pivot < max_pivots; ++pivot) {
            const V furthest = furthest_from(sphere.center, points);
            const W distance = math::distance(sphere.center, furthest);
            if (distance < best.radius) best = {.center = sphere.center, .radius = distance};
            if (distance <= sphere.radius + slack() || support.full()) break;
            support.push_back(furthest);
            sphere = around(support);
            support = members(support, sphere.support_mask);
        }
        return best.center;
    }

    [[nodiscard]] static V furthest_from(const V& center, std::span<const V> points) {
        const V* furthest = points.data();
        auto largest_key = length_key(*furthest - center);
        for (const V& point : points) {
            const auto key = length_key(point - center);
            if (!(key > largest_key)) continue;
            largest_key = key;
            furthest = &point;
        }
        return *furthest;
    }

private:
    using Support = InlineVector<V, std::size_t{N} + 2>;

    struct Candidate {
        V center{};
        W radius{};
        unsigned support_mask = 0;  ///< A bit for each point of the support that it rests on.
    };

    static W slack() { return tolerance::epsilon<W> * work_width<W>; }

    static Support members(const Support& support, unsigned set) {
        Support chosen;
        for (std::size_t i = 0; i < support.size(); ++i) {
            if ((set >> i & 1U) != 0) chosen.push_back(support[i]);
        }
        return chosen;
    }

    /// The sphere of each subset is that of a smaller one, or else passes through all its points (Welzl, 1991).
    static Candidate around(const Support& support) {
        std::array<Candidate, std::size_t{4} << N> spheres{};
        const unsigned full_set = (1U << support.size()) - 1;
        // A subset has a lower number than its supersets, so it is ready when they need it.
        for (unsigned set = 1; set <= full_set; ++set) {
            W min_miss = unbounded<W>;
            for (std::size_t i = 0; i < support.size(); ++i) {
                const unsigned rest = set & ~(1U << i);
                if (rest == set || rest == 0) continue;
                const W miss = math::distance(spheres[rest].center, support[i]) - spheres[rest].radius;
                if (!(miss < min_miss)) continue;
                min_miss = miss;
                spheres[set] = spheres[rest];
            }
            if (min_miss <= slack() * half<W>) continue;
            const Support points = members(support, set);
            if (const std::optional<V> center = circumcenter(points)) {
                spheres[set] = {*center, math::distance(*center, points[0]), set};
            }
        }
        return spheres[full_set];
    }

    /// None if the points lie too flat for a center within the frame.
    static std::optional<V> circumcenter(const Support& points) {
        if (points.full()) return std::nullopt;
        V center = points[0];
        Support axes;
        for (std::size_t i = 1; i < points.size(); ++i) {
            const V edge = points[i] - points[0];
            // Gram-Schmidt: moving the center at a right angle to the earlier edges keeps it equidistant from their
            // ends.
            V normal = edge;
            for (const V& axis : axes) normal -= axis * math::dot(normal, axis);
            const W height = math::length(normal);
            const W surplus = math::dot(edge, math::midpoint(points[0], points[i]) - center);
            if (!(math::abs(surplus) < height * work_width<W>)) return std::nullopt;
            axes.push_back(math::normalize(normal));
            center += axes.back() * (surplus / height);
        }
        return center;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
