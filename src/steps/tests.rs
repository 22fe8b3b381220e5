//! Generated problems in which cuts can open a second way to meet the condition.

use fastrand::Rng;

use crate::{Case, Event, File, Reducer};

const PROBLEMS: u64 = 60;

/// A random tree that holds each of `planted` somewhere.
fn document(rng: &mut Rng, planted: &[&str]) -> String {
    let filler = |rng: &mut Rng| {
        let name = ["item", "note", "row", "cell"][rng.usize(..4)];
        format!("<{name} n=\"{}\">text {}</{name}>", rng.u8(..), rng.u8(..))
    };
    let mut nodes: Vec<String> = (0..rng.usize(20..80)).map(|_| filler(rng)).collect();
    nodes.extend(planted.iter().map(|&part| part.to_owned()));
    rng.shuffle(&mut nodes);
    while nodes.len() > 6 {
        let start = rng.usize(..nodes.len() - 3);
        let children: String = nodes.drain(start..start + rng.usize(2..4)).collect();
        nodes.insert(start, format!("<group>\n{children}</group>\n"));
    }
    format!("<root>{}</root>", nodes.concat())
}

struct Ended {
    result: String,
    went_back: bool,
    has_cause: bool,
}

fn reduce(text: &str, finds_cause: bool, fails: impl Fn(&str) -> bool + Sync) -> Ended {
    let mut notices = String::new();
    let mut reducer = Reducer::new(Case::new(File::new("doc.xml", text))).on_event(|event| {
        if let Event::Notice(notice) = event {
            notices += notice;
        }
    });
    let text_of = |case: &Case| String::from_utf8_lossy(case.main().bytes()).into_owned();
    reducer.settings.finds_cause = finds_cause;
    let reduction = reducer.run(&|case: &Case| fails(&text_of(case))).unwrap();
    Ended {
        result: text_of(&reduction.case),
        went_back: notices.contains("Going back"),
        has_cause: reduction.cause.is_some(),
    }
}

/// One to three elements or attributes that hold `word`.
fn parts(rng: &mut Rng, word: &str) -> Vec<String> {
    let part = if rng.bool() { format!("<{word} n=\"7\">x</{word}>") } else { format!("<item {word}=\"on\">y</item>") };
    vec![part; [1, 1, 2, 3][rng.usize(..4)]]
}

#[test]
fn a_search_that_drifts_goes_back_to_the_cause_of_the_original() {
    let (mut drifted, mut on_cause) = (0, 0);
    for seed in 0..PROBLEMS {
        let rng = &mut Rng::with_seed(seed);
        let frames = &["<frame/>", "<stage/>"][..rng.usize(..3)];
        let lures = if seed % 4 == 0 { parts(rng, "lure") } else { Vec::new() };
        let planted = [parts(rng, "bug"), parts(rng, "decoy"), lures, vec!["<guard/>".to_owned()]].concat();
        let text = document(rng, &planted.iter().map(String::as_str).chain(frames.iter().copied()).collect::<Vec<_>>());
        // A decoy or a lure fails only once the guard has been cut. All ways need the frames.
        let fails = |text: &str| {
            frames.iter().all(|frame| text.contains(frame))
                && (text.contains("bug")
                    || ((text.contains("decoy") || text.contains("lure")) && !text.contains("<guard")))
        };
        drifted += u64::from(!reduce(&text, false, fails).result.contains("bug"));
        let ended = reduce(&text, true, fails);
        on_cause += u64::from(ended.result.contains("bug"));
    }
    let figures = format!("of {PROBLEMS}, {drifted} drift; then {on_cause} end on the cause");
    println!("{figures}");
    assert!(drifted >= PROBLEMS / 4, "{figures}");
    assert!(on_cause * 4 >= PROBLEMS * 3, "{figures}");
}

#[test]
fn without_a_second_way_nothing_is_doubted() {
    let conditions: [fn(&str) -> bool; 5] = [
        |text| text.contains("bug"),
        |text| text.contains("bug") && text.contains("<frame"),
        |text| text.contains("bug") || text.contains("<frame"),
        |text| text.contains("bug") && text.matches("<note").count() + text.matches("<row").count() >= 2,
        |text| text.contains("bug") && text.contains("text"),
    ];
    for seed in 0..PROBLEMS {
        let rng = &mut Rng::with_seed(seed);
        let planted = [parts(rng, "bug"), vec!["<frame/>".to_owned()]].concat();
        let text = document(rng, &planted.iter().map(String::as_str).collect::<Vec<_>>());
        let kind = seed as usize % conditions.len();
        let ended = reduce(&text, true, conditions[kind]);
        assert!(!ended.went_back, "seed {seed}: {}", ended.result);
        assert!(ended.has_cause || kind > 1, "seed {seed}: {}", ended.result);
    }
}
