/* eslint no-unused-vars: "off" */
/**
 * Prints a mark the first time that probe `number` sees a value, and hands the value on.
 * After two different values it tells only true from false.
 *
 * It is written for the oldest engines, with no character that XML would need escaped.
 * @param {number} number
 * @param {unknown} value
 */
function PROBE(number, value) {
    var all = /** @type {any} */ (PROBE), seen = all[number] || (all[number] = {count: 0});
    var type = typeof value, key = value ? "t" : "f";
    if (2 > seen.count) {
        if (type == "string") key += String(value).length > 40 ? "" : "s" + escape(String(value));
        else if (value === null || value === undefined || type == "boolean" || type == "number") key += "v" + value;
    }
    if (!seen[key]) {
        seen[key] = ++seen.count;
        // Standard error is not buffered, so it survives a crash.
        var write = typeof console == "object" ? console.error || console.log : /** @type {any} */ (print);
        write.call(typeof console == "object" ? console : null, "MARK_START" + number + "=" + key + "MARK_END");
    }
    return value;
}
