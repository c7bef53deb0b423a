#include "demo/obj_file.hpp"

#include <tiny_obj_loader.h>

#include <cctype>
#include <cmath>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "demo/ear_clipping.hpp"
#include "demo/plain_text.hpp"

namespace demo {
namespace {

/// tinyobjloader counts a face's corners in one byte, and knows materials only from a library, so this is kept aside.
struct ObjFace {
    std::size_t corner_count = 0;
    std::size_t line = 0;
    std::uint32_t material = 0;
};

/// tinyobjloader reads a bad number as 0 and drops a bad face in silence, so each statement is checked first.
class StatementChecker {
public:
    /// What tinyobjloader needs to see of the statement: nothing, a vertex, or a face without textures and normals.
    std::string checked(const std::string& statement, std::size_t line) {
        line_ = line;
        std::istringstream words(statement);
        std::string keyword;
        words >> keyword;
        if (keyword == "v") return vertex(words);
        if (keyword == "usemtl") use_material(words);
        if (keyword == "surf") refuse("free-form surfaces ('surf') cannot be read; export them as polygons");
        return keyword == "f" ? face(words) : "";
    }

    /// A face may come before its vertices.
    void finish() {
        line_ = line_of_highest_;
        if (highest_index_ > vertex_count_) refuse_index(highest_index_);
    }

    [[nodiscard]] const std::vector<ObjFace>& faces() const { return faces_; }
    [[nodiscard]] const std::vector<std::string>& material_names() const { return material_names_; }

private:
    [[noreturn]] void refuse(const std::string& cause) const {
        throw std::runtime_error("line " + std::to_string(line_) + ": " + cause);
    }

    [[noreturn]] void refuse_index(long long index) const {
        refuse("index " + std::to_string(index) + " names none of the " + std::to_string(vertex_count_) + " vertices");
    }

    void use_material(std::istream& words) {
        material_.clear();
        for (std::string word; words >> word;) material_ += (material_.empty() ? "" : " ") + word;
        if (material_.empty()) material_ = no_material;
    }

    std::string vertex(std::istream& words) {
        std::string result = "v";
        for (int axis = 0; axis < 3; ++axis) {
            std::string word;
            if (!(words >> word)) refuse("a vertex needs three coordinates, with spaces between them");
            char* end = nullptr;
            const float value = std::strtof(word.c_str(), &end);
            if (*end != '\0' || !std::isfinite(value) || word.find_first_of("xX") != std::string::npos) {
                refuse("'" + word + "' is not a finite number, such as -1.5");
            }
            result += ' ' + word;
        }
        ++vertex_count_;
        return result + '\n';
    }

    std::string face(std::istream& words) {
        std::string result = "f";
        std::size_t corner_count = 0;
        for (std::string word; words >> word; ++corner_count) {
            char* end = nullptr;
            const long long index = std::strtoll(word.c_str(), &end, 10);
            if (end == word.c_str() || (*end != '\0' && *end != '/')) refuse("'" + word + "' is not a vertex index");
            if (index == 0) refuse("vertices are counted from 1, not 0");
            if (index < -vertex_count_) refuse_index(index);
            if (index > highest_index_) {
                highest_index_ = index;
                line_of_highest_ = line_;
            }
            result += ' ' + std::to_string(index);
        }
        if (corner_count < 3) refuse("a face needs three corners or more");
        const auto [entry, is_new] =
            material_numbers_.try_emplace(material_, static_cast<std::uint32_t>(material_names_.size()));
        if (is_new) material_names_.push_back(material_);
        faces_.push_back({corner_count, line_, entry->second});
        return result + '\n';
    }

    std::vector<ObjFace> faces_;
    std::string material_ = no_material;
    std::vector<std::string> material_names_;
    std::map<std::string, std::uint32_t> material_numbers_;
    std::size_t line_ = 0;
    std::size_t line_of_highest_ = 0;
    long long highest_index_ = 0;
    long long vertex_count_ = 0;
};

/// Where the line's comment starts. In a material's name, such as "Material #25" or "wall#b", a '#' starts none.
std::size_t comment_start(const std::string& line) {
    std::size_t at = line.find('#');
    if (at == std::string::npos || line.compare(line.find_first_not_of(" \t"), 6, "usemtl") != 0) return at;
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(line[i]); };
    while (at != std::string::npos && (std::isspace(byte(at - 1)) == 0 || std::isdigit(byte(at + 1)) != 0))
        at = line.find('#', at + 1);
    return at;
}

/// The checked vertices and faces of `text`, with comments removed and continued lines joined.
std::string geometry_of(const std::string& text, StatementChecker& checker) {
    std::istringstream lines(text + "\n\n");
    std::string geometry;
    std::string statement;
    std::size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        line = line.substr(0, comment_start(line));
        statement += line.substr(0, line.find_last_not_of(" \t") + 1);
        if (statement.ends_with('\\')) statement.back() = ' ';
        else geometry += checker.checked(std::exchange(statement, ""), number);
    }
    checker.finish();
    return geometry;
}

}  // namespace

Level parse_obj(std::string text) {
    text = plain_text(std::move(text));
    if (text.find('\0') != std::string::npos) throw std::runtime_error("it is binary, not OBJ text");
    if (text.find_first_not_of(" \t\n") == std::string::npos) throw std::runtime_error("it is empty");

    // tinyobjloader's own triangulation loses parts of concave faces.
    tinyobj::ObjReaderConfig config;
    config.triangulate = false;
    StatementChecker checker;
    tinyobj::ObjReader reader;
    if (!reader.ParseFromString(geometry_of(text, checker), "", config)) throw std::runtime_error(reader.Error());
    Level level;
    const std::vector<tinyobj::real_t>& coordinates = reader.GetAttrib().vertices;
    for (std::size_t i = 0; i < coordinates.size(); i += 3) {
        level.vertices.emplace_back(coordinates[i], coordinates[i + 1], coordinates[i + 2]);
    }
    std::vector<std::uint32_t> corners;
    for (const tinyobj::shape_t& shape : reader.GetShapes()) {
        for (const tinyobj::index_t& corner : shape.mesh.indices) {
            corners.push_back(static_cast<std::uint32_t>(corner.vertex_index));
        }
    }
    std::span<const std::uint32_t> remaining = corners;
    for (const ObjFace& face : checker.faces()) {
        if (!triangulate_face(level.vertices, remaining.first(face.corner_count), level.indices)) {
            throw std::runtime_error("line " + std::to_string(face.line) + ": the face crosses itself");
        }
        remaining = remaining.subspan(face.corner_count);
        level.materials.resize(level.triangle_count(), face.material);
    }
    if (level.indices.empty()) throw std::runtime_error("it has no faces (lines such as 'f 1 2 3')");
    level.material_names = checker.material_names();
    return level;
}

}  // namespace demo
