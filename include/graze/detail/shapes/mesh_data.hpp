#pragma once

// A built mesh, and its searches and point tests.

#include <cstddef>
#include <cstdint>
#include <graze/detail/geometry/mesh_closure.hpp>
#include <graze/detail/geometry/moments.hpp>
#include <graze/detail/shapes/mesh_culling.hpp>
#include <graze/detail/shapes/mesh_deformation.hpp>
#include <graze/detail/shapes/mesh_raycast.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// Returns the limit to go on with.
template <class F, class T>
concept TriangleVisitor = std::is_invocable_r_v<T, F&, const MeshTriangle<T>&>;

/// All of it is in the mesh's own frame.
template <Scalar T>
struct MeshData : MeshTree<T> {
    Closure closure = Closure::Open;
    Moments<3, T> moments{};     ///< As it was built.
    std::uint64_t checksum = 0;  ///< Of the triangles and their materials.
    std::optional<MeshDeformation<T>> deformation{};

    using MeshTree<T>::MeshTree;

    /// Visits the triangles that `search` may find.
    void search(const Search<3, T>& search, TriangleVisitor<T> auto&& visitor,
                const TightBounds<3, T>& tight = {}) const {
        const TriangleCuller<T> cull(search, tight, this->reach);
        with_best_probe(search, cull, [&]<class Probe>(const Probe& probe) GRAZE_INLINE_LAMBDA {
            const auto visit_leaf = [&](BvhLeaf leaf, T limit) GRAZE_INLINE_LAMBDA {
                LeafBuffer<T> buffer;
                return visit_triangles(this->leaves.rows(leaf, buffer), probe, cull, limit,
                                       [&](unsigned lane) -> T { return visitor(this->triangle(leaf, lane)); });
            };
            if constexpr (RankingProbe<Probe, 3, T>) walk_ranked(this->view(), probe, search.limit, visit_leaf);
            else walk_overlapping(this->view(), probe, [&](BvhLeaf leaf) { return visit_leaf(leaf, T(0)) >= T(0); });
        });
    }

    [[nodiscard]] GRAZE_INLINE std::optional<PartHit<3, T>> raycast(const Ray<3, T>& ray) const {
        return MeshRaycast<T>::cast(*this, ray);
    }

    /// Whether `point` is on a triangle, or inside a closed mesh.
    [[nodiscard]] bool contains(const Vec<3, T>& point) const {
        return encloses(point) || raycast({point, Vec<3, T>(T(0)), T(0)});
    }

    /// Exact, but either answer may come for a point on the surface. Shells of one winding may overlap.
    [[nodiscard]] bool encloses(const Vec<3, T>& point) const {
        std::size_t tests = 0;
        return encloses(point, tests);
    }

    /// Adds the number of triangles that it looks at to `tests`.
    [[nodiscard]] bool encloses(const Vec<3, T>& point, std::size_t& tests) const {
        if (!has_inside(closure) || !this->bounds.encloses({point, point})) return false;
        const int winding = crossings_above(point, tests);
        // With flipped triangles the signs mean nothing, but the parity still holds.
        return closure == Closure::Wound ? winding != 0 : winding % 2 != 0;
    }

    /// As `encloses`, but false in a room, which is a shell whose triangles all face inwards. Cracks do not matter.
    [[nodiscard]] bool buries(const Vec<3, T>& point) const {
        if (closure == Closure::MixedWound) return encloses(point);
        std::size_t tests = 0;
        if (closure == Closure::Open || !this->bounds.encloses({point, point}) || crossings_above(point, tests) <= 0)
            return false;
        // A line that passes through a crack leaves the mesh more often than it enters.
        const T bottom = with_tolerance(this->bounds).min.z;
        return closure == Closure::Wound || crossings_above({point.x, point.y, bottom}, tests) == 0;
    }

private:
    /// The sum of the windings of the triangles that a ray along +z crosses. Its AABB is the ray itself.
    [[nodiscard]] int crossings_above(const Vec<3, T>& point, std::size_t& tests) const {
        int winding = 0;
        this->for_each_touching({point, {point.x, point.y, this->bounds.max.z}}, [&](BvhLeaf leaf, unsigned lane) {
            winding += upward_crossing<T>(point, this->leaves.corners(leaf, lane));
            ++tests;
        });
        return winding;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
