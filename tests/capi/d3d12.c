/*
 * A Direct3D 12 program for libvkd3d. A compute shader fills a texture and appends to a buffer,
 * and a draw samples the texture. It runs in a folder with the assembled shaders of corpus/capi.
 *
 * Usage: d3d12 ADDEND, where ADDEND is the literal that the pixel shader adds.
 */

#define COBJMACROS
#define INITGUID
#define WIDL_C_INLINE_WRAPPERS
#include <string.h>
#include <vkd3d_shader.h>
#include <vkd3d_utils.h>

#include "check.h"

#define OK(call) CHECK(SUCCEEDED(call))

enum { SIDE = 4, ROW_PITCH = 256, COUNTER_OFFSET = 4096, BUFFER_SIZE = 8192 };

static ID3D12Device *device;
static ID3D12GraphicsCommandList *list;

static D3D12_SHADER_BYTECODE bytecode(const char *path)
{
    struct file file = read_file(path);
    return (D3D12_SHADER_BYTECODE){file.bytes, file.size};
}

static ID3D12Resource *create(D3D12_HEAP_TYPE heap, D3D12_RESOURCE_DESC desc, D3D12_RESOURCE_STATES state)
{
    D3D12_HEAP_PROPERTIES properties = {.Type = heap};
    ID3D12Resource *resource;

    desc.DepthOrArraySize = desc.MipLevels = desc.SampleDesc.Count = 1;
    OK(ID3D12Device_CreateCommittedResource(device, &properties, 0, &desc, state, NULL,
                                            &IID_ID3D12Resource, (void **)&resource));
    return resource;
}

static ID3D12Resource *buffer(D3D12_HEAP_TYPE heap, D3D12_RESOURCE_FLAGS flags, D3D12_RESOURCE_STATES state)
{
    D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER, .Width = BUFFER_SIZE,
                                .Height = 1, .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR, .Flags = flags};
    return create(heap, desc, state);
}

static ID3D12Resource *texture(UINT side, D3D12_RESOURCE_FLAGS flags, D3D12_RESOURCE_STATES state)
{
    D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D, .Width = side,
                                .Height = side, .Format = DXGI_FORMAT_R32_FLOAT, .Flags = flags};
    return create(D3D12_HEAP_TYPE_DEFAULT, desc, state);
}

static void *map(ID3D12Resource *resource)
{
    void *data;
    OK(ID3D12Resource_Map(resource, 0, NULL, &data));
    return data;
}

static void transition(ID3D12Resource *resource, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after)
{
    D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after}};
    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
}

static ID3D12DescriptorHeap *descriptor_heap(D3D12_DESCRIPTOR_HEAP_TYPE type, D3D12_DESCRIPTOR_HEAP_FLAGS flags)
{
    D3D12_DESCRIPTOR_HEAP_DESC desc = {type, 3, flags, 0};
    ID3D12DescriptorHeap *heap;

    OK(ID3D12Device_CreateDescriptorHeap(device, &desc, &IID_ID3D12DescriptorHeap, (void **)&heap));
    return heap;
}

/* The table of the root signature: u0, u1 with its counter, and t1. */
static ID3D12DescriptorHeap *table(ID3D12Resource *texels, ID3D12Resource *appended)
{
    const D3D12_DESCRIPTOR_HEAP_TYPE type = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
    ID3D12DescriptorHeap *heap = descriptor_heap(type, D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE);
    D3D12_CPU_DESCRIPTOR_HANDLE slot = ID3D12DescriptorHeap_GetCPUDescriptorHandleForHeapStart(heap);
    UINT step = ID3D12Device_GetDescriptorHandleIncrementSize(device, type);
    D3D12_UNORDERED_ACCESS_VIEW_DESC view = {
        .ViewDimension = D3D12_UAV_DIMENSION_BUFFER,
        .Buffer = {.NumElements = 4, .StructureByteStride = 4, .CounterOffsetInBytes = COUNTER_OFFSET}};

    ID3D12Device_CreateUnorderedAccessView(device, texels, NULL, NULL, slot);
    slot.ptr += step;
    ID3D12Device_CreateUnorderedAccessView(device, appended, appended, &view, slot);
    slot.ptr += step;
    ID3D12Device_CreateShaderResourceView(device, texels, NULL, slot);
    return heap;
}

static void use_compute_pipeline(ID3D12RootSignature *signature)
{
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {.pRootSignature = signature, .CS = bytecode("fill.dxbc")};
    ID3D12PipelineState *state;

    OK(ID3D12Device_CreateComputePipelineState(device, &desc, &IID_ID3D12PipelineState, (void **)&state));
    ID3D12GraphicsCommandList_SetPipelineState(list, state);
    ID3D12GraphicsCommandList_SetComputeRootSignature(list, signature);
}

static void use_graphics_pipeline(ID3D12RootSignature *signature, ID3D12Resource *target)
{
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        .pRootSignature = signature,
        .VS = bytecode("cover.dxbc"),
        .PS = bytecode("shade.dxbc"),
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .SampleMask = ~0u,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID, .CullMode = D3D12_CULL_MODE_NONE},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {DXGI_FORMAT_R32_FLOAT},
        .SampleDesc.Count = 1};
    D3D12_CPU_DESCRIPTOR_HANDLE view = ID3D12DescriptorHeap_GetCPUDescriptorHandleForHeapStart(
        descriptor_heap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 0));
    ID3D12PipelineState *state;

    OK(ID3D12Device_CreateGraphicsPipelineState(device, &desc, &IID_ID3D12PipelineState, (void **)&state));
    ID3D12Device_CreateRenderTargetView(device, target, NULL, view);
    ID3D12GraphicsCommandList_SetPipelineState(list, state);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, signature);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &view, FALSE, NULL);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &(D3D12_VIEWPORT){0, 0, SIDE, SIDE, 0, 1});
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &(D3D12_RECT){0, 0, SIDE, SIDE});
}

static ID3D12Resource *read_back_texture(ID3D12Resource *source)
{
    ID3D12Resource *copy = buffer(D3D12_HEAP_TYPE_READBACK, 0, D3D12_RESOURCE_STATE_COPY_DEST);
    D3D12_TEXTURE_COPY_LOCATION from = {.pResource = source};
    D3D12_TEXTURE_COPY_LOCATION to = {
        .pResource = copy,
        .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        .PlacedFootprint.Footprint = {DXGI_FORMAT_R32_FLOAT, SIDE, SIDE, 1, ROW_PITCH}};

    transition(source, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_COPY_SOURCE);
    ID3D12GraphicsCommandList_CopyTextureRegion(list, &to, 0, 0, 0, &from, NULL);
    return copy;
}

static void execute(void)
{
    D3D12_COMMAND_QUEUE_DESC desc = {0};
    HANDLE event = vkd3d_create_event();
    ID3D12CommandQueue *queue;
    ID3D12Fence *fence;

    OK(ID3D12Device_CreateCommandQueue(device, &desc, &IID_ID3D12CommandQueue, (void **)&queue));
    OK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    OK(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
    OK(ID3D12CommandQueue_Signal(queue, fence, 1));
    OK(ID3D12Fence_SetEventOnCompletion(fence, 1, event));
    CHECK(vkd3d_wait_event(event, VKD3D_INFINITE) == VKD3D_WAIT_OBJECT_0);
}

int main(int argc, char **argv)
{
    const D3D12_RESOURCE_STATES uav = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    const D3D12_RESOURCE_FLAGS writable = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    const struct { UINT factor, term; float offset, unused; } constants = {3, 4, 100.0f, 0.0f};
    const UINT inputs[4] = {1, 2, 5, 8}, scaled[4] = {7, 10, 19, 28};
    D3D12_SHADER_BYTECODE blob = bytecode("signature.rts");
    ID3D12CommandAllocator *allocator;
    ID3D12RootSignature *signature;

    CHECK(argc == 2);
    CHECK(strstr(vkd3d_shader_get_version(NULL, NULL), "dxspv"));
    OK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    OK(ID3D12Device_CreateCommandAllocator(device, 0, &IID_ID3D12CommandAllocator, (void **)&allocator));
    OK(ID3D12Device_CreateCommandList(device, 0, 0, allocator, NULL, &IID_ID3D12GraphicsCommandList, (void **)&list));
    OK(ID3D12Device_CreateRootSignature(device, 0, blob.pShaderBytecode, blob.BytecodeLength,
                                        &IID_ID3D12RootSignature, (void **)&signature));

    ID3D12Resource *upload = buffer(D3D12_HEAP_TYPE_UPLOAD, 0, D3D12_RESOURCE_STATE_GENERIC_READ);
    ID3D12Resource *appended = buffer(D3D12_HEAP_TYPE_DEFAULT, writable, D3D12_RESOURCE_STATE_COPY_DEST);
    ID3D12Resource *words = buffer(D3D12_HEAP_TYPE_READBACK, 0, D3D12_RESOURCE_STATE_COPY_DEST);
    ID3D12Resource *texels = texture(2, writable, uav);
    ID3D12Resource *target =
        texture(SIDE, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, D3D12_RESOURCE_STATE_RENDER_TARGET);
    ID3D12DescriptorHeap *heap = table(texels, appended);
    D3D12_GPU_DESCRIPTOR_HANDLE start = ID3D12DescriptorHeap_GetGPUDescriptorHandleForHeapStart(heap);

    memcpy(memset(map(upload), 0, BUFFER_SIZE), inputs, sizeof(inputs));
    ID3D12Resource_Unmap(upload, 0, NULL);
    ID3D12GraphicsCommandList_CopyBufferRegion(list, appended, 0, upload, 0, BUFFER_SIZE);
    transition(appended, D3D12_RESOURCE_STATE_COPY_DEST, uav);
    ID3D12GraphicsCommandList_SetDescriptorHeaps(list, 1, &heap);

    use_compute_pipeline(signature);
    ID3D12GraphicsCommandList_SetComputeRoot32BitConstants(list, 0, 4, &constants, 0);
    ID3D12GraphicsCommandList_SetComputeRootShaderResourceView(list, 1, ID3D12Resource_GetGPUVirtualAddress(upload));
    ID3D12GraphicsCommandList_SetComputeRootDescriptorTable(list, 2, start);
    ID3D12GraphicsCommandList_Dispatch(list, 1, 1, 1);
    transition(texels, uav, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    transition(appended, uav, D3D12_RESOURCE_STATE_COPY_SOURCE);
    ID3D12GraphicsCommandList_CopyBufferRegion(list, words, 0, appended, 0, BUFFER_SIZE);

    use_graphics_pipeline(signature, target);
    ID3D12GraphicsCommandList_SetGraphicsRoot32BitConstants(list, 0, 4, &constants, 0);
    ID3D12GraphicsCommandList_SetGraphicsRootDescriptorTable(list, 2, start);
    ID3D12GraphicsCommandList_DrawInstanced(list, 3, 1, 0, 0);
    ID3D12Resource *picture = read_back_texture(target);
    execute();

    /* The odd values arrive in either order, and the rest of the buffer keeps the inputs. */
    const UINT *word = map(words);
    CHECK(word[COUNTER_OFFSET / 4] == 2);
    CHECK((word[0] == 7 && word[1] == 19) || (word[0] == 19 && word[1] == 7));
    CHECK(word[2] == inputs[2] && word[3] == inputs[3]);

    const float *pixel = map(picture);
    for (int y = 0; y < SIDE; ++y)
        for (int x = 0; x < SIDE; ++x)
            CHECK(pixel[y * ROW_PITCH / 4 + x] == scaled[y / 2 * 2 + x / 2] + constants.offset + atof(argv[1]));
    return 0;
}
