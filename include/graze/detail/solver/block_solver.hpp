#pragma once

// The passes over one block of manifolds. Each point is a spring, and friction acts at the manifold's center.

#include <graze/detail/solver/block_frame.hpp>
#include <graze/detail/solver/springs.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
struct Substep {
    T length;
    T rate;     ///< The inverse of that.
    T elapsed;  ///< Since the start of the step.
};

inline namespace GRAZE_ISA {

template <int N, Scalar T>
class BlockSolver : BlockFrame<N, T> {
    using Frame = BlockFrame<N, T>;
    using Frame::length, Frame::load, Frame::scalars_of, Frame::store;
    using typename Frame::Block, typename Frame::Bodies, typename Frame::C, typename Frame::L, typename Frame::Local,
        typename Frame::Row;

public:
    /// Works out the masses, and how fast the bodies approach.
    GRAZE_KERNEL static void prepare(Block& block, const Row* velocities) {
        const BlockSolver solver(block);
        solver.find_response();
        for (typename Block::Point& point : std::span(block.points).first(block.point_count)) {
            const L softness = speed_at(point, solver.effect_of(point));
            store(point.softness, softness);
            store(point.mass, load(point.mass) * inverse(softness));
            store(point.lever, length(load(point.offset)));
        }
        solver.invert(C::slip, block.slip_mass);
        if (block.has_rolling) solver.invert(C::tilt, block.tilt_mass);
        if constexpr (N == 3) store(block.twist_mass, inverse(solver.response(C::twist, C::twist)));
        const Local approach = solver.driven(solver.measure(solver.gather(velocities)));
        store(block.approach, approach);
        block.is_idle = (largest_magnitude(solver.impulses()) > T(0)).bits() == 0;
    }

    /// Applies the impulses of the last substep again. Later substeps need no such pass: see `Substeps`.
    GRAZE_KERNEL static void warm_start(std::span<Block> blocks, Row* velocities) {
        for (Block& block : blocks) {
            if (block.is_idle) continue;
            const BlockSolver solver(block);
            Bodies bodies = solver.gather(velocities);
            solver.apply(solver.impulses(), bodies);
            solver.scatter(bodies, velocities);
        }
    }

    GRAZE_KERNEL static void solve(std::span<Block> blocks, Row* velocities, const Row* travels,
                                   const Substep<T> substep) {
        for (Block& block : blocks) {
            BlockSolver solver(block);
            const Press moved = solver.moved(solver.gather(travels), substep.elapsed);
            Bodies bodies = solver.gather(velocities);
            solver.velocity_ = solver.driven(solver.measure(bodies));
            if (!solver.solve_points(moved, substep)) continue;
            solver.solve_friction();
            solver.apply(solver.change_, bodies);
            solver.scatter(bodies, velocities);
            store(block.total, load(block.total) + solver.impulses());
        }
    }

    /// Takes `count` bodies through a substep. If another follows, each velocity changes again as it has just done.
    GRAZE_INLINE static void advance(Row* velocities, Row* earlier, Row* travels, std::size_t count, T length,
                                     bool goes_on) {
        const auto take = [&]<int Width>(std::size_t i) GRAZE_INLINE_LAMBDA {
            using Values = Lanes<T, Width>;
            const Values now = Values::load(scalars_of(velocities) + i);
            (Values::load(scalars_of(travels) + i) + now * length).store(scalars_of(travels) + i);
            if (!goes_on) return;
            (now + (now - Values::load(scalars_of(earlier) + i))).store(scalars_of(velocities) + i);
            now.store(scalars_of(earlier) + i);
        };
        const std::size_t end = count * Row::size;
        for (std::size_t i = 0; i + Block::width <= end; i += Block::width) {
            if (Block::width > 1 || i % Row::size < C::count) take.template operator()<int{Block::width}>(i);
        }
        if (end % Block::width != 0) take.template operator()<int{std::min(Row::size, Block::width)}>(end - Row::size);
    }

    /// A manifold tells the way out only of a shallow overlap, and may miss the far end of a sliver. So this also notes
    /// the lanes that are `sunk`.
    GRAZE_KERNEL static void note_travel(Block& block, const Row* travels, T time_step) {
        const BlockSolver solver(block);
        const Bodies bodies = solver.gather(travels);
        store(block.moved, solver.moved(bodies, time_step));
        if (block.anchored == 0) return;
        L least = load(block.points[0].gap);
        for (std::size_t i = 1; i < block.point_count; ++i) least = min(least, load(block.points[i].gap));
        const L depth = load(block.rest_depth) - least - solver.along(0, Frame::linear_of(bodies[1]));
        block.sunk = (depth > load(block.max_depth)).bits() & block.anchored;
    }

    /// The lanes in which a body bears a quarter of the weight, or more, of one that is over three times as heavy.
    [[nodiscard]] GRAZE_INLINE static unsigned overloaded_lanes(const Block& block) {
        const L least_share = min(load(block.sides[0].share), load(block.sides[1].share));
        const auto is_borne = load(block.total[C::normal]) * least_share * T(4) > load(block.descent);
        return (is_borne & (load(block.descent) > T(0))).bits() & block.used;
    }

    /// Makes the lighter body immovable in these lanes, for the presses that are left of the step.
    GRAZE_KERNEL static void brace(Block& block, unsigned lanes) {
        typename Block::Column flags{};
        while (lanes != 0) flags[pop_lane(lanes)] = T(1);
        const auto is_braced = load(flags) > T(0);
        const L least_share = min(load(block.sides[0].share), load(block.sides[1].share));
        for (typename Block::Side& side : block.sides) {
            const L share = load(side.share);
            const auto is_heavy = is_braced & (share == least_share);
            const L divisor = select(is_heavy, share, T(1));
            for (typename Block::Column& cell : side.inverse_inertia)
                store(cell, select(is_braced, select(is_heavy, load(cell) / divisor, T(0)), load(cell)));
            store(side.share, select(is_braced, select(is_heavy, L(T(1)), T(0)), share));
        }
        const BlockSolver solver(block);
        solver.find_response();
        for (typename Block::Point& point : std::span(block.points).first(block.point_count))
            store(point.mass, select(load(point.mass) > T(0), inverse(speed_at(point, solver.effect_of(point))), T(0)));
    }

    /// Makes the points part by their `targets`, rigidly and without friction, with no more than `max_press` in all.
    /// That serves bounces, where the rows are velocities, and overlaps, where they are displacements. Each correction
    /// is multiplied by `relaxation`.
    GRAZE_KERNEL static void press(std::span<Block> blocks, Row* rows, T relaxation) {
        for (Block& block : blocks) {
            if (block.is_pressed) press(block, rows, relaxation);
        }
    }

private:
    using Press = std::array<L, C::linear>;  ///< The normal and the tilts.
    using typename Frame::Disc;

    GRAZE_INLINE explicit BlockSolver(Block& block) : Frame(block), block_(block) { change_.fill(T(0)); }

    GRAZE_INLINE static void press(Block& block, Row* rows, T relaxation) {
        BlockSolver solver(block);
        Bodies bodies = solver.gather(rows);
        solver.velocity_ = solver.measure(bodies) * relaxation;
        L spare = load(block.max_press);
        solver.sweep_points([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            const L before = load(block.presses[i]);
            const L wanted = load(block.points[i].mass) *
                             (load(block.targets[i]) * relaxation - speed_at(block.points[i], solver.velocity_));
            const L change = max(min(wanted, spare), -before);
            spare = spare - change;
            store(block.presses[i], before + change);
            return change;
        });
        store(block.max_press, spare);
        solver.apply(solver.change_, bodies);
        solver.scatter(bodies, rows);
    }

    /// 0 for a direction in which the bodies cannot move.
    [[nodiscard]] GRAZE_INLINE static L inverse(const L& value) {
        const auto is_free = value > tolerance::resolution<T>;
        return select(is_free, T(1) / select(is_free, value, T(1)), T(0));
    }

    [[nodiscard]] GRAZE_INLINE L response(std::size_t i, std::size_t j) const {
        return load(block_.response[C::cell(i, j)]);
    }

    GRAZE_INLINE void find_response() const {
        std::array<L, C::cells(C::count)> cells;
        cells.fill(T(0));
        // The shares of the two sides add up to 1.
        for (std::size_t k = 0; k < C::linear; ++k)
            cells[k == 0 ? C::cell(C::normal, C::normal) : C::cell(C::slip + k - 1, C::slip + k - 1)] = T(1);
        for (std::size_t side = this->skips_side_a() ? 1 : 0; side < 2; ++side) {
            const auto moments = this->unit_moments(side);
            GRAZE_UNROLL
            for (std::size_t j = 0; j < C::count; ++j) {
                const auto spin = each_of<C::angular>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
                    return rounded_sum(this->spin_from(side, moments[j], i));
                });
                GRAZE_UNROLL
                for (std::size_t i = 0; i <= j; ++i)
                    cells[C::cell(i, j)] = cells[C::cell(i, j)] + inner_product(moments[i], spin);
            }
        }
        store(block_.response, cells);
    }

    [[nodiscard]] GRAZE_INLINE static L speed_at(const Block::Point& point, const auto& velocity) {
        return rounded_sum(velocity[C::normal] + sum_of<C::tangents>([&](std::size_t k) GRAZE_INLINE_LAMBDA {
                               return product(load(point.offset[k]), velocity[C::tilt + k]);
                           }));
    }

    /// Of a unit impulse at the point.
    [[nodiscard]] GRAZE_INLINE Press effect_of(const Block::Point& point) const {
        return each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return speed_at(point,
                            each_of<C::linear>([&](std::size_t j) GRAZE_INLINE_LAMBDA { return response(i, j); }));
        });
    }

    GRAZE_INLINE static void add_press(const Block::Point& point, const L& impulse, Local& sum) {
        sum[C::normal] = sum[C::normal] + impulse;
        GRAZE_UNROLL
        for (std::size_t k = 0; k < C::tangents; ++k)
            sum[C::tilt + k] = rounded_sum(sum[C::tilt + k] + product(load(point.offset[k]), impulse));
    }

    [[nodiscard]] GRAZE_INLINE Local driven(const Local& velocity) const {
        if (!block_.has_drive) return velocity;
        return each_of<C::count>([&](std::size_t i)
                                     GRAZE_INLINE_LAMBDA { return velocity[i] + load(block_.drive[i]); });
    }

    [[nodiscard]] GRAZE_INLINE Press moved(const Bodies& travels, T elapsed) const {
        const Local travel = this->measure(travels);
        if (!block_.has_drive) return each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return travel[i]; });
        return each_of<C::linear>([&](std::size_t i)
                                      GRAZE_INLINE_LAMBDA { return travel[i] + load(block_.drive[i]) * elapsed; });
    }

    [[nodiscard]] GRAZE_INLINE Local impulses() const {
        Local result = load(block_.grip);
        for_each_point([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            add_press(block_.points[i], load(block_.points[i].impulse), result);
        });
        return result;
    }

    GRAZE_INLINE void invert(std::size_t first, Block::DiscMass& mass) const {
        if constexpr (N == 2) {
            store(mass.safe, inverse(response(first, first)));
        } else {
            const L uv = response(first, first + 1);
            const L safe = inverse(max(response(first, first), response(first + 1, first + 1)) + abs(uv));
            const std::array scaled{response(first + 1, first + 1) * safe, -uv * safe, response(first, first) * safe};
            const L factor = safe * inverse(scaled[0] * scaled[2] - scaled[1] * scaled[1]);
            for (std::size_t i = 0; i < 3; ++i) store(mass.exact[i], scaled[i] * factor);
            store(mass.safe, safe);
        }
    }

    /// It is unrolled, so that what is worked out for each point can stay in registers.
    GRAZE_INLINE void for_each_point(const std::invocable<std::size_t> auto& visit) const {
        visit(0);
        GRAZE_UNROLL
        for (std::size_t i = 1; i < Block::max_points; ++i) {
            if (i < block_.point_count) visit(i);
        }
    }

    /// There and back, which favours no side. `change_of(i)` gives the impulse to add at a point.
    GRAZE_INLINE void sweep_points(const std::invocable<std::size_t> auto& change_of) {
        const auto visit = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            const L change = change_of(i);
            if (Block::width == 1 && (change == T(0)).bits() != 0) return;
            const Press effect = effect_of(block_.points[i]);
            GRAZE_UNROLL
            for (std::size_t k = 0; k < C::linear; ++k)
                velocity_[k] = rounded_sum(velocity_[k] + product(effect[k], change));
            add_press(block_.points[i], change, change_);
        };
        for_each_point(visit);
        GRAZE_UNROLL
        for (std::size_t next = Block::max_points - 1; next > 0; --next) {
            if (next < block_.point_count) visit(next - 1);
        }
    }

    /// False if the block is idle and stays so.
    [[nodiscard]] GRAZE_INLINE bool solve_points(const Press& moved, const Substep<T>& substep) {
        std::array<L, Block::max_points> biases{};
        std::array<L, Block::max_points> kept{};
        for_each_point([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            // A gap may just close. An overlap is a spring.
            const L speed = (load(block_.points[i].gap) + speed_at(block_.points[i], moved)) * substep.rate;
            const auto is_apart = speed > T(0);
            biases[i] = select(is_apart, speed, max(speed * spring_recovery<T>, -load(block_.max_push)));
            kept[i] = select(is_apart, L(T(1)), T(1) - load(block_.leak));
        });
        if (block_.is_idle) {
            unsigned closing = 0;
            for_each_point([&](std::size_t i) GRAZE_INLINE_LAMBDA {
                closing |= (speed_at(block_.points[i], velocity_) + biases[i] < T(0)).bits();
            });
            if (closing == 0) return false;
        }
        sweep_points([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            typename Block::Point& point = block_.points[i];
            const L before = load(point.impulse);
            const L mass = load(point.mass) * kept[i];
            // Each point waits for the one before, so all that does not depend on that is summed first.
            const auto known = product(before, kept[i] - T(1)) - product(mass, biases[i]);
            const L change = max(rounded_sum(known - product(mass, speed_at(point, velocity_))), -before);
            store(point.impulse, before + change);
            return change;
        });
        return true;
    }

    /// As far as the impulses of this pass have changed it. `Known` of them come before.
    template <std::size_t Known>
    [[nodiscard]] GRAZE_INLINE L current(std::size_t i) const {
        return rounded_sum(velocity_[i] + sum_of<Known>([&](std::size_t j) GRAZE_INLINE_LAMBDA {
                               return product(response(i, j), change_[j]);
                           }));
    }

    /// Stops a motion over the tangents with an impulse of at most `limit`. Returns where that was not enough.
    GRAZE_INLINE L::Mask stop(std::size_t first, const Disc& speed, const Block::DiscMass& mass, const L& limit) {
        const Disc before =
            each_of<C::tangents>([&](std::size_t k) GRAZE_INLINE_LAMBDA { return load(block_.grip[first + k]); });
        const auto cautious = [&]() GRAZE_INLINE_LAMBDA { return before - speed * load(mass.safe); };
        Disc after;
        if constexpr (N == 2) {
            after = cautious();
        } else {
            after = each_of<2>([&](std::size_t k) GRAZE_INLINE_LAMBDA {
                return rounded_sum(
                    before[k] - (product(speed[0], load(mass.exact[k])) + product(speed[1], load(mass.exact[k + 1]))));
            });
        }
        const auto slips = is_longer(after, limit);
        if constexpr (N == 2) {
            after[0] = min(max(after[0], -limit), limit);
        } else if (Block::width > 1 || slips.bits() != 0) {
            // Cutting the exact impulse short would turn it away from the slip, and could add energy.
            const Disc cut = cautious() * (limit / max(max(length(cautious()), limit), tolerance::resolution<T>));
            after = {select(slips, cut[0], after[0]), select(slips, cut[1], after[1])};
        }
        GRAZE_UNROLL
        for (std::size_t k = 0; k < C::tangents; ++k) {
            store(block_.grip[first + k], after[k]);
            change_[first + k] = change_[first + k] + (after[k] - before[k]);
        }
        return slips;
    }

    /// It takes no root.
    [[nodiscard]] GRAZE_INLINE static L::Mask is_longer(const Disc& v, const L& limit) {
        if constexpr (N == 2) return abs(v[0]) > limit;
        else if constexpr (std::floating_point<T>) return inner_product(v, v) > limit * limit;
        else return {{is_negative((product(limit, limit) - product(v[0], v[0]) - product(v[1], v[1])).bits)}};
    }

    GRAZE_INLINE void solve_friction() {
        L weight = T(0);
        L moment = T(0);
        for_each_point([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            weight = weight + load(block_.points[i].impulse);
            moment = rounded_sum(moment + product(load(block_.points[i].impulse), load(block_.points[i].lever)));
        });
        block_.is_idle = (weight > T(0)).bits() == 0;
        if (block_.has_rolling) {
            const Disc rolling =
                each_of<C::tangents>([&](std::size_t k) GRAZE_INLINE_LAMBDA { return velocity_[C::tilt + k]; });
            stop(C::tilt, rolling, block_.tilt_mass, weight * load(block_.rolling_lever));
        }
        const Disc speed =
            each_of<C::tangents>([&](std::size_t k) GRAZE_INLINE_LAMBDA { return current<C::linear>(C::slip + k); });
        const auto was_sliding = load(block_.sliding) > T(0);
        const L friction = select(was_sliding, load(block_.kinetic_friction), load(block_.static_friction));
        const auto slips = stop(C::slip, speed, block_.slip_mass, weight * friction);
        store(block_.sliding, select(slips & was_sliding, L(T(1)), T(0)));
        block_.earlier_slip = block_.slip;
        store(block_.slip, Block::width > 1 || slips.bits() != 0 ? select(slips, length(speed), T(0)) : T(0));
        if constexpr (N == 3) {
            const L limit = moment * friction + weight * load(block_.rolling_lever);
            const L before = load(block_.grip[C::twist]);
            const L after = min(max(before - current<C::twist>(C::twist) * load(block_.twist_mass), -limit), limit);
            store(block_.grip[C::twist], after);
            change_[C::twist] = after - before;
        }
    }

    Block& block_;
    Local velocity_;
    Local change_;  ///< Of the impulses, in this pass.
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
