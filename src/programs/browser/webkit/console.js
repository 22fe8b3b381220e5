// Keeps what a page logs or throws, since WebKit tells its driver nothing of that. The proxy puts this first in each page.
(() => {
    const KEY = Symbol.for("xmlmin");
    const MOST_MESSAGES = 10000;
    /** @type {any} */
    const own = globalThis;
    /** @type {{text: string, isPlain: boolean, stack: string}[]} */
    let messages = [];
    try {
        // A frame of the same origin adds to the list of its page.
        messages = own.top[KEY] ?? messages;
    } catch {
        // The page of a frame of another origin cannot be reached.
    }
    Object.defineProperty(own, KEY, {value: messages});
    document.currentScript?.remove();

    /** @type {(text: string, isPlain: boolean, stack: string) => void} */
    const add = (text, isPlain, stack) => {
        if (messages.length < MOST_MESSAGES) messages.push({text: text.toWellFormed(), isPlain, stack});
    };
    /** @type {(value: unknown) => string} */
    const described = value => {
        try {
            return String(value);
        } catch {
            return "Object";
        }
    };
    /** @type {(values: unknown[]) => string} */
    const formatted = ([first, ...others]) => {
        const filled = described(first).replace(/%[sdifoOc]/g, specifier => {
            if (typeof first != "string" || others.length == 0) return specifier;
            const value = described(others.shift());
            return specifier == "%c" ? "" : value;
        });
        return [filled, ...others.map(described)].join(" ");
    };
    for (const name of ["debug", "error", "info", "log", "warn"]) {
        own.console[name] = (/** @type {unknown[]} */ ...values) => {
            add(formatted(values), values.every(value => value !== Object(value) && value !== null), "");
        };
    }
    addEventListener("error", event => {
        const place = `@${event.filename}:${event.lineno}:${event.colno}`;
        if (event instanceof ErrorEvent) add(`Uncaught ${described(event.error ?? event.message)}`, false, event.error?.stack ?? place);
    });
    addEventListener("unhandledrejection", ({reason}) => add(`Uncaught ${described(reason)}`, false, reason?.stack ?? ""));
})();
