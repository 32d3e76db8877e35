//! The numbers in immediates. What is printed reads back to the same bits.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while};
use nom::character::complete::{hex_digit1, one_of};
use nom::combinator::{opt, value};
use nom::number::complete::recognize_float;
use nom::sequence::{preceded, terminated};

use super::cursor::{Cursor, Parsed};
use crate::dxbc::DataType;

/// fxc prints larger integers in hexadecimal.
const LARGEST_DECIMAL: u32 = 10_000;
/// A float nearer to zero is printed in hexadecimal.
const SMALLEST_DECIMAL: f32 = 1e-12;

/// A 32-bit value, as an instruction that takes it as `data_type` shows it.
pub fn format_word(bits: u32, data_type: DataType) -> String {
    let float = f32::from_bits(bits);
    let is_readable = float.is_finite() && (float == 0.0 || float.abs() >= SMALLEST_DECIMAL);
    if is_readable && (data_type == DataType::Float || data_type == DataType::Bits && bits != 0) {
        let fixed = format!("{float:.6}");
        if fixed.parse() == Ok(float) { fixed } else { float.to_string() }
    } else if data_type != DataType::Float && (bits as i32).unsigned_abs() <= LARGEST_DECIMAL {
        (bits as i32).to_string()
    } else {
        format!("{bits:#010x}")
    }
}

pub fn format_double(bits: u64) -> String {
    let double = f64::from_bits(bits);
    let fixed = format!("{double:.6}");
    if !double.is_finite() || (double != 0.0 && double.abs() < SMALLEST_DECIMAL.into()) {
        format!("{bits:#018x}")
    } else if fixed.parse() == Ok(double) {
        fixed + "l"
    } else {
        format!("{double}l")
    }
}

#[derive(Clone, Copy)]
enum Magnitude<'a> {
    Hexadecimal(&'a str),
    Decimal(&'a str),
    Infinity,
    NotANumber,
}

/// Whether the number is negative, and its magnitude. `1.#INF00` is Microsoft's C runtime's.
fn signed<'a>(cursor: &mut Cursor<'a>) -> Parsed<(bool, Magnitude<'a>)> {
    let nan = || alt((tag_no_case("QNAN"), tag_no_case("SNAN"), tag_no_case("IND")));
    let microsoft =
        alt((value(Magnitude::Infinity, tag_no_case("INF")), value(Magnitude::NotANumber, nan())));
    let magnitude = alt((
        preceded(tag_no_case("0x"), hex_digit1).map(Magnitude::Hexadecimal),
        preceded(tag("1.#"), terminated(microsoft, take_while(|digit| digit == '0'))),
        recognize_float.map(Magnitude::Decimal),
        value(Magnitude::Infinity, tag_no_case("inf")),
        value(
            Magnitude::NotANumber,
            (tag_no_case("nan"), opt(alt((tag_no_case("(ind)"), tag_no_case("(snan)"))))),
        ),
    ));
    let start = *cursor;
    match cursor.take(terminated((opt(one_of("+-")), magnitude), opt(one_of("fFlL")))) {
        Some((_, Magnitude::Decimal(digits))) if digits.starts_with(['+', '-']) => {
            Err(start.expected("a number"))
        }
        Some((sign, magnitude)) => Ok((sign == Some('-'), magnitude)),
        None => Err(start.expected("a number")),
    }
}

/// Hexadecimal gives bits. A whole decimal number is an integer unless a float is wanted.
pub fn parse_word(cursor: &mut Cursor, data_type: DataType) -> Parsed<u32> {
    let start = *cursor;
    let (negative, magnitude) = signed(cursor)?;
    let float = |float: f32| float.to_bits() | u32::from(negative) << 31;
    let integer = |digits, radix| match u32::from_str_radix(digits, radix).ok()? {
        number if !negative => Some(number),
        number => (number <= 1 << 31).then(|| number.wrapping_neg()),
    };
    let bits = match magnitude {
        Magnitude::Hexadecimal(digits) => integer(digits, 16),
        Magnitude::Decimal(digits)
            if data_type != DataType::Float && !digits.contains(['.', 'e', 'E']) =>
        {
            integer(digits, 10)
        }
        Magnitude::Decimal(digits) => {
            digits.parse().ok().filter(|number: &f32| number.is_finite()).map(float)
        }
        Magnitude::Infinity => Some(float(f32::INFINITY)),
        Magnitude::NotANumber => Some(float(f32::from_bits(0x7fc0_0000))),
    };
    bits.ok_or_else(|| start.mistake("this number doesn't fit 32 bits"))
}

pub fn parse_double(cursor: &mut Cursor) -> Parsed<u64> {
    let start = *cursor;
    let (negative, magnitude) = signed(cursor)?;
    let bits = match magnitude {
        Magnitude::Hexadecimal(digits) => u64::from_str_radix(digits, 16).ok(),
        Magnitude::Decimal(digits) => {
            digits.parse().ok().filter(|number: &f64| number.is_finite()).map(f64::to_bits)
        }
        Magnitude::Infinity => Some(f64::INFINITY.to_bits()),
        Magnitude::NotANumber => Some(0x7ff8 << 48),
    };
    let bits = bits.ok_or_else(|| start.mistake("this number doesn't fit 64 bits"))?;
    Ok(bits ^ u64::from(negative) << 63)
}
