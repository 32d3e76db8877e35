//! What the HTML report puts first.

use crate::sandbox::*;

#[test]
fn failures_lead_then_the_largest_change_and_equal_diffs_are_one() {
    let sandbox = Sandbox::with_shaders(8);
    let check = "check in --no-validate --baseline base.txt --modules before";
    sandbox.run(0, &format!("{check} --bless"));
    let edit = |number: u32, code: &str| {
        let text = listing(number).replace("add o0", &format!("{code}add o0"));
        sandbox.write(format!("in/{number}.dxbc"), dxspv::assemble(text).unwrap());
    };
    (0..5).for_each(|number| edit(number, "mul r0.xyzw, r0.xyzw, r0.xyzw\n"));
    edit(6, &"mul r0.xyzw, r0.xyzw, r0.xyzw\n".repeat(9));
    sandbox.write("in/7.dxbc", untranslatable());
    sandbox.run(1, &format!("{check} --html page --html-shaders 2"));
    let page = sandbox.text("page");
    let table = page.split("<tbody>").nth(1).unwrap().split("</table>").next().unwrap();
    let rows: Vec<_> = table.split("<tr>").skip(1).collect();
    let expected = [("7.dxbc", "broken: refused"), ("6.dxbc", "#diff-1"), ("0.dxbc", "#diff-2")];
    for (row, (name, part)) in rows.iter().zip(expected) {
        assert!(row.contains(name) && row.contains(part), "{row}");
    }
    assert_eq!((rows.len(), table.matches("#diff-2").count()), (8, 5));
    for part in [
        "6 changed modules have 2 different diffs",
        "id=diff-2>",
        "id=shader-6>",
        "<rect class=bad",
    ] {
        assert!(page.contains(part), "no {part}");
    }
    assert!(page.find("Failures by cause") < page.find("<tbody>"));
}
