//! The least that could do each job, on the same libraries, in a process of its own.

use std::{iter, path::Path, process::Stdio, sync::mpsc};

use axum::{
    Router,
    extract::{
        WebSocketUpgrade,
        ws::{Message, Utf8Bytes},
    },
    routing::{get, post},
    serve::ListenerExt,
};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Child,
    sync::{broadcast, oneshot},
};

use crate::{Machine, load::Target};

pub const FLAG: &str = "--serve-baseline";

pub async fn start(machine: &Machine) -> (Target, Child) {
    let (program, folder) = (std::env::current_exe().unwrap(), machine.folder("baseline"));
    let mut command = machine.command(program.to_str().unwrap(), &[FLAG, folder.to_str().unwrap()]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let port =
        BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    (Target { pid: child.id().unwrap(), port: port.parse().unwrap(), token: "none".into() }, child)
}

/// `message:send` is one grouped, durable insert. `broadcast` writes its body to every socket.
#[tokio::main]
pub async fn serve(folder: &Path) {
    let inserts = start_writer(folder);
    let insert = async move |body: String| {
        let (done, committed) = oneshot::channel();
        inserts.send((body, done)).unwrap();
        committed.await.map(|()| r#"{"ok":true}"#).unwrap()
    };
    let frames = broadcast::Sender::<Utf8Bytes>::new(512);
    let listeners = frames.clone();
    let subscribe = async move |upgrade: WebSocketUpgrade| {
        let mut frames = listeners.subscribe();
        upgrade.read_buffer_size(4096).on_upgrade(async move |mut socket| {
            while let Ok(frame) = frames.recv().await {
                if socket.send(Message::Text(frame)).await.is_err() {
                    return;
                }
            }
        })
    };
    let app = Router::new()
        .route("/api/v1/message:send", post(insert))
        .route("/api/v1/broadcast", post(async move |body: String| drop(frames.send(body.into()))))
        .route("/api/v1/socket", get(subscribe));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    println!("{}", listener.local_addr().unwrap().port());
    axum::serve(listener.tap_io(|stream| stream.set_nodelay(true).unwrap()), app).await.unwrap();
}

fn start_writer(folder: &Path) -> mpsc::Sender<(String, oneshot::Sender<()>)> {
    let mut database = rusqlite::Connection::open(folder.join("baseline.db")).unwrap();
    let setup = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; CREATE TABLE messages (body TEXT)";
    database.execute_batch(setup).unwrap();
    let (inserts, queue) = mpsc::channel::<(String, oneshot::Sender<()>)>();
    std::thread::spawn(move || {
        while let Ok(first) = queue.recv() {
            let (transaction, mut waiting) = (database.transaction().unwrap(), Vec::new());
            for (body, done) in iter::once(first).chain(queue.try_iter()) {
                transaction
                    .prepare_cached("INSERT INTO messages VALUES (?1)")
                    .unwrap()
                    .execute([body])
                    .unwrap();
                waiting.push(done);
            }
            transaction.commit().unwrap();
            waiting.into_iter().for_each(|done| done.send(()).unwrap_or_default());
        }
    });
    inserts
}
