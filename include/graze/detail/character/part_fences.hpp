#pragma once

// Most triangles near a character are never touched in its move, though their bounds and their planes are. So each gets
// a fence, and a cast that keeps to its own side of that skips the triangle.

#include <graze/detail/character/near_part.hpp>
#include <graze/detail/geometry/fences.hpp>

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
        const Fences<T> fences(columns[0], columns[1], columns[2], columns[3], line);
        fences.normals.store(block.normals);
        (-fences.heights - dot(VecLanes<3, T>(base), fences.normals) - Lanes<T>::load(radii.data()) -
         shape.rounding * T(8))
            .store(block.gaps.data());
        while (fenced != 0) {
            const std::size_t lane = pop_lane(fenced);
            block.gaps[lane] -= shape.reach(-block.normals.get(lane));
        }
    }

    V anchor_{};
    PartBits fenced_ = 0;
    std::array<Block, std::numeric_limits<PartBits>::digits / lane_count> blocks_;
};

}  // namespace GRAZE_NAMESPACE::detail
