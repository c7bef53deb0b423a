#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>

namespace cooker {

inline constexpr const char* usage = R"(Cooks an OBJ, glTF or GLB model into a 3D float shape that graze::load reads.

  cmake/run cook IN OUT [OPTIONS]

  --as KIND            mesh (the default), hull or decomposition
  --svg FILE.svg       also draws the result
  --help               this text

For a mesh:
  --one-sided          only the fronts of its triangles collide
  --compact            takes about half the memory

For a hull or a decomposition:
  --max-vertices N     the most vertices of a hull (default: no limit, and 64 in a decomposition)

For a decomposition:
  --max-hulls N        the most hulls (default: 32)
  --allowed-excess X   uses fewer if they exceed the volume by at most this fraction (default: 0.01)
  --hollow             covers the triangles alone, and leaves what they enclose empty
)";

enum class Kind { Mesh, Hull, Decomposition };

/// What is left out takes the library's default.
struct Options {
    std::filesystem::path input;
    std::filesystem::path output;
    std::optional<std::filesystem::path> svg;
    Kind kind = Kind::Mesh;
    bool one_sided = false;
    bool compact = false;
    std::optional<std::size_t> max_vertices;
    std::optional<std::size_t> max_hulls;
    std::optional<float> allowed_excess;
    bool hollow = false;
    bool help = false;
};

/// Takes two paths, and `--name value` or `--name=value` in any place. Throws `std::runtime_error` on anything else,
/// and on an option that would have no effect on the chosen kind of shape.
Options parse_options(std::span<const char* const> arguments);

}  // namespace cooker
