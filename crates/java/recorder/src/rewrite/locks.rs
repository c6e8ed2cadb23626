//! The hooks for a method's monitors, waits and sleeps; and which of its steps cannot wait unseen.

use rustc_hash::FxHashSet;
use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{Class, Error, Kind, Member, MemberRef, Operation, Signature, access, opcode};
use wavestep_java_common::steps;
use wavestep_model::SiteId;

use super::call_hook;
use super::method::{Piece, Rewriter};

/// Before this version, a class file cannot load a class as a constant.
const FIRST_VERSION_WITH_CLASS_CONSTANTS: u16 = 49;
const THREAD: &str = "java/lang/Thread";
const WAIT_DESCRIPTORS: [&str; 3] = ["()V", "(J)V", "(JI)V"];
/// Their methods take no lock and call no other code, given no object but a string.
const CALCULATING_CLASSES: [&str; 11] = [
    "java/lang/Boolean",
    "java/lang/Character",
    "java/lang/Double",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Math",
    "java/lang/String",
    "java/lang/StringBuilder",
    "java/util/concurrent/atomic/AtomicBoolean",
    "java/util/concurrent/atomic/AtomicInteger",
    "java/util/concurrent/atomic/AtomicLong",
];
/// What a busy loop calls.
const POLLING_METHODS: [(&str, &str); 7] = [
    ("java/lang/System", "currentTimeMillis"),
    ("java/lang/System", "nanoTime"),
    (THREAD, "currentThread"),
    (THREAD, "interrupted"),
    (THREAD, "isInterrupted"),
    (THREAD, "onSpinWait"),
    (THREAD, "yield"),
];

/// What is known of the program's code before it runs, for telling what its threads do.
#[derive(Default)]
pub struct LockFacts {
    /// Each as its class, its name and its descriptor.
    synchronized_methods: FxHashSet<[String; 3]>,
    /// By site.
    never_waits: Vec<bool>,
}

impl LockFacts {
    /// For a class that is recorded, or will be if it loads.
    pub fn add_class(&mut self, class: &Class) {
        for method in &class.methods {
            if method.is(access::SYNCHRONIZED) && !method.is(access::NATIVE) {
                self.synchronized_methods
                    .insert([&class.name, &method.name, &method.descriptor].map(String::clone));
            }
        }
    }

    fn is_synchronized(&self, method: MemberRef) -> bool {
        !self.synchronized_methods.is_empty()
            && self
                .synchronized_methods
                .contains(&[method.owner, method.name, method.descriptor].map(String::from))
    }

    /// Whether a thread that is at this site only computes until its next event.
    pub fn never_waits(&self, site: SiteId) -> bool {
        self.never_waits.get(site.index()) == Some(&true)
    }
}

impl Rewriter<'_, '_> {
    /// Call this after adding the other hooks, since it puts its own on either side of those.
    pub fn report_locks(&mut self) -> Result<(), Error> {
        let is_synchronized = self.method.is(access::SYNCHRONIZED) && self.report_method_entry()?;
        for (index, instruction) in self.code.instructions.iter().enumerate() {
            match (&instruction.operation, instruction.opcode) {
                (_, opcode::MONITORENTER) => self.report_block_entry(index)?,
                (_, opcode::MONITOREXIT) => self.report_block_exit(index)?,
                (Operation::Return(_), _) if is_synchronized => {
                    self.lock_hook(Piece::Before(index), "Locks.leavingMonitor", &[])?
                }
                (&Operation::Invoke(callee), invoke) if invoke != opcode::INVOKEDYNAMIC => {
                    self.report_waiting_call(index, callee)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Calls a hook with these values from the stack, and the frame's depth.
    fn lock_hook(&mut self, piece: Piece, hook: &str, values: &[Kind]) -> Result<(), Error> {
        let depth = self.depth;
        call_hook(self.at(piece).load(Int, depth), hook, &[values, &[Int]].concat(), "V")
    }

    /// Adds code to the start of a piece, so that a step which is reported there has the monitor's new state.
    fn first_in(
        &mut self,
        piece: Piece,
        add: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let rest = std::mem::take(self.at(piece).out);
        add(self)?;
        self.at(piece).out.extend(rest);
        Ok(())
    }

    /// False if the monitor cannot be named.
    fn report_method_entry(&mut self) -> Result<bool, Error> {
        let is_static = self.method.is(access::STATIC);
        if is_static && self.class.major_version < FIRST_VERSION_WITH_CLASS_CONSTANTS {
            return Ok(false);
        }
        self.first_in(Piece::Opening, |this| {
            if is_static {
                this.load_class(Piece::Opening, &this.class.name.clone())?;
            } else {
                this.at(Piece::Opening).load(Reference, 0);
            }
            this.lock_hook(Piece::Opening, "Locks.enteredMethod", &[Reference])
        })?;
        Ok(true)
    }

    fn load_class(&mut self, piece: Piece, name: &str) -> Result<(), Error> {
        let class = self.class.pool.add_class(name)?;
        self.at(piece).op_on(opcode::LDC_W, class);
        Ok(())
    }

    /// The JIT compiles a method only if whatever can throw with a monitor held is in reach of the handler that
    /// releases it. So the second hook is a part of the next instruction.
    fn report_block_entry(&mut self, index: usize) -> Result<(), Error> {
        if index + 1 == self.code.instructions.len() {
            return Ok(());
        }
        self.at(Piece::Before(index)).dup(Reference);
        self.lock_hook(Piece::Before(index), "Locks.enteringBlock", &[Reference])?;
        let next = Piece::Before(index + 1);
        self.first_in(next, |this| this.lock_hook(next, "Locks.enteredBlock", &[]))
    }

    fn report_block_exit(&mut self, index: usize) -> Result<(), Error> {
        match steps::safe_index(self.code, index) {
            Some(safe) if safe == index => self.lock_hook(Piece::Before(index), "Locks.leavingMonitor", &[]),
            // In the handler that releases it, the hook can only come just afterward.
            Some(safe) => {
                let piece = Piece::Before(safe);
                self.first_in(piece, |this| this.lock_hook(piece, "Locks.leavingMonitor", &[]))
            }
            None => Ok(()),
        }
    }

    fn report_waiting_call(&mut self, index: usize, constant: u16) -> Result<(), Error> {
        let before = Piece::Before(index);
        let is_static = self.code.instructions[index].opcode == opcode::INVOKESTATIC;
        let callee = self.class.pool.member(constant)?;
        let is_wait = !is_static && callee.name == "wait" && WAIT_DESCRIPTORS.contains(&callee.descriptor);
        let is_sleep = is_static && callee.name == "sleep" && self.is_threads_own(callee);
        let is_synchronized = self.class.major_version >= FIRST_VERSION_WITH_CLASS_CONSTANTS
            && self.context.symbols.lock_facts.is_synchronized(callee);
        if !is_wait && !is_sleep && !is_synchronized {
            return Ok(());
        }
        let owner = callee.owner.to_owned();
        let descriptor = callee.descriptor.to_owned();
        if is_wait {
            self.with_receiver(index, &descriptor, |this| {
                call_hook(&mut this.at(before), "Waits.waiting", &[Reference], "V")
            })?;
        } else if is_sleep {
            call_hook(&mut self.at(before), "Waits.sleeping", &[], "V")?;
        } else if is_static {
            self.load_class(before, &owner)?;
            return self.lock_hook(before, "Locks.callingMethod", &[Reference]);
        } else {
            return self.with_receiver(index, &descriptor, |this| {
                this.load_class(before, &owner)?;
                this.lock_hook(before, "Locks.callingMethod", &[Reference, Reference])
            });
        }
        call_hook(&mut self.at(Piece::After(index)), "Waits.woken", &[], "V")
    }

    /// Whether a static method is `Thread`'s, which a subclass calls as if it were its own.
    fn is_threads_own(&self, callee: MemberRef) -> bool {
        let is_inherited = callee.owner == self.class.name
            && self.class.supertypes.first().is_some_and(|superclass| superclass == THREAD)
            && self.own_method(callee).is_none();
        callee.owner == THREAD || is_inherited
    }

    fn own_method(&self, callee: MemberRef) -> Option<&Member> {
        let is_it = |method: &&Member| method.name == callee.name && method.descriptor == callee.descriptor;
        if callee.owner == self.class.name { self.class.methods.iter().find(is_it) } else { None }
    }

    /// Sets a call's arguments aside, for a hook that takes a copy of the receiver under them.
    fn with_receiver(
        &mut self,
        index: usize,
        descriptor: &str,
        add_hook: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let signature = Signature::parse(descriptor)?;
        let slots: Vec<(u16, Kind)> =
            signature.slots(self.depth + 1).map(|(slot, parameter)| (slot, Kind::of(parameter))).collect();
        self.edit.extra_locals = self.edit.extra_locals.max(1 + signature.width());
        for &(slot, kind) in slots.iter().rev() {
            self.at(Piece::Before(index)).store(kind, slot);
        }
        self.at(Piece::Before(index)).dup(Reference);
        add_hook(self)?;
        for &(slot, kind) in &slots {
            self.at(Piece::Before(index)).load(kind, slot);
        }
        Ok(())
    }

    /// Notes, for each step, whether the thread only computes from there to the next.
    pub fn note_computing_steps(&mut self, steps: &[(usize, SiteId)]) -> Result<(), Error> {
        let count = self.code.instructions.len();
        let mut is_step = vec![false; count];
        for &(position, _) in steps {
            is_step[position] = true;
        }
        let mut may_wait = (0..count).map(|index| self.may_wait(index)).collect::<Result<Vec<_>, _>>()?;
        for (index, instruction) in self.code.instructions.iter().enumerate().rev() {
            let next = (instruction.falls_through() && index + 1 < count).then_some(index + 1);
            // A jump back to the middle of a line leads to code that is still to be looked at.
            let leads_to_wait = |target: usize| !is_step[target] && (target <= index || may_wait[target]);
            may_wait[index] |= instruction.targets().chain(next).any(leads_to_wait);
        }
        let known = &mut self.context.symbols.lock_facts.never_waits;
        for &(position, site) in steps {
            known.resize(known.len().max(site.index() + 1), false);
            known[site.index()] = !may_wait[position];
        }
        Ok(())
    }

    /// The first use of another class may run its initialiser, or wait for the thread that is running it.
    fn may_wait(&self, index: usize) -> Result<bool, Error> {
        let instruction = &self.code.instructions[index];
        let pool = &self.class.pool;
        Ok(match (&instruction.operation, instruction.opcode) {
            (_, opcode::MONITORENTER | opcode::INVOKEDYNAMIC | opcode::NEW) => true,
            (&Operation::Field(field), opcode::GETSTATIC | opcode::PUTSTATIC) => {
                pool.member(field)?.owner != self.class.name
            }
            (&Operation::Invoke(callee), invoke) => !self.only_computes(pool.member(callee)?, invoke)?,
            _ => false,
        })
    }

    fn only_computes(&self, callee: MemberRef, invoke: u8) -> Result<bool, Error> {
        if let Some(method) = self.own_method(callee) {
            let is_certain = invoke == opcode::INVOKESTATIC || method.is(access::PRIVATE | access::FINAL);
            return Ok(is_certain && !method.is(access::SYNCHRONIZED | access::NATIVE));
        }
        if POLLING_METHODS.contains(&(callee.owner, callee.name)) {
            return Ok(true);
        }
        let is_plain = |parameter: &&str| !parameter.contains('L') || *parameter == "Ljava/lang/String;";
        Ok(CALCULATING_CLASSES.contains(&callee.owner)
            && callee.name != "wait"
            && Signature::parse(callee.descriptor)?.parameters.iter().all(is_plain))
    }
}
