#pragma once

// What a sighting shows of a collider, as a shape.

#include <graze/detail/world/cut_parts.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Its proxy borrows from it, and it from the sighting and the shape.
template <int N, Scalar T>
class GRAZE_OWN_COPY SightedShape {
public:
    /// `pose` is the collider's, in real space.
    SightedShape(const Sighting<N, T>& sighting, const AnyShape<N, T>& shape, const Pose<N, T>& pose)
        : SightedShape(sighting, proxy_at(shape, carried(sighting.frame, pose))) {}

    /// `whole` is where the collider appears.
    SightedShape(const Sighting<N, T>& sighting, const ShapeProxy<N, T>& whole) : sighting_(sighting), whole_(whole) {}

    SightedShape(const SightedShape&) = delete;
    SightedShape& operator=(const SightedShape&) = delete;
    ~SightedShape() = default;

    [[nodiscard]] ShapeProxy<N, T> proxy() const {
        if (sighting_.is_whole() || (!sighting_.rim && !sighting_.is_hidden && is_clear_of_cuts())) return whole_;
        return CompositeProxy<N, T>{.shape = this, .ops = &ops, .solid = whole_.composite.solid};
    }

private:
    [[nodiscard]] bool is_clear_of_cuts() const {
        if (!whole_.is_convex() || whole_.convex.kind == CoreKind::HalfSpace) return false;
        return std::all_of(sighting_.cuts.begin(), sighting_.cuts.end(), [&](const CutPlane<N, T>& cut) {
            return cut.height_of(support(whole_.convex, -cut.normal)) > cut.least;
        });
    }

    /// Two sides as high as the wall, and in 3D a lintel and a sill between them.
    static void search_rim(const Rim<N, T>& rim, PartVisitor<N, T> visit) {
        for (int piece = 0; piece < 2 * (N - 1); ++piece) {
            const int axis = piece / 2;
            Vec<N, T> half_sizes = rim.inner;
            if (N == 3 && axis == 0) half_sizes.y = rim.outer;
            at(half_sizes, axis) = (rim.outer - at(rim.inner, axis)) * half<T>;
            Vec<N, T> center{};
            at(center, axis) = (rim.outer - at(half_sizes, axis)) * T(piece % 2 == 0 ? -1 : 1);
            at(center, N - 1) = -at(rim.inner, N - 1);
            const auto box = ConvexProxy<N, T>::box(rim.pose.to_world(center), rim.pose.rotation.matrix(), half_sizes);
            if (visit({box, {.key = static_cast<std::uint32_t>(piece)}}) < T(0)) return;
        }
    }

    static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const SightedShape& self = *static_cast<const SightedShape*>(shape);
        const auto& cuts = self.sighting_.cuts;
        if (self.sighting_.is_hidden) return;
        if (self.sighting_.rim) return search_rim(*self.sighting_.rim, visit);

        PartSearch<N, T> remaining = question;
        for (const CutPlane<N, T>& cut : cuts) {
            if (remaining.probe && cut.height_of(*remaining.probe) <= cut.least) remaining.probe.reset();
        }
        T limit = question.limit;
        const auto keep = [&](Part<N, T> part) {
            part.adjacency.clear_faces = 0;  // They know nothing of the other side.
            if (limit >= T(0)) limit = visit(part);
        };
        const auto cut_again = [&](const Part<N, T>& part) {
            if (cuts.size() > 1) PartCutter<N, T>(cuts[1], keep).run(part);
            else keep(part);
        };
        search_parts(self.whole_, remaining, [&](const Part<N, T>& part) {
            PartCutter<N, T>(cuts[0], cut_again).run(part);
            return limit;
        });
    }

    static Aabb<N, T> find_bounds(const void* shape) {
        const SightedShape& self = *static_cast<const SightedShape*>(shape);
        const std::optional<Rim<N, T>>& rim = self.sighting_.rim;
        return rim ? Aabb<N, T>::around(rim->pose.position, Vec<N, T>(rim->outer * T(2))) : bounds_of(self.whole_);
    }

    static constexpr CompositeOps<N, T> ops{.bounds = find_bounds, .search = search};

    const Sighting<N, T>& sighting_;
    ShapeProxy<N, T> whole_;
};

}  // namespace GRAZE_NAMESPACE::detail
