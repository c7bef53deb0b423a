#pragma once

// Declares the main types, for headers that only pass them around.

#include <graze/math/aliases.hpp>
#include <graze/math/scalar.hpp>

namespace GRAZE_NAMESPACE {

class Error;
template <class T>
class Result;

template <int N, Scalar T>
class Rotation;
GRAZE_ALIASES(Rotation);

template <int N, Scalar T>
struct Pose;
GRAZE_ALIASES(Pose);

template <int N, Scalar T>
struct Aabb;
GRAZE_ALIASES(Aabb);

template <int N, Scalar T>
struct Ray;
GRAZE_ALIASES(Ray);

template <int N, Scalar T>
struct Obb;
GRAZE_ALIASES(Obb);

template <int N, Scalar T>
struct Sphere;
GRAZE_ALIASES(Sphere);

template <int N, Scalar T>
struct Capsule;
GRAZE_ALIASES(Capsule);

template <int N, Scalar T>
struct Segment;
GRAZE_ALIASES(Segment);

template <int N, Scalar T>
struct Triangle;
GRAZE_ALIASES(Triangle);

template <int N, Scalar T>
struct HalfSpace;
GRAZE_ALIASES(HalfSpace);

template <int N, Scalar T>
class ConvexHull;
GRAZE_ALIASES(ConvexHull);

template <int N, Scalar T>
class Compound;
GRAZE_ALIASES(Compound);

template <int N, Scalar T>
class TileGrid;
GRAZE_ALIASES(TileGrid);

template <int N, Scalar T>
struct TileShape;
GRAZE_ALIASES(TileShape);

template <int N, Scalar T>
class AnyShape;
GRAZE_ALIASES(AnyShape);

template <int N, Scalar T>
struct Distance;
GRAZE_ALIASES(Distance);

template <int N, Scalar T>
struct Contact;
GRAZE_ALIASES(Contact);

template <int N, Scalar T>
struct Manifold;
GRAZE_ALIASES(Manifold);

template <int N, Scalar T>
struct Hit;
GRAZE_ALIASES(Hit);

template <int N, Scalar T>
struct WorldContact;
GRAZE_ALIASES(WorldContact);

template <int N, Scalar T>
struct WorldHit;
GRAZE_ALIASES(WorldHit);

template <int N, Scalar T>
struct BodyState;
GRAZE_ALIASES(BodyState);

template <int N, Scalar T>
struct Impact;
GRAZE_ALIASES(Impact);

template <int N, Scalar T>
struct WorldImpact;
GRAZE_ALIASES(WorldImpact);

template <int N, Scalar T>
struct RigidBody;
GRAZE_ALIASES(RigidBody);

template <int N, Scalar T>
class Solver;
GRAZE_ALIASES(Solver);

template <int N, Scalar T>
struct SolverContact;
GRAZE_ALIASES(SolverContact);

template <int N, Scalar T>
struct Character;
GRAZE_ALIASES(Character);

template <int N, Scalar T>
struct CharacterState;
GRAZE_ALIASES(CharacterState);

template <int N, Scalar T>
struct CharacterStep;
GRAZE_ALIASES(CharacterStep);

template <int N, Scalar T>
class Polygon;
GRAZE_ALIASES_IN(2, Polygon);

template <int N, Scalar T>
class Chain;
GRAZE_ALIASES_IN(2, Chain);

template <int N, Scalar T>
class Mesh;
GRAZE_ALIASES_IN(3, Mesh);

template <int N, Scalar T>
class HeightField;
GRAZE_ALIASES_IN(3, HeightField);

struct ContactEvent;

}  // namespace GRAZE_NAMESPACE
