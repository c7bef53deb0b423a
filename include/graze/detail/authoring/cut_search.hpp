#pragma once

// Chooses the plane that cuts a piece in a convex decomposition.
//
// The cost of a plane is mostly how far the hulls of the two halves still stand from the surface, read off the
// piece's probes, and partly their volume. That has many local minima, so the search tries a fixed set of directions
// and the planes at the deepest concavity, refines the best by shifting and tilting it, and then tries the piece's own
// faces.

#include <graze/detail/authoring/face_planes.hpp>

namespace GRAZE_NAMESPACE::detail {

enum class CutStyle : std::uint8_t {
    Faces,  ///< A piece of flat faces is cut along one of them.
    Free,   ///< Any plane will do.
};

/// Hulls are estimated from a few hundred points, since each candidate needs two.
template <Scalar W>
class CutSearch {
public:
    using V = Vec<3, W>;

    /// None if the piece is too thin to cut. It counts as made of flat faces if `face_limit` of them hold most of it.
    [[nodiscard]] static std::optional<Cut<W>> best_for(const MeshPiece<W>& piece, MeshSolid<W>& solid, CutStyle style,
                                                        std::size_t face_limit) {
        CutSearch search(piece, solid);
        const Array<FacePlane<W>> faces = face_planes(piece, solid, face_limit);
        if (style == CutStyle::Faces && is_faceted(faces)) {
            search.try_faces(faces, faceted_bonus);
            if (search.best_) return search.best_;
        }
        search.rewards_agreement_ = true;
        search.try_fixed_directions();
        search.try_deepest_concavity();
        search.try_across_bend();
        if (search.best_) search.refine();
        search.try_faces(faces, style == CutStyle::Faces ? faceted_bonus : W(1));
        if (piece.outline.rank == 2) search.try_rims();
        return search.best_;
    }

private:
    /// Subsampling leaves at most 8^3 points, and about 300 of a closed surface.
    static constexpr int grid_side = 8;

    /// The distance counts for twice the volume. Volume alone shuts narrow openings, and distance alone is noisy.
    static constexpr W depth_weight = W(2);

    /// Among faces, the largest goes first unless another gains much more: floors and walls before the sides of a door.
    static constexpr W faceted_bonus = W(4);

    /// Enough to outweigh the noise of the other terms, where they gain nothing.
    static constexpr W agreement_weight = W(3);

    /// A thinner slice is lost in the tolerance of the plane, and the cut would make no progress.
    static constexpr W min_thickness = W(4) * work_slack<W>;

    CutSearch(const MeshPiece<W>& piece, MeshSolid<W>& solid)
        : piece_(&piece),
          solid_(&solid),
          samples_(subsampled(piece.surface.vertices)),
          probes_(memory()),
          heights_(memory()) {
        // The longest probes, and ever fewer of the shorter ones.
        constexpr std::size_t thinning = 24;
        const Array<Probe<W>>& all = piece.error.probes;
        for (std::size_t i = 0; i < all.size(); i += 1 + i / thinning) {
            probes_.push_back(all[i]);
            full_depth_ += depth_cost(all[i].length);
        }
        // The excess is sampled, and may miss a small hole. Then the noise of the hulls' volumes must not decide.
        constexpr W noise = constant<W>(1.0 / 64);
        volume_unit_ = math::max(math::max(piece.excess, piece.outline.moments.volume * noise), work_slack<W>);
    }

    [[nodiscard]] std::pmr::memory_resource* memory() const { return piece_->gaps.memory(); }

    /// Of many points, the outermost in each cell of a grid.
    [[nodiscard]] Array<V> subsampled(const Array<V>& points) const {
        if (points.size() <= std::size_t{2} * grid_side * grid_side) return points;
        const Aabb<3, W> bounds = piece_->hull.bounds.padded(work_slack<W>);
        const V scale = V(W(grid_side)) / (bounds.max - bounds.min);
        const V& center = piece_->hull.moments.center;
        std::array<const V*, std::size_t{grid_side} * grid_side * grid_side> cells{};
        for (const V& point : points) {
            const glm::ivec3 cell(math::clamp((point - bounds.min) * scale, V(W(0)), V(W(grid_side - 1))));
            const int index = (cell.z * grid_side + cell.y) * grid_side + cell.x;
            const V*& kept = cells[static_cast<std::size_t>(index)];
            if (kept == nullptr || length_key(point - center) > length_key(*kept - center)) kept = &point;
        }
        Array<V> few(memory());
        for (const V* kept : cells) {
            if (kept != nullptr) few.push_back(*kept);
        }
        return few;
    }

    /// The 13 directions between the cells of a cube of 27, at three positions each.
    void try_fixed_directions() {
        // The positions are the center and a fifth of the width to each side. `refine` covers the rest.
        constexpr int steps_across = 5;
        for (int cell = 14; cell < 27; ++cell) {
            const V normal = math::normalize(V(glm::ivec3(cell % 3, cell / 3 % 3, cell / 9) - 1));
            const AxisInterval<W> projection = project_onto<3, W>(piece_->hull.vertices, normal);
            for (const int position : {0, -1, 1})
                consider({normal, projection.center() + projection.width() * W(position) / W(steps_across)});
        }
    }

    /// Planes that contain the longest probe, and so go through the deepest point of the concavity.
    void try_deepest_concavity() {
        if (probes_.empty()) return;
        const Probe<W>& deepest = probes_[0];
        const V first = math::normalize(math::perpendicular(deepest.direction));
        const V second = math::cross(deepest.direction, first);
        for (const V& normal : {first, second, math::normalize(first + second), math::normalize(first - second)})
            consider({normal, math::dot(normal, deepest.foot)});
    }

    /// Planes that halve the fan of the probes' directions. In a pipe or a ring these go through the axis, and a cut
    /// that is a few degrees off them gains too little for `refine` to find the way.
    void try_across_bend() {
        V center(W(0));
        V mean(W(0));
        W area(0);
        for (const Probe<W>& probe : piece_->error.probes) {
            center += probe.foot * (probe.area / work_width<W>);
            mean += probe.direction * probe.area;
            area += probe.area;
        }
        if (!(area > W(1))) return;
        center = center / area * work_width<W>;
        mean /= area;
        // The directions round a whole pipe cancel, and any plane through its axis will do.
        constexpr W min_agreement = constant<W>(0.125);
        const V forward = math::length(mean) > min_agreement ? math::normalize(mean) : V(W(0));
        // Power iteration finds the axis along which the directions spread most.
        constexpr int iterations = 8;
        V axis = math::normalize(V(W(1), W(2), W(3)));
        for (int i = 0; i < iterations; ++i) {
            V next(W(0));
            for (const Probe<W>& probe : piece_->error.probes) {
                const V sideways = probe.direction - forward * math::dot(probe.direction, forward);
                next += sideways * (math::dot(sideways, axis) * probe.area);
            }
            if (!(math::max_abs(next) > work_slack<W>)) return;
            axis = math::normalize(next);
        }
        consider({axis, math::dot(axis, center)});
    }

    /// A cut along a face removes that face from the concavity, even if the hulls do not shrink yet. It earns `weight`
    /// times the face's fraction of the concave surface.
    void try_faces(const Array<FacePlane<W>>& faces, W weight) {
        constexpr std::size_t max_tried = 12;
        for (std::size_t i = 0; i < faces.size() && i < max_tried; ++i) {
            const std::optional<Cut<W>> cut = fitted_plane(piece_->surface, faces[i].cut);
            if (cut && (piece_->is_cut_by(*cut, min_thickness) || piece_->has_sheet_in(*cut, *solid_)))
                keep_if_best(*cut, faces[i].fraction * weight);
        }
    }

    /// The probes of a flat sheet start on the rims of its holes and notches, which are to it what faces are to a
    /// solid.
    void try_rims() {
        for (const Probe<W>& probe : probes_) {
            const Cut<W> cut{probe.direction, math::dot(probe.direction, probe.foot)};
            if (piece_->is_cut_by(cut, min_thickness)) keep_if_best(cut, half<W>);
        }
    }

    void refine() {
        constexpr int iterations = 6;
        // In radians: about half of the angle between the fixed directions. It ends near one degree.
        constexpr W first_step = constant<W>(0.3);
        constexpr W step_decay = constant<W>(0.6);
        // The first shift is then a tenth of the width: half of the spacing of the fixed positions.
        constexpr W tilt_per_shift = W(3);
        W step = first_step;
        for (int iteration = 0; iteration < iterations; ++iteration, step *= step_decay) {
            const W shift = project_onto<3, W>(piece_->hull.vertices, best_->normal).width() * step / tilt_per_shift;
            const Cut<W> start = *best_;
            if (!consider({start.normal, start.offset + shift})) consider({start.normal, start.offset - shift});
            const V first = math::normalize(math::perpendicular(start.normal)) * step;
            for (const V& tilt : {first, math::cross(start.normal, first)}) {
                if (!consider(tilted(tilt))) consider(tilted(-tilt));
            }
        }
    }

    /// The best cut, rotated about its point that is nearest to the piece's center.
    [[nodiscard]] Cut<W> tilted(const V& tilt) const {
        const V& center = piece_->hull.moments.center;
        const V normal = math::normalize(best_->normal + tilt);
        return {normal, math::dot(normal, center - best_->normal * best_->height(center))};
    }

    /// True if `cut` goes through the piece and is the best so far.
    bool consider(const Cut<W>& cut) { return piece_->is_cut_by(cut, min_thickness) && keep_if_best(cut, W(0)); }

    /// Before its weight, each term of the cost is about 1 for a cut that gains nothing, and 0 for one that leaves two
    /// convex halves.
    bool keep_if_best(const Cut<W>& cut, W bonus) {
        const auto [lower_section, upper_section] = cross_sections(cut);
        const RoughHull<W> lower = hull_below(cut, lower_section);
        const RoughHull<W> upper = hull_below(cut.flipped(), upper_section);
        const W below = lower.volume();
        const W above = upper.volume();
        // Where no cut gains at once, as with a ring or a bowl, an even one leads to those that do.
        const W imbalance = (below - above) / math::max(below + above, work_slack<W>);
        // Small enough that a cut which removes much of the concavity still wins.
        constexpr W imbalance_weight = constant<W>(0.5);
        W cost = imbalance * imbalance * imbalance_weight - bonus;
        if (rewards_agreement_) cost -= agreement(cut) * agreement_weight;
        if (piece_->outline.rank == 3) cost += W(1) + (below + above - piece_->outline.moments.volume) / volume_unit_;
        if (!(cost < cost_)) return false;
        cost += remaining_depth({lower.planes(), upper.planes()}) * depth_weight;
        if (!(cost < cost_)) return false;
        cost_ = cost;
        best_ = cut;
        return true;
    }

    /// How well the probes on each side of the plane agree in direction, from 0 to 1. This stands in for a look ahead:
    /// a pipe keeps its bore filled whether it is halved along or across, but only the first brings it closer to
    /// convex.
    [[nodiscard]] W agreement(const Cut<W>& cut) const {
        std::array<V, 2> sums{V(W(0)), V(W(0))};
        W total(0);
        for (const Probe<W>& probe : piece_->error.probes) {
            const W weight = probe.area * probe.length;
            sums[cut.height(probe.foot - probe.direction * probe_depth<W>) > W(0) ? 1 : 0] += probe.direction * weight;
            total += weight;
        }
        return total > work_slack<W> ? math::length(sums[0] / total) + math::length(sums[1] / total) : W(0);
    }

    /// The square lets the longest probes count most, while the shorter ones still guide the search.
    [[nodiscard]] W depth_cost(W length) const {
        const W fraction = length / piece_->error.distance;
        return fraction * fraction;
    }

    /// The fraction of the probes' cost that is left within the hulls of the two halves.
    [[nodiscard]] W remaining_depth(const std::array<Array<Cut<W>>, 2>& halves) const {
        W sum(0);
        for (const Probe<W>& probe : probes_) {
            W length(0);
            for (const Array<Cut<W>>& planes : halves) {
                if (planes.empty()) continue;
                if (const auto inside = clip_segment<W>(planes, probe.foot, probe.direction, probe.length))
                    length = math::max(length, inside->high);
            }
            sum += depth_cost(length);
        }
        return probes_.empty() ? W(0) : sum / full_depth_;
    }

    /// Where the surface meets the plane from below, and from above.
    [[nodiscard]] std::array<Array<V>, 2> cross_sections(const Cut<W>& cut) {
        const Array<V>& vertices = piece_->surface.vertices;
        heights_.resize(vertices.size());
        for (std::size_t i = 0; i < vertices.size(); ++i) heights_[i] = cut.height(vertices[i]);
        std::array<Array<V>, 2> found{Array<V>(memory()), Array<V>(memory())};
        for (const CornerIndices& triangle : piece_->surface.triangles) {
            const V heights(heights_[triangle[0]], heights_[triangle[1]], heights_[triangle[2]]);
            const W low = math::min_component(heights);
            const W high = math::max_component(heights);
            if (low > W(0) || high < W(0)) continue;
            for (std::size_t i = 0; i < 3; ++i) {
                const std::uint32_t a = triangle[i];
                const std::uint32_t b = triangle[(i + 1) % 3];
                const auto point = heights_[a] == W(0)
                                       ? std::optional(vertices[a])
                                       : crossing_between<W>(vertices[a], heights_[a], vertices[b], heights_[b]);
                if (point && low < W(0)) found[0].push_back(*point);
                if (point && high > W(0)) found[1].push_back(*point);
            }
        }
        return found;
    }

    [[nodiscard]] RoughHull<W> hull_below(const Cut<W>& cut, const Array<V>& section) const {
        Array<V> points = piece_->inner_corners(corners_below(piece_->cell, cut), *solid_);
        points.append(subsampled(section));
        for (const V& sample : samples_) {
            if (cut.height(sample) < W(0)) points.push_back(sample);
        }
        // A flat piece is given a thickness, so that its halves have planes, and volumes that stand for their areas.
        const std::size_t flat_count = piece_->outline.rank == 2 ? points.size() : 0;
        for (std::size_t i = 0; i < flat_count; ++i) {
            points.push_back(points[i] + piece_->outline.normal(0));
            points[i] -= piece_->outline.normal(0);
        }
        return RoughHull<W>(std::move(points));
    }

    const MeshPiece<W>* piece_;
    MeshSolid<W>* solid_;
    Array<V> samples_;
    Array<Probe<W>> probes_;
    W full_depth_{};
    W volume_unit_{};
    Array<W> heights_;
    std::optional<Cut<W>> best_;
    W cost_ = unbounded<W>;
    bool rewards_agreement_ = false;  ///< Not among faces alone, where it would put a door before the floor.
};

}  // namespace GRAZE_NAMESPACE::detail
