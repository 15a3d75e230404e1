//! `pair`, `devices` and `revoke`.

use std::io::{self, IsTerminal};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tieline_machine::client::Client;
use tieline_protocol::{DeviceRole, DeviceView, Pairing, verb};

use super::Outcome;
use crate::render;
use crate::report::{Report, warn};

/// In modules, as the standard asks.
const MARGIN: usize = 4;

pub fn pair(client: &Client, role: DeviceRole) -> Outcome {
    let before = client.call(verb::Devices {})?;
    let pairing = client.call(verb::Pair { role })?;
    for DeviceView { name, role, id, .. } in before.devices.iter().filter(|_| before.url.is_none()) {
        warn(&format!(
            "{name} was shut out, and now has the role {role} again. `tieline revoke {id}` unpairs it."
        ));
    }
    let Pairing { url, code, expires_at, fingerprint, .. } = &pairing;
    let warning = fingerprint.as_ref().map(|fingerprint| {
        format!("The phone will warn of the generated certificate. Its SHA-256 is\n{fingerprint}\n")
    });
    let text = format!(
        "Scan this, or open {url}\nThe code {code} pairs one device, with the role {role}, until {}.\n{}\
         `tieline config set phone.enabled false` shuts all devices out again.",
        local(*expires_at, "%T"),
        warning.unwrap_or_default(),
    );
    let report = Report::new(&pairing, text);
    Ok(Report { text: picture(&pairing.qr) + &report.text, ..report })
}

/// Two rows of modules to a line, and dark on light whatever the terminal's own colours are.
fn picture(qr: &[String]) -> String {
    let is_dark = |x: usize, y: usize| {
        let module = || qr.get(y.checked_sub(MARGIN)?)?.as_bytes().get(x.checked_sub(MARGIN)?);
        module() == Some(&b'#')
    };
    let cell = |x, y| [' ', '▄', '▀', '█'][2 * usize::from(is_dark(x, y)) + usize::from(is_dark(x, y + 1))];
    let (on, off) = if io::stdout().is_terminal() { ("\x1b[38;5;16;48;5;231m", "\x1b[m") } else { ("", "") };
    let side = qr.len() + 2 * MARGIN;
    (0..side)
        .step_by(2)
        .map(|y| format!("{on}{}{off}\n", (0..side).map(|x| cell(x, y)).collect::<String>()))
        .collect()
}

pub fn cancel_pairing(client: &Client) -> Outcome {
    let phone = client.call(verb::CancelPairing {})?;
    Ok(Report::new(&phone, "No code is good any more."))
}

pub fn devices(client: &Client) -> Outcome {
    let phone = client.call(verb::Devices {})?;
    let row = |it: &DeviceView| {
        let notified = if it.is_notified { "on" } else { "off" };
        format!("{}\t{}\t{}\t{notified}\t{}", it.name, it.role, local(it.paired_at, "%F %R"), it.id)
    };
    let table = render::table(
        "DEVICE\tROLE\tPAIRED\tPUSH\tID",
        phone.devices.iter().map(row),
        "No device is paired.",
    );
    let state = phone
        .url
        .as_ref()
        .map_or("Devices are shut out.".to_owned(), |url| format!("Devices reach Tieline at {url}"));
    let problems =
        phone.devices.iter().filter_map(|it| Some(format!("{}: {}\n", it.name, it.push_problem.as_ref()?)));
    Ok(Report::new(&phone, format!("{table}\n{}{state}", problems.collect::<String>())))
}

pub fn revoke(client: &Client, device: String) -> Outcome {
    let device = client.call(verb::Revoke { device })?;
    Ok(Report::new(&device, format!("{} is revoked.", device.name)))
}

fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}
