/* Handing each mesh of a glTF to an editor, and writing the document again. */
#include "rewrite.h"
#include "gltf.h"

#include <stdlib.h>

static bool has_normal_map(const gltf_contents *contents, const gltf_mesh *mesh) {
    bool found = false;
    for (const gltf_block *block = mesh->blocks; block < mesh->blocks + mesh->block_count;
         block++) {
        for (size_t i = 0; i < block->primitive_count; i++) {
            const size_t material = block->primitives[i].material;
            found |= material != GLTF_NONE && contents->surfaces[material].normal_mapped;
        }
    }
    return found;
}

static void edit_mesh(gltf_rewrite *rewrite, const gltf_mesh *mesh, const nrm_editor *editor) {
    io_call *call = rewrite->builder.call;
    reader own = {.call = call, .source = calloc(1, sizeof(nrm_source))};
    if (!own.source) {
        nrm_fail_memory(call);
        return;
    }
    own.source->format = rewrite->document.in->source->format;
    gltf_totals totals = {0};
    nrm_gltf_count(mesh, 1, &totals);
    totals.some_have[GLTF_COLOR] = false; /* shading does not depend on them */
    if (nrm_gltf_make_room(&own, &totals) &&
        nrm_gltf_place(&rewrite->contents, mesh, NULL, NULL, &own) && nrm_finish_source(&own)) {
        own.source->model.seamed = true;
        nrm_model edited = own.source->model;
        edited.normal_mapped = has_normal_map(&rewrite->contents, mesh);
        if (!nrm_call_editor(call, editor, &edited, mesh->morphs) ||
            !nrm_check_model(call, &edited)) {
            /* Each has reported why. */
        } else if (edited.source == own.source && nrm_matches_source(&edited)) {
            nrm_gltf_reshade(rewrite, mesh, &own.source->model, &edited);
        } else {
            nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                     "from glTF to glTF an edit can change only normals, tangents and winding");
        }
    }
    nrm_free_source(own.source);
}

static void edit_meshes(gltf_rewrite *rewrite, const nrm_editor *editor) {
    const gltf_contents *contents = &rewrite->contents;
    bool any = false;
    for (size_t i = 0; i < contents->mesh_count && sound(&rewrite->document); i++) {
        if (contents->meshes[i].block_count) {
            any = true;
            edit_mesh(rewrite, &contents->meshes[i], editor);
        }
    }
    if (!any) {
        nrm_fail(rewrite->builder.call, NRM_IO_ERROR_CONTENT,
                 "the file has no faces; normals need a surface");
    }
}

typedef struct result {
    gltf_builder *builder;
    bool binary;
} result;

static void write_result(writer *out, const void *argument) {
    const result *made = argument;
    out->encoding = made->binary ? NRM_ENCODING_LITTLE_ENDIAN : NRM_ENCODING_ASCII;
    nrm_gltf_finish(made->builder, out);
}

void nrm_gltf_edit(reader *in, io_call *output, bool binary, const nrm_editor *editor) {
    gltf_rewrite rewrite = {.builder = {in->call, .shelf.scratch.call = in->call}};
    if (nrm_gltf_open(&rewrite.document, in) &&
        nrm_gltf_find_meshes(&rewrite.document, &rewrite.contents)) {
        rewrite.builder.losses = in->source->extras;
        nrm_gltf_take_stock(&rewrite);
        nrm_gltf_carry_images(&rewrite, output->path, binary);
        edit_meshes(&rewrite, editor);
        nrm_gltf_prune(&rewrite);
    }
    if (sound(&rewrite.document)) {
        nrm_gltf_release_shelf(&rewrite.builder.shelf);
        rewrite.builder.shelf = rewrite.document.shelf;
        rewrite.document.shelf = (gltf_shelf){0};
        rewrite.builder.call = rewrite.builder.shelf.scratch.call = output;
        nrm_save(output, write_result, &(result){&rewrite.builder, binary});
    }
    if (sound(&rewrite.document) && output->status == NRM_IO_OK) {
        nrm_warn_of_list(output, "indices have changed, which these extensions may rely on",
                         &rewrite.outdated);
    }
    free(rewrite.earlier.items);
    nrm_gltf_release(&rewrite.builder);
    nrm_gltf_close(&rewrite.document);
}
