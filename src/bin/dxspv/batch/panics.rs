//! Keeps a fault of dxspv's own in one shader from ending a run over many.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use dxspv::{Error, ErrorKind, Translator};

thread_local! {
    /// `Some` while a panic is expected; it then takes the panic's message.
    static PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
    static TRANSLATOR: Cell<Option<Box<Translator>>> = const { Cell::new(None) };
}

/// Runs `work` with this thread's translator. A panic comes back as its message.
pub fn with_translator<T>(work: impl FnOnce(&mut Translator) -> T) -> Result<T, String> {
    let mut translator = TRANSLATOR.take().unwrap_or_default();
    let result = guarded(|| work(&mut translator))?;
    TRANSLATOR.set(Some(translator));
    Ok(result)
}

/// Runs `work`. A panic comes back as its message.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PANIC.with_borrow_mut(|slot| match slot {
                Some(message) => *message = format!("dxspv {info}").replace('\n', " "),
                None => earlier(info),
            });
        }));
    });
    let outer = PANIC.replace(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let message = PANIC.replace(outer);
    result.map_err(|_| message.unwrap_or_default())
}

/// An error as the command words it, with the flag that gets past it.
pub fn explain(error: &Error) -> String {
    match error.kind() {
        ErrorKind::Checksum => format!("{error}; --ignore-checksum takes it all the same"),
        _ => error.to_string(),
    }
}
