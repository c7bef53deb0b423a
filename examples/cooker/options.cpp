#include "cooker/options.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <graze/authoring/decompose_options.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace cooker {
namespace {

std::size_t parse_budget(const std::string& name, const std::string& text, std::size_t least, std::size_t most) {
    std::size_t count = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count < least || count > most) {
        throw std::runtime_error(name + " takes a number from " + std::to_string(least) + " to " +
                                 std::to_string(most) + ", not '" + text + "'");
    }
    return count;
}

float parse_fraction(const std::string& name, const std::string& text) {
    char* end = nullptr;
    const float value = std::strtof(text.c_str(), &end);
    if (text.empty() || *end != '\0' || !std::isfinite(value) || value < 0) {
        throw std::runtime_error(name + " takes a fraction of 0 or more, such as 0.05, not '" + text + "'");
    }
    return value;
}

Kind parse_kind(const std::string& text) {
    if (text == "mesh") return Kind::Mesh;
    if (text == "hull") return Kind::Hull;
    if (text == "decomposition") return Kind::Decomposition;
    throw std::runtime_error("--as takes mesh, hull or decomposition, not '" + text + "'");
}

void check_kind(const Options& options) {
    const auto refuse_if = [](bool misplaced, const char* message) {
        if (misplaced) throw std::runtime_error(message);
    };
    const bool is_mesh = options.kind == Kind::Mesh;
    const bool is_decomposition = options.kind == Kind::Decomposition;
    refuse_if(options.one_sided && !is_mesh, "--one-sided needs --as mesh");
    refuse_if(options.compact && !is_mesh, "--compact needs --as mesh");
    refuse_if(options.max_vertices && is_mesh, "--max-vertices needs --as hull or --as decomposition");
    refuse_if(options.max_hulls && !is_decomposition, "--max-hulls needs --as decomposition");
    refuse_if(options.allowed_excess && !is_decomposition, "--allowed-excess needs --as decomposition");
    refuse_if(options.hollow && !is_decomposition, "--hollow needs --as decomposition");
}

}  // namespace

Options parse_options(std::span<const char* const> arguments) {
    constexpr std::size_t max_vertex_budget = 1000000;
    Options options;
    std::vector<std::string> paths;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string argument = arguments[i];
        const std::string name = argument.substr(0, argument.find('='));
        const auto value = [&]() -> std::string {
            if (name != argument) return argument.substr(name.size() + 1);
            ++i;
            if (i == arguments.size() || std::string(arguments[i]).starts_with("--"))
                throw std::runtime_error(name + " needs a value");
            return arguments[i];
        };
        if (!argument.starts_with('-')) paths.push_back(argument);
        else if (name == "--as") options.kind = parse_kind(value());
        else if (name == "--svg") options.svg = value();
        else if (name == "--max-vertices") options.max_vertices = parse_budget(name, value(), 4, max_vertex_budget);
        else if (name == "--max-hulls") options.max_hulls = parse_budget(name, value(), 1, graze::max_hull_budget);
        else if (name == "--allowed-excess") options.allowed_excess = parse_fraction(name, value());
        else if (argument == "--one-sided") options.one_sided = true;
        else if (argument == "--compact") options.compact = true;
        else if (argument == "--hollow") options.hollow = true;
        else if (argument == "--help" || argument == "-h") options.help = true;
        else throw std::runtime_error("there is no option '" + argument + "'; --help lists them");
    }
    if (options.help) return options;
    if (paths.size() != 2) {
        throw std::runtime_error("it takes two paths, IN and OUT, but got " + std::to_string(paths.size()) +
                                 "; --help says more");
    }
    options.input = paths[0];
    options.output = paths[1];
    check_kind(options);
    return options;
}

}  // namespace cooker
