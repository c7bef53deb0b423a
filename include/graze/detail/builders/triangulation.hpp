#pragma once

// Triangulates a polygon with holes in one sweep, in O(n log n). See Hertel and Mehlhorn, "Fast Triangulation of Simple
// Polygons" (1983).
//
// The sweep line crosses the solid in intervals, each between a floor edge and a ceiling edge. An interval keeps the
// two reflex chains that lead back from its latest vertex and still lack triangles. A new vertex is joined to as much
// of them as it sees. Vertices are classified by their edges, as in a decomposition into monotone polygons:
//
//       /##      ##\       ###/      \###      ######       __o__
//      o###      ###o      ##o        o##      __o__        #####       #: solid
//       \##      ##/       ###\      /###
//      Start      End      Split     Merge     Floor       Ceiling

#include <algorithm>
#include <array>
#include <graze/detail/builders/polygon_boundary.hpp>
#include <graze/detail/core/node_pool.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// Triangles between the corners of a polygon. Where rings touch, each wedge of solid has a vertex of its own.
template <Scalar T>
struct Triangulation {
    Array<Vec<2, T>> vertices;
    Array<std::uint32_t> corners;  ///< Three for each triangle, counterclockwise. None is without area.
};

/// All predicates are exact.
template <Scalar T>
class Triangulator {
public:
    /// Points where the boundary runs straight on are left out, and make no difference.
    [[nodiscard]] static Triangulation<T> run(const PolygonBoundary<T>& boundary, std::pmr::memory_resource* memory) {
        Triangulator sweep(memory);
        sweep.create_events(boundary);
        for (std::uint32_t vertex = 0; vertex < sweep.events_.size(); ++vertex) sweep.advance_to(vertex);
        return std::move(sweep.result_);
    }

private:
    static constexpr std::uint32_t no_link = UINT32_MAX;

    /// Events at the same position are handled in this order, so that intervals close before others open.
    enum class Kind : std::uint8_t { End, Merge, Floor, Ceiling, Split, Start };

    struct Event {
        Kind kind = Kind::End;
        std::uint32_t before = 0;
        std::uint32_t after = 0;
    };

    struct Link {
        std::uint32_t vertex = 0;
        std::uint32_t next = no_link;
    };

    /// Between a floor and a ceiling. Both are edges, named by the vertex at which they start along their ring.
    struct Interval {
        std::uint32_t below = no_link;
        std::uint32_t above = no_link;
        std::uint32_t floor = 0;
        std::uint32_t ceiling = 0;
    };

    /// Orders floors, which never cross, from bottom to top.
    struct IsLower {
        using is_transparent = void;
        const Triangulator* sweep;

        [[nodiscard]] int side(std::uint32_t floor, const Vec<2, T>& point) const {
            return orientation(sweep->position(floor), sweep->position(sweep->events_[floor].after), point);
        }
        [[nodiscard]] int side_of_later(std::uint32_t floor, std::uint32_t later) const {
            const int start = side(floor, sweep->position(later));
            return start != 0 ? start : side(floor, sweep->position(sweep->events_[later].after));
        }
        bool operator()(std::uint32_t floor, const Vec<2, T>& point) const { return side(floor, point) > 0; }
        bool operator()(std::uint32_t a, std::uint32_t b) const {
            return a < b ? side_of_later(a, b) > 0 : side_of_later(b, a) < 0;
        }
    };

    explicit Triangulator(std::pmr::memory_resource* memory)
        : result_{Array<Vec<2, T>>(memory), Array<std::uint32_t>(memory)},
          events_(memory),
          links_(memory),
          intervals_(memory),
          floor_under_(memory),
          pool_(memory),
          floors_(IsLower{this}, &pool_) {}

    [[nodiscard]] const Vec<2, T>& position(std::uint32_t vertex) const { return result_.vertices[vertex]; }

    static Kind kind_of(const Vec<2, T>& before, const Vec<2, T>& point, const Vec<2, T>& after) {
        const bool arrives = sweeps_before(before, point);
        if (arrives == sweeps_before(point, after)) return arrives ? Kind::Floor : Kind::Ceiling;
        if (orientation(before, point, after) > 0) return arrives ? Kind::End : Kind::Start;
        return arrives ? Kind::Merge : Kind::Split;
    }

    /// Numbers the corners in the order of the sweep.
    void create_events(const PolygonBoundary<T>& boundary) {
        const Array<Vec<2, T>>& points = boundary.vertices;
        Array<std::pair<Kind, std::uint32_t>> order(events_.memory());
        for (std::uint32_t i = 0; i < points.size(); ++i) {
            const Vec<2, T>& before = points[boundary.edges[i].before];
            if (orientation(before, points[i], boundary.end_of(i)) == 0) continue;
            order.push_back({kind_of(before, points[i], boundary.end_of(i)), i});
        }
        std::sort(order.begin(), order.end(), [&](const auto& a, const auto& b) {
            return points[a.second] != points[b.second] ? sweeps_before(points[a.second], points[b.second]) : a < b;
        });

        Array<std::uint32_t> number(points.size(), no_link, events_.memory());
        for (std::uint32_t vertex = 0; vertex < order.size(); ++vertex) number[order[vertex].second] = vertex;
        events_.resize(order.size());
        for (std::uint32_t vertex = 0; vertex < order.size(); ++vertex) {
            std::uint32_t next = boundary.edges[order[vertex].second].end;
            while (number[next] == no_link) next = boundary.edges[next].end;
            result_.vertices.push_back(points[order[vertex].second]);
            events_[vertex].kind = order[vertex].first;
            events_[vertex].after = number[next];
            events_[number[next]].before = vertex;
        }
        intervals_.resize(order.size());
        floor_under_.resize(order.size());
    }

    void advance_to(std::uint32_t vertex) {
        const Event event = events_[vertex];
        const std::uint32_t new_chain = push(vertex, no_link);
        if (event.kind == Kind::Start) {
            open({new_chain, new_chain, vertex, event.before});
        } else if (event.kind == Kind::Split) {
            // Only a split vertex has no edge that leads to its interval, so only it needs a search.
            const Interval old = extend(*std::prev(floors_.lower_bound(position(vertex))), vertex);
            keep({old.below, new_chain, old.floor, event.before});
            open({new_chain, old.above, vertex, old.ceiling});
        } else if (event.kind == Kind::Ceiling) {
            const Interval old = extend(floor_under_[vertex], vertex);
            keep({old.below, new_chain, old.floor, event.before});
        } else {
            const Interval old = extend(event.before, vertex);
            floors_.erase(event.before);
            if (event.kind == Kind::Floor) open({new_chain, old.above, vertex, old.ceiling});
            if (event.kind != Kind::Merge) return;
            const Interval lower = extend(floor_under_[vertex], vertex);
            keep({lower.below, old.above, lower.floor, old.ceiling});
        }
    }

    void keep(const Interval& interval) {
        intervals_[interval.floor] = interval;
        floor_under_[interval.ceiling] = interval.floor;
    }

    void open(const Interval& interval) {
        keep(interval);
        floors_.insert(interval.floor);
    }

    std::uint32_t push(std::uint32_t vertex, std::uint32_t next) {
        links_.push_back({vertex, next});
        return static_cast<std::uint32_t>(links_.size() - 1);
    }

    /// The interval above `floor`, after joining `vertex` to as much of both chains as it sees.
    Interval extend(std::uint32_t floor, std::uint32_t vertex) {
        const auto fan = [&](std::uint32_t link, bool upwards) {
            for (; links_[link].next != no_link; link = links_[link].next) {
                std::array triangle{links_[link].vertex, vertex, links_[links_[link].next].vertex};
                if (!upwards) std::swap(triangle[0], triangle[2]);
                // The chain is reflex, so once one triangle is inverted or flat, the vertex sees no more of it.
                if (orientation(position(triangle[0]), position(vertex), position(triangle[2])) <= 0) break;
                result_.corners.append(triangle);
            }
            return push(vertex, link);
        };
        Interval interval = intervals_[floor];
        interval.below = fan(interval.below, false);
        interval.above = fan(interval.above, true);
        return interval;
    }

    Triangulation<T> result_;
    Array<Event> events_;
    Array<Link> links_;
    Array<Interval> intervals_;         ///< By floor.
    Array<std::uint32_t> floor_under_;  ///< By ceiling.
    NodePool pool_;
    PooledSet<std::uint32_t, IsLower> floors_;
};

}  // namespace GRAZE_NAMESPACE::detail
