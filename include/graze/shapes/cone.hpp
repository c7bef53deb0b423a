#pragma once

#include <graze/detail/proxy/disc.hpp>
#include <graze/detail/proxy/mass.hpp>
#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// A solid cone over the disc of `radius` round `base`. If `apex` is there too it is a disc, facing along y.
template <int N, Scalar T>
    requires(N == 3)
struct Cone {
    Vec<3, T> base{};
    Vec<3, T> apex{};
    T radius{};
};

GRAZE_ALIASES_IN(3, Cone);

template <Scalar T>
struct detail::ShapeTraits<Cone<3, T>> : Space<3, T> {
    // The core is described from the apex, so that a far cone loses no precision.
    GRAZE_OWN_COPY static ConvexProxy<3, T> proxy(const Cone<3, T>& cone) {
        return ConvexProxy<3, T>::curved(&cone, support_ops<3, T, Cone<3, T>>(), cone.apex);
    }

private:
    static Disc<T> base_of(const void* shape) {
        const auto& cone = *static_cast<const Cone<3, T>*>(shape);
        return Disc<T>::capping(cone.base - cone.apex, {}, cone.radius);
    }

    static Vec<3, T> support(const void* shape, const Vec<3, T>& direction) {
        const Vec<3, T> rim = base_of(shape).support(direction);
        return math::dot(rim, direction) > T(0) ? rim : Vec<3, T>{};
    }

    static void face(const void* shape, const Vec<3, T>& direction, Face<3, T>& face) {
        const Disc<T> base = base_of(shape);
        const Vec<3, T> spoke = base.spoke(direction);
        const Vec<3, T> side_normal = math::normalize(spoke * math::length(base.center) - base.normal * base.radius);
        if (math::dot(base.normal - side_normal, direction) >= T(0)) return base.outline(0, face);
        face.corners.push_back({Vec<3, T>{}, 8});
        face.corners.push_back({base.center + spoke * base.radius, 9});
    }

    static Moments<3, T> moments(const void* shape) {
        const Disc<T> base = base_of(shape);
        const T height = math::length(base.center);
        const T square = base.radius * base.radius;
        return axial_moments<3, T>(math::pi<T> * square * height / T(3), base.center * constant<T>(0.75), base.normal,
                                   height * height * T(3) / T(80), square * T(3) / T(20));
    }

    static Vec<3, T> axis(const void* shape) { return base_of(shape).normal; }

    static std::optional<ShapeError> find_shape_error(const void* shape) { return base_of(shape).find_shape_error(); }

public:
    static constexpr SupportOps<3, T> ops{
        .support = support, .face = face, .moments = moments, .axis = axis, .find_shape_error = find_shape_error};
};

namespace detail {
GRAZE_ENTRY_POINT_WITH_IN(3, support_ops, Cone);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
