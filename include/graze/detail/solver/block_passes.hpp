#pragma once

// The two ways to pass over the blocks of a step, on any number of threads.

#include <graze/detail/solver/body_images.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class BlockPasses {
public:
    using Block = ManifoldBlock<N, T>;
    using Row = TwistRow<N, T>;

    BlockPasses(const StepState<N, T>& step, BlockLayout<N, T>& layout, const BodyImages<N, T>& images)
        : step_(step), layout_(layout), images_(images) {}

    [[nodiscard]] GRAZE_INLINE std::span<Block> blocks() const { return layout_.blocks; }

    /// For a pass that changes no body.
    GRAZE_INLINE void in_any_order(const std::invocable<Block&> auto& visit) const {
        constexpr std::size_t grain = 64 / block_width<T>;  // Less work than this is not worth handing to a thread.
        step_.executor.parallel_for(layout_.blocks.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
            for (std::size_t i = begin; i < end; ++i) visit(layout_.blocks[i]);
        });
    }

    /// For some blocks of one region, in a pass that changes `rows`.
    GRAZE_INLINE void in_order(IndexRun range, Row* rows, const std::invocable<std::span<Block>> auto& visit) const {
        const std::size_t count = images_.all().empty() ? range.end - range.first : 1;
        for (std::size_t i = range.first; i < range.end; i += count) {
            images_.copy(rows, i, i + count);
            visit(std::span(layout_.blocks).subspan(i, count));
            images_.hand_back(rows, i, i + count);
        }
    }

    /// The same for all blocks.
    GRAZE_INLINE void in_order(Row* rows, const std::invocable<std::span<Block>> auto& visit) const {
        step_.bottom_up([&](std::uint32_t region) { in_order(layout_.blocks_of(region), rows, visit); });
    }

private:
    const StepState<N, T>& step_;
    BlockLayout<N, T>& layout_;
    BodyImages<N, T> images_;
};

}  // namespace GRAZE_NAMESPACE::detail
