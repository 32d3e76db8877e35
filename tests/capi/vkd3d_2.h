/* The part of libvkd3d-shader 2.0's binary interface that the tests use. Debian's header is of 1.2. */

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

enum { OK = 0, INVALID_ARGUMENT = -3, INVALID_SHADER = -4, NOT_IMPLEMENTED = -5 };
enum { SOURCE_DXBC = 1, SOURCE_HLSL = 2 };
enum { TARGET_SPIRV = 1, TARGET_SPIRV_TEXT = 2, TARGET_LISTING = 3, TARGET_GLSL = 6 };
enum { DESCRIPTORS = 2, SPIRV_TARGET = 4, SIGNATURES = 9, VARYING_MAP = 10, PARAMETERS = 12, THREAD_GROUP = 14, DENORMALS = 16 };

#define LINK uint32_t type; void *next

struct code { const void *bytes; size_t size; };
struct compile_option { uint32_t name, value; };
struct compile_info {
    LINK;
    struct code source;
    uint32_t source_type, target_type;
    const struct compile_option *options;
    uint32_t option_count, log_level;
    const char *source_name;
};
struct spirv_target {
    LINK;
    const char *entry_point;
    uint32_t environment;
    const uint32_t *extensions;
    uint32_t extension_count;
    const void *parameters;
    uint32_t parameter_count;
    uint8_t dual_source_blending;
    const uint32_t *swizzles;
    uint32_t swizzle_count;
};
struct parameter { uint32_t name, source, data_type; union { uint32_t words[4]; float floats[4]; void *alignment; }; };
struct parameters { LINK; const struct parameter *items; uint32_t count; };
struct varying_link { uint32_t output_element, input_register, input_mask; };
struct varying_map { LINK; const struct varying_link *items; uint32_t count; };
struct descriptor { uint32_t class, space, index, dimension, data_type, flags, count; };
struct descriptors { LINK; struct descriptor *items; uint32_t count; };
struct element { const char *semantic; uint32_t index, stream, system_value, type, reg, mask, used_mask, precision; };
struct signature { struct element *items; uint32_t count; };
struct signatures { LINK; struct signature inputs, outputs, patch_constants; };
struct three_words { LINK; uint32_t words[3]; };

const char *vkd3d_shader_get_version(unsigned *major, unsigned *minor);
int vkd3d_shader_compile(const struct compile_info *, struct code *, char **messages);
int vkd3d_shader_scan(const struct compile_info *, char **messages);
void vkd3d_shader_free_shader_code(struct code *);
void vkd3d_shader_free_messages(char *);
void vkd3d_shader_free_scan_descriptor_info(struct descriptors *);
void vkd3d_shader_free_scan_signature_info(struct signatures *);
void vkd3d_shader_build_varying_map(const struct signature *outputs, const struct signature *inputs,
                                    uint32_t *count, struct varying_link *);
void vkd3d_shader_set_log_callback(void (*)(const char *, va_list));
