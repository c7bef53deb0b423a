#pragma once

// The binned surface area heuristic: Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies" (2007).

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/math/tolerance.hpp>
#include <graze/spatial/box_block.hpp>
#include <optional>
#include <span>

namespace graze::detail {
inline namespace GRAZE_ISA {

/// A growing box in two registers: the first four planes of its entries, and the last four.
template <int N, Scalar T>
class BoxAccumulator {
public:
    GRAZE_INLINE void add(const BoxPlanes<N, T>& planes) {
        lower_ = min(lower_, Four::load(planes.data()));
        upper_ = max(upper_, Four::load(planes.data() + planes.size() - 4));
    }

    GRAZE_INLINE void add(const BoxAccumulator& other) {
        lower_ = min(lower_, other.lower_);
        upper_ = max(upper_, other.upper_);
    }

    [[nodiscard]] GRAZE_INLINE BoxPlanes<N, T> planes() const {
        std::array<T, 4> lower;
        std::array<T, 4> upper;
        lower_.store(lower.data());
        upper_.store(upper.data());
        if constexpr (N == 2) return {lower[0], lower[1], upper[2], upper[3]};
        else return {lower[0], lower[1], lower[2], upper[1], upper[2], upper[3]};
    }

private:
    using Four = Lanes<T, 4>;

    Four lower_ = unbounded<T>;
    Four upper_ = -unbounded<T>;
};

/// Divides entries by their `half_center` on one axis.
template <Scalar T>
struct SplitPlane {
    std::size_t axis = 0;
    T position{};
    T lower_share = half<T>;  ///< The surface of each side, as a share of the whole's.
    T upper_share = half<T>;
};

/// Finds the best of seven planes on each axis, judging by a sample of the entries.
template <int N, Scalar T>
class SplitFinder {
public:
    SplitFinder(std::span<const BoxEntry<N, T>> entries, std::size_t sample_limit)
        : entries_(entries), sample_count_(std::min(entries.size(), sample_limit)) {}

    /// Nothing if the centres coincide.
    [[nodiscard]] std::optional<SplitPlane<T>> find() {
        measure_centers();
        if (!(math::max_component(spread_) > tolerance::resolution<T>)) return std::nullopt;
        fill_bins();

        const T unit = T(1) / math::max_component(spread_);
        std::optional<SplitPlane<T>> best;
        T best_cost = unbounded<T>;
        for (std::size_t axis = 0; axis < N; ++axis) {
            const Side lower = sweep<true>(axis, unit);
            const Side upper = sweep<false>(axis, unit);
            const auto divides = (lower.leaves > T(0)) & (upper.leaves > T(0));
            const Lanes<T> costs =
                select(divides, lower.surface * lower.leaves + upper.surface * upper.leaves, unbounded<T>);
            const T cost = spread_min(costs).first();
            if (!(cost < best_cost)) continue;
            best_cost = cost;
            best = plane_after(axis, static_cast<std::size_t>(std::countr_zero((costs <= cost).bits())), lower, upper);
        }
        return best;
    }

private:
    static constexpr std::size_t bin_count = lane_count;

    /// In lane i, what lies on one side of the plane after bin i.
    struct Side {
        Lanes<T> surface;
        Lanes<T> leaves;
    };

    // Steps of the golden ratio cover the entries evenly, whatever period their order has.
    [[nodiscard]] GRAZE_INLINE const BoxEntry<N, T>& sample(std::size_t index) const {
        if (sample_count_ == entries_.size()) return entries_[index];
        const std::uint64_t fraction = std::uint64_t{index} * 0x9E3779B9U & UINT32_MAX;
        return entries_[static_cast<std::size_t>(fraction * entries_.size() >> 32U)];
    }

    void measure_centers() {
        auto centers = Aabb<N, T>::nothing();
        for (std::size_t i = 0; i < sample_count_; ++i) centers = centers.merged(sample(i).half_center());
        least_ = centers.min;
        spread_ = centers.max - centers.min;
    }

    void fill_bins() {
        const Vec<N, T> scale = T(bin_count) / math::max(spread_, Vec<N, T>(tolerance::resolution<T>));
        for (std::size_t i = 0; i < sample_count_; ++i) {
            const BoxEntry<N, T>& entry = sample(i);
            const Vec<N, T> place = (entry.half_center() - least_) * scale;
            GRAZE_UNROLL
            for (std::size_t axis = 0; axis < N; ++axis) {
                const auto bin = std::min(static_cast<unsigned>(static_cast<int>(at(place, axis))), 7U);
                bins_[axis][bin].add(entry.planes);
                ++counts_[axis][bin];
            }
        }
    }

    /// Lengths count in `unit`s and are capped, which keeps surfaces in range at any scale.
    template <bool Lower>
    [[nodiscard]] GRAZE_INLINE Side sweep(std::size_t axis, T unit) const {
        BoxBlock<N, T> boxes;
        std::array<T, bin_count> leaves;
        BoxAccumulator<N, T> box;
        std::uint32_t count = 0;
        const std::uint32_t leaf_size = sample_count_ == entries_.size() ? lane_count : 1;
        GRAZE_UNROLL
        for (std::size_t step = 0; step < bin_count; ++step) {
            const std::size_t lane = Lower ? step : bin_count - 1 - step;
            if (Lower || step > 0) {
                box.add(bins_[axis][Lower ? lane : lane + 1]);
                count += counts_[axis][Lower ? lane : lane + 1];
            }
            boxes.set(lane, box.planes(), 0);
            leaves[lane] = T(static_cast<int>(leaf_size == 1 ? count : (count + lane_count - 1) / lane_count));
        }
        const auto extent = [&](std::size_t along) {
            const Lanes<T> length = boxes.upper(along) * half<T> - boxes.lower(along) * half<T>;
            return min(max(length, T(0)) * unit, T(256)) + constant<T>(0x1p-10);
        };
        if constexpr (N == 2) return {extent(0) + extent(1), Lanes<T>::load(leaves.data())};
        else return {extent(0) * (extent(1) + extent(2)) + extent(1) * extent(2), Lanes<T>::load(leaves.data())};
    }

    [[nodiscard]] SplitPlane<T> plane_after(std::size_t axis, std::size_t bin, const Side& lower,
                                            const Side& upper) const {
        std::array<T, bin_count> below;
        std::array<T, bin_count> above;
        lower.surface.store(below.data());
        upper.surface.store(above.data());
        return {.axis = axis,
                .position = at(least_, axis) + at(spread_, axis) * (T(static_cast<int>(bin) + 1) / T(bin_count)),
                .lower_share = below[bin] / below.back(),
                .upper_share = above[bin] / below.back()};
    }

    std::span<const BoxEntry<N, T>> entries_;
    std::size_t sample_count_;
    Vec<N, T> least_{};
    Vec<N, T> spread_{};
    std::array<std::array<BoxAccumulator<N, T>, bin_count>, std::size_t{N}> bins_;
    std::array<std::array<std::uint32_t, bin_count>, std::size_t{N}> counts_{};
};

/// Moves the entries that pass `test` to the front, and returns how many they are. It does not branch on the test, and
/// unlike `std::partition` it leaves the same order with every standard library.
template <int N, Scalar T>
GRAZE_INLINE std::size_t partition_entries(std::span<BoxEntry<N, T>> entries,
                                           const std::predicate<BoxEntry<N, T>> auto& test) {
    BoxEntry<N, T>* boundary = entries.data();
    for (BoxEntry<N, T>& entry : entries) {
        const bool passes = test(entry);
        std::swap(entry, *boundary);
        boundary += passes ? 1 : 0;
    }
    return static_cast<std::size_t>(boundary - entries.data());
}

/// Exchanges entries until the few `chosen` ones have the least of `half_center(axis) * sign` among both lists.
template <int N, Scalar T>
void choose_least(std::span<BoxEntry<N, T>> chosen, std::span<BoxEntry<N, T>> others, std::size_t axis, T sign) {
    const auto key = [&](const BoxEntry<N, T>& entry) { return entry.half_center(axis) * sign; };
    const auto find_worst = [&] {
        BoxEntry<N, T>* worst = chosen.data();
        for (BoxEntry<N, T>& entry : chosen) worst = key(entry) > key(*worst) ? &entry : worst;
        return worst;
    };
    BoxEntry<N, T>* worst = find_worst();
    T bar = key(*worst);
    for (BoxEntry<N, T>& entry : others) {
        if (!(key(entry) < bar)) continue;
        std::swap(entry, *worst);
        worst = find_worst();
        bar = key(*worst);
    }
}

}  // namespace GRAZE_ISA
}  // namespace graze::detail
