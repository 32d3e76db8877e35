//! Searches bytes of no known format for the marks that start a container or a compressed stream.

use std::ops::{Bound, RangeBounds};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use dxspv::unstable::MAGIC;

use super::codecs::{Codec, ZlibProbe};
use super::containers::{Candidate, JUDGED_BYTES, Overlap, is_intact, is_legacy};
use super::text::{self, Text};
use super::window::Window;
use super::{Found, OutOfScope, Search, archives, codecs, is_past_limit, source2, unity};

/// It stays in the processor's cache between the read and the search.
const BLOCK_BYTES: usize = 128 << 10;
/// A version token and a comment token.
const LEGACY_PREFIX_BYTES: u64 = 8;
const LONGEST_MARK: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Container,
    /// Direct3D 9 bytecode has no magic, but its compiler starts it with a tagged comment.
    LegacyComment,
    Compressed(Codec),
    ValveLzma,
    ZipEntry,
    UnityBundle,
}

/// The finder's first test can't tell marks apart that stand eight rows from each other. Here those
/// start alike, which lets less else through, and takes a quarter to a half off the search.
const MARKS: [(&[u8], Mark); 15] = [
    (MAGIC, Mark::Container),
    (b"CTAB", Mark::LegacyComment),
    (b"\x78\x01", Mark::Compressed(Codec::Zlib)),
    (b"\x78\x9c", Mark::Compressed(Codec::Zlib)),
    (codecs::LZ4, Mark::Compressed(Codec::Lz4)),
    (archives::ZIP_ENTRY, Mark::ZipEntry),
    (codecs::ZSTD, Mark::Compressed(Codec::Zstd)),
    (codecs::GZIP, Mark::Compressed(Codec::Gzip)),
    (b"DBUG", Mark::LegacyComment),
    (source2::LZMA, Mark::ValveLzma),
    (b"\x78\x5e", Mark::Compressed(Codec::Zlib)),
    (b"\x78\xda", Mark::Compressed(Codec::Zlib)),
    (codecs::LEGACY_LZ4, Mark::Compressed(Codec::Lz4)),
    (unity::BUNDLE, Mark::UnityBundle),
    (codecs::XZ, Mark::Compressed(Codec::Xz)),
];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| finder_of(MARKS.map(|mark| mark.0)));

/// With these settings it looks for all patterns in one pass, many bytes at a time.
pub fn finder_of<P: AsRef<[u8]>>(patterns: impl IntoIterator<Item = P>) -> AhoCorasick {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::DFA));
    builder.build(patterns).expect("the patterns are constant")
}

/// The search of one stream, or of parts of it in their order.
#[derive(Default)]
pub struct Marks {
    text: Option<Text>,
    /// What the stream's format compresses shaders with. Any other mark is only a guess, and no
    /// failure comes of it unless a shader does.
    expected: &'static [Mark],
    /// Compression leaves scraps of containers readable, and only whole ones count then.
    is_amid_scraps: bool,
    /// The end of the last shader. The level 9 code inside it is no shader of its own.
    covered_until: u64,
    /// The end of the last compressed part.
    unpacked_until: u64,
    overlap: Overlap,
    probe: ZlibProbe,
}

impl Marks {
    pub fn in_text() -> Self {
        Self { text: Some(Text::default()), ..Self::default() }
    }

    pub fn amid_scraps(self) -> Self {
        Self { is_amid_scraps: true, ..self }
    }

    pub fn expecting(expected: &'static [Mark]) -> Self {
        Self { expected, ..Self::default() }
    }

    pub fn is_in_text(&self) -> bool {
        self.text.is_some()
    }

    /// Looks at the marks that start in `range`. What they start may end after it.
    pub fn search(
        &mut self,
        search: &mut Search,
        window: &mut Window,
        range: impl RangeBounds<u64>,
    ) {
        let mut position =
            if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
        let end = if let Bound::Excluded(&end) = range.end_bound() { end } else { u64::MAX };
        if position == 0 {
            self.stream_start(search, window);
        }
        let mut marks = Vec::new();
        loop {
            position = position.max(self.unpacked_until);
            if position >= end || search.budget.exhaustion().is_some() {
                break;
            }
            window.forget_before(position.saturating_sub(text::DECLARATION_BYTES));
            let wanted = (end - position).min(BLOCK_BYTES as u64) as usize;
            let block = window.get(position, wanted + LONGEST_MARK);
            let length = block.len().min(wanted);
            let is_last = length == block.len();
            let found = FINDER.find_iter(block).take_while(|mark| mark.start() < length);
            marks.extend(found.map(|at| (position + at.start() as u64, MARKS[at.pattern()].1)));
            if let Some(text) = &mut self.text {
                text.block(search, window, position, length);
            }
            for (offset, mark) in marks.drain(..) {
                if offset >= self.unpacked_until && search.budget.exhaustion().is_none() {
                    self.mark(search, window, offset, mark);
                }
            }
            if is_last {
                break;
            }
            position += length as u64;
        }
        self.text.iter_mut().for_each(|text| text.finish(search));
    }

    /// The things that have too weak a mark to be looked for everywhere.
    fn stream_start(&mut self, search: &mut Search, window: &mut Window) {
        let start = window.get(0, 4);
        if is_legacy(start) {
            self.covered_until = 1;
            self.report(search, 0, Found::Foreign(OutOfScope::Legacy));
        } else if Codec::Zlib.starts(start) && start[0] != 0x78 {
            self.mark(search, window, 0, Mark::Compressed(Codec::Zlib));
        }
    }

    fn mark(&mut self, search: &mut Search, window: &mut Window, offset: u64, mark: Mark) {
        let is_expected = self.expected.contains(&mark);
        match mark {
            // The search goes on inside it: effects and libraries nest containers.
            Mark::Container => self.container(search, window, offset),
            Mark::LegacyComment => {
                let Some(offset) = offset.checked_sub(LEGACY_PREFIX_BYTES) else { return };
                let prefix = window.get(offset, LEGACY_PREFIX_BYTES as usize);
                let has_comment = prefix.get(4..6) == Some(&[0xfe, 0xff]);
                if offset >= self.covered_until && has_comment && is_legacy(prefix) {
                    self.report(search, offset, Found::Foreign(OutOfScope::Legacy));
                }
            }
            Mark::Compressed(Codec::Zlib) if !self.probe.passes(window, offset) => {}
            Mark::Compressed(Codec::Zstd) if codecs::needs_dictionary(window, offset) => {
                if is_expected || source2::starts_block(window, offset) {
                    search.cannot_open(offset, source2::DICTIONARY);
                } else if offset == 0 {
                    search.cannot_open(offset, codecs::DICTIONARY);
                }
            }
            Mark::Compressed(codec) => {
                // Two bytes are too few to be sure of, and text may start with them.
                let is_sure = is_expected || offset == 0 && codec != Codec::Zlib;
                self.part(search, window, offset, codec.name(), is_sure, |search, window| {
                    codec.search(search, window)
                });
            }
            Mark::ValveLzma if source2::starts_lzma(window, offset) => {
                self.part(search, window, offset, "LZMA", is_expected, source2::lzma_block);
            }
            Mark::ZipEntry => self.part(search, window, offset, "zip", false, archives::zip_entry),
            Mark::UnityBundle if offset > 0 => {
                self.part(search, window, offset, "bundle", false, unity::embedded_bundle);
            }
            Mark::ValveLzma | Mark::UnityBundle => {}
        }
    }

    /// Has `open` search a part that starts at the window's cursor. It leaves the cursor at the
    /// part's end or, if it fails, at the start of what it could not read.
    fn part(
        &mut self,
        search: &mut Search,
        window: &mut Window,
        offset: u64,
        kind: &str,
        is_sure: bool,
        open: impl FnOnce(&mut Search, &mut Window) -> std::io::Result<()>,
    ) {
        window.cursor = offset;
        let (findings, mut has_failed) = (search.findings, false);
        let name = if offset == 0 { kind.to_owned() } else { format!("{kind}@{offset:#x}") };
        search.in_part(name, |search| {
            let Err(cause) = open(search, window) else { return Ok(()) };
            has_failed = true;
            let counts = is_sure || search.findings > findings || is_past_limit(&cause);
            if counts { Err(cause) } else { Ok(()) }
        });
        self.is_amid_scraps |= has_failed && is_sure;
        self.unpacked_until = (window.cursor + u64::from(has_failed)).max(window.earliest());
    }

    fn container(&mut self, search: &mut Search, window: &mut Window, offset: u64) {
        let Some(candidate) = Candidate::of(window.get(offset, JUDGED_BYTES), offset == 0) else {
            return;
        };
        let length = candidate.length(offset, &mut self.overlap);
        let is_cut_off = length.as_ref().is_ok_and(|&it| window.get(offset, it).len() < it);
        if is_cut_off && window.has_failed() {
            // The stream's own failure says why.
            search.findings += 1;
            return;
        }
        let Some(found) = candidate.judge(length.map(|length| window.get(offset, length))) else {
            return;
        };
        if !matches!(found, Found::Damaged(_)) {
            let end = offset + u64::from(candidate.size);
            self.covered_until = self.covered_until.max(end);
            self.overlap.add(end);
        }
        self.report(search, offset, found);
    }

    fn report(&self, search: &mut Search, offset: u64, found: Found) {
        if !self.is_amid_scraps || is_intact(&found) {
            search.found(offset, found);
        }
    }
}
