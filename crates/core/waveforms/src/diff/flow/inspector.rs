//! Asks one side what a step gave, what that was made from, and which tests it made.

use std::rc::Rc;

use wavestep_dataflow::{Doing, Fact, FactKind, Flows, Input, Role, Source, StepFlow, StepInfo};
use wavestep_explain::{Dependence, Dependences, Link, Origin};
use wavestep_expressions::{Formatted, Reader, Reads, ThreadDepth, visible};
use wavestep_model::{ArcStr, ChangeKind, Event, Moment, Value, VariableId};

use crate::Result;
use crate::diff::evidence::paths_at;

/// What it costs to look at an object, in the unit of `Flows::cost`.
const COST_OF_SHOWING: u64 = 40;

/// Something that a step gave or decided.
#[derive(Clone)]
pub struct Product {
    pub step: StepInfo,
    pub moment: Moment,
    pub kind: ProductKind,
    pub value: Value,
    /// None if the step cannot be followed.
    pub fact: Option<(Rc<StepFlow>, usize)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ProductKind {
    Variable(VariableId),
    Argument(VariableId),
    Result,
    /// A field or an element.
    Cell,
    /// Any other change to an object.
    Change,
    Output,
    Throw,
    Test,
    Other,
}

/// A value that went into a product.
pub struct Ingredient {
    /// As its reader names it.
    pub text: ArcStr,
    pub shown: ArcStr,
    /// Whether it only said which object to use.
    pub is_base: bool,
    pub source: Option<Product>,
    pub is_sure: bool,
}

impl Product {
    pub fn fact(&self) -> Option<&Fact> {
        self.fact.as_ref().map(|(flow, index)| &flow.facts[*index])
    }

    /// Tells it from every other product of its side.
    pub fn id(&self) -> (Moment, Moment, Option<usize>) {
        (self.step.moment, self.moment, self.fact.as_ref().map(|fact| fact.1))
    }
}

pub struct Inspector<'a> {
    dependences: Dependences<'a>,
    objects_shown: u64,
}

impl<'a> Inspector<'a> {
    pub fn new(flows: &'a mut Flows) -> Self {
        Self { dependences: Dependences::new(flows), objects_shown: 0 }
    }

    pub fn flows(&mut self) -> &mut Flows {
        self.dependences.flows
    }

    pub fn cost(&self) -> u64 {
        self.dependences.flows.cost() + self.objects_shown * COST_OF_SHOWING
    }

    /// The product that an event is, if a step caused it.
    pub fn product_at(&mut self, event: Moment) -> Result<Option<Product>> {
        let Some(step) = self.flows().steps.step_of(event)? else { return Ok(None) };
        let is_it = |product: &Product| product.moment == event && product.kind != ProductKind::Test;
        Ok(self
            .products(&step)?
            .into_iter()
            .filter(is_it)
            .min_by_key(|product| product.kind == ProductKind::Other))
    }

    /// In order. A step that cannot be followed still has its events.
    pub fn products(&mut self, step: &StepInfo) -> Result<Vec<Product>> {
        let doings = self.flows().steps.events(step)?.doings;
        let Some(flow) = self.flows().of(step)? else {
            let product = |(moment, doing)| {
                let (kind, value) = classify(&doing)?;
                Some(Product { step: *step, moment, kind, value, fact: None })
            };
            return Ok(doings.into_iter().filter_map(product).collect());
        };
        Ok((0..flow.facts.len()).map(|index| product_of_fact(&flow, index, &doings)).collect())
    }

    pub fn product_of(&mut self, flow: &Rc<StepFlow>, index: usize) -> Result<Product> {
        Ok(product_of_fact(flow, index, &self.flows().steps.events(&flow.step)?.doings))
    }

    /// A step's tests, in order. It has none if it cannot be followed.
    pub fn tests(&mut self, step: &StepInfo) -> Result<Vec<Product>> {
        let mut products = self.products(step)?;
        products.retain(|product| product.kind == ProductKind::Test);
        Ok(products)
    }

    /// Which way a test went: `true`, `case 3`.
    pub fn outcome(&mut self, test: &Product) -> ArcStr {
        let label = |graph: &wavestep_dataflow::FlowGraph| {
            let fact = test.fact()?;
            let FactKind::Test(edge) = fact.kind else { return None };
            Some(graph.blocks().get(fact.block as usize)?.edges.get(edge as usize)?.label.clone())
        };
        self.flows().graph_at(test.step.site).and_then(|graph| label(&graph)).unwrap_or_default()
    }

    /// The test that let a product's statement run.
    pub fn guard(&mut self, product: &Product) -> Result<Option<Product>> {
        let Some((flow, index)) = &product.fact else { return Ok(None) };
        let guard = self.flows().guard_of(flow.facts[*index].block, flow, *index)?;
        guard.map(|(flow, index)| self.product_of(&flow, index)).transpose()
    }

    /// What went into some products of one step. Of an object that is given, that includes what it holds.
    pub fn ingredients(&mut self, step: &StepInfo, products: &[Product]) -> Result<Vec<Ingredient>> {
        let Some(flow) = self.flows().of(step)? else { return self.guess_ingredients(step) };
        let mut inputs = Vec::new();
        for product in products {
            inputs.extend(product.fact().iter().flat_map(|fact| fact.inputs.iter().cloned()));
            if let [_] = products
                && let Value::Object(object) = product.value
                && !object.is_temporary()
            {
                inputs.push(Input {
                    text: ArcStr::new(),
                    value: product.value.clone(),
                    moment: product.moment,
                    source: Source::Contents(object),
                    role: Role::Value,
                    is_sure: true,
                });
            }
        }
        let found = self.dependences.of_inputs(&inputs, &flow)?;
        found.into_iter().map(|dependence| self.ingredient(dependence)).collect()
    }

    fn ingredient(&mut self, Dependence { link, cause, is_sure }: Dependence) -> Result<Ingredient> {
        let source = match &cause.origin {
            Origin::Fact(flow, index) => Some(self.product_of(flow, *index)?),
            Origin::End(event) => self.product_at(*event)?.filter(|product| product.fact.is_none()),
            Origin::Running(..) => None,
        };
        Ok(Ingredient {
            shown: self.show(&cause.value, cause.moment)?.without_numbers(),
            text: cause.text,
            is_base: matches!(link, Link::Base | Link::Receiver),
            source,
            is_sure,
        })
    }

    /// Where a recording does not tell what was read: the paths on the step's line, and the results of its calls.
    fn guess_ingredients(&mut self, step: &StepInfo) -> Result<Vec<Ingredient>> {
        let mut read = Vec::new();
        let mut replay = self.flows().cursors.at(step.moment)?;
        for path in paths_at(&mut replay, ThreadDepth { thread: step.thread, depth: step.depth })? {
            read.push((path.text.into(), path.value, path.written, step.moment));
        }
        for (moment, doing) in self.flows().steps.events(step)?.doings {
            if let Doing::Returned(result) = doing {
                read.push((ArcStr::new(), result, moment, moment));
            }
        }
        let mut ingredients = Vec::new();
        for (text, value, written, moment) in read {
            let shown = self.show(&value, moment)?.without_numbers();
            let source = self.product_at(written)?;
            ingredients.push(Ingredient { text, shown, is_base: false, source, is_sure: false });
        }
        Ok(ingredients)
    }

    pub fn show(&mut self, value: &Value, moment: Moment) -> Result<Formatted> {
        if !matches!(value, Value::Object(_)) {
            let mut shown = Formatted::default();
            shown.text = wavestep_expressions::format_plain(value, &self.flows().trace.catalog().dialect);
            return Ok(shown);
        }
        self.objects_shown += 1;
        let mut replay = self.flows().cursors.at(moment)?;
        let mut reads = Reads::default();
        Ok(Reader::new(&mut replay, &mut reads)
            .ignoring_hash_order()
            .format_for_comparison(value, usize::MAX)?)
    }

    /// A variable as a step began, by its name.
    pub fn show_variable(&mut self, name: &str, step: &StepInfo) -> Result<Option<ArcStr>> {
        let replay = self.flows().cursors.at(step.moment)?;
        let variables = visible(&replay, ThreadDepth { thread: step.thread, depth: step.depth });
        let found = variables.iter().find(|(variable, _)| replay.catalog()[*variable].name == name);
        let Some((_, cell)) = found else { return Ok(None) };
        Ok(Some(self.show(&cell.value, step.moment)?.without_numbers()))
    }
}

fn product_of_fact(flow: &Rc<StepFlow>, index: usize, doings: &[(Moment, Doing)]) -> Product {
    let fact = &flow.facts[index];
    let event = doings.binary_search_by_key(&fact.moment, |doing| doing.0).ok();
    let kind = match (fact.kind, event.and_then(|event| classify(&doings[event].1))) {
        (FactKind::Test(_), _) => ProductKind::Test,
        (FactKind::Event, Some((kind, _))) => kind,
        _ => ProductKind::Other,
    };
    let fact_in_flow = Some((flow.clone(), index));
    Product { step: flow.step, moment: fact.moment, kind, value: fact.value.clone(), fact: fact_in_flow }
}

fn classify(doing: &Doing) -> Option<(ProductKind, Value)> {
    Some(match doing {
        Doing::Own(Event::Write(variable, value) | Event::WriteAt(_, variable, value)) => {
            (ProductKind::Variable(*variable), value.clone())
        }
        Doing::Argument(variable, value) => (ProductKind::Argument(*variable), value.clone()),
        Doing::Own(Event::Return(value)) => (ProductKind::Result, value.clone()),
        Doing::Own(Event::Change(_, ChangeKind::Write(_) | ChangeKind::Insert)) => {
            (ProductKind::Cell, Value::Unknown)
        }
        Doing::Own(Event::Change(..)) => (ProductKind::Change, Value::Unknown),
        Doing::Own(Event::Output(_, text)) => (ProductKind::Output, Value::Text(text.clone())),
        Doing::Own(Event::Throw(thrown)) => (ProductKind::Throw, thrown.clone()),
        _ => return None,
    })
}
