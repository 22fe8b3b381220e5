//! Small stylesheets, a server that nothing may reach, and ways to read a run.

use std::net::{TcpListener, UdpSocket};

use crate::common::{Finished, Scratch};

/// Runs the input and an empty document, and stops, for tests of what is kept and not of the search.
pub const BRIEFLY: &str = "--max-tests 2";

/// A stylesheet with `body` as the template for the root, and a template that does not matter.
pub fn stylesheet(body: &str) -> String {
    format!(
        r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/">{body}</xsl:template>
  <xsl:template match="spare"><p><xsl:value-of select="@name"/></p></xsl:template>
</xsl:stylesheet>
"#
    )
}

/// A scratch folder with `doc.xsl`.
pub fn with_stylesheet(body: &str) -> Scratch {
    Scratch::new().with("doc.xsl", stylesheet(body))
}

/// A program that notes each start in the log, and then is `program`.
pub fn counting(program: &str) -> String {
    format!("echo \"$*\" >>\"$LOG\"\nexec {program} \"$@\"")
}

/// Runs the command that a finished reduction gives for seeing its failure.
pub fn reproduce(scratch: &Scratch, finished: &Finished) -> Finished {
    let json = finished.json();
    scratch.run(&format!("exec 2>&1; {}", json["reproduce"].as_str().unwrap().lines().next().unwrap()))
}

/// Listens on loopback, and never answers.
pub struct Bystander {
    tcp: TcpListener,
    udp: UdpSocket,
}

impl Bystander {
    pub fn new() -> Self {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
        Self { tcp, udp }
    }

    /// Puts the ports in place of `TCP_PORT` and `UDP_PORT`.
    pub fn fill(&self, text: &str) -> String {
        let [tcp, udp] =
            [self.tcp.local_addr(), self.udp.local_addr()].map(|address| address.unwrap().port().to_string());
        text.replace("TCP_PORT", &tcp).replace("UDP_PORT", &udp)
    }

    pub fn was_reached(&self) -> bool {
        self.tcp.accept().is_ok() || self.udp.recv(&mut [0; 2048]).is_ok()
    }
}

/// A HAR file with a response for each address, media type and body.
pub fn har(entries: &[(&str, &str, &str)]) -> String {
    let entry = |&(url, media_type, text): &(&str, &str, &str)| {
        let content = serde_json::json!({"mimeType": media_type, "text": text});
        serde_json::json!({"request": {"url": url}, "response": {"status": 200, "content": content}})
    };
    serde_json::json!({"log": {"entries": entries.iter().map(entry).collect::<Vec<_>>()}}).to_string()
}
