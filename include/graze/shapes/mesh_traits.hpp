#pragma once

#include <graze/shapes/mesh.hpp>
#include <graze/shapes/shape.hpp>

namespace graze {

template <Scalar T>
struct detail::ShapeTraits<Mesh<3, T>> : Space<3, T> {
    GRAZE_INLINE static Form<3, T> form(const Mesh<3, T>& mesh) {
        return CompositeForm<3, T>{.shape = &Internals::of(mesh), .ops = &ops};
    }

    GRAZE_INLINE static std::optional<PartHit<3, T>> raycast(const Mesh<3, T>& mesh, const Ray<3, T>& ray) {
        return cast_ray(&Internals::of(mesh), ray);
    }

private:
    static const MeshData<T>& data(const void* shape) { return *static_cast<const MeshData<T>*>(shape); }

    static void search(const void* shape, const PartSearch<3, T>& search, PartVisitor<3, T> visit) {
        const auto visit_triangle = [&](const Vec<3, T>& a, const Vec<3, T>& b, const Vec<3, T>& c, std::uint32_t part,
                                        std::uint32_t material) {
            return visit({.form = ConvexForm<3, T>::triangle(a, b, c), .label = {part, material}});
        };
        if (search.capsule_radius < T(0)) data(shape).search(search, visit_triangle);
        else data(shape).search(search, search.half_axis, search.capsule_radius, visit_triangle);
    }

    GRAZE_INLINE static std::optional<PartHit<3, T>> cast_ray(const void* shape, const Ray<3, T>& ray) {
        const std::optional<MeshHit<T>> hit = data(shape).raycast(ray);
        if (!hit) return {};
        return PartHit<3, T>{hit->t, hit->normal, hit->back_face, {hit->part, hit->material}};
    }

    static constexpr CompositeOps<3, T> ops{
        .bounds = [](const void* shape) { return data(shape).bounds; },
        .search = search,
        .moments = [](const void* shape) { return data(shape).moments; },
        .encloses = [](const void* shape, const Vec<3, T>& point) { return data(shape).encloses(point); },
        .raycast = [](const void* shape, const Ray<3, T>& ray) { return cast_ray(shape, ray); }};
};

}  // namespace graze
