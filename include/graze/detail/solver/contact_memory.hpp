#pragma once

// What each manifold keeps from one step to the next. The records of a body form a chain, which lasts while it sleeps.
// A manifold that stays in its place in the world's array finds its record without a search.

#include <graze/detail/simd/fields.hpp>
#include <graze/detail/solver/twist.hpp>
#include <graze/detail/world/collider_table.hpp>
#include <graze/queries/results.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N>
inline constexpr std::size_t max_contact_points = Manifold<N, float>::max_points;

/// Loads are the accelerations that they give the two bodies together, so they have no mass or time step in them.
template <int N, class Number>
struct alignas(fields_alignment<Number>) RecordFields {
    std::array<Number, max_contact_points<N>> loads;
    std::array<Number, std::size_t{N}> normal;
    std::array<Number, std::size_t{N}> moment;  ///< The sum of each load times its arm from the center of side `b`.
    std::array<Number, std::size_t{N}> force;   ///< Of friction.
    std::array<Number, N == 2 ? 1 : 3> torque;  ///< Of friction and rolling resistance.
    Number rest_depth;                          ///< At which its springs are slack.
    Number withheld;  ///< The speed that static friction took beyond kinetic, in a step that ended in a slip.
    Number sliding;   ///< 1 or 0.
};

template <int N, Scalar T>
struct ContactRecord {
    RecordFields<N, T> fields{};
    std::array<std::uint32_t, max_contact_points<N>> ids{};  ///< Of the points that bear the loads.
    std::array<std::uint32_t, 2> colliders{};
    std::uint32_t place = no_index;  ///< Of its manifold in the world, when it was last searched for.
    std::uint32_t step = 0;          ///< The last that used it.
    std::uint32_t next = no_index;
};

struct RecordChain {
    std::uint32_t first = no_index;
    std::uint32_t step = 0;    ///< The last that the body took. Records that are older than that are of no use.
    std::uint32_t pruned = 0;  ///< The last step in which those were freed.
};

template <int N, Scalar T>
class ContactMemory {
public:
    using Record = ContactRecord<N, T>;
    using Colliders = std::array<std::uint32_t, 2>;

    explicit ContactMemory(std::pmr::memory_resource* memory) : records_(memory), hints_(memory) {}

    GRAZE_INLINE Record& operator[](std::uint32_t index) { return records_[index]; }
    [[nodiscard]] std::uint32_t step() const { return step_; }

    void for_each(const RecordChain& chain, const std::invocable<Record> auto& visit) const {
        for (std::uint32_t index = chain.first; index != no_index; index = records_[index].next) {
            if (!is_outdated(records_[index], chain.step)) visit(records_[index]);
        }
    }

    void begin_step(std::size_t place_count) {
        if (hints_.size() < place_count) hints_.resize(place_count, no_index);
        ++step_;
    }

    GRAZE_INLINE void prefetch(std::uint32_t place) const {
        if (place != no_index) prefetch_item(records_.data(), hints_[place]);
    }

    /// The record of the manifold that was in this place before, if that was much the same; or else `no_index`. It may
    /// run on many threads. `since` is the step of the chain.
    [[nodiscard]] GRAZE_INLINE std::uint32_t recall_at(std::uint32_t place, const Colliders& colliders,
                                                       const Vec<N, T>& normal, std::uint32_t since) {
        const std::uint32_t index = place == no_index ? no_index : hints_[place];
        if (index == no_index) return no_index;
        Record& record = records_[index];
        if (record.place != place || !is_of(record, colliders) || is_outdated(record, since) ||
            math::dot(vector_of(record.fields.normal), normal) < cos_same_manifold)
            return no_index;
        record.step = step_;
        return index;
    }

    /// The record in a chain whose normal is nearest, or a new one.
    std::uint32_t search(RecordChain& chain, std::uint32_t place, const Colliders& colliders, const Vec<N, T>& normal) {
        if (std::exchange(chain.pruned, step_) != step_) prune(chain);
        // A body in a crowd has hundreds of records, and a search of them all for each would take cubic time.
        constexpr int max_tries = 64;
        std::uint32_t found = no_index;
        T best = cos_same_contact;
        std::uint32_t index = chain.first;
        for (int tries = 0; tries < max_tries && index != no_index; ++tries, index = records_[index].next) {
            const Record& record = records_[index];
            if (!is_of(record, colliders) || record.step == step_) continue;
            if (const T cosine = math::dot(vector_of(record.fields.normal), normal); cosine > best - tie) {
                best = cosine;
                found = index;
            }
        }
        if (found == no_index) found = prepend(chain, {.colliders = colliders});
        records_[found].step = step_;
        records_[found].place = place;
        if (place != no_index) hints_[place] = found;
        return found;
    }

    /// For a body that a portal has turned.
    void turn(const RecordChain& chain, const Rotation<N, T>& rotation) {
        for (std::uint32_t index = chain.first; index != no_index; index = records_[index].next) {
            RecordFields<N, T>& fields = records_[index].fields;
            for (auto* vector : {&fields.normal, &fields.moment, &fields.force})
                *vector = array_of(rotation * vector_of(*vector));
            if constexpr (N == 3) fields.torque = array_of(rotation * vector_of(fields.torque));
        }
    }

    GRAZE_OWN_COPY void clear(RecordChain& chain) {
        while (chain.first != no_index) unlink(chain.first);
    }

    /// Takes over the records of a chain in another memory, and makes it one of this.
    void adopt(const ContactMemory& other, RecordChain& chain) {
        step_ = other.step_;
        std::uint32_t* link = &chain.first;
        for (std::uint32_t index = *link; index != no_index; index = other.records_[index].next) {
            *link = static_cast<std::uint32_t>(records_.size());
            link = &records_.push_back(other.records_[index]).next;
        }
    }

    /// So that adopting these chains allocates nothing more.
    void reserve(std::size_t count) { records_.reserve(count); }

    [[nodiscard]] std::size_t length_of(const RecordChain& chain) const {
        std::size_t length = 0;
        for (std::uint32_t index = chain.first; index != no_index; index = records_[index].next) ++length;
        return length;
    }

    void prune(RecordChain& chain) {
        for (std::uint32_t* link = &chain.first; *link != no_index;) {
            Record& record = records_[*link];
            if (record.step != step_ && is_outdated(record, chain.step)) unlink(*link);
            else link = &record.next;
        }
    }

private:
    template <class>
    friend struct Stored;

    static constexpr T cos_same_manifold = constant<T>(0.99);  // No other manifold of the pair is likely to be nearer.
    static constexpr T cos_same_contact = constant<T>(0.9);
    static constexpr T tie = constant<T>(1e-6);  // Of two with one normal the older, which comes later, is taken first.

    [[nodiscard]] GRAZE_INLINE static bool is_of(const Record& record, const Colliders& colliders) {
        return ((record.colliders[0] ^ colliders[0]) | (record.colliders[1] ^ colliders[1])) == 0;
    }

    /// The count of steps may have wrapped round.
    [[nodiscard]] GRAZE_INLINE static bool is_outdated(const Record& record, std::uint32_t since) {
        return static_cast<std::int32_t>(record.step - since) < 0;
    }

    std::uint32_t prepend(RecordChain& chain, const Record& record) {
        if (first_free_ == no_index) {
            records_.push_back({});
            first_free_ = static_cast<std::uint32_t>(records_.size() - 1);
        }
        const std::uint32_t index = std::exchange(first_free_, records_[first_free_].next);
        records_[index] = record;
        records_[index].next = std::exchange(chain.first, index);
        return index;
    }

    GRAZE_INLINE void unlink(std::uint32_t& link) {
        Record& record = records_[link];
        record.place = no_index;
        link = std::exchange(record.next, std::exchange(first_free_, link));
    }

    Array<Record> records_;
    Array<std::uint32_t> hints_;  // By the place of a manifold: its record.
    std::uint32_t first_free_ = no_index;
    std::uint32_t step_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
