//! The file that this thread works on, so that the library's warnings can name it.

use std::cell::RefCell;
use std::collections::BTreeSet;

thread_local! {
    static SUBJECT: RefCell<Option<String>> = const { RefCell::new(None) };
    static SAID: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// Names what this thread works on from now.
pub fn set_subject(name: String) {
    SUBJECT.set(Some(name));
    SAID.take();
}

/// Whether this was said of the subject before, as it is for each run of a case.
pub fn is_repeated(message: &str) -> bool {
    !SAID.with_borrow_mut(|said| said.insert(message.to_owned()))
}

/// What this thread works on.
pub fn current_subject() -> Option<String> {
    SUBJECT.with_borrow(Clone::clone)
}
