//! Root signatures. Expected words follow the structures and numbers of `d3d12.h`.

mod common;

use dxspv::RootSignatureVersion::{self, V1_0, V1_1, V1_2};
use dxspv::{DescriptorType, ErrorKind, Options, RootSignature};
use proptest::prelude::*;

/// The container's header, its one chunk offset, and the chunk's header.
const CHUNK_START: usize = 44;
const OPEN: u32 = u32::MAX;
const FLOAT_MAX: u32 = 0x7f7f_ffff;

const EVERYTHING: &str = "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | DENY_HULL_SHADER_ROOT_ACCESS),
    RootConstants(num32BitConstants = 3, b10, space = 2),
    CBV(b0, flags = DATA_STATIC, visibility = SHADER_VISIBILITY_VERTEX),
    StaticSampler(s1, filter = FILTER_COMPARISON_MIN_LINEAR_MAG_MIP_POINT, addressU = TEXTURE_ADDRESS_MIRROR,
        addressV = TEXTURE_ADDRESS_BORDER, addressW = TEXTURE_ADDRESS_MIRROR_ONCE, mipLODBias = -1.5f,
        maxAnisotropy = 4, comparisonFunc = COMPARISON_GREATER, borderColor = STATIC_BORDER_COLOR_OPAQUE_BLACK,
        minLOD = .5, maxLOD = 1e1, space = 3, visibility = SHADER_VISIBILITY_PIXEL),
    DescriptorTable(SRV(t1, numDescriptors = 8, flags = DESCRIPTORS_VOLATILE),
        UAV(u1, numDescriptors = unbounded, space = 4, offset = 20), visibility = SHADER_VISIBILITY_PIXEL),
    UAV(u7)";

fn parse(text: &str) -> RootSignature {
    RootSignature::from_text(text, V1_1).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn words(signature: &RootSignature) -> Vec<u32> {
    let bytes = signature.to_bytes();
    assert_eq!(&bytes[CHUNK_START - 8..][..4], b"RTS0");
    bytes[CHUNK_START..].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn assert_round_trips(signature: &RootSignature) {
    let from_bytes = RootSignature::from_bytes(&signature.to_bytes(), &Options::new());
    assert_eq!(from_bytes.as_ref(), Ok(signature));
    // The text means the same in every later version.
    for version in [V1_0, V1_1, V1_2].into_iter().filter(|&v| v >= signature.version()) {
        let from_text = RootSignature::from_text(signature.to_string(), version);
        assert_eq!(from_text, signature.clone().convert(version), "{signature}");
    }
}

/// Checks the error for `text`, whose place a `^` marks.
fn assert_refused(marked: &str, version: RootSignatureVersion, message: &str) {
    let before = &marked[..marked.find('^').unwrap()];
    let place = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().len() + 1);
    let error = RootSignature::from_text(marked.replace('^', ""), version).expect_err(marked);
    let position = error.text_position().unwrap();
    assert_eq!((position.line(), position.column()), place, "{marked}: {error}");
    assert!(error.message().contains(message), "{marked}: {error}");
    assert_eq!(error.kind(), ErrorKind::Syntax);
}

#[test]
fn each_version_has_its_layout() {
    let [bias, low, high] = [-1.5f32, 0.5, 10.0].map(f32::to_bits);
    let sampler = [0x90, 2, 4, 5, bias, 4, 5, 1, low, high, 1, 3, 5];
    let version_1_1: [&[u32]; 7] = [
        &[2, 4, 24, 1, 164, 5],
        &[1, 0, 72, 2, 1, 84, 0, 5, 96, 4, 0, 152],
        &[10, 2, 3],
        &[0, 0, 8],
        &[2, 104, 0, 8, 1, 0, 1, OPEN, 1, OPEN, 1, 4, 0, 20],
        &[7, 0, 0],
        &sampler,
    ];
    let version_1_0: [&[u32]; 7] = [
        &[1, 4, 24, 1, 148, 5],
        &[1, 0, 72, 2, 1, 84, 0, 5, 92, 4, 0, 140],
        &[10, 2, 3],
        &[0, 0],
        &[2, 100, 0, 8, 1, 0, OPEN, 1, OPEN, 1, 4, 20],
        &[7, 0],
        &sampler,
    ];
    let version_1_2 = [&[3], &version_1_1.concat()[1..], &[0]].concat();
    for (version, expected) in
        [(V1_0, version_1_0.concat()), (V1_1, version_1_1.concat()), (V1_2, version_1_2)]
    {
        let signature = parse(EVERYTHING).convert(version).unwrap();
        assert_eq!(words(&signature), expected, "{version}");
        assert_round_trips(&signature);
    }
}

#[test]
fn version_1_0_is_volatile() {
    let old = RootSignature::from_text(
        "SRV(t0), DescriptorTable(CBV(b0)), DescriptorTable(Sampler(s0))",
        V1_0,
    );
    let volatile = "SRV(t0, flags = DATA_VOLATILE),
        DescriptorTable(CBV(b0, flags = DATA_VOLATILE | DESCRIPTORS_VOLATILE)),
        DescriptorTable(Sampler(s0, flags = DESCRIPTORS_VOLATILE))";
    assert_eq!(old.unwrap().convert(V1_1), Ok(parse(volatile)));
}

#[test]
fn a_sampler_has_the_documented_defaults() {
    let signature = parse("StaticSampler(s4)");
    assert_eq!(words(&signature)[6..], [0x55, 1, 1, 1, 0, 16, 4, 2, 0, FLOAT_MAX, 4, 0, 0]);
    assert_eq!(
        signature,
        parse("StaticSampler(s4, maxLOD = 3.402823466e+38f, maxAnisotropy = 16.0)")
    );
    assert!(signature.to_string().contains("filter = FILTER_ANISOTROPIC"));
}

#[test]
fn all_36_filters_have_their_number_and_vulkan_state() {
    // The name, and whether minification, magnification and mips are linear.
    let footprints = [
        ("MIN_MAG_MIP_POINT", [0, 0, 0]),
        ("MIN_MAG_POINT_MIP_LINEAR", [0, 0, 1]),
        ("MIN_POINT_MAG_LINEAR_MIP_POINT", [0, 1, 0]),
        ("MIN_POINT_MAG_MIP_LINEAR", [0, 1, 1]),
        ("MIN_LINEAR_MAG_MIP_POINT", [1, 0, 0]),
        ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", [1, 0, 1]),
        ("MIN_MAG_LINEAR_MIP_POINT", [1, 1, 0]),
        ("MIN_MAG_MIP_LINEAR", [1, 1, 1]),
        ("ANISOTROPIC", [1, 1, 1]),
    ];
    let reductions = [("", 0, 0), ("COMPARISON_", 1, 0), ("MINIMUM_", 2, 1), ("MAXIMUM_", 3, 2)];
    for (reduction, number, vulkan_mode) in reductions {
        for (footprint, [min, mag, mip]) in footprints {
            let signature =
                parse(&format!("StaticSampler(s0, filter = FILTER_{reduction}{footprint})"));
            let anisotropic = footprint == "ANISOTROPIC";
            let encoded = number << 7 | u32::from(anisotropic) << 6 | min << 4 | mag << 2 | mip;
            assert_eq!(words(&signature)[6], encoded, "{signature}");
            assert_round_trips(&signature);
            let state = signature.static_samplers()[0].vulkan_state();
            assert_eq!([state.min_filter, state.mag_filter, state.mipmap_mode], [min, mag, mip]);
            assert_eq!(state.reduction_mode, vulkan_mode);
            assert_eq!(state.max_anisotropy, anisotropic.then_some(16.0));
            assert_eq!(state.compare_op, (number == 1).then_some(3), "VK_COMPARE_OP_LESS_OR_EQUAL");
        }
    }
}

#[test]
fn addressing_borders_and_levels_map_to_vulkan() {
    let state = parse(EVERYTHING).static_samplers()[0].vulkan_state();
    assert_eq!(
        (state.address_modes, state.compare_op, state.border_color),
        ([1, 3, 4], Some(4), 2)
    );
    assert_eq!((state.mip_lod_bias, state.min_lod, state.max_lod), (-1.5, 0.5, 10.0));

    let in_1_2 = |arguments: &str| {
        let signature =
            RootSignature::from_text(format!("StaticSampler(s0, {arguments})"), V1_2).unwrap();
        assert_round_trips(&signature);
        assert_eq!(signature.clone().convert(V1_1).unwrap_err().kind(), ErrorKind::Unsupported);
        signature.static_samplers()[0].vulkan_state()
    };
    for (color, number) in
        [("TRANSPARENT_BLACK", 1), ("OPAQUE_BLACK_UINT", 3), ("OPAQUE_WHITE_UINT", 5)]
    {
        let arguments = format!(
            "borderColor = STATIC_BORDER_COLOR_{color}, flags = SAMPLER_FLAG_UINT_BORDER_COLOR"
        );
        assert_eq!(in_1_2(&arguments).border_color, number);
    }
    let texels = in_1_2(
        "flags = SAMPLER_FLAG_NON_NORMALIZED_COORDINATES, filter = FILTER_MIN_MAG_MIP_POINT,
         maxLOD = 0, addressU = TEXTURE_ADDRESS_CLAMP, addressV = TEXTURE_ADDRESS_BORDER",
    );
    assert_eq!(
        (texels.unnormalized_coordinates, texels.address_modes, texels.border_color),
        (true, [2, 3, 0], 4)
    );
}

#[test]
fn order_case_and_spacing_are_free() {
    assert_eq!(parse(&EVERYTHING.to_uppercase()), parse(EVERYTHING));
    assert_eq!(
        parse(&format!("\u{feff}{}", EVERYTHING.to_lowercase().replace('\n', "\r\n"))),
        parse(EVERYTHING)
    );
    assert_eq!(
        parse(
            "DescriptorTable(visibility=SHADER_VISIBILITY_HULL, /* \" */ SRV(space=+1,offset=DESCRIPTOR_RANGE_OFFSET_APPEND,t2,flags=0)), // #\nRootFlags(),"
        ),
        parse(
            "RootFlags(0), DescriptorTable(SRV(t2, space = 1), visibility = SHADER_VISIBILITY_HULL)"
        )
    );
    assert_eq!(words(&parse("")), [2, 0, 24, 0, 24, 0]);
}

#[test]
fn mistakes_have_a_line_and_column() {
    for (text, message) in [
        ("CBV(b0),\n  ^CVB(b1)", "unknown root element `CVB`"),
        ("CBV(b0) ^CBV(b1)", "expected `,`"),
        ("CBV(b0^", "the text ends"),
        ("CBV(b0, space = 1,\n ^SPACE = 1)", "space is repeated"),
        ("CBV(b0, ^b1)", "register is repeated"),
        ("RootFlags(0), ^RootFlags(0)", "repeated"),
        ("CBV(b0, ^numDescriptors = 2)", "unknown parameter `numDescriptors`"),
        ("CBV(^t0)", "takes a b register"),
        ("^CBV(space = 1)", "needs a register"),
        ("^RootConstants(b0)", "needs num32BitConstants"),
        ("CBV(^b4294967296)", "no register"),
        ("CBV(^b4294967295)", "last register"),
        ("CBV(b0, space = ^4294967280)", "reserved"),
        ("CBV(b0, space = ^-1)", "whole number"),
        ("CBV(b0, flags = ^DESCRIPTORS_VOLATILE)", "only the DATA flags"),
        ("CBV(b0, flags = ^DATA_STATIC | DATA_VOLATILE)", "only one DATA flag"),
        ("RootFlags(0 | ^ALLOW_ALL)", "unknown flag `ALLOW_ALL`"),
        ("StaticSampler(s0, filter = ^FILTER_LINEAR)", "unknown filter `FILTER_LINEAR`"),
        ("StaticSampler(s0, maxAnisotropy = ^17)", "limit is 16"),
        ("StaticSampler(s0, mipLODBias = ^16)", "outside -16 to 15.99"),
        ("StaticSampler(s0, minLOD = ^nan)", "fits a float"),
        ("StaticSampler(s0, maxLOD = ^1e39)", "fits a float"),
        ("StaticSampler(s0, flags = ^SAMPLER_FLAG_UINT_BORDER_COLOR)", "version 1.2"),
        (
            "StaticSampler(s0, borderColor = ^STATIC_BORDER_COLOR_OPAQUE_BLACK_UINT)",
            "UINT_BORDER_COLOR",
        ),
        ("DescriptorTable(SRV(t0), Sampler(^s0))", "samplers together"),
        ("DescriptorTable(SRV(t0, numDescriptors = ^0))", "at least one"),
        ("DescriptorTable(SRV(t0, numDescriptors = unbounded), ^UAV(u0))", "appended"),
        ("DescriptorTable(Sampler(s0, flags = ^DATA_STATIC))", "no DATA flag"),
        ("DescriptorTable(SRV(t0, flags = ^DESCRIPTORS_VOLATILE | DATA_STATIC))", "rules out"),
        ("CBV(b2),\nDescriptorTable(CBV(^b0, numDescriptors = 5))", "both bind b2"),
        (
            "StaticSampler(s9), DescriptorTable(Sampler(^s1, numDescriptors = unbounded))",
            "both bind s9",
        ),
        ("SRV(t0, visibility = SHADER_VISIBILITY_PIXEL), SRV(t1), SRV(^t0)", "both bind t0"),
        (
            "RootConstants(b0, num32BitConstants = 1, space = 2), CBV(^b0, space = 2)",
            "both bind b0:space2",
        ),
        ("#define RS \"CBV(b0), \" \\\n  \"SRV(t0, sp\" \"ace = ^x)\"", "whole number"),
        ("#define RS \"CBV(b0), \"\n  ^\"SRV(t0)\"", "needs a `\\`"),
        ("#define RS \"CBV(b0), \" ^MORE", "`MORE`"),
        ("#define A \"CBV(b0)\"\n#define ^B \"CBV(b1)\"", "name one of A, B"),
        ("^#if N > 1\n#define A \"CBV(b0)\"\n#endif", "run a preprocessor"),
    ] {
        assert_refused(text, V1_1, message);
    }
    assert_refused("CBV(b0, flags = ^DATA_STATIC)", V1_0, "version 1.1");
    assert_refused(
        "^StaticSampler(s0, flags = NON_NORMALIZED_COORDINATES)",
        V1_2,
        "needs the filter",
    );
}

#[test]
fn stages_spaces_and_classes_keep_registers_apart() {
    let text = "CBV(b0, visibility = SHADER_VISIBILITY_PIXEL), CBV(b0, visibility = SHADER_VISIBILITY_VERTEX),
        CBV(b0, space = 1), DescriptorTable(SRV(t0, numDescriptors = 2), SRV(t2, offset = 0))";
    assert_eq!(parse(text).parameters().len(), 4);
}

#[test]
fn hlsl_files_give_their_root_signature() {
    let expected = parse("CBV(b0), StaticSampler(s0)");
    for source in [
        "\"CBV(b0), \"\n\"StaticSampler(s0)\"",
        "// Lines that end in CR.\r#define RS \"CBV(b0), \" \\\r\"StaticSampler(s0)\"\r",
        "#define RS \"CBV(b0), \" \\\r\n  \"StaticSampler(s0)\"\r\n",
        "#define RS \\\n \"CBV(b0), \\\n Static\" /* x */ \"Sampler(s0)\" // y\nfloat4 main() {}",
        "#include \"a.h\"\n#define N 4\n#define S \"StaticSampler(s0)\"\n#define RS \"CBV(b0),\" S",
        "#ifdef XBOX\n#define RS \"SRV(t0)\"\n#else\n#define RS \"CBV(b0), StaticSampler(s0)\"\n#endif",
        "#define A \"SRV(t0)\"\n#define B \"CBV(b0),\"\n[RootSignature(B \"StaticSampler(s0)\")]\nvoid main() {}",
    ] {
        assert_eq!(parse(source), expected, "{source}");
    }
    let two = "#define A \"SRV(t0)\"\n#define B \"CBV(b0), StaticSampler(s0)\"";
    assert_eq!(RootSignature::from_define(two, "B", V1_1), Ok(expected));
    assert!(
        RootSignature::from_define(two, "C", V1_1).unwrap_err().message().contains("#define C")
    );
    let endless = RootSignature::from_define("#define A \"\" A A", "A", V1_1);
    assert!(endless.unwrap_err().message().contains("nest past the limit"));
}

#[test]
fn the_layout_follows_the_documented_numbering() {
    use DescriptorType::*;
    let signature = parse(EVERYTHING);
    let layout: Vec<_> = (signature.bindings(&Options::new()).iter())
        .map(|b| {
            (
                b.source().to_string(),
                b.binding(),
                b.descriptor_type(),
                b.descriptor_count(),
                b.stage_flags(),
            )
        })
        .collect();
    let expected = [
        ("b0", 0, UniformBuffer, Some(1), 0x1),
        ("t1", 4, SampledImage, Some(8), 0x10),
        ("t1", 5, UniformTexelBuffer, Some(8), 0x10),
        ("t1", 6, StorageBuffer, Some(8), 0x10),
        ("u1:space4", 8, StorageImage, None, 0x10),
        ("u1:space4", 9, StorageTexelBuffer, None, 0x10),
        ("u1:space4", 10, StorageBuffer, None, 0x10),
        ("u1:space4.counter", 11, StorageBuffer, None, 0x10),
        ("u7", 14, StorageBuffer, Some(1), 0x3d),
        ("s1:space3", 16, Sampler, Some(1), 0x10),
    ];
    assert_eq!(layout, expected.map(|(name, b, t, c, s)| (name.to_owned(), b, t, c, s)));
    let constants = parse(
        "RootConstants(b0, num32BitConstants = 3), SRV(t0), RootConstants(b1, num32BitConstants = 2)",
    );
    let placed: Vec<_> =
        constants.push_constants().iter().map(|c| (c.parameter, c.offset, c.size)).collect();
    assert_eq!(placed, [(0, 0, 12), (2, 12, 8)]);
}

#[test]
fn a_shader_finds_only_the_registers_that_its_stage_sees() {
    let shader = dxspv::assemble(include_str!("../corpus/capi/shade.asm")).unwrap();
    let reflect =
        |text: &str| dxspv::reflect(&shader, &Options::new().with_root_signature(&parse(text)));
    let found = reflect(
        "SRV(t1, visibility = SHADER_VISIBILITY_VERTEX), CBV(b0), StaticSampler(s0),
         DescriptorTable(SRV(t0, numDescriptors = 3), visibility = SHADER_VISIBILITY_PIXEL)",
    );
    let found = found.unwrap();
    let mut placed: Vec<_> = (found.bindings().iter())
        .map(|b| (b.binding(), b.source().to_string(), b.first_element()))
        .collect();
    placed.sort();
    assert_eq!(placed, [(4, "b0".into(), 0), (8, "t1".into(), 1), (12, "s0".into(), 0)]);

    let table = "DescriptorTable(SRV(t1))";
    for (text, missing) in [
        ("CBV(b0), StaticSampler(s0), DescriptorTable(SRV(t0))".to_owned(), "t1"),
        // A root descriptor is a buffer, and t1 a texture.
        ("CBV(b0), StaticSampler(s0), SRV(t1)".to_owned(), "t1"),
        (format!("CBV(b0, space = 1), StaticSampler(s0), {table}"), "b0"),
        (
            format!("CBV(b0), StaticSampler(s0, visibility = SHADER_VISIBILITY_VERTEX), {table}"),
            "s0",
        ),
        (
            format!(
                "RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS), CBV(b0), StaticSampler(s0), {table}"
            ),
            "b0",
        ),
    ] {
        let error = reflect(&text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidOptions);
        assert!(error.message().contains(missing), "{text}: {error}");
    }
}

#[test]
fn a_damaged_container_is_an_error_or_a_signature() {
    let bytes = parse(EVERYTHING).to_bytes();
    let unchecked = Options::new().with_ignore_checksum(true);
    for at in (CHUNK_START..bytes.len()).step_by(4) {
        for word in [0, 1, 3, 9, 200, 0x7fff_ffff, u32::MAX] {
            let mut damaged = bytes.clone();
            damaged[at..][..4].copy_from_slice(&word.to_le_bytes());
            match RootSignature::from_bytes(&damaged, &unchecked) {
                Ok(signature) if signature.validate().is_ok() => assert_round_trips(&signature),
                Ok(signature) => {
                    assert_ne!(Options::new().with_root_signature(&signature), Options::new())
                }
                Err(error) => assert!(error.byte_offset().is_some(), "{error}"),
            }
            if damaged != bytes {
                let checked = RootSignature::from_bytes(&damaged, &Options::new());
                assert_eq!(checked.unwrap_err().kind(), ErrorKind::Checksum);
            }
        }
    }
}

proptest! {
    #[test]
    fn damaged_text_is_an_error_or_a_signature(
        at in 0..EVERYTHING.len(),
        cut in 0..6usize,
        inserted in "([\"#\\\\(),|=/*é\n 0-9a-z]|#define A |#if |#else|RootSignature){0,4}",
        quoted: bool,
    ) {
        let mut text = match quoted {
            true => format!("#define RS \"{}\"", EVERYTHING.replace('\n', "\" \\\n\"")),
            false => EVERYTHING.to_owned(),
        };
        text.replace_range(at..(at + cut).min(text.len()), &inserted);
        match RootSignature::from_text(&text, V1_1) {
            Ok(signature) => assert_round_trips(&signature),
            Err(error) => prop_assert!(error.text_position().is_some()),
        }
    }
}

#[test]
#[ignore = "needs DXSPV_CORPUS; run tools/test"]
fn outside_root_signatures_go_to_text_and_back() {
    let mut count = 0;
    for path in common::outside_shaders() {
        let bytes = std::fs::read(&path).unwrap();
        let Some(tag) = bytes.windows(4).position(|tag| tag == b"RTS0") else { continue };
        let signature =
            RootSignature::from_bytes(&bytes, &Options::new().with_ignore_checksum(true))
                .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert_round_trips(&signature);
        let again = RootSignature::from_text(signature.to_string(), signature.version()).unwrap();
        assert!(
            bytes[tag..].starts_with(&again.to_bytes()[CHUNK_START - 8..]),
            "{}",
            path.display()
        );
        count += 1;
    }
    println!("{count} root signatures");
}
