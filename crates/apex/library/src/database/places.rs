//! Addresses and locations, which are put together from other fields when they are read, and `DISTANCE`.

use wavestep_apex_compiler::schema::{Column, ColumnKind};
use wavestep_apex_syntax::soql::Operand;
use wavestep_vm::Value;

use super::query::{Scope, member};
use super::tables::Tables;
use super::terms::malformed;
use crate::core::numbers::double_of;
use crate::native::Result;

/// The Earth's mean radius in each unit, as `Location.getDistance` has it.
const RADII: [(&str, f64); 2] = [("mi", 3958.761), ("km", 6371.009)];

/// An `Address` or a `Location`, or null if it has no parts.
pub fn place_value(tables: &mut Tables, row: Value, place: &Column) -> Result {
    let class = tables.call.class(if place.kind == ColumnKind::Address { "Address" } else { "Location" });
    let (model, mut made) = (tables.call.model, Value::NULL);
    for (slot, field) in model[class].slots.iter().enumerate() {
        let (initial, rest) = field.name.split_at(1);
        let value = tables.get(row, &place.part_name(&(initial.to_uppercase() + rest)))?;
        if value.is_null() {
            continue;
        }
        made = if made.is_null() { tables.call.new_instance(class) } else { made };
        let value = double_of(value, tables.call.heap()).map_or(value, Value::from);
        made.fields().into_iter().for_each(|fields| tables.call.context.set(fields, slot, value));
    }
    Ok(made)
}

/// Where a distance is measured from, in degrees, and on a sphere of what radius.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    point: [f64; 2],
    radius: f64,
}

impl Origin {
    pub fn new(tables: &Tables, scope: &Scope, place: &Column, arguments: &[Operand]) -> Result<Self> {
        let heap = tables.call.heap();
        let degrees = |operand: &Operand| match operand {
            Operand::Literal(digits) => Ok(digits.parse().ok()),
            Operand::Bind(name) => scope.bound(tables, name).map(|value| double_of(value, heap)),
            _ => Ok(None),
        };
        let point = match arguments {
            [latitude, longitude, _] => [degrees(latitude)?, degrees(longitude)?],
            [Operand::Bind(name), _] => {
                let location = scope.bound(tables, name)?;
                ["latitude", "longitude"].map(|name| double_of(member(tables, location, name)?, heap))
            }
            _ => [None; 2],
        };
        let unit = if let Some(Operand::Text(unit)) = arguments.last() { unit } else { "" };
        match (point, RADII.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))) {
            _ if !place.is_compound() => Err(format!("{} is not a location", place.name)),
            (_, None) => Err(format!("Invalid distance unit: {unit}. Valid units: 'mi', 'km'")),
            ([Some(north), Some(east)], Some(&(_, radius))) if north.abs() <= 90.0 && east.abs() <= 180.0 => {
                Ok(Self { point: [north, east], radius })
            }
            _ => Err("DISTANCE needs a latitude from -90 to 90 and a longitude from -180 to 180".into()),
        }
        .map_err(|message| malformed(tables, message))
    }

    /// Null for a row with no position.
    pub fn distance(self, tables: &mut Tables, row: Value, place: &Column) -> Result {
        let point =
            [tables.get(row, &place.part_name("Latitude"))?, tables.get(row, &place.part_name("Longitude"))?];
        let [Some(north), Some(east)] =
            point.map(|value| double_of(value, tables.call.heap()).map(f64::to_radians))
        else {
            return Ok(Value::NULL);
        };
        let [own_north, own_east] = self.point.map(f64::to_radians);
        let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
        let sum = haversine(north - own_north) + haversine(east - own_east) * north.cos() * own_north.cos();
        Ok((2.0 * sum.sqrt().min(1.0).asin() * self.radius).into())
    }
}
