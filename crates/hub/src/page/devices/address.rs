//! The address at which a phone on the same network reaches this computer.

use std::net::{IpAddr, Ipv4Addr};

use tieline_core::{Code, Refusal};

struct Interface {
    name: String,
    address: Ipv4Addr,
    is_tunnel: bool,
}

pub(super) fn own_address() -> IpAddr {
    let usable = if_addrs::get_if_addrs().unwrap_or_default().into_iter().filter(|it| it.is_oper_up());
    let described = usable.filter_map(|it| {
        let IpAddr::V4(address) = it.ip() else { return None };
        Some(Interface { address, is_tunnel: it.is_p2p(), name: it.name })
    });
    best_of(described).into()
}

/// The system lists its physical interfaces before bridges and tunnels. WSL gives the loopback one an address
/// that looks like a network's.
fn best_of(interfaces: impl Iterator<Item = Interface>) -> Ipv4Addr {
    let is_loopback =
        |it: &Interface| it.address.is_loopback() || it.name == "lo" || it.name.starts_with("loopback");
    interfaces
        .filter(|it| !is_loopback(it))
        .min_by_key(|it| it.is_tunnel)
        .map_or(Ipv4Addr::LOCALHOST, |it| it.address)
}

pub(super) fn check_reachable() -> Result<(), Refusal> {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    if !is_behind_windows(&kernel, own_address()) {
        return Ok(());
    }
    let cause = "WSL runs on a private network inside Windows, which no phone can reach.";
    let next = "Set `networkingMode=mirrored` in .wslconfig, or forward the port and set `phone.public_url`.";
    Err(Refusal::new(Code::BadSetting, cause, next))
}

/// By default WSL 2 translates addresses, and takes its own from 172.16.0.0/12.
fn is_behind_windows(kernel: &str, address: IpAddr) -> bool {
    kernel.contains("microsoft-standard")
        && matches!(address, IpAddr::V4(it) if matches!(it.octets(), [172, 16..=31, ..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn under_wsl_only_a_mirrored_address_is_offered() {
        let kernel = "6.6.87.2-microsoft-standard-WSL2";
        let chosen = |eth0: &str| {
            let listed = [("lo", "127.0.0.1"), ("lo", "10.255.255.254"), ("eth0", eth0)];
            let described = |(name, address): (&str, &str)| Interface {
                name: name.into(),
                address: address.parse().unwrap(),
                is_tunnel: false,
            };
            IpAddr::from(best_of(listed.into_iter().map(described)))
        };
        assert_eq!(chosen("192.168.1.5").to_string(), "192.168.1.5");
        assert!(!is_behind_windows(kernel, chosen("192.168.1.5")));
        assert!(
            is_behind_windows(kernel, chosen("172.28.3.9"))
                && !is_behind_windows("6.8.0-generic", chosen("172.28.3.9"))
        );
    }
}
