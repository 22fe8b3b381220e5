//! Pages with scripts, and an interpreter that knows only calls.

use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;
use tree_sitter::{Node, Parser};
use xmlmin::{Case, File};

use super::{repeated, text_of, word};

const DEEPEST_CALL: usize = 100;

fn filler(rng: &mut Rng) -> String {
    repeated(rng, 1..4, |rng| match rng.u8(..3) {
        0 => format!("  var {} = [{}, {}, '{}'];\n", word(rng), rng.u8(..), rng.u8(..), word(rng)),
        1 => format!("  if (page.{} > {}) {{ page.log('{}'); }}\n", word(rng), rng.u8(..), word(rng)),
        _ => format!("  page.{} = {{ size: {} }};\n", word(rng), rng.u8(..)),
    })
}

pub fn page(rng: &mut Rng, functions: Range<usize>, has_library: bool) -> Case {
    let count = rng.usize(functions);
    let mut bodies: Vec<String> = (0..count).map(|_| filler(rng)).collect();
    for callee in 1..count {
        let rest = format!("  f{callee}({});\n{}", rng.u8(..), filler(rng));
        bodies[rng.usize(callee / 3..callee)] += &rest;
    }
    bodies[rng.usize(count / 2..count)] += "  boom();\n";
    let code: String =
        (1..count).map(|number| format!("function f{number}(value) {{\n{}}}\n", bodies[number])).collect();
    let text = repeated(rng, 3..12, |rng| format!("<p id=\"{}\">{}</p>\n", word(rng), word(rng)));
    if has_library {
        let page = format!("<script src=\"lib.js\"></script>\n{text}<script>\n{}</script>\n", bodies[0]);
        Case::new(File::new("page.html", page)).with(File::new("lib.js", code))
    } else {
        Case::new(File::new("page.html", format!("{text}<script>\n{code}{}</script>\n", bodies[0])))
    }
}

/// Whether `boom` is called before any function that does not exist.
pub fn reaches_boom(case: &Case) -> bool {
    let page = String::from_utf8_lossy(case.main().bytes());
    let script = |element: &str| {
        let (tag, rest) = element.split_once('>')?;
        if tag.contains("lib.js") { text_of(case, "lib.js") } else { Some(rest.split("</script").next()?.to_owned()) }
    };
    let code = page.split("<script").skip(1).filter_map(script).collect::<Vec<_>>().join("\n");
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).expect("the grammar fits");
    let tree = parser.parse(&code, None).expect("parsing is not cancelled");
    let mut interpreter = Interpreter { code: &code, functions: HashMap::new() };
    !tree.root_node().has_error() && interpreter.run(tree.root_node(), 0) == Err(Stop::Boom)
}

#[derive(PartialEq)]
enum Stop {
    Boom,
    Error,
}

struct Interpreter<'a> {
    code: &'a str,
    functions: HashMap<&'a str, Node<'a>>,
}

impl<'a> Interpreter<'a> {
    fn run(&mut self, node: Node<'a>, depth: usize) -> Result<(), Stop> {
        let field = |node: Node<'a>, name: &str| node.child_by_field_name(name).ok_or(Stop::Error);
        let children: Vec<Node<'a>> = node.children(&mut node.walk()).collect();
        let (declarations, others): (Vec<_>, Vec<_>) =
            children.into_iter().partition(|it| it.kind() == "function_declaration");
        for declaration in declarations {
            self.functions.insert(&self.code[field(declaration, "name")?.byte_range()], field(declaration, "body")?);
        }
        others.into_iter().try_for_each(|child| self.run(child, depth))?;
        let callee = field(node, "function").ok().filter(|callee| callee.kind() == "identifier");
        match callee.map(|callee| &self.code[callee.byte_range()]) {
            Some("boom") => Err(Stop::Boom),
            Some(name) if depth < DEEPEST_CALL => self.run(*self.functions.get(name).ok_or(Stop::Error)?, depth + 1),
            Some(_) => Err(Stop::Error),
            None => Ok(()),
        }
    }
}
