//! One subscriber's events: from the log until it has caught up, then live.

use axum::extract::ws::Utf8Bytes;
use futures_util::{Stream, stream};

use super::{Followed, Reader, delivery::Listening, frame_of};
use crate::{
    Hub,
    auth::TokenHash,
    error::{Error, Result},
};

/// Bytes of events that are read from the log at a time.
const CATCH_UP_BYTES: usize = 256 * 1024;

/// Live frames that are written with one flush at most.
const LIVE_BATCH: usize = 64;

/// Every event after the cursor that the reader may see, once and in order, in batches. An error
/// means that the reader has lost access, or is further behind than the log reaches.
pub(crate) fn feed(
    hub: Hub,
    token: Option<TokenHash>,
    followed: Followed,
) -> impl Stream<Item = Result<Vec<Utf8Bytes>>> {
    let feed = Feed { hub, token, followed, listening: None, caught_up: false };
    stream::unfold(feed, async |mut feed| Some((feed.next_batch().await, feed)))
}

struct Feed {
    hub: Hub,
    token: Option<TokenHash>,
    followed: Followed,
    listening: Option<Listening>,
    caught_up: bool,
}

impl Feed {
    async fn next_batch(&mut self) -> Result<Vec<Utf8Bytes>> {
        loop {
            let frames =
                if self.caught_up { self.live().await } else { Box::pin(self.catch_up()).await? };
            if !frames.is_empty() {
                return Ok(frames);
            }
        }
    }

    async fn live(&mut self) -> Vec<Utf8Bytes> {
        let mut queued = Vec::new();
        if let Some(listening) = &mut self.listening {
            listening.queue.recv_many(&mut queued, LIVE_BATCH).await;
        }
        if queued.is_empty() {
            (self.listening, self.caught_up) = (None, false);
        }
        let cursor = &mut self.followed.cursor;
        let unseen = queued.into_iter().filter(|(seq, _)| {
            seq.is_none_or(|seq| std::mem::replace(cursor, seq.max(*cursor)) < seq)
        });
        unseen.map(|(_, frame)| frame).collect()
    }

    async fn catch_up(&mut self) -> Result<Vec<Utf8Bytes>> {
        let Followed { team, cursor, ref reader } = self.followed;
        // Listening before reading leaves no gap between the two. The cursor drops what both bring.
        self.listening.get_or_insert_with(|| self.hub.delivery().listen(team, reader.clone()));
        let token = self.token;
        let read = self.hub.database().read(move |cx| {
            cx.authenticate(token)?;
            let reader = Reader::calling(cx, team)?;
            if !cx.tx.reaches(team, cursor)? {
                return Err(Error::conflict(
                    "this subscription fell behind the log; subscribe again",
                ));
            }
            Ok((reader, cx.tx.events_after(team, cursor, CATCH_UP_BYTES)?, cx.tx.head(team)?))
        });
        let (reader, events, head) = read.await?;
        if reader != self.followed.reader {
            (self.followed.reader, self.listening) = (reader, None);
            return Ok(Vec::new());
        }
        self.followed.cursor = events.last().map_or(cursor, |last| last.seq);
        self.caught_up = self.followed.cursor == head;
        Ok(events.iter().filter(|event| reader.is_in(event.audience)).map(frame_of).collect())
    }
}
