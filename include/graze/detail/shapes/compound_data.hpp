#pragma once

// The children of a compound, and all that is derived from them.

#include <graze/detail/proxy/proxy_checksum.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/detail/shapes/bvh_editor.hpp>
#include <graze/detail/shapes/clear_faces.hpp>
#include <graze/detail/shapes/shape_change.hpp>
#include <graze/shapes/compound_child.hpp>

namespace GRAZE_NAMESPACE::detail {

inline constexpr int max_compound_nesting = 16;

template <int N, Scalar T>
struct CompoundData {
    Array<CompoundChild<N, T>> children;
    Array<std::optional<Part<N, T>>> parts;  ///< Of the convex children, which they borrow from.
    Array<std::uint64_t> checksums;          ///< Of the children's shapes.
    Bvh<N, T> tree;
    BvhEditor<N, T> editor;
    Aabb<N, T> envelope{};
    std::uint64_t checksum = 0;
    T reach{};  ///< No child that is bounded has a larger coordinate.
    int depth = 1;
    bool solid = false;

    GRAZE_OWN_COPY explicit CompoundData(std::pmr::memory_resource* memory)
        : children(memory), parts(memory), checksums(memory), tree(memory), editor(memory) {}

    /// Its parts must borrow from its own children.
    CompoundData(const CompoundData& other)
        : children(other.children),
          parts(other.parts),
          checksums(other.checksums),
          tree(other.tree),
          editor(other.editor),
          envelope(other.envelope),
          checksum(other.checksum),
          reach(other.reach),
          depth(other.depth),
          solid(other.solid) {
        for (std::size_t child = 0; child < parts.size(); ++child) {
            if (parts[child] && parts[child]->proxy.kind == CoreKind::Curved)
                parts[child]->proxy = as_part(proxy(child).convex);
        }
    }

    CompoundData(CompoundData&&) noexcept = default;
    CompoundData& operator=(const CompoundData&) = delete;
    CompoundData& operator=(CompoundData&&) = delete;
    ~CompoundData() = default;

    [[nodiscard]] GRAZE_OWN_COPY ShapeProxy<N, T> proxy(std::size_t child) const {
        return proxy_at(children[child].shape, children[child].pose);
    }

    /// What a child adds to the checksum.
    [[nodiscard]] GRAZE_OWN_COPY std::uint64_t checksum_of(std::uint32_t child) const {
        return Checksum::of(child, checksums[child], children[child].pose, children[child].material);
    }

    /// Derives all that follows from the next child alone. Returns its part, if it is convex.
    GRAZE_OWN_COPY Part<N, T>* adopt(std::uint32_t child) {
        const ShapeProxy<N, T> placed = proxy(child);
        checksums.push_back(proxy_checksum(proxy_of(children[child].shape)));
        checksum += checksum_of(child);
        solid = solid || placed.composite.solid;
        std::optional<Part<N, T>>& part = parts.push_back(std::nullopt);
        if (placed.is_convex()) return &part.emplace(placed.convex, PartLabel{child, children[child].material});
        depth = std::max(depth, placed.composite.depth + 1);
        return nullptr;
    }

    GRAZE_OWN_COPY void note_reach(const Aabb<N, T>& box) {
        if (is_bounded(box)) reach = math::max(reach, math::max_component(math::max(-box.min, box.max)));
    }

    /// After the child or one of its neighbors has been placed.
    GRAZE_OWN_COPY void find_clear_faces_of(std::uint32_t child) {
        if (auto& part = parts[child]) {
            part->adjacency.clear_faces =
                find_clear_faces<N, T>(part->proxy, tree, [&](std::uint32_t other) { return proxy(other); });
        }
    }
};

/// What keeps a compound from taking a child at this pose, if anything does.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::optional<ShapeError> find_child_error(const AnyShape<N, T>& shape,
                                                                        const Pose<N, T>& pose) {
    if (!is_finite(pose.rotation.matrix())) return ShapeError::NotFinite;
    return find_shape_error(proxy_at(shape, pose));
}

/// compound.hpp has its contract.
template <int N, Scalar T>
bool edit_child_pose(Shared<CompoundData<N, T>>& shared, std::size_t index, const Pose<N, T>& given,
                     ChangeListener<N, T> listener) {
    const Pose<N, T> pose = given;  // It may lie in the compound.
    if (index >= shared->children.size() || find_child_error(shared->children[index].shape, pose)) return false;
    if (shared->children[index].pose == pose) return true;
    CompoundData<N, T>& data = shared.unshared();
    const auto child = static_cast<std::uint32_t>(index);
    data.editor.prepare(data.tree, data.children.size());

    const ShapeProxy<N, T> placed = proxy_at(data.children[child].shape, pose);
    const std::array boxes{bounds_of(data.proxy(child)), bounds_of(placed)};
    const bool moves_envelope = !data.envelope.encloses(boxes[1]);
    if (listener)
        listener({.regions = boxes,
                  .moves_envelope = moves_envelope,
                  .moved_part = child,
                  .motion = pose * data.children[child].pose.inverse()});

    data.checksum -= data.checksum_of(child);
    data.children[child].pose = pose;
    data.checksum += data.checksum_of(child);
    if (auto& part = data.parts[child]) part->proxy = as_part(placed.convex);
    data.editor.move(data.tree, child, boxes[1]);
    data.note_reach(boxes[1]);
    for (const Aabb<N, T>& box : boxes) {
        // A large neighbor looks further for its own neighbors than this child does.
        data.tree.search({.box = with_tolerance(box, tolerance::length(data.reach) * T(4))}, [&](std::uint32_t other) {
            data.find_clear_faces_of(other);
            return T(0);
        });
    }

    // The envelope may shrink without notice, so one that a child has stretched does not stay large.
    const Aabb<N, T> bounds = data.tree.bounds();
    const Aabb<N, T> roomy =
        is_bounded(bounds) ? bounds.padded(math::max_component(bounds.half_extents()) * half<T>) : bounds;
    data.envelope = moves_envelope
                        ? roomy
                        : Aabb<N, T>{math::max(data.envelope.min, roomy.min), math::min(data.envelope.max, roomy.max)};
    return true;
}
GRAZE_ENTRY_POINT(edit_child_pose);

}  // namespace GRAZE_NAMESPACE::detail
