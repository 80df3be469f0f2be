// Box2D's dynamic tree, driven as its world drives it: enlarge the leaves that left their fat
// boxes, rebuild the enlarged part, and query those leaves. Other pairs are kept.

#include <box2d/collision.h>
#include <stdlib.h>

typedef struct {
    uint32_t a, b;
} Pair;

typedef struct {
    b2DynamicTree tree;
    float margin;
    b2AABB *boxes, *fat_boxes;
    int *proxies;
    uint32_t *moved;
    bool *has_moved;
    uint32_t asking;
    // Both lists have room for `capacity`.
    Pair *fat_pairs, *pairs;
    size_t fat_count, count, capacity;
} Tree;

static b2AABB fatten(b2AABB box, float margin) {
    b2Vec2 step = {margin, margin};
    return (b2AABB){b2Sub(box.lowerBound, step), b2Add(box.upperBound, step)};
}

static void reserve(Tree *t, size_t capacity) {
    t->capacity = capacity;
    t->fat_pairs = realloc(t->fat_pairs, capacity * sizeof(Pair));
    t->pairs = realloc(t->pairs, capacity * sizeof(Pair));
}

static bool add_pair(int proxy, uint64_t found, void *context) {
    (void)proxy;
    Tree *t = context;
    if (found <= t->asking && t->has_moved[found]) return true;
    if (t->fat_count == t->capacity) reserve(t, 2 * t->capacity);
    t->fat_pairs[t->fat_count++] = (Pair){t->asking, (uint32_t)found};
    return true;
}

static void replace_pairs(Tree *t, size_t moved_count) {
    size_t kept = 0;
    for (size_t i = 0; i < t->fat_count; i++) {
        Pair pair = t->fat_pairs[kept] = t->fat_pairs[i];
        kept += !(t->has_moved[pair.a] | t->has_moved[pair.b]);
    }
    t->fat_count = kept;
    for (size_t i = 0; i < moved_count; i++) {
        t->asking = t->moved[i];
        b2DynamicTree_QueryAll(&t->tree, t->fat_boxes[t->asking], add_pair, t);
    }
    for (size_t i = 0; i < moved_count; i++) t->has_moved[t->moved[i]] = false;
}

Tree *tree_create(const b2AABB *boxes, size_t count, float margin) {
    Tree *t = calloc(1, sizeof(Tree));
    t->tree = b2DynamicTree_Create((int)count);
    t->margin = margin;
    t->boxes = calloc(count, sizeof(b2AABB));
    t->fat_boxes = calloc(count, sizeof(b2AABB));
    t->proxies = calloc(count, sizeof(int));
    t->moved = calloc(count, sizeof(uint32_t));
    t->has_moved = calloc(count, sizeof(bool));
    reserve(t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        t->boxes[i] = boxes[i];
        t->fat_boxes[i] = fatten(boxes[i], margin);
        t->proxies[i] = b2DynamicTree_CreateProxy(&t->tree, t->fat_boxes[i], 1, i);
        t->moved[i] = i;
        t->has_moved[i] = true;
    }
    b2DynamicTree_Rebuild(&t->tree, true);
    replace_pairs(t, count);
    return t;
}

void tree_step(Tree *t, const uint32_t *movers, const b2AABB *boxes, size_t count) {
    size_t moved_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = movers[i];
        t->boxes[index] = boxes[i];
        if (b2AABB_Contains(t->fat_boxes[index], boxes[i])) continue;
        t->fat_boxes[index] = fatten(boxes[i], t->margin);
        b2DynamicTree_EnlargeProxy(&t->tree, t->proxies[index], t->fat_boxes[index]);
        t->moved[moved_count++] = index;
        t->has_moved[index] = true;
    }
    if (moved_count > 0) {
        b2DynamicTree_Rebuild(&t->tree, false);
        replace_pairs(t, moved_count);
    }
    size_t found = 0;
    for (size_t i = 0; i < t->fat_count; i++) {
        Pair pair = t->pairs[found] = t->fat_pairs[i];
        b2AABB a = t->boxes[pair.a], b = t->boxes[pair.b];
        found += (a.lowerBound.x <= b.upperBound.x) & (b.lowerBound.x <= a.upperBound.x) &
                 (a.lowerBound.y <= b.upperBound.y) & (b.lowerBound.y <= a.upperBound.y);
    }
    t->count = found;
}

const Pair *tree_pairs(const Tree *t, size_t *count) {
    *count = t->count;
    return t->pairs;
}

void tree_destroy(Tree *t) {
    b2DynamicTree_Destroy(&t->tree);
    void *arrays[] = {t->boxes, t->fat_boxes, t->proxies, t->moved, t->has_moved, t->fat_pairs, t->pairs};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    free(t);
}
