#pragma once

// A few planes that stand for all the facets near a triangle or a vertex which crosses none of them.
//
// A cloth's triangle may lie over a hundred facets of a scanned mesh. The closest points of one facet give a plane, and
// whatever is behind that plane is further away and held off by it. So only the facet that stands furthest in front of
// the planes so far goes to the narrowphase, until none is left in front. A convex patch ends with one plane, a crease
// with two. The planes of internal edges drop out, since their points lie on a nearer plane.
//
//          +-------------+    |
//                             |  wall: in front of the floor's plane, so it gets its own
//     --o--o--o--o--o--o--o---+
//       floor: one plane holds off all these facets

#include <graze/detail/deformable/nearby_facets.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
struct ContactPlane : SurfacePoint<T> {
    T distance{};
    T slack{};  ///< What stands no further than this in front of the plane needs none of its own.
};

inline namespace GRAZE_ISA {

template <Scalar T>
class NearestFacets {
public:
    using V = Vec<3, T>;
    using Planes = InlineVector<ContactPlane<T>, 8>;

    /// Looks at the facets within `reach`. The corners may coincide. `is_solid` is as for `is_passed`.
    NearestFacets(const TriangleCorners<T>& corners, const ShapeProxy<3, T>& shape, T reach, bool is_solid)
        : corners_(corners),
          own_(as_part(proxy_of_corners<T>(corners))),
          mesh_(bare_mesh(shape)),
          reach_(reach),
          nearest_(reach) {
        choose_axes();
        if (mesh_ != nullptr) gather_leaves();
        else gather_parts(shape, is_solid);
        flush();
    }

    /// A facet touches the triangle itself. The planes then mean nothing.
    [[nodiscard]] bool is_crossed() const { return is_crossed_; }

    /// No facet is nearer than this.
    [[nodiscard]] T clearance() const { return is_crossed_ || is_behind_one_ ? T(0) : nearest_; }

    /// The nearest comes first.
    [[nodiscard]] const Planes& planes() const { return planes_; }

private:
    using Block = NearbyFacets<T>;

    static constexpr std::size_t max_blocks = 16;

    /// A unit axis, and how far the triangle reaches along it. It gives each facet a bound on its distance.
    struct Axis {
        V direction;
        T extent;
    };

    [[nodiscard]] GRAZE_INLINE Axis axis_along(const V& direction) const {
        return {direction, math::max(T(0), math::max(math::dot(corners_[1] - corners_[0], direction),
                                                     math::dot(corners_[2] - corners_[0], direction)))};
    }

    /// The faces of a thin prism round the triangle.
    void choose_axes() {
        const V normal = own_.kind == CoreKind::Point ? V{} : facet_normal(own_);
        if (normal == V{}) return;
        axes_.push_back(axis_along(normal));
        axes_.push_back(axis_along(-normal));
        for (std::size_t i = 0; i < 3; ++i) {
            const V edge = math::rescaled(corners_[(i + 1) % 3] - corners_[i]);
            axes_.push_back(axis_along(math::normalize_or(math::cross(edge, normal), normal)));
        }
    }

    /// Handing a mesh's triangles out one by one would take as long as all the rest.
    GRAZE_KERNEL void gather_leaves() {
        const Aabb<3, T> box = with_tolerance(bounds_of_corners<T>(corners_), reach_);
        walk_overlapping(mesh_->view(), OverlapProbe<3, T>(box), [&](BvhLeaf leaf) {
            blocks_[count_].set_leaf(*mesh_, leaf, corners_[0]);
            finish_block();
            return !is_crossed_;
        });
    }

    void gather_parts(const ShapeProxy<3, T>& shape, bool is_solid) {
        std::size_t lane = 0;
        search_parts(shape, search_near<T>(corners_, reach_), [&](const Part<3, T>& part) {
            if (!is_surface_part(part)) return T(0);
            if (is_passed(part, own_, shape, is_solid)) {
                is_behind_one_ = true;
                return T(0);
            }
            if (lane == 0) {
                blocks_[count_] = {};
                labels_.truncate(count_ * lane_count);
            }
            blocks_[count_].set(lane, part.proxy, corners_[0]);
            labels_.push_back(part.label);
            if (lane = (lane + 1) % lane_count; lane == 0) finish_block();
            return is_crossed_ ? stop_search<T> : T(0);
        });
        if (lane != 0) finish_block();
    }

    /// Keeps the block that has just been filled, unless all of it is out of reach.
    GRAZE_INLINE void finish_block() {
        Block& block = blocks_[count_];
        Lanes<T> bound = -Lanes<T>::load(block.radius.data());
        for (const Axis& axis : axes_) bound = max(bound, block.least_along(axis.direction) - axis.extent);
        if (own_.kind == CoreKind::Point) bound = max(bound, block.least_along(towards_centers(block)));
        bound.store(block.bound.data());
        for (const ContactPlane<T>& plane : planes_) raise_bounds(block, axis_along(plane.normal));
        block.lanes &= (Lanes<T>::load(block.bound.data()) <= reach_ + size_rounding_).bits();
        if (block.lanes != 0 && ++count_ == max_blocks) flush();
    }

    /// A vertex has no axes of its own. These are a little shorter than unit ones, which keeps the bounds true.
    [[nodiscard]] GRAZE_INLINE static VecLanes<3, T> towards_centers(const Block& block) {
        using Vectors = VecLanes<3, T>;
        const Vectors center = Vectors(block.origin) * T(3) + Vectors(block.u) + Vectors(block.v);
        // Dividing by the largest component first keeps the square in range.
        const Lanes<T> size = max(max_component(abs_of(center)), tolerance::resolution<T>);
        const Vectors scaled(center.x / size, center.y / size, center.z / size);
        return scaled * (round_key_down<T> / sqrt(max(dot(scaled, scaled), T(1))));
    }

    GRAZE_INLINE static void raise_bounds(Block& block, const Axis& axis) {
        max(Lanes<T>::load(block.bound.data()), block.least_along(axis.direction) - axis.extent)
            .store(block.bound.data());
    }

    GRAZE_KERNEL void flush() {
        for (std::optional<std::size_t> next; !is_crossed_ && (next = most_exposed());) measure(*next);
        count_ = 0;
    }

    /// Of the facets that may be the nearest or need a plane, the one with the least bound.
    [[nodiscard]] GRAZE_INLINE std::optional<std::size_t> most_exposed() const {
        std::optional<std::size_t> best;
        T least = reach_ + size_rounding_;
        for (std::size_t i = 0; i < count_; ++i) {
            const Block& block = blocks_[i];
            const Lanes<T> bound = Lanes<T>::load(block.bound.data());
            unsigned exposed = block.lanes & (bound <= least).bits();
            const unsigned nearer = exposed & (bound < nearest_ - rounding_).bits();
            for (const ContactPlane<T>& plane : planes_) {
                if (exposed == nearer) break;
                const T front = math::dot(plane.point - corners_[0], plane.normal) - plane.slack;
                exposed &= (block.least_along(plane.normal) < front).bits() | nearer;
            }
            while (exposed != 0) {
                const std::size_t lane = pop_lane(exposed);
                if (block.bound[lane] > least) continue;
                least = block.bound[lane];
                best = i * lane_count + lane;
            }
        }
        return best;
    }

    [[nodiscard]] PartLabel label_of(std::size_t index) const {
        if (mesh_ == nullptr) return labels_[index];
        const auto lane = static_cast<std::uint32_t>(index % lane_count);
        const std::uint32_t part = mesh_->labels[blocks_[index / lane_count].first_slot + lane].part;
        return {part, mesh_->materials.narrow(part)};
    }

    GRAZE_INLINE void measure(std::size_t index) {
        Block& block = blocks_[index / lane_count];
        block.lanes &= ~(1U << index % lane_count);
        const ConvexProxy<3, T> facet = block.facet(index % lane_count, corners_[0]);
        const Separation<3, T> gap = closest_features(own_, facet, reach_, planes_.empty() ? V{} : planes_[0].normal);
        is_crossed_ = gap.distance + facet.radius <= gap.tolerance;
        if (is_crossed_) return;
        const Axis axis = axis_along(gap.normal);
        for (std::size_t i = 0; i < count_; ++i) raise_bounds(blocks_[i], axis);
        if (!gap.is_within(reach_)) return;
        if (gap.distance <= nearest_) {
            nearest_ = gap.distance;
            rounding_ = gap.tolerance;
        }
        // A wall's nearest point is as high as the triangle, so half of that never hides one.
        const T slack = math::min(reach_ / T(8), math::max(gap.distance, T(0)) * half<T>) + gap.tolerance;
        keep({{gap.normal, gap.point_b, barycentric<T>(corners_, gap.point_a), label_of(index)}, gap.distance, slack});
    }

    void keep(const ContactPlane<T>& fresh) {
        const auto hides = [](const ContactPlane<T>& plane, const ContactPlane<T>& other) {
            return plane.distance <= other.distance &&
                   math::dot(other.point - plane.point, plane.normal) >= -plane.slack;
        };
        for (const ContactPlane<T>& plane : planes_) {
            if (hides(plane, fresh)) return;
        }
        std::size_t kept = 0;
        for (const ContactPlane<T>& plane : planes_) {
            if (!hides(fresh, plane)) planes_[kept++] = plane;
        }
        planes_.truncate(kept);
        if (planes_.full() && planes_.back().distance <= fresh.distance) return;
        if (planes_.full()) planes_.pop_back();
        planes_.push_back(fresh);
        for (std::size_t i = planes_.size() - 1; i > 0 && planes_[i].distance < planes_[i - 1].distance; --i)
            std::swap(planes_[i], planes_[i - 1]);
    }

    TriangleCorners<T> corners_;
    ConvexProxy<3, T> own_;
    const MeshData<T>* mesh_;
    T reach_;
    T size_rounding_ = tolerance::placement(reach_ + rough_size(own_), math::max_abs(corners_[0]));
    InlineVector<Axis, 5> axes_;

    T nearest_;
    T rounding_{};  ///< Of `nearest_`.
    bool is_crossed_ = false;
    bool is_behind_one_ = false;  ///< A one-sided facet was left out.
    Planes planes_;

    std::size_t count_ = 0;
    std::array<Block, max_blocks> blocks_;                     // Each is filled when it comes into use.
    InlineVector<PartLabel, max_blocks * lane_count> labels_;  // Unless they are the mesh's.
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
