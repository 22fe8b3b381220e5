//! `--browser`: what a page cannot reach, and what it cannot leave behind.

use std::fs;

use crate::browsers::{BROWSERS, program};
use crate::common::{Scratch, send_signal, wait_until};
use crate::support::{BRIEFLY, Bystander, counting, har};

/// `tried` resolves once every way out has been tried.
const ESCAPES: &str = r#"<link rel=preconnect href="http://127.0.0.1:TCP_PORT"><img src="http://localhost:TCP_PORT/img">
<iframe src="https://127.0.0.1:TCP_PORT/frame"></iframe><script>
const peer = window.RTCPeerConnection && new RTCPeerConnection({iceServers: [
  {urls: "stun:127.0.0.1:UDP_PORT"}, {urls: "turn:127.0.0.1:TCP_PORT?transport=tcp", username: "a", credential: "b"}]});
peer?.createDataChannel("a");
navigator.sendBeacon("http://127.0.0.1:TCP_PORT/beacon");
tried = Promise.allSettled([
  peer?.setLocalDescription(),
  fetch("http://127.0.0.1:TCP_PORT/fetch"),
  fetch(`http://${location.hostname}:TCP_PORT/own-host`),
  new Promise(done => new WebSocket("ws://127.0.0.1:TCP_PORT/socket").onclose = done),
  (async () => new WebTransport("https://127.0.0.1:UDP_PORT/").ready)(),
]).then(() => fetch("secret.txt")).then(answer => answer.status == 404);
</script>"#;

#[test]
fn a_page_reaches_no_other_server_and_no_other_file() {
    for browser in BROWSERS {
        let bystander = Bystander::new();
        let scratch = Scratch::new().with("page.html", bystander.fill(ESCAPES)).with("secret.txt", "!");
        scratch.run(&format!("xmlmin page.html --browser {browser} --when tried --wait 1 {BRIEFLY}")).exits(0);
        assert!(!bystander.was_reached(), "{browser}");
    }
}

/// `isFirst` resolves to whether no mark was there before and every mark is there now.
const MARKS: &str = r#"<script>
const marks = async () => [
  localStorage.mark, sessionStorage.mark, document.cookie.includes("own"), document.cookie.includes("site"), name,
  await caches.has("mark"), (await indexedDB.databases()).length,
];
isFirst = (async () => {
  const before = await marks(), hadWorker = await navigator.serviceWorker.getRegistration();
  localStorage.mark = sessionStorage.mark = name = "mark";
  document.cookie = "own=1";
  document.cookie = "site=1; domain=" + location.hostname.replace(/[^.]*\./, "");
  await caches.open("mark");
  await new Promise(done => indexedDB.open("mark").onsuccess = done);
  WORKER
  return !hadWorker && !before.some(Boolean) && (await marks()).every(Boolean);
})();
</script>"#;

#[test]
fn no_run_sees_the_state_of_an_earlier_one() {
    for browser in BROWSERS {
        // A service worker outlives its page, so it costs a new browser.
        for (worker, starts) in [("", 1), ("await navigator.serviceWorker.register('worker.js');", 3)] {
            let scratch = Scratch::new().with("page.html", MARKS.replace("WORKER", worker)).with("worker.js", "0");
            let scratch = scratch.with_script("counted", &counting(program(browser)));
            let options = format!("--browser {browser} --browser-path counted --also worker.js --max-tests 3 --json");
            let json = scratch.run(&format!("xmlmin page.html --when isFirst --jobs 1 {options}")).exits(0).json();
            assert_eq!((&json["tests"], &json["runs"]["fails"]), (&3.into(), &2.into()), "{browser}");
            assert_eq!(scratch.log().len(), starts, "{browser}");
        }
    }
}

#[test]
fn no_run_sees_the_state_of_an_earlier_one_at_a_recorded_origin() {
    let page = MARKS.replace("WORKER", "");
    for browser in BROWSERS {
        let scratch = Scratch::new().with("a.har", har(&[("https://www.shop.test/", "text/html", &page)]));
        let when = r#"location.origin == "https://www.shop.test" && isFirst"#;
        let line = format!("xmlmin a.har --browser {browser} --when '{when}' --jobs 1 --max-tests 3 --json");
        let json = scratch.run(&line).exits(0).json();
        assert_eq!((&json["tests"], &json["runs"]["fails"]), (&3.into(), &2.into()), "{browser}");
    }
}

#[test]
fn a_result_that_needs_a_used_browser_is_not_trusted() {
    // Only the first browser has `gc`, as if earlier pages had left it in some state.
    let first_differs = "[ -e \"$LOG\" ] || set -- \"$@\" --js-flags=--expose-gc\n".to_owned() + &counting("chromium");
    let scratch = Scratch::new().with("page.html", "<b>1</b><i>2</i>").with_script("odd", &first_differs);
    let when = r#"document.querySelector("b") && (window.gc || document.querySelector("i"))"#;
    let line = format!("xmlmin page.html --browser chromium --browser-path odd --jobs 1 --repeat 1 --when '{when}'");
    scratch.run(&line).exits(0).says("did not show in a fresh browser");
    assert_eq!(scratch.read("page.min.html").split_whitespace().collect::<String>(), "<b></b><i></i>");
}

/// The processes that this scratch folder's commands have started, by their environment.
fn processes_of(scratch: &Scratch) -> Vec<String> {
    let top = scratch.top().to_string_lossy();
    let holds_top = |process: &fs::DirEntry| {
        let read =
            |name| String::from_utf8_lossy(&fs::read(process.path().join(name)).unwrap_or_default()).into_owned();
        (read("environ").contains(&*top) || read("cmdline").contains(&*top)).then(|| read("cmdline"))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(|process| holds_top(&process)).collect()
}

#[test]
fn no_process_and_no_profile_remains() {
    for browser in BROWSERS {
        let scratch = Scratch::new().with("page.html", "<p id=p>text");
        let line = format!("exec xmlmin page.html --browser {browser} --when p");
        scratch.run(&format!("{line} {BRIEFLY}")).exits(0);
        wait_until("the browser is gone after the end", || processes_of(&scratch).is_empty());
        assert!(scratch.temporary_files().is_empty());

        for (signal, code) in [("INT", Some(130)), ("KILL", None)] {
            let mut child = scratch.start(&format!("{line} --wait 1h 2>/dev/null"));
            let is_content_process = |words: &String| {
                ["--type=renderer", "-isForBrowser", "WebKitWebProcess"].iter().any(|word| words.contains(word))
                    || words.ends_with("tab\0")
            };
            wait_until("the browser runs", || processes_of(&scratch).iter().any(is_content_process));
            send_signal(&child, signal);
            assert_eq!(child.wait().unwrap().code(), code);
            wait_until("the browser is gone after a signal", || processes_of(&scratch).is_empty());
            assert!(signal == "KILL" || scratch.temporary_files().is_empty());
        }
    }
}

#[test]
fn a_download_reaches_none_of_the_users_folders() {
    let page = r#"<a id=link download=page.html href="data:text/plain,downloaded">x</a><script>link.click()</script>"#;
    for browser in BROWSERS {
        let scratch = Scratch::new().with("page.html", page).with("home/Downloads/mine", "");
        scratch
            .run(&format!("HOME=$PWD/home xmlmin page.html --browser {browser} --when link --wait 1 {BRIEFLY}"))
            .exits(0);
        assert_eq!(scratch.run("grep -rLs '<a' . --exclude='*state'").stdout, "./home/Downloads/mine\n", "{browser}");
        assert!(scratch.temporary_files().is_empty());
    }
}
