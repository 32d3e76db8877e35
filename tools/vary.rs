//! Makes many distinct shaders out of a few, for `tools/bench-convert`.
//!
//! `vary SHADERS OUT COUNT` writes `OUT/00/0.dxbc` and so on, a thousand to a folder. A variant has
//! its number in the low bits of a float literal, where the shader has a common one, and in a chunk
//! of its own. Shaders that don't translate are left out.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use dxspv::unstable::{Container, write_container};

const COMMON_LITERALS: [f32; 4] = [1.0, 0.5, 2.0, -1.0];

fn main() -> Result<(), Box<dyn Error>> {
    let [_, shaders, output, count] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: vary SHADERS OUT COUNT".into());
    };
    let mut originals = Vec::new();
    for entry in fs::read_dir(shaders)? {
        originals.push(fs::read(entry?.path())?);
    }
    originals.retain(|bytes| dxspv::translate(bytes, &dxspv::Options::new()).is_ok());
    if originals.is_empty() {
        return Err("none of the shaders translates".into());
    }
    // The order of their checksums mixes them, so that every folder is a fair sample.
    originals.sort();
    for (number, original) in (0..count.parse()?).zip(originals.iter().cycle()) {
        let folder = Path::new(output).join(format!("{:02}", number / 1000));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.dxbc")), variant(original, number)?)?;
    }
    println!("{count} variants of {} shaders", originals.len());
    Ok(())
}

fn variant(original: &[u8], number: u32) -> Result<Vec<u8>, dxspv::Error> {
    let container = Container::parse(original)?;
    let (code_tag, mut code) = container.code().map(|code| (code.tag, code.data.to_vec()))?;
    let mut words = code.as_chunks_mut().0.iter_mut();
    if let Some(word) = words.find(|word| COMMON_LITERALS.contains(&f32::from_le_bytes(**word))) {
        *word = (u32::from_le_bytes(*word) + number).to_le_bytes();
    }
    let mark = number.to_le_bytes();
    let chunks = container.chunks().map(|chunk| match chunk.tag == code_tag {
        true => (code_tag, &code[..]),
        false => (chunk.tag, chunk.data),
    });
    Ok(write_container(&chunks.chain([(*b"VARY", &mark[..])]).collect::<Vec<_>>()))
}
