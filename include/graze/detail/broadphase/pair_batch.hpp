#pragma once

// Collects the overlapping pairs that a broadphase finds.
//
// Whether two boxes overlap is unpredictable, and a mispredicted branch costs more than testing eight boxes. So the
// search never branches on it: the bit masks of the hits are queued, and unpacked into pairs in bulk.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/core/function_ref.hpp>
#include <graze/detail/bvh/probes.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Positions of stored boxes, from `begin` up to `end`. Position p is lane p % 8 of block p / 8.
struct Positions {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] std::uint32_t size() const { return end - begin; }

    /// Counted from `begin`.
    [[nodiscard]] Positions part(std::size_t from, std::size_t to) const {
        return {begin + static_cast<std::uint32_t>(from), begin + static_cast<std::uint32_t>(to)};
    }
};

/// Calls `visit(block, lanes)` for the blocks that hold `positions`, until it returns false. False if it did.
GRAZE_INLINE bool for_each_block(Positions positions, std::predicate<std::uint32_t, unsigned> auto&& visit) {
    if (positions.begin >= positions.end) return true;
    const std::uint32_t last = (positions.end - 1) / lane_count;
    unsigned lanes = 0xFFU << positions.begin % lane_count & 0xFFU;
    for (std::uint32_t block = positions.begin / lane_count; block < last; ++block, lanes = 0xFFU) {
        if (!visit(block, lanes)) return false;
    }
    return visit(last, lanes & 0xFFU >> (7U - (positions.end - 1) % lane_count));
}

struct PositionPair {
    std::uint32_t a;
    std::uint32_t b;
};

/// Enough pairs to spread the cost of an indirect call, and few enough to stay on the stack and in the L1 cache.
inline constexpr std::size_t pair_batch_size = 256;

/// Takes up to `pair_batch_size` pairs, whose positions may be vacant, and returns false to stop.
using PairSink = FunctionRef<bool(std::span<const PositionPair>)>;

inline namespace GRAZE_ISA {

/// Bit 8 i + j tells whether box i of `a` touches box j of `b`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::uint64_t overlap_matrix(const BoxBlock<N, T>& a, const BoxBlock<N, T>& b) {
    std::uint64_t matrix = 0;
    for (std::size_t lane = lane_count; lane-- > 0;) matrix = matrix << lane_count | OverlapProbe<N, T>(a, lane)(b);
    return matrix;
}

/// Collects overlaps among stored boxes for a sink. Call `flush` at the end.
template <int N, Scalar T>
class PairBatch {
public:
    /// Two readable blocks must follow the last one in use.
    PairBatch(const BoxBlock<N, T>* blocks, PairSink sink) : blocks_(blocks), sink_(sink) {}
    PairBatch(const PairBatch&) = delete;
    PairBatch& operator=(const PairBatch&) = delete;
    ~PairBatch() = default;

    [[nodiscard]] bool stopped() const { return stopped_; }
    [[nodiscard]] GRAZE_INLINE const BoxBlock<N, T>& block(std::size_t index) const { return blocks_[index]; }

    /// Adds the overlaps between two blocks, or within one.
    GRAZE_INLINE void test_blocks(std::uint32_t a, std::uint32_t b) {
        // Within one block, bit 8 i + j counts only for j > i: no box pairs with itself, and each pair comes once.
        constexpr std::uint64_t above_diagonal = 0x0080C0E0F0F8FCFEU;
        const std::uint64_t matrix = overlap_matrix(blocks_[a], blocks_[b]);
        add({.bits = a == b ? matrix & above_diagonal : matrix, .a = a * 8 | matrix_flag, .b = b * 8});
    }

    /// Adds the overlaps of the box at `position`, which `probe` holds, with some lanes of a block.
    GRAZE_INLINE void test_lanes(std::uint32_t position, const OverlapProbe<N, T>& probe, std::uint32_t block,
                                 unsigned lanes) {
        add({.bits = probe(blocks_[block]) & lanes, .a = position, .b = block * 8});
    }

    /// The same with a range of positions. It tests two blocks a step, so that most ranges take one step.
    GRAZE_INLINE void test_range(std::uint32_t position, const OverlapProbe<N, T>& probe, Positions others) {
        for (std::uint32_t begin = others.begin;;) {
            const BoxBlock<N, T>* pair = blocks_ + begin / lane_count;
            const unsigned hits = (probe(pair[0]) | probe(pair[1]) << lane_count) >> begin % lane_count;
            const std::uint32_t next = (begin & ~7U) + 16;
            if (others.end <= next) [[likely]] {
                add({.bits = hits & ((1U << (others.end - begin)) - 1), .a = position, .b = begin});
                return;
            }
            add({.bits = hits, .a = position, .b = begin});
            begin = next;
        }
    }

    /// Calls `visit(position, box)` for the boxes at `positions`, until the sink stops.
    GRAZE_INLINE void for_each_box(Positions positions,
                                   const std::invocable<std::uint32_t, Aabb<N, T>> auto& visit) const {
        for (std::uint32_t position = positions.begin; position < positions.end && !stopped_; ++position) {
            const BoxBlock<N, T>& own = blocks_[position / lane_count];
            if (own.items[position % lane_count] != vacant) visit(position, own.box(position % lane_count));
        }
    }

    GRAZE_NOINLINE void flush() {
        std::array<PositionPair, pair_batch_size> pairs;
        // Each pass takes one bit from every mask and keeps the masks that have more. A loop over the bits of one mask
        // would end at an unpredictable time.
        for (auto count = static_cast<std::size_t>(next_ - hits_.data()); count > 0 && !stopped_;) {
            std::size_t kept = 0;
            for (std::size_t i = 0; i < count; ++i) {
                Hits hits = hits_[i];
                const unsigned bit = pop_lane(hits.bits);
                const unsigned row = bit / 8 & (0U - hits.a / matrix_flag);
                pairs[i] = {hits.a % matrix_flag + row, hits.b + bit - 8 * row};
                hits_[kept] = hits;
                kept += hits.bits != 0 ? 1 : 0;
            }
            stopped_ = !sink_(std::span(pairs).first(count));
            count = kept;
        }
        next_ = hits_.data();
    }

private:
    static constexpr std::uint32_t matrix_flag = 1U << 31U;

    /// Bit k pairs the positions a and b + k; or, if `a` has the bit `matrix_flag`, a + k / 8 and b + k % 8.
    struct Hits {
        std::uint64_t bits;
        std::uint32_t a;
        std::uint32_t b;
    };

    GRAZE_INLINE void add(const Hits& hits) {
        // Always stored, but kept only if there is a hit.
        *next_ = hits;
        next_ += hits.bits != 0 ? 1 : 0;
        if (next_ == hits_.data() + pair_batch_size) [[unlikely]]
            flush();
    }

    const BoxBlock<N, T>* blocks_;
    PairSink sink_;

    bool stopped_ = false;
    std::array<Hits, pair_batch_size> hits_;
    Hits* next_ = hits_.data();
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
