#pragma once

// The merging phase of a convex decomposition, as in Mamou's V-HACD. It is greedy: the next merge is always that of the
// two neighbors whose common hull stands least far from the solid and adds the least volume. The distance is costly, so
// a merge goes by a lower bound until it is the cheapest, and is measured only then.

#include <graze/detail/authoring/hull_error.hpp>
#include <graze/detail/core/memory.hpp>
#include <utility>
#include <vector>

namespace GRAZE_NAMESPACE::detail {

/// A hull of a decomposition, in a work frame.
template <Scalar W>
struct ConvexPart {
    Polytope<3, W> hull;
    Polytope<3, W> outline;
    W error{};  ///< How far the outline stands from the solid.
};

/// How much worse than an exact fit a decomposition may get in order to save hulls.
template <Scalar W>
struct Allowance {
    W volume{};
    W distance{};
};

/// A volume that hulls add, as a distance that is as bad: half the side of a bar as long as the work frame.
template <Scalar W>
[[nodiscard]] W volume_cost(W volume) {
    return math::sqrt(math::max(volume, W(0)) / work_width<W>) * half<W>;
}

template <Scalar W>
class HullMerger {
public:
    using Parts = ResourceVector<ConvexPart<W>>;

    /// `gauge` must outlive this.
    HullMerger(Parts parts, ErrorGauge<W>& gauge, std::size_t budget, const Allowance<W>& allowance)
        : parts_(std::move(parts)),
          gauge_(&gauge),
          count_(parts_.size()),
          budget_(budget),
          allowance_(allowance),
          candidates_(parts_.get_allocator().resource()),
          unevaluated_(indices_below(count_, candidates_.memory())) {}

    /// Lists the merges of one hull, or makes one merge. False once the budget is met and the allowance covers no more.
    bool step() {
        if (!unevaluated_.empty()) {
            add_candidates(unevaluated_.back());
            unevaluated_.pop_back();
            return true;
        }
        while (Candidate* best = cheapest()) {
            if (best->is_measured) {
                merge(*best);
                return true;
            }
            const Polytope<3, W> both = build_polytope<3, W>(outlines_of(best->a, best->b), candidates_.memory());
            best->error = math::max(best->error, gauge_->estimate(flattened_if_thin(both)).distance);
            best->is_measured = true;
        }
        return false;
    }

    [[nodiscard]] Parts parts() && {
        std::erase_if(parts_, [](const ConvexPart<W>& part) { return part.hull.vertices.empty(); });
        return std::move(parts_);
    }

private:
    /// Each candidate takes a convex hull, so a hull is tried only with its nearest neighbors.
    static constexpr std::size_t neighbor_count = 16;

    /// A gap counts for so much more than the distance of the centers that hulls which touch come first.
    static constexpr W gap_weight = W(16);

    struct Candidate {
        W added_volume{};
        W volume_cost{};
        W error{};  ///< A lower bound, until it is measured.
        std::uint32_t a = 0;
        std::uint32_t b = 0;
        bool is_measured = false;
    };

    void add_candidates(std::uint32_t part) {
        for (const auto& [distance, other] : neighbors(part)) {
            const auto is_known = [&, a = other](const Candidate& candidate) {
                return candidate.a == a && candidate.b == part;
            };
            if (std::any_of(candidates_.begin(), candidates_.end(), is_known)) continue;
            const W sum = parts_[part].outline.moments.volume + parts_[other].outline.moments.volume;
            const W added = RoughHull<W>(outlines_of(part, other)).volume() - sum;
            const W cost = volume_cost(added);
            candidates_.push_back({added, cost, math::max(parts_[part].error, parts_[other].error), part, other});
        }
    }

    /// Null if there is none. Within the budget, only merges that the allowance covers count.
    [[nodiscard]] Candidate* cheapest() {
        Candidate* best = nullptr;
        for (Candidate& candidate : candidates_) {
            const bool is_allowed =
                candidate.added_volume <= math::max(allowance_.volume, W(0)) && candidate.error <= allowance_.distance;
            if (count_ <= budget_ && !is_allowed) continue;
            if (best == nullptr || candidate.error + candidate.volume_cost < best->error + best->volume_cost)
                best = &candidate;
        }
        return best;
    }

    void merge(const Candidate chosen) {
        ConvexPart<W>& kept = parts_[chosen.a];
        kept.hull.vertices.append(parts_[chosen.b].hull.vertices);
        kept.hull = build_polytope<3, W>(kept.hull.vertices, candidates_.memory());
        kept.outline = outline_of(kept.hull);
        kept.error = chosen.error;
        parts_[chosen.b].hull.vertices.clear();
        allowance_.volume -= chosen.added_volume;
        --count_;
        // The costs that involve either hull are out of date.
        const Candidate* end = std::remove_if(candidates_.begin(), candidates_.end(), [&](const Candidate& candidate) {
            return candidate.a == chosen.a || candidate.a == chosen.b || candidate.b == chosen.a ||
                   candidate.b == chosen.b;
        });
        candidates_.truncate(static_cast<std::size_t>(end - candidates_.begin()));
        unevaluated_.push_back(chosen.a);
    }

    [[nodiscard]] Array<Vec<3, W>> outlines_of(std::uint32_t a, std::uint32_t b) const {
        Array<Vec<3, W>> both = parts_[a].outline.vertices;
        both.append(parts_[b].outline.vertices);
        return both;
    }

    /// Mostly by the gap between the bounds, and among those that touch by the distance of the centers.
    [[nodiscard]] Array<std::pair<W, std::uint32_t>> neighbors(std::uint32_t part) const {
        const Aabb<3, W>& own = parts_[part].hull.bounds;
        Array<std::pair<W, std::uint32_t>> ranked(candidates_.memory());
        for (std::uint32_t other = 0; other < parts_.size(); ++other) {
            if (other == part || parts_[other].hull.vertices.empty()) continue;
            const Aabb<3, W>& box = parts_[other].hull.bounds;
            const W gap = math::max(math::max_component(math::max(own.min - box.max, box.min - own.max)), W(0));
            ranked.push_back({gap * gap_weight + math::distance(own.center(), box.center()), other});
        }
        std::sort(ranked.begin(), ranked.end());
        if (ranked.size() > neighbor_count) ranked.truncate(neighbor_count);
        return ranked;
    }

    Parts parts_;  ///< Those that were merged into others have no vertices.
    ErrorGauge<W>* gauge_;
    std::size_t count_;
    std::size_t budget_;
    Allowance<W> allowance_;
    Array<Candidate> candidates_;
    Array<std::uint32_t> unevaluated_;
};

}  // namespace GRAZE_NAMESPACE::detail
