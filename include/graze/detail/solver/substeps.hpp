#pragma once

// Solves the manifolds of a step in substeps of one pass each (Macklin et al., "Small Steps in Physics Simulation",
// 2019). Their arms stay as they are through the step, so to repeat the impulses of one substep in the next is to
// repeat each body's change of velocity, which takes no pass over the manifolds.

#include <graze/detail/solver/block_results.hpp>
#include <graze/detail/solver/block_setup.hpp>
#include <graze/detail/solver/presses.hpp>

namespace GRAZE_NAMESPACE::detail {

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
    Scratch<IndexRun>
        members;  ///< The rows of one level. Those of a leaf start at its first row, and end in an empty range.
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
          passes_(step, scratch.layout, images_),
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
        fields.creep_resistance = fields.rolls > T(0) ? islands_.creep_resistance(row) : T(0);
        fields.width = own.size.width;
        fields.slop = flight.slop;
        fields.max_push = flight.max_push;
        fields.bounce_speed = step_.bounce_speed(flight);
        fields.max_depth = own.size.thickness * constant<T>(0.25) + flight.skin;
        scratch_.velocities[row] = Row::of(flight.initial);
        scratch_.earlier[row] = Row::of(flight.initial);
        scratch_.travels[row] = {};
    }

    /// Solves the manifolds, and reports the impacts. Each row must then be finished.
    void run(std::uint8_t highest_level) {
        scratch_.layout.arrange(step_, constraints_, islands_, highest_level + 1U);
        for (auto* rows : {&scratch_.velocities, &scratch_.earlier, &scratch_.travels})
            rows->resize_for_overwrite(scratch_.bodies.size() + scratch_.layout.blocks.size());
        scratch_.members.resize_for_overwrite(step_.row_count() + 1);
        step_.for_each_row([&](std::uint32_t row) { choose_damping(row); });
        if (step_.world.gluing) start_images();
        set_up_blocks();
        for (std::uint8_t level = 0; level <= highest_level; ++level) {
            if (has_blocks(level)) run_level(level);
        }
        images_.copy(scratch_.travels.data(), 0, scratch_.layout.blocks.size());
        passes_.in_any_order(
            [&](Block& block) { Solver::note_travel(block, scratch_.travels.data(), step_.time_step); });
        const Presses<N, T> presses(step_, constraints_.all, islands_, passes_);
        presses.bounce(scratch_.velocities.data());
        report();
        has_pushes_ = presses.push_apart(scratch_.earlier);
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
    using Row = TwistRow<N, T>;
    using Solver = BlockSolver<N, T>;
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

    [[nodiscard]] bool has_blocks(std::uint8_t level) const {
        for (std::uint32_t region = 0; region < step_.scratch.regions.size(); ++region) {
            const IndexRun blocks = scratch_.layout.blocks_of(region, level);
            if (blocks.first != blocks.end) return true;
        }
        return false;
    }

    [[nodiscard]] GRAZE_INLINE T substep_at(std::uint8_t level) const {
        return step_.time_step / T(static_cast<int>(islands_.substeps(level)));
    }

    GRAZE_INLINE void choose_damping(std::uint32_t row) const {
        const IslandNotes<T>& island = islands_.of(row);
        BodyFields<N, T>& fields = scratch_.bodies[row];
        if (island.shock == T(0)) {
            fields.leak = spring_leak<T>;
            fields.shock_push = T(-1);
            fields.blow = islands_.at(row).blow * T(island.has_several);
        } else {
            fields.leak = shock_leak(island.shock);
            fields.shock_push =
                shock_recovery(island.shock, math::length(step_.flight(row).acceleration) * substep_at(island.level));
            fields.blow = T(0);
        }
    }

    GRAZE_INLINE void prefetch_sources(std::size_t block) const {
        if (block == scratch_.layout.blocks.size()) return;
        for (const std::uint32_t index :
             std::span(scratch_.layout.members).subspan(block * Block::width, Block::width)) {
            prefetch_item(constraints_.all.data(), index);
            prefetch_item(constraints_.fields.data(), index);
        }
    }

    void set_up_blocks() const {
        images_.copy(scratch_.velocities.data(), 0, scratch_.layout.blocks.size());
        passes_.in_any_order([&](Block& block) {
            const auto index = static_cast<std::size_t>(&block - scratch_.layout.blocks.data());
            const std::uint32_t* const members = &scratch_.layout.members[index * Block::width];
            prefetch_sources(index + 1);
            const T substep = substep_at(islands_.of(constraints_.all[members[0]].rows[1]).level);
            BlockSetup<N, T>::run(block, members, static_cast<std::uint32_t>(scratch_.bodies.size() + index),
                                  {step_, constraints_, scratch_.bodies.data(), scratch_.velocities.data(), substep});
        });
    }

    /// Lists the rows of a leaf that take part in a level, and gives them the velocities of its first substep.
    void start_members(std::uint32_t region, std::uint8_t level) const {
        const IndexRun rows = step_.scratch.regions.rows_of(region, step_.row_count());
        if (rows.first == rows.end) return;
        const T fraction = T(1) / T(static_cast<int>(islands_.substeps(level)));
        IndexRun* next = &scratch_.members[rows.first];
        std::uint32_t first = rows.first;
        for (std::uint32_t row = rows.first; row < rows.end; ++row) {
            // Lanes take a row without contacts along for less than it would cost to end the range.
            if (islands_.of(row).level == level && (Block::width > 1 || islands_.at(row).has_contacts)) {
                const Flight<N, T>& flight = step_.flight(row);
                scratch_.velocities[row] = Row::of(flight.initial + (flight.velocity - flight.initial) * fraction);
                continue;
            }
            if (first != row) *next++ = {first, row};
            first = row + 1;
        }
        if (first != rows.end) *next++ = {first, rows.end};
        *next = {};
    }

    void run_level(std::uint8_t level) const {
        const std::uint32_t count = islands_.substeps(level);
        const T length = substep_at(level);
        Row* const velocities = scratch_.velocities.data();
        Row* const travels = scratch_.travels.data();
        step_.bottom_up([&](std::uint32_t region) {
            start_members(region, level);
            passes_.in_order(scratch_.layout.blocks_of(region, level), velocities,
                             [&](std::span<Block> blocks) { Solver::warm_start(blocks, velocities); });
        });
        for (std::uint32_t i = 0; i < count; ++i) {
            const Substep<T> substep{length, T(1) / length, length * T(static_cast<int>(i))};
            step_.bottom_up([&](std::uint32_t region) {
                const IndexRun range = scratch_.layout.blocks_of(region, level);
                if (i > 0) advance(region, length, true);
                images_.copy(travels, range.first, range.end);
                passes_.in_order(range, velocities,
                                 [&](std::span<Block> blocks) { Solver::solve(blocks, velocities, travels, substep); });
            });
        }
        step_.for_each_region([&](std::uint32_t region) { advance(region, length, false); });
    }

    GRAZE_INLINE void advance(std::uint32_t region, T length, bool goes_on) const {
        const IndexRun rows = step_.scratch.regions.rows_of(region, step_.row_count());
        if (rows.first == rows.end) return;
        for (const IndexRun* range = &scratch_.members[rows.first]; range->first != range->end; ++range) {
            Solver::advance(&scratch_.velocities[range->first], &scratch_.earlier[range->first],
                            &scratch_.travels[range->first], range->end - range->first, length, goes_on);
        }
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
                    islands_.at(row * (loaded >> lane & 1U)).is_loaded = true;
                }
            }
            for (unsigned lanes = block.sunk; lanes != 0;)
                step_.flight(block.sides[1].rows[pop_lane(lanes)]).needs_sweep = true;
            for (unsigned lanes = loaded & ~block.touching; lanes != 0;)
                note_touch(constraints_.all[block.constraints[pop_lane(lanes)]]);
        }
        step_.impacts.resize_for_overwrite(count);
        scratch_.records.resize_for_overwrite(scratch_.layout.blocks.size() * Block::width);
        passes_.in_any_order([&](Block& block) {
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
    BlockPasses<N, T> passes_;
    T rate_;
    bool has_pushes_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
