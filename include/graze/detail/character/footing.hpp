#pragma once

// What a character can stand on: level ground, the edge of a step, and a bank that is no higher than a step.

#include <graze/detail/character/character_probe.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class Footing {
public:
    using V = Vec<N, T>;

    Footing(CharacterProbe<N, T>& probe, T step_height)
        : probe_(probe),
          up_(probe.shape().up),
          margin_(math::max(probe.shape().skin, probe.shape().width / T(100))),
          step_height_(step_height) {}

    [[nodiscard]] bool is_step(const V& low, const V& high) const {
        return math::dot(high - low, up_) <= step_height_ + margin_ / T(8);
    }

    /// The normal of the ground, if it can stand on what it has come down on.
    [[nodiscard]] std::optional<V> normal_of(const CharacterTouch<N, T>& touch) const {
        const WorldHit<N, T>& hit = touch.hit;
        constexpr T cos_flat = constant<T>(0.99999);  // No face beyond an edge could be flatter.
        const bool is_level = probe_.is_level(hit.normal);
        if (is_level && (touch.is_face || math::dot(hit.normal, up_) >= cos_flat)) return hit.normal;
        const V sole = touch.position + probe_.shape().foot - up_ * probe_.shape().skin;
        if (!is_level && !(probe_.faces_up(hit.normal) && is_step(sole, hit.point))) return {};

        // A round shape meets the edge of a step at a steep angle, so a ray finds the face beyond the edge.
        const V outward = math::normalize(math::reject(hit.normal, up_));
        if (!touch.is_face) {
            const auto face = probe_.look_down(hit.point + up_ * margin_ - outward * (margin_ / T(4)), margin_ * T(2));
            if (face && !face->started_inside && probe_.is_level(face->normal)) return face->normal;
        }
        return is_level ? hit.normal : top_of_bank(hit, outward);
    }

private:
    /// A character may need several moves to climb a riser that leans back, so it must be able to stand on one.
    ///
    ///             top ______
    ///                /
    ///        hit -> /           Rays look for level ground above and below, within a step of each other.
    ///        ______/ bottom
    [[nodiscard]] std::optional<V> top_of_bank(const WorldHit<N, T>& hit, const V& outward) const {
        if (step_height_ == T(0)) return {};
        const T run = step_height_ * math::dot(hit.normal, up_) / math::dot(hit.normal, outward);
        const auto find_level = [&](const V& direction, T rise) -> std::optional<Hit<N, T>> {
            constexpr int strides = 4;
            for (int stride = 1; stride <= strides; ++stride) {
                const V origin =
                    hit.point + direction * (run * T(stride) / T(strides) + margin_) + up_ * (rise + margin_);
                const std::optional<Hit<N, T>> ground = probe_.look_down(origin, step_height_ + margin_ * T(2));
                if (!ground || ground->started_inside) return {};
                if (probe_.is_level(ground->normal)) return ground;
            }
            return {};
        };
        const std::optional<Hit<N, T>> top = find_level(-outward, step_height_);
        const std::optional<Hit<N, T>> bottom = top ? find_level(outward, T(0)) : std::nullopt;
        return top && bottom && is_step(bottom->point, top->point) ? std::optional(top->normal) : std::nullopt;
    }

    CharacterProbe<N, T>& probe_;
    V up_;
    T margin_;  // A length that is small, but well above rounding.
    T step_height_;
};

}  // namespace GRAZE_NAMESPACE::detail
