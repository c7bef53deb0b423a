#pragma once

// A box that stands flat on the boxes of a compound, as a leg does on planks. Once it surely stands on one, the normal
// is that of the floor for all that are level with it. So it needs no pair tests, and no search for internal edges.
//
//               +-----+
//               |     |
//        +------v--+--v------+         Where the floor bears all the corners v, its seams add nothing.
//        +---------+---------+
//
// What is not settled here is left to `PartCollider`.

#include <graze/detail/composite/manifold_set.hpp>
#include <graze/detail/composite/near_boxes.hpp>
#include <graze/detail/convex/manifold/box_clip.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

template <std::floating_point T>
class BoxFloor {
public:
    /// Visits the one manifold of `body` with all of `boxes`. False, with nothing visited, unless it stands on them.
    /// `is_whole` says that the body is no part of a larger shape.
    [[nodiscard]] GRAZE_KERNEL static bool settle(std::span<const NearBox<T>> boxes, const Part<3, T>& body,
                                                  bool is_whole, T margin, const MergeRule<T>& rule,
                                                  PartManifoldVisitor<3, T> visit) {
        const NearBox<T>* support = nullptr;
        for (const NearBox<T>& box : boxes) {
            if ((support == nullptr || box.depth > support->depth) && faces_clear_side(box.part, box.normal))
                support = &box;
        }
        if (support == nullptr) return false;
        const bool is_flat =
            is_whole ? math::max_abs(math::multiply_transposed(body.proxy.axes, support->normal)) > cos_parallel<T>
                     : faces_clear_side(body, -support->normal);
        if (!is_flat) return false;

        BoxFloor floor(*support, body, margin);
        if (!floor.bears_body()) return false;
        for (const NearBox<T>& box : boxes) {
            if (&box != support && !floor.try_extend(box.part, rule)) return false;
        }
        return floor.visit_manifold(visit);
    }

private:
    /// The top of one box of the floor, and the sole as seen from its center, along its edges and the normal.
    struct Tile {
        GRAZE_INLINE Tile(const Part<3, T>& box, const BoxFloor& floor)
            : part(&box),
              top(box.proxy, floor.normal_),
              sole{local((floor.body_.proxy.origin - box.proxy.origin) + (floor.sole_.origin - top.center)),
                   local(floor.sole_.u), local(floor.sole_.v), floor.sole_.corners, CoreKind::Box},
              key(pair_key(box.label, floor.body_.label)) {}

        [[nodiscard]] GRAZE_INLINE Vec<3, T> local(const Vec<3, T>& vector) const {
            return {math::dot(vector, top.along_u), math::dot(vector, top.along_v), math::dot(vector, top.outward)};
        }

        [[nodiscard]] GRAZE_INLINE Vec<3, T> in_world(const Vec<3, T>& point) const {
            return part->proxy.origin +
                   (top.center + top.along_u * point.x + top.along_v * point.y + top.outward * point.z);
        }

        const Part<3, T>* part;
        BoxFace<T> top;
        SpannedFace<T> sole;
        std::uint32_t key;
    };

    GRAZE_INLINE BoxFloor(const NearBox<T>& support, const Part<3, T>& body, T margin)
        : body_(body), normal_(support.normal), sole_(spanned_face(body.proxy, -normal_)), margin_(margin) {
        const ConvexProxy<3, T>& box = support.part.proxy;
        const T size = math::max_component(body.proxy.half_extents);
        const Vec<3, T> extents = math::multiply(math::abs(box.axes), box.half_extents);
        const Vec<3, T> weights = math::abs(normal_);
        const Vec<3, T> place = math::abs(body.proxy.origin);
        tolerance_ = tolerance::placement(size + math::dot(weights, extents), math::dot(weights, place));
        slack_ = tolerance::placement(size + math::max_component(extents), math::max_component(place));
        max_depth_ = math::min(size / T(8), math::min_component(body.proxy.half_extents));
        tiles_.emplace_back(support.part, *this);
    }

    /// Across less, the slack of the clip would be much of a face.
    [[nodiscard]] GRAZE_INLINE T min_width() const { return slack_ * clear_tolerances<T>; }

    /// Whether the sole is so far over the first tile that no way out sideways is as short as the one up.
    [[nodiscard]] GRAZE_INLINE bool bears_body() const {
        const SpannedFace<T>& sole = tiles_[0].sole;
        const Vec<2, T>& top = tiles_[0].top.half_extents;
        if (!(math::min(math::min(math::max_abs(sole.u), math::max_abs(sole.v)), math::min_component(top)) >
              min_width()))
            return false;
        const Vec<3, T> center = sole.origin + (sole.u + sole.v) * half<T>;
        const Vec<3, T> reach = (math::abs(sole.u) + math::abs(sole.v)) * half<T>;
        const Vec<2, T> middle(center);

        // It is no deeper than its lowest corner, nor than its plane is under a corner of the top.
        const Vec<3, T> tilt = math::cross(sole.u, sole.v);
        const Vec<2, T> slope = Vec<2, T>(tilt) / tilt.z;
        const T depth = math::min(reach.z, math::dot(math::abs(slope), top) - math::dot(slope, middle)) - center.z;

        const T least = math::max(depth, min_width());
        const auto overlaps_along = [&](const Vec<2, T>& edge) GRAZE_INLINE_LAMBDA {
            const T square = math::dot(edge, edge);
            return square * half<T> + math::dot(math::abs(edge), top) - math::abs(math::dot(edge, middle)) >
                   least * math::sqrt(square);
        };
        return math::min_component(top + Vec<2, T>(reach) - math::abs(middle)) > least &&
               overlaps_along(Vec<2, T>(sole.u)) && overlaps_along(Vec<2, T>(sole.v));
    }

    /// False unless the box is level with the first, and may share its manifold.
    [[nodiscard]] GRAZE_INLINE bool try_extend(const Part<3, T>& box, const MergeRule<T>& rule) {
        tiles_.emplace_back(box, *this);
        const BoxFace<T>& top = tiles_.back().top;
        return math::max_abs(top.outward - normal_) * math::max_component(top.half_extents) <= tolerance_ &&
               math::abs(tiles_.back().sole.origin.z - tiles_[0].sole.origin.z) <= tolerance_ &&
               math::min_component(top.half_extents) > min_width() && faces_clear_side(box, normal_) &&
               rule.may_join(box.label, tiles_[0].part->label, rule.keeps_surface_parts);
    }

    GRAZE_INLINE bool visit_manifold(PartManifoldVisitor<3, T> visit) const {
        PartManifold<3, T> manifold(normal_, tolerance_);
        if (!add_corners(manifold)) {
            manifold.points.clear();
            for (const Tile& tile : tiles_) add_clipped(tile, manifold);
        }
        if (manifold.points.empty() || manifold.depth() > max_depth_) return false;
        for (const Tile& tile : tiles_) {
            if (!manifold.outline.full()) add_outline(tile, manifold);
        }
        manifold.is_face = true;
        manifold.has_all_vertices = true;
        manifold.on_body = body_.label;
        visit(manifold);
        return true;
    }

    [[nodiscard]] GRAZE_INLINE static Vec<3, T> corner_of(const SpannedFace<T>& face, std::size_t corner) {
        if (corner == 0) return face.origin;
        return face.origin + (corner == 1 ? face.u : corner == 2 ? face.u + face.v : face.v);
    }

    /// Adds the corners of the sole. False unless the tiles bear them all.
    GRAZE_INLINE bool add_corners(PartManifold<3, T>& manifold) const {
        GRAZE_UNROLL
        for (std::size_t corner = 0; corner < 4; ++corner) {
            const Tile* under = nullptr;
            for (const Tile& tile : tiles_) {
                const Vec<2, T> excess = math::abs(Vec<2, T>(corner_of(tile.sole, corner))) - tile.top.half_extents;
                under = math::max_component(excess) <= slack_ ? &tile : under;
            }
            if (under == nullptr) return false;
            const T depth = -corner_of(under->sole, corner).z;
            if (depth < -margin_ - tolerance_) return false;
            manifold.points.push_back({body_.proxy.origin + corner_of(sole_, corner), depth,
                                       label_of(sole_.corners[corner], 1) + under->key});
            if (corner > 0 && depth <= manifold.depth()) continue;
            std::swap(manifold.points[0], manifold.points.back());
            manifold.on_surface = under->part->label;
        }
        return true;
    }

    GRAZE_INLINE void add_clipped(const Tile& tile, PartManifold<3, T>& manifold) const {
        const RectangleClip<T> clip(tile.sole, tile.top.half_extents, slack_);
        unsigned lanes = clip.below(margin_ + tolerance_);
        if (lanes == 0) return;
        const T depth_before = manifold.points.empty() ? -unbounded<T> : manifold.depth();
        while (lanes != 0) {
            const std::size_t lane = pop_lane(lanes);
            const Vec<3, T> point = clip.point(lane);
            const std::uint32_t features = features_at(clip, lane, tile.top, tile.sole);
            manifold.add({tile.in_world(point), -point.z,
                          label_of(features & 0xFFU, 0) + label_of(features >> 8U, 1) + tile.key});
        }
        if (manifold.depth() > depth_before + tolerance_) manifold.on_surface = tile.part->label;
    }

    GRAZE_INLINE static void add_outline(const Tile& tile, PartManifold<3, T>& manifold) {
        const Vec<3, T> center = tile.part->proxy.origin + tile.top.center;
        const Vec<3, T> u = tile.top.along_u * tile.top.half_extents.x;
        const Vec<3, T> v = tile.top.along_v * tile.top.half_extents.y;
        manifold.outline.push_back(center + u + v);
        manifold.outline.push_back(center - u + v);
        manifold.outline.push_back(center - u - v);
        manifold.outline.push_back(center + u - v);
    }

    /// What `FaceClipper` calls the corner or the edge that has these corners, so that a point keeps its id.
    [[nodiscard]] GRAZE_INLINE static std::uint32_t label_of(unsigned corners, std::uint32_t side) {
        if (corners == 0) return 0;
        const std::uint32_t first = corner_label(pop_lane(corners), side);
        return corners == 0 ? first : first * corner_label(pop_lane(corners), side);
    }

    const Part<3, T>& body_;
    Vec<3, T> normal_;
    SpannedFace<T> sole_;  ///< The body's lower side, relative to its origin.
    T margin_;
    T tolerance_{};  ///< Along the normal.
    T slack_{};      ///< Across it.
    T max_depth_{};  ///< Any deeper, and the body has more than just entered.
    InlineVector<Tile, NearBoxes<T>::capacity> tiles_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
