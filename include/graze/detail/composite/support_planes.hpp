#pragma once

// A shape that starts a cast sunk into a surface, or nearer than its skin, would catch on that surface's internal
// edges. So whatever lies behind a plane that it rests on, and does not push into, is left out of the cast.

#include <graze/detail/composite/faces_at.hpp>
#include <graze/detail/convex/separation.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class SupportPlanes {
public:
    /// `contact` is from the mover to what it rests on. Past a few, planes are ignored, which only hides less.
    void add(const Separation<N, T>& contact) {
        if (!is_full()) contacts_.push_back(contact);
    }

    [[nodiscard]] bool is_empty() const { return contacts_.empty(); }
    [[nodiscard]] bool is_full() const { return contacts_.full(); }

    /// Whether a plane lies between the two. Without `of_mover`, the planes must all be those of one part.
    [[nodiscard]] GRAZE_OWN_COPY bool hide(const ConvexProxy<N, T>& of_target,
                                           const ConvexProxy<N, T>* of_mover = nullptr) const {
        for (const Separation<N, T>& rest : contacts_) {
            const T tolerance = rest.tolerance * T(2);
            const bool is_that_plane =
                of_target.kind == CoreKind::HalfSpace &&
                math::max_abs(of_target.plane_normal() + rest.normal) <= same_normal_error<T>() &&
                math::dot(rest.point_b - of_target.origin, rest.normal) + of_target.radius <= tolerance;
            if ((is_that_plane || is_behind(of_target, rest.point_b, -rest.normal, tolerance)) &&
                (of_mover == nullptr || is_behind(*of_mover, rest.point_a, rest.normal, tolerance)))
                return true;
        }
        return false;
    }

private:
    InlineVector<Separation<N, T>, 16> contacts_;
};

}  // namespace GRAZE_NAMESPACE::detail
