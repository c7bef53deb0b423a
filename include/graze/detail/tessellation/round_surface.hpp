#pragma once

// Tessellates any bounded convex shape proxy from its support function.
//
// The directions are laid out like a globe's grid, or in 2D like its equator. Directions between two octants come
// twice, tilted into each, and the globe is rotated to fit the core. So the straight sides of capsules, cylinders and
// rounded boxes lie exactly between such twins.

#include <array>
#include <graze/detail/proxy/support.hpp>
#include <graze/detail/proxy/supporting_face.hpp>
#include <graze/detail/tessellation/surface_pen.hpp>
#include <graze/math/trigonometry.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool is_mirrored(const ConvexProxy<N, T>& proxy) {
    return math::determinant(generate<Mat<N, T>>([&](int i) { return math::rescaled(at(proxy.axes, i)); })) < T(0);
}

/// Draws one convex proxy.
template <int N, Scalar T, SurfacePen P>
class RoundSurface {
public:
    RoundSurface(const P& pen, const ConvexProxy<N, T>& proxy, int circle_segments)
        : pen_(&pen),
          proxy_(&proxy),
          steps_(static_cast<std::size_t>(circle_segments + 3) / 4),
          frame_(frame_of(proxy)),
          normals_(is_curved(proxy.kind) ? normal_map(proxy) : Mat<N, T>(T(1))),
          weld_(math::max_component(core_bounds(proxy).half_extents()) / welds_per_size) {
        for (std::size_t i = 1; i < steps_; ++i) sines_[i] = math::sin(math::pi<T> * T(i) / T(2 * steps_));
        sines_[steps_] = T(1);
    }

    void draw() const
        requires(N == 2)
    {
        const Ring ring = ring_at({T(1), T(0)}, {T(1), T(0)}, {});
        close(ring, true);
        outline(ring, {});
    }

    void draw() const
        requires(N == 3)
    {
        Ring below;
        Ring outlined;
        for (std::size_t row = 0; row < 2 * steps_ + 2; ++row) {
            const bool is_south = row <= steps_;
            const std::size_t step = is_south ? steps_ - row : row - steps_ - 1;
            const CosSin side(T(1), T(is_south ? -1 : 1));
            // At a pole it tilts further, or rounding would lose the longitude.
            const CosSin tilted = math::max(cos_sin(step), CosSin(pole_tilt_factor * tilt, tilt));
            const Ring ring = ring_at(cos_sin(step) * side, tilted * side, below);
            if (row > 0) join(below, ring);
            if (step == steps_) close(ring, !is_south);
            if (step == steps_ || step == 0) {
                outline(ring, outlined);
                outlined = ring;
            }
            below = ring;
        }
    }

private:
    using V = Vec<N, T>;
    using CosSin = Vec<2, T>;  ///< A cosine and a sine.

    struct Sample {
        V core{};
        V position{};
    };

    static constexpr std::size_t max_steps = max_circle_segments / 4;
    /// In radians: enough to choose one end of a flat side, and too little to move a point of a curved one visibly.
    static constexpr T tilt = constant<T>(0x1p-10);
    static constexpr T pole_tilt_factor = T(8);
    /// Points are welded within this fraction of the size, which is more than the tilt separates two twins on a sphere.
    static constexpr T welds_per_size = T(256);
    /// Caps the crowding of directions, so that a flat core still gets some along its wide axes.
    static constexpr T max_aspect_ratio = T(16);

    /// Counterclockwise round the frame's last axis.
    using Ring = InlineVector<Sample, 4 * (max_steps + 1)>;

    /// In the core's own frame if that is curved, and else in the world. Seen in the world, it is right-handed.
    static Mat<N, T> frame_of(const ConvexProxy<N, T>& proxy) {
        const bool is_curved = detail::is_curved(proxy.kind);
        const V axis = axis_of_revolution(proxy);
        const V first = math::normalize_or(proxy.axes[0], math::unit_axis<V>(0));
        Mat<N, T> frame(T(1));
        if constexpr (N == 2) {
            if (!is_curved) frame = Mat<2, T>(first, math::perpendicular(first));
        } else {
            V pole = first;
            if (is_curved) pole = axis;
            else if (proxy.kind != CoreKind::Segment) pole = math::cross(first, math::rescaled(proxy.axes[1]));
            const V z = math::normalize_or(pole, math::unit_axis<V>(1));
            const V any = math::normalize(math::perpendicular(z));
            const bool has_front = !is_curved && proxy.kind != CoreKind::Segment;
            const V y = has_front ? math::normalize_or(math::cross(z, first), any) : any;
            frame = Mat<3, T>(math::cross(y, z), y, z);
        }
        if (is_curved && is_mirrored(proxy)) frame[0] = -frame[0];
        return is_curved && axis == V{} ? math::multiply(crowding(proxy), frame) : frame;
    }

    /// Crowds directions towards a core's narrow axes. Its flat sides lie there, whose points even ones would leave far
    /// apart. The square root is a compromise between even directions and even points.
    static Mat<N, T> crowding(const ConvexProxy<N, T>& proxy) {
        const V sizes = core_bounds(ConvexProxy<N, T>::curved(proxy.data, *proxy.ops)).half_extents();
        const T narrowest = math::max(math::min_component(sizes), tolerance::resolution<T>);
        return math::diagonal(generate<V>([&](int axis) {
            return math::sqrt(narrowest / math::clamp(at(sizes, axis), narrowest, max_aspect_ratio * narrowest));
        }));
    }

    [[nodiscard]] CosSin cos_sin(std::size_t step) const { return {sines_[steps_ - step], sines_[step]}; }

    [[nodiscard]] V direction(const CosSin& latitude, CosSin longitude, int quarter) const {
        for (int i = 0; i < quarter; ++i) longitude = math::perpendicular(longitude);
        return math::multiply(frame_, V(Vec<3, T>(longitude * latitude.x, latitude.y)));
    }

    [[nodiscard]] V core_at(const V& direction) const {
        if (proxy_->kind == CoreKind::Cylinder)
            return math::multiply(proxy_->axes, cylinder_support(proxy_->half_extents, direction));
        if (proxy_->kind != CoreKind::Curved) return core_support(*proxy_, direction);
        return math::multiply(proxy_->axes, proxy_->ops->support(proxy_->data, math::normalize(direction)));
    }

    /// Points that all but repeat a twin, or the ring below, become the same. That leaves neither slivers nor cracks.
    [[nodiscard]] Ring ring_at(const CosSin& latitude, const CosSin& tilted, const Ring& below) const {
        Ring ring;
        for (int quarter = 0; quarter < 4; ++quarter) {
            for (std::size_t step = 0; step <= steps_; ++step) {
                V core = core_at(direction(tilted, math::max(cos_sin(step), CosSin(tilt)), quarter));
                const auto weld_to = [&](const Sample& other) {
                    if (math::is_within(other.core - core, weld_)) core = other.core;
                };
                if (!below.empty()) weld_to(below[ring.size()]);
                if (quarter > 0 && step == 0) weld_to(ring.back());
                if (quarter == 3 && step == steps_) weld_to(ring.front());
                const V normal = math::normalize(math::multiply(normals_, direction(latitude, cos_sin(step), quarter)));
                ring.push_back({core, proxy_->origin + (core + normal * proxy_->radius)});
            }
        }
        return ring;
    }

    void close(const Ring& ring, bool faces_up) const {
        for (std::size_t i = 2; i < ring.size(); ++i)
            pen_->triangle(ring[0].position, ring[faces_up ? i - 1 : i].position, ring[faces_up ? i : i - 1].position);
    }

    /// Leaves out what `drawn` has.
    void outline(const Ring& ring, const Ring& drawn) const {
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const std::size_t next = (i + 1) % ring.size();
            if (drawn.empty() || drawn[i].position != ring[i].position || drawn[next].position != ring[next].position)
                pen_->line(ring[i].position, ring[next].position);
        }
    }

    /// The band between two rings, with the meridians between the octants.
    void join(const Ring& below, const Ring& above) const {
        for (std::size_t i = 0; i < above.size(); ++i) {
            const std::size_t next = (i + 1) % above.size();
            pen_->triangle(below[i].position, below[next].position, above[next].position);
            pen_->triangle(below[i].position, above[next].position, above[i].position);
            const bool has_width =
                below[i].position != below[next].position || above[i].position != above[next].position;
            const std::size_t step = i % (steps_ + 1);
            if (step == 0 || (step == steps_ && has_width)) pen_->line(below[i].position, above[i].position);
        }
    }

    const P* pen_;
    const ConvexProxy<N, T>* proxy_;
    std::size_t steps_;  ///< In a quarter turn.
    Mat<N, T> frame_;
    Mat<N, T> normals_;
    T weld_;
    std::array<T, max_steps + 1> sines_{};
};

}  // namespace GRAZE_NAMESPACE::detail
