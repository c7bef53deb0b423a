#pragma once

// Nested dissection of a step (George, 1973). The bodies are halved in space again and again, and each leaf of that
// tree gets rows that follow each other. A manifold belongs to the lowest region that holds both its bodies. So a
// thread solves a whole subtree in its own cache, and threads share only the few bodies along a cut.
//
// The tree depends on the bodies alone, so the bits are the same on any number of threads.

#include <atomic>
#include <graze/core/executor.hpp>
#include <graze/detail/core/ascending.hpp>
#include <graze/detail/core/scratch.hpp>
#include <graze/detail/solver/solver_bodies.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Rows, constraints or blocks that follow each other.
struct IndexRange {
    std::uint32_t first;
    std::uint32_t end;
};

/// The regions are numbered from left to right, so the leaves are the even ones.
template <int N, Scalar T>
class Regions {
public:
    explicit Regions(std::pmr::memory_resource* memory)
        : sites_(memory), halved_(memory), coordinates_(memory), slots_(memory) {}

    [[nodiscard]] GRAZE_INLINE std::uint32_t size() const { return (2U << height_) - 1; }

    /// Returns the bodies that are awake, with the dynamic ones in the order of their rows.
    [[nodiscard]] std::span<const std::uint32_t> arrange(const SolverBodies<N, T>& bodies, ExecutorRef executor) {
        height_ = 0;
        if (bodies.awake().size() >= 2 * least_leaf_size) dissect(bodies, executor);
        return height_ == 0 ? std::span<const std::uint32_t>(bodies.awake()) : slots_;
    }

    /// Of a manifold, if there are several. Bodies that have woken since `arrange` count to the last leaf.
    [[nodiscard]] GRAZE_INLINE std::uint32_t between(const std::array<std::uint32_t, 2>& rows) const {
        const std::uint32_t a = leaf_of(rows[0] == 0 ? rows[1] : rows[0]);
        const auto height = static_cast<std::uint32_t>(std::bit_width(a ^ leaf_of(rows[1])));
        return region_at(a >> height, height);
    }

    /// None unless it is a leaf.
    [[nodiscard]] GRAZE_INLINE IndexRange rows_of(std::uint32_t region, std::uint32_t row_count) const {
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
    /// A pass over so many bodies takes about ten microseconds. Less is not worth handing to a thread.
    static constexpr std::uint32_t least_leaf_size = (N == 2 ? 1024 : 256) / (std::same_as<T, Fixed> ? 8 : 1);
    static constexpr std::uint32_t max_height = 7;

    struct Site {
        std::array<T, std::size_t{N}> position;
        std::uint32_t slot;
    };

    [[nodiscard]] GRAZE_INLINE static std::uint32_t region_at(std::uint32_t place, std::uint32_t height) {
        return ((2 * place + 1) << height) - 1;
    }

    [[nodiscard]] GRAZE_INLINE std::uint32_t leaf_of(std::uint32_t row) const {
        return std::min((row - 1) / leaf_size_, (1U << height_) - 1);
    }

    GRAZE_NOINLINE void dissect(const SolverBodies<N, T>& bodies, ExecutorRef executor) {
        sites_.resize_for_overwrite(bodies.awake().size());
        std::uint32_t count = 0;
        for (const std::uint32_t slot : bodies.awake()) {
            sites_[count] = {array_of(bodies[slot].body.pose.position), slot};
            count += bodies[slot].is_dynamic() ? 1U : 0U;
        }
        sites_.truncate(count);
        halved_.resize_for_overwrite(count);
        coordinates_.resize_for_overwrite(count);
        slots_.resize_for_overwrite(count);
        while (height_ < max_height && count >> (height_ + 1) >= least_leaf_size) ++height_;
        leaf_size_ = count >> height_;
        for (std::uint32_t height = height_; height > 0; --height) {
            const std::size_t parts = std::size_t{1} << (height_ - height);
            const std::size_t part_size = std::size_t{leaf_size_} << height;
            executor.parallel_for(parts, 1, [&](std::size_t begin, std::size_t end, std::size_t) {
                for (std::size_t i = begin; i < end; ++i)
                    halve(i * part_size, i * part_size + part_size / 2, i + 1 == parts ? count : (i + 1) * part_size);
            });
            std::swap(sites_, halved_);
        }
        for (std::size_t i = 0; i < count; ++i) slots_[i] = sites_[i].slot;
    }

    /// Each half keeps its order, so nothing hangs on what the standard library makes of ties.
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
        constexpr std::size_t stride = 7919;  // A prime, which no lattice of bodies has for its period.
        std::size_t widest = 0;
        T most(0);
        for (std::size_t axis = 0; axis < N; ++axis) {
            std::array<T, 32> sample;
            for (std::size_t i = 0; i < sample.size(); ++i) {
                const std::size_t place = (i * (end - first) + i * stride % (end - first)) / sample.size();
                sample[i] = sites_[first + place].position[axis];
            }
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
    Scratch<std::uint32_t> slots_;
    std::uint32_t height_ = 0;
    std::uint32_t leaf_size_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
