#pragma once

// Graph colouring, as in Box2D v3: no two manifolds of one color share a dynamic body, so they can be solved at once in
// lanes. Each region has its own colors. Its blocks follow each other, by level and then by color.

#include <graze/detail/solver/islands.hpp>
#include <graze/detail/solver/manifold_block.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class BlockLayout {
public:
    explicit BlockLayout(std::pmr::memory_resource* memory)
        : blocks(memory),
          members(memory),
          taken_(memory),
          keys_(memory),
          tables_(memory),
          places_(memory),
          starts_(memory) {}

    Scratch<ManifoldBlock<N, T>> blocks;  ///< They are left unset.
    Scratch<std::uint32_t> members;       ///< For each lane of each block, its constraint or `no_index`.

    void arrange(const StepState<N, T>& step, const ConstraintScratch<N, T>& constraints, const Islands<N, T>& islands,
                 std::uint32_t level_count) {
        const std::uint32_t region_count = step.scratch.regions.size();
        level_count_ = level_count;
        taken_.resize_for_overwrite(step.row_count());
        keys_.resize_for_overwrite(constraints.all.size());
        tables_.resize_for_overwrite(region_count);
        starts_.resize_for_overwrite(region_count * level_count + 1);
        step.bottom_up([&](std::uint32_t region) {
            clear_colors(step.scratch.regions.rows_of(region, step.row_count()), constraints, region);
            tables_[region].color_count = assign_colors(constraints.all, constraints.of(region));
        });
        std::size_t size = 0;
        for (Table& table : tables_)
            table.first = std::exchange(size, size + std::size_t{table.color_count} * level_count * kinds);
        places_.resize_for_overwrite(size);
        step.for_each_region([&](std::uint32_t region) { count_lanes(constraints, islands, region); });

        std::uint32_t count = 0;
        for (std::size_t i = 0; i + 1 < starts_.size(); ++i) count += std::exchange(starts_[i], count);
        starts_.back() = count;
        blocks.clear();
        blocks.resize_for_overwrite(count);
        members.resize_for_overwrite(std::size_t{count} * width);
        step.for_each_region([&](std::uint32_t region) { fill_lanes(constraints.of(region), region); });
    }

    [[nodiscard]] GRAZE_INLINE IndexRun blocks_of(std::uint32_t region) const {
        return {starts_[region * level_count_], starts_[(region + 1) * level_count_]};
    }

    [[nodiscard]] GRAZE_INLINE IndexRun blocks_of(std::uint32_t region, std::uint32_t level) const {
        return {starts_[region * level_count_ + level], starts_[region * level_count_ + level + 1]};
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

    /// The part of `places_` that a region has.
    struct Table {
        std::size_t first;
        std::uint32_t color_count;
    };

    void clear_colors(IndexRun rows, const ConstraintScratch<N, T>& constraints, std::uint32_t region) {
        std::fill(taken_.data() + rows.first, taken_.data() + rows.end, Taken{});
        if (rows.first != rows.end) return;
        for (const Constraint<N, T>& constraint : constraints.in(region)) {
            for (const std::uint32_t row : constraint.rows) taken_[row] = {};
        }
    }

    /// Writes each into its key, and returns how many there are.
    std::uint32_t assign_colors(std::span<const Constraint<N, T>> constraints, IndexRun range) {
        std::uint32_t count = 0;
        for (std::size_t i = range.first; i < range.end; ++i) {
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

    /// Leaves the region's number of blocks at each level in `starts_`.
    void count_lanes(const ConstraintScratch<N, T>& constraints, const Islands<N, T>& islands, std::uint32_t region) {
        const std::uint32_t color_count = tables_[region].color_count;
        std::uint32_t* place = places_.data() + tables_[region].first;
        std::fill_n(place, std::size_t{color_count} * level_count_ * kinds, 0);
        const IndexRun range = constraints.of(region);
        for (std::size_t i = range.first; i < range.end; ++i) {
            if (keys_[i] == no_index) continue;
            const Constraint<N, T>& constraint = constraints.all[i];
            const std::uint32_t level = level_count_ > 1 ? islands.of(constraint.rows[1]).level : 0U;
            keys_[i] = (level * color_count + keys_[i]) * kinds + kind_of(constraint);
            ++place[keys_[i]];
        }
        std::uint32_t next = 0;
        for (std::uint32_t level = 0; level < level_count_; ++level) {
            const std::uint32_t first = next;
            for (std::uint32_t color = 0; color < color_count; ++color) {
                for (std::uint32_t kind = 0; kind < kinds; ++kind, ++place) next += std::exchange(*place, next);
                next = (next + width - 1) / width * width;
            }
            starts_[region * level_count_ + level] = (next - first) / width;
        }
    }

    void fill_lanes(IndexRun range, std::uint32_t region) {
        std::uint32_t* const places = places_.data() + tables_[region].first;
        std::uint32_t* const lanes = members.data() + std::size_t{blocks_of(region).first} * width;
        std::fill(lanes, members.data() + std::size_t{blocks_of(region).end} * width, no_index);
        for (std::uint32_t i = range.first; i < range.end; ++i) {
            if (keys_[i] != no_index) lanes[places[keys_[i]]++] = i;
        }
    }

    Scratch<Taken> taken_;           // By row.
    Scratch<std::uint32_t> keys_;    // By constraint: its level, color and kind.
    Scratch<Table> tables_;          // By region.
    Scratch<std::uint32_t> places_;  // By region and key: the next lane, counted from the region's first.
    Scratch<std::uint32_t> starts_;  // By region and level: the first block.
    std::uint32_t level_count_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
