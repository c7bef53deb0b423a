#pragma once

// Triangles that a search has found, set aside so that eight can be looked at in one step.

#include <graze/detail/geometry/fences.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Bit i stands for triangle i of a batch.
using FacetBits = std::uint32_t;

template <Scalar T>
class FacetBatch {
public:
    static constexpr std::size_t capacity = 32;

    struct Block {
        VecBlock<3, T> origins;
        std::array<VecBlock<3, T>, 2> axes;
    };

    /// Such a part borrows nothing, so it may outlive the call that hands it out.
    [[nodiscard]] GRAZE_INLINE static bool takes(const Part<3, T>& part) {
        return part.proxy.kind == CoreKind::Triangle && part.proxy.radius == T(0);
    }

    [[nodiscard]] std::size_t size() const { return labels_.size(); }
    [[nodiscard]] bool full() const { return labels_.full(); }
    [[nodiscard]] std::size_t block_count() const { return padded_to_lanes(size()) / lane_count; }
    [[nodiscard]] FacetBits all() const { return static_cast<FacetBits>((std::uint64_t{1} << size()) - 1); }

    /// The lanes to spare hold triangles without area.
    [[nodiscard]] const Block& block(std::size_t index) const { return blocks_[index]; }
    [[nodiscard]] const PartLabel& label(std::size_t index) const { return labels_[index]; }

    void clear() {
        labels_.clear();
        edge_flags_ = {};
        two_sided_ = 0;
        has_one_material_ = true;
    }

    GRAZE_INLINE void add(const Part<3, T>& part) {
        Block& block = blocks_[size() / lane_count];
        const std::size_t lane = size() % lane_count;
        if (lane == 0) {
            const VecLanes<3, T> zero(Vec<3, T>(T(0)));
            VecLanes<3, T>(part.proxy.origin).store(block.origins);
            zero.store(block.axes[0]);
            zero.store(block.axes[1]);
        }
        block.origins.set(lane, part.proxy.origin);
        block.axes[0].set(lane, part.proxy.axes[0]);
        block.axes[1].set(lane, part.proxy.axes[1]);
        sides_[size()] = part.adjacency.sides;
        edge_flags_[size() / lane_count] |= std::uint64_t{part.adjacency.bits} << (8 * lane);
        two_sided_ |= FacetBits{part.adjacency.sides == Sides::Both} << size();
        labels_.push_back(part.label);
        has_one_material_ &= part.label.material == labels_[0].material && part.label.owner == labels_[0].owner;
    }

    [[nodiscard]] GRAZE_INLINE Part<3, T> part(std::size_t index) const {
        const Block& block = blocks_[index / lane_count];
        const std::size_t lane = index % lane_count;
        Part<3, T> result({CoreKind::Triangle, block.origins.get(lane)}, labels_[index],
                          {static_cast<std::uint8_t>(edge_flags_[index / lane_count] >> (8 * lane)), sides_[index]});
        result.proxy.axes[0] = block.axes[0].get(lane);
        result.proxy.axes[1] = block.axes[1].get(lane);
        return result;
    }

    /// Bit i says whether triangle i of a block has this kind of edge there.
    [[nodiscard]] GRAZE_INLINE unsigned with_edge(std::size_t block, std::size_t edge, EdgeKind kind) const {
        constexpr std::uint64_t low_bits = 0x0101010101010101U;
        const std::uint64_t differences = (edge_flags_[block] >> (2 * edge)) ^ (low_bits * static_cast<unsigned>(kind));
        // The product gathers the low bit of each byte in the top byte.
        return static_cast<unsigned>((~(differences | differences >> 1U) & low_bits) * 0x0102040810204080U >> 56U);
    }

    /// Those of `facets` that no fence shows to be beyond `margin` of a body, whose middle is `center`.
    [[nodiscard]] GRAZE_KERNEL FacetBits within_reach(FacetBits facets, const ConvexProxy<3, T>& body,
                                                      const VecArg<3, T>& center, T margin) const {
        const T reach = margin + body.radius + tolerance::placement(margin + body.radius, math::max_abs(center)) * T(8);
        for (std::size_t index = 0; index < block_count(); ++index) {
            unsigned lanes = facets >> (index * lane_count) & 0xFFU;
            if (lanes == 0) continue;
            const Block& own = blocks_[index];
            const Fences<T> fences(VecLanes<3, T>(own.origins) - center, own.axes[0], own.axes[1],
                                   Fences<T>::unit(cross(VecLanes<3, T>(own.axes[0]), own.axes[1])), {});
            VecBlock<3, T> normals;
            std::array<T, lane_count> heights;
            fences.normals.store(normals);
            fences.heights.store(heights.data());
            while (lanes != 0) {
                const std::size_t lane = pop_lane(lanes);
                const Vec<3, T> normal = normals.get(lane);
                const T gap = math::dot(core_support(body, -normal) + (body.origin - center), normal) - heights[lane];
                facets &= ~(FacetBits{gap > reach} << (index * lane_count + lane));
            }
        }
        return facets;
    }

    [[nodiscard]] bool has_one_material() const { return has_one_material_; }
    [[nodiscard]] FacetBits two_sided() const { return two_sided_; }

private:
    std::array<Block, capacity / lane_count> blocks_;
    InlineVector<PartLabel, capacity> labels_;
    std::array<Sides, capacity> sides_;
    std::array<std::uint64_t, capacity / lane_count> edge_flags_{};  ///< A byte for each triangle.
    FacetBits two_sided_ = 0;
    bool has_one_material_ = true;  ///< And one owner.
};

}  // namespace GRAZE_NAMESPACE::detail
