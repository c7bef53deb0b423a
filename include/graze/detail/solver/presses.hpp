#pragma once

// What follows the substeps: the bounces, and the way out of overlaps. Both are rigid, and have no friction.

#include <graze/detail/solver/block_passes.hpp>
#include <graze/detail/solver/block_solver.hpp>
#include <graze/detail/solver/block_targets.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class Presses {
public:
    using Row = TwistRow<N, T>;

    Presses(const StepState<N, T>& step, std::span<const Constraint<N, T>> constraints, const Islands<N, T>& islands,
            const BlockPasses<N, T>& passes)
        : step_(step), constraints_(constraints), islands_(islands), passes_(passes) {}

    void bounce(Row* velocities) const {
        constexpr int passes = 4;
        if (std::none_of(passes_.blocks().begin(), passes_.blocks().end(),
                         [](const Block& block) { return block.is_elastic; }))
            return;
        for (const auto aim : {Targets::aim_stop, Targets::aim_bounce}) {
            if (!press(velocities, passes, [&](Block& block) { aim(block, step_.time_step); })) return;
            passes_.in_any_order([](Block& block) { Targets::add_presses(block); });
        }
    }

    /// Split impulses: the same problem in displacements. False if there is no overlap to take out. It
    /// changes the masses in the blocks, so it comes last.
    [[nodiscard]] bool push_apart(std::span<Row> pushes) const {
        constexpr int passes = 2;
        std::fill(pushes.begin(), pushes.end(), Row{});
        const auto aim = [&](Block& block) {
            if (const unsigned lanes = Solver::overloaded_lanes(block); lanes != 0) brace(block, lanes);
            Targets::aim_push(block);
        };
        if (!press(pushes.data(), passes, aim)) return false;
        // Thin bodies that have sunk into each other on the ground come apart only if the push reaches through them
        // all. One over-relaxed pass does the work of about three plain ones.
        constexpr int further_passes = 5;
        constexpr T relaxation = constant<T>(1.75);
        bool is_lodged = false;
        for (const Block& block : passes_.blocks()) {
            for (unsigned lanes = block.lodged; lanes != 0;)
                is_lodged = islands_.of(block.sides[1].rows[pop_lane(lanes)]).is_lodged = true;
        }
        if (is_lodged)
            press(pushes.data(), further_passes, [](Block& block) { block.wanted = block.lodged; }, relaxation);
        // What cannot be moved has the last word, so that no push ends in the ground.
        passes_.in_order(pushes.data(), [&](std::span<Block> blocks) {
            for (Block& block : blocks) Targets::aim_at_ground(block);
            Solver::press(blocks, pushes.data(), T(1));
        });
        limit_pushes(pushes);
        return true;
    }

private:
    using Block = ManifoldBlock<N, T>;
    using Solver = BlockSolver<N, T>;
    using Targets = BlockTargets<N, T>;

    /// Shock propagation (Guendelman et al., 2003). A light body between a heavy one and the ground would only be
    /// pushed into the ground, so it stands firm. But not if it also lies on that one, as a cage does: the two would
    /// lift each other.
    GRAZE_NOINLINE void brace(Block& block, unsigned overloaded) const {
        unsigned lanes = 0;
        while (overloaded != 0) {
            const unsigned lane = pop_lane(overloaded);
            const auto [a, b] = constraints_[block.constraints[lane]].rows;
            if (islands_.of(b).is_anchored && islands_.at(a).carrier != b && islands_.at(b).carrier != a)
                lanes |= 1U << lane;
        }
        Solver::brace(block, lanes);
    }

    /// Slowing all of an island alike keeps the center of mass of one that flies.
    void limit_pushes(std::span<const Row> pushes) const {
        step_.for_each_row([&](std::uint32_t row) {
            const T extent = pushes[row].twist().extent(step_.body(row).size.reach);
            const T limit = step_.flight(row).max_push * step_.time_step;
            if (extent > limit) islands_.at(row).push_fraction = limit / extent;
        });
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) {
            const T fraction = islands_.at(row).push_fraction;
            if (fraction < islands_.of(row).push_fraction) islands_.of(row).push_fraction = fraction;
        }
    }

    /// Presses all manifolds of each island in which `aim` finds the need. False if there is no such island. The last
    /// pass is never over-relaxed.
    bool press(Row* rows, int passes, FunctionRef<void(Block&)> aim, T relaxation = T(1)) const {
        passes_.in_any_order(aim);
        bool is_wanted = false;
        for (const Block& block : passes_.blocks()) {
            for (unsigned lanes = block.wanted; lanes != 0;)
                is_wanted = islands_.of(block.sides[1].rows[pop_lane(lanes)]).is_pressed = true;
        }
        if (!is_wanted) return false;
        for (int pass = 0; pass < passes; ++pass) {
            passes_.in_order(rows, [&](std::span<Block> blocks) {
                if (pass == 0) leave_out_other_islands(blocks);
                Solver::press(blocks, rows, pass + 1 < passes ? relaxation : T(1));
            });
        }
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) islands_.at(row).is_pressed = false;
        return true;
    }

    GRAZE_INLINE void leave_out_other_islands(std::span<Block> blocks) const {
        for (Block& block : blocks) {
            unsigned pressed = 0;
            for (std::size_t lane = 0; lane < Block::width; ++lane)
                pressed |= static_cast<unsigned>(islands_.of(block.sides[1].rows[lane]).is_pressed) << lane;
            block.is_pressed = pressed != 0;
            for (unsigned lanes = block.is_pressed ? ((1U << Block::width) - 1) & ~pressed : 0; lanes != 0;)
                block.max_press[pop_lane(lanes)] = T(0);
        }
    }

    const StepState<N, T>& step_;
    std::span<const Constraint<N, T>> constraints_;
    const Islands<N, T>& islands_;
    const BlockPasses<N, T>& passes_;
};

}  // namespace GRAZE_NAMESPACE::detail
