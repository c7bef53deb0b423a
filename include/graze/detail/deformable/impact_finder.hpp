#pragma once

// The continuous impacts between the triangles of two deformable meshes, or within one.
//
// Two moving triangles first touch in one of six vertex-triangle or nine edge-edge pairs. Neighboring triangles share
// those features, so each vertex and edge is tested only through the one triangle that represents it
// (mesh_topology.hpp). Each pair of features is then tested once, with no table of the pairs already seen.

#include <graze/core/function_ref.hpp>
#include <graze/deformable/ccd.hpp>
#include <graze/deformable/deformable_mesh.hpp>
#include <graze/deformable/results.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
class ImpactFinder {
public:
    using Visitor = FunctionRef<bool(const DeformableImpact<3, T>&)>;

    static void run(const DeformableData<T>& a, const DeformableData<T>& b, bool is_self, Visitor visit) {
        const ImpactFinder finder(a, b, is_self, visit);
        a.tree.for_each_pair(b.tree, is_self, [&](std::uint32_t first, std::uint32_t second) {
            return finder.try_faces(a.face(first), b.face(second));
        });
    }

private:
    using Face = MeshTopology::Face;

    ImpactFinder(const DeformableData<T>& a, const DeformableData<T>& b, bool is_self, Visitor visit)
        : a_(&a), b_(&b), is_self_(is_self), visit_(visit) {}

    /// Tests the vertices and edges that the two triangles represent.
    [[nodiscard]] bool try_faces(const Face& a, const Face& b) const {
        const auto owns = [](const Face& face, std::size_t feature) { return (face.owned >> feature & 1U) != 0; };
        const auto& [a0, a1, a2] = a.vertices;
        const auto& [b0, b1, b2] = b.vertices;
        for (std::size_t i = 0; i < 3; ++i) {
            if (owns(a, i) && !(is_self_ && b.has_welded_id(a.welded_ids[i])) &&
                !report(FeaturePair::VertexTriangle, {a.vertices[i], b0, b1, b2}))
                return false;
            if (owns(b, i) && !(is_self_ && a.has_welded_id(b.welded_ids[i])) &&
                !report(FeaturePair::TriangleVertex, {a0, a1, a2, b.vertices[i]}))
                return false;
            for (std::size_t j = 0; j < 3 && owns(a, 3 + i); ++j) {
                if (owns(b, 3 + j) && !try_edges(a, i, b, j)) return false;
            }
        }
        return true;
    }

    [[nodiscard]] bool try_edges(const Face& a, std::size_t i, const Face& b, std::size_t j) const {
        const std::size_t after_i = (i + 1) % 3;
        const std::size_t after_j = (j + 1) % 3;
        const auto is_shared = [&](std::uint32_t welded_id) {
            return welded_id == b.welded_ids[j] || welded_id == b.welded_ids[after_j];
        };
        // Edges with a common vertex always touch there.
        if (is_self_ && (is_shared(a.welded_ids[i]) || is_shared(a.welded_ids[after_i]))) return true;
        return report(FeaturePair::EdgeEdge, {a.vertices[i], a.vertices[after_i], b.vertices[j], b.vertices[after_j]});
    }

    /// False if the visitor wants no more.
    [[nodiscard]] bool report(FeaturePair features, const std::array<std::uint32_t, 4>& vertices) const {
        const std::size_t count_from_a = features == FeaturePair::EdgeEdge         ? 2
                                         : features == FeaturePair::VertexTriangle ? 1
                                                                                   : 3;
        FourPoints<T> start;
        FourPoints<T> end;
        for (std::size_t i = 0; i < 4; ++i) {
            // `vertex_triangle_impact` takes the vertex first.
            const std::size_t slot = features == FeaturePair::TriangleVertex ? (i + 1) % 4 : i;
            start[slot] = (i < count_from_a ? a_ : b_)->start[vertices[i]];
            end[slot] = (i < count_from_a ? a_ : b_)->end[vertices[i]];
        }
        const std::optional<T> t =
            features == FeaturePair::EdgeEdge ? edge_edge_impact<T>(start, end) : vertex_triangle_impact<T>(start, end);
        return !t || visit_({*t, features, vertices});
    }

    const DeformableData<T>* a_;
    const DeformableData<T>* b_;
    bool is_self_;
    Visitor visit_;
};

}  // namespace GRAZE_NAMESPACE::detail
