//! Paired devices, and how they reach the hub.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use tieline_core::DeviceId;
use ts_rs::TS;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    TS,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DeviceRole {
    View,
    Control,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PhoneView {
    /// Where devices reach the hub. Null while that is off, or cannot be served.
    pub url: Option<String>,
    pub devices: Vec<DeviceView>,
    /// When the one code that is good expires, which tells it from any other.
    #[ts(type = "string | null")]
    pub code_expires_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DeviceView {
    pub id: DeviceId,
    pub name: String,
    pub role: DeviceRole,
    #[ts(type = "string")]
    pub paired_at: Timestamp,
    /// It has a push subscription.
    pub is_notified: bool,
    /// Why its latest push failed.
    pub push_problem: Option<String>,
}

/// An invitation for one device.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Pairing {
    /// With the code in its fragment, which no proxy sees.
    pub url: String,
    /// To be typed, where the address cannot be opened.
    pub code: String,
    pub role: DeviceRole,
    #[ts(type = "string")]
    pub expires_at: Timestamp,
    /// The rows of the address's QR code, without its margin. A dark module is `#`.
    pub qr: Vec<String>,
    /// The SHA-256 of the certificate, if Tieline generated it: the phone will ask about that one.
    pub fingerprint: Option<String>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct PairRequest {
    pub code: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Paired {
    pub token: String,
    pub device: DeviceView,
}

/// What a device is told of itself.
#[derive(Clone, Debug, Serialize, TS)]
pub struct OwnDevice {
    #[serde(flatten)]
    pub device: DeviceView,
    /// The `applicationServerKey` for a push subscription, in base64url.
    pub push_key: String,
}

/// As `PushSubscription.toJSON()` gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Subscription {
    pub endpoint: String,
    pub keys: SubscriptionKeys,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SubscriptionKeys {
    pub p256dh: String,
    pub auth: String,
}

/// All that a push holds: no body and no name.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Push {
    /// The number of rows in Needs you.
    pub count: u32,
    pub title: String,
}
