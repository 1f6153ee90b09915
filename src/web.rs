//! The map's server: one page and a JSON API over the library, for this machine alone.

#[cfg(all(test, feature = "schema"))]
mod bindings;
mod command;
mod flights;
mod guard;
mod http;
mod shapes;
mod simulation;
mod terms;
mod workspace;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::routing::{MethodRouter, get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wideberth_formats::file;
use wideberth_options::FlightOptions;

pub use workspace::{FileKind, Workspace};

use http::{BadRequest, HttpError, Reply};
use workspace::OpenFile;

/// The most bytes in a request that is not a file.
pub const MAX_JSON_BYTES: usize = 1 << 20;

/// The base map that the page offers unless it is given another.
pub const DEFAULT_TILES: &str = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";

/// How many requests are worked on at once. Further ones wait.
const WORKERS: usize = 8;

/// Why the page could not be bundled; empty if it was.
const PAGE_FAULT: &str = env!("WIDEBERTH_PAGE_FAULT");

macro_rules! bundled {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/web/dist/", $name))
    };
}

/// The address, type and text of each part of the page.
const PAGE: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("../web/src/index.html")),
    ("/page.css", "text/css; charset=utf-8", bundled!("page.css")),
    ("/page.js", "text/javascript; charset=utf-8", bundled!("page.js")),
    ("/worker.js", "text/javascript; charset=utf-8", bundled!("worker.js")),
];

/// Why the server cannot start.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// The build had no Node.js, or no registry.
    #[error(
        "this wideberth was built without the map's page ({PAGE_FAULT})\n\
         hint: install Node.js 18 or later with npm, then install wideberth again with \
         `cargo install --force`; in a checkout, `touch build.rs` and build again"
    )]
    NoPage,
    /// The port cannot be had.
    #[error(
        "cannot listen on port {port}: {cause}\nhint: pass another --port, or 0 for a free one"
    )]
    Port {
        /// The port.
        port: u16,
        /// What the system said.
        cause: io::Error,
    },
    /// A setting cannot be used.
    #[error(transparent)]
    Input(#[from] BadRequest),
}

/// The map, ready to listen.
pub struct MapServer(Arc<ServerState>);

struct ServerState {
    /// Requests work on a snapshot, so that a slow one holds up no other.
    current: Mutex<Arc<Workspace>>,
    /// Held while the next workspace is made, so that no change is lost.
    changing: Mutex<()>,
    settings: FlightOptions,
    tiles: String,
    policy: HeaderValue,
}

/// The open files, and what the page starts from.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct FilesReply<'a> {
    /// Differs after every change to the files.
    revision: String,
    files: &'a [OpenFile],
    settings: &'a FlightOptions,
    /// The base map's URL template.
    tiles: &'a str,
    max_file_bytes: u64,
}

/// A socket on the loopback address.
pub struct Listener(TcpListener);

impl Listener {
    /// Listens on `port`; 0 takes a free one.
    pub fn bind(port: u16) -> Result<Self, ServeError> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        socket.map(Self).map_err(|cause| ServeError::Port { port, cause })
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

impl MapServer {
    /// A map that opens on `workspace` with `settings`. Its base map, if the user turns that on,
    /// comes from the URL template `tiles`.
    pub fn new(
        workspace: Workspace,
        settings: FlightOptions,
        tiles: &str,
    ) -> Result<Self, ServeError> {
        if !PAGE_FAULT.is_empty() {
            return Err(ServeError::NoPage);
        }
        let mut settings = settings;
        // The page shows whole seconds.
        settings.settings.depart =
            settings.settings.depart.and_then(|time| time.round(jiff::Unit::Second).ok());
        Ok(Self(Arc::new(ServerState {
            current: Mutex::new(Arc::new(workspace)),
            changing: Mutex::default(),
            settings,
            tiles: tiles.into(),
            policy: guard::content_policy(tiles)?,
        })))
    }

    /// Answers requests until the process ends.
    pub fn serve(self, listener: Listener) -> io::Result<()> {
        listener.0.set_nonblocking(true)?;
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_all().max_blocking_threads(WORKERS).build()?.block_on(async {
            // A delayed packet would show as a route that lags behind its pin.
            let listener = tokio::net::TcpListener::from_std(listener.0)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, router(self.0)).await
        })
    }
}

impl ServerState {
    fn workspace(&self) -> Arc<Workspace> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Replaces the workspace with what `change` makes of it, or else leaves it as it is.
    fn change(&self, change: impl FnOnce(&Workspace) -> Result<Workspace, HttpError>) -> Reply {
        let _turn = self.changing.lock().unwrap_or_else(PoisonError::into_inner);
        let next = Arc::new(change(&self.workspace())?);
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = next;
        self.describe()
    }

    fn describe(&self) -> Reply {
        let workspace = self.workspace();
        let reply = FilesReply {
            revision: workspace.revision(),
            files: workspace.files(),
            settings: &self.settings,
            tiles: &self.tiles,
            max_file_bytes: file::MAX_BYTES,
        };
        http::json(&workspace, &reply)
    }
}

type App = State<Arc<ServerState>>;

fn router(state: Arc<ServerState>) -> Router {
    let page = PAGE.into_iter().fold(Router::new(), |router, (path, media_type, text)| {
        router.route(path, get(move || async move { ([(CONTENT_TYPE, media_type)], text) }))
    });
    page.route("/api/files", get(async |app: App| app.describe()).post(add_file))
        .route("/api/files/{id}", get(save_zones).delete(remove_file))
        .route("/api/zones", get(zones))
        .route("/api/looks", call(shapes::looks))
        .route("/api/plan", call(flights::plan))
        .route("/api/check", call(flights::check))
        .route("/api/repair", call(flights::repair))
        .route("/api/simulate", call(simulation::simulate))
        .fallback(async || {
            HttpError::new(StatusCode::NOT_FOUND, "there is nothing at this address")
        })
        .layer(middleware::from_fn_with_state(state.policy.clone(), guard::admit))
        .with_state(state)
}

/// The route that gives its JSON body to `work`.
fn call<T: DeserializeOwned + 'static>(
    work: fn(&Workspace, T) -> Reply,
) -> MethodRouter<Arc<ServerState>> {
    post(move |State(app): App, request: Request| async move {
        let body = http::body(request, MAX_JSON_BYTES).await?;
        http::compute(move || {
            let unreadable = |error| BadRequest(format!("cannot read the request: {error}"));
            work(&app.workspace(), serde_json::from_slice(&body).map_err(unreadable)?)
        })
        .await
    })
}

async fn zones(State(app): App) -> Reply {
    http::compute(move || shapes::zones(&app.workspace())).await
}

/// The name only labels the bytes. Nothing is read or written under it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Upload {
    name: String,
    kind: Option<FileKind>,
}

async fn add_file(
    State(app): App,
    upload: Result<Query<Upload>, QueryRejection>,
    request: Request,
) -> Reply {
    let Query(Upload { name, kind }) = upload.map_err(|error| BadRequest(error.body_text()))?;
    let bytes = http::body(request, file::MAX_BYTES as usize).await?;
    http::compute(move || app.change(|old| Ok(old.with_file(&name, kind, bytes.into())?))).await
}

async fn remove_file(State(app): App, Path(id): Path<String>) -> Reply {
    http::compute(move || app.change(|old| Ok(old.without_file(old.file(&id)?.id)?))).await
}

async fn save_zones(State(app): App, Path(id): Path<String>) -> Reply {
    http::compute(move || {
        let workspace = app.workspace();
        let text = workspace.geojson(workspace.file(&id)?)?;
        Ok(http::attachment(&workspace, "zones", ("geojson", text.into())))
    })
    .await
}
