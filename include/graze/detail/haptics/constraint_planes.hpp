#pragma once

// Finds the constraint planes around the haptic proxy.
//
// A convex part lies wholly behind the plane through its closest point. So a sphere that stays in front of a few such
// planes touches nothing, however thin the parts are. Parts are taken nearest first, and one that is already behind a
// plane needs none of its own. That also hides the internal edges of a flat mesh.

#include <graze/detail/composite/faces_at.hpp>
#include <graze/detail/composite/part_pairs.hpp>
#include <graze/detail/proxy/supporting_face.hpp>
#include <graze/world/reports.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
using ShapeVisitor = FunctionRef<void(const ShapeProxy<N, T>&, ColliderId, std::uint64_t user)>;

/// Visits at least the shapes of a scene that touch a sphere.
template <int N, Scalar T>
using ShapeSource = FunctionRef<void(const Vec<N, T>& center, T radius, ShapeVisitor<N, T>)>;

template <int N, Scalar T>
struct ConstraintPlane {
    WorldHit<N, T> surface{};  ///< Its nearest point, and the normal there.
    T gap{};                   ///< How far the sphere may go towards it.

    /// A second plane that the part lies behind: that of its face which best carries on from the nearest part. Seen
    /// from across an internal edge, the first plane tilts back against the sphere, though the surface does not.
    Vec<N, T> face_normal{};
    T face_gap = -unbounded<T>;
};

/// The planes that constrain a sphere, the nearest first.
template <int N, Scalar T>
class ConstraintPlanes {
public:
    /// A part that is no further from the sphere than `slack` touches it.
    ConstraintPlanes(ShapeSource<N, T> scene, const Vec<N, T>& center, T radius, T slack, T wanted_reach)
        : reach(wanted_reach), center_(center), radius_(radius), slack_(slack) {
        for (bool is_done = false; !is_done;) is_done = add_planes(nearest_uncovered(scene));
    }

    /// Enough for any ordinary corner. Where more are needed, `reach` is shortened instead.
    static constexpr std::size_t max_planes = 8;

    InlineVector<ConstraintPlane<N, T>, max_planes> planes;
    T reach;       ///< The planes hold for motions up to this long.
    T rounding{};  ///< Of their gaps.

private:
    struct Candidate {
        ConvexProxy<N, T> part;
        ConstraintPlane<N, T> plane;
    };
    /// The nearest parts of one search. If there are more, the scene is searched again for those still uncovered.
    static constexpr std::size_t max_candidates = 32;

    using Candidates = InlineVector<Candidate, max_candidates>;

    /// Sorted, the nearest first.
    Candidates nearest_uncovered(ShapeSource<N, T> scene) {
        Candidates found;
        T limit = radius_ + reach;
        scene(center_, limit, [&](const ShapeProxy<N, T>& shape, ColliderId id, std::uint64_t user) {
            PartSearch<N, T> search = nearest(with_tolerance(Aabb<N, T>{center_, center_}), limit);
            search.probe = center_;
            search_parts(shape, search, [&](const Part<N, T>& part) {
                if (is_behind_a_plane(part.proxy)) return limit;
                const Separation<N, T> separation =
                    closest_features(part.proxy, ConvexProxy<N, T>::point(center_), limit);
                if (!(separation.distance < limit) || is_known(separation)) return limit;
                Candidate candidate{
                    part.proxy,
                    {{{{}, T(0), separation.point_a, separation.normal}, id, user}, separation.distance - radius_}};
                set_parts(candidate.plane.surface, {}, part.label);
                rounding = math::max(rounding, separation.tolerance);
                insert(found, candidate);
                return limit = found.full() ? math::max(found.back().plane.gap + radius_, T(0)) : limit;
            });
        });
        return found;
    }

    static void insert(Candidates& sorted, const Candidate& candidate) {
        if (!sorted.full()) sorted.push_back(candidate);
        std::size_t slot = sorted.size() - 1;
        for (; slot > 0 && candidate.plane.gap < sorted[slot - 1].plane.gap; --slot) sorted[slot] = sorted[slot - 1];
        sorted[slot] = candidate;
    }

    /// False if parts may be left that need a plane.
    bool add_planes(const Candidates& sorted) {
        for (const auto& [part, plane] : sorted) {
            if (&part != &sorted.front().part) {
                // A curved part may have borrowed from the search, so it must be found again.
                if (part.kind == CoreKind::Curved) return false;
                if (is_behind_a_plane(part)) continue;
            }
            if (planes.full()) {
                reach = math::max(plane.gap, slack_);
                return true;
            }
            planes.push_back(planes.empty() ? plane : with_face(plane, part));
        }
        return !sorted.full();
    }

    [[nodiscard]] ConstraintPlane<N, T> with_face(ConstraintPlane<N, T> plane, const ConvexProxy<N, T>& part) const {
        if (is_curved(part.kind) || part.kind == CoreKind::HalfSpace) return plane;
        Face<N, T> face;
        find_face(part, planes.front().surface.normal, face);
        if (face.normal == Vec<N, T>{}) return plane;
        plane.face_normal = face.normal;
        plane.face_gap = math::dot(center_ - support(part, face.normal), face.normal) - radius_;
        // The sphere touches the part and is about level with its face, so the face is the true constraint.
        if (plane.gap <= slack_ && plane.face_gap >= slack_ * T(-2)) {
            plane.surface.point = center_ - face.normal * (plane.face_gap + radius_);
            plane.surface.normal = plane.face_normal;
            plane.gap = plane.face_gap;
        }
        return plane;
    }

    [[nodiscard]] bool is_behind_a_plane(const ConvexProxy<N, T>& part) const {
        for (const ConstraintPlane<N, T>& plane : planes) {
            if (is_behind(part, plane.surface.point, plane.surface.normal, rounding * T(2))) return true;
        }
        return false;
    }

    /// A half-space is behind no plane, and rounding may let a very large part stick out of its own.
    [[nodiscard]] bool is_known(const Separation<N, T>& separation) const {
        for (const ConstraintPlane<N, T>& plane : planes) {
            if (plane.surface.normal == separation.normal && plane.gap <= separation.distance - radius_) return true;
        }
        return false;
    }

    Vec<N, T> center_;
    T radius_;
    T slack_;
};

}  // namespace GRAZE_NAMESPACE::detail
