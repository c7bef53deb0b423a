#pragma once

// One move of a character, stage by stage, and what it reports.

#include <graze/detail/character/character_ride.hpp>
#include <graze/detail/character/character_walk.hpp>
#include <graze/detail/character/edited_ground.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/detail/solver/integration.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Null if the input makes sense.
template <int N, Scalar T>
[[nodiscard]] const char* find_refusal(const ShapeProxy<N, T>& proxy, const Vec<N, T>& position,
                                       const Vec<N, T>& displacement, const CharacterOptions<N, T>& options) {
    constexpr T right_angle = constant<T>(1.5708);  // Rounded up, so that pi / 2 passes in every scalar.
    const auto is_up_to = [](T value, T limit = max_coordinate<T>) {
        return math::is_within(value, limit) && value >= T(0);
    };
    if (!proxy.is_convex() || proxy.convex.kind == CoreKind::HalfSpace) return "the shape is not convex and bounded";
    if (find_shape_error(proxy)) return "the shape has a NaN, a negative size, or one beyond max_coordinate";
    if (!math::is_within(position, max_coordinate<T>)) return "the position is NaN or beyond max_coordinate";
    if (!math::is_within(math::abs(position) + math::abs(displacement), max_coordinate<T>))
        return "the displacement is NaN or leads beyond max_coordinate";
    if (!math::is_within(options.up, max_coordinate<T>) || options.up == Vec<N, T>{})
        return "up is zero, NaN or beyond max_coordinate";
    if (!is_up_to(options.step_height)) return "step_height must be from 0 to max_coordinate";
    if (!is_up_to(options.max_slope, right_angle)) return "max_slope must be from 0 to pi / 2, in radians";
    if (!is_up_to(options.snap_distance.value_or(T(0)))) return "snap_distance must be from 0 to max_coordinate";
    if (!is_up_to(options.skin.value_or(T(0)))) return "skin must be from 0 to max_coordinate";
    if (!is_up_to(options.corner_correction)) return "corner_correction must be from 0 to max_coordinate";
    if (!is_time_step(options.time_step)) return "time_step must be from 1e-6 to 1e6";
    if (!is_usable(options.state.platform_pose) || !is_usable(options.state.beneath.part_pose))
        return "the state holds a NaN, or a pose beyond max_coordinate";
    return nullptr;
}

template <int N, Scalar T>
class CharacterMover {
public:
    using V = Vec<N, T>;

    CharacterMover(const CharacterScene<N, T>& scene, const ConvexProxy<N, T>& proxy, const V& position,
                   const V& displacement, const CharacterOptions<N, T>& options)
        : scene_(scene),
          options_(options),
          shape_(proxy, options, math::abs(position) + math::abs(displacement)),
          stride_(shape_, displacement, options),
          probe_(scene, shape_, options, stride_.halo(shape_, options.step_height)),
          slide_(probe_, options),
          path_{position} {}

    void move(CharacterStep<N, T>& step) {
        const CharacterState<N, T>& state = options_.state;
        const V start = path_.position;
        const std::optional<SeenCollider<N, T>> platform = find_platform();
        if (platform && platform->pose.rotation != state.platform_pose.rotation)
            step.turned = platform->pose.rotation * state.platform_pose.rotation.inverse();
        const CharacterRide<N, T> ride(slide_);
        const bool is_crushed = !ride.follow(path_, platform, state.clock);
        const EditedGround<N, T> ground(slide_, options_.one_way_layers, path_.position);
        const bool is_buried = !ground.rise(path_, state.beneath);
        step.carried = path_.position - start;

        bool may_overlap = false;
        if (!is_buried) {
            may_overlap = !ride.recover(path_);
            CharacterWalk<N, T>(slide_, stride_, options_.step_height).run(path_);
        }
        step.position = path_.position;
        step.hits = path_.hits;
        if (path_.ground) report_ground(*path_.ground, platform, step);
        report_walls(step);
        step.stuck = is_crushed || is_buried || (may_overlap && ride.overlap(path_.position));
        step.state.beneath = is_buried ? state.beneath : ground.beneath(path_);
        step.state.clock = scene_.clock();
        if (scene_.wrap) wrap(step);
    }

private:
    /// In a wrapped world it is the copy that is nearest to the character, so that it does not jump at a seam.
    [[nodiscard]] std::optional<SeenCollider<N, T>> find_platform() const {
        const CharacterState<N, T>& state = options_.state;
        std::optional<SeenCollider<N, T>> platform = state.riding ? scene_.find(state.platform) : std::nullopt;
        if (!platform || platform->pose == state.platform_pose) return platform;
        Pose<N, T>& start = platform->start.emplace(state.platform_pose);
        if (scene_.nearest_copy) {
            start.position = scene_.nearest_copy(start.position, path_.position);
            platform->pose.position = scene_.nearest_copy(platform->pose.position, start.position);
        } else if (scene_.gluing) {
            see_through_portals(*platform, start);
        }
        return platform;
    }

    /// The platform may have gone through a portal, and may reach back through one.
    void see_through_portals(SeenCollider<N, T>& platform, Pose<N, T>& start) const {
        const Gluing<N, T>& gluing = scene_.gluing;
        const V anchor = gluing.anchor(*platform.shape, platform.pose);
        start = carried(gluing.nearest(gluing.anchor(*platform.shape, start), anchor), start);
        const V foot = path_.position + shape_.foot;
        if (bounds_of(proxy_at(*platform.shape, start)).padded(shape_.width).encloses({foot, foot})) return;
        const Pose<N, T> frame = gluing.nearest(anchor, path_.position + shape_.box.center());
        start = carried(frame, start);
        platform.pose = carried(frame, platform.pose);
    }

    void report_ground(const WorldHit<N, T>& ground, const std::optional<SeenCollider<N, T>>& platform,
                       CharacterStep<N, T>& step) {
        step.grounded = true;
        step.ground = ground;
        if (const std::optional<SeenCollider<N, T>> collider = scene_.find(ground.collider)) {
            step.state.platform = ground.collider;
            step.state.platform_pose = collider->pose;
            step.state.riding = !collider->is_dynamic || !shape_.dwarfs(bounds_of(proxy_of(*collider->shape)));
        }
        const auto note_velocity = [&](const SeenCollider<N, T>& collider) {
            if (!step.state.riding || collider.id != ground.collider || !collider.start) return;
            step.ground_velocity =
                -shift_at(path_.position + shape_.foot, collider, collider.pose, *collider.start) / options_.time_step;
        };
        if (platform && platform->id == ground.collider) note_velocity(*platform);
        else
            scene_.for_each_moved(with_tolerance<N, T>({ground.point, ground.point}, shape_.skin), options_.state.clock,
                                  note_velocity);

        for (std::uint32_t material = ground.material; !step.materials.full();) {
            step.materials.push_back(material);
            const auto next = probe_.cast(path_.position, shape_.up * -slide_.foothold(),
                                          {.gap = shape_.skin, .passed_materials = step.materials});
            if (!next) break;
            material = next->hit.material;
        }
    }

    void report_walls(CharacterStep<N, T>& step) const {
        if (step.grounded) step.planes.add_new(shape_.up);
        for (const WorldHit<N, T>& hit : step.hits) {
            if (probe_.is_level(hit.normal)) continue;
            if (probe_.is_level(-hit.normal)) {
                step.at_ceiling = true;
            } else {
                step.on_wall = true;
                step.wall_normal = hit.normal;
            }
            // It slides down a steep slope, but gains no height by running at one.
            const bool is_slope = probe_.faces_up(hit.normal);
            if (is_slope) step.planes.add_new(math::normalize(math::reject(hit.normal, shape_.up)));
            if (!is_slope || !step.grounded) step.planes.add_new(hit.normal);
        }
    }

    void wrap(CharacterStep<N, T>& step) const {
        const V inside = scene_.wrap(step.position);
        const V jump = inside - std::exchange(step.position, inside);
        step.transform.position = jump;
        if (step.grounded) step.ground.point += jump;
        for (WorldHit<N, T>& hit : step.hits) hit.point += jump;
    }

    const CharacterScene<N, T>& scene_;
    const CharacterOptions<N, T>& options_;
    CharacterShape<N, T> shape_;
    Stride<N, T> stride_;
    CharacterProbe<N, T> probe_;
    CharacterSlide<N, T> slide_;
    CharacterPath<N, T> path_;
};

template <int N, Scalar T>
void refuse(const char* refusal, const VecArg<N, T>& position, const CharacterOptions<N, T>& options,
            CharacterStep<N, T>& step) {
    step.refused = true;
    step.refusal = refusal;
    step.position = position;
    step.state = options.state;
}

/// A character is in an opening from where any stage of its move could reach the wall.
template <int N, Scalar T>
[[nodiscard]] Observer<N, T> observer_of(const ShapeProxy<N, T>& proxy, const VecArg<N, T>& position,
                                         const VecArg<N, T>& displacement, const CharacterOptions<N, T>& options) {
    const T margin = math::max(math::min_component(bounds_of(proxy).half_extents()), options.step_height);
    return {proxy, {.position = position}, displacement, margin + options.skin.value_or(T(0)), T(0), true};
}

/// Takes a move that has ended behind an opening out of the other. The shape stays upright, so its center goes through.
template <int N, Scalar T>
void pass_through(const Pose<N, T>& frame, const VecArg<N, T>& center, const CharacterOptions<N, T>& options,
                  CharacterStep<N, T>& step) {
    step.transform = frame;
    step.position = frame.to_world(step.position + center) - center;
    const auto carry = [&](WorldHit<N, T>& hit) {
        hit.point = frame.to_world(hit.point);
        hit.normal = frame.rotation * hit.normal;
    };
    if (step.grounded) carry(step.ground);
    for (WorldHit<N, T>& hit : step.hits) carry(hit);
    for (Vec<N, T>* vector : {&step.carried, &step.wall_normal, &step.ground_velocity})
        *vector = frame.rotation * *vector;

    const Vec<N, T> up = math::normalize(options.up / math::max_abs(options.up));
    if (math::dot(frame.rotation * up, up) > cos_similar<T>) return;
    step.grounded = step.state.riding = false;
    step.materials.clear();
}

template <int N, Scalar T>
GRAZE_NOINLINE void move_in_scene(const CharacterScene<N, T>& scene, const ConvexProxy<N, T>& proxy,
                                  const VecArg<N, T>& position, const VecArg<N, T>& displacement,
                                  const CharacterOptions<N, T>& options, CharacterStep<N, T>& step) {
    CharacterMover<N, T>(scene, proxy, position, displacement, options).move(step);
}

/// Fills a new `step`.
template <int N, Scalar T>
GRAZE_NOINLINE void move_proxy(const CharacterScene<N, T>& scene, const ShapeProxy<N, T>& proxy,
                               const VecArg<N, T>& position, const VecArg<N, T>& displacement,
                               const CharacterOptions<N, T>& options, CharacterStep<N, T>& step) {
    if (const auto twin = avx2_twin<move_proxy<N, T>>())
        return twin(scene, proxy, position, displacement, options, step);
    if (const char* const refusal = find_refusal<N, T>(proxy, position, displacement, options))
        return refuse(refusal, position, options, step);
    if (!scene.with_view) return move_in_scene<N, T>(scene, proxy.convex, position, displacement, options, step);

    const Observer<N, T> observer = observer_of<N, T>(proxy, position, displacement, options);
    scene.with_view(observer, [&](const CharacterScene<N, T>& view) {
        move_in_scene<N, T>(view, proxy.convex, position, displacement, options, step);
    });
    const Pose<N, T> frame = scene.gluing.ops->passage(scene.gluing.space, observer, step.position - position);
    if (frame != Pose<N, T>{}) pass_through<N, T>(frame, bounds_of(proxy).center(), options, step);
}
GRAZE_ENTRY_POINT(move_proxy);

template <int N, Scalar T>
[[nodiscard]] bool proxy_fits(const CharacterScene<N, T>& scene, const ShapeProxy<N, T>& proxy,
                              const VecArg<N, T>& position, const CharacterOptions<N, T>& options) {
    if (find_refusal<N, T>(proxy, position, {}, options) != nullptr) return false;
    bool fits = false;
    const auto test = [&](const CharacterScene<N, T>& view) {
        CharacterShape<N, T> shape(proxy.convex, options, math::abs(position));
        CharacterProbe<N, T> probe(view, shape, options, {});
        const CharacterSlide<N, T> slide(probe, options);
        fits = !CharacterRide<N, T>(slide).overlap(position);
    };
    if (scene.with_view) scene.with_view(observer_of<N, T>(proxy, position, {}, options), test);
    else test(scene);
    return fits;
}
GRAZE_ENTRY_POINT(proxy_fits);

}  // namespace GRAZE_NAMESPACE::detail
