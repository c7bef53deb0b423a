#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "demo/model_file.hpp"
#include "demo/obj_file.hpp"
#include "demo/options.hpp"
#include "support/catch.hpp"

namespace {

constexpr const char* corners = "v 0 0 0\nv 2 0 0\nv 2 0 -1.5\nv 0 0 -1.5\n";

std::string after_corners(const std::string& text) { return corners + text; }

/// The area, counting what faces down as negative.
float floor_area(const demo::Level& level) {
    float area = 0;
    for (std::size_t i = 0; i < level.triangle_count(); ++i) {
        const auto [a, b, c] = level.triangle(i);
        area += glm::cross(b - a, c - a).y / 2;
    }
    return area;
}

std::string refusal(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "accepted";
}

}  // namespace

TEST_CASE("OBJ files are read as tools write them", "[demo]") {
    std::string utf16 = "\xFF\xFE";
    for (const char letter : after_corners("f 1 2 3 4")) utf16 += {letter, '\0'};
    const std::vector<std::string> texts{
        after_corners("f 1 2 3\nf 1 3 4\n"),
        after_corners("f 1 2 3 4"),
        after_corners("f -4 -3 -2 -1\nv 9 9 9\n"),
        after_corners("vt 0 0\nvn 0 1 0\nf 1/1/1 2/1/1 3/1/1\nf 1//1 3//1 4//1\n"),
        after_corners("mtllib missing.mtl\no floor\nusemtl stone\ng a\ns off\nf 1 2 3\ng b\nl 1 2\nf 1 3 4 # last\n"),
        after_corners("f 1 2 \\\n  3 4\n"),
        std::string("f 1 2 3 4\n") + corners,
        "\xEF\xBB\xBFv 0 0 0\r\nv 2 0 0\r\nv 2 0 -1.5\r\nv 0 0 -1.5\r\nf 1 2 3 4\r\n",
        " v\t0 0 0 1 0 0\rv +2. 0 0 1\rv 2 0 -15E-1\rv .0 0 -1.5\rf 1  2\t3 4 \r",
        "v 0 0 0\nv 2 0 0\nv 2 0 -1\nv 1 0 -1\nv 1 0 -2\nv 0 0 -2\nf 3 4 5 6 1 2\n",
        utf16};
    for (const std::string& text : texts) {
        CAPTURE(text);
        CHECK(floor_area(demo::parse_obj(text)) == 3);
    }
}

TEST_CASE("a bad OBJ file is refused with its cause and line", "[demo]") {
    const auto cause = [](const std::string& text) { return refusal([&] { demo::parse_obj(text); }); };
    CHECK(cause("\xEF\xBB\xBF\r\n") == "it is empty");
    CHECK(cause(std::string("glTF\2\0\0\0", 8)) == "it is binary, not OBJ text");
    CHECK(cause(corners) == "it has no faces (lines such as 'f 1 2 3')");
    CHECK(cause("v 1,5 0 0") == "line 1: '1,5' is not a finite number, such as -1.5");
    CHECK(cause("\nv 1 nan 0") == "line 2: 'nan' is not a finite number, such as -1.5");
    CHECK(cause("v 1 2") == "line 1: a vertex needs three coordinates, with spaces between them");
    CHECK(cause(after_corners("f 1 2 3 5\nf 1 2 3")) == "line 5: index 5 names none of the 4 vertices");
    CHECK(cause(after_corners("f 1 2 -5")) == "line 5: index -5 names none of the 4 vertices");
    CHECK(cause(after_corners("f 0 1 2")) == "line 5: vertices are counted from 1, not 0");
    CHECK(cause(after_corners("f 1 2 x")) == "line 5: 'x' is not a vertex index");
    CHECK(cause(after_corners("f 1 2")) == "line 5: a face needs three corners or more");
    CHECK(refusal([] { demo::load_model("."); }) == "cannot load .: it is a folder");
    CHECK(refusal([] { demo::load_model("absent.obj"); }) == "cannot load absent.obj: No such file or directory");
}

TEST_CASE("options are read in both spellings, and bad ones are named", "[demo]") {
    const demo::Options options = demo::parse_options(std::array{"--mesh", "a=b.obj", "--frames=7"});
    CHECK(options.mesh == "a=b.obj");
    CHECK(options.frames == 7);

    const auto cause = [](const char* argument) { return refusal([&] { demo::parse_options({&argument, 1}); }); };
    CHECK(cause("--mesh") == "--mesh needs a value");
    CHECK(cause("--shapes=10k") == "--shapes takes a number from 1 to 1000000, not '10k'");
    CHECK(cause("level.obj") == "there is no option 'level.obj'; --help lists them");
}
