//! Web Push: RFC 8030, encrypted as in RFC 8291 and signed as in RFC 8292 (VAPID).

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use axum::http::{StatusCode, Uri};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use jiff::Timestamp;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;
use tieline_core::{Code, Refusal};
use tieline_engine::PushMessage;
use tieline_engine::requests::{PushOutcome, Pushed};
use tieline_machine::private::write_private;
use tieline_machine::{Home, blocking};
use tieline_protocol::Subscription;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use web_push_native::p256::PublicKey;
use web_push_native::p256::ecdsa::signature::Signer;
use web_push_native::p256::ecdsa::{Signature, SigningKey};
use web_push_native::{Auth, WebPushBuilder};

use crate::hub::Hub;

/// How long a push waits for a phone that is off, and how long its signature holds.
const LIFE: Duration = Duration::from_secs(12 * 60 * 60);
const LONGEST_ANSWER: u64 = 4096;
/// Apple refuses a push whose sender is at no public name. This one is reserved, and reaches nobody.
const ANONYMOUS: &str = "mailto:tieline@example.com";
const PRIVATE_ENDINGS: &[&str] = &[
    "local",
    "localhost",
    "localdomain",
    "internal",
    "lan",
    "home",
    "corp",
    "arpa",
    "test",
    "invalid",
    "example",
];
const DEADLINE: Duration = Duration::from_secs(20);

/// Tells push services that all of this hub's pushes come from one sender.
pub struct Key(SigningKey);

pub async fn send(hub: Hub, message: PushMessage) {
    blocking(move || {
        let outcome =
            post(hub.home(), &message).unwrap_or_else(|error| PushOutcome::Failed(format!("{error:#}")));
        hub.tell(Pushed { device: message.device, subscription: message.subscription, outcome });
    })
    .await
}

impl Key {
    pub fn of(home: &Home) -> Result<Self> {
        let path = home.phone_keys().join("push.key");
        let read = || fs::read(&path).map(|bytes| SigningKey::from_slice(&bytes).ok());
        if !path.exists() || read()?.is_none() {
            write_private(&path, &rand::random::<[u8; 32]>())?;
        }
        read()?.map(Self).with_context(|| format!("{} is damaged", path.display()))
    }

    pub fn public(&self) -> String {
        BASE64.encode(self.0.verifying_key().to_encoded_point(false))
    }

    fn authorization(&self, audience: &str, sender: &str) -> String {
        let claims = json!({ "aud": audience, "exp": (Timestamp::now() + LIFE).as_second(), "sub": sender });
        let signed = [json!({ "typ": "JWT", "alg": "ES256" }), claims]
            .map(|part| BASE64.encode(part.to_string()))
            .join(".");
        let signature: Signature = self.0.sign(signed.as_bytes());
        format!("vapid t={signed}.{}, k={}", BASE64.encode(signature.to_bytes()), self.public())
    }
}

/// Push services want a way to know the sender, and its URL is the only one.
fn subject_for(url: &str) -> &str {
    let is_public = |host: &str| {
        let ending = host.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
        ending.is_some_and(|it| it.starts_with(char::is_alphabetic) && !PRIVATE_ENDINGS.contains(&&*it))
    };
    if url.parse::<Uri>().is_ok_and(|url| url.host().is_some_and(is_public)) { url } else { ANONYMOUS }
}

pub fn check(subscription: &Subscription) -> Result<(), Refusal> {
    parse(subscription).map(drop).map_err(|error| {
        let cause = format!("That is no push subscription: {error}.");
        Refusal::new(Code::BadRequest, cause, "Turn notifications on again.")
    })
}

/// A device chooses the endpoint, so only HTTPS is ever spoken to it: no local service is reached in the clear.
fn parse(Subscription { endpoint, keys }: &Subscription) -> Result<(Uri, WebPushBuilder)> {
    let endpoint: Uri = endpoint.parse()?;
    ensure!(endpoint.scheme_str() == Some("https"), "its endpoint is not HTTPS");
    let decode = |key: &str| BASE64.decode(key.trim_end_matches('='));
    let key =
        PublicKey::from_sec1_bytes(&decode(&keys.p256dh)?).ok().context("its key is no point of P-256")?;
    let auth = Auth::from_exact_iter(decode(&keys.auth)?).context("its secret is not 16 bytes")?;
    Ok((endpoint.clone(), WebPushBuilder::new(endpoint, key, auth).with_valid_duration(LIFE)))
}

fn post(home: &Home, message: &PushMessage) -> Result<PushOutcome> {
    let key = Key::of(home)?;
    let (endpoint, builder) = parse(&message.subscription)?;
    let audience = format!("https://{}", endpoint.authority().context("its endpoint has no host")?);
    let mut request = builder.build(serde_json::to_vec(&message.push)?)?;
    let headers = request.headers_mut();
    headers.insert("authorization", key.authorization(&audience, subject_for(&message.url)).parse()?);
    // It replaces one that the phone has yet to get.
    headers.insert("topic", "needsyou".parse()?);
    headers.insert("urgency", "high".parse()?);
    let mut response = agent(message.authorities.as_deref())?.run(request)?;
    match response.status() {
        StatusCode::NOT_FOUND | StatusCode::GONE => Ok(PushOutcome::Gone),
        status if status.is_success() => Ok(PushOutcome::Accepted),
        status if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS => {
            let answer = response.body_mut().with_config().limit(LONGEST_ANSWER).read_to_string();
            Ok(PushOutcome::Refused(format!("{status} {}", answer.unwrap_or_default())))
        }
        status => bail!("{audience} answered {status}"),
    }
}

/// `authorities` is a PEM file of those to trust, in place of Mozilla's.
fn agent(authorities: Option<&Path>) -> Result<ureq::Agent> {
    let roots = match authorities {
        None => RootCerts::WebPki,
        Some(file) => {
            let certificates =
                CertificateDer::pem_file_iter(file)?.map(|der| Ok(Certificate::from_der(&der?).to_owned()));
            RootCerts::new_with_certs(&certificates.collect::<Result<Vec<_>>>()?)
        }
    };
    let tls = TlsConfig::builder()
        .root_certs(roots)
        .unversioned_rustls_crypto_provider(crate::tls::provider())
        .build();
    let config = ureq::Agent::config_builder().tls_config(tls).https_only(true).max_redirects(0);
    Ok(config.http_status_as_error(false).timeout_global(Some(DEADLINE)).build().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sender_is_the_hubs_address_only_if_that_is_public() {
        for private in
            ["https://localhost:7443", "https://Laptop.LOCAL", "https://192.168.1.5:7443", "https://[::1]"]
        {
            assert_eq!(subject_for(private), ANONYMOUS);
        }
        assert_eq!(subject_for("https://laptop.tail1234.ts.net"), "https://laptop.tail1234.ts.net");
    }
}
