#pragma once

// The contact between one part of each form.

#include <graze/narrowphase/composite/faces_at.hpp>
#include <graze/narrowphase/composite/ghosts.hpp>
#include <graze/narrowphase/composite/part_pairs.hpp>
#include <graze/narrowphase/convex/manifold_builder.hpp>

namespace graze::detail {

/// How far a contact between two parts can be trusted as one between the whole shapes.
enum class Standing : std::uint8_t {
    Surface,   ///< Its normal leads out of both.
    Interior,  ///< With the inside of a solid; needed where no surface contact pushes the same way.
    Hidden,    ///< Its normal leads further into a solid; needed only where there is nothing else.
};

template <int N, Scalar T>
struct PartContact {
    PartSeparation<N, T> separation;
    Standing standing = Standing::Surface;
    T size{};
    Manifold<N, T> manifold;
    std::array<ConvexForm<N, T>, 2> forms;
    Vec<N, T> way_out{};  ///< If hidden: a normal that leads out of the solid, or zero.
    bool is_hidden_in_a = false;
    bool goes_in = false;     ///< The shapes do more than touch here.
    bool forms_last = false;  ///< A curved part may borrow from the search that handed it out.

    /// Makes the manifold from the separation.
    void spread(T margin) {
        const PartLabel& a = separation.label_a;
        const PartLabel& b = separation.label_b;
        manifold.points.clear();
        build_manifold(forms[0], forms[1], separation, margin, manifold);
        set_parts(manifold, a, b);
        if (a.index == no_part && b.index == no_part) return;
        const std::uint32_t key = mix_keys(mix_keys(a.index, a.key), mix_keys(b.index, b.key));
        for (ManifoldPoint<N, T>& point : manifold.points) point.id += key;
    }

    [[nodiscard]] bool precedes(const PartContact& other) const {
        return standing != other.standing ? standing < other.standing : separation.precedes(other.separation);
    }

    [[nodiscard]] bool is_of_same_parts(const PartContact& other) const {
        return separation.order() == other.separation.order() &&
               (standing == Standing::Interior) == (other.standing == Standing::Interior);
    }

    [[nodiscard]] GhostTolerance<T> tolerance_with(const PartContact& other) const {
        return {math::max(separation.tolerance, other.separation.tolerance), math::min(size, other.size)};
    }

    /// Whether this contact makes `other` needless.
    [[nodiscard]] bool hides(const PartContact& other) const {
        if (other.standing == Standing::Hidden) return precedes(other);
        if (standing != other.standing) {
            return standing < other.standing &&
                   math::dot(separation.normal, other.separation.normal) > constant<T>(0.1);
        }
        return covers(manifold, other.manifold, tolerance_with(other));
    }
};

template <int N, Scalar T>
[[nodiscard]] T size_of(const ConvexForm<N, T>& form) {
    return math::max_component(bounds_of(form).half_extents());
}

/// Turns a hidden contact, for want of any other, to the way out of its solid.
template <int N, Scalar T>
void redirect(PartContact<N, T>& contact, T margin) {
    const auto& [a, b] = contact.forms;
    Separation<N, T>& at = contact.separation;
    if (contact.way_out == Vec<N, T>{} || !contact.forms_last || a.kind == CoreKind::HalfSpace ||
        b.kind == CoreKind::HalfSpace)
        return;
    at.normal = contact.way_out;
    if (at.distance < -at.tolerance)
        at.distance = math::min(math::dot(support(b, -at.normal) - support(a, at.normal), at.normal), T(0));
    if (contact.is_hidden_in_a) at.point_b = at.point_a + at.normal * at.distance;
    else at.point_a = at.point_b - at.normal * at.distance;
    contact.spread(margin);
}

/// False if the parts are further apart than `margin`.
template <int N, Scalar T>
[[nodiscard]] bool make_part_contact(const Part<N, T>& a, const Part<N, T>& b, T margin, PartContact<N, T>& contact) {
    PartSeparation<N, T>& separation = contact.separation;
    separation = {separate(a.form, b.form, margin), a.label, b.label};
    if (!separation.is_within(margin)) return false;

    const auto hidden_in_a = [&](const Vec<N, T>& normal) { return a.admits && !a.admits(normal); };
    const auto is_hidden = [&](const Vec<N, T>& normal) {
        return hidden_in_a(normal) || (b.admits && !b.admits(-normal));
    };
    contact.standing = a.interior || b.interior ? Standing::Interior : Standing::Surface;
    if (contact.standing == Standing::Surface && is_hidden(separation.normal)) {
        // Flat things that lie on each other touch either way round.
        const Vec<N, T> other_way = -separation.normal;
        if (!is_hidden(other_way) && is_behind(a.form, separation.point_a, other_way, separation.tolerance) &&
            is_behind(b.form, separation.point_a, -other_way, separation.tolerance)) {
            separation.normal = other_way;
        } else {
            contact.standing = Standing::Hidden;
            contact.is_hidden_in_a = hidden_in_a(separation.normal);
            contact.way_out = contact.is_hidden_in_a ? a.outward : -b.outward;
        }
    }
    contact.size = math::min(size_of(a.form), size_of(b.form));
    // An outline's edge meets an interior only if the solid behind it does.
    contact.goes_in = separation.distance < -separation.tolerance || (a.interior && b.outward != Vec<N, T>{}) ||
                      (b.interior && a.outward != Vec<N, T>{});
    contact.forms = {a.form, b.form};
    const auto lasts = [](const Part<N, T>& part) {
        return part.form.kind != CoreKind::Curved || part.label.index == no_part;
    };
    contact.forms_last = lasts(a) && lasts(b);
    contact.spread(margin);
    return true;
}

}  // namespace graze::detail
