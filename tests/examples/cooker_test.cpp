#include <graze/io/shape_bytes.hpp>
#include <graze/queries/raycast.hpp>
#include <sstream>

#include "cooker/cook.hpp"
#include "cooker/output_file.hpp"
#include "examples/model_files.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

/// An L of arms 3 long and 1 wide, from z = 0 to z = 1. Its top, at z = 1, is of ice.
constexpr const char* bracket =
    "v 0 0 0\nv 3 0 0\nv 3 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nv 0 0 1\nv 3 0 1\nv 3 1 1\nv 1 1 1\nv 1 3 1\nv 0 3 1\n"
    "usemtl stone\nf 6 5 4 3 2 1\nf 1 2 8 7\nf 2 3 9 8\nf 3 4 10 9\nf 4 5 11 10\nf 5 6 12 11\nf 6 1 7 12\n"
    "usemtl ice\nf 7 8 9 10 11 12\n";

struct Outcome {
    int status = 0;
    std::string report;
    std::string log;

    [[nodiscard]] double error_of_fit() const { return std::stod(report.substr(report.find("Error of fit: ") + 14)); }
};

Outcome cook(const std::vector<const char*>& arguments) {
    std::ostringstream report;
    std::ostringstream log;
    const int status = cooker::run(arguments, report, log);
    return {status, report.str(), log.str()};
}

template <class Shape>
Shape cooked(const char* path) {
    const std::string bytes = test::read_file(path);
    const auto shape = graze::load<Shape>(std::as_bytes(std::span(bytes)));
    REQUIRE(shape);
    return *shape;
}

graze::Ray3f ray_down_at(float x, float y) { return {.origin = {x, y, 5}, .direction = {0, 0, -1}}; }
bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }
std::ptrdiff_t file_count() { return std::distance(std::filesystem::directory_iterator("."), {}); }

}  // namespace

TEST_CASE("a cooked mesh is hit where the model is, with the material that was printed", "[cooker]") {
    const test::ScratchFolder folder;
    test::write_file("in.obj", bracket);
    const Outcome outcome = cook({"in.obj", "out"});
    REQUIRE(outcome.status == 0);
    CHECK(has(outcome.report, "Material 0: stone (16 triangles)\nMaterial 1: ice (4 triangles)\n"));
    CHECK(has(outcome.report, "Wrote out: " + std::to_string(std::filesystem::file_size("out")) + " bytes"));
    CHECK(file_count() == 2);

    const auto mesh = cooked<graze::Mesh3f>("out");
    CHECK(mesh.is_closed());
    const auto hit = graze::raycast(ray_down_at(2.5F, 0.5F), mesh);
    REQUIRE(hit);
    CHECK(hit->t == Approx(4));
    CHECK(hit->material == 1);
    CHECK_FALSE(hit->back_face);
    CHECK_FALSE(graze::raycast(ray_down_at(1.5F, 1.5F), mesh));
}

TEST_CASE("a cooked hull fills the notch of a bracket, and a decomposition does not", "[cooker]") {
    const test::ScratchFolder folder;
    test::write_file("in.obj", bracket + std::string("v 99 99 99\n"));
    const Outcome whole = cook({"--as", "hull", "in.obj", "hull"});
    REQUIRE(whole.status == 0);
    const auto hull = cooked<graze::ConvexHull3f>("hull");
    CHECK(hull.vertices().size() == 10);
    CHECK(graze::raycast(ray_down_at(1.5F, 1.5F), hull));
    // The middle of the face that spans the notch is 1 from both arms.
    CHECK(whole.error_of_fit() == Approx(1).margin(0.044));

    const Outcome split = cook({"in.obj", "parts", "--as=decomposition", "--max-hulls=4"});
    REQUIRE(split.status == 0);
    const auto parts = cooked<graze::Compound3f>("parts");
    CHECK(parts.children().size() == 2);
    CHECK(graze::raycast(ray_down_at(2.5F, 0.5F), parts));
    CHECK_FALSE(graze::raycast(ray_down_at(1.5F, 1.5F), parts));
    CHECK(split.error_of_fit() < 1e-3);
    CHECK(cook({"in.obj", "parts", "--as=decomposition", "--max-hulls=1"}).error_of_fit() == Approx(1).margin(0.044));
}

TEST_CASE("an untidy model cooks to the same bytes as a clean one", "[cooker]") {
    const test::ScratchFolder folder;
    test::write_file("clean.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n");
    test::write_file("untidy.OBJ",
                     "\xEF\xBB\xBFv 9 9 9\r\nv -0 0 0\r\nv 1.0 0 0\r\nv 1 1 0\r\nv 0 0 0\r\nv 0 1 0\r\n"
                     "f 1 1 2\r\nf 2 3 4 # one\r\nf 3 4 5\r\nf 5/1 4/1 -1/1");
    REQUIRE(cook({"clean.obj", "a"}).status == 0);
    CHECK(has(cook({"untidy.OBJ", "b"}).report, "Dropped: 2 "));
    CHECK(test::read_file("a") == test::read_file("b"));
}

TEST_CASE("a failure of the cooker names its cause and changes no file", "[cooker]") {
    const test::ScratchFolder folder;
    test::write_file("in", bracket);
    test::write_file("bad.obj", "v 0 0\n");
    test::write_file("far.obj", "v 0 0 0\nv 1e20 0 0\nv 0 1 0\nf 1 2 3\n");
    test::write_file("out", "old");
    const std::vector<std::pair<std::vector<const char*>, std::string>> cases{
        {{"bad.obj", "out"}, "cannot load bad.obj: line 1"},
        {{"far.obj", "out", "--svg", "new.svg"}, "cannot cook far.obj"},
        {{"in", "./in"}, "will not overwrite the input"},
        {{"in", "out", "--svg", "in"}, "will not overwrite the input"},
        {{"in", "new", "--svg", "./new"}, "the same file"},
        {{"in", "bad.obj"}, "the name of a model"},
        {{"in", "."}, "it is a folder"},
        {{"in", "out", "--svg", "absent/a.svg"}, "there is no folder absent"},
        {{"in"}, "two paths"},
        {{"in", "out", "--hollow"}, "--hollow needs --as decomposition"},
        {{"in", "out", "--as", "box"}, "not 'box'"},
        {{"in", "out", "--as", "decomposition", "--max-hulls", "0"}, "from 1 to 4096"}};
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = cook(arguments);
        CAPTURE(outcome.log, cause);
        CHECK(outcome.status != 0);
        CHECK(has(outcome.log, cause));
        CHECK(test::read_file("in") == bracket);
        CHECK(test::read_file("out") == "old");
        CHECK(file_count() == 4);
    }
}

TEST_CASE("the cooker does not overwrite the buffer of a glTF file", "[cooker]") {
    const test::ScratchFolder folder;
    const std::string buffer = test::packed<float>({0, 0, 0, 1, 0, 0, 0, 1, 0});
    test::write_file("a.bin", buffer);
    test::write_file("a.gltf", R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "nodes": [{"mesh": 0}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
    CHECK(has(cook({"a.gltf", "a.bin"}).log, "will not overwrite the input a.bin"));
    CHECK(test::read_file("a.bin") == buffer);
    CHECK(cook({"a.gltf", "a.graze"}).status == 0);
}

TEST_CASE("bytes that are staged but not committed leave no trace", "[cooker]") {
    const test::ScratchFolder folder;
    test::write_file("out", "old");
    cooker::OutputFile("out").stage(std::as_bytes(std::span("new")));
    CHECK(test::read_file("out") == "old");
    CHECK(file_count() == 1);
}

TEST_CASE("a model's name stays text in the cooker's picture", "[cooker]") {
    const test::ScratchFolder folder;
    test::write_file("a&b;.obj", bracket);
    for (const char* kind : {"mesh", "hull", "decomposition"}) {
        REQUIRE(cook({"a&b;.obj", "out", "--as", kind, "--svg", "out.svg"}).status == 0);
        CHECK(has(test::read_file("out.svg"), "a&amp;b;.obj"));
        CHECK_FALSE(has(test::read_file("out.svg"), "a&b;"));
    }
}

TEST_CASE("a cooked scan keeps all its triangles", "[cooker][data]") {
    auto file = test::open_data("meshes/object.obj");
    if (!file) return;
    const test::ScratchFolder folder;
    test::write_file("in.obj", {std::istreambuf_iterator<char>(*file), {}});
    std::size_t face_count = 0;
    std::ifstream lines("in.obj");
    for (std::string line; std::getline(lines, line);) face_count += line.starts_with("f ") ? 1U : 0U;
    REQUIRE(cook({"in.obj", "out"}).status == 0);
    CHECK(cooked<graze::Mesh3f>("out").triangle_count() == face_count);
}
