#include "cooker/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <graze/authoring/decompose.hpp>
#include <graze/authoring/simplify_hull.hpp>
#include <graze/io/shape_bytes.hpp>
#include <graze/queries/point_queries.hpp>
#include <graze/shapes/bounds.hpp>
#include <limits>

namespace cooker {
namespace {

/// The greatest distance to the mesh from a grid of points on the triangle, at most `spacing` apart.
float farthest_sample(const std::array<glm::vec3, 3>& triangle, float spacing, const graze::Mesh3f& mesh) {
    const auto& [a, b, c] = triangle;
    const float longest = std::max({glm::distance(a, b), glm::distance(b, c), glm::distance(c, a)});
    const int steps = static_cast<int>(longest / spacing) + 1;
    float farthest = 0;
    for (int i = 0; i <= steps; ++i) {
        for (int j = 0; i + j <= steps; ++j) {
            const glm::vec3 point =
                a + ((b - a) * static_cast<float>(i) + (c - a) * static_cast<float>(j)) / static_cast<float>(steps);
            farthest = std::max(farthest, glm::distance(point, graze::closest_point(mesh, point)));
        }
    }
    return farthest;
}

/// How far the hull's surface is from the mesh at most, as far as samples show.
float hull_error(const graze::ConvexHull3f& hull, const graze::Mesh3f& mesh, Progress& progress) {
    // Distance changes no faster than position, so the answer is short by less than this fraction of the diagonal.
    constexpr float relative_spacing = 0.01F;
    const graze::Aabb3f box = graze::bounds(hull);
    const float spacing =
        std::max(glm::distance(box.min, box.max) * relative_spacing, std::numeric_limits<float>::min());
    const std::span<const glm::vec3> points = hull.vertices();
    float error = 0;
    for (std::size_t face = 0; face < hull.face_count(); ++face) {
        const std::span<const std::uint32_t> corners = hull.face_corners(face);
        for (std::size_t i = 2; i < corners.size(); ++i) {
            error = std::max(error, farthest_sample({points[corners[0]], points[corners[i - 1]], points[corners[i]]},
                                                    spacing, mesh));
        }
        progress.advance(face + 1, hull.face_count());
    }
    return error;
}

CookedShape cook_mesh(const graze::Mesh3f& mesh) {
    return {.bytes = value_of(graze::try_save(mesh)),
            .description = "Mesh3f, " + std::to_string(mesh.triangle_count()) + " triangles, " +
                           (mesh.is_closed() ? "closed" : "open"),
            .hulls = {}};
}

CookedShape cook_hull(const demo::Level& model, const graze::Mesh3f& mesh, const Options& options, Progress& progress) {
    progress.start("Building the hull");
    graze::ConvexHull3f hull = value_of(graze::ConvexHull3f::from_points(model.vertices));
    if (options.max_vertices) hull = value_of(graze::simplify_hull(hull, *options.max_vertices, {.enclose = true}));
    progress.start("Measuring the fit");
    return {.bytes = value_of(graze::try_save(hull)),
            .description = "ConvexHull3f, " + std::to_string(hull.vertices().size()) + " vertices, " +
                           std::to_string(hull.face_count()) + " faces",
            .hulls = {hull},
            .error = hull_error(hull, mesh, progress)};
}

CookedShape cook_decomposition(const graze::Mesh3f& mesh, const Options& options, Progress& progress) {
    graze::DecomposeOptions<float> settings{.hollow = options.hollow};
    settings.max_hulls = options.max_hulls.value_or(settings.max_hulls);
    settings.max_vertices = options.max_vertices.value_or(settings.max_vertices);
    settings.allowed_excess = options.allowed_excess.value_or(settings.allowed_excess);
    progress.start("Decomposing");
    const auto [parts, error] = value_of(graze::decompose_measured(
        mesh, settings, [&](std::size_t done, std::size_t total) { progress.advance(done, total); }));

    CookedShape shape{.bytes = value_of(graze::try_save(parts)), .description = {}, .hulls = {}, .error = error};
    std::size_t vertex_count = 0;
    for (const auto& child : parts.children()) {
        shape.hulls.push_back(*child.shape.get_if<graze::ConvexHull3f>());
        vertex_count += shape.hulls.back().vertices().size();
    }
    shape.description =
        "Compound3f, " + std::to_string(shape.hulls.size()) + " hulls, " + std::to_string(vertex_count) + " vertices";
    return shape;
}

}  // namespace

CookedShape cook_shape(const demo::Level& model, const Options& options, Progress& progress) {
    if (model.indices.empty()) throw std::runtime_error("none of its triangles has three different corners");
    progress.start("Building the mesh");
    const graze::Mesh3f mesh = value_of(graze::Mesh3f::from_triangles(
        model.vertices, model.indices,
        {.materials = model.materials, .one_sided = options.one_sided, .compact = options.compact}));
    if (options.kind == Kind::Mesh) return cook_mesh(mesh);
    return options.kind == Kind::Hull ? cook_hull(model, mesh, options, progress)
                                      : cook_decomposition(mesh, options, progress);
}

}  // namespace cooker
