//! Messages on a socket: frames with a length in front, each one MessagePack value with named fields.

use std::io;

use bytes::Bytes;
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

/// Room for the snapshot of a full history in which every cell has colours of its own.
const LONGEST_FRAME: usize = 1 << 30;

pub(crate) type Reader = FramedRead<OwnedReadHalf, LengthDelimitedCodec>;
pub(crate) type Writer = FramedWrite<OwnedWriteHalf, LengthDelimitedCodec>;

pub(crate) fn open(stream: UnixStream) -> (Reader, Writer) {
    let codec = LengthDelimitedCodec::builder().max_frame_length(LONGEST_FRAME).new_codec();
    let (reader, writer) = stream.into_split();
    (FramedRead::new(reader, codec.clone()), FramedWrite::new(writer, codec))
}

pub(crate) fn encode(message: &impl Serialize) -> Bytes {
    rmp_serde::to_vec_named(message).expect("the protocol's types are plain data").into()
}

/// `None` once the other end has gone. Cancel-safe.
pub(crate) async fn receive<T: DeserializeOwned>(reader: &mut Reader) -> io::Result<Option<T>> {
    match reader.next().await {
        None => Ok(None),
        // How Linux tells of an end that closed without reading all that it was sent.
        Some(Err(error)) if error.kind() == io::ErrorKind::ConnectionReset => Ok(None),
        Some(frame) => rmp_serde::from_slice(&frame?)
            .map(Some)
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error)),
    }
}
