//! What the host sends, mended so that rmcp drops no line of it unanswered.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use tokio::io::{AsyncRead, ReadBuf};

use crate::surrogates;

/// Passes on whole lines, with U+FFFD for each half of a surrogate pair.
pub(super) struct Mended<R> {
    input: R,
    held: Vec<u8>,
    /// The part of `held` that is mended, and not yet passed on.
    ready: std::ops::Range<usize>,
}

impl<R> Mended<R> {
    pub fn new(input: R) -> Self {
        Self { input, held: Vec::new(), ready: 0..0 }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Mended<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        output: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { input, held, ready } = self.get_mut();
        while ready.start == ready.end {
            held.drain(..std::mem::take(ready).end);
            let mut chunk = ReadBuf::new(output.initialize_unfilled());
            ready!(Pin::new(&mut *input).poll_read(context, &mut chunk))?;
            let (chunk, earlier) = (chunk.filled(), held.len());
            held.extend_from_slice(chunk);
            ready.end = match chunk.iter().rposition(|byte| *byte == b'\n') {
                Some(last) => earlier + last + 1,
                None if held.is_empty() => return Poll::Ready(Ok(())),
                // rmcp refuses a line that is too long, without holding it.
                None if chunk.is_empty() || held.len() > DEFAULT_MAX_LINE_LENGTH => held.len(),
                None => 0,
            };
            surrogates::replace_lone(&mut held[..ready.end]);
        }
        let count = ready.len().min(output.remaining());
        output.put_slice(&held[ready.start..][..count]);
        ready.start += count;
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    #[tokio::test]
    async fn escapes_are_told_apart_wherever_a_read_ends() {
        for pipe_bytes in [1, 5, 4096] {
            let (mut host, input) = tokio::io::duplex(pipe_bytes);
            tokio::spawn(
                async move { host.write_all(b"\\ud83d\\ude00\n\\ud83d\n\n\\ude00").await },
            );
            let mut text = String::new();
            super::Mended::new(input).read_to_string(&mut text).await.unwrap();
            assert_eq!(text, "\\ud83d\\ude00\n\\ufffd\n\n\\ufffd");
        }
    }
}
