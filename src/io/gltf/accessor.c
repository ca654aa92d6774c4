/* Checking an accessor against the file, and reading its elements. */
#include "accessor.h"

#include <math.h>

static const struct {
    const char *name;
    unsigned rows, columns;
} types[] = {{"SCALAR", 1, 1}, {"VEC2", 2, 1}, {"VEC3", 3, 1}, {"VEC4", 4, 1},
             {"MAT2", 2, 2},   {"MAT3", 3, 3}, {"MAT4", 4, 4}};

const char *nrm_gltf_type_name(const gltf_array *elements) {
    return types[elements->columns > 1 ? 2 + elements->columns : elements->rows - 1].name;
}

static inline double stored_at(const char *at, gltf_component component) {
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        uint32_t u32;
        float f32;
    } value;
    if (component >= GLTF_U32) {
        memcpy(&value, at, 4);
        return component == GLTF_F32 ? (double)value.f32 : (double)value.u32;
    }
    if (component >= GLTF_I16) {
        memcpy(&value, at, 2);
        return component == GLTF_I16 ? value.i16 : value.u16;
    }
    memcpy(&value, at, 1);
    return component == GLTF_I8 ? value.i8 : value.u8;
}

void nrm_gltf_range(const gltf_array *elements, size_t row, size_t column, double range[2]) {
    const size_t size = component_size(elements->component);
    const char *first =
        (const char *)elements->bytes + column * padded_to_four(elements->rows * size) + row * size;
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < elements->count; i++) {
        const double value = stored_at(first + i * elements->stride, elements->component);
        least = value < least && isfinite(value) ? value : least;
        most = value > most && isfinite(value) ? value : most;
    }
    range[0] = least <= most ? least : 0;
    range[1] = least <= most ? most : 0;
}

static gltf_component component_of(gltf_document *document, const json_t *object) {
    const size_t number = nrm_gltf_size(document, object, "componentType", GLTF_NONE);
    if (number < GLTF_I8 || number > GLTF_F32 || number == GLTF_U32 - 1) {
        nrm_gltf_fail(document, object, "componentType", "glTF has no type %zu", number);
        return GLTF_U8;
    }
    return (gltf_component)number;
}

static bool is_unsigned(gltf_component component) {
    return component == GLTF_U8 || component == GLTF_U16 || component == GLTF_U32;
}

static void refuse_signed(gltf_document *document, const json_t *object) {
    nrm_gltf_fail(document, object, "componentType", "indices must be unsigned integers");
}

/* Points `elements` into the view that `object` names. */
static void find_bytes(gltf_document *document, const json_t *object, gltf_array *elements) {
    (void)nrm_gltf_size(document, object, "bufferView", GLTF_NONE);
    const size_t number = nrm_gltf_named(document, object, "bufferView", GLTF_VIEWS);
    const json_t *view = nrm_gltf_take(&document->shelf, GLTF_VIEWS, number);
    const span bytes = nrm_gltf_view(document, view);
    const size_t offset = nrm_gltf_size(document, object, "byteOffset", 0);
    const size_t stride = nrm_gltf_size(document, view, "byteStride", 0);
    const size_t size = element_size(elements);
    if (stride && (stride < size || stride > 255)) {
        nrm_gltf_fail(document, view, "byteStride", "%zu does not suit elements of %zu bytes",
                      stride, size);
    }
    nrm_gltf_shelve(&document->shelf, GLTF_VIEWS, number);
    elements->stride = stride ? stride : size;
    if (sound(document) && elements->count &&
        offset + (elements->count - 1) * elements->stride + size > span_size(bytes)) {
        nrm_gltf_fail(document, object, NULL, "its %zu elements do not fit its view of %zu bytes",
                      elements->count, span_size(bytes));
    }
    elements->bytes = sound(document) && elements->count ? bytes.begin + offset : NULL;
}

static size_t sparse_index(const gltf_accessor *accessor, size_t i) {
    const gltf_array *indices = &accessor->sparse->indices;
    return (size_t)stored_at((const char *)indices->bytes + i * indices->stride,
                             indices->component);
}

static void find_sparse(gltf_document *document, const json_t *sparse, gltf_accessor *accessor) {
    const json_t *indices = json_object_get(sparse, "indices");
    const json_t *values = json_object_get(sparse, "values");
    const size_t count = nrm_gltf_size(document, sparse, "count", GLTF_NONE);
    if (!indices || !values) {
        nrm_gltf_fail(document, sparse, NULL, "it needs indices and values");
    }
    const gltf_component component = component_of(document, indices);
    if (!is_unsigned(component)) {
        refuse_signed(document, indices);
    }
    gltf_sparse *found = allocate_in(document, 1, sizeof *found);
    if (!found) {
        return;
    }
    found->indices = (gltf_array){.count = count, .component = component, .rows = 1, .columns = 1};
    found->values = accessor->dense;
    found->values.count = count;
    accessor->sparse = found;
    find_bytes(document, indices, &found->indices);
    find_bytes(document, values, &found->values);
    (void)nrm_gltf_spend(document, GLTF_ACCESSORS, (size_t)(accessor - document->accessors),
                         (double)count);
    for (size_t i = 0; i < count && sound(document); i++) {
        const size_t index = sparse_index(accessor, i);
        if (index >= accessor->dense.count || (i && index <= sparse_index(accessor, i - 1))) {
            nrm_gltf_fail(document, indices, NULL,
                          "they must rise and stay below %zu, but one is %zu",
                          accessor->dense.count, index);
        }
    }
}

static gltf_array shape_of(gltf_document *document, const json_t *json) {
    const char *type = json_string_value(json_object_get(json, "type"));
    gltf_array shape = {.count = nrm_gltf_size(document, json, "count", GLTF_NONE),
                        .component = component_of(document, json)};
    shape.normalized =
        json_is_true(json_object_get(json, "normalized")) && shape.component < GLTF_U32;
    for (size_t i = 0; type && i < COUNT_OF(types); i++) {
        if (strcmp(type, types[i].name) == 0) {
            shape.rows = types[i].rows;
            shape.columns = types[i].columns;
        }
    }
    if (!shape.rows) {
        nrm_gltf_fail(document, json, "type", "it is not one of glTF's types");
    }
    /* Zeros take no room in the file, so nothing else bounds their number. */
    if (shape.count > document->data_size + (1 << 20) || shape.count > NRM_MAX_COUNT) {
        nrm_gltf_fail(document, json, "count", "%zu elements are too many for a file of %zu bytes",
                      shape.count, document->data_size);
    }
    return shape;
}

const gltf_accessor *nrm_gltf_accessor_at(gltf_document *document, size_t number) {
    gltf_accessor *accessor = &document->accessors[number];
    if (!accessor->dense.rows) {
        const json_t *json = nrm_gltf_take(&document->shelf, GLTF_ACCESSORS, number);
        accessor->dense = shape_of(document, json);
        accessor->bounded = json_object_get(json, "min");
        if (json_object_get(json, "bufferView")) {
            find_bytes(document, json, &accessor->dense);
        }
        const json_t *sparse = nrm_gltf_member(document, json, "sparse", JSON_OBJECT);
        if (sparse) {
            find_sparse(document, sparse, accessor);
        }
        nrm_gltf_shelve(&document->shelf, GLTF_ACCESSORS, number);
    }
    return sound(document) ? accessor : NULL;
}

const gltf_accessor *nrm_gltf_accessor(gltf_document *document, const json_t *object,
                                       const char *key, unsigned least_rows, unsigned most_rows) {
    const size_t number = nrm_gltf_named(document, object, key, GLTF_ACCESSORS);
    const gltf_accessor *accessor =
        number == GLTF_NONE ? NULL : nrm_gltf_accessor_at(document, number);
    const gltf_array *shape = accessor && most_rows ? &accessor->dense : NULL;
    if (shape && (shape->columns > 1 || shape->rows < least_rows || shape->rows > most_rows)) {
        nrm_gltf_fail(document, object, key, "it cannot be a %s", nrm_gltf_type_name(shape));
        return NULL;
    }
    return accessor;
}

const gltf_accessor *nrm_gltf_attribute(gltf_document *document, const json_t *object,
                                        const char *key, unsigned least_rows, unsigned most_rows,
                                        size_t count) {
    const gltf_accessor *accessor = nrm_gltf_accessor(document, object, key, least_rows, most_rows);
    if (accessor && accessor->dense.count != count) {
        nrm_gltf_fail(document, object, key, "it has %zu elements, but needs %zu",
                      accessor->dense.count, count);
        return NULL;
    }
    return accessor;
}

const gltf_accessor *nrm_gltf_indices(gltf_document *document, const json_t *primitive) {
    const gltf_accessor *accessor = nrm_gltf_accessor(document, primitive, "indices", 1, 1);
    if (accessor && !is_unsigned(accessor->dense.component)) {
        refuse_signed(document, nrm_gltf_take(&document->shelf, GLTF_ACCESSORS,
                                              (size_t)(accessor - document->accessors)));
    }
    return accessor;
}

static const char *sparse_element(const gltf_accessor *accessor, size_t index) {
    const gltf_array *values = &accessor->sparse->values;
    size_t low = 0;
    for (size_t high = values->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (sparse_index(accessor, middle) < index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const bool found = low < values->count && sparse_index(accessor, low) == index;
    return found ? (const char *)values->bytes + low * values->stride : NULL;
}

static inline const char *element_at(const gltf_accessor *accessor, size_t index) {
    static const char zeros[sizeof(float[4][4])];
    const gltf_array *dense = &accessor->dense;
    const char *replaced = accessor->sparse ? sparse_element(accessor, index) : NULL;
    return replaced       ? replaced
           : dense->bytes ? (const char *)dense->bytes + index * dense->stride
                          : zeros;
}

void nrm_gltf_copy(const gltf_accessor *accessor, gltf_selection selection, void *target,
                   size_t stride) {
    const size_t size = element_size(&accessor->dense);
    for (size_t i = 0; i < selection.count; i++) {
        memcpy((char *)target + i * stride,
               element_at(accessor, selection.numbers ? selection.numbers[i] : i), size);
    }
}

void nrm_gltf_decode(const gltf_accessor *accessor, gltf_selection selection, double *target,
                     size_t width) {
    static const double ones[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX};
    if (!accessor) {
        return;
    }
    const gltf_array shape = accessor->dense;
    const size_t size = component_size(shape.component);
    for (size_t i = 0; i < selection.count; i++) {
        const char *element = element_at(accessor, selection.numbers ? selection.numbers[i] : i);
        for (size_t row = 0; row < shape.rows; row++) {
            const double value = stored_at(element + row * size, shape.component);
            target[i * width + row] =
                shape.normalized ? fmax(value / ones[shape.component - GLTF_I8], -1) : value;
        }
    }
}

void nrm_gltf_decode_indices(const gltf_accessor *accessor, size_t count, uint32_t *target) {
    const gltf_array *dense = &accessor->dense;
    if (dense->component == GLTF_U32 && dense->stride == sizeof *target && dense->bytes &&
        !accessor->sparse) {
        memcpy(target, dense->bytes, count * sizeof *target);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        target[i] = (uint32_t)stored_at(element_at(accessor, i), dense->component);
    }
}
