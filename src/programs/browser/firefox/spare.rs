//! A second tab whose process starts while a page is on its way to a crash, so that the next run need not wait for one.

use serde_json::{Value, json};

use super::Firefox;
use crate::programs::browser::process::Stop;
use crate::programs::browser::tab::Tab;

#[derive(Default)]
pub(super) struct Spare {
    /// Null until Firefox has made the tab.
    context: Value,
    /// The id of the command whose answer is awaited.
    awaited: Option<u64>,
    url: String,
}

impl Firefox {
    /// Does not wait: [`Self::advance_spare`] takes each further step.
    pub(super) fn open_spare(&mut self, url: &str) {
        let id = self.send("browsingContext.create", json!({"type": "tab", "background": true}));
        self.spare = Spare { context: Value::Null, awaited: Some(id), url: url.to_owned() };
    }

    pub(super) fn advance_spare(&mut self, message: &Value) {
        if self.spare.awaited.take_if(|id| message["id"] == *id).is_none() {
            return;
        }
        if let Some(context) = message["result"].get("context").filter(|_| self.spare.context.is_null()) {
            self.spare.context = context.clone();
            let navigation = json!({"context": context, "url": self.spare.url, "wait": "complete"});
            self.spare.awaited = Some(self.send("browsingContext.navigate", navigation));
        }
    }

    /// The spare tab once it is ready, if there is one.
    pub(super) fn take_spare(&mut self) -> Result<Option<Value>, Stop> {
        while self.spare.awaited.is_some() {
            self.step()?;
        }
        Ok(Some(self.spare.context.take()).filter(|context| !context.is_null()))
    }
}
