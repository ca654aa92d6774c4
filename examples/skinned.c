/* A skinned character plays its animation. One plan gives its normals and tangents in every frame,
 * with the artist's look and without seams, and each frame is checked. The mesh and its poses come
 * from rig.c, as they would from an engine.
 *
 *     cc skinned.c rig.c $(pkg-config --cflags --libs normalis-view assimp) -lm
 *     ./a.out CesiumMan.glb [LAST_FRAME.png] */
#include "rig.h"

#include <normalis/tangents.h>
#include <normalis/transform.h>
#include <normalis/view.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 24 };

typedef struct aiVector3D vector;

typedef struct vertex {
    vector position, normal;
    float tangent[4];
    vector uv, authored;
} vertex;

#define FIELD(buffer, name) nrm_input_strided_f32(&(buffer)->name, sizeof(vertex))

typedef struct character {
    nrm_split *split; /* its buffer_mesh is what is drawn */
    vertex *buffer;
    nrm_plan *plan;
} character;

static void require(nrm_status status) {
    if (status != NRM_OK) {
        (void)fprintf(stderr, "%s\n", nrm_status_text(status));
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    require(memory ? NRM_OK : NRM_ERROR_MEMORY);
    return memory;
}

static void fill(const character *hero, const vector *source, vector *field) {
    require(nrm_split_copy(hero->split, sizeof *source, source, 0, field, sizeof(vertex)));
}

static character prepare(const rig *rig) {
    const struct aiMesh *stored = rig->mesh;
    nrm_mesh mesh = nrm_triangles(rig->triangles, stored->mNumFaces, stored->mNumVertices);
    mesh.rest = nrm_input_f32(&stored->mVertices->x);

    /* Join the seams across which the stored normals agree. That copies no vertex. */
    nrm_split *seams;
    const nrm_sharing sharing = {.weld = true,
                                 .stored_normals.values = nrm_input_f32(&stored->mNormals->x)};
    require(nrm_split_create(&mesh, &sharing, NULL, &seams, NULL));

    /* Exporters leave them unequal in the last digits, and MikkTSpace would see a seam there. */
    const uint32_t *groups = seams->mesh.normal_groups;
    vector *normals = allocate(mesh.vertex_count, sizeof *normals);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        normals[i] = stored->mNormals[groups ? groups[i] : i];
    }

    /* Copy the vertices that need two tangents, and their attributes with them. */
    const nrm_tangent_source source = {
        .positions = mesh.rest,
        .normals = nrm_input_f32(&normals->x),
        .uvs = nrm_input_uv_f32(stored->mTextureCoords[0], sizeof(vector))};
    character hero;
    require(nrm_split_tangents(&seams->mesh, &source, NULL, &hero.split, NULL));
    hero.buffer = allocate(hero.split->mesh.vertex_count, sizeof(vertex));
    fill(&hero, stored->mVertices, &hero.buffer->position);
    fill(&hero, stored->mTextureCoords[0], &hero.buffer->uv);
    fill(&hero, normals, &hero.buffer->authored);
    nrm_split_destroy(seams);
    free(normals);

    /* assimp has turned v to point up. With a glTF's own UVs, set the option `v_down`. */
    nrm_mesh drawn = hero.split->buffer_mesh;
    drawn.rest = FIELD(hero.buffer, position);
    drawn.uvs = nrm_input_uv_f32(&hero.buffer->uv, sizeof(vertex));
    drawn.authored_normals = FIELD(hero.buffer, authored);
    require(nrm_plan_create(&drawn, NULL, &hero.plan, NULL));
    return hero;
}

/* All that a frame asks of Normalis. */
static void update(const character *hero) {
    const nrm_frame frame = {
        .positions = FIELD(hero->buffer, position),
        .normals = nrm_output_strided_f32(&hero->buffer->normal, sizeof(vertex)),
        .tangents =
            nrm_tangent_output_strided(hero->buffer->tangent, sizeof(vertex), NRM_FORMAT_F32)};
    require(nrm_plan_update(hero->plan, &frame, NULL));
}

static double degrees_between(const float *a, const float *b) {
    nrm_difference difference;
    require(nrm_compare(nrm_input_f32(a), nrm_input_f32(b), 1, &difference));
    return difference.angle * 180 / M_PI;
}

typedef struct findings {
    size_t joined;              /* vertices that share another's normal */
    double seam, tangent, skin; /* in degrees: the worst, the worst, and the mean */
} findings;

static void check_normals(const character *hero, const vector *skinned, findings *found) {
    const nrm_mesh *mesh = &hero->split->buffer_mesh;
    found->joined = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *normal = &hero->buffer[i].normal.x;
        const size_t first = mesh->normal_groups ? mesh->normal_groups[i] : i;
        found->joined += first != i;
        found->seam = fmax(found->seam, degrees_between(normal, &hero->buffer[first].normal.x));
        found->skin += degrees_between(normal, &skinned[hero->split->sources[i]].x) /
                       (double)(FRAMES * mesh->vertex_count);
    }
}

static void check_tangents(const character *hero, findings *found) {
    const nrm_mesh *mesh = &hero->split->buffer_mesh;
    const nrm_tangent_source source = {.positions = FIELD(hero->buffer, position),
                                       .normals = FIELD(hero->buffer, normal),
                                       .uvs = nrm_input_uv_f32(&hero->buffer->uv, sizeof(vertex))};
    float(*once)[4] = allocate(3 * mesh->face_count, sizeof *once);
    require(nrm_tangents(mesh, &source, nrm_tangent_output_strided(once, 0, NRM_FORMAT_F32), NULL,
                         NULL));
    for (size_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        const float *own = hero->buffer[((const uint32_t *)mesh->indices)[corner]].tangent;
        const double angle = own[3] == once[corner][3] ? degrees_between(own, once[corner]) : 180;
        found->tangent = fmax(found->tangent, angle);
    }
    free(once);
}

/* The viewer takes a model, whose arrays are packed doubles. */
static bool draw(const character *hero, const char *path) {
    const nrm_mesh *mesh = &hero->split->buffer_mesh;
    const size_t count = mesh->vertex_count;
    double *positions = allocate(count, sizeof(double[3]));
    double *normals = allocate(count, sizeof(double[3]));
    require(
        nrm_convert(FIELD(hero->buffer, position), nrm_output_f64(positions), count, NULL, NULL));
    require(nrm_convert(FIELD(hero->buffer, normal), nrm_output_f64(normals), count, NULL, NULL));
    const nrm_model model = {.mesh = nrm_triangles(mesh->indices, mesh->face_count, count),
                             .positions = positions,
                             .normals = {normals, count, NULL}};
    nrm_io_error error;
    const bool drawn = nrm_view_write(path, &model, NULL, NULL, NULL, &error) == NRM_IO_OK;
    if (!drawn) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    free(positions);
    free(normals);
    return drawn;
}

static bool play(const rig *rig, const character *hero) {
    vector *positions = allocate(rig->mesh->mNumVertices, sizeof(vector));
    vector *skinned_normals = allocate(rig->mesh->mNumVertices, sizeof(vector));
    findings found = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        rig_pose(rig, (frame + 0.5) / FRAMES, positions, skinned_normals);
        fill(hero, positions, &hero->buffer->position);
        update(hero);
        check_normals(hero, skinned_normals, &found);
        check_tangents(hero, &found);
    }
    printf("%u vertices became %zu, and %zu are joined across seams. In degrees, over %d frames:\n"
           "  across a seam, at worst:                 %.2g\n"
           "  from one-shot tangents, at worst:        %.2g\n"
           "  from skinned stored normals, on average: %.2g\n",
           rig->mesh->mNumVertices, hero->split->mesh.vertex_count, found.joined, FRAMES,
           found.seam, found.tangent, found.skin);
    free(positions);
    free(skinned_normals);
    /* Near a joint, skinned normals are themselves only an estimate. */
    const bool right = found.seam == 0 && found.tangent < 0.05 && found.skin < 3;
    puts(right ? "All is within bounds." : "Something went wrong.");
    return right;
}

int main(int count, char **words) {
    if (count < 2) {
        (void)fputs("Usage: skinned CHARACTER [LAST_FRAME.png]\n", stderr);
        return EXIT_FAILURE;
    }
    rig rig;
    const char *fault = rig_read(words[1], &rig);
    bool right = false;
    if (fault) {
        (void)fprintf(stderr, "%s: %s\n", words[1], fault);
    } else {
        const character hero = prepare(&rig);
        right = play(&rig, &hero);
        right &= count < 3 || draw(&hero, words[2]);
        nrm_plan_destroy(hero.plan);
        nrm_split_destroy(hero.split);
        free(hero.buffer);
    }
    rig_release(&rig);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
