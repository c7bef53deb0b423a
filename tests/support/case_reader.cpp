#include <sstream>

#include "support/hard_case.hpp"

namespace cases {
namespace {

class Reader {
public:
    explicit Reader(const std::string& line) : in_(line) {}

    std::optional<Case> read() {
        Case c;
        in_ >> c.family >> dim_ >> c.query;
        c.dim = dim_;
        if (c.query == "pair" || c.query == "touch") {
            c.a = shape();
            c.b = shape();
        } else if (c.query == "ray" || c.query == "sweep") {
            c.a = c.query == "ray" ? point() : shape();
            c.travel = vector();
            if (c.query == "ray") c.max_t = number();
            c.b = shape();
        } else if (c.query == "contains") {
            c.b.kind = "polygon";
            c.b.points = vectors(count());
            c.a = point();
        } else {
            return {};
        }
        in_ >> c.expected;
        if (c.query == "ray" || c.query == "sweep") in_ >> c.t;
        if (std::string rest; !in_ || in_ >> rest) return {};
        return c;
    }

private:
    template <class T>
    T next() {
        T value{};
        in_ >> value;
        return value;
    }
    int count() { return next<int>(); }
    Real number() { return next<float>(); }
    Vec vector() { return Vec{number(), number(), dim_ == 3 ? number() : 0}; }

    Points vectors(int count) {
        Points points;
        while (count-- > 0 && in_) points.push_back(vector());
        return points;
    }

    Shape point() {
        const Points points = vectors(1);
        return {.kind = "point", .points = points, .core = points};
    }

    void read_rotation(Shape& s) {
        if (dim_ == 2) {
            s.angle = number();
            s.rotation = glm::angleAxis(s.angle, Vec{0, 0, 1});
        } else {
            const Real w = number();
            s.rotation = glm::normalize(Quat(w, vector()));
        }
    }

    Points corners(Vec low, Vec high) const {
        Points points;
        for (int i = 0; i < 1 << dim_; ++i)
            points.push_back({(i & 1 ? high : low).x, (i & 2 ? high : low).y, (i & 4 ? high : low).z});
        return points;
    }

    Shape shape() {
        Shape s;
        in_ >> s.kind;
        if (s.kind == "sphere" || s.kind == "capsule") {
            s.core = s.points = vectors(s.kind == "sphere" ? 1 : 2);
            s.radius = number();
        } else if (s.kind == "triangle") {
            s.core = s.points = vectors(3);
        } else if (s.kind == "aabb") {
            s.points = {vector(), vector()};
            s.core = corners(s.points[0], s.points[1]);
        } else if (s.kind == "obb") {
            s.position = vector();
            s.points = {vector()};
            s.core = corners(-s.points[0], s.points[0]);
            read_rotation(s);
        } else if (s.kind == "hull") {
            s.core = s.points = vectors(count());
            s.position = vector();
            read_rotation(s);
        }
        if (s.core.empty()) in_.setstate(std::ios::failbit);
        for (Vec& p : s.core) p = s.position + s.rotation * p;
        return s;
    }

    std::istringstream in_;
    int dim_ = 3;
};

}  // namespace

std::optional<Case> read_case(const std::string& line) { return Reader(line).read(); }

}  // namespace cases
