//! One connection from a browser to its proxy: a request and its reply, in the clear or in a tunnel with TLS.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use url::Url;

const LONGEST_HEAD: usize = 256 << 10;
/// Browsers open connections that they never use.
const PATIENCE: Duration = Duration::from_secs(20);

/// One certificate serves for every host, since the browser is told to accept any. Its key is never written.
static TLS: LazyLock<Option<Arc<ServerConfig>>> = LazyLock::new(|| {
    let made = rcgen::generate_simple_self_signed(["recording.invalid".to_owned()]).ok()?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated, reason = "it lacks only post-quantum keys, and this traffic never leaves the machine")]
    let builder = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = builder
        .with_safe_default_protocol_versions()
        .ok()?
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.into()], key.into());
    config.ok().map(Arc::new)
});

pub(super) struct Request {
    pub method: String,
    pub address: Url,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0.eq_ignore_ascii_case(name)).map(|header| &*header.1)
    }

    /// `tunnel` is the address that the connection was opened for, if it was.
    fn read(stream: &mut impl Read, tunnel: Option<&Url>) -> io::Result<Self> {
        let mut head = Vec::new();
        while !head.windows(4).any(|window| window == b"\r\n\r\n") && head.len() < LONGEST_HEAD {
            let mut buffer = [0; 4096];
            match stream.read(&mut buffer)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => head.extend_from_slice(&buffer[..count]),
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 128];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head).map_err(io::Error::other)?;
        let (method, target) = (request.method.unwrap_or_default(), request.path.unwrap_or_default());
        let address = match tunnel {
            Some(tunnel) => format!("{}{target}", tunnel.origin().ascii_serialization()),
            None if method == "CONNECT" => format!("https://{target}"),
            None => target.to_owned(),
        };
        let headers = request.headers.iter().map(|it| (it.name.to_owned(), String::from_utf8_lossy(it.value).into()));
        let address = Url::parse(&address).map_err(io::Error::other)?;
        Ok(Self { method: method.to_owned(), address, headers: headers.collect() })
    }
}

pub(super) struct Reply {
    pub status: u16,
    /// Whole lines.
    headers: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16) -> Self {
        Self { status, headers: String::new(), body: Vec::new() }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn with_body(self, body: Vec<u8>) -> Self {
        Self { body, ..self }
    }

    fn write(self, stream: &mut impl Write) -> io::Result<()> {
        let Self { status, headers, body } = self;
        let reason = tungstenite::http::StatusCode::from_u16(status).ok().and_then(|it| it.canonical_reason());
        let (reason, length) = (reason.unwrap_or_default(), body.len());
        let head = format!(
            "HTTP/1.1 {status} {reason}\r\n{headers}Content-Length: {length}\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
        );
        stream.write_all(&[head.into_bytes(), body].concat())
    }
}

/// Answers one request with what `reply_to` gives. A tunnel is opened if it gives status 200 for that.
pub(super) fn serve(mut stream: TcpStream, reply_to: impl Fn(&Request) -> Reply) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let request = Request::read(&mut stream, None)?;
    let reply = reply_to(&request);
    if request.method == "CONNECT" && reply.status == 200 {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let config = TLS.clone().ok_or(io::ErrorKind::Unsupported)?;
        let mut tunnel = StreamOwned::new(ServerConnection::new(config).map_err(io::Error::other)?, stream);
        reply_to(&Request::read(&mut tunnel, Some(&request.address))?).write(&mut tunnel)?;
        tunnel.conn.send_close_notify();
        tunnel.flush()?;
        stream = tunnel.sock;
    } else {
        reply.write(&mut stream)?;
    }
    // Closing with a request's body unread would reset the connection.
    stream.shutdown(Shutdown::Write)?;
    io::copy(&mut stream, &mut io::sink()).map(drop)
}

/// Whether the system shows that another user of this machine has opened the connection.
pub(super) fn is_of_another_user(stream: &TcpStream) -> bool {
    const OWNER_COLUMN: usize = 7;
    let (Ok(peer), Ok(own)) = (stream.peer_addr(), stream.local_addr()) else { return true };
    let ports = [peer, own].map(|address| format!(":{:04X}", address.port()));
    let user = rustix::process::geteuid().as_raw().to_string();
    std::fs::read_to_string("/proc/net/tcp").unwrap_or_default().lines().any(|line| {
        let columns: Vec<&str> = line.split_whitespace().collect();
        let is_peer =
            columns.len() > OWNER_COLUMN && columns[1].ends_with(&ports[0]) && columns[2].ends_with(&ports[1]);
        is_peer && columns[OWNER_COLUMN] != user
    })
}
