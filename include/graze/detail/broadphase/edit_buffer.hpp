#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/broadphase/pair_batch.hpp>
#include <graze/detail/core/array.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Layers shrink geometrically, so few are needed. A broadphase that reaches this many merges them all.
inline constexpr std::size_t max_layers = 16;

/// A broadphase's pending edits. It has the capacity to edit every box, and boxes at rest leave theirs unused, so it
/// doubles as a stack of pair caches, one for each cold layer. The caches are dropped when the edits need the space.
template <int N, Scalar T>
class EditBuffer {
public:
    using Edit = BoxEntry<N, T>;

    explicit EditBuffer(std::pmr::memory_resource* memory) : entries_(memory) {}

    [[nodiscard]] std::size_t size() const { return entries_.size() - first_edit_; }
    [[nodiscard]] std::span<Edit> all() { return std::span(entries_).subspan(first_edit_); }
    [[nodiscard]] GRAZE_INLINE Edit& operator[](std::size_t index) { return entries_[first_edit_ + index]; }
    void truncate(std::size_t count) { entries_.truncate(first_edit_ + count); }

    /// The caller sets the new edit.
    [[nodiscard]] GRAZE_INLINE Edit& append() {
        // Evicting the caches is better than allocating: they can be computed again.
        if (entries_.size() == entries_.capacity()) [[unlikely]]
            drop_caches_from(0);
        entries_.resize_for_overwrite(entries_.size() + 1);
        return entries_.back();
    }

    /// The last edit takes its place.
    void erase(std::size_t index) {
        (*this)[index] = entries_.back();
        entries_.pop_back();
    }

    /// Sets the capacity to exactly `count` entries, unless there are more.
    GRAZE_OWN_COPY void fit(std::size_t count) {
        if (entries_.capacity() > count) entries_.shrink_to_fit();
        entries_.reserve(count);
    }

    [[nodiscard]] std::size_t cached_layer_count() const { return caches_.size(); }

    GRAZE_OWN_COPY GRAZE_NOINLINE void drop_caches_from(std::size_t cache) {
        if (cache >= caches_.size()) return;
        const std::size_t count = size();
        if (caches_[cache].first != first_edit_)
            std::copy_n(all().begin(), count, entries_.begin() + caches_[cache].first);
        first_edit_ = caches_[cache].first;
        truncate(count);
        caches_.truncate(cache);
    }

    /// Caches the pairs that `find(sink)` gives. False if all caches would then take more than `max_entries` entries.
    /// There must be no edits.
    bool cache_pairs(std::size_t max_entries, FunctionRef<void(PairSink)> find) {
        PairCache cache{.first = first_edit_};
        Page page{};
        bool fits = true;
        find([&](std::span<const PositionPair> pairs) {
            fits = cache.first + (cache.pair_count + pairs.size()) / page.size() < max_entries;
            for (std::size_t i = 0; fits && i < pairs.size(); ++i) {
                page[cache.pair_count++ % page.size()] = pairs[i];
                if (cache.pair_count % page.size() == 0) entries_.push_back(std::bit_cast<Edit>(page));
            }
            return fits;
        });
        if (!fits) {
            truncate(0);
            return false;
        }
        if (cache.pair_count % page.size() != 0) entries_.push_back(std::bit_cast<Edit>(page));
        first_edit_ = entries_.size();
        caches_.push_back(cache);
        return true;
    }

    /// False if the sink stopped it.
    [[nodiscard]] bool for_each_cached_pair(std::size_t cache, PairSink sink) const {
        // A whole number of pages, so that the last page of a batch can be copied whole.
        std::array<PositionPair, pair_batch_size / pairs_per_page * pairs_per_page> pairs;
        const Edit* entry = entries_.data() + caches_[cache].first;
        for (std::size_t left = caches_[cache].pair_count; left > 0;) {
            const std::size_t count = std::min(left, pairs.size());
            for (std::size_t i = 0; i < count; i += pairs_per_page) {
                std::copy_n(std::bit_cast<Page>(*entry++).data(), pairs_per_page, &pairs[i]);
            }
            if (!sink(std::span(pairs).first(count))) return false;
            left -= count;
        }
        return true;
    }

private:
    static constexpr std::size_t pairs_per_page = sizeof(Edit) / sizeof(PositionPair);

    /// Pairs in the bytes of one entry.
    using Page = std::array<PositionPair, pairs_per_page>;

    struct PairCache {
        std::size_t first = 0;
        std::size_t pair_count = 0;
    };

    Array<Edit> entries_;  ///< The pages of the caches, then the edits.
    InlineVector<PairCache, max_layers> caches_;
    std::size_t first_edit_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
