//! Names, and finding the terminal that is meant.

use tieline_core::address::{Address, check_name, resolve};
use tieline_core::{Code, TerminalId};

fn terminals() -> Vec<Address> {
    let address = |(number, (project, name)): (u64, (&str, &str))| Address {
        id: TerminalId::from_bits(number),
        project: project.to_owned(),
        name: name.to_owned(),
    };
    (1..).zip([("api", "claude"), ("shop", "claude"), ("shop", "café")]).map(address).collect()
}

#[test]
fn every_spelling_finds_the_terminal() {
    let all = terminals();
    for target in ["café", "cafe\u{301}", "@café", "shop/café", "t-00000003", " café "] {
        assert_eq!(resolve(target, &[&all], &all), Ok(all[2].id), "{target}");
    }
}

#[test]
fn a_near_terminal_is_not_made_ambiguous_by_a_far_one() {
    let all = terminals();
    assert_eq!(resolve("claude", &[&all[1..], &all], &all), Ok(all[1].id));
    let refusal = resolve("claude", &[&all], &all).unwrap_err();
    assert_eq!(refusal.code, Code::AmbiguousTarget);
    assert_eq!(refusal.next, "Use one of: api/claude (t-00000001), shop/claude (t-00000002).");
}

#[test]
fn a_host_may_be_left_out_only_where_nothing_else_fits() {
    let mut all = terminals();
    let far = |number, name: &str| Address {
        id: TerminalId::from_bits(number),
        project: "box:api".into(),
        name: name.into(),
    };
    all.extend([far(4, "claude"), far(5, "codex")]);
    let circles = [&all[3..], &all];
    for (target, index) in [("api/claude", 0), ("box:api/claude", 3), ("api/codex", 4)] {
        assert_eq!(resolve(target, &circles, &all), Ok(all[index].id), "{target}");
    }
}

#[test]
fn a_name_that_could_not_be_addressed_is_refused() {
    for name in ["", " ", "a/b", "@bob", "-x", "person", "t-00000001", &"x".repeat(65)] {
        assert_eq!(check_name(name).unwrap_err().code, Code::BadName, "{name}");
    }
    assert_eq!(check_name("審査\x1b[201~").unwrap(), "審査␛[201~");
}
