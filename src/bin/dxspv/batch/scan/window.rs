//! A part of a stream that only moves forward.

use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};

use super::budget::{Budget, Held};
use super::damaged;
use crate::batch::guard::scratch_file;

const LEAST_READ: usize = 64 << 10;
/// The budget is asked after each read.
const MOST_READ: usize = 1 << 20;
/// What stays behind a reader, so that the search can go back if the stream was only a guess.
const LOOK_BACK: u64 = 128 << 10;

pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

pub enum Input<'a> {
    File(&'a mut dyn Seekable),
    Unpacked(&'a mut dyn Read),
}

/// To [`Window::get`], a stream that fails just ends there, so all before the damage is searched.
/// As a reader it starts at [`Window::cursor`], and passes the failure on.
pub struct Window<'a> {
    input: Input<'a>,
    budget: &'a Budget,
    buffer: Vec<u8>,
    held: Held<'a>,
    /// The offset of the buffer in the stream.
    start: u64,
    pub cursor: u64,
    has_ended: bool,
    failure: Option<io::Error>,
    has_passed_failure_on: bool,
    depth: usize,
}

impl<'a> Window<'a> {
    pub fn new(input: Input<'a>, budget: &'a Budget) -> Self {
        Self {
            input,
            budget,
            buffer: Vec::new(),
            held: budget.hold_nothing(),
            start: 0,
            cursor: 0,
            has_ended: false,
            failure: None,
            has_passed_failure_on: false,
            depth: budget.depth.replace(budget.depth.get() + 1),
        }
    }

    /// How many streams lie around it.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The first offset that is not forgotten.
    pub fn earliest(&self) -> u64 {
        self.start
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn into_failure(mut self) -> Option<io::Error> {
        self.failure.take()
    }

    /// `length` bytes from `offset`, or fewer at the end of the stream. All that lies before them
    /// stays in memory too, until it is forgotten.
    pub fn get(&mut self, offset: u64, length: usize) -> &[u8] {
        let Some(Ok(from)) = offset.checked_sub(self.start).map(usize::try_from) else {
            return &[];
        };
        let end = from.saturating_add(length);
        while self.buffer.len() < end && !self.has_ended {
            if let Err(cause) = self.fill((end - self.buffer.len()).clamp(LEAST_READ, MOST_READ)) {
                (self.failure, self.has_ended) = (Some(cause), true);
            }
        }
        self.buffer.get(from..end.min(self.buffer.len())).unwrap_or_default()
    }

    /// Up to `length` bytes that end at `offset`.
    pub fn before(&mut self, offset: u64, length: u64) -> &[u8] {
        let from = offset.saturating_sub(length).max(self.start);
        self.get(from, offset.saturating_sub(from) as usize)
    }

    /// Moves on to these bytes, which must all be there.
    pub fn advance_to(&mut self, offset: u64, length: usize) -> io::Result<&[u8]> {
        if offset < self.start {
            return Err(damaged("it overlaps another part"));
        }
        // Only asked, so that a size which can't be met doesn't end the stream.
        self.budget.hold(length.saturating_sub(self.buffer.capacity()))?;
        self.forget_before(offset);
        self.cursor = offset;
        if self.get(offset, length).len() < length {
            self.pass_failure_on()?;
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(self.get(offset, length))
    }

    fn fill(&mut self, wanted: usize) -> io::Result<()> {
        let before = self.buffer.len();
        if self.buffer.capacity() < before + wanted {
            let more = wanted.max(before / 4);
            self.held.resize(before + more)?;
            self.buffer.reserve_exact(more);
        }
        let result = match &mut self.input {
            Input::File(file) => file.take(wanted as u64).read_to_end(&mut self.buffer),
            Input::Unpacked(stream) => stream.take(wanted as u64).read_to_end(&mut self.buffer),
        };
        let (read, total) = (self.buffer.len() - before, self.start + self.buffer.len() as u64);
        self.has_ended = read < wanted;
        match self.input {
            Input::File(_) => self.budget.has_read(total),
            Input::Unpacked(_) => self.budget.spend(read as u64, total)?,
        }
        result.map(drop)
    }

    /// It reads on, if `offset` lies ahead.
    pub fn forget_before(&mut self, offset: u64) {
        while self.start + (self.buffer.len() as u64) < offset && !self.has_ended {
            self.start += self.buffer.len() as u64;
            self.buffer.clear();
            self.get(self.start, 1);
        }
        let unneeded = offset.saturating_sub(self.start).min(self.buffer.len() as u64) as usize;
        // Waiting for half keeps the copying linear.
        if unneeded > self.buffer.len() / 2 {
            self.buffer.drain(..unneeded);
            self.start += unneeded as u64;
            if self.buffer.capacity() > 4 * (self.buffer.len() + MOST_READ) {
                self.buffer.shrink_to_fit();
                self.held.resize(self.buffer.capacity()).expect("less is never too much");
            }
        }
    }

    fn pass_failure_on(&mut self) -> io::Result<()> {
        let Some(cause) = &self.failure else { return Ok(()) };
        if !std::mem::replace(&mut self.has_passed_failure_on, true) {
            self.budget.broken.set(self.budget.broken.get() + 1);
        }
        Err(io::Error::new(cause.kind(), cause.to_string()))
    }

    /// The whole stream, for a format that has its table at the end. Nothing may be forgotten yet,
    /// and the window is of no use afterwards. All but a plain file is copied for it.
    pub fn whole(&mut self) -> io::Result<Box<dyn Seekable + '_>> {
        let size = match &mut self.input {
            Input::File(file) => file.seek(SeekFrom::End(0)).ok(),
            Input::Unpacked(_) => None,
        };
        if size.is_none() {
            let mut copy = scratch_file();
            self.cursor = 0;
            io::copy(self, &mut copy)?;
            copy.flush().and_then(|()| copy.rewind())?;
            return Ok(Box::new(copy));
        }
        let (Input::File(file), Some(size)) = (&mut self.input, size) else { unreachable!() };
        file.rewind()?;
        Ok(Box::new(Counted { file: &mut **file, budget: self.budget, read: 0, size }))
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        self.budget.depth.set(self.depth);
        self.budget.broken.set(self.budget.broken.get() - usize::from(self.has_passed_failure_on));
    }
}

impl BufRead for Window<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.forget_before(self.cursor.saturating_sub(LOOK_BACK));
        if self.get(self.cursor, 1).is_empty() {
            return self.pass_failure_on().map(|()| &[][..]);
        }
        Ok(&self.buffer[(self.cursor - self.start) as usize..])
    }

    fn consume(&mut self, bytes: usize) {
        self.cursor += bytes as u64;
    }
}

impl Read for Window<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(into)?;
        self.consume(read);
        Ok(read)
    }
}

/// Tells the budget what is read of a file. Entries that share their bytes earn no more by it
/// than the file's size.
struct Counted<'a> {
    file: &'a mut dyn Seekable,
    budget: &'a Budget,
    read: u64,
    size: u64,
}

impl Read for Counted<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(into)?;
        self.read += read as u64;
        self.budget.has_read(self.read.min(self.size));
        Ok(read)
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
