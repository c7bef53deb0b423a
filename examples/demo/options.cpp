#include "demo/options.hpp"

#include <charconv>
#include <stdexcept>

namespace demo {
namespace {

std::size_t parse_count(const std::string& name, const std::string& text) {
    constexpr std::size_t most = 1000000;
    std::size_t count = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count < 1 || count > most) {
        throw std::runtime_error(name + " takes a number from 1 to " + std::to_string(most) + ", not '" + text + "'");
    }
    return count;
}

}  // namespace

Options parse_options(std::span<const char* const> arguments) {
    Options options;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string argument = arguments[i];
        const std::string name = argument.substr(0, argument.find('='));
        const auto value = [&]() -> std::string {
            if (name != argument) return argument.substr(name.size() + 1);
            if (++i == arguments.size()) throw std::runtime_error(name + " needs a value");
            return arguments[i];
        };
        if (name == "--mesh") options.mesh = value();
        else if (name == "--shapes") options.shapes = parse_count(name, value());
        else if (name == "--rays") options.rays = parse_count(name, value());
        else if (name == "--frames") options.frames = parse_count(name, value());
        else if (name == "--svg") options.svg = value();
        else if (name == "--help" || name == "-h") options.help = true;
        else throw std::runtime_error("there is no option '" + argument + "'; --help lists them");
    }
    return options;
}

}  // namespace demo
