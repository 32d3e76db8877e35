//! UAVs, counters and group shared memory, with their races (functional specification 7.14).
//!
//! Invocations run one after another, but any order is allowed between two barriers. So each write
//! is logged, and an access yields all that the concurrent writes could have left. A read may come
//! before such a write is known; then the job runs again, with the log kept.

use std::collections::BTreeMap;

use super::Prediction;
use super::code::Code;
use super::value::{Value, ZERO};
use crate::dxbc::{Opcode, sync_flags};
use crate::exec::{Job, Output, Resource};
use crate::interface::{Register, RegisterClass};
use crate::options::Workaround;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    /// A `u#`. Addresses in a `t#` name it the same way, though it is not kept here.
    Uav(Register),
    Counter(Register),
    Shared(u32),
}

/// Who makes an access, and when. `None` stands for several.
#[derive(Clone, Copy, PartialEq)]
struct Actor {
    group: Option<u32>,
    /// The number of barriers that the group has passed.
    phase: u32,
    thread: Option<u32>,
}

impl Actor {
    fn races(self, other: Self, area: Area) -> bool {
        if self.group != other.group {
            return !matches!(area, Area::Shared(_));
        }
        self.phase == other.phase && self.thread != other.thread
    }
}

/// The writes of one kind that a group makes to a word in one phase.
#[derive(Clone, Copy, PartialEq)]
struct Write {
    actor: Actor,
    value: Value,
    /// What a racing read sees if it comes first.
    overwritten: Value,
    /// The operation, if they are atomics whose order does not matter.
    commutative: Option<Opcode>,
}

#[derive(Clone, Default)]
struct History {
    writes: Vec<Write>,
    /// The latest reads of this pass.
    reader: Option<Actor>,
}

impl History {
    /// Logs a write, and says whether that is news.
    fn log(&mut self, write: Write) -> bool {
        let key = |write: &Write| (write.actor.group, write.actor.phase, write.commutative);
        let Some(entry) = self.writes.iter_mut().find(|entry| key(entry) == key(&write)) else {
            self.writes.push(write);
            return true;
        };
        let before = *entry;
        entry.actor.thread = entry.actor.thread.filter(|_| entry.actor == write.actor);
        entry.value = entry.value.join(write.value);
        entry.overwritten = entry.overwritten.join(write.overwritten);
        *entry != before
    }

    fn note_read(&mut self, mut actor: Actor, area: Area) {
        match self.reader {
            Some(earlier) if earlier.races(actor, area) && earlier.group != actor.group => {
                actor.group = None
            }
            Some(earlier) if earlier.races(actor, area) => actor.thread = None,
            _ => {}
        }
        self.reader = Some(actor);
    }
}

struct Words {
    initial: Vec<Value>,
    values: Vec<Value>,
    /// Of the words that were accessed.
    histories: BTreeMap<usize, History>,
    /// The writes whose address is unknown, and all reads.
    anywhere: History,
}

impl Words {
    fn rivals(&self, word: usize, actor: Actor, area: Area) -> impl Iterator<Item = &Write> {
        let histories = self.histories.get(&word).into_iter().chain([&self.anywhere]);
        let writes = histories.flat_map(|history| &history.writes);
        writes.filter(move |write| write.actor.races(actor, area))
    }
}

pub struct Memory {
    areas: BTreeMap<Area, Words>,
    group: u32,
    shared_phase: u32,
    uav_phase: u32,
    stale_reads: bool,
}

impl Memory {
    pub fn new(job: &Job, code: &Code) -> Self {
        let mut areas = BTreeMap::new();
        let mut add = |area, initial: Vec<Value>| {
            let histories = BTreeMap::new();
            areas.insert(
                area,
                Words { initial, values: Vec::new(), histories, anywhere: History::default() },
            );
        };
        let exact = |words: &[u32]| words.iter().copied().map(Value::Exact).collect();
        for (&register, resource) in &job.resources {
            match resource {
                _ if register.class() != RegisterClass::Uav => {}
                Resource::Buffer(buffer) => {
                    add(Area::Uav(register), exact(&buffer.words));
                    add(Area::Counter(register), exact(&[buffer.counter]));
                }
                Resource::Texture(texture) => add(Area::Uav(register), exact(&texture.words)),
                Resource::Sampler(_) => {}
            }
        }
        let start =
            if job.options.uses(Workaround::ZeroSharedMemory) { ZERO } else { Value::Undefined };
        for (&id, &(_, words)) in &code.shared {
            add(Area::Shared(id), vec![start; words]);
        }
        Self { areas, group: 0, shared_phase: 0, uav_phase: 0, stale_reads: false }
    }

    /// Goes back to the start of the job, and remembers only the writes.
    pub fn restart(&mut self) {
        for words in self.areas.values_mut() {
            words.values.clone_from(&words.initial);
            let histories = words.histories.values_mut().chain([&mut words.anywhere]);
            histories.for_each(|history| history.reader = None);
        }
        self.stale_reads = false;
    }

    pub fn start_group(&mut self, group: u32) {
        (self.group, self.shared_phase, self.uav_phase) = (group, 0, 0);
        for (_, words) in self.areas.range_mut(Area::Shared(0)..) {
            words.values.clone_from(&words.initial);
        }
    }

    /// All threads of the group have come to a `sync` with these flags.
    pub fn pass_barrier(&mut self, flags: u32) {
        self.shared_phase += u32::from(flags & sync_flags::SHARED_MEMORY != 0);
        self.uav_phase += u32::from(flags & (sync_flags::UAV_GROUP | sync_flags::UAV_GLOBAL) != 0);
    }

    /// Whether a read of this pass missed a write that races with it.
    pub fn has_stale_reads(&self) -> bool {
        self.stale_reads
    }

    fn actor(&self, area: Area, thread: u32) -> Actor {
        let phase =
            if matches!(area, Area::Shared(_)) { self.shared_phase } else { self.uav_phase };
        Actor { group: Some(self.group), phase, thread: Some(thread) }
    }

    /// A word, if it exists.
    pub fn read(&mut self, thread: u32, area: Area, word: usize) -> Option<Value> {
        let actor = self.actor(area, thread);
        let words = self.areas.get_mut(&area)?;
        let value = *words.values.get(word)?;
        words.histories.entry(word).or_default().note_read(actor, area);
        words.anywhere.note_read(actor, area);
        let rivals = words.rivals(word, actor, area);
        Some(rivals.fold(value, |value, rival| value.join(rival.value).join(rival.overwritten)))
    }

    /// Changes a word, and says whether it exists.
    pub fn update(
        &mut self,
        thread: u32,
        (area, word): (Area, usize),
        commutative: Option<Opcode>,
        change: impl FnOnce(Value) -> Value,
    ) -> bool {
        let actor = self.actor(area, thread);
        let Some(words) = self.areas.get_mut(&area).filter(|words| word < words.values.len())
        else {
            return false;
        };
        let overwritten = words.values[word];
        let value = change(overwritten);
        let rivals = words.rivals(word, actor, area);
        let in_conflict =
            rivals.filter(|rival| commutative.is_none() || rival.commutative != commutative);
        words.values[word] = in_conflict.fold(value, |value, rival| match commutative {
            Some(_) => Value::Undefined,
            None => value.join(rival.value),
        });
        // What an atomic leaves for a moment depends on the order.
        let value = if commutative.is_some() { Value::Undefined } else { value };
        let history = words.histories.entry(word).or_default();
        self.stale_reads |= history.log(Write { actor, value, overwritten, commutative })
            && history.reader.is_some_and(|reader| reader.races(actor, area));
        true
    }

    /// Makes undefined a UAV, or all shared memory, for a write that could have gone anywhere.
    pub fn spoil(&mut self, thread: u32, hit: impl Fn(Area) -> bool) {
        for area in self.areas.keys().copied().filter(|&area| hit(area)).collect::<Vec<_>>() {
            let actor = self.actor(area, thread);
            let Some(words) = self.areas.get_mut(&area) else { continue };
            let value = Value::Undefined;
            words.values.fill(value);
            self.stale_reads |=
                words.anywhere.log(Write { actor, value, overwritten: value, commutative: None })
                    && words.anywhere.reader.is_some_and(|reader| reader.races(actor, area));
        }
    }

    pub fn report(self, prediction: &mut Prediction) {
        for (area, words) in self.areas {
            match area {
                Area::Uav(register) => prediction.insert(Output::Uav(register), words.values),
                Area::Counter(register) => {
                    prediction.insert(Output::Counter(register), words.values)
                }
                Area::Shared(_) => None,
            };
        }
    }
}
