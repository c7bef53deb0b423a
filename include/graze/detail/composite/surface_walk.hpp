#pragma once

// Collides each part of a body with the parts of a surface near it. Where both have parts, a normal must lead out of
// both.

#include <graze/detail/composite/box_floor.hpp>
#include <graze/detail/composite/manifold_set.hpp>
#include <graze/detail/composite/occlusion.hpp>
#include <graze/detail/composite/part_collider.hpp>
#include <graze/detail/composite/part_pairs.hpp>
#include <graze/detail/composite/part_raycast.hpp>
#include <graze/detail/composite/resting_contacts.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The inside of one shape of parts, with a part of another in it.
template <int N, Scalar T>
struct Interior {
    Vec<N, T> point;  ///< Of the plane where it ends.
    Vec<N, T> normal;
    T depth;
    T tolerance;
    PartLabel on_solid;
    PartLabel on_held;
    bool is_of_body = false;
    bool goes_in = false;  ///< The part does more than touch it.

    /// It is made only when needed, since a manifold would take ten times the stack.
    [[nodiscard]] GRAZE_INLINE PartManifold<N, T> exit() const {
        auto result = PartManifold<N, T>::exit_at(point, normal, depth, tolerance);
        result.on_surface = on_solid;
        result.on_body = on_held;
        return result;
    }
};

template <int N, Scalar T>
class SurfaceWalk {
public:
    using ManifoldVisitor = PartManifoldVisitor<N, T>;

    /// As `ManifoldSet::touches_plane`.
    using PlaneTest = FunctionRef<bool(const PartLabel&, const Vec<N, T>&, const Vec<N, T>&, T)>;

    /// `is_outside` says that the surface is known to pierce no part of the body.
    SurfaceWalk(const ShapeProxy<N, T>& surface, const ShapeProxy<N, T>& body, T margin, const MergeRule<T>& rule,
                bool is_outside)
        : surface_(surface),
          body_(body),
          margin_(margin),
          rule_(rule),
          surface_size_(own_size(surface)),
          is_outside_(is_outside) {}

    /// Hands out the manifold of each pair of parts, but no crossing of a plane that `is_known`.
    void run(PlaneTest is_known, ManifoldVisitor visit) {
        if constexpr (N == 3 && std::floating_point<T>) {
            if (NearBoxes<T>::serves(surface_)) {
                if (NearBoxes<T>::serves(body_)) return run_on_compound(is_known, visit);
                if (body_.is_convex() && try_boxes(body_.convex, is_known, visit)) return;
            }
            if (body_.is_convex() && RestingContacts<T>::serves(body_.convex)) return run_in_batches(is_known, visit);
        }
        std::optional<PartLabel> current;
        search_part_pairs(body_, surface_, {}, margin_, [&](const Part<N, T>& of_body, const Part<N, T>& of_surface) {
            if (of_body.interior || of_surface.interior) {
                note_interior(of_surface, of_body, visit);
                return T(0);
            }
            if (!current || !current->is_same_part(of_body.label)) intrude_with(of_body.proxy);
            current = of_body.label;
            intruder_.proxy = &of_body.proxy;
            collide(of_surface, of_body, is_known, visit);
            return T(0);
        });
    }

    [[nodiscard]] bool has_touched() const { return has_touched_; }

    /// Asks leave to go against the shortest way out of a pair of parts, which is right only if the body has gone
    /// through.
    [[nodiscard]] bool may_overrule() { return has_overruled_ = !is_outside_; }
    [[nodiscard]] bool has_overruled() const { return has_overruled_; }

    [[nodiscard]] IncidentFace<N, T>& incident() { return intruder_.incident; }
    [[nodiscard]] const std::optional<Interior<N, T>>& interior() const { return interior_; }

    /// A part of the surface that holds the body, and has no face to push it through.
    struct Burial {
        Vec<N, T> point;
        Mat<N, T> axes;
    };
    [[nodiscard]] const std::optional<Burial>& burial() const { return burial_; }

private:
    GRAZE_INLINE void intrude_with(const ConvexProxy<N, T>& of_body) {
        intruder_.reset(of_body, body_);
        intruder_.lies_on_ground = intruder_.size < surface_size_;
    }

    GRAZE_NOINLINE void run_on_compound(PlaneTest is_known, ManifoldVisitor visit) {
        search_parts(body_, search_around_whole(surface_, {}, margin_), [&](const Part<N, T>& of_body) {
            if (try_boxes(of_body, is_known, visit)) return T(0);
            intrude_with(of_body.proxy);
            search_parts(surface_, search_around(of_body, surface_, {}, margin_), [&](const Part<N, T>& of_surface) {
                collide(of_surface, of_body, is_known, visit);
                return T(0);
            });
            return T(0);
        });
    }

    /// False, with nothing visited, unless the part is a box that is near only a few others.
    GRAZE_NOINLINE bool try_boxes(const Part<N, T>& of_body, PlaneTest is_known, ManifoldVisitor visit) {
        if (!is_plain_box(of_body)) return false;
        NearBoxes<T> boxes(surface_.composite, of_body.proxy, margin_);
        if (!boxes.gather()) return false;
        if (boxes.all().empty()) return true;
        if (math::max_component(of_body.proxy.half_extents) < surface_size_ &&
            BoxFloor<T>::settle(boxes.all(), of_body, body_.is_convex(), margin_, rule_, visit)) {
            has_touched_ = true;
        } else {
            intrude_with(of_body.proxy);
            for (const NearBox<T>& box : boxes.all()) collide(box.part, of_body, is_known, visit);
        }
        return true;
    }

    GRAZE_NOINLINE void run_in_batches(PlaneTest is_known, ManifoldVisitor visit) {
        const Part<N, T> of_body(body_.convex);
        intrude_with(body_.convex);
        FacetBatch<T> batch;
        const auto flush = [&] {
            const auto visit_resting = [&](const PartManifold<N, T>& manifold) {
                has_touched_ = true;
                visit(manifold);
            };
            FacetBits left = batch.all();
            if (left != 0 && intruder_.lies_on_ground)
                left &= ~RestingContacts<T>::settle(batch, intruder_, margin_, rule_, visit_resting);
            // The search has kept to the very shape of a capsule.
            if (left != 0 && body_.convex.kind != CoreKind::Segment)
                left = batch.within_reach(left, body_.convex, intruder_.center, margin_);
            while (left != 0) collide(batch.part(pop_lane(left)), of_body, is_known, visit);
            batch.clear();
        };
        search_parts(surface_, search_around(of_body, surface_, {}, margin_), [&](const Part<N, T>& of_surface) {
            if (FacetBatch<T>::takes(of_surface)) batch.add(of_surface);
            else if (of_surface.interior) note_interior(of_surface, of_body, visit);
            else collide(of_surface, of_body, is_known, visit);
            if (batch.full()) flush();
            return T(0);
        });
        flush();
    }

    GRAZE_NOINLINE void collide(const Part<N, T>& of_surface, const Part<N, T>& of_body, PlaneTest is_known,
                                ManifoldVisitor visit) {
        if (lets_pass(of_body, of_surface.proxy)) return;
        const std::uint32_t key = pair_key(of_surface.label, of_body.label);
        if (is_one_way(of_body)) return collide_one_way_body(of_surface, of_body, key, visit);
        PartCollider<N, T> collider(surface_, of_surface, intruder_, margin_, key);
        collider.collide([&](const FacetSpan<N, T>& span) {
            const bool to_back =
                body_.is_convex() ? is_behind_surface(of_surface, span) : choose_back(of_surface, of_body, span);
            return to_back == span.is_behind() || !keeps_own_side(of_surface, of_body.proxy, span) ? to_back : !to_back;
        });
        if (collider.may_cross() &&
            !is_known(of_body.label, collider.face_point(), collider.face_normal(), collider.tolerance()))
            collider.add_crossing();
        has_touched_ = has_touched_ || (!is_one_way(of_surface) && (collider.has_touched() || collider.manifold()));
        if (std::optional<PartManifold<N, T>>& manifold = collider.manifold()) {
            if (!body_.is_convex() && !judge_on_body(of_surface, of_body, key, *manifold)) return;
            manifold->on_surface = of_surface.label;
            manifold->on_body = of_body.label;
            visit(*manifold);
        } else if (collider.is_buried() && !burial_) {
            const ConvexProxy<N, T>& part = of_surface.proxy;
            burial_ = {closest_features(part, of_body.proxy, unbounded<T>).point_b,
                       part.rigid ? part.axes : Mat<N, T>(T(1))};
        }
    }

    /// The tile sets the normal, even where its grid is the smaller shape.
    GRAZE_NOINLINE void collide_one_way_body(const Part<N, T>& of_surface, const Part<N, T>& tile, std::uint32_t key,
                                             ManifoldVisitor visit) const {
        if (is_one_way(of_surface) || lets_pass(of_surface, tile.proxy)) return;
        Intruder<N, T> intruder;
        intruder.reset(of_surface.proxy, surface_);
        PartCollider<N, T> collider(body_, tile, intruder, margin_, key);
        collider.collide([](const FacetSpan<N, T>& span) { return span.is_behind(); });
        std::optional<PartManifold<N, T>>& manifold = collider.manifold();
        if (!manifold || !keep_outer_points(surface_, of_surface, *manifold)) return;
        manifold->flip();
        manifold->on_surface = of_surface.label;
        manifold->on_body = tile.label;
        visit(*manifold);
    }

    /// A shape of parts that is halfway through a one-way tile does not hang by an inner face. Nor does a small one
    /// stand on the top end of a side, which would oust a true support from the merged manifold. False if the first
    /// point is inner.
    [[nodiscard]] static bool keep_outer_points(const ShapeProxy<N, T>& rider, const Part<N, T>& part,
                                                PartManifold<N, T>& manifold) {
        const auto points = manifold.points;
        manifold.points.clear();
        for (const ClipPoint<N, T>& point : points) {
            if (exposure_of(rider, part, point.position, -manifold.normal, manifold.tolerance) != Exposure::Buried)
                manifold.points.push_back(point);
            else if (manifold.points.empty()) return false;
        }
        return true;
    }

    /// The plane of a facet that is some way off and a little tilted may pass over the middle of a thin body. The side
    /// is then that of the surface at the middle itself, or else the one to which the two parts separate.
    [[nodiscard]] GRAZE_INLINE bool is_behind_surface(const Part<N, T>& facet, const FacetSpan<N, T>& span) {
        const T doubt = intruder_.size * sin_flat<T> * T(2);
        const bool is_thin = span.high - span.low < intruder_.size * half<T>;
        return is_thin && math::abs(span.low + span.high) < doubt * T(2) ? look_for_side(facet, span, doubt)
                                                                         : span.is_behind();
    }

    [[nodiscard]] GRAZE_NOINLINE bool look_for_side(const Part<N, T>& facet, const FacetSpan<N, T>& span, T doubt) {
        const ConvexProxy<N, T>& body = body_.convex;
        if (math::abs(math::dot(span.front, middle_axis_)) <= cos_similar<T>) {
            middle_axis_ = span.front;
            under_middle_.reset();
            for (const Vec<N, T>& direction : {span.front, -span.front}) {
                const auto hit = raycast_proxy(Ray<N, T>{intruder_.center, direction, doubt * T(2)}, surface_);
                if (hit && !hit->started_inside && math::abs(math::dot(hit->normal, direction)) > cos_blunt<T> &&
                    (!under_middle_ || hit->t < under_middle_->t))
                    under_middle_ = hit;
            }
        }
        if (under_middle_) {
            const Vec<N, T> front =
                under_middle_->normal * math::copysign(T(1), math::dot(under_middle_->normal, span.front));
            return middle_height(body, under_middle_->point, front) < -span.tolerance * T(2);
        }
        const T lean = math::dot(closest_features(facet.proxy, body, unbounded<T>).normal, span.front);
        return math::abs(lean) > cos_blunt<T> ? lean < T(0) : span.is_behind();
    }

    /// Whether a part of the body next to this one passes through the facet's surface, as a leg does above its foot.
    [[nodiscard]] bool has_piercing_neighbor(const Part<N, T>& facet, const Part<N, T>& of_body,
                                             const FacetSpan<N, T>& span) const {
        const Vec<N, T> toward = span.is_behind() ? span.front : -span.front;
        const auto height = [&](const Vec<N, T>& point) { return math::dot(point - facet.proxy.origin, toward); };
        const T least_height = math::max(span.depth(span.is_behind()), T(0)) * T(2) + span.tolerance;
        const Aabb<N, T> box = bounds_of(of_body.proxy);
        const T slack = tolerance::placement(math::max_abs(box.max - box.min), math::max_abs(box.max)) * T(4);
        const auto pierces = [&](const Vec<N, T>& center) {
            const Vec<N, T> foot = center - toward * height(center);
            return raycast_proxy(Ray<N, T>{foot + toward * least_height, -toward, least_height * T(2)}, surface_)
                .has_value();
        };
        // The rays wait until the search is over, since both at once would take too much stack.
        InlineVector<Vec<N, T>, 16> centers;
        for (std::size_t tried = 0; tried == 0 || centers.full(); tried += centers.capacity()) {
            centers.clear();
            std::size_t seen = 0;
            search_parts(body_, overlapping(box.padded(slack)), [&](const Part<N, T>& other) {
                if (Vec<N, T> axis{}; other.proxy.kind != CoreKind::HalfSpace &&
                                      height(support(other.proxy, toward)) > least_height &&
                                      intersects(other.proxy, of_body.proxy, slack, axis) && seen++ >= tried)
                    centers.push_back(other.proxy.origin + core_center(other.proxy));
                return centers.full() ? stop_search<T> : T(0);
            });
            if (std::any_of(centers.begin(), centers.end(), pierces)) return true;
        }
        return false;
    }

    /// A part of a body follows the whole to its side of a facet, unless it only rests against the other side, as a
    /// hook does under a shelf.
    GRAZE_NOINLINE bool choose_back(const Part<N, T>& facet, const Part<N, T>& of_body, const FacetSpan<N, T>& span) {
        if (!body_bounds_) body_bounds_ = own_bounds(body_.composite);
        const bool own = span.is_behind();
        if (!body_bounds_) return own;
        const auto is_behind = [&](const Vec<N, T>& point) {
            return math::dot(point - facet.proxy.origin, span.front) < -span.tolerance;
        };
        // The bounds are loose, so their center tells the body's side only if it is well off the plane.
        const Vec<N, T> lean = core_support(*body_bounds_, span.front) / T(3);
        if (is_behind(body_bounds_->origin + lean) == own && is_behind(body_bounds_->origin - lean) == own) return own;
        // A facet of the body has no thickness to go by.
        const T thickness = span.high - span.low;
        const T least_extent = is_facet(of_body.proxy) ? own_size(body_) / T(4) : T(0);
        if (span.depth(own) * T(8) <= math::max(thickness, least_extent) && thickness > span.tolerance * T(2) &&
            !has_piercing_neighbor(facet, of_body, span))
            return own;
        // That costs a visit to every part, so similar normals share it.
        if (math::abs(math::dot(span.front, middle_axis_)) <= cos_similar<T>) {
            const auto [low, high] = extreme_points(body_, span.front);
            body_middle_ = math::midpoint(low, high);
            middle_axis_ = span.front;
        }
        return is_behind(body_middle_);
    }

    /// For a part that is about to be sent across a facet's plane: whether it only reaches round an edge, or into a
    /// gap.
    [[nodiscard]] GRAZE_NOINLINE bool keeps_own_side(const Part<N, T>& facet, const ConvexProxy<N, T>& part,
                                                     const FacetSpan<N, T>& span) {
        if (has_overruled_ || (is_facet(part) && part.radius == T(0))) return false;
        const Separation<N, T> raw = closest_features(facet.proxy, part, margin_);
        const T lean = math::dot(raw.normal, span.is_behind() ? -span.front : span.front);
        return raw.is_within(margin_) && lean > min_lean<T> && !may_overrule();
    }

    /// Corrects a normal that leads into the body's next part. False if the manifold is of no use.
    GRAZE_NOINLINE bool judge_on_body(const Part<N, T>& of_surface, const Part<N, T>& of_body, std::uint32_t key,
                                      PartManifold<N, T>& manifold) {
        manifold.is_body_back =
            is_facet(of_body.proxy) && math::dot(front_normal(of_body.proxy), manifold.normal) > T(0);
        if (is_one_way(of_surface)) return keep_outer_points(body_, of_body, manifold);
        if (of_surface.proxy.kind == CoreKind::HalfSpace ||
            (manifold.is_face && faces_clear_side(of_body, -manifold.normal)))
            return true;
        const Exposure exposure =
            exposure_of(body_, of_body, manifold.points[0].position, -manifold.normal, manifold.tolerance);
        manifold.is_pierced = exposure > Exposure::Grazing && manifold.depth() > manifold.tolerance;
        if (exposure == Exposure::Exposed || (manifold.is_face && exposure != Exposure::Buried)) return true;
        manifold.evidence = std::min(manifold.evidence, Evidence::Borrowed);
        return exposure == Exposure::Grazing || take_body_normal(of_surface, of_body, key, manifold);
    }

    /// Tries the pair with the roles swapped, and returns whether a manifold is left. It is a function of its own, so
    /// that the search before it does not carry its frame.
    GRAZE_NOINLINE bool take_body_normal(const Part<N, T>& of_surface, const Part<N, T>& of_body, std::uint32_t key,
                                         PartManifold<N, T>& manifold) {
        // It borrows the walk's intruder, since a second would take too much stack.
        intruder_.reset(of_surface.proxy, surface_);
        intruder_.lies_on_ground = false;
        PartCollider<N, T> collider(body_, of_body, intruder_, margin_, key);
        collider.collide([](const FacetSpan<N, T>& span) { return span.is_behind(); });
        intrude_with(of_body.proxy);
        if (std::optional<PartManifold<N, T>>& other = collider.manifold()) {
            other->flip();
            const T tilt = other->is_face && !manifold.is_face ? math::abs(other->depth()) : T(0);
            const bool is_inward = of_surface.adjacency.sides != Sides::Both &&
                                   math::dot(facet_normal(of_surface.proxy), other->normal) < -min_lean<T>;
            if (!is_inward &&
                is_behind(of_surface.proxy, other->anchor(), other->normal, other->tolerance * T(2) + tilt) &&
                exposure_of(surface_, of_surface, other->anchor(), other->normal, other->tolerance) <=
                    (manifold.is_face ? Exposure::Exposed : Exposure::Grazing)) {
                manifold = *other;
                return true;
            }
        }
        return manifold.is_face && manifold.depth() > manifold.tolerance;
    }

    GRAZE_NOINLINE void note_interior(const Part<N, T>& of_surface, const Part<N, T>& of_body, ManifoldVisitor visit) {
        const Part<N, T>& solid = of_body.interior ? of_body : of_surface;
        const Part<N, T>& held = of_body.interior ? of_surface : of_body;
        if (is_one_way(held)) return;
        const Separation<N, T> raw = closest_features(solid.proxy, held.proxy, margin_);
        if (!raw.is_within(margin_)) return;
        const Vec<N, T>& normal = solid.proxy.plane_normal();
        const Interior<N, T> found{.point = solid.proxy.origin + normal * solid.proxy.radius,
                                   .normal = normal,
                                   .depth = -raw.distance,
                                   .tolerance = raw.tolerance,
                                   .on_solid = solid.label,
                                   .on_held = held.label,
                                   .is_of_body = of_body.interior,
                                   // An edge of a polygon meets an interior only if the solid behind it does.
                                   .goes_in = raw.distance < -raw.tolerance || held.adjacency.sides == Sides::Outline};
        if (body_.is_convex()) return visit(found.exit());
        if (!interior_ || (found.goes_in == interior_->goes_in ? found.depth < interior_->depth : found.goes_in))
            interior_ = found;
    }

    const ShapeProxy<N, T>& surface_;
    const ShapeProxy<N, T>& body_;
    T margin_;
    MergeRule<T> rule_;
    T surface_size_;
    bool is_outside_;
    bool has_overruled_ = false;
    Intruder<N, T> intruder_;
    std::optional<ConvexProxy<N, T>> body_bounds_;
    Vec<N, T> body_middle_{};  ///< Halfway between its extremes along `middle_axis_`.
    Vec<N, T> middle_axis_{};
    std::optional<Hit<N, T>> under_middle_;  ///< For a convex body: the nearest surface along that axis.
    std::optional<Interior<N, T>> interior_;
    std::optional<Burial> burial_;
    bool has_touched_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
