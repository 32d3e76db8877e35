/*
 * Tests that dxspv.h needs no JSON: each typed call does what its key of an options file does, and
 * the records hold what the listings in corpus/capi say.
 *
 * Usage: typed OPTIONS, where OPTIONS is tests/stored/options-1.json. It runs in a folder with the
 * assembled shaders, and shade.pack with the pixel shader for the default options.
 */

#include <dxspv.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "check.h"

#define OK(call) CHECK((call) == DXSPV_OK)
#define FAILS(call, status, text) CHECK((call) == (status) && strstr(dxspv_last_error(), text))
#define REGISTER(class, index) ((dxspv_register){DXSPV_CLASS_##class, 0, index})

static dxspv_options *create(void)
{
    dxspv_options *options;
    OK(dxspv_options_create(NULL, &options));
    return options;
}

/* Destroys the options. */
static void check_same(dxspv_options *typed, const char *json)
{
    dxspv_options *read = create();
    uint8_t expected[16], found[16];

    OK(dxspv_options_apply_json(read, json));
    OK(dxspv_options_fingerprint(read, expected));
    OK(dxspv_options_fingerprint(typed, found));
    CHECK(!memcmp(expected, found, sizeof(found)));
    dxspv_options_destroy(read);
    dxspv_options_destroy(typed);
}

static void add_stored_rules(dxspv_options *o)
{
    const dxspv_rule rules[] = {
        {.source = {DXSPV_CLASS_T, 1, 2}, .set = 1, .binding = 2, .count = DXSPV_NONE,
         .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .view_kind = DXSPV_VIEW_IMAGE,
         .has_array_offset = true, .array_offset = 3, .has_pushed_offset = true, .pushed_offset = 8},
        {DXSPV_SOURCE_COUNTER, REGISTER(U, 1), .set = 3, .binding = 4, .count = 2, .counter_word = 7},
        {DXSPV_SOURCE_COMBINED, REGISTER(T, 0), REGISTER(S, 1), .set = 5, .binding = 6},
        {DXSPV_SOURCE_IMMEDIATE_CONSTANTS, .set = 7, .binding = 8},
        {DXSPV_SOURCE_TABLE, REGISTER(T, 0), .table_dimension = DXSPV_DIMENSION_TEXTURE_2D,
         .table_type = DXSPV_TYPE_FLOAT, .set = 9, .binding = 10},
    };
    dxspv_root_signature *signature;

    for (size_t i = 0; i < sizeof(rules) / sizeof(*rules); ++i)
        OK(dxspv_options_add_rule(o, &rules[i]));
    OK(dxspv_options_add_stage_push_constants(o, REGISTER(B, 1), 16, 32, VK_SHADER_STAGE_VERTEX_BIT));
    OK(dxspv_root_signature_parse("CBV(b7)", NULL, DXSPV_ROOT_SIGNATURE_1_2, &signature));
    OK(dxspv_options_set_root_signature(o, signature));
    dxspv_root_signature_destroy(signature);
    OK(dxspv_options_set_layout(o, DXSPV_LAYOUT_SHIFTED, &(dxspv_shifts){{1, 2, 3, 4}, 5, 6}));
}

static void test_stored_options(const char *path)
{
    enum { RGBA16F = 2, FRACTIONAL_ODD = 3, TRIANGLE_CCW = 4 };
    const dxspv_stream_output_entry entries[] = {{"TEXCOORD", 12, 3, 1, 1, 2}, {.components = 3}};
    struct file json = read_file(path);
    dxspv_options *o = create();
    const char *name;

    OK(dxspv_options_set_vulkan_minor_version(o, 1));
    OK(dxspv_options_set_entry_point(o, "start"));
    for (size_t i = 0; (name = dxspv_feature_name(i)); ++i)
        OK(dxspv_options_set_feature(o, name, !strcmp(name, "geometryShader") || !strcmp(name, "nullDescriptor")));
    CHECK(dxspv_options_has_feature(o, "geometryShader") && !dxspv_options_has_feature(o, "shaderFloat64"));
    OK(dxspv_options_set_workaround(o, "strict-frc", true));
    for (uint32_t flag = DXSPV_FLAG_IGNORE_CHECKSUM; flag <= DXSPV_FLAG_FLIP_Y; ++flag)
        OK(dxspv_options_set_flag(o, flag, true));
    add_stored_rules(o);
    OK(dxspv_options_set_immediate_constants_buffer(o, 64));
    OK(dxspv_options_set_sample_count(o, REGISTER(T, 3), 4));
    OK(dxspv_options_set_uav_format(o, REGISTER(U, 2), RGBA16F));
    OK(dxspv_options_set_unbound(o, REGISTER(T, 9)));
    OK(dxspv_options_set_comparison(o, REGISTER(S, 1), DXSPV_COMPARISON_LESS_EQUAL));
    OK(dxspv_options_set_class_instances(o, &(dxspv_class_instance){1, 2, 3, 4, 5}, 1));
    OK(dxspv_options_set_rasterizer_samples(o, (dxspv_host_value){DXSPV_VALUE_PUSH_CONSTANT, 12}));
    OK(dxspv_options_set_output_swizzle(o, 1, (uint32_t[]){2, 1, 0, 3}));
    OK(dxspv_options_set_output_type(o, 2, DXSPV_TYPE_UINT));
    OK(dxspv_options_set_flat_inputs(o, 0x80000001));
    OK(dxspv_options_set_stream_output(o, entries, 2, (uint32_t[]){12, 16}, 2, DXSPV_NONE));
    OK(dxspv_options_set_tessellator(o, FRACTIONAL_ODD, TRIANGLE_CCW));
    OK(dxspv_options_set_max_tess_factor(o, 16));
    OK(dxspv_options_set_vertex_location(o, "position", 0, 2));
    OK(dxspv_options_set_vertex_location(o, "Color", 1, 5));
    OK(dxspv_options_set_previous_signature(o, &(dxspv_signature_element){"COLOR", 1, 2, 0x6, DXSPV_TYPE_INT}, 1));
    OK(dxspv_options_set_next_signature(o, &(dxspv_signature_element){"FOG", 0, 3, 0x8, DXSPV_TYPE_FLOAT}, 1));
    json.bytes[json.size] = 0;
    check_same(o, (const char *)json.bytes);
    free(json.bytes);
}

static void test_later_options(void)
{
    static const char *const keys[] = {
        "{\"ignore_checksum\": true}", "{\"debug_names\": true}", "{\"combined_samplers\": true}",
        "{\"raw_resources\": \"texel\"}", "{\"raw_uavs\": \"texel\"}", "{\"counters\": \"texel\"}",
        "{\"dual_source_blending\": true}", "{\"point_size\": true}", "{\"flip_y\": true}",
        "{\"point_sprites\": true}", "{\"link_by_semantic\": true}", "{\"forced_sample_shading\": true}",
    };
    const dxspv_host_value one = {DXSPV_VALUE_CONSTANT, 0x3f800000}, id = {DXSPV_VALUE_SPECIALIZATION, 3},
                           in_buffer = {DXSPV_VALUE_BUFFER, 8, 1, 2}, zero = {0};
    dxspv_options *o;

    for (uint32_t flag = 0; flag < sizeof(keys) / sizeof(*keys); ++flag) {
        OK(dxspv_options_set_flag(o = create(), flag, true));
        check_same(o, keys[flag]);
    }
    OK(dxspv_options_set_layout(o = create(), DXSPV_LAYOUT_RULES_ONLY, NULL));
    OK(dxspv_options_set_driver(o, "radv"));
    OK(dxspv_options_set_limit(o, "maxClipDistances", 8));
    OK(dxspv_options_set_max_lod(o, REGISTER(S, 0), 4.5f));
    OK(dxspv_options_set_clip_planes(o, (dxspv_host_value[]){one, zero, id, zero}, 1));
    OK(dxspv_options_set_point_size(o, &one, NULL, &in_buffer));
    OK(dxspv_options_set_alpha_test(o, DXSPV_COMPARISON_GREATER, id));
    OK(dxspv_options_set_fog(o, &(dxspv_fog){DXSPV_FOG_EXP2, {one, zero, zero}, id, zero, 9}));
    OK(dxspv_options_set_fog_source(o, DXSPV_FOG_FROM_POSITION_W, DXSPV_NONE));

    /* A failure changes nothing. */
    FAILS(dxspv_options_set_flag(o, 99, true), DXSPV_INVALID_ARGUMENT, "flag 99");
    FAILS(dxspv_options_set_layout(o, DXSPV_LAYOUT_SHIFTED, NULL), DXSPV_INVALID_ARGUMENT, "shifts");
    FAILS(dxspv_options_set_clip_planes(o, NULL, 1), DXSPV_INVALID_ARGUMENT, "NULL");
    FAILS(dxspv_options_set_point_size(o, &zero, &(dxspv_host_value){7}, NULL), DXSPV_INVALID_ARGUMENT, "value 7");
    FAILS(dxspv_options_add_rule(o, &(dxspv_rule){.stage = 3}), DXSPV_INVALID_ARGUMENT, "stage 3");
    FAILS(dxspv_options_set_limit(o, "maxNothing", 1), DXSPV_INVALID_OPTIONS, "maxNothing");
    check_same(o, "{\"layout\": \"rules_only\", \"driver\": \"radv\", \"limits\": {\"maxClipDistances\": 8},"
                  " \"max_lods\": {\"s0\": 4.5}, \"clip_planes\": [[1, 0, {\"specialization\": 3}, 0]],"
                  " \"point_size_value\": 1,"
                  " \"point_size_limits\": {\"max\": {\"buffer\": {\"set\": 1, \"binding\": 2, \"offset\": 8}}},"
                  " \"alpha_test\": {\"function\": \"greater\", \"reference\": {\"specialization\": 3}},"
                  " \"fog\": {\"mode\": \"exp2\", \"color\": [1, 0, 0], \"scale\": {\"specialization\": 3},"
                  "           \"end\": 0, \"register\": 9},"
                  " \"fog_source\": {\"from\": \"position_w\"}}");
}

static size_t index_of(const char *(*list)(size_t), const char *name)
{
    size_t i = 0;

    while (list(i) && strcmp(list(i), name))
        ++i;
    CHECK(list(i));
    return i;
}

static void test_lists(void)
{
    size_t demote = index_of(dxspv_feature_name, "shaderDemoteToHelperInvocation");

    CHECK(!strcmp(dxspv_feature_extension(demote, 2), "VK_EXT_shader_demote_to_helper_invocation"));
    CHECK(!dxspv_feature_extension(demote, 3) && !dxspv_feature_extension(SIZE_MAX, 0));
    CHECK(!dxspv_feature_extension(index_of(dxspv_feature_name, "shaderFloat64"), 0));
    index_of(dxspv_feature_name, "shaderFloat16");
    index_of(dxspv_limit_name, "maxPushConstantsSize");
    index_of(dxspv_workaround_name, "zero-shared-memory");
}

/* Destroys the options. */
static dxspv_module *translate(const char *path, dxspv_options *options)
{
    struct file file = read_file(path);
    dxspv_module *module;

    OK(dxspv_translate(file.bytes, file.size, options, &module));
    dxspv_options_destroy(options);
    free(file.bytes);
    return module;
}

static void test_binding_models(void)
{
    const dxspv_host_value size = {DXSPV_VALUE_PUSH_CONSTANT, 40};
    const dxspv_rule in_table = {
        .source = REGISTER(T, 0), .set = 4, .binding = 5, .has_address_table = true, .has_pushed_offset = true,
        .pushed_offset = 34, .has_short_offset = true, .has_offset_table = true, .offset_table_set = 4,
        .offset_table_binding = 6};
    const dxspv_push_constants *part;
    dxspv_root_signature *signature;
    const dxspv_binding *b;
    dxspv_module *module;
    dxspv_options *o = create(), *copy;

    OK(dxspv_root_signature_parse("CBV(b0), DescriptorTable(UAV(u0, numDescriptors=2))", NULL,
                                  DXSPV_ROOT_SIGNATURE_1_2, &signature));
    CHECK(dxspv_root_signature_argument_offset(signature, 1) == 8 &&
          dxspv_root_signature_argument_offset(signature, 2) == 12 &&
          dxspv_root_signature_argument_offset(signature, 3) == DXSPV_NONE);
    OK(dxspv_options_add_rule(o, &in_table));
    OK(dxspv_options_add_rule(o, &(dxspv_rule){DXSPV_SOURCE_COUNTER, REGISTER(U, 1), .has_pushed_address = true,
                                               .pushed_address = 16}));
    OK(dxspv_options_set_root_signature_in_heaps(o, signature, true, false));
    OK(dxspv_options_set_heap_sizes(o, size, (dxspv_host_value){DXSPV_VALUE_CONSTANT, 9}));
    OK(dxspv_options_set_pushed_buffer(o, 3, 2));
    OK(dxspv_options_set_storage_constant_buffers(o, true));
    FAILS(dxspv_options_add_rule(o, &(dxspv_rule){.has_pushed_address = true, .has_address_table = true}),
          DXSPV_INVALID_ARGUMENT, "not both");
    dxspv_root_signature_destroy(signature);
    OK(dxspv_options_create(o, &copy));
    check_same(copy, "{\"bindings\": [{\"source\": \"t0\", \"address_table\": {\"set\": 4, \"binding\": 5},"
                     "   \"short_pushed_offset\": 34, \"offset_table\": {\"set\": 4, \"binding\": 6}},"
                     "  {\"source\": \"u1.counter\", \"pushed_address\": 16}],"
                     " \"root_signature\": \"CBV(b0), DescriptorTable(UAV(u0, numDescriptors=2))\","
                     " \"heaps\": {\"mutable_descriptors\": true}, \"pushed_buffer\": {\"set\": 3, \"binding\": 2},"
                     " \"heap_sizes\": {\"resources\": {\"push_constant\": 40}, \"samplers\": {\"constant\": 9}},"
                     " \"storage_constant_buffers\": true}");

    module = translate("fill.dxbc", o);
    b = dxspv_module_addressed_buffer(module, 0);
    CHECK(b->source.register_class == DXSPV_CLASS_B && b->pushed_address == 0 && b->offset_table_set == DXSPV_NONE);
    b = dxspv_module_addressed_buffer(module, 1);
    CHECK(b->pushed_address == DXSPV_NONE && b->binding == 5 && b->pushed_offset_size == 2 &&
          b->offset_table_binding == 6);
    CHECK(dxspv_module_addressed_buffer(module, 2) && !dxspv_module_addressed_buffer(module, 3));
    part = dxspv_module_push_constants(module, 2);
    CHECK(part->source_kind == DXSPV_SOURCE_COUNTER_ADDRESS && part->source.index == 1 && part->offset == 16);
    CHECK(!dxspv_module_push_constant_block(module));
    dxspv_module_destroy(module);
}

static void test_reflection(void)
{
    enum { POINT = 1, POINT_LIST = 1, ISOLINE = 1, R32F = 3, BUILT_IN_POSITION = 0 };
    const dxspv_stage_info *info;
    const dxspv_varying *output;
    const dxspv_binding *b;
    dxspv_module *module;
    dxspv_options *o;

    OK(dxspv_options_set_uav_format(o = create(), REGISTER(U, 0), R32F));
    OK(dxspv_options_add_rule(o, &(dxspv_rule){.source = REGISTER(T, 0), .has_pushed_offset = true, .pushed_offset = 4}));
    OK(dxspv_options_add_rule(o, &(dxspv_rule){DXSPV_SOURCE_COUNTER, REGISTER(U, 1), .binding = 1, .counter_word = 5}));
    module = translate("fill.dxbc", o);
    b = dxspv_module_binding(module, 0);
    CHECK(b->size == 16 && b->uses == DXSPV_USE_READ && b->register_count == 1 && !b->name && !b->is_array);
    b = dxspv_module_binding(module, 1);
    CHECK(b->dimension == DXSPV_DIMENSION_STRUCTURED_BUFFER && b->stride == 4 && b->pushed_offset == 4 && b->is_array);
    b = dxspv_module_binding(module, 2);
    CHECK(b->sampled_type == DXSPV_TYPE_FLOAT && b->image_format == R32F && b->is_writable && !b->is_readable);
    b = dxspv_module_binding(module, 3);
    CHECK(b->source_kind == DXSPV_SOURCE_COUNTER && b->counter_word == 5 && b->pushed_offset == DXSPV_NONE);
    CHECK(!dxspv_module_warning(module, 0));
    dxspv_module_destroy(module);

    OK(dxspv_options_set_stream_output(o = create(), &(dxspv_stream_output_entry){"SV_Position", .buffer = 2, .components = 4},
                                       1, (uint32_t[]){0, 0, 32}, 3, 0));
    module = translate("points-gs.dxbc", o);
    info = dxspv_module_stage_info(module);
    CHECK(info->shader_model_major == 4 && info->vulkan_minor_version == 3 && info->max_output_vertices == 1);
    CHECK(info->input_primitive == POINT && info->output_topology == POINT_LIST && !info->tess_domain);
    output = dxspv_module_output(module, 0);
    CHECK(output->built_in == BUILT_IN_POSITION && output->register_index == 0 && output->mask == 0xf);
    CHECK(output->capture_buffer == 2 && output->capture_offset == 0 && output->capture_stride == 32);
    dxspv_module_destroy(module);

    module = translate("points-ds.dxbc", NULL);
    info = dxspv_module_stage_info(module);
    CHECK(info->tess_domain == ISOLINE && info->input_control_points == 1 && info->rasterizer_samples_id == DXSPV_NONE);
    CHECK(dxspv_module_output(module, 0)->capture_buffer == DXSPV_NONE && !dxspv_module_stage_info(NULL));
    dxspv_module_destroy(module);
}

static void test_late_state(void)
{
    dxspv_host_value values[4] = {{0}};
    dxspv_module *module = translate("tally.dxbc", NULL);
    uint32_t words[4], stored = 1;
    dxspv_options *o;

    OK(dxspv_pack_sample_positions((int8_t[]){1, 2, -1, -8}, 2, words));
    CHECK(words[0] == 0x8f21 && !words[1] && !words[2] && !words[3]);
    FAILS(dxspv_pack_sample_positions((int8_t[]){8, 0}, 1, words), DXSPV_INVALID_ARGUMENT, "-8 to 7");
    values[0].value = words[0];
    OK(dxspv_options_set_sample_positions(o = create(), values));
    OK(dxspv_options_set_max_tess_factor_value(o, &(dxspv_host_value){DXSPV_VALUE_PUSH_CONSTANT, 16}));
    OK(dxspv_options_set_output_swizzle(o, 0, (uint32_t[]){2, 4, 0, 5}));
    check_same(o, "{\"sample_positions\": [[1, 2], [-1, -8]], \"output_swizzles\": {\"0\": \"z0x1\"},"
                  " \"max_tess_factor_value\": {\"push_constant\": 16}}");
    OK(dxspv_options_set_sample_positions(o = create(), values));
    OK(dxspv_options_set_sample_positions(o, NULL));
    check_same(o, "{}");

    CHECK(dxspv_module_commuting_write(module, REGISTER(U, 0), &stored) == DXSPV_COMMUTING_ADD && !stored);
    CHECK(dxspv_module_commuting_write(module, REGISTER(U, 1), &stored) == DXSPV_COMMUTING_STORE && stored == 7);
    CHECK(dxspv_module_commuting_write(module, REGISTER(U, 2), NULL) == DXSPV_COMMUTING_NONE);
    CHECK(dxspv_module_commuting_write(NULL, REGISTER(U, 0), NULL) == DXSPV_COMMUTING_NONE);
    dxspv_module_destroy(module);
}

static void test_pass_through(void)
{
    enum { LINE_ADJACENCY = 6, PATCH = 8 };
    const dxspv_signature_element position = {"SV_Position", .mask = 0xf, .component_type = DXSPV_TYPE_FLOAT, .system_value = 1};
    struct file file = read_file("points-vs.dxbc");
    dxspv_shader *shaders[2];
    dxspv_module *module;

    FAILS(dxspv_shader_create_pass_through(&position, 1, PATCH, shaders), DXSPV_INVALID_ARGUMENT, "primitive 8");
    OK(dxspv_shader_create_pass_through(&position, 1, LINE_ADJACENCY, &shaders[0]));
    OK(dxspv_shader_decode_pass_through(file.bytes, file.size, LINE_ADJACENCY, NULL, &shaders[1]));
    for (size_t i = 0; i < 2; ++i) {
        OK(dxspv_shader_translate(shaders[i], NULL, &module));
        CHECK(dxspv_module_stage(module) == VK_SHADER_STAGE_GEOMETRY_BIT);
        CHECK(dxspv_module_stage_info(module)->max_output_vertices == 2);
        CHECK(!strcmp(dxspv_module_output(module, 0)->semantic, "SV_Position"));
        dxspv_module_destroy(module);
        dxspv_shader_destroy(shaders[i]);
    }
    free(file.bytes);
}

static void test_class_linkage(void)
{
    /* One class "C" of 2 vectors and a texture. Its array "v" is in b1 from vector 3, and from t4. */
    static const uint32_t container[] = {
        0x43425844, 0, 0, 0, 0, 1, 136, 1, 36, 0x45434649, 92,
        1, 1, 1, 2, 64, 52, 36, 0, 0,
        2, 1, 80, 84,
        88, 2 << 16, 1,
        90, 3 << 16, 3 << 16 | 1, 0xffff0004,
        0, 7, 'v' << 16 | 'C',
    };
    const dxspv_class_variable *variable;
    dxspv_class_linkage *linkage;
    dxspv_class_instance found;

    OK(dxspv_class_linkage_decode(container, sizeof(container), &linkage));
    CHECK(!strcmp(dxspv_class_linkage_class(linkage, 0)->name, "C") && !dxspv_class_linkage_class(linkage, 1));
    variable = dxspv_class_linkage_variable(linkage, 0);
    CHECK(!strcmp(variable->name, "v") && variable->elements == 3 && variable->first_sampler == DXSPV_NONE);
    CHECK(dxspv_class_linkage_interface(linkage, 0)->slot_count == 2 && !dxspv_class_linkage_interface(linkage, 0)->name);
    OK(dxspv_class_linkage_instance_named(linkage, 1, "v", 2, &found));
    CHECK(found.function_table == 7 && found.constant_buffer == 1 && found.offset == 7 && found.first_texture == 6);
    OK(dxspv_class_linkage_instance_of_class(linkage, 0, "C", &found));
    CHECK(found.function_table == 7 && !found.offset);
    FAILS(dxspv_class_linkage_instance_of_class(linkage, 2, "C", &found), DXSPV_INVALID_OPTIONS, "slot 2");
    FAILS(dxspv_class_linkage_instance_named(linkage, 0, NULL, 0, &found), DXSPV_INVALID_ARGUMENT, "NULL");
    dxspv_class_linkage_destroy(linkage);
}

static void test_idle_rules(void)
{
    dxspv_options *o = create();
    dxspv_module *module;

    OK(dxspv_options_add_rule(o, &(dxspv_rule){DXSPV_SOURCE_COMBINED, REGISTER(T, 1), REGISTER(S, 0)}));
    OK(dxspv_options_add_push_constants(o, REGISTER(T, 1), 0, 16));
    OK(dxspv_options_set_sample_count(o, REGISTER(U, 0), 1));
    /* Another shader may have this one. */
    OK(dxspv_options_add_binding(o, REGISTER(T, 77), 0, 0));
    module = translate("shade.dxbc", o);
    CHECK(strstr(dxspv_module_warning(module, 0), "t1+s0 has no effect: combined_samplers"));
    CHECK(strstr(dxspv_module_warning(module, 1), "push constant rule for t1 has no effect"));
    CHECK(strstr(dxspv_module_warning(module, 2), "sample count for u0 has no effect"));
    CHECK(!dxspv_module_warning(module, 3));
    dxspv_module_destroy(module);
}

/* Destroys the pack. */
static void check_pack(dxspv_pack *pack)
{
    struct file file = read_file("shade.dxbc");
    dxspv_module *stored, *fresh = translate("shade.dxbc", NULL);
    dxspv_options *other = create();
    const uint32_t *words, *fresh_words;
    size_t size, fresh_size;

    CHECK(dxspv_pack_count(pack) == 1 && dxspv_pack_is_current(pack));
    OK(dxspv_pack_get(pack, file.bytes, file.size, NULL, &stored));
    words = dxspv_module_code(stored, &size);
    fresh_words = dxspv_module_code(fresh, &fresh_size);
    CHECK(size == fresh_size && !memcmp(words, fresh_words, size));
    CHECK(!strcmp(dxspv_module_json(stored), dxspv_module_json(fresh)));
    dxspv_module_destroy(stored);
    OK(dxspv_options_set_flag(other, DXSPV_FLAG_FLIP_Y, true));
    OK(dxspv_pack_get(pack, file.bytes, file.size, other, &stored));
    CHECK(!stored);
    dxspv_options_destroy(other);
    dxspv_module_destroy(fresh);
    dxspv_pack_destroy(pack);
    free(file.bytes);
}

static void test_packs(void)
{
    struct file file = read_file("shade.pack");
    dxspv_pack *pack;

    OK(dxspv_pack_open("shade.pack", &pack));
    check_pack(pack);
    OK(dxspv_pack_open_memory(file.bytes, file.size, &pack));
    check_pack(pack);
    FAILS(dxspv_pack_open_memory(file.bytes, file.size - 1, &pack), DXSPV_MALFORMED, "cut off");
    FAILS(dxspv_pack_open("missing.pack", &pack), DXSPV_IO, "missing.pack");
    free(file.bytes);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    test_stored_options(argv[1]);
    test_later_options();
    test_lists();
    test_binding_models();
    test_reflection();
    test_late_state();
    test_pass_through();
    test_class_linkage();
    test_idle_rules();
    test_packs();
    return 0;
}
