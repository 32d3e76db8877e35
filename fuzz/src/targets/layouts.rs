//! The layouts of constant buffers: an `RDEF` chunk, or the comment of a listing.

use dxspv::unstable::{Container, json_with_layouts, write_container};
use dxspv::{Options, Shader, Translator};

use super::Target;

pub const TARGET: Target = Target::new("layouts", run, seeds);

const LISTING: &str = include_str!("../../../corpus/listings/layouts.asm");

fn seeds() -> Vec<Vec<u8>> {
    let chunk = |listing: &str| {
        let container = dxspv::assemble(listing).unwrap();
        Container::parse(&container).unwrap().chunk(b"RDEF").unwrap().data.to_vec()
    };
    let (comment, _) = LISTING.split_once("ps_5_0").unwrap();
    vec![chunk(LISTING), chunk(&format!("{comment}ps_4_0\nret")), comment.into()]
}

fn run(input: &[u8]) -> bool {
    thread_local! {
        static PLAIN: Vec<u8> = dxspv::assemble(&LISTING[LISTING.find("ps_5_0").unwrap()..]).unwrap();
    }
    let mut chunk = input.to_vec();
    if input.starts_with(b"//") {
        let Ok(container) = dxspv::assemble([input, b"\nps_5_0\nret"].concat()) else {
            return false;
        };
        chunk = Container::parse(&container)
            .unwrap()
            .chunk(b"RDEF")
            .map_or(vec![], |it| it.data.into());
    }
    let container = PLAIN.with(|plain| {
        let chunks = Container::parse(plain).unwrap().chunks().map(|it| (it.tag, it.data));
        write_container(&chunks.chain([(*b"RDEF", &*chunk), (*b"STAT", input)]).collect::<Vec<_>>())
    });
    let options = Options::new().with_debug_names(true);
    let shader = Shader::decode(&container, &options).expect("layouts never spoil a shader");
    let translation = Translator::new().translate_shader(&shader, &options).unwrap();
    let Ok(buffers) = shader.constant_buffers() else { return false };
    let statistics = Vec::from_iter(shader.statistics());
    json_with_layouts(translation.reflection(), &buffers, &statistics, &Default::default());
    let listing = dxspv::disassemble(&shader);
    dxspv::assemble(&listing).unwrap_or_else(|error| panic!("{error} in\n{listing}"));
    !buffers.is_empty()
}
