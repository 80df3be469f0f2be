// Box2D's collision pipeline without its solver, islands and materials: the dynamic tree, the set
// of known pairs, the manifold functions, and impulses carried by id.

#include "table.h"
#include <box2d/collision.h>
#include <box2d/constants.h>
#include <math.h>
#include <stdlib.h>

// One point is a circle, two are a capsule.
typedef struct {
    b2Vec2 points[8];
    uint32_t count;
    float radius;
} Outline;

// A manifold function takes the greater kind first.
typedef enum { CIRCLE, CAPSULE, POLYGON } Kind;

typedef struct {
    b2Transform pose;
    b2AABB box;
} Body;

typedef union {
    b2Circle circle;
    b2Capsule capsule;
    b2Polygon polygon;
} Geometry;

typedef struct {
    b2Vec2 anchor_a, anchor_b, impulses;
    float separation;
    uint16_t id;
} Point;

typedef struct {
    uint32_t a, b;
    int count;
    b2Vec2 normal;
    Point points[2];
} Pair;

typedef struct {
    b2DynamicTree tree;
    b2HashSet known;
    float margin, fat;
    uint32_t count, asking;
    uint8_t *kinds;
    Geometry *geometries;
    Body *bodies;
    b2AABB *fat_boxes;
    int *proxies;
    bool *has_moved;
    Pair *pairs;
    size_t pair_count, capacity;
} World;

static b2AABB grow(b2AABB box, float margin) {
    b2Vec2 step = {margin, margin};
    return (b2AABB){b2Sub(box.lowerBound, step), b2Add(box.upperBound, step)};
}

static void place(World *w, uint32_t i, b2Transform pose) {
    const Geometry *g = &w->geometries[i];
    b2AABB box = w->kinds[i] == CIRCLE    ? b2ComputeCircleAABB(&g->circle, pose)
                 : w->kinds[i] == CAPSULE ? b2ComputeCapsuleAABB(&g->capsule, pose)
                                          : b2ComputePolygonAABB(&g->polygon, pose);
    w->bodies[i] = (Body){pose, grow(box, w->margin / 2)};
}

static bool add_pair(int proxy, uint64_t found, void *context) {
    (void)proxy;
    World *w = context;
    uint32_t a = w->asking, b = (uint32_t)found;
    if ((b <= a && w->has_moved[b]) || b2AddKey(&w->known, B2_SHAPE_PAIR_KEY(a, b))) return true;
    if (w->pair_count == w->capacity) w->pairs = realloc(w->pairs, (w->capacity *= 2) * sizeof(Pair));
    w->pairs[w->pair_count++] = w->kinds[a] >= w->kinds[b] ? (Pair){.a = a, .b = b} : (Pair){.a = b, .b = a};
    return true;
}

static void find_pairs(World *w) {
    for (w->asking = 0; w->asking < w->count; w->asking++) {
        if (w->has_moved[w->asking]) b2DynamicTree_QueryAll(&w->tree, w->fat_boxes[w->asking], add_pair, w);
    }
}

static b2LocalManifold local_manifold(const World *w, const Pair *pair, b2Transform b_in_a) {
    const Geometry *a = &w->geometries[pair->a], *b = &w->geometries[pair->b];
    switch (3 * w->kinds[pair->a] + w->kinds[pair->b]) {
    case 3 * CIRCLE + CIRCLE: return b2CollideCircles(&a->circle, &b->circle, b_in_a);
    case 3 * CAPSULE + CIRCLE: return b2CollideCapsuleAndCircle(&a->capsule, &b->circle, b_in_a);
    case 3 * CAPSULE + CAPSULE: return b2CollideCapsules(&a->capsule, &b->capsule, b_in_a);
    case 3 * POLYGON + CIRCLE: return b2CollidePolygonAndCircle(&a->polygon, &b->circle, b_in_a);
    case 3 * POLYGON + CAPSULE: return b2CollidePolygonAndCapsule(&a->polygon, &b->capsule, b_in_a);
    default: return b2CollidePolygons(&a->polygon, &b->polygon, b_in_a);
    }
}

static void collide(const World *w, Pair *pair) {
    b2Transform a = w->bodies[pair->a].pose, b = w->bodies[pair->b].pose;
    b2LocalManifold local = local_manifold(w, pair, b2InvMulTransforms(a, b));
    Point points[2];
    for (int i = 0; i < local.pointCount; i++) {
        b2LocalManifoldPoint found = local.points[i];
        b2Vec2 anchor = b2RotateVector(a.q, found.point);
        points[i] = (Point){anchor, b2Add(anchor, b2Sub(a.p, b.p)), {0, 0}, found.separation, found.id};
        for (int j = 0; j < pair->count; j++) {
            if (pair->points[j].id == found.id) points[i].impulses = pair->points[j].impulses;
        }
    }
    pair->count = local.pointCount;
    pair->normal = b2RotateVector(a.q, local.normal);
    for (int i = 0; i < local.pointCount; i++) pair->points[i] = points[i];
}

World *frame_create(const Outline *outlines, const b2Transform *poses, uint32_t count, float margin, float fat) {
    World *w = malloc(sizeof(World));
    *w = (World){.tree = b2DynamicTree_Create((int)count), .known = b2CreateSet(32),
                 .margin = margin, .fat = fat, .count = count, .kinds = malloc(count),
                 .geometries = calloc(count, sizeof(Geometry)), .bodies = calloc(count, sizeof(Body)),
                 .fat_boxes = calloc(count, sizeof(b2AABB)), .proxies = calloc(count, sizeof(int)),
                 .has_moved = malloc(count), .pairs = calloc(count, sizeof(Pair)), .capacity = count};
    for (uint32_t i = 0; i < count; i++) {
        const Outline *o = &outlines[i];
        w->kinds[i] = o->count == 1 ? CIRCLE : o->count == 2 ? CAPSULE : POLYGON;
        if (w->kinds[i] == CIRCLE) {
            w->geometries[i].circle = (b2Circle){o->points[0], o->radius};
        } else if (w->kinds[i] == CAPSULE) {
            w->geometries[i].capsule = (b2Capsule){o->points[0], o->points[1], o->radius};
        } else {
            b2Hull hull = b2ComputeHull(o->points, (int)o->count);
            w->geometries[i].polygon = b2MakePolygon(&hull, o->radius);
        }
        place(w, i, poses[i]);
        w->fat_boxes[i] = grow(w->bodies[i].box, fat);
        w->proxies[i] = b2DynamicTree_CreateProxy(&w->tree, w->fat_boxes[i], 1, i);
        w->has_moved[i] = true;
    }
    b2DynamicTree_Rebuild(&w->tree, true);
    find_pairs(w);
    return w;
}

// The manifold functions take their margin from the unit of length, so that is set for the step.
void frame_step(World *w, const b2Transform *poses) {
    float unit = b2GetLengthUnitsPerMeter();
    b2SetLengthUnitsPerMeter(unit * w->margin / B2_SPECULATIVE_DISTANCE);
    bool any_moved = false;
    for (uint32_t i = 0; i < w->count; i++) {
        place(w, i, poses[i]);
        w->has_moved[i] = !b2AABB_Contains(w->fat_boxes[i], w->bodies[i].box);
        if (!w->has_moved[i]) continue;
        w->fat_boxes[i] = grow(w->bodies[i].box, w->fat);
        b2DynamicTree_EnlargeProxy(&w->tree, w->proxies[i], w->fat_boxes[i]);
        any_moved = true;
    }
    if (any_moved) {
        b2DynamicTree_Rebuild(&w->tree, false);
        find_pairs(w);
    }
    for (size_t i = 0; i < w->pair_count;) {
        Pair *pair = &w->pairs[i];
        if (b2AABB_Overlaps(w->bodies[pair->a].box, w->bodies[pair->b].box)) {
            collide(w, pair);
        } else if (b2AABB_Overlaps(w->fat_boxes[pair->a], w->fat_boxes[pair->b])) {
            pair->count = 0;
        } else {
            b2RemoveKey(&w->known, B2_SHAPE_PAIR_KEY(pair->a, pair->b));
            *pair = w->pairs[--w->pair_count];
            continue;
        }
        i++;
    }
    b2SetLengthUnitsPerMeter(unit);
}

size_t frame_pair_count(const World *w) { return w->pair_count; }

// Infinity if the pair has no points.
float frame_separation(const World *w, size_t index, uint32_t bodies[2]) {
    const Pair *pair = &w->pairs[index];
    float least = INFINITY;
    for (int i = 0; i < pair->count; i++) least = fminf(least, pair->points[i].separation);
    bodies[0] = pair->a;
    bodies[1] = pair->b;
    return least;
}

void frame_destroy(World *w) {
    b2DynamicTree_Destroy(&w->tree);
    b2DestroySet(&w->known);
    void *arrays[] = {w->kinds, w->geometries, w->bodies, w->fat_boxes, w->proxies, w->has_moved, w->pairs};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    free(w);
}
