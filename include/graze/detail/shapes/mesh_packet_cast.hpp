#pragma once

// Eight rays against a mesh at once. They go down the tree together for as long as they keep together. Each meets the
// triangles by the test that it would use alone, and so finds the same hit.

#include <algorithm>
#include <bit>
#include <graze/detail/shapes/mesh_raycast.hpp>
#include <graze/detail/shapes/ray_packet.hpp>
#include <new>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

template <std::floating_point T>
class MeshPacketCast {
public:
    using Rays = std::span<const Ray<3, T>, lane_count>;

    GRAZE_KERNEL static Packing cast(const MeshTree<T>& mesh, Rays rays, PacketHits<3, T>& hits) {
        const RayLanes<3, T> block(rays);
        if (!is_node(mesh.root) || !RayPacket<T>::takes(block)) return Packing::Declined;
        MeshPacketCast search(mesh, rays);
        search.walk(RayPacket<T>(block, mesh.reach));
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            search.casts_[lane].settle(rays[lane]);
            // Built in place: copying a hit that was just written stalls the processor.
            ::new (static_cast<void*>(&hits[lane])) std::optional(search.casts_[lane].hit_of(rays[lane]));
        }
        return search.early_loners_ > max_early_loners ? Packing::Scattered : Packing::Close;
    }

private:
    static constexpr int least_together = 3;  // Fewer rays are quicker alone.
    static constexpr int max_early_loners = 3;

    GRAZE_INLINE MeshPacketCast(const MeshTree<T>& mesh, Rays rays) : mesh_(mesh), rays_(rays) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            shears_.emplace_back(rays[lane]);
            casts_.emplace_back(mesh);
            limits_[lane] = casts_[lane].start(rays[lane]);
        }
    }

    /// Each box that the bundle meets is tested when its turn comes, with the rays' limits of that time.
    GRAZE_INLINE void walk(const RayPacket<T>& packet) {
        struct Level {
            const OrderedNode<T>* node;
            LaneOrder lanes;
        };
        const Octant octant(rays_[0].direction);
        const auto enter = [&](std::uint32_t link) GRAZE_INLINE_LAMBDA {
            const OrderedNode<T>& node = mesh_.nodes[link];
            return Level{&node, node.order(octant).among(packet.meets(node))};
        };
        std::array<Level, max_bvh_depth> stack;
        std::size_t count = 0;
        for (Level level = enter(mesh_.root); !level.lanes.empty() || count != 0;) {
            if (level.lanes.empty()) level = stack[--count];
            const unsigned lane = level.lanes.pop();
            const std::uint32_t link = level.node->items[lane];
            const unsigned rays = packet.rays_through(*level.node, lane, Lanes<T>::load(limits_.data()));
            if (rays == 0 || link == vacant) continue;
            if (!is_node(link)) {
                test_leaf(BvhLeaf::of(link), rays);
            } else if (std::popcount(rays) < least_together) {
                walk_alone(link, rays);
            } else {
                stack[count] = level;
                count += std::size_t{!level.lanes.empty()};
                level = enter(link);
            }
        }
    }

    GRAZE_INLINE void test_leaf(BvhLeaf leaf, unsigned rays) {
        LeafBuffer<T> buffer;
        const TriangleRows<T> rows = mesh_.leaves.rows(leaf, buffer);
        while (rays != 0) {
            const unsigned lane = pop_lane(rays);
            limits_[lane] = casts_[lane].test_rows(leaf, rows, shears_[lane]);
        }
    }

    GRAZE_KERNEL void walk_alone(std::uint32_t node, unsigned rays) {
        const auto& links = mesh_.nodes[node].items;
        if (std::any_of(links.begin(), links.end(), is_node)) early_loners_ += std::popcount(rays);
        while (rays != 0) {
            const unsigned lane = pop_lane(rays);
            limits_[lane] = casts_[lane].walk_from(node, rays_[lane]);
        }
    }

    const MeshTree<T>& mesh_;
    Rays rays_;
    int early_loners_ = 0;  // Rays that have left the packet above the last level of nodes.
    std::array<T, lane_count> limits_;
    InlineVector<RayShear<T>, lane_count> shears_;
    InlineVector<MeshRaycast<T>, lane_count> casts_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
