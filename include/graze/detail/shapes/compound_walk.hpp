#pragma once

// Searches a compound and the compounds within it as one tree. Recursion would take kilobytes of stack for each level,
// and a contact may have three searches under way at once. So one trail runs through all the trees, and only the
// innermost compound has its placement at hand: those of the outer ones are multiplied up again on the way back.

#include <graze/detail/bvh/trail.hpp>
#include <graze/detail/shapes/compound_data.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

template <int N, Scalar T>
class CompoundWalk {
public:
    using Data = CompoundData<N, T>;

    GRAZE_INLINE CompoundWalk(const Data& outermost, const PartSearch<N, T>& question)
        : question_(question), search_(question), limit_(question.limit), data_(&outermost) {}

    /// Calls `limit = visit(child)` for the children of `compound()` that may answer the search, and that are not
    /// compounds which the walk enters itself. The limit is in the outermost frame.
    GRAZE_INLINE void run(const std::invocable<std::uint32_t> auto& visit) {
        if (question_.kind == SearchKind::Overlapping) run_with<RoundedProbe<N, T>>(visit);
        else run_with<SearchProbe<N, T>>(visit);
    }

    /// The compound that the walk is in, and the search in its frame.
    [[nodiscard]] GRAZE_INLINE const Data& compound() const { return *data_; }
    [[nodiscard]] GRAZE_INLINE const PartSearch<N, T>& search() const { return search_; }

    /// Visits the parts of a child of `compound()`, with the frame and the labels of the outermost compound.
    GRAZE_INLINE T visit_parts(std::uint32_t child, PartVisitor<N, T> visit) {
        if (const auto& part = data_->parts[child])
            return outer_.empty() ? visit(*part) : visit_inner(*part, vacant, visit);
        search_child(child, visit);
        return limit_;
    }

private:
    /// A compound that the walk has gone down from.
    struct Level {
        const Data* data;
        std::uint32_t child;
        std::uint32_t trail_size;  ///< Further entries belong to the compounds within.
    };

    /// Each compound that is entered must leave room for the deepest tree. One that does not gets a walk of its own.
    static constexpr std::size_t spare_forks = 40;

    template <class Probe>
    GRAZE_INLINE void run_with(const auto& visit) {
        for (Fork fork = root(); search_level(probe_of<Probe>(), fork, visit);) {
        }
    }

    template <class Probe>
    [[nodiscard]] GRAZE_INLINE Probe probe_of() const {
        if constexpr (RankingProbe<Probe, N, T>) return Probe(search_);
        else return Probe(search_.box, search_.tight);
    }

    [[nodiscard]] GRAZE_INLINE Fork root() const { return {data_->tree.root(), all_lanes}; }

    /// Goes on from `fork` until the walk enters or leaves a compound. False at the end.
    template <class Probe>
    GRAZE_INLINE bool search_level(const Probe& probe, Fork& fork, const auto& visit) {
        const std::size_t bottom = outer_.empty() ? 0 : outer_.back().trail_size;
        for (;;) {
            const BoxBlock<N, T>& block = data_->tree.block(fork.link);
            std::array<T, lane_count> keys;
            std::uint32_t below = vacant;
            fork.lanes &= hits_of(probe, block, keys);
            while (fork.lanes != 0 && below == vacant) {
                const std::uint32_t item = take_next<Probe>(block, fork.lanes, keys);
                if (item == vacant) continue;
                if (is_node(fork.link)) below = item;
                else if (!data_->parts[item] && enter(item, fork)) return true;
                else if (set_limit(visit(item)) < T(0)) return false;
            }
            if (fork.lanes != 0) trail_.push(fork);
            if (below != vacant) fork = {below, all_lanes};
            else if (trail_.size() > bottom) fork = trail_.pop();
            else return leave(fork);
        }
    }

    template <class Probe>
    GRAZE_INLINE unsigned hits_of(const Probe& probe, const BoxBlock<N, T>& block,
                                  std::array<T, lane_count>& keys) const {
        if constexpr (RankingProbe<Probe, N, T>) {
            Lanes<T> key_lanes;
            const unsigned hits = probe(block, search_.limit, key_lanes);
            key_lanes.store(keys.data());
            return hits;
        } else {
            return probe(block);
        }
    }

    /// The nearest comes first. `vacant` if it is beyond the limit, as all the others then are.
    template <class Probe>
    GRAZE_INLINE std::uint32_t take_next(const BoxBlock<N, T>& block, unsigned& lanes,
                                         const std::array<T, lane_count>& keys) const {
        if constexpr (RankingProbe<Probe, N, T>) {
            const unsigned lane = nearest_lane(lanes, keys);
            const bool is_within = !(keys[lane] > search_.limit);
            lanes = is_within ? lanes & ~(1U << lane) : 0;
            return is_within ? block.items[lane] : vacant;
        } else {
            return block.items[pop_lane(lanes)];
        }
    }

    GRAZE_INLINE T set_limit(T limit) {
        limit_ = limit;
        search_.limit = outer_.empty() ? limit : local_limit(question_.kind, limit, placement_);
        return limit;
    }

    /// False unless the child is a compound that this walk can take in.
    GRAZE_NOINLINE bool enter(std::uint32_t child, Fork& fork) {
        const ShapeProxy<N, T> inner = data_->proxy(child);
        if (!inner.composite.ops->is_compound || outer_.full() || trail_.size() >= spare_forks ||
            !can_follow(inner, placement_))
            return false;
        trail_.push(fork);
        outer_.push_back({data_, child, static_cast<std::uint32_t>(trail_.size())});
        data_ = static_cast<const Data*>(inner.composite.shape);
        place_within(inner.composite);
        localize();
        fork = root();
        return true;
    }

    GRAZE_INLINE bool leave(Fork& fork) {
        if (outer_.empty()) return false;
        go_outwards();
        fork = trail_.pop();
        return true;
    }

    GRAZE_NOINLINE void go_outwards() {
        data_ = outer_.back().data;
        outer_.pop_back();
        placement_ = {};
        radius_ = T(0);
        for (const Level& level : outer_) place_within(level.data->proxy(level.child).composite);
        localize();
    }

    void place_within(const CompositeProxy<N, T>& inner) {
        radius_ += inner.radius * placement_.least_scale;
        if (inner.placement) placement_ = placement_ * *inner.placement;
    }

    void localize() {
        search_ = outer_.empty() ? question_ : to_local(question_, placement_, radius_);
        set_limit(limit_);
    }

    GRAZE_NOINLINE void search_child(std::uint32_t child, PartVisitor<N, T> visit) {
        search_parts(data_->proxy(child), search_, [&](const Part<N, T>& part) {
            set_limit(visit_inner(part, child, visit));
            return search_.limit;
        });
    }

    /// For a part of `child`, or with `vacant` for a part that is itself a child.
    [[nodiscard]] T visit_inner(Part<N, T> part, std::uint32_t child, PartVisitor<N, T> visit) const {
        part.adjacency.clear_faces = 0;  // They know nothing of the other children.
        if (child != vacant) part.label = label_within(*data_, child, part.label);
        if (outer_.empty()) return visit(part);
        for (std::size_t level = outer_.size(); level-- > 0;)
            part.label = label_within(*outer_[level].data, outer_[level].child, part.label);
        return visit_placed(part, placement_, radius_, visit);
    }

    [[nodiscard]] static PartLabel label_within(const Data& data, std::uint32_t child, const PartLabel& own) {
        return {child, own.material != 0 ? own.material : data.children[child].material, mix_keys(own.index, own.key),
                no_part, own.inner != no_part ? own.inner : own.index};
    }

    const PartSearch<N, T>& question_;
    PartSearch<N, T> search_;
    T limit_;
    const Data* data_;
    Placement<N, T> placement_;  // From the frame of `data_` to the outermost, where its parts then grow by `radius_`.
    T radius_{};
    InlineVector<Level, max_compound_nesting - 1> outer_;
    Trail<spare_forks + max_bvh_depth + 1> trail_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
