#pragma once

// Eight rays that point into one octant, as a tree sees them (Wald, Boulos and Shirley, "Ray Tracing Deformable Scenes
// Using Dynamic Bounding Volume Hierarchies", 2007). Interval arithmetic tests the bundle against eight boxes at once,
// and a box that passes is then tested against the eight rays.

#include <graze/detail/bvh/bvh_links.hpp>
#include <graze/detail/shapes/mesh_probes.hpp>
#include <graze/detail/simd/ray_lanes.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

template <std::floating_point T>
class RayPacket {
public:
    /// `reach` is the largest coordinate of the tree.
    GRAZE_INLINE RayPacket(const RayLanes<3, T>& rays, T reach) {
        const std::array origins{rays.origins.x, rays.origins.y, rays.origins.z};
        const std::array directions{rays.directions.x, rays.directions.y, rays.directions.z};
        const Lanes<T> padding =
            (max_component(abs_of(rays.origins)) + reach) * tolerance::length(T(1)) + tolerance::resolution<T>;
        const T slowest = ThickRayProbe<T>::floor_of(horizontal_min(rays.speeds()).first());
        unit_ = TimeUnit<T>(slowest);
        GRAZE_UNROLL
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const T sign = directions[axis].first() < T(0) ? T(-1) : T(1);
            const Lanes<T>& origin = origins[axis];
            const Lanes<T> inverse = unit_.inverse / max(abs(directions[axis]), slowest);
            const Lanes<T> front = origin * sign + padding;
            const Lanes<T> back = origin * sign - padding;
            rays_[axis] = {inverse * sign, front * inverse, back * inverse};
            const Lanes<T> least = horizontal_min(inverse);
            const Lanes<T> most = horizontal_max(inverse);
            bundle_[axis] = {least * sign, horizontal_max(front) * least, most * sign, horizontal_min(back) * most};
            entry_planes_[axis] = axis + (sign < T(0) ? 3 : 0);
        }
    }

    /// Whether finite rays can be a packet. Their speeds must be alike, since they share a unit of time.
    [[nodiscard]] GRAZE_INLINE static bool takes(const RayLanes<3, T>& rays) {
        for (const Lanes<T>& axis : {rays.directions.x, rays.directions.y, rays.directions.z}) {
            const unsigned backwards = (axis < T(0)).bits();
            if (backwards != 0 && backwards != all_lanes) return false;
        }
        constexpr T max_ratio = T(1024);
        const Lanes<T> speeds = rays.speeds();
        return (speeds >= max(horizontal_max(speeds) * (T(1) / max_ratio), tolerance::resolution<T>)).bits() ==
               all_lanes;
    }

    /// The boxes that some ray may meet.
    [[nodiscard]] GRAZE_INLINE unsigned meets(const BoxBlock<3, T>& block) const {
        const auto entry = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return block.row(entry_planes_[i]) * bundle_[i].least_inverse - bundle_[i].front;
        };
        const auto exit = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return block.row(exit_plane(i)) * bundle_[i].most_inverse - bundle_[i].back;
        };
        return (max(max(entry(0), entry(1)), max(entry(2), T(0))) <= min(min(exit(0), exit(1)), exit(2))).bits();
    }

    /// The rays that meet one box within their limits.
    [[nodiscard]] GRAZE_INLINE unsigned rays_through(const BoxBlock<3, T>& block, std::size_t box,
                                                     const Lanes<T>& limits) const {
        const auto entry = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return rays_[i].inverse_speed * block.planes[entry_planes_[i]][box] - rays_[i].front;
        };
        const auto exit = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return rays_[i].inverse_speed * block.planes[exit_plane(i)][box] - rays_[i].back;
        };
        return (max(max(entry(0), entry(1)), max(entry(2), T(0))) <=
                min(min(exit(0), exit(1)), min(exit(2), limits * unit_.inverse)))
            .bits();
    }

private:
    using Slab = ThickRayProbe<T>::Slab;

    /// The earliest entry of any ray, and the latest exit.
    struct BundleSlab {
        Lanes<T> least_inverse;
        Lanes<T> front;
        Lanes<T> most_inverse;
        Lanes<T> back;
    };

    [[nodiscard]] GRAZE_INLINE std::size_t exit_plane(std::size_t axis) const {
        return 2 * axis + 3 - entry_planes_[axis];
    }

    TimeUnit<T> unit_{T(1)};
    std::array<Slab, 3> rays_;
    std::array<BundleSlab, 3> bundle_;
    std::array<std::size_t, 3> entry_planes_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
