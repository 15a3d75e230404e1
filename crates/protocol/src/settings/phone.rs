//! How paired devices reach the hub.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use http::Uri;
use serde::{Deserialize, Serialize};

/// `https://`, the longest DNS name and a port. That fits in a QR code.
const LONGEST_ORIGIN: usize = 267;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Phone {
    pub enabled: bool,
    pub address: IpAddr,
    pub port: u16,
    pub public_url: PublicUrl,
    /// The person's own HTTPS proxy or tunnel is in front, so the hub speaks HTTP, on loopback only.
    pub behind_proxy: bool,
    /// PEM files. With both empty, a certificate is generated.
    pub certificate: PathBuf,
    pub key: PathBuf,
}

/// Empty, or an HTTPS origin as a browser spells it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PublicUrl(String);

impl Default for Phone {
    fn default() -> Self {
        Self {
            enabled: false,
            address: Ipv4Addr::UNSPECIFIED.into(),
            port: 7443,
            public_url: PublicUrl::default(),
            behind_proxy: false,
            certificate: PathBuf::new(),
            key: PathBuf::new(),
        }
    }
}

impl Phone {
    /// No setting makes the hub speak plain HTTP off loopback.
    pub fn socket(&self) -> SocketAddr {
        let is_exposed = self.behind_proxy && !self.address.is_loopback();
        SocketAddr::new(if is_exposed { Ipv4Addr::LOCALHOST.into() } else { self.address }, self.port)
    }
}

impl PublicUrl {
    pub fn origin(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|origin| !origin.is_empty())
    }
}

impl TryFrom<String> for PublicUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim().trim_end_matches('/').to_lowercase();
        let origin = text.strip_suffix(":443").unwrap_or(&text);
        let is_origin = |uri: Uri| {
            let port = uri.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
            uri.host().is_some_and(|host| origin == format!("https://{host}{port}"))
        };
        match origin.is_empty() || (origin.len() <= LONGEST_ORIGIN && origin.parse().is_ok_and(is_origin)) {
            true => Ok(Self(origin.to_owned())),
            false => Err("expected https:// and a host, perhaps with a port, and no path"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_for_a_proxy_is_only_ever_on_loopback() {
        assert!(Phone { behind_proxy: true, ..Phone::default() }.socket().ip().is_loopback());
    }

    #[test]
    fn a_public_url_is_an_https_origin_however_it_is_typed() {
        let parse = |text: &str| PublicUrl::try_from(text.to_owned()).map(|url| url.0);
        assert_eq!(parse(" HTTPS://Box.example:443/ ").unwrap(), "https://box.example");
        assert_eq!(parse("https://[::1]:8443").unwrap(), "https://[::1]:8443");
        let long = format!("https://{}", "a".repeat(300));
        for wrong in [
            &long,
            "http://box.example",
            "box.example",
            "https://box.example/tieline",
            "https://me@box.example",
            "https://box.example:99999",
        ] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }
}
