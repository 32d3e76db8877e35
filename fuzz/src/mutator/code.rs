//! Damage to a program's statements and operands, which mostly leaves it decodable.

use dxspv::Opcode;
use dxspv::unstable::vocabulary::{self, Group, Role};
use fastrand::Rng;

use super::tokens::{Code, Index, Operand, Statement, set_field};
use crate::bytes::{awkward_number, span};

const OPERAND_KINDS: u32 = 43;
/// An operand token's low bits for four components, by mask and by swizzle.
const MASKED: u32 = 0b0010;
const SWIZZLED: u32 = 0b0110;

/// Makes one change to `code`, perhaps with a piece of `donor`.
pub fn damage(code: &mut Code, donor: &Code, rng: &mut Rng) {
    let statements = &mut code.statements;
    let place = span(statements.len(), if rng.bool() { 1 } else { 6 }, rng);
    let elsewhere = rng.usize(..=statements.len() - place.len());
    match rng.u8(..40) {
        0 => set_field(&mut code.version, 16, 16, rng.u32(..6)),
        1 => set_field(&mut code.version, 0, 8, [0x40, 0x41, 0x50, 0x51][rng.usize(..4)]),
        2..=4 => drop(statements.drain(place)),
        5 | 6 => insert(statements, elsewhere, statements[place].to_vec()),
        7 | 8 => {
            let moved = statements.drain(place).collect();
            insert(statements, elsewhere, moved);
        }
        9..=11 => {
            let piece = &donor.statements[span(donor.statements.len(), 4, rng)];
            insert(statements, elsewhere, piece.to_vec());
        }
        12 => {
            let declarations = donor.statements.iter().filter(|it| is_declaration(it));
            insert(statements, elsewhere, declarations.filter(|_| rng.bool()).cloned().collect());
        }
        13..=17 => {
            let statement = invent(Opcode::ALL[rng.usize(..Opcode::ALL.len())], code, donor, rng);
            code.statements.insert(elsewhere, statement);
        }
        18..=20 => enclose(code, place, rng),
        _ if place.is_empty() => {}
        _ => {
            let mut statement = statements[place.start].clone();
            damage_statement(&mut statement, code, donor, rng);
            code.statements[place.start] = statement;
        }
    }
}

fn is_declaration(statement: &Statement) -> bool {
    statement.row().group == Group::Declaration
}

fn insert(statements: &mut Vec<Statement>, at: usize, new: Vec<Statement>) {
    statements.splice(at..at, new);
}

/// Puts statements into a construct or a subroutine, with some ways out of it.
fn enclose(code: &mut Code, place: std::ops::Range<usize>, rng: &mut Rng) {
    use Opcode::*;
    let shapes: [(&[Opcode], &[Opcode], &[Opcode]); 6] = [
        (&[If], &[Else, Ret, RetC, Break, Continue], &[EndIf]),
        (&[If, Else], &[Ret, Discard], &[EndIf]),
        (&[Loop], &[BreakC, ContinueC, Continue, Break, RetC], &[EndLoop]),
        (&[Loop, BreakC], &[ContinueC, Ret], &[EndLoop]),
        (&[Switch, Case], &[Case, Default, Break, BreakC, Continue, Ret], &[Break, EndSwitch]),
        (&[Label], &[RetC], &[Ret]),
    ];
    let (opening, within, closing) = shapes[rng.usize(..shapes.len())];
    let mut body = code.statements[place.clone()].to_vec();
    for _ in 0..rng.u8(..4) {
        let statement = invent(within[rng.usize(..within.len())], code, code, rng);
        body.insert(rng.usize(..=body.len()), statement);
    }
    let [opening, closing]: [Vec<_>; 2] =
        [opening, closing].map(|ends| ends.iter().map(|&it| invent(it, code, code, rng)).collect());
    let whole = [opening, body, closing].concat();
    if whole[0].opcode() == Some(Label) {
        let call = Statement { operands: whole[0].operands.clone(), ..Statement::new(Call) };
        code.statements.splice(place, [call]);
        code.statements.extend(whole);
    } else {
        code.statements.splice(place, whole);
    }
}

/// A statement whose operands are mostly of the kinds that it takes, and known to the program.
fn invent(opcode: Opcode, code: &Code, donor: &Code, rng: &mut Rng) -> Statement {
    let mut statement = Statement::new(opcode);
    let roles = statement.row().roles;
    statement.operands = roles.iter().map(|&role| operand_for(role, code, donor, rng)).collect();
    let label = |rng: &mut Rng| register(10, 0, rng.u32(..3));
    match opcode {
        Opcode::Case => statement.operands[0] = literal(rng),
        Opcode::Label | Opcode::Call | Opcode::CallC => {
            statement.operands[roles.len() - 1] = label(rng)
        }
        Opcode::CustomData => statement.token |= rng.u32(..6) << 11,
        _ => statement.token |= rng.u32(..2) << 18,
    }
    if is_declaration(&statement) || opcode == Opcode::Sync {
        statement.token |= rng.u32(..16) << 11;
        statement.trailing = (0..rng.u8(..5)).map(|_| awkward_number(rng)).collect();
    }
    statement
}

fn register(kind: u32, components: u32, number: u32) -> Operand {
    let index = Index { constant: Some(number), ..Index::default() };
    Operand { token: kind << 12 | components, indices: vec![index], ..Operand::default() }
}

fn literal(rng: &mut Rng) -> Operand {
    let values = std::array::from_fn(|_| awkward_number(rng));
    Operand { token: 4 << 12 | rng.u32(1..=2), values, ..Operand::default() }
}

fn operand_for(role: Role, code: &Code, donor: &Code, rng: &mut Rng) -> Operand {
    let from = if rng.u8(..8) == 0 { donor } else { code };
    let is_alike = |other: &Role| match (role, other) {
        (Role::Source(..), Role::Destination(_)) | (Role::Resource, Role::Memory) => true,
        _ => std::mem::discriminant(&role) == std::mem::discriminant(other),
    };
    let all = from.statements.iter().flat_map(|it| it.row().roles.iter().zip(&it.operands));
    let alike: Vec<_> = all.filter(|(other, _)| is_alike(other)).collect();
    let Some((other, operand)) = rng.choice(alike) else {
        return register(0, MASKED | 0xf0, rng.u32(..3));
    };
    let mut operand = operand.clone();
    if matches!((role, other), (Role::Source(..), Role::Destination(_))) {
        set_field(&mut operand.token, 0, 12, SWIZZLED | rng.u32(..256) << 4);
    }
    operand
}

fn damage_statement(statement: &mut Statement, code: &Code, donor: &Code, rng: &mut Rng) {
    let row = statement.row();
    let at = rng.usize(..statement.operands.len().max(1));
    match (rng.u8(..24), statement.operands.get_mut(at)) {
        (0..=3, _) => {
            // Within a family the resource keeps its place, so the rest can be made up.
            let same_family = rng.bool();
            let fits = |opcode: &&Opcode| match vocabulary::row(**opcode) {
                other if same_family => other.group == row.group,
                other => other.roles.len() == row.roles.len(),
            };
            let fitting: Vec<_> = Opcode::ALL.iter().filter(fits).collect();
            let opcode = *fitting[rng.usize(..fitting.len())];
            set_field(&mut statement.token, 0, 11, opcode as u32);
            if statement.row().roles.len() != row.roles.len() {
                statement.operands = invent(opcode, code, donor, rng).operands;
            }
        }
        (4, _) => statement.token ^= 1 << rng.u32(11..24),
        (5, _) => set_field(&mut statement.token, 11, rng.u32(3..7), rng.u32(..14)),
        (6, _) if rng.bool() => drop(statement.extensions.pop()),
        (6, _) => statement.extensions.insert(0, rng.u32(1..4) | rng.u32(..) << 6),
        (7, _) => {
            let more = [&mut statement.call_site].into_iter().chain(&mut statement.extensions);
            more.for_each(|word| *word ^= u32::from(rng.bool()) << rng.u32(..12));
        }
        (8..=10, _) | (_, None) => damage_numbers(&mut statement.trailing, rng),
        (11, _) => {
            let any = operand_for(Role::Name, code, donor, rng);
            statement.operands.splice(at..=at, rng.bool().then_some(any));
        }
        (12 | 13, Some(operand)) => {
            *operand =
                operand_for(row.roles.get(at).copied().unwrap_or(Role::Name), code, donor, rng);
        }
        (_, Some(operand)) => damage_operand(operand, code, rng),
    }
}

fn damage_numbers(numbers: &mut Vec<u32>, rng: &mut Rng) {
    let at = rng.usize(..numbers.len().max(1));
    match (rng.u8(..8), numbers.get_mut(at)) {
        (0, _) => numbers.truncate(at),
        (1, _) | (_, None) => numbers.push(awkward_number(rng)),
        (2 | 3, Some(number)) => *number = rng.u32(..24),
        (4, Some(return_types)) => *return_types = 0x1111 * rng.u32(1..10),
        (_, Some(number)) => *number = awkward_number(rng),
    }
}

fn damage_operand(operand: &mut Operand, code: &Code, rng: &mut Rng) {
    let at = rng.usize(..operand.indices.len().max(1));
    match (rng.u8(..20), operand.indices.get_mut(at)) {
        (0, _) => set_field(&mut operand.token, 12, 8, rng.u32(..10)),
        (1 | 2, _) => set_field(&mut operand.token, 12, 8, rng.u32(..OPERAND_KINDS)),
        (3, _) => set_field(&mut operand.token, 0, 4, [0, 1, 2, 6, 10][rng.usize(..5)]),
        (4..=6, _) => set_field(&mut operand.token, 4, 8, rng.u32(..256)),
        // Modifiers, minimum precision and the non-uniform flag.
        (7 | 8, _) => operand.extension = Some(1 | rng.u32(..4) << 6 | rng.u32(..16) << 14),
        (9, _) => *operand = literal(rng),
        (10, _) => drop(operand.indices.pop()),
        (11, _) => operand.indices.push(Index { constant: Some(rng.u32(..4)), ..Index::default() }),
        (_, None) => operand.values[rng.usize(..4)] = awkward_number(rng),
        (12..=15, Some(index)) => index.constant = Some(awkward_number(rng)),
        (16, Some(index)) => index.is_wide ^= true,
        (17, Some(Index { register: Some(register), .. })) => damage_operand(register, code, rng),
        (_, Some(index)) => {
            let role = Role::Source(vocabulary::DataType::Uint, vocabulary::Reads::First(1));
            index.register = (rng.u8(..4) != 0).then(|| operand_for(role, code, code, rng));
        }
    }
}
