// The fast paths of the pair table, against the general algorithms that they stand in for.

#include <algorithm>
#include <graze/graze.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;
using detail::ConvexProxy;
using detail::CoreKind;
using detail::FastPath;
using detail::FastPathResult;
using detail::PairLookup;

template <class T>
constexpr double allowed = std::same_as<T, float>    ? 2e-5
                           : std::same_as<T, double> ? 1e-11
                                                     : 1e-7;

template <int N, class T>
class Proxies {
public:
    test::Random random{7};

    /// About a metre across, and within `reach` of the origin.
    ConvexProxy<N, T> make(CoreKind kind, double reach) {
        const Pose<N, T> pose = random.pose<N, T>(reach);
        const auto corner = [&] { return pose.position + random.direction<N, T>() * T(0.6); };
        const T radius = random.uniform<T>(0.2, 0.4);
        if (kind == CoreKind::Point) return ConvexProxy<N, T>::point(pose.position, radius);
        if (kind == CoreKind::Box)
            return detail::proxy_of(Obb<N, T>{pose.position, random.vector<N, T>(0.2, 0.7), pose.rotation});
        const std::array corners{corner(), corner(), corner(), corner(), corner(), corner(), corner()};
        if (kind == CoreKind::Segment) return ConvexProxy<N, T>::segment(corners[0], corners[1], radius);
        if (kind == CoreKind::Triangle) return ConvexProxy<N, T>::triangle(corners[0], corners[1], corners[2]);
        return detail::proxy_of(hulls_.emplace_back(*ConvexHull<N, T>::from_points(corners)));
    }

private:
    std::vector<ConvexHull<N, T>> hulls_;
};

template <class Check>
void for_each_pair_of_kinds(const Check& check) {
    using enum CoreKind;
    for (const CoreKind a : {Point, Segment, Triangle, Box, Hull}) {
        for (const CoreKind b : {Point, Segment, Triangle, Box, Hull}) {
            CAPTURE(a, b);
            check(a, b);
        }
    }
}

template <int N, class T>
std::vector<std::uint32_t> ids_of(const Manifold<N, T>& found) {
    std::vector<std::uint32_t> ids;
    for (const auto& point : found.points) ids.push_back(point.id);
    std::ranges::sort(ids);
    return ids;
}

}  // namespace

TEST_CASE("the pair table has the rows that games rely on", "[fast_path]") {
    using enum CoreKind;
    const auto pairs_with = []<FastPath Path, int N, class T>() {
        int count = 0;
        for_each_pair_of_kinds(
            [&](CoreKind a, CoreKind b) { count += a >= b && PairLookup<Path, N, T>::has(a, b) ? 1 : 0; });
        return count;
    };
    // Of the 15 pairs of spheres, capsules, triangles, boxes and hulls. The tests below skip those without a row.
    CHECK(pairs_with.operator()<FastPath::ClosestFeatures, 2, float>() == 15);
    CHECK(pairs_with.operator()<FastPath::ClosestFeatures, 3, float>() == 9);
    CHECK(pairs_with.operator()<FastPath::ClosestFeatures, 3, Fixed>() == 6);
    CHECK(pairs_with.operator()<FastPath::ClosestFeatures, 2, Fixed>() == 13);
    CHECK(pairs_with.operator()<FastPath::Intersects, 3, float>() == 2);
    CHECK(pairs_with.operator()<FastPath::Batch, 2, float>() == 6);
    CHECK(pairs_with.operator()<FastPath::Batch, 3, double>() == 6);
    CHECK(pairs_with.operator()<FastPath::Clip, 2, double>() == 10);
    CHECK(pairs_with.operator()<FastPath::Clip, 3, float>() == 3);
    CHECK(pairs_with.operator()<FastPath::Manifold, 2, float>() == 10);
    CHECK(pairs_with.operator()<FastPath::Manifold, 3, float>() == 1);
}

TEMPLATE_TEST_CASE("quick overlap tests agree with GJK, and decide most pairs", "[fast_path]", test::Space3f,
                   test::Space3d) {
    using T = typename TestType::Scalar;
    using Lookup = PairLookup<FastPath::Intersects, 3, T>;
    for_each_pair_of_kinds([](CoreKind kind_a, CoreKind kind_b) {
        if (kind_a < kind_b || !Lookup::has(kind_a, kind_b)) return;
        Proxies<3, T> proxies;
        int decided = 0;
        for (int round = 0; round < 400; ++round) {
            const auto a = proxies.make(kind_a, 0);
            const auto b = proxies.make(kind_b, 1.2);
            FastPathResult answer = FastPathResult::Undecided;
            REQUIRE(Lookup::with_row(a, b, [&](auto row) {
                answer = row.intersects(a, b, T(0));
                return true;
            }));
            if (answer == FastPathResult::Undecided) continue;
            ++decided;
            CHECK((answer == FastPathResult::Hit) == detail::gjk_epa(a, b, T(0), {}).is_within(T(0)));
        }
        CHECK(decided > 280);
    });
}

TEMPLATE_TEST_CASE("analytic tests agree with GJK and EPA, and answer most ordinary pairs", "[fast_path]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for_each_pair_of_kinds([](CoreKind kind_a, CoreKind kind_b) {
        constexpr int n = TestType::dimension;
        if (!PairLookup<FastPath::ClosestFeatures, n, T>::has(kind_a, kind_b)) return;
        // The SAT in `Fixed` leaves capsules to GJK.
        const auto [lesser, greater] = std::minmax(kind_a, kind_b);
        if (std::same_as<T, Fixed> && lesser == CoreKind::Segment && greater != lesser) return;
        Proxies<n, T> proxies;
        int answered = 0;
        for (int round = 0; round < 400; ++round) {
            const auto a = proxies.make(kind_a, 0);
            const auto b = proxies.make(kind_b, 1.2);
            REQUIRE_FALSE(detail::needs_gjk(a, b));
            const auto expected = detail::gjk_epa(a, b, unbounded<T>, {});
            detail::Separation<n, T> found;
            if (!detail::try_fast_path(a, b, T(0), found)) continue;
            ++answered;
            CHECK_NEAR(math::length(found.normal), 1, 1e-6);
            CHECK(found.distance <= expected.distance + T(allowed<T>));
            REQUIRE(found.is_within(T(0)) == expected.is_within(T(0)));
            if (found.is_within(T(0))) CHECK_NEAR(found.distance, expected.distance, allowed<T>);
        }
        CHECK(answered > 280);
    });
}

TEMPLATE_TEST_CASE("fast clips find the points of the general one", "[fast_path]", FLOATING_SPACES) {
    using T = typename TestType::Scalar;
    for_each_pair_of_kinds([](CoreKind kind_a, CoreKind kind_b) {
        constexpr int n = TestType::dimension;
        if (!PairLookup<FastPath::Clip, n, T>::has(kind_a, kind_b)) return;
        Proxies<n, T> proxies;
        int compared = 0;
        for (int round = 0; round < 400; ++round) {
            const auto a = proxies.make(kind_a, 0);
            const auto b = proxies.make(kind_b, 0.8);
            const T margin = proxies.random.template uniform<T>(0, 0.5);
            const auto contact = detail::closest_features(a, b, margin);
            Manifold<n, T> direct;
            if (!contact.is_within(margin) || !detail::try_fast_clip(a, b, contact, margin, direct)) continue;
            ++compared;
            CAPTURE(round);
            Manifold<n, T> general;
            detail::add_face_points(a, b, contact, margin, general);
            // Three or four points may be one of several good choices among more.
            const bool is_choice = std::min(direct.points.size(), general.points.size()) > 2;
            REQUIRE((is_choice || direct.points.size() <= general.points.size()));
            CHECK_NEAR(direct.deepest().depth, general.deepest().depth, allowed<T>);
            for (const auto& point : general.points) {
                // Points that are within a thousandth of the box are merged.
                const auto matches = [&](const auto& p) { return test::error(p.point, point.point) < 1e-3; };
                CHECK((is_choice || std::ranges::any_of(direct.points, matches)));
            }
            for (const auto& point : direct.points) {
                CHECK(detail::closest_features(a, ConvexProxy<n, T>::point(point.point_a), T(1)).distance < allowed<T>);
                CHECK(detail::closest_features(b, ConvexProxy<n, T>::point(point.point_b), T(1)).distance < allowed<T>);
            }
            Manifold<n, T> in_one_go;
            detail::convex_manifold(a, b, QueryOptions<n, T>{margin}, in_one_go);
            CHECK(ids_of(in_one_go) == ids_of(direct));
        }
        // A clip may decline a hard pose. If it declined them all, nothing above would have been tested.
        CHECK(compared >= (n == 2 ? 140 : 250));
    });
}

TEMPLATE_TEST_CASE("a stacked box stands on all its corners, however slightly it is askew", "[fast_path]",
                   FLOATING_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    test::Random random(3);
    for (int round = 0; round < 4000; ++round) {
        CAPTURE(round);
        const auto slightly = [&] { return static_cast<T>(std::pow(10.0, random.uniform(-16, -3))); };
        const Pose<n, T> pose = random.pose<n, T>(round % 2 == 0 ? 0 : 20);
        const Vec<n, T> half_extents(T(0.5));
        const Vec<n, T> above = TestType::vec(0, 0.99) + random.direction<n, T>() * slightly();
        const auto askew = Rotation<n, T>::from_angular(random.rotation<n, T>().angular() * (slightly() / T(4)));
        const auto found = manifold(Obb<n, T>{pose.position, half_extents, pose.rotation},
                                    Obb<n, T>{pose.to_world(above), half_extents, pose.rotation * askew});
        REQUIRE(found.points.size() == (n == 2 ? 2 : 4));
        Vec<n, T> sum{};
        for (const auto& point : found.points) sum += pose.to_local(point.point_a);
        CHECK_NEAR(sum / T(n == 2 ? 2 : 4), TestType::vec(0, 0.5), 0.26);
    }
}

TEMPLATE_TEST_CASE("fast casts agree with conservative advancement", "[fast_path]", FLOATING_SPACES) {
    using T = typename TestType::Scalar;
    int all_hits = 0;
    for_each_pair_of_kinds([&](CoreKind kind_a, CoreKind kind_b) {
        constexpr int n = TestType::dimension;
        const bool is_round = std::min(kind_a, kind_b) <= CoreKind::Segment;
        if (is_round && !PairLookup<FastPath::ClosestFeatures, n, T>::has(kind_a, kind_b)) return;
        Proxies<n, T> proxies;
        int hits = 0;
        for (int round = 0; round < 200; ++round) {
            CAPTURE(round);
            const auto a = proxies.make(kind_a, 3);
            const auto b = proxies.make(kind_b, 0);
            const Vec<n, T> start = a.origin + detail::core_center(a);
            const auto travel = detail::Polar<n, T>::of(proxies.random.template direction<n, T>() - start);
            detail::CastHit<n, T> hit;
            const detail::FastPathResult end = detail::try_fast_cast(a, travel, b, T(1), hit);
            if (end == detail::FastPathResult::Undecided) continue;
            const auto expected = detail::ConservativeAdvancement<n, T>(a, travel, b, T(1)).run();
            REQUIRE((end == detail::FastPathResult::Hit) == expected.has_value());
            if (!expected) continue;
            ++hits;
            CHECK_NEAR((hit.t - expected->t) * travel.length * math::dot(hit.normal, travel.direction), 0, allowed<T>);
            if (hit.t == T(0)) continue;
            auto moved = a;
            moved.origin += travel.direction * (travel.length * hit.t);
            for (const auto& proxy : {moved, b})
                CHECK_NEAR(detail::closest_features(proxy, ConvexProxy<n, T>::point(hit.point), T(1)).distance, 0,
                           allowed<T>);
        }
        CHECK(hits >= 20);
        all_hits += hits;
    });
    CHECK(all_hits > 1500);
}

TEMPLATE_TEST_CASE("a round shape and a box first touch where bisection says, however they line up", "[fast_path]",
                   float, double) {
    using T = TestType;
    test::Random random(5);
    std::array<int, 2> counts{};
    for (int round = 0; round < 3000; ++round) {
        CAPTURE(round);
        // On a lattice, edges are parallel, paths run along faces, and capsules are points.
        const bool is_aligned = round % 3 != 0;
        const auto pick = [&](double reach) {
            const Vec3d v = random.vector<3, double>(-reach, reach);
            return is_aligned ? glm::round(v * 2.0) / 2.0 : v;
        };
        const Obb3d box{{}, glm::abs(pick(1.2)) + (round % 5 == 0 ? 0.0 : 0.5)};
        const Vec3d start = pick(3);
        const Capsule3d capsule{start, start + pick(0.7), 0.5};
        const Vec3d move = pick(1.5) - start;
        const auto gap_at = [&](double t) {
            return distance(Capsule3d{capsule.a + move * t, capsule.b + move * t, 0}, box).value - 0.5;
        };
        // The gap is convex in time.
        double low = 0;
        double high = 1;
        for (int step = 0; step < 40; ++step) {
            const double third = (high - low) / 3;
            if (gap_at(low + third) <= gap_at(high - third)) high -= third;
            else low += third;
        }
        constexpr double clear = 1e-3;
        if (gap_at(0) < clear || std::abs(gap_at(high)) < clear) continue;

        const Pose<3, T> frame = round % 2 == 0 ? Pose<3, T>{} : random.pose<3, T>(20);
        const auto round_one = placed(Capsule<3, T>{Vec<3, T>(capsule.a), Vec<3, T>(capsule.b), T(0.5)}, frame);
        const auto flat_one = placed(Obb<3, T>{{}, Vec<3, T>(box.half_extents)}, frame);
        const Vec<3, T> way = math::multiply(frame.rotation.matrix(), Vec<3, T>(move));
        for (const auto& hit : {sweep(round_one, way, flat_one), sweep(flat_one, -way, round_one)}) {
            REQUIRE(hit.has_value() == (gap_at(high) < 0));
            ++counts[hit ? 1 : 0];
            if (hit) CHECK((double{hit->t} < high && std::abs(gap_at(double{hit->t})) < allowed<T> * 2));
        }
    }
    CHECK(std::ranges::min(counts) > 500);
}

TEST_CASE("a circle keeps its fast path against a hull that lies far from its own origin", "[fast_path]") {
    test::Random random(6);
    for (int round = 0; round < 300; ++round) {
        const Vec2f center = random.vector<2, float>(-100, 100);
        std::array<Vec2f, 12> corners;
        for (Vec2f& corner : corners) corner = center + random.direction<2, float>();
        const ConvexHull2f hull = *ConvexHull2f::from_points(corners);
        const auto circle = ConvexProxy<2, float>::point(center + random.vector<2, float>(-2, 2), 0.5F);
        detail::Separation<2, float> found;
        REQUIRE(detail::try_fast_path(detail::proxy_of(hull), circle, 9.0F, found));
        CHECK_NEAR(found.distance, detail::gjk_epa(detail::proxy_of(hull), circle, 9.0F, {}).distance, 1e-4);
    }
}

TEST_CASE("a path that runs along a plane never crosses it, even within the tolerance", "[fast_path]") {
    const detail::CastPath<3, float> path({{1, 0, 0}, 1}, 1, 0.01F);
    CHECK_FALSE(path.step_across({0, 1, 0}, 0.005F, 10));
}
