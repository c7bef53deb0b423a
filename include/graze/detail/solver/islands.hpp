#pragma once

// Bodies that are joined by manifolds form an island, which takes one number of substeps and sleeps as one.
//
// The springs get stiffer with the square of that number. A column of springs buckles under its own weight, so an
// island takes more substeps where some body bears many times its mass: in a tall stack, or under a heavy load.

#include <graze/detail/solver/constraint.hpp>

namespace GRAZE_NAMESPACE::detail {

/// By row. The passes that run on one thread read these, and not the bodies, which are ten times as large.
template <Scalar T>
struct IslandNotes {
    std::uint32_t root = 0;
    std::uint32_t supports = 0;
    std::uint32_t carrier = 0;  ///< The row of some far heavier body that it lies on.
    T inverse_mass{};
    T weight{};  ///< Its mass and what lies on it; then the share of each of its supports.
    T carried{};
    T blow{};  ///< The greatest speed at which it strikes or is struck in this step.
    bool has_contacts = false;
    bool is_loaded = false;

    // At the root, these are of the whole island.
    std::uint8_t level = 0;
    bool is_anchored = false;
    bool has_several = false;
    bool is_pressed = false;
    bool is_restless = false;
    bool is_lodged = false;  ///< Some of its bodies have sunk into each other.
    T strain{};              ///< The most that any manifold bears, over the mass that gives way to it.
    T shock{};  ///< The greatest strain where a heavy body strikes a light one. Springs would throw it back.
    T push_fraction{1};
};

inline constexpr std::uint32_t least_substeps = 8;
inline constexpr std::uint8_t max_level = 7;

template <int N, Scalar T>
class Islands {
public:
    /// Each row must then be started.
    Islands(const StepState<N, T>& step, Scratch<IslandNotes<T>>& notes) : step_(step), notes_(notes) {
        notes_.resize_for_overwrite(spare_row(step.scratch.regions.size()));
        notes_[0] = {};
    }

    [[nodiscard]] GRAZE_INLINE IslandNotes<T>& at(std::uint32_t row) const { return notes_[row]; }
    [[nodiscard]] GRAZE_INLINE IslandNotes<T>& of(std::uint32_t row) const { return notes_[notes_[row].root]; }

    [[nodiscard]] std::uint32_t substeps(std::uint8_t level) const {
        return std::min(least_substeps << level, step_.options.max_iterations);
    }

    GRAZE_INLINE void start(std::uint32_t row) const {
        const SolverBody<N, T>& body = step_.body(row);
        IslandNotes<T>& own = notes_[row] = {};
        own.root = row;
        own.inverse_mass = body.body.inverse_mass;
        own.weight = body.burden + T(1) / own.inverse_mass;
        own.level = body.level;
    }

    /// Returns the highest level.
    [[nodiscard]] std::uint8_t find(const ConstraintScratch<N, T>& constraints) const {
        step_.bottom_up([&](std::uint32_t region) {
            const std::uint32_t spare = spare_row(region);
            notes_[spare] = {};
            for (const Constraint<N, T>& constraint : constraints.in(region)) {
                if (constraint.point_count != 0) join(constraint, spare);
            }
        });
        const std::span<IslandNotes<T>> notes = std::span(notes_).subspan(1, step_.row_count() - 1);
        for (IslandNotes<T>& own : notes) {
            own.root = notes_[own.root].root;
            own.weight /= T(static_cast<int>(std::max(own.supports, 1U)));
            // The root comes first, and any further body then overwrites its `false`.
            notes_[own.root].has_several = &notes_[own.root] != &own;
        }
        step_.bottom_up([&](std::uint32_t region) {
            const std::uint32_t spare = spare_row(region);
            for (const Constraint<N, T>& constraint : constraints.in(region)) pass_weight_down(constraint, spare);
        });
        for (const IslandNotes<T>& own : notes) {
            // These seldom change, and a write that is left out need not wait for the one before.
            IslandNotes<T>& island = notes_[own.root];
            if (own.level > island.level) island.level = own.level;
            if (branchless::all(own.is_anchored, !island.is_anchored)) island.is_anchored = true;
            if (own.strain > island.strain) island.strain = own.strain;
            if (own.shock > island.shock) island.shock = own.shock;
        }
        std::uint8_t highest = 0;
        for (IslandNotes<T>& own : notes) {
            if (&own != &notes_[own.root]) continue;
            own.level = level_for(own.strain + own.shock * shock_weight, own.level);
            highest = std::max(highest, own.level);
        }
        return highest;
    }

    /// The rolling resistance of a body that coasts at less than `max_creep` times its sleep speed. It brakes by about
    /// three times the sleep speed in a second.
    [[nodiscard]] T creep_resistance(std::uint32_t row) const {
        constexpr T max_creep = T(8);
        const Flight<N, T>& flight = step_.flight(row);
        const SolverBody<N, T>& body = step_.body(row);
        if (step_.options.time_to_sleep >= unbounded<T> || body.body.torque != Angular<N, T>{}) return T(0);
        const T limit = sleep_speed(row);
        const T rim_speed = angular::length(flight.initial.angular) * body.size.width * half<T>;
        if (math::max(rim_speed, math::length(flight.initial.linear)) / max_creep >= limit) return T(0);
        const T gravity = math::max_abs(flight.acceleration);
        return limit < gravity / T(4) ? limit * T(4) / gravity : T(1);
    }

    /// Once the flight is known. It may run on many threads.
    GRAZE_INLINE void finish(std::uint32_t row) const {
        if (step_.options.time_to_sleep >= unbounded<T>) return;
        SolverBody<N, T>& body = step_.body(row);
        const Flight<N, T>& flight = step_.flight(row);
        body.wander =
            (body.time_at_rest > T(0) ? body.wander : Twist<N, T>{}) + flight.path * step_.time_step + flight.push;
        body.time_at_rest = is_slow(row) ? body.time_at_rest + step_.time_step : T(0);
        notes_[row].is_restless = body.time_at_rest <= step_.options.time_to_sleep;
    }

    /// Puts each island to sleep whose bodies have all been slow for long enough. Its step is not taken, so its
    /// manifolds stay as they are.
    void send_to_sleep() const {
        if (step_.options.time_to_sleep >= unbounded<T>) return;
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) of(row).is_restless |= notes_[row].is_restless;
        step_.for_each_row_in_turn([&](std::uint32_t row) {
            if (of(row).is_restless) return;
            Flight<N, T>& flight = step_.flight(row);
            step_.bodies.put_to_sleep(flight.slot, step_.flight(notes_[row].root).slot);
            flight.velocity = flight.path = flight.push = {};
            flight.acceleration = {};
            flight.needs_sweep = flight.is_blind = false;
        });
    }

private:
    static constexpr T shock_weight = T(3);  // A blow counts as this many more times its weight.

    /// Takes what a region would write to row 0. No two share a cache line.
    [[nodiscard]] GRAZE_INLINE std::uint32_t spare_row(std::uint32_t region) const {
        return step_.row_count() + region * 4;
    }

    [[nodiscard]] GRAZE_INLINE std::uint32_t root_of(std::uint32_t row) const {
        // Most rows are within two links of their root, and those need no branch that is hard to predict.
        std::uint32_t root = notes_[notes_[row].root].root;
        while (notes_[root].root != root) root = notes_[root].root = notes_[notes_[root].root].root;
        return notes_[row].root = root;
    }

    /// Without a branch, which would be hard to predict.
    [[nodiscard]] GRAZE_INLINE static std::uint32_t or_else(std::uint32_t row, std::uint32_t other) {
        return row | (other & (0U - static_cast<std::uint32_t>(row == 0)));
    }

    /// Row 0 where the sides are next to each other.
    [[nodiscard]] GRAZE_INLINE static std::uint32_t row_on_top(const Constraint<N, T>& constraint) {
        return constraint.rows[constraint.upper == 1 ? 1 : 0] * static_cast<std::uint32_t>(constraint.upper >= 0);
    }

    GRAZE_INLINE void join(const Constraint<N, T>& constraint, std::uint32_t spare) const {
        const std::uint32_t b = constraint.rows[1];
        const std::uint32_t a = or_else(constraint.rows[0], b);
        notes_[a].has_contacts = notes_[b].has_contacts = true;
        notes_[b].is_anchored |= branchless::all(a == b, constraint.touches);
        for (const std::uint32_t row : {a, b}) notes_[row].blow = branchless::max(notes_[row].blow, constraint.blow);
        ++notes_[or_else(row_on_top(constraint), spare)].supports;
        const std::uint32_t root_a = root_of(a);
        const std::uint32_t root_b = root_of(b);
        notes_[std::max(root_a, root_b)].root = std::min(root_a, root_b);
    }

    /// One layer in each step, which is quicker than a stack can buckle.
    GRAZE_INLINE void pass_weight_down(const Constraint<N, T>& constraint, std::uint32_t spare) const {
        const std::uint32_t row = row_on_top(constraint);
        IslandNotes<T>& top = notes_[or_else(row, spare)];
        const std::uint32_t below = constraint.rows[constraint.upper == 1 ? 0 : 1];
        IslandNotes<T>& bottom = notes_[or_else(below, spare)];
        bottom.carried += top.weight;
        const T strain = top.weight * (top.inverse_mass + bottom.inverse_mass);
        top.strain = branchless::max(top.strain, strain);
        // One branch, which is seldom taken: both are bodies, and one is far heavier.
        const T heavier = branchless::min(top.inverse_mass, bottom.inverse_mass);
        const T lighter = branchless::max(top.inverse_mass, bottom.inverse_mass);
        if (branchless::if_less(T(0), heavier, lighter, T(0)) <= heavier * T(3)) return;
        if (bottom.inverse_mass == heavier) top.carrier = below;
        else if (is_blow(constraint)) top.shock = math::max(top.shock, strain);
    }

    [[nodiscard]] bool is_blow(const Constraint<N, T>& constraint) const {
        const Flight<N, T>& a = constraint.flight_a(step_);
        const Flight<N, T>& b = step_.flight(constraint.rows[1]);
        const ManifoldPoint<N, T>& where = constraint.manifold->deepest();
        const T speed =
            math::dot(a.initial.at(where.point - a.center) - b.initial.at(where.point - b.center), constraint.normal());
        return speed > math::max(math::max_abs(b.acceleration) * step_.time_step,
                                 -where.depth / step_.time_step - math::max_abs(b.acceleration) * step_.time_step);
    }

    /// A stack of n has a strain of 2n, and may be 1.6 times as tall with twice the substeps (Greenhill, 1881).
    [[nodiscard]] GRAZE_INLINE std::uint8_t level_for(T strain, std::uint8_t before) const {
        constexpr T growth = constant<T>(1.55);
        constexpr T reluctance = constant<T>(0.8);  // To go back down, so that the level does not flicker.
        std::uint8_t level = 0;
        for (T limit = T(26); level < max_level && substeps(level) < step_.options.max_iterations;
             limit *= growth, ++level) {
            if (strain <= (level < before ? limit * reluctance : limit)) break;
        }
        return level;
    }

    [[nodiscard]] GRAZE_INLINE T sleep_speed(std::uint32_t row) const {
        return step_.options.sleep_speed.value_or((step_.body(row).size.reach + step_.flight(row).skin * T(8)) / T(50));
    }

    /// Bodies that drift with nothing to brake them are not at rest, however slow.
    [[nodiscard]] bool is_slow(std::uint32_t row) const {
        const Flight<N, T>& flight = step_.flight(row);
        const SolverBody<N, T>& body = step_.body(row);
        const bool is_braked =
            of(row).is_anchored || (flight.acceleration == Vec<N, T>{} && body.body.linear_damping > T(0));
        const auto speed_of = [&](const Twist<N, T>& twist) {
            return math::length(twist.linear) + math::max(body.size.swing_speed(twist.angular, body.body.pose.rotation),
                                                          angular::length(twist.angular) * body.size.width * half<T>);
        };
        const T speed =
            math::max(speed_of(flight.velocity), speed_of(flight.path + flight.push * (T(1) / step_.time_step)));
        const T limit = is_braked ? sleep_speed(row) : T(0);
        // Thin bodies come out of each other more slowly than that, and must not fall asleep halfway.
        const T creep = of(row).is_lodged ? math::min(limit, body.size.width / T(32)) : limit;
        if (speed <= creep) return true;
        // One that is jammed in another, or pinched, may tremble for ever and get nowhere.
        constexpr T tremor = T(16);
        return speed / tremor <= limit &&
               speed_of(body.wander) <=
                   creep * math::min(step_.options.time_to_sleep * half<T>, step_.time_step * tremor);
    }

    const StepState<N, T>& step_;
    Scratch<IslandNotes<T>>& notes_;
};

}  // namespace GRAZE_NAMESPACE::detail
