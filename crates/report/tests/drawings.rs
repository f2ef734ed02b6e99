//! Charts, metrics and pages, in which any name must stay text.
#![cfg(test)]

use proptest::prelude::*;
use quick_xml::events::Event;
use report::{Bars, Card, Chart, Heatmap, Metrics, Page, Shade, Table, Treemap, Unit, Value};

fn bars(unit: Unit, rows: impl IntoIterator<Item = (String, f64)>) -> Bars {
    let mut bars = Bars::new(unit, ["Size"]);
    rows.into_iter().for_each(|(label, number)| bars.push(label, [number]));
    bars
}

fn numbered(count: u32) -> Bars {
    bars(Unit::Count, (1..=count).map(|number| (format!("bar {number}"), number.into())))
}

/// The name of each element of a well-formed document.
fn elements(xml: &str) -> Vec<String> {
    let (mut reader, mut names) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => names.push(format!("{:?}", tag.name())),
            Event::Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn every_row_has_its_label_and_columns_have_those_that_fit() {
    let labels = |chart| report::svg(&[chart]).matches(">bar ").count();
    // A row's label is also in its tip.
    assert_eq!(labels(Chart::rows("", numbered(3))), 2 * 3);
    assert_eq!(labels(Chart::rows("", numbered(300))), 2 * 300);
    assert_eq!(labels(Chart::columns("", numbered(3))), 3 + 3);
    assert!((300 + 10..300 + 20).contains(&labels(Chart::columns("", numbered(300)))));
}

#[test]
fn a_chart_says_what_it_leaves_out() {
    let chart = Chart::rows("", numbered(1200));
    assert!(chart.gnuplot("a").script.contains("The first 500 of 1,200."));
    assert!(report::svg(&[chart]).contains(">The first 500 of 1,200.<"));
    assert!(report::svg(&[Chart::rows("", numbered(0))]).contains("Nothing to show."));
}

#[test]
fn axes_have_round_steps_in_their_unit() {
    let picture =
        |unit, number| report::svg(&[Chart::rows("", bars(unit, [(String::new(), number)]))]);
    assert!(picture(Unit::Bytes, 3.3 * 1024.0 * 1024.0).contains(">2.5 MiB<"));
    assert!(picture(Unit::Count, 9e6).contains(">2M<"));
    assert!(picture(Unit::Percent, 3.0).contains(">100%<"));
    assert!(picture(Unit::Growth, -2048.0).contains(">-2.0 KiB<"));
    assert!(!picture(Unit::Count, 2.0).contains(">0.5<"));
}

#[test]
fn metrics_add_up_and_buckets_accumulate() {
    let mut metrics = Metrics::new();
    for _ in 0..2 {
        metrics.histogram(
            ("size", "Sizes."),
            &[("user", "a\\\n\u{1b}")],
            [("1", 2), ("+Inf", 3)],
            40,
        );
    }
    metrics.add_label("cluster", "north").unwrap();
    let labels = r#"cluster="north",user="a\\\n\\u{1b}""#;
    let expected = format!(
        "# HELP size Sizes.\n# TYPE size histogram\nsize_bucket{{{labels},le=\"1\"}} 4\n\
         size_bucket{{{labels},le=\"+Inf\"}} 10\nsize_count{{{labels}}} 10\nsize_sum{{{labels}}} 80\n"
    );
    assert_eq!(metrics.to_string(), expected);
    for taken_or_malformed in ["user", "cluster", "le", "a-b", "__name__", ""] {
        assert!(metrics.add_label(taken_or_malformed, "x").is_err());
    }
}

#[test]
fn a_page_stays_small_whatever_it_is_given() {
    let (name, mut table) = ("<".repeat(300), Table::new(["name"]));
    let mut map = Treemap::new("/", 0, 0);
    for _ in 0..4000 {
        table.push([name.as_str().into()]);
        map.add(Treemap::TOP, &name, 1, 1);
    }
    let mut page = Page::new("", "");
    page.add_section("", [Card::new("").with_treemap(&map).with_table(&table)]);
    let html = page.html();
    assert!(html.len() < 2_400_000 && html.contains("The first 200 of 4,000 rows."));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn no_name_or_number_changes_the_structure(
        name in "[<>&'\"`\\\\@#;/a\u{0}\n\t\u{1b}\u{ffff}日]{1,9}",
        number in any::<f64>().prop_filter("is drawn", |number| *number != 0.0 && number.is_finite()),
    ) {
        let written = |name: &str| {
            let mut cells = Heatmap::new([name], [(Shade::Bad, name)]);
            cells.push(name, [(Shade::Bad, "1".to_owned())]);
            let bars = || bars(Unit::Growth, [(name.to_owned(), number)]);
            let charts = [Chart::rows(name, bars()), Chart::columns(name, bars()), Chart::heatmap(name, cells)];
            let (mut page, mut table) = (Page::new(name, name), Table::new([name]));
            table.push([Value::from(name)]);
            let card = Card::new(name).with_note(name).with_treemap(&Treemap::new(name, 1, 1));
            page.add_section(name, [card.with_table(&table)]);
            let plots = charts.clone().map(|chart| chart.with_subtitle(name).gnuplot("plot"));
            (report::svg(&charts), page.html(), plots)
        };
        let ((svg, html, plots), (plain_svg, plain_html, plain_plots)) = (written(&name), written("a"));
        let kinds = |svg: &str| elements(svg).into_iter().collect::<std::collections::BTreeSet<_>>();
        prop_assert_eq!(kinds(&svg), kinds(&plain_svg));
        let is_forbidden = |next: char| (next.is_control() && next != '\n') || next == '\u{ffff}';
        prop_assert!(!svg.contains(is_forbidden) && !svg.contains("NaN") && !svg.contains("inf"));
        prop_assert_eq!(html.matches('<').count(), plain_html.matches('<').count());
        for (plot, plain) in plots.iter().zip(&plain_plots) {
            let outside_quotes = |script: &str| script.split('\'').step_by(2).collect::<String>();
            prop_assert_eq!(outside_quotes(&plot.script), outside_quotes(&plain.script));
            let separators = |data: &str| data.replace(|next| !"\t\n\"".contains(next), "");
            prop_assert_eq!(separators(&plot.data), separators(&plain.data));
        }
    }
}
