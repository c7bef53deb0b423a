#pragma once

// Spherical and hyperbolic trigonometry in long double, without graze's formulas or functions.

#include <algorithm>
#include <cmath>
#include <graze/spaces/curved/shapes.hpp>
#include <variant>
#include <vector>

#include "support/random.hpp"

namespace test {

using Real = long double;
using Place = glm::vec<3, Real>;

template <graze::Curvature K>
struct Trigonometry {
    static constexpr bool is_sphere = K == graze::Curvature::Spherical;
    static constexpr Real sign = is_sphere ? 1 : -1;

    /// The points within `radius` of a point, a segment or a counterclockwise polygon.
    struct Figure {
        std::vector<Place> corners;
        Real radius = 0;
    };

    static Real sin(Real x) { return is_sphere ? std::sin(x) : std::sinh(x); }
    static Real cos(Real x) { return is_sphere ? std::cos(x) : std::cosh(x); }
    static Real asin(Real x) { return is_sphere ? std::asin(std::min<Real>(x, 1)) : std::asinh(x); }

    static Place polar(Real out, Real angle) {
        return {sin(out) * std::cos(angle), sin(out) * std::sin(angle), cos(out)};
    }

    static Place place(const auto& point) {
        const Place p(point);
        return is_sphere ? glm::normalize(p) : Place(p.x, p.y, std::sqrt(1 + p.x * p.x + p.y * p.y));
    }

    static Real distance(const Place& p, const Place& q) {
        if (is_sphere) return std::atan2(glm::length(glm::cross(p, q)), glm::dot(p, q));
        const Place apart = p / (1 + p.z) - q / (1 + q.z);  // In the Poincare disc.
        return 2 * std::asinh(std::hypot(apart.x, apart.y) * std::sqrt((1 + p.z) * (1 + q.z)) / 2);
    }

    /// The law of haversines: the angle between the sides `a` and `b`.
    static Real angle(Real a, Real b, Real opposite) {
        const Real square = sin((opposite + a - b) / 2) * sin((opposite - a + b) / 2) / (sin(a) * sin(b));
        return 2 * std::asin(std::sqrt(std::clamp<Real>(square, 0, 1)));
    }

    static Place between(const Place& a, const Place& b, Real t) {
        const Real length = distance(a, b);
        return length == 0 ? a : place((a * sin(length * (1 - t)) + b * sin(length * t)) / sin(length));
    }

    /// By the law of sines.
    static Real distance_to_segment(const Place& p, const Place& a, const Place& b) {
        const Real to_a = distance(p, a);
        const Real to_b = distance(p, b);
        const Real length = distance(a, b);
        if (std::min({to_a, to_b, length}) == 0) return std::min(to_a, to_b);
        const Real at_a = angle(to_a, length, to_b);
        if (std::cos(at_a) <= 0 || std::cos(angle(to_b, length, to_a)) <= 0) return std::min(to_a, to_b);
        return asin(sin(to_a) * std::sin(at_a));
    }

    static void for_each_side(const Figure& figure, const auto& visit) {
        const std::size_t count = figure.corners.size();
        for (std::size_t i = 0; i < (count == 2 ? 1 : count); ++i)
            visit(figure.corners[i], figure.corners[(i + 1) % count]);
    }

    static bool surrounds(const Figure& figure, const Place& p) {
        bool inside = figure.corners.size() > 2;
        for_each_side(figure, [&](const Place& a, const Place& b) { inside = inside && dot(cross(a, b), p) > 0; });
        return inside;
    }

    static Real signed_distance(const Figure& figure, const Place& p) {
        Real least = 99;
        for_each_side(figure,
                      [&](const Place& a, const Place& b) { least = std::min(least, distance_to_segment(p, a, b)); });
        return (surrounds(figure, p) ? -least : least) - figure.radius;
    }

    /// Without the radii, by a search along each two sides.
    static Real core_distance(const Figure& first, const Figure& second) {
        if (surrounds(first, second.corners[0]) || surrounds(second, first.corners[0])) return 0;
        Real least = 99;
        for_each_side(first, [&](const Place& a, const Place& b) {
            for_each_side(second, [&](const Place& c, const Place& d) {
                const auto gap = [&](Real t) { return distance_to_segment(between(a, b, t), c, d); };
                Real best = 0;
                Real lowest = gap(0);
                const auto consider = [&](Real t) {
                    const Real value = t < 0 || t > 1 ? lowest : gap(t);
                    if (value < lowest) best = t;
                    lowest = std::min(lowest, value);
                };
                for (int i = 1; i <= 8; ++i) consider(Real(i) / 8);
                for (int halvings = 4; halvings < 36 && lowest < least + 1 && a != b; ++halvings) {
                    const Real from = best;
                    consider(from - std::ldexp(Real(1), -halvings));
                    consider(from + std::ldexp(Real(1), -halvings));
                }
                least = std::min(least, lowest);
            });
        });
        return least;
    }

    /// Rotated about the origin, moved out along x, and rotated again.
    static Place moved(const Place& p, Real spin, Real out, Real bearing) {
        const auto rotated = [](const Place& q, Real by) {
            return Place(q.x * std::cos(by) - q.y * std::sin(by), q.x * std::sin(by) + q.y * std::cos(by), q.z);
        };
        const Place q = rotated(p, spin);
        return rotated({q.x * cos(out) + q.z * sin(out), q.y, q.z * cos(out) - sign * q.x * sin(out)}, bearing);
    }
};

/// A curvature and a scalar as one type, with random shapes there.
template <graze::Curvature K, class T>
struct CurvedSurface : Trigonometry<K> {
    using Trig = Trigonometry<K>;
    using Scalar = T;
    using Vec = graze::Vec<3, T>;
    using Space = graze::CurvedSpace<K, T>;
    using Disc = graze::CurvedDisc<K, T>;
    using Capsule = graze::CurvedCapsule<K, T>;
    using Polygon = graze::CurvedPolygon<K, T>;
    using Ray = graze::CurvedRay<K, T>;
    using Pose = graze::CurvedPose<K, T>;
    static constexpr graze::Curvature curvature = K;

    /// What is promised for points up to this far from the origin.
    static double allowed(Real out) {
        const double height = Trig::is_sphere ? 1 : std::cosh(static_cast<double>(out));
        if (std::same_as<T, float>) return 1e-6 * height;
        return (std::same_as<T, double> ? 1e-13 : 1e-8) * height * height;
    }

    static Vec vec(const Place& p) { return Vec(glm::dvec3(p)); }
    static Vec at(Real out, Real angle) { return vec(Trig::polar(out, angle)); }

    struct Specimen {
        std::variant<Disc, Capsule, Polygon> shape;
        typename Trig::Figure figure;
    };

    /// It reaches up to `size` from its center, which is within `scatter` of the point that is `out` along x.
    static Specimen specimen(Random& random, double size, double scatter, double out = 0) {
        const std::uint32_t count = std::max(random.below(6), 1U);
        const Real spin = random.uniform(0, 6.3);
        const Real away = random.uniform(0, scatter);
        const Real bearing = random.uniform(0, 6.3);
        const Real reach = count == 1 ? 0 : random.uniform(0.3, count == 2 ? 0.7 : 1) * size;
        const T radius = count > 2 ? T(0) : random.uniform<T>(0, size * (count == 1 ? 1 : 0.3));
        std::vector<Vec> points;
        typename Trig::Figure figure{{}, static_cast<Real>(radius)};
        for (std::uint32_t i = 0; i < count; ++i) {
            const Place local = Trig::polar(reach, (i + random.uniform(0, 0.45)) * 6.283 / count);
            points.push_back(vec(Trig::moved(Trig::moved(local, spin, away, bearing), 0, out, 0.7L)));
            figure.corners.push_back(Trig::place(points.back()));
        }
        if (count == 1) return {Disc{points[0], radius}, figure};
        if (count == 2) return {Capsule{points[0], points[1], radius}, figure};
        if (random.chance(0.5)) std::reverse(points.begin(), points.end());
        return {*Polygon::from_outline(points), figure};
    }
};

using Globe2f = CurvedSurface<graze::Curvature::Spherical, float>;
using Globe2d = CurvedSurface<graze::Curvature::Spherical, double>;
using Globe2x = CurvedSurface<graze::Curvature::Spherical, graze::Fixed>;
using Saddle2f = CurvedSurface<graze::Curvature::Hyperbolic, float>;
using Saddle2d = CurvedSurface<graze::Curvature::Hyperbolic, double>;
using Saddle2x = CurvedSurface<graze::Curvature::Hyperbolic, graze::Fixed>;

}  // namespace test

#ifdef GRAZE_FEWER_SPACES
#define ALL_SURFACES test::Globe2f, test::Saddle2x
#else
#define ALL_SURFACES test::Globe2f, test::Globe2d, test::Globe2x, test::Saddle2f, test::Saddle2d, test::Saddle2x
#endif
