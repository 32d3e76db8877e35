/*
 * Tests what the drop-in leaves to the original library.
 *
 * Usage: forwarding [--alone], in a folder with shade.dxbc. Without the flag, stand_in.c must lie
 * where the drop-in looks for the original.
 */

#include <string.h>

#include "check.h"
#include "vkd3d_2.h"

static char logged[1024];
static int lines;

static void remember(const char *format, va_list arguments)
{
    vsnprintf(logged, sizeof(logged), format, arguments);
    ++lines;
}

static void check_forwarded(struct compile_info info)
{
    struct descriptors descriptors = {DESCRIPTORS, info.next};
    struct code code;
    char *messages;

    info.next = &descriptors;
    CHECK(vkd3d_shader_compile(&info, &code, &messages) == OK);
    CHECK(!strcmp(code.bytes, "from the original") && code.size == 17 && !strcmp(messages, "a message"));
    CHECK(descriptors.count == 1 && descriptors.items->index == 77);
    vkd3d_shader_free_scan_descriptor_info(&descriptors);
    vkd3d_shader_free_messages(messages);
    free((void *)code.bytes); /* As vkd3d's blobs do. */
}

int main(int argc, char **argv)
{
    enum { OPENGL = 1, LATER_STRUCTURE = 17, LOG_ERRORS = 1 };
    struct file file = read_file("shade.dxbc");
    const struct compile_info dxbc = {0, NULL, {file.bytes, file.size}, SOURCE_DXBC, TARGET_SPIRV};
    struct compile_info hlsl = dxbc, listing = dxbc, glsl = dxbc, opengl = dxbc, later = dxbc;
    unsigned major, minor;
    struct code code;
    char *messages;

    hlsl.source_type = SOURCE_HLSL;
    listing.target_type = TARGET_LISTING;
    glsl.target_type = TARGET_GLSL;
    opengl.next = &(struct spirv_target){SPIRV_TARGET, .environment = OPENGL};
    later.next = &(struct three_words){LATER_STRUCTURE};
    vkd3d_shader_set_log_callback(remember);
    CHECK(vkd3d_shader_compile(&dxbc, &code, NULL) == OK && *(const uint32_t *)code.bytes == 0x07230203);
    vkd3d_shader_free_shader_code(&code);

    if (argc == 1) {
        CHECK(strstr(vkd3d_shader_get_version(&major, &minor), "vkd3d-shader 1.17 (dxspv ") && minor == 17);
        check_forwarded(hlsl);
        check_forwarded(listing);
        check_forwarded(glsl);
        check_forwarded(opengl);
        check_forwarded(later);
        CHECK(vkd3d_shader_scan(&hlsl, NULL) == OK && !lines);
        return 0;
    }
    CHECK(strstr(vkd3d_shader_get_version(&major, &minor), "vkd3d-shader 2.0 (dxspv ") && major == 2 && !minor);
    CHECK(vkd3d_shader_compile(&listing, &code, NULL) == OK && strstr(code.bytes, "dcl_temps 1") && !lines);
    vkd3d_shader_free_shader_code(&code);
    hlsl.log_level = LOG_ERRORS;
    CHECK(vkd3d_shader_compile(&hlsl, &code, &messages) == INVALID_ARGUMENT && strstr(messages, "is missing"));
    vkd3d_shader_free_messages(messages);
    CHECK(vkd3d_shader_compile(&glsl, &code, NULL) == INVALID_ARGUMENT);
    CHECK(vkd3d_shader_compile(&opengl, &code, NULL) == NOT_IMPLEMENTED);
    CHECK(vkd3d_shader_scan(&later, NULL) == NOT_IMPLEMENTED);
    CHECK(lines == 1 && strstr(logged, ".original.") && strstr(logged, "is missing"));
    return 0;
}
