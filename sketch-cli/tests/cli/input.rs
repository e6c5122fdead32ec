use crate::{Desk, numbers_from};
use std::fs::File;

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let clean = Desk::with("in", "1.5\n-2.25\n30\n4.5\n").json("cdf in");
    for (text, column) in [
        ("\u{feff}t,temp\r\n1,1.5\r\n2,-2.25\r\n3,30\r\n4,4.5", " --column temp"),
        ("t;Temp\n1;1,5\n2;-2,25\n3;30\n4;4,5\n", " --column TEMP"),
        ("t\ttemp\n1\t1.5\n\n2\t-2.25\n\t\n3\t30\n4\t4.5\n", " --column temp"),
        ("Log 7\n\nt, temp\n1, \"1.5\"\n2, -2.25 \n3,30\n4,\"4.5\"\n", " --column 2"),
        ("1,1.5\n2,-2.25\n3,30\n4,4.5\n", " --column 2"),
        ("temp\n1,5\n-2,25\n30\n4,5\n", ""),
        ("1.5\r-2.25\r30\r4.5\r", ""),
    ] {
        assert_eq!(Desk::with("in", text).json(&format!("cdf in{column}")), clean, "{text:?}");
    }
    let utf16 = "\u{feff}1.5\n-2.25\n30\n4.5\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(Desk::with("in", utf16.collect::<Vec<u8>>()).json("cdf in"), clean);
}

#[test]
fn standard_input_reads_as_a_file_does() {
    let desk = Desk::with("in", numbers_from(0));
    let piped = desk.command("cdf").stdin(File::open(desk.0.path().join("in")).unwrap()).output();
    assert_eq!(piped.unwrap().stdout, desk.run("cdf in").as_bytes());
}

#[test]
fn skipped_cells_are_counted() {
    let desk = Desk::with("in", "t,v\n1,5\n2,\n3,NaN\n4,6\n");
    let (out, remark) = desk.output("cdf in --column v", true);
    assert!(out.contains("count     2") && remark.contains("Skipped 2 empty or NaN"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (text, options, cause) in [
        ("1\n2\n\noops\n", "", "line 4"),
        ("1\n16777217\n", "", "--sample"),
        ("1\n70000\n", " --sample u16", "--sample"),
        ("1\n1.5\n", " --sample u16", "line 2"),
        ("a,b\n1,2\n", "", "2  b"),
        ("a,b\n1,2\n", " --column c", "no column is named"),
        ("a,b\n1,2\n", " --column 0", "count from 1"),
        ("a\tb\n1\t1,234\n", " --column b", "ambiguous"),
        ("a,b\nx,1\ny,2\nTotal,3\n", " --column b", "line 4 looks like a total"),
        ("", "", "no numbers"),
        ("1\n", " --bytes 16777217", "16 MiB"),
        (&"1".repeat((1 << 20) + 1), "", "1 MiB"),
    ] {
        Desk::with("in", text).refuses(&format!("cdf in{options}"), cause);
    }
    Desk::new().refuses("cdf absent", "absent");
}

#[test]
fn items_are_lines_cells_or_words() {
    let desk = Desk::with("lines", "to be\r\nor not\nto be\n\n");
    desk.write("table", "id,who\n1,ann\n2,\"ann\"\n3,bo\n4,cy\n");
    assert_eq!(desk.json("distinct lines")["estimate"], 2);
    assert_eq!(desk.json("distinct lines --words")["estimate"], 4);
    assert_eq!(desk.json("distinct table --column WHO")["estimate"], 3);
    assert_eq!(desk.json("distinct table --column 2")["estimate"], 3);
}

#[test]
fn decimal_commas_give_the_same_counter() {
    let rows: String = (0..2000).map(|i| format!("{i},{i}.5\n")).collect();
    let desk = Desk::with("points", &rows);
    desk.write("commas", rows.replace(',', ";").replace('.', ","));
    // With no repeats, cvm's estimate does not depend on what the items are.
    for kind in ["cvm", "exaloglog"] {
        let count = |name| desk.json(&format!("distinct {name} --column 2 --kind {kind}"));
        assert_eq!(count("commas"), count("points"));
    }
}
