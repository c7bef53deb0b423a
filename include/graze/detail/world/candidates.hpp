#pragma once

// The pair cache: what a pair of colliders remembers from one update to the next. Rather than keep a table that pairs
// enter and leave, each update looks its pairs up in a hash table of the update before. Nothing is ever removed, and
// workers only read the table, so they need no locks.

#include <algorithm>
#include <array>
#include <atomic>
#include <graze/detail/core/prefetch.hpp>
#include <graze/detail/world/collider_table.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Two colliders that may pair and whose bounds overlap, of which at least one was edited, and what their last test has
/// left.
template <int N, Scalar T>
struct Candidate {
    std::uint32_t a = 0;  ///< The lower index.
    std::uint32_t b = 0;
    std::uint32_t slot = no_index;

    T clearance{};     ///< Until they have moved this far between them, they stay apart or keep their manifolds.
    Vec<N, T> axis{};  ///< The last normal, to start from.
};

/// The broadphase's pairs, in whatever order it gave them. A pair that was one in the update before keeps its cache.
template <int N, Scalar T>
class Candidates {
public:
    static constexpr std::size_t chunk = 128;

    explicit Candidates(std::pmr::memory_resource* memory)
        : found_(memory), cursors_(memory), now_(memory), before_(memory), index_now_(memory), index_before_(memory) {}

    /// `find(add)` calls `add(a, b, 0)` for each pair. They replace any that were collected since the last update.
    void collect(const auto& find) {
        found_.clear();
        find([&](std::uint32_t a, std::uint32_t b, std::size_t /*worker*/) { found_.push_back({a, b}); });
        reserve_arrays();
    }

    /// As above, with `add(a, b, worker)`. Workers never allocate: if the buffer fills up, the search is run again.
    void collect(std::size_t worker_count, const auto& find) {
        for (bool complete = false; !complete;) {
            std::atomic<std::size_t> claimed = 0;
            found_.resize_for_overwrite(found_.capacity());
            cursors_.clear();
            cursors_.resize(worker_count);
            find([&](std::uint32_t a, std::uint32_t b, std::size_t worker) {
                std::size_t& next = cursors_[worker].next;
                if (next % chunk == 0) next = claimed.fetch_add(chunk, std::memory_order_relaxed);
                if (next < found_.size()) found_[next] = {a, b};
                ++next;
            });
            complete = claimed <= found_.size();
            found_.truncate(complete ? claimed.load() : 0);
            if (complete) close_gaps();
            else found_.reserve(claimed + claimed / 2 + worker_count * chunk);
            cursors_.clear();
        }
        found_.reserve_more(worker_count * chunk);
        reserve_arrays();
    }

    [[nodiscard]] std::size_t size() const { return now_.size(); }

    /// Sets up at most `chunk` candidates, each once in an update, on any thread.
    GRAZE_INLINE std::span<Candidate<N, T>> recall(std::size_t begin, std::size_t end) {
        const std::span<const Found> pairs(found_.data() + begin, end - begin);
        const std::span<Candidate<N, T>> result(now_.data() + begin, pairs.size());
        const Candidate<N, T>* const before = before_.data();
        const Index& index = index_before_;
        // One short loop for each step, so that the cache misses overlap.
        std::array<std::uint32_t, chunk> places;
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            places[i] = index.hash(pairs[i]);
            prefetch_item(index.heads.data(), places[i]);
        }
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            places[i] = index.heads.empty() ? no_index : index.heads[places[i]];
            prefetch_item(before, or_first(places[i]));
        }
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            const std::uint32_t a = std::min(pairs[i].a, pairs[i].b);
            const std::uint32_t b = pairs[i].a ^ pairs[i].b ^ a;
            std::uint32_t old = places[i];
            while (old != no_index && ((before[old].a ^ a) | (before[old].b ^ b)) != 0) old = index.next[old];
            if (old != no_index) result[i] = before[old];
            else result[i] = {.a = a, .b = b};
        }
        return result;
    }

    /// Prepares the next update's recalls. It may run on any thread, alongside those of this one.
    void index_pairs() {
        std::fill(index_now_.heads.begin(), index_now_.heads.end(), no_index);
        for (std::uint32_t i = 0; i < found_.size(); ++i) {
            index_now_.next[i] = std::exchange(index_now_.heads[index_now_.hash(found_[i])], i);
        }
    }

    void finish_update() {
        now_.swap(before_);
        index_now_.heads.swap(index_before_.heads);
        index_now_.next.swap(index_before_.next);
        found_.clear();
        reserve_arrays();
    }

    /// No pair keeps its cache.
    void forget() {
        before_.clear();
        index_before_.heads.clear();
        index_before_.next.clear();
    }

    /// Between updates.
    void shrink_to_fit() {
        forget();
        found_.clear();
        now_.clear();
        index_now_.heads.clear();
        index_now_.next.clear();
        found_.shrink_to_fit();
        now_.shrink_to_fit();
        before_.shrink_to_fit();
        for (Index* index : {&index_now_, &index_before_}) {
            index->heads.shrink_to_fit();
            index->next.shrink_to_fit();
        }
    }

private:
    template <class>
    friend struct Stored;

    struct Found {
        std::uint32_t a;
        std::uint32_t b;
    };

    struct Cursor {
        std::size_t next = 0;
        std::array<std::byte, 56> padding{};  ///< Gives each worker a cache line of its own.
    };

    /// Chains the places of the pairs that share a hash.
    struct Index {
        explicit Index(std::pmr::memory_resource* memory) : heads(memory), next(memory) {}

        Array<std::uint32_t> heads;
        Array<std::uint32_t> next;

        /// The same either way round.
        [[nodiscard]] GRAZE_INLINE std::uint32_t hash(Found pair) const {
            const std::uint64_t key = std::uint64_t{pair.a ^ pair.b} << 32U | (pair.a + pair.b);
            // Fibonacci hashing. A multiplication then takes it to the table's size, which need not be a power of two.
            return static_cast<std::uint32_t>((key * 0x9E3779B97F4A7C15U >> 32U) * heads.size() >> 32U);
        }
    };

    /// Fills what each worker has left of its last chunk, so that sizes do not depend on who found what.
    void close_gaps() {
        std::sort(cursors_.begin(), cursors_.end(), [](const Cursor& x, const Cursor& y) { return x.next > y.next; });
        for (const Cursor& cursor : cursors_) {
            for (std::size_t end = (cursor.next + chunk - 1) / chunk * chunk; end > cursor.next; --end) {
                found_[end - 1] = found_.back();
                found_.pop_back();
            }
        }
    }

    /// Both sets of arrays get the same capacity, so that neither allocates an update later than the other.
    GRAZE_OWN_COPY void reserve_arrays() {
        const auto fit = [&](auto& array, std::size_t per_pair) {
            array.clear();
            array.reserve(std::max(found_.capacity(), before_.capacity()) * per_pair);
            array.resize_for_overwrite(found_.size() * per_pair);
        };
        fit(now_, 1);
        fit(index_now_.next, 1);
        // With four buckets for each pair, most chains hold one pair or none.
        fit(index_now_.heads, 4);
    }

    Array<Found> found_;
    Array<Cursor> cursors_;
    Array<Candidate<N, T>> now_;
    Array<Candidate<N, T>> before_;
    Index index_now_;
    Index index_before_;
};

}  // namespace GRAZE_NAMESPACE::detail
