#include "cooker/clean.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cooker {

demo::Level cleaned(const demo::Level& model) {
    demo::Level result{.vertices = {}, .indices = {}, .material_names = model.material_names};
    std::map<std::array<float, 3>, std::uint32_t> numbers;
    const auto weld = [&](const glm::vec3& point) {
        const auto [entry, is_new] =
            numbers.try_emplace({point.x, point.y, point.z}, static_cast<std::uint32_t>(numbers.size()));
        // Adding zero turns -0 into 0, so that both spellings give the same bytes.
        if (is_new) result.vertices.push_back(point + 0.0F);
        return entry->second;
    };

    std::set<std::pair<std::array<std::uint32_t, 3>, std::uint32_t>> seen;
    for (std::size_t i = 0; i < model.triangle_count(); ++i) {
        const auto [a, b, c] = model.triangle(i);
        if (a == b || b == c || c == a) continue;
        const std::array corners{weld(a), weld(b), weld(c)};
        std::array lowest_first = corners;
        std::ranges::rotate(lowest_first, std::ranges::min_element(lowest_first));
        if (!seen.emplace(lowest_first, model.materials[i]).second) continue;
        result.indices.insert(result.indices.end(), corners.begin(), corners.end());
        result.materials.push_back(model.materials[i]);
    }
    return result;
}

}  // namespace cooker
