//! SOQL's `DISTANCE`.

use wavestep_apex_compiler::schema::Column;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::numbers::double_of;
use wavestep_apex_syntax::soql::Operand;
use wavestep_vm::Value;

use super::binds::{bound, member};
use crate::dml::query_exception;
use crate::storage::tables::Tables;

/// The Earth's mean radius in each unit, as `Location.getDistance` has it.
const RADII: [(&str, f64); 2] = [("mi", 3958.761), ("km", 6371.009)];

/// Where a distance is measured from, in degrees, and on a sphere of what radius.
#[derive(Clone, Copy, PartialEq)]
pub struct DistanceFrom {
    point: [f64; 2],
    radius: f64,
}

impl DistanceFrom {
    pub fn new(tables: &Tables, binds: Value, column: &Column, arguments: &[Operand]) -> Result<Self> {
        let heap = tables.call.heap();
        let degrees = |operand: &Operand| match operand {
            Operand::Literal(digits) => Ok(digits.parse().ok()),
            Operand::Bind(name) => bound(tables, binds, name).map(|value| double_of(value, heap)),
            _ => Ok(None),
        };
        let point = match arguments {
            [latitude, longitude, _] => [degrees(latitude)?, degrees(longitude)?],
            [Operand::Bind(name), _] => {
                let location = bound(tables, binds, name)?;
                ["latitude", "longitude"].map(|name| double_of(member(tables, location, name)?, heap))
            }
            _ => [None; 2],
        };
        let unit = if let Some(Operand::Text(unit)) = arguments.last() { unit } else { "" };
        match (point, RADII.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))) {
            _ if !column.is_compound() => Err(format!("{} is not a location", column.name)),
            (_, None) => Err(format!("Invalid distance unit: {unit}. Valid units: 'mi', 'km'")),
            ([Some(north), Some(east)], Some(&(_, radius))) if north.abs() <= 90.0 && east.abs() <= 180.0 => {
                Ok(Self { point: [north, east], radius })
            }
            _ => Err("DISTANCE needs a latitude from -90 to 90 and a longitude from -180 to 180".into()),
        }
        .map_err(|message| query_exception(tables.call, message))
    }

    /// Null for a row with no position.
    pub fn distance(self, tables: &mut Tables, row: Value, column: &Column) -> Result {
        let point = [
            tables.get(row, &column.part_name("Latitude"))?,
            tables.get(row, &column.part_name("Longitude"))?,
        ];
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
