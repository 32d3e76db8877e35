//! Shrinks a failing shader by deleting statements from its listing while it still fails.
//!
//! `tests/listings` compiles this file too, so it uses nothing else of the command.

use std::ops::Range;
use std::slice::from_ref;

/// What is left of `listing` when no run of statements and no block can go while it `still_fails`.
pub fn reduce(listing: &str, still_fails: impl Fn(&str) -> bool) -> String {
    let fails = |statements: &[&str]| still_fails(&statements.concat());
    let mut statements = split(listing);
    loop {
        let before = statements.len();
        let mut span = before.next_power_of_two() / 2;
        while span > 0 {
            // From the end, so that what a statement needs outlives it.
            let mut end = statements.len();
            while end > 0 {
                let start = end.saturating_sub(span);
                try_without(&mut statements, from_ref(&(start..end)), &fails);
                end = start;
            }
            span /= 2;
        }
        remove_blocks(&mut statements, &fails);
        if statements.len() == before {
            return statements.concat();
        }
    }
}

/// A statement is a line, the lines of a braced list, or a table in comments.
fn split(listing: &str) -> Vec<&str> {
    let (mut statements, mut start, mut end, mut depth) = (Vec::new(), 0, 0, 0);
    for line in listing.split_inclusive('\n') {
        end += line.len();
        let is_comment = line.starts_with("//");
        if !is_comment {
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        }
        let rest = &listing[end..];
        let ends_table = line == "//\n" && rest.starts_with("//\n");
        if depth <= 0 && (ends_table || !(is_comment && rest.starts_with("//"))) {
            statements.push(&listing[start..end]);
            start = end;
        }
    }
    statements
}

/// Deletes the ranges, which are in order, if the rest still fails.
fn try_without(
    statements: &mut Vec<&str>,
    ranges: &[Range<usize>],
    fails: &dyn Fn(&[&str]) -> bool,
) -> bool {
    let mut candidate = statements.clone();
    for range in ranges.iter().rev() {
        candidate.drain(range.clone());
    }
    // Without its `ret` a listing may fail alike, but is no longer a shader to learn from.
    let last = |statements: &[&str]| statements.iter().rev().map(mnemonic).find(|w| w != "//");
    let is_kept = last(&candidate) == last(statements) && fails(&candidate);
    if is_kept {
        *statements = candidate;
    }
    is_kept
}

fn mnemonic(statement: &&str) -> String {
    statement.split_whitespace().next().unwrap_or("//").to_owned()
}

/// Deletes each `if`, `loop` and `switch` whole, or else just its frame.
fn remove_blocks(statements: &mut Vec<&str>, fails: &dyn Fn(&[&str]) -> bool) {
    for start in (0..statements.len()).rev() {
        let mut frame = Vec::new();
        let mut depth = 0;
        for (at, statement) in statements.iter().enumerate().skip(start) {
            let (before, word) = (depth, mnemonic(statement));
            match &*word {
                "if_z" | "if_nz" | "loop" | "switch" => depth += 1,
                "endif" | "endloop" | "endswitch" => depth -= 1,
                _ => {}
            }
            let divides = matches!(&*word, "else" | "case" | "default" | "break" | "continue");
            if before == 0 || depth == 0 || depth == 1 && divides {
                frame.push(at..at + 1);
            }
            if depth <= 0 {
                break;
            }
        }
        if let [first, .., last] = &frame[..]
            && !try_without(statements, from_ref(&(first.start..last.end)), fails)
        {
            try_without(statements, &frame, fails);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::reduce;

    #[test]
    fn a_statement_leaves_its_blocks_and_keeps_the_final_ret() {
        let listing =
            "cs_5_0\nnop\nloop\nif_z r0.x\nnop\nabort\nelse\nbreak\nendif\nendloop\nret\n";
        let still_fails =
            |text: &str| text.contains("abort") && text.starts_with("cs_5_0") && is_balanced(text);
        assert_eq!(reduce(listing, still_fails), "cs_5_0\nabort\nret\n");
    }

    fn is_balanced(text: &str) -> bool {
        let has = |word| text.lines().any(|line| line.starts_with(word));
        has("loop") == has("endloop") && has("if_z") == has("endif")
    }
}
