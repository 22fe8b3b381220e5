//! The `user.js` of the throw-away profile.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use crate::programs::browser::{PageOptions, Setup};

/// Of two lines for one preference the later holds, so the user's cannot open the network.
pub(super) fn user_js(setup: &Setup, proxy_port: Option<u16>) -> String {
    let page = &setup.page;
    let mut script = lines(&defaults());
    if page.mobile {
        script += &lines(&phone());
    }
    if page.compared.is_some() {
        script += &lines(&json!({"ui.useOverlayScrollbars": 1}));
    }
    script += &of_user(page).join("\n");
    // A fuzzer's page closes its window when it is done, which would take our tab.
    script += &format!("\n{}", lines(&json!({"dom.allow_scripts_to_close_windows": false})));
    if setup.is_old_firefox.load(Ordering::Relaxed) {
        script += &lines(&json!({"network.webtransport.enabled": false}));
    }
    script + &proxy_port.map(|port| lines(&offline(port))).unwrap_or_default()
}

pub(in crate::programs::browser) fn of_user(page: &PageOptions) -> Vec<String> {
    page.preferences.iter().map(|(name, value)| line(name, value)).collect()
}

/// The fewest lines that send every request to a proxy on this machine.
pub(in crate::programs::browser) fn for_proxy(port: u16) -> Vec<String> {
    let script = json!(format!("data:,function FindProxyForURL() {{ return 'PROXY 127.0.0.1:{port}' }}"));
    let settings = [("type", json!(2)), ("autoconfig_url", script), ("allow_hijacking_localhost", json!(true))];
    settings.iter().map(|(name, value)| line(&format!("network.proxy.{name}"), value)).collect()
}

fn line(name: &str, value: &Value) -> String {
    format!("user_pref({}, {value});", json!(name))
}

fn lines(preferences: &Value) -> String {
    preferences.as_object().into_iter().flatten().map(|(name, value)| line(name, value) + "\n").collect()
}

/// All goes to our proxy, and what cannot use one goes nowhere.
fn offline(proxy_port: u16) -> Value {
    json!({
        "network.proxy.type": 1,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": proxy_port,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": proxy_port,
        "network.proxy.socks": "",
        "network.proxy.no_proxies_on": "",
        "network.proxy.allow_hijacking_localhost": true,
        "network.proxy.testing_localhost_is_secure_when_hijacked": true,
        "network.proxy.allow_bypass": false,
        "network.proxy.failover_direct": false,
        "network.dns.disabled": true,
        "network.trr.mode": 5,
        "network.http.http3.enable": false,
        "media.peerconnection.ice.proxy_only": true,
    })
}

fn phone() -> Value {
    const COARSE_WITHOUT_HOVER: u8 = 1;
    json!({
        "dom.meta-viewport.enabled": true,
        "dom.w3c_touch_events.enabled": 1,
        "ui.primaryPointerCapabilities": COARSE_WITHOUT_HOVER,
        "ui.allPointerCapabilities": COARSE_WITHOUT_HOVER,
        "ui.useOverlayScrollbars": 1,
    })
}

fn defaults() -> Value {
    json!({
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        "dom.disable_open_during_load": false,
        // A page that is left must be gone, and a busy one must stay busy.
        "browser.sessionhistory.max_total_viewers": 0,
        "dom.max_script_run_time": 0,
        "browser.sessionstore.resume_from_crash": false,
        // BiDi answers every dialog but this one.
        "print.enabled": false,
        // These only cost time.
        "browser.aboutwelcome.enabled": false,
        "browser.newtabpage.enabled": false,
        "browser.newtab.preload": false,
        "browser.startup.page": 0,
        "browser.chrome.site_icons": false,
        "browser.translations.enable": false,
        "reader.parse-on-load.enabled": false,
        "places.history.enabled": false,
        "datareporting.policy.dataSubmissionEnabled": false,
        "dom.ipc.processPrelaunch.fission.number": 1,
    })
}
