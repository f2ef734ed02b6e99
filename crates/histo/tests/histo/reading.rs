use histo::{Column, CsvOptions, DecimalMark, read_column, read_numbers};

fn numbers(text: &str) -> Result<String, String> {
    let mut found = Vec::new();
    let read = read_numbers(text.as_bytes(), |number| found.push(number.to_string()));
    read.map(|()| found.join(" ")).map_err(|error| error.to_string())
}

fn sizes(text: &str) -> Result<String, String> {
    sizes_with(text, &CsvOptions::new())
}

fn sizes_with(text: &str, options: &CsvOptions) -> Result<String, String> {
    let (mut found, column) = (Vec::new(), Column::Named("size".into()));
    let read =
        read_column(text.as_bytes(), &column, |number| found.push(number.to_string()), options);
    read.map(|empty| format!("{} and {empty} empty", found.join(" "))).map_err(|e| e.to_string())
}

#[test]
fn numbers_read_the_same_however_they_were_saved() {
    for text in ["1\n-2.5\ninf\n", "\u{feff}1\r\n\r\n-2.50\r\nInfinity", " +1.0\t-25e-1 INF "] {
        assert_eq!(numbers(text).unwrap(), "1 -2.5 inf");
    }
}

#[test]
fn a_number_can_straddle_two_reads() {
    let text = vec!["123456"; 400_000].join(" ");
    assert!(numbers(&text).unwrap() == text);
}

#[test]
fn columns_read_the_same_however_they_were_saved() {
    for text in [
        "path,size\ra,7\rc,\rd,8\r",
        "path,size\n\"a,\nb\",7\nc,\nd,8\n",
        "\u{feff}\r\nSize;path\r\n7;a,b\r\n;c\r\n;\r\n 8 ;d",
        "\u{feff}\"size\"\tpath\n\"7\"\ta\n\n\tc\n8\td\n",
    ] {
        assert_eq!(sizes(text).unwrap(), "7 8 and 1 empty", "{text}");
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    let expected = "line 3: \"1,234\" is not a number (write 1234.5, with no comma)";
    assert_eq!(numbers("1\n\n1,234\n").unwrap_err(), expected);
    assert_eq!(sizes("path,size\na,1,5\n").unwrap_err(), "line 2: it has 3 columns, not 2");
    let expected = "line 4: it is the total of the other rows; remove it";
    assert_eq!(sizes("path,size\na,1\nb,2\nTotal,3\n\n").unwrap_err(), expected);
    assert_eq!(sizes("path,size\na,1\nb,2\ntotal,4\n").unwrap(), "1 2 4 and 0 empty");
    assert_eq!(sizes("Size,SIZE\n").unwrap_err(), "line 1: two columns are called size");
    assert_eq!(
        sizes("a,b\n").unwrap_err(),
        "line 1: no column is called size in the header \"a,b\""
    );
}

/// A file with a row for each of the cells, which have bars between them.
fn file_of(cells: &str, delimiter: char) -> String {
    let rows = cells.split('|').map(|cell| format!("a{delimiter}\"{cell}\"\n"));
    format!("path{delimiter}size\n{}", String::from_iter(rows))
}

#[test]
fn any_cell_of_a_column_can_show_its_decimal_mark() {
    for (cells, expected) in [
        ("7|3.000|8|0,5|-1.234,5|2,500", "7 3000 8 0.5 -1234.5 2.5"),
        ("3.000|1.234.567", "3000 1234567"),
        ("3.000|3,000|0.125|1,234.5", "3 3000 0.125 1234.5"),
        ("3.000|1234.567", "3 1234.567"),
        ("1\u{a0}234|1'234,5|1,5E3|inf", "1234 1234.5 1500 inf"),
        ("9.007.199.254.740.993", "9007199254740993"),
    ] {
        assert_eq!(sizes(&file_of(cells, ';')).unwrap(), format!("{expected} and 0 empty"));
    }
    assert_eq!(sizes(&file_of("3.000|3,000", ',')).unwrap(), "3 3000 and 0 empty");
    assert_eq!(sizes(&file_of("0,5|3.000", '\t')).unwrap(), "0.5 3000 and 0 empty");
}

#[test]
fn a_decimal_mark_is_never_guessed() {
    let refusal = |cells, delimiter| sizes(&file_of(cells, delimiter)).unwrap_err();
    let expected = "line 3: \"3.000\" is 3 with a decimal point and 3000 with a decimal comma, \
                    and no cell near it shows which";
    assert_eq!(refusal("7|3.000|8", ';'), expected);
    assert!(refusal("3,000", ',').contains("is 3000 with a decimal point and 3 with"));
    let expected = "line 3: \"0.5\" does not fit a column with a decimal comma";
    assert_eq!(refusal("0,5|0.5", ';'), expected);
    assert!(refusal("3.000|0,5", '\t').contains("does not fit a column with a decimal point"));
    for cell in ["1.23.456", "01.03.2026", "1,2,3", "--1", "1 2"] {
        assert_eq!(refusal(cell, ';'), format!("line 2: \"{cell}\" is not a number"));
    }
    for (mark, expected) in [(DecimalMark::Point, "3"), (DecimalMark::Comma, "3000")] {
        let found = sizes_with(&file_of("3.000", ';'), &CsvOptions::new().with_decimal_mark(mark));
        assert_eq!(found.unwrap(), format!("{expected} and 0 empty"));
    }
}
