#pragma once

// Nested dissection of a step (George, 1973). The bodies are halved in space again and again, and each leaf of that
// tree gets rows that follow each other. A manifold belongs to the lowest region that holds both its bodies. So a
// thread solves a whole subtree in its own cache, and threads share only the few bodies along a cut.
//
// The tree does not depend on the threads, so the bits are the same on any number of them.

#include <atomic>
#include <graze/core/executor.hpp>
#include <graze/detail/core/ascending.hpp>
#include <graze/detail/core/scratch.hpp>
#include <graze/detail/solver/solver_bodies.hpp>
#include <graze/world/reports.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Rows, constraints or blocks that follow each other.
struct IndexRun {
    std::uint32_t first;
    std::uint32_t end;
};

/// A region is numbered after its first half and before its second, so the leaves are the even ones.
template <int N, Scalar T>
class Regions {
public:
    explicit Regions(std::pmr::memory_resource* memory)
        : sites_(memory), halved_(memory), coordinates_(memory), rows_(memory) {}

    [[nodiscard]] GRAZE_INLINE std::uint32_t size() const { return (2U << height_) - 1; }

    /// Sorts the dynamic bodies that are awake into regions.
    void arrange(const SolverBodies<N, T>& bodies, std::span<const WorldContact<N, T>> contacts, ExecutorRef executor) {
        height_ = 0;
        rows_.clear();
        if (bodies.awake().size() < 2 * least_leaf_size) return;
        // Bodies that seldom meet are divided as they are listed, which keeps them in their order in memory.
        const bool is_spatial = estimate_meetings(bodies, contacts) * 8 > bodies.awake().size();
        const std::uint32_t count = list_sites(bodies);
        while (height_ < max_height && count >> (height_ + 1) >= least_leaf_size) ++height_;
        leaf_size_ = count >> height_;
        if (is_spatial) dissect(count, executor);
    }

    /// The row of a body, from its rank among the dynamic ones that are awake. Both count from 1.
    [[nodiscard]] GRAZE_INLINE std::uint32_t row_of(std::uint32_t rank) const {
        return rank < rows_.size() ? rows_[rank] : rank;
    }

    /// The region of a manifold, in a tree of more than one. Bodies that have woken since `arrange` belong to the last
    /// leaf.
    [[nodiscard]] GRAZE_INLINE std::uint32_t between(const std::array<std::uint32_t, 2>& rows) const {
        const std::uint32_t a = leaf_of(rows[0] == 0 ? rows[1] : rows[0]);
        const auto height = static_cast<std::uint32_t>(std::bit_width(a ^ leaf_of(rows[1])));
        return region_at(a >> height, height);
    }

    /// A region that is no leaf has no rows of its own.
    [[nodiscard]] GRAZE_INLINE IndexRun rows_of(std::uint32_t region, std::uint32_t row_count) const {
        const std::uint32_t first = 1 + region / 2 * leaf_size_;
        if (region % 2 != 0) return {first, first};
        return {first, region + 1 == size() ? row_count : first + leaf_size_};
    }

    /// Visits each region after those inside it, on any thread. No two that are visited at once share a body.
    /// Whoever finishes the second half of a region goes on to it. The root stays in the cache of the calling thread.
    void bottom_up(ExecutorRef executor, FunctionRef<void(std::uint32_t)> visit) const {
        if (height_ == 0) return visit(0);
        std::array<std::atomic<bool>, std::size_t{1} << max_height> is_half_done{};
        executor.parallel_for(std::size_t{1} << height_, 1, [&](std::size_t begin, std::size_t end, std::size_t) {
            for (auto leaf = static_cast<std::uint32_t>(begin); leaf < end; ++leaf) {
                visit(region_at(leaf, 0));
                for (std::uint32_t height = 1; height < height_; ++height) {
                    const std::uint32_t region = region_at(leaf >> height, height);
                    if (!is_half_done[region / 2].exchange(true, std::memory_order_acq_rel)) break;
                    visit(region);
                }
            }
        });
        visit(region_at(0, height_));
    }

    GRAZE_INLINE void in_any_order(ExecutorRef executor, const std::invocable<std::uint32_t> auto& visit) const {
        executor.parallel_for(size(), 1, [&](std::size_t begin, std::size_t end, std::size_t) {
            for (std::size_t region = begin; region < end; ++region) visit(static_cast<std::uint32_t>(region));
        });
    }

private:
    /// A pass over this many bodies takes about ten microseconds. Less is not worth handing to a thread.
    static constexpr std::uint32_t least_leaf_size = (N == 2 ? 1024 : 256) / (std::same_as<T, Fixed> ? 8 : 1);

    /// Two leaves each for sixteen threads. Passes over the bodies follow the rows of all leaves at once, which the
    /// processor can prefetch only for so many.
    static constexpr std::uint32_t max_height = 5;

    struct Site {
        std::array<T, std::size_t{N}> position;
        std::uint32_t rank;
    };

    [[nodiscard]] GRAZE_INLINE static std::uint32_t region_at(std::uint32_t place, std::uint32_t height) {
        return ((2 * place + 1) << height) - 1;
    }

    [[nodiscard]] GRAZE_INLINE std::uint32_t leaf_of(std::uint32_t row) const {
        return std::min((row - 1) / leaf_size_, (1U << height_) - 1);
    }

    /// About how many of the contacts are between two dynamic bodies that are awake.
    [[nodiscard]] static std::size_t estimate_meetings(const SolverBodies<N, T>& bodies,
                                                       std::span<const WorldContact<N, T>> contacts) {
        const auto has_row = [&](ColliderId id) {
            const std::uint32_t slot = bodies.slot_of(id);
            return slot != no_index && bodies[slot].is_dynamic() && !bodies[slot].is_asleep();
        };
        constexpr std::size_t sample_size = 64;
        std::size_t count = 0;
        for (std::size_t i = 0; i < sample_size && !contacts.empty(); ++i) {
            const WorldContact<N, T>& contact = contacts[sampled(i, sample_size, contacts.size())];
            count += has_row(contact.a) && has_row(contact.b) ? 1U : 0U;
        }
        return contacts.size() / sample_size * count;
    }

    /// Spreads a sample over `count` items, unevenly enough that no lattice of bodies has its period.
    [[nodiscard]] static std::size_t sampled(std::size_t i, std::size_t sample_size, std::size_t count) {
        constexpr std::uint64_t prime = 7919;
        return static_cast<std::size_t>((std::uint64_t{i} * count + i * prime % count) / sample_size);
    }

    /// Returns their number.
    std::uint32_t list_sites(const SolverBodies<N, T>& bodies) {
        sites_.resize_for_overwrite(bodies.awake().size());
        std::uint32_t count = 0;
        for (const std::uint32_t slot : bodies.awake()) {
            sites_[count] = {array_of(bodies[slot].body.center()), count + 1};
            count += bodies[slot].is_dynamic() ? 1U : 0U;
        }
        return count;
    }

    GRAZE_NOINLINE void dissect(std::uint32_t count, ExecutorRef executor) {
        halved_.resize_for_overwrite(count);
        coordinates_.resize_for_overwrite(count);
        rows_.resize_for_overwrite(count + 1);
        for (std::uint32_t height = height_; height > 0; --height) {
            const std::size_t parts = std::size_t{1} << (height_ - height);
            const std::size_t part_size = std::size_t{leaf_size_} << height;
            executor.parallel_for(parts, 1, [&](std::size_t begin, std::size_t end, std::size_t) {
                for (std::size_t i = begin; i < end; ++i)
                    halve(i * part_size, i * part_size + part_size / 2, i + 1 == parts ? count : (i + 1) * part_size);
            });
            std::swap(sites_, halved_);
        }
        for (std::uint32_t i = 0; i < count; ++i) rows_[sites_[i].rank] = i + 1;
    }

    /// Each half keeps its order, so nothing depends on what the standard library makes of ties.
    void halve(std::size_t first, std::size_t middle, std::size_t end) {
        const std::size_t axis = widest_axis(first, end);
        T* const coordinates = coordinates_.data();
        for (std::size_t i = first; i < end; ++i) coordinates[i] = sites_[i].position[axis];
        std::nth_element(coordinates + first, coordinates + middle, coordinates + end, Ascending{});
        const T median = coordinates[middle];
        std::size_t ties = 0;
        for (std::size_t i = first; i < middle; ++i) ties += coordinates[i] == median ? 1U : 0U;
        std::size_t low = first;
        std::size_t high = middle;
        for (const Site& site : std::span(sites_).subspan(first, end - first)) {
            const auto is_tie = static_cast<std::size_t>(branchless::all(site.position[axis] == median, ties > 0));
            const std::size_t is_low = is_tie | static_cast<std::size_t>(site.position[axis] < median);
            halved_[high - (high - low) * is_low] = site;
            ties -= is_tie;
            low += is_low;
            high += 1 - is_low;
        }
    }

    /// By the middle half of a sample, so that bodies which have fallen off the level do not sway it.
    [[nodiscard]] std::size_t widest_axis(std::size_t first, std::size_t end) const {
        std::size_t widest = 0;
        T most(0);
        for (std::size_t axis = 0; axis < N; ++axis) {
            std::array<T, 32> sample;
            for (std::size_t i = 0; i < sample.size(); ++i)
                sample[i] = sites_[first + sampled(i, sample.size(), end - first)].position[axis];
            std::sort(sample.begin(), sample.end(), Ascending{});
            if (const T width = sample[sample.size() * 3 / 4] - sample[sample.size() / 4]; width > most) {
                most = width;
                widest = axis;
            }
        }
        return widest;
    }

    Scratch<Site> sites_;
    Scratch<Site> halved_;
    Scratch<T> coordinates_;
    Scratch<std::uint32_t> rows_;  // By rank.
    std::uint32_t height_ = 0;
    std::uint32_t leaf_size_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
