//! The steps of each distinct call stack. Calls of one function from one stack share a node.

use rustc_hash::FxHashMap;
use wavestep_model::FunctionId;

use crate::Counts;

/// A viewer cannot open more. The steps of a stack that finds no room count for its caller.
const MOST_NODES: usize = 1_000_000;

#[derive(Default)]
pub struct CallTree {
    pub nodes: Vec<Node>,
    by_caller: FxHashMap<(usize, FunctionId), usize>,
}

#[derive(Default)]
pub struct Node {
    /// None for a thread's root.
    pub function: Option<FunctionId>,
    pub steps: u64,
    pub children: Vec<usize>,
}

/// One thread's calls.
pub struct Stack {
    pub root: usize,
    steps: u64,
    frames: Vec<Frame>,
    /// How many frames each function has.
    running: FxHashMap<FunctionId, u32>,
}

struct Frame {
    function: FunctionId,
    node: usize,
    steps_before: u64,
}

impl CallTree {
    pub fn new_stack(&mut self) -> Stack {
        self.nodes.push(Node::default());
        Stack { root: self.nodes.len() - 1, steps: 0, frames: Vec::new(), running: FxHashMap::default() }
    }

    #[inline]
    pub fn step(&mut self, stack: &mut Stack) {
        stack.steps += 1;
        self.nodes[stack.node()].steps += 1;
    }

    pub fn call(&mut self, stack: &mut Stack, function: FunctionId) {
        let caller = stack.node();
        let new = self.nodes.len();
        let node = match self.by_caller.get(&(caller, function)) {
            Some(&node) => node,
            None if new >= MOST_NODES => caller,
            None => {
                self.nodes.push(Node { function: Some(function), ..Node::default() });
                self.nodes[caller].children.push(new);
                self.by_caller.insert((caller, function), new);
                new
            }
        };
        *stack.running.entry(function).or_default() += 1;
        stack.frames.push(Frame { function, node, steps_before: stack.steps });
    }
}

impl Stack {
    #[inline]
    fn node(&self) -> usize {
        self.frames.last().map_or(self.root, |frame| frame.node)
    }

    /// Ends the innermost call, if there is one. A function's outermost call adds to its total.
    pub fn leave(&mut self, counts: &mut [Counts]) -> bool {
        let Some(frame) = self.frames.pop() else { return false };
        let running = self.running.entry(frame.function).or_insert(1);
        *running -= 1;
        if *running == 0 {
            counts[frame.function.index()].total += self.steps - frame.steps_before;
        }
        true
    }
}
