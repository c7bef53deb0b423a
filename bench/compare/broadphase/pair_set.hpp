// The pair list that a user keeps beside a peer which only finds the pairs of boxes that changed.
#pragma once

#include <span>
#include <utility>

#include "broadphase/workloads.hpp"

namespace compare::broadphase {

class PairSet {
public:
    explicit PairSet(std::size_t boxes) : changed_(boxes) {}

    /// Drops the pairs of these boxes, which the caller then finds anew.
    void forget(std::span<const Id> ids) {
        if (ids.size() == changed_.size()) {
            std::ranges::fill(changed_, 1);
            return pairs_.clear();
        }
        std::ranges::fill(changed_, 0);
        for (Id id : ids) changed_[id] = 1;
        std::erase_if(pairs_, [&](const auto& pair) { return changed_[pair.first] | changed_[pair.second]; });
    }

    void add(Id a, Id b) { pairs_.emplace_back(a, b); }

    /// Adds what a query around a changed box found; of two changed boxes only the first adds their pair.
    void add_once(Id changed, Id found) {
        if (changed < found || !changed_[found]) add(changed, found);
    }

    std::size_t visit() const {
        Tally tally;
        for (const auto& [a, b] : pairs_) tally.add(a, b);
        return tally.total();
    }

    /// For pairs of fattened boxes: visits those whose exact boxes overlap.
    template <int N>
    std::size_t visit_overlapping(const std::vector<Box<N>>& boxes) const {
        Tally tally;
        for (const auto& [a, b] : pairs_)
            if (boxes[a].overlaps(boxes[b])) tally.add(a, b);
        return tally.total();
    }

private:
    std::vector<std::uint8_t> changed_;
    std::vector<std::pair<Id, Id>> pairs_;
};

}  // namespace compare::broadphase
