//! Encodings, ill-formed XML, entity bombs and deep nesting.

use encoding_rs::{EUC_KR, Encoding, ISO_2022_JP, SHIFT_JIS, WINDOWS_1252};
use xmlmin::{Case, Error, Reducer};

use super::{case, holding, run};

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(bytes, part).is_some()
}

fn reduced(input: Vec<u8>, needle: &[u8]) -> Vec<u8> {
    let result = Reducer::new(case("a.xml", input)).run(&|case: &Case| contains(case.main().bytes(), needle));
    result.unwrap().case.main().bytes().to_vec()
}

#[test]
fn a_legacy_encoding_keeps_its_bytes_and_its_declaration() {
    for (encoding, word) in [(SHIFT_JIS, "表示"), (EUC_KR, "사용"), (WINDOWS_1252, "é€")] {
        let encode = |text: &str| Encoding::encode(encoding, text).0.into_owned();
        let head = format!("<?xml version='1.0' encoding='{}'?>", encoding.name());
        let input = encode(&format!("{head}\r\n<r><a>{word}</a>\r\n<b>one {word}! two</b></r>"));
        assert_eq!(reduced(input, &encode(&format!("{word}!"))), encode(&format!("{head}<b>{word}!</b>")));
    }
    let shifted =
        |text: &str| ISO_2022_JP.encode(&format!("<?xml version='1.0' encoding='ISO-2022-JP'?>{text}")).0.into_owned();
    assert_eq!(reduced(shifted("<r><a>七</a><b>次<c/></b></r>"), b"<c/>"), b"<c/>");
}

#[test]
fn the_name_of_an_encoding_is_never_shortened() {
    let input = b"<?xml version='1.0' encoding='latin1'?><a>\xE9</a>";
    let fails = |case: &Case| case.main().bytes().contains(&0xE9);
    let result = Reducer::new(case("a.xml", input)).thorough(true).run(&fails).unwrap();
    assert_eq!(result.case.main().bytes(), input);
}

#[test]
fn a_byte_order_mark_stays_with_its_encoding() {
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let input = wide("\u{FEFF}<?xml version='1.0' encoding='UTF-16'?><r><a/><b>x 𝄞 y</b></r>", unit);
        assert_eq!(reduced(input, &wide("𝄞", unit)), wide("\u{FEFF}<b>𝄞</b>", unit));
    }
    assert_eq!(reduced("\u{FEFF}<r><a/><needle/></r>".into(), b"<needle"), "\u{FEFF}<needle/>".as_bytes());
}

#[test]
fn a_wrong_or_missing_declaration_changes_nothing() {
    for head in [
        &b""[..],
        b"<?xml version='1.0' encoding='UTF-8'?>",
        b"<?xml version='1.0' encoding='UTF-16'?>",
        b"<?xml version='1.1' encoding='unheard-of'?>",
    ] {
        assert_eq!(reduced([head, b"<r><a>\xE9</a><b>x \xFF y</b></r>"].concat(), b"\xFF"), b"<b>\xFF</b>");
    }
}

#[test]
fn ill_formed_xml_is_cut_by_its_structure_and_then_by_token() {
    for (input, needle, result) in [
        ("<r><a>one</a><b x=1 y=needle z=3>two</b></r>", "y=needle", "<b y=needle></b>"),
        ("<r><a>one</a><b><c>needle</b><d></r>", "needle", "<c>needle"),
        ("<r><a/></r><r>one &needle two</r>", "&needle", "<r>&needle</r>"),
    ] {
        assert_eq!(run(Reducer::new(case("a.xml", input)), holding(&[needle])).0, result);
    }
}

#[test]
fn an_entity_bomb_is_not_expanded() {
    let levels: String =
        (1..40).map(|level| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level - 1).repeat(10))).collect();
    let input = format!("<!DOCTYPE r [<!ENTITY e0 'x'>{levels}]><r xmlns:p='&e39;'>&e39;<needle/></r>");
    assert_eq!(run(Reducer::new(case("a.xml", input)), holding(&["<needle"])).0, "<needle/>");
}

#[test]
fn deep_nesting_reduces_to_the_marked_element() {
    let input = format!("{}<needle></needle>{}", "<div>".repeat(10_000), "</div>".repeat(10_000));
    for (name, result) in [("a.xml", "<needle/>"), ("a.html", "<needle></needle>")] {
        assert_eq!(run(Reducer::new(case(name, &input)), holding(&["<needle"])).0, result);
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let error = Reducer::new(case("a.xml", "<a>".repeat(1_000_001))).run(&|_: &Case| true).unwrap_err();
    assert!(matches!(&error, Error::Invalid(text) if text.contains("limit of 1000000 levels")), "{error}");
}

#[test]
fn markers_can_be_turned_off() {
    let input = case("a.xml", "<a>\n<b>DDBEGIN</b>\n<c/>\n<b>DDEND</b>\n<needle/></a>");
    let reduced = |markers| run(Reducer::new(input.clone()).markers(markers), holding(&["<needle"])).0;
    assert_eq!(reduced(true), "<a>\n<b>DDBEGIN</b>\n<b>DDEND</b>\n<needle/></a>");
    assert_eq!(reduced(false), "<needle/>");
}
