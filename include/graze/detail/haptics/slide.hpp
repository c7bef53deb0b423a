#pragma once

// Projects the haptic proxy's desired motion onto the region in front of its constraint planes.
//
// This is a small quadratic program. Its solution lies on at most N planes, and there are few, so the active sets are
// enumerated: no plane, then each plane, then each crease of two, and each corner of three.

#include <graze/detail/haptics/constraint_planes.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The motion nearest to a desired one that goes behind no plane: free, along one, along a crease, or into a corner.
template <int N, Scalar T>
struct Slide {
    using V = Vec<N, T>;

    /// Planes that meet at a smaller angle make no crease.
    static constexpr T min_sine = constant<T>(1e-5);

    V onto{};                                             ///< The shortest motion onto the active planes.
    V along{};                                            ///< The rest, along them.
    const ConstraintPlane<N, T>* active_plane = nullptr;  ///< The nearest of those, if any.

    /// Nothing if no motion satisfies all the planes, within `slop`.
    [[nodiscard]] static std::optional<Slide> nearest_to(const V& desired,
                                                         std::span<const ConstraintPlane<N, T>> planes, T slop) {
        std::optional<Slide> best;
        const auto consider = [&](const Slide& slide) {
            for (const ConstraintPlane<N, T>& plane : planes) {
                if (math::dot(slide.motion(), plane.surface.normal) + plane.gap < -slop) return false;
            }
            if (!best || length_key(desired - slide.motion()) < length_key(desired - best->motion())) best = slide;
            return true;
        };
        Slide{.along = desired}.enumerate(planes, {}, consider);
        return best;
    }

    [[nodiscard]] V motion() const { return onto + along; }

private:
    /// Tries this slide and, unless it is allowed, each in which some of `others` are active too. `normals` is an
    /// orthonormal basis of the normals of its active planes.
    void enumerate(std::span<const ConstraintPlane<N, T>> others, const InlineVector<V, std::size_t{N}>& normals,
                   const std::predicate<Slide> auto& consider) const {
        if (consider(*this) || normals.full()) return;
        for (std::size_t i = 0; i < others.size(); ++i) {
            const V& normal = others[i].surface.normal;
            // Gram-Schmidt: moving along `across` reaches the new plane without leaving the active ones.
            V across = normal;
            for (const V& axis : normals) across -= axis * math::dot(across, axis);
            const T sine = math::length(across);
            if (sine < min_sine) continue;

            auto extended = normals;
            extended.push_back(across /= sine);
            const Slide next{onto - across * ((others[i].gap + math::dot(onto, normal)) / sine),
                             extended.full() ? V{} : along - across * math::dot(along, across),
                             active_plane != nullptr ? active_plane : &others[i]};
            next.enumerate(others.subspan(i + 1), extended, consider);
        }
    }
};

}  // namespace GRAZE_NAMESPACE::detail
