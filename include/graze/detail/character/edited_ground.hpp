#pragma once

// Ground that an edit has raised lifts a character to its top.

#include <graze/detail/character/character_slide.hpp>
#include <graze/detail/queries/ground_lift.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class EditedGround {
public:
    using V = Vec<N, T>;
    using Path = CharacterPath<N, T>;

    EditedGround(const CharacterSlide<N, T>& slide, std::uint64_t one_way_layers, const V& position)
        : slide_(slide),
          probe_(slide.probe()),
          scene_(probe_.scene()),
          shape_(probe_.shape()),
          one_way_layers_(one_way_layers),
          start_(position) {}

    /// What an edit could raise under it: the ground that it stands on, or in the air or on a body the terrain or tiles
    /// beneath it.
    [[nodiscard]] KnownGround<N, T> beneath(const Path& path) const {
        if (!scene_.raycast) return {};
        const auto may_rise = [&](ColliderId id) { return can_rise(solid(id)); };
        const Ray<N, T> down{path.position + shape_.foot + shape_.up * (shape_.height * half<T>), -shape_.up};
        std::optional<WorldHit<N, T>> ground = path.ground;
        std::optional<SeenCollider<N, T>> collider = ground ? scene_.find(ground->collider) : std::nullopt;
        if (!collider || collider->is_dynamic) {
            ground = scene_.raycast(down, may_rise);
            collider = ground ? scene_.find(ground->collider) : std::nullopt;
        }
        if (!collider) return {};
        const ShapeProxy<N, T> shape = proxy_of(*collider->shape);
        const Pose<N, T>* const child = child_pose(shape, ground->part);
        if (child == nullptr && !can_rise(shape)) return {};
        return {ground->collider, checksum_of(shape), ground->part, child != nullptr ? *child : Pose<N, T>{}};
    }

    /// False if something else holds it wholly beneath the ground.
    bool rise(Path& path, const KnownGround<N, T>& ground) const {
        if (!scene_.raycast || !ground.collider) return true;
        V lift = lift_by(ground, path.position);
        constexpr int max_chunks = 16;
        for (int chunk = 0; chunk < max_chunks; ++chunk) {
            const V further = lift_by_tiles(path.position + lift);
            if (further == V{}) break;
            lift += further;
        }
        const auto [way, length] = Polar<N, T>::of(lift);
        if (length <= shape_.rounding_along(way)) return true;

        const V start = path.position;
        probe_.note_overlaps(start);
        // The next chunk of the same ground is no roof, and nor is a body that it has lifted first.
        const auto is_roof = [&, &direction = way](ColliderId id) {
            const ShapeProxy<N, T> other = solid(id);
            if (id == ground.collider || scene_.find(id)->is_dynamic) return false;
            return !(is_rising_sheet(other) ? math::dot(top_of(other), direction) > T(0)
                                            : can_rise(other) && is_in_column(id, start, lift));
        };
        slide_.run(path, lift + way * shape_.skin, Leg::Free, {.gap = shape_.skin, .chosen = is_roof});
        return math::dot(path.position - start, way) >= length - shape_.height;
    }

private:
    /// In a wrapped world it is the copy that is nearest to the character.
    [[nodiscard]] std::optional<SeenCollider<N, T>> find_near(ColliderId id) const {
        std::optional<SeenCollider<N, T>> collider = scene_.find(id);
        if (collider && scene_.wrap)
            collider->pose = carried(scene_.gluing.nearest(collider->proxy(), start_), collider->pose);
        return collider;
    }

    /// A point for a collider that is gone, hidden or one-way.
    [[nodiscard]] ShapeProxy<N, T> solid(ColliderId id) const {
        const std::optional<SeenCollider<N, T>> collider = find_near(id);
        return collider && (collider->layers & one_way_layers_) == 0 ? collider->proxy() : ConvexProxy<N, T>{};
    }

    /// Whether it overlaps these tiles, or they are among those that lift it.
    [[nodiscard]] bool is_in_column(ColliderId id, const V& start, const V& lift) const {
        return probe_.is_overlapped(id) || raycast_proxy(Ray<N, T>{start + shape_.foot, lift, T(1)}, solid(id));
    }

    [[nodiscard]] V lift_by(const KnownGround<N, T>& known, const V& position) const {
        const std::optional<SeenCollider<N, T>> collider = find_near(known.collider);
        if (!collider || (collider->layers & one_way_layers_) != 0) return {};
        const ShapeProxy<N, T> shape = proxy_of(*collider->shape);
        const Pose<N, T>* const child = child_pose(shape, known.part);
        if ((child == nullptr && !can_rise(shape)) || checksum_of(shape) == known.checksum) return {};
        const V sole = position + shape_.foot;
        const Pose<N, T>& pose = collider->pose;
        const V carried =
            child != nullptr ? (pose * *child).to_world((pose * known.part_pose).to_local(sole)) - sole : V{};
        return lift_by_ground<N, T>(collider->proxy(), probe_.at(position), shape_.up, carried);
    }

    /// The tiles that its feet are in may be those of the chunk above the ground that it knows.
    [[nodiscard]] V lift_by_tiles(const V& position) const {
        const V ankle = position + shape_.foot + shape_.up * (shape_.height / T(32));
        V lift{};
        scene_.for_each_near({ankle, ankle}, UINT64_MAX, [&](const SeenCollider<N, T>& collider) {
            const ShapeProxy<N, T> ground = collider.proxy();
            if (lift == V{} && can_rise(ground) && !is_rising_sheet(ground) && (collider.layers & one_way_layers_) == 0)
                lift = lift_by_ground<N, T>(ground, probe_.at(position), shape_.up, {});
        });
        return lift;
    }

    static std::uint64_t checksum_of(const ShapeProxy<N, T>& shape) {
        return shape.composite.ops->checksum(shape.composite.shape);
    }

    /// Null unless the shape is a bare compound with that child.
    static const Pose<N, T>* child_pose(const ShapeProxy<N, T>& shape, std::uint32_t part) {
        const CompositeProxy<N, T>& composite = shape.composite;
        if (shape.is_convex() || composite.ops->part_pose == nullptr || composite.placement) return nullptr;
        return composite.ops->part_pose(composite.shape, part);
    }

    const CharacterSlide<N, T>& slide_;
    CharacterProbe<N, T>& probe_;
    const CharacterScene<N, T>& scene_;
    const CharacterShape<N, T>& shape_;
    std::uint64_t one_way_layers_;
    V start_;
};

}  // namespace GRAZE_NAMESPACE::detail
