/* The table of modes. */
#include "modes.h"
#include "level.h"

const view_mode nrm_view_modes[MODE_END] = {
    [NRM_VIEW_LIT] = {.name = "lit",
                      .label = "Lit",
                      .legend = "Light on the vertex normals.",
                      .look = LOOK_SMOOTH},
    [NRM_VIEW_FLAT] = {.name = "flat",
                       .label = "Lit, flat",
                       .legend = "Light on each triangle's own normal.",
                       .look = LOOK_FLAT},
    [NRM_VIEW_NORMALS] = {.name = "normals",
                          .label = "Normals as colour",
                          .legend = "Red is +x, green is +y and blue is +z.",
                          .look = LOOK_NORMALS},
    [NRM_VIEW_VERTEX_LINES] = {.name = "vertex-lines",
                               .label = "Vertex normals",
                               .legend = "Green at the root, red at the tip.",
                               .look = LOOK_MUTED,
                               .make_lines = nrm_vertex_lines,
                               .line_width = 1.5},
    [NRM_VIEW_MEAN_LINES] = {.name = "mean-lines",
                             .label = "Faces: mean of vertex normals",
                             .legend = "Green at the centroid, red at the tip.",
                             .look = LOOK_MUTED,
                             .make_lines = nrm_mean_lines,
                             .line_width = 1.5},
    [NRM_VIEW_FACE_LINES] = {.name = "face-lines",
                             .label = "Faces: cross product",
                             .legend = "Green at the centroid, red at the tip.",
                             .look = LOOK_MUTED,
                             .make_lines = nrm_face_lines,
                             .line_width = 1.5},
    [NRM_VIEW_TANGENTS] = {.name = "tangents",
                           .label = "Tangent frames",
                           .legend = "Tangents are red, bitangents green and normals blue.",
                           .look = LOOK_MUTED,
                           .make_lines = nrm_tangent_lines,
                           .line_width = 1.5,
                           .needs = {.uvs = true}},
    [NRM_VIEW_FAULTS] =
        {.name = "faults",
         .label = "Faults",
         .legend = "Back faces are magenta. Normals that are zero or face away are yellow.",
         .look = LOOK_FAULTS,
         .make_lines = nrm_fault_lines,
         .line_width = 3},
    [NRM_VIEW_NORMAL_MAP] = {.name = "normal-map",
                             .label = "Normal map",
                             .legend = "Light through the normal map.",
                             .look = LOOK_MAPPED,
                             .needs = {.uvs = true, .maps = true}},
    [NRM_VIEW_COLORS] = {.name = "colors",
                         .label = "Colours",
                         .legend = "Materials, with their textures and lightmaps.",
                         .look = LOOK_COLORS,
                         .needs = {.colors = true}},
    [NRM_VIEW_LEAVES] = {.name = "leaves",
                         .label = "Leaves",
                         .legend = "The edges of each leaf, drawn a little inside it.",
                         .look = LOOK_MUTED,
                         .make_lines = nrm_leaf_lines,
                         .line_width = 1.5,
                         .needs = {.level = true}},
    [NRM_VIEW_PORTALS] = {.name = "portals",
                          .label = "Portals",
                          .legend = "The openings between leaves.",
                          .look = LOOK_MUTED,
                          .make_lines = nrm_portal_lines,
                          .line_width = 1.5,
                          .needs = {.level = true}},
    [NRM_VIEW_LEAK] = {.name = "leak",
                       .label = "Leak",
                       .legend = "A way out, seen through walls: green indoors, red outside.",
                       .look = LOOK_COLORS,
                       .make_lines = nrm_leak_lines,
                       .line_width = 4,
                       .needs = {.colors = true, .level = true}},
};

nrm_view_mode nrm_default_mode(const nrm_model *model, const nrm_view_options *view,
                               bool lines_only) {
    if (lines_only && view->level && view->level->leak_count) {
        return NRM_VIEW_LEAK;
    }
    if (lines_only) {
        return view->level ? NRM_VIEW_PORTALS : NRM_VIEW_VERTEX_LINES;
    }
    bool has_own_light = view->level || !model;
    for (size_t i = 0; model && i < model->material_count; i++) {
        has_own_light |= model->materials[i].unlit || model->materials[i].lightmap.bytes;
    }
    return view->normal_map ? NRM_VIEW_NORMAL_MAP : has_own_light ? NRM_VIEW_COLORS : NRM_VIEW_LIT;
}

const char *nrm_mode_obstacle(const subject *shown, nrm_view_mode mode) {
    const needs wanted = nrm_view_modes[mode].needs;
    const nrm_level *level = shown->view->level;
    const nrm_model *model = &shown->complete.model;
    bool has_map = false;
    for (size_t i = 0; i < shown->scene.range_count; i++) {
        has_map = has_map || shown->scene.ranges[i].material->textures[USE_NORMALS];
    }
    if (wanted.level && !level) {
        return "a level, as `normalis level` writes it";
    }
    if (wanted.level && !(mode == NRM_VIEW_LEAK ? level->leak_count : level->leaf_count)) {
        return mode == NRM_VIEW_LEAK ? "a leak, and the level has none"
                                     : "leaves, and the level has none, since it encloses no air";
    }
    if (wanted.colors && !level && !model->material_count && !model->colors &&
        !model->face_colors) {
        return "materials or colours, and the mesh has none";
    }
    if (wanted.uvs && !model->uvs.values) {
        return "texture coordinates (UVs), and the mesh has none";
    }
    return wanted.maps && !has_map ? "a normal map; none was given, and no material has one" : NULL;
}

bool nrm_make_drawing(io_call *call, subject *shown, nrm_view_mode mode, drawing *result) {
    const view_mode *row = &nrm_view_modes[mode];
    const char *obstacle = nrm_mode_obstacle(shown, mode);
    *result = (drawing){.scene = &shown->scene,
                        .look = row->look,
                        .lines = {.width = row->line_width, .fixed = row->needs.level},
                        .backs = row->look == LOOK_COLORS ? BACKS_BY_MATERIAL : BACKS_DRAWN};
    if (obstacle) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT, "the mode '%s' needs %s", row->name, obstacle);
    }
    if (!row->make_lines || !(result->lines.fixed || nrm_survey_subject(call, shown))) {
        return call->status == NRM_IO_OK;
    }
    result->line_length = result->lines.fixed ? shown->scene.scale : nrm_line_length(shown);
    if (result->line_length / shown->scene.scale > 1000) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                        "lines of length %g are out of all proportion to a mesh that is %g across",
                        result->line_length, 2 * shown->scene.scale);
    }
    row->make_lines(call, shown, &result->lines);
    return call->status == NRM_IO_OK;
}
