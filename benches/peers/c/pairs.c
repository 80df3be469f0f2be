// Loops over pairs of shapes, so that no call crosses from Rust while Box2D is timed.
// The structs here have twins in `src/pairs/box2d.rs`.

#include <box2d/collision.h>
#include <stdlib.h>

// A shape is in `proxies`, and in the one other list that suits its number of points.
typedef struct {
    b2ShapeProxy *proxies;
    b2Circle *circles;
    b2Capsule *capsules;
    b2Polygon *polygons;
} Palette;

typedef struct {
    uint32_t shape_a, shape_b, body_a, body_b;
} Pair;

typedef struct {
    const Palette *a, *b;
    const Pair *pairs;
    size_t count;
} Job;

typedef struct {
    b2Transform start;
    b2Vec2 velocity;
} Sliding;

typedef struct {
    b2SimplexCache cache;
    float distance;
} WarmDistance;

typedef struct {
    b2Vec2 anchor_a, anchor_b;
    float separation;
    uint16_t id;
} ManifoldPoint;

// `b2Manifold` without the solver's fields.
typedef struct {
    b2Vec2 normal;
    uint32_t count;
    ManifoldPoint points[2];
} Manifold;

typedef struct {
    b2Vec2 point, normal;
    float time;
    bool is_hit;
} Hit;

Palette *palette_create(size_t count) {
    Palette *all = malloc(sizeof(Palette));
    *all = (Palette){calloc(count, sizeof(b2ShapeProxy)), calloc(count, sizeof(b2Circle)),
                     calloc(count, sizeof(b2Capsule)), calloc(count, sizeof(b2Polygon))};
    return all;
}

void palette_set(Palette *all, size_t index, const b2Vec2 *points, int count, float radius) {
    all->proxies[index] = b2MakeProxy(points, count, radius);
    if (count == 1) {
        all->circles[index] = (b2Circle){points[0], radius};
    } else if (count == 2) {
        all->capsules[index] = (b2Capsule){points[0], points[1], radius};
    } else {
        b2Hull hull = {.count = count};
        for (int i = 0; i < count; i++) hull.points[i] = points[i];
        all->polygons[index] = b2MakePolygon(&hull, radius);
    }
}

void palette_destroy(Palette *all) {
    free(all->proxies);
    free(all->circles);
    free(all->capsules);
    free(all->polygons);
    free(all);
}

// Defines a loop whose body sees the poses `a` and `b`, and writes to `out`.
#define LOOP(name, Pose, Output, ...)                                                              \
    void name(const Job *job, const Pose *frame, Output *restrict outputs) {                       \
        const Palette shapes_a = *job->a, shapes_b = *job->b;                                      \
        (void)shapes_a;                                                                            \
        for (size_t i = 0; i < job->count; i++) {                                                  \
            const Pair pair = job->pairs[i];                                                       \
            const Pose *a = frame + pair.body_a, *b = frame + pair.body_b;                         \
            Output *out = outputs + i;                                                             \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }
#define A(list) (shapes_a.list + pair.shape_a)
#define B(list) (shapes_b.list + pair.shape_b)
#define B_IN_A b2InvMulTransforms(*a, *b)

static inline float gjk_gap(const b2ShapeProxy *a, const b2ShapeProxy *b, b2Transform b_in_a,
                            b2SimplexCache *cache) {
    b2DistanceInput input = {*a, *b, b_in_a, true};
    return b2ShapeDistance(&input, cache, NULL, 0).distance;
}

static inline float segment_gap(const b2Capsule *a, const b2Capsule *b, b2Transform b_in_a) {
    b2Vec2 start = b2TransformPoint(b_in_a, b->center1), end = b2TransformPoint(b_in_a, b->center2);
    float squared = b2SegmentDistance(a->center1, a->center2, start, end).distanceSquared;
    return b2MaxFloat(sqrtf(squared) - a->radius - b->radius, 0.0f);
}

#define COLD_GAP gjk_gap(A(proxies), B(proxies), B_IN_A, &(b2SimplexCache){0})
#define SEGMENT_GAP segment_gap(A(capsules), B(capsules), B_IN_A)

LOOP(gjk_overlaps, b2Transform, bool, *out = COLD_GAP <= 0.0f)
LOOP(gjk_distances, b2Transform, float, *out = COLD_GAP)
LOOP(segment_overlaps, b2Transform, bool, *out = SEGMENT_GAP <= 0.0f)
LOOP(segment_distances, b2Transform, float, *out = SEGMENT_GAP)
LOOP(warm_distances, b2Transform, WarmDistance,
     out->distance = gjk_gap(A(proxies), B(proxies), B_IN_A, &out->cache))

static inline bool overlaps(const b2LocalManifold *local) {
    return (local->pointCount > 0 && local->points[0].separation <= 0.0f) ||
           (local->pointCount > 1 && local->points[1].separation <= 0.0f);
}

// Turns a manifold to the world's orientation, as `b2UpdateContact` does.
static inline void orient(const b2LocalManifold *local, const b2Transform *a, const b2Transform *b,
                          Manifold *out) {
    out->normal = b2RotateVector(a->q, local->normal);
    out->count = (uint32_t)local->pointCount;
    for (int i = 0; i < local->pointCount; i++) {
        const b2LocalManifoldPoint *point = local->points + i;
        b2Vec2 anchor = b2RotateVector(a->q, point->point);
        out->points[i] =
            (ManifoldPoint){anchor, b2Add(anchor, b2Sub(a->p, b->p)), point->separation, point->id};
    }
}

#define CIRCLES b2CollideCircles(A(circles), B(circles), B_IN_A)
#define POLYGON_CIRCLE b2CollidePolygonAndCircle(A(polygons), B(circles), B_IN_A)
#define CAPSULES b2CollideCapsules(A(capsules), B(capsules), B_IN_A)
#define POLYGONS b2CollidePolygons(A(polygons), B(polygons), B_IN_A)
#define MIXED                                                                                      \
    A(proxies)->count == 1   ? CIRCLES                                                             \
    : A(proxies)->count == 2 ? CAPSULES                                                            \
    : B(proxies)->count == 1 ? POLYGON_CIRCLE                                                      \
                             : POLYGONS

#define OVERLAPS(name, collide)                                                                    \
    LOOP(name, b2Transform, bool, b2LocalManifold local = collide; *out = overlaps(&local))
#define MANIFOLDS(name, collide)                                                                   \
    LOOP(name, b2Transform, Manifold, b2LocalManifold local = collide; orient(&local, a, b, out))

OVERLAPS(circle_overlaps, CIRCLES)
OVERLAPS(polygon_circle_overlaps, POLYGON_CIRCLE)
OVERLAPS(capsule_overlaps, CAPSULES)
OVERLAPS(polygon_overlaps, POLYGONS)
MANIFOLDS(circle_manifolds, CIRCLES)
MANIFOLDS(polygon_circle_manifolds, POLYGON_CIRCLE)
MANIFOLDS(capsule_manifolds, CAPSULES)
MANIFOLDS(polygon_manifolds, POLYGONS)
MANIFOLDS(mixed_manifolds, MIXED)

static inline void record(const b2CastOutput *local, b2Transform frame, Hit *out) {
    out->is_hit = local->hit;
    if (!local->hit) return;
    out->point = b2TransformPoint(frame, local->point);
    out->normal = b2RotateVector(frame.q, local->normal);
    out->time = local->fraction;
}

#define RAYS(name, cast, list)                                                                     \
    LOOP(name, Sliding, Hit, {                                                                     \
        b2RayCastInput ray = {b2InvTransformPoint(b->start, a->start.p),                           \
                              b2InvRotateVector(b->start.q, a->velocity), 1.0f};                   \
        b2CastOutput local = cast(B(list), &ray);                                                  \
        record(&local, b->start, out);                                                             \
    })

RAYS(circle_rays, b2RayCastCircle, circles)
RAYS(capsule_rays, b2RayCastCapsule, capsules)
RAYS(polygon_rays, b2RayCastPolygon, polygons)

// Box2D moves the second shape, so the two change places.
LOOP(shape_casts, Sliding, Hit, {
    b2ShapeCastPairInput input = {*B(proxies), *A(proxies), b2InvMulTransforms(b->start, a->start),
                                  b2InvRotateVector(b->start.q, a->velocity), 1.0f, false};
    b2CastOutput local = b2ShapeCast(&input);
    record(&local, b->start, out);
})

LOOP(impacts, b2Sweep, Hit, {
    b2TOIInput input = {*A(proxies), *B(proxies), *a, *b, 1.0f};
    b2TOIOutput found = b2TimeOfImpact(&input);
    *out = (Hit){found.point, found.normal, found.fraction, found.state != b2_toiStateSeparated};
})

typedef struct {
    b2Transform pose;
    uint32_t shape;
} Collider;

typedef struct {
    const Palette *shapes;
    Collider *colliders;
    b2DynamicTree tree;
} Field;

Field *field_create(const Palette *all, size_t shape_count, const b2Transform *poses, size_t count) {
    Field *field = malloc(sizeof(Field));
    *field = (Field){all, calloc(count, sizeof(Collider)), b2DynamicTree_Create((int)count)};
    for (size_t i = 0; i < count; i++) {
        uint32_t shape = (uint32_t)(i % shape_count);
        int points = all->proxies[shape].count;
        b2AABB box = points == 1   ? b2ComputeCircleAABB(all->circles + shape, poses[i])
                     : points == 2 ? b2ComputeCapsuleAABB(all->capsules + shape, poses[i])
                                   : b2ComputePolygonAABB(all->polygons + shape, poses[i]);
        field->colliders[i] = (Collider){poses[i], shape};
        b2DynamicTree_CreateProxy(&field->tree, box, 1, i);
    }
    b2DynamicTree_Rebuild(&field->tree, true);
    return field;
}

typedef struct {
    const Field *field;
    Hit *nearest;
} Search;

static float visit(const b2RayCastInput *world, int proxy, uint64_t index, void *context) {
    (void)proxy;
    const Search *search = context;
    const Palette *all = search->field->shapes;
    Collider it = search->field->colliders[index];
    b2RayCastInput ray = {b2InvTransformPoint(it.pose, world->origin),
                          b2InvRotateVector(it.pose.q, world->translation), world->maxFraction};
    int points = all->proxies[it.shape].count;
    b2CastOutput local = points == 1   ? b2RayCastCircle(all->circles + it.shape, &ray)
                         : points == 2 ? b2RayCastCapsule(all->capsules + it.shape, &ray)
                                       : b2RayCastPolygon(all->polygons + it.shape, &ray);
    if (!local.hit) return world->maxFraction;
    record(&local, it.pose, search->nearest);
    return local.fraction;
}

void field_cast(const Field *field, const Sliding *rays, size_t count, Hit *hits) {
    for (size_t i = 0; i < count; i++) {
        b2RayCastInput ray = {rays[i].start.p, rays[i].velocity, 1.0f};
        hits[i].is_hit = false;
        b2DynamicTree_RayCast(&field->tree, &ray, 1, visit, &(Search){field, hits + i});
    }
}

void field_destroy(Field *field) {
    b2DynamicTree_Destroy(&field->tree);
    free(field->colliders);
    free(field);
}
