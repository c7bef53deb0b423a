#pragma once

// Eight triangles as a body above them sees them: their planes, and the prisms that they sweep towards it.

#include <graze/detail/composite/facet_batch.hpp>
#include <limits>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

/// Positions are relative to the body's origin.
template <std::floating_point T>
struct FacetPlanes {
    using Vectors = VecLanes<3, T>;

    FacetPlanes() {}  // NOLINT(modernize-use-equals-default): it is filled by `set`

    /// The normals look towards `center`.
    GRAZE_INLINE void set(const FacetBatch<T>::Block& block, const Vec<3, T>& origin, const Vec<3, T>& center) {
        const Vectors first = Vectors(block.origins) - origin;
        const Vectors u(block.axes[0]);
        const Vectors v(block.axes[1]);
        first.store(corners[0]);
        (first + u).store(corners[1]);
        (first + v).store(corners[2]);
        const Vectors area = cross(u, v);
        const Lanes<T> length = sqrt(dot(area, area));
        const Lanes<T> long_u = max_component(abs_of(u));
        const Lanes<T> long_v = max_component(abs_of(v));
        // The cross product of a sliver cancels, and that of a speck underflows.
        constexpr T min_sine = T(1) / 128;
        sound = (length > max(long_u * long_v * min_sine, tolerance::resolution<T>)).bits();
        widths = max(long_u, long_v);
        const Lanes<T> height = dot(Vectors(center) - first, area);
        backs = (height < T(0)).bits();
        signs = copysign(T(1), height);
        const Lanes<T> scale = signs / max(length, std::numeric_limits<T>::min());
        (area * scale).store(normals);
        heights = height * scale;
    }

    /// How far a point is behind each plane.
    [[nodiscard]] GRAZE_INLINE Lanes<T> depths_of(const Vectors& point) const {
        return dot(Vectors(corners[0]) - point, normals);
    }

    std::array<VecBlock<3, T>, 3> corners;
    VecBlock<3, T> normals;
    Lanes<T> heights;  ///< Of the center.
    Lanes<T> signs;    ///< 1 where the normal is the front's, or else -1.
    Lanes<T> widths;
    unsigned sound;  ///< The lanes whose normals can be trusted.
    unsigned backs;
};

template <std::floating_point T>
class FacetPrisms {
public:
    using Vectors = VecLanes<3, T>;

    /// `directions` are unit, and within a few degrees of the normals. Sideways, `slack` is as good as inside.
    GRAZE_INLINE FacetPrisms(const FacetPlanes<T>& planes, const Vectors& directions, T slack)
        : planes_(planes), directions_(directions), slack_(slack) {
        GRAZE_UNROLL
        for (std::size_t edge = 0; edge < 3; ++edge) {
            const Vectors outward = cross(line(edge), directions * planes.signs);
            outward.store(outwards_[edge]);
            scales_[edge] = max_component(abs_of(outward));
        }
    }

    [[nodiscard]] const Vectors& directions() const { return directions_; }

    /// How far a point is outside of the side at an edge, times `scale`, but for a factor of up to the root of 3.
    [[nodiscard]] GRAZE_INLINE Lanes<T> excess(std::size_t edge, const Vectors& point) const {
        return dot(point - planes_.corners[edge], outwards_[edge]);
    }
    [[nodiscard]] GRAZE_INLINE const Lanes<T>& scale(std::size_t edge) const { return scales_[edge]; }

    [[nodiscard]] GRAZE_INLINE unsigned holding(const Vectors& point) const {
        const auto within = [&](std::size_t edge)
                                GRAZE_INLINE_LAMBDA { return excess(edge, point) <= scales_[edge] * slack_; };
        return (within(0) & within(1) & within(2)).bits();
    }

    /// Which of `lanes` have an edge that the line from `start` to `end` crosses, and at what `points` of that line.
    [[nodiscard]] GRAZE_INLINE unsigned crossed(std::size_t edge, const Vectors& start, const Vectors& end,
                                                unsigned lanes, Vectors& points) const {
        const Lanes<T> at_start = excess(edge, start);
        const Lanes<T> at_end = excess(edge, end);
        const Lanes<T> slack = scales_[edge] * slack_;
        const auto crosses = (max(at_start, at_end) > slack) & (min(at_start, at_end) < -slack);
        if ((crosses.bits() & lanes) == 0) return 0;
        points = start + (end - start) * (at_start / select(crosses, at_start - at_end, T(1)));
        const auto within = [&](std::size_t other)
                                GRAZE_INLINE_LAMBDA { return excess(other, points) <= scales_[other] * slack_; };
        return (crosses & within((edge + 1) % 3) & within((edge + 2) % 3)).bits() & lanes;
    }

private:
    [[nodiscard]] GRAZE_INLINE Vectors line(std::size_t edge) const {
        return Vectors(planes_.corners[(edge + 1) % 3]) - planes_.corners[edge];
    }

    const FacetPlanes<T>& planes_;
    Vectors directions_;
    std::array<VecBlock<3, T>, 3> outwards_;
    std::array<Lanes<T>, 3> scales_;
    T slack_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
