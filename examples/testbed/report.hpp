#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <glm/glm.hpp>
#include <sstream>
#include <stdexcept>
#include <string>

namespace testbed {

/// What a frame shows and where, as lines of a key and its value, for a script that drives the window.
class Report {
public:
    /// Spaces in the key become underscores.
    void add(std::string key, const auto& value) {
        std::ranges::replace(key, ' ', '_');
        lines_ << key << ' ' << value << '\n';
    }

    template <glm::length_t N>
    void add(const std::string& key, const glm::vec<N, float>& vector) {
        for (glm::length_t axis = 0; axis < N; ++axis) add(key + '.' + "xyz"[axis], vector[axis]);
    }

    /// Replaces the file at once, so that a reader never sees half of it.
    void save(const std::filesystem::path& path) const {
        const std::filesystem::path draft = path.string() + ".part";
        if (!(std::ofstream(draft) << lines_.str() << std::flush))
            throw std::runtime_error("cannot write " + draft.string());
        std::filesystem::rename(draft, path);
    }

private:
    std::ostringstream lines_;
};

}  // namespace testbed
