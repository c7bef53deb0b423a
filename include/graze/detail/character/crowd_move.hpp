#pragma once

// Many characters at once. All move side by side, among the colliders as they were. Then their own colliders are moved
// one by one, and a character whose path now crosses one of those moves again. So none enters another, and the result
// does not depend on the threads.

#include <graze/detail/character/crowd_ride.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class CrowdMove {
public:
    CrowdMove(const CrowdWorld<N, T>& world, T time_step) : world_(world), time_step_(time_step) {}

    void try_move(Character<N, T>& character) const {
        world_.with_scene_of(character, [&](const CharacterScene<N, T>& scene) { move(scene, character); });
    }

    void commit(Character<N, T>& character) const {
        if (character.step.refused) return;
        if (character.collider) {
            world_.with_scene_of(character, [&](const CharacterScene<N, T>& scene) {
                if (is_crossed(scene, character)) move(scene, character);
            });
            world_.place(character.collider, character.step.position);
        }
        CrowdRide<N, T>::report(character);
        character.notes.velocity = total_velocity(character);
        character.velocity = character.step.clip(character.velocity);
        character.knockback = character.step.clip(character.knockback);
        CrowdRide<N, T>::report_crossing(character);
    }

private:
    void move(const CharacterScene<N, T>& scene, Character<N, T>& character) const {
        move_from_notes(scene, character, total_velocity(character) * time_step_, time_step_);
    }

    /// Whether a collider has moved into its path since it made its move.
    [[nodiscard]] bool is_crossed(const CharacterScene<N, T>& scene, const Character<N, T>& character) const {
        if (scene.moves == nullptr) return true;
        const Vec<N, T>& end = character.step.position;
        const Vec<N, T> start = character.step.transform.to_world(character.notes.position);
        const ShapeProxy<N, T> shape = proxy_at(character.shape, Pose<N, T>{.position = start});
        const Aabb<N, T> box = bounds_of(shape);
        const Aabb<N, T> swept = box.merged(Aabb<N, T>{box.min + (end - start), box.max + (end - start)});
        bool is_hit = false;
        const auto test = [&](const CharacterScene<N, T>& view) {
            view.for_each_moved(swept, character.step.state.clock, [&](const SeenCollider<N, T>& collider) {
                is_hit = is_hit || sweep_proxies<N, T>(shape, end - start, collider.proxy(), {}).has_value();
            });
        };
        if (!scene.with_view) test(scene);
        else scene.with_view(observer_of<N, T>(proxy_of(character.shape), end, start - end, character.options), test);
        return is_hit;
    }

    const CrowdWorld<N, T>& world_;
    T time_step_;
};

template <int N, Scalar T>
void move_crowd(const CrowdWorld<N, T>& world, std::type_identity_t<std::span<Character<N, T>>> characters, T time_step,
                ExecutorRef executor) {
    if (const auto twin = avx2_twin<move_crowd<N, T>>()) return twin(world, characters, time_step, executor);
    const auto for_each_in_parallel = [&](const auto& visit) {
        constexpr std::size_t grain = 8;
        executor.parallel_for(characters.size(), grain,
                              [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                  for (Character<N, T>& character : characters.subspan(begin, end - begin))
                                      visit(character);
                              });
    };
    for (Character<N, T>& character : characters) {
        const CharacterState<N, T>& state = character.step.state;
        character.notes = {character.step.position, state, state.riding ? state.platform : ColliderId{}};
    }
    const Crowd<N, T> crowd(characters);
    const CrowdRide<N, T> ride(world, crowd, time_step);
    for_each_in_parallel([&](Character<N, T>& character) { ride.ride_alone(character); });
    ride.pass_on_pushes();

    const CrowdMove<N, T> move(world, time_step);
    for_each_in_parallel([&](Character<N, T>& character) { move.try_move(character); });
    for (Character<N, T>& character : characters) move.commit(character);
    // They have all seen each other's moves, which must not push them in the next.
    world.with_scene({}, [&](const CharacterScene<N, T>& scene) {
        for (Character<N, T>& character : characters) {
            if (!character.step.refused) character.step.state.clock = scene.clock();
        }
    });
}
GRAZE_ENTRY_POINT(move_crowd);

}  // namespace GRAZE_NAMESPACE::detail
