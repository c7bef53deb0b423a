#pragma once

// Numbers, vectors, lists and the other plain values, as bytes.

#include <graze/core/ids.hpp>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/core/packed_array.hpp>
#include <graze/detail/geometry/moments.hpp>
#include <graze/detail/io/byte_stream.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/pose.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Whether `count` scalars are all within `limit` of zero. It works on their bits, which no compiler flag can assume
/// away.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool are_within(const void* scalars, std::size_t count, T limit) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
    const auto most = std::bit_cast<Bits>(limit);
    const auto excess_at = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
        const auto bits = number_at<Bits>(static_cast<const std::byte*>(scalars) + i * sizeof(T));
        if constexpr (std::same_as<T, Fixed>) return most - ((bits & sign) != 0 ? 0 - bits : bits);
        else return most - (bits & ~sign);
    };
    // A loop of a fixed length is vectorized at any level of optimisation.
    constexpr std::size_t width = 8;
    std::array<Bits, width> lanes{};
    for (std::size_t i = 0; i + width <= count; i += width) {
        for (std::size_t lane = 0; lane < width; ++lane) lanes[lane] |= excess_at(i + lane);
    }
    Bits excess = 0;
    for (std::size_t i = count - count % width; i < count; ++i) excess |= excess_at(i);
    for (const Bits lane : lanes) excess |= lane;
    return (excess & sign) == 0;
}

/// Whether an array of these vectors holds nothing but their components. A host may have GLM pad them.
template <class V>
concept UnpaddedVector = Vector<V> && std::is_trivially_copyable_v<V> &&
                         sizeof(V) == vector_size<V> * sizeof(typename V::value_type) && alignof(V) <= 8;

/// For items that are made of scalars alone.
template <Scalar T, class Item>
[[nodiscard]] bool are_within(const Array<Item>& items, T limit) {
    if constexpr (Vector<Item> && !UnpaddedVector<Item>) {
        return std::all_of(items.begin(), items.end(),
                           [&](const Item& v) { return are_within(&v, vector_size<Item>, limit); });
    } else {
        return are_within(items.data(), std::span(items).size_bytes() / sizeof(T), limit);
    }
}

template <std::unsigned_integral Index>
[[nodiscard]] GRAZE_OWN_COPY bool are_below(const Array<Index>& indices, std::size_t end) {
    Index greatest = 0;
    for (const Index index : indices) greatest = std::max(greatest, index);
    return indices.empty() || greatest < end;
}

/// Whether a pose that was read is one that a world could have had.
template <int N, Scalar T>
[[nodiscard]] bool is_sound_pose(const Pose<N, T>& pose) {
    return math::is_within(pose.position, max_diameter<T>) && detail::is_finite(pose.rotation.matrix());
}

template <class Number>
    requires std::integral<Number> || std::is_enum_v<Number>
struct Stored<Number> {
    GRAZE_INLINE static void transfer(Bytes auto& bytes, Either<Number> auto& number) { bytes.plain(number); }
};

template <>
struct Stored<bool> {
    GRAZE_INLINE static void transfer(ByteWriter& bytes, bool flag) { bytes.plain(static_cast<std::uint8_t>(flag)); }

    GRAZE_INLINE static void transfer(ByteReader& bytes, bool& flag) {
        std::uint8_t number = 0;
        bytes.plain(number);
        bytes.require(number <= 1, "the bytes are damaged: a flag is neither 0 nor 1");
        flag = number != 0;
    }
};

template <Scalar T>
struct Stored<T> {
    GRAZE_INLINE static void transfer(ByteWriter& bytes, const T& value) {
        if (!is_finite(value)) bytes.refuse({ErrorCode::NotFinite, "a NaN or an infinity cannot be saved"});
        bytes.plain(value);
    }

    GRAZE_INLINE static void transfer(ByteReader& bytes, T& value) {
        bytes.plain(value);
        if (is_finite(value)) return;
        bytes.require(false, "the bytes are damaged: a number is NaN or infinite");
        value = T(0);
    }

private:
    [[nodiscard]] GRAZE_INLINE static bool is_finite(const T& value) {
        if constexpr (std::same_as<T, Fixed>) return value.raw() != INT64_MIN;
        else return math::is_finite(value);
    }
};

template <glm::length_t N, class T, glm::qualifier Q>
struct Stored<glm::vec<N, T, Q>> {
    static void transfer(Bytes auto& bytes, auto& v) {
        bytes(v.x, v.y);
        if constexpr (N == 3) bytes(v.z);
    }
};

template <glm::length_t N, class T, glm::qualifier Q>
struct Stored<glm::mat<N, N, T, Q>> {
    static void transfer(Bytes auto& bytes, auto& matrix) {
        for (glm::length_t column = 0; column < N; ++column) bytes(matrix[column]);
    }
};

template <int N, Scalar T>
struct Stored<Rotation<N, T>> {
    static void transfer(ByteWriter& bytes, const Rotation<N, T>& rotation) { bytes(rotation.matrix()); }

    static void transfer(ByteReader& bytes, Rotation<N, T>& rotation) {
        Mat<N, T> axes(T(1));
        bytes(axes);
        rotation = Rotation<N, T>::from_matrix(axes);
    }
};

template <int N, Scalar T>
struct Stored<Pose<N, T>> {
    static void transfer(Bytes auto& bytes, auto& pose) { bytes(pose.position, pose.rotation); }
};

template <int N, Scalar T>
struct Stored<Aabb<N, T>> {
    static void transfer(Bytes auto& bytes, auto& box) { bytes(box.min, box.max); }
};

template <int N, Scalar T>
struct Stored<Moments<N, T>> {
    static void transfer(Bytes auto& bytes, auto& moments) {
        bytes(moments.volume, moments.center, moments.covariance);
    }
};

template <>
struct Stored<ColliderId> {
    static void transfer(Bytes auto& bytes, auto& id) { bytes(id.index, id.generation); }
};

template <class Item, std::size_t Size>
struct Stored<std::array<Item, Size>> {
    static void transfer(Bytes auto& bytes, auto& items) {
        for (auto& item : items) bytes(item);
    }
};

template <class Value>
struct Stored<std::optional<Value>> {
    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& value) {
        bool is_set = value.has_value();
        bytes(is_set);
        if constexpr (Stream::is_reading) value = is_set ? std::optional(Value{}) : std::nullopt;
        if (value) bytes(*value);
    }
};

/// A count, and then `transfer_item` for each. A reader fills an empty list.
template <Bytes Stream, class List>
void transfer_list(Stream& bytes, List& items, const auto& transfer_item) {
    const std::size_t count = bytes.count(items.size());
    for (std::size_t i = 0; i < count && bytes.is_good(); ++i) {
        if constexpr (Stream::is_reading) {
            if constexpr (requires { items.full(); }) {
                if (items.full()) return bytes.require(false, "the bytes are damaged: a list is past its limit");
            }
            items.push_back({});
        }
        transfer_item(items[i]);
    }
}

template <class Item>
struct Stored<Array<Item>> {
    static void transfer(Bytes auto& bytes, auto& items) {
        transfer_list(bytes, items, [&](auto& item) { bytes(item); });
    }
};

template <class Item, std::size_t Capacity>
struct Stored<InlineVector<Item, Capacity>> : Stored<Array<Item>> {};

/// A block of points. Padded ones are copied one by one.
template <Bytes Stream, class Points>
void transfer_points(Stream& bytes, Points& points) {
    if constexpr (UnpaddedVector<typename Points::value_type>) {
        bytes.block(points);
    } else {
        const std::size_t count = bytes.count(points.size());
        bytes.align(8);
        for (std::size_t i = 0; i < count && bytes.is_good(); ++i) {
            if constexpr (Stream::is_reading) points.push_back({});
            bytes(points[i]);
        }
    }
}

template <>
struct Stored<PackedArray> {
    /// `count` is how many numbers it must hold.
    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& numbers, std::size_t count) {
        auto width = static_cast<std::uint8_t>(numbers.width_);
        bytes(width);
        bytes.block(numbers.words_);
        if constexpr (Stream::is_reading) {
            numbers.width_ = width;
            bytes.require(width <= PackedArray::max_width &&
                              numbers.words_.size() == (width > 0 ? numbers.word_of(count) + 2 : 0),
                          "the bytes are damaged: packed numbers do not fit their count");
        }
    }
};

}  // namespace GRAZE_NAMESPACE::detail
