/* eslint-disable no-unused-vars -- The watched code calls these functions. */

/**
 * Says whether the browser has refused a call. A text that it cannot parse is a bad value, and no fault of the call.
 * @param {any} error
 */
function xmlminIsRefusal(error) {
    /** @type {any} */ (globalThis)[Symbol.for("xmlmin.lifted")] ??= [];
    const isOfBrowser = error instanceof DOMException || String(error?.name).startsWith("NS_ERROR");
    return isOfBrowser && !["SyntaxError", "InvalidCharacterError"].includes(error.name);
}

/**
 * Writes an element that is in no page.
 * @param {Element} element
 * @param {Attr[]} attributes
 */
function xmlminDetached(element, attributes) {
    const isHtml = element instanceof HTMLElement;
    const made = `document.createElement${isHtml ? "(" : `NS("${element.namespaceURI}", `}"${element.localName}")`;
    const calls = attributes.map(it => `it.setAttribute(${JSON.stringify(it.name)}, ${JSON.stringify(it.value)}); `);
    return calls.length ? `(it => { ${calls.join("")}return it; })(${made})` : made;
}

/**
 * Writes a page that calls the method `name` on an object of the kind of `object`, if that lacks it. Gives `object`.
 * @param {string} path How the code names the object, if that is only by names with dots between them.
 * @param {string} name
 * @param {boolean} takesAny Otherwise, a method that another kind of object has shows that this is the wrong object.
 * @param {any} object
 */
function xmlminLiftCall(path, name, takesAny, object) {
    /** @type {any} */
    const own = globalThis;
    if (object == null || typeof object[name] == "function" || own[Symbol.for("xmlmin.lifted")]) return object;
    const pages = own[Symbol.for("xmlmin.lifted")] = [""];
    const enumerable = new Set(Object.keys(own));
    const natives = Object.getOwnPropertyNames(own).filter(it => /^[A-Z]/.test(it) && !enumerable.has(it));
    if (!takesAny && natives.some(it => name in Object(own[it]) || name in Object(own[it]?.prototype))) return object;

    const plain = () => {
        const global = ["window", "document", "navigator", "console", ...natives].find(it => own[it] === object);
        if (global) return global;
        if (object instanceof Element) return xmlminDetached(object, []);
        if (Array.isArray(object)) return "[]";
        if (typeof object == "string") return JSON.stringify(object.slice(0, 20)).replaceAll("<", "\\x3c");
        if (typeof object == "function") return "function () {}";
        if (object !== Object(object)) return String(object);
        const kind = natives.find(it => it != "Object" && own[it]?.prototype === Object.getPrototypeOf(object));
        return kind ? `Object.create(${kind}.prototype)` : "{}";
    };
    const [first, ...members] = (path || "object").split(".");
    const value = members.reduceRight((inner, member) => `{ ${member}: ${inner} }`, plain());
    const call = `${[first, ...members, name].join(".")}();`;
    const isOfBrowser = ["window", "document", "navigator", "console", ...natives].includes(first);
    const isAsWritten = isOfBrowser && members.reduce((inner, member) => inner?.[member], own[first]) === object;
    let script = isAsWritten ? call : `{\n  const ${first} = ${value};\n  ${call}\n}`;
    if (first == "this") script = `(function () {\n  ${call}\n}).call(${value});`;
    pages[0] = `<\x73cript>\n${script}\n<\x2fscript>\n`.replace(/[^\0-\x7f]/g, "?");
    return object;
}

/**
 * Writes the page as it is now, with `code` as its only script and the values that `readers` give for its names.
 * The code of rank 0 is an expression, and that of rank 1 the body of a function. The snapshot takes the pages.
 * @param {number} rank
 * @param {string} code
 * @param {[string, () => any][]} readers
 */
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
            if (!twin) return xmlminDetached(value, [...value.attributes]);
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
