#pragma once

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "demo/model_file.hpp"

namespace test {

/// A new folder that is the working folder while this lives.
class ScratchFolder {
public:
    ScratchFolder() {
        std::filesystem::create_directory(path_);
        std::filesystem::current_path(path_);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::current_path(previous_, ignored);
        std::filesystem::remove_all(path_, ignored);
    }

private:
    std::filesystem::path previous_ = std::filesystem::current_path();
    std::filesystem::path path_ =
        std::filesystem::temp_directory_path() / ("graze-test-" + std::to_string(std::random_device()()));
};

inline void write_file(const std::filesystem::path& path, const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string read_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

template <class Number>
std::string packed(const std::vector<Number>& numbers) {
    std::string bytes(numbers.size() * sizeof(Number), '\0');
    std::memcpy(bytes.data(), numbers.data(), bytes.size());
    return bytes;
}

/// The sum of the triangles' normals, each as long as its triangle's area.
inline glm::dvec3 vector_area(const demo::Level& level) {
    glm::dvec3 sum(0);
    for (std::size_t i = 0; i < level.triangle_count(); ++i) {
        const auto [a, b, c] = level.triangle(i);
        sum += glm::cross(glm::dvec3(b - a), glm::dvec3(c - a)) / 2.0;
    }
    return sum;
}

/// It equals the length of `vector_area` only if all triangles face one way.
inline double total_area(const demo::Level& level) {
    double sum = 0;
    for (std::size_t i = 0; i < level.triangle_count(); ++i) {
        const auto [a, b, c] = level.triangle(i);
        sum += glm::length(glm::cross(glm::dvec3(b - a), glm::dvec3(c - a))) / 2;
    }
    return sum;
}

/// Why the file cannot be loaded.
inline std::string load_error(const std::filesystem::path& path) {
    try {
        demo::load_model(path);
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "accepted";
}

}  // namespace test
