//! The texts and stored files that users hand to dxspv.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::Cursor;
use std::ops::Range;
use std::sync::LazyLock;

use dxspv::RootSignatureVersion::{V1_0, V1_1, V1_2};
use dxspv::unstable::pack::{Digest, PackWriter};
use dxspv::unstable::{Container, vocabulary, write_container};
use dxspv::{Error, ErrorKind, Options, Pack, RootSignature, Shader, Translator};
use fastrand::Rng;

use super::Target;
use crate::batch::formats::baseline::Baseline;
use crate::batch::formats::manifest::Manifest;
use crate::validator::Validator;
use crate::{bytes, corpus};

pub const TARGETS: &[Target] = &[
    Target { words: listing_words, ..text_target("listing", listing, listings) },
    Target::new("root-signature", root_signature, root_signatures),
    Target {
        words: || words_in(&root_signature_texts()),
        ..text_target("root-signature-text", root_signature_text, root_signature_texts)
    },
    Target {
        words: || words_in(&options_files()),
        mutator: Some(mutate_options),
        ..Target::new("options", options, options_files)
    },
    Target {
        words: || words_in(&cache_files()),
        ..text_target("manifest", cache_file, cache_files)
    },
    Target { words: || words_in(&baselines()), ..text_target("baseline", baseline, baselines) },
];

const STORED: &str = "tests/stored";

const fn text_target(
    name: &'static str,
    run: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
) -> Target {
    Target { mutator: Some(mutate_text), ..Target::new(name, run, seeds) }
}

/// Changes one number, word or line, or else damages some bytes.
fn mutate_text(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let kinds: [fn(&u8) -> bool; 3] = [u8::is_ascii_digit, is_in_word, |&byte| byte != b'\n'];
    let kind = rng.usize(..=kinds.len());
    let places =
        kinds.get(kind).and_then(|&is_in| run_of(is_in, input, rng).zip(run_of(is_in, donor, rng)));
    match places {
        Some((place, _)) if kind == 0 => {
            input.splice(place, bytes::awkward_number(rng).to_string().bytes());
        }
        Some((place, piece)) => drop(input.splice(place, donor[piece].iter().copied())),
        None => bytes::damage(input, donor, rng),
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-#@".contains(byte)
}

/// The run of such bytes at or after a random place.
fn run_of(is_in: fn(&u8) -> bool, text: &[u8], rng: &mut Rng) -> Option<Range<usize>> {
    let inside = (rng.choice(0..text.len())?..text.len()).find(|&at| is_in(&text[at]))?;
    let before = text[..inside].iter().rev().take_while(|byte| is_in(byte)).count();
    Some(inside - before..inside + text[inside..].iter().take_while(|byte| is_in(byte)).count())
}

/// Faults lie where options meet, so this also joins the keys of two files.
fn mutate_options(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    match (input.last_mut(), donor) {
        (Some(end @ b'}'), [b'{', keys @ ..]) if rng.u8(..4) == 0 => {
            *end = b',';
            input.extend(keys);
        }
        _ => mutate_text(input, donor, rng),
    }
}

/// The words that are in the seeds, and what they lack of text as people save it.
fn words_in(seeds: &[Vec<u8>]) -> Vec<String> {
    let words = seeds.iter().flat_map(|seed| seed.split(|byte| !is_in_word(byte)));
    let words = words.filter_map(|word| str::from_utf8(word).ok());
    let words = words.filter(|word| word.len() < 60 && !word.starts_with(char::is_numeric));
    let more =
        ["\u{feff}", "\u{a0}", "\r\n", "\\\n", "//", "/*", "*/", "4294967295", "65536", "\\u0000"];
    words.chain(more).collect::<BTreeSet<_>>().into_iter().map(Into::into).collect()
}

fn lenient() -> Options {
    Options::new().with_ignore_checksum(true)
}

/// A mistake in a text must say where it is.
fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    if let Err(error) = &result {
        assert!(!error.message().is_empty());
        assert!(error.kind() != ErrorKind::Syntax || error.text_position().is_some(), "{error}");
    }
    result.ok()
}

/// Whatever assembles, disassembles to a listing that gives the same code and signatures.
fn listing(input: &[u8]) -> bool {
    let Some(first) = accepted(dxspv::assemble(input)) else { return false };
    let shader = Shader::decode(&first, &Options::new()).unwrap();
    let text = dxspv::disassemble(&shader);
    let second = dxspv::assemble(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let chunks = |dxbc| {
        let chunks = Container::parse(dxbc).unwrap().chunks();
        chunks.map(|chunk| (chunk.tag, chunk.data)).collect::<Vec<_>>()
    };
    assert!(chunks(&first) == chunks(&second), "the chunks differ after\n{text}");
    true
}

fn listings() -> Vec<Vec<u8>> {
    let decoded = corpus::shaders().into_iter().flat_map(|dxbc| Shader::decode(&dxbc, &lenient()));
    let printed = decoded.map(|shader| dxspv::disassemble(&shader).into_bytes());
    let written = [corpus::files("corpus", "asm"), corpus::files(STORED, "asm")].concat();
    printed.chain(written).chain([ODD_LISTING.into()]).collect()
}

/// The syntax that few shaders have.
const ODD_LISTING: &str = "Microsoft (R) Direct3D Shader Compiler 10.1
#if 0
// Note: shader requires additional functionality:
//       @feature 32
//
// Resource Bindings:
// Name Type Format Dim HLSL Bind Count
// a%20b texture float4 2d t1,space2 1
//
// Output signature:
// m1:A 0 x z 1 NONE float x @element 0x0 0x3 0x0 0x1 0x5 0xe
ps_2_x
gs_5_0 // @tokens 0x00020150
#line 7
  0  0x00000058: nop // @pad 0x0
ret // @tokens 0x0100083e
// @tokens 0x00000835 0x00000003 0x00000001
dmov r0, d(-1.#INF00l, 0x0) /* a comment */
// @chunk SHDR
// @tail 0x1 0x2
#endif
";

fn listing_words() -> Vec<String> {
    let terms = vocabulary::all_terms().into_iter().map(|(_, word)| word.to_owned());
    terms.chain(words_in(&[corpus::files(STORED, "asm").concat(), ODD_LISTING.into()])).collect()
}

/// The input is an `RTS0` chunk. What is read can be written, and what is valid, printed.
fn root_signature(input: &[u8]) -> bool {
    let read = RootSignature::from_bytes(&write_container(&[(*b"RTS0", input)]), &lenient());
    accepted(read).inspect(check_root_signature).is_some()
}

fn root_signature_text(input: &[u8]) -> bool {
    accepted(RootSignature::from_define(input, "RS", V1_0));
    let parsed = accepted(RootSignature::from_text(input, V1_2));
    parsed
        .inspect(|signature| signature.validate().unwrap())
        .inspect(check_root_signature)
        .is_some()
}

fn check_root_signature(signature: &RootSignature) {
    let read_back = |signature: &RootSignature| {
        let read = RootSignature::from_bytes(&signature.to_bytes(), &Options::new());
        assert_eq!(read.as_ref(), Ok(signature));
    };
    read_back(signature);
    let versions = [V1_0, V1_1, V1_2].map(|version| signature.clone().convert(version));
    versions.iter().flatten().for_each(read_back);
    let parsed = RootSignature::from_text(signature.to_string(), signature.version());
    match signature.validate() {
        Ok(()) => assert_eq!(parsed.as_ref(), Ok(signature), "{signature}"),
        Err(fault) => {
            assert!(parsed.is_err(), "the text has no fault, but the bytes have: {fault}")
        }
    }
    for sampler in signature.static_samplers() {
        let state = sampler.vulkan_state();
        assert!(state.min_lod <= state.max_lod && state.address_modes.iter().all(|&it| it <= 4));
    }
    let options = Options::new().with_root_signature(signature);
    assert!(signature.bindings(&options).is_sorted_by(|a, b| a.binding() < b.binding()));
}

const ROOT_SIGNATURES: [&str; 5] = [
    "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | DENY_HULL_SHADER_ROOT_ACCESS),
     RootConstants(num32BitConstants = 3, b1, space = 0x2), SRV(t9), UAV(u9),
     CBV(b0, flags = DATA_STATIC, visibility = SHADER_VISIBILITY_VERTEX)",
    "DescriptorTable(SRV(t0, numDescriptors = 8, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE),
     CBV(b2, offset = DESCRIPTOR_RANGE_OFFSET_APPEND), UAV(u1, numDescriptors = unbounded, offset = 20)),
     DescriptorTable(Sampler(s0), visibility = SHADER_VISIBILITY_PIXEL) // a comment",
    "StaticSampler(s1, filter = FILTER_COMPARISON_MIN_LINEAR_MAG_MIP_POINT, mipLODBias = -1.5f,
     addressU = TEXTURE_ADDRESS_MIRROR, maxAnisotropy = 4, comparisonFunc = COMPARISON_GREATER,
     borderColor = STATIC_BORDER_COLOR_OPAQUE_BLACK, minLOD = .5, maxLOD = inf), StaticSampler(s0)",
    "StaticSampler(s0, flags = UINT_BORDER_COLOR | NON_NORMALIZED_COORDINATES, maxLOD = 0,
     filter = FILTER_MIN_MAG_MIP_POINT, borderColor = STATIC_BORDER_COLOR_OPAQUE_WHITE_UINT,
     addressU = TEXTURE_ADDRESS_CLAMP, addressV = TEXTURE_ADDRESS_BORDER)",
    "#define N 1\n#undef X\n#ifdef X\n#define A \"SRV(t0),\"\n#elif !defined(Y)\n#if N
     #define A \"CBV(b0),\\n\" \\\n \"\"\n#endif\n#else\n#endif\n#define RS A \"UAV(\\\nu0)\" /* x */
     [RootSignature(RS)]\nvoid main() {}",
];

fn root_signature_texts() -> Vec<Vec<u8>> {
    ROOT_SIGNATURES.map(Into::into).into()
}

fn root_signatures() -> Vec<Vec<u8>> {
    let parsed = ROOT_SIGNATURES.map(|text| RootSignature::from_text(text, V1_2).unwrap());
    let versions = parsed.iter().flat_map(|it| [V1_0, V1_1, V1_2].map(|to| it.clone().convert(to)));
    let own = versions.flatten().map(|signature| signature.to_bytes());
    let chunk = |dxbc: Vec<u8>| Some(Container::parse(&dxbc).ok()?.chunk(b"RTS0")?.data.to_vec());
    own.chain(corpus::outside_shaders()).filter_map(chunk).collect()
}

/// Whatever the options, a shader gives a valid module or is refused.
fn options(input: &[u8]) -> bool {
    fn decoded(all: Vec<Vec<u8>>) -> Vec<Shader> {
        all.iter().flat_map(|dxbc| Shader::decode(dxbc, &lenient())).collect()
    }
    static STORED_SHADERS: LazyLock<Vec<Shader>> = LazyLock::new(|| {
        decoded(corpus::files(STORED, "asm").iter().flat_map(dxspv::assemble).collect())
    });
    static OWN: LazyLock<Vec<Shader>> = LazyLock::new(|| decoded(corpus::own_shaders()));
    thread_local!(static VALIDATOR: RefCell<Validator> = RefCell::new(Validator::new()));

    let Some(options) = accepted(Options::from_json(input)) else { return false };
    let mut rng = Rng::with_seed(u128::from_le_bytes(options.fingerprint()) as u64);
    let others = std::iter::repeat_with(|| rng.choice(&*OWN).unwrap()).take(2);
    let mut translator = Translator::new();
    for shader in STORED_SHADERS.iter().chain(others) {
        if let Some(translation) = accepted(translator.translate_shader(shader, &options)) {
            let verdict =
                VALIDATOR.with_borrow_mut(|it| it.check(translation.words(), options.target()));
            verdict
                .unwrap_or_else(|complaint| panic!("{complaint}\n{}", dxspv::disassemble(shader)));
        }
    }
    true
}

/// Also each key of the file that has them all on its own, since together they suit no shader.
fn options_files() -> Vec<Vec<u8>> {
    let every_key =
        include_str!("../../../tests/stored/options-1.json").trim().trim_matches(['{', '}']);
    let keys = every_key.split("\n  \"").skip(1).map(|key| format!("{{\"{key}}}"));
    let whole = [
        format!("{{{every_key}}}"),
        include_str!("../../../tests/stored/sources/host.json").into(),
        format!("{{\"device\": {}}}", include_str!("../../../tests/devices/small.json")),
        r#"{"device": "radv", "limits": {"maxBoundDescriptorSets": 4}}"#.into(),
        r#"{"with_features": ["shaderFloat16"], "driver": "radv"}"#.into(),
    ];
    let cases = String::from_utf8(corpus::files("corpus", "case").concat()).unwrap();
    let of_cases = cases.lines().filter_map(|line| line.strip_prefix("options ")).map(Into::into);
    let files = keys.chain(whole).chain(of_cases).filter(|file| Options::from_json(file).is_ok());
    files.map(String::into_bytes).collect::<BTreeSet<_>>().into_iter().collect()
}

/// What `convert` writes: the input is tried as a manifest, a pack, and a reflection in a pack.
fn cache_file(input: &[u8]) -> bool {
    let manifest = accepted(Manifest::parse(input)).inspect(|manifest| {
        let mut written = Vec::new();
        manifest.write(&mut written).unwrap();
        assert!(Manifest::parse(&written).unwrap() == *manifest);
    });
    let is_whole = |pack: &[u8]| accepted(Pack::new(Cursor::new(pack)).and_then(|it| it.verify()));
    manifest.is_some() | is_whole(input).is_some() | reflection(input)
}

/// Hashes keep damage from a pack's reflections, so this one is packed after its damage.
fn reflection(input: &[u8]) -> bool {
    let (shader, options, mut bytes) = (write_container(&[]), Options::new(), Vec::new());
    let key = Digest::of_parts(&[&Digest::of(&shader).0, &options.fingerprint()]);
    let mut writer = PackWriter::new(&mut bytes, "").unwrap();
    writer.add(key, &[], input).and_then(|()| writer.finish()).unwrap();
    let found = accepted(Pack::new(Cursor::new(bytes)).unwrap().get(&shader, &options));
    found.is_some_and(|found| found.unwrap().reflection().to_json().ends_with('}'))
}

fn cache_files() -> Vec<Vec<u8>> {
    let mut pack = Vec::new();
    let mut writer = PackWriter::new(&mut pack, "").unwrap();
    let files = corpus::files(format!("{STORED}/cache-1"), "json");
    let reflection = files.last().unwrap();
    writer.add(Digest::of(&[]), &[0; 4], reflection).and_then(|()| writer.finish()).unwrap();
    [files, vec![pack]].concat()
}

fn baseline(input: &[u8]) -> bool {
    let Some(baseline) = accepted(Baseline::parse(input)) else { return false };
    assert_eq!(Baseline::parse(baseline.to_string().as_bytes()), Ok(baseline));
    true
}

fn baselines() -> Vec<Vec<u8>> {
    corpus::files(STORED, "txt")
}
