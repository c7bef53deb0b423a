#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <graze/core/prefetch.hpp>
#include <graze/world/collider_table.hpp>

namespace graze::detail {

/// Two colliders whose bounds overlap, of which at least one was edited, and what their last test has left.
template <int N, Scalar T>
struct Candidate {
    std::uint32_t a = 0;  ///< The lower index.
    std::uint32_t b = 0;
    std::uint32_t touch = no_index;
    std::uint32_t next = no_index;  ///< Of those with the same hash.
    T clearance{};                  ///< They cannot touch before they have moved this far between them.
    Vec<N, T> axis{};               ///< The last normal, to start from.
};

/// The broadphase's pairs, in whatever order it gave them. A pair that was one in the update before keeps its cache.
template <int N, Scalar T>
class Candidates {
public:
    static constexpr std::size_t chunk = 128;

    explicit Candidates(std::pmr::memory_resource* memory)
        : found_(memory), cursors_(memory), now_(memory), before_(memory), heads_(memory) {}

    /// `find(add)` calls `add(a, b)` for each pair.
    void collect(const auto& find) {
        find([&](std::uint32_t a, std::uint32_t b) { found_.push_back({a, b}); });
        now_.resize_for_overwrite(found_.size());
    }

    /// As above, with `add(a, b, worker)`. Workers never allocate: where room runs out, the search is run again.
    void collect(std::size_t worker_count, const auto& find) {
        for (bool complete = false; !complete;) {
            std::atomic<std::size_t> claimed = 0;
            found_.resize_for_overwrite(found_.capacity());
            cursors_.resize(worker_count);
            find([&](std::uint32_t a, std::uint32_t b, std::size_t worker) {
                std::size_t& next = cursors_[worker].next;
                if (next % chunk == 0) next = claimed.fetch_add(chunk, std::memory_order_relaxed);
                if (next < found_.size()) found_[next] = {a, b};
                ++next;
            });
            complete = claimed <= found_.size();
            for (Cursor& cursor : cursors_) {
                for (; complete && cursor.next % chunk != 0; ++cursor.next) found_[cursor.next] = {0, 0};
            }
            cursors_.clear();
            found_.truncate(complete ? claimed.load() : 0);
            if (!complete) found_.reserve(claimed + claimed / 2 + worker_count * chunk);
        }
        now_.reserve(found_.capacity());
        now_.resize_for_overwrite(found_.size());
    }

    [[nodiscard]] std::size_t size() const { return now_.size(); }

    /// Sets up to `chunk` candidates, once in each update and on any thread. One whose `a` is its `b` only fills a
    /// place.
    GRAZE_INLINE std::span<Candidate<N, T>> recall(std::size_t begin, std::size_t end) {
        const std::span<const Found> pairs(found_.data() + begin, end - begin);
        const std::span<Candidate<N, T>> result(now_.data() + begin, pairs.size());
        const Candidate<N, T>* const before = before_.data();
        // One short loop for each step, so that the cache misses overlap.
        std::array<std::uint32_t, chunk> places;
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            places[i] = hash(pairs[i].a, pairs[i].b);
            prefetch_item(heads_.data(), places[i]);
        }
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            places[i] = heads_.empty() ? no_index : heads_[places[i]];
            prefetch_item(before, places[i] == no_index ? 0 : places[i]);
        }
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            const std::uint32_t a = std::min(pairs[i].a, pairs[i].b);
            const std::uint32_t b = pairs[i].a ^ pairs[i].b ^ a;
            std::uint32_t old = places[i];
            while (old != no_index && ((before[old].a ^ a) | (before[old].b ^ b)) != 0) old = before[old].next;
            if (old != no_index) result[i] = before[old];
            else result[i] = {.a = a, .b = b};
        }
        return result;
    }

    void finish_update() {
        now_.swap(before_);
        now_.clear();
        found_.clear();
        now_.reserve(before_.capacity());
        heads_.clear();
        heads_.reserve(before_.capacity() * heads_per_pair);
        heads_.resize(before_.size() * heads_per_pair, no_index);
        for (std::uint32_t index = 0; index < before_.size(); ++index) {
            Candidate<N, T>& pair = before_[index];
            if (pair.a != pair.b) pair.next = std::exchange(heads_[hash(pair.a, pair.b)], index);
        }
    }

private:
    static constexpr std::size_t heads_per_pair = 4;

    struct Found {
        std::uint32_t a;
        std::uint32_t b;
    };

    struct alignas(64) Cursor {
        std::size_t next = 0;
    };

    /// The same either way round.
    [[nodiscard]] GRAZE_INLINE std::uint32_t hash(std::uint32_t a, std::uint32_t b) const {
        const std::uint64_t key = std::uint64_t{a ^ b} << 32U | (a + b);
        return static_cast<std::uint32_t>((key * 0x9E3779B97F4A7C15U >> 32U) * heads_.size() >> 32U);
    }

    Array<Found> found_;
    Array<Cursor> cursors_;
    Array<Candidate<N, T>> now_;
    Array<Candidate<N, T>> before_;
    Array<std::uint32_t> heads_;  // By hash, into `before_`.
};

}  // namespace graze::detail
