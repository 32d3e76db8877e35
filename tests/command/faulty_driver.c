/* A Vulkan loader that passes all on to REAL_LOADER, but crashes or hangs on a marked module. */

#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* VkShaderModuleCreateInfo */
struct module {
    int type;
    const void *next;
    uint32_t flags;
    size_t size;
    const uint32_t *words;
};

typedef void *look_up(void *, const char *);
static look_up *real_for_device;
static int (*real_create)(void *, const struct module *, const void *, void *);

static int create(void *device, const struct module *module, const void *allocator, void *out) {
    /* Drivers print too, and that must not pass for an answer. */
    printf("compiling");
    fflush(stdout);
    for (size_t at = 0; at < module->size / 4; at++) {
        if (module->words[at] == 0xdead0001) raise(SIGKILL);
        while (module->words[at] == 0xdead0002) pause();
    }
    return real_create(device, module, allocator, out);
}

static void *for_device(void *device, const char *name) {
    if (strcmp(name, "vkCreateShaderModule")) return real_for_device(device, name);
    real_create = real_for_device(device, name);
    return create;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    look_up *real = dlsym(dlopen(getenv("REAL_LOADER"), RTLD_NOW), "vkGetInstanceProcAddr");
    if (strcmp(name, "vkGetDeviceProcAddr")) return real(instance, name);
    real_for_device = real(instance, name);
    return for_device;
}
