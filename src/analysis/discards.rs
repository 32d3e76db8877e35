//! What can still run after each `discard`. A discarded pixel goes on only for the sake of its
//! quad's derivatives (22.5.1), and of an interlock, which every pixel must begin and end.

use super::{Analysis, ConstructKind, Context, Section};
use crate::dxbc::opcode_flags::DIFFERENTIATES;
use crate::dxbc::{Access, Group, Opcode, OperandKind};
use crate::options::Workaround;

/// What a pixel may meet from some statement on.
#[derive(Clone, Copy, Default)]
pub struct Ahead {
    pub needs_pixel: bool,
    pub has_loop: bool,
}

impl Ahead {
    fn join(&mut self, other: Self) {
        self.needs_pixel |= other.needs_pixel;
        self.has_loop |= other.has_loop;
    }
}

#[derive(Default)]
pub struct Discards {
    /// By their statements, in order.
    all: Vec<(usize, Ahead)>,
    /// Whether something needs the pixel after any of them.
    pub some_must_wait: bool,
    /// The last statement of the main program that needs a discarded pixel.
    pub last_need: usize,
    /// What the subroutines hold, and what follows their calls.
    in_calls: Ahead,
    after_calls: Ahead,
    /// The open `if`s and `switch`es, each with what follows it and what its branches meet.
    frames: Vec<(ConstructKind, Ahead, Ahead)>,
}

impl Discards {
    pub fn ahead_of(&self, statement: usize) -> Ahead {
        let found = self.all.binary_search_by_key(&statement, |&(index, _)| index);
        crate::error::invariant!(found.ok().map(|at| self.all[at].1))
    }
}

impl Analysis {
    /// Whether the main program has no calls, and one way out.
    pub fn runs_straight_through(&self) -> bool {
        !self.usage.has_calls && !self.sections[0].returns_early
    }

    #[inline(never)]
    pub(super) fn follow_discards(&mut self, context: Context) {
        let mut found = std::mem::take(&mut self.discards);
        found.all.clear();
        (found.last_need, found.in_calls, found.after_calls) = Default::default();
        let subroutines = || self.sections.iter().filter(|it| it.is_subroutine && it.is_used);
        for section in subroutines() {
            // Each function of a shader that runs per sample evaluates its inputs anew.
            found.in_calls.needs_pixel |= self.io.runs_per_sample;
            for index in section.body().filter(|&index| !self.facts[index].is_dead) {
                let has_loop = context.program.statements[index].opcode == Opcode::Loop;
                let needs_pixel = self.needs_quad(context, index, false);
                found.in_calls.join(Ahead { needs_pixel, has_loop });
            }
        }
        self.follow_section(context, &self.sections[0], Ahead::default(), &mut found);
        let mut at_return = found.after_calls;
        if self.usage.nests_calls {
            at_return.join(found.in_calls);
        }
        subroutines().for_each(|it| self.follow_section(context, it, at_return, &mut found));
        if let Some((_, last)) = self.usage.ordered_statements {
            // The interlock ends after the outermost construct around that statement.
            let around = self.constructs.iter().find(|it| (it.start..it.end).contains(&last));
            let end = around.map_or(last, |it| it.end);
            let end = if self.runs_straight_through() { end } else { usize::MAX };
            found.all.iter_mut().for_each(|(index, ahead)| ahead.needs_pixel |= *index < end);
            found.last_need = found.last_need.max(end);
        }
        found.all.sort_unstable_by_key(|&(index, _)| index);
        found.some_must_wait = found.all.iter().any(|(_, ahead)| ahead.needs_pixel);
        self.discards = found;
    }

    /// Goes backwards. All of a loop can follow any statement in it, so a loop is one step.
    fn follow_section(
        &self,
        context: Context,
        section: &Section,
        at_return: Ahead,
        found: &mut Discards,
    ) {
        use Opcode::*;
        let (statements, body) = (&context.program.statements, section.body());
        let (mut ahead, mut end) = (at_return, body.end);
        while let Some(last) = (body.start..end).rfind(|&index| !self.facts[index].is_dead) {
            let opcode = statements[last].opcode;
            let construct = || &self.constructs[self.facts[last].construct as usize];
            let first = if opcode == EndLoop { construct().start } else { last };
            let step = (first..=last).filter(|&index| !self.facts[index].is_dead);
            let mut has_calls = false;
            ahead.has_loop |= opcode == EndLoop;
            let after = ahead;
            for index in step.clone() {
                match statements[index].opcode {
                    Ret if opcode == Ret => ahead = at_return,
                    Ret | RetC => ahead.join(at_return),
                    other if other.group() == Group::Call => has_calls = true,
                    _ if self.needs_quad(context, index, opcode == EndLoop) => {
                        ahead.needs_pixel = true;
                        found.last_need = found.last_need.max(index);
                    }
                    _ => {}
                }
            }
            if has_calls {
                ahead.join(found.in_calls);
                found.after_calls.join(if opcode == EndLoop { ahead } else { after });
            }
            let discards = step.filter(|&index| statements[index].opcode == Discard);
            found.all.extend(discards.map(|index| (index, ahead)));
            match (opcode, found.frames.iter_mut().rfind(|it| it.0.is_target_of(opcode))) {
                (EndIf | EndSwitch, _) => {
                    let skipping = if construct().is_exhaustive { Ahead::default() } else { ahead };
                    found.frames.push((construct().kind, ahead, skipping));
                }
                (Else, Some((_, exit, branches))) => {
                    branches.join(std::mem::replace(&mut ahead, *exit))
                }
                (Case | Opcode::Default, Some((.., branches))) => branches.join(ahead),
                (Break, Some((_, exit, _))) => ahead = *exit,
                (BreakC, Some((_, exit, _))) => ahead.join(*exit),
                (If | Switch, Some((.., branches))) => {
                    ahead.join(*branches);
                    found.frames.pop();
                }
                _ => {}
            }
            end = first;
        }
    }

    /// Whether a statement reads the other pixels of its quad where it stands. Drivers evaluate an
    /// input at another place through its derivatives.
    fn needs_quad(&self, context: Context, index: usize, is_in_loop: bool) -> bool {
        let statement = &context.program.statements[index];
        let (opcode, operands) = (statement.opcode, context.program.operands(statement));
        if !opcode.has(DIFFERENTIATES) {
            return opcode.group() == Group::Interpolate;
        }
        let source = match opcode.group() {
            Group::Derivative => operands.last(),
            _ if opcode == Opcode::Lod && operands.iter().any(|it| it.relative != 0) => None,
            _ => Access::of(opcode, operands).address,
        };
        // In a loop the lowering always hoists these. Elsewhere it depends on values.
        use OperandKind::{ConstantBuffer, Immediate32, ImmediateConstantBuffer, Input};
        let is_hoistable = source.is_some_and(|it| {
            matches!(it.kind, Input | ConstantBuffer | ImmediateConstantBuffer | Immediate32)
                && it.relative == 0
        });
        !(is_in_loop && is_hoistable) || context.options.uses(Workaround::DivergentDerivatives)
    }
}
