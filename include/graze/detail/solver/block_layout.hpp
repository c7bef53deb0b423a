#pragma once

// Graph colouring, as in Box2D v3: no two manifolds of one color share a dynamic body, so they can be solved at once,
// in lanes and on threads. The colors fix the order, so the bits are the same however the work is shared out.

#include <graze/detail/solver/islands.hpp>
#include <graze/detail/solver/manifold_block.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class BlockLayout {
public:
    /// Some blocks of one level.
    struct Color {
        std::uint32_t first;
        std::uint32_t count;
        std::uint8_t level;
    };

    explicit BlockLayout(std::pmr::memory_resource* memory)
        : blocks(memory), members(memory), colors(memory), taken_(memory), keys_(memory), places_(memory) {}

    Scratch<ManifoldBlock<N, T>> blocks;  ///< They are left unset.
    Scratch<std::uint32_t> members;       ///< For each lane of each block, its constraint or `no_index`.
    Scratch<Color> colors;                ///< In the order of their levels.

    void arrange(std::span<const Constraint<N, T>> constraints, const Islands<N, T>& islands, std::size_t row_count) {
        const std::uint32_t color_count = assign_colors(constraints, row_count);
        places_.clear();
        for (std::size_t i = 0; i < constraints.size(); ++i) {
            if (keys_[i] == no_index) continue;
            const std::uint32_t group = islands.of(constraints[i].rows[1]).level * color_count + keys_[i];
            if (group * kinds >= places_.size()) places_.resize(std::size_t{group + 1} * kinds, 0);
            keys_[i] = group * kinds + kind_of(constraints[i]);
            ++places_[keys_[i]];
        }
        colors.clear();
        std::uint32_t count = 0;
        for (std::size_t group = 0; group * kinds < places_.size(); ++group) {
            std::uint32_t next = count * width;
            for (std::uint32_t& place : std::span(places_).subspan(group * kinds, kinds))
                next += std::exchange(place, next);
            const std::uint32_t size = (next + width - 1) / width - count;
            if (size > 0) colors.push_back({count, size, static_cast<std::uint8_t>(group / color_count)});
            count += size;
        }
        blocks.clear();
        blocks.resize_for_overwrite(count);
        members.clear();
        members.resize(std::size_t{count} * width, no_index);
        for (std::uint32_t i = 0; i < constraints.size(); ++i) {
            if (keys_[i] != no_index) members[places_[keys_[i]]++] = i;
        }
    }

private:
    static constexpr auto width = static_cast<std::uint32_t>(block_width<T>);

    static constexpr auto max_points = static_cast<std::uint32_t>(max_contact_points<N>);
    static constexpr std::uint32_t kinds = 2 * max_points;

    /// The order within a color. A block takes as long as its longest lane, and little time if no lane bears a load.
    [[nodiscard]] GRAZE_INLINE static std::uint32_t kind_of(const Constraint<N, T>& constraint) {
        const std::uint32_t kind = max_points - constraint.point_count;
        return kind ^ (kinds - 1) * static_cast<std::uint32_t>(constraint.nearness == Nearness::Touching);
    }

    /// The colors of a body.
    struct Taken {
        static constexpr std::uint32_t bit_count = 32;

        std::uint32_t bits = 0;
        std::uint32_t next = bit_count;  ///< Those beyond the bits are handed out in order, and this one is free.
    };

    /// Writes each into its key, and returns how many there are.
    std::uint32_t assign_colors(std::span<const Constraint<N, T>> constraints, std::size_t row_count) {
        taken_.clear();
        taken_.resize(row_count);
        keys_.resize_for_overwrite(constraints.size());
        std::uint32_t count = 0;
        for (std::size_t i = 0; i < constraints.size(); ++i) {
            keys_[i] = no_index;
            if (constraints[i].point_count == 0) continue;
            Taken& b = taken_[constraints[i].rows[1]];
            Taken& a = constraints[i].rows[0] == 0 ? b : taken_[constraints[i].rows[0]];
            auto color = static_cast<std::uint32_t>(std::countr_one(a.bits | b.bits));
            if (color < Taken::bit_count) {
                a.bits |= 1U << color;
                b.bits |= 1U << color;
            } else {
                color = std::max(a.next, b.next);
                a.next = b.next = color + 1;
            }
            keys_[i] = color;
            count = std::max(count, color + 1);
        }
        return count;
    }

    Scratch<Taken> taken_;           // By row.
    Scratch<std::uint32_t> keys_;    // By constraint: its level, color and kind.
    Scratch<std::uint32_t> places_;  // By key: the next lane.
};

}  // namespace GRAZE_NAMESPACE::detail
