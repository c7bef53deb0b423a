#include <graze/detail/proxy/proxy_checksum.hpp>
#include <graze/queries/overlapping_parts.hpp>
#include <graze/queries/overlaps.hpp>
#include <graze/queries/raycast.hpp>
#include <graze/shapes/bounds.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/half_space.hpp>
#include <graze/shapes/mesh.hpp>
#include <graze/shapes/placed.hpp>
#include <graze/shapes/scaled.hpp>
#include <graze/shapes/tile_grid.hpp>
#include <map>
#include <set>
#include <vector>

#include "core/counting_resource.hpp"
#include "shapes/terrain.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"

using namespace graze;

namespace {

template <Shape S>
std::uint64_t content_hash(const S& shape) {
    return detail::proxy_checksum<dimension_of<S>, ScalarOf<S>>(detail::proxy_of(shape));
}

/// The flags of the parts near a box, by part and key.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
auto part_flags(const S& shape, const Aabb<N, T>& box = Aabb<N, T>::everything()) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<int, int>> flags;
    detail::search_parts<N, T>(detail::proxy_of(shape), detail::overlapping(box), [&](const detail::Part<N, T>& part) {
        flags[{part.label.index, part.label.key}] = {part.adjacency.bits, part.adjacency.clear_faces};
        return T(0);
    });
    return flags;
}

std::multiset<std::uint32_t> parts_under(const auto& whole, const auto& shape) {
    std::multiset<std::uint32_t> parts;
    for_each_overlapping_part(whole, shape,
                              [&](std::uint32_t part, std::uint32_t /*material*/) { parts.insert(part); });
    return parts;
}

/// Heights and holes as plain lists.
template <Scalar T>
struct HeightModel {
    std::uint32_t columns;
    std::uint32_t rows;
    T step;
    std::vector<T> heights = std::vector<T>(std::size_t{columns} * rows, T(0));
    std::set<std::uint32_t> holes{};

    [[nodiscard]] HeightField<3, T> build() const {
        const std::vector<std::uint32_t> list(holes.begin(), holes.end());
        return *HeightField<3, T>::from_heights(heights, columns, rows, {.holes = list, .height_step = step});
    }

    /// The first triangle that a ray hits, among the cells of a rectangle.
    [[nodiscard]] std::optional<T> first_hit(const Ray<3, T>& ray, glm::ivec2 low, glm::ivec2 high) const {
        std::optional<T> first;
        const auto sample = [&](std::uint32_t x, std::uint32_t z) {
            return Vec<3, T>(T(x), heights[z * columns + x], T(z));
        };
        const glm::uvec2 begin(glm::max(low, 0));
        const glm::uvec2 end = glm::min(glm::uvec2(high), {columns - 1, rows - 1});
        for (std::uint32_t z = begin.y; z < end.y; ++z) {
            for (std::uint32_t x = begin.x; x < end.x; ++x) {
                for (const Vec<3, T>& apex : {sample(x, z + 1), sample(x + 1, z)}) {
                    const auto hit = detail::ray_triangle(ray, sample(x, z), apex, sample(x + 1, z + 1));
                    if (hit && !holes.contains(z * (columns - 1) + x) && (!first || hit->t < *first)) first = hit->t;
                }
            }
        }
        return first;
    }

    /// Edits both, about `spot`.
    bool edit(HeightField<3, T>& field, glm::uvec2 spot, test::Random& random) {
        const std::uint32_t width = 1 + random.below(std::min(7U, columns - spot.x));
        const double level = random.uniform(-40, 40);
        std::vector<T> patch(std::size_t{width} * (1 + random.below(std::min(7U, rows - spot.y))));
        for (std::uint32_t i = 0; i < patch.size(); ++i) {
            patch[i] = T(std::round(4 * (level + random.uniform(-2, 2))) / 4);
            heights[(spot.y + i / width) * columns + spot.x + i % width] = patch[i];
        }
        const glm::uvec2 cell = glm::min(spot, {columns - 2, rows - 2});
        const bool is_open = random.chance(0.5);
        if (is_open) holes.insert(cell.y * (columns - 1) + cell.x);
        else holes.erase(cell.y * (columns - 1) + cell.x);
        return field.set_heights(spot, width, patch) && field.set_hole(cell, is_open) &&
               field.is_hole(cell.x, cell.y) == is_open;
    }
};

}  // namespace

TEMPLATE_TEST_CASE("an edited tile grid is the one that its values would build", "[edits]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using Grid = TileGrid<n, T>;
    const typename Grid::Cell size(n == 2 ? glm::ivec3(2100, 3, 1) : glm::ivec3(530, 2, 9));
    test::Random random(1);
    Grid grid = *Grid::from_size(size);
    std::vector<int> values(n == 2 ? 2100 * 3 : 530 * 2 * 9);
    std::vector<std::pair<Grid, std::vector<int>>> history;
    for (int round = 0; round < 9000; ++round) {
        const std::uint32_t part = random.below(values.size());
        values[part] = static_cast<int>(random.below(3));
        grid.set(grid.cell_of(part), static_cast<std::uint16_t>(values[part]));
        if (round % 2999 == 0) history.emplace_back(grid, values);
    }
    std::set<std::uint64_t> hashes;
    for (const auto& [copy, expected] : history) {
        CHECK(content_hash(copy) == content_hash(*Grid::from_cells(expected, size)));
        hashes.insert(content_hash(copy));
        const auto flags = part_flags(copy);
        int wrong = 0;
        for (std::uint32_t part = 0; part < expected.size(); ++part) {
            const auto cell = copy.cell_of(part);
            wrong += copy.get(cell) != expected[part] || flags.contains({part, 0}) != (expected[part] != 0);
            for (int face = 0; face < 2 * n && expected[part] != 0; ++face) {
                auto neighbor = cell;
                detail::at(neighbor, face / 2) += face % 2 == 0 ? -1 : 1;
                wrong += (flags.at({part, 0}).first >> face & 1) != int{copy.get(neighbor) != 0};
            }
        }
        CHECK(wrong == 0);
    }
    CHECK(hashes.size() == history.size());
}

TEMPLATE_TEST_CASE("the cell at a point is the one whose bounds hold it", "[edits]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using Cell = Vec<n, int>;
    auto grid = *TileGrid<n, T>::from_size(Cell(200), {TestType::vec(0.1, 0.7, 1.3), TestType::vec(-3.3, 0.9, 17)});
    for (int i = 0; i < 200; ++i) {
        const Aabb<n, T> box = grid.cell_bounds(Cell(i));
        REQUIRE((grid.cell_at(box.min) == Cell(i) && grid.cell_at(box.center()) == Cell(i)));
    }
    CHECK_FALSE(grid.set(grid.cell_at(bounds(grid).max), 1));
    CHECK_FALSE(grid.set(grid.cell_at(TestType::vec(-3.31, 1, 18)), 1));
    CHECK_FALSE(grid.set(grid.cell_at(Vec<n, T>(unbounded<T>)), 1));
    if constexpr (std::floating_point<T>) CHECK_FALSE(grid.set(grid.cell_at(TestType::vec(0, std::nan(""), 18)), 1));
}

TEST_CASE("an edit to a shared grid or field copies only what it writes", "[edits]") {
    test::CountingResource memory;
    const auto bytes_for = [&](const auto& edit) {
        const std::size_t before = memory.bytes_in_use;
        CHECK(edit());
        return memory.bytes_in_use - before;
    };
    TileGrid3f grid = *TileGrid3f::from_size({1024, 1024, 1024}, {.memory = &memory});
    grid.set({500, 600, 700}, 1);
    const TileGrid3f old_grid = grid;
    CHECK(bytes_for([&] { return grid.set({500, 600, 700}, 1); }) == 0);
    CHECK(bytes_for([&] { return grid.set({501, 600, 700}, 2); }) < 5000);
    CHECK(bytes_for([&] { return grid.set({502, 600, 700}, 2); }) == 0);

    const std::vector<std::uint32_t> materials(std::size_t{699} * 699, 255);
    HeightField3f field = *HeightField3f::from_heights(std::vector(std::size_t{700} * 700, 0.0F), 700, 700,
                                                       {.materials = materials, .memory = &memory});
    const HeightField3f old_field = field;
    CHECK(bytes_for([&] { return field.set_heights({300, 300}, 2, {0, 0}); }) == 0);
    CHECK(bytes_for([&] { return field.set_heights({300, 300}, 2, {-1, -2, -3, -4}); }) < 80'000);
    const std::size_t allocations = memory.allocations;
    CHECK((field.set_heights({310, 310}, 1, {-5}) && memory.allocations == allocations));
}

TEMPLATE_TEST_CASE("an edited height field is the one that its heights would build", "[edits]", ALL_SCALARS) {
    using T = TestType;
    // They have borders between pages of cells, and between those of blocks, along either axis.
    const auto [columns, rows] =
        GENERATE(std::pair(2U, 2U), std::pair(135U, 130U), std::pair(300U, 3U), std::pair(2U, 2100U));
    HeightModel<T> model{columns, rows, T(GENERATE(0.0, 0.25))};
    HeightField<3, T> field = model.build();
    const HeightField<3, T> flat = field;
    test::Random random(2);
    int hits = 0;
    for (int round = 0; round < 60; ++round) {
        const auto along = [&](std::uint32_t count) {
            const std::uint32_t border = random.below(count / 128 + 1) * 128 + random.below(6);
            return round % 3 == 0 ? random.below(count) : std::clamp(border, 4U, count + 3) - 4;
        };
        const glm::ivec2 spot{along(columns), along(rows)};
        const HeightField<3, T> before = field;
        const std::uint64_t hash = content_hash(before);
        REQUIRE(model.edit(field, spot, random));
        CHECK((content_hash(before) == hash && content_hash(field) != hash));

        for (const double reach : {0.5, 12.0}) {
            const glm::uvec2 at(spot);
            const Vec<3, T> target =
                Vec<3, T>(T(at.x), field.height(at.x, at.y), T(at.y)) + random.vector<3, T>(0, 0.9);
            const Vec<3, T> offset = random.vector<3, T>(-reach, reach) * Vec<3, T>(1, 4, 1);
            const Ray<3, T> ray{target + offset, -offset, T(2)};
            const std::optional<T> expected = model.first_hit(ray, spot - 14, spot + 14);
            const auto hit = raycast(ray, field);
            REQUIRE(hit.has_value() == expected.has_value());
            if (hit) CHECK_NEAR(hit->t, *expected, 1e-4);
            hits += hit.has_value();
        }
        if (round % 20 != 19) continue;
        const HeightField<3, T> fresh = model.build();
        CHECK((bounds(field) == bounds(fresh) && content_hash(field) == content_hash(fresh)));
    }
    CHECK(hits >= 5);
    CHECK((bounds(flat).min.y == T(0) && bounds(flat).max.y == T(0)));
    CHECK(content_hash(flat) == content_hash(HeightModel<T>{columns, rows, model.step}.build()));
}

TEST_CASE("edges fold at the border of a page as they do within one", "[edits]") {
    HeightModel<float> large{140, 140, 0};
    HeightModel<float> corner{20, 20, 0};
    HeightField3f field = large.build();
    HeightField3f part = corner.build();
    test::Random random(3);
    for (int round = 0; round < 25; ++round) {
        const glm::uvec2 spot(2 + random.below(9), 2 + random.below(9));
        test::Random same = random;
        REQUIRE((large.edit(field, spot + 120U, random) && corner.edit(part, spot, same)));
    }
    const auto flags = part_flags(field, Aabb3f{{119, -99, 119}, {140, 99, 140}});
    int compared = 0;
    for (const auto& [label, expected] : part_flags(part)) {
        const glm::uvec2 cell(label.first % 19, label.first / 19);
        if (cell.x == 0 || cell.y == 0) continue;
        REQUIRE(flags.at({(cell.y + 120) * 139 + cell.x + 120, label.second}) == expected);
        ++compared;
    }
    CHECK(compared > 600);
}

TEMPLATE_TEST_CASE("a height field refuses heights that it cannot hold", "[edits]", ALL_SCALARS) {
    using T = TestType;
    auto field = *HeightField<3, T>::from_heights(std::vector(12, 1), 4, 3, {.height_step = T(0.25)});
    const std::uint64_t hash = content_hash(field);
    const std::vector<T> four(4, T(2));
    for (const glm::ivec2 first : {glm::ivec2(-1, 0), {0, -1}, {3, 0}, {0, 2}, {INT32_MAX, 0}, {0, INT32_MAX}})
        CHECK_FALSE(field.set_heights(first, 2, four));
    for (const std::size_t columns : {std::size_t{0}, std::size_t{1}, std::size_t{3}, SIZE_MAX})
        CHECK_FALSE(field.set_heights({0, 0}, columns, four));
    CHECK_FALSE(field.set_heights({0, 0}, 1, std::vector<T>{}));
    CHECK_FALSE(field.set_heights({0, 0}, 2, {T(2), max_coordinate<T> * T(2)}));
    CHECK_FALSE(field.set_heights({0, 0}, 2, {T(2), T(16385)}));
    if constexpr (std::floating_point<T>) CHECK_FALSE(field.set_heights({0, 0}, 2, {T(2), T(std::nan(""))}));
    CHECK_FALSE((field.set_hole({3, 0}, true) || field.set_hole({0, -1}, true) || field.is_hole(3, 0)));
    CHECK(content_hash(field) == hash);

    // All 65,535 steps are there, whichever way the heights go.
    for (const double extreme : {16384.75, -16382.75}) {
        CHECK((field.set_heights({1, 1}, 1, std::array{extreme + 0.1}) && field.height(1, 1) == T(extreme)));
        CHECK((field.height(0, 0) == T(1) && field.set_heights({1, 1}, 1, {T(1)}) && content_hash(field) == hash));
    }
}

TEMPLATE_TEST_CASE("a compound whose children have moved is the one that their poses would build", "[edits]",
                   ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using V = Vec<n, T>;
    const std::uint32_t count = GENERATE(1U, 9U, 150U);
    test::Random random(4);
    // On a lattice, boxes abut.
    const auto place = [&](double reach) {
        return Pose<n, T>{V(Vec<n, int>(random.vector<n, double>(-reach, reach)))};
    };
    std::vector<CompoundChild<n, T>> children;
    for (std::uint32_t i = 0; i < count; ++i) {
        children.push_back({Aabb<n, T>{V(T(0)), V(T(1))}, place(5), i});
        // The part of this one points into its child.
        if (i % 5 == 4) children.back().shape = scaled(Sphere<n, T>{{}, T(1)}, TestType::vec(0.3, 0.6, 0.4));
        if (i == 8) children.back().shape = HalfSpace<n, T>{TestType::vec(0, 1), T(-40)};
    }
    auto compound = *Compound<n, T>::from_children(children);
    std::size_t found = 0;
    for (int round = 0; round < 3000; ++round) {
        const std::uint32_t child = random.below(count);
        children[child].pose = round / 750 == 1 ? random.pose<n, T>(30) : place(round / 750 == 2 ? 1 : 5);
        std::optional<Compound<n, T>> copy;
        if (round % 100 == 0) copy = compound;
        const std::uint64_t hash = content_hash(compound);
        REQUIRE(compound.set_child_pose(child, children[child].pose));
        if (!copy) continue;
        CHECK(content_hash(*copy) == hash);
        copy.reset();

        const auto fresh = *Compound<n, T>::from_children(children);
        CHECK((bounds(compound) == bounds(fresh) && content_hash(compound) == content_hash(fresh)));
        CHECK(part_flags(compound) == part_flags(fresh));
        const Sphere<n, T> ball{children[child].pose.position + random.vector<n, T>(0, 1), T(1.37)};
        std::multiset<std::uint32_t> expected;
        for (std::uint32_t i = 0; i < count; ++i) {
            if (overlaps(placed(children[i].shape, children[i].pose), ball)) expected.insert(i);
        }
        CHECK(parts_under(compound, ball) == expected);
        found += expected.size();
    }
    CHECK(found >= 20);
    CHECK_FALSE(compound.set_child_pose(count, {}));
    CHECK_FALSE(compound.set_child_pose(0, {V(max_coordinate<T> * T(2))}));
    const Compound<n, T> before = compound;
    CHECK(compound.set_child_pose(0, compound.children().back().pose));
    CHECK((compound.children()[0].pose == children.back().pose && before.children()[0].pose == children[0].pose));
}

TEMPLATE_TEST_CASE("the overlapped tiles are those that overlap one by one", "[overlapping_parts]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Random random(5);
    std::vector<std::uint32_t> values(n == 2 ? 36 : 216);
    for (std::uint32_t& value : values) value = random.below(4);
    const auto grid = *TileGrid<n, T>::from_cells(values, Vec<n, int>(6));
    std::size_t found = 0;
    for (int round = 0; round < 20; ++round) {
        const Pose<n, T> pose = random.pose<n, T>(9);
        const auto rod = [&] {
            return Capsule<n, T>{pose.to_world(random.vector<n, T>(-1, 7)), pose.to_world(random.vector<n, T>(0, 6)),
                                 T(0.3)};
        };
        const AnyShape<n, T> shape =
            round % 2 == 0 ? AnyShape<n, T>(rod()) : *Compound<n, T>::from_children(std::array{rod(), rod()});
        std::multiset<std::uint32_t> expected;
        for (std::uint32_t part = 0; part < values.size(); ++part) {
            if (values[part] != 0 && overlaps(placed(grid.cell_bounds(grid.cell_of(part)), pose), shape))
                expected.insert(part);
        }
        CHECK(parts_under(placed(grid, pose), shape) == expected);
        found += expected.size();
    }
    CHECK(found > 50);
    int visits = 0;
    for_each_overlapping_part(grid, bounds(grid), [&](std::uint32_t part, std::uint32_t material) {
        CHECK(material == values[part]);
        return ++visits < 3;
    });
    CHECK(visits == 3);
    CHECK(parts_under(bounds(grid), grid) == std::multiset{no_part});
}

TEST_CASE("an overlapped cell or child comes once, whatever its triangles", "[overlapping_parts]") {
    test::Random random(6);
    const test::Terrain<float> terrain(random, 140, 12, 0);
    std::size_t found = 0;
    for (int round = 0; round < 12; ++round) {
        const Sphere3f ball{terrain.point_near(random), 0.4F + static_cast<float>(round)};
        std::set<std::uint32_t> expected;
        for (const auto& [cell, key, corners] : terrain.triangles) {
            if (overlaps(Triangle3f{corners[0], corners[1], corners[2]}, ball)) expected.insert(cell);
        }
        CHECK(parts_under(terrain.field, ball) == std::multiset(expected.begin(), expected.end()));
        CHECK(parts_under(*Compound3f::from_children({{terrain.field}, {ball}}), ball) == std::multiset{0U, 1U});
        found += expected.size();
    }
    CHECK(found > 500);
}
