/*
 * Tests the drop-in's newer scans, and that each shader parameter gives the module of the option
 * that it stands for. corpus/options/fixed-function.case shows what those modules do.
 *
 * It runs in a folder with the assembled shaders of corpus/capi.
 */

#include <dxspv.h>
#include <string.h>

#include "check.h"
#include "vkd3d_2.h"

enum { IMMEDIATE = 1, SPECIALIZATION = 2, BUFFER = 3 };
enum { UINT = 1, FLOAT = 2, VECTOR = 3 };
enum {
    ALPHA_FUNCTION = 2, ALPHA_REFERENCE = 3, CLIP_MASK = 5, CLIP_PLANE_0 = 6, POINT_SIZE = 14, POINT_MIN, POINT_MAX,
    POINT_SPRITE, FOG_MODE, FOG_COLOR, FOG_END, FOG_SCALE, FOG_SOURCE
};
enum { API_VERSION = 4, DENORMALS_F32 = 15, VERSION_2_0 = 20 };
enum { ANY, PRESERVE, FLUSH };

#define LIST(...) \
    {PARAMETERS, NULL, (struct parameter[]){__VA_ARGS__}, sizeof((struct parameter[]){__VA_ARGS__}) / sizeof(struct parameter)}

static struct compile_info describe(const char *path, void *chain)
{
    struct file file = read_file(path);
    return (struct compile_info){0, chain, {file.bytes, file.size}, SOURCE_DXBC, TARGET_SPIRV};
}

static void check_module(const char *path, void *chain, const char *json)
{
    struct compile_info info = describe(path, chain);
    dxspv_options *options;
    dxspv_module *module;
    const uint32_t *words;
    struct code code;
    size_t size;

    CHECK(!dxspv_options_create(NULL, &options) && !dxspv_options_apply_json(options, json));
    CHECK(!dxspv_options_apply_json(options, "{\"target\": \"vulkan1.0\", \"layout\": {\"shifted\": {\"s\": 1, \"t\": 1}},"
                                             " \"features\": [\"shaderClipDistance\", \"shaderDrawParameters\"]}"));
    CHECK(!dxspv_translate(info.source.bytes, info.source.size, options, &module));
    words = dxspv_module_code(module, &size);
    CHECK(vkd3d_shader_compile(&info, &code, NULL) == OK);
    if (code.size != size || memcmp(code.bytes, words, size)) {
        fprintf(stderr, "the drop-in's module is not that for %s\n", json);
        exit(1);
    }
}

static void test_parameters(void)
{
    struct parameters planes = LIST({CLIP_MASK, IMMEDIATE, UINT, {{0x8a}}}, {CLIP_PLANE_0, IMMEDIATE, VECTOR, .floats = {9}},
                                    {CLIP_PLANE_0 + 1, IMMEDIATE, VECTOR, .floats = {1, 2, 3, 4}},
                                    {CLIP_PLANE_0 + 3, BUFFER, VECTOR, {{1, 2, 32}}});
    struct parameters size = LIST({POINT_SIZE, SPECIALIZATION, FLOAT, {{5}}}, {POINT_MIN, IMMEDIATE, FLOAT, .floats = {2}},
                                  {POINT_MAX, IMMEDIATE, FLOAT, .floats = {8}});
    struct parameters alpha = LIST({ALPHA_FUNCTION, IMMEDIATE, UINT, {{5}}}, {ALPHA_REFERENCE, BUFFER, FLOAT, {{1, 0, 4}}},
                                   {POINT_SPRITE, IMMEDIATE, UINT, {{1}}});
    struct parameters fog = LIST({FOG_MODE, IMMEDIATE, UINT, {{3}}}, {FOG_COLOR, SPECIALIZATION, VECTOR, {{4}}},
                                 {FOG_END, IMMEDIATE, FLOAT, .floats = {2}}, {FOG_SCALE, IMMEDIATE, FLOAT, .floats = {3}},
                                 {FOG_SOURCE, IMMEDIATE, UINT, {{3}}});
    struct parameters late = LIST({ALPHA_FUNCTION, SPECIALIZATION, UINT, {{0}}});
    struct varying_map moved = {VARYING_MAP, NULL, &(struct varying_link){1, 4, 0x3}, 1};
    struct compile_info info = describe("shade.dxbc", &late);
    struct code code;

    check_module("cover.dxbc", &planes,
                 "{\"clip_planes\": [[1, 2, 3, 4], {\"buffer\": {\"set\": 1, \"binding\": 2, \"offset\": 32}}, [0, 0, 0, 0]]}");
    check_module("cover.dxbc", &size,
                 "{\"point_size_value\": {\"specialization\": 5}, \"point_size_limits\": {\"min\": 2, \"max\": 8}}");
    check_module("shade.dxbc", &alpha, "{\"point_sprites\": true, \"alpha_test\": {\"function\": \"greater\","
                                       " \"reference\": {\"buffer\": {\"set\": 1, \"binding\": 0, \"offset\": 4}}}}");
    check_module("shade.dxbc", &fog, "{\"fog\": {\"mode\": \"linear\", \"color\": {\"specialization\": 4},"
                                     " \"end\": 2, \"scale\": 3, \"register\": 2}}");
    check_module("cover.dxbc", &fog, "{\"fog_source\": {\"from\": \"position_w\", \"register\": 2}}");
    check_module("cover.dxbc", &moved, "{\"link_by_semantic\": true,"
                                       " \"next_stage\": [{\"semantic\": \"TEXCOORD1\", \"register\": 4, \"mask\": \"xy\"}]}");
    /* Nothing of one call stays for the next. */
    check_module("cover.dxbc", NULL, "{}");
    check_module("shade.dxbc", NULL, "{}");
    CHECK(vkd3d_shader_compile(&info, &code, NULL) == NOT_IMPLEMENTED);
}

/* Callers link the stages by the signatures that a scan gives, so those have the fog coordinate. */
static void test_fog_varying(void)
{
    struct parameters fog = LIST({FOG_MODE, IMMEDIATE, UINT, {{1}}}, {FOG_SOURCE, IMMEDIATE, UINT, {{2}}});
    struct signatures vertex = {SIGNATURES, &fog}, pixel = {SIGNATURES, &fog};
    struct compile_info infos[] = {describe("cover.dxbc", &vertex), describe("shade.dxbc", &pixel)};
    struct varying_link links[2];
    uint32_t count;

    CHECK(vkd3d_shader_scan(&infos[0], NULL) == OK && vkd3d_shader_scan(&infos[1], NULL) == OK);
    CHECK(pixel.inputs.count == 2 && !strcmp(pixel.inputs.items[1].semantic, "FOG"));
    vkd3d_shader_build_varying_map(&vertex.outputs, &pixel.inputs, &count, links);
    CHECK(count == 2 && links[1].output_element == 2 && vertex.outputs.count == 3 && links[1].input_register == 2);
    vkd3d_shader_free_scan_signature_info(&vertex);
    vkd3d_shader_free_scan_signature_info(&pixel);
}

static void test_scans(void)
{
    enum { FLOAT_CONTROLS = 6 };
    struct three_words modes = {DENORMALS, NULL, {9, 9, 9}}, group = {THREAD_GROUP, &modes, {9, 9, 9}};
    struct compile_option options[] = {{API_VERSION, VERSION_2_0}, {DENORMALS_F32, PRESERVE}};
    struct compile_info info = describe("fill.dxbc", &group);
    struct code code;

    CHECK(vkd3d_shader_scan(&info, NULL) == OK);
    CHECK(!memcmp(group.words, (uint32_t[]){2, 2, 1}, 12) && !memcmp(modes.words, (uint32_t[]){ANY, ANY, ANY}, 12));
    info = describe("shade.dxbc", &group);
    info.options = options;
    info.option_count = 1;
    info.target_type = TARGET_SPIRV_TEXT;
    CHECK(vkd3d_shader_compile(&info, &code, NULL) == OK && !strstr(code.bytes, "DenormFlushToZero"));
    CHECK(!memcmp(group.words, (uint32_t[]){0, 0, 0}, 12) && !memcmp(modes.words, (uint32_t[]){ANY, FLUSH, ANY}, 12));
    info.next = &(struct spirv_target){SPIRV_TARGET, .extensions = (uint32_t[]){FLOAT_CONTROLS}, .extension_count = 1};
    CHECK(vkd3d_shader_compile(&info, &code, NULL) == OK && strstr(code.bytes, "DenormFlushToZero"));
    info.option_count = 2;
    CHECK(vkd3d_shader_compile(&info, &code, NULL) == NOT_IMPLEMENTED);
}

int main(void)
{
    test_parameters();
    test_fog_varying();
    test_scans();
    return 0;
}
