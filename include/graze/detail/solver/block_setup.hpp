#pragma once

// Fills a block from its manifolds, their bodies and their records.

#include <graze/detail/solver/block_solver.hpp>
#include <graze/detail/solver/constraint.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What the blocks need to know of a body.
template <int N, class Number>
struct alignas(fields_alignment<Number>) BodyFields {
    std::array<Number, std::size_t{N}> center;
    Number inverse_mass;
    std::array<Number, N == 2 ? 1 : 6> inverse_inertia;  ///< In the world, for a mass of 1.
    std::array<Number, std::size_t{N}> acceleration;
    Number rolls;  ///< 1 or 0.
    Number width;
    Number slop;
    Number max_push;
    Number bounce_speed;
    Number max_depth;         ///< Beyond this, a manifold may not tell the way out.
    Number leak;              ///< Of its island's springs.
    Number shock_push;        ///< Stands for `max_push` in an island that takes a shock; else negative.
    Number blow;              ///< The speed of any that it meets, unless it is alone or its island takes a shock.
    Number creep_resistance;  ///< To rolling on level ground.
};

/// What the blocks of one level are made from.
template <int N, Scalar T>
struct BlockSources {
    const StepState<N, T>& step;
    const ConstraintScratch<N, T>& constraints;
    const BodyFields<N, T>* bodies;
    const TwistRow<N, T>* velocities;
    T substep;
};

inline namespace GRAZE_ISA {

template <int N, Scalar T>
class BlockSetup : BlockFrame<N, T> {
    using Frame = BlockFrame<N, T>;
    using Frame::load, Frame::store;
    using typename Frame::Block, typename Frame::C, typename Frame::L, typename Frame::Linear, typename Frame::Row;

public:
    /// `members` holds a constraint or `no_index` for each lane. Nothing reads `spare_row`.
    GRAZE_KERNEL static void run(Block& block, const std::uint32_t* members, std::uint32_t spare_row,
                                 const BlockSources<N, T>& sources) {
        const BlockSetup setup(block, sources, list(block, members, sources));
        setup.fill_places(spare_row);
        setup.fill_frame();
        const Linear center = setup.find_center();
        setup.fill_sides(center);
        setup.fill_points(center);
        setup.fill_material(center);
        setup.fill_drive(center);
        BlockSolver<N, T>::prepare(block, sources.velocities);
        setup.fill_gaps();
    }

private:
    static constexpr std::size_t width = Block::width;

    struct Addresses {
        std::array<const ManifoldFields<N, T>*, width> manifolds;
        std::array<const RecordFields<N, T>*, width> records;
        std::array<std::array<const BodyFields<N, T>*, width>, 2> bodies;
    };

    GRAZE_INLINE BlockSetup(Block& block, const BlockSources<N, T>& sources, const Addresses& addresses)
        : Frame(block),
          block_(block),
          sources_(sources),
          manifold_(load_fields(addresses.manifolds)),
          record_(load_fields(addresses.records)),
          a_(load_fields(addresses.bodies[0])),
          b_(load_fields(addresses.bodies[1])) {}

    /// An empty lane repeats the numbers of the first, between two bodies that are row 0.
    GRAZE_INLINE static Addresses list(Block& block, const std::uint32_t* members, const BlockSources<N, T>& sources) {
        Addresses result;
        BlockNotes notes{};
        for (std::size_t lane = 0; lane < width; ++lane) {
            const auto is_used = static_cast<std::uint32_t>(members[lane] != no_index);
            const std::uint32_t index = members[lane * is_used];
            const Constraint<N, T>& constraint = sources.constraints.all[index];
            result.manifolds[lane] = &sources.constraints.fields[index];
            result.records[lane] = &sources.step.bodies.contacts[constraint.record].fields;
            std::array<std::uint32_t, 2> rows = constraint.rows;
            if (constraint.has_image()) [[unlikely]]
                rows[0] = sources.step.row_count() + constraint.view;
            for (std::size_t side = 0; side < 2; ++side) {
                result.bodies[side][lane] = sources.bodies + rows[side];
                block.sides[side].rows[lane] = rows[side] * is_used;
            }
            block.constraints[lane] = index;
            block.records[lane] = constraint.record;
            notes.used |= is_used << lane;
            notes.touching |= static_cast<unsigned>(constraint.touches) << lane;
            notes.point_count = std::max<std::uint32_t>(notes.point_count, constraint.point_count);
        }
        static_cast<BlockNotes&>(block) = notes;
        return result;
    }

    GRAZE_INLINE void fill_places(std::uint32_t spare_row) const {
        constexpr auto size = static_cast<std::uint32_t>(Row::size);
        for (typename Block::Side& side : block_.sides) {
            for (std::size_t lane = 0; lane < width; ++lane) {
                side.sources[lane] = side.rows[lane] * size;
                side.targets[lane] = (side.rows[lane] == 0 ? spare_row : side.rows[lane]) * size;
            }
        }
    }

    /// In 3D, the tangents of Duff et al., "Building an Orthonormal Basis, Revisited", 2017.
    GRAZE_INLINE void fill_frame() const {
        const Linear& n = manifold_.normal;
        store(block_.frame[0], n);
        if constexpr (N == 2) {
            store(block_.frame[1], Linear{n[1], -n[0]});
        } else {
            const L sign = copysign(L(T(1)), n[2]);
            const L scale = T(-1) / (sign + n[2]);
            const L shared = n[0] * n[1] * scale;
            store(block_.frame[1], Linear{sign * n[0] * n[0] * scale + T(1), sign * shared, -sign * n[0]});
            store(block_.frame[2], Linear{shared, sign + n[1] * n[1] * scale, -n[1]});
        }
    }

    [[nodiscard]] GRAZE_INLINE L deepest() const {
        L result = manifold_.points[0].depth;
        for (std::size_t i = 1; i < block_.point_count; ++i) result = max(result, manifold_.points[i].depth);
        return result;
    }

    /// 1 or 0.
    [[nodiscard]] GRAZE_INLINE L has_point(std::size_t i) const {
        return select(manifold_.count > T(static_cast<int>(i)), L(T(1)), T(0));
    }

    /// Friction acts amid the points that touch, or are about the first to.
    [[nodiscard]] GRAZE_INLINE Linear find_center() const {
        const Linear& first = manifold_.points[0].position;
        if (block_.point_count == 1) return first;
        const L top = deepest();
        const L band = max(b_.width * constant<T>(1.0 / 200), tolerance::resolution<T>);
        const L rate = T(1) / band;
        const auto weight_of = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return max(T(1) - min(top - manifold_.points[i].depth, band) * rate, T(0));
        };
        Linear sum = first * T(0);
        L total = weight_of(0);
        for (std::size_t i = 1; i < block_.point_count; ++i) {
            const L weight = weight_of(i) * has_point(i);
            sum = sum + (manifold_.points[i].position - first) * weight;
            total = total + weight;
        }
        return first + sum * (T(1) / total);
    }

    GRAZE_INLINE void fill_sides(const Linear& center) const {
        const L mass = T(1) / (a_.inverse_mass + b_.inverse_mass);
        const L is_dynamic = select(a_.inverse_mass > T(0), L(T(1)), T(0));
        const auto fill = [&](Block::Side& side, const BodyFields<N, L>& body, const Linear& arm) GRAZE_INLINE_LAMBDA {
            const L share = body.inverse_mass * mass;
            store(side.share, share);
            store(side.arm, arm);
            store(side.inverse_inertia, body.inverse_inertia * share);
        };
        fill(block_.sides[0], a_, (center - a_.center) * is_dynamic);
        fill(block_.sides[1], b_, center - b_.center);
        store(block_.mass, mass);
        store(block_.center, center);
        store(block_.bounce_speed, max(a_.bounce_speed, b_.bounce_speed));
        block_.anchored = (a_.inverse_mass == T(0)).bits() & block_.used;
        if (block_.anchored != block_.used) shift_arms();
    }

    /// Moves the arms by how far `b` gets past `a` before the mean time of their impulses: they stop when they meet,
    /// and bounce at the end of the step. Arms that ignored it would not keep the pair's angular momentum.
    GRAZE_INLINE void shift_arms() const {
        const auto bodies = this->gather(sources_.velocities);
        const L approach = -this->measure(bodies)[C::normal];
        const auto strikes = (approach > load(block_.bounce_speed)) & (a_.inverse_mass > T(0));
        if (strikes.bits() == 0) return;

        const T time_step = sources_.step.time_step;
        const L gap = max(-deepest(), T(0));
        const auto meets = strikes & (gap < approach * time_step);
        const L stop = select(meets, gap / select(meets, approach, T(1)), time_step);
        const L time = (stop + manifold_.restitution * time_step) / (manifold_.restitution + T(1));
        const Linear drift = each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return (bodies[1][i] - bodies[0][i]) * select(strikes, time, T(0));
        });
        // Any further, and the point may have left its face.
        const L limit = min(a_.width, b_.width) * constant<T>(0.25);
        const auto is_far = largest_magnitude(drift) > limit;
        const L kept = select(is_far, limit / select(is_far, largest_magnitude(drift), T(1)), T(1));
        // The point stays where it is on a round body, and moves over the faces of any other.
        const L part = kept * (max(a_.rolls, b_.rolls) + T(1)) * half<T>;
        store(block_.sides[0].arm, load(block_.sides[0].arm) + drift * (part * (T(1) - a_.rolls)));
        store(block_.sides[1].arm, load(block_.sides[1].arm) - drift * (part * (T(1) - b_.rolls)));
    }

    GRAZE_INLINE void fill_points(const Linear& center) const {
        for (std::size_t i = 0; i < block_.point_count; ++i) {
            typename Block::Point& point = block_.points[i];
            const Linear offset = manifold_.points[i].position - center;
            for (std::size_t k = 0; k < C::tangents; ++k) store(point.offset[k], this->along(1 + k, offset));
            store(point.mass, has_point(i));
            store(point.impulse, record_.loads[i] * has_point(i) * sources_.substep);
        }
        auto grip = this->to_local(record_.force * sources_.substep, record_.torque * sources_.substep);
        grip[C::normal] = T(0);
        store(block_.grip, grip);
        block_.total = {};
        block_.slip = block_.earlier_slip = {};
    }

    GRAZE_INLINE void fill_material(const Linear& center) const {
        store(block_.static_friction, manifold_.static_friction);
        store(block_.kinetic_friction, manifold_.kinetic_friction);
        store(block_.restitution, manifold_.restitution);
        block_.is_elastic = (manifold_.restitution > T(0)).bits() != 0;
        store(block_.closing, this->along(0, a_.acceleration - b_.acceleration));
        store(block_.slop, min(a_.slop, b_.slop));
        store(block_.max_depth, min(a_.max_depth, b_.max_depth));
        store(block_.withheld, record_.withheld);
        // A damped blow sinks in by about its travel in a substep, which thin bodies cannot afford.
        const L sinking = max(a_.blow, b_.blow) * sources_.substep;
        const auto is_damped =
            (sinking > T(0)) & (sinking * T(8) < load(block_.max_depth)) & (manifold_.restitution == T(0));
        store(block_.leak, select(is_damped, max(b_.leak, blow_leak<T>), b_.leak));
        store(block_.max_push, select(b_.shock_push < T(0), min(a_.max_push, b_.max_push), b_.shock_push));

        // Without rolling resistance, a barrel that lies between two others would rock to and fro for ever, and one
        // that they have nudged would creep on for ever.
        const auto is_dynamic = a_.inverse_mass > T(0);
        const L in_heap = max(a_.rolls, b_.rolls) * manifold_.kinetic_friction * constant<T>(1.0 / 16);
        const L on_ground = creep_resistance(center);
        const L resistance = max(manifold_.rolling_resistance, select(is_dynamic, in_heap, min(on_ground, in_heap)));
        block_.has_rolling = (resistance > T(0)).bits() != 0;
        block_.rolling_lever = {};
        if (!block_.has_rolling) {
            // As the normal turns, some of the twist that was kept becomes a tilt, which no pass would take back.
            for (std::size_t k = 0; k < C::tangents; ++k) block_.grip[C::tilt + k] = {};
            return;
        }
        const L radius = abs(this->along(0, center - b_.center));
        store(block_.rolling_lever,
              select(is_dynamic, min(radius, abs(this->along(0, center - a_.center))), radius) * resistance);
    }

    /// Only for a body that nothing urges on: not on a slope, nor while it topples about a single point.
    [[nodiscard]] GRAZE_INLINE L creep_resistance(const Linear& center) const {
        if ((b_.creep_resistance > T(0)).bits() == 0) return T(0);
        const auto is_upright = [&](const Linear& vector) GRAZE_INLINE_LAMBDA {
            return max(abs(this->along(1, vector)), abs(this->along(N - 1, vector))) * T(512) <
                   largest_magnitude(vector);
        };
        const auto is_balanced = (manifold_.count > T(1)) | is_upright(center - b_.center);
        return select(is_upright(b_.acceleration) & is_balanced, b_.creep_resistance, T(0));
    }

    GRAZE_INLINE void fill_drive(const Linear& center) const {
        block_.drive = {};
        if (!sources_.step.scratch.platforms.empty() || sources_.step.modify) fill_drive(block_, sources_, center);
    }

    GRAZE_NOINLINE static void fill_drive(Block& block, const BlockSources<N, T>& sources, const Linear& center) {
        typename Block::template Columns<C::linear> centers;
        store(centers, center);
        std::array<Row, width> drives{};
        for (unsigned lanes = block.used; lanes != 0;) {
            const unsigned lane = pop_lane(lanes);
            const Constraint<N, T>& constraint = sources.constraints.all[block.constraints[lane]];
            Twist<N, T> drive;
            if (sources.step.modify)
                drive.linear =
                    -math::reject(sources.constraints.surface_velocities[block.constraints[lane]], constraint.normal());
            if (const std::optional<Platform<N, T>> platform = platform_of(sources.step, constraint))
                drive = drive - platform->mean_velocity_at(Frame::vector_in(centers, lane), sources.step.time_step);
            block.has_drive = block.has_drive || drive != Twist<N, T>{};
            drives[lane] = Row::of(drive);
        }
        const auto values = load_rows<Row::size>(each_of<width>(
            [&](std::size_t lane) GRAZE_INLINE_LAMBDA { return static_cast<const T*>(drives[lane].values.data()); }));
        store(block.drive, Frame(block).to_local(Frame::linear_of(values), Frame::spin_of(values)));
    }

    [[nodiscard]] GRAZE_INLINE L find_descent() const {
        const L least_share = min(load(block_.sides[0].share), load(block_.sides[1].share));
        const auto is_uneven = (least_share > T(0)) & (least_share < constant<T>(0.25));
        if (is_uneven.bits() == 0) return T(0);
        const auto is_a_heavier = a_.inverse_mass < b_.inverse_mass;
        const Linear pull = each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return select(is_a_heavier, a_.acceleration[i], -b_.acceleration[i]);
        });
        const L towards = this->along(0, pull);
        return select(is_uneven & (towards * T(2) > largest_magnitude(pull)), towards * sources_.step.time_step, T(0));
    }

    /// Before the step, in the tilts or the slips.
    [[nodiscard]] GRAZE_INLINE L speed_in(std::size_t first) const {
        return max(abs(load(block_.approach[first])), abs(load(block_.approach[first + C::tangents - 1])));
    }

    /// The springs act on no more overlap than their loads explain, so that the rest never becomes a velocity. Under a
    /// load they also stretch, slowly, until they leave the bodies just touching.
    GRAZE_INLINE void fill_gaps() const {
        L compression = T(0);
        for (std::size_t i = 0; i < block_.point_count; ++i)
            compression = max(compression, load(block_.points[i].impulse) * load(block_.points[i].softness));
        compression = compression * (sources_.substep * spring_give<T>);
        // What rolls sinks in by the curve of its rim, and lifting that would feed its motion.
        const L fall = largest_magnitude(b_.acceleration) * sources_.step.time_step;
        const auto is_settled = (compression > T(0)) & (speed_in(C::tilt) * b_.width * T(4) <= fall);
        const L stretch = (deepest() - load(block_.slop) * constant<T>(1.0 / 32)) * spring_stretch<T>;
        const L overlap = max(deepest(), T(0));
        const L rest = min(max(record_.rest_depth - select(is_settled, stretch, T(0)), overlap - compression), overlap);
        store(block_.rest_depth, rest);
        store(block_.fall, fall);
        store(block_.descent, find_descent());
        for (std::size_t i = 0; i < block_.point_count; ++i)
            store(block_.points[i].gap, rest - manifold_.points[i].depth);

        // A contact that is new slides if it has more slip than a step's fall, and else holds until it gives way.
        store(block_.sliding, select((compression == T(0)) & (speed_in(C::slip) > fall), L(T(1)), record_.sliding));
    }

    Block& block_;
    const BlockSources<N, T>& sources_;
    ManifoldFields<N, L> manifold_;
    RecordFields<N, L> record_;
    BodyFields<N, L> a_;
    BodyFields<N, L> b_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
