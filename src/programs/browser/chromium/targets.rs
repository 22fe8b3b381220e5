//! The frames, pop-ups and workers that have a DevTools session of their own, and the GPU process.

use serde_json::{Value, json};

use super::Chromium;
use crate::judge::Exit;
use crate::programs::browser::log;
use crate::programs::browser::process::Stop;
use crate::programs::browser::tab::{Tab, text};

/// Chromium counts here how each content process that crashed has ended.
const EXIT_CODES: &str = "CrashExitCodes.Renderer";

/// Has each new target wait for us, so that its first message is not missed.
pub(super) fn auto_attach() -> Value {
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})
}

impl Chromium {
    /// Listens to a new target, and lets it run.
    pub(super) fn adopt(&mut self, attached: &Value) {
        let (session, target) = (&attached["sessionId"], &attached["targetInfo"]);
        let kind = text(&target["type"]);
        let is_document = matches!(kind, "page" | "iframe");
        let is_of_browser = text(&target["url"]).starts_with("chrome");
        if target["targetId"] != self.target && !is_of_browser && (is_document || kind.ends_with("worker")) {
            if is_document {
                self.send_to(session, "Page.enable", json!({}));
                self.documents.push(session.clone());
            }
            self.send_to(session, "Runtime.enable", json!({}));
            self.send_to(session, "Log.enable", json!({}));
            self.send_to(session, "Target.setAutoAttach", auto_attach());
        }
        self.send_to(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    pub(super) fn await_documents(&mut self) -> Result<(), Stop> {
        for session in self.documents.clone() {
            let id = self.send_to(&session, "Runtime.evaluate", json!({"expression": "0"}));
            while self.documents.contains(&session) && self.step()?["id"] != id {}
        }
        Ok(())
    }

    /// The event for a crash has the status of the top frame's process, which may be alive.
    pub(super) fn crash(&mut self, status: &Value) -> Stop {
        // The counts are asked for each time, so that they only ever hold the latest crash.
        let id = self.send("Browser.getHistograms", json!({"query": EXIT_CODES, "delta": true}));
        while let Ok(message) = self.link.receive(&mut self.process) {
            if message["id"] == id {
                let counted = &message["result"]["histograms"][0]["buckets"][0]["low"];
                return Stop::ContentCrash([status, counted].iter().find_map(|status| exit_of(status.as_i64()?)));
            }
        }
        Stop::ContentCrash(status.as_i64().and_then(exit_of))
    }

    /// Only the log tells of a crash of the GPU process.
    pub(super) fn check_log(&mut self) -> Result<(), Stop> {
        let exit = log::gpu_status(self.process.new_log_lines()).and_then(exit_of);
        exit.map_or(Ok(()), |exit| Err(Stop::GpuCrash(exit)))
    }
}

/// Reads a status of `waitpid`.
fn exit_of(status: i64) -> Option<Exit> {
    let status = i32::try_from(status).ok().filter(|&status| status > 0)?;
    Some(if status & 0x7f == 0 { Exit::Code(status >> 8) } else { Exit::Signal(status & 0x7f) })
}
