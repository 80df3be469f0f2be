// Box2D's collision pipeline without its solver, islands and materials: the dynamic tree, the set
// of known pairs, the manifold functions, contact recycling, and impulses carried by id.

#include "table.h"
#include <box2d/collision.h>
#include <box2d/constants.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The twins of `Role`.
enum { SOLID, SENSOR, BULLET };

// One point is a circle, two are a capsule.
typedef struct {
    b2Vec2 points[8];
    uint32_t count;
    float radius;
    bool is_fixed;
    uint32_t jointed_to;
    uint8_t role;
    uint32_t first_part;
    b2Transform local;
} Outline;

typedef struct {
    const Outline *outlines;
    const b2Transform *poses;
    const uint32_t *awake;
    const b2Vec2 *ground;
    uint32_t count, awake_count, ground_count;
    float margin, fat, recycling;
} Setup;

// A manifold function takes the greater kind first.
typedef enum { CIRCLE, CAPSULE, POLYGON, CHAIN } Kind;

typedef struct {
    b2Transform pose;
    b2AABB box;
    // How far it reaches from its origin; zero if it is fixed.
    float extent;
} Body;

typedef union {
    b2Circle circle;
    b2Capsule capsule;
    b2Polygon polygon;
    b2ChainSegment chain;
} Geometry;

typedef struct {
    b2Vec2 anchor_a, anchor_b, impulses;
    float separation, base_separation;
    uint16_t id;
} Point;

typedef struct {
    uint32_t a, b;
    int count;
    bool is_sensor;
    b2Vec2 normal;
    Point points[2];
    b2SimplexCache cache;
    // Where the manifold was computed, if it may be recycled.
    bool has_base;
    b2Rot base_a, base_b;
    b2Transform base_b_in_a;
} Pair;

// The ground's segments are numbered after the bodies, and have a tree of their own.
typedef struct {
    b2DynamicTree tree, ground;
    b2HashSet known;
    float margin, fat, recycling;
    uint32_t count, awake_count, asking;
    uint32_t *awake, *jointed_to;
    uint8_t *kinds;
    Geometry *geometries;
    Body *bodies;
    b2AABB *fat_boxes;
    int *proxies;
    bool *has_moved;
    Pair *pairs;
    size_t pair_count, capacity;
    // The outlines are read only if a scene has parts, sensors or bullets.
    Outline *outlines;
    bool has_parts, has_roles;
    b2Transform *starts;
    // The sensors' overlaps and the bullets' hits in this frame.
    uint32_t (*met)[2];
    size_t met_count;
} World;

static b2AABB grow(b2AABB box, float margin) {
    b2Vec2 step = {margin, margin};
    return (b2AABB){b2Sub(box.lowerBound, step), b2Add(box.upperBound, step)};
}

static void place(World *w, uint32_t i, b2Transform pose) {
    const Geometry *g = &w->geometries[i];
    if (w->has_parts) pose = b2MulTransforms(pose, w->outlines[i].local);
    if (w->has_roles) w->starts[i] = w->bodies[i].pose;
    b2AABB box = w->kinds[i] == CIRCLE    ? b2ComputeCircleAABB(&g->circle, pose)
                 : w->kinds[i] == CAPSULE ? b2ComputeCapsuleAABB(&g->capsule, pose)
                                          : b2ComputePolygonAABB(&g->polygon, pose);
    w->bodies[i].pose = pose;
    w->bodies[i].box = grow(box, w->margin / 2);
}

static bool add_pair(int proxy, uint64_t found, void *context) {
    (void)proxy;
    World *w = context;
    uint32_t a = w->asking, b = (uint32_t)found;
    if ((b <= a && w->has_moved[b]) || w->jointed_to[a] == b || w->jointed_to[b] == a) return true;
    if (w->has_parts && w->outlines[a].first_part == w->outlines[b].first_part) return true;
    if (b2AddKey(&w->known, B2_SHAPE_PAIR_KEY(a, b))) return true;
    if (w->pair_count == w->capacity) w->pairs = realloc(w->pairs, (w->capacity *= 2) * sizeof(Pair));
    w->pairs[w->pair_count++] = w->kinds[a] >= w->kinds[b] ? (Pair){.a = a, .b = b} : (Pair){.a = b, .b = a};
    if (w->has_roles) w->pairs[w->pair_count - 1].is_sensor = w->outlines[a].role == SENSOR || w->outlines[b].role == SENSOR;
    return true;
}

static void find_pairs(World *w) {
    for (uint32_t k = 0; k < w->awake_count; k++) {
        w->asking = w->awake[k];
        if (!w->has_moved[w->asking]) continue;
        b2DynamicTree_QueryAll(&w->tree, w->fat_boxes[w->asking], add_pair, w);
        b2DynamicTree_QueryAll(&w->ground, w->fat_boxes[w->asking], add_pair, w);
    }
}

static b2LocalManifold local_manifold(const World *w, Pair *pair, b2Transform b_in_a) {
    const Geometry *a = &w->geometries[pair->a], *b = &w->geometries[pair->b];
    switch (3 * w->kinds[pair->a] + w->kinds[pair->b]) {
    case 3 * CIRCLE + CIRCLE: return b2CollideCircles(&a->circle, &b->circle, b_in_a);
    case 3 * CAPSULE + CIRCLE: return b2CollideCapsuleAndCircle(&a->capsule, &b->circle, b_in_a);
    case 3 * CAPSULE + CAPSULE: return b2CollideCapsules(&a->capsule, &b->capsule, b_in_a);
    case 3 * POLYGON + CIRCLE: return b2CollidePolygonAndCircle(&a->polygon, &b->circle, b_in_a);
    case 3 * POLYGON + CAPSULE: return b2CollidePolygonAndCapsule(&a->polygon, &b->capsule, b_in_a);
    case 3 * CHAIN + CIRCLE: return b2CollideChainSegmentAndCircle(&a->chain, &b->circle, b_in_a);
    case 3 * CHAIN + CAPSULE: return b2CollideChainSegmentAndCapsule(&a->chain, &b->capsule, b_in_a, &pair->cache);
    case 3 * CHAIN + POLYGON: return b2CollideChainSegmentAndPolygon(&a->chain, &b->polygon, b_in_a, &pair->cache);
    default: return b2CollidePolygons(&a->polygon, &b->polygon, b_in_a);
    }
}

// Box2D's rule for a pair that has hardly moved, which is part of its world's step: the anchors stay,
// and only the separations follow. Returns whether it applied.
static bool recycle(const World *w, Pair *pair, b2Transform b_in_a) {
    const Body *a = &w->bodies[pair->a], *b = &w->bodies[pair->b];
    b2Rot turn_a = b2InvMulRot(pair->base_a, a->pose.q), turn_b = b2InvMulRot(pair->base_b, b->pose.q);
    float swing = b2MaxFloat(a->extent, b->extent) * b2AbsFloat(b2InvMulRot(b_in_a.q, pair->base_b_in_a.q).s);
    float limit = pair->count > 0 ? w->recycling : b2MinFloat(w->recycling, w->margin);
    if (b2MinFloat(turn_a.c, turn_b.c) <= B2_CONTACT_RECYCLE_COS_ANGLE) return false;
    if (b2Distance(b_in_a.p, pair->base_b_in_a.p) + swing >= limit) return false;
    for (Point *point = pair->points; point < pair->points + pair->count; point++) {
        b2Vec2 arms = b2Sub(b2RotateVector(turn_b, point->anchor_b), b2RotateVector(turn_a, point->anchor_a));
        point->separation = point->base_separation + b2Dot(b2Add(b2Sub(b->pose.p, a->pose.p), arms), pair->normal);
    }
    return true;
}

static void collide(const World *w, Pair *pair) {
    b2Transform a = w->bodies[pair->a].pose, b = w->bodies[pair->b].pose;
    b2Transform b_in_a = b2InvMulTransforms(a, b);
    if (pair->has_base && recycle(w, pair, b_in_a)) return;
    if (w->recycling > 0) pair->has_base = true, pair->base_a = a.q, pair->base_b = b.q, pair->base_b_in_a = b_in_a;
    b2LocalManifold local = local_manifold(w, pair, b_in_a);
    Point points[2];
    for (int i = 0; i < local.pointCount; i++) {
        b2LocalManifoldPoint found = local.points[i];
        b2Vec2 anchor = b2RotateVector(a.q, found.point);
        points[i] = (Point){anchor, b2Add(anchor, b2Sub(a.p, b.p)), {0, 0}, found.separation, found.separation, found.id};
        for (int j = 0; j < pair->count; j++) {
            if (pair->points[j].id == found.id) points[i].impulses = pair->points[j].impulses;
        }
    }
    pair->count = local.pointCount;
    pair->normal = b2RotateVector(a.q, local.normal);
    for (int i = 0; i < local.pointCount; i++) pair->points[i] = points[i];
}

static b2ShapeProxy proxy_of(const World *w, uint32_t i) {
    const Geometry *g = &w->geometries[i];
    if (w->kinds[i] == POLYGON) return b2MakeProxy(g->polygon.vertices, g->polygon.count, g->polygon.radius);
    return b2MakeProxy(w->outlines[i].points, (int)w->outlines[i].count, w->outlines[i].radius);
}

// The scenes have fewer of these than `MET_PER_BODY` times their bodies.
enum { MET_PER_BODY = 4 };
static void note_met(World *w, uint32_t a, uint32_t b) {
    if (w->met_count == MET_PER_BODY * (size_t)w->count) abort();
    w->met[w->met_count][0] = a;
    w->met[w->met_count++][1] = b;
}

static void sense(World *w, Pair *pair) {
    b2Transform b_in_a = b2InvMulTransforms(w->bodies[pair->a].pose, w->bodies[pair->b].pose);
    b2DistanceInput input = {proxy_of(w, pair->a), proxy_of(w, pair->b), b_in_a, true};
    if (b2ShapeDistance(&input, &pair->cache, NULL, 0).distance <= 0) note_met(w, pair->a, pair->b);
}

static b2Sweep sweep_of(const World *w, uint32_t i) {
    return (b2Sweep){{0, 0}, w->starts[i].p, w->bodies[i].pose.p, w->starts[i].q, w->bodies[i].pose.q};
}

// As in Box2D's continuous step, a bullet tries whatever is in the box around its path.
static bool try_hit(int proxy, uint64_t found, void *context) {
    (void)proxy;
    World *w = context;
    uint32_t a = w->asking, b = (uint32_t)found;
    if (a == b) return true;
    b2TOIInput input = {proxy_of(w, b), proxy_of(w, a), sweep_of(w, b), sweep_of(w, a), 1};
    b2TOIOutput output = b2TimeOfImpact(&input);
    if (output.state == b2_toiStateHit && output.fraction > 0) note_met(w, a, b);
    return true;
}

static void sweep_bullets(World *w) {
    for (w->asking = 0; w->asking < w->count; w->asking++) {
        if (w->outlines[w->asking].role != BULLET) continue;
        b2AABB start = b2ComputeCircleAABB(&w->geometries[w->asking].circle, w->starts[w->asking]);
        b2DynamicTree_QueryAll(&w->tree, b2AABB_Union(start, w->bodies[w->asking].box), try_hit, w);
    }
}

// Box2D's chains collide on their right, so the segments run from right to left.
static void add_ground(World *w, const b2Vec2 *points, uint32_t count) {
    for (uint32_t k = 0; k + 1 < count; k++) {
        uint32_t i = w->count + k;
        b2Segment segment = {points[k + 1], points[k]};
        w->kinds[i] = CHAIN;
        w->geometries[i].chain = (b2ChainSegment){points[k + 2 < count ? k + 2 : k + 1], segment, points[k - (k > 0)], 0};
        w->fat_boxes[i] = grow(b2ComputeSegmentAABB(&segment, b2Transform_identity), w->margin / 2);
        w->bodies[i] = (Body){b2Transform_identity, w->fat_boxes[i], 0};
        w->jointed_to[i] = UINT32_MAX;
        b2DynamicTree_CreateProxy(&w->ground, w->fat_boxes[i], 1, i);
    }
    b2DynamicTree_Rebuild(&w->ground, true);
}

World *frame_create(const Setup *s) {
    World *w = malloc(sizeof(World));
    uint32_t count = s->count, all = count + s->ground_count;
    *w = (World){.tree = b2DynamicTree_Create((int)count), .ground = b2DynamicTree_Create((int)s->ground_count),
                 .known = b2CreateSet(32), .margin = s->margin, .fat = s->fat, .recycling = s->recycling,
                 .count = count, .awake_count = s->awake_count, .awake = calloc(s->awake_count, sizeof(uint32_t)),
                 .jointed_to = calloc(all, sizeof(uint32_t)), .kinds = malloc(all),
                 .geometries = calloc(all, sizeof(Geometry)), .bodies = calloc(all, sizeof(Body)),
                 .fat_boxes = calloc(all, sizeof(b2AABB)), .proxies = calloc(count, sizeof(int)),
                 .has_moved = calloc(all, 1), .pairs = calloc(count, sizeof(Pair)), .capacity = count};
    w->outlines = memcpy(malloc(count * sizeof(Outline)), s->outlines, count * sizeof(Outline));
    w->starts = calloc(count, sizeof(b2Transform));
    w->met = calloc(MET_PER_BODY * (size_t)count, sizeof *w->met);
    w->has_parts = s->outlines[0].first_part != UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) w->has_roles |= s->outlines[i].role != SOLID;
    memcpy(w->awake, s->awake, s->awake_count * sizeof(uint32_t));
    for (uint32_t k = 0; k < s->awake_count; k++) w->has_moved[s->awake[k]] = true;
    add_ground(w, s->ground, s->ground_count);
    for (uint32_t i = 0; i < count; i++) {
        const Outline *o = &s->outlines[i];
        w->jointed_to[i] = o->jointed_to;
        for (uint32_t k = 0; k < o->count && !o->is_fixed; k++) {
            w->bodies[i].extent = b2MaxFloat(w->bodies[i].extent, b2Length(o->points[k]) + o->radius);
        }
        w->kinds[i] = o->count == 1 ? CIRCLE : o->count == 2 ? CAPSULE : POLYGON;
        if (w->kinds[i] == CIRCLE) {
            w->geometries[i].circle = (b2Circle){o->points[0], o->radius};
        } else if (w->kinds[i] == CAPSULE) {
            w->geometries[i].capsule = (b2Capsule){o->points[0], o->points[1], o->radius};
        } else {
            b2Hull hull = b2ComputeHull(o->points, (int)o->count);
            w->geometries[i].polygon = b2MakePolygon(&hull, o->radius);
        }
        place(w, i, s->poses[i]);
        w->fat_boxes[i] = grow(w->bodies[i].box, s->fat);
        w->proxies[i] = b2DynamicTree_CreateProxy(&w->tree, w->fat_boxes[i], 1, i);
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
    w->met_count = 0;
    for (uint32_t k = 0; k < w->awake_count; k++) {
        uint32_t i = w->awake[k];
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
            if (pair->is_sensor) sense(w, pair);
            else collide(w, pair);
        } else if (b2AABB_Overlaps(w->fat_boxes[pair->a], w->fat_boxes[pair->b])) {
            pair->count = 0;
            pair->has_base = false;
        } else {
            b2RemoveKey(&w->known, B2_SHAPE_PAIR_KEY(pair->a, pair->b));
            *pair = w->pairs[--w->pair_count];
            continue;
        }
        i++;
    }
    b2SetLengthUnitsPerMeter(unit);
    if (w->has_roles) sweep_bullets(w);
}

// The twin of `Pipeline::solve`.
uint32_t frame_solve(World *w) {
    uint32_t sum = 0;
    for (Pair *pair = w->pairs; pair < w->pairs + w->pair_count; pair++) {
        if (pair->count == 0) continue;
        sum += pair->a + pair->b;
        for (Point *point = pair->points; point < pair->points + pair->count; point++) {
            float torque = b2Cross(point->anchor_a, pair->normal) - b2Cross(point->anchor_b, pair->normal);
            point->impulses = (b2Vec2){0.5f * point->impulses.x + point->separation, 0.5f * point->impulses.y + torque};
        }
    }
    return sum;
}

size_t frame_pair_count(const World *w) { return w->pair_count; }

// Infinity if the pair has no points. All the ground counts as one body, after the others.
float frame_separation(const World *w, size_t index, uint32_t bodies[2]) {
    const Pair *pair = &w->pairs[index];
    float least = INFINITY;
    for (int i = 0; i < pair->count; i++) least = fminf(least, pair->points[i].separation);
    bodies[0] = pair->a < w->count ? pair->a : w->count;
    bodies[1] = pair->b;
    return least;
}

const uint32_t *frame_met(const World *w, size_t *count) {
    *count = w->met_count;
    return *w->met;
}

void frame_destroy(World *w) {
    b2DynamicTree_Destroy(&w->tree);
    b2DynamicTree_Destroy(&w->ground);
    b2DestroySet(&w->known);
    void *arrays[] = {w->awake, w->jointed_to, w->kinds, w->geometries, w->outlines, w->starts, w->met,
                      w->bodies, w->fat_boxes, w->proxies, w->has_moved, w->pairs};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    free(w);
}
