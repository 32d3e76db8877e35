/*
 * Prints the size and a hash of what both libraries make of each shader, to compare two systems.
 *
 * Usage: modules FOLDER
 */

#include <dirent.h>
#include <dxspv.h>
#include <string.h>

#include "check.h"
#include "vkd3d_2.h"

static void print(int status, const void *bytes, size_t size)
{
    uint32_t hash = 2166136261; /* FNV-1a. */

    for (size_t i = 0; i < size; ++i)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 16777619;
    printf(" %d:%lu:%08x", status, (unsigned long)size, (unsigned)hash);
}

static void translate(struct file file, const dxspv_options *options)
{
    dxspv_module *module;
    dxspv_status status = dxspv_translate(file.bytes, file.size, options, &module);
    const char *text = module ? dxspv_module_json(module) : dxspv_last_error();
    size_t size;
    const uint32_t *words = dxspv_module_code(module, &size);

    print(status, words, size);
    print(status, text, strlen(text));
    dxspv_module_destroy(module);
}

int main(int argc, char **argv)
{
    DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
    dxspv_options *radv;
    dxspv_device *device;

    CHECK(folder && !dxspv_device_named("radv", &device));
    CHECK(!dxspv_options_create(NULL, &radv) && !dxspv_options_set_device(radv, device));
    for (struct dirent *entry; (entry = readdir(folder));) {
        struct compile_info info = {.source_type = SOURCE_DXBC, .target_type = TARGET_SPIRV};
        struct code code;
        struct file file;
        char path[1024];
        int status;

        if (!strstr(entry->d_name, ".dxbc"))
            continue;
        snprintf(path, sizeof(path), "%s/%s", argv[1], entry->d_name);
        file = read_file(path);
        printf("%s", entry->d_name);
        translate(file, NULL);
        translate(file, radv);
        info.source = (struct code){file.bytes, file.size};
        status = vkd3d_shader_compile(&info, &code, NULL);
        print(status, code.bytes, code.size);
        printf("\n");
        vkd3d_shader_free_shader_code(&code);
        free(file.bytes);
    }
    return 0;
}
