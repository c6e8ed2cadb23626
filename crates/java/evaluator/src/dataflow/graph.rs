//! Cuts a method's instructions into blocks.

use wavestep_dataflow::{Block, BlockId, Edge, FlowGraph};
use wavestep_expressions::simple_name;
use wavestep_model::ArcStr;

use super::method::Body;
use super::texts::{Description, Test};
use crate::classes::MemberName;
use crate::classes::linked::{Action, CallSite};

/// Where an instruction can go next. A conditional jump gives the next instruction first, and a `switch` its default.
pub fn successors(action: &Action, at: usize) -> Vec<usize> {
    match action {
        Action::IfZero(_, to) | Action::IfInts(_, to) | Action::IfSame(_, to) | Action::IfNull(_, to) => {
            vec![at + 1, *to]
        }
        Action::Goto(to) => vec![*to],
        Action::Switch(default, cases) => {
            let mut others: Vec<usize> = cases.iter().map(|case| case.1).filter(|to| to != default).collect();
            others.sort_unstable();
            others.dedup();
            others.insert(0, *default);
            others
        }
        Action::Return { .. } | Action::Throw | Action::Unsupported => Vec::new(),
        _ => vec![at + 1],
    }
}

/// The graph, and the block of each instruction.
pub fn build(code: &Body, descriptions: &[Option<Description>]) -> Option<(FlowGraph, Vec<BlockId>)> {
    let actions = &code.linked.actions;
    let mut is_first: Vec<bool> = code.sites.iter().map(Option::is_some).chain([true]).collect();
    is_first[0] = true;
    for (at, action) in actions.iter().enumerate() {
        let next = successors(action, at);
        if next != [at + 1] {
            is_first[at + 1] = true;
            for to in next {
                *is_first.get_mut(to)? = true;
            }
        }
    }
    for handler in &code.linked.handlers {
        *is_first.get_mut(handler.covers.start)? = true;
        *is_first.get_mut(handler.target)? = true;
    }
    let mut blocks: Vec<Block> = Vec::new();
    let mut ids = Vec::new();
    for (at, &starts_block) in is_first[..actions.len()].iter().enumerate() {
        if starts_block {
            blocks.push(Block { starts: code.sites[at], line: code.lines[at], ..Block::default() });
        }
        ids.push(blocks.len() as BlockId - 1);
    }
    for (at, action) in actions.iter().enumerate() {
        let block = &mut blocks[ids[at] as usize];
        match action {
            Action::Invoke(_, callee) | Action::Dynamic(CallSite::Lambda(_, callee), _) => {
                block.calls.push(name_of(callee));
            }
            _ => {}
        }
        if !is_first[at + 1] {
            continue;
        }
        let test = descriptions[at].as_ref().and_then(|own| own.test.as_ref());
        block.test = test.map(|test| test.text.clone());
        for (index, to) in successors(action, at).into_iter().enumerate() {
            let label = test.map(|test| label(test, action, index, to, code)).unwrap_or_default();
            block.edges.push(Edge { to: ids.get(to).copied(), label });
        }
        if block.edges.is_empty() {
            // A throw that its own function catches does not leave.
            let covering = code.linked.handlers.iter().find(|handler| handler.covers.contains(&at));
            let caught = covering.filter(|handler| matches!(action, Action::Throw) && handler.target > at);
            block.edges.push(Edge { to: caught.map(|handler| ids[handler.target]), ..Edge::default() });
        }
    }
    for handler in code.linked.handlers.iter().filter(|handler| handler.covers.start < handler.target) {
        let handlers = &mut blocks[ids[handler.covers.start] as usize].handlers;
        if !handlers.contains(ids.get(handler.target)?) {
            handlers.push(ids[handler.target]);
        }
    }
    Some((FlowGraph::new(blocks)?, ids))
}

fn name_of(callee: &MemberName) -> ArcStr {
    if callee.name == "<init>" || callee.name.starts_with("lambda$") {
        let class = callee.owner.rsplit('.').next().unwrap_or(simple_name(&callee.owner));
        return format!("{class}.{}", callee.name).into();
    }
    callee.name.clone()
}

fn label(test: &Test, action: &Action, index: usize, to: usize, code: &Body) -> ArcStr {
    match action {
        Action::Switch(..) if index == 0 => "default".into(),
        Action::Switch(_, cases) if test.has_plain_keys => {
            let keys: Vec<String> =
                cases.iter().filter(|case| case.1 == to).map(|case| case.0.to_string()).collect();
            format!("case {}", keys.join(", ")).into()
        }
        Action::Switch(..) => format!("to line {}", code.lines.get(to).unwrap_or(&0)).into(),
        _ => test.outcome(index).to_string().into(),
    }
}
