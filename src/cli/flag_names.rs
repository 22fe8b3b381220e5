//! The flags that the messages of the back ends advise.

use crate::backends::setting::Setting;

pub(super) fn of(setting: Setting) -> &'static str {
    match setting {
        Setting::AnyCrash => "--any-crash",
        Setting::BrowserPath => "--browser-path",
        Setting::Cold => "--cold",
        Setting::Console => "--console",
        Setting::ExitCode => "--exit-code",
        Setting::Hang => "--hang",
        Setting::Launcher => "--launcher",
        Setting::Match => "--match",
        Setting::MemoryLimit => "--memory-limit",
        Setting::MoreFiles => "--follow or --also",
        Setting::Narrowing => "--match or --against",
        Setting::OwnCommand => "paste the program's own command after --",
        Setting::Sandbox => "--sandbox",
        Setting::Signal => "--signal",
        Setting::Source => "--source",
        Setting::Timeout => "--timeout",
        Setting::Wait => "--wait",
        Setting::When => "--when",
        Setting::WorkDir => "--work-dir",
        Setting::Xslt => "--xslt",
    }
}
