#include <map>

#include "examples/model_files.hpp"
#include "support/catch.hpp"

namespace {

/// Members of the top JSON object.
using Members = std::map<std::string, std::string>;
using Corners = std::array<glm::vec3, 3>;

/// The corners of a 2 by 1 rectangle in the order of a strip, and then some indices of each size.
std::string rectangle_buffer() {
    return test::packed<float>({0, 0, 0, 2, 0, 0, 0, 1, 0, 2, 1, 0}) + test::packed<std::uint32_t>({0, 1, 3, 2}) +
           test::packed<std::uint16_t>({0, 1, 3, 2}) + test::packed<std::uint8_t>({0, 1, 3, 2});
}

std::string mesh_of(const std::string& primitive) {
    return R"([{"primitives": [{"attributes": {"POSITION": 0})" + primitive + "}]}]";
}

/// A file with the first triangle of that rectangle, unless `members` say otherwise.
std::string document(Members members) {
    members.insert(
        {{"asset", R"({"version": "2.0"})"},
         {"buffers", R"([{"uri": "the%20data.bin", "byteLength": 76}])"},
         {"bufferViews", R"([{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 28},
                                        {"buffer": 0, "byteLength": 48, "byteStride": 16}])"},
         {"accessors", R"([{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}])"},
         {"meshes", mesh_of("")},
         {"nodes", R"([{"mesh": 0}])"}});
    std::string text;
    for (const auto& [name, value] : members)
        text.append(text.empty() ? "{\"" : ",\"").append(name).append("\":").append(value);
    return text + "}";
}

const char* written(const Members& members) {
    std::filesystem::create_directory("art");
    test::write_file("art/the data.bin", rectangle_buffer());
    test::write_file("art/model.gltf", document(members));
    return "art/model.gltf";
}

demo::Level loaded(const Members& members) { return demo::load_model(written(members)); }

void check_corners(const Corners& found, const Corners& expected) {
    CAPTURE(found[0], found[1], found[2]);
    for (std::size_t i = 0; i < 3; ++i) CHECK(glm::distance(found[i], expected[i]) < 1e-5F);
}

}  // namespace

TEST_CASE("glTF nodes place their meshes, and mirrors keep the winding", "[models]") {
    const test::ScratchFolder folder;
    const demo::Level level =
        loaded({{"scene", "1"}, {"scenes", R"([{"nodes": [4]}, {"nodes": [0, 2]}])"}, {"nodes", R"([
        {"translation": [10, 0, 0], "rotation": [0, 0, 0.7071, 0.7071], "scale": [2, 3, 1], "children": [1]},
        {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,0,5,1]},
        {"mesh": 0, "scale": [-1, 1, 1], "children": [3]}, {"mesh": 0, "scale": [1, -1, 1]}, {"mesh": 0}])"}});
    REQUIRE(level.triangle_count() == 3);
    check_corners(level.triangle(0), {{{10, 2, 5}, {10, 6, 5}, {7, 2, 5}}});
    check_corners(level.triangle(1), {{{0, 0, 0}, {0, 1, 0}, {-2, 0, 0}}});
    check_corners(level.triangle(2), {{{0, 0, 0}, {-2, 0, 0}, {0, -1, 0}}});
    CHECK(test::vector_area(level).z == Approx(8));
}

TEST_CASE("glTF instances of the GPU extension are placed within their node", "[models]") {
    const test::ScratchFolder folder;
    const demo::Level level =
        loaded({{"extensionsRequired", R"(["EXT_mesh_gpu_instancing"])"}, {"nodes", R"([{"mesh": 0, "scale": [2, 2, 2],
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}])"}});
    REQUIRE(level.triangle_count() == 3);
    check_corners(level.triangle(1), {{{4, 0, 0}, {8, 0, 0}, {4, 2, 0}}});
}

TEST_CASE("glTF strips and fans cover a rectangle, with indices of every size", "[models]") {
    const test::ScratchFolder folder;
    const std::string accessors = R"([{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
        {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 4},
        {"bufferView": 1, "byteOffset": 16, "componentType": 5123, "type": "SCALAR", "count": 4},
        {"bufferView": 1, "byteOffset": 24, "componentType": 5121, "type": "SCALAR", "count": 4}])";
    for (const char* primitive : {R"(, "mode": 5)", R"(, "mode": 6, "indices": 1)", R"(, "mode": 6, "indices": 2)",
                                  R"(, "mode": 6, "indices": 3)"}) {
        CAPTURE(primitive);
        const demo::Level level = loaded({{"accessors", accessors}, {"meshes", mesh_of(primitive)}});
        CHECK(test::total_area(level) == 2);
        CHECK(test::vector_area(level) == glm::dvec3(0, 0, 2));
    }
}

TEST_CASE("glTF positions may be sparse, interleaved, quantized or morphed", "[models]") {
    const test::ScratchFolder folder;
    const auto first = [](const std::string& rest) {
        return loaded({{"accessors", R"([{"type": "VEC3", "count": 3, )" + rest + "}]"}}).triangle(0);
    };
    const std::string sparse = R"("componentType": 5126, "sparse": {"count": 1,
        "indices": {"bufferView": 1, "byteOffset": 25, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 36}})";
    check_corners(first(sparse + R"(, "bufferView": 0)"), {{{0, 0, 0}, {2, 1, 0}, {0, 1, 0}}});
    check_corners(first(sparse), {{{0, 0, 0}, {2, 1, 0}, {0, 0, 0}}});
    check_corners(first(R"("componentType": 5126, "bufferView": 2)"), {{{0, 0, 0}, {0, 0, 0}, {0, 2, 1}}});
    check_corners(first(R"("componentType": 5121, "normalized": true, "bufferView": 1, "byteOffset": 19)"),
                  {{{0, 3 / 255.0F, 0}, {2 / 255.0F, 0, 0}, {1 / 255.0F, 3 / 255.0F, 2 / 255.0F}}});
    const demo::Level morphed = loaded(
        {{"meshes", mesh_of(R"(, "targets": [{"POSITION": 0}])")}, {"nodes", R"([{"mesh": 0, "weights": [0.5]}])"}});
    check_corners(morphed.triangle(0), {{{0, 0, 0}, {3, 0, 0}, {0, 1.5F, 0}}});
}

TEST_CASE("a GLB and a data URI give the same triangle as an external buffer", "[models]") {
    const test::ScratchFolder folder;
    const Corners expected{{{0, 0, 0}, {2, 0, 0}, {0, 1, 0}}};
    std::string json = document({{"buffers", R"([{"byteLength": 76}])"}});
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto size = static_cast<std::uint32_t>(json.size());
    const std::string glb = "glTF" + test::packed<std::uint32_t>({2, size + 104, size, 0x4E4F534A}) + json +
                            test::packed<std::uint32_t>({76, 0x4E4942}) + rectangle_buffer();
    test::write_file("model.GLB", glb);
    check_corners(demo::load_model("model.GLB").triangle(0), expected);
    for (std::size_t length = 0; length < glb.size(); length += 7) {
        test::write_file("cut.glb", glb.substr(0, length));
        CHECK(test::load_error("cut.glb").starts_with("cannot load cut.glb: "));
    }

    test::write_file(
        "embedded.gltf",
        "\xEF\xBB\xBF\r\n" +
            document(
                {{"bufferViews", R"([{"buffer": 0, "byteLength": 36}])"},
                 {"buffers",
                  R"([{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAgD8AAAAA"}])"}}));
    check_corners(demo::load_model("embedded.gltf").triangle(0), expected);
}

TEST_CASE("glTF materials keep their numbers, and need no textures", "[models]") {
    const test::ScratchFolder folder;
    const demo::Level level = loaded(
        {{"extensionsRequired", R"(["KHR_texture_basisu"])"},
         {"images",
          R"([{"uri": "absent.png"}, {"uri": "data:image/png;base64,AAAA"}, {"bufferView": 0, "mimeType": "image/png"}])"},
         {"textures", R"([{"source": 0}])"},
         {"materials", R"([{"name": "ice", "normalTexture": {"index": 0}}, {"name": "mud"}])"},
         {"meshes", R"([{"primitives": [{"attributes": {"POSITION": 0}, "material": 1}, {"attributes": {"POSITION": 0}},
            {"attributes": {"POSITION": 0}, "mode": 3}, {"attributes": {"POSITION": 0}, "material": 0}]}])"}});
    CHECK(level.materials == std::vector<std::uint32_t>{1, 2, 0});
    CHECK(level.material_names == std::vector<std::string>{"ice", "mud", "(none)"});
}

TEST_CASE("a bad glTF file is refused with its cause", "[models]") {
    const test::ScratchFolder folder;
    test::write_file("elsewhere.bin", rectangle_buffer());
    const std::vector<std::pair<Members, std::string>> cases{
        {{{"extensionsRequired", R"(["KHR_draco_mesh_compression"])"},
          {"meshes", mesh_of(R"(, "indices": 0)")},
          {"accessors", R"([{"componentType": 5126, "type": "VEC3", "count": 3}])"}},
         "KHR_draco_mesh_compression"},
        {{{"extensionsRequired", R"(["EXT_meshopt_compression"])"}, {"buffers", R"([{"byteLength": 76}])"}},
         "EXT_meshopt_compression"},
        {{{"asset", R"({"version": "1.0"})"}}, "only version 2"},
        {{{"nodes", "[}"}}, "parse error"},
        {{{"buffers", R"([{"uri": "absent.bin", "byteLength": 76}])"}}, "absent.bin"},
        {{{"buffers", R"([{"uri": "elsewhere.bin", "byteLength": 76}])"}}, "elsewhere.bin is missing"},
        {{{"bufferViews", R"([{"buffer": 0, "byteOffset": 70, "byteLength": 48}])"}}, "past the end of its buffer"},
        {{{"bufferViews", R"([{"buffer": 0, "byteLength": 35}])"}}, "accessor 0: it reaches past the end"},
        {{{"nodes", R"([{"mesh": 3}])"}}, "there is no mesh 3"},
        {{{"nodes", R"([{"mesh": 0, "scale": [1, 1]}])"}}, "node 0: its scale needs 3 numbers"},
        {{{"nodes", R"([{"mesh": 0, "scale": [1e300, 1, 1]}])"}}, "beyond the range of a float"},
        {{{"nodes", R"([{"children": [1]}, {"children": [1]}])"}}, "its own ancestor"},
        {{{"meshes", mesh_of(R"(, "material": 0)")}}, "there is no material 0"},
        {{{"meshes", mesh_of(R"(, "mode": 1)")}}, "no triangles"},
        {{{"meshes", R"([{"primitives": [{"attributes": {"POSITION": 0}}, {}]}])"}}, "attributes"},
        {{{"meshes", mesh_of(R"(, "indices": 1)")},
          {"accessors", R"([{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 3}])"}},
         "index 3 names none of the 3 vertices"}};
    for (const auto& [members, cause] : cases) {
        const std::string error = test::load_error(written(members));
        CAPTURE(error, cause);
        CHECK(error.find(cause) != std::string::npos);
    }
}
