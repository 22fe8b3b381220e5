//! JSON messages to and from a browser, over a pair of pipes or a WebSocket.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Child, ChildStdin, ChildStdout};
use std::time::Duration;

use serde_json::Value;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

use super::process::{Process, Stop};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(60);
/// The parser refuses JSON that is nested 128 deep, as a logged object may be.
const DEEPEST_VALUE: usize = 100;

pub(super) enum Link {
    /// Each message ends with a zero byte.
    Pipes {
        commands: ChildStdin,
        answers: ChildStdout,
        unread: Vec<u8>,
        searched: usize,
    },
    Socket(Box<WebSocket<TcpStream>>),
}

impl Link {
    pub fn pipes(child: &mut Child) -> io::Result<Self> {
        let (commands, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        rustix::io::ioctl_fionbio(&answers, true)?;
        Ok(Self::Pipes { commands, answers, unread: Vec::new(), searched: 0 })
    }

    pub fn socket(port: u16, path: &str) -> io::Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(HANDSHAKE_LIMIT))?;
        // A page may log a message of any size.
        let unlimited = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        let (socket, _) =
            tungstenite::client::client_with_config(format!("ws://127.0.0.1:{port}{path}"), stream, Some(unlimited))
                .map_err(|cause| io::Error::other(cause.to_string()))?;
        socket.get_ref().set_nonblocking(true)?;
        Ok(Self::Socket(Box::new(socket)))
    }

    /// If the browser has gone, the next [`receive`](Self::receive) tells.
    pub fn send(&mut self, message: &Value) {
        match self {
            Self::Pipes { commands, .. } => drop(commands.write_all(format!("{message}\0").as_bytes())),
            Self::Socket(socket) => drop(socket.send(Message::text(message.to_string()))),
        }
    }

    /// The next message, or `Null` if none comes within a moment.
    pub fn receive(&mut self, process: &mut Process) -> Result<Value, Stop> {
        process.check()?;
        match self.take_message() {
            Ok(Some(text)) => Ok(parse(&text)),
            Ok(None) => Ok(process.wait(Some(self.source())).map(|()| Value::Null)?),
            Err(_) => Err(process.crash()),
        }
    }

    fn source(&self) -> BorrowedFd<'_> {
        match self {
            Self::Pipes { answers, .. } => answers.as_fd(),
            Self::Socket(socket) => socket.get_ref().as_fd(),
        }
    }

    fn take_message(&mut self) -> io::Result<Option<Vec<u8>>> {
        let is_pause =
            |cause: &io::Error| matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted);
        match self {
            Self::Pipes { answers, unread, searched, .. } => loop {
                if let Some(length) = unread[*searched..].iter().position(|&byte| byte == 0) {
                    let mut text: Vec<u8> = unread.drain(..=std::mem::take(searched) + length).collect();
                    text.pop();
                    return Ok(Some(text));
                }
                *searched = unread.len();
                let mut buffer = [0; 16 << 10];
                match answers.read(&mut buffer) {
                    Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
                    Ok(count) => unread.extend_from_slice(&buffer[..count]),
                    Err(cause) if is_pause(&cause) => return Ok(None),
                    Err(cause) => return Err(cause),
                }
            },
            // A long command may still wait in the socket's buffer.
            Self::Socket(socket) => match socket.flush().and_then(|()| socket.read()) {
                Ok(message) => Ok(Some(message.into_data().into())),
                Err(tungstenite::Error::Io(cause)) if is_pause(&cause) => Ok(None),
                Err(cause) => Err(io::Error::other(cause)),
            },
        }
    }
}

/// A page's strings may hold half of a surrogate pair, which Rust's may not.
fn parse(text: &[u8]) -> Value {
    serde_json::from_slice(text).unwrap_or_else(|_| {
        let whole = String::from_utf8_lossy(&without_deep_values(text)).replace("\\ud", "\\\\ud");
        serde_json::from_str(&whole).unwrap_or_default()
    })
}

/// Puts `null` in the place of each array or object that is nested too deeply.
fn without_deep_values(json: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(json.len());
    let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
    for &byte in json {
        let depth_before = depth;
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth.max(depth_before) <= DEEPEST_VALUE {
            kept.push(byte);
        } else if depth_before == DEEPEST_VALUE {
            kept.extend(b"null");
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_message_keeps_its_text() {
        let message = format!(r#"{{"args": {}"]\"]"{}, "text": "deep"}}"#, "[".repeat(500), "]".repeat(500));
        assert_eq!(parse(message.as_bytes())["text"], "deep");
    }
}
