//! Lets a step ride on the hook of a write or a return next to it, which saves a call and a message.
//! Invariant: a step moves only across instructions that cannot throw, wait or touch the heap, so the
//! recording is the same as if it had a hook of its own.

use wavestep_classfile::{Code, Constant, Operation, Pool, opcode};
use wavestep_model::SiteId;

/// The steps that one hook reports, on either side of its own event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Riders {
    pub before: Option<SiteId>,
    pub after: Option<SiteId>,
}

/// What the hook at an instruction reports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Write,
    Return,
}

pub struct Route<'a> {
    pub code: &'a Code,
    pub pool: &'a Pool,
    /// For each instruction.
    pub carriers: Vec<Option<Carrier>>,
    /// The instructions that an exception leads to, or is reported at.
    pub landings: Vec<bool>,
    /// Whether the method begins by reporting an argument.
    pub has_arguments: bool,
}

#[derive(Default)]
pub struct Seating {
    /// Those of the last argument.
    pub opening: Riders,
    /// Those of each instruction's hook.
    pub at: Vec<Riders>,
    /// The steps that need a hook of their own.
    pub alone: Vec<(usize, SiteId)>,
}

/// For each instruction, how many steps come just before it, and which instructions jump to it.
struct Stops {
    steps: Vec<u32>,
    jumpers: Vec<Vec<usize>>,
}

impl Route<'_> {
    /// Each step comes with the instruction that it is before.
    pub fn seat(&self, steps: Vec<(usize, SiteId)>) -> Seating {
        let count = self.code.instructions.len();
        let mut stops = Stops { steps: vec![0; count], jumpers: vec![Vec::new(); count] };
        steps.iter().for_each(|&(place, _)| stops.steps[place] += 1);
        for (index, instruction) in self.code.instructions.iter().enumerate() {
            instruction.targets().for_each(|target| stops.jumpers[target].push(index));
        }
        let mut seating = Seating { at: vec![Riders::default(); count], ..Seating::default() };
        for (place, site) in steps {
            let is_single = stops.steps[place] == 1;
            if is_single && let Some(writes) = self.writes_leading_to(place, &stops) {
                for write in writes {
                    write.map_or(&mut seating.opening, |index| &mut seating.at[index]).after = Some(site);
                }
            } else if is_single && let Some(index) = self.carrier_following(place, &stops) {
                seating.at[index].before = Some(site);
            } else {
                seating.alone.push((place, site));
            }
        }
        seating
    }

    /// The write on each way into an instruction, if every way has one. None stands for the last argument's.
    fn writes_leading_to(&self, place: usize, stops: &Stops) -> Option<Vec<Option<usize>>> {
        let (mut writes, mut open) = (Vec::new(), vec![place]);
        while let Some(index) = open.pop() {
            if self.landings[index] || (index == 0 && !self.has_arguments) {
                return None;
            }
            writes.extend((index == 0).then_some(None));
            let above = index.checked_sub(1).filter(|&above| self.code.instructions[above].falls_through());
            for &source in above.iter().chain(&stops.jumpers[index]) {
                let is_goto = matches!(self.code.instructions[source].opcode, opcode::GOTO | opcode::GOTO_W);
                match self.carriers[source] {
                    Some(Carrier::Write) => writes.push(Some(source)),
                    _ if stops.steps[source] == 0 && (is_goto || self.is_quiet(source)) => open.push(source),
                    _ => return None,
                }
            }
        }
        Some(writes)
    }

    /// The write or return that an instruction always leads to, if nothing else leads there.
    fn carrier_following(&self, mut index: usize, stops: &Stops) -> Option<usize> {
        while self.carriers[index].is_none() {
            index = self.is_quiet(index).then_some(index + 1)?;
            if *self.landings.get(index)? || stops.steps[index] > 0 || !stops.jumpers[index].is_empty() {
                return None;
            }
        }
        Some(index)
    }

    /// Whether an instruction works on the frame alone, and always goes on to the next.
    fn is_quiet(&self, index: usize) -> bool {
        const LDC: u8 = 18;
        /// `idiv`, `ldiv`, `irem` and `lrem`.
        const DIVISIONS: [u8; 4] = [108, 109, 112, 113];
        /// `dcmpg`, which ends the arithmetic, conversions and comparisons.
        const LAST_CALCULATION: u8 = 152;
        let instruction = &self.code.instructions[index];
        match instruction.opcode {
            ..=opcode::SIPUSH => true,
            // The other constants are linked, which can run code.
            LDC..=opcode::LDC2_W => {
                let operand = &self.code.encoded(index)[1..];
                let constant = operand.iter().fold(0, |number, &byte| number << 8 | u16::from(byte));
                use Constant::{Double, Float, Integer, Long};
                matches!(self.pool.get(constant), Ok(Integer(_) | Long(_) | Float(_) | Double(_)))
            }
            other @ opcode::POP..=LAST_CALCULATION => !DIVISIONS.contains(&other),
            _ => matches!(
                instruction.operation,
                Operation::Load(..) | Operation::Store(..) | Operation::Increment(..)
            ),
        }
    }
}
