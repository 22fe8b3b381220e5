use super::*;
use crate::document::{Care, Document, ParseOptions};
use crate::edit::Op;
use crate::passes::rewrite::Rewriter;
use crate::syntax::{Kind, Spaces};
use crate::{Case, File};

fn parsed(script: &str) -> Document {
    let options = ParseOptions { keep: &[], markers: true, flatten: true };
    Document::parse(&Case::new(File::new("a.js", script)), &options).unwrap()
}

fn edited(document: &Document, ops: &[Op]) -> String {
    let edited = document.edit(ops, Care::References(Spaces::default())).expect("the edit is valid");
    edited.source(0).text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Checks what each of the pass's rewrites makes of each script.
#[track_caller]
fn check(pass: &Rewriter, cases: &[(&str, &[&str])]) {
    let results = cases.iter().map(|&(script, _)| {
        let document = parsed(script);
        (script, (pass.find)(&document).iter().map(|rewrite| edited(&document, &rewrite.ops)).collect::<Vec<_>>())
    });
    let expected = cases.iter().map(|&(script, all)| (script, all.iter().map(|&it| it.to_owned()).collect()));
    assert_eq!(results.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn a_function_is_inlined_with_its_arguments() {
    check(
        &functions::INLINE,
        &[
            ("function f(a, b) { return a + b } g(f(1, 2) * 3);", &["g((1 + 2) * 3);"]),
            ("function f(a) { g(a); h(a) } f(x());", &["var a = x(); g(a); h(a);"]),
            ("function f() { g() } if (c) f(); else h();", &["if (c) {g();} else h();"]),
            ("(function (a) { g(a) })(1);", &["g(1);"]),
            ("function f() { if (c) return; g() } f();", &[]),
            ("function f() { f() } f();", &[]),
            ("function f() { g(arguments) } f(1);", &[]),
            ("async function f() { await g() } f();", &[]),
        ],
    );
}

#[test]
fn a_variable_is_inlined_only_in_its_own_scope() {
    check(
        &variables::INLINE,
        &[
            ("function f() { var v = 1; } function g(v) { boom(v) }", &[]),
            ("var v = 1; g(v); h(function (v) { return v });", &["g(1); h(function (v) { return v });"]),
            ("let v = 1; { let v = 2; g(v) }", &["let v = 1; { g(2) }"]),
            ("var v = a + b; g(v * 2);", &["g((a + b) * 2);"]),
            ("var v = 'a' + b; g(c + v);", &["g(c + 'a' + b);"]),
            ("var v = a + b; g('c' + v);", &["g('c' + (a + b));"]),
            ("var v = 1; v++; g(v);", &[]),
            ("var v = {}; g(v, v);", &[]),
            ("var v = function () { g() }; v();", &[]),
        ],
    );
}

#[test]
fn an_entry_of_a_table_takes_the_place_of_its_lookup() {
    check(
        &variables::INLINE,
        &[("var t = {a: 1, 'b': 2}; g(t.a, t['b']);", &["g(1, 2);"]), ("var t = [5, 6]; g(t[1]);", &["g(6);"])],
    );
}

#[test]
fn a_stored_value_goes_to_where_it_is_read() {
    check(
        &stores::FORWARD,
        &[
            ("var t = {}; t['k'] = f(); g(t['k']);", &["var t = {}; g(f());"]),
            ("var t = {}; t.k = f(); g(t.k, t.k);", &[]),
            ("var t = {}; g(t.k); t.k = 1;", &[]),
        ],
    );
}

#[test]
fn a_parameter_goes_with_its_arguments() {
    check(
        &parameters::UNUSED,
        &[
            ("function f(a, b) { g(b) } f(1, 2); f(3, 4);", &["function f(b) { g(b) } f(2); f(4);"]),
            ("function f(a, b) { g(b) } h(f);", &[]),
        ],
    );
}

#[test]
fn constants_are_worked_out() {
    check(
        &constants::FOLD,
        &[
            ("var v = 2 * 8; g(v);", &["var v = 16; g(v);"]),
            ("g(1 + 2 * x);", &[]),
            ("g('a' + 'b' + x);", &["g('ab' + x);"]),
            ("g(010 + 1, 1 - 2);", &[]),
        ],
    );
}

#[test]
fn numbered_variables_get_small_numbers_that_are_free() {
    check(
        &numbered_names::RENUMBER,
        &[
            ("var var00317 = f(var1); g(var00317);", &["var var2 = f(var1); g(var2);"]),
            ("var utf16 = f(); g(utf16);", &[]),
        ],
    );
}

#[test]
fn an_assignment_takes_over_a_declaration_that_goes() {
    let document = parsed("var v = 1; v = f(); g(v);");
    let first = document.ids().find(|&id| document[id].kind == Kind::Statement).unwrap();
    assert_eq!(edited(&document, &[Op::Remove(first)]), "var v = f(); g(v);");
}

#[test]
fn a_parameter_is_not_declared_again() {
    let document = parsed("x(); function f(a) { a = g(a); h(a) }");
    let first = document.ids().find(|&id| document[id].kind == Kind::Statement).unwrap();
    assert_eq!(edited(&document, &[Op::Remove(first)]), "function f(a) { a = g(a); h(a) }");
}

#[test]
fn a_method_is_inlined_only_if_no_other_has_its_name() {
    check(
        &functions::INLINE_METHODS,
        &[
            ("var o = {m: function (a) { g(a) }}; o.m(1);", &["var o = {}; g(1);"]),
            ("var o = {m: function (a) { g(a) }}; p.m = function () { h() }; p.m(1);", &[]),
        ],
    );
}

#[test]
fn braces_go_unless_an_else_would_change_its_if() {
    check(
        &braces::DROP,
        &[
            ("if (a) { b(); } else c();", &["if (a) b(); else c();"]),
            ("if (a) { if (b) c(); } else d();", &[]),
            ("function f() { g(); }", &[]),
        ],
    );
}
