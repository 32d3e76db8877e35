//! Sources and destinations of each class.

use dxspv::Stage;

use super::{Class, Generator, VECTORS};

/// A write mask, from a bit for each component.
pub fn letters(bits: u8) -> String {
    "xyzw".chars().enumerate().filter(|(at, _)| bits >> at & 1 != 0).map(|(_, name)| name).collect()
}

impl Generator {
    pub fn input_vector(&mut self, class: Class) -> u32 {
        2 * self.rng.u32(0..VECTORS / 2) + u32::from(class == Class::Float)
    }

    fn number(&mut self, class: Class) -> String {
        match class {
            Class::Float => format!("{:?}", self.rng.i32(-8..=12) as f32 / 4.0),
            Class::Double => format!("{:?}l", f64::from(self.rng.i32(-20..=20)) / 8.0),
            Class::Mask => self.pick(&["0", "-1"]).into(),
            Class::Any if self.chance(4) => self
                .pick(&["-1", "31", "32", "33", "255", "0x7fffffff", "0x80000000", "0x3f800000"])
                .into(),
            Class::Any => self.rng.u32(0..8).to_string(),
        }
    }

    pub fn literal(&mut self, class: Class) -> String {
        let numbers = [(); 4].map(|()| self.number(class));
        if class == Class::Double {
            format!("d({})", numbers[..2].join(", "))
        } else if self.chance(3) {
            format!("l({})", numbers[0])
        } else {
            format!("l({})", numbers.join(", "))
        }
    }

    pub fn components(&mut self, count: usize) -> String {
        (0..count).map(|_| self.pick(&['x', 'y', 'z', 'w'])).collect()
    }

    pub fn mask(&mut self) -> String {
        let bits = if self.chance(3) { 1 << self.rng.u8(0..4) } else { self.rng.u8(1..16) };
        letters(bits)
    }

    pub fn register(&mut self, fits: impl Fn(Class) -> bool) -> String {
        let fitting: Vec<_> =
            (0..self.classes.len()).filter(|&at| fits(self.classes[at])).collect();
        format!("r{}", self.pick(&fitting))
    }

    /// A register that can be read as `class`.
    fn readable(&mut self, class: Class) -> String {
        let is_strict = class != Class::Any || self.rng.bool();
        self.register(|held| held == class || !is_strict)
    }

    pub fn scalar(&mut self, class: Class) -> String {
        format!("{}.{}", self.readable(class), self.components(1))
    }

    fn source(&mut self, class: Class) -> String {
        let swizzle = match class {
            Class::Double => self.pick(&["xyzw", "xyxy", "zwxy", "zwzw"]).into(),
            _ if self.chance(3) => "xyzw".into(),
            _ => self.components(4),
        };
        let has_inputs = !self.is(Stage::Compute);
        match self.rng.u8(0..10) {
            0 | 1 => self.literal(class),
            2 if class == Class::Double => format!("cb1[{}].{swizzle}", self.rng.u8(0..2)),
            3 if has_inputs && class == Class::Any => format!("v1.{swizzle}"),
            3 if has_inputs && class == Class::Float => format!("{}.{swizzle}", self.float_input()),
            4 if self.is(Stage::Pixel) && class == Class::Float && self.chance(4) => {
                format!("v0.{swizzle}")
            }
            2 if class != Class::Mask => format!("cb0[{}].{swizzle}", self.input_vector(class)),
            _ => format!("{}.{swizzle}", self.readable(class)),
        }
    }

    /// An operand for a letter of an instruction's pattern. Capitals are destinations.
    fn operand(&mut self, letter: char) -> String {
        let class = match letter.to_ascii_lowercase() {
            'f' | 'g' => Class::Float,
            'm' => Class::Mask,
            'd' => Class::Double,
            _ => Class::Any,
        };
        if letter.is_ascii_uppercase() {
            let is_strict = !self.chance(4);
            let register = self.register(|held| held == class || held == Class::Any && !is_strict);
            let mask = match class {
                Class::Double => self.pick(&["xy", "zw", "xyzw"]).into(),
                _ => self.mask(),
            };
            return format!("{register}.{mask}");
        }
        let source = self.source(class);
        match (letter, self.rng.u8(0..12)) {
            _ if source.starts_with(['l', 'd']) => source,
            ('f' | 'd' | 'i', 0 | 1) => format!("-{source}"),
            ('f' | 'd', 2) => format!("|{source}|"),
            ('f' | 'd', 3) => format!("-|{source}|"),
            _ => source,
        }
    }

    /// Fills in a pattern, where `%i`, `%f` and `%d` take modifiers, and `%u` and `%g` do not.
    pub fn fill(&mut self, pattern: &str) -> String {
        let mut pieces = pattern.split('%');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &self.operand(piece.chars().next().unwrap());
            text += &piece[1..];
        }
        text
    }

    /// An instruction that leaves an index below `count`, and the operand that holds it.
    pub fn index_below(&mut self, count: u32) -> (String, String) {
        let (index, seed) = (self.fresh_register(), self.scalar(Class::Any));
        (format!("udiv null, {index}.x, {seed}, l({count})"), format!("{index}.x"))
    }

    /// A register for floats, and a mask to write it with.
    pub fn float_destination(&mut self) -> (String, String) {
        (self.register(|held| held == Class::Float), self.mask())
    }
}
