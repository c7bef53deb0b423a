#pragma once

// Writes the samples and holes of a height field, for its builder and for its edits alike.

#include <algorithm>
#include <graze/core/error.hpp>
#include <graze/detail/math/checksum.hpp>
#include <graze/detail/shapes/height_walk.hpp>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The nearest whole number of steps.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE std::int32_t steps_to(T height, T height_step) {
    return static_cast<std::int32_t>(math::floor(height / height_step + half<T>));
}

/// Why heights from `lowest` to `highest` cannot be stored with this `height_step`, if they cannot.
template <Scalar T>
[[nodiscard]] std::optional<Error> find_step_error(T lowest, T highest, T height_step) {
    // Further from zero, a float that is a whole number of steps could round to another number of them.
    constexpr std::int32_t max_steps = 1 << 21;
    constexpr std::int32_t max_span = UINT16_MAX;
    if (height_step == T(0)) return {};
    const T reach = math::max(-lowest, highest);
    if (reach / T(max_steps) > height_step || reach / height_step > T(max_steps))
        return Error(ErrorCode::OutOfRange, "a height is more than {} times the height step", std::size_t{max_steps});
    const std::int32_t span = steps_to(highest, height_step) - steps_to(lowest, height_step);
    if (span <= max_span) return {};
    return Error(ErrorCode::OutOfRange, "the heights span {} steps, and 16 bits hold {}",
                 static_cast<std::size_t>(span), std::size_t{max_span});
}

/// Only the two `unshare` functions allocate, and they change nothing that a query can see. So an edit that calls them
/// first is whole or absent if the memory resource throws.
template <Scalar T>
class HeightWriter {
public:
    explicit HeightWriter(HeightTree<T>& field) : field_(field), grid_(field.grid) {}

    /// Takes the memory for writing the corners of these cells.
    void unshare_samples(const GridRange& cells) const {
        for_each_page(cells, [&](HeightPage<T>& page, const HeightPatch<T>& patch) {
            if (page.heights.unshared() != nullptr || page.steps.unshared() != nullptr) return;
            const std::size_t count = sample_count(patch) + lane_count;
            if (grid_.height_step == T(0)) page.heights = SharedArray<T>(count, T(0), grid_.memory);
            else page.steps = SharedArray<std::uint16_t>(count, 0, grid_.memory);
        });
    }

    /// Takes the memory for opening or closing a cell.
    void unshare_hole(GridPoint cell) const {
        for_each_page({cell, cell}, [&](HeightPage<T>& page, const HeightPatch<T>& patch) {
            if (page.holes.unshared() == nullptr)
                page.holes = SharedArray<std::uint8_t>(sample_count(patch) / 8 + 1, 0, grid_.memory);
        });
    }

    /// `heights` go along x from `first`, into every page that holds them. The checksum is left to the caller.
    void write_row(GridPoint first, std::span<const T> heights) const {
        const GridPoint last{first.x + static_cast<std::int32_t>(heights.size()) - 1, first.z};
        for_each_page(grid_.cells_around({first, last}), [&](HeightPage<T>& page, const HeightPatch<T>& patch) {
            const GridPoint start{std::max(first.x, patch.first.x), first.z};
            const std::ptrdiff_t count = std::min(last.x, patch.end.x) - start.x + 1;
            const T* const source = heights.data() + (start.x - first.x);
            if (T* const plain = page.heights.unshared()) {
                std::copy_n(source, count, plain + patch.index_of(start));
                return;
            }
            std::uint16_t* const steps = page.steps.unshared() + patch.index_of(start);
            for (std::ptrdiff_t i = 0; i < count; ++i)
                steps[i] = static_cast<std::uint16_t>(steps_to(source[i], grid_.height_step));
        });
    }

    void write_hole(GridPoint cell, bool is_open) const {
        if (grid_.is_hole(cell) == is_open) return;
        const auto index = static_cast<std::size_t>(grid_.patch_at(cell).index_of(cell));
        grid_.pages.unshared(grid_.page_of(cell)).holes.unshared()[index / 8] ^=
            static_cast<std::uint8_t>(1U << index % 8);
        const std::uint64_t item = Checksum::of(grid_.part_of(cell));
        field_.checksum += is_open ? item : 0 - item;
    }

    /// What these samples add to the checksum.
    [[nodiscard]] std::uint64_t checksum_of(const GridRange& samples) const {
        std::uint64_t sum = 0;
        for_each_page(grid_.cells_around(samples), [&](HeightPage<T>& /*page*/, const HeightPatch<T>& patch) {
            // A sample on a border counts in the later page.
            const GridPoint last{patch.end.x - int{patch.end.x < grid_.cells.x},
                                 patch.end.z - int{patch.end.z < grid_.cells.z}};
            const GridRange own{{std::max(samples.first.x, patch.first.x), std::max(samples.first.z, patch.first.z)},
                                {std::min(samples.last.x, last.x), std::min(samples.last.z, last.z)}};
            own.for_each(
                [&](GridPoint at) { sum += Checksum::of(at.z * (grid_.cells.x + 1) + at.x, patch.height(at)); });
        });
        return sum;
    }

    /// After the pyramid has changed. The envelope gets room for the field to grow by its own height, or by a sixteenth
    /// of its side if that is more.
    void fit_bounds(bool moves_envelope) const {
        const auto [lowest, highest] = field_.pyramid.whole_range();
        const Vec<2, T> sides = grid_.spacing * Vec<2, T>(T(grid_.cells.x), T(grid_.cells.z));
        field_.bounds = {{T(0), lowest, T(0)}, {sides.x, highest, sides.y}};
        field_.reach = math::max(math::max_abs(field_.bounds.min), math::max_abs(field_.bounds.max));
        if (!moves_envelope) return;
        const T room = math::max(highest - lowest, math::max_component(sides) / T(16));
        field_.envelope = {{T(0), lowest - room, T(0)}, {sides.x, highest + room, sides.y}};
    }

private:
    static std::size_t sample_count(const HeightPatch<T>& patch) {
        return static_cast<std::size_t>(patch.index_of(patch.end)) + 1;
    }

    void for_each_page(const GridRange& cells, const std::invocable<HeightPage<T>&, HeightPatch<T>> auto& visit) const {
        constexpr int bits = HeightGrid<T>::page_bits;
        cells.coarser(bits).for_each([&](GridPoint page) {
            const GridPoint cell{page.x << bits, page.z << bits};
            visit(grid_.pages.unshared(grid_.page_of(cell)), grid_.patch_at(cell));
        });
    }

    HeightTree<T>& field_;
    HeightGrid<T>& grid_;
};

}  // namespace GRAZE_NAMESPACE::detail
