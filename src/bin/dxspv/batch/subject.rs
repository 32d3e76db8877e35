//! The file that this thread works on, so that the library's warnings can name it.

use std::cell::RefCell;

thread_local! {
    static SUBJECT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Names what this thread works on from now.
pub fn set_subject(name: String) {
    SUBJECT.set(Some(name));
}

/// What this thread works on.
pub fn current_subject() -> Option<String> {
    SUBJECT.with_borrow(Clone::clone)
}
