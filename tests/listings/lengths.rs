//! A listing that is too long is refused where it passes the limit, and not after its last line.

use dxspv::{ErrorKind, assemble};

#[test]
fn too_many_statements_are_refused_at_the_first_that_is_too_many() {
    let listing = format!("ps_5_0\n{}", "nop\n".repeat(15 << 20));
    let usage = allocation_counter::measure(|| {
        let error = assemble(&listing).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);
        assert_eq!(error.text_position().unwrap().line(), 1 + 524_288 + 1);
    });
    assert!(usage.bytes_max < 32 << 20, "{usage:?}");
}

#[test]
fn comments_before_the_version_take_no_memory() {
    let listing = format!("{}ps_5_0\nret", "//\n".repeat(200_000));
    let usage = allocation_counter::measure(|| drop(assemble(&listing).unwrap()));
    assert!(usage.bytes_max < 200_000, "{usage:?}");
}
