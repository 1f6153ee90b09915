//! A table of flights.

use jiff::Timestamp;
use wideberth_core::schedule::parse_time;
use wideberth_core::{Coord, Space, one_line};
use wideberth_formats::table::{Names, Row, Table, TableError};

const GEOGRAPHIC: &[Names] = &[
    &["from_lat", "from_latitude", "start_lat"],
    &["from_lon", "from_longitude", "from_lng", "from_long", "start_lon"],
    &["to_lat", "to_latitude", "goal_lat", "end_lat"],
    &["to_lon", "to_longitude", "to_lng", "to_long", "goal_lon", "end_lon"],
];
const PLANAR: &[Names] = &[
    &["from_x", "start_x"],
    &["from_y", "start_y"],
    &["to_x", "goal_x", "end_x"],
    &["to_y", "goal_y", "end_y"],
];
const OPTIONAL: [Names; 4] = [
    &["id", "flight", "name"],
    &["depart", "departure"],
    &["height", "height_m"],
    &["vehicle", "aircraft"],
];

/// One flight to plan. What it leaves open is as the settings have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    /// Its start and its goal.
    pub query: [Coord; 2],
    /// When it leaves.
    pub depart: Option<Timestamp>,
    /// Its height.
    pub height_m: Option<f64>,
    /// The file of its vehicle's profile, which stands in for all the vehicle's settings.
    pub vehicle: Option<Box<str>>,
}

/// The rows of a table of flights.
#[derive(Clone, Debug)]
pub struct Orders {
    /// The order in each, or what is wrong with it.
    pub rows: Vec<Result<Order, TableError>>,
    /// The columns that are not used.
    pub warnings: Vec<String>,
    ids: Option<Vec<String>>,
}

impl Orders {
    /// Reads the CSV table in `text`.
    pub fn parse(text: &str, space: Space) -> Result<Self, TableError> {
        let table =
            Table::parse(text, &[if space == Space::Planar { PLANAR } else { GEOGRAPHIC }])?;
        let optional @ [id, depart, height, vehicle] = OPTIONAL.map(|names| table.find(names));
        let order = |row: Row| {
            let position =
                |first: usize| row.position(space, [0, 1].map(|it| table.columns()[first + it]));
            let filled = |column: Option<_>| column.filter(|&column| !row.text(column).is_empty());
            Ok(Order {
                query: [position(0)?, position(2)?],
                depart: filled(depart)
                    .map(|it| parse_time(row.text(it)).map_err(|cause| row.error(it, cause)))
                    .transpose()?,
                height_m: filled(height).map(|it| row.number(it)).transpose()?,
                vehicle: filled(vehicle).map(|it| row.text(it).into()),
            })
        };
        let used: Vec<_> =
            table.columns().iter().copied().chain(optional.into_iter().flatten()).collect();
        let unused = Some(table.unused(&used).join(", ")).filter(|names| !names.is_empty());
        Ok(Self {
            rows: table.rows().map(order).collect(),
            warnings: Vec::from_iter(
                unused
                    .map(|names| format!("these columns are not used: {:.400}", one_line(&names))),
            ),
            ids: id.map(|column| table.rows().map(|row| row.text(column).into()).collect()),
        })
    }

    /// Whether the table has a column of identifiers.
    pub fn has_ids(&self) -> bool {
        self.ids.is_some()
    }

    /// The identifier of `row`, or else its number.
    pub fn id(&self, row: usize) -> String {
        self.ids
            .as_ref()
            .map(|ids| ids[row].clone())
            .filter(|id| !id.is_empty())
            .unwrap_or_else(|| row.to_string())
    }

    /// Whether no row has settings of its own, so that [`Problem::batch`](crate::Problem::batch) serves.
    pub fn are_alike(&self) -> bool {
        self.rows
            .iter()
            .flatten()
            .all(|it| it.depart.is_none() && it.height_m.is_none() && it.vehicle.is_none())
    }
}
