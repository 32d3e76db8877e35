//! Builds small archives and game caches around given bytes, for the tests and the fuzzer's seeds.

#![allow(dead_code, reason = "each user needs a part")]

use std::io::{Cursor, Write};

use base64::Engine;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use lzma_rust2::{LzmaOptions, LzmaWriter, XzOptions, XzWriter};
use zip::write::SimpleFileOptions;

pub type Entries<'a> = &'a [(&'a str, &'a [u8])];
pub type Codec = fn(&[u8]) -> Vec<u8>;

pub const CODECS: [(&str, Codec); 5] =
    [("gzip", gzip), ("zlib", zlib), ("zstd", zstd), ("LZ4", lz4), ("xz", xz)];

fn filled<W: Write>(mut writer: W, bytes: &[u8]) -> W {
    writer.write_all(bytes).unwrap();
    writer
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    filled(GzEncoder::new(Vec::new(), Compression::default()), bytes).finish().unwrap()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    filled(ZlibEncoder::new(Vec::new(), Compression::default()), bytes).finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

pub fn lz4(bytes: &[u8]) -> Vec<u8> {
    filled(lz4_flex::frame::FrameEncoder::new(Vec::new()), bytes).finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    filled(XzWriter::new(Vec::new(), XzOptions::with_preset(0)).unwrap(), bytes).finish().unwrap()
}

pub fn raw_lz4(bytes: &[u8]) -> Vec<u8> {
    lz4_flex::block::compress(bytes)
}

/// Five bytes of properties, and no size.
pub fn raw_lzma(bytes: &[u8]) -> Vec<u8> {
    let options = LzmaOptions::with_preset(0);
    let properties = [&[options.get_props()][..], &options.dict_size.to_le_bytes()].concat();
    filled(LzmaWriter::new_no_header(properties, &options, false).unwrap(), bytes).finish().unwrap()
}

/// It only starts as a block of Oodle's does.
pub fn oodle(bytes: &[u8]) -> Vec<u8> {
    [&[0x8c, 0x0a][..], &bytes[..bytes.len() / 2]].concat()
}

pub fn zip(entries: Entries) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn tar(entries: Entries) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub fn spelt(bytes: &[u8], spell: impl Fn(u8) -> String) -> String {
    bytes.iter().map(|&byte| spell(byte)).collect()
}

pub fn words(values: impl IntoIterator<Item = usize>) -> Vec<u8> {
    values.into_iter().flat_map(|value| (value as u32).to_le_bytes()).collect()
}

fn big(value: usize, bytes: usize) -> Vec<u8> {
    (value as u64).to_be_bytes()[8 - bytes..].into()
}

fn pad(bytes: &mut Vec<u8>, alignment: usize) {
    bytes.resize(bytes.len().next_multiple_of(alignment), 0);
}

/// As Unity stores a string or an array of bytes.
pub fn unity_array(bytes: &[u8]) -> Vec<u8> {
    let mut array = [&words([bytes.len()]), bytes].concat();
    pad(&mut array, 4);
    array
}

/// A `Shader` object of this year's Unity, or of 5.4, with a blob for each of `variants`.
pub fn unity_shader(year: u32, name: &str, variants: &[&[u8]]) -> Vec<u8> {
    let text = |text: &str| unity_array(text.as_bytes());
    let blobs: Vec<_> = variants.iter().map(|it| [&[1; 38][..], it].concat()).collect();
    if year < 2017 {
        let (blob, script) = (blobs.concat(), format!("Shader \"{name}\" {{\n}}"));
        let data = unity_array(&raw_lz4(&blob));
        return [text("asset"), text(&script), text(""), words([blob.len()]), data].concat();
    }
    let packed: Vec<_> = blobs.iter().map(|blob| raw_lz4(blob)).collect();
    let offsets = (0..packed.len()).map(|count| packed[..count].iter().map(Vec::len).sum());
    let column = |values: Vec<usize>| match year {
        ..2020 => [words([values.len()]), words(values)].concat(),
        _ => [words([1, values.len()]), words(values)].concat(),
    };
    let platforms = if year < 2020 { blobs.len() } else { 1 };
    [
        [text(""), words([1, 1, 0, 4, 100]), text(name), text("Editor"), text("")].concat(),
        words(vec![0; if year < 2021 { 2 } else { 3 }]),
        words([platforms].into_iter().chain((4..).take(platforms))),
        column(offsets.collect()),
        column(packed.iter().map(Vec::len).collect()),
        column(blobs.iter().map(Vec::len).collect()),
        unity_array(&packed.concat()),
        words([0, 0]),
    ]
    .concat()
}

/// A serialized file whose objects have these classes, and the ids 1, 2 and so on.
pub fn unity_file(version: usize, has_type_trees: bool, objects: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let mut tables = [&b"2019.1.14f1\0"[..], &words([19]), &[has_type_trees.into()]].concat();
    tables.extend(words([objects.len()]));
    for (class, _) in objects {
        tables.extend(words([*class]));
        tables.extend(vec![0; if version >= 17 { 3 } else { 0 }]);
        tables.extend([0xaa; 16]);
        if has_type_trees {
            tables.extend(words([1, 3]));
            tables.extend(vec![0xbb; if version >= 19 { 32 } else { 24 } + 3]);
            tables.extend(vec![0; if version >= 21 { 4 } else { 0 }]);
        }
    }
    tables.extend(words([objects.len()]));
    let mut data = Vec::new();
    for (index, (class, object)) in objects.iter().enumerate() {
        pad(&mut tables, 4);
        pad(&mut data, 8);
        tables.extend(words([index + 1, 0, data.len()]));
        tables.extend(vec![0; if version >= 22 { 4 } else { 0 }]);
        tables.extend(words([object.len(), if version < 16 { *class } else { index }]));
        tables.extend(if version < 16 { vec![*class as u8, 0, 0xff, 0xff, 0] } else { vec![] });
        data.extend(object);
    }
    let start = (48 + tables.len()).next_multiple_of(16);
    let sizes = [tables.len(), start + data.len(), start];
    let [a, b, c] = sizes.map(|size| if version >= 22 { 0 } else { size });
    let mut file = [a, b, version, c, 0].map(|word| big(word, 4)).concat();
    if version >= 22 {
        file.extend([big(sizes[0], 4), big(sizes[1], 8), big(start, 8), big(0, 8)].concat());
    }
    file.extend(tables);
    file.resize(start, 0);
    [file, data].concat()
}

/// The low bits of `flags` compress the table, and `compression` the blocks of 256 bytes.
pub fn unity_bundle(version: usize, flags: usize, compression: usize, files: Entries) -> Vec<u8> {
    let compress = |kind, bytes: &[u8]| match kind {
        0 => bytes.to_vec(),
        1 => raw_lzma(bytes),
        _ => raw_lz4(bytes),
    };
    let joined: Vec<u8> = files.iter().flat_map(|file| file.1).copied().collect();
    let mut table = [vec![0; 16], big(joined.chunks(256).len(), 4)].concat();
    let mut data = Vec::new();
    for block in joined.chunks(256) {
        let packed = compress(compression, block);
        table.extend([big(block.len(), 4), big(packed.len(), 4), big(compression, 2)].concat());
        data.extend(packed);
    }
    table.extend(big(files.len(), 4));
    let mut offset = 0;
    for (name, bytes) in files {
        table.extend([big(offset, 8), big(bytes.len(), 8), big(4, 4)].concat());
        table.extend(name.bytes().chain([0]));
        offset += bytes.len();
    }
    let packed_table = compress(flags & 0x3f, &table);
    let mut file = [&b"UnityFS\0"[..], &big(version, 4), b"5.x.x\x002020.3.29f1\0"].concat();
    let size_field = file.len()..file.len() + 8;
    file.extend(
        [big(0, 8), big(packed_table.len(), 4), big(table.len(), 4), big(flags, 4)].concat(),
    );
    pad(&mut file, if version >= 7 { 16 } else { 1 });
    let (before, after) =
        if flags & 0x80 == 0 { (packed_table, vec![]) } else { (vec![], packed_table) };
    file.extend(before);
    pad(&mut file, if flags & 0x200 != 0 { 16 } else { 1 });
    file.extend([data, after].concat());
    file.splice(size_field, big(file.len(), 8));
    file
}

/// A `.ushaderbytecode` file of version 1 or 2.
pub fn unreal_archive(version: usize, codec: Codec, shaders: &[&[u8]]) -> Vec<u8> {
    let (mut entries, mut data) = (Vec::new(), Vec::new());
    for shader in shaders {
        let code = [&[7; 60][..], shader].concat();
        let packed = codec(&code);
        entries.extend(vec![0xcd; if version == 1 { 20 } else { 0 }]);
        entries.extend(words([data.len(), 0, packed.len(), code.len()]).into_iter().chain([3]));
        data.extend(packed);
    }
    let count = shaders.len();
    let array = |count, element_bytes| [words([count]), vec![0xcd; count * element_bytes]].concat();
    let (before, after) = match version {
        1 => (vec![], vec![]),
        _ => (
            [array(1, 20), array(count, 20), array(1, 16)].concat(),
            [array(1, 16), array(count, 4)].concat(),
        ),
    };
    [words([version]), before, words([count]), entries, after, data].concat()
}

/// A `GlobalShaderCache-*.bin` file.
pub fn unreal_global_cache(codec: Codec, shaders: Entries) -> Vec<u8> {
    let mut file = [b"BMSG".into(), words([shaders.len()])].concat();
    for (name, shader) in shaders {
        let code = codec(shader);
        file.extend([&words([name.len() + 1]), name.as_bytes(), &[0]].concat());
        file.extend([words([file.len() + 20 + code.len(), 0, 0, 1, code.len()]), code].concat());
    }
    file
}

/// The entries of a `.pak` file, with padding between them, and in blocks if there is a codec.
pub fn unreal_pak(codec: Option<Codec>, flags: u8, files: &[&[u8]]) -> Vec<u8> {
    let mut pak = Vec::new();
    for file in files {
        let blocks: Vec<_> = file.chunks(200).map(codec.unwrap_or(<[u8]>::to_vec)).collect();
        let data = blocks.concat();
        pak.extend(words([0, 0, data.len(), 0, file.len(), 0, codec.is_some().into()]));
        pak.extend([0xcd; 20]);
        if codec.is_some() {
            let mut end = 57 + 16 * blocks.len();
            pak.extend(words([blocks.len()]));
            for block in &blocks {
                pak.extend(words([end, 0, end + block.len(), 0]));
                end += block.len();
            }
        }
        pak.extend([vec![flags], words([200]), data].concat());
        pad(&mut pak, 64);
    }
    pak
}

/// A `.utoc` file with a chunk of this type.
pub fn unreal_io_store(chunk_type: u8, flags: u8) -> Vec<u8> {
    let mut file = [b"-==--==--==--==-".into(), words([5, 144, 1])].concat();
    file.resize(144 + 12, 0);
    (file[80], file[144 + 11]) = (flags, chunk_type);
    [&file[..], b"Oodle", &[0; 27]].concat()
}

/// A `.vcs` file with a block of LZMA for each of `blocks`.
pub fn source2(blocks: &[&[u8]]) -> Vec<u8> {
    let mut file = [b"vcs2".into(), words([64, 0, 0, 14])].concat();
    for block in blocks {
        let packed = raw_lzma(block);
        let sizes = words([block.len(), packed.len() - 5]);
        file.extend([words([packed.len() + 12]), b"LZMA".into(), sizes, packed].concat());
    }
    file
}

/// A block of a `.vcs` file whose zstd frame names a dictionary.
pub fn source2_dictionary_block() -> Vec<u8> {
    let frame = b"\x28\xb5\x2f\xfd\x23\x87\xfa\xc2\x2b\x04\x21\0\0code";
    [words([-3i32 as usize, 4, frame.len()]), frame.into()].concat()
}
