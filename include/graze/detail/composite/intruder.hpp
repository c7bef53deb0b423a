#pragma once

#include <graze/detail/composite/incident_face.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A convex proxy that meets many parts, and what they all need to know of it.
template <int N, Scalar T>
struct Intruder {
    /// `shape` is a part of `owner`.
    void reset(const ConvexProxy<N, T>& shape, const ShapeProxy<N, T>& owner) {
        whole = &owner;
        proxy = &shape;
        incident.forget();
        if (shape.kind == CoreKind::HalfSpace) return;
        const Aabb<N, T> box = core_bounds(shape).padded(shape.radius);
        center = shape.origin + box.center();
        half_extents = box.half_extents();
        size = math::max_component(half_extents);
    }

    /// A body that is no deeper than this has only just entered.
    [[nodiscard]] T shallow_depth() const { return size / T(8); }

    const ConvexProxy<N, T>* proxy = nullptr;
    const ShapeProxy<N, T>* whole = nullptr;
    Vec<N, T> center{};
    Vec<N, T> half_extents{};
    T size{};
    bool lies_on_ground = false;  ///< The shape of parts is the larger, so its faces set the normals.
    IncidentFace<N, T> incident;
};

}  // namespace GRAZE_NAMESPACE::detail
