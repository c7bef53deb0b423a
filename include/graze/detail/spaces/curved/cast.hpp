#pragma once

// A ray cast on a curved surface: where a geodesic first comes within a radius of an outline.
//
// As in flat space, a disc cast is a ray cast against the target grown by the disc's radius. The boundary of that
// consists of an offset curve for each edge and a circle for each vertex, and each has an analytic solution.

#include <graze/detail/spaces/curved/outline.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
struct CurvedEntry {
    T length{};
    Heading<T> surface{};  ///< The nearest point of the outline without its radius, and the normal there.
};

/// The geodesic must start outside.
template <Curvature K, Scalar T>
class CurvedCast {
public:
    using V = Vec<3, T>;
    using M = Metric<K, T>;
    using Edge = CurvedEdge<K, T>;

    CurvedCast(const Heading<T>& path, T radius, T tolerance)
        : line_{.center = path.point, .along = path.along, .normal = M::left(path.point, path.along)},
          radius_(radius),
          offset_(M::sin_cos(radius)),
          tolerance_(tolerance) {}

    [[nodiscard]] std::optional<CurvedEntry<T>> run(const CurvedOutline<K, T>& outline) {
        for (const Edge& edge : outline.edges) cast_edge(edge);
        for (const V& vertex : outline.vertices) cast_vertex(vertex);
        return best_;
    }

private:
    [[nodiscard]] Heading<T> at(T length) const { return M::advance({line_.center, line_.along}, length); }

    /// How far along the path a local point is passed.
    [[nodiscard]] static T passing(const V& local) {
        return M::is_sphere ? math::atan2(local.x, local.z) : arc_sinh(local.x / Edge::cos_height(local));
    }

    void cast_edge(const Edge& edge) {
        // Solving from beside the edge keeps the terms small, however far the path has come.
        const V center = line_.local(edge.center);
        if (!M::is_sphere &&
            math::abs(center.y) > edge.half_length.sin * offset_.cos + edge.half_length.cos * offset_.sin + tolerance_)
            return;
        const T beside = passing(center);
        const Heading<T> there = at(beside);
        const std::optional<T> further =
            M::descent(M::inner(there.point, edge.normal), M::inner(there.along, edge.normal), offset_.sin);
        if (!further) return;
        T length = beside + *further;
        if constexpr (M::is_sphere) length -= full_turn * math::floor(length / full_turn);
        if (length < T(0) || (best_ && best_->length <= length)) return;
        const V entry = edge.local(M::advance(there, *further).point);
        if (!edge.spans(entry, tolerance_)) return;
        const V closest = edge.nearest(entry);
        best_ = {length, {closest, M::unit(closest, edge.normal)}};
    }

    void cast_vertex(const V& vertex) {
        const V local = line_.local(vertex);
        const T aside = math::abs(local.y);
        if (aside > offset_.sin + tolerance_) return;
        T length = passing(local);
        if (length <= T(0) && !M::is_sphere) return;
        // On the sphere, what is behind the start is met after going round.
        if (length <= T(0)) length += full_turn;

        // Pythagoras: the cosine of the radius is that of the height times that of half the chord.
        const T rise = math::sqrt(math::max(offset_.sin - aside, T(0))) * math::sqrt(math::abs(offset_.sin) + aside);
        length -= M::is_sphere ? math::atan2(rise, offset_.cos) : arc_sinh(rise / Edge::cos_height(local));
        length = math::max(length, T(0));
        // An edge wins a near tie, since its normal is the more accurate.
        if (best_ && best_->length <= length + tolerance_) return;
        const Heading<T> entry = at(length);
        const V outward = radius_ > tolerance_ ? M::geodesic(vertex, entry.point).at_start : -entry.along;
        best_ = {length, {vertex, M::unit(vertex, outward)}};
    }

    static constexpr T full_turn = T(2) * math::pi<T>;

    Edge line_;
    T radius_;
    math::SinCos<T> offset_;
    T tolerance_;
    std::optional<CurvedEntry<T>> best_;
};

}  // namespace GRAZE_NAMESPACE::detail
