//! What the modules of this test program share.

use dxspv::{Options, Shader, SignatureElement, assemble, disassemble};

pub fn lenient() -> Options {
    Options::default().with_ignore_checksum(true)
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The tag and the range of the data of the first chunk with one of `tags`.
pub fn find_chunk<'a>(dxbc: &'a [u8], tags: &[&str]) -> Option<(&'a [u8], std::ops::Range<usize>)> {
    let word = |at: usize| words(&dxbc[at..at + 4])[0] as usize;
    let mut starts = (0..word(28)).map(|index| word(32 + 4 * index));
    let start = starts.find(|&at| tags.iter().any(|tag| dxbc[at..].starts_with(tag.as_bytes())))?;
    Some((&dxbc[start..start + 4], start + 8..start + 8 + word(start + 4)))
}

/// The tag and the data of the code chunk.
pub fn code_chunk(dxbc: &[u8]) -> Option<(&[u8], &[u8])> {
    find_chunk(dxbc, &["SHDR", "SHEX"]).map(|(tag, range)| (tag, &dxbc[range]))
}

pub fn assembled(listing: &str) -> Vec<u8> {
    assemble(listing).unwrap_or_else(|error| panic!("{error}\n{listing}"))
}

pub fn decoded(dxbc: &[u8]) -> Shader {
    Shader::decode(dxbc, &lenient()).unwrap()
}

pub fn signatures(shader: &Shader) -> [&[SignatureElement]; 3] {
    [shader.input_signature(), shader.output_signature(), shader.patch_constant_signature()]
}

/// The words of a listing's program, after its version and length.
pub fn tokens(listing: &str) -> Vec<u32> {
    words(code_chunk(&assembled(listing)).unwrap().1).split_off(2)
}

/// Checks that a container's listing loses nothing, and returns it with what it assembles to.
pub fn round_trip(dxbc: &[u8]) -> Result<(String, Vec<u8>), String> {
    let shader = decoded(dxbc);
    let listing = disassemble(&shader);
    let again = assemble(&listing).map_err(|error| {
        format!("{error}: {}", error.text_position().map_or("", |it| it.source_line()))
    })?;
    let copy = Shader::decode(&again, &Options::default()).map_err(|error| error.to_string())?;
    if code_chunk(&again) != code_chunk(dxbc) {
        return Err("the code chunk differs".into());
    }
    if signatures(&copy) != signatures(&shader) {
        return Err("the signatures differ".into());
    }
    Ok((listing, again))
}

/// Fails with the first few of `failures`, if there are any.
pub fn report(failures: &[String]) {
    let shown = &failures[..failures.len().min(40)];
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), shown.join("\n"));
}

/// The range in `DXSPV_SEEDS`, such as `100..2000`, or else `usual`.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("DXSPV_SEEDS") else {
        return usual;
    };
    let range =
        text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.expect("DXSPV_SEEDS is a range, such as 100..2000")
}
