//! The server for paired devices: over TLS, or on loopback behind the person's own HTTPS proxy.

mod address;
mod certificate;
mod roles;
mod routes;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Uri;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tieline_core::{Code, Refusal};
use tieline_protocol::settings::Phone;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use self::address::{check_reachable, own_address};
use self::certificate::Certificate;
use crate::hub::Hub;

/// Strangers can connect here, and must not use up the hub's file descriptors.
const MOST_CONNECTIONS: usize = 64;
/// How long a device may take over its handshake, and over a request's head.
const GREETING_DEADLINE: Duration = Duration::from_secs(10);

pub struct Server {
    pub url: String,
    /// The SHA-256 of the certificate, if it is a generated one.
    pub fingerprint: Option<String>,
    port: u16,
    task: AbortOnDropHandle<()>,
}

impl Server {
    pub fn start(settings: &Phone, hub: &Hub) -> Result<Self, Refusal> {
        let origin = settings.public_url.origin();
        if settings.behind_proxy && origin.is_none() {
            let cause = "`phone.behind_proxy` is on, but the proxy's address is not known.";
            return Err(Refusal::new(Code::BadSetting, cause, "Set `phone.public_url`."));
        }
        let proxy = if settings.behind_proxy { origin.map(str::to_owned) } else { None };
        if settings.address.is_unspecified() && origin.is_none() {
            check_reachable()?;
        }
        let (listener, port) = super::bind(settings.socket()).map_err(|error| {
            let cause = format!("Devices cannot be served on {}: {error}.", settings.socket());
            Refusal::new(Code::PortTaken, cause, "Set another `phone.port` or `phone.address`.")
        })?;
        let url = url_of(settings, port);
        let host =
            url.parse::<Uri>().ok().and_then(|url| Some(url.host()?.trim_matches(['[', ']']).to_owned()));
        let certificate = proxy
            .is_none()
            .then(|| Certificate::prepare(settings, hub.home(), &host.unwrap_or_default()))
            .transpose()?;
        let fingerprint = certificate.as_ref().and_then(|certificate| certificate.fingerprint.clone());
        let routes = routes::all(hub.clone(), proxy);
        let task = AbortOnDropHandle::new(tokio::spawn(accept(listener, certificate.map(Arc::new), routes)));
        Ok(Self { url, fingerprint, port, task })
    }

    /// The computer has another address by now, as a laptop on another network does.
    pub fn has_moved(&self, settings: &Phone) -> bool {
        self.url != url_of(settings, self.port)
    }

    /// Returns once its port is free, so it must not be called from a task.
    pub fn stop(self) {
        self.task.abort();
        tokio::runtime::Handle::current().block_on(self.task).ok();
    }
}

fn url_of(settings: &Phone, port: u16) -> String {
    if let Some(origin) = settings.public_url.origin() {
        return origin.to_owned();
    }
    let address = if settings.address.is_unspecified() { own_address() } else { settings.address };
    format!("https://{}", SocketAddr::new(address, port))
}

async fn accept(mut listener: TcpListener, certificate: Option<Arc<Certificate>>, routes: Router) {
    let mut connections = VecDeque::<AbortOnDropHandle<_>>::new();
    loop {
        let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
        connections.retain(|connection| !connection.is_finished());
        // The oldest makes room, so that stalled ones keep no device out. A WebSocket has left the list.
        if connections.len() == MOST_CONNECTIONS {
            connections.pop_front();
        }
        let connection = tokio::spawn(greet(stream, certificate.clone(), routes.clone()));
        connections.push_back(AbortOnDropHandle::new(connection));
    }
}

async fn greet(stream: TcpStream, certificate: Option<Arc<Certificate>>, routes: Router) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let Some(certificate) = certificate else { return serve(stream, routes).await };
    let acceptor = certificate.acceptor().inspect_err(|error| tracing::warn!("{error:#}")).ok()?;
    serve(tokio::time::timeout(GREETING_DEADLINE, acceptor.accept(stream)).await.ok()?.ok()?, routes).await
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, routes: Router) -> Option<()> {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(GREETING_DEADLINE);
    http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)).with_upgrades().await.ok()
}
