use std::cell::Cell;

thread_local! {
    static ARE_ON: Cell<bool> = const { Cell::new(true) };
}

pub fn are_on() -> bool {
    ARE_ON.get()
}

#[cfg(feature = "cli")]
#[test]
#[allow(clippy::disallowed_methods, reason = "a test may read files as it likes")]
fn the_general_paths_give_the_same_translations() {
    use crate::unstable::exec::Case;
    use crate::{Options, Target, assemble, translate};

    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus"));
    let mut shaders = Vec::new();
    for path in files.into_iter().map(|entry| entry.unwrap().into_path()) {
        let text = || std::fs::read_to_string(&path).unwrap();
        match path.extension().and_then(|it| it.to_str()) {
            Some("asm") => shaders.push((path.clone(), assemble(text()).unwrap())),
            Some("case") => {
                let listings = Case::parse(&text()).unwrap().listings;
                shaders.extend(listings.into_iter().map(|it| (path.clone(), it.container)));
            }
            _ => {}
        }
    }
    assert!(shaders.len() > 400);
    let named = Options::new().with_target(Target::Vulkan1_1).with_debug_names(true);
    for (path, dxbc) in shaders {
        for options in [&Options::new(), &named] {
            let [fast, general] = [true, false].map(|are_on| {
                ARE_ON.set(are_on);
                translate(&dxbc, options).map(|it| it.into_parts()).map_err(|it| it.to_string())
            });
            assert!(fast == general, "{}", path.display());
        }
    }
}
