//! Starts WebKitGTK's driver, with a display if it needs one, and says which browser it is to open.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde_json::{Value, json};

use crate::Cancel;
use crate::programs::browser::Setup;
use crate::programs::browser::process::Process;
use crate::programs::command::find_program;

/// Gets the driver, its port, and Xvfb if that is to be started. All would outlive an xmlmin that is killed, so a
/// shell waits for our end of a pipe to close.
const LAUNCHER: &str = r#"exec 3<&0 </dev/null >&2; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
if [ -n "$3" ]; then
    export XAUTHORITY="$HOME/.Xauthority" GDK_BACKEND=x11
    DISPLAY=:$("$3" -displayfd 4 -auth "$XAUTHORITY" -nolisten tcp -nolisten unix -noreset -screen 0 4096x4096x24 4>&1 >&2 3<&- &)
    export DISPLAY
fi
DBUS_SESSION_BUS_ADDRESS=disabled: NO_AT_BRIDGE=1 exec "$1" --port="$2" 3<&-"#;

/// The driver drops what the browser prints, so this sends it where the driver's own messages go.
const WITH_LOG: &str = r#"exec "$0" "$@" >/proc/$PPID/fd/2 2>&1"#;

/// The fonts are those that the other browsers take by default. A page that is left must be gone.
const SETTINGS: [&str; 7] = [
    "--automation",
    "--default-font-family=serif",
    "--sans-serif-font-family=sans",
    "--enable-page-cache=false",
    "--enable-dns-prefetching=false",
    "--enable-webrtc=false",
    "--javascript-can-open-windows-automatically=true",
];

/// With its padding, the tool bar would keep the window wider than a phone.
const NARROW_TOOL_BAR: &str = "* { min-width: 0; padding: 0; margin: 0; border-width: 0 }";

/// Where the browser that comes with WebKitGTK may lie. It is on no `PATH`.
pub(in crate::programs::browser) fn programs() -> Vec<String> {
    let own = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let in_folder =
        |folder| ["webkit2gtk-4.1", "webkitgtk-6.0", "webkit2gtk-4.0"].map(|it| format!("{folder}/{it}/MiniBrowser"));
    ["MiniBrowser".to_owned()]
        .into_iter()
        .chain([&*own, "/usr/libexec", "/usr/lib"].into_iter().flat_map(in_folder))
        .collect()
}

/// The driver's process and its port.
pub(super) fn driver(setup: &Setup, cancel: &Cancel) -> io::Result<(Process, u16)> {
    let beside = find_program(setup.program.with_file_name("WebKitWebDriver").as_os_str());
    let driver = beside.or_else(|_| find_program("WebKitWebDriver".as_ref())).map_err(|_| {
        io::Error::other("WebKitWebDriver is not on PATH: install it with `apt install webkit2gtk-driver`")
    })?;
    let home = Process::make_home(setup)?;
    fs::create_dir_all(home.path().join(".config/gtk-3.0"))?;
    fs::write(home.path().join(".config/gtk-3.0/gtk.css"), NARROW_TOOL_BAR)?;
    let xvfb = own_display(setup, home.path())?.unwrap_or_default();
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let mut arguments: Vec<OsString> = vec![driver.into(), port.to_string().into(), xvfb.into()];
    arguments.extend(setup.page.arguments.iter().map(Into::into));
    Ok((Process::start(setup, home, LAUNCHER, arguments, cancel)?, port))
}

/// Xvfb, unless the user's display is to be used. Only who can read `home` may connect to it.
fn own_display(setup: &Setup, home: &Path) -> io::Result<Option<PathBuf>> {
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|it| !it.is_empty()));
    match find_program("Xvfb".as_ref()) {
        Ok(xvfb) if !(setup.page.headed && has_display) => {
            let cookie = [0, 1].map(|half: u8| RandomState::new().hash_one(half).to_be_bytes()).concat();
            // An entry for any host and any display, with each field after its length.
            fs::write(
                home.join(".Xauthority"),
                [&b"\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10"[..], &cookie].concat(),
            )?;
            Ok(Some(xvfb))
        }
        _ if has_display => Ok(None),
        _ => Err(io::Error::other("WebKit needs a display: install Xvfb with `apt install xvfb`")),
    }
}

/// What a new session is asked for.
pub(super) fn capabilities(setup: &Setup, proxy_port: u16) -> Value {
    let start = ["-c", WITH_LOG, &setup.program.to_string_lossy()].map(str::to_owned);
    // The driver's own setting would reach the proxy for https over TLS, and refuse its certificate.
    let proxy = format!("--proxy=http://127.0.0.1:{proxy_port}");
    let own = start.into_iter().chain(SETTINGS.map(str::to_owned)).chain([proxy]);
    let words: Vec<String> = own.chain(setup.page.arguments.clone()).collect();
    json!({"capabilities": {"alwaysMatch": {
        "acceptInsecureCerts": true,
        "unhandledPromptBehavior": "ignore",
        "timeouts": {"script": MOST_MILLISECONDS, "pageLoad": MOST_MILLISECONDS},
        "webkitgtk:browserOptions": {"binary": "/bin/sh", "args": words},
    }}})
}

/// The limits of a run are our own, so the driver's must never be met.
const MOST_MILLISECONDS: u32 = 2_000_000_000;
