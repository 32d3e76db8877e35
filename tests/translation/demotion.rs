//! A multisampled declaration with one sample becomes a plain 2D image.

use dxspv::Options;
use rspirv::dr::Operand;
use rspirv::spirv::{Dim, ImageOperands, Op};

use crate::module::Module;

/// Calls `check` with the module, whether it is arrayed, and whether it must be multisampled, for
/// each declared count and override.
fn for_each_variant(body: &str, check: impl Fn(&Module, bool, bool)) {
    for (is_arrayed, dimension) in [(false, "texture2dms"), (true, "texture2dmsarray")] {
        for (declared, overridden, is_multisampled) in [
            (0, None, true),
            (1, None, false),
            (4, None, true),
            (0, Some(1), false),
            (1, Some(1), false),
            (4, Some(1), false),
            (0, Some(4), true),
            (1, Some(4), true),
            (4, Some(4), true),
            (1, Some(0), true),
        ] {
            println!("{dimension}({declared}), overridden by {overridden:?}");
            let listing = format!(
                "ps_4_1; dcl_resource_{dimension}({declared}) (float,float,float,float) t3
                 dcl_input_ps constant v0.xyzw; dcl_output o0.xyzw; {body}; ret"
            );
            // Another register's override must change nothing.
            let mut options = Options::new().with_sample_count("t2".parse().unwrap(), 1);
            if let Some(count) = overridden {
                options = options.with_sample_count("t3".parse().unwrap(), count);
            }
            check(&Module::with(&listing, &options), is_arrayed, is_multisampled);
        }
    }
}

#[test]
fn the_image_type_follows_the_count() {
    for_each_variant(
        "ldms o0.xyzw, v0.xyzw, t3.xyzw, l(2)",
        |module, is_arrayed, is_multisampled| {
            let [arrayed, multisampled] = [is_arrayed, is_multisampled].map(u32::from);
            let shape = [0, arrayed, multisampled, 1].map(Operand::LiteralBit32);
            let image = &module.only(Op::TypeImage).operands;
            assert_eq!((&image[1], &image[2..6]), (&Operand::Dim(Dim::Dim2D), &shape[..]));

            let [binding] = module.translation.reflection().bindings() else { panic!() };
            let image = binding.image().unwrap();
            assert_eq!(
                (image.is_arrayed(), image.is_multisampled()),
                (is_arrayed, is_multisampled)
            );
            assert_eq!(binding.is_demoted(), !is_multisampled);
        },
    );
}

#[test]
fn a_demoted_load_reads_level_0_and_keeps_its_offset() {
    let body = "ldms_aoffimmi(1,-1,0) o0.xyzw, v0.xyzw, t3.xyzw, l(2)";
    for_each_variant(body, |module, is_arrayed, is_multisampled| {
        let fetch = &module.only(Op::ImageFetch).operands;
        let (which, at, value) = match is_multisampled {
            true => (ImageOperands::SAMPLE, 4, 2),
            false => (ImageOperands::LOD, 3, 0),
        };
        assert_eq!(fetch[2], Operand::ImageOperands(which | ImageOperands::CONST_OFFSET));
        assert_eq!((fetch.len(), module.constant(&fetch[at])), (5, value));
        let coordinates = Operand::IdRef(module.definition(&fetch[1]).result_type.unwrap());
        let width = &module.definition(&coordinates).operands[1];
        assert_eq!(*width, Operand::LiteralBit32(2 + u32::from(is_arrayed)));
    });
}

#[test]
fn queries_of_a_demoted_image_are_not_multisample_queries() {
    let body =
        "resinfo r0.xyzw, l(0), t3.xyzw; sampleinfo r1.x, t3.x; samplepos r1.yz, t3.xxyy, v0.x
                add o0.xyzw, r0.xyzw, r1.xyzx";
    for_each_variant(body, |module, _, is_multisampled| {
        let queries = [Op::ImageQuerySize, Op::ImageQuerySamples, Op::ImageQuerySizeLod];
        let expected = if is_multisampled { [1, 1, 0] } else { [0, 0, 1] };
        assert_eq!(queries.map(|op| module.count(op)), expected);
        // The table of sample positions is the only array.
        assert_eq!(module.count(Op::TypeArray), usize::from(is_multisampled));
    });
}
