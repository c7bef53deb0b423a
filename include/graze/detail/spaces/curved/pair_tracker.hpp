#pragma once

// The pairs of a curved world that touch, kept in order. An update keeps those whose colliders were not edited, finds
// the others anew, and reads the events off the difference between the two lists.

#include <algorithm>
#include <graze/detail/spaces/curved/collider_table.hpp>
#include <graze/spaces/curved/queries.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Curvature K, Scalar T>
class CurvedPairs {
public:
    explicit CurvedPairs(std::pmr::memory_resource* memory)
        : pairs_(memory), fresh_(memory), contacts_(memory), events_(memory) {}

    [[nodiscard]] std::span<const CurvedContact<T>> contacts() const { return contacts_; }
    [[nodiscard]] std::span<const ContactEvent> events() const { return events_; }

    /// If the memory resource throws, nothing has changed.
    void update(const CurvedColliders<K, T>& colliders) {
        fresh_.clear();
        for (const Pair& pair : pairs_) {
            if (!colliders[pair.contact.a.index].is_edited && !colliders[pair.contact.b.index].is_edited)
                fresh_.push_back(pair);
        }
        for (const std::uint32_t index : colliders.edited()) {
            if (!colliders[index].is_present()) continue;
            colliders.for_each_near(colliders[index].box, [&](std::uint32_t other) {
                // Two that were both edited find each other.
                if (other > index || !colliders[other].is_edited)
                    collide(colliders, std::min(index, other), std::max(index, other));
            });
        }
        std::ranges::sort(fresh_, {}, &Pair::key);
        contacts_.reserve_more(fresh_.size());
        events_.reserve_more(pairs_.size() + fresh_.size());

        events_.clear();
        report_missing(pairs_, fresh_, EventKind::End);
        report_missing(fresh_, pairs_, EventKind::Begin);
        pairs_.swap(fresh_);
        contacts_.clear();
        for (const Pair& pair : pairs_) {
            if (!pair.has_sensor) contacts_.push_back(pair.contact);
        }
    }

private:
    using Options = CurvedColliderOptions<K, T>;

    struct Pair {
        CurvedContact<T> contact;
        bool has_sensor = false;

        [[nodiscard]] auto key() const { return std::tuple(contact.a, contact.b, has_sensor); }
    };

    [[nodiscard]] static bool may_pair(const Options& a, const Options& b) {
        return (a.motion != Motion::Static || b.motion != Motion::Static) && (a.layers & b.mask) != 0 &&
               (b.layers & a.mask) != 0 && (a.body == 0 || a.body != b.body);
    }

    void collide(const CurvedColliders<K, T>& colliders, std::uint32_t first, std::uint32_t second) {
        const Options& a = colliders[first].options;
        const Options& b = colliders[second].options;
        if (!may_pair(a, b)) return;
        const std::optional<Contact<3, T>> found = colliders[first].with_placed([&](const CurvedShape auto& of_a) {
            return colliders[second].with_placed([&](const CurvedShape auto& of_b) {
                return graze::contact(of_a, of_b, {.margin = math::max(a.margin, b.margin)});
            });
        });
        if (found)
            fresh_.push_back(
                {{*found, colliders.id_of(first), colliders.id_of(second), a.user, b.user}, a.sensor || b.sensor});
    }

    /// An event for each of `pairs` that is not among `others`.
    void report_missing(const Array<Pair>& pairs, const Array<Pair>& others, EventKind kind) {
        const Pair* other = others.begin();
        for (const Pair& pair : pairs) {
            while (other != others.end() && other->key() < pair.key()) ++other;
            if (other != others.end() && other->key() == pair.key()) continue;
            const CurvedContact<T>& contact = pair.contact;
            events_.push_back({kind, pair.has_sensor, contact.a, contact.b, contact.user_a, contact.user_b});
        }
    }

    Array<Pair> pairs_;
    Array<Pair> fresh_;
    Array<CurvedContact<T>> contacts_;
    Array<ContactEvent> events_;
};

}  // namespace GRAZE_NAMESPACE::detail
