#pragma once

#include <graze/authoring/decompose_options.hpp>
#include <graze/authoring/decomposition.hpp>
#include <graze/authoring/split_polygon.hpp>
#include <graze/core/function_ref.hpp>
#include <graze/detail/authoring/decompose_mesh.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/mesh.hpp>

namespace GRAZE_NAMESPACE {

/// Convex hulls that cover every triangle and all that the mesh encloses, up to rounding, and their error of fit.
/// The mesh may have holes and overlapping shells. Its order, windings, repeats and triangles without area make no
/// difference. Fails on options that make no sense, and if no triangle has area.
///
/// `progress(done, total)` is called between steps, last with `done == total`. It may return false to cancel, and the
/// result is then an error.
template <Scalar T, std::invocable<std::size_t, std::size_t> Progress>
Result<Decomposition<T>> decompose_measured(const Mesh<3, T>& mesh, const DecomposeOptions<T>& options,
                                            Progress&& progress) {
    return detail::decompose_mesh(mesh, options, [&](std::size_t done, std::size_t total) {
        return detail::visit_and_continue(progress, done, total);
    });
}

template <Scalar T>
Result<Decomposition<T>> decompose_measured(const Mesh<3, T>& mesh, const DecomposeOptions<T>& options = {}) {
    return decompose_measured(mesh, options, [](std::size_t /*done*/, std::size_t /*total*/) {});
}

/// The hulls of `decompose_measured` alone.
template <Scalar T, std::invocable<std::size_t, std::size_t> Progress>
Result<Compound<3, T>> decompose(const Mesh<3, T>& mesh, const DecomposeOptions<T>& options, Progress&& progress) {
    const Result<Decomposition<T>> measured = decompose_measured(mesh, options, progress);
    if (!measured) return measured.error();
    return measured->parts;
}

template <Scalar T>
Result<Compound<3, T>> decompose(const Mesh<3, T>& mesh, const DecomposeOptions<T>& options = {}) {
    return decompose(mesh, options, [](std::size_t /*done*/, std::size_t /*total*/) {});
}

/// The parts of `split_polygon` as hulls. Fails only past `Compound::max_children`.
template <Scalar T>
Result<Compound<2, T>> decompose(const Polygon<2, T>& polygon,
                                 std::pmr::memory_resource* memory = detail::default_memory()) {
    detail::Array<ConvexHull<2, T>> children(memory);
    for (const auto& part : split_polygon(polygon, memory))
        children.push_back(*ConvexHull<2, T>::from_points(part, memory));
    return Compound<2, T>::from_children(children, memory);
}

}  // namespace GRAZE_NAMESPACE
