//! Finds, among the products of a step, the one that answers to a product of its counterpart.

use std::mem::discriminant;

use wavestep_dataflow::StepInfo;
use wavestep_model::{ArcStr, Catalog, Value};

use super::inspector::{Inspector, Product, ProductKind};
use crate::Result;
use crate::diff::align::values_agree;

pub struct Counterpart {
    pub product: Product,
    /// Whether the two are a value that a report can call by one name.
    pub has_same_name: bool,
    /// None if that cannot be told, or if they went to different places.
    pub is_same: Option<bool>,
}

/// `product` is of `side`, and `other` is the other side's step.
pub fn counterpart(
    side: usize,
    product: &Product,
    other: &StepInfo,
    inspectors: &mut [Inspector; 2],
) -> Result<Option<Counterpart>> {
    let mut like = [Vec::new(), Vec::new()];
    for (index, (side, step)) in [(side, &product.step), (1 - side, other)].into_iter().enumerate() {
        let catalog = inspectors[side].flows().trace.catalog().clone();
        let mut products = inspectors[side].products(step)?;
        products.retain(|found| discriminant(&found.kind) == discriminant(&product.kind));
        like[index] = products.into_iter().map(|found| (name_of(&found, &catalog), found)).collect();
    }
    let [own, others] = like;
    let Some(index) = own.iter().position(|(_, found)| found.id() == product.id()) else { return Ok(None) };
    let name = &own[index].0;
    let repeats = own[..index].iter().filter(|(earlier, _)| earlier == name).count();
    let namesake = others.iter().filter(|(other, _)| other == name).nth(repeats);
    let renamed = others.get(index).filter(|_| others.len() == own.len());
    let Some((_, other)) = namesake.or(renamed) else { return Ok(None) };

    let is_variable = matches!(product.kind, ProductKind::Variable(_) | ProductKind::Argument(_));
    let is_value = is_variable || matches!(product.kind, ProductKind::Result | ProductKind::Cell);
    let is_known = product.value != Value::Unknown && other.value != Value::Unknown;
    let mut is_same = None;
    if is_known && (namesake.is_some() || is_variable) {
        let shown = inspectors[side].show(&product.value, product.moment)?;
        let other_shown = inspectors[1 - side].show(&other.value, other.moment)?;
        let is_object = |product: &Product| matches!(product.value, Value::Object(_));
        if !is_object(product) && !is_object(other) {
            is_same = Some(values_agree(&product.value, &other.value));
        } else if shown.surely_differs(&other_shown) {
            is_same = Some(false);
        } else if !shown.is_in_doubt() && !other_shown.is_in_doubt() {
            is_same = Some(true);
        }
    }
    Ok(Some(Counterpart { product: other.clone(), has_same_name: is_value && namesake.is_some(), is_same }))
}

fn name_of(product: &Product, catalog: &Catalog) -> ArcStr {
    match product.kind {
        ProductKind::Variable(variable) | ProductKind::Argument(variable) => {
            catalog[variable].name.as_str().into()
        }
        ProductKind::Result | ProductKind::Output | ProductKind::Throw => ArcStr::new(),
        _ => product.fact().map(|fact| fact.text.clone()).unwrap_or_default(),
    }
}
