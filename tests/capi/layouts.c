/* Tests that dxspv.h gives the layouts of corpus/listings/layouts.asm. Usage: layouts CONTAINER */

#include <dxspv.h>
#include <string.h>

#include "check.h"

int main(int argc, char **argv)
{
    const dxspv_constant_buffer *scene;
    const dxspv_member *world, *scale, *lights, *color;
    dxspv_constant_buffers *all;
    dxspv_shader *shader;
    struct file file;

    CHECK(argc == 2);
    file = read_file(argv[1]);
    CHECK(dxspv_shader_decode(file.bytes, file.size, NULL, &shader) == DXSPV_OK);
    CHECK(dxspv_constant_buffers_create(NULL, &all) == DXSPV_INVALID_ARGUMENT && !all);
    CHECK(dxspv_constant_buffers_create(shader, &all) == DXSPV_OK);
    /* The assembler writes no STAT chunk. */
    CHECK(dxspv_shader_statistic(shader, "instructions") == DXSPV_NONE);
    dxspv_shader_destroy(shader);
    free(file.bytes);

    scene = dxspv_constant_buffers_buffer(all, 0);
    CHECK(!strcmp(scene->name, "Scene") && scene->size == 176 && scene->member_count == 5);
    CHECK(scene->is_bound && scene->bound_at.register_class == DXSPV_CLASS_B);
    CHECK(scene->bound_at.index == 1);
    CHECK(dxspv_constant_buffers_buffer(all, 1)->kind == 3 && !dxspv_constant_buffers_buffer(all, 2));

    world = dxspv_constant_buffers_member(all, scene->first_member);
    CHECK(!strcmp(world->type_name, "float4x4") && world->variable_class == 3 && world->base_type == 3);
    CHECK(world->size == 64 && world->rows == 4 && world->is_used && !world->default_value);
    scale = dxspv_constant_buffers_member(all, scene->first_member + 2);
    CHECK(scale->offset == 76 && *(const float *)scale->default_value == 0.5f);
    lights = dxspv_constant_buffers_member(all, scene->first_member + 3);
    CHECK(lights->elements == 2 && lights->member_count == 2);
    color = dxspv_constant_buffers_member(all, lights->first_member + 1);
    CHECK(!strcmp(color->name, "color") && color->offset == 16 && color->size == DXSPV_NONE);
    dxspv_constant_buffers_destroy(all);
    return 0;
}
