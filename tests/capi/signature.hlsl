// The root signature of the shaders in corpus/capi.
#define SIGNATURE \
    "RootConstants(num32BitConstants = 4, b0), " \
    "SRV(t0), " \
    "DescriptorTable(UAV(u0, numDescriptors = 2), SRV(t1)), " \
    "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_POINT, addressV = TEXTURE_ADDRESS_CLAMP, " \
    "              mipLODBias = 0.5, visibility = SHADER_VISIBILITY_PIXEL)"
