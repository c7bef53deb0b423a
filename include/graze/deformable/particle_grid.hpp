#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <graze/core/function_ref.hpp>
#include <graze/core/result.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/simd/vec_lanes.hpp>
#include <initializer_list>

namespace GRAZE_NAMESPACE {

/// Finds the particles within a fixed radius of each other, or of a point. It is built anew each frame, which allocates
/// only for more particles than ever before. Queries allocate nothing, and may run on many threads at once.
/// They name particles by their index in the input, and their visitors may return false to stop.
///
/// It is a spatial hash. Particles are sorted by a hash of their cell that is linear in its coordinates. So the cells
/// of a row lie side by side, and the rows around a cell are at the same offsets everywhere: the search streams through
/// memory.
template <int N, Scalar T>
class ParticleGrid {
public:
    static constexpr std::size_t max_size = std::size_t{1} << 28U;

    ParticleGrid() : ParticleGrid(detail::default_memory()) {}
    explicit ParticleGrid(std::pmr::memory_resource* memory)
        : staged_(memory), slots_(memory), starts_(memory), ids_(memory), coordinates_(memory) {}

    // Moving copies, so a grid that was moved from still works.
    ParticleGrid(const ParticleGrid&) = default;
    ParticleGrid& operator=(const ParticleGrid&) = default;
    ~ParticleGrid() = default;

    /// Copies the positions, of which there may be none, and returns how many. Fails, and changes nothing, past
    /// `max_size`, on a radius that is not positive, on a value that is NaN or beyond `max_coordinate`, and on a
    /// particle more than 2^40 radii from the origin.
    template <PointRange<N> Points = std::initializer_list<Vec<N, T>>>
    Result<std::size_t> build(Points&& positions, T radius) {
        staged_.clear();
        const Error past_limit(ErrorCode::TooLarge, "point {} is past the limit of a grid, max_size", max_size);
        if (const auto error = detail::append_points<N, T>(staged_, positions, max_size, past_limit)) return *error;
        if (const std::optional<Error> error = find_shape_error(radius)) return *error;
        radius_ = radius;
        sort_into_slots();
        return size();
    }

    [[nodiscard]] std::size_t size() const { return ids_.size(); }
    [[nodiscard]] T radius() const { return radius_; }

    /// Calls `visit(a, b)` once for each two particles that are at most the radius apart, with `a < b`.
    void for_each_pair(std::invocable<std::uint32_t, std::uint32_t> auto&& visit) const {
        for (std::uint32_t sorted_index = 0; sorted_index < size(); ++sorted_index) {
            const Vec<N, T> center = position(sorted_index);
            const std::uint32_t slot = slot_of(center);
            const auto pair = [&, id = ids_[sorted_index]](std::uint32_t other) {
                return detail::visit_and_continue(visit, std::min(id, other), std::max(id, other));
            };
            // The half of the cells around that come later finds each pair once.
            if (!scan_slots(center, sorted_index + 1, slot, (slot + 1) & mask_, pair)) return;
            for (const std::uint32_t row : rows_) {
                if (!scan_row(center, slot + row, pair)) return;
            }
        }
    }

    /// Calls `visit(index)` for each particle that is at most the radius from `point`, even one that is at it.
    void for_each_neighbor(const Vec<N, T>& point, std::invocable<std::uint32_t> auto&& visit) const {
        if (ids_.empty() || !math::is_within(point, max_extent(radius_) + radius_ + radius_)) return;
        const auto found = [&](std::uint32_t id) { return detail::visit_and_continue(visit, id); };
        const std::uint32_t slot = slot_of(point);
        if (!scan_row(point, slot, found)) return;
        for (const std::uint32_t row : rows_) {
            if (!scan_row(point, slot + row, found) || !scan_row(point, slot - row, found)) return;
        }
    }

private:
    /// How far from the origin a particle may be. Within 2^40 cells, a double still resolves a small fraction of a
    /// cell.
    static T max_extent(T radius) {
        if constexpr (std::same_as<T, Fixed>) return math::min(max_coordinate<T>, radius * T(1 << 20) * T(1 << 20));
        else return math::min(max_coordinate<T>, radius * T(0x1p40));
    }

    [[nodiscard]] std::optional<Error> find_shape_error(T radius) const {
        if (!math::is_finite(radius)) return Error(ErrorCode::NotFinite, "the radius is NaN or infinite");
        if (radius <= T(0)) return Error(ErrorCode::BadArgument, "the radius must be positive");
        if (radius < detail::tolerance::resolution<T> || radius > max_coordinate<T>) {
            return Error(ErrorCode::OutOfRange, "the radius is too short for the scalar, or beyond max_coordinate");
        }
        const T limit = max_extent(radius);
        for (std::size_t i = 0; i < staged_.size(); ++i) {
            if (math::is_within(staged_[i], limit)) continue;
            return detail::find_bad_point<N, T>({staged_.data(), i + 1})
                .value_or(Error(ErrorCode::OutOfRange, "point {} is more than 2^40 radii from the origin", i));
        }
        return std::nullopt;
    }

    /// Only the low bits count. The bias makes the coordinate positive, so that dividing rounds it down.
    [[nodiscard]] GRAZE_INLINE std::uint32_t cell_of(T coordinate) const {
        if constexpr (std::same_as<T, Fixed>) {
            return static_cast<std::uint32_t>((coordinate.raw() + (std::int64_t{1} << 60U)) / radius_.raw());
        } else {
            return static_cast<std::uint32_t>(static_cast<std::int64_t>(double{coordinate} * cells_per_unit_ + 0x1p42));
        }
    }

    [[nodiscard]] GRAZE_INLINE std::uint32_t slot_of(const Vec<N, T>& point) const {
        std::uint32_t slot = cell_of(point.x) + cell_of(point.y) * rows_[0];
        if constexpr (N == 3) slot += cell_of(point.z) * rows_[1];
        return slot & mask_;
    }

    [[nodiscard]] GRAZE_INLINE const T* column(int axis) const {
        return coordinates_.data() + static_cast<std::size_t>(axis) * size();
    }

    [[nodiscard]] GRAZE_INLINE Vec<N, T> position(std::size_t sorted_index) const {
        return detail::generate<Vec<N, T>>([&](int axis) { return column(axis)[sorted_index]; });
    }

    /// Rows step through the table by irrational fractions of it (the golden ratio in 2D, and powers of the plastic
    /// number in 3D), which spreads any block of them evenly, and keeps the cells around any one in different slots.
    void choose_hash(std::size_t count) {
        // Enough that the rows around a cell never overlap in the table.
        constexpr std::uint64_t min_slots = 1024;
        const std::uint64_t slot_count = std::bit_ceil(std::max<std::uint64_t>(2 * count, min_slots));
        const auto step = [slot_count](std::uint64_t fraction) {
            return static_cast<std::uint32_t>(slot_count * fraction >> 32U) | 1U;
        };
        mask_ = static_cast<std::uint32_t>(slot_count - 1);
        if constexpr (N == 2) {
            rows_ = {step(0x9E3779B9)};
        } else {
            const std::uint32_t y = step(0xC13FA9A9);
            const std::uint32_t z = step(0x91E10DA5);
            rows_ = {y, z, z + y, z - y};
        }
        constexpr double radius_per_cell = 1 - 0x1p-8;
        // Cells are a little wider than the radius, so that rounding never puts neighbors two cells apart.
        if constexpr (std::floating_point<T>) cells_per_unit_ = radius_per_cell / double{radius_};
    }

    /// A counting sort.
    void sort_into_slots() {
        const std::size_t count = staged_.size();
        choose_hash(count);
        starts_.clear();
        starts_.resize(std::size_t{mask_} + 2, 0);
        slots_.resize_for_overwrite(count);
        for (std::size_t i = 0; i < count; ++i) ++starts_[slots_[i] = slot_of(staged_[i])];
        std::uint32_t total = 0;
        for (std::uint32_t& start : starts_) start = total += start;

        ids_.resize_for_overwrite(count);
        for (auto i = static_cast<std::uint32_t>(count); i-- > 0;) ids_[--starts_[slots_[i]]] = i;
        coordinates_.resize(N * count + detail::lane_count);
        for (std::size_t sorted_index = 0; sorted_index < count; ++sorted_index) {
            for (std::size_t axis = 0; axis < N; ++axis) {
                coordinates_[axis * count + sorted_index] = detail::at(staged_[ids_[sorted_index]], axis);
            }
        }
    }

    /// A bit for each of the eight particles from `first` that is within the radius; those past `end` may be wrong.
    [[nodiscard]] GRAZE_INLINE unsigned within(const Vec<N, T>& center, std::uint32_t first,
                                               [[maybe_unused]] std::uint32_t end) const {
        if constexpr (std::same_as<T, Fixed>) {
            unsigned bits = 0;
            for (std::uint32_t lane = 0; lane < detail::lane_count && first + lane < end; ++lane) {
                bits |= unsigned{detail::length_key(position(first + lane) - center) <= detail::length_key(radius_)}
                        << lane;
            }
            return bits;
        } else {
            const auto load = [&](int axis) { return detail::Lanes<T>::load(column(axis) + first); };
            const auto offset = detail::VecLanes<N, T>(load(0), load(1), load(N - 1)) - detail::VecLanes<N, T>(center);
            return (dot(offset, offset) <= radius_ * radius_).bits();
        }
    }

    /// Visits the neighbors among the sorted particles from `begin` up to `end`. Gathering the answers first spares
    /// branches.
    GRAZE_INLINE bool scan(const Vec<N, T>& center, std::uint32_t begin, std::uint32_t end, const auto& visit) const {
        for (; begin < end; begin += 64) {
            const std::uint32_t count = std::min(end - begin, 64U);
            std::uint64_t hits = 0;
            for (std::uint32_t i = 0; i < count; i += 8) hits |= std::uint64_t{within(center, begin + i, end)} << i;
            for (hits &= UINT64_MAX >> (64 - count); hits != 0;) {
                if (!visit(ids_[begin + detail::pop_lane(hits)])) return false;
            }
        }
        return true;
    }

    /// From the particle `begin` in the slot `first` to the end of the slot `last`, which may be round the table's end.
    GRAZE_INLINE bool scan_slots(const Vec<N, T>& center, std::uint32_t begin, std::uint32_t first, std::uint32_t last,
                                 const auto& visit) const {
        for (bool wraps = last < first;; wraps = false, begin = 0) {
            if (!scan(center, begin, starts_[(wraps ? mask_ : last) + 1], visit)) return false;
            if (!wraps) return true;
        }
    }

    /// A slot and those on either side.
    GRAZE_INLINE bool scan_row(const Vec<N, T>& center, std::uint32_t center_slot, const auto& visit) const {
        const std::uint32_t first = (center_slot - 1) & mask_;
        return scan_slots(center, starts_[first], first, (center_slot + 1) & mask_, visit);
    }

    // Used while building.
    detail::Array<Vec<N, T>> staged_;
    detail::Array<std::uint32_t> slots_;

    detail::Array<std::uint32_t> starts_;  ///< The first sorted particle of each slot, and one more for the end.
    detail::Array<std::uint32_t> ids_;     ///< In sorted order.
    detail::Array<T> coordinates_;         ///< Sorted, one axis after the other, and padding for the last lanes.
    std::array<std::uint32_t, N == 2 ? 1 : 4> rows_{};  ///< The offsets of half of the rows around a cell.
    std::uint32_t mask_ = 0;
    T radius_{};
    std::conditional_t<std::floating_point<T>, double, T> cells_per_unit_{};  ///< Unused for `Fixed`.
};

GRAZE_ALIASES(ParticleGrid);

}  // namespace GRAZE_NAMESPACE
