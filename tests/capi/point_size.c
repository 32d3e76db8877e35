/*
 * Checks that the first container compiles, and prints whether each other one's module writes a point
 * size, without and with stream output. The original and the drop-in must print the same.
 */

#include <string.h>
#include <vkd3d_shader.h>

#include "check.h"

static const char *point_size(struct file file, const void *next)
{
    enum { DECORATE = 71, BUILT_IN = 11, POINT_SIZE = 1 };
    struct vkd3d_shader_compile_info info = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
        .next = next,
        .source = {file.bytes, file.size},
        .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
        .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
    };
    struct vkd3d_shader_code module;
    const char *answer = "no point size";

    if (vkd3d_shader_compile(&info, &module, NULL) != VKD3D_OK)
        return "refused";
    const unsigned *word = module.code, *end = word + module.size / 4;
    for (word += 5; word < end; word += *word >> 16)
        if ((*word & 0xffff) == DECORATE && word[2] == BUILT_IN && word[3] == POINT_SIZE)
            answer = "point size";
    vkd3d_shader_free_shader_code(&module);
    return answer;
}

int main(int argc, char **argv)
{
    const struct vkd3d_shader_transform_feedback_element position = {0, "SV_Position", 0, 0, 4, 0};
    const struct vkd3d_shader_transform_feedback_info feedback = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_TRANSFORM_FEEDBACK_INFO,
        .elements = &position,
        .element_count = 1,
    };
    const struct vkd3d_shader_interface_info interface = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_INTERFACE_INFO,
        .next = &feedback,
    };

    CHECK(argc > 1 && strcmp(point_size(read_file(argv[1]), NULL), "refused"));
    for (int i = 2; i < argc; ++i) {
        struct file file = read_file(argv[i]);

        printf("%s: %s; captured: %s\n", argv[i], point_size(file, NULL), point_size(file, &interface));
        free(file.bytes);
    }
    return 0;
}
