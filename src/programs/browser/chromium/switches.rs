//! Joins the user's switches for Chromium to our own.

/// XSLT is off from version 158, and until then it adds a banner to each result.
pub(in crate::programs::browser) const XSLT: [&str; 2] =
    ["--enable-features=XSLT", "--disable-blink-features=GenerateXSLTWarningBanner"];

/// Our switches and then the user's. Of two lists of features Chromium reads only the last, so those are made one.
pub(in crate::programs::browser) fn joined(ours: &[&str], users: &[String]) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for switch in ours.iter().copied().chain(users.iter().map(String::as_str)) {
        let list = switch.split_once('=').filter(|(name, _)| name.ends_with("-features"));
        let earlier = list.and_then(|(name, _)| all.iter_mut().find(|it| it.starts_with(&format!("{name}="))));
        match earlier.zip(list) {
            Some((earlier, (_, features))) => *earlier += &format!(",{features}"),
            None => all.push(switch.to_owned()),
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_features_are_joined() {
        let users = ["--lang=de".to_owned(), "--enable-features=Other".to_owned()];
        assert_eq!(joined(&XSLT, &users), ["--enable-features=XSLT,Other", XSLT[1], "--lang=de"]);
    }
}
