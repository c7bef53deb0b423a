#include <array>
#include <atomic>
#include <graze/threads/thread_pool.hpp>
#include <iterator>
#include <limits>
#include <sstream>

#include "api.hpp"

namespace api {
namespace {

using namespace graze;

void use_results() {
    Result<Vec2f> good = Vec2f(1, 2);
    const Result<Vec2f>::value_type other(3, 4);
    const Result<Vec2f> bad = Error(ErrorCode::BadIndex, "index {} is past {}", 7, 5);
    EXPECT(good && good.has_value() && good->x == 1 && (*good).y == 2 && good.value() == *good);
    EXPECT(!bad && bad.value_or(other) == other && bad.error().code() == ErrorCode::BadIndex);
    EXPECT(bad.error().index() == 7U && bad.error().message() == "index 7 is past 5");
    for (const ErrorCode code : {ErrorCode::EmptyInput, ErrorCode::NotFinite, ErrorCode::OutOfRange,
                                 ErrorCode::BadCount, ErrorCode::SelfIntersection, ErrorCode::BadHole,
                                 ErrorCode::TooLarge, ErrorCode::BadArgument, ErrorCode::Cancelled})
        EXPECT(code != bad.error().code());
}

void use_containers() {
    InlineVector<int, 3> few;
    for (const InlineVector<int, 3>::value_type value : {1, 2, 3}) few.push_back(value);
    EXPECT(few.full() && few.size() == few.capacity() && few.front() == 1 && few[1] == 2 && few.back() == 3);
    few.pop_back();
    few.truncate(1);
    EXPECT(few.begin() == few.data() && few.end() == few.begin() + 1);
    few.clear();
    EXPECT(few.empty());

    const std::array<Vec2f, 4> interleaved{{{1, 1}, {0, 0}, {2, 2}, {0, 0}}};
    const StridedSpan<Vec2f> every_other(interleaved.data(), 2, 2 * sizeof(Vec2f));
    StridedSpan<Vec2f>::Iterator at = every_other.begin();
    static_assert(std::forward_iterator<decltype(at)> && std::signed_integral<decltype(at)::difference_type>);
    static_assert(std::derived_from<decltype(at)::iterator_category, std::forward_iterator_tag>);
    ++at;
    EXPECT(every_other.size() == 2 && *at == Vec2f(2, 2) && std::next(at) == every_other.end());

    const Id<struct OwnTag> id{.index = 1, .generation = 2};
    EXPECT(id && id.bits() == (std::uint64_t{2} << 32U | 1U) && !ColliderId{} &&
           ProxyId{}.index == ProxyId::null_index);
}

void use_executors() {
    std::atomic<std::size_t> done = 0;
    const auto count = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) { done += end - begin; };
    const RangeTask task = count;
    ThreadPool pool(2);
    static_assert(Executor<ThreadPool> && Executor<SerialExecutor>);
    pool.parallel_for(100, 10, task);
    SerialExecutor{}.parallel_for(100, 10, task);
    EXPECT(instruction_set()[0] != 0 && (engine_instruction_set<3, float>()[0] != 0));
    EXPECT(done == 200 && pool.worker_count() == 2 && SerialExecutor{}.worker_count() == 1 && !FunctionRef<void()>{});
}

void use_fixed() {
    using namespace graze::literals;
    static_assert(Scalar<Fixed> && Scalar<double> && Fixed::fraction_bits == 32);
    static_assert((1.5_fx + Fixed(2) - Fixed(0.5)) * +2_fx / -3_fx == -2_fx &&
                  1_fx < std::numeric_limits<Fixed>::max());
    Fixed x = Fixed::from_raw(Fixed(3).raw());
    x += 1_fx;
    x -= 2_fx;
    x *= 3_fx;
    x /= 4_fx;
    std::ostringstream text;
    text << x;
    EXPECT(static_cast<int>(x) == 1 && static_cast<double>(x) == 1.5 && text.str() == to_string(x));
    EXPECT(to_string(x, 2) == "1.50" && max_coordinate<Fixed> < unbounded<Fixed>);
    EXPECT(math::length(Vec2x(3_fx, 4_fx)) == 5_fx && math::length(Vec3x(x, 0_fx, 0_fx)) == x);
}

void use_scalars_and_vectors() {
    const math::SinCos<float> quarter = math::sin_cos(math::pi<float> / 2);
    EXPECT(is_near(quarter.sin, math::cos(0.0F)) && is_near(quarter.cos, math::sin(0.0F)) &&
           math::atan2(0.0, 1.0) == 0);
    EXPECT(math::min(1.0F, 2.0F) + math::max(1.0F, 2.0F) == math::clamp(9.0F, 0.0F, 3.0F) && math::sqrt(4.0) == 2);
    EXPECT(math::floor(-1.5F) == math::copysign(2.0F, -1.0F) && math::is_finite(1.0F) && math::is_within(-1.0, 1.0));

    static_assert(Vector<Vec<3, float>> && std::copyable<Vec2d> && std::copyable<Vec3d> &&
                  std::copyable<Mat<2, float>>);
    const VecArg<3, float> v(3, -4, 0);
    const auto x = math::unit_axis<Vec3f>(0);
    EXPECT(math::min(v, x) + math::max(v, x) == v + x && math::clamp(v, -x, x) == x &&
           math::copysign(math::abs(v), v) == v);
    EXPECT(math::min_component(v) == -math::max_abs(v) && math::max_component(v) == 3 && math::largest_axis(v) == 0);
    EXPECT(math::dot(v, x) == 3 && math::cross(v, x).z == 4 &&
           math::cross(Vec2f(1, 0), math::perpendicular(Vec2f(1, 0))) == 1);
    EXPECT(is_near(math::normalize(math::rescaled(v)), v / 5.0F) && math::normalize_or(Vec3f(0), x) == x);
    EXPECT(math::reject(v, x) == Vec3f(0, -4, 0) && math::lerp(v, x, 0.5F) == math::midpoint(v, x));
    EXPECT(math::is_finite(v) && math::is_within(v, 4) && math::dot(math::perpendicular(v), v) == 0);

    const Mat<3, float> m = math::outer_product(v, x);
    EXPECT(math::multiply(m, x) == math::multiply_transposed(math::transpose(m), x) && math::determinant(m) == 0);
    EXPECT(math::trace(math::multiply(math::abs(m), math::diagonal(v))) == 9);
}

void use_frames() {
    const Rotation3f turn(1, {0, 0, 1});
    const Angular<3, float> spin = turn.angular();
    const Vec3f x(1, 0, 0);
    EXPECT(is_near(Rotation3f::from_angular(spin) * x, Rotation3f(turn.quaternion()) * x) &&
           is_near(Rotation2f(1).angle(), 1));
    EXPECT(Rotation<3, float>::from_matrix(turn.matrix()) == turn && is_near((turn * turn.inverse()).unrotate(x), x));

    const Pose<3, float> pose{.position = x, .rotation = turn};
    EXPECT(is_near(pose.to_local(pose.to_world(x)), x) && is_near((pose * pose.inverse()).position, {}) &&
           pose != Pose3f{});

    const Aabb<2, float> box{.min = {0, 0}, .max = {2, 2}};
    EXPECT(Aabb2f::around(box.center(), box.half_extents()) == Aabb2f::nothing().merged(box) && box.is_valid());
    EXPECT(Aabb2f::everything().encloses(box.padded(1)) && box.merged(Vec2f(3, 3)).intersects(box));
    EXPECT(Ray<2, float>{.origin = {1, 0}, .direction = {0, 1}, .max_t = 5}.at(2) == Vec2f(1, 2));
}

}  // namespace

void use_core() {
    use_results();
    use_containers();
    use_executors();
}

void use_math() {
    use_fixed();
    use_scalars_and_vectors();
    use_frames();
}

}  // namespace api
