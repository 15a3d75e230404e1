//! What a browser is started with.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

/// The head of the response, in lower case.
fn get(url: &str) -> String {
    let (host, path) = url.strip_prefix("http://").and_then(|rest| rest.split_once('/')).unwrap();
    let (mut stream, mut response) = (TcpStream::connect(host).unwrap(), Vec::new());
    write!(stream, "GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    stream.read_to_end(&mut response).unwrap();
    String::from_utf8_lossy(&response).split("\r\n\r\n").next().unwrap().to_lowercase()
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its opener is not looked up on the PATH")]
fn the_address_on_a_browsers_command_line_works_once() {
    let world = world();
    install_script(&world, "xdg-open", "#!/bin/sh\necho \"$1\" >~/part && mv ~/part ~/opened\n");
    let printed = world.tieline(["up"]).ok().stdout;
    let opened = world.until("the browser", || fs::read_to_string(world.home().join("opened")).ok());
    assert!(!opened.contains("token") && !printed.contains("token"), "{opened} {printed}");

    let first = get(opened.trim());
    let target = first.lines().find_map(|line| line.strip_prefix("location: ")).expect(&first);
    let page = opened.split("/?").next().unwrap();
    assert!(get(&format!("{page}{target}")).starts_with("http/1.1 200"));
    assert!(get(opened.trim()).starts_with("http/1.1 401"));
}
