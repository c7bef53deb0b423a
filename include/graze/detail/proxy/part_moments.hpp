#pragma once

#include <graze/detail/proxy/mass.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// The moments of many small parts. They are summed in batches, or a large sum would round each further one away.
template <int N, Scalar T>
class PartMoments {
public:
    void add(const Moments<N, T>& part) {
        batch_ = combined(batch_, part);
        if (++count_ % batch_size == 0) sum_ = combined(sum_, std::exchange(batch_, {}));
    }

    [[nodiscard]] Moments<N, T> total() const { return combined(sum_, batch_); }

private:
    static constexpr std::size_t batch_size = 4096;

    Moments<N, T> sum_;
    Moments<N, T> batch_;
    std::size_t count_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
