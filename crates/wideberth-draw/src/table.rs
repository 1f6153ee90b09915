//! A table for the terminal or a page.

use std::fmt::{self, Display};

use crate::text::{escape, printable};

/// Rows of text under a header. The first column is aligned left and the others right.
///
/// `Display` gives plain text in columns, without a final line break.
#[derive(Clone, Debug)]
pub struct TextTable {
    rows: Vec<Vec<String>>,
}

impl TextTable {
    /// A table with these column names.
    pub fn new(header: impl IntoIterator<Item = impl Display>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(header);
        table
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) {
        let cells = cells.into_iter().map(|cell| printable(&cell.to_string()).collect());
        self.rows.push(cells.collect());
    }

    /// The table in Markdown.
    pub fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            let cells: Vec<String> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
            format!("| {} |", cells.join(" | "))
        };
        let mut lines: Vec<String> = self.rows.iter().map(line).collect();
        lines.insert(1, format!("|{}", "---|".repeat(self.rows[0].len())));
        lines.join("\n")
    }

    pub(crate) fn html(&self) -> String {
        let mut html = String::from("<table>\n");
        for (index, row) in self.rows.iter().enumerate() {
            let tag = if index == 0 { "th" } else { "td" };
            html += if index == 0 { "<thead><tr>" } else { "<tr>" };
            html.extend(row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))));
            html += if index == 0 { "</tr></thead>\n" } else { "</tr>\n" };
        }
        html + "</table>"
    }
}

impl Display for TextTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        let line = |row: &Vec<String>| {
            let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                if column == 0 { format!("{cell:<width$}") } else { format!("  {cell:>width$}") }
            });
            padded.collect::<String>().trim_end().to_owned()
        };
        out.write_str(&self.rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_cells_stay_text() {
        let mut table = TextTable::new(["method", "µs"]);
        table.row(["<b>\u{1b}", "1,200"]);
        assert_eq!(table.to_string(), "method     µs\n<b>     1,200");
        assert_eq!(table.markdown(), "| method | µs |\n|---|---|\n| <b> | 1,200 |");
        assert!(table.html().contains("<td>&lt;b&gt;</td>"));
    }
}
