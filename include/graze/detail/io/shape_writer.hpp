#pragma once

// Writes shapes of any type: each as a tag, and then what that tag needs. One that was written before is a reference.

#include <graze/detail/io/stored_grids.hpp>
#include <graze/detail/io/stored_surfaces.hpp>
#include <graze/io/shape_names.hpp>
#include <unordered_map>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
using NameList = std::span<const NamedShape<N, T>>;

template <int N, Scalar T>
class ShapeWriter {
public:
    ShapeWriter(ByteWriter& bytes, NameList<N, T> names) : bytes_(bytes) {
        for (const NamedShape<N, T>& name : names) {
            named_.emplace(name.checksum_of(name.view()), &name);
            if (first_of_type(name.view()) == nullptr) named_types_.push_back(&name);
        }
    }

    void operator()(const AnyShape<N, T>& shape) { write(without_erasure(view_of(shape)), 0); }

    // NOLINTNEXTLINE(misc-no-recursion): it stops at `max_stored_nesting`
    void write(const ShapeView& view, int depth) {
        if (depth > max_stored_nesting)
            bytes_.refuse({ErrorCode::TooLarge, "a shape nests deeper than {}", max_stored_nesting});
        if (!bytes_.is_good()) return;
        switch (view.wrapper) {
            case Wrapper::Bare: return write_bare(view, depth);
            case Wrapper::Placing: write_tagged(ShapeTag::Placed, view.as<Pose<N, T>>()); break;
            case Wrapper::Scaling: write_tagged(ShapeTag::Scaled, view.as<Vec<N, T>>()); break;
            case Wrapper::Rounding: write_tagged(ShapeTag::Rounded, view.as<T>()); break;
            case Wrapper::Erasing: write_tagged(ShapeTag::Erased); break;
        }
        write(view.inner(), depth + 1);
    }

private:
    void write_tagged(const auto tag, const auto&... values) { bytes_(tag, values...); }

    [[nodiscard]] static bool have_one_type(const ShapeView& a, const ShapeView& b) {
        return a.type == b.type && a.own_type == b.own_type;
    }

    [[nodiscard]] const NamedShape<N, T>* first_of_type(const ShapeView& view) const {
        for (const NamedShape<N, T>* name : named_types_) {
            if (have_one_type(name->view(), view)) return name;
        }
        return nullptr;
    }

    /// Edits that were taken back leave the checksum as it was, but not a compound's tree or an envelope.
    [[nodiscard]] static bool has_same_edits(const ShapeView& a, const ShapeView& b) {
        if (a.type == bare_index<Compound<N, T>>) {
            const CompoundData<N, T>& first = Internals::of(a.as<Compound<N, T>>());
            const CompoundData<N, T>& second = Internals::of(b.as<Compound<N, T>>());
            return first.envelope == second.envelope && first.reach == second.reach &&
                   Stored<Bvh<N, T>>::have_one_order(first.tree, second.tree);
        }
        if constexpr (N == 3) {
            if (a.type == bare_index<HeightField<3, T>>)
                return Internals::of(a.as<HeightField<3, T>>()).envelope ==
                       Internals::of(b.as<HeightField<3, T>>()).envelope;
            if (a.type == bare_index<Mesh<3, T>>) {
                const auto& first = Internals::of(a.as<Mesh<3, T>>()).deformation;
                const auto& second = Internals::of(b.as<Mesh<3, T>>()).deformation;
                return first && second ? first->envelope == second->envelope : !first && !second;
            }
        }
        return true;
    }

    /// Of several that fit, the one that is the same object, or else the one with the least key.
    bool write_name(const ShapeView& view) {
        const NamedShape<N, T>* const like = first_of_type(view);
        if (like == nullptr) return false;
        const std::uint64_t checksum = like->checksum_of(view);
        const auto rank = [&](const NamedShape<N, T>* name) {
            return std::pair(name->view().value != view.value, name->key);
        };
        const NamedShape<N, T>* best = nullptr;
        for (auto [entry, end] = named_.equal_range(checksum); entry != end; ++entry) {
            const NamedShape<N, T>* const name = entry->second;
            if (have_one_type(name->view(), view) && name->are_same(name->view(), view) &&
                has_same_edits(name->view(), view) && (best == nullptr || rank(name) < rank(best)))
                best = name;
        }
        // The checksum of a user's shape may differ between platforms.
        if (best != nullptr)
            write_tagged(ShapeTag::Named, best->key, view.own_type.mark == nullptr ? checksum : std::uint64_t{0});
        return best != nullptr;
    }

    // NOLINTNEXTLINE(misc-no-recursion): as `write`
    void write_bare(const ShapeView& view, int depth) {
        if (write_name(view)) return;
        // NOLINTNEXTLINE(misc-no-recursion): as `write`
        const bool is_built_in = with_bare_type<N, T>(view.type, [&]<class S>(std::type_identity<S> /*type*/) {
            if constexpr (BuiltShape<S>) write_built(Internals::of(view.as<S>()), view.type, depth);
            else write_tagged(static_cast<std::uint8_t>(view.type), view.as<S>());
        });
        if (!is_built_in)
            bytes_.refuse(
                {ErrorCode::UnknownKey, "a shape of your own type can be saved only under a key in ShapeNames"});
    }

    template <class Data>
    // NOLINTNEXTLINE(misc-no-recursion): as `write`
    void write_built(const Data& data, std::size_t type, int depth) {
        if (const auto known = written_.find(&data); known != written_.end())
            return write_tagged(ShapeTag::Repeated, known->second.number);
        if constexpr (std::same_as<Data, MeshData<T>>) {
            if (data.deformation)
                bytes_.refuse({ErrorCode::UnknownKey, "a deformable mesh can be saved only under a key in ShapeNames"});
        }
        write_tagged(static_cast<std::uint8_t>(type));
        if constexpr (std::same_as<Data, CompoundData<N, T>>) write_compound(data, depth);
        else bytes_(data);
        written_.emplace(&data, Written{static_cast<std::uint32_t>(written_.size())});
    }

    // NOLINTNEXTLINE(misc-no-recursion): as `write`
    void write_compound(const CompoundData<N, T>& compound, int depth) {
        bytes_(compound.envelope, compound.reach);
        for (std::uint32_t i = 0, count = bytes_.count(compound.children.size()); i < count; ++i) {
            const CompoundChild<N, T>& child = compound.children[i];
            const std::uint8_t clear_faces =
                compound.parts[i] ? compound.parts[i]->adjacency.clear_faces : std::uint8_t{0};
            bytes_(child.pose, child.material, clear_faces);
            write(without_erasure(view_of(child.shape)), depth + 1);
        }
        Stored<Bvh<N, T>>::transfer(bytes_, compound.tree, compound.children.size());
    }

    struct Written {
        std::uint32_t number;
    };

    ByteWriter& bytes_;
    std::unordered_map<const void*, Written> written_;
    std::unordered_multimap<std::uint64_t, const NamedShape<N, T>*> named_;  // By checksum.
    Array<const NamedShape<N, T>*> named_types_;                             // One of each type.
};

template <int N, Scalar T>
[[nodiscard]] std::optional<Error> save_shape(const ShapeView& shape, NameList<N, T> names, BufferResizer resize) {
    ByteWriter bytes(resize);
    ShapeWriter<N, T>(bytes, names).write(without_erasure(shape), 0);
    return bytes.finish(ByteHeader::of<N, T>(Content::Shape));
}
GRAZE_ENTRY_POINT(save_shape);

}  // namespace GRAZE_NAMESPACE::detail
