#pragma once

// The points at which a resting body meets a batch of triangles, and the manifolds that they make.

#include <graze/detail/composite/manifold_set.hpp>
#include <graze/detail/composite/stance.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

template <std::floating_point T>
class Touches {
public:
    GRAZE_INLINE explicit Touches(const Stance<T>& stance) : stance_(stance) {}

    [[nodiscard]] FacetBits facets() const { return facets_; }

    /// Whether they were too many or too deep for a body at rest. They are incomplete then.
    [[nodiscard]] bool is_spoiled() const { return is_spoiled_; }

    GRAZE_INLINE void clear() {
        touches_.clear();
        facets_ = 0;
    }

    /// Adds those `points` of the body's core that are within the margin of their triangles' planes. They are
    /// its vertices, or else over the triangles' edge number `ridge`.
    GRAZE_INLINE void add(std::size_t block, unsigned lanes, const VecLanes<3, T>& points, std::uint32_t id,
                          std::optional<std::uint32_t> ridge) {
        const Lanes<T> depths = stance_.planes[block].depths_of(points) + stance_.body.radius;
        lanes &= (depths >= -stance_.margin - stance_.tolerance).bits();
        if (lanes == 0) return;
        is_spoiled_ = is_spoiled_ || touches_.size() + lane_count > touches_.capacity() ||
                      ((depths > stance_.max_depth).bits() & lanes) != 0;
        if (is_spoiled_) return;
        facets_ |= facets_of(lanes, block);
        VecBlock<3, T> positions;
        points.store(positions);
        while (lanes != 0) {
            const std::size_t lane = pop_lane(lanes);
            touches_.push_back({positions.get(lane), lane_of(depths, lane), id,
                                static_cast<std::uint8_t>(block * lane_count + lane),
                                static_cast<std::uint8_t>(ridge.value_or(0)), !ridge});
        }
    }

    /// A steep triangle's normal is right for a corner that is over it, but not for a ridge. Removes the points on the
    /// ridges of those, and returns the triangles whose ridges no other shares, which lose all their points.
    GRAZE_INLINE FacetBits drop_ridges_of(FacetBits steep) {
        const auto is_doubtful = [&](const Touch& touch) { return !touch.is_vertex && has_facet(steep, touch.facet); };
        const T slack = stance_.slack(T(0)) * T(4);
        FacetBits unsettled = 0;
        for (const Touch& touch : touches_) {
            const auto is_twin = [&](const Touch& other) {
                return math::max_abs(other.position - touch.position) <= slack && !has_facet(steep, other.facet);
            };
            if (is_doubtful(touch) && std::none_of(touches_.begin(), touches_.end(), is_twin))
                unsettled |= FacetBits{1} << touch.facet;
        }
        facets_ = 0;
        std::size_t kept = 0;
        for (const Touch& touch : touches_) {
            if (has_facet(unsettled, touch.facet) || is_doubtful(touch)) continue;
            facets_ |= FacetBits{1} << touch.facet;
            touches_[kept++] = touch;
        }
        touches_.truncate(kept);
        return unsettled;
    }

    /// A capsule that is deepest over a ridge is a little deeper still between the prisms, on the ridge itself.
    GRAZE_INLINE void visit_crest(PartManifoldVisitor<3, T> visit) const {
        const Touch* deepest = std::max_element(touches_.begin(), touches_.end(),
                                                [](const Touch& a, const Touch& b) { return a.depth < b.depth; });
        if (touches_.empty() || deepest->is_vertex) return;
        ConvexProxy<3, T> capsule = stance_.body;
        capsule.origin = {};
        const std::array ends{stance_.corner_of(deepest->facet, deepest->ridge),
                              stance_.corner_of(deepest->facet, (deepest->ridge + 1U) % 3)};
        const Separation<3, T> crest =
            closest_features(ConvexProxy<3, T>::segment(ends[0], ends[1]), capsule, stance_.margin);
        if (-crest.distance <= deepest->depth + stance_.tolerance) return;
        PartManifold<3, T> manifold(crest.normal, stance_.tolerance);
        manifold.on_surface = stance_.batch.label(deepest->facet);
        manifold.is_back_face = stance_.is_on_back;
        manifold.add({stance_.body.origin + crest.point_b, -crest.distance, pair_key(manifold.on_surface, {})});
        for (const Vec<3, T>& end : ends) manifold.outline.push_back(stance_.body.origin + end);
        visit(manifold);
    }

    /// The points of triangles that may share a manifold go straight into one, which the deepest vertex leads.
    GRAZE_INLINE void visit_manifolds(const MergeRule<T>& rule, bool has_all_vertices,
                                      PartManifoldVisitor<3, T> visit) const {
        for (FacetBits left = facets_; left != 0;) {
            const Touch& leader = leader_of(left);
            PartManifold<3, T> manifold(stance_.normal_of(leader.facet), stance_.tolerance);
            manifold.evidence = leader.is_vertex ? Evidence::Firm : Evidence::Borrowed;
            manifold.is_face = true;
            manifold.is_back_face = stance_.is_on_back;
            manifold.has_all_vertices = has_all_vertices;
            FacetBits taken = 0;
            FacetBits open = left;
            add_to(manifold, leader, taken);
            for (const Touch& touch : touches_) {
                if (!has_facet(open, touch.facet) || &touch == &leader) continue;
                if (has_facet(taken, touch.facet) || joins(manifold, touch, rule)) add_to(manifold, touch, taken);
                else open &= ~(FacetBits{1} << touch.facet);
            }
            left &= ~taken;
            visit(manifold);
        }
    }

private:
    struct Touch {
        Vec<3, T> position;  ///< On the body's core, relative to its origin.
        T depth;
        std::uint32_t id;
        std::uint8_t facet;
        std::uint8_t ridge;
        bool is_vertex;  ///< Of the body.
    };

    [[nodiscard]] GRAZE_INLINE const Touch& leader_of(FacetBits facets) const {
        const T bonus = (stance_.max_depth + stance_.margin + stance_.tolerance) * T(2);
        std::size_t leader = 0;
        T best = -unbounded<T>;
        for (std::size_t i = 0; i < touches_.size(); ++i) {
            const Touch& touch = touches_[i];
            const T rank = has_facet(facets, touch.facet) ? touch.depth + bonus * T(touch.is_vertex) : -unbounded<T>;
            leader = rank > best ? i : leader;
            best = branchless::max(best, rank);
        }
        return touches_[leader];
    }

    [[nodiscard]] GRAZE_INLINE bool joins(const PartManifold<3, T>& manifold, const Touch& touch,
                                          const MergeRule<T>& rule) const {
        const Vec<3, T> normal = stance_.normal_of(touch.facet);
        return math::dot(normal, manifold.normal) > rule.min_cosine &&
               rule.may_join(stance_.batch.label(touch.facet), manifold.on_surface, rule.keeps_surface_parts) &&
               is_level_with(manifold,
                             stance_.body.origin + (touch.position + normal * (touch.depth - stance_.body.radius)),
                             normal, stance_.tolerance);
    }

    GRAZE_INLINE void add_to(PartManifold<3, T>& manifold, const Touch& touch, FacetBits& taken) const {
        const ConvexProxy<3, T>& body = stance_.body;
        const PartLabel& label = stance_.batch.label(touch.facet);
        const Vec<3, T> normal = stance_.normal_of(touch.facet);
        if (taken == 0 || touch.depth > manifold.depth() + manifold.tolerance) manifold.on_surface = label;
        manifold.add(
            {body.origin + (touch.position - normal * body.radius), touch.depth, touch.id + pair_key(label, {})});
        if (has_facet(taken, touch.facet)) return;
        taken |= FacetBits{1} << touch.facet;
        manifold.is_planar = manifold.is_planar && math::max_abs(normal - manifold.normal) <= min_lean<T>;
        if (manifold.outline.full()) return;
        for (std::size_t i = 0; i < 3; ++i) manifold.outline.push_back(body.origin + stance_.corner_of(touch.facet, i));
    }

    const Stance<T>& stance_;
    InlineVector<Touch, 72> touches_;
    FacetBits facets_ = 0;
    bool is_spoiled_ = false;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
