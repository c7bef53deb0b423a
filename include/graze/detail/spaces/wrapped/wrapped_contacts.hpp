#pragma once

// The contacts and events of a wrapped world, in order, and with each manifold's frame as an offset.

#include <graze/detail/world/world_access.hpp>
#include <graze/spaces/wrapped/reports.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Contacts and their manifolds, in the same order. A copy points at its own.
template <int N, Scalar T>
struct WrappedContactList {
    explicit WrappedContactList(std::pmr::memory_resource* memory)
        : contacts(memory), manifolds(memory), ends(memory) {}
    WrappedContactList(const WrappedContactList& other)
        : contacts(other.contacts), manifolds(other.manifolds), ends(other.ends) {
        link();
    }
    WrappedContactList(WrappedContactList&& other) noexcept = default;
    WrappedContactList& operator=(const WrappedContactList& other) {
        if (this == &other) return *this;
        contacts = other.contacts;
        manifolds = other.manifolds;
        ends = other.ends;
        link();
        return *this;
    }
    WrappedContactList& operator=(WrappedContactList&& other) noexcept {
        contacts = std::move(other.contacts);
        manifolds = std::move(other.manifolds);
        ends = std::move(other.ends);
        link();
        return *this;
    }
    ~WrappedContactList() = default;

    void clear() {
        contacts.clear();
        manifolds.clear();
        ends.clear();
    }

    void link() {
        std::size_t first = 0;
        for (std::size_t i = 0; i < contacts.size(); first = ends[i++])
            contacts[i].manifolds = {manifolds.data() + first, ends[i] - first};
    }

    Array<WrappedContact<N, T>> contacts;
    Array<WrappedManifold<N, T>> manifolds;
    Array<std::size_t> ends;  ///< Of each contact's manifolds.
};

template <int N, Scalar T>
class WrappedReports {
public:
    explicit WrappedReports(std::pmr::memory_resource* memory) : list_(memory), events_(memory), order_(memory) {}

    [[nodiscard]] std::span<const WrappedContact<N, T>> contacts() const { return list_.contacts; }
    [[nodiscard]] std::span<const ContactEvent> events() const { return events_; }

    /// The next update must list the contacts again, even without events.
    void note_edit() { is_outdated_ = true; }

    void clear() {
        list_.clear();
        events_.clear();
    }

    /// Takes what the plain world has just reported.
    void update(const ContactGraph<N, T>& graph, std::span<const ContactEvent> events) {
        is_outdated_ = is_outdated_ || !events.empty();
        events_.assign(events);
        std::sort(events_.begin(), events_.end(), [](const ContactEvent& x, const ContactEvent& y) {
            return std::tuple(x.kind != EventKind::End, x.a, x.b) < std::tuple(y.kind != EventKind::End, y.a, y.b);
        });
        if (!is_outdated_) return;

        list_.clear();
        UndoGuard guard([&] { list_.clear(); });
        order_.clear();
        for (std::uint32_t slot = 0; slot < graph.slot_count(); ++slot) {
            const ContactPair<T>& pair = graph[slot];
            if (pair.contact != no_index) order_.push_back({std::uint64_t{pair.ends[0]} << 32U | pair.ends[1], slot});
        }
        std::sort(order_.begin(), order_.end(), [](const Place& x, const Place& y) { return x.key < y.key; });
        for (const Place& place : order_) add(graph, graph[place.slot]);
        list_.link();
        guard.dismiss();
        is_outdated_ = false;
    }

private:
    struct Place {
        std::uint64_t key;
        std::uint32_t slot;
    };

    void add(const ContactGraph<N, T>& graph, const ContactPair<T>& pair) {
        const WorldContact<N, T>& contact = graph.contacts()[pair.contact];
        for (std::size_t i = 0; i < contact.manifolds.size(); ++i)
            list_.manifolds.push_back({contact.manifolds[i], graph.frame_of(pair, i).position});
        list_.contacts.push_back({contact.a, contact.b, contact.user_a, contact.user_b, {}, contact.time_of_impact});
        list_.ends.push_back(list_.manifolds.size());
    }

    WrappedContactList<N, T> list_;
    Array<ContactEvent> events_;
    Scratch<Place> order_;
    bool is_outdated_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
