#pragma once

// The characters of one call, and the world that they are in.

#include <graze/detail/character/move_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
void takes_characters(Character<N, T>* first);

/// A world, borrowed.
template <int N, Scalar T>
struct CrowdWorld {
    FunctionRef<void(const QueryFilter&, SceneUser<N, T>)> with_scene;
    FunctionRef<void(ColliderId, const Vec<N, T>&)> place;

    void with_scene_of(const Character<N, T>& character, SceneUser<N, T> use) const {
        QueryFilter filter = character.filter;
        if (character.collider) filter.ignore = character.collider;
        with_scene(filter, use);
    }
};

/// Finds a character by its collider. The hash table lies in the characters themselves, so it allocates nothing.
template <int N, Scalar T>
class GRAZE_OWN_COPY Crowd {
public:
    explicit Crowd(std::span<Character<N, T>> characters) : all(characters) {
        for (Character<N, T>& character : all) character.notes.first_in_bucket = no_index;
        for (std::uint32_t i = 0; i < all.size(); ++i) {
            if (all[i].collider) all[i].notes.next_in_bucket = std::exchange(bucket_of(all[i].collider), i);
        }
    }

    /// Null for any other collider.
    [[nodiscard]] Character<N, T>* find(ColliderId id) const {
        std::uint32_t i = all.empty() ? no_index : bucket_of(id);
        while (i != no_index && all[i].collider != id) i = all[i].notes.next_in_bucket;
        return i != no_index ? &all[i] : nullptr;
    }

    std::span<Character<N, T>> all;

private:
    [[nodiscard]] std::uint32_t& bucket_of(ColliderId id) const {
        return all[id.index % all.size()].notes.first_in_bucket;
    }
};

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool is_sound(const Character<N, T>& character) {
    const T strength = character.strength.value_or(T(0));
    return math::is_within(character.mass, max_coordinate<T>) && character.mass >= T(1) / max_coordinate<T> &&
           math::is_finite(strength) && strength >= T(0);
}

/// While it is knocked back, it cannot walk against that.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> total_velocity(const Character<N, T>& character) {
    const Vec<N, T> away = math::normalize(character.knockback);
    return character.velocity - away * math::min(math::dot(character.velocity, away), T(0)) + character.knockback;
}

/// Makes the character's `step` that of a move from its `notes`.
template <int N, Scalar T>
void move_from_notes(const CharacterScene<N, T>& scene, Character<N, T>& character, const VecArg<N, T>& displacement,
                     T time_step) {
    CharacterOptions<N, T> options = character.options;
    options.state = character.notes.state;
    options.time_step = time_step;
    CharacterStep<N, T>& step = *std::construct_at(&character.step);
    if (is_sound(character))
        move_proxy<N, T>(scene, proxy_of(character.shape), character.notes.position, displacement, options, step);
    else
        refuse("mass must be positive and strength not negative, and both in range", character.notes.position, options,
               step);
}

}  // namespace GRAZE_NAMESPACE::detail
