#pragma once

// What is read back from a block: the records for the next step, and the impacts.

#include <graze/detail/solver/block_frame.hpp>
#include <graze/detail/solver/constraint.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, class Number>
struct alignas(fields_alignment<Number>) ImpactFields {
    std::array<Number, std::size_t{N}> impulse;
    Number normal_impulse;
    std::array<Number, std::size_t{N}> slip;
    Number approach_speed;
    std::array<Number, std::size_t{N}> point;
    Number sliding;
};

inline namespace GRAZE_ISA {

template <int N, Scalar T>
class BlockResults : BlockFrame<N, T> {
    using Frame = BlockFrame<N, T>;
    using Frame::load, Frame::store;
    using typename Frame::Block, typename Frame::C, typename Frame::L, typename Frame::Linear;

public:
    [[nodiscard]] GRAZE_INLINE static unsigned loaded_lanes(const Block& block) {
        return (load(block.total[C::normal]) > T(0)).bits() & block.used;
    }

    /// Writes an impact for each loaded lane, from `first_impact` on. The lanes that have broken loose from the ground
    /// are then `wanted`. `new_records` has a place for each lane.
    GRAZE_KERNEL static void run(Block& block, const StepState<N, T>& step,
                                 std::span<const Constraint<N, T>> constraints, std::uint32_t substeps,
                                 RecordFields<N, T>* new_records) {
        for (std::size_t lane = 0; lane < width; ++lane)
            prefetch_bytes<cache_line_size>(address_of(constraints[block.constraints[lane]].manifold));
        const BlockResults results(block);
        store_fields(each_of<width>([&](std::size_t lane) GRAZE_INLINE_LAMBDA { return new_records + lane; }),
                     results.records(substeps, step.time_step));
        unsigned lanes = loaded_lanes(block);
        if (lanes == 0) return;
        std::array<ImpactFields<N, T>, width> impacts;
        store_fields(each_of<width>([&](std::size_t lane) GRAZE_INLINE_LAMBDA { return &impacts[lane]; }),
                     results.impacts());
        for (WorldImpact<N, T>* next = &step.impacts[block.first_impact]; lanes != 0; ++next) {
            const unsigned lane = pop_lane(lanes);
            report(constraints[block.constraints[lane]], impacts[lane], step.world.colliders, *next);
        }
    }

    /// After `run`: what static friction has taken of the velocity of side `b`, beyond what kinetic friction would
    /// have.
    [[nodiscard]] static Vec<N, T> excess_friction(const Block& block, std::size_t lane) {
        Vec<N, T> friction{};
        for (std::size_t k = 0; k < C::tangents; ++k)
            friction += Frame::vector_in(block.frame[1 + k], lane) * block.total[C::slip + k][lane];
        return math::normalize(friction) * block.withheld[lane];
    }

private:
    static constexpr std::size_t width = Block::width;

    /// Static friction has failed in this step if the slip grows in spite of it.
    GRAZE_INLINE explicit BlockResults(Block& block)
        : Frame(block),
          block_(block),
          has_given_way_((load(block.sliding) == T(0)) & (load(block.earlier_slip) > T(0)) &
                         (load(block.slip) > max(load(block.earlier_slip), load(block.fall) * constant<T>(1.0 / 256)))),
          sliding_(select(has_given_way_, L(T(1)), load(block.sliding))) {}

    /// About what it took to stop the points that came faster than a resting body does.
    [[nodiscard]] GRAZE_INLINE L impulse_of_blow() const {
        L result = T(0);
        for (std::size_t i = 0; i < block_.point_count; ++i) {
            const L speed = -this->at_point(block_.approach, i);
            result = result + select(speed > load(block_.fall) * T(4), speed * load(block_.points[i].mass), T(0));
        }
        return result;
    }

    [[nodiscard]] GRAZE_INLINE RecordFields<N, L> records(std::uint32_t substeps, T time_step) const {
        L last = T(0);
        auto tilt = each_of<C::tangents>([](std::size_t) GRAZE_INLINE_LAMBDA { return L(T(0)); });
        for (const typename Block::Point& point : std::span(block_.points).first(block_.point_count)) {
            last = last + load(point.impulse);
            tilt = tilt + load(point.offset) * load(point.impulse);
        }
        Linear moment = load(block_.sides[1].arm) * last;
        for (std::size_t k = 0; k < C::tangents; ++k) moment = moment + load(block_.frame[1 + k]) * tilt[k];
        // A blow is no guess for the loads of the next step, whose springs would turn it into a bounce.
        const T count = T(static_cast<int>(substeps));
        const L stopped = impulse_of_blow();
        const L mean = max(load(block_.total[C::normal]) - stopped, T(0)) / count;
        const auto is_blow = (last > mean * T(2)) | ((stopped > T(0)) & (last > mean));
        const L is_loaded = select(last > T(0), L(T(1)), T(0));
        const L part = is_blow.bits() == 0 ? is_loaded : select(is_blow, mean / select(is_blow, last, T(1)), is_loaded);
        const L rate = part * (count / time_step);
        const auto grip = load(block_.grip);
        return {each_of<Block::max_points>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
                    return i < block_.point_count ? load(block_.points[i].impulse) * rate : L(T(0));
                }),
                load(block_.frame[0]),
                moment * rate,
                this->force_of(grip) * rate,
                this->torque_of(grip) * rate,
                load(block_.rest_depth),
                settle_withheld(),
                sliding_ * is_loaded};
    }

    /// A contact that takes up its load hides the growth of its slip for a while. So a step that ends in a slip keeps
    /// note of its excess friction, which is given back if the contact gives way in the next.
    [[nodiscard]] GRAZE_INLINE L settle_withheld() const {
        const auto creeps = (load(block_.sliding) == T(0)) & (load(block_.slip) > T(0));
        block_.wanted = has_given_way_.bits() & block_.anchored;
        if (creeps.bits() == 0) return T(0);
        const L friction = Frame::length(
            each_of<C::tangents>([&](std::size_t k) GRAZE_INLINE_LAMBDA { return load(block_.total[C::slip + k]); }));
        const L excess = max(friction - load(block_.total[C::normal]) * load(block_.kinetic_friction), T(0));
        store(block_.withheld, load(block_.withheld) + excess);
        return select(has_given_way_, L(T(0)), select(creeps, excess, T(0)));
    }

    [[nodiscard]] GRAZE_INLINE ImpactFields<N, L> impacts() const {
        const L pressure = load(block_.total[C::normal]);
        const L divisor = select(pressure > T(0), pressure, T(1));
        ImpactFields<N, L> result{this->force_of(load(block_.total)) * load(block_.mass),
                                  pressure * load(block_.mass),
                                  load(block_.frame[1]) * load(block_.approach[C::slip]),
                                  T(0),
                                  load(block_.center),
                                  sliding_};
        for (std::size_t k = 0; k < C::tangents; ++k) {
            const Linear tangent = load(block_.frame[1 + k]);
            result.point = result.point + tangent * (load(block_.total[C::tilt + k]) / divisor);
            if (k > 0) result.slip = result.slip + tangent * load(block_.approach[C::slip + k]);
        }
        for (std::size_t i = 0; i < block_.point_count; ++i) {
            const auto has_met = this->final_gap(i) <= load(block_.slop);  // Or else it only looked ahead.
            result.approach_speed =
                max(result.approach_speed, select(has_met, -this->at_point(block_.approach, i), T(0)));
        }
        return result;
    }

    /// From the collider with the lower index to the other.
    GRAZE_INLINE static void report(const Constraint<N, T>& constraint, const ImpactFields<N, T>& fields,
                                    const ColliderTable<N, T>& colliders, WorldImpact<N, T>& impact) {
        const std::uint32_t low = std::min(constraint.colliders[0], constraint.colliders[1]);
        const std::uint32_t high = constraint.colliders[0] ^ constraint.colliders[1] ^ low;
        impact.impulse = vector_of(fields.impulse) * constraint.sign();
        impact.normal_impulse = fields.normal_impulse;
        impact.approach_speed = fields.approach_speed;
        impact.slip = vector_of(fields.slip) * constraint.sign();
        impact.point = vector_of(fields.point);
        impact.normal = constraint.manifold->normal;
        impact.sliding = fields.sliding > T(0);
        impact.refused = false;
        impact.refusal = nullptr;
        static_cast<PartInfo&>(impact) = static_cast<const PartInfo&>(*constraint.manifold);
        impact.a = colliders.id_of(low);
        impact.b = colliders.id_of(high);
        impact.user_a = colliders[low].user;
        impact.user_b = colliders[high].user;
    }

    Block& block_;
    L::Mask has_given_way_;
    L sliding_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
