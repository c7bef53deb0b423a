#pragma once

// Takes a mesh into a work frame for its decomposition, and brings the hulls back with their vertices capped.

#include <graze/authoring/decomposition.hpp>
#include <graze/detail/authoring/capped_hull.hpp>
#include <graze/detail/authoring/decomposer.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/mesh.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
[[nodiscard]] std::optional<Error> find_bad_option(const DecomposeOptions<T>& options) {
    if (options.max_hulls == 0) return Error(ErrorCode::BadArgument, "max_hulls must be at least 1");
    if (options.max_hulls > max_hull_budget) return Error(ErrorCode::TooLarge, "max_hulls is past max_hull_budget");
    if (!math::is_finite(options.allowed_excess))
        return Error(ErrorCode::NotFinite, "allowed_excess is NaN or infinite");
    if (options.allowed_excess < T(0)) return Error(ErrorCode::BadArgument, "allowed_excess is negative");
    if (options.max_vertices < 8) return Error(ErrorCode::BadArgument, "max_vertices must be at least 8, as a box has");
    return std::nullopt;
}

/// The shape for a hull of the work frame, with no more vertices than the options allow.
template <Scalar T>
Result<ConvexHull<3, T>> world_hull(const Polytope<3, Working<T>>& hull, const WorkFrame<3, T>& frame,
                                    const DecomposeOptions<T>& options) {
    const auto to_world = [&](const Polytope<3, Working<T>>& polytope) {
        Array<Vec<3, T>> points(options.memory);
        for (const auto& vertex : polytope.vertices) points.push_back(frame.to_world(vertex));
        return ConvexHull<3, T>::from_points(points, options.memory);
    };
    // The vertices are counted in `T`, where those that only its rounding made are gone.
    Result<ConvexHull<3, T>> uncapped = to_world(hull);
    if (!uncapped || uncapped->vertices().size() <= options.max_vertices) return uncapped;
    return to_world(HullCapper<Working<T>>::capped(hull, options.max_vertices));
}

template <Scalar T>
Result<Decomposition<T>> decompose_mesh(const Mesh<3, T>& mesh, const DecomposeOptions<T>& options,
                                        ProgressMeter::Report report) {
    using W = Working<T>;
    if (const std::optional<Error> error = find_bad_option(options)) return *error;
    Surface<T> welded = welded_surface(Internals::of(mesh), options.memory);
    if (welded.triangles.empty()) return Error(ErrorCode::EmptyInput, "no triangle of the mesh has any area");
    const Error cancelled(ErrorCode::Cancelled, "the progress callback cancelled the decomposition");
    ProgressMeter meter(report, Decomposer<W>::step_count(options.max_hulls) + options.max_hulls);
    if (!meter.advance(0)) return cancelled;

    const WorkFrame<3, T> frame(welded.vertices);
    Surface<W> copy(options.memory);
    copy.vertices = frame.to_work(welded.vertices, options.memory);
    copy.triangles = std::move(welded.triangles);
    if (!options.hollow) close_holes(copy);
    MeshSolid<W> solid(copy, !options.hollow);
    ErrorGauge<W> gauge(solid);
    const DecomposeOptions<W> work_options{options.max_hulls, W(options.allowed_excess), options.hollow,
                                           options.memory};
    const auto parts = Decomposer<W>(solid, gauge, work_options, meter).run(copy);
    if (!parts) return cancelled;

    Array<ConvexHull<3, T>> children(options.memory);
    W error(0);
    for (const ConvexPart<W>& part : *parts) {
        if (!meter.advance()) return cancelled;
        const Result<ConvexHull<3, T>> child = world_hull(part.hull, frame, options);
        if (!child) return child.error();
        children.push_back(*child);
        const Array<Vec<3, W>> corners = frame.to_work(child->vertices(), options.memory);
        error = math::max(error, gauge.measure(flattened_if_thin(build_polytope<3, W>(corners, options.memory))));
    }
    if (!meter.finish()) return cancelled;
    const Result<Compound<3, T>> compound = Compound<3, T>::from_children(children, options.memory);
    if (!compound) return compound.error();
    return Decomposition<T>{*compound, frame.length_to_world(error)};
}

}  // namespace GRAZE_NAMESPACE::detail
