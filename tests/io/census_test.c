/* Every file in Debian's assimp-testmodels opens with a surface, or is listed here with the reason.
 * tests/peers/agree_with_assimp.py compares the surfaces with those that assimp exports. */
#include "scratch.h"

#include <fnmatch.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>

#define MODELS "/usr/share/assimp/models"

SCRATCH_SUITE(census);

/* Images, notes, buffers and the like; and what is there to break a reader. */
static const char passed_over[] =
    "@(invalid/*|*fuzz*|*crash*|*ov_getnexttoken*|*README|*LICENSE|"
    "*.@(png|jpg|jpeg|bmp|tga|dds|pcx|txt|md|bin|mtl|material|glsl|vert|frag))";

#define NO_SURFACE ""
#define NEEDS_6 "build Normalis with assimp 6"
#define NO_READER "neither Normalis nor the installed assimp reads it"

typedef struct exception {
    const char *pattern;
    const char *cause; /* a part of the refusal */
    bool until_6;      /* it holds only with an older assimp */
    size_t faces;      /* where it opens, and nothing else checks the count */
} exception;

/* The first that matches counts. */
static const exception exceptions[] = {
    /* Valid, and assimp alone fails on them. The counts are those of the binary twins, of the
     * <polygons> element and of the lines. */
    {"COB/dwarf_ascii.cob", .faces = 1896},
    {"COB/molecule_ascii.cob", .faces = 512},
    {"Collada/library_animation_clips.dae", .faces = 26},
    {"RAW/WithColor.raw", .faces = 4},
    {"RAW/WithTexture.raw", .faces = 7},

    /* Valid, but beyond assimp 5.2. */
    {"@(IRR/*.irr|IRRMesh/*|LWO/LWOB/*|TER/*|OpenGEX/animation_example.ogex)", .cause = NEEDS_6,
     .until_6 = true},

    /* Valid, but beyond any assimp: neither build has M3D or VRML, and none has JT or 3ds Max. */
    {"@(M3D/*|WRL/*|JT/*|SourceFiles/*.max)", .cause = NO_READER},
    {"BLEND/BlenderDefault_262.blend",
     .cause = "resolving pointer"}, /* a stale one, which Blender ignores */
    {"glTF2/draco/*", .cause = "KHR_draco_mesh_compression is not supported"},

    /* No mesh: points, lines, cameras, lights, motion, a model's skins or its sequences. */
    {"AC/@(closedLine|openLine|nosurfaces).ac", .cause = NO_SURFACE},
    {"@(BVH/*|CSM/*|Collada/@(cameras|lights).dae)", .cause = NO_SURFACE},
    {"OpenGEX/@(empty_camera|light_issue1262).ogex", .cause = NO_SURFACE},
    {"@(OBJ/@(point_cloud|testline|testpoints).obj|PLY/points.ply)", .cause = NO_SURFACE},
    {"glTF2/@(*/SceneWithoutNodes|*/Mesh_PrimitiveMode_@(0[0-37-9]|10)).gltf", .cause = NO_SURFACE},
    {"MDL/*/manT.mdl", .cause = NO_SURFACE},
    {"MDL/*/@(man|*_sequence_groups)0[1-9].mdl", .cause = "an MDL sequence file"},
    /* These scenes only place meshes from other folders. */
    {"IRR/@(EpisodeI_*|animMesh|dawfInCellar_*|instancing).irr",
     .cause = "leads out of the file's folder"},

    /* Damaged in a transfer as text: NULs became spaces, or carriage returns were dropped. */
    {"FBX/transparentTest.fbx", .cause = "block offset is out of range"},
    {"glTF/BoxTextured-glTF-Binary/*.glb", .cause = "declares 17754 bytes, but the file has 17721"},
    {"PLY/pond.0.ply", .cause = "too short for 70051"},

    /* Not valid. */
    {"IRR/scenegraphAnim.irr", .cause = "XML parse error"}, /* an attribute has a stray =" */
    {"NFF/NFF/cone.nff",
     .cause = "Cannot parse string"}, /* a material has seven numbers of eight */
    {"OBJ/number_formats.obj", .cause = "'3.1+e2' is not a number"},
    {"OFF/invalid.off", .cause = "a face cannot have 0 corners"},
    {"PLY/issue623.ply", .cause = "the line ends before"},
    {"glTF2/IndexOutOfRange/*", .cause = "a face names vertex"},
    {"glTF2/@(MissingBin|SchemaFailures)/*", .cause = "cannot read 'BoxTextured0.bin'"},
    {"glTF2/RecursiveNodes/*", .cause = "its own ancestor"},
    {"glTF2/TestNoRootNode/NoScene.gltf", .cause = "but the file has 0 of those"},
    {"glTF2/wrongTypes/bad@(Array|Object).gltf", .cause = "it is not an"},
};

static bool matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static exception expected_of(const char *name) {
    for (const exception *row = exceptions; row < exceptions + COUNT_OF(exceptions); row++) {
        if (matches(row->pattern, name) && !(row->until_6 && ASSIMP_MAJOR >= 6)) {
            return *row;
        }
    }
    return (exception){0};
}

static size_t opened;

static int check_file(const char *path, const struct stat *status, int kind) {
    (void)status;
    const char *name = kind == FTW_F ? path + strlen(MODELS "/") : NULL;
    if (!name || matches(passed_over, name)) {
        return 0;
    }
    const exception wanted = expected_of(name);
    nrm_model model;
    nrm_io_error error;
    const bool read = nrm_model_read(path, NULL, &model, &error) == NRM_IO_OK;
    const size_t faces = model.mesh.face_count;
    if (!wanted.cause) {
        cr_expect(wanted.faces ? faces == wanted.faces : faces > 0, "%s: %zu faces; %s", name,
                  faces, error.message);
    } else {
        cr_expect(wanted.cause[0] ? strstr(error.message, wanted.cause) != NULL : read && !faces,
                  "%s: %zu faces; %s", name, faces, error.message);
    }
    opened += faces > 0;
    nrm_model_release(&model);
    return 0;
}

Test(census, every_model_opens_or_has_a_reason) {
    if (access(MODELS, R_OK) != 0) {
        cr_skip_test("install assimp-testmodels");
    }
    cr_assert(ftw(MODELS, check_file, 8) == 0);
    cr_expect(opened > 300, "%zu", opened);
}
