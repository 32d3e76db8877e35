//! What is known of a float's size and sign, so that its conversion may go without guards.
//!
//! It is found on demand, by looking back from the conversion through straight code. Limits are
//! powers of two, which no rounding passes.

use crate::dxbc::{Group, Instruction, Opcode, Operand, OperandKind, Program, Role};

/// The low five bits are n for a magnitude of at most 2^(n - 1), or 0 if none is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatRange(u8);

const NOT_NEGATIVE: u8 = 32;

impl FloatRange {
    pub const UNKNOWN: Self = Self(0);
    /// From 0 to 1.
    const UNIT: Self = Self::new(Some(0), true);

    /// Either fact also says that the float is not NaN. Limits past 2^30 count as none.
    const fn new(exponent: Option<u32>, is_not_negative: bool) -> Self {
        let size = match exponent {
            Some(exponent @ ..=30) => exponent as u8 + 1,
            _ => 0,
        };
        Self(size | if is_not_negative { NOT_NEGATIVE } else { 0 })
    }

    fn of_bits(bits: u32) -> Self {
        let exponent = (bits & !(1 << 31)).div_ceil(1 << 23).saturating_sub(127);
        Self::new(Some(exponent), bits <= f32::INFINITY.to_bits())
    }

    /// That of an unsigned number of at most `bound`, once it is converted.
    pub fn of_integer(bound: u32) -> Self {
        Self::new(Some(32 - bound.leading_zeros()), true)
    }

    /// The magnitude is at most 2 to this power.
    pub fn exponent(self) -> Option<u32> {
        u32::from(self.0 & !NOT_NEGATIVE).checked_sub(1)
    }

    /// Negative zero may still occur.
    pub fn is_not_negative(self) -> bool {
        self.0 & NOT_NEGATIVE != 0
    }

    fn absolute(self) -> Self {
        Self::new(self.exponent(), self != Self::UNKNOWN)
    }

    fn negated(self) -> Self {
        Self::new(self.exponent(), false)
    }

    fn larger_exponent(self, other: Self) -> Option<u32> {
        Some(self.exponent()?.max(other.exponent()?))
    }

    /// That of a float that is in one of the two.
    pub fn either(self, other: Self) -> Self {
        Self::new(self.larger_exponent(other), self.is_not_negative() && other.is_not_negative())
    }

    fn sum(self, other: Self) -> Self {
        let exponent = self.larger_exponent(other).map(|exponent| exponent + 1);
        Self::new(exponent, self.is_not_negative() && other.is_not_negative())
    }

    fn product(self, other: Self) -> Self {
        // Without limits, one factor may be infinite and the other 0.
        let Some((a, b)) = self.exponent().zip(other.exponent()) else { return Self::UNKNOWN };
        Self::new(Some(a + b), self.is_not_negative() && other.is_not_negative())
    }

    /// That of a maximum which passes over NaN.
    fn maximum(self, other: Self) -> Self {
        Self::new(self.larger_exponent(other), self.is_not_negative() || other.is_not_negative())
    }

    /// That of a minimum which passes over NaN.
    fn minimum(self, other: Self) -> Self {
        let either = self.either(other);
        let smaller = [self.exponent(), other.exponent()].into_iter().flatten().min();
        if either.is_not_negative() { Self::new(smaller, true) } else { either }
    }
}

/// How many statements one question may look at, which keeps the time proportional.
const STATEMENTS: u32 = 48;
/// No device has a framebuffer of more pixels across than 2 to this power.
const POSITION_EXPONENT: u32 = 20;

pub struct RangeFinder<'a> {
    program: &'a Program,
    /// The `v#` whose x and y are the pixel's.
    position: Option<u32>,
    statements_left: u32,
}

impl<'a> RangeFinder<'a> {
    pub fn new(program: &'a Program, position: Option<u32>) -> Self {
        Self { program, position, statements_left: STATEMENTS }
    }

    /// The range at one position of a source of statement `index`.
    pub fn float(&mut self, index: usize, source: &Operand, at: usize) -> FloatRange {
        let component = source.component(at);
        let mut range = match source.kind {
            OperandKind::Input
                if component < 2
                    && source.relative == 0
                    && self.position == Some(source.number()) =>
            {
                FloatRange::new(Some(POSITION_EXPONENT), true)
            }
            OperandKind::Temp => {
                self.result(index, source, component).unwrap_or(FloatRange::UNKNOWN)
            }
            _ => source
                .immediate()
                .map_or(FloatRange::UNKNOWN, |it| FloatRange::of_bits(it[component])),
        };
        if source.is_absolute() {
            range = range.absolute();
        }
        if source.is_negated() { range.negated() } else { range }
    }

    fn result(&mut self, index: usize, temp: &Operand, at: usize) -> Option<FloatRange> {
        use Opcode::*;
        let (index, statement) = self.writer(index, temp, at)?;
        let operands = self.program.operands(statement);
        if statement.saturates() && statement.opcode.group() == Group::Float {
            return Some(FloatRange::UNIT);
        }
        // At 16 bits a result may overflow.
        if operands[0].extension != 0 {
            return None;
        }
        let mut any = |number: usize| self.float(index, &operands[number], at);
        let mut known = |number| Some(any(number)).filter(|&range| range != FloatRange::UNKNOWN);
        Some(match statement.opcode {
            Mov | MovC if statement.saturates() => FloatRange::UNIT,
            Mov | RoundNe | RoundNi | RoundPi | RoundZ => known(1)?,
            MovC => known(2)?.either(known(3)?),
            Add => known(1)?.sum(known(2)?),
            Mul => known(2)?.product(known(1)?),
            Mad => known(2)?.product(known(1)?).sum(known(3)?),
            Min => known(2)?.minimum(known(1)?),
            Max => any(1).maximum(any(2)),
            Frc => known(1)?.exponent().map(|_| FloatRange::UNIT)?,
            UtoF => FloatRange::of_integer(self.bound(index, &operands[1], at).unwrap_or(u32::MAX)),
            ItoF => FloatRange::of_integer(
                self.bound(index, &operands[1], at).filter(|it| it >> 31 == 0)?,
            ),
            _ => return None,
        })
    }

    /// The most that an integer can be, if it was just cut down by a literal.
    fn bound(&mut self, index: usize, source: &Operand, at: usize) -> Option<u32> {
        let is_temp = source.kind == OperandKind::Temp && !source.has_modifier();
        let at = is_temp.then(|| source.component(at))?;
        let statement = self.writer(index, source, at)?.1;
        let literal = |number: usize| {
            let operand = &self.program.operands(statement)[number];
            Some(operand.immediate().filter(|_| !operand.has_modifier())?[operand.component(at)])
        };
        match statement.opcode {
            _ if statement.saturates() => None,
            Opcode::And | Opcode::UMin => literal(2).or(literal(1)),
            Opcode::UShr => Some(u32::MAX.wrapping_shr(literal(2)?)),
            Opcode::UBfe => Some(1u32.wrapping_shl(literal(1)?) - 1),
            _ => None,
        }
    }

    /// The statement that is sure to have written a component of a temp last, before `index`.
    fn writer(
        &mut self,
        index: usize,
        temp: &Operand,
        component: usize,
    ) -> Option<(usize, &'a Instruction)> {
        for (index, statement) in self.program.statements[..index].iter().enumerate().rev() {
            self.statements_left = self.statements_left.checked_sub(1)?;
            let opcode = statement.opcode;
            let is_passed = !matches!(
                opcode.group(),
                Group::Flow | Group::Call | Group::Section | Group::Declaration | Group::Double
            );
            if !is_passed && opcode != Opcode::If {
                return None;
            }
            let writes = |(role, operand): (&Role, &Operand)| {
                matches!(role, Role::Destination(_))
                    && (operand.kind, operand.number()) == (OperandKind::Temp, temp.number())
                    && operand.mask >> component & 1 != 0
            };
            if opcode.roles().iter().zip(self.program.operands(statement)).take(2).any(writes) {
                return Some((index, statement));
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::FloatRange;

    fn holds(range: FloatRange, float: f32) -> bool {
        range.exponent().is_none_or(|exponent| float.abs() <= 2f32.powi(exponent as i32))
            && (!range.is_not_negative() || float >= 0.0)
    }

    /// A float, and a range that says all, a part or nothing of what could be known of it.
    fn ranged() -> impl Strategy<Value = (f32, FloatRange)> {
        let near_a_power =
            (120..162u32, 0..3u32, any::<bool>()).prop_map(|(exponent, step, sign)| {
                u32::from(sign) << 31 | ((exponent << 23) + step - 1)
            });
        let special = proptest::sample::select(&[0, 1 << 31, 0x7f80_0000, 0xff80_0000, !0][..]);
        (prop_oneof![4 => near_a_power, 1 => special, 1 => any::<u32>()], 0..4).prop_map(
            |(bits, kept)| {
                let all = FloatRange::of_bits(bits);
                let sign_alone = FloatRange::new(None, all.is_not_negative());
                (
                    f32::from_bits(bits),
                    [all, all.negated(), sign_alone, FloatRange::UNKNOWN][kept as usize],
                )
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20_000))]
        #[test]
        fn results_lie_in_their_ranges((a, of_a) in ranged(), (b, of_b) in ranged(), integer: u32) {
            let integer = integer >> (integer & 31);
            for (name, range, float) in [
                ("itself", of_a, a),
                ("integer", FloatRange::of_integer(integer), integer as f32),
                ("absolute", of_a.absolute(), a.abs()),
                ("negated", of_a.negated(), -a),
                ("rounded up", of_a, a.ceil()),
                ("either", of_a.either(of_b), b),
                ("sum", of_a.sum(of_b), a + b),
                ("product", of_a.product(of_b), a * b),
                ("maximum", of_a.maximum(of_b), a.max(b)),
                ("minimum", of_a.minimum(of_b), a.min(b)),
            ] {
                prop_assert!(holds(range, float), "{name}: {float} is outside {range:?}");
            }
        }
    }
}
