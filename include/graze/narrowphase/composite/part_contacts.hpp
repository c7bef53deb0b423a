#pragma once

// The contacts between the parts of two forms, without ghosts.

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

    [[nodiscard]] bool precedes(const PartContact& other) const {
        return standing != other.standing ? standing < other.standing : separation.precedes(other.separation);
    }

    [[nodiscard]] bool is_same(const PartContact& other) const { return !precedes(other) && !other.precedes(*this); }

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

/// The contact that pushes two forms apart along a given normal.
template <int N, Scalar T>
void redirect(const ConvexForm<N, T>& a, const ConvexForm<N, T>& b, const VecArg<N, T>& normal, bool from_a,
              Separation<N, T>& contact) {
    if (a.kind == CoreKind::HalfSpace || b.kind == CoreKind::HalfSpace) return;
    contact.normal = normal;
    contact.distance =
        math::min(math::dot(support(b, -normal) - support(a, normal), normal), math::max(contact.distance, T(0)));
    if (from_a) contact.point_b = contact.point_a + normal * contact.distance;
    else contact.point_a = contact.point_b - normal * contact.distance;
}

/// False if the parts are further apart than `margin`.
template <int N, Scalar T>
[[nodiscard]] bool make_part_contact(const Part<N, T>& a, const Part<N, T>& b, T margin, PartContact<N, T>& contact) {
    PartSeparation<N, T>& separation = contact.separation;
    separation = {separate(a.form, b.form, margin), a.label, b.label};
    if (!separation.is_within(margin)) return false;

    const bool hidden_in_a = a.admits && !a.admits(separation.normal);
    const bool hidden_in_b = b.admits && !b.admits(-separation.normal);
    contact.standing = hidden_in_a || hidden_in_b ? Standing::Hidden
                       : a.interior || b.interior ? Standing::Interior
                                                  : Standing::Surface;
    const Vec<N, T> way_out = hidden_in_a ? a.outward : -b.outward;
    if (contact.standing == Standing::Hidden && way_out != Vec<N, T>{})
        redirect(a.form, b.form, way_out, hidden_in_a, separation);

    contact.size = math::min(size_of(a.form), size_of(b.form));
    build_manifold(a.form, b.form, separation, margin, contact.manifold);
    set_parts(contact.manifold, a.label, b.label);
    const std::uint32_t key = mix_keys(mix_keys(a.label.index, a.label.key), mix_keys(b.label.index, b.label.key));
    for (ManifoldPoint<N, T>& point : contact.manifold.points) point.id += key;
    return true;
}

/// The contacts that matter most, in fixed storage, and which of them survive the others.
template <int N, Scalar T>
class ContactSieve {
public:
    void add(const PartContact<N, T>& contact) {
        if (!contacts_.full()) return contacts_.push_back(contact);
        overflowed_ = true;
        // Of contacts in one plane the deepest is enough to hide ghosts with, so the others make room first.
        for (PartContact<N, T>& kept : contacts_) {
            if (!is_alike(kept, contact)) continue;
            if (contact.precedes(kept)) kept = contact;
            return;
        }
        PartContact<N, T>* needless = most_needless();
        if (needless != nullptr) *needless = contact;
        else if (PartContact<N, T>& last = last_contact(); contact.precedes(last)) last = contact;
    }

    /// Finds the survivors, deepest first.
    void sift() {
        InlineVector<const PartContact<N, T>*, capacity> order;
        for (const PartContact<N, T>& contact : contacts_) {
            order.push_back(&contact);
            for (std::size_t i = order.size() - 1; i > 0 && order[i]->precedes(*order[i - 1]); --i)
                std::swap(order[i], order[i - 1]);
        }
        for (const PartContact<N, T>* contact : order) {
            if (is_hidden(*contact)) continue;
            // At equal depths the ghost may have come first.
            std::size_t kept = 0;
            for (const PartContact<N, T>* earlier : survivors_) {
                if (!contact->hides(*earlier)) survivors_[kept++] = earlier;
            }
            survivors_.truncate(kept);
            survivors_.push_back(contact);
        }
    }

    [[nodiscard]] bool is_hidden(const PartContact<N, T>& contact) const {
        for (const PartContact<N, T>* survivor : survivors_) {
            if (survivor->hides(contact)) return true;
        }
        return false;
    }

    [[nodiscard]] bool is_survivor(const PartContact<N, T>& contact) const {
        for (const PartContact<N, T>* survivor : survivors_) {
            if (survivor->is_same(contact)) return true;
        }
        return false;
    }

    [[nodiscard]] const auto& survivors() const { return survivors_; }
    [[nodiscard]] bool overflowed() const { return overflowed_; }

private:
    static constexpr std::size_t capacity = 32;

    static bool is_alike(const PartContact<N, T>& a, const PartContact<N, T>& b) {
        return a.standing == b.standing && face_alike(a.manifold, b.manifold, a.tolerance_with(b));
    }

    PartContact<N, T>* most_needless() {
        for (PartContact<N, T>& contact : contacts_) {
            for (const PartContact<N, T>& other : contacts_) {
                if (other.precedes(contact) && (is_alike(other, contact) || other.hides(contact))) return &contact;
            }
        }
        return nullptr;
    }

    PartContact<N, T>& last_contact() {
        PartContact<N, T>* last = contacts_.begin();
        for (PartContact<N, T>& contact : contacts_) last = last->precedes(contact) ? &contact : last;
        return *last;
    }

    InlineVector<PartContact<N, T>, capacity> contacts_;
    InlineVector<const PartContact<N, T>*, capacity> survivors_;
    bool overflowed_ = false;
};

template <int N, Scalar T>
using PartContactVisitor = FunctionRef<bool(const PartContact<N, T>&)>;

template <int N, Scalar T>
void for_each_raw_contact(const Form<N, T>& a, const Form<N, T>& b, T margin,
                          std::type_identity_t<PartContactVisitor<N, T>> visit) {
    search_part_pairs(a, b, {}, margin, [&](const Part<N, T>& of_a, const Part<N, T>& of_b) {
        PartContact<N, T> contact;
        return !make_part_contact(of_a, of_b, margin, contact) || visit(contact) ? T(0) : stop_search<T>;
    });
}

/// Visits every contact that is no ghost, until `visit` returns false. Those with distinct normals come first.
template <int N, Scalar T>
GRAZE_NOINLINE void for_each_part_contact(const Form<N, T>& a, const Form<N, T>& b, T margin,
                                          std::type_identity_t<PartContactVisitor<N, T>> visit) {
    ContactSieve<N, T> sieve;
    for_each_raw_contact(a, b, margin, [&](const PartContact<N, T>& contact) {
        sieve.add(contact);
        return true;
    });
    sieve.sift();
    for (const PartContact<N, T>* survivor : sieve.survivors()) {
        if (!visit(*survivor)) return;
    }
    // What found no room is worked out again, which keeps the query free of allocation.
    if (!sieve.overflowed()) return;
    for_each_raw_contact(a, b, margin, [&](const PartContact<N, T>& contact) {
        return sieve.is_survivor(contact) || sieve.is_hidden(contact) || visit(contact);
    });
}

template <int N, Scalar T>
[[nodiscard]] std::optional<PartContact<N, T>> deepest_part_contact(const Form<N, T>& a, const Form<N, T>& b,
                                                                    T margin) {
    std::optional<PartContact<N, T>> deepest;
    for_each_part_contact(a, b, margin, [&](const PartContact<N, T>& contact) {
        if (!deepest || contact.separation.precedes(deepest->separation)) deepest = contact;
        return true;
    });
    return deepest;
}

}  // namespace graze::detail
