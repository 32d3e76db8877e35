//! The letters of masks and swizzles, which listings and JSON files share.

pub const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

/// The letters of the components in `mask`.
pub fn mask_letters(mask: u8) -> String {
    (0..4).filter(|at| mask >> at & 1 != 0).map(|at| LETTERS[at]).collect()
}

/// The one to four components that letters such as `zyx` or `RGB` name.
pub fn components(letters: &str) -> Option<Vec<u8>> {
    let component = |letter: char| Some("xyzwrgba".find(letter.to_ascii_lowercase())? as u8 % 4);
    (1..=4).contains(&letters.len()).then(|| letters.chars().map(component).collect())?
}

/// The mask of letters that stand in their order.
pub fn mask_of(letters: &str) -> Option<u8> {
    let components = components(letters).filter(|found| found.is_sorted_by(|a, b| a < b))?;
    Some(components.iter().fold(0, |mask, component| mask | 1 << component))
}
