#pragma once

#include <graze/detail/convex/manifold/face_manifold.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A side that is within 5 degrees of a face lies flat on it.
template <Scalar T>
inline constexpr T sin_flat = constant<T>(0.087);

template <Scalar T>
inline constexpr T cos_flat = constant<T>(0.9962);

/// The side of a convex proxy that looks against a normal: a polygon, a line, or nothing. The parts of a floor all ask
/// for the same one, so it is kept, and laid out for lanes. Positions are relative to the proxy's origin.
template <int N, Scalar T>
class IncidentFace {
public:
    /// Up to eight edges, each from a corner to the next. Lanes to spare repeat the last.
    struct Edges {
        VecBlock<N, T> starts;
        VecBlock<N, T> ends;
        VecBlock<N, T> outwards;  ///< Of a polygon: in its plane, with a largest component of 1.
    };

    void forget() { normal_ = {}; }

    GRAZE_INLINE const Face<N, T>& against(const ConvexProxy<N, T>& proxy, const Vec<N, T>& normal) {
        if (normal != normal_ && !still_faces(proxy, normal)) find(proxy, normal);
        return face_;
    }

    [[nodiscard]] GRAZE_INLINE bool lies_flat(const ConvexProxy<N, T>& proxy, const Vec<N, T>& normal) {
        const Face<N, T>& side = against(proxy, normal);
        if (side.corners.size() != 2) return side.corners.size() > 2 && is_flat_on(normal);
        const Vec<N, T> line = side.corners[1].position - side.corners[0].position;
        return math::abs(math::dot(line, normal)) < math::max_abs(line) * sin_flat<T>;
    }

    [[nodiscard]] const Edges& edges(std::size_t block) const { return edges_[block]; }

private:
    [[nodiscard]] bool is_flat_on(const Vec<N, T>& normal) const {
        return -math::dot(face_.normal, normal) >= cos_flat<T>;
    }

    [[nodiscard]] GRAZE_INLINE bool still_faces(const ConvexProxy<N, T>& proxy, const Vec<N, T>& normal) const {
        if (normal_ == Vec<N, T>{}) return false;
        if (proxy.kind <= CoreKind::Segment) return true;
        constexpr T cos_40_degrees = constant<T>(0.766);  // No other face of a box is within 45.
        if (proxy.kind == CoreKind::Box && proxy.rigid) return -math::dot(face_.normal, normal) > cos_40_degrees;
        return proxy.kind == CoreKind::Hull && is_flat_on(normal);
    }

    GRAZE_NOINLINE void find(const ConvexProxy<N, T>& proxy, const Vec<N, T>& normal) {
        normal_ = normal;
        face_.corners.clear();
        face_.normal = {};
        find_face(proxy, -normal, face_);
        if constexpr (N == 3) {
            // Depths along the normal would magnify the errors of a face that is tilted by over 75 degrees.
            constexpr T min_squareness = constant<T>(0.25);
            if (face_.corners.size() > 2 && squareness(face_, -normal) <= min_squareness)
                keep_leading_edge(face_, -normal);
        }
        const auto& corners = face_.corners;
        const std::size_t count = corners.size();
        for (std::size_t i = 0; i < (count + lane_count - 1) / lane_count * lane_count; ++i) {
            const std::size_t from = std::min(i, count - 1);
            edges_[i / lane_count].starts.set(i % lane_count, corners[from].position);
            edges_[i / lane_count].ends.set(i % lane_count, corners[from + 1 == count ? 0 : from + 1].position);
        }
        if constexpr (N == 3) {
            if (count > 2) find_outwards();
        }
    }

    void find_outwards() {
        const Vec<N, T> up = face_.normal * winding_of(face_, face_.normal);
        for (std::size_t first = 0; first < face_.corners.size(); first += lane_count) {
            Edges& block = edges_[first / lane_count];
            const VecLanes<N, T> outwards = cross(VecLanes<N, T>(block.ends) - VecLanes<N, T>(block.starts), up);
            const Lanes<T> sizes = max(max_component(abs_of(outwards)), tolerance::resolution<T>);
            VecLanes<N, T>(outwards.x / sizes, outwards.y / sizes, outwards.z / sizes).store(block.outwards);
        }
    }

    Vec<N, T> normal_{};
    Face<N, T> face_;
    std::array<Edges, (Face<N, T>::capacity + lane_count - 1) / lane_count> edges_;
};

}  // namespace GRAZE_NAMESPACE::detail
