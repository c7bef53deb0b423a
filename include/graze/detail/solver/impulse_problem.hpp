#pragma once

// Sequential impulses (Catto, 2005), sped up by Nesterov's momentum with the adaptive restart of O'Donoghue and Candes
// (2015), which is what lets a heavy body rest on a light one.

#include <graze/detail/solver/point_constraint.hpp>
#include <graze/response/impact.hpp>
#include <graze/response/material.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The points of one manifold, which stick or slide together.
template <Scalar T>
struct ManifoldConstraint {
    std::size_t first = 0;
    std::size_t count = 0;
    ContactMaterial<T> material{};
    bool sliding = false;
};

/// Some bodies and the contacts between them. It borrows all three lists.
template <int N, Scalar T>
struct ImpulseProblem {
    using Point = PointConstraint<N, T>;

    std::span<Twist<N, T>> twists;
    std::span<Point> points;
    std::span<ManifoldConstraint<T>> manifolds;
    std::uint32_t max_sweeps = 0;
    T precision{};  ///< A solve ends once no speed changes by more than this fraction of the worst violation.
    T worst{};

    [[nodiscard]] std::span<Point> points_of(const ManifoldConstraint<T>& manifold) const {
        return points.subspan(manifold.first, manifold.count);
    }

    [[nodiscard]] T normal_speed(const Point& p) const { return p.speed(0, twists[p.a], twists[p.b]); }

    /// Applies the impulses that the points hold as a guess, scaled down as far as they would overshoot. So the
    /// impulse of a blow does not throw the bodies apart in the step after it.
    void start() {
        T largest(0);
        worst = T(0);
        for (const Point& p : points) {
            largest = math::max(largest, p.impulse.x);
            worst = math::max(worst, p.target + p.rebound - normal_speed(p));
        }
        if (largest == T(0)) return;
        const auto shortfall = [&] {
            T sum(0);
            for (const Point& p : points) sum += p.impulse.x / largest * (p.target - normal_speed(p));
            return sum;
        };
        const T needed = math::max(shortfall(), T(0));
        for (const Point& p : points) p.push(p.impulse, twists[p.a], twists[p.b]);
        const T excess = -shortfall();
        // To trim every small excess would rock a tall stack.
        if (!(excess > needed / T(4))) return;
        for (Point& p : points) {
            const Vec<N, T> surplus = p.impulse * (excess / (needed + excess));
            p.push(-surplus, twists[p.a], twists[p.b]);
            p.impulse -= surplus;
        }
    }

    /// With the friction that the points have.
    void solve() {
        const T enough = worst * precision + tolerance::resolution<T>;
        std::uint32_t streak = 0;
        T least = unbounded<T>;
        for (std::uint32_t sweep = 1;; ++sweep) {
            sweep_both_ways();
            T fastest(0);
            T largest(0);
            for (const Point& p : points) {
                const T change = math::max_abs(p.change) * p.weight;
                largest = math::max(largest, change);
                fastest = math::max(fastest, change * p.weight);
            }
            if (fastest <= enough || sweep >= max_sweeps) return;
            // Friction's limits follow the loads, so momentum could also feed a swing.
            const bool restarts = sweep < 3 || largest / T(4) > least || has_overshot(largest);
            least = restarts ? largest : math::min(least, largest);
            streak = restarts ? 0 : streak + 1;
            accelerate(T(streak) / T(streak + 3));
        }
    }

    /// Static friction is tried where a manifold is not sliding yet, and gives way to kinetic where it does not hold.
    void solve_with_friction() {
        constexpr int max_rounds = 3;
        for (int round = 0; round < max_rounds; ++round) {
            for (const ManifoldConstraint<T>& manifold : manifolds) {
                for (Point& p : points_of(manifold))
                    p.friction =
                        manifold.sliding ? manifold.material.kinetic_friction : holding_friction(manifold.material);
            }
            solve();
            bool gave_way = false;
            for (ManifoldConstraint<T>& manifold : manifolds) {
                if (manifold.sliding || !is_sliding(manifold)) continue;
                manifold.sliding = true;
                gave_way = gave_way || manifold.material.static_friction > manifold.material.kinetic_friction;
            }
            if (!gave_way) break;
        }
        for (ManifoldConstraint<T>& manifold : manifolds) {
            if (manifold.sliding && is_loaded(manifold)) manifold.sliding = is_sliding(manifold);
        }
    }

    /// After the bodies have stopped approaching: parts them at each point's `rebound` (Newton's law), but with no
    /// more than the restitution times the impulse that stopped them (Poisson's). Newton's alone can add energy.
    void bounce() {
        for (const ManifoldConstraint<T>& manifold : manifolds) {
            for (Point& p : points_of(manifold)) {
                p.most_rebound = p.impulse.x * manifold.material.restitution;
                p.earlier += std::exchange(p.impulse, {});
            }
        }
        start();
        solve_with_friction();
    }

    [[nodiscard]] Impact<N, T> impact_of(const ManifoldConstraint<T>& manifold) const {
        const Point& first = points[manifold.first];
        Impact<N, T> impact{.point = first.point, .normal = first.rows[0].direction};
        for (const Point& p : points_of(manifold)) {
            impact.impulse += p.to_world(p.impulse + p.earlier);
            impact.normal_impulse += p.impulse.x + p.earlier.x;
            impact.approach_speed = math::max(impact.approach_speed, -p.before.x);
        }
        const bool pressed = impact.normal_impulse > T(0);
        for (const Point& p : points_of(manifold)) {
            const T weight = pressed ? (p.impulse.x + p.earlier.x) / impact.normal_impulse : T(1) / T(manifold.count);
            impact.point += (p.point - first.point) * weight;
            impact.slip += (p.to_world(p.before) - impact.normal * p.before.x) * weight;
        }
        impact.sliding = pressed && manifold.sliding;
        return impact;
    }

private:
    /// Going back again makes the sweep symmetric, which momentum needs to be stable.
    void sweep_both_ways() {
        for (Point& p : points) {
            p.change = {};
            p.relax(twists[p.a], twists[p.b]);
        }
        for (std::size_t i = points.size(); i-- > 1;)
            points[i - 1].relax(twists[points[i - 1].a], twists[points[i - 1].b]);
    }

    /// Whether the last sweep went against the momentum. Measuring by its largest change keeps the sum in range.
    [[nodiscard]] bool has_overshot(T largest) const {
        T sum(0);
        const T scale = T(1) / largest;
        for (const Point& p : points) sum += math::dot(p.change * p.weight * scale, p.momentum * p.weight * scale);
        return sum < T(0);
    }

    /// Carries on in the direction of the last sweeps. A factor of 0 starts afresh.
    void accelerate(T factor) {
        for (Point& p : points) {
            p.momentum = (p.momentum + p.change) * factor;
            p.push(p.momentum, twists[p.a], twists[p.b]);
            p.impulse += p.momentum;
        }
    }

    [[nodiscard]] bool is_loaded(const ManifoldConstraint<T>& manifold) const {
        for (const Point& p : points_of(manifold)) {
            if (p.impulse.x > T(0)) return true;
        }
        return false;
    }

    /// Whether no point that bears a load holds, and they slip by more than a solve leaves over.
    [[nodiscard]] bool is_sliding(const ManifoldConstraint<T>& manifold) const {
        bool moves = false;
        for (const Point& p : points_of(manifold)) {
            if (!(p.impulse.x > T(0))) continue;
            if (!p.slips) return false;
            const T min_slip = worst * precision * T(16);  // Less may be only what the solve left unconverged.
            moves = moves || math::max_abs(p.slip(twists[p.a], twists[p.b])) > min_slip;
        }
        return moves;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
