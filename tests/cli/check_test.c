/* `normalis check`: its findings, its two forms and its exit status. */
#include "shell.h"

#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(check);

/* `expected` is every finding whose count is not zero, as compact JSON. */
static void expect_findings(const char *arguments, int status, const char *expected) {
    const outcome result = shell("normalis check --json %s", arguments);
    json_t *report = json_loads(result.out, 0, NULL);
    cr_assert(report && is_one_line(result.out), "%s%s", result.out, result.err);
    cr_expect(result.status == status, "%s: status %d", arguments, result.status);
    cr_expect(json_is_true(json_object_get(report, "ok")) == (status == 0));
    json_t *all = json_object_get(report, "faults");
    json_object_update(all, json_object_get(report, "harmless"));
    cr_expect(json_object_size(all) == 10);
    json_t *found = json_object();
    const char *key;
    json_t *finding;
    json_object_foreach(all, key, finding) {
        json_t *faces = json_object_get(finding, "faces");
        if (json_integer_value(json_object_get(finding, "count"))) {
            json_object_set(found, key, faces ? faces : json_object_get(finding, "vertices"));
        }
    }
    char *text = json_dumps(found, JSON_COMPACT);
    for (char *quote = text; (quote = strchr(quote, '"'));) {
        *quote = '\'';
    }
    cr_expect(strcmp(text, expected) == 0, "%s: %s instead of %s", arguments, text, expected);
    free(text);
    json_decref(found);
    json_decref(report);
}

Test(check, finds_each_case_s_faults_in_the_file_s_numbering) {
    expect_findings(CASE("box_1x3x7_weighting.obj"), 0, "{}");
    expect_findings(CASE("far_from_origin_utm.obj"), 0, "{}");
    expect_findings(CASE("same_shape_at_1e-4_1e-12_1e12.obj"), 0, "{}");
    expect_findings(CASE("zero_area_faces_and_unused_vertex.obj"), 3,
                    "{'degenerate_faces':[5,6,7],'undefined_normals':[5],'unused_vertices':[6]}");
    expect_findings(CASE("back_to_back_faces_cancel.obj"), 3, "{'undefined_normals':[1,2,3]}");
    expect_findings(CASE("one_face_wound_backwards.obj"), 3, "{'misoriented_faces':[3]}");
    expect_findings(CASE("uv_seam_duplicate_positions.ply"), 0, "{'seam_vertices':[0,1,4,5]}");
}

Test(check, passes_what_the_command_has_repaired) {
    shell("normalis normals " CASE(
        "one_face_wound_backwards.obj") " -o oriented.obj --orient; "
                                        "normalis normals " CASE(
                                            "back_to_back_faces_cancel.obj") " -o "
                                                                             "two-sided.obj "
                                                                             "--crease 90; "
                                                                             "normalis "
                                                                             "normals " CASE(
                                                                                 "uv_seam_"
                                                                                 "duplicate_"
                                                                                 "positions."
                                                                                 "ply") " -o "
                                                                                        "hard."
                                                                                        "ply");
    expect_findings("oriented.obj", 0, "{}");
    expect_findings("two-sided.obj", 0, "{}");
    expect_findings("hard.ply", 0, "{'seam_vertices':[0,1,4,5],'hard_seam_vertices':[0,1,4,5]}");
}

Test(check, finds_bad_normals_and_surfaces_without_an_outside) {
    write_text("in.obj", TRIANGLE_VERTICES "vn 0 0 1\nvn 0 0.1 -1\nvn 0 0 0\nf 1//1 2//2 3//3\n");
    expect_findings("in.obj", 3, "{'opposed_normals':[2],'directionless_normals':[3]}");
    write_text("in.obj", MOEBIUS_STRIP);
    expect_findings("in.obj", 3, "{'unorientable_faces':[1,2,3,4,5]}");
    write_text("in.obj", CUBE_VERTICES CUBE_FACES);
    shell("normalis normals in.obj -o in.ply --flip");
    expect_findings("in.ply", 3, "{'misoriented_faces':[0,1,2,3,4,5]}");
    expect_part(shell("normalis check in.ply").out, "1 closed, 1 inside out");
}

Test(check, stored_normals_that_are_ignored_are_a_fault) {
    write_text("in.obj", TRIANGLE_VERTICES "vn 1 0 0.1\nvn 0 0 1\nf 1//1 2//1 3//2\n");
    expect_findings("in.obj", 3, "{'unfit_normals':[1,2]}");
    shell("normalis normals in.obj -o out.obj");
    expect_findings("out.obj", 0, "{}");
}

Test(check, sees_across_parts_and_gaps_on_request) {
    write_text("in.obj", "o a\n" TRIANGLE "o b\nv 0 0 0\nv 1 0 1e-9\nv 0 -0.5 0\nf 4 5 6\n");
    expect_findings("in.obj", 0, "{}");
    expect_findings("in.obj --across-parts", 0, "{'seam_vertices':[1,4]}");
    expect_part(shell("normalis check in.obj --across-parts --weld=1e-6").out,
                "Faces wound the wrong way: 1 (face 2)");
}

Test(check, the_text_names_a_few_and_parts_faults_from_the_rest) {
    write_text("in.obj", TRIANGLE "v 5 5 5\n");
    const outcome result = shell("yes 'f 1 1 2' | head -n 12 >> in.obj; normalis check in.obj");
    cr_expect(result.status == 3 && !*result.err);
    expect_part(result.out, "in.obj: 4 vertices and 13 faces, numbered from 1\n");
    expect_part(result.out, "Faults:\n  Degenerate faces: 12 (faces 2, 3, 4, 5, 6, 7, 8, 9, 10, "
                            "11, ...)\nHarmless:\n  Unused vertices: 1 (vertex 4)\n");
    expect_part(shell("head -n 4 in.obj | normalis check -").out, "No faults.\n");
    cr_expect(count_files() == 1);
}

Test(check, a_failure_is_not_a_fault) {
    write_text("bad.obj", TRIANGLE "f 1 2 9\n");
    expect_complaint(shell("normalis check bad.obj --json"), 1, "bad.obj: line 5");
    expect_complaint(shell("normalis check none.obj"), 1, "cannot open");
    expect_complaint(shell("normalis check " CASE("one_face_wound_backwards.obj") " > /dev/full"),
                     1, "standard output");
}

Test(check, any_file_name_stays_text) {
    write_text("a\"\\\n\xc3\xa9\xf0\x9f\x99\x82\xe9\xed\xa0\x80.obj", TRIANGLE);
    json_t *report = json_loads(shell("normalis check --json ./*.obj").out, 0, NULL);
    cr_assert(report);
    cr_expect_str_eq(json_string_value(json_object_get(report, "file")),
                     "./a\"\\\n\xc3\xa9\xf0\x9f\x99\x82\ufffd\ufffd\ufffd\ufffd.obj");
    json_decref(report);
    expect_part(shell("normalis check ./*.obj").out, "a\"\\?\xc3\xa9");
}

Test(check, a_gap_of_a_rounding_error_does_not_hide_that_a_solid_is_inside_out) {
    write_text("in.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 0 1e-16\n"
                         "f 5 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n");
    expect_part(shell("normalis check in.obj").out,
                "4 (faces 1, 2, 3, 4); 'normalis normals --orient' repairs that\n");
    expect_part(shell("normalis normals in.obj -o out.obj --orient").out, "4 faces reversed");
    expect_findings("out.obj", 0, "{}");
    expect_part(shell("sed s/1e-16/1e-6/ in.obj | normalis check -").out, "(0 closed");
}
