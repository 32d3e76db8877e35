//! Damaged shaders never cause a panic. Those that decode still round-trip, and those that
//! translate give valid SPIR-V.
//!
//! `DXSPV_SEEDS` and `DXSPV_FAILURES` work as in the property tests.

use std::fs;

use dxspv::{Options, Shader, Target, assemble, disassemble};
use fastrand::Rng;

use crate::common::outside_shaders;
use crate::faults::{Faults, fault_of};
use crate::generate::{STAGES, generate};
use crate::support::*;

fn generated(seed: u64) -> Vec<u8> {
    assembled(&generate(STAGES[seed as usize % STAGES.len()], seed).listing)
}

/// Changes a few words: mostly of the code, sometimes of a signature or a header.
fn with_damaged_words(dxbc: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (_, code) = find_chunk(dxbc, &["SHDR", "SHEX"]).unwrap();
    let mut bytes = dxbc.to_vec();
    for _ in 0..rng.choice([1, 1, 1, 2, 4]).unwrap() {
        let signature = find_chunk(dxbc, &[rng.choice(["ISG", "OSG", "PCSG"]).unwrap()]);
        let range = match (rng.u8(..8), signature) {
            (0, _) => 0..dxbc.len(),
            (1 | 2, Some((_, signature))) if signature.len() >= 4 => signature,
            // The declarations.
            (3 | 4, _) => code.start..code.end.min(code.start + 600),
            _ => code.clone(),
        };
        let at = range.start + 4 * rng.usize(..range.len() / 4);
        let word = words(&bytes[at..at + 4])[0];
        let word = match rng.u8(..8) {
            0 => rng.choice([0, 1, 32, 0xffff, 0x7fff_ffff, 1 << 31, u32::MAX]).unwrap(),
            1 => word.wrapping_add_signed(rng.i32(-4..=4)),
            // The opcode, if this is an opcode token.
            2 => word & !0x7ff | rng.u32(..235),
            // The register file, if this is an operand token.
            3 => word & !0xff000 | rng.u32(..43) << 12,
            4 => word ^ 1 << rng.u32(..32),
            _ => word ^ 1 << rng.u32(..16),
        };
        bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }
    bytes
}

/// Drops, repeats or moves whole statements, or ends the program early.
fn with_damaged_order(dxbc: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let listing = disassemble(&decoded(dxbc));
    let mut lines: Vec<_> = listing.lines().collect();
    let first = lines.iter().position(|line| !line.starts_with("//"))? + 1;
    let [from, to] = [rng.choice(first..lines.len())?, rng.choice(first..lines.len())?];
    match rng.u8(..6) {
        0 => lines.truncate(from),
        1 => lines.insert(to, lines[from]),
        2 => lines.swap(from, to),
        3 => lines.insert(from, lines[from]),
        _ => drop(lines.remove(from)),
    }
    assemble(lines.join("\n")).ok()
}

fn damaged(dxbc: &[u8], rng: &mut Rng) -> Vec<u8> {
    let reordered = (rng.u8(..4) == 0).then(|| with_damaged_order(dxbc, rng)).flatten();
    reordered.unwrap_or_else(|| with_damaged_words(dxbc, rng))
}

/// Checks `count` damaged copies, and returns how many of them decode.
fn check_copies(name: &str, dxbc: &[u8], seed: u64, count: u32, faults: &mut Faults) -> u32 {
    let mut rng = Rng::with_seed(seed);
    let mut decodable = 0;
    for copy in 0..count {
        let dxbc = damaged(dxbc, &mut rng);
        let Ok(shader) = Shader::decode(&dxbc, &lenient()) else {
            continue;
        };
        decodable += 1;
        let target = rng.choice([Target::Vulkan1_0, Target::Vulkan1_3]).unwrap();
        let options = lenient().with_target(target).with_combined_samplers(rng.bool());
        let check = |dxbc: &[u8]| fault_of(dxbc, &options, |error| !error.message().is_empty());
        if let Some(fault) = check(&dxbc) {
            faults.add(
                &format!("{name}-{seed}-{copy}"),
                &fault,
                &disassemble(&shader),
                &options,
                check,
            );
        }
    }
    decodable
}

#[test]
fn every_truncation_is_refused() {
    let dxbc = generated(0);
    for length in 0..dxbc.len() {
        assert!(Shader::decode(&dxbc[..length], &lenient()).is_err(), "{length} bytes");
        assert!(dxspv::translate(&dxbc[..length], &Options::new()).is_err(), "{length} bytes");
    }
}

#[test]
fn a_program_that_is_cut_short_causes_no_panic() {
    let mut dxbc = generated(4);
    let (_, code) = find_chunk(&dxbc, &["SHDR", "SHEX"]).unwrap();
    let (mut refused, lengths) = (0, 0..code.len() as u32 / 4);
    for length in lengths.clone() {
        dxbc[code.start + 4..][..4].copy_from_slice(&length.to_le_bytes());
        refused += usize::from(dxspv::translate(&dxbc, &lenient()).is_err());
    }
    // Most lengths end within an instruction.
    assert!(refused > lengths.len() / 2);
}

#[test]
fn whatever_decodes_round_trips() {
    let mut decodable = 0;
    for seed in seeds(0..24) {
        let (dxbc, mut rng) = (generated(seed), Rng::with_seed(seed));
        for _ in 0..8 {
            // Damage adds up, so that each listing has many odd places.
            let mut copy = dxbc.clone();
            for _ in 0..20 {
                let next = with_damaged_words(&copy, &mut rng);
                if Shader::decode(&next, &lenient()).is_ok() {
                    copy = next;
                }
            }
            decodable += usize::from(copy != dxbc);
            round_trip(&copy).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        }
    }
    assert!(decodable > 0);
}

#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn whatever_translates_is_valid() {
    let mut faults = Faults::default();
    let check = |seed| check_copies("generated", &generated(seed), seed, 12, &mut faults);
    assert!(seeds(0..30).map(check).sum::<u32>() > 0);
    faults.assert_none();
}

#[test]
#[ignore = "needs DXSPV_CORPUS and spirv-val"]
fn outside_shaders_that_are_damaged_and_translate_are_valid() {
    let (paths, mut faults) = (outside_shaders(), Faults::default());
    let mut decodable = 0;
    for seed in seeds(0..40) {
        let path = Rng::with_seed(seed).choice(&paths).unwrap();
        let (name, dxbc) = (path.file_stem().unwrap().to_string_lossy(), fs::read(path).unwrap());
        // In a large shader, damage nearly always hits plain arithmetic.
        if code_chunk(&dxbc).is_some_and(|(_, code)| code.len() < 8000) {
            decodable += check_copies(&name, &dxbc, seed, 12, &mut faults);
        }
    }
    assert!(decodable > 0);
    faults.assert_none();
}
