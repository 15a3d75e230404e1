//! Inviting a device, letting it in, and revoking it.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;
use qrcode::QrCode;
use tieline_core::courier::Time;
use tieline_core::text::{harmless_line, preview};
use tieline_core::{Code, DeviceId, Refusal};
use tokio_util::sync::CancellationToken;
use unicode_normalization::UnicodeNormalization;

use crate::api::{DeviceRole, DeviceView, PairRequest, Paired, Pairing, PhoneView, Topic};
use crate::engine::{Engine, Outcome, fresh_id, unix_millis};
use crate::ledger::{self, Device, Subject};
use crate::secrets::random_key;
use crate::settings;

const CODE_LIFE: Duration = Duration::from_secs(5 * 60);
/// No letter that could be read as a digit. Twelve of these are 60 bits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const GROUPS: usize = 3;
const GROUP_LENGTH: usize = 4;
/// Of wrong codes from anywhere: behind a proxy, every device has the same address.
const MOST_FAILURES: usize = 5;
const FAILURE_WINDOW: Duration = Duration::from_secs(60);
const NAME_LIMIT: usize = 64;

/// A device that has shown its token.
#[derive(Clone)]
pub struct DeviceSession {
    pub id: DeviceId,
    pub role: DeviceRole,
    /// Cancelled when it is revoked, or devices are no longer served.
    pub line: CancellationToken,
}

#[derive(Default)]
pub struct Invitations {
    /// Each replaces the one before.
    open: Option<Invitation>,
    failures: VecDeque<Time>,
}

struct Invitation {
    /// Hashes compare in constant time.
    code: blake3::Hash,
    role: DeviceRole,
    /// By the wall clock, which goes on while a laptop sleeps.
    expires_at: Timestamp,
}

impl Invitations {
    fn issue(&mut self, role: DeviceRole, today: Timestamp) -> (String, Timestamp) {
        let letter = |_| char::from(ALPHABET[rand::random_range(..ALPHABET.len())]);
        let code =
            (0..GROUPS).map(|_| (0..GROUP_LENGTH).map(letter).collect()).collect::<Vec<String>>().join("-");
        let expires_at = today + CODE_LIFE;
        *self = Self {
            open: Some(Invitation { code: hash_of_code(&code), role, expires_at }),
            failures: VecDeque::new(),
        };
        (code, expires_at)
    }

    pub fn withdraw(&mut self) {
        self.open = None;
    }

    fn redeem(&mut self, code: &str, now: Time, today: Timestamp) -> Result<DeviceRole, Refusal> {
        self.failures.retain(|&failed_at| now < failed_at + FAILURE_WINDOW);
        if self.failures.len() >= MOST_FAILURES {
            let next = "Wait a minute, or get a new code with `tieline pair`.";
            return Err(Refusal::new(Code::TooManyAttempts, "Too many wrong codes were tried.", next));
        }
        let invitation = self.open.take_if(|it| it.code == hash_of_code(code) && today < it.expires_at);
        invitation.map(|invitation| invitation.role).ok_or_else(|| {
            self.failures.push_back(now);
            Refusal::new(
                Code::BadCode,
                "That code is wrong, used or expired.",
                "Get a new one with `tieline pair`.",
            )
        })
    }
}

/// As a phone's keyboard may type it.
fn hash_of_code(typed: &str) -> blake3::Hash {
    let letters: String = typed.nfkc().filter(char::is_ascii_alphanumeric).collect();
    blake3::hash(letters.to_uppercase().replace('O', "0").replace(['I', 'L'], "1").as_bytes())
}

fn fingerprint(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}

impl Engine {
    pub(super) fn device_view(&self, device: &Device) -> DeviceView {
        DeviceView {
            id: device.id,
            name: device.name.clone(),
            role: device.role,
            paired_at: Timestamp::from_millisecond(device.paired_at).unwrap_or_default(),
            is_notified: device.subscription.is_some(),
            push_problem: self.phone.push_problems.get(&device.id).cloned(),
        }
    }

    pub(crate) fn phone_view(&self) -> ledger::Result<PhoneView> {
        Ok(PhoneView {
            url: self.phone.server.as_ref().map(|server| server.url.clone()),
            devices: self.ledger.devices()?.iter().map(|device| self.device_view(device)).collect(),
            code_expires_at: self.phone.invitations.open.as_ref().map(|open| open.expires_at),
        })
    }

    pub(crate) fn cancel_pairing(&mut self) -> ledger::Result<PhoneView> {
        self.phone.invitations.withdraw();
        self.phone_view()
    }

    pub(crate) fn invite(&mut self, role: DeviceRole) -> Outcome<Pairing> {
        let enabled = self.enable_devices();
        // After a refusal, what is served goes back to what the settings say.
        self.follow_phone_settings();
        enabled?;
        let server = self.phone.server.as_ref().ok_or_else(|| {
            Refusal::new(Code::BadSetting, "The phone's settings changed meanwhile.", "Try again.")
        })?;
        let (code, expires_at) = self.phone.invitations.issue(role, Timestamp::now());
        let url = format!("{}/#pair={code}", server.url);
        let qr = QrCode::new(&url)
            .expect("a host's name is short")
            .render()
            .quiet_zone(false)
            .dark_color('#')
            .light_color(' ')
            .build();
        let qr = qr.lines().map(str::to_owned).collect();
        Ok(Pairing { url, code, role, expires_at, qr, fingerprint: server.fingerprint.clone() })
    }

    /// The setting is changed only once it is known to work.
    fn enable_devices(&mut self) -> Outcome<()> {
        let wanted = settings::Phone { enabled: true, ..self.files.settings.phone.clone() };
        if self.phone.server.as_ref().is_none_or(|server| server.has_moved(&wanted)) {
            self.serve_devices(wanted);
        }
        if let Some(problem) = &self.phone.problem {
            return Err(problem.clone().into());
        }
        if !self.files.settings.phone.enabled {
            self.set("phone.enabled", "true")?;
        }
        Ok(())
    }

    /// `tokens` are what the device holds from an earlier pairing, which this one replaces.
    pub(crate) fn pair(
        &mut self,
        PairRequest { code, name }: &PairRequest,
        tokens: &[String],
    ) -> Outcome<Paired> {
        let now = self.now();
        let role = self.phone.invitations.redeem(code, now, Timestamp::now())?;
        if let Some(earlier) = self.device_with(tokens)? {
            self.revoke(&earlier.id.to_string())?;
        }
        let token = random_key();
        let device = Device {
            id: fresh_id(|id| self.ledger.device(id))?,
            name: Some(preview(name, NAME_LIMIT))
                .filter(|name| !name.is_empty())
                .unwrap_or("Phone".to_owned()),
            role,
            paired_at: unix_millis(),
            fingerprint: fingerprint(&token),
            subscription: None,
        };
        self.ledger.save_device(&device)?;
        let text = format!("The device {} was paired, with the role {role}.", device.name);
        self.ledger.log(Topic::Setting, Subject::Device(device.id), "paired", &text)?;
        Ok(Paired { token, device: self.device_view(&device) })
    }

    fn device_with(&self, tokens: &[String]) -> ledger::Result<Option<Device>> {
        tokens.iter().find_map(|token| self.ledger.device_with(&fingerprint(token)).transpose()).transpose()
    }

    pub(crate) fn admit_device(&mut self, tokens: &[String]) -> Outcome<DeviceSession> {
        let found = self.device_with(tokens)?;
        let Device { id, role, .. } = found.filter(|_| self.phone.server.is_some()).ok_or_else(not_paired)?;
        Ok(DeviceSession { id, role, line: self.phone.lines.entry(id).or_default().clone() })
    }

    pub(crate) fn revoke(&mut self, meant: &str) -> Outcome<DeviceView> {
        let (mut devices, meant) = (self.ledger.devices()?, harmless_line(meant));
        devices.retain(|device| device.id.to_string() == meant || device.name == meant);
        let next = "`tieline devices` lists them, with their ids.";
        let device = match &devices[..] {
            [device] => device,
            [] => {
                return Err(
                    Refusal::new(Code::UnknownId, format!("No device `{meant}` is paired."), next).into()
                );
            }
            _ => {
                return Err(Refusal::new(
                    Code::AmbiguousTarget,
                    format!("More than one device is called `{meant}`."),
                    next,
                )
                .into());
            }
        };
        self.ledger.remove_device(device.id)?;
        self.phone.lines.remove(&device.id).iter().for_each(CancellationToken::cancel);
        self.ledger.log(
            Topic::Setting,
            Subject::Device(device.id),
            "revoked",
            &format!("The device {} was revoked.", device.name),
        )?;
        Ok(self.device_view(device))
    }
}

pub fn not_paired() -> Refusal {
    Refusal::new(Code::SignedOut, "This device is not paired.", "Run `tieline pair` on the computer.")
}

#[cfg(test)]
mod tests {
    use super::*;

    const TODAY: Timestamp = Timestamp::UNIX_EPOCH;

    #[test]
    fn a_code_works_once_however_it_is_typed_and_not_after_it_expires() {
        let mut invitations = Invitations::default();
        let (code, _) = invitations.issue(DeviceRole::View, TODAY);
        let typed = code.to_lowercase().replace('-', " ").replace('0', "o").replace('1', "l");
        assert_eq!(invitations.redeem(&typed, Time::ZERO, TODAY), Ok(DeviceRole::View));
        assert_eq!(invitations.redeem(&code, Time::ZERO, TODAY).unwrap_err().code, Code::BadCode);

        let (code, expires_at) = invitations.issue(DeviceRole::View, TODAY);
        assert_eq!(invitations.redeem(&code, Time::ZERO, expires_at).unwrap_err().code, Code::BadCode);
    }

    #[test]
    fn after_five_wrong_codes_not_even_the_right_one_is_tried_for_a_minute() {
        let mut invitations = Invitations::default();
        let (code, _) = invitations.issue(DeviceRole::Control, TODAY);
        for _ in 0..MOST_FAILURES {
            assert_eq!(invitations.redeem("", Time::ZERO, TODAY).unwrap_err().code, Code::BadCode);
        }
        assert_eq!(
            invitations.redeem(&code, Time::from_secs(59), TODAY).unwrap_err().code,
            Code::TooManyAttempts
        );
        assert_eq!(invitations.redeem(&code, FAILURE_WINDOW, TODAY), Ok(DeviceRole::Control));
    }
}
