#pragma once

// The SAT of box_sat.hpp and box_contact.hpp with a whole pair of boxes in each lane, for batches. There the lanes hold
// the axes of one pair; here the axes are tried in turn, and nothing is shuffled between lanes. The copy pays: see
// `batch` in bench/fast_paths.cpp. All is in the frame of the first box.

#include <graze/detail/convex/batch/proxy_block.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, std::floating_point T>
class BoxLanes {
public:
    using Block = ProxyBlock<CoreKind::Box, N, T>;
    using V = VecLanes<N, T>;

    GRAZE_INLINE BoxLanes(const Block& a, const Block& b)
        : extents_(a.half_extents),
          other_extents_(b.half_extents),
          center_(a.to_local(b.origin() - a.origin())),
          axes_{a.to_local(b.axis(0)), a.to_local(b.axis(1)), N == 3 ? a.to_local(b.axis(N - 1)) : V(Vec<N, T>{})},
          size_(max_component(extents_) + max_component(other_extents_)) {}

    /// The normal and the point are still in the frame of the first box.
    [[nodiscard]] GRAZE_INLINE CoreLanes<N, T> run() {
        for (int i = 0; i < N; ++i) consider(math::unit_axis<Vec<N, T>>(i), T(0));
        const Lanes<T> of_own_faces = gap_;
        for (std::size_t j = 0; j < N; ++j) consider(axes_[j], T(0));
        const LaneMask<T> is_other_face = gap_ > of_own_faces;
        const Lanes<T> of_faces = gap_;
        V edge = Vec<N, T>{};
        V flattened = Vec<N, T>{};
        if constexpr (N == 3) {
            for (const V& axis : axes_) consider_edge(axis, edge, flattened);
        }
        // The point of contact is on the box's corner if the axis is a face of the other, and else on the other's
        // corner or edge. `miss` measures how far it is from lying on both.
        normal_ = normal_ * copysign(Lanes<T>(T(1)), dot(normal_, center_));

        const V across = normal_ * gap_;
        const V corner = with_signs(extents_, normal_);
        V on_other = center_ - from_other(with_signs(other_extents_, to_other(normal_)));
        const Lanes<T> fraction = dot(corner - on_other, flattened) / max(dot(flattened, flattened), least_square);
        on_other = on_other + edge * fraction;
        const V on_box = clamped_to(select(is_other_face & (gap_ == of_faces), corner, on_other - across), extents_);
        const Lanes<T> miss = max_component(abs_of(to_other(on_box + (across - center_))) - other_extents_);
        // With a NaN in either box, no axis has been taken.
        const LaneMask<T> has_axis = gap_ > -unbounded<T>;
        return {normal_, on_box, gap_, gap_, size_, has_axis & (miss <= size_ * tolerance::length(T(1)))};
    }

private:
    static constexpr T least_square = std::numeric_limits<T>::min() / tolerance::epsilon<T>;

    [[nodiscard]] GRAZE_INLINE V to_other(const V& v) const {
        return {dot(axes_[0], v), dot(axes_[1], v), dot(axes_[2], v)};
    }
    [[nodiscard]] GRAZE_INLINE V from_other(const V& v) const {
        return axes_[0] * v.x + axes_[1] * v.y + axes_[2] * v.z;
    }

    /// Takes a unit axis in the lanes where it is better by more than `slack`, and returns those.
    GRAZE_INLINE LaneMask<T> consider(const V& axis, const Lanes<T>& slack) {
        const Lanes<T> gap =
            abs(dot(axis, center_)) - dot(abs_of(axis), extents_) - dot(abs_of(to_other(axis)), other_extents_);
        const LaneMask<T> better = gap - slack > gap_;
        gap_ = select(better, gap, gap_);
        normal_ = select(better, axis, normal_);
        return better;
    }

    /// Tries an edge of the other box across each edge of the first. `flattened` is the winner, seen along that edge.
    GRAZE_INLINE void consider_edge(const V& candidate, V& edge, V& flattened) {
        const auto across = [&](const V& axis, const V& seen) GRAZE_INLINE_LAMBDA {
            const Lanes<T> square = dot(axis, axis);
            // Edges must beat faces clearly, and parallel ones, whose axis has no direction, never do.
            const Lanes<T> slack = select(square > least_square, size_ * tolerance::epsilon<T>, unbounded<T> / T(2));
            const LaneMask<T> better = consider(axis * (Lanes<T>(T(1)) / sqrt(max(square, least_square))), slack);
            edge = select(better, candidate, edge);
            flattened = select(better, seen, flattened);
        };
        const auto& [x, y, z] = candidate;
        across({T(0), -z, y}, {T(0), y, z});
        across({z, T(0), -x}, {x, T(0), z});
        across({-y, x, T(0)}, {x, y, T(0)});
    }

    V extents_;
    V other_extents_;
    V center_;
    std::array<V, 3> axes_;
    Lanes<T> size_;
    Lanes<T> gap_ = -unbounded<T>;
    V normal_ = Vec<N, T>{};
};

}  // namespace GRAZE_NAMESPACE::detail
