//! CSV tables as people save them.
//!
//! ```
//! use wideberth_formats::table::{Names, Table};
//!
//! const LAYOUT: &[Names] = &[&["lat", "latitude"], &["lon", "longitude"]];
//! let table = Table::parse("Survey\n\nLongitude;Latitude\n16,45;47,75\n", &[LAYOUT])?;
//! let lat = table.columns()[0];
//! let row = table.rows().next().unwrap();
//! assert_eq!((row.line(), row.number(lat)?), (4, 47.75));
//! # Ok::<(), wideberth_formats::table::TableError>(())
//! ```

mod number;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use wideberth_core::one_line;

use wideberth_core::{Coord, Space};

use crate::position::{self, Axis};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 100;
/// Units that a heading may add in brackets without changing what its column means.
const PLAIN_UNITS: [&str; 8] = ["m", "s", "deg", "degrees", "", "sec", "utc", "wgs84"];

/// The names that a column goes by, the usual one first. Case, spaces and punctuation are ignored.
pub type Names = &'static [&'static str];

/// A table, or one of its rows, that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    /// The file holds no text.
    #[error("the table is empty")]
    Empty,
    /// No row names the columns that are needed.
    #[error("{missing}\nhint: the header must name the columns {expected}")]
    NoHeader {
        /// What the nearest row lacks.
        missing: String,
        /// The layouts that are accepted.
        expected: String,
    },
    /// One row is at fault.
    #[error("line {line}: {}", one_line(cause))]
    Row {
        /// The line of the file, from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}

/// A column of a [`Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(usize);

/// The rows below a header.
#[derive(Debug)]
pub struct Table {
    headings: Vec<String>,
    layout: usize,
    columns: Vec<Column>,
    /// The trimmed cells of all rows, end to end.
    text: String,
    /// Where each cell of `text` starts, and where the last one ends.
    bounds: Vec<usize>,
    rows: Vec<StoredRow>,
    uses_decimal_commas: OnceLock<bool>,
}

#[derive(Debug)]
struct StoredRow {
    line: usize,
    cells: Range<usize>,
    fault: Option<&'static str>,
}

impl Table {
    /// Reads `text` from the first row that names every column of one of `layouts`.
    pub fn parse(text: &str, layouts: &[&[Names]]) -> Result<Self, TableError> {
        let mut record = csv::StringRecord::new();
        let mut nearest: Option<(usize, String)> = None;
        let mut rest = text;
        let mut line = 1;
        for _ in 0..MAX_TITLE_ROWS {
            line += skip_line_ends(&mut rest);
            if rest.is_empty() {
                break;
            }
            let row = take_line(&mut rest);
            for separator in SEPARATORS {
                if !matches!(reader(row, separator).read_record(&mut record), Ok(true)) {
                    continue;
                }
                let headings: Vec<String> = record.iter().map(|cell| cell.trim().into()).collect();
                for (layout, wanted) in layouts.iter().enumerate() {
                    let found: Vec<_> = wanted.iter().map(|names| find(&headings, names)).collect();
                    if let Some(columns) = found.iter().copied().collect() {
                        let mut table = Self::with_header(headings, layout, columns, line)?;
                        table.read_rows(rest, separator, line)?;
                        return Ok(table);
                    }
                    let count = found.iter().flatten().count();
                    if count > nearest.as_ref().map_or(0, |(most, _)| *most) {
                        let lacks = wanted.iter().zip(&found).filter(|(_, at)| at.is_none());
                        let lacks = usual_names(lacks.map(|(names, _)| names));
                        nearest = Some((count, format!("line {line} has no column {lacks}")));
                    }
                }
            }
        }
        if text.trim().is_empty() {
            return Err(TableError::Empty);
        }
        let expected: Vec<_> = layouts.iter().map(|layout| usual_names(layout.iter())).collect();
        Err(TableError::NoHeader {
            missing: nearest.map_or_else(|| "the table has no header".into(), |(_, text)| text),
            expected: expected.join(" or "),
        })
    }

    fn with_header(
        headings: Vec<String>,
        layout: usize,
        columns: Vec<Column>,
        line: usize,
    ) -> Result<Self, TableError> {
        for heading in columns.iter().map(|column| &headings[column.0]) {
            if headings.iter().filter(|other| letters(other) == letters(heading)).count() > 1 {
                let cause = format!("two columns are called `{heading}`");
                return Err(TableError::Row { line, cause });
            }
        }
        let (text, rows, uses_decimal_commas) = Default::default();
        Ok(Self { headings, layout, columns, text, bounds: vec![0], rows, uses_decimal_commas })
    }

    fn read_rows(&mut self, body: &str, separator: u8, mut line: usize) -> Result<(), TableError> {
        self.text.reserve(body.len());
        let (mut records, mut record) = (reader(body, separator), csv::StringRecord::new());
        let mut rest = body;
        while matches!(records.read_record(&mut record), Ok(true)) {
            line += skip_line_ends(&mut rest);
            let (start, end) = (body.len() - rest.len(), records.position().byte() as usize);
            let raw = body.get(start..end).unwrap_or_default().trim_end_matches(['\r', '\n']);
            let breaks = count_line_ends(raw);
            // A stray quotation mark would swallow the rows below it.
            if breaks > 0
                && (raw.matches('"').count() % 2 == 1 || record.len() != self.headings.len())
            {
                return Err(TableError::Row {
                    line,
                    cause: "a quotation mark is not closed".into(),
                });
            }
            self.push_row(&record, line);
            line += breaks;
            rest = &rest[raw.len()..];
        }
        Ok(())
    }

    fn push_row(&mut self, record: &csv::StringRecord, line: usize) {
        let cells = || record.iter().map(str::trim);
        let is_comment = record[0].starts_with('#') && record.len() < self.headings.len();
        if is_comment || cells().all(str::is_empty) || cells().eq(&self.headings) {
            return;
        }
        let first = self.bounds.len() - 1;
        for cell in cells() {
            self.text.push_str(cell);
            self.bounds.push(self.text.len());
        }
        // Unquoted decimal commas shift every later cell, so none of them can be trusted.
        let fault = (record.len() > self.headings.len()
            && cells().skip(self.headings.len()).any(|cell| !cell.is_empty()))
        .then_some("the row has more cells than the header");
        self.rows.push(StoredRow { line, cells: first..first + record.len(), fault });
    }

    /// Which of the layouts the header matched.
    pub fn layout(&self) -> usize {
        self.layout
    }

    /// The columns of that layout, in the layout's order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// An optional column: the one with the earliest of `names`.
    pub fn find(&self, names: &[&str]) -> Option<Column> {
        find(&self.headings, names)
    }

    /// The headings of all columns but those `used`.
    pub fn unused(&self, used: &[Column]) -> Vec<&str> {
        let others = self.headings.iter().enumerate().filter(|it| !used.contains(&Column(it.0)));
        others.map(|it| it.1.as_str()).filter(|heading| !heading.is_empty()).collect()
    }

    /// The rows in file order, without empty rows, comments or repeats of the header.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + DoubleEndedIterator {
        self.rows.iter().map(|stored| Row { table: self, stored })
    }

    fn cell(&self, index: usize) -> &str {
        &self.text[self.bounds[index]..self.bounds[index + 1]]
    }

    fn uses_decimal_commas(&self) -> bool {
        let mut cells = (0..self.bounds.len() - 1).map(|index| self.cell(index));
        *self
            .uses_decimal_commas
            .get_or_init(|| self.text.contains(',') && cells.any(number::has_decimal_comma))
    }
}

/// One row of a [`Table`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    stored: &'a StoredRow,
}

impl<'a> Row<'a> {
    /// The line of the file on which the row starts, from 1.
    pub fn line(self) -> usize {
        self.stored.line
    }

    /// The cell's text, trimmed; empty where the row is too short.
    pub fn text(self, column: Column) -> &'a str {
        self.stored.cells.clone().nth(column.0).map_or("", |index| self.table.cell(index))
    }

    /// The cell as a finite number.
    pub fn number(self, column: Column) -> Result<f64, TableError> {
        self.optional_number(column)?.ok_or_else(|| self.error(column, "the cell is empty"))
    }

    /// The cell as a finite number, or `None` if it is empty.
    pub fn optional_number(self, column: Column) -> Result<Option<f64>, TableError> {
        if let Some(fault) = self.stored.fault {
            return Err(TableError::Row { line: self.line(), cause: fault.into() });
        }
        match self.text(column) {
            "" => Ok(None),
            text => number::parse(text, || self.table.uses_decimal_commas())
                .map(Some)
                .map_err(|cause| self.error(column, format_args!("`{text:.40}` {cause}"))),
        }
    }

    /// The position in two `columns`, as users type it. Degrees may come with minutes and seconds.
    pub fn position(self, space: Space, columns: [Column; 2]) -> Result<Coord, TableError> {
        let read = |column: Column, axis: Axis| {
            let is_angle = space == Space::Geographic && self.stored.fault.is_none();
            // Bare numbers with spaces between them may be digits in groups.
            let text = Some(self.text(column)).filter(|it| {
                is_angle && it.contains(|c: char| !c.is_ascii_digit() && !" .,-+".contains(c))
            });
            self.number(column)
                .or_else(|error| text.and_then(|it| position::angle(it, axis).ok()).ok_or(error))
        };
        let at = space.typed(read(columns[0], Axis::Latitude)?, read(columns[1], Axis::Longitude)?);
        if space.holds(at) {
            Ok(at)
        } else {
            Err(self.error(columns[0], "the position is out of range"))
        }
    }

    /// An error about a cell of this row that names its line and column.
    pub fn error(self, column: Column, cause: impl std::fmt::Display) -> TableError {
        let cause = format!("column {}: {cause}", self.table.headings[column.0]);
        TableError::Row { line: self.line(), cause }
    }
}

/// `text` as a cell that no spreadsheet takes for a formula. Numbers are left alone.
pub fn defuse(text: &str) -> Cow<'_, str> {
    let runs =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if runs && !text.parse().is_ok_and(f64::is_finite) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

fn find(headings: &[String], names: &[&str]) -> Option<Column> {
    let without_unit = |heading: &str| {
        let (name, unit) = heading.split_once(['(', '['])?;
        PLAIN_UNITS.contains(&letters(unit).as_str()).then(|| letters(name))
    };
    names.iter().map(|name| letters(name)).find_map(|name| {
        let is_it = |it: &String| letters(it) == name || without_unit(it).as_ref() == Some(&name);
        headings.iter().position(is_it).map(Column)
    })
}

fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn usual_names<'a>(columns: impl Iterator<Item = &'a Names>) -> String {
    columns.filter_map(|names| names.first().copied()).collect::<Vec<_>>().join(",")
}

/// Removes the first line from `rest`, leaving its line end.
fn take_line<'a>(rest: &mut &'a str) -> &'a str {
    let line;
    (line, *rest) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
    line
}

/// Removes the line ends that `rest` starts with, and counts them.
fn skip_line_ends(rest: &mut &str) -> usize {
    let ends;
    (ends, *rest) = rest.split_at(rest.len() - rest.trim_start_matches(['\r', '\n']).len());
    count_line_ends(ends)
}

fn count_line_ends(text: &str) -> usize {
    let count = |end: u8| text.bytes().filter(|&byte| byte == end).count();
    count(b'\n').max(count(b'\r'))
}
