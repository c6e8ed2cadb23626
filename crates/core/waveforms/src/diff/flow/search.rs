//! Goes back from a difference through the values that differ, to the forks and statements that they come from.
//! A value that is the same on both sides ends its chain, so a fork that had no bearing is never reached.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_dataflow::StepInfo;
use wavestep_model::{ArcStr, Interrupt, Moment, SiteId, Step, Value};

use super::alignment::{Fork, ForkKind, Place};
use super::counterpart::{Counterpart, counterpart};
use super::decision::{Decision, DecisionKind, decisions_at, differing_tests};
use super::inspector::{Ingredient, Inspector, Product, ProductKind};
use super::places::Places;
use crate::{Error, Result};

/// In the unit of `Flows::cost`.
const BUDGET: u64 = 2_000_000;
const COST_OF_A_LEAD: u64 = 10;
/// After this many passes of a loop, the search skips to the first that differed.
const MOST_PASSES: usize = 500;
/// A statement's own fork comes after those in its calls.
const FORKS_SEARCHED: usize = 1000;

/// What will do as the answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    BranchOrValue,
    /// The user has said which values to compare.
    Branch,
    /// Values are meant to differ, so even a choice between two inside one statement counts as a branch.
    AnyChoice,
}

/// Something that explains the difference.
pub struct Finding {
    pub parting: Parting,
    /// False if a link on the way to it was a guess.
    pub is_sure: bool,
}

pub enum Parting {
    Branch([Decision; 2]),
    Value([Product; 2]),
}

impl Parting {
    fn moment(&self) -> Moment {
        match self {
            Self::Branch(decisions) => decisions[0].moment,
            Self::Value(products) => products[0].moment,
        }
    }
}

/// A product of one side that the difference may come from.
struct Lead {
    side: usize,
    product: Product,
    is_sure: bool,
    /// Whether it is the difference itself.
    is_root: bool,
}

pub struct Search<'a> {
    pub inspectors: [Inspector<'a>; 2],
    pub places: Places<'a>,
    goal: Goal,
    interrupt: &'a Interrupt,
    /// By moment, and then in order of finding. The latest is taken first, since the indexes work backward.
    leads: BTreeMap<(Moment, usize), Lead>,
    leads_found: usize,
    seen: [FxHashSet<(Moment, Moment, Option<usize>)>; 2],
    forks_seen: FxHashSet<Moment>,
    passes: FxHashMap<SiteId, usize>,
    pub earliest: Option<Finding>,
    /// Whether a limit kept it from following some chain to its start.
    pub is_cut_short: bool,
    /// Whether it had to guess what some step read.
    pub has_guessed: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        inspectors: [Inspector<'a>; 2],
        places: Places<'a>,
        goal: Goal,
        interrupt: &'a Interrupt,
    ) -> Self {
        Self {
            inspectors,
            places,
            goal,
            interrupt,
            leads: BTreeMap::new(),
            leads_found: 0,
            seen: Default::default(),
            forks_seen: FxHashSet::default(),
            passes: FxHashMap::default(),
            earliest: None,
            is_cut_short: false,
            has_guessed: false,
        }
    }

    pub fn start_at(&mut self, side: usize, product: Product) {
        self.add(Lead { side, product, is_sure: true, is_root: true });
    }

    pub fn has_leads(&self) -> bool {
        !self.leads.is_empty()
    }

    pub fn run(&mut self) -> Result<()> {
        while let Some((_, lead)) = self.leads.pop_last() {
            if self.interrupt.is_raised() {
                return Err(Error::Interrupted);
            }
            let cost = self.inspectors[0].cost() + self.inspectors[1].cost();
            if cost + self.leads_found as u64 * COST_OF_A_LEAD > BUDGET {
                self.is_cut_short = true;
                break;
            }
            if !self.seen[lead.side].insert(lead.product.id()) {
                continue;
            }
            self.has_guessed |= lead.product.fact.is_none();
            match self.places.place(lead.side, &lead.product)? {
                Place::Paired(other) => self.follow_paired(&lead, other)?,
                Place::Forked(fork, steps) => self.follow_forked(&lead, &fork, steps)?,
                Place::Unpaired => self.follow_alone(&lead)?,
                Place::Earlier => {}
                Place::Forgotten => self.is_cut_short = true,
            }
        }
        Ok(())
    }

    fn add(&mut self, lead: Lead) {
        self.leads_found += 1;
        self.leads.insert((lead.product.moment, self.leads_found), lead);
    }

    /// A cause is found after its effect, so of two at one moment the newer wins.
    fn note(&mut self, parting: Parting, is_sure: bool) {
        if self.earliest.as_ref().is_none_or(|earliest| parting.moment() <= earliest.parting.moment()) {
            self.earliest = Some(Finding { parting, is_sure });
        }
    }

    /// With nothing to compare it with, all that it depends on is followed.
    fn follow_alone(&mut self, lead: &Lead) -> Result<()> {
        let inspector = &mut self.inspectors[lead.side];
        let guard = inspector.guard(&lead.product)?;
        let mut ingredients = [Vec::new(), Vec::new()];
        ingredients[lead.side] =
            inspector.ingredients(&lead.product.step, std::slice::from_ref(&lead.product))?;
        if let Some(product) = guard {
            self.add(Lead { product, is_root: false, ..*lead });
        }
        self.follow_differing(ingredients, lead.is_sure)
    }

    fn follow_forked(&mut self, lead: &Lead, fork: &Rc<Fork>, steps: Range<Step>) -> Result<()> {
        if !lead.is_root && self.is_same_at_join(lead, fork)? {
            return Ok(());
        }
        let decisions = if fork.kind == ForkKind::Insertion {
            self.inserted_test(lead, fork, steps)?
        } else {
            decisions_at(fork, &mut self.inspectors)?
        };
        let Some(decisions) = decisions else { return self.follow_alone(lead) };
        if fork.kind == ForkKind::Insertion || self.forks_seen.insert(fork.ways[0].moment) {
            self.follow_branch(decisions, lead.is_sure)?;
        }
        Ok(())
    }

    /// Whether both ways left a variable with the same value.
    fn is_same_at_join(&mut self, lead: &Lead, fork: &Fork) -> Result<bool> {
        let (ProductKind::Variable(variable), Some(left), Some(right)) =
            (lead.product.kind, &fork.ways[0].joined, &fork.ways[1].joined)
        else {
            return Ok(false);
        };
        let name = self.inspectors[lead.side].flows().trace.catalog()[variable].name.clone();
        let shown = self.inspectors[0].show_variable(&name, left)?;
        Ok(shown.is_some() && shown == self.inspectors[1].show_variable(&name, right)?)
    }

    /// The test among some added statements that let a product of theirs come about.
    fn inserted_test(
        &mut self,
        lead: &Lead,
        fork: &Fork,
        steps: Range<Step>,
    ) -> Result<Option<[Decision; 2]>> {
        let inspector = &mut self.inspectors[lead.side];
        let depth = fork.ways[lead.side].unpaired.first().map(|step| step.depth);
        let guard = inspector.guard(&lead.product)?;
        let is_added =
            |guard: &Product| steps.contains(&guard.step.number) && Some(guard.step.depth) == depth;
        let Some(guard) = guard.filter(|guard| guard.kind == ProductKind::Test && is_added(guard)) else {
            return Ok(None);
        };
        let mut tests = inspector.tests(&guard.step)?;
        tests.retain(|test| test.id().2 <= guard.id().2);
        let both = Decision::of_tests(&tests).zip(Decision::lacking(&fork.ways[1 - lead.side]));
        Ok(both.map(|(own, other)| in_order(lead.side, own, other)))
    }

    /// Notes a branch, and goes on to what made it differ.
    fn follow_branch(&mut self, decisions: [Decision; 2], is_sure: bool) -> Result<()> {
        let mut ingredients = [Vec::new(), Vec::new()];
        for (side, decision) in decisions.iter().enumerate() {
            let inspector = &mut self.inspectors[side];
            let mut products = match &decision.kind {
                DecisionKind::Tests(tests) => tests.clone(),
                DecisionKind::Throw(_) | DecisionKind::Move(_) => inspector.products(&decision.step)?,
                DecisionKind::Lacking => continue,
            };
            products.retain(|product| product.moment <= decision.moment);
            ingredients[side] = inspector.ingredients(&decision.step, &products)?;
        }
        self.note(Parting::Branch(decisions), is_sure);
        self.follow_differing(ingredients, is_sure)
    }

    fn follow_paired(&mut self, lead: &Lead, other: Step) -> Result<()> {
        let side = lead.side;
        let Some(other) = self.inspectors[1 - side].flows().steps.numbered(other)? else { return Ok(()) };
        let steps = in_order(side, lead.product.step, other);
        if lead.product.kind == ProductKind::Test {
            return self.follow_tests(&steps, lead.is_sure);
        }
        let Some(Counterpart { product: other, has_same_name, is_same }) =
            counterpart(side, &lead.product, &other, &mut self.inspectors)?
        else {
            return self.follow_unmatched(lead, &steps);
        };
        self.seen[1 - side].insert(other.id());
        if is_same == Some(true) && !lead.is_root {
            return Ok(());
        }
        let products = in_order(side, lead.product.clone(), other);
        if self.goal == Goal::BranchOrValue && !lead.is_root && has_same_name && is_same == Some(false) {
            self.note(Parting::Value(products.clone()), lead.is_sure);
        }
        if self.goal != Goal::AnyChoice && self.skip_to_first_pass(&products[0])? {
            return Ok(());
        }
        if self.goal == Goal::AnyChoice && !lead.is_root {
            self.follow_tests_before(lead, &steps)?;
        }
        let mut ingredients = [Vec::new(), Vec::new()];
        for (side, product) in products.iter().enumerate() {
            ingredients[side] =
                self.inspectors[side].ingredients(&product.step, std::slice::from_ref(product))?;
        }
        self.follow_differing(ingredients, lead.is_sure)
    }

    /// A test matters if it ended differently, and not if another operand gave the same answer.
    fn follow_tests(&mut self, steps: &[StepInfo; 2], is_sure: bool) -> Result<()> {
        let tests = [self.inspectors[0].tests(&steps[0])?, self.inspectors[1].tests(&steps[1])?];
        let [Some(left), Some(right)] = [tests[0].last(), tests[1].last()] else { return Ok(()) };
        if self.inspectors[0].outcome(left) != self.inspectors[1].outcome(right)
            && let Some(decisions) = Decision::of_tests(&tests[0]).zip(Decision::of_tests(&tests[1]))
        {
            self.follow_branch(decisions.into(), is_sure)?;
        }
        Ok(())
    }

    /// Returns whether a test of a product's own step, before it, went another way on the other side.
    fn follow_tests_before(&mut self, lead: &Lead, steps: &[StepInfo; 2]) -> Result<bool> {
        let tests = [self.inspectors[0].tests(&steps[0])?, self.inspectors[1].tests(&steps[1])?];
        let Some(decisions) = differing_tests(&tests, &mut self.inspectors) else { return Ok(false) };
        let DecisionKind::Tests(own) = &decisions[lead.side].kind else { return Ok(false) };
        let is_before = own.last().is_some_and(|test| test.id().2 < lead.product.id().2);
        if is_before {
            self.follow_branch(decisions, lead.is_sure)?;
        }
        Ok(is_before)
    }

    /// The other side ran the statement and gave no such thing, because of a test or a throw inside it.
    fn follow_unmatched(&mut self, lead: &Lead, steps: &[StepInfo; 2]) -> Result<()> {
        if self.follow_tests_before(lead, steps)? {
            return Ok(());
        }
        let mut ingredients = [Vec::new(), Vec::new()];
        for (side, step) in steps.iter().enumerate() {
            let products = self.inspectors[side].products(step)?;
            ingredients[side] = self.inspectors[side].ingredients(step, &products)?;
        }
        let alignment = self.places.alignment(0, steps[0].thread)?;
        let is_own =
            |fork: &&Rc<Fork>| fork.ways[0].paired == Some(steps[0]) && fork.kind != ForkKind::Insertion;
        if let Some(fork) = alignment
            .as_ref()
            .and_then(|all| all.forks_after(steps[0].number).take(FORKS_SEARCHED).find(is_own))
            && let Some(decisions) = decisions_at(fork, &mut self.inspectors)?
        {
            self.follow_branch(decisions, lead.is_sure)?;
        }
        self.follow_differing(ingredients, lead.is_sure)
    }

    /// Returns whether this is one pass too many of a loop. `product` is the left side's.
    fn skip_to_first_pass(&mut self, product: &Product) -> Result<bool> {
        let passes = self.passes.entry(product.step.site).or_default();
        *passes += 1;
        if *passes <= MOST_PASSES {
            return Ok(false);
        }
        let alignment = self.places.alignment(0, product.step.thread)?;
        let first =
            alignment.and_then(|alignment| alignment.first_differing.get(&product.step.site).copied());
        let Some([first, _]) = first.filter(|first| first[0].moment < product.step.moment) else {
            return Ok(false);
        };
        for earlier in self.inspectors[0].products(&first)? {
            if earlier.kind == product.kind && earlier.value != Value::Unknown {
                self.add(Lead { side: 0, product: earlier, is_sure: false, is_root: false });
            }
        }
        self.is_cut_short = true;
        Ok(true)
    }

    /// Follows the ingredients that the other side does not have too, with the same value.
    fn follow_differing(&mut self, ingredients: [Vec<Ingredient>; 2], is_sure: bool) -> Result<()> {
        let mut differing = Vec::new();
        for side in 0..2 {
            let others = &ingredients[1 - side];
            let texts: FxHashSet<&ArcStr> = others.iter().map(|other| &other.text).collect();
            let pairs: FxHashSet<_> = others.iter().map(|other| (&other.text, &other.shown)).collect();
            for (index, own) in ingredients[side].iter().enumerate() {
                let is_renamed = !texts.contains(&own.text)
                    && others.len() == ingredients[side].len()
                    && others[index].shown == own.shown;
                if !is_renamed && !pairs.contains(&(&own.text, &own.shown)) {
                    differing.push((side, own));
                }
            }
        }
        // An object may differ in fields that were not read. Which one it is matters only if nothing else does.
        let mut is_explained = false;
        if differing.iter().any(|(_, own)| own.is_base) {
            for (side, own) in differing.iter().filter(|(_, own)| !own.is_base) {
                is_explained = is_explained || self.differs_at_source(*side, own)?;
            }
        }
        for (side, own) in differing {
            if let Some(product) = own.source.clone().filter(|_| !(own.is_base && is_explained)) {
                self.add(Lead { side, product, is_sure: is_sure && own.is_sure, is_root: false });
            }
        }
        Ok(())
    }

    fn differs_at_source(&mut self, side: usize, ingredient: &Ingredient) -> Result<bool> {
        let Some(product) = &ingredient.source else { return Ok(false) };
        let Place::Paired(other) = self.places.place(side, product)? else { return Ok(true) };
        let Some(other) = self.inspectors[1 - side].flows().steps.numbered(other)? else { return Ok(true) };
        let found = counterpart(side, product, &other, &mut self.inspectors)?;
        Ok(found.is_none_or(|found| found.is_same != Some(true)))
    }
}

/// The left one, and then the right.
fn in_order<T>(side: usize, own: T, other: T) -> [T; 2] {
    if side == 0 { [own, other] } else { [other, own] }
}
