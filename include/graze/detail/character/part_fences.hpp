#pragma once

// Most triangles near a character are never touched in its move, though their bounds and their planes are. So each gets
// a fence: a plane along its side that faces the character. A cast that keeps to its own side of that skips the
// triangle. Any direction makes a true fence, and one between the nearest points makes the best.

#include <graze/detail/character/near_part.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Bit i stands for part i of a batch.
using PartBits = std::uint32_t;

[[nodiscard]] GRAZE_INLINE PartBits first_parts(std::size_t count) {
    return static_cast<PartBits>((std::uint64_t{1} << count) - 1);
}

/// Where there are no triangles or no lanes, nothing is fenced off.
template <int N, Scalar T>
class PartFences {
public:
    GRAZE_INLINE void build(std::span<const NearPart<N, T>> /*parts*/, const CharacterShape<N, T>& /*shape*/,
                            const Vec<N, T>& /*position*/) {}

    [[nodiscard]] GRAZE_INLINE PartBits reached(std::size_t count, const Vec<N, T>& /*from*/,
                                                const Vec<N, T>& /*motion*/, T /*gap*/) const {
        return first_parts(count);
    }
};

template <std::floating_point T>
class PartFences<3, T> {
public:
    using V = Vec<3, T>;

    /// For a character that will be about `position`.
    GRAZE_KERNEL void build(std::span<const NearPart<3, T>> parts, const CharacterShape<3, T>& shape,
                            const VecArg<3, T>& position) {
        anchor_ = position;
        fenced_ = 0;
        for (std::size_t first = 0; first < parts.size(); first += lane_count)
            build_block(parts.subspan(first, std::min(parts.size() - first, lane_count)), shape, first);
    }

    /// Those of the first `count` parts that the character may come within `gap` of.
    [[nodiscard]] GRAZE_INLINE PartBits reached(std::size_t count, const V& from, const V& motion, T gap) const {
        const VecLanes<3, T> start(from - anchor_);
        const T least = gap + tolerance::length(math::max_abs(from - anchor_) + math::max_abs(motion)) * T(4);
        PartBits clear = 0;
        for (std::size_t first = 0; first < count; first += lane_count) {
            const Block& block = blocks_[first / lane_count];
            const VecLanes<3, T> normals(block.normals);
            const Lanes<T> nearest = Lanes<T>::load(block.gaps.data()) + dot(start, normals) +
                                     min(dot(VecLanes<3, T>(motion), normals), T(0));
            clear |= (nearest > least).bits() << first;
        }
        return first_parts(count) & ~(clear & fenced_);
    }

private:
    struct Block {
        VecBlock<3, T> normals;          ///< Towards the character.
        std::array<T, lane_count> gaps;  ///< At the anchor, less rounding.
    };

    GRAZE_INLINE void build_block(std::span<const NearPart<3, T>> parts, const CharacterShape<3, T>& shape,
                                  std::size_t first) {
        // A one-way part meets the sole, which reaches beyond the shape.
        unsigned fenced = 0;
        for (std::size_t lane = 0; lane < parts.size(); ++lane)
            fenced |= unsigned{parts[lane].proxy.kind == CoreKind::Triangle && !parts[lane].is_one_way} << lane;
        fenced_ |= fenced << first;
        Block& block = blocks_[first / lane_count];
        if (fenced == 0) {
            block = {};
            return;
        }
        // The directions are those for a round shape about this upright line, whose lower end is the origin.
        const V line = shape.up * math::max(shape.height - shape.width, T(0));
        const V base = shape.box.center() - line * half<T>;
        std::array<VecBlock<3, T>, 4> columns;
        std::array<T, lane_count> radii;
        const auto spare = static_cast<std::size_t>(std::countr_zero(fenced));
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const NearPart<3, T>& part = parts[(fenced >> lane & 1U) != 0 ? lane : spare];
            columns[0].set(lane, (part.proxy.origin - anchor_) - base);
            columns[1].set(lane, part.proxy.axes[0]);
            columns[2].set(lane, part.proxy.axes[1]);
            columns[3].set(lane, part.front);
            radii[lane] = part.proxy.radius;
        }
        const VecLanes<3, T> corner(columns[0]);
        const VecLanes<3, T> u(columns[1]);
        const VecLanes<3, T> v(columns[2]);
        const auto top_along = [&](const VecLanes<3, T>& normal) GRAZE_INLINE_LAMBDA {
            return dot(corner, normal) + max(max(dot(u, normal), dot(v, normal)), T(0));
        };
        const auto gap_along = [&](const VecLanes<3, T>& normal) GRAZE_INLINE_LAMBDA {
            return min(dot(VecLanes<3, T>(line), normal), T(0)) - top_along(normal);
        };
        VecLanes<3, T> across = from_edge(corner, u, line);
        for (const VecLanes<3, T>& other : {from_edge(corner, v, line), from_edge(corner + u, v - u, line)})
            across = select(dot(other, other) < dot(across, across), other, across);
        across = across * (T(1) / sqrt(max(dot(across, across), std::numeric_limits<T>::min())));
        VecLanes<3, T> front(columns[3]);
        front = front * copysign(Lanes<T>(T(1)), dot(VecLanes<3, T>(line * half<T>) - corner, front));
        const VecLanes<3, T> normals = select(gap_along(front) > gap_along(across), front, across);
        normals.store(block.normals);

        const Lanes<T> size = sqrt(dot(corner, corner)) + sqrt(max(dot(u, u), dot(v, v)));
        const Lanes<T> rounding = (size * tolerance::length(T(1)) + shape.rounding) * T(8);
        (-top_along(normals) - dot(VecLanes<3, T>(base), normals) - Lanes<T>::load(radii.data()) - rounding)
            .store(block.gaps.data());
        while (fenced != 0) {
            const std::size_t lane = pop_lane(fenced);
            block.gaps[lane] -= shape.reach(-block.normals.get(lane));
        }
    }

    /// The shortest way from each edge to the line.
    [[nodiscard]] GRAZE_INLINE static VecLanes<3, T> from_edge(const VecLanes<3, T>& start, const VecLanes<3, T>& edge,
                                                               const V& line) {
        const VecLanes<3, T> along(line);
        const T rate = T(1) / math::max(math::dot(line, line), std::numeric_limits<T>::min());
        const VecLanes<3, T> level = edge - along * (dot(edge, along) * rate);
        const VecLanes<3, T> guess = start + edge * clamped_ratio(-dot(start, level), dot(level, level));
        const VecLanes<3, T> offset = along * min(max(dot(guess, along) * rate, T(0)), T(1)) - start;
        return offset - edge * clamped_ratio(dot(offset, edge), dot(edge, edge));
    }

    V anchor_{};
    PartBits fenced_ = 0;
    std::array<Block, std::numeric_limits<PartBits>::digits / lane_count> blocks_;
};

}  // namespace GRAZE_NAMESPACE::detail
