//! Office files and other archives, made and read by real libraries.

use crate::common::{Finished, Scratch};

/// Debian's, which has the libraries.
const PYTHON: &str = "/usr/bin/python3";

/// Runs `make`, which writes the archive `name`. Then puts `new` in place of `old` in its parts.
fn with_archive(name: &str, make: &str, [old, new]: [&str; 2]) -> Scratch {
    let damage = format!(
        "import zipfile\n\
         with zipfile.ZipFile('{name}') as z: parts = [(it, z.read(it)) for it in z.infolist()]\n\
         with zipfile.ZipFile('{name}', 'w') as z: [z.writestr(it, data.replace(b'{old}', b'{new}')) for it, data in parts]"
    );
    let scratch = Scratch::new().with("make.py", format!("{make}\n{damage}"));
    scratch.run(&format!("{PYTHON} make.py")).exits(0);
    scratch
}

/// Reduces the archive against `read`, and checks that the printed command shows `message`.
fn reduce(scratch: &Scratch, name: &str, read: &str, message: &str) -> Finished {
    scratch.write("read.py", format!("import sys; path = sys.argv[1]\n{read}"));
    let finished = scratch.run(&format!("xmlmin {name} --json -- {PYTHON} read.py")).exits(0);
    scratch.run(finished.json()["reproduce"].as_str().unwrap()).exits(1).says(message);
    assert!(finished.json()["after"]["bytes"].as_u64().unwrap() < 1500, "{finished:?}");
    finished
}

/// The names in order, each with 0 if it is stored and 8 if it is deflated.
fn entries(scratch: &Scratch, name: &str) -> Vec<String> {
    let list =
        "import sys, zipfile; [print(it.filename, it.compress_type) for it in zipfile.ZipFile(sys.argv[1]).infolist()]";
    scratch.run(&format!("{PYTHON} -c '{list}' {name}")).exits(0).stdout.lines().map(str::to_owned).collect()
}

#[test]
#[ignore = "needs Python"]
fn a_docx_keeps_only_the_part_at_fault() {
    let make = "import docx; d = docx.Document(); d.add_heading('Title'); d.add_paragraph('Text').alignment = 1; d.save('a.docx')";
    let scratch = with_archive("a.docx", make, [r#"w:val="center""#, r#"w:val="middle""#]);
    let read = "import docx; [it.alignment for it in docx.Document(path).paragraphs]";
    reduce(&scratch, "a.docx", read, "'middle'").says("word/document.xml:\n").says(r#"<w:jc w:val="middle"/>"#);
    assert_eq!(entries(&scratch, "a.min.docx"), ["[Content_Types].xml 8", "_rels/.rels 8", "word/document.xml 8"]);
}

#[test]
#[ignore = "needs Python"]
fn an_xlsx_keeps_only_the_cell_at_fault() {
    let make = "import openpyxl; b = openpyxl.Workbook(); b.active.append([1, 'a'])\n\
                b.create_sheet().append([2, 777, 3]); b.save('a.xlsx')";
    let scratch = with_archive("a.xlsx", make, ["<v>777<", "<v>x<"]);
    reduce(&scratch, "a.xlsx", "import openpyxl; openpyxl.load_workbook(path)", "'x'").says("<v>x</v>");
    let left = entries(&scratch, "a.min.xlsx").join(" ");
    assert!(left.contains("sheet2.xml") && !left.contains("sheet1.xml") && !left.contains("theme"), "{left}");
}

#[test]
#[ignore = "needs Python"]
fn an_odt_keeps_only_the_element_at_fault() {
    let make = "from odf import opendocument, text; d = opendocument.OpenDocumentText()\n\
                d.text.addElement(text.P(text='Text')); d.text.addElement(text.H(outlinelevel=7)); d.save('a.odt')";
    let scratch = with_archive("a.odt", make, [r#"level="7""#, r#"level="x""#]);
    let read = "from odf import opendocument, text\n\
                [int(it.getAttribute('outlinelevel')) for it in opendocument.load(path).getElementsByType(text.H)]";
    reduce(&scratch, "a.odt", read, "'x'").says(r#"outline-level="x""#).never_says("styles.xml");
}

#[test]
#[ignore = "needs Python"]
fn an_epub_keeps_only_the_chapter_at_fault() {
    let make = "from ebooklib import epub; b = epub.EpubBook(); b.set_identifier('id')\n\
                for name in ['one', 'two']: b.spine.append(b.add_item(epub.EpubHtml(file_name=name + '.xhtml', content=f'<p>{name}!</p>')))\n\
                b.add_item(epub.EpubNcx()); epub.write_epub('a.epub', b)";
    let scratch = with_archive("a.epub", make, ["two!", "&nbsp;"]);
    let read = "from ebooklib import epub; import xml.dom.minidom\n\
                [xml.dom.minidom.parseString(it.content) for it in epub.read_epub(path).get_items() if b'&' in it.content]";
    reduce(&scratch, "a.epub", read, "undefined entity").says("EPUB/two.xhtml:\n").never_says("one.xhtml");
}

#[test]
#[ignore = "needs Python"]
fn every_candidate_keeps_order_and_storage_and_lists_only_its_parts() {
    let make = "from odf import opendocument, text; d = opendocument.OpenDocumentText()\n\
                d.addPicture('Pictures/a.png', 'image/png', b'\\0'); d.text.addElement(text.P(text='Text')); d.save('a.odt')";
    let check = r#"import os, re, sys, zipfile
z = zipfile.ZipFile(sys.argv[1]); names = z.namelist()
manifest = z.read('META-INF/manifest.xml').decode()
if '"urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"' not in manifest: sys.exit(1)
listed = re.findall('full-path="([^"]*[^"/])"', manifest)
if set(listed) - set(names): print(listed, names, file=open(os.environ['LOG'], 'a'))
sys.exit(not (z.read('mimetype') and 'content.xml' in listed and b'needle' in z.read('content.xml')))"#;
    let scratch = with_archive("a.odt", make, [">Text<", ">needle<"]).with("check.py", check);
    scratch.run(&format!("xmlmin a.odt -- {PYTHON} check.py")).exits(0);
    assert_eq!(scratch.log(), [""; 0]);
    assert_eq!(entries(&scratch, "a.min.odt"), ["mimetype 0", "content.xml 8", "META-INF/manifest.xml 8"]);
}

#[test]
fn a_gzipped_document_stays_gzipped_and_resumes() {
    let scratch = Scratch::with_haystack().with_script("test", "gzip -dc doc.xml.gz | grep -q '<needle'");
    scratch.run("gzip doc.xml && cp doc.xml.gz copy && xmlmin doc.xml.gz --max-tests 4 -- ./test").exits(0);
    scratch
        .run("xmlmin doc.xml.gz --resume -- ./test")
        .exits(0)
        .says("Resuming")
        .never_says("Moved")
        .never_says("did not show");
    assert_eq!(scratch.run("cmp copy doc.xml.gz && gzip -dc doc.min.xml.gz").exits(0).stdout.trim(), "<needle/>");
}

#[test]
#[ignore = "needs Python"]
fn an_archive_that_cannot_be_taken_gets_one_line() {
    let make = r#"import zipfile
def write(name, parts):
    with zipfile.ZipFile(name, 'w', zipfile.ZIP_DEFLATED) as z: [z.writestr(*part) for part in parts]
def patch(name, offset, new):
    data = bytearray(open('good.zip', 'rb').read()); at = data.index(b'PK\1\2') + offset
    data[at:at + len(new)] = new; open(name, 'wb').write(data)
write('good.zip', [('a.xml', '<a/>')])
write('many.zip', [(str(n), '') for n in range(10001)])
write('outside.zip', [('../a.xml', '<a/>')])
write('empty.zip', [])
patch('secret.zip', 8, b'\1')
patch('large.zip', 24, b'\0\0\0\x40')
patch('wrong.zip', 16, b'\0\0\0\0')
open('cut.zip', 'wb').write(open('good.zip', 'rb').read()[:50])
open('cut.gz', 'wb').write(b'\x1f\x8b\x08')
open('secret.docx', 'wb').write(b'\xd0\xcf\x11\xe0')"#;
    let scratch = Scratch::new().with("make.py", make);
    scratch.run(&format!("{PYTHON} make.py")).exits(0);
    for (arguments, cause) in [
        ("many.zip", "limit of 10000 entries"),
        ("outside.zip", "leads outside"),
        ("empty.zip", "empty archive"),
        ("secret.zip", "encrypted"),
        ("secret.docx", "encrypted"),
        ("large.zip", "limit of 256 MiB"),
        ("wrong.zip", "broken archive"),
        ("cut.zip", "broken archive"),
        ("cut.gz", "broken archive"),
        ("good.zip --also make.py", "reduced alone"),
    ] {
        let finished = scratch.run(&format!("xmlmin {arguments} -- false")).exits(2).says(cause);
        assert_eq!(finished.stderr.lines().count(), 1, "{finished:?}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_name_that_is_not_marked_as_utf8_keeps_its_bytes() {
    // The first is UTF-8 and the second Latin-1. Python marks both, so the placeholders are overwritten.
    for name in [r"b'\xc3\x9cber.xml'", r"b'\xdc\xdcber.xml'"] {
        let make = format!(
            "import zipfile\nwith zipfile.ZipFile('a.zip', 'w') as z: z.writestr('XXber.xml', '<r><a/><needle/></r>')\n\
             data = open('a.zip', 'rb').read(); open('a.zip', 'wb').write(data.replace(b'XXber.xml', {name}))"
        );
        let read = format!(
            "import sys, zipfile; sys.exit(b'<needle' not in zipfile.ZipFile(sys.argv[1]).read({name}.decode('cp437')))"
        );
        let scratch = Scratch::new().with("make.py", make).with("read.py", read);
        let finished = scratch.run(&format!("{PYTHON} make.py && xmlmin a.zip -- {PYTHON} read.py")).exits(0);
        finished.says("| <needle/>\n");
        scratch.run(&format!("{PYTHON} read.py a.min.zip")).exits(0);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_failure_that_repacking_loses_is_refused() {
    let make = "import zipfile\nwith zipfile.ZipFile('a.zip', 'w') as z: z.writestr('a.xml', '<r><a/></r>'); z.comment = b'needle'";
    let scratch = Scratch::new().with("make.py", make);
    let finished = scratch.run(&format!("{PYTHON} make.py && xmlmin a.zip -- grep -q needle")).exits(2);
    finished.says("not once its parts are packed anew");
    assert_eq!(scratch.names("."), ["a.zip", "make.py"]);
}

#[test]
#[ignore = "needs Python"]
fn a_compressed_file_that_cannot_be_opened_is_refused() {
    for (kind, make) in [
        ("xz", "import lzma; lzma.open('packed', 'wb').write(b'<needle/>')"),
        ("bzip2", "import bz2; bz2.open('packed', 'wb').write(b'<needle/>')"),
        ("tar", "import tarfile\nwith tarfile.open('packed', 'w:gz') as tar: tar.add('make.py')"),
    ] {
        let finished = Scratch::new().with("make.py", make).run(&format!("{PYTHON} make.py && xmlmin packed -- true"));
        finished.exits(2).says(&format!("is packed with {kind}, which xmlmin cannot open"));
    }
}

#[test]
#[ignore = "needs Python"]
fn a_result_opens_in_a_real_reader_that_the_test_did_not_use() {
    let lenient = "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1])\n\
                   sys.exit(not any(b'needle' in z.read(it) for it in z.namelist()))";
    for (extension, make, read) in [
        (
            "docx",
            "import docx; d = docx.Document(); d.add_paragraph('needle'); d.save('a.docx')",
            "import docx; docx.Document",
        ),
        (
            "xlsx",
            "import openpyxl; b = openpyxl.Workbook(); b.active.title = 'needle'; b.create_sheet(); b.save('a.xlsx')",
            "import openpyxl; openpyxl.load_workbook",
        ),
        (
            "odt",
            "from odf import opendocument, text; d = opendocument.OpenDocumentText()\n\
             d.text.addElement(text.P(text='needle')); d.save('a.odt')",
            "from odf import opendocument; opendocument.load",
        ),
        (
            "epub",
            "from ebooklib import epub; b = epub.EpubBook(); b.set_identifier('id'); b.add_item(epub.EpubNcx())\n\
             b.spine.append(b.add_item(epub.EpubHtml(file_name='one.xhtml', content='<p>needle</p>'))); epub.write_epub('a.epub', b)",
            "from ebooklib import epub; epub.read_epub",
        ),
    ] {
        let scratch = with_archive(&format!("a.{extension}"), make, ["needle", "needle"]).with("read.py", lenient);
        scratch.run(&format!("xmlmin a.{extension} -- {PYTHON} read.py")).exits(0);
        scratch.run(&format!("{PYTHON} -c '{read}(\"a.min.{extension}\")'")).exits(0);
    }
}
