#pragma once

// The manifolds of two shapes, merged as they are found, in storage of a fixed size.

#include <graze/detail/composite/ghost_filter.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Which manifolds become one. They must always have the same materials and owner.
template <Scalar T>
struct MergeRule {
    T min_cosine = cos_parallel<T>;
    bool keeps_surface_parts = false;  ///< The children of a compound that lies on something each keep their own.
    bool keeps_body_parts = false;

    [[nodiscard]] bool may_join(const PartLabel& a, const PartLabel& b, bool keeps_parts) const {
        return a.material == b.material && a.owner == b.owner && (!keeps_parts || a.index == b.index);
    }

    [[nodiscard]] bool is_same_piece(const PartLabel& on_body, const PartLabel& other) const {
        return !keeps_body_parts || on_body.index == other.index;
    }

    template <int N>
    [[nodiscard]] bool joins(const PartManifold<N, T>& a, const PartManifold<N, T>& b) const {
        return math::dot(a.normal, b.normal) > min_cosine &&
               may_join(a.on_surface, b.on_surface, keeps_surface_parts) &&
               may_join(a.on_body, b.on_body, keeps_body_parts);
    }
};

/// Whether two faces with parallel normals can be pieces of one smooth surface, as a floor and a kerb are not.
template <int N, Scalar T>
[[nodiscard]] bool is_level_with(const PartManifold<N, T>& a, const VecArg<N, T>& point, const VecArg<N, T>& normal,
                                 T tolerance) {
    const Vec<N, T> offset = point - a.anchor();
    return math::abs(math::dot(offset, a.normal)) <=
           math::max(a.tolerance, tolerance) * T(2) + math::max_abs(a.normal - normal) * math::max_abs(offset) * T(2);
}

template <int N, Scalar T, std::size_t Capacity>
class ManifoldSet {
public:
    using Manifolds = InlineVector<PartManifold<N, T>, Capacity>;

    explicit ManifoldSet(const MergeRule<T>& rule) : rule_(rule) {}

    [[nodiscard]] Manifolds& manifolds() { return manifolds_; }
    [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }

    /// Merges it with one in the same plane, or else keeps it apart. False if there is no room, and none is parallel.
    bool try_add(const PartManifold<N, T>& found) {
        for (PartManifold<N, T>& kept : manifolds_) {
            if (!rule_.joins(kept, found) || !is_level_with(kept, found.anchor(), found.normal, found.tolerance))
                continue;
            kept.merge(found);
            return true;
        }
        if (!manifolds_.full()) {
            manifolds_.push_back(found);
            return true;
        }
        // Rough ground has many planes that are almost one. They would be merged in the end anyway.
        PartManifold<N, T>* nearest = nullptr;
        const auto step_to = [&](const PartManifold<N, T>& kept) { return math::abs(kept.height_of(found.anchor())); };
        for (PartManifold<N, T>& kept : manifolds_) {
            if (rule_.joins(kept, found) && (nearest == nullptr || step_to(kept) < step_to(*nearest))) nearest = &kept;
        }
        if (nearest != nullptr) nearest->merge(found);
        return nearest != nullptr;
    }

    /// When the set is full, it keeps the deepest of each direction, which hide most.
    void add(const PartManifold<N, T>& found) {
        if (try_add(found)) return;
        has_overflowed_ = true;
        if (PartManifold<N, T>* rival = shallowest_like(found)) {
            if (found.depth() > rival->depth()) *rival = found;
            return;
        }
        for (const PartManifold<N, T>& kept : manifolds_) {
            PartManifold<N, T>* rival = shallowest_like(kept);
            if (rival == nullptr || rival->depth() > kept.depth()) continue;
            *rival = found;
            return;
        }
    }

    /// Whether a part of the body is known to have entered a face in this plane.
    [[nodiscard]] bool touches_plane(const PartLabel& on_body, const Vec<N, T>& point, const Vec<N, T>& normal,
                                     T tolerance) const {
        return std::any_of(manifolds_.begin(), manifolds_.end(), [&](const PartManifold<N, T>& kept) {
            return kept.depth() > kept.tolerance && math::dot(kept.normal, normal) > cos_same_plane<T> &&
                   rule_.is_same_piece(kept.on_body, on_body) && is_level_with(kept, point, normal, tolerance);
        });
    }

    /// Whether all are firm and about parallel, so that none can hide another.
    [[nodiscard]] bool pushes_one_way() const {
        return std::all_of(manifolds_.begin(), manifolds_.end(), [&](const PartManifold<N, T>& kept) {
            return kept.evidence == Evidence::Firm && !kept.is_magnified &&
                   math::dot(kept.normal, manifolds_[0].normal) > cos_parallel<T>;
        });
    }

    /// Drops each manifold that another `rules_out(other, manifold)`, unless that other is dropped itself.
    void drop_if(const std::predicate<PartManifold<N, T>, PartManifold<N, T>> auto& rules_out) {
        if (manifolds_.size() < 2) return;
        std::array<unsigned, Capacity> accusers{};
        unsigned open = 0;
        for (std::size_t ghost = 0; ghost < manifolds_.size(); ++ghost) {
            for (std::size_t other = 0; other < manifolds_.size(); ++other)
                accusers[ghost] |= other != ghost && rules_out(manifolds_[other], manifolds_[ghost]) ? 1U << other : 0;
            open |= 1U << ghost;
        }
        unsigned kept = 0;
        while (open != 0) {
            // One that no open manifold accuses can be settled. Where they accuse each other, the first stays.
            unsigned candidates = open;
            while (candidates != 0 && (accusers[first_of(candidates)] & open) != 0) pop_lane(candidates);
            const std::size_t next = first_of(candidates != 0 ? candidates : open);
            kept |= (accusers[next] & kept) == 0 ? 1U << next : 0;
            open &= ~(1U << next);
        }
        keep_only(manifolds_, kept);
    }

    /// Drops the manifolds that others hide.
    void drop_ghosts() {
        if (manifolds_.size() < 2) return;
        // The shortest ways out are judged first, so that a ghost never gets to hide anything.
        InlineVector<const PartManifold<N, T>*, Capacity> order;
        for (const PartManifold<N, T>& manifold : manifolds_) {
            order.push_back(&manifold);
            for (auto* i = &order.back(); i != order.begin() && math::abs(i[0]->depth()) < math::abs(i[-1]->depth());
                 --i)
                std::swap(i[0], i[-1]);
        }
        unsigned kept = 0;
        const auto bit_of = [&](const PartManifold<N, T>* manifold) { return 1U << (manifold - manifolds_.begin()); };
        const auto is_hidden = [&](const PartManifold<N, T>* ghost) {
            for (unsigned others = kept & ~bit_of(ghost); others != 0;) {
                if (makes_needless(manifolds_[pop_lane(others)], *ghost)) return true;
            }
            return false;
        };
        for (const PartManifold<N, T>* manifold : order) kept |= is_hidden(manifold) ? 0 : bit_of(manifold);
        for (const PartManifold<N, T>* manifold : order) {
            if ((kept & bit_of(manifold)) != 0 && is_hidden(manifold)) kept &= ~bit_of(manifold);
        }
        keep_only(manifolds_, kept);
    }

    /// After `drop_ghosts`: whether a manifold that is not in the set would have been kept.
    [[nodiscard]] bool admits(const PartManifold<N, T>& manifold) const { return !is_hidden_by_any(manifold); }

    /// After `drop_ghosts`: gives a borrowed normal way to a parallel one, and merges all that the rule allows.
    void merge_parallel() {
        if (manifolds_.size() < 2) return;
        unsigned kept = 0;
        for (std::size_t i = 0; i < manifolds_.size(); ++i) {
            lend_normal(manifolds_[i]);
            unsigned earlier = kept;
            while (earlier != 0 && !rule_.joins(manifolds_[first_of(earlier)], manifolds_[i])) pop_lane(earlier);
            if (earlier != 0) manifolds_[first_of(earlier)].merge(manifolds_[i]);
            else kept |= 1U << i;
        }
        keep_only(manifolds_, kept);
    }

    void lend_normal(PartManifold<N, T>& borrower) const {
        for (const PartManifold<N, T>& lender : manifolds_) {
            if (borrower.evidence == Evidence::Borrowed && lender.leads(borrower) && !lender.is_guess() &&
                math::dot(lender.normal, borrower.normal) > cos_parallel<T>) {
                borrower.normal = lender.normal;
                return;
            }
        }
    }

private:
    static std::size_t first_of(unsigned bits) { return pop_lane(bits); }

    /// An edge in the crotch of two limbs meets both, and the way out of one leaves it in the other.
    [[nodiscard]] bool makes_needless(const PartManifold<N, T>& real, const PartManifold<N, T>& ghost) const {
        return (ghost.is_face || ghost.evidence != Evidence::Firm ||
                rule_.is_same_piece(real.on_body, ghost.on_body)) &&
               hides(real, ghost);
    }

    /// Of the others with a similar normal, if there are any.
    [[nodiscard]] PartManifold<N, T>* shallowest_like(const PartManifold<N, T>& manifold) {
        PartManifold<N, T>* found = nullptr;
        for (PartManifold<N, T>& kept : manifolds_) {
            if (&kept != &manifold && math::dot(kept.normal, manifold.normal) > cos_similar<T> &&
                (found == nullptr || kept.depth() < found->depth()))
                found = &kept;
        }
        return found;
    }

    static void keep_only(auto& items, unsigned bits) {
        std::size_t count = 0;
        for (; bits != 0; ++count) {
            if (const std::size_t index = pop_lane(bits); index != count) items[count] = items[index];
        }
        items.truncate(count);
    }

    [[nodiscard]] bool is_hidden_by_any(const PartManifold<N, T>& ghost) const {
        return std::any_of(manifolds_.begin(), manifolds_.end(),
                           [&](const auto& real) { return makes_needless(real, ghost); });
    }

    MergeRule<T> rule_;
    Manifolds manifolds_;
    bool has_overflowed_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
