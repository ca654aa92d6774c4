/* The command: its results, its messages and its exit statuses. */
#include "shell.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

SCRATCH_SUITE(command);

static void check_case(const char *path, const json_t *answers) {
    const char *weight;
    json_t *normals;
    char output[16];
    (void)snprintf(output, sizeof output, "out%s", strrchr(path, '.'));
    cr_assert(json_object_size(json_object_get(answers, "vertex_normals")) == 3);
    json_object_foreach(json_object_get(answers, "vertex_normals"), weight, normals) {
        const outcome result =
            shell("normalis normals '%s' -o %s --smooth --weight %s", path, output, weight);
        cr_assert(result.status == 0 && !*result.err && is_one_line(result.out), "%s", result.err);
        const nrm_model model = load(output);
        expect_case_surface(path, &model, answers);
        char summary[128];
        (void)snprintf(summary, sizeof summary, "%zu vertices, %zu faces, %zu undefined normals, ",
                       model.mesh.vertex_count, model.mesh.face_count,
                       expect_case_normals(path, &model, normals));
        cr_expect(strstr(result.out, summary) == result.out, "%s: %s", path, result.out);
        unlink(output);
    }
}

Test(command, gives_every_case_its_expected_normals) {
    write_text("obj_colours_materials_round_trip.mtl", ""); /* or its absence gets a warning */
    for_each_case(check_case);
}

Test(command, each_weight_is_the_library_s_to_the_bit) {
    static const char *const names[] = {
        [NRM_WEIGHT_AREA] = "",
        [NRM_WEIGHT_UNIFORM] = "-w uniform",
        [NRM_WEIGHT_ANGLE] = "--weight=angle",
        [NRM_WEIGHT_AREA_ANGLE] = "--weight area-angle",
        [NRM_WEIGHT_MAX] = "--weight max",
    };
    const char *path = CASES_DIR "/normals_fan_48_summation_order.obj";
    const nrm_model input = load(path);
    for (nrm_weight weight = 0; weight < COUNT_OF(names); weight++) {
        double expected[49][3];
        cr_assert(nrm_normals(&input.mesh, nrm_input_f64(input.positions),
                              nrm_output_f64((double *)expected), &(nrm_options){.weight = weight},
                              NULL) == NRM_OK);
        cr_assert(shell("normalis normals %s '%s' -o out.obj", names[weight], path).status == 0);
        cr_expect_arr_eq(load("out.obj").normals.values, expected, sizeof expected);
    }
}

Test(command, a_mesh_large_enough_for_threads_has_the_same_normals) {
    const char *path = CASES_DIR "/normals_fan_48_summation_order.obj";
    const outcome result =
        shell("awk '/^f/ { for (i = 0; i < 4000; i++) print; next } 1' '%s' > in.obj && "
              "normalis normals '%s' -o small.obj && "
              "normalis normals in.obj -o one.ply --threads 1 && "
              "normalis normals in.obj -o two.ply --threads 2 && "
              "normalis normals in.obj -o again.ply --threads 2",
              path, path);
    cr_assert(result.status == 0, "%s", result.err);
    expect_same_bytes("two.ply", "again.ply");
    static const char *const outputs[] = {"one.ply", "two.ply"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        nrm_difference difference;
        nrm_compare(nrm_input_f64(load(outputs[i]).normals.values),
                    nrm_input_f64(load("small.obj").normals.values), 49, &difference);
        cr_expect(difference.angle < 1e-10);
    }
}

Test(command, may_write_over_its_input_and_then_changes_nothing_more) {
    write_text("in.obj", TRIANGLE "v 5 5 5\n");
    for (int pass = 0; pass < 2; pass++) {
        expect_part(shell("normalis normals in.obj -o in.obj").out, "1 undefined");
        expect_text("in.obj", TRIANGLE_VERTICES "vn 0 0 1\nvn 0 0 1\nvn 0 0 1\nvn 0 0 1\n"
                                                "f 1//1 2//2 3//3\nv 5 5 5\n");
    }
    cr_expect(count_files() == 1);
}

Test(command, works_in_a_pipeline) {
    write_text("in.obj", TRIANGLE);
    write_text("log", "# before\n");
    const outcome result = shell("cat in.obj | normalis normals - -o - --format ply "
                                 "--encoding big-endian | tee between | "
                                 "normalis normals - -o /dev/stdout --format OBJ >> log");
    cr_expect(result.status == 0);
    expect_part(result.err, "3 vertices, 1 faces");
    expect_part(contents_of("between").bytes, "binary_big_endian");
    expect_text("log",
                "# before\n" TRIANGLE_VERTICES "vn 0 0 1\nvn 0 0 1\nvn 0 0 1\nf 1//1 2//2 3//3\n");
}

Test(command, warns_of_what_a_conversion_leaves_out) {
    const outcome result =
        shell("normalis normals '" CASES_DIR "/obj_colours_materials_round_trip.obj' -o out.PLY");
    cr_expect(result.status == 0);
    cr_expect_str_eq(result.err, "normalis: warning: out.PLY: left out: 'mtllib' statements, "
                                 "object names, materials\n");
}

Test(command, a_failure_is_one_line_and_damages_nothing) {
    write_text("good.obj", TRIANGLE);
    write_text("bad.obj", TRIANGLE "v nan 0 0\nf 1 2 9\n");
    write_text("cloud.obj", TRIANGLE_VERTICES);
    write_text("part.xyz", TRIANGLE);
    write_text("old.obj", "old");
    static const char *const rows[][2] = {
        {"normalis normals bad.obj", "normalis: bad.obj: line 6: a face names vertex 9"},
        {"normalis normals none.obj", "none.obj: cannot open: No such file or directory"},
        {"normalis normals .", ".: cannot read: Is a directory"},
        {"normalis normals cloud.obj", "cloud.obj: the file has 3 vertices and no faces"},
        {"normalis normals part.xyz", "part.xyz: unknown format 'xyz'; neither Normalis nor"},
        {"NORMALIS_ISA=mmx normalis normals good.obj", "NORMALIS_ISA=mmx: "},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        expect_complaint(shell("%s -o old.obj", rows[i][0]), 1, rows[i][1]);
        expect_complaint(shell("%s -o new.obj", rows[i][0]), 1, rows[i][1]);
    }
    /* LLVM's OpenMP runtime makes a file of its own, so the limit must allow a kilobyte. */
    expect_complaint(shell("ulimit -f 4; normalis normals '" CASES_DIR
                           "/normals_fan_48_summation_order.obj' -o old.obj"),
                     1, "old.obj: cannot write: File too large");
    expect_complaint(shell("normalis demo bad.obj"), 1, "bad.obj: line 6");
    expect_complaint(shell("normalis --help > /dev/full"), 1, "standard output");
    expect_text("old.obj", "old");
    cr_expect(count_files() == 5);
}

/* Nothing drains the pipe, so the signal is sure to arrive while the command is writing. */
Test(command, a_signal_ends_a_write) {
    write_text("in.obj", TRIANGLE);
    const outcome result = shell("yes 'f 1 2 3' | head -n 200000 >> in.obj; mkfifo pipe.obj; "
                                 "normalis normals in.obj -o pipe.obj & exec 3< pipe.obj; "
                                 "head -c 1 <&3; kill $!; wait $!");
    cr_expect(result.status == 128 + SIGTERM, "%d", result.status);
}

Test(command, wrong_usage_has_status_2) {
    static const char *const rows[][2] = {
        {"", "a command is needed"},
        {"smooth in.obj", "unknown command 'smooth'"},
        {"normals", "the input file is missing"},
        {"normals in.obj", "the output file is missing"},
        {"normals in.obj out.obj", "'out.obj' is one argument too many"},
        {"normals in.obj -o", "--output needs a value"},
        {"normals in.obj -o ''", "a file needs a name"},
        {"normals in.obj -o out.xyz", "unknown format 'xyz'"},
        {"normals in.obj -o out.obj --encoding big-endian", "OBJ has no binary encoding"},
        {"normals in.obj -o out.obj --weight are", "one of area|uniform|angle|area-angle|max"},
        {"normals in.obj -o out.obj --threads -1", "--threads must be a whole number"},
        {"normals in.obj -o out.obj --threads 2x", "not '2x'"},
        {"normals in.obj -o out.obj --frames 2", "'normals' has no option --frames"},
        {"normals in.obj -o out.obj --smooth --flat", "only one of --smooth, --crease and --flat"},
        {"normals in.obj -o out.obj --crease 30 --smooth", "only one of"},
        {"normals in.obj -o out.obj --crease", "--crease needs a value"},
        {"normals in.obj -o out.obj --crease 181", "an angle from 0 to 180 degrees, not '181'"},
        {"normals in.obj -o out.obj --crease nan", "not 'nan'"},
        {"normals in.obj -o out.obj --weld=-1", "a distance of 0 or more, not '-1'"},
        {"normals in.obj -o out.obj --weld=0,1", "not '0,1'"},
        {"normals in.obj -o out.obj --weld=", "not ''"},
        {"normals in.obj -o out.obj --weld 0.1", "a tolerance is given as --weld=TOLERANCE"},
        {"normals in.obj -o out.obj --weld --flat", "--weld has no effect with --flat"},
        {"normals in.obj -o out.obj --across-parts", "--across-parts needs --weld or --orient"},
        {"normals in.obj -o out.obj --json", "'normals' has no option --json"},
        {"check", "the input file is missing"},
        {"check in.obj --orient", "'check' has no option --orient"},
        {"demo --frames 0", "--frames must be a whole number from 1"},
        {"demo --fast", "'demo' has no option --fast"},
        {"demo -x", "'demo' has no option -x"},
        {"demo --help=me", "--help takes no value"},
        {"-t 2 demo", "options follow the command"},
    };
    write_text("in.obj", TRIANGLE);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        expect_complaint(shell("normalis %s", rows[i][0]), 2, rows[i][1]);
    }
    cr_expect(count_files() == 1);
}

Test(command, the_examples_in_the_help_run) {
    const outcome help = shell("normalis normals --help");
    cr_assert(help.status == 0 && !*help.err);
    expect_part(help.out, "--weight area|uniform|angle|area-angle|max");
    write_text("bunny.obj", TRIANGLE);
    const outcome result = shell("cp bunny.obj part.obj; normalis normals part.obj -o scan.ply; "
                                 "gzip -k scan.ply; "
                                 "for name in normals check demo; do normalis $name --help; done | "
                                 "sed -n '/^Examples/,/^Usage/s/^  //p' | sh -e");
    cr_expect(result.status == 0, "%s", result.err);
    expect_part(result.out, "Worst difference");
    expect_part(shell("normalis --version").out, nrm_version());
}

static double figure_after(const char *text, const char *label) {
    const char *line = strstr(text, label);
    cr_assert(line, "'%s' is not in: %s", label, text);
    return strtod(line + strlen(label), NULL);
}

Test(command, the_demo_compares_the_two_paths) {
    const outcome torus = shell("normalis demo --frames 3 --threads 1 --weight angle");
    cr_assert(torus.status == 0, "%s", torus.err);
    cr_expect(figure_after(torus.out, "Frames:") == 3 && figure_after(torus.out, "Threads:") == 1);
    cr_expect(figure_after(torus.out, "Plan's update:") > 0);
    cr_expect(figure_after(torus.out, "Scalar path:") > 0);
    cr_expect(figure_after(torus.out, "Worst difference:") < 1e-4, "%s", torus.out);

    const outcome far = shell("NORMALIS_ISA=reference normalis demo '" CASES_DIR
                              "/normals_far_from_origin_utm.obj'");
    expect_part(far.out, "4 vertices, 4 faces");
    expect_part(far.out, "Instruction set:  reference");
    cr_expect(figure_after(far.out, "Frames:") == 300);
}
