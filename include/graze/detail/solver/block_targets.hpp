#pragma once

// What the points of a block are pressed towards after the substeps: a bounce, or a way out of an overlap. Each of
// these sets the lanes that want it.

#include <graze/detail/solver/block_frame.hpp>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

template <int N, Scalar T>
class BlockTargets : BlockFrame<N, T> {
    using Frame = BlockFrame<N, T>;
    using Frame::load, Frame::store;
    using typename Frame::Block, typename Frame::C, typename Frame::L;

public:
    /// Aims at stopping the points that are about to bounce, which the last substep may only have slowed.
    GRAZE_KERNEL static void aim_stop(Block& block, T time_step) { static_cast<void>(aim(block, T(0), time_step)); }

    /// Newton's law alone can add energy, so Poisson's bounds it.
    GRAZE_KERNEL static void aim_bounce(Block& block, T time_step) {
        const L restitution = load(block.restitution);
        const auto bounces = aim(block, restitution, time_step);
        store(block.max_press, select(bounces, load(block.total[C::normal]) * restitution, unbounded<T>));
    }

    /// Aims at the displacement that takes out a part of the overlap beyond the slop.
    GRAZE_KERNEL static void aim_push(Block& block) {
        const Frame frame(block);
        const L slop = load(block.slop);
        L most = T(0);
        for (std::size_t i = 0; i < block.point_count; ++i) {
            const L after = -frame.final_gap(i);
            const L excess = min(after, load(block.rest_depth)) - slop;
            store(block.targets[i], select(excess > T(0), excess * constant<T>(0.25), min(after, T(0))));
            most = max(most, excess);
        }
        start(block, most * T(128) > slop);
        block.lodged = (most * T(8) > load(block.max_depth)).bits() & block.used;
    }

    /// After `aim_push`: only the lanes that are anchored may push any more.
    GRAZE_INLINE static void aim_at_ground(Block& block) {
        block.is_pressed = block.anchored != 0;
        if (!block.is_pressed) return;
        for (std::size_t lane = 0; lane < Block::width; ++lane)
            block.max_press[lane] = (block.anchored >> lane & 1U) != 0 ? unbounded<T> : T(0);
    }

    /// Adds them to the impulses of the step. A point that bounces has no guess for the next.
    GRAZE_KERNEL static void add_presses(Block& block) {
        const Frame frame(block);
        for (std::size_t i = 0; i < block.point_count; ++i) {
            typename Block::Point& point = block.points[i];
            const L press = load(block.presses[i]);
            store(block.total[C::normal], load(block.total[C::normal]) + press);
            for (std::size_t k = 0; k < C::tangents; ++k)
                store(block.total[C::tilt + k], load(block.total[C::tilt + k]) + press * load(point.offset[k]));
            const auto bounces = load(block.targets[i]) + frame.at_point(block.drive, i) > T(0);
            store(point.impulse, select(bounces, L(T(0)), load(point.impulse)));
        }
    }

private:
    GRAZE_INLINE static void start(Block& block, const L::Mask& wanted) {
        block.wanted = wanted.bits() & block.used;
        block.presses = {};
        store(block.max_press, unbounded<T>);
    }

    /// Aims at the speed that the bodies had or would have had on touching, so that the height of a bounce does not
    /// hang on where between two steps it fell. Returns where any point bounces.
    GRAZE_INLINE static L::Mask aim(Block& block, const L& restitution, T time_step) {
        const Frame frame(block);
        const auto is_elastic = (load(block.restitution) > T(0)) & (load(block.total[C::normal]) > T(0));
        const L least_speed = select(is_elastic, load(block.bounce_speed), unbounded<T>);
        const T rate = T(1) / time_step;
        auto any = least_speed < T(0);
        for (std::size_t i = 0; i < block.point_count; ++i) {
            const L speed = -frame.at_point(block.approach, i);
            const L gap = frame.final_gap(i);
            L target = -max(gap, T(0)) * rate;
            if (const auto bounces = (speed > least_speed) & (gap <= load(block.slop)); bounces.bits() != 0) {
                const L divisor = select(bounces, speed, T(1));
                const L gained = load(block.closing) / divisor * (frame.at_point(block.moved, i) / divisor) * T(-2);
                target = select(bounces, speed * sqrt(min(max(gained + T(1), T(0)), T(4))) * restitution, target);
                any = any | bounces;
            }
            store(block.targets[i], target - frame.at_point(block.drive, i));
        }
        start(block, any);
        return any;
    }
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
