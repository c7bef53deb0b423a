#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/shapes/height_builder.hpp>
#include <graze/detail/shapes/height_edits.hpp>
#include <graze/detail/shapes/height_queries.hpp>
#include <graze/shapes/shape.hpp>
#include <initializer_list>
#include <iterator>
#include <span>

namespace GRAZE_NAMESPACE {

/// Any range of numbers that convert to `T`.
template <class R, class T>
concept HeightRange = requires(const R& range) { static_cast<T>(*std::begin(range)); };

template <Scalar T>
struct HeightFieldOptions {
    Vec<2, T> spacing{T(1)};                     ///< Between samples, along x and z.
    std::span<const std::uint32_t> holes{};      ///< The cells to leave out.
    std::span<const std::uint32_t> materials{};  ///< One for each cell; or none, which makes them all 0.
    T height_step{};  ///< If positive, each height is rounded to a multiple of it, and takes 16 bits.
    std::pmr::memory_resource* memory = detail::default_memory();
};

/// Terrain: a two-sided surface over a grid of heights, with y up and the first sample at x = z = 0. The cell at
/// `column` and `row` is the `part` `row * (columns - 1) + column`, and is split along its diagonal of rising x and z.
/// A copy is cheap, and an edit to one copy never shows in another.
template <int N, Scalar T>
class HeightField {
    static_assert(N == 3, "graze: a HeightField is 3D; in 2D use a Chain");

public:
    static constexpr std::size_t max_samples = std::size_t{1} << 29U;

    /// `heights` holds `rows` rows, along z, of `columns` samples, along x. Fails unless there are at least 2 by 2 and
    /// at most `max_samples`, on a NaN, beyond `max_coordinate`, on lists that do not fit, and on heights that
    /// span more than 65,535 of a `height_step` or lie more than 2^21 of them from zero.
    template <HeightRange<T> Heights = std::initializer_list<T>>
    static Result<HeightField> from_heights(const Heights& heights, std::size_t columns, std::size_t rows,
                                            const HeightFieldOptions<T>& options = {}) {
        if (columns < 2 || rows < 2)
            return Error(ErrorCode::EmptyInput, "a height field needs at least 2 by 2 samples");
        if (columns > max_samples / rows)
            return Error(ErrorCode::TooLarge, "a height field may have at most max_samples samples");
        const auto count = static_cast<std::size_t>(std::distance(std::begin(heights), std::end(heights)));
        if (count != columns * rows)
            return Error(ErrorCode::BadCount, "there are {} heights for {} samples", count, columns * rows);
        detail::HeightTree<T> field(options.memory);
        field.grid.cells = {static_cast<std::int32_t>(columns - 1), static_cast<std::int32_t>(rows - 1)};
        field.grid.spacing = options.spacing;
        field.grid.height_step = options.height_step;
        auto next = std::begin(heights);
        const auto read = [&](std::span<T> row) {
            for (T& height : row) {
                height = static_cast<T>(*next);
                ++next;
            }
        };
        if (const auto error = detail::finish_height_field<3, T>(field, read, options.holes, options.materials))
            return *error;
        return HeightField(std::move(field), options.memory);
    }

    [[nodiscard]] std::size_t columns() const { return data_->grid.columns(); }
    [[nodiscard]] std::size_t rows() const { return data_->grid.rows(); }
    [[nodiscard]] Vec<2, T> spacing() const { return data_->grid.spacing; }

    /// As it is stored: rounded, if there is a `height_step`. The sample must exist.
    [[nodiscard]] T height(std::size_t column, std::size_t row) const {
        GRAZE_ASSERT(column < columns() && row < rows(), "the height field has no such sample");
        return data_->grid.height({static_cast<std::int32_t>(column), static_cast<std::int32_t>(row)});
    }

    /// Of a cell. False outside the field.
    [[nodiscard]] bool is_hole(std::size_t column, std::size_t row) const {
        return column < columns() - 1 && row < rows() - 1 &&
               data_->grid.is_hole({static_cast<std::int32_t>(column), static_cast<std::int32_t>(row)});
    }

    /// Replaces a rectangle of samples, whose first is at `{column, row}`. `heights` holds its rows, of `columns`
    /// samples each. False, with nothing changed, unless those are whole rows and lie within the field; on a NaN and
    /// beyond `max_coordinate`; and if the old and new heights together are more than a `height_step` allows the
    /// builder. A world holds its own copy, which `World::set_heights` edits.
    template <HeightRange<T> Heights = std::initializer_list<T>>
    bool set_heights(const Vec<2, int>& first, std::size_t columns, const Heights& heights) {
        const detail::HeightList<T> list(heights, data_->grid.memory);
        return detail::edit_heights<3, T>(data_, {first.x, first.y}, columns, list.span(), {});
    }

    /// Opens or closes the cell at `{column, row}`. False, with nothing changed, outside the field.
    bool set_hole(const Vec<2, int>& cell, bool is_open) {
        return detail::edit_hole<3, T>(data_, {cell.x, cell.y}, is_open, {});
    }

private:
    friend struct detail::Internals;

    HeightField(detail::HeightTree<T> field, std::pmr::memory_resource* memory) : data_(std::move(field), memory) {}

    detail::Shared<detail::HeightTree<T>> data_;
};

GRAZE_ALIASES_IN(3, HeightField);

template <Scalar T>
struct detail::ShapeTraits<HeightField<3, T>> : Space<3, T> {
    GRAZE_INLINE static ShapeProxy<3, T> proxy(const HeightField<3, T>& field) {
        return CompositeProxy<3, T>{.shape = &Internals::of(field), .ops = &composite_ops<3, T, HeightField<3, T>>()};
    }

    GRAZE_INLINE static std::optional<PartHit<3, T>> raycast(const HeightField<3, T>& field, const Ray<3, T>& ray) {
        return HeightRaycast<T>::cast(Internals::of(field), ray);
    }

private:
    static const HeightTree<T>& data(const void* shape) { return *static_cast<const HeightTree<T>*>(shape); }

public:
    static constexpr CompositeOps<3, T> ops{
        .bounds = [](const void* shape) { return data(shape).bounds; },
        .search = [](const void* shape, const PartSearch<3, T>& search,
                     PartVisitor<3, T> visit) { search_height_field(data(shape), search, visit); },
        .can_rise = true,
        .raycast = [](const void* shape, const Ray<3, T>& ray) { return HeightRaycast<T>::cast(data(shape), ray); },
        .checksum = [](const void* shape) { return data(shape).checksum; },
        .envelope = [](const void* shape) { return data(shape).envelope; }};
};

namespace detail {
GRAZE_ENTRY_POINT_WITH_IN(3, composite_ops, HeightField);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
