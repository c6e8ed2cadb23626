//! What a compiler knows of a function before it runs: what its statements read and write, and how
//! control passes between them. It costs nothing per step, and any function may lack it.

use serde::{Deserialize, Serialize};

use crate::{Catalog, FunctionId, Owner, SiteId, VariableId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Structure {
    pub function: FunctionId,
    /// What tells it from others of its name in the recording's [`Code`](crate::Code), such as `(I)V`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub descriptor: String,
    /// In order, without the receiver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<VariableId>,
    /// The type of its result, which is empty if none is declared. None if it returns nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// The site that runs first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<SiteId>,
    /// In order of id. Nothing is known of a site that is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<SiteStructure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteStructure {
    pub site: SiteId,
    /// Its name, where it has one, as a flow's element does.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// Where its steps begin in its function's code, so that one can be run again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offsets: Vec<u32>,
    /// What it may read, besides what its operands do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Access>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Access>,
    /// The functions that it may call. They go by name, since a callee may be declared later or never.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<String>,
    /// The operands of its `&&`, `||` and `?:`, or its one test, in the order of the source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<ConditionOperand>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub successors: Vec<Successor>,
    /// Its control dependences: it runs when one of these is taken. With none, it runs in every call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decided_by: Vec<Branch>,
}

/// Something that a statement reads or writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Access {
    /// A local of its function, or a global.
    Variable(VariableId),
    /// A field, an element, or a global that is not declared yet, as an expression: `order.items[i]`.
    Path(String),
}

/// A part of a condition that is true or false, and holds no `&&` or `||`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConditionOperand {
    /// As an expression: `i < n`.
    pub text: String,
    /// What is read only if it runs.
    pub reads: Vec<Access>,
}

/// A way on from a statement: an edge of the control-flow graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Successor {
    /// None if it leaves the function.
    pub site: Option<SiteId>,
    /// When it is taken: `true`, `false`, `case 3`. Empty for the only way on.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
}

/// One of a site's successors, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub site: SiteId,
    pub successor: u32,
}

impl Structure {
    pub fn site(&self, site: SiteId) -> Option<&SiteStructure> {
        let index = self.sites.binary_search_by_key(&site, |known| known.site).ok()?;
        Some(&self.sites[index])
    }

    /// There is one for every branch of a structure in a catalog.
    pub fn successor(&self, branch: Branch) -> Option<&Successor> {
        self.site(branch.site)?.successors.get(branch.successor as usize)
    }

    /// What is wrong with it, if it names what its function does not have.
    pub(crate) fn fault(&self, catalog: &Catalog) -> Option<&'static str> {
        let local = Owner::Local(self.function);
        let owner = |id: VariableId| catalog.variables().get(id.index()).map(|variable| &variable.owner);
        let is_visible = |access: &Access| match access {
            Access::Variable(id) => {
                owner(*id).is_some_and(|own| *own == local || matches!(own, Owner::Global(_)))
            }
            Access::Path(_) => true,
        };
        let is_own = |site: SiteId| catalog.is_site_of(site, self.function);
        if !self.parameters.iter().all(|&id| owner(id) == Some(&local)) {
            return Some("a parameter is no variable of its function");
        }
        if !self.entry.is_none_or(is_own) {
            return Some("a function's entry is no site of its own");
        }
        if !self.sites.is_sorted_by(|a, b| a.site < b.site) {
            return Some("a structure's sites are out of order");
        }
        for known in &self.sites {
            if !is_own(known.site) || !known.successors.iter().all(|next| next.site.is_none_or(is_own)) {
                return Some("a structure names no site of its function");
            }
            let of_operands = known.operands.iter().flat_map(|operand| &operand.reads);
            if !known.reads.iter().chain(&known.writes).chain(of_operands).all(is_visible) {
                return Some("a site reads or writes a variable that it cannot see");
            }
            if known.decided_by.iter().any(|&branch| self.successor(branch).is_none()) {
                return Some("a site is decided by no branch of its function");
            }
        }
        None
    }
}
