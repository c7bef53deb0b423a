#pragma once

// How a convex body lies on a batch of triangles. The triangle under its center is its floor, and picks its side.

#include <graze/detail/composite/facet_prisms.hpp>
#include <graze/detail/composite/intruder.hpp>
#include <graze/detail/composite/part_manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A face within 15 degrees of a flat side may touch the ground too: two slopes of 5 degrees, and one more for the
/// shape of a corner.
template <Scalar T>
inline constexpr T cos_blunt = constant<T>(0.966);

[[nodiscard]] GRAZE_INLINE unsigned lanes_of(FacetBits bits, std::size_t block) {
    return bits >> (block * lane_count) & UINT8_MAX;
}

[[nodiscard]] GRAZE_INLINE FacetBits facets_of(unsigned lanes, std::size_t block) {
    return lanes << (block * lane_count);
}

[[nodiscard]] GRAZE_INLINE bool has_facet(FacetBits bits, std::size_t facet) { return (bits >> facet & 1U) != 0; }

inline namespace GRAZE_ISA {

/// Positions are relative to the body's origin.
template <std::floating_point T>
class Stance {
public:
    using Vectors = VecLanes<3, T>;

    GRAZE_INLINE Stance(const FacetBatch<T>& facets, Intruder<3, T>& intruder, T contact_margin)
        : batch(facets),
          body(*intruder.proxy),
          margin(contact_margin),
          intruder_(intruder),
          center_(core_center(body)) {}

    /// False unless the body has a side that lies flat on its floor. Nothing else may be used then.
    [[nodiscard]] GRAZE_INLINE bool find() { return find_floor() && find_side() && sort_facets(); }

    [[nodiscard]] GRAZE_INLINE const auto& corners() const { return side_->corners; }
    [[nodiscard]] GRAZE_INLINE const IncidentFace<3, T>::Edges& edges() const { return intruder_.incident.edges(0); }
    [[nodiscard]] GRAZE_INLINE bool is_capsule() const { return body.kind == CoreKind::Segment; }

    [[nodiscard]] GRAZE_INLINE Vec<3, T> normal_of(std::size_t facet) const {
        return planes[facet / lane_count].normals.get(facet % lane_count);
    }

    [[nodiscard]] GRAZE_INLINE Vec<3, T> corner_of(std::size_t facet, std::size_t corner) const {
        return planes[facet / lane_count].corners[corner].get(facet % lane_count);
    }

    /// Sideways, this is as good as touching a triangle of that width.
    [[nodiscard]] GRAZE_INLINE T slack(T width) const {
        return tolerance::placement(intruder_.size + width, math::max_abs(body.origin));
    }

    [[nodiscard]] GRAZE_INLINE T slack_of(std::size_t block, unsigned lanes) const {
        return slack(horizontal_max(select(mask_of<T>(lanes), planes[block].widths, T(0))).first());
    }

    /// How far the side reaches behind the floor's plane.
    [[nodiscard]] GRAZE_INLINE T floor_depth() const {
        return floor_height_ - horizontal_min(dot(Vectors(edges().starts), floor_normal)).first();
    }

    const FacetBatch<T>& batch;
    const ConvexProxy<3, T>& body;
    T margin;
    std::array<FacetPlanes<T>, FacetBatch<T>::capacity / lane_count> planes;

    Vec<3, T> floor_normal{};
    Vec<3, T> up{};  ///< At right angles to the side.
    T tolerance{};   ///< Along those.
    T max_depth{};   ///< Any deeper, and the body may be nearer to leaving sideways.
    bool is_on_back = false;

    FacetBits usable = 0;  ///< They turn the same open face to the body as the floor, which is mostly in front of them.
    FacetBits behind = 0;  ///< They are behind the floor's plane, or in it.
    FacetBits level = 0;   ///< They are usable, and in it.

private:
    GRAZE_INLINE bool find_floor() {
        T least = unbounded<T>;
        for (std::size_t block = 0; block < batch.block_count(); ++block) {
            FacetPlanes<T>& own = planes[block];
            own.set(batch.block(block), body.origin, center_);
            for (unsigned under = FacetPrisms<T>(own, own.normals, slack(T(0))).holding(center_) & own.sound;
                 under != 0;) {
                const std::size_t lane = pop_lane(under);
                const T height = lane_of(own.heights, lane);
                floor_ = height < least ? block * lane_count + lane : floor_;
                least = math::min(least, height);
            }
        }
        center_height_ = least;
        return least < unbounded<T>;
    }

    GRAZE_INLINE bool find_side() {
        floor_normal = normal_of(floor_);
        if (!intruder_.incident.lies_flat(body, floor_normal)) return false;
        side_ = &intruder_.incident.against(body, floor_normal);
        if (is_capsule()) {
            max_depth = body.radius;
            up = math::normalize(math::reject(floor_normal, math::normalize(body.axes[0])));
        } else {
            if (corners().size() < 3 || corners().size() > lane_count || has_blunt_edge()) return false;
            up = -side_->normal;
            // The outwards are up to the root of 3 long.
            max_depth = horizontal_min(dot(Vectors(edges().starts) - center_, edges().outwards)).first() * half<T>;
        }
        max_depth = math::min(max_depth, intruder_.shallow_depth());
        return true;
    }

    [[nodiscard]] GRAZE_INLINE bool has_blunt_edge() const {
        if (body.kind != CoreKind::Hull) return false;
        const Polytope<3, T>& hull = body.hull();
        const Vec<3, T> down = math::multiply_transposed(body.axes, side_->normal);
        int count = 0;
        for (std::size_t block = 0; block < hull.normal_blocks.size(); ++block) {
            const unsigned used = (1U << std::min(hull.face_count - block * lane_count, lane_count)) - 1;
            count += std::popcount((dot(Vectors(hull.normal_blocks[block]), down) > cos_blunt<T>).bits() & used);
        }
        return count > 1;
    }

    GRAZE_INLINE bool sort_facets() {
        const Vec<3, T> first = corner_of(floor_, 0);
        const Vec<3, T> extents =
            math::max(math::abs(corner_of(floor_, 1) - first), math::abs(corner_of(floor_, 2) - first));
        const Vec<3, T> weights = math::abs(floor_normal);
        tolerance = tolerance::placement(intruder_.size + math::dot(weights, extents),
                                         math::dot(weights, math::abs(body.origin)));
        floor_height_ = math::dot(first, floor_normal);
        is_on_back = has_facet(planes[floor_ / lane_count].backs, floor_ % lane_count);

        bool has_wall = false;
        for (std::size_t block = 0; block < batch.block_count(); ++block) {
            const FacetPlanes<T>& own = planes[block];
            Lanes<T> deepest = -unbounded<T>;
            for (const FaceCorner<3, T>& corner : corners()) deepest = max(deepest, own.depths_of(corner.position));
            const unsigned facing = is_on_back ? own.backs & lanes_of(batch.two_sided(), block) : ~own.backs;
            const unsigned lanes = own.sound & facing & (deepest <= own.heights).bits();

            const auto height = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
                return dot(Vectors(own.corners[i]), floor_normal) - floor_height_;
            };
            const auto is_behind = max(max(height(0), height(1)), height(2)) <= tolerance * T(2);
            const auto is_level = min(min(height(0), height(1)), height(2)) >= -tolerance * T(2);
            const Lanes<T> bend = max_component(abs_of(Vectors(own.normals) - floor_normal));
            const auto is_parallel = bend <= min_lean<T>;
            // Unlike a slope, a step is further off the floor's plane than its bend explains.
            const auto is_slope =
                abs(own.heights - center_height_) <= bend * (intruder_.size * T(4)) + tolerance * T(4);
            has_wall = has_wall || (~is_behind.bits() & (bend > half<T>).bits() & lanes_of(batch.all(), block)) != 0;
            usable |= facets_of(lanes & is_slope.bits(), block);
            behind |= facets_of(is_behind.bits(), block) & batch.all();
            level |= facets_of((is_behind & is_level & is_parallel).bits() & lanes, block);
        }
        // What is on top of a wall must be judged against it.
        if (has_wall) usable &= level;
        level &= usable;
        return has_facet(usable, floor_);
    }

    Intruder<3, T>& intruder_;
    Vec<3, T> center_;
    const Face<3, T>* side_ = nullptr;
    std::size_t floor_ = 0;
    T floor_height_{};
    T center_height_{};  ///< Over the floor.
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
