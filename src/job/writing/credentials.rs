//! Keeps the credentials and tokens of addresses out of reports.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::job::Job;
use crate::programs::browser::replay::is_secret_name;
use crate::syntax::fixed_pattern;

const MASK: &str = "…";
/// In bytes. A shorter value stands in other text by chance, so it is masked only within an address.
const SHORTEST_SOUGHT: usize = 6;
/// In bytes. A value this long, with both letters and digits, is taken for a token whatever it is called.
const SHORTEST_UNNAMED: usize = 24;

/// Matches the user and password of an address, a parameter of its query or fragment, or a bearer's token.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let user = r#"(?<scheme>://)(?<user>[^\s/?#"'<>`]+)@"#;
    let parameter = r"(?<lead>(?:[?#]|&amp;|&)(?<name>[A-Za-z0-9_.-]+)=)(?<value>[A-Za-z0-9_.~%+/=:@-]+)";
    let bearer = r"(?<bearer>Bearer )[A-Za-z0-9_.~+/=-]{16,}";
    fixed_pattern(&format!("{user}|{parameter}|{bearer}"))
});

/// The secrets in the addresses that a job was given. A program may print one outside any address.
#[derive(Clone, Debug, Default)]
pub(crate) struct Credentials(Vec<String>);

impl Credentials {
    pub fn of(job: &Job) -> Self {
        let mut given: Vec<String> = job.test.command().iter().map(|word| word.to_string_lossy().into()).collect();
        given.extend(job.origin.given.iter().map(|address| address.to_string_lossy().into()));
        given.extend(job.test.page.start.iter().chain(&job.test.against).chain(&job.test.valid).cloned());
        given.extend(job.test.xslt.parameters.iter().cloned());
        let mut secrets = Vec::new();
        for found in given.iter().flat_map(|text| SECRET.captures_iter(text)) {
            let password = found.name("user").and_then(|user| user.as_str().rsplit(':').next());
            let token = found.name("value").filter(|_| is_secret_parameter(&found));
            secrets.extend(password.or(token.map(|token| token.as_str())).map(str::to_owned));
        }
        secrets.retain(|secret| secret.len() >= SHORTEST_SOUGHT);
        Self(secrets)
    }

    /// `text` with a mask in the place of each secret.
    pub fn masked(&self, text: &str) -> String {
        let text = SECRET.replace_all(text, |found: &Captures<'_>| {
            if found.name("user").is_some() {
                format!("://{MASK}@")
            } else if found.name("bearer").is_some() {
                format!("Bearer {MASK}")
            } else if is_secret_parameter(found) {
                format!("{}{MASK}", &found["lead"])
            } else {
                found[0].to_owned()
            }
        });
        self.0.iter().fold(text.into_owned(), |text, secret| text.replace(secret, MASK))
    }
}

fn is_secret_parameter(found: &Captures<'_>) -> bool {
    let value = &found["value"];
    let is_random = value.len() >= SHORTEST_UNNAMED
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
        && !value.contains(['/', '%']);
    is_secret_name(&found["name"]) || is_random
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Tool;

    #[test]
    fn masks_what_is_secret_and_keeps_the_rest_of_an_address() {
        let job = Job::new("a.xml", Tool::command(["upload", "https://bob:hunter2@a.test/?token=s3cr3t"]));
        let credentials = Credentials::of(&job);
        let masked = |text: &str| credentials.masked(text);
        assert_eq!(
            masked("https://ann:pw@b.test/x?page=2&amp;api_key=k#top"),
            "https://…@b.test/x?page=2&amp;api_key=…#top"
        );
        assert_eq!(masked("bad token s3cr3t for hunter2"), "bad token … for …");
        assert_eq!(masked("/cb#t=a1b2c3d4e5f6a1b2c3d4e5f6"), "/cb#t=…");
    }
}
