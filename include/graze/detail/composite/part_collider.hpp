#pragma once

// The contact of one part of a shape with one convex proxy, with a normal that leads out of the whole shape.
//
// The part's own shortest way out stands if it is exposed. If it is an internal edge, the proxy leaves over a convex
// edge of the part or through its face instead, whichever is shorter.

#include <graze/detail/composite/edge_contact.hpp>
#include <graze/detail/composite/face_contact.hpp>
#include <graze/detail/composite/facet_span.hpp>
#include <graze/detail/composite/intruder.hpp>
#include <graze/detail/composite/one_way_passage.hpp>
#include <graze/detail/composite/sunk_vertices.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class PartCollider {
public:
    GRAZE_INLINE PartCollider(const ShapeProxy<N, T>& whole, const Part<N, T>& part, Intruder<N, T>& intruder, T margin,
                              std::uint32_t key)
        : whole_(whole), part_(part), intruder_(intruder), other_(*intruder.proxy), margin_(margin), key_(key) {}

    /// `choose_back(span)` says to which side of a two-sided facet the proxy belongs.
    GRAZE_INLINE void collide(const std::invocable<FacetSpan<N, T>> auto& choose_back) {
        if (!is_facet(part_.proxy) || other_.kind == CoreKind::HalfSpace)
            return is_one_way(part_) ? collide_one_way() : collide_solid();
        const auto span = FacetSpan<N, T>::of(part_.proxy, other_, intruder_.size);
        if (span.front == Vec<N, T>{}) return collide_solid();
        if (!(math::max(span.low, -span.high) <= margin_ + part_.proxy.radius + span.tolerance)) return;
        const Sides sides = part_.adjacency.sides;
        if (sides == Sides::Front && span.is_behind()) return;
        find_facet_face(part_, span.front, sides == Sides::Both && choose_back(span), face_);
        is_beneath_ = face_.is_back != span.is_behind();
        face_.is_only_side = sides != Sides::Both || is_beneath_;
        tolerance_ = span.tolerance;
        depth_ = span.depth(face_.is_back) + part_.proxy.radius;
        // What is wholly beneath a solid's surface, as in a cave, is left alone.
        if (!is_beneath_ || span.depth(!face_.is_back) + part_.proxy.radius > tolerance_) collide_facet(span.front);
    }

    [[nodiscard]] std::optional<PartManifold<N, T>>& manifold() { return manifold_; }

    /// Whether the proxy reaches behind the part's face, though with no point that belongs to it.
    [[nodiscard]] bool may_cross() const { return may_cross_; }

    /// Whether the two are known to touch, even if that has given no manifold.
    [[nodiscard]] bool has_touched() const { return touches_.value_or(false); }

    /// Whether the proxy is in a part that has faces, which its neighbors all cover.
    [[nodiscard]] bool is_buried() const { return is_buried_; }

    [[nodiscard]] const Vec<N, T>& face_normal() const { return face_.normal; }
    [[nodiscard]] T tolerance() const { return tolerance_; }
    [[nodiscard]] Vec<N, T> face_point() const {
        return part_.proxy.origin + (face_.corners[0].position + face_.normal * part_.proxy.radius);
    }

    /// After `may_cross`: measures the depth at a point of the face that is in the proxy, if there is one.
    GRAZE_NOINLINE void add_crossing() {
        const Separation<N, T> raw = closest_features(part_.proxy, other_, T(0));
        if (!raw.is_within(T(0))) return;
        const Vec<N, T> normal = face_.normal;
        const T reach = depth_ + intruder_.size;
        for (const Vec<N, T>& near_point : {support(other_, -normal), raw.point_a, raw.point_b}) {
            const Vec<N, T> point = part_.proxy.origin + (nearest_on_face(face_, near_point - part_.proxy.origin) +
                                                          normal * part_.proxy.radius);
            const auto hit = cast_ray<N, T>({point - normal * reach, normal, reach}, {normal, T(1)}, other_);
            if (!hit || reach - hit->t <= tolerance_) continue;
            manifold_.emplace(normal, tolerance_).add({point - normal * (reach - hit->t), reach - hit->t, key_});
            break;
        }
        // A proxy without width leaves every such ray clear, and is found by its vertices alone.
        if (!manifold_)
            manifold_.emplace(normal, tolerance_)
                .add({raw.point_a - normal * math::dot(raw.point_a - face_point(), normal), T(0), key_});
        manifold_->evidence = Evidence::Crossing;
        add_sunk_vertices(whole_, other_, intruder_.incident, key_, {&*manifold_, 1}, *manifold_);
        if (manifold_->depth() <= tolerance_) return manifold_.reset();
        describe_face();
        compare_with(raw);
    }

private:
    [[nodiscard]] GRAZE_INLINE Rider<N, T> rider() const { return {other_, *intruder_.whole}; }

    [[nodiscard]] GRAZE_INLINE T sideways_slack() const {
        const T width = math::max(math::max_abs(face_.corners[1].position - face_.corners[0].position),
                                  math::max_abs(face_.corners[N - 1].position - face_.corners[0].position));
        return tolerance::placement(intruder_.size + width, math::max_abs(other_.origin));
    }

    GRAZE_INLINE void collide_facet(const Vec<N, T>& front) {
        slack_ = sideways_slack();
        const Footprint footprint =
            footprint_of(face_, front, intruder_.center - part_.proxy.origin,
                         intruder_.half_extents + (margin_ + part_.proxy.radius + slack_), math::max(depth_, T(0)));
        if (footprint == Footprint::Outside) return;
        if (footprint == Footprint::OnEdge) return collide_facet_edges(front);
        add_face_contact(false);
        // A corner between two flat edges may still lie on a convex one, which a deep body may only clip.
        if (manifold_ && (manifold_->evidence != Evidence::Firm || !is_shallow(manifold_->depth() * T(2))))
            compare_with(closest_features(part_.proxy, other_, unbounded<T>));
    }

    [[nodiscard]] bool is_shallow(T depth) const { return depth <= intruder_.shallow_depth(); }

    void collide_facet_edges(const Vec<N, T>& front) {
        const Separation<N, T> raw = closest_features(part_.proxy, other_, margin_);
        if (!raw.is_within(margin_)) return;
        touches_ = !is_beneath_ || raw.distance < -raw.tolerance;
        if (math::max_abs(raw.normal - face_.normal) <= min_lean<T>) {
            touches_ = true;
            add_face_contact(true);
            if (!manifold_) add_own_contact(raw, Evidence::Firm);
            return;
        }
        const Exposure exposure =
            may_be_exposed(part_, face_, front, raw.normal, slack_) ? exposure_at(raw) : Exposure::Buried;
        if (exposure == Exposure::Exposed && is_on_open_side(raw.normal)) add_own_contact(raw, Evidence::Firm);
        else if (*touches_ && (is_beneath_ || !is_nearer_to_neighbor(raw))) correct(raw, exposure);
        if (!manifold_ && raw.distance < -raw.tolerance && !is_on_open_side(raw.normal)) may_cross_ = true;
    }

    GRAZE_NOINLINE void collide_solid() {
        const Separation<N, T> raw = closest_features(part_.proxy, other_, margin_);
        if (!raw.is_within(margin_)) return;
        touches_ = true;
        const bool is_plane = other_.kind == CoreKind::HalfSpace;
        if (intruder_.lies_on_ground && other_.kind != CoreKind::Point && !is_plane &&
            faces_clear_side(part_, raw.normal)) {
            find_solid_face(part_, raw.normal, face_);
            measure_face(raw);
            add_face_contact(true);
            if (manifold_) return;
        }
        const Exposure exposure = is_plane                                                ? Exposure::Exposed
                                  : whole_.is_convex() || may_lead_out(part_, raw.normal) ? exposure_at(raw)
                                                                                          : Exposure::Buried;
        if (exposure == Exposure::Exposed) {
            find_solid_face(part_, raw.normal, face_);
            return add_own_contact(raw, Evidence::Firm);
        }
        if (is_nearer_to_neighbor(raw)) return;
        if (!find_exposed_face(whole_, part_, rider(), raw.tolerance, face_)) {
            is_buried_ = part_.proxy.kind == CoreKind::Box || part_.proxy.kind == CoreKind::Hull;
            if (exposure == Exposure::Grazing) add_own_contact(raw, Evidence::Borrowed);
            return;
        }
        measure_face(raw);
        correct(raw, exposure);
    }

    /// Its top holds what is above it, and its open edges what comes down on them. Nothing else counts as a touch.
    GRAZE_NOINLINE void collide_one_way() {
        if (other_.kind == CoreKind::HalfSpace) return;
        const Separation<N, T> raw = closest_features(part_.proxy, other_, margin_);
        const T max_depth = rider().max_depth(part_);
        if (!raw.is_within(margin_) || -raw.distance > max_depth) return;
        const auto top = OneWayTop<N, T>::of(part_, other_);
        if (is_passing_through(*intruder_.whole, {}, whole_, part_, top.normal)) return;
        const bool is_over = top.depth <= max_depth;
        if (!is_over && !may_lean_on_edge(rider(), part_, top)) return;
        // What is still clear above the top may yet land on it, from however far aside it comes.
        const bool may_land = top.depth < -raw.tolerance && raw.distance > raw.tolerance;
        if (may_land || top.admits(raw.normal, one_way_up(part_))) {
            const Exposure exposure = exposure_at(raw);
            if (exposure == Exposure::Exposed || (exposure == Exposure::Grazing && !is_over)) {
                find_solid_face(part_, raw.normal, face_);
                return add_own_contact(raw, exposure == Exposure::Exposed ? Evidence::Firm : Evidence::Borrowed);
            }
        }
        if (!is_over || !find_solid_face(part_, top.normal, face_)) return;
        measure_face(raw);
        add_face_contact(math::max_abs(raw.normal - face_.normal) <= min_lean<T>);
        compare_with(raw);
        may_cross_ = false;
        touches_.reset();
    }

    void measure_face(const Separation<N, T>& raw) {
        tolerance_ = raw.tolerance;
        slack_ = math::max(raw.tolerance, sideways_slack());
        depth_ = math::dot(face_point() - support(other_, -face_.normal), face_.normal);
    }

    /// With a curved shape, the point on a facet is found by iteration, and may be a little off the edge or the corner
    /// that the neighbors share.
    [[nodiscard]] Vec<N, T> point_on_edges(const Separation<N, T>& raw) const {
        if (!is_curved(other_.kind) || face_.corners.size() != N) return raw.point_a;
        constexpr T max_error = constant<T>(1e-3);
        const Vec<N, T> corner = support(part_.proxy, raw.normal);
        if (math::max_abs(corner - raw.point_a) <= intruder_.size * max_error) return corner;
        return part_.proxy.origin + nearest_on_edges(face_, raw.point_a - part_.proxy.origin);
    }

    /// The point of a deep contact may lie a little within the part, where the neighbors would seem to rise above it.
    [[nodiscard]] Exposure exposure_at(const Separation<N, T>& raw) const {
        if (whole_.is_convex() || part_.proxy.kind == CoreKind::HalfSpace) return Exposure::Exposed;
        const Rider<N, T> other = rider();
        if (is_facet(part_.proxy) && part_.proxy.radius == T(0))
            return exposure_of(whole_, part_, point_on_edges(raw), raw.normal, raw.tolerance, &other);
        const T rise = math::dot(support(part_.proxy, raw.normal) - raw.point_a, raw.normal);
        return exposure_of(whole_, part_, raw.point_a + raw.normal * rise, raw.normal, raw.tolerance, &other);
    }

    /// A normal that leans to a facet's closed side is that of a sharp ridge, which the neighbor has too, or of a pit
    /// that is seen from beneath. In 2D the flags tell those apart.
    [[nodiscard]] bool is_on_open_side(const Vec<N, T>& normal) const {
        return N == 2 || !face_.is_only_side || math::dot(normal, face_.normal) >= -min_lean<T>;
    }

    /// The center of a sphere, if it is outside, is nearest to a point of the whole surface that is exposed.
    [[nodiscard]] bool is_nearer_to_neighbor(const Separation<N, T>& raw) const {
        return other_.kind == CoreKind::Point && raw.distance + other_.radius > raw.tolerance * clear_tolerances<T>;
    }

    void correct(const Separation<N, T>& raw, Exposure exposure) {
        if (math::abs(math::dot(raw.normal, face_.normal)) <= cos_parallel<T>) {
            if (exposure == Exposure::Grazing && is_on_open_side(raw.normal))
                return add_own_contact(raw, Evidence::Borrowed);
            if (raw.distance <= raw.tolerance && !is_shallow(depth_ * T(2)))
                manifold_ = find_edge_contact(whole_, part_, face_, rider(), margin_, depth_, key_);
        }
        if (manifold_ && !manifold_->points.empty()) describe_face();
        else add_face_contact(false);
        compare_with(raw);
    }

    /// A face contact is only as good as it agrees with the parts' own.
    void compare_with(const Separation<N, T>& raw) {
        const bool is_apart = raw.distance > raw.tolerance;
        may_cross_ = may_cross_ && !is_apart;
        constexpr T max_magnification = T(3);
        if (!manifold_ || manifold_->depth() <= math::max(-raw.distance, T(0)) * max_magnification + raw.tolerance)
            return;
        if (is_apart) return manifold_.reset();
        manifold_->is_magnified = true;
        manifold_->evidence = std::min(manifold_->evidence, Evidence::Borrowed);
        manifold_->outline.clear();
        manifold_->outline_radius = T(0);
        manifold_->outline.push_back(raw.point_a);
    }

    void add_own_contact(const Separation<N, T>& raw, Evidence evidence) {
        add_convex_manifold(part_.proxy, other_, raw, margin_, key_, manifold_.emplace(raw.normal, raw.tolerance));
        manifold_->evidence = evidence;
        may_cross_ = false;
        describe_face();
    }

    void add_face_contact(bool is_own_normal) {
        PartManifold<N, T>& result = manifold_.emplace(face_.normal, tolerance_);
        const auto vertex = FaceClipper<N, T>(part_.proxy, face_, other_, margin_, slack_, key_, result)
                                .clip(intruder_.incident, depth_);
        if (result.points.empty()) {
            may_cross_ = depth_ > tolerance_ + other_.radius && touches_.value_or(true);
            return manifold_.reset();
        }
        const bool is_firm = is_own_normal || (vertex && has_entered_at(*vertex));
        result.evidence = is_firm ? Evidence::Firm : vertex ? Evidence::Vertex : Evidence::Borrowed;
        // The proxy may be behind the face without touching it, as a foot is under a shelf.
        if ((is_firm && !is_beneath_) || touches()) describe_face();
        else manifold_.reset();
    }

    /// Whether the proxy has gone through the face above this vertex, rather than round its edge.
    [[nodiscard]] bool has_entered_at(const ClipPoint<N, T>& vertex) const {
        if (vertex.depth <= other_.radius + tolerance_) return true;
        Vec<N, T> axis{};
        return intersects(other_, as_part(ConvexProxy<N, T>::point(manifold_->surface_point(vertex))),
                          vertex.depth / T(8) + slack_, axis);
    }

    [[nodiscard]] bool touches() {
        if (Vec<N, T> axis{}; !touches_) touches_ = intersects(part_.proxy, other_, is_beneath_ ? T(0) : margin_, axis);
        return *touches_;
    }

    void describe_face() {
        PartManifold<N, T>& result = *manifold_;
        if (face_.corners.size() >= N)
            result.set_outline(face_, part_.proxy.origin + face_.normal * part_.proxy.radius);
        else if (part_.proxy.kind != CoreKind::HalfSpace) result.set_outline(part_.proxy);
        result.is_face = math::max_abs(result.normal - face_.normal) <= min_lean<T>;
        if (result.is_face) result.normal = face_.normal;
        result.is_back_face = is_facet(part_.proxy) && face_.is_back != (math::dot(face_.normal, result.normal) < T(0));
    }

    const ShapeProxy<N, T>& whole_;
    const Part<N, T>& part_;
    Intruder<N, T>& intruder_;
    const ConvexProxy<N, T>& other_;
    T margin_;
    std::uint32_t key_;

    PartFace<N, T> face_;
    T depth_{};      ///< Of the proxy behind the plane of the face.
    T tolerance_{};  ///< Along the face's normal.
    T slack_{};      ///< Across it.
    std::optional<bool> touches_;
    bool is_beneath_ = false;  ///< Its middle is behind the face, so only a true crossing counts.
    bool may_cross_ = false;
    bool is_buried_ = false;
    std::optional<PartManifold<N, T>> manifold_;
};

}  // namespace GRAZE_NAMESPACE::detail
