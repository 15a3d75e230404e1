//! Messages on a socket: frames with a length in front, each one MessagePack value with named fields.

use std::io;

use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

/// Room for the snapshot of the longest history.
const LONGEST_EVENT: usize = 1 << 30;

/// Room for the longest paste, under the guard of a large screen with a style to each cell.
const LONGEST_REQUEST: usize = 8 << 20;

pub(crate) type Reader = FramedRead<OwnedReadHalf, LengthDelimitedCodec>;
pub(crate) type Writer = FramedWrite<OwnedWriteHalf, LengthDelimitedCodec>;

pub(crate) fn to_keeper(stream: UnixStream) -> (Reader, Writer) {
    open(stream, LONGEST_EVENT, LONGEST_REQUEST)
}

pub(crate) fn to_client(stream: UnixStream) -> (Reader, Writer) {
    open(stream, LONGEST_REQUEST, LONGEST_EVENT)
}

fn open(stream: UnixStream, longest_in: usize, longest_out: usize) -> (Reader, Writer) {
    let codec = |longest| LengthDelimitedCodec::builder().max_frame_length(longest).new_codec();
    let (reader, writer) = stream.into_split();
    (FramedRead::new(reader, codec(longest_in)), FramedWrite::new(writer, codec(longest_out)))
}

pub(crate) fn encode(message: &impl Serialize) -> Bytes {
    rmp_serde::to_vec_named(message).expect("the protocol's types are plain data").into()
}

/// `None` once the other end has gone. Cancel-safe.
pub(crate) async fn receive<T: DeserializeOwned>(reader: &mut Reader) -> io::Result<Option<T>> {
    decode(reader.next().await)
}

/// Takes what a [`Reader`] yields.
pub(crate) fn decode<T: DeserializeOwned>(next: Option<io::Result<BytesMut>>) -> io::Result<Option<T>> {
    match next {
        None => Ok(None),
        // How Linux tells of an end that closed without reading all that it was sent.
        Some(Err(error)) if error.kind() == io::ErrorKind::ConnectionReset => Ok(None),
        Some(frame) => rmp_serde::from_slice(&frame?)
            .map(Some)
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error)),
    }
}
