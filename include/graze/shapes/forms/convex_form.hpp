#pragma once

#include <cstdint>
#include <graze/core/inline_vector.hpp>
#include <graze/geometry/polytope.hpp>
#include <graze/shapes/forms/placement.hpp>
#include <optional>

namespace graze::detail {

template <int N, Scalar T>
struct FaceCorner {
    Vec<N, T> position{};
    std::uint32_t id = 0;  ///< The same for this corner in every query.
};

/// The flat piece of a surface that looks most nearly in some direction: a polygon, a line, or nothing.
template <int N, Scalar T>
struct Face {
    static constexpr std::size_t capacity = N == 2 ? 2 : 32;

    InlineVector<FaceCorner<N, T>, capacity> corners;  ///< In order, either way round.
    Vec<N, T> normal{};                                ///< Outward and unit, or zero for a line in 3D.
};

enum class Fault : std::uint8_t { NotFinite, Negative, OutOfRange };

/// A convex core that is known by its support function. All of it is in the shape's own frame.
template <int N, Scalar T>
struct SupportOps {
    Vec<N, T> (*support)(const void* shape, const Vec<N, T>& direction) = nullptr;
    void (*face)(const void* shape, const Vec<N, T>& direction, Face<N, T>& face) = nullptr;  ///< Optional.
    Moments<N, T> (*moments)(const void* shape) = nullptr;                                    ///< Optional.

    /// Optional, for bad numbers that the support points could hide.
    std::optional<Fault> (*find_fault)(const void* shape) = nullptr;
};

/// What the core of a `ConvexForm` is, before `axes` and `origin` map it to the world.
enum class CoreKind : std::uint8_t {
    Point,      ///< The origin.
    Segment,    ///< From the origin along the first axis.
    Triangle,   ///< The origin and the ends of the first two axes.
    Box,        ///< `half_extents` either way along each axis.
    Hull,       ///< `data` is a `Polytope`.
    Curved,     ///< `ops` describe `data`.
    HalfSpace,  ///< Behind the origin; the first axis is the outward unit normal.
};

/// Every convex shape, as the queries see it: a core under an affine map, grown by a radius.
/// It borrows from the shape that it was made from.
template <int N, Scalar T>
struct ConvexForm {
    // Constructors, here and in `Part`, keep GCC from clearing the whole with a slow string instruction first.
    GRAZE_INLINE ConvexForm() : ConvexForm(CoreKind::Point, Vec<N, T>(T(0))) {}
    GRAZE_INLINE ConvexForm(CoreKind core, const Vec<N, T>& position) : ConvexForm(core, position, Mat<N, T>(T(1))) {}
    GRAZE_INLINE ConvexForm(CoreKind core, const Vec<N, T>& position, const Mat<N, T>& map)
        : kind(core), origin(position), axes(map) {}

    CoreKind kind;
    bool rigid = true;  ///< For a box or hull: `axes` is a rotation.
    T radius{};
    Vec<N, T> origin;
    Mat<N, T> axes;
    Vec<N, T> half_extents{};  ///< Of a box.
    const void* data = nullptr;
    const SupportOps<N, T>* ops = nullptr;

    [[nodiscard]] GRAZE_INLINE static ConvexForm point(const Vec<N, T>& position, T radius = T(0)) {
        ConvexForm form(CoreKind::Point, position);
        form.radius = radius;
        return form;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexForm segment(const Vec<N, T>& a, const Vec<N, T>& b, T radius = T(0)) {
        ConvexForm form(CoreKind::Segment, a);
        form.radius = radius;
        form.axes[0] = b - a;
        return form;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexForm triangle(const Vec<N, T>& a, const Vec<N, T>& b, const Vec<N, T>& c) {
        ConvexForm form(CoreKind::Triangle, a);
        form.axes[0] = b - a;
        form.axes[1] = c - a;
        return form;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexForm box(const Vec<N, T>& center, const Mat<N, T>& rotation,
                                                     const Vec<N, T>& half_sizes) {
        ConvexForm form(CoreKind::Box, center, rotation);
        form.half_extents = half_sizes;
        return form;
    }

    [[nodiscard]] GRAZE_INLINE static ConvexForm box(const Aabb<N, T>& extent) {
        return box(extent.center(), Mat<N, T>(T(1)), extent.half_extents());
    }

    [[nodiscard]] static ConvexForm half_space(const Vec<N, T>& point_on_plane, const Vec<N, T>& unit_normal) {
        ConvexForm form(CoreKind::HalfSpace, point_on_plane);
        form.axes[0] = unit_normal;
        return form;
    }

    [[nodiscard]] static ConvexForm curved(const void* shape, const SupportOps<N, T>& description,
                                           const Vec<N, T>& position = {}) {
        ConvexForm form(CoreKind::Curved, position);
        form.data = shape;
        form.ops = &description;
        return form;
    }

    [[nodiscard]] GRAZE_INLINE const Polytope<N, T>& hull() const { return *static_cast<const Polytope<N, T>*>(data); }
    [[nodiscard]] GRAZE_INLINE const Vec<N, T>& plane_normal() const { return axes[0]; }
};

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE ConvexForm<N, T> moved(ConvexForm<N, T> form, const Pose<N, T>& pose) {
    form.origin = pose.to_world(form.origin);
    form.axes = math::multiply(pose.rotation.matrix(), form.axes);
    return form;
}

/// Whether `moved` can take the form there. A radius cannot be stretched, so such a form must first become a core.
template <int N, Scalar T>
[[nodiscard]] bool can_follow(const ConvexForm<N, T>& form, const Placement<N, T>& placement) {
    return placement.similar || form.radius == T(0) || form.kind == CoreKind::HalfSpace;
}

/// Mirroring leaves the front of a triangle, or of a segment in 2D, on the same side of the shape.
template <int N, Scalar T>
void restore_winding(ConvexForm<N, T>& form) {
    if (form.kind == CoreKind::Triangle) {
        std::swap(form.axes[0], form.axes[1]);
    } else if (form.kind == CoreKind::Segment) {
        form.origin += form.axes[0];
        form.axes[0] = -form.axes[0];
    } else if (form.kind == CoreKind::Box) {
        form.axes[0] = -form.axes[0];
    }
}

template <int N, Scalar T>
[[nodiscard]] ConvexForm<N, T> moved(ConvexForm<N, T> form, const Placement<N, T>& placement) {
    if (form.kind == CoreKind::HalfSpace) {
        return ConvexForm<N, T>::half_space(placement.to_world(form.origin + form.plane_normal() * form.radius),
                                            placement.normal_to_world(form.plane_normal()));
    }
    form.origin = placement.to_world(form.origin);
    form.axes = math::multiply(placement.linear, form.axes);
    form.radius *= placement.least_scale;
    if (placement.mirrored) restore_winding(form);

    if (form.kind == CoreKind::Box && placement.similar) {
        form.axes = form.axes / placement.least_scale;
        form.half_extents *= placement.least_scale;
    } else {
        form.rigid = form.rigid && placement.similar && !placement.mirrored && placement.least_scale == T(1);
    }
    return form;
}

}  // namespace graze::detail
