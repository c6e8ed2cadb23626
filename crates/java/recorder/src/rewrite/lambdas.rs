//! Finds the lambdas and method references that a class makes, and has the agent tell which class each one gets.

use wavestep_classfile::Kind::{Int, Reference};
use wavestep_classfile::{Bootstrap, Class, Constant, Error};
use wavestep_java_evaluator::stored::StoredLambda;

use super::call_hook;
use super::method::{Piece, Rewriter};
use crate::hold::Lambda;

pub const LAMBDA_FACTORY: &str = "java/lang/invoke/LambdaMetafactory";

pub fn bootstrap_of<'a>(class: &Class, site: u16, all: &'a [Bootstrap]) -> Result<&'a Bootstrap, Error> {
    let found = match *class.pool.get(site)? {
        Constant::CallSite { bootstrap, .. } => all.get(usize::from(bootstrap)),
        _ => None,
    };
    found.ok_or(Error::Malformed("an invokedynamic has no bootstrap method"))
}

/// The handle of the method that is a lambda's body, if this constant is an `invokedynamic` that makes one.
fn body_of(class: &Class, site: u16, bootstraps: &[Bootstrap]) -> Option<u16> {
    let bootstrap = bootstrap_of(class, site, bootstraps).ok()?;
    if class.pool.handle(bootstrap.method).ok()?.owner != LAMBDA_FACTORY {
        return None;
    }
    bootstrap.arguments.get(1).copied()
}

pub fn all_in(class: &Class, bootstraps: &[Bootstrap]) -> Vec<Lambda> {
    let lambda_at = |site: u16| {
        let body = class.pool.handle(body_of(class, site, bootstraps)?).ok()?;
        Some(Lambda { name: class.pool.member(site).ok()?.name.into(), body: body.into() })
    };
    (0..=u16::MAX).take_while(|&index| class.pool.get(index).is_ok()).filter_map(lambda_at).collect()
}

impl Rewriter<'_, '_> {
    /// For the `invokedynamic` at this index, which names this constant.
    pub fn report_lambda(&mut self, index: usize, site: u16) -> Result<(), Error> {
        let Some(handle) = body_of(self.class, site, &self.context.bootstraps) else { return Ok(()) };
        let &Constant::MethodHandle { kind, .. } = self.class.pool.get(handle)? else { return Ok(()) };
        let made = self.class.pool.member(site)?;
        let body = self.class.pool.handle(handle)?;
        let lambdas = &mut self.context.symbols.lambdas;
        lambdas.push(StoredLambda {
            method: made.name.into(),
            factory: made.descriptor.into(),
            kind,
            owner: body.owner.into(),
            name: body.name.into(),
            descriptor: body.descriptor.into(),
        });
        let number = lambdas.len() as i32 - 1;
        call_hook(
            self.at(Piece::After(index)).dup(Reference).int(number)?,
            "Lambdas.made",
            &[Reference, Int],
            "V",
        )
    }
}
