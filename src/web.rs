//! The map's server: one page and a JSON API over the library, for this machine alone.

#[cfg(all(test, feature = "schema"))]
mod bindings;
mod command;
mod downloads;
mod files;
mod flights;
mod guard;
mod http;
pub mod job;
mod kind;
mod missions;
mod reading;
mod refusal;
mod shapes;
pub mod simulation;
mod terms;
mod workspace;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::routing::{MethodRouter, get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use wideberth_options::FlightOptions;

pub use kind::FileKind;
pub use reading::Reading;
pub use workspace::Workspace;

use http::{BadRequest, HttpError, Reply};
use job::Job;

/// The most bytes in a request that is not a file.
pub const MAX_JSON_BYTES: usize = 1 << 20;

/// The base map that the page offers unless it is given another.
pub const DEFAULT_TILES: &str = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";

/// How many flights are worked on at once. Further ones wait; files and zones never wait for them.
const WORKERS: usize = 32;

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
    workers: Semaphore,
    /// What a new tab starts from.
    start: Job,
    tiles: String,
    policy: HeaderValue,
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
            workers: Semaphore::new(WORKERS),
            start: Job { settings, ..Job::default() },
            tiles: tiles.into(),
            policy: guard::content_policy(tiles)?,
        })))
    }

    /// Answers requests until the process ends.
    pub fn serve(self, listener: Listener) -> io::Result<()> {
        listener.0.set_nonblocking(true)?;
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_all().max_blocking_threads(2 * WORKERS).build()?.block_on(async {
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

    /// Replaces the workspace at `revision` with what `change` makes of it, or else leaves it as it is.
    fn change(
        &self,
        revision: Option<&str>,
        change: impl FnOnce(&Workspace) -> Result<Workspace, HttpError>,
    ) -> Result<Arc<Workspace>, HttpError> {
        let _turn = self.changing.lock().unwrap_or_else(PoisonError::into_inner);
        let next = Arc::new(change(self.workspace().at(revision)?)?);
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = next.clone();
        Ok(next)
    }
}

type App = State<Arc<ServerState>>;
type Route = MethodRouter<Arc<ServerState>>;

fn router(state: Arc<ServerState>) -> Router {
    let page = PAGE.into_iter().fold(Router::new(), |router, (path, media_type, text)| {
        router.route(path, get(move || async move { ([(CONTENT_TYPE, media_type)], text) }))
    });
    page.route("/api/files", get(files::list).post(files::add))
        .route("/api/files/{id}", get(files::save_zones).delete(files::remove))
        .route("/api/terrain", post(files::set_terrain))
        .route("/api/revision", view(|workspace| http::json(workspace, &workspace.revision())))
        .route("/api/zones", view(shapes::zones))
        .route("/api/traffic", view(shapes::traffic))
        .route("/api/looks", call(shapes::looks))
        .route("/api/periods", call(shapes::periods))
        .route("/api/job", call(job::save))
        .route("/api/plan", flight(flights::plan))
        .route("/api/survey", flight(flights::survey))
        .route("/api/check", flight(missions::check))
        .route("/api/repair", flight(missions::repair))
        .route("/api/simulate", flight(simulation::simulate))
        .fallback(async || {
            HttpError::new(StatusCode::NOT_FOUND, "there is nothing at this address")
        })
        .layer(middleware::from_fn_with_state(state.policy.clone(), guard::admit))
        .with_state(state)
}

/// The route that shows a part of the workspace.
fn view(work: fn(&Workspace) -> Reply) -> Route {
    get(move |State(app): App| http::compute(move || work(&app.workspace())))
}

/// The route that gives its JSON body to `work`.
fn call<T: DeserializeOwned + 'static>(work: fn(&Workspace, T) -> Reply) -> Route {
    post(move |State(app): App, request: Request| async move {
        answer(app, http::body(request, MAX_JSON_BYTES).await?, work).await
    })
}

/// The same for work that may be long, and so takes its turn.
fn flight<T: DeserializeOwned + 'static>(work: fn(&Workspace, T) -> Reply) -> Route {
    post(move |State(app): App, request: Request| async move {
        let body = http::body(request, MAX_JSON_BYTES).await?;
        let _turn = app.workers.acquire().await;
        answer(app.clone(), body, work).await
    })
}

async fn answer<T: DeserializeOwned + 'static>(
    app: Arc<ServerState>,
    body: axum::body::Bytes,
    work: fn(&Workspace, T) -> Reply,
) -> Reply {
    http::compute(move || {
        let (revision, request) = http::parse(&body)?;
        work(app.workspace().at(revision.as_deref())?, request)
    })
    .await
}
