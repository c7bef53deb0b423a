#include "demo/model_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

#include "demo/gltf_file.hpp"
#include "demo/obj_file.hpp"
#include "demo/plain_text.hpp"

namespace demo {
namespace {

Level parse_model(std::string bytes, const std::filesystem::path& path) {
    if (bytes.starts_with("glTF")) return parse_gltf(bytes, path.parent_path());
    std::string text = plain_text(std::move(bytes));
    const std::size_t first = text.find_first_not_of(" \t\n");
    if (first == std::string::npos) throw std::runtime_error("it is empty");
    if (text[first] == '{') return parse_gltf(text, path.parent_path());
    if (text.starts_with("version https://git-lfs"))
        throw std::runtime_error("it is a Git LFS pointer; run 'git lfs pull'");

    const std::string extension = lowercase_extension(path);
    if (extension == ".gltf" || extension == ".glb") throw std::runtime_error("it starts as neither glTF nor GLB does");
    constexpr std::array<std::string_view, 9> others{".3ds", ".blend", ".dae",  ".fbx", ".ply",
                                                     ".stl", ".usd",   ".usdz", ".zip"};
    if (std::ranges::count(others, extension) != 0) {
        throw std::runtime_error(extension + " files cannot be read; export it as OBJ, glTF or GLB");
    }
    return parse_obj(std::move(text));
}

}  // namespace

std::string lowercase_extension(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return extension;
}

Level load_model(const std::filesystem::path& path) {
    try {
        if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
        std::ifstream file(path, std::ios::binary);
        if (!file) throw std::runtime_error(std::generic_category().message(errno));
        return parse_model(std::string(std::istreambuf_iterator<char>(file), {}), path);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot load " + path.string() + ": " + error.what());
    }
}

}  // namespace demo
