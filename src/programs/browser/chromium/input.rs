//! Input events in the DevTools protocol.

use serde_json::{Value, json};

use crate::programs::browser::action::Key;
use crate::programs::browser::tab::Input;

/// The keys that change others, in the order of their bits.
const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];
const SHIFT: u32 = 8;

/// The commands that make `input`, each with its parameters.
pub(super) fn commands(input: Input<'_>, is_mobile: bool) -> Vec<(&'static str, Value)> {
    const MOUSE: &str = "Input.dispatchMouseEvent";
    const TOUCH: &str = "Input.dispatchTouchEvent";
    let moved = |[x, y]: [i32; 2]| (MOUSE, json!({"type": "mouseMoved", "x": x, "y": y}));
    let button = |kind: &str, [x, y]: [i32; 2]| {
        (MOUSE, json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}))
    };
    match input {
        Input::Move(point) => vec![moved(point)],
        Input::Click([x, y]) if is_mobile => vec![
            (TOUCH, json!({"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})),
            (TOUCH, json!({"type": "touchEnd", "touchPoints": []})),
        ],
        Input::Click(point) => vec![moved(point), button("mousePressed", point), button("mouseReleased", point)],
        Input::Wheel { point: [x, y], down } => {
            vec![(MOUSE, json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": down}))]
        }
        Input::Keys(keys) => key_events(keys).into_iter().map(|event| ("Input.dispatchKeyEvent", event)).collect(),
        Input::Resize([width, height]) => {
            let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_mobile});
            vec![("Emulation.setDeviceMetricsOverride", metrics)]
        }
        Input::Print => vec![("Page.printToPDF", json!({}))],
    }
}

fn key_events(keys: &[Key]) -> Vec<Value> {
    let bit = |key: &Key| MODIFIERS.iter().position(|name| *name == key.name).map_or(0, |place| 1 << place);
    let event = |kind: &str, key: &Key, held: u32| {
        let key = if held & SHIFT == 0 { key.clone() } else { key.shifted() };
        json!({"type": kind, "key": key.name, "code": key.code, "windowsVirtualKeyCode": key.windows_code, "modifiers": held})
    };
    let (mut events, mut held) = (Vec::new(), 0);
    for key in keys {
        held |= bit(key);
        let mut down = event("keyDown", key, held);
        let is_shortcut = held & !SHIFT != 0;
        if key.name == "Enter" {
            down["text"] = "\r".into();
        } else if key.name.chars().count() == 1 && !is_shortcut {
            down["text"] = down["key"].clone();
        }
        events.push(down);
    }
    for key in keys.iter().rev() {
        held &= !bit(key);
        events.push(event("keyUp", key, held));
    }
    events
}
