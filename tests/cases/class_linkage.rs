//! From the names in `IFCE` to the instances that a module runs with.

#[path = "../common/classes.rs"]
mod classes;

use dxspv::unstable::exec::{Case, Judgement, Vulkan};
use dxspv::{ClassInstance, ClassLinkage, ErrorKind, Options, Shader};

fn linkage() -> ClassLinkage {
    ClassLinkage::decode(&classes::container("", &classes::chunk())).unwrap()
}

#[test]
fn names_lead_to_tables_and_places() {
    let linkage = linkage();
    let second = ClassInstance::new(0).with_data(2, 4).with_resources(7, 4);
    assert_eq!(linkage.instance_named(1, "scales", 1), Ok(second));
    // One class has another table for each interface.
    assert_eq!(linkage.instance_named(0, "add", 0), Ok(ClassInstance::new(1).with_data(2, 1)));
    assert_eq!(linkage.instance_of_class(2, "Add"), Ok(ClassInstance::new(2)));
    assert_eq!(linkage.variables()[0].first_texture(), None);
    assert_eq!(Vec::from_iter(linkage.interfaces().iter().map(|it| it.slots())), [0..2, 2..3]);

    for (result, message) in [
        (linkage.instance_named(0, "Add", 0), "no class instance Add"),
        (linkage.instance_named(0, "scales", 2), "no element 2"),
        (linkage.instance_named(2, "scales", 0), "no class Scale fits interface slot 2"),
        (linkage.instance_of_class(3, "Add"), "no interface slot 3"),
    ] {
        let error = result.unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidOptions && error.message().contains(message),
            "{error}"
        );
    }
    let plain = dxspv::assemble(classes::LISTING).unwrap();
    assert_eq!(ClassLinkage::decode(&plain), Ok(ClassLinkage::default()));
}

#[test]
fn a_damaged_chunk_is_an_error_or_safe_to_ask() {
    let whole = classes::chunk();
    // Only padding follows the last name's zero.
    for length in 0..whole.len() - 1 {
        let error = ClassLinkage::decode(&classes::container("", &whole[..length])).unwrap_err();
        assert!(error.message().contains("IFCE"), "{error}");
    }
    let mut refused = 0;
    for at in (0..whole.len()).step_by(2) {
        for half in [0u16, 1, 3, 254, 0x8000, 0xfffe, 0xffff] {
            let mut chunk = whole.clone();
            chunk[at..at + 2].copy_from_slice(&half.to_le_bytes());
            let Ok(linkage) = ClassLinkage::decode(&classes::container("", &chunk)) else {
                refused += 1;
                continue;
            };
            for variable in linkage.variables() {
                let class = linkage.classes()[variable.class()].name();
                let named = linkage.instance_named(0, variable.name(), variable.elements() - 1);
                assert!(named.is_err() || linkage.instance_of_class(0, class).is_ok());
            }
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn instances_found_by_name_run_their_methods_on_their_data() {
    // `add` adds 10, and the `scales` multiply by 3 and 5. The first vector holds 100.
    let inputs = "u0 = 0\ncb2 = (100 0 0 0) (10 0 0 0) 0*4 (3 0 0 0) 0*4 (5 0 0 0)";
    let (linkage, mut vulkan) = (linkage(), Vulkan::validating().unwrap());
    let named = |slot, name, element| linkage.instance_named(slot, name, element).unwrap();
    let created = linkage.instance_of_class(2, "Add").unwrap().with_data(2, 0);
    for (instances, result) in [
        ([named(0, "add", 0), named(1, "scales", 1), named(2, "add", 0)], (1 + 10) * 5 + 10),
        ([named(0, "scales", 0), named(1, "add", 0), created], 3 + 10 + 100),
    ] {
        let listing = classes::LISTING;
        let text = format!("dxspv case 1\nshader\n    {listing}\n{inputs}\nexpect u0 = {result}");
        let run = &Case::parse(&text).unwrap().runs[0];
        let (mut from_buffer, mut baked) = (run.job.clone(), run.job.clone());
        from_buffer.class_instances = instances.to_vec();
        baked.options = Options::new().with_class_instances(&instances);
        for job in [from_buffer, baked] {
            let judgement = run.judge(&vulkan.run(&job));
            assert!(matches!(judgement, Judgement::Passed), "{judgement:?}");
        }
    }
}

/// The code's declarations and `RDEF`'s layouts say the same as `IFCE` in other words.
#[test]
#[ignore = "needs DXSPV_CORPUS"]
fn outside_class_linkage_agrees_with_the_code_and_the_layouts() {
    let (mut shaders, mut variables) = (0, 0);
    for path in crate::common::outside_shaders() {
        let (dxbc, name) = (std::fs::read(&path).unwrap(), path.display());
        let linkage = ClassLinkage::decode(&dxbc).unwrap_or_else(|error| panic!("{name}: {error}"));
        let Some(last) = linkage.interfaces().last() else { continue };
        shaders += 1;
        let options = Options::new().with_ignore_checksum(true);
        let shader = Shader::decode(&dxbc, &options).unwrap();
        let (listing, buffers) = (dxspv::disassemble(&shader), shader.constant_buffers().unwrap());
        let mut instances = Vec::new();
        for interface in linkage.interfaces() {
            let (slots, tables) = (interface.slots(), interface.function_tables());
            let start = format!(" fp{}[{}]", slots.start, slots.len());
            let line =
                listing.lines().find(|it| it.starts_with("dcl_interface") && it.contains(&start));
            let names = Vec::from_iter(tables.iter().map(|it| format!("ft{}", it.1))).join(", ");
            assert!(
                line.is_some_and(|it| it.ends_with(&format!("{{{names}}}"))),
                "{name}: {line:?}"
            );
            assert_eq!(interface.name().is_some(), !buffers.is_empty(), "{name}");
            let class = linkage.classes()[tables[0].0].name();
            instances.extend(slots.map(|slot| linkage.instance_of_class(slot, class).unwrap()));
        }
        let baked = dxspv::translate(&dxbc, &options.with_class_instances(&instances)).unwrap();
        assert_eq!(baked.reflection().interface_slots(), last.slots().end, "{name}");
        for variable in linkage.variables().iter().filter(|_| !buffers.is_empty()) {
            let slot = variable.constant_buffer().map(|slot| format!("b{slot}").parse().unwrap());
            let buffer = buffers.iter().find(|it| it.register() == slot).unwrap();
            let member = buffer.members().iter().find(|it| it.name() == variable.name()).unwrap();
            let class = &linkage.classes()[variable.class()];
            assert_eq!(variable.offset(), Some(member.offset() / 16), "{name}");
            assert_eq!(member.type_name().to_string(), class.name(), "{name}");
            let vectors = member.size().map(|bytes| bytes.div_ceil(16));
            assert_eq!(vectors, Some(class.vectors() * variable.elements()), "{name}");
            variables += 1;
        }
    }
    println!("{shaders} shaders with class linkage, and {variables} of their instances");
}
