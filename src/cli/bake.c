/* `normalis bake`: the detail of one mesh, as maps for a coarser one. */
#include "loading.h"
#include "maps.h"
#include "saving.h"
#include "settings.h"

#include <normalis/bake.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct request {
    nrm_bake_settings baking;
    nrm_bake_files files;
} request;

static bool parse_baking(const arguments *given, nrm_bake_settings *baking) {
    int samples = 0;
    int padding = -1;
    int tile = 0;
    int matching = NRM_MATCH_AUTO;
    int space = 0;
    int convention = NRM_FRAME_MIKKTSPACE;
    const char *length = "a length above 0, in the meshes' unit";
    const bool parsed =
        parse_image_size(given, &baking->width, &baking->height) &&
        parse_count(given, "samples", 1, NRM_BAKE_MAX_SAMPLES, &samples) &&
        parse_count(given, "padding", 0, NRM_IMAGE_MAX_SIDE, &padding) &&
        parse_count(given, "tile", NRM_BAKE_FIRST_TILE, NRM_BAKE_LAST_TILE, &tile) &&
        parse_number(given, "distance", DBL_MIN, DBL_MAX, length, &baking->distance) &&
        parse_number(given, "range", DBL_MIN, DBL_MAX, length, &baking->displacement_range) &&
        parse_choice(given, "match", &matching) && parse_choice(given, "space", &space) &&
        parse_choice(given, "frame", &convention) && parse_map_encoding(given, &baking->encoding);
    baking->samples = (unsigned)samples;
    baking->padding = padding < 0 ? 0 : padding == 0 ? NRM_BAKE_NO_PADDING : padding;
    baking->material = text_of(given, "material");
    baking->tile = (unsigned)tile;
    baking->matching = (nrm_part_matching)matching;
    baking->object_space = space == 1;
    baking->convention = (nrm_frame_convention)convention;
    baking->split_rays = text_of(given, "split-rays");
    baking->displacement = text_of(given, "displacement");
    baking->low_name = given->operands[0];
    baking->high_name = given->operands[1];
    baking->cage_name = text_of(given, "cage");
    return parsed;
}

static const char *conflict_in(const arguments *given, const nrm_bake_settings *baking) {
    if (baking->displacement_range > 0 && !baking->displacement) {
        return "--range needs --displacement";
    }
    if (baking->cage_name && baking->split_rays) {
        return "only one of --cage and --split-rays can be given";
    }
    return baking->object_space && text_of(given, "frame") ? "--frame has no effect in object space"
                                                           : NULL;
}

/* --gltf holds less than the file that it would replace, and a map holds nothing of it. */
static const char *replaced_input(const request *asked) {
    const char *inputs[] = {asked->baking.low_name, asked->baking.high_name,
                            asked->baking.cage_name};
    const char *outputs[] = {asked->files.normals, asked->files.displacement, asked->files.gltf};
    for (size_t pair = 0; pair < 9; pair++) {
        if (outputs[pair % 3] && same_file(inputs[pair / 3], outputs[pair % 3])) {
            return inputs[pair / 3];
        }
    }
    return NULL;
}

static void describe(FILE *summary, const request *asked, const nrm_baked *baked) {
    const nrm_bake_report *report = &baked->report;
    char map[DESCRIPTION_SIZE];
    describe_map(&baked->normals, asked->baking.encoding, map);
    print_line(summary, "%s: %zu x %zu, %s, in %s space", asked->files.normals,
               baked->normals.width, baked->normals.height, map,
               asked->baking.object_space ? "object" : "tangent");
    if (asked->files.displacement) {
        print_line(summary, "%s: displacement from -%.15g (black) to %.15g (white), in 16 bits",
                   asked->files.displacement, report->displacement_range,
                   report->displacement_range);
    }
    if (asked->files.gltf) {
        print_line(summary, "%s: %zu triangles, with their tangents and the map", asked->files.gltf,
                   baked->low.mesh.face_count);
    } else if (report->computed_normals && !asked->baking.object_space) {
        warn("%s: it has no normals, so the map is for those of 'normalis normals --weight angle'; "
             "--gltf saves the mesh with them",
             asked->baking.low_name);
    }
    (void)fprintf(summary, "%zu texels, %zu overlapping, %zu rays, %zu missed, %s %.3g%s, ",
                  report->texels, report->shared_texels, report->rays, report->missed_rays,
                  asked->baking.cage ? "from the cage to a depth of" : "distance", report->distance,
                  asked->baking.distance > 0 ? "" : " (automatic)");
    if (report->matched_parts) {
        (void)fprintf(summary, "%zu parts matched by name, ", report->matched_parts);
    }
}

static int bake_and_save(const settings *chosen, const request *asked, const nrm_model *low,
                         const nrm_model *high) {
    const double read = seconds_now();
    nrm_baked baked;
    nrm_io_error error;
    if (nrm_bake(low, high, &asked->baking, &chosen->writing, &baked, &error) != NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    const double computed = seconds_now();
    FILE *summary = summary_stream(asked->files.normals);
    if (asked->files.displacement && summary == stdout) {
        summary = summary_stream(asked->files.displacement);
    }
    begin_saving();
    const int status =
        end_saving(nrm_baked_write(&baked, asked->files, &chosen->writing, &error), &error);
    const double finished = seconds_now();
    if (status == EXIT_SUCCESS) {
        describe(summary, asked, &baked);
        (void)fprintf(summary, "%.1f ms (read %.1f, bake %.1f, write %.1f)\n",
                      1e3 * (finished - chosen->started), 1e3 * (read - chosen->started),
                      1e3 * (computed - read), 1e3 * (finished - computed));
    }
    nrm_baked_release(&baked);
    return status;
}

static int load_others(const settings *chosen, const nrm_model *low) {
    request asked = *(const request *)chosen->context;
    nrm_model cage = {0};
    nrm_model high = {0};
    asked.baking.cage = asked.baking.cage_name ? &cage : NULL;
    const bool loaded = (!asked.baking.cage || load_surface(asked.baking.cage_name, &cage)) &&
                        load_surface(asked.baking.high_name, &high);
    const int status = loaded ? bake_and_save(chosen, &asked, low, &high) : EXIT_FAILURE;
    nrm_model_release(&cage);
    nrm_model_release(&high);
    return status;
}

static int run_bake(const arguments *given) {
    settings chosen;
    request asked = {.files = {text_of(given, "output"), text_of(given, "displacement"),
                               text_of(given, "gltf")}};
    if (!parse_settings(given, &chosen) || !parse_baking(given, &asked.baking)) {
        return EXIT_USAGE;
    }
    const char *conflict = conflict_in(given, &asked.baking);
    nrm_io_error error;
    if (conflict || nrm_bake_check(&asked.baking, asked.files, &error) != NRM_IO_OK) {
        return complain(EXIT_USAGE, "%s", conflict ? conflict : error.message);
    }
    if (replaced_input(&asked)) {
        return complain(EXIT_USAGE, "%s: the bake would replace its own mesh; choose another name",
                        replaced_input(&asked));
    }
    chosen.with_materials = asked.files.gltf;
    chosen.context = &asked;
    return with_surface(&chosen, false, load_others);
}

static const option_row options[] = {
    {"output", 'o', "MAP.png", "The normal map to write. '-' is standard output."},
    {"size", 's', "N[xM]", "The map's width and height. Default: 1024."},
    {"samples", 0, "N", "Cast N by N rays for each texel, from 1 to 16. Default: 2."},
    {"padding", 0, "N", "Spread each UV island by N texels. Default: until the map is full."},
    {"material", 0, "NAME",
     "Bake only the faces of this material; '*' is all, even if they overlap."},
    {"tile", 0, "UDIM", "Bake only the faces in this tile, such as 1002."},
    {"distance", 0, "D", "Look for HIGH this far above and below LOW. Default: it is measured."},
    {"cage", 0, "FILE", "Start the rays on this inflated copy of LOW."},
    {"split-rays", 0, NULL,
     "Follow LOW's normals even at hard edges: no detail is skewed, but gaps open."},
    {"match", 0, "auto|names|none",
     "Let a part such as arm_low see only arm_high. Default: auto, which does so\n"
     "if the parts have such suffixes and each has a partner."},
    {"space", 0, "tangent|object", "What the normals are relative to. Default: tangent."},
    {"frame", 0, "mikktspace|three.js",
     "How the renderer interpolates tangent frames. Default: mikktspace."},
    {"displacement", 0, "FILE.png", "Write HIGH's height above LOW too, in 16 bits."},
    {"range", 0, "D", "The height that white stands for; black is -D. Default: the greatest."},
    {"gltf", 0, "FILE.glb",
     "Write LOW too, with the triangles and tangents that were used, and the map."},
    {0},
};

const command bake_command = {
    .name = "bake",
    .synopsis = "LOW HIGH -o MAP.png",
    .help = "Bake the detail of a dense mesh into a normal map for a coarse one that has UVs.",
    .least_operands = 2,
    .most_operands = 2,
    .tables = {options, encoding_options, path_options, thread_options},
    .examples =
        "normalis bake low.obj high.ply -o normals.png\n"
        "normalis bake low.obj high.ply -o normals.png --size 512 --gltf model.glb\n"
        "normalis bake low.obj high.ply -o normals.png --size 512 --cage cage.obj --green down\n"
        "normalis bake low.obj high.ply -o normals.png --size 512 --bits 16 --displacement "
        "heights.png\n",
    .run = run_bake,
};
