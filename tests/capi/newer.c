/*
 * Tests the functions of the drop-in that Debian's header is too old to declare.
 *
 * Usage: newer [REASON], where REASON is why HLSL can't go to the original library.
 */

#include <stdarg.h>
#include <string.h>
#include <vkd3d_shader.h>

#include "check.h"

struct section {
    char tag[4];
    struct vkd3d_shader_code data;
};

struct parts {
    char tag[4], checksum[16];
    unsigned version;
    size_t size, count;
    struct section *sections;
};

int vkd3d_shader_parse_dxbc(const struct vkd3d_shader_code *, uint32_t flags, struct parts *, char **);
int vkd3d_shader_serialize_dxbc(size_t, const struct section *, struct vkd3d_shader_code *, char **);
void vkd3d_shader_free_dxbc(struct parts *);
void vkd3d_shader_set_log_callback(void (*)(const char *, va_list));

static char logged[1024];

static void remember(const char *format, va_list arguments)
{
    vsnprintf(logged, sizeof(logged), format, arguments);
}

int main(int argc, char **argv)
{
    enum { SOURCE_HLSL = 2, IGNORE_CHECKSUM = 1 };
    struct file file = read_file("shade.dxbc");
    struct vkd3d_shader_compile_info info = {.source = {file.bytes, file.size},
                                             .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
                                             .target_type = VKD3D_SHADER_TARGET_SPIRV_TEXT,
                                             .source_name = "100%s"};
    struct vkd3d_shader_code code;
    struct parts parts;

    CHECK(vkd3d_shader_compile(&info, &code, NULL) == VKD3D_OK && strstr(code.code, "OpEntryPoint Fragment"));
    vkd3d_shader_free_shader_code(&code);

    CHECK(vkd3d_shader_parse_dxbc(&info.source, 0, &parts, NULL) == VKD3D_OK);
    CHECK(parts.size == file.size && !memcmp(parts.checksum, file.bytes + 4, 16));
    CHECK(vkd3d_shader_serialize_dxbc(parts.count, parts.sections, &code, NULL) == VKD3D_OK);
    CHECK(code.size == file.size && !memcmp(code.code, file.bytes, file.size));
    vkd3d_shader_free_dxbc(&parts);
    free((void *)code.code); /* As vkd3d's blobs do. */

    file.bytes[4] ^= 1;
    CHECK(vkd3d_shader_parse_dxbc(&info.source, 0, &parts, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(vkd3d_shader_parse_dxbc(&info.source, IGNORE_CHECKSUM, &parts, NULL) == VKD3D_OK);
    vkd3d_shader_free_dxbc(&parts);

    /* DXBC stays with dxspv even when it fails. */
    vkd3d_shader_set_log_callback(remember);
    CHECK(vkd3d_shader_compile(&info, &code, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(strstr(logged, "dxspv: 100%s: ") && strstr(logged, "checksum"));

    /* Version 1.2 refuses HLSL too, but not in dxspv's words. */
    *logged = 0;
    info.source_type = (enum vkd3d_shader_source_type)SOURCE_HLSL;
    CHECK(vkd3d_shader_compile(&info, &code, NULL) == VKD3D_ERROR_INVALID_ARGUMENT);
    CHECK(argc > 1 ? strstr(logged, argv[1]) != NULL : !*logged);
    return 0;
}
