#pragma once

// Validates a polygon with holes, and extracts the boundary of its solid, in O(n log n).
//
// This is a sweep line algorithm after Shamos and Hoey, "Geometric Intersection Problems" (1976). A vertical line moves
// from left to right, with an event at each vertex. The active edges, those that the line crosses, are kept in order
// from bottom to top. Two edges become neighbors in that order before they cross, so only neighbors are tested. Each
// active edge also holds the winding numbers above it, which tell where the solid begins and ends.
//
//            |  0
//       +----|--------+
//        \   |  1      \        The winding number of the outline, along the sweep line.
//         +--|----------+
//            |  0

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graze/core/result.hpp>
#include <graze/detail/core/array.hpp>
#include <graze/detail/core/node_pool.hpp>
#include <graze/detail/math/predicates.hpp>
#include <iterator>
#include <memory_resource>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// How often the outline, and all the holes together, wind around a point.
struct Winding {
    int outline = 0;
    int holes = 0;

    [[nodiscard]] bool is_solid() const { return outline > holes; }

    friend Winding operator+(const Winding& a, const Winding& b) { return {a.outline + b.outline, a.holes + b.holes}; }
};

/// Whether the points with these winding numbers are solid. It must be false where both are zero.
using SolidRule = bool (*)(const Winding&);

/// A point of any scalar, or of an integer grid.
template <class V>
concept PlanePoint = Vector2<V> || std::same_as<V, IntVec2>;

/// The order of the sweep. It goes from left to right, and leans a little so that no edge is parallel to its line.
template <PlanePoint V>
[[nodiscard]] GRAZE_INLINE bool sweeps_before(const V& a, const V& b) {
    return a.x != b.x ? a.x < b.x : a.y < b.y;
}

/// An edge of the input, with `first` before `last` in the order of the sweep.
template <Scalar T>
struct SweepEdge {
    Vec<2, T> first{};
    Vec<2, T> last{};
    std::uint32_t part = 0;  ///< The caller's index.
    Winding step;            ///< What crossing it upwards adds.
};

/// The edge from `a` to `b`, where `step` is what crossing it from its right to its left adds.
template <Scalar T>
[[nodiscard]] SweepEdge<T> directed_edge(const Vec<2, T>& a, const Vec<2, T>& b, std::uint32_t part,
                                         const Winding& step) {
    if (sweeps_before(a, b)) return {.first = a, .last = b, .part = part, .step = step};
    return {.first = b, .last = a, .part = part, .step = {.outline = -step.outline, .holes = -step.holes}};
}

/// Whether two segments cross at a point that is an end of neither. Exact.
template <PlanePoint V>
[[nodiscard]] bool segments_cross(const V& a, const V& b, const V& c, const V& d) {
    return orientation(a, b, c) * orientation(a, b, d) < 0 && orientation(c, d, a) * orientation(c, d, b) < 0;
}

/// A segment of the boundary, with the solid on its left. It ends where the piece `next` starts.
template <Scalar T>
struct BoundaryPiece {
    Vec<2, T> start{};
    std::uint32_t part = 0;
    std::uint32_t next = 0;

    /// The piece itself if the solid is above it. Otherwise an earlier piece that bounds the same connected solid.
    std::uint32_t floor = 0;
};

/// Finds the boundary of the solid in one sweep, with exact predicates. Edges are cut where a vertex touches them, and
/// those that lie on each other cancel, so only real crossings are errors.
template <Scalar T>
class BoundarySweep {
public:
    /// The most edges that may lie on each other. More could take quadratic time.
    static constexpr std::size_t max_coincident = 16;

    /// The pieces are in the order of their first ends, and from bottom to top at each. Without a `rule`, the winding
    /// numbers must be those of an outline with separate holes inside it.
    [[nodiscard]] static Result<Array<BoundaryPiece<T>>> run(Array<SweepEdge<T>> edges, SolidRule rule = nullptr) {
        std::sort(edges.begin(), edges.end(), [](const SweepEdge<T>& a, const SweepEdge<T>& b) {
            if (a.first != b.first) return sweeps_before(a.first, b.first);
            return a.part != b.part ? a.part < b.part : sweeps_before(a.last, b.last);
        });
        BoundarySweep sweep(edges, rule);
        for (const Vec<2, T>& event : distinct_ends(edges)) {
            if (const std::optional<Error> error = sweep.advance_to(event)) return *error;
        }
        // A crossing explains more than the wrong winding that it causes, so the latter waits.
        if (sweep.winding_error_) return *sweep.winding_error_;
        return std::move(sweep.pieces_);
    }

private:
    static constexpr std::uint32_t no_piece = UINT32_MAX;

    /// An edge that the sweep line crosses.
    struct ActiveEdge {
        const SweepEdge<T>* edge = nullptr;
        Winding above;
        std::uint32_t piece = no_piece;
        std::uint32_t floor = no_piece;  ///< Where there is solid just above it: a piece that bounds that solid.

        /// Whether its piece runs in the direction of the sweep.
        [[nodiscard]] bool runs_forward() const { return floor == piece; }
    };

    /// From bottom to top, just after the current event. One of any two edges that are compared passes through it.
    struct IsLower {
        using is_transparent = void;
        const Vec<2, T>* event;

        static int side(const ActiveEdge& active, const Vec<2, T>& point) {
            return orientation(active.edge->first, active.edge->last, point);
        }
        bool operator()(const ActiveEdge& active, const Vec<2, T>& point) const { return side(active, point) > 0; }
        bool operator()(const Vec<2, T>& point, const ActiveEdge& active) const { return side(active, point) < 0; }
        bool operator()(const ActiveEdge& a, const ActiveEdge& b) const {
            int order = side(a, *event) - side(b, *event);
            // Both pass through the event, so their directions decide; then their indices, if they lie on each other.
            if (order == 0) order = side(a, b.edge->last);
            if (order != 0) return order > 0;
            return a.edge->part != b.edge->part ? a.edge->part < b.edge->part : a.edge < b.edge;
        }
    };

    struct IncidentPiece {
        std::uint32_t piece = 0;
        bool leaves = false;
    };

    BoundarySweep(const Array<SweepEdge<T>>& edges, SolidRule rule)
        : rule_(rule),
          upcoming_(edges),
          pool_(edges.memory()),
          active_edges_(IsLower{&event_}, &pool_),
          outgoing_(edges.memory()),
          incident_(edges.memory()),
          pieces_(edges.memory()) {
        pieces_.reserve(edges.size());
    }

    static Array<Vec<2, T>> distinct_ends(const Array<SweepEdge<T>>& edges) {
        Array<Vec<2, T>> ends(edges.memory());
        ends.reserve(2 * edges.size());
        for (const SweepEdge<T>& edge : edges) ends.append(std::array{edge.first, edge.last});
        std::sort(ends.begin(), ends.end(), [](const auto& a, const auto& b) { return sweeps_before(a, b); });
        ends.truncate(static_cast<std::size_t>(std::unique(ends.begin(), ends.end()) - ends.begin()));
        // Adding zero turns -0 into 0, so it does not matter which of the two the sort put first.
        for (Vec<2, T>& end : ends) end += T(0);
        return ends;
    }

    std::optional<Error> advance_to(const Vec<2, T>& event) {
        event_ = event;
        outgoing_.clear();
        incident_.clear();
        // Every edge through the event is removed, and those that go on are inserted again. That cuts them here.
        auto upper = active_edges_.lower_bound(event);
        for (; upper != active_edges_.end() && IsLower::side(*upper, event) == 0; upper = active_edges_.erase(upper)) {
            if (upper->piece != no_piece) incident_.push_back({upper->piece, !upper->runs_forward()});
            if (upper->edge->last != event) outgoing_.push_back({.edge = upper->edge, .above = {}});
        }
        // On the left of the event, counterclockwise is from top to bottom.
        std::reverse(incident_.begin(), incident_.end());
        for (; !upcoming_.empty() && upcoming_[0].first == event; upcoming_ = upcoming_.subspan(1)) {
            outgoing_.push_back({.edge = upcoming_.data(), .above = {}});
        }
        std::sort(outgoing_.begin(), outgoing_.end(), IsLower{&event_});

        const ActiveEdge* below = upper != active_edges_.begin() ? &*std::prev(upper) : nullptr;
        const ActiveEdge* above = upper != active_edges_.end() ? &*upper : nullptr;
        if (const std::optional<Error> error = update_windings(below != nullptr ? *below : ActiveEdge{})) return error;
        link_incident_pieces();
        for (const ActiveEdge& active : outgoing_) active_edges_.insert(upper, active);

        // Only edges that have just become neighbors need a test.
        if (outgoing_.empty()) return find_crossing(below, above);
        if (const std::optional<Error> error = find_crossing(below, outgoing_.data())) return error;
        return find_crossing(&outgoing_.back(), above);
    }

    /// Counts the winding up through the edges that leave the event, a bundle of coincident ones at a time.
    std::optional<Error> update_windings(const ActiveEdge& below) {
        Winding winding = below.above;
        std::uint32_t floor = below.floor;
        for (std::size_t begin = 0, end = 1; begin < outgoing_.size(); begin = end++) {
            while (end < outgoing_.size() && IsLower::side(outgoing_[begin], outgoing_[end].edge->last) == 0) ++end;
            const std::span<ActiveEdge> bundle(outgoing_.data() + begin, end - begin);
            if (bundle.size() > max_coincident) {
                return Error(ErrorCode::SelfIntersection, "too many edges lie on edge {}", bundle[0].edge->part);
            }
            const bool was_solid = is_solid(winding);
            for (ActiveEdge& active : bundle) active.above = winding = winding + active.edge->step;
            if (rule_ == nullptr && !winding_error_)
                winding_error_ = find_bad_winding(winding, bundle.back().edge->part);
            if (is_solid(winding) != was_solid) floor = start_piece(bundle, !was_solid, floor);
            for (ActiveEdge& active : bundle) active.floor = floor;
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_solid(const Winding& winding) const {
        return rule_ != nullptr ? rule_(winding) : winding.is_solid();
    }

    static std::optional<Error> find_bad_winding(const Winding& winding, std::uint32_t part) {
        if (winding.outline < 0 || winding.outline > 1) {
            return Error(ErrorCode::SelfIntersection, "the outline crosses itself at a vertex on edge {}", part);
        }
        if (winding.holes < 0) {
            return Error(ErrorCode::SelfIntersection, "a hole crosses itself at a vertex on edge {}", part);
        }
        if (winding.holes > 1) return Error(ErrorCode::BadHole, "two holes overlap beside edge {}", part);
        if (winding.holes > winding.outline) {
            return Error(ErrorCode::BadHole, "a hole is outside the outline beside edge {}", part);
        }
        return std::nullopt;
    }

    /// The first edge that runs in the boundary's direction stands for the bundle, or else its first edge. Takes the
    /// floor beneath the bundle, and returns the one above it.
    std::uint32_t start_piece(std::span<ActiveEdge> bundle, bool forward, std::uint32_t floor) {
        const auto along = std::find_if(bundle.begin(), bundle.end(), [&](const ActiveEdge& active) {
            return active.edge->step.is_solid() == forward;
        });
        ActiveEdge& active = along != bundle.end() ? *along : bundle[0];
        active.piece = static_cast<std::uint32_t>(pieces_.size());
        pieces_.push_back({.part = active.edge->part, .floor = forward ? active.piece : floor});
        incident_.push_back({active.piece, forward});
        return forward ? active.piece : no_piece;
    }

    /// Around an event, pieces alternately leave and arrive. The two that bound one wedge of solid are joined.
    void link_incident_pieces() {
        for (std::size_t i = 0; i < incident_.size(); ++i) {
            BoundaryPiece<T>& piece = pieces_[incident_[i].piece];
            if (incident_[i].leaves) piece.start = event_;
            else piece.next = incident_[(i > 0 ? i : incident_.size()) - 1].piece;
        }
    }

    static std::optional<Error> find_crossing(const ActiveEdge* a, const ActiveEdge* b) {
        if (a == nullptr || b == nullptr) return std::nullopt;
        if (!segments_cross(a->edge->first, a->edge->last, b->edge->first, b->edge->last)) return std::nullopt;
        const auto [low, high] = std::minmax(a->edge->part, b->edge->part);
        return Error(ErrorCode::SelfIntersection, "edge {} crosses edge {}", low, high);
    }

    SolidRule rule_;
    std::span<const SweepEdge<T>> upcoming_;
    Vec<2, T> event_{};
    NodePool pool_;
    PooledSet<ActiveEdge, IsLower> active_edges_;
    Array<ActiveEdge> outgoing_;     ///< The edges that leave the event, from bottom to top.
    Array<IncidentPiece> incident_;  ///< The pieces that meet at the event, counterclockwise.
    Array<BoundaryPiece<T>> pieces_;
    std::optional<Error> winding_error_;
};

}  // namespace GRAZE_NAMESPACE::detail
