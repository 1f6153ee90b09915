//! The map's JSON API, through the command. `tests/clients/test_map_*.py` drive the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::Desk;

/// A server of the test's own, on a free loopback port.
pub struct Server {
    process: Child,
    host: String,
}

pub struct Reply {
    status: u16,
    head: String,
    body: String,
    pub bytes: Vec<u8>,
}

impl Server {
    pub fn start(desk: &Desk, options: &str) -> Self {
        let mut command = desk.command(&format!("serve --port 0 {options}"));
        let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut server, mut line) = (Self { process, host: String::new() }, String::new());
        BufReader::new(server.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let port = line.trim_end().strip_prefix("http://127.0.0.1:").expect("the map's address");
        server.host = format!("127.0.0.1:{}", port.trim_end_matches('/'));
        server
    }

    fn begin(&self, line: &str, headers: &str, body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let head = format!("{line} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }

    fn exchange(&self, line: &str, headers: &str, body: &[u8]) -> Reply {
        let mut all = Vec::new();
        self.begin(line, headers, body).read_to_end(&mut all).unwrap();
        let text = String::from_utf8_lossy(&all);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let (status, bytes) = (head[9..12].parse().unwrap(), all[head.len() + 4..].into());
        Reply { status, head: head.into(), body: body.into(), bytes }
    }

    fn send(&self, line: &str, body: impl AsRef<[u8]>) -> Reply {
        let body = body.as_ref();
        let headers = format!("Host: {}\r\nContent-Length: {}", self.host, body.len());
        self.exchange(line, &headers, body)
    }

    pub fn post(&self, call: &str, body: &Value) -> Reply {
        self.send(&format!("POST /api/{call}"), body.to_string())
    }

    pub fn open(&self, name: &str, content: impl AsRef<[u8]>) -> Reply {
        self.send(&format!("POST /api/files?name={name}"), content)
    }

    pub fn kinds(&self) -> Value {
        let files = self.send("GET /api/files", "").json();
        files["files"].as_array().unwrap().iter().map(|file| file["kind"].clone()).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, status: u16, words: &str) {
        let body: Value = serde_json::from_str(&self.body).unwrap();
        assert_eq!(self.status, status, "{body}");
        assert!(body["error"].as_str().unwrap().contains(words), "{body}");
    }
}

fn flight(settings: Value) -> Value {
    json!({"stops": [{"lat": 47.0, "lon": 15.0}, {"lat": 47.045, "lon": 15.13}], "settings": settings})
}

pub fn example(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Runs the command line in `answer`, which must print what the server answered.
#[track_caller]
fn assert_command_agrees(desk: &Desk, answer: &Value) {
    let line = answer["command"].as_str().unwrap().strip_prefix("wideberth ").unwrap();
    let run = desk.run(&format!("{line} --json"));
    assert!(run.status < 2, "{line}: {}", run.stderr);
    let mut printed = run.json();
    // Each words its notes in its own terms.
    for note in printed.get_mut("notes").and_then(Value::as_array_mut).into_iter().flatten() {
        let words = note.as_str().unwrap().replace("--depart", "a departure");
        *note = words.replace("--ground or --terrain", "a ground level or terrain").into();
    }
    for (key, value) in printed.as_object().unwrap() {
        assert_eq!(&answer[key], value, "{key} of {line}");
    }
}

#[test]
fn results_say_what_reading_the_zones_gave() {
    let desk = Desk::new();
    let server = Server::start(&desk, "");
    let mast = json!({"properties": {"NAMEOFAREA": "Mast", "UPPER": "300"},
        "geometry": {"type": "Point", "coordinates": [15.0, 47.1]}});
    let lost = json!({"type": "Feature", "properties": {"name": "Lost"}, "geometry": null});
    let zones = json!({"features": [mast, lost], "validTo": "2020-01-01T00:00Z"}).to_string();
    desk.write("z.json", &zones);
    server.open("z.json", zones).json();
    let mut request = flight(json!({"ground": 0}));
    let plan = server.post("plan", &request).json();
    request["format"] = json!("plan");
    let mission = server.post("plan", &request).body;
    desk.write("m.plan", &mission);
    server.open("m.plan", mission).json();
    let [check, repair] = ["check", "repair"].map(|call| server.post(call, &json!({})).json());
    for result in [plan, check, repair] {
        assert_eq!(result["skipped"][0]["record"], "record 2 (Lost)");
        assert!(result["warnings"][1].as_str().unwrap().contains("expired"), "{result}");
        assert!(result["notes"].to_string().contains("the mapping `lfv`"), "{result}");
        assert_command_agrees(&desk, &result);
    }
}

#[test]
fn plans_as_the_command_line_that_it_shows() {
    let desk = Desk::new();
    let server = Server::start(&desk, "");
    desk.write("example.geojson", server.send("GET /api/files/1", "").body);
    let mut request = flight(json!({
        "margin": 45.5, "height": 80, "return": true, "allow": ["EX-PLANT", "EX-HELIPAD"],
        "ground": -20, "depart": "2027-05-03T10:00Z", "wind": [270, 3], "climb_rate": 4,
    }));
    request["stops"].as_array_mut().unwrap().insert(1, json!({"lat": 47.05, "lon": 15.05}));
    let plan = server.post("plan", &request).json();
    assert!(plan["clearance_m"].as_f64().unwrap() >= 45.5);
    assert_eq!(plan["profile"][0], json!({"distance_m": 0.0, "ground_m": -20.0, "flight_m": 60.0}));
    assert_command_agrees(&desk, &plan);

    let line = plan["command"].as_str().unwrap().strip_prefix("wideberth ").unwrap();
    for format in ["plan", "waypoints", "fence.waypoints", "geojson", "kml", "gpx", "svg"] {
        request["format"] = format.into();
        let file = server.post("plan", &request);
        assert!(file.head.contains(&format!("attachment; filename=\"route.{format}\"")));
        desk.run(&format!("{line} -o route.{format}")).exits(0);
        assert_eq!(file.body, desk.read(&format!("route.{format}")), "{format}");
    }
}

#[test]
fn a_failure_has_its_place_and_gives_no_file() {
    let server = Server::start(&Desk::new(), "");
    let mut request = flight(json!({}));
    request["stops"][1] = json!({"lat": 47.02, "lon": 15.04});
    let failure = server.post("plan", &request).json();
    assert_eq!(failure["status"], "goal_blocked");
    assert_eq!(failure["at"], request["stops"][1]);
    assert_eq!(failure["zones"], json!(["EX-AIRFIELD"]));
    request["format"] = "plan".into();
    server.post("plan", &request).refuses(400, "set the ground's level");
    request["settings"]["ground"] = 300.into();
    server.post("plan", &request).refuses(409, "inside zone EX-AIRFIELD");
    request["stops"][1] = failure["nearest_clear"].clone();
    assert_eq!(server.post("plan", &request).status, 200);
}

#[test]
fn checks_and_repairs_a_mission() {
    let desk = Desk::new();
    let server = Server::start(&desk, "");
    server.post("check", &json!({})).refuses(400, "no mission is open");
    for name in ["zones.geojson", "survey.plan"] {
        let content = example(&format!("missions/{name}"));
        desk.write(name, &content);
        server.open(name, content).json();
    }
    assert_eq!(server.kinds(), json!(["zones", "mission"]));
    let mut request = json!({"settings": {"margin": 25}});
    let verdict = server.post("check", &request).json();
    assert_eq!(verdict["conflicts"][0]["zone"], "SCHOOL");
    assert_eq!(verdict["legs"], verdict["lines"].as_array().unwrap().len());
    assert_command_agrees(&desk, &verdict);

    request["options"] = json!({"add_fence": true});
    let repair = server.post("repair", &request).json();
    assert_command_agrees(&desk, &repair);
    assert_eq!(repair["formats"], json!(["plan", "waypoints", "fence.waypoints"]));
    request["format"] = "plan".into();
    server.post("repair", &request).refuses(400, "set the ground's level");
    request["settings"]["ground"] = 420.into();
    desk.write("repaired.plan", server.post("repair", &request).body);
    desk.run("check repaired.plan --zones zones.geojson --margin 25").exits(0);
}

#[test]
fn simulates_among_made_up_or_recorded_traffic() {
    let desk = Desk::new();
    desk.write("a.csv", "id,time,lat,lon\nA,100,46.997,15.005\nA,200,47.003,15.005\n");
    let server = Server::start(&desk, "--zones $EXAMPLES/zones.json --traffic a.csv");
    let mut request = json!({
        "from": {"lat": 47.0, "lon": 15.0}, "to": {"lat": 47.0, "lon": 15.01},
        "separation": 50, "settings": {"speed": 8, "height": 90},
    });
    for (generate, depart_s) in [(json!(null), 100.0), (json!(3), 0.0)] {
        request["generate"] = generate;
        let mut simulation = server.post("simulate", &request).json();
        assert_eq!(simulation["arrived"], true);
        assert_eq!(simulation["path"][0]["time_s"], depart_s);
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
        let line = simulation["command"].as_str().unwrap().replace('\'', "");
        simulation["command"] = line.replace(folder, "$EXAMPLES").into();
        assert_command_agrees(&desk, &simulation);
    }
}

#[test]
fn zones_follow_the_files_and_the_settings() {
    let server = Server::start(&Desk::new(), "");
    let looks =
        |settings| server.post("looks", &json!({"settings": settings})).json()["looks"].take();
    assert_eq!(looks(json!({})), "bbbbbbo");
    let lifted = json!({"ground": 0, "allow": ["EX-AIRFIELD"], "caution": ["EX-RESERVE"]});
    assert_eq!(looks(lifted), "ocbbbpo");

    let zones = example("missions/zones.geojson");
    server.send("POST /api/files?name=mine.geojson&kind=drawing", &zones).json();
    assert_eq!(server.kinds(), json!(["example", "drawing"]));
    server.open("all.json", example("zones.json")).json();
    server.open("all.json", example("zones.json")).json();
    server.open("fence.txt", "1 1\n1 1\n1 2\n2 2\n1 1\n").json();
    assert_eq!(server.kinds(), json!(["drawing", "zones", "zones"]));
    assert_eq!(looks(json!({})), "bbbbbbbboi");
    server.send("DELETE /api/files/2", "").json();
    let listed = server.send("GET /api/zones", "").json();
    assert_eq!(listed.as_array().unwrap().len(), 8);
    assert_eq!(listed[1]["id"], "EX-RESERVE");
    assert_eq!(listed[1]["volumes"][0]["rings"][1][0], 47.007);
    server.send("DELETE /api/files/2", "").refuses(404, "no open file");
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let desk = Desk::new();
    desk.write("here.json", example("zones.json"));
    let server = Server::start(&desk, "");
    let before = server.send("GET /api/files", "").json();
    server.open("here.json", "").refuses(400, "here.json: the file is empty");
    server.open("cut.json", &example("zones.json")[..500]).refuses(400, "cut.json");
    server.open("N47E015.hgt", "short").refuses(400, "N47E015.hgt");
    server.open("a.plan", "{").refuses(400, "a.plan");
    server.open("a.csv", "id,time,x,y\na,0,0,0\n").refuses(400, "lat and lon");
    server.send("POST /api/files", "").refuses(400, "name");
    assert_eq!(server.send("GET /api/files", "").json(), before);

    server.send("POST /api/plan", "[".repeat(1000)).refuses(400, "cannot read the request");
    server.post("plan", &json!({"stops": []})).refuses(400, "from 2 to");
    server.post("plan", &flight(json!({"margin": -1}))).refuses(400, "the margin must be");
    server.post("plan", &flight(json!({"marign": 90}))).refuses(400, "marign");
    let stops = json!([{"lat": 47, "lon": 15, "hieght": 90}, {"lat": 47, "lon": 15.01}]);
    server.post("plan", &json!({"stops": stops})).refuses(400, "hieght");
    server
        .post("job", &json!({"traffic": {"separation": 9, "altitud": 5}}))
        .refuses(400, "altitud");
    // The command reads a file of this name. The server never does.
    let plan = server.post("plan", &flight(json!({"caution": ["here.json"]}))).json();
    assert_eq!(plan["warnings"], json!(["the caution name here.json matches no zone"]));
    server.send("GET /here.json", "").refuses(404, "nothing at this address");
}

#[test]
fn the_command_line_quotes_what_users_wrote() {
    let server = Server::start(&Desk::new(), "");
    let plan = server.post("plan", &flight(json!({"allow": ["it's $HOME\n", "-x"]}))).json();
    let line = plan["command"].as_str().unwrap();
    assert!(line.ends_with(r"--allow 'it'\''s $HOME ' --allow=-x"), "{line}");
}

#[test]
fn refuses_other_sites_and_large_requests() {
    let server = Server::start(&Desk::new(), "");
    let own = format!("Host: {}", server.host);
    let get = |headers: &str| server.exchange("GET /api/files", headers, b"");
    for host in ["maps.invalid", "localhost.invalid:80", "maps.invalid@localhost"] {
        get(&format!("Host: {host}")).refuses(403, "Host header");
    }
    for foreign in [
        "Origin: http://maps.invalid",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Sec-Fetch-Site: cross-site",
    ] {
        get(&format!("{own}\r\n{foreign}")).refuses(403, "another site");
    }
    get("Host: localhost:9000\r\nOrigin: http://localhost:9000").json();
    let page = server.send("GET /", "");
    assert!(page.head.contains("content-security-policy: default-src 'self';"));

    for (path, bytes, words) in [("plan", 1 << 20, "1 MiB"), ("files?name=a", 512 << 20, "512 MiB")]
    {
        let headers = format!("{own}\r\nContent-Length: {}", bytes + 1);
        server.exchange(&format!("POST /api/{path}"), &headers, b"").refuses(413, words);
    }
    let undeclared = format!("100001\r\n{}", " ".repeat(0x100001));
    let headers = format!("{own}\r\nTransfer-Encoding: chunked");
    server.exchange("POST /api/plan", &headers, undeclared.as_bytes()).refuses(413, "1 MiB");
}

#[test]
fn bad_options_stop_it_before_it_serves() {
    let desk = Desk::new();
    let server = Server::start(&desk, "");
    let port = server.host.rsplit(':').next().unwrap();
    desk.run(&format!("serve --port {port}")).exits(2).says("cannot listen on port");
    desk.run("serve --port 0 --zones none.json").exits(2).says("cannot read none.json");
    desk.run("serve --port 0 --margin -5").exits(2).says("--margin must be");
    desk.run("serve --port 0 --tiles tiles.png").exits(2).says("--tiles must be");
}

#[test]
fn a_request_for_another_revision_is_refused() {
    let server = Server::start(&Desk::new(), "");
    let mut request = flight(json!({"ground": 300}));
    let seen = server.send("GET /api/revision", "").json();
    (request["revision"], request["format"]) = (seen.clone(), "plan".into());
    let seen = seen.as_str().unwrap();
    assert!(server.post("plan", &request).head.contains(&format!("wideberth-revision: {seen}")));

    server.send(&format!("DELETE /api/files/1?revision={seen}"), "").json();
    for reply in [
        server.post("plan", &request),
        server.send(&format!("GET /api/files/1?revision={seen}"), ""),
        server.send(&format!("DELETE /api/files/1?revision={seen}"), ""),
        server.open(&format!("a.json&revision={seen}"), example("zones.json")),
    ] {
        reply.refuses(409, "the open files have changed");
        assert!(reply.body.contains(r#""status":"stale""#));
    }
    assert_eq!(server.kinds(), json!([]));
}

#[test]
fn a_file_takes_the_place_of_its_namesake_in_a_folder() {
    let server = Server::start(&Desk::new(), "--zones $EXAMPLES/zones.json");
    let files = server.open("zones.json", example("masts.geojson")).json()["files"].take();
    assert_eq!(files.as_array().unwrap().len(), 1);
    assert_eq!(files[0]["name"], "zones.json");
}

#[test]
fn slow_requests_hold_up_no_other() {
    let (desk, silent) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", silent.local_addr().unwrap());
    let server =
        Server::start(&desk, &format!("--terrain auto --terrain-url {url} --terrain-cache c"));
    let body = flight(json!({})).to_string();
    let headers = format!("Host: {}\r\nContent-Length: {}", server.host, body.len());
    let _waiting = [(); 12].map(|()| server.begin("POST /api/plan", &headers, body.as_bytes()));
    let _fetch = silent.accept().unwrap();
    let request = json!({
        "from": {"lat": 47.0, "lon": 15.0}, "to": {"lat": 47.0, "lon": 15.003},
        "separation": 30, "generate": 0,
    });
    assert_eq!(server.post("simulate", &request).json()["arrived"], true);
    assert_eq!(server.kinds(), json!(["example", "terrain"]));
}
