/*
 * Translates one shader, and prints what its pipeline layout needs.
 *
 *     tools/build-capi
 *     cc examples/c/translate.c $(PKG_CONFIG_PATH=target/capi pkg-config --cflags --libs dxspv) -o translate
 *     LD_LIBRARY_PATH=target/capi ./translate shader.cso shader.spv ["ROOT SIGNATURE"]
 */

#include <dxspv.h>
#include <stdio.h>
#include <stdlib.h>

static void check(dxspv_status status)
{
    if (status != DXSPV_OK) {
        fprintf(stderr, "error: %s\n", dxspv_last_error());
        exit(1);
    }
}

static void check_file(int succeeded, const char *path)
{
    if (!succeeded) {
        perror(path);
        exit(1);
    }
}

static void print_interface(const dxspv_module *module)
{
    const dxspv_push_constant_block *block = dxspv_module_push_constant_block(module);
    const dxspv_push_constants *part;
    const dxspv_binding *b;
    const char *name;

    for (size_t i = 0; (b = dxspv_module_binding(module, i)); ++i)
        printf("%c%u%s: set %u, binding %u, VkDescriptorType %u\n", "bstu"[b->source.register_class],
               b->source.index, b->source_kind == DXSPV_SOURCE_COUNTER ? " counter" : "", b->set,
               b->binding, b->descriptor_type);
    if (block)
        printf("VkPushConstantRange: %u bytes at %u\n", block->size, block->offset);
    for (size_t i = 0; (part = dxspv_module_push_constants(module, i)); ++i)
        printf("push constants: %u bytes at %u\n", part->size, part->offset);
    for (size_t i = 0; (name = dxspv_module_feature(module, i)); ++i)
        printf("feature: %s\n", name);
    for (size_t i = 0; (name = dxspv_module_extension(module, i)); ++i)
        printf("extension: %s\n", name);
}

int main(int argc, char **argv)
{
    static char dxbc[1 << 24];
    dxspv_options *options;
    dxspv_module *module;
    const uint32_t *words;
    size_t size;
    FILE *file;

    if (argc != 3 && argc != 4) {
        fprintf(stderr, "usage: %s IN OUT [ROOT_SIGNATURE_TEXT]\n", argv[0]);
        return 2;
    }
    check_file((file = fopen(argv[1], "rb")) != NULL, argv[1]);
    size = fread(dxbc, 1, sizeof(dxbc), file);
    fclose(file);

    check(dxspv_options_create(NULL, &options));
    check(dxspv_options_set_vulkan_minor_version(options, 2));
    if (argc == 4) {
        dxspv_root_signature *signature;

        check(dxspv_root_signature_parse(argv[3], NULL, DXSPV_ROOT_SIGNATURE_1_1, &signature));
        check(dxspv_options_set_root_signature(options, signature));
        dxspv_root_signature_destroy(signature);
    }
    check(dxspv_translate(dxbc, size, options, &module));
    print_interface(module);

    words = dxspv_module_code(module, &size);
    check_file((file = fopen(argv[2], "wb")) != NULL, argv[2]);
    check_file(fwrite(words, 1, size, file) == size && !fclose(file), argv[2]);
    dxspv_module_destroy(module);
    dxspv_options_destroy(options);
    return 0;
}
