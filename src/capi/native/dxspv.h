/*
 * dxspv recompiles Direct3D bytecode (DXBC, Shader Model 4.0 to 5.1) to Vulkan SPIR-V.
 * docs/c-interface.md leads from the first call to a pipeline.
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
 * structures that accessors point to. Those that a caller fills never change.
 * Take any status but DXSPV_OK as a failure.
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
    // A pack can't be read.
    DXSPV_IO = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_status dxspv_status;
#else
typedef uint32_t dxspv_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The one way in which a shader changes a UAV. Take any number that you don't know as the first.
enum dxspv_commuting_write
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_COMMUTING_NONE = 0,
    DXSPV_COMMUTING_ADD = 1,
    DXSPV_COMMUTING_AND = 2,
    DXSPV_COMMUTING_OR = 3,
    DXSPV_COMMUTING_XOR = 4,
    DXSPV_COMMUTING_SIGNED_MIN = 5,
    DXSPV_COMMUTING_SIGNED_MAX = 6,
    DXSPV_COMMUTING_UNSIGNED_MIN = 7,
    DXSPV_COMMUTING_UNSIGNED_MAX = 8,
    DXSPV_COMMUTING_STORE = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_commuting_write dxspv_commuting_write;
#else
typedef uint32_t dxspv_commuting_write;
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
    DXSPV_SOURCE_ADDRESS_TABLE = 9,
    DXSPV_SOURCE_OFFSET_TABLE = 10,
    // The uniform buffer that stands for the push constants.
    DXSPV_SOURCE_PUSHED_VALUES = 11,
    // The device address of the buffer in `source`.
    DXSPV_SOURCE_ADDRESS = 12,
    // The device address of the counter of the UAV in `source`.
    DXSPV_SOURCE_COUNTER_ADDRESS = 13,
    DXSPV_SOURCE_HEAP_SIZE = 14,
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

// The options that are on or off. All start off.
enum dxspv_flag
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_FLAG_IGNORE_CHECKSUM = 0,
    DXSPV_FLAG_DEBUG_NAMES = 1,
    DXSPV_FLAG_COMBINED_SAMPLERS = 2,
    // These three take R32_UINT texel buffers instead of storage buffers.
    DXSPV_FLAG_TEXEL_RAW_RESOURCES = 3,
    DXSPV_FLAG_TEXEL_RAW_UAVS = 4,
    DXSPV_FLAG_TEXEL_COUNTERS = 5,
    DXSPV_FLAG_DUAL_SOURCE_BLENDING = 6,
    // Writes a point size of 1.
    DXSPV_FLAG_POINT_SIZE = 7,
    DXSPV_FLAG_FLIP_Y = 8,
    DXSPV_FLAG_POINT_SPRITES = 9,
    DXSPV_FLAG_LINK_BY_SEMANTIC = 10,
    DXSPV_FLAG_FORCED_SAMPLE_SHADING = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_flag dxspv_flag;
#else
typedef uint32_t dxspv_flag;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_layout_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Set = space, and binding = 48 * register + 8 * stage + kind.
    DXSPV_LAYOUT_PER_STAGE = 0,
    // Set = space, and binding = register + the shift of its class.
    DXSPV_LAYOUT_SHIFTED = 1,
    DXSPV_LAYOUT_RULES_ONLY = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_layout_kind dxspv_layout_kind;
#else
typedef uint32_t dxspv_layout_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_view_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_VIEW_ANY = 0,
    DXSPV_VIEW_BUFFER = 1,
    DXSPV_VIEW_IMAGE = 2,
    DXSPV_VIEW_TEXEL_BUFFER = 3,
    DXSPV_VIEW_STORAGE_BUFFER = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_view_kind dxspv_view_kind;
#else
typedef uint32_t dxspv_view_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_host_value_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_VALUE_CONSTANT = 0,
    DXSPV_VALUE_SPECIALIZATION = 1,
    DXSPV_VALUE_PUSH_CONSTANT = 2,
    DXSPV_VALUE_BUFFER = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_host_value_kind dxspv_host_value_kind;
#else
typedef uint32_t dxspv_host_value_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The numbers are Direct3D's.
enum dxspv_comparison
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_COMPARISON_NEVER = 1,
    DXSPV_COMPARISON_LESS = 2,
    DXSPV_COMPARISON_EQUAL = 3,
    DXSPV_COMPARISON_LESS_EQUAL = 4,
    DXSPV_COMPARISON_GREATER = 5,
    DXSPV_COMPARISON_NOT_EQUAL = 6,
    DXSPV_COMPARISON_GREATER_EQUAL = 7,
    DXSPV_COMPARISON_ALWAYS = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_comparison dxspv_comparison;
#else
typedef uint32_t dxspv_comparison;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_fog_mode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_FOG_EXP = 1,
    DXSPV_FOG_EXP2 = 2,
    DXSPV_FOG_LINEAR = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_fog_mode dxspv_fog_mode;
#else
typedef uint32_t dxspv_fog_mode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum dxspv_fog_source
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_FOG_FROM_OUTPUT = 0,
    DXSPV_FOG_FROM_SPECULAR_ALPHA = 1,
    DXSPV_FOG_FROM_POSITION_Z = 2,
    DXSPV_FOG_FROM_POSITION_W = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_fog_source dxspv_fog_source;
#else
typedef uint32_t dxspv_fog_source;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a t# or u# is declared as.
enum dxspv_dimension
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_DIMENSION_BUFFER = 1,
    DXSPV_DIMENSION_TEXTURE_1D = 2,
    DXSPV_DIMENSION_TEXTURE_2D = 3,
    DXSPV_DIMENSION_TEXTURE_2D_MS = 4,
    DXSPV_DIMENSION_TEXTURE_3D = 5,
    DXSPV_DIMENSION_TEXTURE_CUBE = 6,
    DXSPV_DIMENSION_TEXTURE_1D_ARRAY = 7,
    DXSPV_DIMENSION_TEXTURE_2D_ARRAY = 8,
    DXSPV_DIMENSION_TEXTURE_2D_MS_ARRAY = 9,
    DXSPV_DIMENSION_TEXTURE_CUBE_ARRAY = 10,
    DXSPV_DIMENSION_RAW_BUFFER = 11,
    DXSPV_DIMENSION_STRUCTURED_BUFFER = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_dimension dxspv_dimension;
#else
typedef uint32_t dxspv_dimension;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The ways in which a shader uses a binding.
enum dxspv_use
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    DXSPV_USE_READ = 1,
    DXSPV_USE_WRITE = 2,
    DXSPV_USE_ATOMIC = 4,
    DXSPV_USE_SAMPLE = 8,
    DXSPV_USE_COMPARE = 16,
    DXSPV_USE_QUERY = 32,
    DXSPV_USE_COUNTER = 64,
    DXSPV_USE_FEEDBACK = 128,
    DXSPV_USE_DYNAMIC_INDEX = 256,
    DXSPV_USE_NON_UNIFORM_INDEX = 512,
    DXSPV_USE_PRECISE = 1024,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum dxspv_use dxspv_use;
#else
typedef uint32_t dxspv_use;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

typedef struct dxspv_constant_buffers dxspv_constant_buffers;

typedef struct dxspv_layout dxspv_layout;

typedef struct dxspv_class_linkage dxspv_class_linkage;

typedef struct dxspv_module dxspv_module;

typedef struct dxspv_pack dxspv_pack;

typedef struct dxspv_root_signature dxspv_root_signature;

// A class, with the vectors of a constant buffer and the slots that each of its instances takes.
typedef struct dxspv_class {
    const char *name;
    uint32_t vectors;
    uint32_t textures;
    uint32_t samplers;
} dxspv_class;

// An instance that the source declares, or an array of them. A place that it lacks is `DXSPV_NONE`.
typedef struct dxspv_class_variable {
    const char *name;
    // For dxspv_class_linkage_class.
    size_t class_index;
    uint32_t elements;
    uint32_t constant_buffer;
    // In vectors.
    uint32_t offset;
    uint32_t first_texture;
    uint32_t first_sampler;
} dxspv_class_variable;

// A variable of an interface type. An array takes one slot for each element.
typedef struct dxspv_interface {
    // NULL if the shader's reflection data was stripped.
    const char *name;
    uint32_t first_slot;
    uint32_t slot_count;
} dxspv_interface;

// The class instance in one interface slot.
typedef struct dxspv_class_instance {
    // The number of its class's ft#.
    uint32_t function_table;
    // Where its data starts: a slot, and an offset in vectors.
    uint32_t constant_buffer;
    uint32_t offset;
    uint32_t first_texture;
    uint32_t first_sampler;
} dxspv_class_instance;

// t3 in space 1 is `{DXSPV_CLASS_T, 1, 3}`.
typedef struct dxspv_register {
    uint32_t register_class;
    uint32_t space;
    uint32_t index;
} dxspv_register;

// A constant buffer, a texture buffer, or the element of a structured buffer.
typedef struct dxspv_constant_buffer {
    const char *name;
    // A D3D_CBUFFER_TYPE.
    uint32_t kind;
    uint32_t size;
    // Whether a resource has the same name. `bound_at` is then its register.
    bool is_bound;
    struct dxspv_register bound_at;
    // Its variables are this many from this index of dxspv_constant_buffers_member.
    size_t first_member;
    size_t member_count;
} dxspv_constant_buffer;

// A variable of a buffer, or a member of a structure.
typedef struct dxspv_member {
    const char *name;
    // As "float4x4", or the name of a structure.
    const char *type_name;
    // In bytes, from the start of its buffer or structure.
    uint32_t offset;
    // `DXSPV_NONE` for a member of a structure.
    uint32_t size;
    // A D3D_SHADER_VARIABLE_CLASS.
    uint32_t variable_class;
    // A D3D_SHADER_VARIABLE_TYPE.
    uint32_t base_type;
    uint32_t rows;
    uint32_t columns;
    // 0 is no array.
    uint32_t elements;
    bool is_used;
    // `size` bytes, or NULL.
    const void *default_value;
    // A structure's members, as in dxspv_constant_buffer.
    size_t first_member;
    size_t member_count;
} dxspv_member;

// How a number reaches the shader.
typedef struct dxspv_host_value {
    // A `dxspv_host_value_kind`.
    uint32_t kind;
    // A constant's bits, a specialization constant's id, or an offset in bytes.
    uint32_t value;
    // For `DXSPV_VALUE_BUFFER`.
    uint32_t set;
    uint32_t binding;
} dxspv_host_value;

// An element of a neighbouring stage's signature.
typedef struct dxspv_signature_element {
    const char *semantic;
    uint32_t semantic_index;
    // `DXSPV_NONE` if it has a register of its own.
    uint32_t register_index;
    // Bit 0 is x.
    uint32_t mask;
    // A `dxspv_component_type`.
    uint32_t component_type;
    // A D3D_NAME, or 0.
    uint32_t system_value;
    uint32_t stream;
} dxspv_signature_element;

// What concerns a stage as a whole. A member that doesn't apply is 0.
typedef struct dxspv_stage_info {
    uint32_t shader_model_major;
    uint32_t shader_model_minor;
    uint32_t vulkan_minor_version;
    uint32_t shared_memory_bytes;
    // A D3D_PRIMITIVE.
    uint32_t input_primitive;
    // A D3D_PRIMITIVE_TOPOLOGY.
    uint32_t output_topology;
    uint32_t max_output_vertices;
    uint32_t gs_instances;
    uint32_t input_control_points;
    uint32_t output_control_points;
    // A D3D_TESSELLATOR_DOMAIN.
    uint32_t tess_domain;
    // A D3D_TESSELLATOR_PARTITIONING.
    uint32_t tess_partitioning;
    // A D3D_TESSELLATOR_OUTPUT_PRIMITIVE.
    uint32_t tess_primitive;
    // The slots that take a class instance.
    uint32_t interface_slots;
    // The specialization constant for the rasterizer's sample count, or `DXSPV_NONE`.
    uint32_t rasterizer_samples_id;
    // The minTexelGatherOffset and maxTexelGatherOffset that the gathers need.
    int32_t min_gather_offset;
    int32_t max_gather_offset;
    // Whether the pipeline must turn sample shading on.
    bool runs_per_sample;
} dxspv_stage_info;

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
    // The members from here on are a module's. In a layout they are 0, NULL or `DXSPV_NONE`.
    // This is the name in the HLSL source, with `DXSPV_FLAG_DEBUG_NAMES`, or NULL.
    const char *name;
    // The registers of the shader's range, or `DXSPV_NONE` if it is unbounded.
    uint32_t register_count;
    // The bits of `dxspv_use`.
    uint32_t uses;
    // The byte offset of a push constant that is added to `first_element`, or `DXSPV_NONE`.
    uint32_t pushed_offset;
    // The word of its buffer that a counter is.
    uint32_t counter_word;
    // A `dxspv_dimension`, or 0.
    uint32_t dimension;
    // Of a structured buffer, in bytes, or 0.
    uint32_t stride;
    // The bytes of a uniform buffer that the module can reach, or 0.
    uint32_t size;
    // Of an image or texel buffer, a `dxspv_component_type`, or 0.
    uint32_t sampled_type;
    // A SpvImageFormat, where 0 is unknown.
    uint32_t image_format;
    // Whether the module declares an array of descriptors, even of one.
    bool is_array;
    // Whether a multisampled declaration became a plain 2D image.
    bool is_demoted;
    // These three describe an image or texel buffer.
    bool is_depth;
    bool is_readable;
    bool is_writable;
    // The bytes of the push constant at `pushed_offset`: 2 or 4.
    uint32_t pushed_offset_size;
    // The byte offset of an addressed buffer's address, or `DXSPV_NONE`. Without one, `set` and
    // `binding` are its address table's.
    uint32_t pushed_address;
    // Where the view's offset and size are, or `DXSPV_NONE`.
    uint32_t offset_table_set;
    uint32_t offset_table_binding;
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
    // The v# or o#, or `DXSPV_NONE` if it has a register of its own.
    uint32_t register_index;
    // The components of that register; bit 0 is x.
    uint32_t mask;
    // A SpvBuiltIn, or `DXSPV_NONE`.
    uint32_t built_in;
    // Where it starts in that built-in.
    uint32_t element;
    // 1 for the second of two blend sources.
    uint32_t blend_index;
    uint32_t stream;
    // Where stream output stores it, or `DXSPV_NONE`. The other two are in bytes.
    uint32_t capture_buffer;
    uint32_t capture_offset;
    uint32_t capture_stride;
    bool is_patch;
} dxspv_varying;

// A limit of the device, by its name in Vulkan, and the value that it must reach.
typedef struct dxspv_limit {
    const char *name;
    int64_t value;
} dxspv_limit;

// What `DXSPV_LAYOUT_SHIFTED` adds to register numbers.
typedef struct dxspv_shifts {
    // By `dxspv_register_class`.
    uint32_t classes[4];
    // With `DXSPV_NONE`, each counter needs a rule.
    uint32_t counters;
    // The binding of the first combined pair. With `DXSPV_NONE`, a pair takes its texture's.
    uint32_t combined;
} dxspv_shifts;

// Places one register or a run of them. Members that are 0 have their usual meaning.
typedef struct dxspv_rule {
    // A `dxspv_source_kind`.
    uint32_t source_kind;
    struct dxspv_register source;
    // For `DXSPV_SOURCE_COMBINED`.
    struct dxspv_register sampler;
    // For a `DXSPV_SOURCE_TABLE` of resources: a `dxspv_dimension` and a `dxspv_component_type`.
    uint32_t table_dimension;
    uint32_t table_type;
    uint32_t set;
    uint32_t binding;
    // The registers that it covers. 0 is one, and `DXSPV_NONE` is unbounded.
    uint32_t count;
    // A VkShaderStageFlagBits, or 0 for every stage.
    uint32_t stage;
    // A `dxspv_view_kind`.
    uint32_t view_kind;
    // The element of the descriptor array that holds `source`.
    bool has_array_offset;
    uint32_t array_offset;
    // The byte offset of a push constant that is added to that element.
    bool has_pushed_offset;
    uint32_t pushed_offset;
    // The word of its buffer that a counter is.
    uint32_t counter_word;
    // The push constant at `pushed_offset` has 16 bits.
    bool has_short_offset;
    // The buffer goes by the device address at this byte of the push constants.
    bool has_pushed_address;
    uint32_t pushed_address;
    // The buffer goes by a device address, from the storage buffer at `set` and `binding`.
    bool has_address_table;
    // The view's offset and size come from a storage buffer.
    bool has_offset_table;
    uint32_t offset_table_set;
    uint32_t offset_table_binding;
} dxspv_rule;

// Some components of an output that go to a stream output buffer.
typedef struct dxspv_stream_output_entry {
    // NULL is a gap.
    const char *semantic;
    uint32_t semantic_index;
    uint32_t stream;
    uint32_t buffer;
    uint32_t first_component;
    uint32_t components;
} dxspv_stream_output_entry;

// docs/fixed-function.md has the formulas.
typedef struct dxspv_fog {
    // A `dxspv_fog_mode`.
    uint32_t mode;
    struct dxspv_host_value color[3];
    struct dxspv_host_value scale;
    struct dxspv_host_value end;
    // The register whose x is the coordinate, or `DXSPV_NONE` for the input FOG0.
    uint32_t input_register;
} dxspv_fog;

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

// A shader's classes, instances and interfaces, for ID3D11ClassLinkage. Most shaders have none.
dxspv_status dxspv_class_linkage_decode(const void *dxbc,
                                        size_t size,
                                        struct dxspv_class_linkage **linkage);

void dxspv_class_linkage_destroy(struct dxspv_class_linkage *linkage);

const struct dxspv_class *dxspv_class_linkage_class(const struct dxspv_class_linkage *linkage,
                                                    size_t index);

const struct dxspv_class_variable *dxspv_class_linkage_variable(const struct dxspv_class_linkage *linkage,
                                                                size_t index);

const struct dxspv_interface *dxspv_class_linkage_interface(const struct dxspv_class_linkage *linkage,
                                                            size_t index);

// What an interface slot takes for the result of GetClassInstance. It fails if the shader has no such
// instance, or its class doesn't fit the slot.
dxspv_status dxspv_class_linkage_instance_named(const struct dxspv_class_linkage *linkage,
                                                uint32_t slot,
                                                const char *name,
                                                uint32_t element,
                                                struct dxspv_class_instance *instance);

// The same for CreateClassInstance. It sets the function table, and zeros for the caller to replace.
dxspv_status dxspv_class_linkage_instance_of_class(const struct dxspv_class_linkage *linkage,
                                                   uint32_t slot,
                                                   const char *class_name,
                                                   struct dxspv_class_instance *instance);

// The layouts that the HLSL compiler recorded, as D3DReflect gives them. A shader whose reflection
// data was stripped has none. The result doesn't need the shader any more.
dxspv_status dxspv_constant_buffers_create(const dxspv_shader *shader,
                                           struct dxspv_constant_buffers **buffers);

void dxspv_constant_buffers_destroy(struct dxspv_constant_buffers *buffers);

const struct dxspv_constant_buffer *dxspv_constant_buffers_buffer(const struct dxspv_constant_buffers *buffers,
                                                                  size_t index);

const struct dxspv_member *dxspv_constant_buffers_member(const struct dxspv_constant_buffers *buffers,
                                                         size_t index);

// One of the HLSL compiler's counts, by its key in `dxspv reflect --json`, such as "instructions".
// `DXSPV_NONE` if the shader doesn't have it.
uint32_t dxspv_shader_statistic(const dxspv_shader *shader, const char *name);

// A device with this apiVersion, no features, no known limits and an unknown driver.
dxspv_status dxspv_device_create(uint32_t api_version, dxspv_device **device);

// A built-in device: "radv", "moltenvk" or "webgpu".
dxspv_status dxspv_device_named(const char *name, dxspv_device **device);

// Reads the bytes of a file from `vulkaninfo --json`.
dxspv_status dxspv_device_parse(const void *json, size_t size, dxspv_device **device);

void dxspv_device_destroy(dxspv_device *device);

// Sets a feature, property or limit by its name in Vulkan, such as "shaderFloat16", "driverID" or
// "maxComputeWorkGroupSize[0]". An extension takes 1. A name that dxspv has no use for is no error.
dxspv_status dxspv_device_set(dxspv_device *device, const char *name, int64_t value);

// Tables become offsets into heaps, and root descriptors device addresses.
dxspv_status dxspv_options_set_root_signature_in_heaps(dxspv_options *options,
                                                       const struct dxspv_root_signature *signature,
                                                       bool mutable_descriptors,
                                                       bool offset_table);

// The byte of the push constants where that call puts a root parameter. For the number of
// parameters it is where they end, and past that `DXSPV_NONE`.
uint32_t dxspv_root_signature_argument_offset(const struct dxspv_root_signature *signature,
                                              size_t parameter);

// An index past its heap becomes the heap's size, where the host keeps a null descriptor.
dxspv_status dxspv_options_set_heap_sizes(dxspv_options *options,
                                          struct dxspv_host_value resources,
                                          struct dxspv_host_value samplers);

// All that would be push constants is in this uniform buffer, at the same offsets.
dxspv_status dxspv_options_set_pushed_buffer(dxspv_options *options,
                                             uint32_t set,
                                             uint32_t binding);

// Makes constant buffers storage buffers.
dxspv_status dxspv_options_set_storage_constant_buffers(dxspv_options *options, bool storage);

// Caps a hull shader's tessellation factors at a float, which may be one that the host gives later.
// NULL removes that cap.
dxspv_status dxspv_options_set_max_tess_factor_value(dxspv_options *options,
                                                     const struct dxspv_host_value *cap);

// Four values that hold the rasterizer's sample positions, or NULL for the standard patterns.
dxspv_status dxspv_options_set_sample_positions(dxspv_options *options,
                                                const struct dxspv_host_value *words);

// Makes the content of those four values. `positions` has x and y for each of up to 16 samples, from
// -8 to 7, so it may be an array of D3D12_SAMPLE_POSITION.
dxspv_status dxspv_pack_sample_positions(const int8_t *positions,
                                         size_t sample_count,
                                         uint32_t words[4]);

// A geometry shader that only hands on the outputs of a vertex or domain shader, for stream output.
// The container may hold just the output signature. `input_primitive` is a D3D_PRIMITIVE, but no patch.
dxspv_status dxspv_shader_decode_pass_through(const void *dxbc,
                                              size_t size,
                                              uint32_t input_primitive,
                                              const dxspv_options *options,
                                              dxspv_shader **shader);

// The same for a host that has the outputs as a list.
dxspv_status dxspv_shader_create_pass_through(const struct dxspv_signature_element *elements,
                                              size_t count,
                                              uint32_t input_primitive,
                                              dxspv_shader **shader);

// Two shaders need no barrier between them for a UAV if both give the same answer, other than
// `DXSPV_COMMUTING_NONE`, and their views have the same format. `stored` may be NULL. It gets the bits
// of a `DXSPV_COMMUTING_STORE`, which must be the same too, and otherwise 0.
dxspv_commuting_write dxspv_module_commuting_write(const struct dxspv_module *module,
                                                   struct dxspv_register uav,
                                                   uint32_t *stored);

// Every feature that a module can need, by its name in Vulkan.
const char *dxspv_feature_name(size_t index);

// The device extension that brings that feature to Vulkan 1.`minor`, or NULL if it needs none.
const char *dxspv_feature_extension(size_t index, uint32_t minor);

// Every limit that dxspv checks, by its name in Vulkan.
const char *dxspv_limit_name(size_t index);

// Every workaround. docs/support.md says what each does.
const char *dxspv_workaround_name(size_t index);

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

const struct dxspv_stage_info *dxspv_module_stage_info(const struct dxspv_module *module);

// x, y and z of a compute shader, or NULL.
const uint32_t *dxspv_module_thread_group_size(const struct dxspv_module *module);

// Whether the pipeline must have alphaToCoverageEnable off, whatever the blend state says.
bool dxspv_module_disables_alpha_to_coverage(const struct dxspv_module *module);

// All of the reflection, as `dxspv reflect --json` prints it.
const char *dxspv_module_json(const struct dxspv_module *module);

const struct dxspv_binding *dxspv_module_binding(const struct dxspv_module *module, size_t index);

// The buffers that go by device address, and so take no descriptors.
const struct dxspv_binding *dxspv_module_addressed_buffer(const struct dxspv_module *module,
                                                          size_t index);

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

// Sets the keys of an options file. Each also has a function of its own.
dxspv_status dxspv_options_apply_json(dxspv_options *options, const char *json);

// Replaces the Vulkan version, the features, the limits and the driver.
dxspv_status dxspv_options_set_device(dxspv_options *options, const dxspv_device *device);

// 0 to 4, for Vulkan 1.0 to 1.4.
dxspv_status dxspv_options_set_vulkan_minor_version(dxspv_options *options, uint32_t minor);

// By its name in Vulkan, such as "shaderFloat64". docs/devices.md says which are on by default.
dxspv_status dxspv_options_set_feature(dxspv_options *options, const char *name, bool present);

// Whether the device is taken to have the feature with this name.
bool dxspv_options_has_feature(const dxspv_options *options, const char *name);

// By its name in Vulkan, such as "maxBoundDescriptorSets". A module that passes it is an error.
dxspv_status dxspv_options_set_limit(dxspv_options *options, const char *name, int64_t value);

// Such as "radv", or "unknown".
dxspv_status dxspv_options_set_driver(dxspv_options *options, const char *name);

// By a name from `dxspv_workaround_name`.
dxspv_status dxspv_options_set_workaround(dxspv_options *options, const char *name, bool on);

dxspv_status dxspv_options_set_entry_point(dxspv_options *options, const char *name);

// Turns a `dxspv_flag` on or off.
dxspv_status dxspv_options_set_flag(dxspv_options *options, uint32_t flag, bool on);

// The `dxspv_layout_kind` for descriptors without a rule. Only the shifted one reads `shifts`.
dxspv_status dxspv_options_set_layout(dxspv_options *options,
                                      uint32_t kind,
                                      const struct dxspv_shifts *shifts);

// Puts an immediate constant buffer of at least so many vectors in a uniform buffer.
dxspv_status dxspv_options_set_immediate_constants_buffer(dxspv_options *options, uint32_t vectors);

// The first rule that fits counts. One that can fit nothing leaves a warning in each module.
dxspv_status dxspv_options_add_rule(dxspv_options *options, const struct dxspv_rule *rule);

// A rule for one register.
dxspv_status dxspv_options_add_binding(dxspv_options *options,
                                       struct dxspv_register source,
                                       uint32_t set,
                                       uint32_t binding);

dxspv_status dxspv_options_add_push_constants(dxspv_options *options,
                                              struct dxspv_register source,
                                              uint32_t offset,
                                              uint32_t size);

// For one VkShaderStageFlagBits, or with 0 for every stage.
dxspv_status dxspv_options_add_stage_push_constants(dxspv_options *options,
                                                    struct dxspv_register source,
                                                    uint32_t offset,
                                                    uint32_t size,
                                                    uint32_t stage_flag);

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

// A hash of the options that is the same in every release. Caches take `dxspv_shader_cache_key`.
dxspv_status dxspv_options_fingerprint(const dxspv_options *options, uint8_t fingerprint[16]);

// Opens a file that `dxspv convert --pack` wrote. On Windows, `path` is in UTF-8.
dxspv_status dxspv_pack_open(const char *path, struct dxspv_pack **pack);

// Opens a pack in memory. Unlike other inputs, it is not copied, and must outlive `pack`.
dxspv_status dxspv_pack_open_memory(const void *bytes, size_t size, struct dxspv_pack **pack);

void dxspv_pack_destroy(struct dxspv_pack *pack);

// The number of modules.
uint64_t dxspv_pack_count(const struct dxspv_pack *pack);

// Whether this build of dxspv would make the same modules. Those of another are found all the same.
bool dxspv_pack_is_current(const struct dxspv_pack *pack);

// The stored module of a container with exactly these options. If there is none, the call
// succeeds, and `module` is NULL.
dxspv_status dxspv_pack_get(const struct dxspv_pack *pack,
                            const void *dxbc,
                            size_t size,
                            const dxspv_options *options,
                            struct dxspv_module **module);

// Translates the `count` shaders of one pipeline, in any order, and links them. A stage keeps only
// the code, inputs and bindings that a later one needs. `modules[i]` is that of `shaders[i]` with
// `options[i]`; `options` itself may be NULL too. Stream output, point size, clip planes, the fog
// source and the Y flip go to the last stage before the rasterizer, whichever options have them.
// A failure sets all modules to NULL.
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

// `format` is a SpvImageFormat, such as 2 for rgba16f.
dxspv_status dxspv_options_set_uav_format(dxspv_options *options,
                                          struct dxspv_register uav,
                                          uint32_t format);

// Nothing is bound to this buffer or texture: it reads as 0, and takes no descriptor.
dxspv_status dxspv_options_set_unbound(dxspv_options *options, struct dxspv_register source);

// `function` is a `dxspv_comparison`.
dxspv_status dxspv_options_set_comparison(dxspv_options *options,
                                          struct dxspv_register sampler,
                                          uint32_t function);

// A sampler's MaxLOD, or its MinLOD if that is higher.
dxspv_status dxspv_options_set_max_lod(dxspv_options *options,
                                       struct dxspv_register sampler,
                                       float lod);

// By interface slot.
dxspv_status dxspv_options_set_class_instances(dxspv_options *options,
                                               const struct dxspv_class_instance *instances,
                                               size_t count);

dxspv_status dxspv_options_set_rasterizer_samples(dxspv_options *options,
                                                  struct dxspv_host_value count);

// The component of the output, from 0 for x, that goes to each channel of a render target.
// 4 stands for the constant 0, and 5 for 1.
dxspv_status dxspv_options_set_output_swizzle(dxspv_options *options,
                                              uint32_t target,
                                              const uint32_t components[4]);

// The `dxspv_component_type` of a render target, where it differs from the shader's.
dxspv_status dxspv_options_set_output_type(dxspv_options *options,
                                           uint32_t target,
                                           uint32_t component_type);

// Pixel shader inputs that are not interpolated. Bit n stands for register n.
dxspv_status dxspv_options_set_flat_inputs(dxspv_options *options, uint32_t registers);

// A stride that is missing or 0 is the size of its buffer's entries. `rasterized_stream` may be
// `DXSPV_NONE`.
dxspv_status dxspv_options_set_stream_output(dxspv_options *options,
                                             const struct dxspv_stream_output_entry *entries,
                                             size_t entry_count,
                                             const uint32_t *strides,
                                             size_t stride_count,
                                             uint32_t rasterized_stream);

// Repeats the hull shader's state in a domain shader, by the numbers of `dxspv_stage_info`.
dxspv_status dxspv_options_set_tessellator(dxspv_options *options,
                                           uint32_t partitioning,
                                           uint32_t primitive);

dxspv_status dxspv_options_set_max_tess_factor(dxspv_options *options, uint32_t factor);

// As `dxspv_options_set_previous_stage`, for a host that has only that stage's outputs.
dxspv_status dxspv_options_set_previous_signature(dxspv_options *options,
                                                  const struct dxspv_signature_element *elements,
                                                  size_t count);

// As `dxspv_options_set_next_stage`, for a host that has only that stage's inputs.
dxspv_status dxspv_options_set_next_signature(dxspv_options *options,
                                              const struct dxspv_signature_element *elements,
                                              size_t count);

// `components` has x, y, z and w for each of up to eight planes in clip space.
dxspv_status dxspv_options_set_clip_planes(dxspv_options *options,
                                           const struct dxspv_host_value *components,
                                           size_t plane_count);

// The point size to write, and its limits. Each may be NULL.
dxspv_status dxspv_options_set_point_size(dxspv_options *options,
                                          const struct dxspv_host_value *size,
                                          const struct dxspv_host_value *min,
                                          const struct dxspv_host_value *max);

// Discards a pixel unless the w of o0 passes this `dxspv_comparison`.
dxspv_status dxspv_options_set_alpha_test(dxspv_options *options,
                                          uint32_t function,
                                          struct dxspv_host_value reference);

// NULL turns fog off.
dxspv_status dxspv_options_set_fog(dxspv_options *options, const struct dxspv_fog *fog);

// Puts a `dxspv_fog_source` out in x of a free register, or with `DXSPV_NONE` in FOG0.
dxspv_status dxspv_options_set_fog_source(dxspv_options *options,
                                          uint32_t source,
                                          uint32_t output_register);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DXSPV_H */
