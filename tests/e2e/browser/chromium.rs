//! Headless Chromium, driven through its DevTools protocol on a pipe.

use crate::support::Scratch;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// The protocol runs on descriptors 3 and 4. Only root has to do without the sandbox.
const START: &str = r#"
    [ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox
    exec chromium --headless --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync \
        --remote-debugging-pipe "$@" 3<&0 4>&1 0</dev/null 1>&2
"#;
/// Ends a test whose browser hangs.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    /// Those since the page was opened.
    events: Vec<Value>,
    session: Option<Value>,
    calls: u64,
    folder: Scratch,
}

impl Chromium {
    pub fn start() -> Self {
        let folder = Scratch::new();
        let profile = format!("--user-data-dir={}", folder.path("profile"));
        let mut process = Command::new("sh")
            .args(["-c", START, "chromium", &profile])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(folder.path("log")).unwrap())
            .spawn()
            .unwrap();
        let (sender, messages) = channel();
        let replies = BufReader::new(process.stdout.take().unwrap()).split(0);
        std::thread::spawn(move || {
            let mut replies = replies.map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            replies.try_for_each(|message| sender.send(message))
        });
        let mut browser = Self {
            process,
            messages,
            events: Vec::new(),
            session: None,
            calls: 0,
            folder,
        };
        browser.open_tab();
        browser
    }

    fn open_tab(&mut self) {
        let folder = self.folder.path("");
        self.call(
            "Browser.setDownloadBehavior",
            json!({"behavior": "allowAndName", "downloadPath": folder, "eventsEnabled": true}),
        );
        let tab = self.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        self.session = Some(self.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log"] {
            self.call(&format!("{domain}.enable"), json!({}));
        }
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        // If the browser has gone, waiting for its reply says why.
        write!(self.process.stdin.as_ref().unwrap(), "{call}\0").ok();
        let mut reply = self.wait_for(|message| message["id"] == call["id"]);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.events.iter().position(&is_wanted) {
                return self.events.remove(at);
            }
            let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|why| {
                let log = std::fs::read_to_string(self.folder.path("log"));
                panic!("chromium: {why}\n{}", log.unwrap_or_default())
            });
            self.events.push(message);
        }
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}),
        );
    }

    pub fn open(&mut self, page: &str) {
        let file = self.folder.file(&format!("{}.html", self.calls), page);
        self.events.clear();
        self.call("Page.navigate", json!({"url": format!("file://{file}")}));
        self.wait_for(|event| event["method"] == "Page.loadEventFired");
    }

    /// The value of a JavaScript expression.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let asked = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", asked);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// Clicks with the mouse, so whatever hides or covers the element gets the click instead.
    pub fn click(&mut self, element: &str) {
        let mut click = self.evaluate(&format!(
            "{{ const element = {element};
                element.scrollIntoView({{block: 'center'}});
                const box = element.getClientRects()[0] ?? new DOMRect();
                ({{x: box.x + box.width / 2, y: box.y + box.height / 2, button: 'left', clickCount: 1}}) }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            click["type"] = kind.into();
            self.call("Input.dispatchMouseEvent", click.clone());
        }
    }

    /// The name and contents of the file that the last click saved.
    pub fn download(&mut self) -> (String, String) {
        let begun = self.wait_for(|event| event["method"] == "Browser.downloadWillBegin");
        let (id, name) = (
            &begun["params"]["guid"],
            &begun["params"]["suggestedFilename"],
        );
        self.wait_for(|event| {
            let state = &event["params"]["state"];
            event["params"]["guid"] == *id && (state == "completed" || state == "canceled")
        });
        let contents = std::fs::read_to_string(self.folder.path(id.as_str().unwrap()));
        (name.as_str().unwrap().to_owned(), contents.unwrap())
    }

    /// What the page has put on the console: exceptions, refused scripts and failed requests.
    pub fn errors(&mut self) -> Vec<String> {
        self.evaluate("0");
        let is_error = |event: &&Value| {
            event["method"] == "Runtime.exceptionThrown"
                || event["params"]["entry"]["level"] == "error"
        };
        self.events
            .iter()
            .filter(is_error)
            .map(Value::to_string)
            .collect()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // It closes with its pipe, and only then may its folder go.
        drop(self.process.stdin.take());
        if std::thread::panicking() {
            self.process.kill().ok();
        }
        self.process.wait().ok();
    }
}
