//! Lets a test use the network of a namespace that it cannot enter, since a socket stays in the
//! namespace where it was made. Standard input is a Unix socket, on which each byte is answered with one.

use std::io::{self, IoSlice, Read};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;

use rustix::net::{AddressFamily, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketType};

fn main() -> io::Result<()> {
    let line = io::stdin();
    for byte in line.lock().bytes() {
        let socket = rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
        let sockets = [socket.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&sockets));
        rustix::net::sendmsg(&line, &[IoSlice::new(&[byte?])], &mut attached, SendFlags::empty())?;
    }
    Ok(())
}
