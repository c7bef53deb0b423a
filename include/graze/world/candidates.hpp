#pragma once

#include <algorithm>
#include <atomic>
#include <graze/world/collider_table.hpp>

namespace graze::detail {

/// A pair whose bounds overlap, of which at least one was edited. It belongs to the one that was edited first.
template <int N, Scalar T>
struct Candidate {
    std::uint32_t partner = 0;
    std::uint32_t touch = no_index;  ///< Where its touch was last seen.
    Vec<N, T> axis{};                ///< The last normal, to start from.
};

/// Puts the broadphase's pairs in an order that depends on the edits alone, and carries each pair's cache over from
/// the update before.
template <int N, Scalar T>
class Candidates {
public:
    using Bucket = std::span<Candidate<N, T>>;

    explicit Candidates(std::pmr::memory_resource* memory)
        : found_(memory), cursors_(memory), now_(memory), before_(memory), old_ranks_(memory) {}

    /// `find(add)` calls `add(a, b)` for each overlapping pair of colliders, or at least for those with an edited one.
    void collect(const ColliderTable<N, T>& colliders, const auto& find) {
        find([&](std::uint32_t a, std::uint32_t b) {
            const Found pair = owned(colliders, a, b);
            if (pair.rank != no_index) found_.push_back(pair);
        });
        sort_into_buckets(colliders);
    }

    /// As above, with `add(a, b, worker)`. Workers never allocate: where room runs out, the search is run again.
    void collect(const ColliderTable<N, T>& colliders, std::size_t worker_count, const auto& find) {
        constexpr std::size_t chunk = 256;
        for (bool complete = false; !complete;) {
            std::atomic<std::size_t> claimed = 0;
            found_.resize_for_overwrite(found_.capacity());
            cursors_.resize(worker_count);
            find([&](std::uint32_t a, std::uint32_t b, std::size_t worker) {
                std::size_t& next = cursors_[worker].next;
                if (next % chunk == 0) next = claimed.fetch_add(chunk, std::memory_order_relaxed);
                if (next < found_.size()) found_[next] = owned(colliders, a, b);
                ++next;
            });
            complete = claimed <= found_.size();
            for (Cursor& cursor : cursors_) {
                for (; complete && cursor.next % chunk != 0; ++cursor.next) found_[cursor.next].rank = no_index;
            }
            cursors_.clear();
            found_.truncate(complete ? claimed.load() : 0);
            if (!complete) found_.reserve(claimed + claimed / 2 + worker_count * chunk);
        }
        sort_into_buckets(colliders);
    }

    [[nodiscard]] Bucket bucket(std::size_t rank) { return now_.bucket(rank); }
    [[nodiscard]] std::size_t start_of(std::size_t rank) const { return now_.starts[rank]; }
    [[nodiscard]] std::size_t size() const { return now_.pairs.size(); }
    [[nodiscard]] std::size_t index_of(const Candidate<N, T>& pair) const {
        return static_cast<std::size_t>(&pair - now_.pairs.data());
    }
    [[nodiscard]] Candidate<N, T>& operator[](std::size_t index) { return now_.pairs[index]; }

    /// Sorts a bucket by partner and takes over what its owner knew. False if it owned none in the update before.
    /// Different buckets may be prepared at once.
    bool prepare(std::uint32_t rank, std::uint32_t owner, bool was_just_active) {
        const Bucket pairs = now_.bucket(rank);
        sort_by_partner(pairs);

        const std::uint32_t old_rank = std::exchange(old_ranks_[owner], rank);
        if (!was_just_active || std::size_t{old_rank} + 2 >= before_.starts.size()) return false;

        const Bucket old = before_.bucket(old_rank);
        for (std::size_t i = 0, j = 0; i < pairs.size() && j < old.size();) {
            const std::uint32_t partner = pairs[i].partner;
            const std::uint32_t old_partner = old[j].partner;
            if (partner == old_partner) pairs[i] = old[j];
            i += partner <= old_partner ? 1 : 0;
            j += old_partner <= partner ? 1 : 0;
        }
        return true;
    }

    /// For a collider that is active in this update without owning a bucket.
    void forget(std::uint32_t collider) { old_ranks_[collider] = no_index; }

    void finish_update() {
        std::swap(now_, before_);
        now_.pairs.clear();
        now_.starts.clear();

        now_.pairs.reserve(before_.pairs.capacity());
        now_.starts.reserve(before_.starts.capacity());
    }

private:
    struct Found {
        std::uint32_t rank;
        std::uint32_t partner;
    };

    struct alignas(64) Cursor {
        std::size_t next = 0;
    };

    struct Buckets {
        explicit Buckets(std::pmr::memory_resource* memory) : pairs(memory), starts(memory) {}

        Array<Candidate<N, T>> pairs;
        Array<std::uint32_t> starts;

        [[nodiscard]] Bucket bucket(std::size_t rank) {
            return {pairs.data() + starts[rank], pairs.data() + starts[rank + 1]};
        }
    };

    [[nodiscard]] GRAZE_INLINE static Found owned(const ColliderTable<N, T>& colliders, std::uint32_t a,
                                                  std::uint32_t b) {
        const std::uint32_t rank_a = colliders.rank_of(a);
        const std::uint32_t rank_b = colliders.rank_of(b);
        const std::uint32_t b_if_a_owns = 0U - static_cast<std::uint32_t>(rank_a < rank_b);
        return {rank_a < rank_b ? rank_a : rank_b, a ^ ((a ^ b) & b_if_a_owns)};
    }

    /// Only the partners are set yet. A short bucket is sorted by counting, which has no branch to mispredict.
    static void sort_by_partner(Bucket pairs) {
        constexpr std::size_t few = 16;
        if (pairs.size() > few) {
            std::sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return a.partner < b.partner; });
            return;
        }
        std::array<std::int32_t, few> partners;
        partners.fill(INT32_MAX);
        for (std::size_t i = 0; i < pairs.size(); ++i) partners[i] = static_cast<std::int32_t>(pairs[i].partner);
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            std::uint32_t place = 0;
            for (const std::int32_t other : partners) place += other < partners[i] ? 1U : 0U;
            pairs[place].partner = static_cast<std::uint32_t>(partners[i]);
        }
    }

    void sort_into_buckets(const ColliderTable<N, T>& colliders) {
        old_ranks_.reserve(colliders.capacity());
        old_ranks_.resize(colliders.slot_count(), no_index);
        Array<std::uint32_t>& starts = now_.starts;
        starts.reserve(colliders.capacity() + 2);
        starts.resize(colliders.edited().size() + 2, 0);
        for (const Found& pair : found_) {
            if (pair.rank != no_index) ++starts[pair.rank + 2];
        }
        for (std::size_t i = 2; i < starts.size(); ++i) starts[i] += starts[i - 1];
        now_.pairs.resize_for_overwrite(starts.back());
        for (const Found& pair : found_) {
            if (pair.rank != no_index) now_.pairs[starts[pair.rank + 1]++] = {.partner = pair.partner};
        }
        found_.clear();
    }

    Array<Found> found_;
    Array<Cursor> cursors_;
    Buckets now_;
    Buckets before_;
    Array<std::uint32_t> old_ranks_;  // By collider: its rank when it was last edited.
};

}  // namespace graze::detail
