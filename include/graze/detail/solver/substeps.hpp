#pragma once

// Solves the manifolds of a step in substeps of one pass each (Macklin et al., "Small Steps in Physics Simulation",
// 2019). Their arms stay as they are through the step, so to repeat the impulses of one substep in the next is to
// repeat each body's change of velocity, which takes no pass over the manifolds.

#include <graze/detail/solver/block_results.hpp>
#include <graze/detail/solver/block_setup.hpp>
#include <graze/detail/solver/block_targets.hpp>
#include <graze/detail/solver/body_images.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Rows that follow each other.
struct RowRange {
    static constexpr std::uint32_t max_count = 64;

    std::uint32_t first;
    std::uint32_t count;
};

template <int N, Scalar T>
struct SubstepScratch {
    explicit SubstepScratch(std::pmr::memory_resource* memory)
        : layout(memory),
          bodies(memory),
          velocities(memory),
          earlier(memory),
          travels(memory),
          members(memory),
          records(memory),
          images(memory) {}

    BlockLayout<N, T> layout;
    Scratch<BodyFields<N, T>>
        bodies;  ///< These four are by row, and then by view. The twists end in a spare row for each block.
    Scratch<TwistRow<N, T>> velocities;
    Scratch<TwistRow<N, T>> earlier;  ///< The velocities a substep ago; at the end, the pushes.
    Scratch<TwistRow<N, T>> travels;
    Scratch<RowRange> members;            ///< The rows of one level.
    Scratch<RecordFields<N, T>> records;  ///< By block and lane, until the step can no longer be undone.
    Scratch<typename BodyImages<N, T>::Image> images;
};

template <int N, Scalar T>
class Substeps {
public:
    /// Each row must then be started.
    Substeps(const StepState<N, T>& step, const ConstraintScratch<N, T>& constraints, const Islands<N, T>& islands,
             SubstepScratch<N, T>& scratch)
        : step_(step),
          constraints_(constraints),
          islands_(islands),
          scratch_(scratch),
          images_(step, scratch.images),
          rate_(T(1) / step.time_step) {
        const std::size_t row_count = step_.row_count() + step_.scratch.views.size();
        for (auto* rows : {&scratch_.velocities, &scratch_.earlier, &scratch_.travels}) {
            rows->resize_for_overwrite(row_count);
            (*rows)[0] = {};
        }
        scratch_.bodies.resize_for_overwrite(row_count);
        scratch_.bodies[0] = {};
        scratch_.bodies[0].slop = scratch_.bodies[0].max_push = scratch_.bodies[0].max_depth = unbounded<T>;
    }

    GRAZE_INLINE void start(std::uint32_t row) const {
        const Flight<N, T>& flight = step_.flight(row);
        const SolverBody<N, T>& own = step_.body(row);
        const RigidBody<N, T>& body = own.body;
        BodyFields<N, T>& fields = scratch_.bodies[row];
        fields.center = array_of(flight.center);
        fields.inverse_mass = body.inverse_mass;
        set_inertia(fields, body, body.pose.rotation);
        fields.acceleration = array_of(flight.acceleration);
        fields.rolls = T(own.size.swing < own.size.reach || own.size.axle != Vec<N, T>{});
        fields.width = own.size.width;
        fields.slop = flight.slop;
        fields.max_push = flight.max_push;
        fields.bounce_speed = step_.bounce_speed(flight);
        fields.max_depth = own.size.thickness * constant<T>(0.25) + flight.skin;
        fields.leak = spring_leak<T>;
        fields.shock_push = T(-1);
        fields.blow = T(0);
        scratch_.velocities[row] = scratch_.earlier[row] = Row::of(flight.initial);
        scratch_.travels[row] = {};
    }

    /// Solves the manifolds, and reports the impacts. Each row must then be finished.
    void run() {
        scratch_.layout.arrange(constraints_.all, islands_, step_.row_count());
        for (auto* rows : {&scratch_.velocities, &scratch_.earlier, &scratch_.travels})
            rows->resize_for_overwrite(scratch_.bodies.size() + scratch_.layout.blocks.size());
        if (step_.world.gluing) start_images();
        const std::span<const Color> colors = scratch_.layout.colors;
        for (std::size_t first = 0, end = 0; first < colors.size(); first = end) {
            while (end < colors.size() && colors[end].level == colors[first].level) ++end;
            run_level(colors.subspan(first, end - first));
        }
        bounce();
        push_apart();
        report();
        if (step_.world.gluing) fold_impacts();
    }

    /// Gives the flight its velocity, path and push. What bears no load follows its parabola.
    GRAZE_INLINE void finish(std::uint32_t row) const {
        Flight<N, T>& flight = step_.flight(row);
        step_.body(row).records.step = step_.bodies.contacts.step();
        flight.is_loaded = islands_.at(row).is_loaded;
        if (has_pushes_) flight.push = scratch_.earlier[row].twist() * islands_.of(row).push_fraction;
        if (flight.is_loaded) {
            flight.velocity = scratch_.velocities[row].twist();
            flight.path = scratch_.travels[row].twist() * rate_;
        } else {
            flight.path = {math::midpoint(flight.initial.linear, flight.velocity.linear), flight.velocity.angular};
        }
    }

private:
    using Block = ManifoldBlock<N, T>;
    using Color = BlockLayout<N, T>::Color;
    using Row = TwistRow<N, T>;
    using Solver = BlockSolver<N, T>;
    using Targets = BlockTargets<N, T>;
    using Results = BlockResults<N, T>;

    GRAZE_INLINE static void set_inertia(BodyFields<N, T>& fields, const RigidBody<N, T>& body,
                                         const Rotation<N, T>& rotation) {
        const Inertia<N, T> inertia = angular::to_world(body.local_inverse_inertia / body.inverse_mass, rotation);
        if constexpr (N == 2) fields.inverse_inertia = {inertia};
        else
            fields.inverse_inertia = {inertia[0].x, inertia[1].x, inertia[1].y,
                                      inertia[2].x, inertia[2].y, inertia[2].z};
    }

    GRAZE_NOINLINE void start_images() const {
        images_.list(scratch_.layout, constraints_.all);
        for (const auto& image : images_.all()) {
            const ConstraintView<N, T>& view = step_.scratch.views[image.view];
            const RigidBody<N, T>& body = step_.body(image.row).body;
            BodyFields<N, T>& fields = scratch_.bodies[images_.row_of(image)] = scratch_.bodies[image.row];
            fields.center = array_of(view.flight.center);
            fields.acceleration = array_of(view.flight.acceleration);
            set_inertia(fields, body, carried(view.body_frame, body.pose).rotation);
        }
    }

    GRAZE_NOINLINE void fold_impacts() const {
        const BodyFrames<N, T> frames(step_);
        for (const Block& block : scratch_.layout.blocks) {
            std::size_t next = block.first_impact;
            for (unsigned lanes = Results::loaded_lanes(block); lanes != 0;)
                frames.fold(step_.impacts[next++], frames.passage_of(block.sides[1].rows[pop_lane(lanes)]));
        }
    }

    GRAZE_INLINE void for_each_block(std::size_t first, std::size_t count,
                                     const std::invocable<Block&> auto& visit) const {
        constexpr std::size_t grain = 64 / block_width<T>;  // Less work than this is not worth handing to a thread.
        step_.executor.parallel_for(count, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
            for (std::size_t i = begin; i < end; ++i) visit(scratch_.layout.blocks[first + i]);
        });
    }

    /// For a pass that changes `rows`.
    GRAZE_INLINE void in_order(std::span<const Color> colors, Row* rows,
                               const std::invocable<Block&> auto& visit) const {
        for (const Color& color : colors) {
            images_.copy(rows, color.first, color.first + color.count);
            for_each_block(color.first, color.count, visit);
            images_.hand_back(rows, color.first, color.first + color.count);
        }
    }

    /// Before a pass that only reads `rows`.
    GRAZE_INLINE void copy_images(std::span<const Color> colors, Row* rows) const {
        images_.copy(rows, colors.front().first, colors.back().first + colors.back().count);
    }

    GRAZE_INLINE void in_any_order(std::span<const Color> colors, const std::invocable<Block&> auto& visit) const {
        if (!colors.empty())
            for_each_block(colors.front().first, colors.back().first + colors.back().count - colors.front().first,
                           visit);
    }

    [[nodiscard]] bool any_block(const std::predicate<const Block&> auto& holds) const {
        return std::any_of(scratch_.layout.blocks.begin(), scratch_.layout.blocks.end(), holds);
    }

    GRAZE_INLINE void for_each_range(const std::invocable<RowRange> auto& visit) const {
        constexpr std::size_t grain = 16;
        step_.executor.parallel_for(
            scratch_.members.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
                for (const RowRange range : std::span(scratch_.members).subspan(begin, end - begin)) visit(range);
            });
    }

    void list_members(std::uint8_t level, T substep) const {
        scratch_.members.resize_for_overwrite(step_.row_count());
        std::size_t count = 0;
        RowRange range{1, 0};
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) {
            const IslandNotes<T>& island = islands_.of(row);
            // Lanes take a row without contacts along for less than it would cost to end the range.
            const bool is_member = island.level == level && (Block::width > 1 || islands_.at(row).has_contacts);
            range.count += is_member ? 1U : 0U;
            if (!is_member || range.count == RowRange::max_count || row + 1 == step_.row_count()) {
                scratch_.members[count] = range;
                count += range.count > 0 ? 1U : 0U;
                range = {row + 1, 0};
            }
            if (island.has_several && island.shock == T(0)) scratch_.bodies[row].blow = islands_.at(row).blow;
            if (island.shock == T(0) || island.level != level) continue;
            scratch_.bodies[row].leak = shock_leak(island.shock);
            scratch_.bodies[row].shock_push =
                shock_recovery(island.shock, math::length(step_.flight(row).acceleration) * substep);
        }
        scratch_.members.truncate(count);
    }

    void run_level(std::span<const Color> colors) const {
        const std::uint32_t count = islands_.substeps(colors[0].level);
        const T fraction = T(1) / T(static_cast<int>(count));
        const T length = step_.time_step / T(static_cast<int>(count));
        Row* const velocities = scratch_.velocities.data();
        list_members(colors[0].level, length);
        const BlockSources<N, T> sources{step_, constraints_, scratch_.bodies.data(), velocities, length};
        copy_images(colors, velocities);
        copy_images(colors, scratch_.travels.data());
        in_any_order(colors, [&](Block& block) {
            const auto index = static_cast<std::size_t>(&block - scratch_.layout.blocks.data());
            BlockSetup<N, T>::run(block, &scratch_.layout.members[index * Block::width],
                                  static_cast<std::uint32_t>(scratch_.bodies.size() + index), sources);
        });
        for_each_range([&](RowRange range) {
            for (std::uint32_t row = range.first; row < range.first + range.count; ++row) {
                const Flight<N, T>& flight = step_.flight(row);
                velocities[row] = Row::of(flight.initial + (flight.velocity - flight.initial) * fraction);
            }
        });
        in_order(colors, velocities, [&](Block& block) { Solver::warm_start(block, velocities); });
        for (std::uint32_t i = 0; i < count; ++i) {
            const Substep<T> substep{length, T(1) / length, length * T(static_cast<int>(i))};
            in_order(colors, velocities,
                     [&](Block& block) { Solver::solve(block, velocities, scratch_.travels.data(), substep); });
            advance(length, i + 1 < count);
            copy_images(colors, scratch_.travels.data());
        }
        in_any_order(colors,
                     [&](Block& block) { Solver::note_travel(block, scratch_.travels.data(), step_.time_step); });
    }

    void advance(T length, bool goes_on) const {
        Row* const velocities = scratch_.velocities.data();
        Row* const earlier = scratch_.earlier.data();
        Row* const travels = scratch_.travels.data();
        for_each_range([=](RowRange range) GRAZE_INLINE_LAMBDA {
            Solver::advance(velocities + range.first, earlier + range.first, travels + range.first, range.count, length,
                            goes_on);
        });
    }

    /// Presses all manifolds of each island in which `aim` finds the need. False if there is no such island.
    bool press(Row* rows, int passes, FunctionRef<void(Block&)> aim) const {
        const std::span<const Color> colors = scratch_.layout.colors;
        in_any_order(colors, aim);
        bool is_wanted = false;
        for (const Block& block : scratch_.layout.blocks) {
            for (unsigned lanes = block.wanted; lanes != 0;)
                is_wanted = islands_.of(block.sides[1].rows[pop_lane(lanes)]).is_pressed = true;
        }
        if (!is_wanted) return false;
        for (int pass = 0; pass < passes; ++pass) {
            in_order(colors, rows, [&](Block& block) {
                if (pass == 0) leave_out_other_islands(block);
                if (block.is_pressed) Solver::press(block, rows);
            });
        }
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) islands_.at(row).is_pressed = false;
        return true;
    }

    GRAZE_INLINE void leave_out_other_islands(Block& block) const {
        block.is_pressed = false;
        for (std::size_t lane = 0; lane < Block::width; ++lane) {
            const bool is_pressed = islands_.of(block.sides[1].rows[lane]).is_pressed;
            block.is_pressed |= is_pressed;
            block.max_press[lane] *= T(is_pressed);
        }
    }

    void bounce() const {
        constexpr int passes = 4;
        if (!any_block([](const Block& block) { return block.is_elastic; })) return;
        for (const auto aim : {Targets::aim_stop, Targets::aim_bounce}) {
            if (!press(scratch_.velocities.data(), passes, [&](Block& block) { aim(block, step_.time_step); })) return;
            in_any_order(scratch_.layout.colors, [](Block& block) { Targets::add_presses(block); });
        }
    }

    /// Split impulses: the same problem in displacements. Slowing all of an island alike keeps its center of mass.
    void push_apart() {
        constexpr int passes = 2;
        Scratch<Row>& pushes = scratch_.earlier;
        std::fill(pushes.begin(), pushes.end(), Row{});
        has_pushes_ = press(pushes.data(), passes, [](Block& block) { Targets::aim_push(block); });
        if (!has_pushes_) return;
        // Thin bodies that have sunk into each other on the ground come apart only if the push reaches through them
        // all.
        constexpr int further_passes = 14;
        bool is_lodged = false;
        for (const Block& block : scratch_.layout.blocks) {
            for (unsigned lanes = block.lodged; lanes != 0;)
                is_lodged = islands_.of(block.sides[1].rows[pop_lane(lanes)]).is_lodged = true;
        }
        if (is_lodged) press(pushes.data(), further_passes, [](Block& block) { block.wanted = block.lodged; });
        // What cannot be moved has the last word, so that no push ends in the ground.
        in_order(scratch_.layout.colors, pushes.data(), [&](Block& block) {
            if (block.anchored == 0) return;
            Targets::aim_at_ground(block);
            Solver::press(block, pushes.data());
        });
        step_.for_each_row([&](std::uint32_t row) {
            const T extent = pushes[row].twist().extent(step_.body(row).size.reach);
            const T limit = step_.flight(row).max_push * step_.time_step;
            if (extent > limit) islands_.at(row).push_fraction = limit / extent;
        });
        for (std::uint32_t row = 1; row < step_.row_count(); ++row)
            islands_.of(row).push_fraction = math::min(islands_.of(row).push_fraction, islands_.at(row).push_fraction);
    }

    void report() const {
        const std::uint32_t row_count = step_.row_count();
        std::uint32_t count = 0;
        for (Block& block : scratch_.layout.blocks) {
            const unsigned loaded = Results::loaded_lanes(block);
            block.first_impact = std::exchange(count, count + static_cast<std::uint32_t>(std::popcount(loaded)));
            for (std::size_t lane = 0; lane < Block::width; ++lane) {
                for (const auto& side : block.sides) {
                    std::uint32_t row = side.rows[lane];
                    if (row >= row_count) [[unlikely]]
                        row = constraints_.all[block.constraints[lane]].rows[0];
                    islands_.at(row).is_loaded |= (loaded >> lane & 1U) != 0;
                }
            }
            for (unsigned lanes = block.sunk; lanes != 0;)
                step_.flight(block.sides[1].rows[pop_lane(lanes)]).needs_sweep = true;
            for (unsigned lanes = loaded & ~block.touching; lanes != 0;)
                note_touch(constraints_.all[block.constraints[pop_lane(lanes)]]);
        }
        step_.impacts.resize_for_overwrite(count);
        scratch_.records.resize_for_overwrite(scratch_.layout.blocks.size() * Block::width);
        in_any_order(scratch_.layout.colors, [&](Block& block) {
            const auto index = static_cast<std::size_t>(&block - scratch_.layout.blocks.data());
            Results::run(block, step_, constraints_.all, islands_.substeps(islands_.of(block.sides[1].rows[0]).level),
                         &scratch_.records[index * Block::width]);
        });
        for (const Block& block : scratch_.layout.blocks) {
            for (unsigned lanes = block.wanted; lanes != 0;) release(block, pop_lane(lanes));
        }
    }

    void note_touch(const Constraint<N, T>& constraint) const {
        const auto [low, high] = std::minmax(constraint.colliders[0], constraint.colliders[1]);
        if (constraint.view == no_index) return step_.note_touch(low, high, *constraint.manifold, T(0));
        const auto& frames = step_.scratch.views[constraint.view].frames;
        const std::size_t first = constraint.colliders[0] == low ? 0 : 1;
        step_.note_touch(low, high, *constraint.manifold, T(0), frames[first], frames[1 - first]);
    }

    /// A body that has broken loose from the ground has had only kinetic friction in this step.
    void release(const Block& block, std::size_t lane) const {
        Row& row = scratch_.velocities[block.sides[1].rows[lane]];
        row = Row::of(row.twist() - Twist<N, T>{Results::excess_friction(block, lane)});
    }

    const StepState<N, T>& step_;
    const ConstraintScratch<N, T>& constraints_;
    const Islands<N, T>& islands_;
    SubstepScratch<N, T>& scratch_;
    BodyImages<N, T> images_;
    T rate_;
    bool has_pushes_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
