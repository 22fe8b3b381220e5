// Writes out the page as it is now, with no scripts. Gives pages with NUL between them: first one with only
// the style rules that match something, then one with all of them.
(async () => {
    // A script that was made to tell what it threw has written the pages already.
    const lifted = globalThis[Symbol.for("xmlmin.lifted")];
    if (lifted) return lifted.filter(Boolean).join("\0");

    const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
    // The state of an element that a saved page cannot have, and the parts of one that no query finds.
    const UNMATCHABLE = /::?(before|after|first-line|first-letter)\b|::[\w-]+(\([^)]*\))?|:(hover|active|focus[\w-]*|visited)\b/g;

    const IMPORT = /@import\s*(?:url\(\s*)?["']?([^"')\s;]+)["']?\s*\)?([^;]*);/g;
    // What may hide a brace or a semicolon in CSS, and those signs themselves.
    const TOKEN = /\/\*.*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|url\([^"')]*\)|\\.|[{};]/gs;

    // The text of each linked or imported sheet, by its address.
    const fetched = new Map();

    async function fetchSheet(address) {
        if (fetched.has(address)) return;
        fetched.set(address, "");
        fetched.set(address, await fetch(address).then((answer) => (answer.ok ? answer.text() : ""), () => ""));
        await fetchImports(fetched.get(address), address);
    }

    async function fetchImports(text, base) {
        for (const [, address] of text.matchAll(IMPORT)) {
            if (URL.canParse(address, base)) await fetchSheet(new URL(address, base).href);
        }
    }

    async function fetchSheetsOf(scope) {
        for (const sheet of scope.styleSheets) {
            // WebKit lists adopted sheets here too, and they belong to no element.
            const written = sheet.ownerNode?.textContent ?? "";
            await (sheet.href ? fetchSheet(sheet.href) : fetchImports(written, scope.baseURI));
        }
        for (const element of scope.querySelectorAll("*")) {
            const inner = element.shadowRoot ?? element.contentDocument;
            if (inner) await fetchSheetsOf(inner);
        }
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

    function matches(selectors, scope) {
        try {
            const selector = selectors.replace(UNMATCHABLE, "");
            return /:host|&/.test(selector) || scope.querySelector(selector) !== null;
        } catch {
            // What is left of a selector may be none, or one that only another browser knows. Then the rule may matter.
            return true;
        }
    }

    // The outermost rules, as they are written.
    function rulesIn(text) {
        const rules = [];
        let [start, depth] = [0, 0];
        for (const { 0: token, index } of text.matchAll(TOKEN)) {
            const end = index + token.length;
            if (token.startsWith("/*") && !text.slice(start, index).trim()) start = end;
            if (token === "{") depth++;
            if (token === "}") depth = Math.max(depth - 1, 0);
            if (depth === 0 && (token === "}" || token === ";")) {
                rules.push(text.slice(start, end).trim());
                start = end;
            }
        }
        return [...rules, text.slice(start).trim()].filter(Boolean);
    }

    // `importers` are the addresses of the sheets that lead to this rule, with its own last.
    function ruleText(rule, importers, scope, lean) {
        const [base, head] = [importers.at(-1), rule.split("{", 1)[0]];
        if (rule.startsWith("@import")) {
            const [, address, media] = [...rule.matchAll(IMPORT)][0] ?? [];
            const whole = URL.canParse(address, base) ? new URL(address, base).href : base;
            const applies = /layer|supports/.test(media) || matchMedia(media).matches;
            const isNew = !importers.includes(whole);
            return applies && isNew ? rulesText(fetched.get(whole) ?? "", [...importers, whole], scope, lean) : "";
        }
        if (rule.startsWith("@charset") || (lean && !rule.startsWith("@") && !matches(head, scope))) return "";
        if (lean && rule.startsWith("@media")) {
            const inside = rule.slice(head.length + 1, -1);
            return matchMedia(head.slice("@media".length)).matches ? rulesText(inside, importers, scope, lean) : "";
        }
        const moved = (all, quote, address) => (address.startsWith("data:") ? all : `url("${fromPage(address, base)}")`);
        return rule.replace(/url\(\s*(["']?)(.*?)\1\s*\)/g, moved) + "\n";
    }

    function rulesText(text, importers, scope, lean) {
        return rulesIn(text).map((rule) => ruleText(rule, importers, scope, lean)).join("");
    }

    function sheetText(sheet, scope, lean) {
        const media = sheet.media.mediaText;
        if (sheet.disabled || (media && !matchMedia(media).matches)) return "";
        const given = (scope.ownerDocument ?? scope).defaultView[Symbol.for("xmlmin.sheets")]?.get(sheet);
        const written = sheet.href ? fetched.get(sheet.href) : sheet.ownerNode?.textContent;
        const asBrowserHasIt = () => Array.from(sheet.cssRules, (rule) => rule.cssText).join("\n");
        const text = given === null ? asBrowserHasIt() : given ?? written ?? asBrowserHasIt();
        return rulesText(text, [sheet.href ?? scope.baseURI], scope, lean);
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

    await fetchSheetsOf(document);
    return [...new Set([page(document, true), page(document, false)])].join("\0");
})()
