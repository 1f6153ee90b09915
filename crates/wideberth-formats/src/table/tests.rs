use super::*;

const XY: &[Names] = &[&["from_x", "x"], &["from_y", "y"]];

fn read(text: &str) -> Vec<Result<(f64, f64), String>> {
    let table = Table::parse(text, &[XY]).unwrap();
    let &[x, y] = table.columns() else { unreachable!() };
    let pair = |row: Row| Ok((row.number(x)?, row.number(y)?));
    table.rows().map(|row| pair(row).map_err(|error: TableError| error.to_string())).collect()
}

#[test]
fn saved_and_typed_forms_read_alike() {
    for text in [
        "from_x,from_y\n1.5,-2\n1234,4.25",
        "Export of \"today\n\nFrom Y;FROM-X\r\n-2;1,5\r\n;\r\n\r\n4,25;1234\r\n",
        "x (m)\ty [m]\tnote\r1.5\t−2\t\"two\rlines\"\r1234\t4.25\t\r",
        "sep=,\nx,y,\n\"1,5\",-2,\n# checked\nx,y,\n1234,\"4,25\",\n",
        "x,y\n 1.5 , -2e0 \n1234,+4.25\n",
    ] {
        assert_eq!(read(text), [Ok((1.5, -2.0)), Ok((1234.0, 4.25))], "{text}");
    }
}

#[test]
fn a_bad_row_costs_only_itself() {
    let rows = read("x,y\r\n1,nan\r\n\r\n1,5,2,5\r\n3\r\n6,7\r\nTotal,8\r\n");
    let expected = [
        Err("line 2: column y: `nan` is not a finite number without thousands separators"),
        Err("line 4: the row has more cells than the header"),
        Err("line 5: column y: the cell is empty"),
        Ok((6.0, 7.0)),
        Err("line 7: column x: `Total` is not a finite number without thousands separators"),
    ];
    assert_eq!(rows, expected.map(|row| row.map_err(String::from)));
}

#[test]
fn a_stray_quote_does_not_swallow_rows_in_silence() {
    for text in ["x,y\n0,0\n\"1,2\n3,4\n", "x,y\n0,0\n1,\"2\n3,4\n"] {
        let error = Table::parse(text, &[XY]).unwrap_err();
        assert_eq!(error.to_string(), "line 3: a quotation mark is not closed");
    }
}

#[test]
fn thousands_or_decimals_are_settled_by_other_cells_or_refused() {
    assert_eq!(read("x;y\n1,234;0,5"), [Ok((1.234, 0.5))]);
    assert_eq!(read("x;y\n−1.234;5"), [Ok((-1.234, 5.0))]);
    assert_eq!(read("x;y\n1.234;5"), [Ok((1.234, 5.0))]);
    assert!(read("x;y\n1.234,5;2")[0].as_ref().unwrap_err().contains("thousands separators"));
    for text in ["x;y\n1,234;5", "x;y\n1.234;0,5"] {
        assert!(read(text)[0].as_ref().unwrap_err().contains("decimals or thousands"), "{text}");
    }
}

#[test]
fn a_bad_header_is_explained() {
    let error = |text| Table::parse(text, &[XY]).unwrap_err().to_string();
    assert_eq!(error(" \n"), "the table is empty");
    assert!(error("title\nx,y (ft)\n1,2").starts_with("line 2 has no column from_y\nhint:"));
    assert!(error("1,2").starts_with("the table has no header"));
    assert_eq!(error("x,y,X\n"), "line 1: two columns are called `x`");
}

#[test]
fn formulas_are_defused_and_numbers_kept() {
    let cells = ["=1+1", " @A1", "-2+3", "-2.5", "heli"].map(defuse);
    assert_eq!(cells, ["'=1+1", "' @A1", "'-2+3", "-2.5", "heli"]);
}
