#pragma once

// Between the bodies of a block and the coordinates of its manifolds.

#include <graze/detail/simd/fields.hpp>
#include <graze/detail/solver/manifold_block.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

template <int N, Scalar T>
class BlockFrame {
public:
    using Block = ManifoldBlock<N, T>;
    using C = Coordinates<N>;
    using L = Lanes<T, int{Block::width}>;
    using Row = TwistRow<N, T>;
    using Local = std::array<L, C::count>;
    using Linear = std::array<L, C::linear>;
    using Spin = std::array<L, C::angular>;
    using Disc = std::array<L, C::tangents>;
    using Bodies = std::array<std::array<L, Row::size>, 2>;

    GRAZE_INLINE explicit BlockFrame(const Block& block) : block_(block) {}

    [[nodiscard]] GRAZE_INLINE static L load(const Block::Column& column) { return L::load(column.data()); }

    template <std::size_t Count>
    [[nodiscard]] GRAZE_INLINE static std::array<L, Count> load(
        const std::array<typename Block::Column, Count>& columns) {
        return each_of<Count>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return load(columns[i]); });
    }

    GRAZE_INLINE static void store(Block::Column& column, const L& value) { value.store(column.data()); }

    template <std::size_t Count>
    GRAZE_INLINE static void store(std::array<typename Block::Column, Count>& columns,
                                   const std::array<L, Count>& values) {
        GRAZE_UNROLL
        for (std::size_t i = 0; i < Count; ++i) store(columns[i], values[i]);
    }

    [[nodiscard]] GRAZE_INLINE static Vec<N, T> vector_in(const std::array<typename Block::Column, C::linear>& columns,
                                                          std::size_t lane) {
        return vector_of(each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return columns[i][lane]; }));
    }

    [[nodiscard]] GRAZE_INLINE static Linear linear_of(const std::array<L, Row::size>& body) {
        return each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return body[i]; });
    }

    [[nodiscard]] GRAZE_INLINE static Spin spin_of(const std::array<L, Row::size>& body) {
        return each_of<C::angular>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return body[N + i]; });
    }

    [[nodiscard]] GRAZE_INLINE static L length(const Disc& v) {
        if constexpr (N == 2) return abs(v[0]);
        else if constexpr (std::same_as<T, Fixed>) return math::length(Vec<2, T>(v[0].first(), v[1].first()));
        else return sqrt(inner_product(v, v));
    }

    [[nodiscard]] GRAZE_INLINE static T* scalars_of(Row* rows) { return reinterpret_cast<T*>(rows); }
    [[nodiscard]] GRAZE_INLINE static const T* scalars_of(const Row* rows) { return reinterpret_cast<const T*>(rows); }

    [[nodiscard]] GRAZE_INLINE Bodies gather(const Row* rows) const {
        const auto side = [&](const Block::Side& own) GRAZE_INLINE_LAMBDA {
            std::array<const T*, Block::width> sources;
            GRAZE_UNROLL
            for (std::size_t i = 0; i < Block::width; ++i) sources[i] = scalars_of(rows) + own.sources[i];
            return load_rows<Row::size>(sources);
        };
        return {side(block_.sides[0]), side(block_.sides[1])};
    }

    GRAZE_INLINE void scatter(const Bodies& bodies, Row* rows) const {
        GRAZE_UNROLL
        for (std::size_t side = 0; side < 2; ++side) {
            std::array<T*, Block::width> targets;
            GRAZE_UNROLL
            for (std::size_t i = 0; i < Block::width; ++i)
                targets[i] = scalars_of(rows) + block_.sides[side].targets[i];
            store_rows<Row::size>(targets, bodies[side]);
        }
    }

    /// Of the second body relative to the first.
    [[nodiscard]] GRAZE_INLINE Local measure(const Bodies& bodies) const {
        const auto velocity_at = [&](std::size_t side, std::size_t i) GRAZE_INLINE_LAMBDA {
            const Linear arm = load(block_.sides[side].arm);
            const std::array<L, Row::size>& body = bodies[side];
            if constexpr (N == 2) return body[i] + product(body[2], i == 0 ? -arm[1] : arm[0]);
            else return body[i] + cross_term(spin_of(body), arm, i);
        };
        if (skips_side_a()) {
            return to_local(
                each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA { return rounded_sum(velocity_at(1, i)); }),
                spin_of(bodies[1]));
        }
        return to_local(each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
                            return rounded_sum(velocity_at(1, i) - velocity_at(0, i));
                        }),
                        spin_of(bodies[1]) - spin_of(bodies[0]));
    }

    GRAZE_INLINE void apply(const Local& impulse, Bodies& bodies) const {
        const Linear force = force_of(impulse);
        const Spin torque = torque_of(impulse);
        if (!skips_side_a()) push<0>(force, torque, bodies);
        push<1>(force, torque, bodies);
    }

    /// For a unit impulse in each coordinate: its moment about the center of one side.
    [[nodiscard]] GRAZE_INLINE std::array<Spin, C::count> unit_moments(std::size_t side) const {
        const auto about = [&](std::size_t which) GRAZE_INLINE_LAMBDA {
            return each_of<C::angular>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
                return rounded_sum(cross_term(load(block_.sides[side].arm), axis(which), i));
            });
        };
        if constexpr (N == 2) return {about(0), Spin{T(1)}, about(1)};
        else return {about(0), Spin{-axis(2)[0], -axis(2)[1], -axis(2)[2]}, axis(1), about(1), about(2), axis(0)};
    }

    /// The change in a side's spin about axis `i`, before rounding.
    [[nodiscard]] GRAZE_INLINE auto spin_from(std::size_t side, const Spin& moment, std::size_t i) const {
        return sum_of<C::angular>([&](std::size_t j) GRAZE_INLINE_LAMBDA {
            return product(load(block_.sides[side].inverse_inertia[C::cell(i, j)]), moment[j]);
        });
    }

    /// A branch pays only for a single lane.
    [[nodiscard]] GRAZE_INLINE bool skips_side_a() const { return Block::width == 1 && block_.sides[0].rows[0] == 0; }

    [[nodiscard]] GRAZE_INLINE Local to_local(const Linear& linear, const Spin& spin) const {
        if constexpr (N == 2) return {along(0, linear), spin[0], along(1, linear)};
        else
            return {along(0, linear), -along(2, spin),  along(1, spin),
                    along(1, linear), along(2, linear), along(0, spin)};
    }

    [[nodiscard]] GRAZE_INLINE Linear force_of(const Local& impulse) const {
        return each_of<C::linear>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return rounded_sum(sum_of<C::linear>([&](std::size_t k) GRAZE_INLINE_LAMBDA {
                return product(axis(k)[i], impulse[k == 0 ? C::normal : C::slip + k - 1]);
            }));
        });
    }

    [[nodiscard]] GRAZE_INLINE Spin torque_of(const Local& impulse) const {
        if constexpr (N == 2) return {impulse[C::tilt]};
        else
            return each_of<3>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
                return rounded_sum(product(axis(1)[i], impulse[C::tilt + 1]) - product(axis(2)[i], impulse[C::tilt]) +
                                   product(axis(0)[i], impulse[C::twist]));
            });
    }

    /// The normal is axis 0.
    [[nodiscard]] GRAZE_INLINE L along(std::size_t which, const Linear& vector) const {
        return inner_product(axis(which), vector);
    }

    /// Along the normal, of a motion whose coordinates are in `columns`.
    template <std::size_t Count>
    [[nodiscard]] GRAZE_INLINE L at_point(const std::array<typename Block::Column, Count>& columns,
                                          std::size_t point) const {
        return load(columns[C::normal]) + sum_of<C::tangents>([&](std::size_t k) GRAZE_INLINE_LAMBDA {
                   return load(block_.points[point].offset[k]) * load(columns[C::tilt + k]);
               });
    }

    /// At the end of the step, once that is known.
    [[nodiscard]] GRAZE_INLINE L final_gap(std::size_t point) const {
        return at_point(block_.moved, point) + (load(block_.points[point].gap) - load(block_.rest_depth));
    }

private:
    [[nodiscard]] GRAZE_INLINE Linear axis(std::size_t which) const { return load(block_.frame[which]); }

    /// Component `i` of a cross product, before rounding. In 2D there is only one.
    [[nodiscard]] GRAZE_INLINE static auto cross_term(const Linear& a, const Linear& b, std::size_t i) {
        const std::size_t p = N == 2 ? 0 : (i + 1) % 3;
        const std::size_t q = N == 2 ? 1 : (i + 2) % 3;
        return product(a[p], b[q]) - product(a[q], b[p]);
    }

    template <std::size_t Side>
    GRAZE_INLINE void push(const Linear& force, const Spin& torque, Bodies& bodies) const {
        const typename Block::Side& side = block_.sides[Side];
        const Spin moment = each_of<C::angular>([&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return rounded_sum(torque[i] + cross_term(load(side.arm), force, i));
        });
        const auto add = [&](L& value, const auto& change)
                             GRAZE_INLINE_LAMBDA { value = rounded_sum(Side == 0 ? value - change : value + change); };
        GRAZE_UNROLL
        for (std::size_t i = 0; i < C::linear; ++i) add(bodies[Side][i], product(force[i], load(side.share)));
        GRAZE_UNROLL
        for (std::size_t i = 0; i < C::angular; ++i) add(bodies[Side][N + i], spin_from(Side, moment, i));
    }

    const Block& block_;
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
