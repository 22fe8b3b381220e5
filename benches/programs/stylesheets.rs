//! Stylesheets, and a processor that knows calls, parameters, variables and conditions.

use std::collections::HashMap;

use fastrand::Rng;
use roxmltree::{Document, Node};
use xmlmin::{Case, File};

use super::{repeated, text_of, word};

const XSLT: &str = "http://www.w3.org/1999/XSL/Transform";
const DEEPEST_CALL: usize = 200;

fn sheet(path: &str, content: &str) -> File {
    File::new(path, format!("<xsl:stylesheet version=\"1.0\" xmlns:xsl=\"{XSLT}\">\n{content}</xsl:stylesheet>\n"))
}

/// A few instructions that do not matter.
fn filler(rng: &mut Rng) -> String {
    repeated(rng, 0..4, |rng| match rng.u8(..4) {
        0 => format!("<p class=\"{}\">{}</p>\n", word(rng), word(rng)),
        1 => format!("<xsl:if test=\"@{}\"><b>{}</b></xsl:if>\n", word(rng), word(rng)),
        2 => format!("<xsl:value-of select=\"concat({}/@id, '{}')\"/>\n", word(rng), word(rng)),
        _ => format!("<!-- {} -->\n", word(rng)),
    })
}

fn among_filler(rng: &mut Rng, content: &str) -> String {
    let content = match rng.u8(..3) {
        0 => format!("<div>{}{content}</div>\n", filler(rng)),
        1 => format!("<xsl:if test=\"not(@{})\">{content}{}</xsl:if>\n", word(rng), filler(rng)),
        _ => content.to_owned(),
    };
    format!("{}{content}{}", filler(rng), filler(rng))
}

pub fn templates(rng: &mut Rng) -> Case {
    let count = rng.usize(15..50);
    let mut bodies: Vec<String> = (0..count).map(|_| filler(rng)).collect();
    for callee in 1..count {
        let call = among_filler(rng, &format!("<xsl:call-template name=\"t{callee}\"/>\n"));
        bodies[rng.usize(callee / 2..callee)] += &call;
    }
    for needle in ["<first/>", "<second/>"] {
        let part = among_filler(rng, needle);
        bodies[rng.usize(count / 2..count)] += &part;
    }
    let template = |(number, body): (usize, &String)| match number {
        0 => format!("<xsl:template match=\"/\">{body}</xsl:template>\n"),
        _ => format!("<xsl:template name=\"t{number}\">{body}</xsl:template>\n"),
    };
    Case::new(sheet("main.xsl", &bodies.iter().enumerate().map(template).collect::<String>()))
}

pub fn handoff(rng: &mut Rng) -> Case {
    let (files, rows) = (rng.usize(8..16), rng.usize(400..900));
    let needle = rng.usize(..rows);
    let row =
        |at: usize| format!("<row id=\"{}\">{}</row>\n", word(rng), if at == needle { "NEEDLE" } else { "plain text" });
    let value: String = (0..rows).map(row).collect();
    let call = |to: usize, argument: &str| {
        format!(
            "<xsl:call-template name=\"t{to}\"><xsl:with-param name=\"p{to}\" select=\"${argument}\"/></xsl:call-template>\n"
        )
    };
    let includes: String = (1..=files).map(|number| format!("<xsl:include href=\"part{number}.xsl\"/>\n")).collect();
    let start = among_filler(rng, &call(1, "table"));
    let main = format!(
        "{includes}<xsl:variable name=\"table\">{value}</xsl:variable>\n<xsl:template match=\"/\">{start}</xsl:template>\n"
    );
    let mut case = Case::new(sheet("main.xsl", &main));
    for number in 1..=files {
        let parameter = format!("p{number}");
        let last = format!("<sink><xsl:copy-of select=\"${parameter}\"/></sink>");
        let body = among_filler(rng, &if number == files { last } else { call(number + 1, &parameter) });
        let rules = repeated(rng, 1..4, |rng| {
            format!("<xsl:template match=\"{}\">{}</xsl:template>\n", word(rng), filler(rng))
        });
        let named =
            format!("<xsl:template name=\"t{number}\"><xsl:param name=\"{parameter}\"/>\n{body}</xsl:template>\n");
        case = case.with(sheet(&format!("part{number}.xsl"), &(named + &rules)));
    }
    case
}

pub fn prints_both(case: &Case) -> bool {
    output(case).is_some_and(|output| output.contains("<first>") && output.contains("<second>"))
}

pub fn prints_value(case: &Case) -> bool {
    let output = output(case).unwrap_or_default();
    output
        .split_once("<sink>")
        .and_then(|(_, rest)| rest.split_once("</sink>"))
        .is_some_and(|it| it.0.contains("NEEDLE"))
}

/// `None` if the stylesheet does not compile or does not end.
fn output(case: &Case) -> Option<String> {
    let mut texts = vec![String::from_utf8_lossy(case.main().bytes()).into_owned()];
    let mut next = 0;
    while let Some(text) = texts.get(next).cloned() {
        for include in Document::parse(&text).ok()?.descendants().filter(|node| node.has_tag_name((XSLT, "include"))) {
            texts.push(text_of(case, include.attribute("href")?)?);
        }
        next += 1;
    }
    let documents: Vec<Document<'_>> = texts.iter().map(|text| Document::parse(text).ok()).collect::<Option<_>>()?;
    let processor = Processor(documents.iter().flat_map(|document| document.root_element().children()).collect());
    processor.content(processor.find("template", "match", "/")?, HashMap::new(), &HashMap::new(), 0)
}

type Values = HashMap<String, String>;

/// Holds the declarations at the top of all files.
struct Processor<'a>(Vec<Node<'a, 'a>>);

impl<'a> Processor<'a> {
    fn find(&self, instruction: &str, attribute: &str, value: &str) -> Option<Node<'a, 'a>> {
        self.0
            .iter()
            .copied()
            .find(|node| node.has_tag_name((XSLT, instruction)) && node.attribute(attribute) == Some(value))
    }

    /// The value of a variable, a parameter or an argument. Any expression but a name is empty.
    fn value(&self, node: Node<'a, 'a>, scope: &Values, depth: usize) -> Option<String> {
        match node.attribute("select").map(|select| select.trim_matches(['(', ')']).strip_prefix('$')) {
            Some(Some(name)) if scope.contains_key(name) => scope.get(name).cloned(),
            Some(Some(name)) => self.value(self.find("variable", "name", name)?, &Values::new(), depth + 1),
            Some(None) => Some(String::new()),
            None => self.content(node, scope.clone(), &Values::new(), depth + 1),
        }
    }

    fn content(&self, parent: Node<'a, 'a>, mut scope: Values, arguments: &Values, depth: usize) -> Option<String> {
        let mut output = String::new();
        for node in parent.children().filter(|node| !node.is_comment()) {
            let (name, own_name) = (node.tag_name().name(), node.attribute("name").unwrap_or_default().to_owned());
            let inner = |scope: &Values| self.content(node, scope.clone(), &Values::new(), depth + 1);
            match name {
                _ if depth > DEEPEST_CALL => return None,
                _ if node.is_text() => output += node.text()?,
                _ if node.tag_name().namespace() != Some(XSLT) => {
                    output += &format!("<{name}>{}</{name}>", inner(&scope)?)
                }
                "param" if arguments.contains_key(&own_name) => {
                    _ = scope.insert(own_name.clone(), arguments[&own_name].clone())
                }
                "param" | "variable" => _ = scope.insert(own_name, self.value(node, &scope, depth)?),
                "value-of" | "copy-of" => output += &self.value(node, &scope, depth)?,
                // The source has no attributes, so a test for one is false.
                "if" if node.attribute("test")?.starts_with('@') => {}
                "call-template" => {
                    let argument =
                        |it: Node<'a, 'a>| Some((it.attribute("name")?.to_owned(), self.value(it, &scope, depth)?));
                    let passed = node.children().filter(Node::is_element).map(argument).collect::<Option<_>>()?;
                    output +=
                        &self.content(self.find("template", "name", &own_name)?, Values::new(), &passed, depth + 1)?;
                }
                _ => output += &inner(&scope)?,
            }
        }
        Some(output)
    }
}
