// Writes out the page as it is now, with no scripts. Gives pages with NUL between them: first one with only
// the style rules that match something, then one with all of them.
(async () => {
    // A script that was made to tell what it threw has written the pages already.
    const lifted = globalThis[Symbol.for("xmlmin.lifted")];
    if (lifted) return lifted.filter(Boolean).join("\0");

    const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
    // The state of an element that a saved page cannot have, and the parts of one that no query finds.
    const UNMATCHABLE = /::?(before|after|first-line|first-letter)\b|::[\w-]+(\([^)]*\))?|:(hover|active|focus[\w-]*|visited)\b/g;

    // A script may not read a sheet of another origin, so each of those is fetched and read as a copy.
    const [copies, addresses] = [new Map(), new Map()];
    for (const sheet of document.styleSheets) {
        if (!sheet.href || new URL(sheet.href).origin === location.origin) continue;
        const copy = new CSSStyleSheet();
        copy.replaceSync(await fetch(sheet.href).then((answer) => answer.text(), () => ""));
        copies.set(sheet, copy);
        addresses.set(copy, sheet.href);
    }

    const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const quoted = (text) => `"${text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;

    // A rule moves from its sheet into the page, and the server's port differs from run to run.
    function fromPage(address, base) {
        const url = URL.canParse(address, base) ? new URL(address, base) : null;
        if (!url || address.startsWith("#")) return address;
        if (url.origin !== location.origin) return url.href;
        const [from, to] = [location.pathname.split("/").slice(0, -1), url.pathname.split("/")];
        while (from.length > 0 && to.length > 1 && from[0] === to[0]) {
            from.shift();
            to.shift();
        }
        return "../".repeat(from.length) + to.join("/") + url.search + url.hash;
    }

    function matches(rule, scope) {
        try {
            const selector = rule.selectorText.replace(UNMATCHABLE, "");
            return /:host|&/.test(selector) || scope.querySelector(selector) !== null;
        } catch {
            // What is left of a selector may be none, and then the rule may matter.
            return true;
        }
    }

    function ruleText(rule, scope, lean) {
        if (rule instanceof CSSImportRule) return rule.styleSheet ? sheetText(rule.styleSheet, scope, lean) : "";
        if (lean && rule instanceof CSSStyleRule && !matches(rule, scope)) return "";
        if (lean && rule instanceof CSSMediaRule) {
            return matchMedia(rule.conditionText).matches ? rulesText(rule.cssRules, scope, lean) : "";
        }
        const base = addresses.get(rule.parentStyleSheet) ?? rule.parentStyleSheet.href ?? location.href;
        return rule.cssText.replace(/url\("([^"]*)"\)/g, (_, address) => `url("${fromPage(address, base)}")`) + "\n";
    }

    const rulesText = (rules, scope, lean) => Array.from(rules, (rule) => ruleText(rule, scope, lean)).join("");

    function sheetText(sheet, scope, lean) {
        const media = sheet.media.mediaText;
        if (sheet.disabled || (media && !matchMedia(media).matches)) return "";
        try {
            return rulesText((copies.get(sheet) ?? sheet).cssRules, scope, lean);
        } catch {
            // A sheet that another origin imports may not be read.
            return "";
        }
    }

    function style(sheet, scope, lean) {
        const text = sheetText(sheet, scope, lean).replace(/<\/style/gi, "<\\/style");
        return text ? `<style>\n${text}</style>` : "";
    }

    function attributes(element, lean) {
        const all = new Map(Array.from(element.attributes, ({ name, value }) => [name, value]));
        const setFlag = (name, isSet) => (isSet ? all.set(name, "") : all.delete(name));
        if (element.matches("input:is([type=checkbox], [type=radio])")) setFlag("checked", element.checked);
        else if (element.matches("input:not([type=password])") && element.value) all.set("value", element.value);
        if (element.matches("option")) setFlag("selected", element.selected);
        if (element.matches("iframe") && element.contentDocument) {
            all.delete("src");
            all.set("srcdoc", page(element.contentDocument, lean));
        }
        const kept = [...all].filter(([name]) => !name.startsWith("on"));
        return kept.map(([name, value]) => ` ${name}=${quoted(value.replaceAll(location.origin, ""))}`).join("");
    }

    const adopted = (scope, lean) => scope.adoptedStyleSheets.map((sheet) => style(sheet, scope, lean)).join("");
    const children = (parent, lean) => Array.from(parent.childNodes, (child) => markup(child, lean)).join("");

    function content(element, lean) {
        if (element.matches("textarea")) return escaped(element.value);
        const [root, own] = [element.shadowRoot, children(element, lean)];
        if (root) return `<template shadowrootmode="open">${children(root, lean)}${adopted(root, lean)}</template>${own}`;
        // Adopted sheets come after all others, and so do these.
        return element === element.ownerDocument.body ? own + adopted(element.ownerDocument, lean) : own;
    }

    function markup(node, lean) {
        if (node.nodeType === Node.TEXT_NODE) return escaped(node.data);
        if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, noscript, template, link[as=script]")) return "";
        if (node.matches("style, link[rel~=stylesheet]")) return node.sheet ? style(node.sheet, node.getRootNode(), lean) : "";
        // The page is saved as UTF-8, whatever it was before.
        if (node.matches("meta[charset], meta[http-equiv=content-type i]")) return "";
        const start = `<${node.localName}${attributes(node, lean)}>`;
        return VOID.test(node.localName) ? start : `${start}${content(node, lean)}</${node.localName}>`;
    }

    function page(source, lean) {
        const doctype = source.doctype ? new XMLSerializer().serializeToString(source.doctype) : "";
        const body = children(source, lean).toWellFormed();
        return doctype + (/[^\0-\x7f]/.test(body) ? '<meta charset="utf-8">' : "") + body;
    }

    return [...new Set([page(document, true), page(document, false)])].join("\0");
})()
