#pragma once

#include <algorithm>
#include <graze/core/inline_vector.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The planes that a moving shape has run into, and the motion that they leave it.
template <int N, Scalar T>
class SlidePlanes {
public:
    static constexpr std::size_t capacity = 10;

    [[nodiscard]] std::size_t size() const { return planes_.size(); }

    /// To meet a plane again means that rounding led into it, so the motion leans away from it, more each time.
    void add(const Vec<N, T>& normal) {
        for (Plane& plane : planes_) {
            if (math::dot(plane.normal, normal) < cos_same_plane) continue;
            plane = {normal, math::clamp(plane.lean * lean_growth, min_lean, max_lean)};
            return;
        }
        planes_.push_back({normal});
    }

    /// Leaves it out if it is known, or there is no room.
    void add_new(const Vec<N, T>& normal) {
        const auto is_same = [&](const Plane& plane) { return math::dot(plane.normal, normal) >= cos_same_plane; };
        if (!planes_.full() && std::none_of(planes_.begin(), planes_.end(), is_same)) planes_.push_back({normal});
    }

    /// The motion nearest to `wish` that goes into no plane: along one, along the crease of two, or none.
    [[nodiscard]] GRAZE_OWN_COPY Vec<N, T> clip(const Vec<N, T>& wish) const {
        const T slack = math::length(wish) * clip_slack;
        Vec<N, T> best{};
        Vec<N, T> away{};
        const auto offer = [&](const Vec<N, T>& motion, const Vec<N, T>& lean) {
            for (const Plane& plane : planes_) {
                if (math::dot(motion, plane.normal) < -slack) return;
            }
            if (math::length(motion) <= math::max(math::length(best), slack)) return;
            best = motion;
            away = lean;
        };
        for (const Plane& first : planes_) {
            offer(wish - first.normal * math::min(math::dot(wish, first.normal), T(0)), first.normal * first.lean);
        }
        if constexpr (N == 3) {
            if (best != Vec<N, T>{}) return best + away * math::length(best);
            for (const Plane& first : planes_) {
                for (const Plane* second = planes_.begin(); second != &first; ++second) {
                    const Vec<N, T> crease = math::normalize(math::cross(first.normal, second->normal));
                    offer(crease * math::dot(wish, crease),
                          (first.normal + second->normal) * math::max(first.lean, second->lean));
                }
            }
        }
        return best + away * math::length(best);
    }

private:
    static constexpr T cos_same_plane = constant<T>(0.9999);  // About 0.8 degrees.
    /// The slope at which a motion may go into a plane and still count as running along it.
    static constexpr T clip_slack = constant<T>(1e-5);
    /// The lean starts just above that slope, and reaches a visible 3 degrees only at the fourth try.
    static constexpr T min_lean = constant<T>(2e-5);
    static constexpr T max_lean = constant<T>(0.05);
    static constexpr T lean_growth = T(16);

    struct Plane {
        Vec<N, T> normal{};
        T lean{};
    };

    InlineVector<Plane, capacity> planes_;
};

}  // namespace GRAZE_NAMESPACE::detail
