/* Tests dxspv.h. It runs in a folder with the assembled shaders of corpus/capi. */

#include <dxspv.h>
#include <pthread.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "check.h"

#define OK(call) CHECK((call) == DXSPV_OK)
#define FAILS(call, status, text) CHECK((call) == (status) && strstr(dxspv_last_error(), text))

enum { THREADS = 8 };

static dxspv_shader *decode(const char *path)
{
    struct file file = read_file(path);
    dxspv_shader *shader;
    uint8_t checksum[16], key[32], same_key[32];

    OK(dxspv_shader_decode(file.bytes, file.size, NULL, &shader));
    OK(dxspv_shader_checksum(shader, checksum));
    CHECK(!memcmp(checksum, file.bytes + 4, 16));
    memset(key, 0, sizeof(key));
    memset(same_key, 1, sizeof(same_key));
    OK(dxspv_shader_cache_key(shader, NULL, key));
    OK(dxspv_shader_cache_key(shader, NULL, same_key));
    CHECK(!memcmp(key, same_key, sizeof(key)));
    free(file.bytes);
    return shader;
}

static dxspv_module *translate(const dxspv_shader *shader, const dxspv_options *options)
{
    dxspv_module *module;
    OK(dxspv_shader_translate(shader, options, &module));
    return module;
}

static const dxspv_binding *find(const dxspv_module *module, uint32_t kind, uint32_t class, uint32_t index)
{
    const dxspv_binding *b;

    for (size_t i = 0; (b = dxspv_module_binding(module, i)); ++i)
        if (b->source_kind == kind && b->source.register_class == class && b->source.index == index)
            break;
    CHECK(b);
    return b;
}

static void test_errors(void)
{
    struct file file = read_file("shade.dxbc");
    dxspv_module *module = (dxspv_module *)&file;
    uint8_t before[16], after[16];
    dxspv_options *options;
    size_t size = 1;

    FAILS(dxspv_translate("text", 4, NULL, &module), DXSPV_NOT_DXBC, "no DXBC");
    CHECK(!module);
    FAILS(dxspv_translate(NULL, 4, NULL, &module), DXSPV_INVALID_ARGUMENT, "NULL");
    FAILS(dxspv_translate(file.bytes, file.size, NULL, NULL), DXSPV_INVALID_ARGUMENT, "NULL");
    FAILS(dxspv_shader_translate(NULL, NULL, &module), DXSPV_INVALID_ARGUMENT, "shader");
    FAILS(dxspv_translate(file.bytes, file.size - 4, NULL, &module), DXSPV_MALFORMED, "cut off");
    file.bytes[4] ^= 1;
    FAILS(dxspv_translate(file.bytes, file.size, NULL, &module), DXSPV_CHECKSUM, "checksum");
    CHECK(!dxspv_module_code(NULL, &size) && !size && !dxspv_module_binding(NULL, 0));
    dxspv_module_destroy(NULL);

    OK(dxspv_options_create(NULL, &options));
    OK(dxspv_options_apply_json(options, "{\"ignore_checksum\": true, \"flip_y\": true}"));
    OK(dxspv_options_fingerprint(options, before));
    FAILS(dxspv_options_set_feature(options, "shaderFloat65", false), DXSPV_INVALID_OPTIONS, "shaderFloat65");
    FAILS(dxspv_options_set_vulkan_minor_version(options, 9), DXSPV_INVALID_ARGUMENT, "1.9");
    FAILS(dxspv_options_add_binding(options, (dxspv_register){7, 0, 0}, 0, 0), DXSPV_INVALID_ARGUMENT, "class 7");
    CHECK(dxspv_options_apply_json(options, "{\"point_size\": true, \"colour\": 1}") != DXSPV_OK);
    OK(dxspv_options_fingerprint(options, after));
    CHECK(!memcmp(before, after, 16));

    /* Every change of one byte gives a module or an error, and nothing else. */
    for (size_t at = 0; at < file.size; ++at) {
        file.bytes[at] ^= 0x41;
        dxspv_status status = dxspv_translate(file.bytes, file.size, options, &module);
        CHECK(status != DXSPV_INTERNAL_ERROR && (status == DXSPV_OK) == (module != NULL));
        dxspv_module_destroy(module);
        file.bytes[at] ^= 0x41;
    }
    dxspv_options_destroy(options);
    free(file.bytes);
}

static void test_reflection(const dxspv_shader *pixel, const dxspv_shader *compute)
{
    dxspv_module *module = translate(pixel, NULL), *reflected;
    const dxspv_binding *texture = find(module, DXSPV_SOURCE_REGISTER, DXSPV_CLASS_T, 1);
    const dxspv_varying *input = dxspv_module_input(module, 0);
    dxspv_options *options;
    size_t size;

    CHECK(dxspv_module_code(module, &size)[0] == 0x07230203 && size > 20 && size % 4 == 0);
    CHECK(dxspv_module_stage(module) == VK_SHADER_STAGE_FRAGMENT_BIT && !dxspv_module_thread_group_size(module));
    CHECK(texture->set == 0 && texture->binding == 48 + 2 && texture->descriptor_count == 1);
    CHECK(texture->descriptor_type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE && !texture->static_sampler);
    CHECK(texture->image_view_type == VK_IMAGE_VIEW_TYPE_2D && !texture->multisampled);
    CHECK(input->location == 1 && input->components == 2 && input->component_type == DXSPV_TYPE_FLOAT);
    CHECK(dxspv_module_output(module, 0)->location == 0 && !dxspv_module_output(module, 1));
    CHECK(!dxspv_module_push_constant_block(module) && !dxspv_module_push_constant_block(NULL));
    OK(dxspv_shader_reflect(pixel, NULL, &reflected));
    CHECK(!dxspv_module_code(reflected, NULL) && !strcmp(dxspv_module_json(reflected), dxspv_module_json(module)));
    dxspv_module_destroy(reflected);
    dxspv_module_destroy(module);

    OK(dxspv_options_create(NULL, &options));
    OK(dxspv_options_set_vulkan_minor_version(options, 1));
    OK(dxspv_options_add_binding(options, (dxspv_register){DXSPV_CLASS_T, 0, 0}, 2, 9));
    OK(dxspv_options_add_push_constants(options, (dxspv_register){DXSPV_CLASS_B, 0, 0}, 16, 8));
    module = translate(compute, options);
    const dxspv_push_constants *constants = dxspv_module_push_constants(module, 0);
    const dxspv_binding *buffer = find(module, DXSPV_SOURCE_REGISTER, DXSPV_CLASS_T, 0);
    CHECK(dxspv_module_code(module, NULL)[1] == 0x00010300);
    CHECK(!memcmp(dxspv_module_thread_group_size(module), (uint32_t[]){2, 2, 1}, 12));
    CHECK(buffer->set == 2 && buffer->binding == 9 && buffer->descriptor_type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    CHECK(constants->offset == 16 && constants->size == 8 && constants->stage_flags == VK_SHADER_STAGE_COMPUTE_BIT);
    const dxspv_push_constant_block *block = dxspv_module_push_constant_block(module);
    CHECK(block->offset == 16 && block->size == 8 && block->stage_flags == VK_SHADER_STAGE_COMPUTE_BIT);
    dxspv_module_destroy(module);
    dxspv_options_destroy(options);
}

static bool has_location(const dxspv_module *module, uint32_t location)
{
    const dxspv_varying *output;

    for (size_t i = 0; (output = dxspv_module_output(module, i)); ++i)
        if (output->location == location)
            return true;
    return false;
}

static void test_pipeline(const dxspv_shader *pixel, const dxspv_shader *compute)
{
    dxspv_shader *vertex = decode("cover.dxbc");
    const dxspv_shader *shaders[] = {pixel, vertex, compute};
    dxspv_module *modules[3];
    dxspv_options *old;

    OK(dxspv_options_create(NULL, &old));
    OK(dxspv_options_set_vulkan_minor_version(old, 1));
    OK(dxspv_translate_pipeline(shaders, (const dxspv_options *[]){NULL, old}, 2, modules));
    CHECK(dxspv_module_stage(modules[0]) == VK_SHADER_STAGE_FRAGMENT_BIT && has_location(modules[1], 1));
    CHECK(dxspv_module_code(modules[0], NULL)[1] == 0x00010600 && dxspv_module_code(modules[1], NULL)[1] == 0x00010300);
    dxspv_module_destroy(modules[0]);
    dxspv_module_destroy(modules[1]);

    /* Without the pixel shader, nothing reads the texture coordinates. */
    OK(dxspv_translate_pipeline(shaders + 1, NULL, 1, modules));
    CHECK(dxspv_module_stage(modules[0]) == VK_SHADER_STAGE_VERTEX_BIT && !has_location(modules[0], 1));
    dxspv_module_destroy(modules[0]);

    FAILS(dxspv_translate_pipeline(shaders, NULL, 3, modules), DXSPV_INVALID_OPTIONS, "compute shader");
    CHECK(!modules[0] && !modules[1] && !modules[2]);
    FAILS(dxspv_translate_pipeline(shaders, NULL, 2, NULL), DXSPV_INVALID_ARGUMENT, "NULL");
    FAILS(dxspv_translate_pipeline(NULL, NULL, 2, modules), DXSPV_INVALID_ARGUMENT, "shaders");
    shaders[0] = NULL;
    FAILS(dxspv_translate_pipeline(shaders, NULL, 2, modules), DXSPV_INVALID_ARGUMENT, "a shader");
    dxspv_options_destroy(old);
    dxspv_shader_destroy(vertex);
}

static int64_t need_of(const dxspv_module *module, const char *name)
{
    const dxspv_limit *limit;

    for (size_t i = 0; (limit = dxspv_module_limit(module, i)); ++i)
        if (!strcmp(limit->name, name))
            return limit->value;
    return 0;
}

static void test_devices(const dxspv_shader *compute)
{
    static const char info[] = "{\"capabilities\": {\"device\": {\"properties\": {\"VkPhysicalDeviceProperties\":"
                               "{\"apiVersion\": 4194304, \"limits\": {\"maxComputeWorkGroupSize\": [2, 1, 1]}}}}}}";
    uint8_t named[16], from_json[16];
    dxspv_options *options;
    dxspv_device *device;
    dxspv_module *module;

    OK(dxspv_options_create(NULL, &options));
    OK(dxspv_device_create(VK_MAKE_API_VERSION(0, 1, 1, 7), &device));
    OK(dxspv_device_set(device, "shaderStorageImageWriteWithoutFormat", VK_TRUE));
    OK(dxspv_device_set(device, "samplerAnisotropy", VK_TRUE));
    OK(dxspv_device_set(device, "maxComputeWorkGroupInvocations", 4));
    OK(dxspv_options_set_device(options, device));
    module = translate(compute, options);
    CHECK(dxspv_module_code(module, NULL)[1] == 0x00010300);
    CHECK(need_of(module, "maxComputeWorkGroupInvocations") == 4 && need_of(module, "maxBoundDescriptorSets") == 1);
    CHECK(!need_of(module, "maxColorAttachments") && !dxspv_module_limit(NULL, 0));
    dxspv_module_destroy(module);

    OK(dxspv_device_set(device, "maxComputeWorkGroupInvocations", 3));
    OK(dxspv_options_set_device(options, device));
    FAILS(dxspv_device_set(device, NULL, 1), DXSPV_INVALID_ARGUMENT, "name");
    dxspv_device_destroy(device);
    FAILS(dxspv_shader_translate(compute, options, &module), DXSPV_LIMIT_EXCEEDED, "maxComputeWorkGroupInvocations of 4");

    OK(dxspv_device_parse(info, strlen(info), &device));
    OK(dxspv_device_set(device, "shaderStorageImageWriteWithoutFormat", VK_TRUE));
    OK(dxspv_options_set_device(options, device));
    dxspv_device_destroy(device);
    FAILS(dxspv_shader_translate(compute, options, &module), DXSPV_LIMIT_EXCEEDED, "maxComputeWorkGroupSize[1] of 2");

    OK(dxspv_device_named("radv", &device));
    OK(dxspv_options_set_device(options, device));
    dxspv_device_destroy(device);
    OK(dxspv_options_fingerprint(options, named));
    dxspv_options_destroy(options);
    OK(dxspv_options_create(NULL, &options));
    OK(dxspv_options_apply_json(options, "{\"device\": \"radv\"}"));
    OK(dxspv_options_set_vulkan_minor_version(options, 4));
    OK(dxspv_options_fingerprint(options, from_json));
    CHECK(!memcmp(named, from_json, 16));

    FAILS(dxspv_device_named("voodoo", &device), DXSPV_INVALID_OPTIONS, "voodoo");
    CHECK(dxspv_device_parse("{}", 2, &device) != DXSPV_OK && strstr(dxspv_last_error(), "vulkaninfo") && !device);
    FAILS(dxspv_device_parse(NULL, 2, &device), DXSPV_INVALID_ARGUMENT, "json");
    FAILS(dxspv_options_set_device(options, NULL), DXSPV_INVALID_ARGUMENT, "device");
    dxspv_device_destroy(NULL);
    dxspv_options_destroy(options);
}

/* Every descriptor of the module must be in the layout, with the same type, for its stage. */
static void check_fits(const dxspv_shader *shader, const dxspv_options *options, const dxspv_layout *layout, size_t count)
{
    dxspv_module *module = translate(shader, options);
    const dxspv_binding *used, *slot;
    size_t i;

    for (i = 0; (used = dxspv_module_binding(module, i)); ++i) {
        for (size_t j = 0; (slot = dxspv_layout_binding(layout, j)) && slot->binding != used->binding; ++j) {
        }
        CHECK(slot && slot->set == used->set && slot->descriptor_type == used->descriptor_type);
        CHECK(slot->source_kind == used->source_kind && slot->stage_flags & used->stage_flags);
        CHECK(slot->source.index + used->first_element == used->source.index);
        CHECK(slot->descriptor_count >= used->descriptor_count);
    }
    CHECK(i == count && dxspv_module_push_constants(module, 0)->offset == 0);
    const dxspv_push_constant_block *inner = dxspv_module_push_constant_block(module);
    const dxspv_push_constant_block *outer = dxspv_layout_push_constant_block(layout);
    CHECK(outer->stage_flags & inner->stage_flags && outer->offset <= inner->offset);
    CHECK(outer->offset + outer->size >= inner->offset + inner->size);
    dxspv_module_destroy(module);
}

static void test_root_signature(const dxspv_shader *pixel, const dxspv_shader *compute, const char *json)
{
    struct file file = read_file("signature.rts");
    dxspv_root_signature *signature, *parsed, *old;
    const dxspv_binding *last = NULL;
    dxspv_options *options;
    dxspv_layout *layout;
    size_t size;

    OK(dxspv_root_signature_decode(file.bytes, file.size, NULL, &signature));
    OK(dxspv_root_signature_parse(dxspv_root_signature_text(signature), NULL, DXSPV_ROOT_SIGNATURE_1_1, &parsed));
    CHECK(!memcmp(dxspv_root_signature_bytes(parsed, &size), file.bytes, file.size) && size == file.size);
    OK(dxspv_root_signature_convert(signature, DXSPV_ROOT_SIGNATURE_1_0, &old));
    CHECK(strstr(dxspv_root_signature_text(old), "SRV(t0, flags = DATA_VOLATILE)"));

    OK(dxspv_options_create(NULL, &options));
    OK(dxspv_options_set_root_signature(options, signature));
    OK(dxspv_options_apply_json(options, json));
    OK(dxspv_layout_create(signature, options, &layout));
    check_fits(pixel, options, layout, 2);
    check_fits(compute, options, layout, 4);
    CHECK(dxspv_layout_push_constants(layout, 0)->size == 16 && !dxspv_layout_push_constants(layout, 1));
    for (size_t i = 0; dxspv_layout_binding(layout, i); ++i)
        last = dxspv_layout_binding(layout, i);
    const dxspv_sampler *sampler = last->static_sampler;
    CHECK(last->stage_flags == VK_SHADER_STAGE_FRAGMENT_BIT && last->root_parameter == DXSPV_NONE);
    CHECK(sampler->min_filter == VK_FILTER_NEAREST && sampler->mip_lod_bias == 0.5f);
    CHECK(sampler->address_modes[1] == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE && sampler->compare_op == DXSPV_NONE);
    CHECK(sampler->border_color == VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE && !sampler->unnormalized_coordinates);

    dxspv_layout_destroy(layout);
    dxspv_options_destroy(options);
    dxspv_root_signature_destroy(old);
    dxspv_root_signature_destroy(parsed);
    dxspv_root_signature_destroy(signature);
    free(file.bytes);
    FAILS(dxspv_root_signature_parse("CBV(b0),\nCBV(b0)", NULL, DXSPV_ROOT_SIGNATURE_1_1, &parsed),
          DXSPV_MALFORMED, "line 2, column 5");
}

static void *translate_often(void *shader)
{
    dxspv_module *first = translate(shader, NULL);
    size_t size, other_size;
    const uint32_t *words = dxspv_module_code(first, &size);

    CHECK(!*dxspv_last_error());
    for (int i = 0; i < 50; ++i) {
        dxspv_module *module = translate(shader, NULL);
        const uint32_t *other = dxspv_module_code(module, &other_size);
        CHECK(size == other_size && !memcmp(words, other, size));
        dxspv_module_destroy(module);
        FAILS(dxspv_translate("", 0, NULL, &module), DXSPV_NOT_DXBC, "empty");
    }
    dxspv_module_destroy(first);
    return NULL;
}

int main(void)
{
    dxspv_shader *pixel = decode("shade.dxbc"), *compute = decode("fill.dxbc");
    pthread_t threads[THREADS];

    test_errors();
    test_reflection(pixel, compute);
    test_pipeline(pixel, compute);
    test_devices(compute);
    test_root_signature(pixel, compute, "{}");
    test_root_signature(pixel, compute, "{\"raw_resources\": \"texel\", \"raw_uavs\": \"texel\", \"counters\": \"texel\"}");
    for (int i = 0; i < THREADS; ++i)
        CHECK(!pthread_create(&threads[i], NULL, translate_often, i % 2 ? pixel : compute));
    for (int i = 0; i < THREADS; ++i)
        CHECK(!pthread_join(threads[i], NULL));
    dxspv_shader_destroy(pixel);
    dxspv_shader_destroy(compute);
    return 0;
}
