/*
 * Stands in for the original library. Its results lie in static memory, so freeing one with `free`
 * is a crash, and it refuses a call until it has been handed back all that it lent.
 */

#include "vkd3d_2.h"

static char text[] = "from the original", message[] = "a message";
static struct descriptor descriptor = {.index = 77};
static int lent;

const char *vkd3d_shader_get_version(unsigned *major, unsigned *minor)
{
    *major = 1;
    *minor = 17;
    return "vkd3d-shader 1.17";
}

const uint32_t *vkd3d_shader_get_supported_source_types(uint32_t *count)
{
    static const uint32_t types[] = {SOURCE_DXBC, SOURCE_HLSL};
    *count = 2;
    return types;
}

const uint32_t *vkd3d_shader_get_supported_target_types(uint32_t source, uint32_t *count)
{
    static const uint32_t types[] = {TARGET_SPIRV, TARGET_LISTING};
    *count = 2;
    return types;
}

int vkd3d_shader_scan(const struct compile_info *info, char **messages)
{
    struct descriptors *descriptors = info->next;

    if (lent)
        return INVALID_SHADER;
    if (descriptors && descriptors->type == DESCRIPTORS) {
        descriptors->items = &descriptor;
        descriptors->count = 1;
        ++lent;
    }
    if (messages) {
        *messages = message;
        ++lent;
    }
    return OK;
}

int vkd3d_shader_compile(const struct compile_info *info, struct code *out, char **messages)
{
    if (vkd3d_shader_scan(info, messages) != OK)
        return INVALID_SHADER;
    *out = (struct code){text, sizeof(text) - 1};
    ++lent;
    return OK;
}

void vkd3d_shader_free_shader_code(struct code *code) { lent -= code->bytes == text; }
void vkd3d_shader_free_messages(char *messages) { lent -= messages == message; }
void vkd3d_shader_free_scan_descriptor_info(struct descriptors *all) { lent -= all->items == &descriptor; }
