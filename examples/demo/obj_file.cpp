#include "demo/obj_file.hpp"

#include <tiny_obj_loader.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

namespace demo {
namespace {

/// Windows tools write UTF-16. Whatever matters in an OBJ file is ASCII, so the rest becomes '?'.
std::string from_utf16(std::string_view bytes, bool big_endian) {
    std::string text;
    for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
        text += bytes[big_endian ? i : i + 1] == '\0' ? bytes[big_endian ? i + 1 : i] : '?';
    }
    return text;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t found = text.find(from); found != std::string_view::npos; found = text.find(from)) {
        result.append(text.substr(0, found)).append(to);
        text.remove_prefix(found + from.size());
    }
    return result.append(text);
}

/// Bytes without byte order marks, whose lines end in '\n'.
std::string plain_text(std::string text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(text, text[0] == '\xFE');
    if (text.find('\0') != std::string::npos) throw std::runtime_error("it is binary, not OBJ text");
    return replaced(replaced(replaced(text, "\xEF\xBB\xBF", ""), "\r\n", "\n"), "\r", "\n");
}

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
        return keyword == "f" ? face(words) : "";
    }

    /// A face may come before its vertices.
    void finish() {
        line_ = line_of_highest_;
        if (highest_index_ > vertex_count_) refuse_index(highest_index_);
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const {
        throw std::runtime_error("line " + std::to_string(line_) + ": " + cause);
    }

    [[noreturn]] void refuse_index(long long index) const {
        refuse("index " + std::to_string(index) + " names none of the " + std::to_string(vertex_count_) + " vertices");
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
        int corner_count = 0;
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
        return result + '\n';
    }

    std::size_t line_ = 0;
    std::size_t line_of_highest_ = 0;
    long long highest_index_ = 0;
    long long vertex_count_ = 0;
};

/// The checked vertices and faces of `text`, with comments removed and continued lines joined.
std::string geometry_of(const std::string& text) {
    StatementChecker checker;
    std::istringstream lines(text + "\n\n");
    std::string geometry;
    std::string statement;
    std::size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        line = line.substr(0, line.find('#'));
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
    if (text.find_first_not_of(" \t\n") == std::string::npos) throw std::runtime_error("it is empty");

    tinyobj::ObjReader reader;
    if (!reader.ParseFromString(geometry_of(text), "")) throw std::runtime_error(reader.Error());
    Level level;
    const std::vector<tinyobj::real_t>& coordinates = reader.GetAttrib().vertices;
    for (std::size_t i = 0; i < coordinates.size(); i += 3) {
        level.vertices.emplace_back(coordinates[i], coordinates[i + 1], coordinates[i + 2]);
    }
    for (const tinyobj::shape_t& shape : reader.GetShapes()) {
        for (const tinyobj::index_t& corner : shape.mesh.indices) {
            level.indices.push_back(static_cast<std::uint32_t>(corner.vertex_index));
        }
    }
    if (level.indices.empty()) throw std::runtime_error("it has no faces (lines such as 'f 1 2 3')");
    return level;
}

Level load_obj(const std::filesystem::path& path) {
    try {
        if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
        std::ifstream file(path, std::ios::binary);
        if (!file) throw std::runtime_error(std::generic_category().message(errno));
        return parse_obj(std::string(std::istreambuf_iterator<char>(file), {}));
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot load " + path.string() + ": " + error.what());
    }
}

}  // namespace demo
