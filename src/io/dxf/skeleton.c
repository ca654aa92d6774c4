/* What a drawing of AutoCAD 2010 must have round its entities. */
#include "skeleton.h"
#include "src/support/geometry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The handles that the constant tags below spell out are less than the first free one. */
enum { LAYER_TABLE = 0x3, MODEL_SPACE = 0x1A, FIRST_FREE_HANDLE = 0x30 };

#define CLASS(type, name, is_entity)                                                               \
    "0 CLASS|1 " type "|2 " name "|3 ObjectDBX Classes|90 0|91 0|280 0|281 " is_entity "|"
#define TABLE(name, handle, count)                                                                 \
    "0 TABLE|2 " name "|5 " handle "|330 0|100 AcDbSymbolTable|" count
#define ENTRY(type, handle, table, subclass, name)                                                 \
    "|0 " type "|" handle "|330 " table "|100 AcDbSymbolTableRecord|100 AcDb" subclass             \
    "TableRecord|2 " name "|70 0"
#define LINE_TYPE(handle, name)                                                                    \
    ENTRY("LTYPE", "5 " handle, "2", "Linetype", name) "|3 |72 65|73 0|40 0"
#define BLOCK(name, first, last, owner, space)                                                     \
    "0 BLOCK|5 " first "|330 " owner "|100 AcDbEntity|" space "8 0|100 AcDbBlockBegin|2 " name     \
    "|70 0|10 0|20 0|30 0|3 " name "|1 |0 ENDBLK|5 " last "|330 " owner "|100 AcDbEntity|" space   \
    "8 0|100 AcDbBlockEnd"

/* clang-format off */
static const char tables_before_layers[] =
    "0 ENDSEC|0 SECTION|2 CLASSES|"
    CLASS("ACDBDICTIONARYWDFLT", "AcDbDictionaryWithDefault", "0")
    CLASS("ACDBPLACEHOLDER", "AcDbPlaceHolder", "0")
    CLASS("MESH", "AcDbSubDMesh", "1")
    "0 ENDSEC|0 SECTION|2 TABLES|"
    TABLE("VPORT", "1", "70 0") "|0 ENDTAB|"
    TABLE("LTYPE", "2", "70 3")
        LINE_TYPE("10", "ByBlock") LINE_TYPE("11", "ByLayer") LINE_TYPE("12", "Continuous")
        "|0 ENDTAB|"
    TABLE("LAYER", "3", "");

static const char tables_after_layers[] =
    "0 ENDTAB|"
    TABLE("STYLE", "4", "70 1") ENTRY("STYLE", "5 13", "4", "TextStyle", "Standard")
        "|40 0|41 1|50 0|71 0|42 2.5|3 txt|4 |0 ENDTAB|"
    TABLE("VIEW", "5", "70 0") "|0 ENDTAB|"
    TABLE("UCS", "6", "70 0") "|0 ENDTAB|"
    TABLE("APPID", "7", "70 1") ENTRY("APPID", "5 14", "7", "RegApp", "ACAD") "|0 ENDTAB|"
    TABLE("DIMSTYLE", "8", "70 1") "|100 AcDbDimStyleTable"
        ENTRY("DIMSTYLE", "105 15", "8", "DimStyle", "Standard") "|340 13|0 ENDTAB|"
    TABLE("BLOCK_RECORD", "9", "70 2")
        ENTRY("BLOCK_RECORD", "5 1A", "9", "Block", "*Model_Space")
        ENTRY("BLOCK_RECORD", "5 1B", "9", "Block", "*Paper_Space") "|0 ENDTAB|"
    "0 ENDSEC|0 SECTION|2 BLOCKS|"
    BLOCK("*Model_Space", "1C", "1D", "1A", "") "|"
    BLOCK("*Paper_Space", "1E", "1F", "1B", "67 1|") "|"
    "0 ENDSEC|0 SECTION|2 ENTITIES";

/* AutoCAD wants each layer to name a plot style, which is the placeholder F. */
static const char layer_fields[] = "70 0|62 7|6 Continuous|370 -3|390 F";
static const char objects[] =
    "0 ENDSEC|0 SECTION|2 OBJECTS|"
    "0 DICTIONARY|5 C|330 0|100 AcDbDictionary|281 1|3 ACAD_GROUP|350 D|3 ACAD_PLOTSTYLENAME|350 E|"
    "0 DICTIONARY|5 D|330 C|100 AcDbDictionary|281 1|"
    "0 ACDBDICTIONARYWDFLT|5 E|330 C|100 AcDbDictionary|281 1|3 Normal|350 F|"
        "100 AcDbDictionaryWithDefault|340 F|"
    "0 ACDBPLACEHOLDER|5 F|330 E|"
    "0 ENDSEC|0 EOF";
/* clang-format on */

void nrm_dxf_put_tags(const dxf_writer *dxf, const char *tags) {
    while (*tags) {
        char *space;
        dxf_tags tag = {.code = (int)strtol(tags, &space, 10)};
        tag.value = (span){space + 1, strchrnul(space, '|')};
        const dxf_type type = nrm_dxf_type(tag.code);
        if (type == DXF_TEXT) {
            nrm_dxf_put_span(dxf, tag.code, tag.value);
        } else if (type == DXF_REAL) {
            nrm_dxf_put_real(dxf, tag.code, strtod(tag.value.begin, NULL));
        } else {
            nrm_dxf_put_integer(dxf, tag.code, strtol(tag.value.begin, NULL, 10));
        }
        tags = tag.value.end + (*tag.value.end == '|');
    }
}

static void put_handle(const dxf_writer *dxf, int code, uint64_t handle) {
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%" PRIX64, handle);
    nrm_dxf_put_text(dxf, code, digits);
}

static uint64_t start_record(dxf_document *document, const char *type, uint64_t owner) {
    nrm_dxf_put_text(&document->dxf, DXF_RECORD, type);
    put_handle(&document->dxf, DXF_HANDLE, document->next_handle);
    put_handle(&document->dxf, DXF_OWNER, owner);
    return document->next_handle++;
}

uint64_t nrm_dxf_start_entity(dxf_document *document, const char *type, uint64_t owner,
                              const char *layer) {
    const uint64_t handle = start_record(document, type, owner ? owner : MODEL_SPACE);
    nrm_dxf_put_text(&document->dxf, DXF_SUBCLASS, "AcDbEntity");
    nrm_dxf_put_text(&document->dxf, DXF_LAYER, layer);
    return handle;
}

static void put_layer(dxf_document *document, const char *name) {
    start_record(document, "LAYER", LAYER_TABLE);
    nrm_dxf_put_tags(&document->dxf, "100 AcDbSymbolTableRecord|100 AcDbLayerTableRecord");
    nrm_dxf_put_text(&document->dxf, DXF_NAME, name);
    nrm_dxf_put_tags(&document->dxf, layer_fields);
}

static bool starts_named_layer(const dxf_stretch *stretch) {
    return stretch->rank == stretch->first_face && strcmp(stretch->layer, "0") != 0;
}

static void put_layers(dxf_document *document, const dxf_layers *layers) {
    int64_t count = 1;
    for (size_t i = 0; i < layers->count; i++) {
        count += starts_named_layer(&layers->stretches[i]);
    }
    /* The count is only a hint, and has 16 bits. */
    nrm_dxf_put_integer(&document->dxf, DXF_FLAGS, count < INT16_MAX ? count : INT16_MAX);
    put_layer(document, "0");
    for (size_t i = 0; i < layers->count; i++) {
        if (starts_named_layer(&layers->stretches[i])) {
            put_layer(document, layers->stretches[i].layer);
        }
    }
}

nrm_vector nrm_dxf_position(const nrm_model *model, size_t vertex) {
    const nrm_vector point = nrm_get_xyz(model->positions, vertex);
    const bool turned = model->source && model->source->up == NRM_UP_Y;
    return turned ? (nrm_vector){point.x, 0 - point.z, point.y} : point;
}

/* Viewers frame the drawing by these. */
static void put_extents(const dxf_writer *dxf, const nrm_model *model) {
    nrm_box box = {{1e20, 1e20, 1e20}, {-1e20, -1e20, -1e20}}; /* those of an empty drawing */
    for (size_t vertex = 0; vertex < model->mesh.vertex_count; vertex++) {
        box = nrm_box_with(box, nrm_dxf_position(model, vertex));
    }
    nrm_dxf_put_text(dxf, DXF_VARIABLE, "$EXTMIN");
    nrm_dxf_put_point(dxf, DXF_POINT, (double[]){box.low.x, box.low.y, box.low.z});
    nrm_dxf_put_text(dxf, DXF_VARIABLE, "$EXTMAX");
    nrm_dxf_put_point(dxf, DXF_POINT, (double[]){box.high.x, box.high.y, box.high.z});
}

dxf_document nrm_dxf_open_document(writer *out, const nrm_model *model, const dxf_layers *layers,
                                   uint64_t entity_count) {
    dxf_document document = {nrm_dxf_begin(out, DXF_BINARY), FIRST_FREE_HANDLE};
    const dxf_writer *dxf = &document.dxf;
    nrm_dxf_put_tags(dxf, "0 SECTION|2 HEADER|9 $ACADVER|1 AC1024|9 $DWGCODEPAGE|3 ANSI_1252|"
                          "9 $INSUNITS");
    const bool in_metres = model->source && model->source->unit == 1;
    nrm_dxf_put_tags(dxf, in_metres ? "70 6|9 $HANDSEED" : "70 0|9 $HANDSEED");
    if (in_metres) {
        nrm_drop_phrase(&out->losses, DRAWING_UNIT);
    }
    put_handle(dxf, DXF_HANDLE, FIRST_FREE_HANDLE + 1 + layers->count + entity_count);
    put_extents(dxf, model);
    nrm_dxf_put_tags(dxf, tables_before_layers);
    put_layers(&document, layers);
    nrm_dxf_put_tags(dxf, tables_after_layers);
    return document;
}

void nrm_dxf_close_document(const dxf_document *document) {
    nrm_dxf_put_tags(&document->dxf, objects);
}
