#pragma once

// The god object of Zilles and Salisbury (1995), with the radius and the friction cone of Ruspini, Kolarov and Khatib
// (1997). Every change of its position is a sweep, so it crosses no surface.

#include <graze/core/function_ref.hpp>
#include <graze/haptics/options.hpp>
#include <graze/narrowphase/options.hpp>
#include <graze/response/slide_planes.hpp>
#include <graze/shapes/sphere.hpp>

namespace graze::detail {

template <int N, Scalar T>
using BallSweep =
    FunctionRef<std::optional<WorldHit<N, T>>(const Sphere<N, T>&, const Vec<N, T>&, const SweepOptions<T>&)>;

/// The way that a ball takes in one step.
template <int N, Scalar T>
struct ProxyPath {
    using V = Vec<N, T>;

    V position{};
    T radius{};
    T skin{};
    T rounding{};  ///< A shorter motion is none, which keeps a proxy at rest perfectly still.
    std::optional<WorldHit<N, T>> first_hit{};

    /// What has taken up more than half of its skin.
    [[nodiscard]] std::optional<WorldHit<N, T>> intrusion(BallSweep<N, T> sweep) const {
        const auto hit = sweep({position, radius + skin * half<T>}, V{}, {});
        return hit && hit->started_inside ? hit : std::nullopt;
    }

    /// Regains the skin that rounding, or a scene that has changed, has taken.
    void recover(BallSweep<N, T> sweep) {
        for (int round = 0; round < 4; ++round) {
            const auto hit = intrusion(sweep);
            if (!hit) return;
            static_cast<void>(approach(sweep, position + hit->normal * (hit->depth + skin * half<T>), T(0), T(0)));
        }
    }

    /// Slides as near to `goal` as the surfaces let it. It moves along them only if the pull there is more than
    /// `holding` times the pull into them, and then until it is `braking` times that. True if it slid.
    bool approach(BallSweep<N, T> sweep, const V& goal, T holding, T braking) {
        SlidePlanes<N, T> planes;
        V motion = goal - position;
        bool slid = false;
        first_hit.reset();
        for (std::size_t round = 0; round < planes.capacity; ++round) {
            const auto hit = sweep({position, radius}, motion, {.skin = skin, .allow_escape = true});
            const V taken = hit ? motion * hit->t : motion;
            if (!hit && !first_hit) {
                position = goal;
            } else if (math::max_abs(taken) > rounding) {
                position += taken;
                slid = slid || first_hit;
            }
            if (!hit) break;
            if (!first_hit) first_hit = hit;

            planes.add(hit->normal);
            const V along = planes.clip(goal - position);
            const T pull = math::length(along);
            const T press = math::length(goal - position - along);
            if (pull <= press * (slid ? braking : holding) + rounding) break;
            motion = along * (T(1) - press * braking / pull);
        }
        return slid;
    }
};

}  // namespace graze::detail
