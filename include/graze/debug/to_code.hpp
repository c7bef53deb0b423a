#pragma once

// `to_code(value)` returns a C++ expression that makes the value again, bit for bit. It compiles after this header and
// `using namespace graze`, and does not depend on the locale.

#include <graze/detail/debug/shape_code.hpp>
#include <graze/shapes/composite_shape.hpp>
#include <graze/shapes/mass_properties.hpp>
#include <graze/shapes/placed.hpp>
#include <graze/shapes/rounded.hpp>
#include <graze/shapes/scaled.hpp>
#include <graze/shapes/support_shape.hpp>
#include <graze/spaces/curved/shapes.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>
#include <iosfwd>
#include <optional>

namespace GRAZE_NAMESPACE {
namespace detail::code {

/// Results have a base class, and so take no designated initialisers.
template <class Value>
[[nodiscard]] std::string noted(std::string_view name, const Value& value) {
    return join({"/*", name, "*/ ", code::of(value)});
}

/// Such as `SphericalDisc2f`.
template <Curvature K, Scalar T>
[[nodiscard]] std::string curved_alias(std::string_view name) {
    return alias<2, T>(join({K == Curvature::Spherical ? "Spherical" : "Hyperbolic", name}));
}

[[nodiscard]] inline std::string parts_of(const PartInfo& info) {
    return join({"PartInfo", braced({member("part", info.part, no_part), member("material", info.material, 0),
                                     member("part_a", info.part_a, no_part), member("material_a", info.material_a, 0),
                                     member("part_b", info.part_b, no_part), member("material_b", info.material_b, 0),
                                     member("inner_part", info.inner_part, no_part),
                                     member("inner_part_a", info.inner_part_a, no_part),
                                     member("inner_part_b", info.inner_part_b, no_part)})});
}

[[nodiscard]] inline std::string id_of(ColliderId id) {
    return join({"ColliderId", braced({member("index", id.index), member("generation", id.generation)})});
}

}  // namespace detail::code

template <Scalar T>
[[nodiscard]] std::string to_code(T value) {
    return detail::code::of(value);
}

template <Vector V>
[[nodiscard]] std::string to_code(const V& vector) {
    return detail::code::alias<detail::vector_size<V>, typename V::value_type>("Vec") + detail::code::of(vector);
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Rotation<N, T>& rotation) {
    return detail::code::of(rotation);
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Pose<N, T>& pose) {
    return detail::code::of(pose);
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Ray<N, T>& ray) {
    using detail::code::member;
    return detail::code::aggregate<N, T>("Ray", {member("origin", ray.origin), member("direction", ray.direction),
                                                 member("max_t", ray.max_t, unbounded<T>)});
}

/// Shapes of your own types become `own_shape_0`, `own_shape_1` and so on, for you to define. A hull of more than 1,024
/// points comes back with the same vertices, but perhaps in another order.
template <Shape S>
[[nodiscard]] std::string to_code(const S& shape) {
    return detail::code::ShapePrinter<dimension_of<S>, ScalarOf<S>>().print(detail::view_of(shape));
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Distance<N, T>& gap) {
    using namespace detail::code;
    return aggregate<N, T>("Distance", {parts_of(gap), noted("value", gap.value), noted("point_a", gap.point_a),
                                        noted("point_b", gap.point_b)});
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Contact<N, T>& contact) {
    using namespace detail::code;
    return aggregate<N, T>("Contact", {parts_of(contact), noted("point", contact.point),
                                       noted("normal", contact.normal), noted("depth", contact.depth),
                                       noted("point_a", contact.point_a), noted("point_b", contact.point_b)});
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const ManifoldPoint<N, T>& point) {
    using namespace detail::code;
    return aggregate<N, T>("ManifoldPoint",
                           {member("point", point.point), member("point_a", point.point_a),
                            member("point_b", point.point_b), member("depth", point.depth), member("id", point.id)});
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Manifold<N, T>& manifold) {
    using namespace detail::code;
    const std::string bare = aggregate<N, T>("Manifold", {parts_of(manifold), noted("normal", manifold.normal), "{}"});
    std::string text = join({"[] {\n    auto result = ", bare, ";\n"});
    for (const ManifoldPoint<N, T>& point : manifold.points)
        text += join({"    result.points.push_back(", graze::to_code(point), ");\n"});
    return text += "    return result;\n}()";
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Hit<N, T>& hit) {
    using namespace detail::code;
    return aggregate<N, T>("Hit",
                           {parts_of(hit), noted("t", hit.t), noted("point", hit.point), noted("normal", hit.normal),
                            noted("depth", hit.depth), noted("started_inside", hit.started_inside),
                            noted("back_face", hit.back_face), noted("converged", hit.converged)});
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const MassProperties<N, T>& mass) {
    using namespace detail::code;
    return aggregate<N, T>("MassProperties", {member("volume", mass.volume), member("center", mass.center),
                                              member("inertia", mass.inertia)});
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const WorldHit<N, T>& hit) {
    using namespace detail::code;
    return aggregate<N, T>(
        "WorldHit", {graze::to_code(static_cast<const Hit<N, T>&>(hit)), id_of(hit.collider), noted("user", hit.user)});
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const Neighbor<N, T>& neighbor) {
    using namespace detail::code;
    return aggregate<N, T>("Neighbor", {field("collider", id_of(neighbor.collider)), member("user", neighbor.user),
                                        member("distance", neighbor.distance), member("point", neighbor.point)});
}

[[nodiscard]] inline std::string to_code(const ContactEvent& event) {
    using namespace detail::code;
    return join(
        {"ContactEvent", braced({field("kind", event.kind == EventKind::Begin ? "EventKind::Begin" : "EventKind::End"),
                                 member("sensor", event.sensor), field("a", id_of(event.a)), field("b", id_of(event.b)),
                                 member("user_a", event.user_a), member("user_b", event.user_b)})});
}

template <int N, Scalar T>
[[nodiscard]] std::string to_code(const ColliderOptions<N, T>& options) {
    using namespace detail::code;
    const ColliderOptions<N, T> usual;
    return aggregate<N, T>("ColliderOptions",
                           {member("pose", options.pose, usual.pose),
                            options.motion == Motion::Static ? field("motion", "Motion::Static") : "",
                            member("sensor", options.sensor, usual.sensor), member("user", options.user, usual.user),
                            member("layers", options.layers, usual.layers), member("mask", options.mask, usual.mask),
                            member("body", options.body, usual.body), member("margin", options.margin, usual.margin),
                            member("material", options.material, usual.material),
                            member("continuous", options.continuous, usual.continuous),
                            member("enabled", options.enabled, usual.enabled)});
}

template <Curvature K, Scalar T>
[[nodiscard]] std::string to_code(const CurvedDisc<K, T>& disc) {
    using namespace detail::code;
    return curved_alias<K, T>("Disc") + braced({member("center", disc.center), member("radius", disc.radius)});
}

template <Curvature K, Scalar T>
[[nodiscard]] std::string to_code(const CurvedCapsule<K, T>& capsule) {
    using namespace detail::code;
    return curved_alias<K, T>("Capsule") +
           braced({member("a", capsule.a), member("b", capsule.b), member("radius", capsule.radius)});
}

template <Curvature K, Scalar T>
[[nodiscard]] std::string to_code(const CurvedPolygon<K, T>& polygon) {
    using namespace detail::code;
    return join({"*", curved_alias<K, T>("Polygon"), "::from_outline(", list(polygon.vertices()), ")"});
}

template <Curvature K, Scalar T>
[[nodiscard]] std::string to_code(const CurvedRay<K, T>& ray) {
    using namespace detail::code;
    return curved_alias<K, T>("Ray") + braced({member("origin", ray.origin), member("direction", ray.direction),
                                               member("max_t", ray.max_t, unbounded<T>)});
}

namespace detail::code {

template <int N, Scalar T>
[[nodiscard]] std::string colliders_of(const auto& world) {
    ShapePrinter<N, T> printer;
    std::vector<std::string> colliders;
    world.for_each_collider([&](ColliderId id) {
        colliders.push_back(braced({printer.print(view_of(world.shape(id))), graze::to_code(world.options(id))}));
    });
    return join({"std::vector<", alias<N, T>("ColliderDefinition"), ">", braced(colliders)});
}

}  // namespace detail::code

/// The colliders as they are now, for `add_all`. Ids and what the world remembers of earlier updates are left out.
template <int N, Scalar T, class Phase>
[[nodiscard]] std::string to_code(const World<N, T, Phase>& world) {
    return detail::code::colliders_of<N, T>(world);
}

/// Likewise, to be added one by one. The wrapping is left out.
template <int N, Scalar T, class Phase>
[[nodiscard]] std::string to_code(const WrappedWorld<N, T, Phase>& world) {
    return detail::code::colliders_of<N, T>(world);
}

namespace detail {

template <class Value>
concept Printable = requires(const Value& value) { graze::to_code(value); };

}  // namespace detail

/// The result, or `std::nullopt`.
template <detail::Printable Value>
[[nodiscard]] std::string to_code(const std::optional<Value>& found) {
    return found ? graze::to_code(*found) : "std::nullopt";
}

/// As `to_code`, for the types that are graze's own.
template <class Traits, class Value>
    requires(!Scalar<Value> && !Vector<Value> && !SupportShape<Value> &&
             requires(const Value& value) { graze::to_code(value); })
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Value& value) {
    return out << graze::to_code(value);
}

}  // namespace GRAZE_NAMESPACE
