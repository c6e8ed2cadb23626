//! Puts the operands of `&&` and `||` back together, from the way that their tests jump.
//! A condition's text is made from its operands, so it says what ran even where the source says it otherwise.

use wavestep_dataflow::{BlockId, FlowGraph};
use wavestep_expressions::lexer::{TokenKind, tokens};

use super::operands;

#[derive(Clone, Debug)]
pub struct Condition {
    /// In the order in which they run.
    pub tests: Vec<BlockId>,
    /// The text of each test.
    pub operands: Vec<String>,
    /// Its tests, and the blocks between them.
    pub blocks: Vec<BlockId>,
    /// Where control goes if it is true, and if it is false.
    pub targets: [Option<BlockId>; 2],
    pub text: String,
    formula: Formula,
}

#[derive(Clone, Debug)]
enum Formula {
    /// It holds if this test gives this value.
    Operand(BlockId, bool),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

/// A longer chain of operands is several conditions.
const MOST_OPERANDS: usize = 64;

/// The conditions among one statement's blocks. `source` is its text, which decides between a condition and its opposite.
pub fn find(
    blocks: &[BlockId],
    source: &str,
    graph: &FlowGraph,
    predecessors: &[Vec<BlockId>],
) -> Vec<Condition> {
    let mut conditions: Vec<Condition> =
        blocks.iter().filter_map(|&block| Condition::single(block, graph)).collect();
    let mut index = 0;
    while index < conditions.len() {
        match joined(index, &conditions, blocks, graph, predecessors) {
            Some((both, second)) => {
                conditions[index] = both;
                conditions.remove(second);
                index = 0;
            }
            None => index += 1,
        }
    }
    if let [only] = &mut conditions[..]
        && let Some(written) = operands::as_written(&only.operands, source)
    {
        only.operands = written;
    }
    conditions.into_iter().map(|condition| condition.worded_as(source)).collect()
}

/// A condition together with one that only it leads to, and that shares its other target. Also the index of that one.
fn joined(
    index: usize,
    conditions: &[Condition],
    statement: &[BlockId],
    graph: &FlowGraph,
    predecessors: &[Vec<BlockId>],
) -> Option<(Condition, usize)> {
    [conditions[index].clone(), conditions[index].opposite()].into_iter().find_map(|mut first| {
        let mut next = first.targets[0]?;
        loop {
            let is_only_way = predecessors[next as usize].iter().all(|block| first.blocks.contains(block));
            if next == 0 || !is_only_way || !statement.contains(&next) || first.blocks.contains(&next) {
                return None;
            }
            match (&graph.block(next).test, &graph.block(next).edges[..]) {
                (None, [only]) => {
                    first.blocks.push(next);
                    next = only.to?;
                }
                _ => break,
            }
        }
        let other = conditions.iter().position(|condition| condition.tests[0] == next)?;
        let ways = [conditions[other].clone(), conditions[other].opposite()];
        let second = ways.into_iter().find(|second| second.targets[1] == first.targets[1])?;
        if first.tests.len() + second.tests.len() > MOST_OPERANDS {
            return None;
        }
        first.tests.extend(second.tests);
        first.operands.extend(second.operands);
        first.blocks.extend(second.blocks);
        let formula = Formula::All(vec![first.formula, second.formula]);
        Some((Condition { targets: second.targets, formula, ..first }, other))
    })
}

impl Condition {
    /// None unless the block ends in a test that is true or false.
    fn single(block: BlockId, graph: &FlowGraph) -> Option<Self> {
        let edges = &graph.block(block).edges;
        let target = |label: &str| edges.iter().find(|edge| edge.label == label).map(|edge| edge.to);
        let targets = [target("true")?, target("false")?];
        (edges.len() == 2 && targets[0] != targets[1]).then(|| Self {
            tests: vec![block],
            operands: vec![operand_text(block, graph)],
            blocks: vec![block],
            targets,
            text: String::new(),
            formula: Formula::Operand(block, true),
        })
    }

    fn opposite(&self) -> Self {
        Self { targets: [self.targets[1], self.targets[0]], formula: self.formula.opposite(), ..self.clone() }
    }

    /// Itself or its opposite, in the wording that the source has, or else in that with the fewest negations.
    fn worded_as(self, source: &str) -> Self {
        let squeezed = |text: &str| text.replace([' ', '\t', '(', ')'], "");
        let source = squeezed(source);
        let mut wordings = Vec::new();
        for condition in [self.clone(), self.opposite()] {
            wordings.push(Self { text: condition.formula.text(&self), ..condition.clone() });
            if self.tests.len() > 1 {
                wordings.push(Self {
                    text: format!("!({})", condition.formula.opposite().text(&self)),
                    ..condition
                });
            }
        }
        let written = wordings.iter().filter(|wording| source.contains(&squeezed(&wording.text)));
        let plainest =
            wordings.iter().min_by_key(|wording| wording.text.replace("!=", "").matches('!').count());
        written.max_by_key(|wording| squeezed(&wording.text).len()).or(plainest).cloned().unwrap_or(self)
    }
}

pub fn operand_text(test: BlockId, graph: &FlowGraph) -> String {
    graph.block(test).test.as_deref().unwrap_or_default().into()
}

/// Whether it has one of these characters outside all brackets.
fn has_bare(text: &str, wanted: &str) -> bool {
    let mut depth = 0;
    tokens(text).any(|token| {
        depth += token.nesting();
        depth == 0 && matches!(token.kind, TokenKind::Other(c) if wanted.contains(c))
    })
}

impl Formula {
    fn opposite(&self) -> Self {
        match self {
            Self::Operand(test, value) => Self::Operand(*test, !value),
            Self::All(parts) => Self::Any(parts.iter().map(Self::opposite).collect()),
            Self::Any(parts) => Self::All(parts.iter().map(Self::opposite).collect()),
        }
    }

    fn text(&self, condition: &Condition) -> String {
        let operand = |test: &BlockId| {
            let own = condition.tests.iter().zip(&condition.operands).find(|(other, _)| *other == test);
            own.map(|(_, text)| text.clone()).unwrap_or_default()
        };
        let joined = |parts: &[Self], operator: &str, looser: &str| {
            let texts = parts.iter().map(|part| part.text(condition));
            let bracketed =
                texts.map(|text| if has_bare(&text, looser) { format!("({text})") } else { text });
            bracketed.collect::<Vec<_>>().join(operator)
        };
        match self {
            Self::Operand(test, true) => operand(test),
            Self::Operand(test, false) => {
                let text = operand(test);
                if has_bare(&text, " <>=&|^?") {
                    return format!("!({text})");
                }
                text.strip_prefix('!').map_or_else(|| format!("!{text}"), String::from)
            }
            Self::All(parts) => joined(parts, " && ", "|?"),
            Self::Any(parts) => joined(parts, " || ", "?"),
        }
    }
}
