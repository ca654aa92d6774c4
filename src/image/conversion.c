/* Converts a normal map to another encoding, or to another space on its mesh. */
#include "codecs.h"
#include "mapped.h"
#include "padding.h"
#include "texels.h"

#include <normalis/parallel.h>

#include <stdatomic.h>
#include <stdlib.h>

/* Eight bits put a normal on the horizon this far below it, at most. */
#define HORIZON (-0.01)

typedef struct job {
    nrm_map_conversion asked;
    const nrm_image *from;
    nrm_image to;
    mapped_model mapped;
    atomic_size_t inward; /* normals with a negative z */
} job;

/* ---- The encoding alone ---- */

static double component(const nrm_image *map, size_t x, size_t y, unsigned channel) {
    return 2.0 * nrm_image_get(map, x, y, channel) / nrm_image_white(map) - 1;
}

static void recode_row(void *context, size_t y, size_t worker) {
    (void)worker;
    job *work = context;
    const nrm_map_encoding from = work->asked.from;
    const nrm_map_encoding to = work->asked.to;
    size_t inward = 0;
    for (size_t x = 0; x < work->to.width; x++) {
        double normal[3] = {0};
        if (from.two_channels == to.two_channels) {
            normal[0] = component(work->from, x, y, 0);
            normal[1] = component(work->from, x, y, 1) * (from.green_down ? -1 : 1);
            normal[2] = to.two_channels ? 0 : component(work->from, x, y, 2);
        } else {
            nrm_normal_map_get(work->from, from, x, y, normal);
        }
        inward += normal[2] < HORIZON;
        nrm_normal_map_set(&work->to, to, x, y, normal);
    }
    work->inward += inward;
}

/* ---- The space ---- */

static void change_texels(void *context, const texel_sample *samples, size_t count) {
    job *work = context;
    size_t inward = 0;
    nrm_frame_corner corners[3];
    for (const texel_sample *at = samples; at < samples + count; at++) {
        if (at == samples || at->triangle != at[-1].triangle) {
            nrm_mapped_corners(&work->mapped, at->triangle, corners);
        }
        const nrm_tangent_frame frame =
            nrm_tangent_frame_at(corners, at->weights, work->asked.convention);
        double normal[3];
        nrm_normal_map_get(work->from, work->asked.from, at->x, at->y, normal);
        inward += work->asked.to_object_space && normal[2] < HORIZON;
        if (work->asked.to_object_space) {
            nrm_normal_to_object_space(&frame, normal, normal);
        } else {
            nrm_normal_to_tangent_space(&frame, normal, normal);
            inward += normal[2] < HORIZON;
        }
        nrm_normal_map_set(&work->to, work->asked.to, at->x, at->y, normal);
    }
    work->inward += inward;
}

/* UV indices in which the corners of other materials have none. The caller frees them. */
static uint32_t *uvs_of_material(io_call *call, const nrm_model *model, const char *material) {
    const size_t size = 3 * model->mesh.face_count * sizeof(uint32_t);
    uint32_t *indices = malloc(size + 1);
    if (!indices) {
        nrm_fail_memory(call);
        return NULL;
    }
    memset(indices, 0xff, size);
    bool found = false;
    for (size_t i = 0; i < model->run_count; i++) {
        const nrm_run *run = &model->runs[i];
        const size_t end = i + 1 < model->run_count ? run[1].first_face : model->mesh.face_count;
        if (run->material && strcmp(run->material, material) == 0) {
            found = true;
            for (size_t corner = 3 * run->first_face; corner < 3 * end; corner++) {
                indices[corner] = nrm_vector_at(&model->mesh, &model->uvs, corner);
            }
        }
    }
    if (!found) {
        nrm_fail(call, NRM_IO_ERROR_CONTENT, "no face has the material '%.200s'", material);
    }
    return indices;
}

static void fill_and_pad(io_call *call, job *work, const nrm_model *model, uint8_t *visited) {
    const nrm_image *map = &work->to;
    const texel_walk walk = {.model = model,
                             .width = map->width,
                             .height = map->height,
                             .conservative = true,
                             .visit = change_texels,
                             .context = work,
                             .visited = visited,
                             .stage = "converting"};
    texel_counts counts;
    if (!nrm_walk_texels(call, &walk, &counts)) {
        return;
    }
    if (!counts.visited) {
        nrm_fail(call, NRM_IO_ERROR_CONTENT, "its UVs cover no pixel of the map");
        return;
    }
    const size_t shared = counts.offset + counts.mirrored + counts.overlapping;
    if (shared) {
        nrm_warn(call,
                 "%zu pixels lie under several faces, as where UVs are mirrored or repeat; in "
                 "object space a pixel can suit only one",
                 shared);
    }
    const texel_layer layer = {map->samples, row_size(map) / map->width};
    nrm_pad_texels(call, &(texel_padding){map->width, map->height, visited, SIZE_MAX, &layer, 1});
}

/* Its messages name the mesh. */
static void change_space(io_call *map_call, job *work) {
    const nrm_map_conversion *asked = &work->asked;
    io_call call = *map_call;
    call.path = asked->model_name ? asked->model_name : "mesh";
    uint8_t *visited = malloc(work->to.width * work->to.height);
    uint32_t *own_uvs = NULL;
    if (!visited) {
        nrm_fail_memory(&call);
    } else if (nrm_map_model(&call, asked->model, true, &work->mapped)) {
        nrm_model model = work->mapped.model;
        if (asked->material) {
            model.uvs.indices = own_uvs = uvs_of_material(&call, &model, asked->material);
        }
        if (call.status == NRM_IO_OK) {
            fill_and_pad(&call, work, &model, visited);
        }
    }
    nrm_release_mapped(&work->mapped);
    free(own_uvs);
    free(visited);
    map_call->status = call.status;
}

/* ---- The whole ---- */

/* Also settles how many channels the map has. */
static bool check_conversion(io_call *call, const nrm_image *map, nrm_map_conversion *asked) {
    if (nrm_image_is_bump_map(map)) {
        return nrm_fail(
            call, NRM_IO_ERROR_CONTENT,
            "the image is grey, so it is no normal map; a bump map is converted as terrain");
    }
    if (map->channels > 2 && !asked->from.two_channels && nrm_channel_is_everywhere(map, 2, 0)) {
        nrm_warn(call, "its blue is empty, so z is worked out from x and y");
        asked->from.two_channels = true;
    }
    asked->from.two_channels |= map->channels == 2;
    if (asked->model && (asked->to_object_space ? asked->to : asked->from).two_channels) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "a map in object space needs three channels");
    }
    return (unsigned)asked->convention <= NRM_FRAME_THREE_JS ||
           nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the frame convention is unknown");
}

static void finish(const io_call *call, const job *work) {
    const nrm_image *from = work->from;
    const size_t count = from->width * from->height;
    for (size_t i = 0; work->to.channels == 4 && i < count; i++) {
        const double alpha = (double)nrm_image_get(from, i, 0, 3) / nrm_image_white(from);
        nrm_image_set(&work->to, i, 0, 3, nrm_image_quantize(&work->to, alpha));
    }
    if (from->channels == 4 && work->to.channels == 2 &&
        !nrm_channel_is_everywhere(from, 3, nrm_image_white(from))) {
        nrm_warn(call, "left out: its alpha channel");
    }
    const size_t inward = work->inward;
    if (inward && work->asked.to.two_channels) {
        nrm_warn(call, "normals with a negative z, which two channels cannot hold: %zu", inward);
    } else if (work->asked.model && inward > count / 100) {
        nrm_warn(call,
                 "%zu normals point into the surface: is the map in %s space, and for this mesh?",
                 inward, work->asked.to_object_space ? "tangent" : "object");
    }
}

static bool convert(io_call *call, job *work) {
    const nrm_image *from = work->from;
    const nrm_map_encoding to = work->asked.to;
    work->to = (nrm_image){.width = from->width,
                           .height = from->height,
                           .channels = to.two_channels ? 2 : 3 + (from->channels == 4),
                           .bits = to.bits ? to.bits : 8};
    if (!check_conversion(call, from, &work->asked) || !nrm_allocate_image(call, &work->to)) {
        return false;
    }
    if (work->asked.model) {
        change_space(call, work);
    } else {
        nrm_for_each(&call->options.computing, from->height, recode_row, work);
    }
    return call->status == NRM_IO_OK;
}

nrm_io_status nrm_normal_map_convert(const nrm_image *map, const nrm_map_conversion *conversion,
                                     const nrm_io_options *options, nrm_image *converted,
                                     nrm_io_error *error) {
    job work = {.asked = conversion ? *conversion : (nrm_map_conversion){0}, .from = map};
    io_call call = nrm_image_call(work.asked.name ? work.asked.name : "normal map", options, error);
    if (!converted) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "there is nowhere to put the map");
        return call.status;
    }
    if (nrm_check_image(&call, map) && convert(&call, &work)) {
        finish(&call, &work);
    } else {
        nrm_image_release(&work.to);
    }
    *converted = work.to;
    return call.status;
}
