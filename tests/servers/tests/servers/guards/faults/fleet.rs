//! Two server processes, either of which can be killed and replaced.

use std::sync::{Arc, Mutex};

use crate::support::{Client, Hello, HttpServer, Launch, STATELESS, YES};

#[derive(Clone, Copy)]
pub enum Kind {
    /// Its client cannot elicit, and confirms by token.
    Stdio,
    /// Its client is stateless, and asks the person.
    Http,
}

pub struct Fleet {
    launch: Launch,
    kind: Kind,
    members: [Mutex<Member>; 2],
}

struct Member {
    client: Arc<Client>,
    server: Option<HttpServer>,
}

impl Fleet {
    pub async fn start(launch: Launch, kind: Kind) -> Self {
        let (one, other) = tokio::join!(Member::start(&launch, kind), Member::start(&launch, kind));
        Self {
            launch,
            kind,
            members: [one, other].map(Mutex::new),
        }
    }

    /// Numbers wrap around, so that the next one is always the other server.
    pub fn client(&self, number: usize) -> Arc<Client> {
        Arc::clone(&self.members[number % 2].lock().unwrap().client)
    }

    pub async fn kill_and_replace(&self, number: usize) {
        let member = &self.members[number % 2];
        let server = member.lock().unwrap().server.take();
        match server {
            Some(mut server) => server.kill().await,
            None => self.client(number).kill().await,
        }
        let successor = Member::start(&self.launch, self.kind).await;
        *member.lock().unwrap() = successor;
    }
}

impl Member {
    async fn start(launch: &Launch, kind: Kind) -> Self {
        let (client, server) = match kind {
            Kind::Stdio => (launch.stdio(Hello::default()).await, None),
            Kind::Http => {
                let server = launch.clone().set("NO_AUTH", true).http().await;
                (
                    server
                        .client(Hello::speaking(STATELESS).answering(YES))
                        .await,
                    Some(server),
                )
            }
        };
        Self {
            client: Arc::new(client),
            server,
        }
    }
}
