//! Looking shaders up in packs.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, Cursor, Read, Seek};
use std::ops::Range;

use dxspv::{ErrorKind, Options, Pack, Stage};

use crate::common;
use crate::sandbox::*;

fn pack_of(count: u32) -> Vec<u8> {
    let sandbox = Sandbox::with_shaders(count);
    sandbox.run(0, "convert in -o out --pack shaders.pack --names");
    sandbox.read("shaders.pack")
}

fn named() -> Options {
    Options::new().with_debug_names(true)
}

struct Metered<'a>(Cursor<Vec<u8>>, &'a Cell<usize>);

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| self.1.set(self.1.get() + count))
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_shader_is_found_by_its_bytes_and_options_in_a_few_reads() {
    let (bytes, read) = (pack_of(100), Cell::new(0));
    let length = bytes.len();
    let pack = Pack::new(Metered(Cursor::new(bytes), &read)).unwrap();
    assert!(pack.get(&[shader(7), vec![0; 5]].concat(), &named()).unwrap().is_some());
    assert!(read.get() < length / 20, "{} of {length} bytes", read.get());

    assert!(pack.is_current() && pack.len() == 100);
    for container in (0..100).map(shader) {
        assert_eq!(
            pack.get(&container, &named()),
            dxspv::translate(&container, &named()).map(Some)
        );
    }
    assert_eq!(pack.get(&shader(100), &named()), Ok(None));
    assert_eq!(pack.get(&shader(0), &Options::new()), Ok(None));
}

#[test]
fn addresses_and_tables_come_back_from_a_pack() {
    let json = r#"{"heap_sizes": {"resources": {"push_constant": 0}, "samplers": {"constant": 1}}, "bindings": [
        {"source": "b0", "pushed_address": 8}, {"source": "u1.counter", "pushed_address": 16},
        {"source": "t0", "address_table": {"set": 1, "binding": 2}, "short_pushed_offset": 6,
         "offset_table": {"set": 1, "binding": 3}}], "pushed_buffer": {"set": 2, "binding": 0}}"#;
    let container = dxspv::assemble(include_str!("../../corpus/capi/fill.asm")).unwrap();
    let sandbox = Sandbox::with_shaders(0);
    sandbox.write("in/fill.dxbc", &container);
    sandbox.write("host.json", json);
    sandbox.run(0, "convert in -o out --pack shaders.pack --options host.json");
    let options = Options::from_json(json).unwrap();
    let translation = dxspv::translate(&container, &options).unwrap();
    assert_eq!(translation.reflection().addressed_buffers().len(), 3);
    let pack = Pack::new(Cursor::new(sandbox.read("shaders.pack"))).unwrap();
    assert_eq!(pack.get(&container, &options), Ok(Some(translation)));
}

#[test]
fn any_changed_or_missing_byte_is_detected() {
    let whole = pack_of(1);
    let look_up = |bytes: &[u8]| Pack::new(Cursor::new(bytes))?.get(&shader(0), &named());
    let verify = |bytes: &[u8]| Pack::new(Cursor::new(bytes))?.verify();
    assert_eq!(verify(&whole), Ok(()));
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 0x10;
        assert!(look_up(&changed).is_err() && verify(&changed).is_err(), "byte {at}");
        assert_eq!(look_up(&whole[..at]).unwrap_err().kind(), ErrorKind::Malformed);
    }
}

/// Built by hand from the layout in `docs/offline.md`.
#[test]
fn version_1_packs_are_read_and_newer_ones_refused() {
    let hash = |parts: &[&[u8]]| blake3::hash(&parts.concat()).as_bytes()[..16].to_vec();
    let container = container_of(b"SHEX", &[]);
    let fingerprint = 0xd41d8cd9_8f00b204_e9800998_ecf8427e_u128.to_be_bytes();
    let module = [1, 0, 0, 0, 2, 0, 0, 0];
    let reflection = br#"{"version":1,"stage":"cs","shader_model":[5,0],"target":"vulkan1.3",
        "features":[],"extensions":[],"push_constants":[],"inputs":[],"outputs":[],"warnings":[],
        "bindings":[{"source":"u1.counter","set":0,"binding":92,"descriptor_type":"storage_buffer",
        "descriptor_count":1,"register_count":1,"uses":["counter"]}],"thread_group_size":[8,4,1]}"#;
    let span = |offset: u64, length: usize| {
        [&offset.to_le_bytes()[..], &(length as u32).to_le_bytes()].concat()
    };
    let mut header = b"DXSPVPAK\x01\x00\x00\x000.1.0+0000000000000000".to_vec();
    header.resize(64, 0);
    let key = hash(&[&hash(&[&container]), &fingerprint]);
    let entry =
        [key, hash(&[&module, reflection]), span(64, 8), span(72, reflection.len())].concat();
    let fields = [(72 + reflection.len() as u64).to_le_bytes(), 1u64.to_le_bytes()].concat();
    let (entry_check, check) = (hash(&[&entry, &[0; 8]]), hash(&[&header, &fields]));
    let mut bytes =
        [&header[..], &module, reflection, &entry, &entry_check[..8], &fields, &check].concat();

    let pack = Pack::new(Cursor::new(&bytes)).unwrap();
    assert_eq!((pack.translator(), pack.is_current()), ("0.1.0+0000000000000000", false));
    let (words, found) = pack.get(&container, &Options::new()).unwrap().unwrap().into_parts();
    assert_eq!((words, found.stage()), (vec![1, 2], Stage::Compute));
    assert_eq!((found.thread_group_size(), found.bindings()[0].binding()), (Some([8, 4, 1]), 92));

    bytes[8] = 2;
    assert!(Pack::new(Cursor::new(&bytes)).unwrap_err().message().contains("version 2"));
}

#[test]
#[ignore = "needs DXSPV_CORPUS; run tools/test"]
fn outside_translations_come_back_from_a_pack_unchanged() {
    let (sandbox, options) = (Sandbox::new(), named().with_ignore_checksum(true));
    let shaders: Vec<_> =
        common::outside_shaders().iter().map(|path| std::fs::read(path).unwrap()).collect();
    sandbox.write("all.bin", shaders.concat());
    sandbox
        .command("convert all.bin -o out --pack pack --names --ignore-checksum")
        .output()
        .unwrap();
    let pack = Pack::open(sandbox.path("pack")).unwrap();
    assert!(!pack.is_empty());
    for shader in &shaders {
        assert_eq!(pack.get(shader, &options).unwrap(), dxspv::translate(shader, &options).ok());
    }
}

/// A pack of this data, whose entries have these ranges of it as module and reflection.
fn pack_with(data: &[u8], entries: &[[Range<usize>; 2]]) -> Vec<u8> {
    let hash = |parts: &[&[u8]]| blake3::hash(&parts.concat()).as_bytes()[..16].to_vec();
    let mut header = b"DXSPVPAK\x01".to_vec();
    header.resize(64, 0);
    let (mut bytes, mut contents) = ([&header, data].concat(), HashMap::new());
    for (spans, number) in entries.iter().zip(0u64..) {
        let parts = spans.clone().map(|span| &data[span]);
        // The tests' modules are all zeros, so their lengths tell them apart.
        let content = contents.entry(parts.map(<[u8]>::len)).or_insert_with(|| hash(&parts));
        let mut entry = [&u128::from(number).to_be_bytes()[..], content].concat();
        for span in spans {
            entry.extend((64 + span.start as u64).to_le_bytes());
            entry.extend((span.len() as u32).to_le_bytes());
        }
        bytes.extend([&entry, &hash(&[&entry, &number.to_le_bytes()])[..8]].concat());
    }
    let fields = [64 + data.len() as u64, entries.len() as u64].map(u64::to_le_bytes).concat();
    [&bytes[..], &fields, &hash(&[&header, &fields])].concat()
}

#[test]
fn verify_reads_shared_bytes_once_or_refuses() {
    const LARGE: usize = 1 << 20;
    let json = dxspv::reflect(&shader(0), &Options::new()).unwrap().to_json();
    let data = [vec![0; LARGE], json.clone().into(), vec![b' '; LARGE - json.len()]].concat();
    let verify = |count: usize, module: fn(usize) -> Range<usize>| {
        let entries: Vec<_> = (0..count).map(|at| [module(at), LARGE..2 * LARGE]).collect();
        let (bytes, read) = (pack_with(&data, &entries), Cell::new(0));
        let length = bytes.len();
        let result = Pack::new(Metered(Cursor::new(bytes), &read)).unwrap().verify();
        assert!(read.get() <= length, "{} of {length} bytes", read.get());
        result.map_err(|error| error.kind())
    };
    assert_eq!(verify(5000, |_| 0..LARGE), Ok(()));
    assert_eq!(verify(20, |at| 4 * at..4 * at + 4), Ok(()));
    assert_eq!(verify(5000, |at| 4 * at..4 * at + LARGE / 2), Err(ErrorKind::Malformed));
    assert_eq!(verify(5000, |at| 4 * at..4 * at + 4), Err(ErrorKind::LimitExceeded));
}
