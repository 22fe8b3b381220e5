//! Input events as WebDriver has them, which is the same with and without BiDi.

use serde_json::{Value, json};

use crate::programs::browser::action::Key;
use crate::programs::browser::tab::Input;

/// The actions that make `input`. `None` if it is no event of a mouse, a finger or a keyboard.
pub(super) fn actions(input: Input<'_>, is_mobile: bool) -> Option<Value> {
    let perform = |source: Value| Some(json!({"actions": [source]}));
    let pointer = |kind: &str, actions: Value| {
        perform(json!({"type": "pointer", "id": kind, "parameters": {"pointerType": kind}, "actions": actions}))
    };
    let moved = |[x, y]: [i32; 2]| json!({"type": "pointerMove", "x": x, "y": y});
    match input {
        Input::Move(point) => pointer("mouse", json!([moved(point)])),
        Input::Click(point) => {
            let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({"type": kind, "button": 0}));
            pointer(if is_mobile { "touch" } else { "mouse" }, json!([moved(point), down, up]))
        }
        Input::Wheel { point: [x, y], down } => {
            let turn = json!({"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": down});
            perform(json!({"type": "wheel", "id": "wheel", "actions": [turn]}))
        }
        Input::Keys(keys) => {
            let event = |kind: &str, key: &Key| json!({"type": kind, "value": key.webdriver_code});
            let downs = keys.iter().map(|key| event("keyDown", key));
            let events: Vec<Value> = downs.chain(keys.iter().rev().map(|key| event("keyUp", key))).collect();
            perform(json!({"type": "key", "id": "keyboard", "actions": events}))
        }
        Input::Resize(_) | Input::Print => None,
    }
}
