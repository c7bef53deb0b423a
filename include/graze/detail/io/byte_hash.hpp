#pragma once

// XXH64 with a seed of 0 (Yann Collet, the xxHash specification). It runs at the speed of memory, and other tools can
// compute it.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE::detail {

static_assert(std::endian::native == std::endian::little, "graze: saving and loading need a little-endian platform");

template <class Number>
[[nodiscard]] GRAZE_INLINE Number number_at(const std::byte* bytes) {
    Number number;
    std::memcpy(&number, bytes, sizeof(number));
    return number;
}

class GRAZE_OWN_COPY ByteHash {
public:
    [[nodiscard]] static std::uint64_t of(const std::byte* bytes, std::size_t size) {
        const std::size_t striped = size - size % stripe_size;
        std::uint64_t hash = (striped > 0 ? of_stripes(bytes, striped) : primes[4]) + size;
        std::size_t place = striped;
        for (; place + 8 <= size; place += 8)
            hash = std::rotl(hash ^ absorb(0, number_at<std::uint64_t>(bytes + place)), 27) * primes[0] + primes[3];
        for (; place + 4 <= size; place += 4)
            hash = std::rotl(hash ^ number_at<std::uint32_t>(bytes + place) * primes[0], 23) * primes[1] + primes[2];
        for (; place < size; ++place)
            hash = std::rotl(hash ^ number_at<std::uint8_t>(bytes + place) * primes[4], 11) * primes[0];
        hash = (hash ^ hash >> 33U) * primes[1];
        hash = (hash ^ hash >> 29U) * primes[2];
        return hash ^ hash >> 32U;
    }

private:
    static constexpr std::size_t stripe_size = 32;
    static constexpr std::array<std::uint64_t, 5> primes{0x9E3779B185EBCA87U, 0xC2B2AE3D27D4EB4FU, 0x165667B19E3779F9U,
                                                         0x85EBCA77C2B2AE63U, 0x27D4EB2F165667C5U};

    [[nodiscard]] GRAZE_INLINE static std::uint64_t absorb(std::uint64_t sum, std::uint64_t word) {
        return std::rotl(sum + word * primes[1], 31) * primes[0];
    }

    [[nodiscard]] static std::uint64_t of_stripes(const std::byte* bytes, std::size_t size) {
        std::uint64_t a = primes[0] + primes[1];
        std::uint64_t b = primes[1];
        std::uint64_t c = 0;
        std::uint64_t d = 0 - primes[0];
        for (const std::byte* stripe = bytes; stripe != bytes + size; stripe += stripe_size) {
            a = absorb(a, number_at<std::uint64_t>(stripe));
            b = absorb(b, number_at<std::uint64_t>(stripe + 8));
            c = absorb(c, number_at<std::uint64_t>(stripe + 16));
            d = absorb(d, number_at<std::uint64_t>(stripe + 24));
        }
        std::uint64_t hash = std::rotl(a, 1) + std::rotl(b, 7) + std::rotl(c, 12) + std::rotl(d, 18);
        for (const std::uint64_t sum : {a, b, c, d}) hash = (hash ^ absorb(0, sum)) * primes[0] + primes[3];
        return hash;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
