//! Shaders that fxc compiled, and its listings of them.

use std::fs;
use std::path::Path;

use dxspv::{assemble, translate};

use crate::common::outside_shaders;
use crate::support::*;

#[test]
#[ignore = "needs DXSPV_CORPUS"]
fn outside_shaders_round_trip_and_read_like_fxc() {
    let (mut shaders, mut listings, mut failures) = (0, 0, Vec::new());
    for path in outside_shaders() {
        let dxbc = fs::read(&path).unwrap();
        // Some containers hold only a root signature.
        if code_chunk(&dxbc).is_none() {
            continue;
        }
        shaders += 1;
        match check(&dxbc, &path.with_extension("asm")) {
            Ok(compared) => listings += usize::from(compared),
            Err(failure) => failures.push(format!("{}: {failure}", path.display())),
        }
    }
    println!("{shaders} shaders, {listings} with a listing of fxc's");
    report(&failures);
}

/// Returns whether there was a listing to compare with.
fn check(dxbc: &[u8], fxc_listing: &Path) -> Result<bool, String> {
    let (ours, again) = round_trip(dxbc)?;
    let options = lenient().with_debug_names(true);
    let [before, after] = [dxbc, &again].map(|dxbc| {
        translate(dxbc, &options).map(|it| it.into_parts().0).map_err(|it| it.message().to_owned())
    });
    if let (Err(message), Some(_)) = (&before, decoded(dxbc).program().stage()) {
        return Err(format!("there is no SPIR-V to compare: {message}"));
    }
    if before != after {
        return Err("the SPIR-V differs".into());
    }
    let Ok(theirs) = fs::read(fxc_listing) else {
        return Ok(false);
    };
    let theirs = String::from_utf8_lossy(&theirs);
    compare(&ours, &theirs)?;

    let assembled = assemble(&*theirs).map_err(|error| format!("fxc's listing: {error}"))?;
    if signatures(&decoded(&assembled)) != signatures(&decoded(dxbc)) {
        return Err("fxc's listing gives other signatures".into());
    }
    // Most listings lose no digit of a float, and then there is no need to print them again.
    if code_chunk(&assembled) != code_chunk(dxbc) {
        compare(&dxspv::disassemble(&decoded(&assembled)), &theirs)?;
    }
    Ok(true)
}

/// The lines from the last version line on, without comments and `#line`.
fn code_lines(listing: &str) -> Vec<&str> {
    let lines = listing.lines().map(|line| line.trim_matches([' ', '\0']));
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['/', '#']));
    let is_version = |line: &&str| line.len() == 6 && matches!(&line[2..5], "_4_" | "_5_");
    let lines = lines.skip_while(|line| !is_version(line));
    lines.map(|line| line.split(" //").next().unwrap().trim_end()).collect()
}

fn compare(ours: &str, theirs: &str) -> Result<(), String> {
    let (ours, theirs) = (code_lines(ours), code_lines(theirs));
    if let Some((ours, theirs)) = ours.iter().zip(&theirs).find(|(a, b)| !read_the_same(a, b)) {
        return Err(format!("we print `{ours}`, and fxc `{theirs}`"));
    }
    match ours.len() == theirs.len() && !ours.is_empty() {
        true => Ok(()),
        false => Err(format!("we print {} lines, and fxc {}", ours.len(), theirs.len())),
    }
}

/// A line as the older versions of fxc print it.
fn as_older_fxc(line: &str) -> String {
    line.replace("dcl_constantbuffer CB", "dcl_constantbuffer cb")
        .replace("dcl_input_ps_sgv constant", "dcl_input_ps_sgv")
        .replace("discard_nz", "discard")
        .replace("_aoffimmi", "")
}

fn read_the_same(ours: &str, theirs: &str) -> bool {
    if ours == theirs {
        return true;
    }
    let (ours, theirs) = (as_older_fxc(ours), as_older_fxc(theirs));
    let [ours, theirs] = [&ours, &theirs].map(|line| {
        line.split([' ', ',', '(', ')', '{', '}']).filter(|it| !it.is_empty()).collect::<Vec<_>>()
    });
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| same_word(a, b))
}

/// Numbers are the same if their bits are, or if fxc's float is ours to six decimals.
fn same_word(ours: &str, theirs: &str) -> bool {
    let bits = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None if word.contains('.') => word.parse().ok().map(f32::to_bits),
        None => word.parse::<i64>().ok().map(|number| number as u32),
    };
    let rounded = theirs.parse::<f64>().ok().filter(|_| theirs.contains('.'));
    ours == theirs
        || bits(ours).is_some_and(|ours| {
            let is_near = |it: f64| (it - f64::from(f32::from_bits(ours))).abs() <= 0.500_001e-6;
            bits(theirs) == Some(ours) || rounded.is_some_and(is_near)
        })
}

#[cfg(feature = "exec")]
#[test]
#[ignore = "needs DXSPV_CORPUS"]
fn outside_outputs_pass_through_to_stream_output() {
    use dxspv::*;

    let (options, mut seen) =
        (Options::new().with_ignore_checksum(true), std::collections::HashSet::new());
    for path in outside_shaders() {
        let Ok(before) = Shader::decode(&fs::read(&path).unwrap(), &options) else { continue };
        let outputs = before.output_signature();
        if !matches!(before.program().stage(), Some(Stage::Vertex | Stage::Domain))
            || !seen.insert(outputs.to_vec())
        {
            continue;
        }
        let entries = outputs.iter().map(|it| {
            StreamOutputEntry::new(0, it.semantic(), it.semantic_index(), it.mask().count_ones())
        });
        let options = options.clone().with_stream_output(StreamOutput::new(entries));
        let shader = Shader::pass_through(outputs, Primitive::Triangle).unwrap();
        let module = Translator::new().translate_shader(&shader, &options);
        let module = module.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let captured = module.reflection().outputs().iter().filter(|it| it.capture().is_some());
        assert_eq!(captured.count(), outputs.len(), "{}", path.display());
        assert_eq!(
            crate::common::validate(module.words(), options.target()),
            Ok(()),
            "{}",
            path.display()
        );
    }
    println!("{} different output signatures", seen.len());
}
