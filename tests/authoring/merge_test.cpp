#include <algorithm>
#include <graze/authoring/merge_boxes.hpp>
#include <graze/authoring/merge_tiles.hpp>
#include <limits>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

TEMPLATE_TEST_CASE("merged boxes fill the same space, in any order", "[merge]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    using V = typename TestType::Vec;
    using Box = Aabb<TestType::dimension, T>;
    test::Random random(1);
    const auto whole = [&](double high) { return V(glm::floor(random.vector<3, double>(0, high))); };
    for (int round = 0; round < 20; ++round) {
        std::vector<Box> boxes(1 + random.below(60));
        for (Box& box : boxes) {
            box.min = whole(4);
            box.max = box.min + whole(round % 2 == 0 ? 1 : 2) + T(1);
        }
        const auto merged = *merge_boxes(boxes);
        int wrong = 0;
        for (int cell = 0; cell < 216; ++cell) {
            const V point = V(glm::ivec3(cell % 6, cell / 6 % 6, cell / 36)) + T(0.5);
            const auto holds = [&](const Box& box) { return box.encloses({point, point}); };
            wrong += std::ranges::any_of(boxes, holds) != std::ranges::any_of(merged, holds) ? 1 : 0;
        }
        CHECK(wrong == 0);
        CHECK(merge_boxes(merged)->size() == merged.size());
        std::ranges::reverse(boxes);
        boxes.push_back(Box(boxes[0]));
        CHECK(bool(*merge_boxes(boxes) == merged));
    }

    std::vector<Box> block;
    for (int cell = 0; cell < 60; ++cell) {
        const V low(glm::ivec3(cell % 5, cell / 5 % 4, cell / 20));
        block.push_back({low, low + T(1)});
    }
    CHECK(merge_boxes(block)->size() == 1);
}

TEST_CASE("merging refuses bad boxes", "[merge]") {
    const auto refusal = [](const Aabb3f& box) { return merge_boxes(std::vector{Aabb3f{}, box}).error().message(); };
    CHECK(refusal({.min = {1, 0, 0}}) == "box 1 has its min above its max");
    CHECK(refusal({.max = {std::numeric_limits<float>::quiet_NaN(), 0, 0}}) == "box 1 is NaN or infinite");
    CHECK(refusal({.max = {1e20F, 0, 0}}) == "box 1 reaches beyond max_coordinate");
    CHECK(merge_boxes(std::vector<Aabb3f>()).error().code() == ErrorCode::EmptyInput);
}

TEMPLATE_TEST_CASE("each solid tile is in one merged box of its material", "[merge]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    using Grid = TileGrid<TestType::dimension, T>;
    constexpr std::uint32_t count = TestType::dimension == 2 ? 11 * 9 : 11 * 9 * 5;
    test::Random random(2);
    Grid grid = *Grid::from_size(typename Grid::Cell(glm::ivec3(11, 9, 5)),
                                 {.cell_size = TestType::vec(0.3, 2, 1), .origin = TestType::vec(-4, 1, 7)});
    CHECK(merge_tiles(grid).empty());
    for (std::uint32_t part = 0; part < count; ++part) grid.set(grid.cell_of(part), 7);
    CHECK(merge_tiles(grid).size() == 1);

    for (int round = 0; round < 10; ++round) {
        for (int edit = 0; edit < 12; ++edit)
            grid.set(grid.cell_of(random.below(count)), std::uint16_t(random.below(3)));
        const auto boxes = merge_tiles(grid);
        int wrong = 0;
        for (std::uint32_t part = 0; part < count; ++part) {
            const auto cell = grid.cell_bounds(grid.cell_of(part));
            std::uint32_t sum = 0;
            for (const auto& tiles : boxes) sum += tiles.box.encloses(cell) ? 100 + tiles.material : 0;
            const std::uint32_t value = grid.get(grid.cell_of(part));
            wrong += sum != (value == 0 ? 0 : 100 + value) ? 1 : 0;
        }
        CHECK(wrong == 0);
    }
}
