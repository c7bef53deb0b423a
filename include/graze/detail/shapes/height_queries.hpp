#pragma once

// Rays against a height field, and the search for its parts. Its cells go through the tests of a mesh's leaves, so it
// is as watertight as a mesh.

#include <graze/detail/proxy/shape_proxy.hpp>
#include <graze/detail/shapes/height_walk.hpp>
#include <graze/detail/shapes/mesh_culling.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
class HeightRaycast {
public:
    /// The first hit. On a tie, the lowest cell and then its first triangle.
    [[nodiscard]] GRAZE_KERNEL static std::optional<PartHit<3, T>> cast(const HeightTree<T>& field,
                                                                        const Ray<3, T>& ray) {
        HeightRaycast search(field, ray.max_t);
        if (is_zero_length(ray)) search.find_at(ray.origin);
        else search.find_along(ray);
        std::optional<PartHit<3, T>> hit;
        if (search.triangle_ == no_part) return hit;
        const TriangleHit<T> face = triangle_hit(ray, search.corners_, search.t_);
        hit.emplace().t = face.t;
        hit->normal = face.normal;
        hit->back_face = face.back_face;
        hit->part = search.triangle_ / 2;
        hit->material = field.grid.materials->narrow(hit->part);
        return hit;
    }

private:
    GRAZE_INLINE HeightRaycast(const HeightTree<T>& field, T max_t) : field_(&field), t_(max_t) {}

    GRAZE_INLINE void offer(const CellBatch<T>& batch, unsigned lane, T t) {
        const std::uint32_t triangle = 2 * field_->grid.part_of(batch.cells[lane / 2]) + lane % 2;
        if (!(t >= T(0) && (t < t_ || (t == t_ && triangle < triangle_)))) return;
        t_ = t;
        triangle_ = triangle;
        corners_ = batch.rows().corners(lane);
    }

    GRAZE_INLINE void find_along(const Ray<3, T>& ray) {
        prefetch_under(ray.origin);
        const Search<3, T> search = search_along(ray);
        const HeightWindow window = window_around(*field_, search);
        if (window.size.x == 0) return;
        if (std::max(window.size.x, window.size.z) <= 2 && window.level == 0) {
            const HeightPatch<T> patch = field_->grid.patch_at(window.first);
            const GridPoint square{std::min(window.first.x, patch.end.x - 2),
                                   std::min(window.first.z, patch.end.z - 2)};
            if (square.x >= patch.first.x && square.z >= patch.first.z) return test_square(ray, patch, square);
        }

        // The test of the cells must not reject a ray that the triangle test, with its own rounding, would accept.
        const auto probe = thick_ray_probe(ray, tolerance::length(field_->reach + math::max_abs(ray.origin)));
        const RayShear<T> shear(ray);
        const auto test = [&](const CellBatch<T>& batch, T /*limit*/) {
            ray_cast_triangles(batch.rows(), shear, [&](unsigned lane, T t) { offer(batch, lane, t); });
            return t_;
        };
        HeightWalk<T, decltype(probe), decltype(test)>(*field_, probe, test).run(window, search.limit);
    }

    /// A field is seldom in the cache. The rows around the start of a ray load while its search is set up.
    GRAZE_INLINE void prefetch_under(const Vec<3, T>& point) const {
        const GridPoint cell = field_->cell_at(point);
        field_->grid.patch_at(cell).prefetch(cell);
    }

    /// Two cells by two fill one batch, so for a short or steep ray there is nothing to gain by culling them.
    GRAZE_INLINE void test_square(const Ray<3, T>& ray, const HeightPatch<T>& patch, GridPoint first) {
        const CellBatch<T> batch(patch, first);
        ray_cast_triangles(batch.rows(), RayShear<T>(ray), [&](unsigned lane, T t) {
            if (!patch.is_hole(batch.cells[lane / 2])) offer(batch, lane, t);
        });
    }

    GRAZE_NOINLINE void find_at(const Vec<3, T>& point) {
        const Aabb<3, T> box =
            Aabb<3, T>{point, point}.padded(tolerance::placement(T(2) * field_->reach, field_->reach));
        walk_cells(*field_, {.box = box}, OverlapProbe<3, T>(box), [&](const CellBatch<T>& batch, T limit) {
            for (unsigned lane = 0; lane < 2 * batch.count; ++lane) {
                if (is_on_triangle<T>(point, batch.rows().corners(lane))) offer(batch, lane, T(0));
            }
            return limit;
        });
    }

    const HeightTree<T>* field_;
    T t_;
    std::uint32_t triangle_ = no_part;  ///< Twice the cell, and one more for its second triangle.
    TriangleCorners<T> corners_{};
};

/// Visits the triangles that `search` may find. Their keys are 1 and 2 within each cell.
template <Scalar T>
void search_height_field(const HeightTree<T>& field, const PartSearch<3, T>& search, PartVisitor<3, T> visit) {
    const TriangleCuller<T> cull(search, search.tight, field.reach);
    with_best_probe(search, cull, [&](const auto& probe) {
        walk_cells<T>(field, search, probe, [&](const CellBatch<T>& batch, T limit) {
            return visit_triangles(batch.rows(), probe, cull, limit, [&](unsigned lane) {
                const GridPoint cell = batch.cells[lane / 2];
                const std::uint32_t part = field.grid.part_of(cell);
                return visit({batch.rows().corners(lane),
                              {part, field.grid.materials->narrow(part), 1 + lane % 2},
                              field.grid.adjacency(*batch.patch, cell, lane % 2 != 0)});
            });
        });
    });
}

}  // namespace GRAZE_NAMESPACE::detail
