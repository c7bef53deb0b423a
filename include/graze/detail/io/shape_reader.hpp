#pragma once

// Reads what `ShapeWriter` wrote. After an error the shapes are points. Shapes nest, so whatever needs much stack is
// kept out of the functions that recurse.

#include <graze/detail/io/shape_writer.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Any bare shape but a compound, after its tag.
template <Shape S>
[[nodiscard]] std::optional<S> read_bare_shape(ByteReader& bytes) {
    if constexpr (BuiltShape<S>) {
        using Data = std::remove_cvref_t<decltype(Internals::of(std::declval<const S&>()))>;
        Data data = Stored<Data>::blank(bytes.memory());
        bytes(data);
        return bytes.is_good() ? std::optional(Internals::make<S>(std::move(data), bytes.memory())) : std::nullopt;
    } else {
        S shape;
        bytes(shape);
        return shape;
    }
}

template <int N, Scalar T>
class ShapeReader {
public:
    using Any = AnyShape<N, T>;

    ShapeReader(ByteReader& bytes, NameList<N, T> names) : bytes_(bytes), names_(names), built_(bytes.memory()) {}

    void operator()(Any& shape) { shape = read(0); }

private:
    // NOLINTNEXTLINE(misc-no-recursion): it stops at `max_stored_nesting`
    [[nodiscard]] Any read(int depth, bool* is_erased = nullptr) {
        ShapeTag tag = ShapeTag::Erased;
        bytes_(tag);
        bytes_.require(depth <= max_stored_nesting, "the bytes are damaged: a shape nests too deep");
        if (!bytes_.is_good()) return {};
        switch (tag) {
            case ShapeTag::Placed: return read_wrapped<Placed, Pose<N, T>>(depth);
            case ShapeTag::Scaled: return read_wrapped<Scaled, Vec<N, T>>(depth);
            case ShapeTag::Rounded: return read_wrapped<Rounded, T>(depth);
            case ShapeTag::Repeated: return read_repeated();
            case ShapeTag::Named: return read_named();
            case ShapeTag::Erased:
                if (is_erased != nullptr) *is_erased = true;
                return read(depth + 1);
        }
        const auto type = static_cast<std::size_t>(tag);
        return type == bare_index<Compound<N, T>> ? read_compound(depth) : read_bare(type);
    }

    [[nodiscard]] GRAZE_NOINLINE Any read_bare(std::size_t type) {
        Any shape;
        const bool is_known = with_bare_type<N, T>(type, [&]<class S>(std::type_identity<S> /*type*/) {
            if constexpr (!std::same_as<S, Compound<N, T>>) {
                if (const std::optional<S> bare = read_bare_shape<S>(bytes_)) shape = *bare;
            }
            if constexpr (BuiltShape<S>) built_.push_back(shape);
        });
        bytes_.require(is_known, "the bytes are damaged: a shape is of no known type");
        return shape;
    }

    template <template <class> class Wrapping, class Value>
    // NOLINTNEXTLINE(misc-no-recursion): as `read`
    [[nodiscard]] GRAZE_NOINLINE Any read_wrapped(int depth) {
        Value value{};
        bytes_(value);
        bool is_erased = false;
        const Any inner = read(depth + 1, &is_erased);
        return wrapped<Wrapping>(inner, value, is_erased);
    }

    /// One wrapper round a built-in shape comes back as its own type, so that `get_if` finds it.
    template <template <class> class Wrapping, class Value>
    [[nodiscard]] GRAZE_NOINLINE Any wrapped(const Any& inner, const Value& value, bool is_erased) const {
        const auto wrap = [&]<class S>(const S& shape) { return Any(Wrapping<S>{shape, value}, bytes_.memory()); };
        if (is_erased) return wrap(inner);
        const ShapeView view = ShapeTraits<Any>::held(inner);
        Any shape;
        if (view.wrapper == Wrapper::Bare &&
            with_bare_type<N, T>(view.type,
                                 [&]<class S>(std::type_identity<S> /*type*/) { shape = wrap(view.as<S>()); }))
            return shape;
        return ShapeTraits<Any>::is_of_convex_type(inner) ? wrap(AnyConvex<N, T>{inner}) : wrap(inner);
    }

    [[nodiscard]] GRAZE_NOINLINE Any read_repeated() {
        std::uint32_t number = 0;
        bytes_(number);
        bytes_.require(number < built_.size(), "the bytes are damaged: they repeat a shape that they do not hold");
        return bytes_.is_good() ? built_[number] : Any{};
    }

    [[nodiscard]] GRAZE_NOINLINE Any read_named() {
        std::uint64_t key = 0;
        std::uint64_t checksum = 0;
        bytes_(key, checksum);
        const auto name =
            std::partition_point(names_.begin(), names_.end(), [&](const auto& each) { return each.key < key; });
        const auto shown = static_cast<std::size_t>(key);
        if (name == names_.end() || name->key != key) {
            bytes_.refuse({ErrorCode::UnknownKey, "the bytes name shape {}, which is not in the ShapeNames", shown});
            return {};
        }
        if (checksum != (name->view().own_type.mark == nullptr ? name->checksum_of(name->view()) : 0))
            bytes_.refuse({ErrorCode::UnknownKey, "shape {} of the ShapeNames is not the one that was saved", shown});
        return name->shape;
    }

    // NOLINTNEXTLINE(misc-no-recursion): as `read`
    [[nodiscard]] GRAZE_NOINLINE Any read_compound(int depth) {
        CompoundData<N, T> data(bytes_.memory());
        Array<std::uint8_t> clear_faces(bytes_.memory());
        bytes_(data.envelope, data.reach);
        // NOLINTNEXTLINE(misc-no-recursion): as `read`
        transfer_list(bytes_, data.children, [&](CompoundChild<N, T>& child) {
            bytes_(child.pose, child.material, clear_faces.push_back(0));
            child.shape = read(depth + 1);
            vet(child);
        });
        return built_.push_back(finish_compound(data, clear_faces));
    }

    GRAZE_NOINLINE void vet(const CompoundChild<N, T>& child) {
        bytes_.verify_that([&] { return !find_child_error(child.shape, child.pose); },
                           "the bytes are damaged: a compound's child makes no sense");
    }

    [[nodiscard]] GRAZE_NOINLINE Any finish_compound(CompoundData<N, T>& data, const Array<std::uint8_t>& clear_faces) {
        Stored<Bvh<N, T>>::transfer(bytes_, data.tree, data.children.size(), true);
        if (!bytes_.is_good()) return {};
        data.parts.reserve(data.children.size());
        data.checksums.reserve(data.children.size());
        for (std::uint32_t child = 0; child < data.children.size(); ++child) {
            if (Part<N, T>* const part = data.adopt(child)) part->adjacency.clear_faces = clear_faces[child];
        }
        bytes_.require(data.depth <= Compound<N, T>::max_nesting && data.reach >= T(0) &&
                           data.reach <= max_diameter<T> && data.envelope.encloses(data.tree.bounds()),
                       "the bytes are damaged: a compound makes no sense");
        return bytes_.is_good() ? Internals::make<Compound<N, T>>(std::move(data), bytes_.memory()) : Any{};
    }

    ByteReader& bytes_;
    NameList<N, T> names_;
    Array<Any> built_;  // In the order in which they end.
};

template <int N, Scalar T>
[[nodiscard]] std::optional<Error> load_shape(std::span<const std::byte> source, NameList<N, T> names,
                                              const ReadOptions& options, AnyShape<N, T>& shape) {
    ByteReader bytes(source, ByteHeader::of<N, T>(Content::Shape), options);
    ShapeReader<N, T>(bytes, names)(shape);
    return bytes.finish();
}
GRAZE_ENTRY_POINT(load_shape);

/// For a bare type other than a compound, so that a header-only program need not compile every other shape to load it.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
[[nodiscard]] Result<S> load_bare_shape(std::span<const std::byte> source, const ReadOptions& options) {
    ByteReader bytes(source, ByteHeader::of<N, T>(Content::Shape), options);
    std::uint8_t tag = 0;
    bytes(tag);
    const int wrapper = tag - static_cast<int>(ShapeTag::Placed) + 1;
    if (tag < BareShapes<N, T>::size && tag != bare_index<S>) bytes.refuse(wrong_type(Wrapper::Bare, tag));
    else if (wrapper >= 1 && wrapper <= 3) bytes.refuse(wrong_type(static_cast<Wrapper>(wrapper), 0));
    else if (static_cast<ShapeTag>(tag) == ShapeTag::Named)
        bytes.refuse({ErrorCode::UnknownKey, "the bytes hold only the key of a shape"});
    bytes.require(tag == bare_index<S>, "the bytes are damaged: a shape is of no known type");
    const std::optional<S> shape = read_bare_shape<S>(bytes);
    if (const std::optional<Error> error = bytes.finish()) return *error;
    return *shape;
}

}  // namespace GRAZE_NAMESPACE::detail
