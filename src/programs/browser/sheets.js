// Keeps the text that scripts give to style sheets. A browser writes a sheet out without what it does not know, and
// under its own names for the rest, so a snapshot needs the text itself.
(() => {
    /** @type {any} */
    const own = globalThis;
    /** @type {WeakMap<CSSStyleSheet, string | null>} It has null for a sheet whose rules a script has changed. */
    const texts = own[Symbol.for("xmlmin.sheets")] = new WeakMap();
    for (const name of ["replace", "replaceSync", "insertRule", "deleteRule", "addRule", "removeRule"]) {
        const method = own.CSSStyleSheet.prototype[name];
        own.CSSStyleSheet.prototype[name] = function (/** @type {any[]} */ ...values) {
            texts.set(this, name.startsWith("replace") ? String(values[0]) : null);
            return method.apply(this, values);
        };
    }
    document.currentScript?.remove();
})();
