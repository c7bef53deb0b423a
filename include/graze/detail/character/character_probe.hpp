#pragma once

// The casts and overlap tests of a character against all that is round it.

#include <algorithm>
#include <graze/detail/character/part_cast.hpp>
#include <graze/detail/core/ascending.hpp>
#include <graze/detail/queries/point_queries.hpp>
#include <graze/detail/queries/sweep.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What a cast has run into.
template <int N, Scalar T>
struct CharacterTouch {
    WorldHit<N, T> hit{};
    Vec<N, T> position{};  ///< Where the character stops.
    T gap{};
    T tolerance{};
    bool is_face = false;
    Polar<N, T> sidestep{{}, unbounded<T>};  ///< If it was asked for: a shift across the path that clears that part.
};

/// When a cast also finds the way past what it has met.
enum class Sidestep : std::uint8_t { Never, AtWalls, Always };

/// Which parts a cast meets, and what else it finds out.
template <Scalar T>
struct CastRules {
    T gap{};
    Sidestep sidestep = Sidestep::Never;
    ColliderPredicate chosen{};
    bool passes_solids = false;
    bool passes_moved = false;
    bool passes_overlaps = false;  ///< The parts that it starts inside.
    std::span<const std::uint32_t> passed_materials{};
};

template <int N, Scalar T>
class CharacterProbe {
public:
    using V = Vec<N, T>;
    using Touch = CharacterTouch<N, T>;
    using Found = std::optional<WorldHit<N, T>>;

    CharacterProbe(const CharacterScene<N, T>& scene, CharacterShape<N, T>& shape,
                   const CharacterOptions<N, T>& options, const Aabb<N, T>& halo)
        : scene_(scene),
          shape_(shape),
          level_(math::max(math::cos(options.max_slope) - slope_slack, least_rise)),
          one_way_layers_(options.one_way_layers),
          since_(options.state.clock),
          drops_through_(options.drops_through),
          nearby_(scene, shape, options.one_way_layers, options.state.clock, halo) {}

    [[nodiscard]] const CharacterScene<N, T>& scene() const { return scene_; }
    [[nodiscard]] const CharacterShape<N, T>& shape() const { return shape_; }

    /// The cosine of the steepest ground.
    [[nodiscard]] T level() const { return level_; }
    [[nodiscard]] bool is_level(const V& normal) const { return math::dot(normal, shape_.up) >= level_; }
    [[nodiscard]] bool faces_up(const V& normal) const { return math::dot(normal, shape_.up) >= least_rise; }

    [[nodiscard]] bool may_be_one_way(const SeenCollider<N, T>& collider) const {
        return (collider.layers & one_way_layers_) != 0 ||
               !ShapeTraits<AnyShape<N, T>>::is_of_convex_type(*collider.shape);
    }

    /// The first thing in the way.
    [[nodiscard]] GRAZE_NOINLINE std::optional<Touch> cast(const V& from, const V& motion, const CastRules<T>& rules) {
        const Aabb<N, T> start = shape_.box_at(from);
        const Aabb<N, T> swept = start.merged(shape_.box_at(from + motion)).padded(rules.gap);
        const Question question{{shape_, from, motion, rules.gap}, rules, swept, from, math::length(motion)};
        std::optional<Touch> best;
        const auto use = [&](Batch parts) {
            cast_among(question, parts, nearby_.reached(from, motion, rules.gap), best);
            return best ? math::min(best->hit.t + question.slack(best->tolerance), T(1)) : T(1);
        };
        constexpr T max_lengths_in_bounds = T(4);
        if (question.length <= shape_.length * max_lengths_in_bounds)
            nearby_.within(with_tolerance(swept), [&](Batch parts) { use(parts); });
        else nearby_.along(with_tolerance(start, rules.gap), motion, use);
        if (!overlapped_.empty() && !rules.passes_solids) cast_out_of_overlaps(question, motion, best);
        return best;
    }

    /// Until the next call, casts may lead out of the colliders that it overlaps here. False if there are none.
    bool note_overlaps(const V& position) {
        overlapped_.clear();
        const auto add = [&](ColliderId id) {
            if (!overlapped_.full() && !is_overlapped(id)) overlapped_.push_back(id);
        };
        const PartCast<N, T> at_rest(shape_, position, {}, T(0));
        const Aabb<N, T> box = shape_.box_at(position);
        const auto use = [&](Batch parts) {
            for (PartBits reached = nearby_.reached(position, {}, T(0)); reached != 0;) {
                const NearPart<N, T>& part = parts[pop_lane(reached)];
                if (part.box.intersects(box) && !part.is_one_way && !is_overlapped(part.collider) &&
                    !is_behind_front(part, position) && at_rest.starts_inside(part))
                    add(part.collider);
            }
        };
        nearby_.around(box, box.center(), use, add);
        return !overlapped_.empty();
    }

    [[nodiscard]] bool is_overlapped(ColliderId id) const {
        return std::find(overlapped_.begin(), overlapped_.end(), id) != overlapped_.end();
    }

    /// The way out of the deepest overlap that was noted here. A solver's body may lean `give` deep into it.
    [[nodiscard]] Found deepest_overlap(const V& position, T give) const {
        Found deepest;
        for_each_overlapped(shape_.box_at(position), [&](const SeenCollider<N, T>& collider) {
            const auto contact = deepest_part_contact<N, T>(at(position), collider.proxy(), T(0), Merging::AtStart);
            if (!contact) return;
            WorldHit<N, T> hit = credited(hit_at_start(*contact), collider);
            const T allowed = collider.is_dynamic ? give : shape_.rounding_along(hit.normal);
            if (hit.started_inside && hit.depth > allowed && (!deepest || hit.depth > deepest->depth)) deepest = hit;
        });
        return deepest;
    }

    /// The normal of a solid part that it touches, within rounding.
    [[nodiscard]] std::optional<V> touched_normal(const V& position) {
        const PartCast<N, T> at_rest(shape_, position, {}, T(0));
        const Aabb<N, T> box = shape_.box_at(position).padded(shape_.rounding);
        std::optional<V> normal;
        nearby_.within(box, [&](Batch parts) {
            for (PartBits reached = nearby_.reached(position, {}, T(0)); reached != 0;) {
                const NearPart<N, T>& part = parts[pop_lane(reached)];
                if (!normal && part.box.intersects(box) && !part.is_one_way && !is_overlapped(part.collider) &&
                    !is_behind_front(part, position))
                    normal = at_rest.starts_within(part, T(1));
            }
        });
        return normal;
    }

    /// A short ray straight down.
    [[nodiscard]] std::optional<Hit<N, T>> look_down(const V& origin, T length) {
        Ray<N, T> ray{origin, -shape_.up, length};
        const Aabb<N, T> box = with_tolerance(Aabb<N, T>{origin, origin}.merged(ray.at(length)));
        std::optional<Hit<N, T>> first;
        nearby_.within(box, [&](Batch parts) {
            for (const NearPart<N, T>& part : parts) {
                if (!part.box.intersects(box)) continue;
                const std::optional<Hit<N, T>> hit = raycast_convex(ray, part.proxy);
                if (!hit || (part.is_one_way && hit->started_inside) || (part.is_one_sided && hit->back_face)) continue;
                first = hit;
                ray.max_t = hit->t;
            }
        });
        return first;
    }

    [[nodiscard]] ShapeProxy<N, T> at(const V& position) const {
        ConvexProxy<N, T> proxy = shape_.rounded;
        proxy.origin += position;
        return proxy;
    }

private:
    using Batch = NearbyParts<N, T>::Batch;
    using Verdict = PartCast<N, T>::Verdict;

    /// What faces up by less than this is a wall, whatever the slope limit.
    static constexpr T least_rise = constant<T>(0.02);
    /// A ramp that was built at the limit is ground, however it was rounded.
    static constexpr T slope_slack = constant<T>(1e-4);

    struct Question {
        PartCast<N, T> cast;
        const CastRules<T>& rules;
        Aabb<N, T> swept;
        V from;
        T length;

        /// Hits that are no further apart in time are a tie.
        [[nodiscard]] T slack(T tolerance) const {
            return length > tolerance * T(2) ? tolerance * T(2) / length : T(1);
        }
    };

    [[nodiscard]] GRAZE_INLINE bool is_behind_front(const NearPart<N, T>& part, const V& position) const {
        return part.is_one_sided && middle_height(shape_.rounded, part.proxy.origin - position, part.front) < T(0);
    }

    [[nodiscard]] GRAZE_INLINE bool meets(const Question& question, const NearPart<N, T>& part) const {
        const CastRules<T>& rules = question.rules;
        const auto& materials = rules.passed_materials;
        return part.box.intersects(question.swept) &&
               std::find(materials.begin(), materials.end(), part.material) == materials.end() &&
               (part.is_one_way ? !drops_through_ || is_gate(part)
                                : !(rules.passes_solids || is_overlapped(part.collider))) &&
               !(rules.passes_moved && part.has_moved) && (!rules.chosen || rules.chosen(part.collider)) &&
               !is_behind_front(part, question.from) && !(rules.passes_overlaps && question.cast.starts_inside(part));
    }

    /// Faces come first, since their hits are cheap and rule out the internal edges behind them.
    void cast_among(const Question& question, Batch parts, PartBits reached, std::optional<Touch>& best) {
        const NearPart<N, T>* struck = nullptr;
        PartTouch<N, T> first;
        if (best) first = {best->hit.t, best->hit.normal, {}, best->gap, best->tolerance, best->is_face};
        const auto offer = [&](const NearPart<N, T>& part, const PartTouch<N, T>& touch) {
            if ((struck != nullptr || best) && !precedes(question, touch, first)) return;
            first = touch;
            struck = &part;
        };
        InlineVector<std::pair<T, const NearPart<N, T>*>, NearbyParts<N, T>::capacity> undecided;
        while (reached != 0) {
            const NearPart<N, T>& part = parts[pop_lane(reached)];
            if (!meets(question, part)) continue;
            PartTouch<N, T> touch;
            const Verdict verdict = part.is_one_way ? Verdict::Undecided : question.cast.by_faces(part, touch);
            if (verdict == Verdict::Hit) offer(part, touch);
            else if (verdict == Verdict::Undecided) undecided.push_back({touch.t, &part});
        }
        std::sort(undecided.begin(), undecided.end(), Ascending{});
        for (const auto& [earliest, part] : undecided) {
            T limit(1);
            if (struck != nullptr || best) {
                const T slack = question.slack(first.tolerance);
                limit = first.is_face ? first.t - slack : math::min(first.t + slack, T(1));
            }
            if (earliest > limit) break;
            const bool meets_sole = part->is_one_way && !is_gate(*part);
            const auto touch =
                question.cast.advance(meets_sole ? shape_.sole() : shape_.rounded, *part, earliest, limit);
            if (touch && (!part->is_one_way || holds(*part, *touch))) offer(*part, *touch);
        }
        if (struck != nullptr) report(question, *struck, first, best.emplace());
    }

    [[nodiscard]] static bool precedes(const Question& question, const PartTouch<N, T>& a, const PartTouch<N, T>& b) {
        if (math::abs(a.t - b.t) > question.slack(math::min(a.tolerance, b.tolerance))) return a.t < b.t;
        return a.is_face != b.is_face ? a.is_face : std::pair(a.t, a.gap) < std::pair(b.t, b.gap);
    }

    /// Whether it is a one-way tile that is turned so as to be no floor.
    [[nodiscard]] bool is_gate(const NearPart<N, T>& part) const {
        return part.solid_side != V{} && !is_level(part.solid_side);
    }

    /// Whether a one-way part was met from the side on which it is solid.
    [[nodiscard]] bool holds(const NearPart<N, T>& part, const PartTouch<N, T>& touch) const {
        constexpr T cos_45_degrees = constant<T>(0.7);
        return (is_gate(part) ? math::dot(touch.normal, part.solid_side) >= cos_45_degrees : is_level(touch.normal)) &&
               touch.gap >= -shape_.skin - touch.tolerance * PartCast<N, T>::overlap_tolerances;
    }

    void report(const Question& question, const NearPart<N, T>& part, const PartTouch<N, T>& touch,
                Touch& result) const {
        WorldHit<N, T>& hit = result.hit;
        set_parts(hit, {}, {.index = part.index, .material = part.material, .inner = part.inner});
        hit.t = touch.t;
        hit.point = touch.point;
        hit.normal = touch.normal;
        hit.back_face = math::dot(part.front, touch.normal) < T(0);
        hit.collider = part.collider;
        hit.user = part.user;
        result.position = question.cast.end_at(part, touch);
        result.gap = touch.gap;
        result.tolerance = touch.tolerance;
        result.is_face = touch.is_face;

        using enum Sidestep;
        const Sidestep wanted = question.rules.sidestep;
        const bool is_round_on_face = touch.is_face && shape_.rounded.kind <= CoreKind::Segment;
        if (wanted != Never && (wanted == Always || !is_level(touch.normal)) && !is_round_on_face && !part.is_one_way &&
            part.proxy.kind != CoreKind::HalfSpace)
            result.sidestep = question.cast.sidestep(part, touch);
    }

    void for_each_overlapped(const Aabb<N, T>& box, SeenVisitor<N, T> visit) const {
        scene_.for_each_near(with_tolerance(box), since_, [&](const SeenCollider<N, T>& collider) {
            if (is_overlapped(collider.id)) visit(collider);
        });
    }

    /// From inside a shape, only the whole of it tells which of its faces are real. Each is swept alone, since a sweep
    /// passes whatever is buried in the surface that it has sunk into.
    GRAZE_NOINLINE void cast_out_of_overlaps(const Question& question, const V& motion,
                                             std::optional<Touch>& best) const {
        const CastRules<T>& rules = question.rules;
        for_each_overlapped(question.swept, [&](const SeenCollider<N, T>& collider) {
            if ((rules.chosen && !rules.chosen(collider.id)) || (rules.passes_moved && collider.start)) return;
            const auto found = sweep_proxies<N, T>(at(question.from), motion, collider.proxy(), {rules.gap, true});
            if (!found || (best && best->hit.t <= found->t)) return;
            const WorldHit<N, T> hit = credited(*found, collider);
            const auto& materials = rules.passed_materials;
            if (std::find(materials.begin(), materials.end(), hit.material) != materials.end()) return;
            best = Touch{hit, question.from + motion * hit.t, hit.started_inside ? -hit.depth : rules.gap,
                         shape_.rounding_along(hit.normal)};
        });
    }

    [[nodiscard]] static WorldHit<N, T> credited(const Hit<N, T>& hit, const SeenCollider<N, T>& collider) {
        WorldHit<N, T> result{hit, collider.id, collider.user};
        fill_materials(result, 0, collider.material);
        return result;
    }

    const CharacterScene<N, T>& scene_;
    CharacterShape<N, T>& shape_;
    T level_;
    std::uint64_t one_way_layers_;
    MoveClock since_;
    bool drops_through_;
    InlineVector<ColliderId, 8> overlapped_;
    NearbyParts<N, T> nearby_;
};

}  // namespace GRAZE_NAMESPACE::detail
