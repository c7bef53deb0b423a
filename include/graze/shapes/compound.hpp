#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/proxy/mass.hpp>
#include <graze/detail/shapes/compound_walk.hpp>
#include <initializer_list>
#include <iterator>
#include <span>

namespace GRAZE_NAMESPACE {

/// Shapes that move as one. A result's `part` is the child's index. A copy is cheap, and an edit to one copy never
/// shows in another.
template <int N, Scalar T>
class Compound {
public:
    using Child = CompoundChild<N, T>;

    static constexpr std::size_t max_children = std::size_t{1} << 22U;
    static constexpr int max_nesting = detail::max_compound_nesting;

    /// From a range of children, or of bare shapes. Fails if there are none or more than `max_children`, if they nest
    /// deeper than `max_nesting`, or if one has a NaN, a negative size or a coordinate beyond `max_coordinate`.
    template <class Children = std::initializer_list<Child>>
        requires requires(const Children& range) { Child{*std::begin(range)}; }
    static Result<Compound> from_children(const Children& children,
                                          std::pmr::memory_resource* memory = detail::default_memory()) {
        Data data(memory);
        for (const auto& child : children) {
            if (data.children.size() == max_children) {
                return Error(ErrorCode::TooLarge, "child {} is past the limit of a compound, max_children",
                             max_children);
            }
            if constexpr (std::is_convertible_v<decltype(child), const Child&>) data.children.push_back(child);
            else if constexpr (std::same_as<decltype(child), const AnyShape<N, T>&>) data.children.push_back({child});
            else data.children.push_back({AnyShape<N, T>(child, memory)});
        }
        return build(std::move(data));
    }

    /// Valid until the next edit.
    [[nodiscard]] std::span<const Child> children() const { return data_->children; }

    /// False, with nothing changed, if there is no such child, or the builder would refuse the pose. It takes
    /// logarithmic time, but first copies the list of children if another copy shares that. A world holds its own copy,
    /// which `World::set_child_pose` edits.
    bool set_child_pose(std::size_t child, const Pose<N, T>& pose) {
        return detail::edit_child_pose<N, T>(data_, child, pose, {});
    }

private:
    friend struct detail::Internals;

    using Data = detail::CompoundData<N, T>;

    Compound(Data data, std::pmr::memory_resource* memory) : data_(std::move(data), memory) {}

    static Error refusal(detail::ShapeError error, std::size_t child) {
        if (error == detail::ShapeError::NotFinite)
            return {ErrorCode::NotFinite, "child {} has a NaN or an infinity", child};
        if (error == detail::ShapeError::Negative)
            return {ErrorCode::BadArgument, "child {} has a negative size", child};
        return {ErrorCode::OutOfRange, "child {} reaches beyond max_coordinate", child};
    }

    static Result<Compound> build(Data data) {
        if (data.children.empty()) return Error(ErrorCode::EmptyInput, "a compound needs at least one child");
        std::pmr::memory_resource* memory = data.children.memory();
        detail::Array<Aabb<N, T>> boxes(memory);
        for (std::uint32_t child = 0; child < data.children.size(); ++child) {
            if (const auto error = detail::find_child_error(data.children[child].shape, data.children[child].pose))
                return refusal(*error, child);
            data.adopt(child);
            if (data.depth > max_nesting)
                return Error(ErrorCode::TooLarge, "child {} nests deeper than max_nesting", child);
            data.note_reach(boxes.push_back(detail::bounds_of(data.proxy(child))));
        }
        data.tree = detail::build_bvh<N, T>(boxes, memory);
        data.envelope = data.tree.bounds();
        for (std::uint32_t child = 0; child < data.children.size(); ++child) data.find_clear_faces_of(child);
        return Compound(std::move(data), memory);
    }

    detail::Shared<Data> data_;
};

GRAZE_ALIASES(Compound);

template <int N, Scalar T>
struct detail::ShapeTraits<Compound<N, T>> : Space<N, T> {
    GRAZE_OWN_COPY static ShapeProxy<N, T> proxy(const Compound<N, T>& compound) {
        const Data& data = Internals::of(compound);
        return CompositeProxy<N, T>{
            .shape = &data, .ops = &composite_ops<N, T, Compound<N, T>>(), .depth = data.depth, .solid = data.solid};
    }

private:
    using Data = CompoundData<N, T>;

    static const Data& data_of(const void* shape) { return *static_cast<const Data*>(shape); }

    static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        CompoundWalk<N, T> walk(data_of(shape), question);
        walk.run([&](std::uint32_t child) GRAZE_INLINE_LAMBDA { return walk.visit_parts(child, visit); });
    }

    static Moments<N, T> moments(const void* shape) {
        const Data& data = data_of(shape);
        Moments<N, T> sum;
        for (std::size_t child = 0; child < data.children.size(); ++child)
            sum = combined(sum, proxy_moments(data.proxy(child)));
        return sum;
    }

    template <auto Test>
    static bool any_child(const void* shape, const Vec<N, T>& point) {
        bool found = false;
        PartSearch<N, T> question = overlapping(Aabb<N, T>{point, point});
        question.probe = point;
        CompoundWalk<N, T> walk(data_of(shape), question);
        walk.run([&](std::uint32_t child) {
            found = Test(walk.compound().proxy(child), walk.search().probe.value_or(point));
            return found ? stop_search<T> : T(0);
        });
        return found;
    }

    static const Pose<N, T>* child_pose(const void* shape, std::uint32_t child) {
        return child < data_of(shape).children.size() ? &data_of(shape).children[child].pose : nullptr;
    }

public:
    static constexpr CompositeOps<N, T> ops{.bounds = [](const void* shape) { return data_of(shape).tree.bounds(); },
                                            .search = search,
                                            .moments = moments,
                                            .encloses = any_child<encloses<N, T>>,
                                            .buries = any_child<buries<N, T>>,
                                            .has_children = true,
                                            .checksum = [](const void* shape) { return data_of(shape).checksum; },
                                            .envelope = [](const void* shape) { return data_of(shape).envelope; },
                                            .part_pose = child_pose,
                                            .is_compound = true};
};

namespace detail {
GRAZE_ENTRY_POINT_WITH(composite_ops, Compound);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
