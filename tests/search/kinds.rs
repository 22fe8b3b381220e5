//! A document of a known kind stays one, though the test looks only for one word.

use xmlmin::{Case, File, Reducer};

use super::languages::all_text;

/// All the text that is left of the files, without white space.
fn reduced(files: &[(&str, &str)], needed: &[&str]) -> String {
    let mut files = files.iter().map(|(name, text)| File::new(name, *text));
    let case = Case::new(files.next().unwrap());
    let case = files.fold(case, Case::with);
    let reduction =
        Reducer::new(case).run(&|case: &Case| needed.iter().all(|word| all_text(case).contains(word))).unwrap();
    all_text(&reduction.case).split_whitespace().collect()
}

#[test]
fn an_instruction_keeps_its_quotes() {
    let text = r#"<?packet begin="odd mark" id="Kq83"?><photo/>"#;
    assert_eq!(reduced(&[("a.xml", text)], &["begin=\"odd"]), r#"<?packetbegin="odd"?><photo/>"#);
}

#[test]
fn base64_stays_base64() {
    let text = format!("<a src='data:image/png;base64,{}QUFmark1QUFB{}'/>", "iVBORw0K".repeat(40), "Zm9v".repeat(50));
    assert_eq!(reduced(&[("a.xml", &text)], &["data:", "mark"]), "<asrc='data:image/png;base64,iVBOQUFmark1'/>");
}

#[test]
fn a_prefix_stays_while_an_unread_entity_may_use_it() {
    let text = r#"<!DOCTYPE a SYSTEM "a.dtd"><a xmlns:b="urn:b"><c/>&parts;</a>"#;
    assert!(reduced(&[("a.xml", text)], &["&parts;"]).contains(r#"xmlns:b="urn:b""#));
}

#[test]
fn a_cell_keeps_its_shared_string_under_a_new_number() {
    let main = "xmlns='http://schemas.openxmlformats.org/spreadsheetml/2006/main'";
    let cells: String = (0..6).map(|n| format!("<c r='A{n}' t='s'><v>{n}</v></c>")).collect();
    let strings: String = (0..6).map(|n| format!("<si id='s{n}'/>")).collect();
    let sheet = format!("<worksheet {main}><sheetData><row>{cells}</row></sheetData></worksheet>");
    let table = format!("<sst {main}>{strings}</sst>");
    let result = reduced(&[("sheet.xml", &sheet), ("strings.xml", &table)], &["r='A4' t='s'"]);
    assert!(result.contains("<v>0</v>") && result.matches("<si").count() == 1, "{result}");
}

#[test]
fn an_element_keeps_its_declaration_in_the_schema() {
    let schema = r#"<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="form"><complexType><sequence>
        <element name="date"/><element name="odd"/></sequence></complexType></element></schema>"#;
    let result = reduced(&[("a.xml", "<form><date/><odd/></form>"), ("a.xsd", schema)], &["<odd", "<schema"]);
    assert!(result.contains(r#"name="odd""#) && !result.contains("date"), "{result}");
}
