//! The codes that pair a device.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;
use tieline_core::courier::Time;
use tieline_core::{Code, Refusal};
use tieline_protocol::DeviceRole;
use unicode_normalization::UnicodeNormalization;

const CODE_LIFE: Duration = Duration::from_secs(5 * 60);
/// No letter that could be read as a digit. Twelve of these are 60 bits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const GROUPS: usize = 3;
const GROUP_LENGTH: usize = 4;
/// Of wrong codes from anywhere: behind a proxy, every device has the same address.
const MOST_FAILURES: usize = 5;
const FAILURE_WINDOW: Duration = Duration::from_secs(60);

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
    pub fn issue(&mut self, role: DeviceRole, today: Timestamp) -> (String, Timestamp) {
        let letter = |_| char::from(ALPHABET[rand::random_range(..ALPHABET.len())]);
        let code =
            (0..GROUPS).map(|_| (0..GROUP_LENGTH).map(letter).collect()).collect::<Vec<String>>().join("-");
        let expires_at = today + CODE_LIFE;
        self.open = Some(Invitation { code: hash_of_code(&code), role, expires_at });
        self.failures.clear();
        (code, expires_at)
    }

    pub fn expiry(&self) -> Option<Timestamp> {
        self.open.as_ref().map(|open| open.expires_at)
    }

    pub fn withdraw(&mut self) {
        self.open = None;
    }

    pub fn redeem(&mut self, code: &str, now: Time, today: Timestamp) -> Result<DeviceRole, Refusal> {
        self.failures.retain(|&failed_at| now < failed_at + FAILURE_WINDOW);
        if self.failures.len() >= MOST_FAILURES {
            let next = "Wait a minute, or get a new code with `tieline pair`.";
            return Err(Refusal::new(Code::TooManyAttempts, "Too many wrong codes were tried.", next));
        }
        if let Some(open) = self.open.take_if(|it| it.code == hash_of_code(code) && today < it.expires_at) {
            return Ok(open.role);
        }
        self.failures.push_back(now);
        let next = "Get a new one with `tieline pair`.";
        Err(Refusal::new(Code::BadCode, "That code is wrong, used or expired.", next))
    }
}

/// Takes a code as a phone's keyboard may type it.
fn hash_of_code(typed: &str) -> blake3::Hash {
    let letters: String = typed.nfkc().filter(char::is_ascii_alphanumeric).collect();
    blake3::hash(letters.to_uppercase().replace('O', "0").replace(['I', 'L'], "1").as_bytes())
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
