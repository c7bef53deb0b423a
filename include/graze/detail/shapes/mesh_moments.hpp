#pragma once

// The volume, center of mass and covariance of a closed mesh, whichever way its triangles face.

#include <graze/core/function_ref.hpp>
#include <graze/detail/builders/moment_sum.hpp>
#include <graze/detail/shapes/mesh_data.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
struct MeshMoments {
    const MeshData<T>& mesh;
    IndexedTriangles<T> triangles;

    /// Nothing if it has no inside, or that would take too long to find.
    [[nodiscard]] std::optional<Moments<3, T>> find() const {
        if (!has_inside(mesh.closure)) return {};
        if (mesh.closure == Closure::MixedWound) return of_mixed_windings();
        // The volume is zero if the triangles face inwards.
        const Moments<3, T> outward = sum([](const TriangleCorners<T>& /*corners*/) { return false; });
        return outward.volume != T(0) ? outward : sum([](const TriangleCorners<T>& /*corners*/) { return true; });
    }

private:
    /// Finds which side of each triangle is inside, by testing a point just off its centroid. In a pile of overlapping
    /// triangles that would take quadratic time, so it gives up past a generous budget.
    [[nodiscard]] std::optional<Moments<3, T>> of_mixed_windings() const {
        // A point test on an ordinary mesh meets a handful of triangles. The fixed part lets any small mesh pass.
        constexpr std::size_t tests_per_triangle = 128;
        constexpr std::size_t min_budget = std::size_t{1} << 20U;
        const std::size_t budget = tests_per_triangle * triangles.size() + min_budget;
        std::size_t tests = 0;
        const Moments<3, T> result = sum([&](const TriangleCorners<T>& triangle) {
            const auto& [a, b, c] = triangle;
            const Vec<3, T> step = math::normalize(triangle_normal(b - a, c - a)) * tolerance::length(mesh.reach);
            return tests <= budget && mesh.encloses(a + ((b - a) + (c - a)) / T(3) + step, tests);
        });
        return tests <= budget ? std::optional(result) : std::nullopt;
    }

    [[nodiscard]] Moments<3, T> sum(FunctionRef<bool(const TriangleCorners<T>&)> faces_inwards) const {
        MomentSum<3, T> total(mesh.bounds, triangles.corners(0)[0]);
        for (std::size_t part = 0; part < triangles.size(); ++part) {
            TriangleCorners<T> triangle = triangles.corners(part);
            if (faces_inwards(triangle)) std::swap(triangle[1], triangle[2]);
            total.add(triangle[0], triangle[1], triangle[2]);
        }
        return total.moments();
    }
};

/// Few deformable meshes are a solver's bodies, so their edits leave the moments to be found here.
template <Scalar T>
[[nodiscard]] Moments<3, T> moments_of_mesh(const MeshData<T>& mesh) {
    if (!mesh.deformation) return mesh.moments;
    return MeshMoments<T>{mesh, mesh.deformation->triangles()}.find().value_or(
        Moments<3, T>{.center = mesh.bounds.center()});
}

}  // namespace GRAZE_NAMESPACE::detail
