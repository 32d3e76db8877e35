/*
 * Prints what libvkd3d-shader says of each container: its root signature, parsed, converted and
 * serialized again. With --scan, also its descriptors, inputs and module, and the codes for damaged
 * copies. The original and the drop-in must print the same.
 */

#include <string.h>
#include <vkd3d_shader.h>

#include "check.h"

static void print_words(const char *name, const void *data, size_t size)
{
    const unsigned *word = data;

    printf("  %s", name);
    for (size_t i = 0; i < size / 4; ++i)
        printf(" %x", word[i]);
    putchar('\n');
}

/* The two versions have the same members, of types that differ. */
#define PRINT_DESCRIPTION(desc)                                                               \
    printf("  flags %x\n", desc.flags);                                                       \
    for (unsigned i = 0; i < desc.parameter_count; ++i) {                                     \
        __typeof__(desc.parameters) p = &desc.parameters[i];                                  \
        printf("  parameter %u, visibility %u\n", p->parameter_type, p->shader_visibility);   \
        if (p->parameter_type == VKD3D_SHADER_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE)           \
            print_words("ranges", p->u.descriptor_table.descriptor_ranges,                    \
                        p->u.descriptor_table.descriptor_range_count                          \
                            * sizeof(*p->u.descriptor_table.descriptor_ranges));              \
        else if (p->parameter_type == VKD3D_SHADER_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS)       \
            print_words("constants", &p->u.constants, sizeof(p->u.constants));                \
        else                                                                                  \
            print_words("descriptor", &p->u.descriptor, sizeof(p->u.descriptor));             \
    }                                                                                         \
    print_words("samplers", desc.static_samplers, desc.static_sampler_count * sizeof(*desc.static_samplers))

static void print_root_signature(const struct vkd3d_shader_versioned_root_signature_desc *root)
{
    struct vkd3d_shader_code code;

    if (root->version == VKD3D_SHADER_ROOT_SIGNATURE_VERSION_1_0) {
        PRINT_DESCRIPTION(root->u.v_1_0);
    } else {
        PRINT_DESCRIPTION(root->u.v_1_1);
    }
    CHECK(vkd3d_shader_serialize_root_signature(root, &code, NULL) == VKD3D_OK);
    print_words("serialized", code.code, code.size);
    vkd3d_shader_free_shader_code(&code);
}

static void describe_root_signature(const struct vkd3d_shader_code *code)
{
    struct vkd3d_shader_versioned_root_signature_desc root, other;

    if (vkd3d_shader_parse_root_signature(code, &root, NULL) != VKD3D_OK || !root.version)
        return;
    printf("  root signature %u\n", root.version);
    print_root_signature(&root);
    CHECK(vkd3d_shader_convert_root_signature(&other, root.version, &root) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(vkd3d_shader_convert_root_signature(&other, 3 - root.version, &root) == VKD3D_OK);
    print_root_signature(&other);
    vkd3d_shader_free_root_signature(&other);
    vkd3d_shader_free_root_signature(&root);
}

/* What a runtime relies on when it names nothing: version, extensions, bindings and image types. */
static void describe_module(const struct vkd3d_shader_code *module)
{
    enum { EXTENSION = 10, TYPE_IMAGE = 25, DECORATE = 71, BINDING = 33 };
    const unsigned *word = module->code, *end = word + module->size / 4;
    unsigned bindings = 0, dimensions[3] = {0};

    printf("  SPIR-V %x\n", word[1]);
    for (word += 5; word < end; word += *word >> 16) {
        if ((*word & 0xffff) == EXTENSION)
            printf("  %s\n", (const char *)(word + 1));
        else if ((*word & 0xffff) == DECORATE && word[2] == BINDING)
            bindings |= 1u << word[3];
        else if ((*word & 0xffff) == TYPE_IMAGE)
            dimensions[word[7]] |= 1u << word[3];
    }
    printf("  bindings %x, sampled dimensions %x, storage dimensions %x\n", bindings, dimensions[1], dimensions[2]);
}

static void describe_shader(struct file file)
{
    struct vkd3d_shader_scan_descriptor_info found = {.type = VKD3D_SHADER_STRUCTURE_TYPE_SCAN_DESCRIPTOR_INFO};
    struct vkd3d_shader_compile_info info = {.next = &found,
                                             .source = {file.bytes, file.size},
                                             .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
                                             .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
                                             .log_level = VKD3D_SHADER_LOG_ERROR};
    struct vkd3d_shader_signature inputs;
    struct vkd3d_shader_code module;
    char *messages;

    CHECK(vkd3d_shader_scan(&info, NULL) == VKD3D_OK);
    print_words("descriptors", found.descriptors, found.descriptor_count * sizeof(*found.descriptors));
    vkd3d_shader_free_scan_descriptor_info(&found);

    CHECK(vkd3d_shader_parse_input_signature(&info.source, &inputs, NULL) == VKD3D_OK);
    for (struct vkd3d_shader_signature_element *e = inputs.elements; e < inputs.elements + inputs.element_count; ++e) {
        print_words(e->semantic_name, &e->semantic_index, 8 * sizeof(unsigned));
        CHECK(vkd3d_shader_find_signature_element(&inputs, e->semantic_name, e->semantic_index, 0) == e);
    }
    vkd3d_shader_free_shader_signature(&inputs);

    info.next = NULL;
    CHECK(vkd3d_shader_compile(&info, &module, NULL) == VKD3D_OK);
    describe_module(&module);
    vkd3d_shader_free_shader_code(&module);

    file.bytes[file.size - 1] ^= 1;
    printf("  wrong checksum: %d\n", vkd3d_shader_compile(&info, &module, &messages));
    CHECK(messages && strstr(messages, "checksum"));
    vkd3d_shader_free_messages(messages);
    info.source.size = 16;
    printf("  cut off: %d\n", vkd3d_shader_compile(&info, &module, NULL));
}

int main(int argc, char **argv)
{
    int scan = argc > 1 && !strcmp(argv[1], "--scan");

    for (int i = 1 + scan; i < argc; ++i) {
        struct file file = read_file(argv[i]);

        puts(argv[i]);
        describe_root_signature(&(struct vkd3d_shader_code){file.bytes, file.size});
        if (scan)
            describe_shader(file);
        free(file.bytes);
    }
    return 0;
}
