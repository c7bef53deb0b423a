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
        notes_.resize_for_overwrite(step.row_count());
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

    void find(std::span<const Constraint<N, T>> constraints) const {
        for (const Constraint<N, T>& constraint : constraints) {
            if (constraint.point_count != 0) join(constraint);
        }
        const std::span<IslandNotes<T>> notes = std::span(notes_).subspan(1);
        for (IslandNotes<T>& own : notes) {
            own.root = notes_[own.root].root;
            own.weight /= T(static_cast<int>(std::max(own.supports, 1U)));
        }
        for (const Constraint<N, T>& constraint : constraints) pass_weight_down(constraint);
        for (const IslandNotes<T>& own : notes) {
            IslandNotes<T>& island = notes_[own.root];
            island.level = std::max(island.level, own.level);
            island.is_anchored |= own.is_anchored;
            island.has_several |= &island != &own;
            island.strain = branchless::max(island.strain, own.strain);
        }
        for (IslandNotes<T>& own : notes) {
            if (&own == &notes_[own.root]) own.level = level_for(own.strain + own.shock * shock_weight, own.level);
        }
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
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) {
            if (of(row).is_restless) continue;
            Flight<N, T>& flight = step_.flight(row);
            step_.bodies.put_to_sleep(flight.slot, step_.flight(notes_[row].root).slot);
            flight.velocity = flight.path = flight.push = {};
            flight.acceleration = {};
            flight.needs_sweep = flight.is_blind = false;
        }
    }

private:
    static constexpr T shock_weight = T(3);  // A blow counts as this many more times its weight.

    [[nodiscard]] GRAZE_INLINE std::uint32_t root_of(std::uint32_t row) const {
        // Most rows are within two links of their root, and those need no branch that is hard to predict.
        std::uint32_t root = notes_[notes_[row].root].root;
        while (notes_[root].root != root) root = notes_[root].root = notes_[notes_[root].root].root;
        return notes_[row].root = root;
    }

    /// Row 0 where the sides are next to each other.
    [[nodiscard]] GRAZE_INLINE static std::uint32_t row_on_top(const Constraint<N, T>& constraint) {
        return constraint.rows[constraint.upper == 1 ? 1 : 0] * static_cast<std::uint32_t>(constraint.upper >= 0);
    }

    GRAZE_INLINE void join(const Constraint<N, T>& constraint) const {
        const auto [a, b] = constraint.rows;
        notes_[a].has_contacts = notes_[b].has_contacts = true;
        notes_[b].is_anchored |= branchless::all(a == 0, constraint.touches);
        if (constraint.strikes) note_blow(constraint);
        ++notes_[row_on_top(constraint)].supports;
        const std::uint32_t root_a = root_of(a == 0 ? b : a);
        const std::uint32_t root_b = root_of(b);
        notes_[std::max(root_a, root_b)].root = std::min(root_a, root_b);
    }

    void note_blow(const Constraint<N, T>& constraint) const {
        const Vec<N, T> velocity =
            constraint.flight_a(step_).initial.linear - step_.flight(constraint.rows[1]).initial.linear;
        const T speed = math::dot(velocity, constraint.normal());
        for (const std::uint32_t row : constraint.rows) notes_[row].blow = math::max(notes_[row].blow, speed);
    }

    /// One layer in each step, which is quicker than a stack can buckle.
    GRAZE_INLINE void pass_weight_down(const Constraint<N, T>& constraint) const {
        const std::uint32_t row = row_on_top(constraint);
        IslandNotes<T>& top = notes_[row];
        IslandNotes<T>& bottom = notes_[constraint.rows[constraint.upper == 1 ? 0 : 1]];
        bottom.carried += top.weight;
        const T strain = top.weight * (top.inverse_mass + bottom.inverse_mass);
        top.strain = branchless::max(top.strain, strain);
        if (branchless::all(bottom.inverse_mass > top.inverse_mass * T(3), row != 0) && is_blow(constraint))
            of(row).shock = math::max(of(row).shock, strain);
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

    /// Bodies that drift with nothing to brake them are not at rest, however slow.
    [[nodiscard]] bool is_slow(std::uint32_t row) const {
        const Flight<N, T>& flight = step_.flight(row);
        const SolverBody<N, T>& body = step_.body(row);
        const T reach = body.size.reach + flight.skin * T(8);
        const bool is_braked =
            of(row).is_anchored || (flight.acceleration == Vec<N, T>{} && body.body.linear_damping > T(0));
        const auto speed_of = [&](const Twist<N, T>& twist) {
            return math::length(twist.linear) + math::max(body.size.swing_speed(twist.angular, body.body.pose.rotation),
                                                          angular::length(twist.angular) * body.size.width * half<T>);
        };
        const T speed =
            math::max(speed_of(flight.velocity), speed_of(flight.path + flight.push * (T(1) / step_.time_step)));
        const T limit = is_braked ? step_.options.sleep_speed.value_or(reach / T(50)) : T(0);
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
