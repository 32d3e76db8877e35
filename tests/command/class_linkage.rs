//! Class linkage in `dxspv reflect`.

#[path = "../common/classes.rs"]
mod classes;

use serde_json::json;

use crate::sandbox::*;

#[test]
fn reflect_shows_classes_instances_and_interfaces() {
    let sandbox = Sandbox::new();
    let names = "// Buffer Definitions:
        // interfaces $ThisPointer
        // {
        //   interface Step before[2]; // Offset: 0 Size: 2
        //   interface Step after;     // Offset: 2 Size: 1
        // }\n";
    sandbox.write("steps.dxbc", classes::container(names, &classes::chunk()));
    let linkage = &sandbox.run(0, "reflect steps.dxbc --json").json()["class_linkage"];
    assert_eq!(
        linkage["classes"][1],
        json!({"name": "Scale", "vectors": 2, "textures": 2, "samplers": 1})
    );
    let add = json!({"name": "add", "class": 0, "elements": 1, "constant_buffer": 2, "offset": 1,
        "first_texture": null, "first_sampler": null});
    assert_eq!(linkage["variables"][0], add);
    let after = json!({"name": "after", "first_slot": 2, "slots": 1,
        "function_tables": [{"class": 0, "function_table": 2}]});
    assert_eq!(linkage["interfaces"][1], after);
    let text = sandbox.run(0, "reflect steps.dxbc");
    assert!(text.text().contains("fp0[2]  before  Scale ft0, Add ft1"), "{}", text.text());
    assert!(text.text().contains("scales  Scale[2]  b2  vector 2  t5  s3"), "{}", text.text());
}

#[test]
fn a_damaged_chunk_costs_only_the_class_linkage() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.dxbc", classes::container("", &classes::chunk()[..80]));
    let json = sandbox.run(0, "reflect cut.dxbc --json").says("no class linkage").json();
    assert!(json["interface_slots"] == 3 && json.get("class_linkage").is_none());
}
