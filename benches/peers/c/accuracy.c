// Box2D's best answer for the signed distance and the normal of two shapes.
// The structs here have twins in `src/bin/accuracy/box2d.rs`.

#include <box2d/collision.h>
#include <box2d/constants.h>

typedef struct {
    b2ShapeProxy proxy;
    b2Transform pose;
} Body;

typedef struct {
    b2Vec2 normal;
    float distance;
} Separation;

// Whether Box2D would make this shape as it is, without welding or dropping vertices.
bool accuracy_accepts(const Body *body) {
    const b2ShapeProxy *shape = &body->proxy;
    if (shape->count == 1) return true;
    if (shape->count == 2) return b2Distance(shape->points[0], shape->points[1]) > B2_LINEAR_SLOP;
    return b2ComputeHull(shape->points, shape->count).count == shape->count;
}

static b2Circle circle(const b2ShapeProxy *shape) {
    return (b2Circle){shape->points[0], shape->radius};
}

static b2Capsule capsule(const b2ShapeProxy *shape) {
    return (b2Capsule){shape->points[0], shape->points[1], shape->radius};
}

static b2Polygon polygon(const b2ShapeProxy *shape) {
    b2Hull hull = b2ComputeHull(shape->points, shape->count);
    return b2MakePolygon(&hull, shape->radius);
}

static b2LocalManifold collide(const b2ShapeProxy *a, const b2ShapeProxy *b, b2Transform b_in_a) {
    b2Circle circle_a = circle(a), circle_b = circle(b);
    b2Capsule capsule_a = capsule(a), capsule_b = capsule(b);
    if (a->count == 1) return b2CollideCircles(&circle_a, &circle_b, b_in_a);
    if (a->count == 2) {
        return b->count == 1 ? b2CollideCapsuleAndCircle(&capsule_a, &circle_b, b_in_a)
                             : b2CollideCapsules(&capsule_a, &capsule_b, b_in_a);
    }
    b2Polygon polygon_a = polygon(a);
    if (b->count == 1) return b2CollidePolygonAndCircle(&polygon_a, &circle_b, b_in_a);
    if (b->count == 2) return b2CollidePolygonAndCapsule(&polygon_a, &capsule_b, b_in_a);
    b2Polygon polygon_b = polygon(b);
    return b2CollidePolygons(&polygon_a, &polygon_b, b_in_a);
}

// `a` has at least as many points as `b`. GJK answers while the cores are apart, and the deepest
// point of the manifold after that. The distance is infinite if the manifold has no points.
Separation accuracy_separation(const Body *a, const Body *b) {
    b2DistanceInput input = {a->proxy, b->proxy, b2InvMulTransforms(a->pose, b->pose), false};
    b2DistanceOutput cores = b2ShapeDistance(&input, &(b2SimplexCache){0}, NULL, 0);
    if (cores.distance > B2_LINEAR_SLOP) {
        float distance = cores.distance - a->proxy.radius - b->proxy.radius;
        return (Separation){b2RotateVector(a->pose.q, cores.normal), distance};
    }
    b2LocalManifold manifold = collide(&a->proxy, &b->proxy, input.transform);
    float least = INFINITY;
    for (int i = 0; i < manifold.pointCount; i++) {
        least = b2MinFloat(least, manifold.points[i].separation);
    }
    return (Separation){b2RotateVector(a->pose.q, manifold.normal), least};
}
