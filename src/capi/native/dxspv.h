/*
 * dxspv recompiles Direct3D bytecode (DXBC, Shader Model 4.0 to 5.1) to Vulkan SPIR-V.
 * docs/embedding.md leads from the first call to a pipeline.
 *
 * Errors: a function that returns a dxspv_status leaves a message for dxspv_last_error when it
 * fails. It then sets its result to NULL and changes nothing else. NULL for a required pointer is
 * DXSPV_INVALID_ARGUMENT. No Rust panic reaches the caller.
 *
 * Options: where a function reads them, NULL stands for the defaults.
 *
 * Threads: any number of threads may use an object through a const pointer at once. Changing or
 * destroying it needs it alone. Each thread keeps its own buffers between calls.
 *
 * Memory: inputs are copied. What an accessor returns belongs to the object, and lives as long.
 * Accessors take NULL for an empty object, and give NULL for an index past the last. The destroy
 * functions take NULL.
 *
 * Later releases may add functions, statuses and kinds of source, and members at the end of the
 * structures that accessors point to. Take any status but DXSPV_OK as a failure.
 */

#ifndef DXSPV_H
#define DXSPV_H

/* tools/header writes this file from the Rust sources in src/capi/native. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct dxspv_device dxspv_device;
typedef struct dxspv_options dxspv_options;
typedef struct dxspv_shader dxspv_shader;

// An unbounded count, or a value that doesn't apply.
#define DXSPV_NONE UINT32_MAX

enum dxspv_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_OK = 0,
    DXSPV_INVALID_ARGUMENT = 1,
    // A fault of dxspv. Later calls still work.
    DXSPV_INTERNAL_ERROR = 2,
    // Also DXIL, Direct3D 9 bytecode and HLSL.
    DXSPV_NOT_DXBC = 3,
    DXSPV_CHECKSUM = 4,
    // The message has the byte, or the line and column.
    DXSPV_MALFORMED = 5,
    // Also a container without an entry point.
    DXSPV_UNSUPPORTED = 6,
    DXSPV_MISSING_FEATURE = 7,
    DXSPV_LIMIT_EXCEEDED = 8,
    // Also a register that has no binding.
    DXSPV_INVALID_OPTIONS = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_status dxspv_status;
#else
typedef uint32_t dxspv_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_source_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_SOURCE_REGISTER = 0,
    // The counter of the UAV in `source`.
    DXSPV_SOURCE_COUNTER = 1,
    // The texture in `source`, with `sampler`.
    DXSPV_SOURCE_COMBINED = 2,
    DXSPV_SOURCE_CLASS_INSTANCES = 3,
    DXSPV_SOURCE_IMMEDIATE_CONSTANTS = 4,
    // All slots of the class in `source`, for class instances to index.
    DXSPV_SOURCE_TABLE = 5,
    DXSPV_SOURCE_DESCRIPTOR_OFFSET = 6,
    DXSPV_SOURCE_RASTERIZER_SAMPLES = 7,
    // The buffer or the push constant that a `dxspv_host_value` names.
    DXSPV_SOURCE_HOST_VALUES = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_source_kind dxspv_source_kind;
#else
typedef uint32_t dxspv_source_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_register_class
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_CLASS_B = 0,
    DXSPV_CLASS_S = 1,
    DXSPV_CLASS_T = 2,
    DXSPV_CLASS_U = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_register_class dxspv_register_class;
#else
typedef uint32_t dxspv_register_class;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_component_type
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_TYPE_UINT = 1,
    DXSPV_TYPE_INT = 2,
    DXSPV_TYPE_FLOAT = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_component_type dxspv_component_type;
#else
typedef uint32_t dxspv_component_type;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_root_signature_version
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_ROOT_SIGNATURE_1_0 = 1,
    DXSPV_ROOT_SIGNATURE_1_1 = 2,
    DXSPV_ROOT_SIGNATURE_1_2 = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_root_signature_version dxspv_root_signature_version;
#else
typedef uint32_t dxspv_root_signature_version;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

typedef struct dxspv_layout dxspv_layout;

typedef struct dxspv_module dxspv_module;

typedef struct dxspv_root_signature dxspv_root_signature;

// t3 in space 1 is `{DXSPV_CLASS_T, 1, 3}`.
typedef struct dxspv_register {
    uint32_t register_class;
    uint32_t space;
    uint32_t index;
} dxspv_register;

// The members of a VkSamplerCreateInfo, with Vulkan's numbers.
typedef struct dxspv_sampler {
    uint32_t mag_filter;
    uint32_t min_filter;
    uint32_t mipmap_mode;
    uint32_t address_modes[3];
    float mip_lod_bias;
    // 0 without anisotropy.
    float max_anisotropy;
    // `DXSPV_NONE` without a comparison.
    uint32_t compare_op;
    float min_lod;
    float max_lod;
    uint32_t border_color;
    uint32_t reduction_mode;
    bool unnormalized_coordinates;
} dxspv_sampler;

// A VkDescriptorSetLayoutBinding, and what to bind there.
typedef struct dxspv_binding {
    dxspv_source_kind source_kind;
    struct dxspv_register source;
    struct dxspv_register sampler;
    uint32_t set;
    uint32_t binding;
    // A VkDescriptorType.
    uint32_t descriptor_type;
    // `DXSPV_NONE` for a runtime array.
    uint32_t descriptor_count;
    // VkShaderStageFlags.
    uint32_t stage_flags;
    // The element of the array that holds `source`.
    uint32_t first_element;
    // In a module, a VkImageViewType or `DXSPV_NONE`.
    uint32_t image_view_type;
    // In a module.
    bool multisampled;
    // In the layout of a root signature, its index or `DXSPV_NONE`.
    uint32_t root_parameter;
    // In a layout, the descriptors from the table's start or `DXSPV_NONE`.
    uint32_t table_offset;
    // In a layout, or NULL.
    const struct dxspv_sampler *static_sampler;
} dxspv_binding;

// A part of the `dxspv_push_constant_block`, and what to put there.
typedef struct dxspv_push_constants {
    dxspv_source_kind source_kind;
    struct dxspv_register source;
    // The stages that may read it. vkCmdPushConstants takes the block's instead.
    uint32_t stage_flags;
    uint32_t offset;
    uint32_t size;
    // In the layout of a root signature; else `DXSPV_NONE`.
    uint32_t root_parameter;
} dxspv_push_constants;

// The one VkPushConstantRange of a pipeline layout. A pipeline takes the stages and the bytes of
// all its modules' blocks together, and each vkCmdPushConstants takes those `stage_flags`.
typedef struct dxspv_push_constant_block {
    // VkShaderStageFlags.
    uint32_t stage_flags;
    uint32_t offset;
    uint32_t size;
} dxspv_push_constant_block;

// An input or output.
typedef struct dxspv_varying {
    const char *semantic;
    uint32_t semantic_index;
    // `DXSPV_NONE` for a built-in.
    uint32_t location;
    uint32_t first_component;
    uint32_t components;
    // A `dxspv_component_type`.
    uint32_t component_type;
} dxspv_varying;

// A limit of the device, by its name in Vulkan, and the value that it must reach.
typedef struct dxspv_limit {
    const char *name;
    int64_t value;
} dxspv_limit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The release, such as "0.1.0".
const char *dxspv_version(void);

// The message of this thread's last failure, or "". It lives until the thread's next failure.
const char *dxspv_last_error(void);

// Frees this thread's buffers and its last message. A later call makes new ones. They are also
// freed when the thread ends, and when the library is unloaded.
void dxspv_release_thread_memory(void);

// A device with this apiVersion, no features, no known limits and an unknown driver.
dxspv_status dxspv_device_create(uint32_t api_version, dxspv_device **device);

// A built-in device: "radv".
dxspv_status dxspv_device_named(const char *name, dxspv_device **device);

// Reads the bytes of a file from `vulkaninfo --json`.
dxspv_status dxspv_device_parse(const void *json, size_t size, dxspv_device **device);

void dxspv_device_destroy(dxspv_device *device);

// Sets a feature, property or limit by its name in Vulkan, such as "shaderFloat16", "driverID" or
// "maxComputeWorkGroupSize[0]". An extension takes 1. A name that dxspv has no use for is no error.
dxspv_status dxspv_device_set(dxspv_device *device, const char *name, int64_t value);

// Decodes once, to translate for each variant of the options.
dxspv_status dxspv_shader_decode(const void *dxbc,
                                 size_t size,
                                 const dxspv_options *options,
                                 dxspv_shader **shader);

void dxspv_shader_destroy(dxspv_shader *shader);

dxspv_status dxspv_shader_checksum(const dxspv_shader *shader, uint8_t checksum[16]);

// A hash of all that a module depends on: the shader, the options and this build of dxspv.
dxspv_status dxspv_shader_cache_key(const dxspv_shader *shader,
                                    const dxspv_options *options,
                                    uint8_t key[32]);

dxspv_status dxspv_shader_translate(const dxspv_shader *shader,
                                    const dxspv_options *options,
                                    struct dxspv_module **module);

// The module that translating would give, but without its words.
dxspv_status dxspv_shader_reflect(const dxspv_shader *shader,
                                  const dxspv_options *options,
                                  struct dxspv_module **module);

// Decodes and translates in one call.
dxspv_status dxspv_translate(const void *dxbc,
                             size_t size,
                             const dxspv_options *options,
                             struct dxspv_module **module);

void dxspv_module_destroy(struct dxspv_module *module);

// For VkShaderModuleCreateInfo, so `size` is in bytes.
const uint32_t *dxspv_module_code(const struct dxspv_module *module, size_t *size);

// The content for `DXSPV_SOURCE_IMMEDIATE_CONSTANTS`; `size` is in bytes.
const uint32_t *dxspv_module_immediate_constants(const struct dxspv_module *module, size_t *size);

// A VkShaderStageFlagBits.
uint32_t dxspv_module_stage(const struct dxspv_module *module);

// x, y and z of a compute shader, or NULL.
const uint32_t *dxspv_module_thread_group_size(const struct dxspv_module *module);

// Whether the pipeline must have alphaToCoverageEnable off, whatever the blend state says.
bool dxspv_module_disables_alpha_to_coverage(const struct dxspv_module *module);

// All of the reflection, as `dxspv reflect --json` prints it.
const char *dxspv_module_json(const struct dxspv_module *module);

const struct dxspv_binding *dxspv_module_binding(const struct dxspv_module *module, size_t index);

const struct dxspv_push_constants *dxspv_module_push_constants(const struct dxspv_module *module,
                                                               size_t index);

// NULL if the module reads no push constants.
const struct dxspv_push_constant_block *dxspv_module_push_constant_block(const struct dxspv_module *module);

const struct dxspv_varying *dxspv_module_input(const struct dxspv_module *module, size_t index);

const struct dxspv_varying *dxspv_module_output(const struct dxspv_module *module, size_t index);

// A device feature to enable, by its name in Vulkan.
const char *dxspv_module_feature(const struct dxspv_module *module, size_t index);

// A device extension to enable.
const char *dxspv_module_extension(const struct dxspv_module *module, size_t index);

// A limit that the module needs.
const struct dxspv_limit *dxspv_module_limit(const struct dxspv_module *module, size_t index);

// Where the module departs from Direct3D's behaviour.
const char *dxspv_module_warning(const struct dxspv_module *module, size_t index);

// A copy of `base`.
dxspv_status dxspv_options_create(const dxspv_options *base, dxspv_options **options);

void dxspv_options_destroy(dxspv_options *options);

// Sets the keys of an options file, which has every option. The functions below are shortcuts.
dxspv_status dxspv_options_apply_json(dxspv_options *options, const char *json);

// Replaces the Vulkan version, the features, the limits and the driver.
dxspv_status dxspv_options_set_device(dxspv_options *options, const dxspv_device *device);

// 0 to 4, for Vulkan 1.0 to 1.4.
dxspv_status dxspv_options_set_vulkan_minor_version(dxspv_options *options, uint32_t minor);

// By its name in Vulkan, such as "shaderFloat64". docs/devices.md says which are on by default.
dxspv_status dxspv_options_set_feature(dxspv_options *options, const char *name, bool present);

dxspv_status dxspv_options_add_binding(dxspv_options *options,
                                       struct dxspv_register source,
                                       uint32_t set,
                                       uint32_t binding);

dxspv_status dxspv_options_add_push_constants(dxspv_options *options,
                                              struct dxspv_register source,
                                              uint32_t offset,
                                              uint32_t size);

dxspv_status dxspv_options_set_root_signature(dxspv_options *options,
                                              const struct dxspv_root_signature *signature);

// With 1, a multisampled texture becomes a plain 2D image.
dxspv_status dxspv_options_set_sample_count(dxspv_options *options,
                                            struct dxspv_register texture,
                                            uint32_t count);

dxspv_status dxspv_options_set_vertex_location(dxspv_options *options,
                                               const char *semantic,
                                               uint32_t semantic_index,
                                               uint32_t location);

// Links to the outputs of the stage before.
dxspv_status dxspv_options_set_previous_stage(dxspv_options *options, const dxspv_shader *shader);

// Links to the inputs of the stage after.
dxspv_status dxspv_options_set_next_stage(dxspv_options *options, const dxspv_shader *shader);

// With the shader's checksum and `dxspv_version`, a key for caches.
dxspv_status dxspv_options_fingerprint(const dxspv_options *options, uint8_t fingerprint[16]);

// Translates the `count` shaders of one pipeline, in any order, and links them. A stage keeps only
// the code, inputs and bindings that a later one needs. `modules[i]` is that of `shaders[i]` with
// `options[i]`; `options` itself may be NULL too. Stream output, point size and the Y flip go to the
// last stage before the rasterizer, whichever options have them. A failure sets all modules to NULL.
dxspv_status dxspv_translate_pipeline(const dxspv_shader *const *shaders,
                                      const dxspv_options *const *options,
                                      size_t count,
                                      struct dxspv_module **modules);

// From a serialized root signature, or from a shader that holds one.
dxspv_status dxspv_root_signature_decode(const void *bytes,
                                         size_t size,
                                         const dxspv_options *options,
                                         struct dxspv_root_signature **signature);

// From HLSL's text. `define` names a macro in an HLSL file, or is NULL.
dxspv_status dxspv_root_signature_parse(const char *text,
                                        const char *define,
                                        uint32_t version,
                                        struct dxspv_root_signature **signature);

dxspv_status dxspv_root_signature_convert(const struct dxspv_root_signature *signature,
                                          uint32_t version,
                                          struct dxspv_root_signature **converted);

void dxspv_root_signature_destroy(struct dxspv_root_signature *signature);

const void *dxspv_root_signature_bytes(const struct dxspv_root_signature *signature, size_t *size);

const char *dxspv_root_signature_text(const struct dxspv_root_signature *signature);

// The pipeline layout for shaders that are translated with this signature and these options.
dxspv_status dxspv_layout_create(const struct dxspv_root_signature *signature,
                                 const dxspv_options *options,
                                 struct dxspv_layout **layout);

void dxspv_layout_destroy(struct dxspv_layout *layout);

const struct dxspv_binding *dxspv_layout_binding(const struct dxspv_layout *layout, size_t index);

const struct dxspv_push_constants *dxspv_layout_push_constants(const struct dxspv_layout *layout,
                                                               size_t index);

// NULL if no stage sees any push constant.
const struct dxspv_push_constant_block *dxspv_layout_push_constant_block(const struct dxspv_layout *layout);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DXSPV_H */
