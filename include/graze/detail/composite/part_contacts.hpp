#pragma once

// The contacts between two proxies of which one or both have parts. Each pair of parts gives a manifold whose normal is
// no internal edge; those in one plane are merged; and the few that are left are judged against each other.

#include <graze/detail/composite/part_contact.hpp>
#include <graze/detail/composite/surface_walk.hpp>
#include <graze/detail/composite/way_out.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <tuple>

namespace GRAZE_NAMESPACE::detail {

enum class Merging : std::uint8_t {
    Parallel,   ///< For a solver: as few manifolds as push alike.
    SamePlane,  ///< Each point keeps its own normal.
    AtStart,    ///< The same for the start of a cast, which has less stack to spare.
};

/// Whether `b` is taken to lie on `a`. The answer is the opposite for the pair swapped, and the same for it moved.
template <int N, Scalar T>
[[nodiscard]] bool is_surface(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b) {
    if (a.is_convex() || b.is_convex()) return !a.is_convex();
    // A shape that has no mass, such as terrain, is no body however small it is.
    const auto rank = [](const ShapeProxy<N, T>& own, const ShapeProxy<N, T>& other) {
        const Placement<N, T> frame = own.composite.placement.value_or(Placement<N, T>{});
        const Vec<N, T> place =
            frame.to_local(other.composite.placement ? other.composite.placement->offset : Vec<N, T>{});
        return std::tuple(own.composite.ops->moments == nullptr, own_size(own), place.y, place.x);
    };
    return rank(a, b) > rank(b, a);
}

/// More planes than `MaxPlanes` cost a second search, and none is lost.
template <int N, Scalar T, std::size_t MaxPlanes>
class PartContacts {
public:
    GRAZE_NOINLINE static void find(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b, T margin, Merging merging,
                                    PartContactVisitor<N, T> visit) {
        for (const bool is_outside : {false, true}) {
            if (PartContacts(a, b, margin, merging, visit, is_outside).run()) return;
        }
    }

private:
    static constexpr std::size_t max_planes_of_batch = 2;

    PartContacts(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b, T margin, Merging merging,
                 PartContactVisitor<N, T> visit, bool is_outside)
        : is_a_surface_(is_surface(a, b)),
          surface_(is_a_surface_ ? a : b),
          body_(is_a_surface_ ? b : a),
          margin_(margin),
          visit_(visit),
          rule_(merge_rule(merging)),
          walk_(surface_, body_, margin, rule_, is_outside),
          set_(rule_) {}

    /// False, with nothing visited, if the walk was wrong to take the body for one that has gone through the surface.
    GRAZE_INLINE bool run() {
        walk_into(set_, [&](const PartManifold<N, T>& found) {
            if (set_.try_add(found)) return;
            drop_occluded();
            if (!is_occluded(found)) set_.add(found);
        });
        if (!drop_ghosts()) return false;
        visit_found();
        return true;
    }

    /// Each stage has a frame of its own, which the searches of the others need not carry.
    GRAZE_NOINLINE bool drop_ghosts() {
        const bool has_rivals = !set_.pushes_one_way();
        if (has_rivals) drop_occluded();
        if (walk_.has_overruled() && !is_pierced(surface_, body_)) return false;
        if (!has_rivals) return true;
        set_.drop_if([&](const auto& real, const auto& ghost) { return is_shortcut(real, ghost, body_); });
        set_.drop_ghosts();
        return true;
    }

    GRAZE_INLINE void visit_found() {
        if (const auto& interior = walk_.interior(); interior && needs(*interior)) return visit_interior(*interior);
        if (set_.manifolds().empty() && walk_.has_touched()) add_last_resort();
        if (set_.has_overflowed()) visit_again();
        else visit_all(set_);
    }

    GRAZE_INLINE void walk_into(const auto& set, PartManifoldVisitor<N, T> visit) {
        walk_.run([&](const auto&... plane) { return set.touches_plane(plane...); }, visit);
    }

    [[nodiscard]] MergeRule<T> merge_rule(Merging merging) const {
        constexpr T cos_same_normal = constant<T>(1 - 1e-6);  // Under a tenth of a degree.
        return {.min_cosine = merging == Merging::Parallel ? cos_parallel<T> : cos_same_normal,
                .keeps_surface_parts = !surface_.is_convex() && surface_.composite.ops->has_children &&
                                       body_.is_convex() && own_size(surface_) < own_size(body_),
                .keeps_body_parts = !body_.is_convex() && body_.composite.ops->has_children};
    }

    GRAZE_NOINLINE void add_last_resort() {
        if (const auto& burial = walk_.burial()) set_.add(nearest_exit(surface_, burial->point, burial->axes));
        else if (const auto deepest = deepest_own_contact(surface_, body_, margin_)) set_.add(*deepest);
    }

    /// A face whose edge the body only clips hides no true contact, unless the body has gone through.
    [[nodiscard]] bool hides(const PartManifold<N, T>& real, const PartManifold<N, T>& ghost) {
        return occludes(real, ghost, surface_, body_) &&
               (!real.is_magnified || ghost.is_magnified || walk_.may_overrule());
    }

    void drop_occluded() {
        set_.drop_if([&](const auto& real, const auto& ghost) { return hides(real, ghost); });
    }

    [[nodiscard]] bool is_occluded(const PartManifold<N, T>& found) {
        return std::any_of(set_.manifolds().begin(), set_.manifolds().end(),
                           [&](const PartManifold<N, T>& real) { return hides(real, found); });
    }

    [[nodiscard]] bool has_shortcut(const PartManifold<N, T>& found) {
        return std::any_of(set_.manifolds().begin(), set_.manifolds().end(),
                           [&](const PartManifold<N, T>& real) { return is_shortcut(real, found, body_); });
    }

    /// Between two shapes of parts, an interior counts only if their surfaces do no more than touch.
    [[nodiscard]] bool needs(const Interior<N, T>& interior) {
        const auto goes_in = [](const PartManifold<N, T>& found) { return found.depth() > found.tolerance; };
        const auto& manifolds = set_.manifolds();
        return interior.goes_in ? std::none_of(manifolds.begin(), manifolds.end(), goes_in) : manifolds.empty();
    }

    GRAZE_NOINLINE void visit_interior(const Interior<N, T>& interior) {
        PartManifold<N, T> found = manifold_behind(interior.exit(), interior.is_of_body ? surface_ : body_, margin_);
        if (interior.is_of_body) found.flip();
        visit(found);
    }

    bool visit(const PartManifold<N, T>& found) { return visit_manifold(found, is_a_surface_, margin_, visit_); }

    /// The deepest comes first.
    template <std::size_t Capacity>
    GRAZE_NOINLINE bool visit_all(ManifoldSet<N, T, Capacity>& set) {
        set.merge_parallel();
        auto& manifolds = set.manifolds();
        const bool has_vertices =
            body_.is_convex() && body_.convex.kind != CoreKind::Point && body_.convex.kind != CoreKind::HalfSpace;
        const bool is_capsule = body_.is_convex() && body_.convex.kind == CoreKind::Segment;
        for (PartManifold<N, T>& found : manifolds) {
            if (is_capsule && !found.is_planar && found.points.size() > Manifold<N, T>::max_points)
                found.center_on_ends(body_.convex);
            if (found.is_exit()) {
                if (const auto behind = manifold_behind(found, body_, margin_); !behind.points.empty()) found = behind;
            } else if (has_vertices && found.is_face && !found.has_all_vertices) {
                add_sunk_vertices(surface_, body_.convex, walk_.incident(), pair_key(found.on_surface, found.on_body),
                                  {manifolds.begin(), manifolds.end()}, found);
            }
        }
        for (unsigned left = (1U << manifolds.size()) - 1; left != 0;) {
            unsigned others = left;
            std::size_t deepest = pop_lane(others);
            while (others != 0) {
                const std::size_t next = pop_lane(others);
                deepest = manifolds[next].depth() > manifolds[deepest].depth() ? next : deepest;
            }
            if (!visit(manifolds[deepest])) return false;
            left &= ~(1U << deepest);
        }
        return true;
    }

    /// What did not fit is worked out again, and judged by what did. That keeps the query free of allocation.
    GRAZE_NOINLINE void visit_again() {
        ManifoldSet<N, T, max_planes_of_batch> batch(rule_);
        bool goes_on = true;
        walk_into(batch, [&](PartManifold<N, T> found) {
            if (!goes_on || !set_.admits(found) || is_occluded(found) || has_shortcut(found)) return;
            set_.lend_normal(found);
            if (batch.try_add(found)) return;
            goes_on = visit_all(batch);
            batch.manifolds().clear();
            batch.add(found);
        });
        if (goes_on) visit_all(batch);
    }

    bool is_a_surface_;
    const ShapeProxy<N, T>& surface_;
    const ShapeProxy<N, T>& body_;
    T margin_;
    PartContactVisitor<N, T> visit_;
    MergeRule<T> rule_;
    SurfaceWalk<N, T> walk_;
    ManifoldSet<N, T, MaxPlanes> set_;
};

/// Visits every contact that is no ghost, until `visit` returns false.
template <int N, Scalar T>
GRAZE_NOINLINE void for_each_part_contact(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b, T margin,
                                          Merging merging, std::type_identity_t<PartContactVisitor<N, T>> visit) {
    if (merging == Merging::AtStart) PartContacts<N, T, 6>::find(a, b, margin, merging, visit);
    else PartContacts<N, T, 12>::find(a, b, margin, merging, visit);
}
GRAZE_ENTRY_POINT(for_each_part_contact);

template <int N, Scalar T>
[[nodiscard]] std::optional<PartSeparation<N, T>> deepest_part_contact(const ShapeProxy<N, T>& a,
                                                                       const ShapeProxy<N, T>& b, T margin,
                                                                       Merging merging = Merging::SamePlane) {
    std::optional<PartSeparation<N, T>> deepest;
    for_each_part_contact(a, b, margin, merging, [&](const PartContact<N, T>& contact) {
        if (!deepest || contact.separation.precedes(*deepest)) deepest = contact.separation;
        return true;
    });
    return deepest;
}
GRAZE_ENTRY_POINT(deepest_part_contact);

}  // namespace GRAZE_NAMESPACE::detail
