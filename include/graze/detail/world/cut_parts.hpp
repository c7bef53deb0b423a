#pragma once

// Cuts a convex part off at the plane of a portal's opening, so that a floor that runs on under the wall holds nothing
// up on the other side.
//
// A box that is square to the plane gets shorter. Any other box, and a hull, becomes its facets, and facets are
// clipped (Sutherland and Hodgman). A round shape gets the support function of what is left.

#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/proxy/parts.hpp>
#include <graze/detail/world/gluing.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What a plane leaves of a convex shape that reaches through it, relative to the point of that plane.
///
/// Where the shape's own support point is cut off, the answer lies in the plane. It is the support point of a direction
/// between the one asked for and the plane's normal, and its height grows on the way, so bisection finds it.
template <int N, Scalar T>
struct GRAZE_OWN_COPY CutConvex {
    using V = Vec<N, T>;

    ConvexProxy<N, T> whole;
    V normal;

    [[nodiscard]] V support_point(const V& direction) const {
        constexpr int bisections = 16;
        std::array<V, 2> directions{math::normalize(math::rescaled(direction)), normal};
        std::array<V, 2> points{support(whole, directions[0])};
        if (math::dot(points[0], normal) >= T(0)) return points[0];
        points[1] = support(whole, normal);
        for (int i = 0; i < bisections; ++i) {
            const V between = math::normalize(directions[0] + directions[1]);
            // Straight behind, all of the cut face is as far.
            if (between == V{}) break;
            const V point = support(whole, between);
            const std::size_t side = math::dot(point, normal) < T(0) ? 0 : 1;
            directions[side] = between;
            points[side] = point;
        }
        const T depth = -math::dot(points[0], normal);
        return points[0] + (points[1] - points[0]) * (depth / (depth + math::dot(points[1], normal)));
    }

    static constexpr SupportOps<N, T> ops{.support = [](const void* shape, const V& direction) {
        return static_cast<const CutConvex*>(shape)->support_point(direction);
    }};
};

template <int N, Scalar T>
class GRAZE_OWN_COPY PartCutter {
public:
    using V = Vec<N, T>;

    /// `keep` gets what is left of each part.
    PartCutter(const CutPlane<N, T>& cut, FunctionRef<void(const Part<N, T>&)> keep) : cut_(cut), keep_(keep) {}

    void run(const Part<N, T>& part) const {
        const ConvexProxy<N, T>& proxy = part.proxy;
        if (part.interior) return keep_(part);
        if (proxy.kind == CoreKind::HalfSpace) return cut_half_space(part);
        if (cut_.height_of(support(proxy, cut_.normal)) <= cut_.least) return;
        if (cut_.height_of(support(proxy, -cut_.normal)) > cut_.least) return keep_(part);
        const bool is_sharp = proxy.radius == T(0);
        if (is_sharp && proxy.kind == CoreKind::Box && proxy.rigid) cut_box(part);
        else if (is_sharp && proxy.kind == facet_kind) cut_facet(part);
        else if (part.one_way) keep_(part);  // Its top is known by its own axes.
        else if (is_sharp && proxy.kind == CoreKind::Hull && proxy.rigid && proxy.hull().rank == N) cut_hull(part);
        else cut_round(part);
    }

private:
    static constexpr CoreKind facet_kind = N == 2 ? CoreKind::Segment : CoreKind::Triangle;

    /// A surface that leans no more than this leaves the plane by less than `least` across the opening.
    static constexpr T max_lean = constant<T>(1e-3);

    [[nodiscard]] bool is_parallel(const V& unit_normal) const {
        return math::max_abs(math::reject(unit_normal, cut_.normal)) <= max_lean;
    }

    /// All that matters of it is a box.
    void cut_half_space(const Part<N, T>& part) const {
        const V up = part.proxy.plane_normal();
        const T height = math::dot(cut_.point - part.proxy.origin, up) - part.proxy.radius;
        if (is_parallel(up)) {
            if (math::dot(up, cut_.normal) < T(0) || -height > cut_.least) keep_(part);
            return;
        }
        if (height > cut_.reach) return;
        Mat<N, T> axes(T(1));
        axes[0] = up;
        if constexpr (N == 2) {
            axes[1] = {-up.y, up.x};
        } else {
            axes[1] = math::normalize(math::reject(cut_.normal, up));
            axes[2] = math::cross(up, axes[1]);
        }
        const T size = cut_.reach + math::max(-height, T(0));
        run({ConvexProxy<N, T>::box(cut_.point - up * (height + size), axes, V(size)), part.label});
    }

    void cut_box(Part<N, T> part) const {
        ConvexProxy<N, T>& box = part.proxy;
        const V lean = math::multiply_transposed(box.axes, cut_.normal);
        const int axis = math::largest_axis(math::abs(lean));
        if (!is_parallel(at(box.axes, axis))) return part.one_way ? keep_(part) : cut_faces(part);

        const V forward = at(box.axes, axis) * T(at(lean, axis) > T(0) ? 1 : -1);
        const T front = at(box.half_extents, axis);
        const T plane = math::dot(cut_.point - box.origin, forward);
        if (front - plane <= cut_.least) return;
        if (plane > -front) {
            const T back = math::min(plane, front);
            box.origin += forward * ((front + back) * half<T>);
            at(box.half_extents, axis) = (front - back) * half<T>;
        }
        keep_(part);
    }

    void add_facet(const Part<N, T>& whole, const ConvexProxy<N, T>& facet, const V& outward,
                   std::uint32_t number) const {
        Part<N, T> part(facet, whole.label, {.sides = Sides::Solid});
        if (math::dot(facet_normal(facet), outward) < T(0)) restore_winding(part.proxy);
        part.label.key = mix_keys(whole.label.key, number);
        run(part);
    }

    void cut_hull(const Part<N, T>& whole) const {
        const ConvexProxy<N, T>& proxy = whole.proxy;
        const Polytope<N, T>& hull = proxy.hull();
        const auto vertex = [&](std::size_t index) {
            return proxy.origin + math::multiply(proxy.axes, hull.vertices[index]);
        };
        std::uint32_t number = 0;
        for (std::size_t face = 0; face < hull.face_count; ++face) {
            const V outward = math::multiply(proxy.axes, hull.normal(face));
            if constexpr (N == 2) {
                add_facet(whole, ConvexProxy<N, T>::segment(vertex(face), vertex((face + 1) % hull.face_count)),
                          outward, ++number);
            } else {
                const std::span<const std::uint32_t> corners = hull.corners(face);
                for (std::size_t i = 2; i < corners.size(); ++i)
                    add_facet(
                        whole,
                        ConvexProxy<N, T>::triangle(vertex(corners[0]), vertex(corners[i - 1]), vertex(corners[i])),
                        outward, ++number);
            }
        }
    }

    void cut_round(const Part<N, T>& whole) const {
        CutConvex<N, T> left{whole.proxy, cut_.normal};
        left.whole.origin -= cut_.point;
        if (math::dot(support(left.whole, -cut_.normal), cut_.normal) >= -cut_.least) return keep_(whole);
        keep_({ConvexProxy<N, T>::curved(&left, CutConvex<N, T>::ops, cut_.point), whole.label});
    }

    void cut_faces(const Part<N, T>& whole) const {
        const ConvexProxy<N, T>& box = whole.proxy;
        const auto arm = [&](int axis) { return at(box.axes, axis % N) * at(box.half_extents, axis % N); };
        std::uint32_t number = 0;
        const auto add = [&](const ConvexProxy<N, T>& facet, const V& outward) {
            add_facet(whole, facet, outward, ++number);
        };
        for (int face = 0; face < 2 * N; ++face) {
            const int axis = face / 2;
            if (whole.adjacency.is_covered(axis, face % 2 == 1)) continue;
            const T sign(face % 2 == 1 ? 1 : -1);
            const V center = box.origin + arm(axis) * sign;
            const V outward = at(box.axes, axis) * sign;
            const V u = arm(axis + 1);
            if constexpr (N == 2) {
                add(ConvexProxy<N, T>::segment(center - u, center + u), outward);
            } else {
                const V v = arm(axis + 2);
                add(ConvexProxy<N, T>::triangle(center - u - v, center + u - v, center + u + v), outward);
                add(ConvexProxy<N, T>::triangle(center - u - v, center + u + v, center - u + v), outward);
            }
        }
    }

    /// Its neighbors may be gone, so its edges are open.
    void cut_facet(Part<N, T> part) const {
        const ConvexProxy<N, T> facet = part.proxy;
        const V normal = facet_normal(facet);
        const bool is_wall = normal != V{} && is_parallel(normal) &&
                             math::abs(math::dot(facet.origin - cut_.point, normal)) <= cut_.least;
        if (is_wall) return;
        part.adjacency.bits = 0;
        if (part.adjacency.sides == Sides::Outline) part.adjacency.sides = Sides::Solid;

        std::array<V, std::size_t{N}> corners{facet.origin, facet.origin + facet.axes[0]};
        if constexpr (N == 3) corners[2] = facet.origin + facet.axes[1];
        const auto is_in_front = [&](const V& corner) { return cut_.height_of(corner) >= -cut_.least; };
        if (std::all_of(corners.begin(), corners.end(), is_in_front)) return keep_(part);

        InlineVector<V, 4> left;
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const V& next = corners[(i + 1) % corners.size()];
            const T from = cut_.height_of(corners[i]);
            const T to = cut_.height_of(next);
            if (from > T(0)) left.push_back(corners[i]);
            if ((from > T(0)) != (to > T(0)) && (N == 3 || i == 0))
                left.push_back(corners[i] + (next - corners[i]) * (from / (from - to)));
        }
        for (std::size_t last = N - 1; last < left.size(); ++last) {
            if constexpr (N == 2) part.proxy = ConvexProxy<N, T>::segment(left[0], left[1]);
            else part.proxy = ConvexProxy<N, T>::triangle(left[0], left[last - 1], left[last]);
            part.proxy.is_part = true;
            if (facet_normal(part.proxy) != V{}) keep_(part);
            part.label.key = mix_keys(part.label.key, 1);
        }
    }

    const CutPlane<N, T>& cut_;
    FunctionRef<void(const Part<N, T>&)> keep_;
};

}  // namespace GRAZE_NAMESPACE::detail
