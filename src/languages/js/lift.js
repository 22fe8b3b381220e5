/**
 * Writes the page as it is now, with `code` as its only script and the values that `readers` give for its names.
 * The code of rank 0 is an expression, and that of rank 1 the body of a function. The snapshot takes the pages.
 * @param {number} rank
 * @param {string} code
 * @param {[string, () => any][]} readers
 */
// eslint-disable-next-line no-unused-vars
function xmlminLift(rank, code, readers) {
    const [DEEPEST, MOST_MEMBERS, LONGEST_TEXT] = [3, 20, 1000];
    /** @type {any} */
    const own = globalThis;
    const pages = own[Symbol.for("xmlmin.lifted")] ??= [];
    if (pages[rank]) return;
    const copy = /** @type {Element} */ (document.documentElement.cloneNode(true));
    const [elements, copies] = [document.documentElement, copy].map(root => [root, ...root.querySelectorAll("*")]);

    /** @type {(value: any, depth: number) => string} */
    const written = (value, depth) => {
        if (value === own) return "window";
        if (value === document) return "document";
        if (value instanceof Element) {
            const twin = copies[elements.indexOf(value)];
            if (!twin) return `document.createElement("${value.localName}")`;
            twin.id ||= `lifted${elements.indexOf(value)}`;
            return `document.getElementById(${JSON.stringify(twin.id)})`;
        }
        if (typeof value == "string") return JSON.stringify(value.slice(0, LONGEST_TEXT));
        if (typeof value == "function") {
            const source = String(value);
            return source.length < LONGEST_TEXT && /^(function|\(|\w+\s*=>)/.test(source) && !source.includes("[native code]") ? source : "() => {}";
        }
        if (typeof value == "bigint") return `${value}n`;
        if (typeof value == "symbol") return "Symbol()";
        if (value !== Object(value)) return String(value);
        if (value instanceof RegExp) return String(value);
        if (value instanceof Date) return `new Date(${Number(value)})`;
        const members = depth < DEEPEST ? Object.entries(value).slice(0, MOST_MEMBERS) : [];
        if (Array.isArray(value)) return `[${members.map(([, item]) => written(item, depth + 1)).join(", ")}]`;
        if (value instanceof Map || value instanceof Set) return `new ${value instanceof Map ? "Map" : "Set"}`;
        // Only the members that the code names can matter to it.
        const named = members.filter(([key]) => code.includes(key));
        return `{${named.map(([key, member]) => `${JSON.stringify(key)}: ${written(member, depth + 1)}`).join(", ")}}`;
    };

    // A global of the browser's own is hidden, has a getter or is native code. One that a script has made is none of these.
    /** @type {(name: string, value: any) => boolean} */
    const isOfBrowser = (name, value) => {
        const property = Object.getOwnPropertyDescriptor(own, name);
        const isNative = !property?.enumerable || Boolean(property.get) || String(value).includes("[native code]");
        return Boolean(property) && Object.is(own[name], value) && isNative;
    };

    let [script, self] = ["", ""];
    for (const [name, read] of readers) {
        try {
            const value = read();
            if (name == "this") self = written(value, 0);
            else if (!isOfBrowser(name, value)) script += `var ${name} = ${written(value, 0)};\n`;
        } catch {
            // The code declares that name itself, or nothing does.
        }
    }
    const body = rank == 0 ? `{ ${code} }` : code;
    script += rank == 0 && !self ? `${code};` : `(function () ${body}).call(${self});`;
    for (const old of copy.querySelectorAll("script")) old.remove();
    const doctype = document.doctype ? "<!doctype html>" : "";
    const page = `${copy.outerHTML}<\x73cript>\n${script.replaceAll("<\x2fscript", "<\\/script")}\n<\x2fscript>`.toWellFormed();
    pages[rank] = doctype + (/[^\0-\x7f]/.test(page) ? '<meta charset="utf-8">' : "") + page;
}
